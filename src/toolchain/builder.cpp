#include "toolchain/builder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "diag/finding.h"
#include "diag/spelling.h"
#include "io/log.h"
#include "toolchain/host_symbols.h"
#include "toolchain/source/emitter.h"
#include "toolchain/steps/compiling.h"
#include "toolchain/steps/library_sources.h"
#include "toolchain/steps/linking.h"
#include "toolchain/steps/preprocessing.h"
#include "toolchain/steps/reading.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

void announce_guesses(const Manifest& manifest, const ImageModels& host, const BuildPlan& plan) {
  if (manifest.kernel_kind) return;
  for (size_t source = 0; source < host.sources.size(); ++source) {
    for (const KernelDefinition& kernel : host.sources[source].kernels) {
      if (kernel.kind) continue;
      const KernelKind kind = plan.sources[source].kind_of(kernel);
      const auto tell = kind == KernelKind::Vector ? log_info : log_warning;
      tell(fmt::format("{} states no kind and is taken for a {} kernel; --kernel-kind overrides that",
                       kernel.name, kKernelKindNames[kind]));
    }
  }
}

void require_entry_kernel(const Manifest& manifest, const ImageModels& host, const BuildPlan& plan) {
  const auto defines_it = [](const SourcePlan& source) { return source.entry_kernel.has_value(); };
  if (!manifest.entry_kernel || std::ranges::any_of(plan.sources, defines_it)) return;
  std::vector<std::string> kernels;
  for (const SourceModel& model : host.sources) {
    for (const KernelDefinition& kernel : model.kernels) kernels.emplace_back(kernel.name);
  }
  const std::string name = plain_kernel_name(*manifest.entry_kernel);
  throw Fault(FindingKind::BadInput, "{}: {}", fmt::join(manifest.sources, ", "),
              kernels.empty() ? fmt::format("unknown kernel '{}'; no __global__ function is defined", name)
                              : unknown_name("kernel", name, kernels));
}

// Returns an object for each source of the first image, and then for each source of the second.
std::vector<CompiledSource> compile_program(BuildContext& build, const std::vector<ImageModels>& models) {
  const BuildPlan plan = plan_build(build.manifest, models,
                                    build.library != nullptr ? KindGuess::ByKernel : KindGuess::BySource);
  announce_guesses(build.manifest, models.front(), plan);
  if (build.library != nullptr) {
    std::vector<CompiledSource> units = compile_library(build, models, plan);
    find_host_guards(build, models.front());
    return units;
  }
  std::vector<CompiledSource> units;
  for (size_t index = 0; index < plan.images.size(); ++index) {
    const auto& [image, sources] = models[index];
    std::vector<fs::path> objects;
    objects.reserve(sources.size());
    for (size_t source = 0; source < sources.size(); ++source)
      objects.push_back(compile_job(build, {source, image}, sources[source], plan));
    if (index > 0) objects = with_cube_symbols(objects, build.work.path());
    for (size_t source = 0; source < sources.size(); ++source)
      units.push_back({build.manifest.sources[source], objects[source]});
  }
  require_entry_kernel(build.manifest, models.front(), plan);
  find_host_guards(build, models.front());
  return units;
}

bool lacks_specialisation(const BuildContext& build, std::span<const CompiledSource> image) {
  HostObjects objects(build.work.path());
  for (const CompiledSource& unit : image) objects.add(unit.object);
  return std::ranges::any_of(objects.undefined(), is_template_symbol);
}

// Tells whether the vector image, and it alone, calls a specialisation that nothing defines. That happens
// when a kernel passes g_coreType to a template that is defined only for AIC.
bool has_code_for_cube_cores_only(const BuildContext& build, std::span<const CompiledSource> units) {
  const size_t sources = build.manifest.sources.size();
  return units.size() > sources && lacks_specialisation(build, units.first(sources)) &&
         !lacks_specialisation(build, units.subspan(sources));
}

// A launch file's kernel that states no kind is a cube kernel if it has no code for vector cores, as is usual
// with CATLASS.
std::vector<CompiledSource> compile_for_its_cores(BuildContext& build,
                                                  const std::vector<ImageModels>& models) {
  Manifest& manifest = build.manifest;
  std::vector<CompiledSource> units = compile_program(build, models);
  if (!manifest.entry_kernel || manifest.kernel_kind || !has_code_for_cube_cores_only(build, units))
    return units;
  manifest.kernel_kind = KernelKind::Cube;
  if (!enters_on_cube_cores(manifest, models.back())) {  // The kernel states another kind.
    manifest.kernel_kind.reset();
    return units;
  }
  log_warning(fmt::format("{} is taken for a cube kernel instead, as it lacks code for vector cores",
                          *manifest.entry_kernel));
  return compile_program(build, read_images(build));
}

fs::path build_operator_host(BuildContext& build) {
  std::vector<CompiledSource> units = compile_program(build, read_program(build));
  const UnbuiltSources unbuilt = add_spare_sources(build, units);
  return link_plugin(build, std::move(units), unbuilt);
}

// The vendor's compiler discards the branch of `if ASCEND_IS_AIC` that is for the other kind of core, so that
// branch need not compile or link. One image for both kinds is quicker to build, and is tried first.
fs::path build_with_kernels(BuildContext& build) {
  const std::vector<ImageModels> models = read_program(build);
  try {
    return link_plugin(build, compile_for_its_cores(build, models));
  } catch (const Fault& fault) {
    if (fault.finding().kind == FindingKind::Incomplete || models[0].image != CoreImage::Any ||
        std::ranges::none_of(models[0].sources, &SourceModel::branches_on_core_type))
      throw;
  }
  return link_plugin(build, compile_for_its_cores(build, read_images(build)));
}

}  // namespace

Builder::Builder(Manifest& manifest, SourceOrigin origin, Compiler compiler)
    : context_(manifest, origin, std::move(compiler)) {}

fs::path Builder::build() {
  return context_.is_host() ? build_operator_host(context_) : build_with_kernels(context_);
}

fs::path Builder::build_library(const LibraryLink& link) {
  context_.library = &link;
  return build_with_kernels(context_);
}

std::string Builder::dependency_rule(const std::string& target) {
  return preprocess_source(context_, 0, device_defines(context_),
                           {"-M", "-MQ", target, "-include", prelude_header(context_)});
}

std::vector<std::string> Builder::preprocessed_texts() {
  const std::vector<ImageModels> models = read_program(context_);
  const BuildPlan plan = plan_build(context_.manifest, models);
  std::vector<std::string> texts;
  for (const auto& [image, sources] : models) {
    for (size_t source = 0; source < sources.size(); ++source)
      texts.push_back(emit(sources[source], plan, source, image));
  }
  return texts;
}

}  // namespace aicsim
