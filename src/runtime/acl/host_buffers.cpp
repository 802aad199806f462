#include "runtime/acl/host_buffers.h"

#include <algorithm>

namespace aicsim {

void HostBuffers::widen_hull(const Use& use) {
  bounds_ = {bounds_.end == 0 ? use.begin : std::min(bounds_.begin, use.begin),
             std::max(bounds_.end, use.end)};
}

void HostBuffers::add(const Use& use, TaskId copy) {
  copies_[{use, copy.stream}] = copy.number;
  ++copies_queued_;
  widen_hull(use);
  hull_.set(bounds_);
}

void HostBuffers::release(const StreamClock& ended) {
  std::erase_if(copies_, [&](const auto& copy) { return copy.second <= ended.of(copy.first.second); });
  bounds_ = {};
  for (const auto& [key, number] : copies_) widen_hull(key.first);
  hull_.set(bounds_);
}

std::vector<HostBuffers::Use> HostBuffers::destinations() const {
  std::vector<Use> uses;
  for (const auto& [key, number] : copies_) {
    if (key.first.kind == AccessKind::Write) uses.push_back(key.first);
  }
  return uses;
}

bool HostBuffers::is_known_free(const Use& use, const FreeRanges& known) const {
  return std::ranges::any_of(known, [&](const FreeRange& gap) {
    return gap.use.kind == use.kind && gap.use.begin <= use.begin && use.end <= gap.use.end &&
           gap.copies_queued == copies_queued_;
  });
}

bool HostBuffers::take_conflict(const Use& use, FreeRanges& known) {
  Use gap{0, UINTPTR_MAX, use.kind};
  const size_t conflicts = std::erase_if(copies_, [&](const auto& copy) {
    const Use& busy = copy.first.first;
    if (busy.kind == AccessKind::Read && use.kind == AccessKind::Read) return false;
    if (busy.end <= use.begin) gap.begin = std::max(gap.begin, busy.end);
    if (busy.begin >= use.end) gap.end = std::min(gap.end, busy.begin);
    return busy.begin < use.end && use.begin < busy.end;
  });
  std::shift_right(known.begin(), known.end(), 1);
  known.front() = {gap, copies_queued_};
  return conflicts > 0;
}

}  // namespace aicsim
