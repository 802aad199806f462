#include "machine/simt/footprint.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace aicsim {
namespace {

constexpr size_t kMostRangesInGm = 256;
// A line that scatters is then sorted only once before it becomes an estimate, even if some of its ranges
// touch.
constexpr size_t kFirstMerge = kMostRangesInGm * 5 / 4;
constexpr size_t kMostRangesOfLine = 16;

// Two sides of a branch often share an array between them, element by element as the data decides. Each line
// then has thousands of ranges, and both together have one. The first of the lines stands for all.
template <class Lines>
void pool_scattered_lines(Lines& lines) {
  EnumArray<AccessKind, typename Lines::mapped_type*, 3> pools{};
  for (auto each = lines.begin(); each != lines.end();) {
    const auto [site, kind, space, allocation] = each->first;
    auto& ranges = each->second;
    ranges.merge(space);
    const bool is_scattered = space == Space::Ub && ranges.list.size() > kMostRangesOfLine;
    if (is_scattered && pools[kind] != nullptr) {
      pools[kind]->list.insert(pools[kind]->list.end(), ranges.list.begin(), ranges.list.end());
      each = lines.erase(each);
      continue;
    }
    if (is_scattered) pools[kind] = &ranges;
    ++each;
  }
}

}  // namespace

void BlockFootprint::add(const WarpStep& step) {
  if (step.hull) {
    Ranges& ranges =
        ranges_[{step.site, step.kind(), Space::Gm, global_.find({.offset = step.hull->from})->offset}];
    if (ranges.is_estimate) return ranges.add(*step.hull, Space::Gm);
    for (const AccessRun& run : step.runs) ranges.add(run.bytes(), Space::Gm);
    return;
  }
  Key latest;
  Ranges* ranges = nullptr;
  for (const AccessRun& run : step.runs) {
    const Space space = run.start.space;
    const Allocation* allocation = space == Space::Gm ? global_.find(run.start) : nullptr;
    if (space == Space::Gm ? allocation == nullptr : step.shape->is_whole_kernel) continue;
    const Key key{step.site, step.kind(), space, allocation != nullptr ? allocation->offset : 0};
    if (ranges == nullptr || key != latest) ranges = &ranges_[latest = key];
    ranges->add(run.bytes(), space);
  }
}

void BlockFootprint::Ranges::add(ByteRange range, Space space) {
  if (!list.empty() && (is_estimate || (range.from <= list.back().to && list.back().from <= range.to))) {
    list.back() = {std::min(list.back().from, range.from), std::max(list.back().to, range.to)};
    return;
  }
  list.push_back(range);
  if (list.size() >= std::max(kFirstMerge, 4 * merged)) merge(space);
}

void BlockFootprint::Ranges::merge(Space space) {
  boost::sort::pdqsort_branchless(list.begin(), list.end(),
                                  [](ByteRange one, ByteRange other) { return one.from < other.from; });
  size_t last = 0;
  for (const ByteRange range : list) {
    if (range.from > list[last].to) list[++last] = range;
    list[last].to = std::max(list[last].to, range.to);
  }
  list.resize(last + 1);
  merged = list.size();
  if (space != Space::Gm || list.size() < kMostRangesInGm) return;
  is_estimate = true;
  list = {{list.front().from, list.back().to}};
}

std::vector<Access> BlockFootprint::take() {
  pool_scattered_lines(ranges_);
  std::vector<Access> accesses;
  for (auto& [key, ranges] : ranges_) {
    const auto [site, kind, space, allocation] = key;
    ranges.merge(space);
    const size_t first = accesses.size();
    for (const ByteRange range : ranges.list) {
      const Bytes length{range.to - range.from};
      // Evenly spaced ranges, as a loop over the grid makes, become one strided access.
      if (accesses.size() > first && accesses.back().length == length) {
        Access& series = accesses.back();
        const Bytes distance{range.from - series.start.offset};
        if (series.count == 1) series.stride = distance;
        if (series.stride * series.count == distance) {
          ++series.count;
          continue;
        }
      }
      accesses.push_back({.kind = kind,
                          .start = {.space = space, .offset = range.from},
                          .length = length,
                          .is_estimate = ranges.is_estimate,
                          .site = site});
    }
  }
  return accesses;
}

}  // namespace aicsim
