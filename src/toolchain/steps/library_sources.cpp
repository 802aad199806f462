#include "toolchain/steps/library_sources.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "toolchain/elf_file.h"
#include "toolchain/library.h"
#include "toolchain/steps/compiling.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kStubPrefix = "aicsim_stub_";

constexpr std::string_view kHostStub = R"(
# 1 "<the host stub of {1}>"
extern "C" void {0}{1}(::std::uint32_t aicsim_blocks, void*, void* aicsim_stream{2}) {{
  const ::aicsim::api::Launch aicsim_launch(aicsim_blocks, nullptr, aicsim_stream);
  {1}({3});
}}
)";

// The label gives the function its C name, which in C++ belongs to the template in aclrtlaunch_K.h.
constexpr std::string_view kLauncher = R"(
# 1 "<the launcher of {0}>"
::std::uint32_t aicsim_export_{0}(::std::uint32_t, void*{2}) __asm__("{1}{0}");
::std::uint32_t aicsim_export_{0}(::std::uint32_t aicsim_blocks, void* aicsim_stream{2}) {{
  const ::aicsim::api::Launch aicsim_launch(aicsim_blocks, nullptr, aicsim_stream);
  aicsim_launch_{0}({{{3}}});
  return 0;
}}
)";

// A source with neither a kernel's declaration nor a launch can only mean a kernel's host stub by its name.
bool is_plain_cxx(const SourceModel& model) {
  return model.global_qualifiers.empty() && model.launches.empty();
}

std::string host_stub(const SourceModel& model, const KernelDefinition& kernel) {
  std::string parameters;
  std::string arguments;
  for (const KernelParameter& parameter : kernel.parameters) {
    parameters += ", " + model.tokens.spelling(parameter.declaration, " ");
    arguments.append(arguments.empty() ? "" : ", ").append(parameter.name);
  }
  return fmt::format(kHostStub, kStubPrefix, kernel.name, parameters, arguments);
}

std::string launcher(const KernelDefinition& kernel) {
  std::string parameters;
  std::string arguments;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    parameters += fmt::format(", ::aicsim::api::LauncherParameter<&{0}, {1}> aicsim_{1}", kernel.name, i);
    arguments += fmt::format("aicsim_{}, ", i);
  }
  return fmt::format(kLauncher, kernel.name, kLauncherPrefix, parameters, arguments);
}

// A kernel gets a launcher if its name alone identifies it.
std::set<std::string_view> kernels_with_launchers(const Manifest& manifest, const ImageModels& image) {
  std::multiset<std::string_view> all;
  std::set<std::string_view> chosen;
  for (size_t source = 0; source < image.sources.size(); ++source) {
    const bool exports = manifest.options_of(source).defines.contains(kExportsLaunchers);
    for (const KernelDefinition& kernel : image.sources[source].kernels) {
      all.insert(kernel.name);
      if (exports && kernel.is_at_file_scope && !kernel.is_template) chosen.insert(kernel.name);
    }
  }
  std::erase_if(chosen, [&](std::string_view name) { return all.count(name) > 1; });
  return chosen;
}

// Returns the object, or a copy of it that calls stubs in place of kernels. Adds those kernels to `stubs`.
fs::path with_calls_to_stubs(BuildContext& build, const fs::path& object, const ImageModels& image,
                             std::set<std::string_view>& stubs) {
  const ElfFile elf(object);
  Command rename{{"objcopy"}};
  for (const SourceModel& model : image.sources) {
    for (const KernelDefinition& kernel : model.kernels) {
      if (std::ranges::count(elf.undefined_symbols(), kernel.name) == 0) continue;
      stubs.insert(kernel.name);
      rename.arguments.push_back(fmt::format("--redefine-sym={1}={0}{1}", kStubPrefix, kernel.name));
    }
  }
  if (rename.arguments.size() == 1) return object;
  fs::path copy = build.work.path() / object.filename();
  rename.arguments.insert(rename.arguments.end(), {object, copy});
  if (const CommandResult result = run_command(rename); result.status != 0)
    throw Fault(FindingKind::Incomplete, "objcopy failed:\n{}", result.errors);
  return copy;
}

std::vector<fs::path> compile_host_image(BuildContext& build, const ImageModels& image, BuildPlan plan) {
  const std::set<std::string_view> exported = kernels_with_launchers(build.manifest, image);
  for (const std::string_view kernel : exported) plan.launched_by_name.emplace(kernel);
  std::vector<fs::path> objects(image.sources.size());
  std::set<std::string_view> stubs;
  for (size_t source = 0; source < objects.size(); ++source) {
    if (!is_plain_cxx(image.sources[source])) continue;
    const fs::path object = compile_job(build, {source, image.image}, image.sources[source], plan);
    objects[source] = with_calls_to_stubs(build, object, image, stubs);
  }
  for (size_t source = 0; source < objects.size(); ++source) {
    const SourceModel& model = image.sources[source];
    if (is_plain_cxx(model)) continue;
    objects[source] = compile_job(build, {source, image.image}, model, plan, [&](std::string& text) {
      for (const KernelDefinition& kernel : model.kernels) {
        if (stubs.contains(kernel.name)) text += host_stub(model, kernel);
        if (exported.contains(kernel.name)) text += launcher(kernel);
      }
    });
  }
  return objects;
}

// TORCH_LIBRARY and its kin each define a static TorchLibraryInit, whose constructor registers operators.
void drop_registrations(std::string& text) {
  boost::replace_all(text, "torch::detail::TorchLibraryInit TORCH_LIBRARY",
                     "aicsim_unregistered TORCH_LIBRARY");
  text.insert(
      0, "struct aicsim_unregistered { template <class... T> constexpr aicsim_unregistered(T&&...) {} };\n");
}

bool has_device_code(const SourceModel& model) {
  const auto is_users = [&](const AicoreQualifier& qualifier) {
    return std::ranges::count(model.user_files, model.tokens.file_of(qualifier.place).name) != 0;
  };
  return !model.kernels.empty() || std::ranges::any_of(model.aicore_qualifiers, is_users);
}

}  // namespace

std::vector<CompiledSource> compile_library(BuildContext& build, const std::vector<ImageModels>& models,
                                            const BuildPlan& plan) {
  std::vector<fs::path> objects = compile_host_image(build, models.front(), plan);
  std::vector<std::string> sources = build.manifest.sources;
  if (plan.images.size() > 1) {
    const ImageModels& cube = models.back();
    std::vector<fs::path> cube_objects;
    for (size_t source = 0; source < cube.sources.size(); ++source) {
      if (!has_device_code(cube.sources[source])) continue;
      cube_objects.push_back(
          compile_job(build, {source, cube.image}, cube.sources[source], plan, drop_registrations));
      sources.push_back(build.manifest.sources[source]);
    }
    std::ranges::copy(with_cube_symbols(cube_objects, build.work.path()), std::back_inserter(objects));
  }
  std::vector<CompiledSource> units;
  units.reserve(objects.size());
  for (size_t i = 0; i < objects.size(); ++i) units.push_back({sources[i], objects[i]});
  return units;
}

}  // namespace aicsim
