#include "analysis/races/history/series_store.h"

namespace aicsim {
namespace {

// A series has gaps if its step, the distance from one record's start to the next, is longer than a record.
// Such series are grouped by step, and move_to() visits every group, so the number of groups is limited.
constexpr size_t kMostGappedSteps = 8;

CoreClock advanced(CoreClock clock, const CoreClock& step, int64_t steps) {
  for (size_t slot = 0; slot < clock.size(); ++slot) clock[slot] += step[slot] * steps;
  return clock;
}

}  // namespace

AccessRecord SeriesStore::Series::operator[](int64_t index) const {
  AccessRecord record = first;
  record.access.start.offset += step * index;
  record.by.sequence += sequence_step * index;
  if (first.clock != nullptr && index > 0) {
    record.clock = std::make_shared<const Clock>(
        Clock{advanced(first.clock->own, clock_step, index), first.clock->others});
  }
  return record;
}

// Returns the indices of the records that the access may touch. The caller takes those out, which splits the
// series in two. The address ranges of two series must not overlap, and those of the two parts would if the
// records interleave, as tiles side by side in a matrix do. So such a series gives all its indices or none.
ByteRange SeriesStore::Series::indices_meeting(const Access& access) const {
  const Access& tile = first.access;
  const bool may_come_to_interleave = count == 1 && tile.count > 1;
  if (!interleaves() && !may_come_to_interleave)
    return runs_meeting({tile.kind, tile.start, tile.span(), count, {step}}, hull_of(access));
  Access band = tile;
  band.length += Bytes{step * (count - 1)};
  return {0, first_overlap(band, access) ? count : 0};
}

// The second record of a series fixes its steps, and every later one must keep to them.
bool SeriesStore::Series::try_append(const AccessRecord& next) {
  const Access& tile = first.access;
  const int64_t lead = next.access.start.offset - tile.start.offset;
  const bool is_beside =
      tile.count > 1 && lead >= tile.length.count && lead + tile.length.count <= tile.stride.count;
  const int64_t next_step = count == 1 && is_beside ? lead : step;
  if (lead != next_step * count || (interleaves() && !is_beside) || !are_alike(next, first)) return false;
  if (count == 1) sequence_step = next.by.sequence - first.by.sequence;
  if (next.by.sequence != first.by.sequence + sequence_step * count) return false;
  if (first.clock != nullptr) {
    if (count == 1) clock_step = advanced(next.clock->own, first.clock->own, -1);
    if (next.clock->others != first.clock->others ||
        next.clock->own != advanced(first.clock->own, clock_step, count))
      return false;
  }
  step = next_step;
  ++count;
  return true;
}

bool SeriesStore::try_add(const AccessRecord& record, SourcePace& source) {
  if (record.access.start.space != Space::Gm) return false;
  const int64_t start = record.access.start.offset;
  const int64_t span = record.access.span().count;
  const int64_t step = source.step;
  const bool is_steady = source.is_steady();
  // Scalar code often jumps about, so it needs a steady step, and may fill only half of kMostGappedSteps.
  const bool is_scalar = record.by.pipe == Pipe::Scalar;
  if (is_scalar && (!is_steady || step < span)) return false;
  if (is_steady && step > span) {
    const size_t index = std::ranges::find(gapped_, step, &SameStep::step) - gapped_.begin();
    if (index == gapped_.size() && index < kMostGappedSteps / (is_scalar ? 2 : 1)) gapped_.push_back({step});
    if (index < gapped_.size()) {
      SameStep& same = gapped_[index];
      same.reach.add(start, start + step);
      same.longest_record = std::max(same.longest_record, span);
      return try_add_to(same.by_remainder[start % step], record, step, source);
    }
  }
  return (!is_scalar || step == span) && try_add_to(gapless_, record, span, source);
}

bool SeriesStore::try_add_to(SeriesList& list, const AccessRecord& record, int64_t step, SourcePace& source) {
  const auto after = list.lower_bound(record.access.end());
  if (after != list.begin()) {
    Series& before = std::prev(after)->second;
    if (before.try_append(record)) {
      source.credit = std::min(source.credit + 1, SourcePace::kMostCredit);
      return true;
    }
    if (before.end() > record.access.start.offset) return false;
  }
  // A source with no credit must first keep its step for as long as a series would need to pay for itself.
  const bool has_credit = source.credit >= SourcePace::kSeriesCost;
  if (!has_credit && (!source.is_steady() || source.repeats % SourcePace::kSeriesCost != 0)) return false;
  if (has_credit) source.credit -= SourcePace::kSeriesCost;
  list.emplace_hint(after, record.access.start.offset, Series{record, step});
  return true;
}

void SeriesStore::move_to(RecordTree& tree, const Access& access, const AccessRecord* like) {
  move_from(gapless_, tree, access, like);
  for (SameStep& same : gapped_) {
    if (!same.reach.overlaps(access.start.offset, access.end())) continue;
    const auto move_remainders = [&](int64_t from, int64_t to) {
      auto& lists = same.by_remainder;
      for (auto each = lists.lower_bound(from); each != lists.end() && each->first < to;) {
        move_from(each->second, tree, access, like);
        each = each->second.empty() ? lists.erase(each) : std::next(each);
      }
    };
    // Series are listed by start % step, and the range of remainders that could reach the access may wrap.
    const int64_t earliest = std::max<int64_t>(access.start.offset - same.longest_record + 1, 0);
    const int64_t from = earliest % same.step;
    const int64_t to = from + std::min(access.end() - earliest, same.step);
    move_remainders(from, to);
    if (to > same.step) move_remainders(0, to - same.step);
  }
}

void SeriesStore::move_from(SeriesList& list, RecordTree& tree, const Access& access,
                            const AccessRecord* like) {
  auto next = list.upper_bound(access.start.offset);
  if (next != list.begin() && std::prev(next)->second.end() > access.start.offset) --next;
  while (next != list.end() && next->first < access.end()) {
    const auto each = next++;
    Series& series = each->second;
    if (like != nullptr && !is_same_source(series.first, *like)) continue;
    const auto [from, to] = series.indices_meeting(access);
    if (from >= to) continue;
    for (int64_t index = from; index < to; ++index) tree.add(series[index]);
    if (to < series.count) {
      list.emplace_hint(
          next, each->first + series.step * to,
          Series{series[to], series.step, series.count - to, series.sequence_step, series.clock_step});
    }
    series.count = from;
    if (from == 0) list.erase(each);
  }
}

}  // namespace aicsim
