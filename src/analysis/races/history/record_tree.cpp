#include "analysis/races/history/record_tree.h"

namespace aicsim {

RecordTree::Level& RecordTree::level_of(const Access& access) {
  int64_t limit = kSmallestSpan;
  while (limit < access.span().count) limit *= 4;
  const auto found = std::ranges::find(levels_, limit, &Level::span_limit);
  return found != levels_.end() ? *found : levels_.emplace_back(Level{limit});
}

void RecordTree::add(const AccessRecord& record) {
  const Access& access = record.access;
  Level& level = level_of(access);
  level.longest_span = std::max(level.longest_span, access.span().count);
  level.reach = hull_of(level.reach, hull_of(access));
  if (!is_narrow(access)) return level.by_start.add(access.start.offset, templates_.pack(record), templates_);

  const auto [start, pitch] = level.band_id(access);
  Band& band =
      level.bands.try_emplace({start, pitch}, Band{start, pitch, divide_up(level.band_bytes(), pitch)})
          .first->second;
  band.longest_run = std::max(band.longest_run, access.length.count);
  band.reach = hull_of(band.reach, hull_of(access));
  band.by_column.add(band.key_of(access.start.offset), templates_.pack(record), templates_);
}

void RecordTree::Band::find_keys_near(const Access& access, std::vector<ByteRange>& keys) const {
  keys.clear();
  const Access merged = with_runs_merged(access);
  ByteRange runs = runs_meeting(merged, reach);
  if (runs.from >= runs.to) return;
  if (merged.stride.count % pitch == 0) runs.to = runs.from + 1;  // All the runs cross the same columns.
  const int64_t columns = longest_run - 1 + merged.length.count;
  const int64_t count = runs.to - runs.from;
  if (columns * count >= pitch || (count > 16 && by_column.is_one_leaf()))
    return keys.push_back({0, pitch * rows});

  for (int64_t run = runs.from; run < runs.to; ++run) {
    const int64_t first = merged.start.offset + merged.stride.count * run - (longest_run - 1) - start;
    const int64_t from = (first % pitch + pitch) % pitch;
    keys.push_back({from * rows, std::min(from + columns, pitch) * rows});
    if (from + columns > pitch) keys.push_back({0, (from + columns - pitch) * rows});
  }
  std::ranges::sort(keys, {}, &ByteRange::from);
  // Ranges that overlap are trimmed, so that no record is shown twice.
  int64_t done = 0;
  for (ByteRange& range : keys) {
    range = {std::max(range.from, done), std::max(range.to, done)};
    done = range.to;
  }
}

}  // namespace aicsim
