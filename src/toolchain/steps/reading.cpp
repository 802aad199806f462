#include "toolchain/steps/reading.h"

#include <algorithm>
#include <utility>

#include "toolchain/errors/diagnostics.h"
#include "toolchain/source/host_guards.h"
#include "toolchain/steps/preprocessing.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// The prelude, our header that precedes every source, is read with -imacros. That drops its code but keeps
// its pragmas, and libstdc++ 15 has a `#pragma GCC unroll`, which cannot stand without its loop.
void blank_prelude_pragmas(std::string& text) {
  const size_t begin = text.find("prelude.h\" 1\n");
  const size_t end = text.find("\"<built-in>\" 2\n", begin);
  if (end == std::string::npos) return;
  for (size_t at = text.find("\n#pragma", begin); at < end; at = text.find("\n#pragma", at + 1)) {
    const size_t length = text.find('\n', at + 1) - (at + 1);
    text.replace(at + 1, length, length, ' ');
  }
}

void carry_headers(BuildContext& build, const SourceModel& model) {
  if (build.origin != SourceOrigin::Disk) return;
  for (const std::string& file : model.user_files) {
    const std::string name = header_name(file);
    // #line can name a file that is not there.
    if (!build.manifest.files.contains(file) && fs::is_regular_file(name))
      build.manifest.files.try_emplace(name, read_file(name));
  }
}

SourceModel read_once(BuildContext& build, CompileJob job, bool has_prelude) {
  // -imacros keeps the prelude's macros and include guards, and drops its text.
  Arguments first = image_options(job.image, build.manifest.architecture);
  if (has_prelude || build.is_host()) {
    first.insert(first.begin(), {has_prelude ? "-imacros" : "-include", prelude_header(build)});
  } else {
    first.insert(first.begin(), {"-include", own_header("dialect.h")});
  }
  if (build.manifest.part == ProgramPart::OperatorKernel) {
    const std::string preamble = digest({build.manifest.preamble}) + ".h";
    build.generated_headers.keep(preamble, build.manifest.preamble);
    first.insert(first.end(), {"-include", preamble});
  }
  std::string text = preprocess_source(build, job.source, device_defines(build), first);
  if (has_prelude) blank_prelude_pragmas(text);
  SourceModel model = read_model(std::move(text), own_headers_folder());
  model.has_prelude = has_prelude;
  carry_headers(build, model);
  return model;
}

ImageModels read_image(BuildContext& build, CoreImage image) {
  ImageModels models{image};
  for (size_t source = 0; source < build.manifest.sources.size(); ++source)
    models.sources.push_back(read_job(build, {source, image}));
  return models;
}

}  // namespace

std::vector<ImageModels> read_program(BuildContext& build) {
  if (build.is_host() || !preprocessor_tests_core_type(build.manifest.files)) {
    std::vector<ImageModels> models;
    models.push_back(read_image(build, CoreImage::Any));
    if (build.is_host() || std::ranges::none_of(models[0].sources, &SourceModel::needs_images)) return models;
  }
  return read_images(build);
}

// A launch file runs no host code, so if its kernel is for cube cores only, their image is the whole program.
std::vector<ImageModels> read_images(BuildContext& build) {
  std::vector<ImageModels> models;
  const bool is_declared_cube = build.manifest.entry_kernel && build.manifest.kernel_kind == KernelKind::Cube;
  if (is_declared_cube && !build.manifest.coupled_cores) {
    models.push_back(read_image(build, CoreImage::Cube));
    if (enters_on_cube_cores(build.manifest, models[0])) return models;
    models.clear();
  }
  models.push_back(read_image(build, build.manifest.coupled_cores ? CoreImage::Coupled : CoreImage::Vector));
  const auto may_use_cube_cores = [](const SourceModel& model) {
    return std::ranges::any_of(
        model.kernels, [](const KernelDefinition& kernel) { return kernel.kind != KernelKind::Vector; });
  };
  if (build.manifest.coupled_cores || std::ranges::none_of(models[0].sources, may_use_cube_cores))
    return models;
  models.push_back(read_image(build, CoreImage::Cube));
  if (enters_on_cube_cores(build.manifest, models[1])) models.erase(models.begin());
  return models;
}

SourceModel read_job(BuildContext& build, CompileJob job) {
  try {
    return read_once(build, job, /*has_prelude=*/true);
  } catch (const CompileErrors&) {
    std::optional<SourceModel> own = try_without_prelude(build, job);
    if (!own) throw;
    return std::move(*own);
  }
}

std::optional<SourceModel> try_without_prelude(BuildContext& build, CompileJob job) {
  try {
    return read_once(build, job, /*has_prelude=*/false);
  } catch (const Fault& fault) {
    if (fault.finding().kind == FindingKind::Incomplete) throw;
    return std::nullopt;
  }
}

// A source with host code under an #if on a device macro, such as __NPU_ARCH__, is preprocessed once more, as
// the vendor's host pass would see it. This is skipped with a launch file, since no host code runs then.
void find_host_guards(BuildContext& build, const ImageModels& host) {
  std::vector<HostGuard>& guards = build.manifest.host_guards;
  guards.clear();
  if (build.manifest.part != ProgramPart::Whole || build.manifest.entry_kernel) return;
  const std::vector<Conditional> conditionals = device_conditionals(build.manifest.files);
  for (size_t source = 0; source < host.sources.size(); ++source) {
    const SourceModel& ours = host.sources[source];
    const auto may_guard = [&](const Conditional& conditional) {
      return may_guard_host_code(conditional, ours);
    };
    if (std::ranges::none_of(conditionals, may_guard)) continue;
    // The vendor's host pass sees g_coreType, but not a macro for one kind of core, such as __DAV_VEC__.
    Arguments first = image_options(host.image, build.manifest.architecture);
    std::erase_if(first, [](const std::string& option) { return option.starts_with("-D__DAV_"); });
    first.insert(first.begin(), {"-imacros", prelude_header(build)});
    try {
      const SourceModel theirs =
          read_model(preprocess_source(build, source, {"-D__CCE__"}, first), own_headers_folder());
      for (const HostGuard& guard : host_guards_in(conditionals, ours, theirs)) {
        if (std::ranges::count(guards, guard.line, &HostGuard::line) == 0) guards.push_back(guard);
      }
    } catch (const Fault& fault) {
      // The host pass may fail, as at an #error for an unknown architecture. Nothing is compared then.
      if (fault.finding().kind == FindingKind::Incomplete) throw;
    }
  }
}

}  // namespace aicsim
