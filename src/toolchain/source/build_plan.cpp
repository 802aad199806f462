#include "toolchain/source/build_plan.h"

#include <algorithm>

#include "toolchain/source/matrix_use.h"
#include "toolchain/source/source_files.h"

namespace aicsim {
namespace {

// An #if may hide a kernel's matrix code, or its stated kind, from all but the cube cores. So this runs for
// every image (the program as compiled for one kind of core).
void guess_kinds(const SourceModel& model, KindGuess guess, SourcePlan& plan) {
  for (const KernelDefinition& kernel : model.kernels) {
    const bool seems_mix = !kernel.kind && model.multiplies_matrices &&
                           (guess == KindGuess::BySource || may_reach_matrix_code(model, kernel));
    const KernelKind kind = kernel.kind.value_or(seems_mix ? KernelKind::Mix : KernelKind::Vector);
    if (kind != KernelKind::Vector)
      plan.guessed_kinds[{std::string(kernel.name), kernel.earlier_namesakes}] = kind;
  }
}

// Shipped operators ask for the separate Vector Cores on every product. Where cube and vector cores are apart
// anyway, that just means a vector kernel.
void refuse_vector_cores(const Manifest& manifest, const SourceModel& model) {
  if (!manifest.coupled_cores || !model.asks_for_vector_cores) return;
  throw Fault(Finding{
      .kind = FindingKind::Unsupported,
      .message = fmt::format("{}: aicsim does not model the separate Vector Cores of inference products",
                             kVectorCoresTaskType),
      .sites = {{*model.asks_for_vector_cores}}});
}

void place_entry_kernel(const Manifest& manifest, const ImageModels& host, BuildPlan& plan) {
  const std::string name = plain_kernel_name(*manifest.entry_kernel);
  for (size_t source = 0; source < host.sources.size(); ++source) {
    const std::vector<KernelDefinition>& kernels = host.sources[source].kernels;
    const auto kernel = std::ranges::find(kernels, name, &KernelDefinition::name);
    if (kernel == kernels.end()) continue;
    // An operator's host code may declare template arguments that only another architecture's kernel takes.
    const bool drops_arguments = manifest.part == ProgramPart::OperatorKernel && !kernel->is_template;
    plan.sources[source].entry_kernel = drops_arguments ? name : *manifest.entry_kernel;
    return;
  }
}

bool uses_cube_cores(const Manifest& manifest, const ImageModels& host, const BuildPlan& plan) {
  for (size_t source = 0; source < host.sources.size(); ++source) {
    for (const KernelDefinition& kernel : host.sources[source].kernels) {
      const KernelKind kind = plan.sources[source].kind_of(kernel);
      if ((kernel.kind ? kind : manifest.kernel_kind.value_or(kind)) != KernelKind::Vector) return true;
    }
  }
  return false;
}

}  // namespace

KernelKind SourcePlan::kind_of(const KernelDefinition& kernel) const {
  const auto guess = guessed_kinds.find({std::string(kernel.name), kernel.earlier_namesakes});
  return kernel.kind.value_or(guess == guessed_kinds.end() ? KernelKind::Vector : guess->second);
}

bool enters_on_cube_cores(const Manifest& manifest, const ImageModels& image) {
  if (!manifest.entry_kernel) return false;
  const std::string name = plain_kernel_name(*manifest.entry_kernel);
  for (const SourceModel& model : image.sources) {
    const auto kernel = std::ranges::find(model.kernels, name, &KernelDefinition::name);
    if (kernel != model.kernels.end())
      return (kernel->kind ? kernel->kind : manifest.kernel_kind) == KernelKind::Cube;
  }
  return false;
}

BuildPlan plan_build(const Manifest& manifest, const std::vector<ImageModels>& models, KindGuess guess) {
  const ImageModels& host = models.front();
  BuildPlan plan{
      .images = {host.image},
      .sources = std::vector<SourcePlan>(host.sources.size()),
      .folds_literal_branches = manifest.part == ProgramPart::OperatorKernel || host.image != CoreImage::Any};
  // A host program may choose another kind as it runs.
  const auto sets_kind = [](const auto& file) {
    return file.second.find("SetKernelMode") != std::string::npos;
  };
  if (std::ranges::none_of(manifest.files, sets_kind)) plan.given_kind = manifest.kernel_kind;
  for (const ImageModels& image : models) {
    for (size_t source = 0; source < image.sources.size(); ++source) {
      const SourceModel& model = image.sources[source];
      refuse_vector_cores(manifest, model);
      guess_kinds(model, guess, plan.sources[source]);
      for (const std::string_view kernel : model.called_kernels) plan.called_kernels.emplace(kernel);
    }
  }
  for (const std::string& kernel : kernels_launched_by_name(manifest.files))
    plan.launched_by_name.insert(kernel);
  if (manifest.entry_kernel) place_entry_kernel(manifest, host, plan);
  if (models.size() > 1 && uses_cube_cores(manifest, host, plan)) plan.images.push_back(models.back().image);
  return plan;
}

}  // namespace aicsim
