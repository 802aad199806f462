#include "report/model/launch_list.h"

#include <stdexcept>

#include "report/json/packed_launch.h"

namespace aicsim {

void LaunchList::Iterator::load() {
  if (index_ < list_->size()) unpack_launch(list_->records_[index_], launch_);
}

LaunchList::LaunchList(std::initializer_list<LaunchSummary> launches) {
  for (const LaunchSummary& launch : launches) push_back(launch);
}

LaunchSummary LaunchList::at(size_t index) const {
  if (index >= size()) throw std::out_of_range("the report has no such launch");
  LaunchSummary launch;
  unpack_launch(records_[index], launch);
  return launch;
}

void LaunchList::push_back(const LaunchSummary& launch) { push_packed(pack_launch(launch)); }

void LaunchList::edit(const std::function<void(size_t, LaunchSummary&)>& change) {
  LaunchList edited;
  for (LaunchSummary launch : *this) {
    change(edited.size(), launch);
    edited.push_back(launch);
  }
  *this = std::move(edited);
}

bool LaunchList::operator==(const LaunchList& other) const { return std::ranges::equal(*this, other); }

}  // namespace aicsim
