#include "analysis/summary/function_counter.h"

#include <utility>

namespace aicsim {

std::vector<FunctionLine> FunctionTotals::costliest_first() const {
  std::vector<FunctionLine> lines;
  for (const auto& [where, cycles] : totals_) {
    if (cycles.total().count > 0) lines.push_back({where, cycles});
  }
  std::ranges::stable_sort(lines, std::greater{},
                           [](const FunctionLine& line) { return line.cycles.total(); });
  return lines;
}

[[gnu::noinline]] void FunctionCounter::add(const VectorFunction& function, SiteId call) {
  for (const auto& [site, cycles] : timer_.time_of(function.tape).by_site)
    by_site_[site == SiteId::Unknown ? call : site] += cycles;
}

std::vector<FunctionLine> FunctionCounter::take_lines(const SiteTable& sites) {
  FunctionTotals totals;
  for (const auto& [site, cycles] : std::exchange(by_site_, {})) totals.add({sites.line(site), cycles});
  return totals.costliest_first();
}

}  // namespace aicsim
