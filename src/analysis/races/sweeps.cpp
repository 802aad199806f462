#include "analysis/races/sweeps.h"

#include <utility>

namespace aicsim {
namespace {

bool have_one_shape(const Access& one, const Access& other) {
  return one.length == other.length && one.count == other.count && one.span() == other.span();
}

// But for its address, its sequence number and what its clock says.
bool is_like(const AccessRecord& one, const AccessRecord& other) {
  return have_one_shape(one.access, other.access) && is_same_source(one, other) && one.block == other.block &&
         one.actor == other.actor && (one.clock == nullptr) == (other.clock == nullptr);
}

CoreClock moved_on(CoreClock clock, const CoreClock& step, int64_t steps) {
  for (size_t lane = 0; lane < clock.size(); ++lane) clock[lane] += step[lane] * steps;
  return clock;
}

}  // namespace

bool Sweeps::suits(const AccessRecord& record) {
  const Access& access = record.access;
  return access.start.space == Space::Gm && access.kind != AccessKind::Atomic && !record.is_poll &&
         record.seen_by.empty();
}

AccessRecord Sweeps::Sweep::operator[](int64_t index) const {
  AccessRecord record = first;
  record.access.start.offset += step * index;
  record.by.sequence += sequence_step * index;
  if (first.clock != nullptr && index > 0) {
    record.clock = std::make_shared<const Clock>(
        Clock{moved_on(first.clock->own, clock_step, index), first.clock->others});
  }
  return record;
}

// A band goes whole, because its parts would reach into each other.
ByteRange Sweeps::Sweep::meeting(const Access& access, bool needs_shared_bytes) const {
  const Access& tile = first.access;
  const bool may_become_band = count == 1 && tile.count > 1;
  if (!is_band() && !may_become_band) {
    return runs_meeting({.start = tile.start, .length = tile.span(), .count = count, .stride = {step}},
                        {access.start.offset, access.end()});
  }
  Access band = tile;
  band.length += Bytes{step * (count - 1)};
  return {0, !needs_shared_bytes || first_overlap(band, access) ? count : 0};
}

bool Sweeps::Sweep::extend(const AccessRecord& next) {
  const Access& tile = first.access;
  const int64_t lead = next.access.start.offset - tile.start.offset;
  const bool is_beside =
      tile.count > 1 && lead >= tile.length.count && lead + tile.length.count <= tile.stride.count;
  const int64_t next_step = count == 1 && is_beside ? lead : step;
  if (lead != next_step * count || (is_band() && !is_beside)) return false;
  if (!is_like(next, first)) return false;
  if (count == 1) sequence_step = next.by.sequence - first.by.sequence;
  if (next.by.sequence != first.by.sequence + sequence_step * count) return false;
  if (first.clock != nullptr) {
    if (count == 1) clock_step = moved_on(next.clock->own, first.clock->own, -1);
    if (next.clock->others != first.clock->others ||
        next.clock->own != moved_on(first.clock->own, clock_step, count))
      return false;
  }
  step = next_step;
  ++count;
  return true;
}

// A step counts once it has been taken twice in a row.
bool Sweeps::add(const AccessRecord& record) {
  const int64_t start = record.access.start.offset;
  const int64_t span = record.access.span().count;
  Pace& pace = paces_[source_key(record)];
  const int64_t step = start - std::exchange(pace.start, start);
  const bool is_steady = std::exchange(pace.step, step) == step;
  // Scalar code often jumps about, and must leave some grids to the pipes.
  const bool is_scalar = record.by.pipe == Pipe::Scalar;
  if (is_scalar && (!is_steady || step < span)) return false;
  Grid* grid = is_steady && step > span ? grid_of(step, is_scalar ? kMostGrids / 2 : kMostGrids) : nullptr;
  if (grid == nullptr) return (!is_scalar || step == span) && add_to(gapless_, record, span, pace);
  grid->reach.add(start, start + step);
  grid->longest_record = std::max(grid->longest_record, span);
  return add_to(grid->tracks[start % step], record, step, pace);
}

Sweeps::Grid* Sweeps::grid_of(int64_t step, size_t most) {
  const auto found = std::ranges::find(grids_, step, &Grid::step);
  if (found != grids_.end()) return &*found;
  return grids_.size() < most ? &grids_.emplace_back(Grid{step}) : nullptr;
}

bool Sweeps::add_to(Track& track, const AccessRecord& record, int64_t step, Pace& pace) {
  const auto after = track.lower_bound(record.access.end());
  if (after != track.begin()) {
    Sweep& before = std::prev(after)->second;
    if (before.extend(record)) {
      pace.strays = 0;
      return true;
    }
    if (before.end() > record.access.start.offset) return false;
  }
  // A sweep of one takes more memory than its record, so a source that jumps about seldom begins one.
  if (++pace.strays > kMostStrays && pace.strays % kMostStrays != 0) return false;
  track.emplace_hint(after, record.access.start.offset, Sweep{record, step});
  return true;
}

void Sweeps::take(const Access& access, const AccessRecord* like, const Receiver& receive) {
  const ByteRange range{access.start.offset, access.end()};
  take_from(gapless_, access, like, receive);
  for (Grid& grid : grids_) {
    if (!grid.reach.overlaps(range.from, range.to)) continue;
    const auto take_remainders = [&](int64_t from, int64_t to) {
      for (auto each = grid.tracks.lower_bound(from); each != grid.tracks.end() && each->first < to;) {
        take_from(each->second, access, like, receive);
        each = each->second.empty() ? grid.tracks.erase(each) : std::next(each);
      }
    };
    // The remainders of the starts that could reach the range may wrap around.
    const int64_t earliest = std::max<int64_t>(range.from - grid.longest_record + 1, 0);
    const int64_t from = earliest % grid.step;
    const int64_t to = from + std::min(range.to - earliest, grid.step);
    take_remainders(from, to);
    if (to > grid.step) take_remainders(0, to - grid.step);
  }
}

void Sweeps::take_from(Track& track, const Access& access, const AccessRecord* like,
                       const Receiver& receive) {
  const ByteRange range{access.start.offset, access.end()};
  // Auto-sync orders scalar code after a tile even if it only touches a gap.
  const bool may_be_scalar = access.count == 1;
  auto next = track.upper_bound(range.from);
  if (next != track.begin() && std::prev(next)->second.end() > range.from) --next;
  while (next != track.end() && next->first < range.to) {
    const auto each = next++;
    Sweep& sweep = each->second;
    if (like != nullptr && !is_same_source(sweep.first, *like)) continue;
    const auto [from, to] = sweep.meeting(access, /*needs_shared_bytes=*/like != nullptr || !may_be_scalar);
    if (from >= to) continue;
    for (int64_t index = from; index < to; ++index) receive(sweep[index]);
    if (to < sweep.count) {
      track.emplace_hint(
          next, each->first + sweep.step * to,
          Sweep{sweep[to], sweep.step, sweep.count - to, sweep.sequence_step, sweep.clock_step});
    }
    sweep.count = from;
    if (from == 0) track.erase(each);
  }
}

}  // namespace aicsim
