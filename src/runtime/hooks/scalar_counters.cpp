#include "runtime/hooks/scalar_counters.h"

#include <algorithm>

#include "runtime/host_thread.h"

extern "C" {
constinit thread_local bool __aicsim_runs_cores = false;
constinit thread_local aicsim::ScalarOps __aicsim_scalar_ops{};
}

namespace aicsim {

void ScalarCounters::clear() {
  __aicsim_scalar_ops = {};
  for (const Source& source : sources_) std::ranges::fill(source.passes, 0);
}

std::optional<ScalarProfile> ScalarCounters::profile(const Symbolizer& symbolizer) {
  if (sources_.empty()) return std::nullopt;
  std::map<std::pair<std::string_view, int>, ScalarOps> lines;
  for (Source& source : sources_) {
    for (const char* path : source.paths.subspan(source.files.size()))
      source.files.push_back(symbolizer.user_file(path));
    for (const ScalarOpRow& row : source.rows) {
      if (source.passes[row.counter] == 0) continue;
      const std::string& file = source.files[row.file];
      lines[{file, file.empty() ? 0 : row.line}].counts.at(row.op) += source.passes[row.counter] * row.count;
    }
  }
  ScalarProfile profile{.total = __aicsim_scalar_ops};
  for (const auto& [where, ops] : lines)
    profile.lines.push_back({{std::string(where.first), where.second}, ops});
  return profile;
}

// Each source that holds a kernel's code calls this function as it is loaded.
extern "C" void __aicsim_add_counters(int64_t* passes, size_t run_count, const ScalarOpRow* rows,
                                      size_t row_count, const char* const* paths, size_t path_count) {
  module_holding(__builtin_return_address(0))
      .scalar_counters.add({{passes, run_count}, {rows, row_count}, {paths, path_count}});
}

}  // namespace aicsim
