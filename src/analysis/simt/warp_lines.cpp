#include "analysis/simt/warp_lines.h"

#include <bit>
#include <map>

#include "machine/simt/warp_step.h"

namespace aicsim {

void WarpLineCounter::add(const WarpStep& step) {
  if (!step.is_access() || step.has(kContinues)) return;
  const auto site = static_cast<size_t>(step.site);
  if (site >= sites_.size()) sites_.resize(site + 1);
  sites_[site][static_cast<size_t>(step.kind())] += {.requests = 1,
                                                     .lanes = std::popcount(step.lanes),
                                                     .gm_requests = step.sectors > 0 ? 1 : 0,
                                                     .sectors = step.sectors,
                                                     .bank_conflicts = step.bank_conflicts};
}

std::vector<WarpLine> WarpLineCounter::take(const SiteTable& sites) {
  std::map<std::pair<SourceLine, AccessKind>, WarpLine> lines;
  for (size_t site = 0; site < sites_.size(); ++site) {
    for (size_t index = 0; index < sites_[site].size(); ++index) {
      if (sites_[site][index].requests == 0) continue;
      const SourceLine& where = sites.line(static_cast<SiteId>(site));
      const auto kind = static_cast<AccessKind>(index);
      lines.try_emplace({where, kind}, WarpLine{where, kind}).first->second += sites_[site][index];
    }
  }
  sites_.clear();
  std::vector<WarpLine> list;
  list.reserve(lines.size());
  for (auto& [key, line] : lines) list.push_back(std::move(line));
  return list;
}

}  // namespace aicsim
