#include "advice/result_hash.h"

#include <algorithm>
#include <string_view>

namespace aicsim {

void ResultHash::on_executed(const Executed& executed) {
  for (const Access& access : executed.accesses) note(access, executed.ref.site);
}

void ResultHash::note(const Access& access, SiteId site) {
  if (access.start.space != Space::Gm || access.kind == AccessKind::Read || ignored_.contains(site)) return;
  const Allocation* allocation = global_.find(access.start);
  if (allocation == nullptr) return;
  Hull& hull =
      written_.try_emplace(allocation->offset, Hull{access.start.offset, access.end()}).first->second;
  hull = {std::min(hull.begin, access.start.offset), std::max(hull.end, access.end())};
}

uint64_t ResultHash::value() const {
  uint64_t hash = 0;
  for (const auto& [allocation, hull] : written_) {
    const std::string_view bytes(reinterpret_cast<const char*>(global_.pointer_to({.offset = hull.begin})),
                                 static_cast<size_t>(hull.end - hull.begin));
    hash = hash * 31 + std::hash<std::string_view>()(bytes);
  }
  return hash;
}

}  // namespace aicsim
