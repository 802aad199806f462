#include "ascendc/copy/copy_rules.h"

#include <algorithm>
#include <set>
#include <vector>

namespace aicsim::api {
namespace {

using SortedLoops = boost::container::small_vector<Axis, 6>;

// Returns the loops that run more than once, by ascending stride. A negative stride counts as its magnitude.
SortedLoops by_stride(Loops loops) {
  SortedLoops sorted;
  for (const Axis& loop : loops) {
    if (loop.count > 1) sorted.push_back({loop.count, {std::abs(loop.stride.count)}});
  }
  std::ranges::sort(sorted, {}, &Axis::stride);
  return sorted;
}

// Returns whether two of the runs of `length` bytes that the loops repeat overlap, by listing every run.
bool runs_collide(Bytes length, Loops loops) {
  constexpr int64_t kMostRuns = int64_t{1} << 20;  // No on-chip memory has this many bytes.
  std::vector<int64_t> starts{0};
  for (const Axis& loop : by_stride(loops)) {
    if (loop.stride < length) return true;
    const int64_t earlier = std::ssize(starts);
    const int64_t more = std::min(earlier * (loop.count - 1), kMostRuns - earlier);
    for (int64_t i = 0; i < more; ++i) starts.push_back(starts[i] + loop.stride.count);
  }
  std::ranges::sort(starts);
  const auto collide = [&](int64_t first, int64_t second) { return second - first < length.count; };
  return std::ranges::adjacent_find(starts, collide) != starts.end();
}

// The source lines that already have a note, so that a loop which overruns in every pass gets only one.
struct NotedOverruns {
  std::set<SiteId> sites;
};

}  // namespace

void expect_block_aligned(std::string_view api, Address address, std::string_view when) {
  if (address.offset % kBlockBytes == 0) return;
  warn(FindingKind::Misaligned,
       fmt::format("the GM address of {} is {} bytes past a multiple of 32, which the manual forbids {}", api,
                   address.offset % kBlockBytes, when));
}

bool is_nested(Bytes length, Loops loops) {
  for (const Axis& loop : by_stride(loops)) {
    if (loop.stride < length) return false;
    length += loop.stride * (loop.count - 1);
  }
  return true;
}

void expect_no_overlap(std::string_view api, std::string_view strides, Bytes length, Loops loops) {
  if (reach_of(length, loops).count == 0 || is_nested(length, loops) || !runs_collide(length, loops)) return;
  warn(FindingKind::InvalidArgument,
       fmt::format("{} writes some bytes of its destination twice, and a chip may keep either value", api),
       fmt::format("choose {} so that the pieces do not overlap", strides));
}

void note_overrun(std::string_view api, const GlobalView& tensor, uint64_t elements) {
  if (!core().state<NotedOverruns>().sites.insert(core().port.site()).second) return;
  note(FindingKind::OutOfBounds,
       fmt::format("{} passes the size given to SetGlobalBuffer: it reaches {} elements into a tensor "
                   "that has {} left. Other tensors may lie there, as in a framework's memory pool",
                   api, elements, stated_elements(tensor)),
       "shorten the last access, or give SetGlobalBuffer the size that the kernel uses");
}

}  // namespace aicsim::api
