#include "compute/gm_visits.h"

#include <algorithm>

namespace aicsim {

void GmVisits::add(CoreId core, const Access& access) {
  visits_.push_back({access.start.offset, access.end(), core, access.kind != AccessKind::Read,
                     access.length.count, access.count > 1 ? access.stride.count : 0});
}

bool GmVisits::any_meeting(std::span<Visit> visits, auto confirm) {
  std::ranges::sort(visits, {}, &Visit::begin);
  for (auto first = visits.begin(), last = first; first != visits.end(); first = last) {
    bool is_written = false;
    bool is_shared = false;
    for (int64_t end = first->end; last != visits.end() && last->begin < end; ++last) {
      end = std::max(end, last->end);
      is_written = is_written || last->writes;
      is_shared = is_shared || last->core != first->core;
    }
    if (is_written && is_shared && confirm(std::span(first, last))) return true;
  }
  return false;
}

bool GmVisits::do_cores_meet() { return any_meeting(visits_, share_columns); }

// Takes GM for a matrix. At any width, visits that share a byte share a column.
bool GmVisits::share_columns(std::span<const Visit> visits) {
  const int64_t width = std::ranges::max(visits, {}, &Visit::stride).stride;
  if (width == 0) return true;
  std::vector<Visit> columns;
  for (const Visit& visit : visits) {
    const int64_t begin = visit.begin % width;
    const int64_t end = begin + (visit.stride == width ? visit.length : visit.end - visit.begin);
    columns.push_back({begin, end, visit.core, visit.writes});
    if (end > width) columns.push_back({0, end - width, visit.core, visit.writes});
  }
  return any_meeting(columns, [](auto /*stretch*/) { return true; });
}

}  // namespace aicsim
