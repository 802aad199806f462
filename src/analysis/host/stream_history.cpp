#include "analysis/host/stream_history.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <span>

#include "analysis/access_bytes.h"

namespace aicsim {
namespace {

constexpr size_t kOpenPerCore = 8;
constexpr size_t kMostClosed = size_t{1} << 17;
constexpr int64_t kFewRuns = 4;
constexpr size_t kMostTouchedSets = 32;

// Extends `run` by `next`, if that overlaps or touches its end, or is one more step of the same stride.
bool absorb_next(Access& run, const Access& next) {
  if (run.kind != next.kind) return false;
  const Bytes step{next.start.offset - run.start.offset};
  if (run.count == 1 && next.count == 1 && step.count >= 0 && step <= run.length) {
    run.length = std::max(run.length, step + next.length);
    return true;
  }
  if (run.length != next.length || step.count <= 0) return false;
  if (run.count == 1 && next.count == 1) run.stride = step;
  if (step != run.stride * run.count || (next.count > 1 && next.stride != run.stride)) return false;
  run.count += next.count;
  return true;
}

}  // namespace

size_t StreamHistory::AccessHash::operator()(const ModalAccess& key) const {
  const Access& access = key.first;
  return boost::hash_value(std::tuple(access.start.offset, access.length.count, access.count));
}

void StreamHistory::add(const Access& access, const TaskUse& use, CoreId core) {
  const size_t first = index_of(core) * kOpenPerCore;
  if (first >= open_.size()) open_.resize(first + kOpenPerCore);
  // Each call in the source keeps one slot of `open_` through a launch, unless the core runs out of slots.
  const std::span slots = std::span(open_).subspan(first, kOpenPerCore);
  const auto own = std::ranges::find_if(slots, [&](const OpenAccess& each) {
    return each.use.site == use.site || each.use.number != use.number;
  });
  OpenAccess& open = own != slots.end() ? *own : slots[static_cast<size_t>(use.site) % kOpenPerCore];
  if (open.use == use && absorb_next(open.access, access)) return;
  close(open);
  open = {access, use};
  has_open_ = true;
  newest_ = use;
}

void StreamHistory::close(OpenAccess& open) {
  if (open.use.number == 0) return;
  if (open.access.count <= kFewRuns) {
    add_to_touched(open.access, open.use);
  } else {
    TaskUse& newest = closed_[{open.access, open.use.atomic}];
    if (newest.number < open.use.number) newest = open.use;
    if (closed_.size() >= kMostClosed) empty_closed();
  }
  open = {};
  // Sets would pile up on a stream that nothing waits for.
  if (touched_.size() > kMostTouchedSets) index_touched(newest_task());
}

void StreamHistory::add_to_touched(const Access& access, const TaskUse& use) {
  OffsetSet& touched = touched_[{use, access.kind}];
  for_each_range(access, [&](ByteRange bytes) { touched.add(bytes); });
}

// Tiles that lie side by side, which different cores often take, are first joined so that they have fewer
// runs.
void StreamHistory::empty_closed() {
  std::vector<OpenAccess> tiles;
  tiles.reserve(closed_.size());
  for (const auto& [key, use] : closed_) tiles.push_back({key.first, use});
  closed_ = {};
  const auto shape = [](const OpenAccess& tile) {
    return std::tie(tile.use, tile.access.kind, tile.access.count, tile.access.stride.count);
  };
  std::ranges::sort(tiles, {}, [](const OpenAccess& tile) {
    return std::tuple(tile.use.number, tile.use.site, tile.access.start.offset);
  });
  for (auto next = tiles.begin(); next != tiles.end();) {
    OpenAccess& band = *next++;
    Access& bytes = band.access;
    for (; next != tiles.end() && shape(*next) == shape(band) &&
           next->access.start.offset == bytes.start.offset + bytes.length.count;
         ++next) {
      bytes.length += next->access.length;
    }
    add_to_touched(bytes, band.use);
  }
}

void StreamHistory::index_touched(uint64_t before_task) {
  while (!touched_.empty() && touched_.begin()->first.first.number < before_task) {
    auto oldest = touched_.extract(touched_.begin());
    const TaskUse& use = oldest.key().first;
    IntervalMap<TaskUse>& uses = indexed_[{oldest.key().second, use.atomic}];
    oldest.mapped().for_each([&](ByteRange bytes) {
      uses.update(bytes, [&](TaskUse& newest) {
        if (std::pair(newest.number, newest.site) < std::pair(use.number, use.site)) newest = use;
      });
    });
  }
}

void StreamHistory::index_all() {
  if (!std::exchange(has_open_, false)) return;
  for (OpenAccess& open : open_) close(open);
  empty_closed();
  index_touched(UINT64_MAX);
}

void StreamHistory::forget(const Access& freed) {
  index_all();
  for (auto& [how, uses] : indexed_) uses.update(hull_of(freed), [](TaskUse& use) { use = {}; });
}

void StreamHistory::find_conflicts(const Access& access, AtomicOp atomic, uint64_t ended,
                                   const std::function<void(const Conflict&)>& visit) {
  if (newest_task() <= ended) return;
  index_all();
  std::vector<std::pair<const TaskOrigin*, SiteId>> met;
  for (const auto& indexed : indexed_) {
    const AccessKind kind = indexed.first.first;
    const AtomicOp mode = indexed.first.second;
    const bool modes_differ = mode != atomic && mode != AtomicOp::None && atomic != AtomicOp::None;
    if (kind == access.kind && kind != AccessKind::Write && !modes_differ) continue;
    for_each_range(access, [&](ByteRange range) {
      indexed.second.for_each(range, [&](ByteRange shared, const TaskUse& use) {
        if (use.number <= ended || std::ranges::count(met, std::pair(use.origin, use.site)) > 0) return;
        met.emplace_back(use.origin, use.site);
        visit({use, kind, {.offset = shared.from}, {shared.to - shared.from}});
      });
    });
  }
}

}  // namespace aicsim
