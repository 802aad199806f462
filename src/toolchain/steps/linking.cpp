#include "toolchain/steps/linking.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "toolchain/elf_file.h"
#include "toolchain/errors/missing_names.h"
#include "toolchain/host_symbols.h"
#include "toolchain/library.h"
#include "toolchain/link_options.h"
#include "toolchain/steps/compiling.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// This assembly embeds the manifest (the build's inputs) and defines the symbol that marks a plugin.
constexpr std::string_view kGlue = R"(
.section {},"",%progbits
.incbin "manifest"
.data
.globl aicsim_plugin
aicsim_plugin: .byte 0
.section .note.GNU-stack,"",%progbits
)";

// A library may leave symbols for its process to supply, but no process has those of the vendor's toolkit.
fs::path finish_library(BuildContext& build, const fs::path& linked) {
  const ElfFile elf(linked);
  for (const std::string& symbol : elf.undefined_symbols()) {
    if (dlsym(RTLD_DEFAULT, symbol.c_str()) != nullptr) continue;
    if (const std::optional<std::string> gap = explain_missing_symbol(symbol))
      throw Fault(FindingKind::Unsupported, "{}", *gap);
  }
  write_file(build.work.path() / "commands", build.library->commands);
  const CommandResult result = run_command(
      {{"objcopy", "--strip-debug", fmt::format("--add-section={}=commands", kCommandsSection),
        fmt::format("--add-section={}={}", kUnstrippedSection, linked.string()), linked, "library.so"},
       build.work.path()});
  if (result.status != 0) throw Fault(FindingKind::Incomplete, "objcopy failed:\n{}", result.errors);
  return build.work.path() / "library.so";
}

}  // namespace

fs::path link_plugin(BuildContext& build, std::vector<CompiledSource> units, const UnbuiltSources& unbuilt) {
  write_file(build.work.path() / "manifest", encode(build.manifest));
  write_file(build.work.path() / "glue.s", fmt::format(kGlue, kManifestSection));
  Arguments inputs{"glue.s"};
  for (const CompiledSource& unit : units) inputs.push_back(unit.object);
  fs::path plugin = build.work.path() / "plugin.so";
  const bool is_library = build.library != nullptr;
  if (is_library)
    std::ranges::copy(followed_link_options(build.library->words, build.compiler),
                      std::back_inserter(inputs));
  const auto linking = is_library ? Compiler::Linking::Library : Compiler::Linking::Plugin;
  if (const CommandResult result = build.compiler.link(inputs, plugin, linking); result.status != 0) {
    throw Fault(FindingKind::BadInput, "{}: cannot link:\n{}", fmt::join(build.manifest.sources, ", "),
                result.errors);
  }
  if (is_library) return finish_library(build, plugin);

  // The linker allows undefined symbols, so check here that this executable supplies each of them.
  const ElfFile linked(plugin);
  std::string stubs;
  for (const std::string& symbol : linked.undefined_symbols()) {
    if (dlsym(RTLD_DEFAULT, symbol.c_str()) != nullptr) continue;
    // An operator's host code often refers to functions of its repository that this run never calls.
    const auto definer = std::ranges::find_if(unbuilt, [&](const auto& source) {
      return may_define(build.manifest.files.at(source.first), symbol);
    });
    const Finding* cause = definer == unbuilt.end() ? nullptr : &definer->second;
    if (const std::optional<std::string> stub =
            build.is_host() ? stand_in_for(symbol, cause) : std::nullopt) {
      stubs += *stub;
      continue;
    }
    if (const std::optional<std::string> gap = explain_missing_symbol(symbol))
      throw Fault(FindingKind::Unsupported, "{}", *gap);
    if (cause != nullptr) throw Fault(*cause);
    const auto user = std::ranges::find_if(units, [&](const CompiledSource& unit) {
      return std::ranges::count(ElfFile(unit.object).undefined_symbols(), symbol) != 0;
    });
    throw Fault(Finding{.kind = FindingKind::BadInput,
                        .message = fmt::format(
                            "{}: undefined symbol {}", (user == units.end() ? units.front() : *user).source,
                            symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol),
                        .fix = "pass the source that defines it too"});
  }
  if (stubs.empty()) return plugin;
  units.push_back({.object = object_of(build, stubs, std::nullopt, 0)});
  return link_plugin(build, std::move(units), unbuilt);
}

}  // namespace aicsim
