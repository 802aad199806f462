#include "analysis/races/history/record_tree.h"

namespace aicsim {

RecordTree::Group& RecordTree::group_of(const Access& access) {
  int64_t span = kSmallestSpan;
  while (span < access.span().count) span *= 4;
  const int64_t stride = has_gaps(access) ? access.stride.count : 0;
  const auto found = std::ranges::find_if(
      groups_, [&](const Group& group) { return group.longest_span == span && group.stride == stride; });
  Group& group = found != groups_.end() ? *found : groups_.emplace_back(Group{span, stride});
  group.longest_run = std::max(group.longest_run, access.length.count);
  return group;
}

void RecordTree::insert(AccessRecord&& record) {
  Group& group = group_of(record.access);
  const int64_t key = group.key_of(record.access);
  group.records.emplace(key, std::move(record));
}

void RecordTree::erase(const AccessRecord& record) {
  Group& group = group_of(record.access);
  auto each = group.records.lower_bound(group.key_of(record.access));
  while (&each->second != &record) ++each;
  group.records.erase(each);
}

boost::container::static_vector<ByteRange, 8> RecordTree::Group::keys_near(const Access& access) const {
  constexpr int64_t kMostBandsByColumn = 4;
  const int64_t earliest = std::max<int64_t>(access.start.offset - longest_span + 1, 0);
  if (stride == 0) return {{earliest, access.end()}};
  const int64_t first_band = earliest / longest_span;
  const int64_t end_band = divide_up(access.end(), longest_span);
  const int64_t columns = longest_run - 1 + access.length.count;
  const bool keeps_to_columns = (access.count == 1 || access.stride.count % stride == 0) && columns < stride;
  if (!keeps_to_columns || end_band - first_band > kMostBandsByColumn)
    return {{first_band * stride, end_band * stride}};

  // The columns searched may wrap around the end of a row, which gives two ranges in each band of rows.
  const int64_t from = (access.start.offset - longest_run + 1 + stride) % stride;
  boost::container::static_vector<ByteRange, 8> keys;
  for (int64_t base = first_band * stride; base < end_band * stride; base += stride) {
    keys.push_back({base + from, base + std::min(from + columns, stride)});
    if (from + columns > stride) keys.push_back({base, base + from + columns - stride});
  }
  return keys;
}

}  // namespace aicsim
