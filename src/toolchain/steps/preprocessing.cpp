#include "toolchain/steps/preprocessing.h"

#include <algorithm>

#include "io/tokens.h"
#include "toolchain/compile_options.h"
#include "toolchain/errors/diagnostics.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

void watch_search(BuildContext& build, const SourceOptions& options) {
  if (build.origin != SourceOrigin::Disk) return;
  for (const std::string& folder : options.include_folders) build.watched.add_folder(folder);
  for (const std::string& folder : sort_switches(options.switches).quote_folders)
    build.watched.add_folder(folder);
  const auto uses_macro = [](const auto& file) { return includes_by_macro(file.second); };
  if (std::ranges::none_of(build.manifest.files, uses_macro)) return;
  // The macro may be defined in any file, or on the command line.
  for (const auto& [name, text] : build.manifest.files) build.watched.add_names_in_macros(text);
  for (const auto& [name, value] : options.defines) build.watched.add_names_in_macros("#define " + value);
}

}  // namespace

std::string own_header(std::string_view name) {
  return fmt::format("{}ascendc/aicsim/{}", own_headers_folder(), name);
}

std::string prelude_header(const BuildContext& build) {
  return own_header(build.is_host() ? "host/prelude.h" : "prelude.h");
}

Arguments device_defines(const BuildContext& build) {
  return build.is_host() ? Arguments{} : architecture_macros(build.manifest.architecture);
}

std::string preprocess_source(BuildContext& build, size_t source, const Arguments& macros,
                              const Arguments& first) {
  const SourceOptions options = build.manifest.options_of(source);
  const SortedSwitches switches = sort_switches(options.switches);
  Arguments arguments = macros;
  const Arguments language = build.language_options(source);
  for (const Arguments* more : {&language, &switches.undefines})
    arguments.insert(arguments.end(), more->begin(), more->end());
  for (const auto& [name, value] : options.defines) arguments.push_back(fmt::format("-D{}={}", name, value));
  for (const std::string& folder : options.include_folders)
    arguments.insert(arguments.end(), {"-I", build.tree.locate(folder)});
  for (const std::string& folder : switches.quote_folders)
    arguments.insert(arguments.end(), {"-iquote", build.tree.locate(folder)});
  for (const std::string& folder : switches.system_folders)
    arguments.insert(arguments.end(), {"-isystem", folder});
  arguments.insert(arguments.end(), {"-idirafter", build.generated_headers.folder()});
  arguments.insert(arguments.end(), first.begin(), first.end());
  for (const std::string& header : switches.macro_headers)
    arguments.insert(arguments.end(), {"-imacros", build.tree.locate(header)});
  for (const std::string& header : switches.forced_headers)
    arguments.insert(arguments.end(), {"-include", build.tree.locate(header)});
  arguments.push_back(build.tree.locate(build.manifest.sources[source]));
  CommandResult result = build.compiler.preprocess(arguments, build.tree.folder());
  if (result.status != 0)
    throw CompileErrors({build.tree.with_users_names(result.errors), build.manifest.files, options.defines});
  watch_search(build, options);
  watch_files_read(build, result.output, build.watched);
  return build.tree.with_users_names(std::move(result.output));
}

// Sources that come from a plugin, our own headers and generated headers are in the cache key already.
void watch_files_read(BuildContext& build, std::string_view preprocessed, WatchedFiles& watched) {
  const Compiler::Installation& installation = build.compiler.installation();
  watched.add_file(installation.back_end);
  for (const std::string& folder : installation.system_folders) watched.add_folder(folder);
  const Arguments generated{cache_root().string() + '/', fs::canonical(cache_root()).string() + '/'};
  const std::string own_headers = own_headers_folder();
  for (const TokenizedText::File& file : files_marked_in(preprocessed)) {
    if (file.name.starts_with('<')) continue;  // <built-in> and <command-line>
    const auto holds_it = [&](const std::string& folder) { return file.name.starts_with(folder); };
    if (holds_it(own_headers) || (file.is_system && std::ranges::any_of(generated, holds_it))) {
      watched.add_names_in(file.name);
    } else if (build.origin == SourceOrigin::Disk || file.name.starts_with('/')) {
      watched.add_source(file.name);
    }
  }
}

}  // namespace aicsim
