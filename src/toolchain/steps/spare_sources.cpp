#include "toolchain/steps/spare_sources.h"

#include <algorithm>

#include "toolchain/elf_file.h"
#include "toolchain/host_symbols.h"
#include "toolchain/steps/compiling.h"
#include "toolchain/steps/reading.h"

namespace aicsim {
namespace {

// Adds the source to the manifest and compiles it. Returns nothing if the program must do without it.
std::optional<CompiledSource> compile_spare(BuildContext& build, const std::string& source, SpareUse use,
                                            UnbuiltSources& unbuilt) {
  const CompileJob job{build.manifest.sources.size()};
  build.manifest.sources.push_back(source);
  build.manifest.files.try_emplace(source, read_source(source));
  try {
    const BuildPlan plan{.images = {job.image}, .sources = std::vector<SourcePlan>(job.source + 1)};
    return CompiledSource{source, compile_job(build, job, read_job(build, job), plan)};
  } catch (const Fault& fault) {
    Finding cause = fault.finding();
    if (cause.kind == FindingKind::Incomplete) throw;
    const std::string place = cause.sites.empty() ? "" : to_string(cause.sites.front().where) + ": ";
    cause.message = fmt::format("{} does not compile: {}{}", source, place, cause.message);
    if (use == SpareUse::IfSupported) build.manifest.left_out.push_back(cause.message);
    unbuilt[source] = std::move(cause);
  }
  build.manifest.sources.pop_back();
  return std::nullopt;
}

}  // namespace

// Spare sources come first in the link, so that what the operator's own sources register wins over theirs.
UnbuiltSources add_spare_sources(BuildContext& build, std::vector<CompiledSource>& units) {
  UnbuiltSources unbuilt;
  HostObjects objects(build.work.path());
  for (CompiledSource& unit : units) unit.object = objects.add(unit.object);
  const auto take = [&](const CompiledSource& unit) {
    units.insert(units.begin(), {unit.source, objects.add(unit.object)});
  };
  std::map<std::string, std::string> waiting;  // the texts of the sources that are not linked
  for (const auto& [source, use] : build.manifest.spare_sources) {
    build.watched.add_file(source);
    if (use != SpareUse::IfSupported) {
      waiting[source] = read_file(source);
    } else if (const std::optional<CompiledSource> unit = compile_spare(build, source, use, unbuilt)) {
      take(*unit);
    }
  }
  std::set<std::string> sought;
  const auto next_symbol = [&]() -> std::optional<std::string> {
    for (const std::string& symbol : objects.undefined()) {
      if (sought.insert(symbol).second) return symbol;
    }
    return std::nullopt;
  };
  while (const std::optional<std::string> symbol = next_symbol()) {
    for (const auto& [source, use] : build.manifest.spare_sources) {
      if (!waiting.contains(source) || unbuilt.contains(source)) continue;
      if (use == SpareUse::ForVariables && !is_variable_symbol(*symbol)) continue;
      const std::optional<CompiledSource> unit =
          may_define(waiting[source], *symbol) ? compile_spare(build, source, use, unbuilt) : std::nullopt;
      if (!unit) continue;
      if (std::ranges::count(ElfFile(unit->object).shared_symbols(), *symbol) == 0) {
        build.manifest.sources.pop_back();
        continue;
      }
      take(*unit);
      waiting.erase(source);
      break;
    }
  }
  return unbuilt;
}

}  // namespace aicsim
