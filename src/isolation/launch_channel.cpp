#include "isolation/launch_channel.h"

#include <cstring>

#include "report/json/packed_launch.h"

namespace aicsim {

bool LaunchChannel::send(const LaunchSummary& launch, std::string_view erased) const {
  std::string record = pack_launch(launch, erased);
  const off_t size = std::ssize(record);
  return file_.append(record.insert(0, reinterpret_cast<const char*>(&size), sizeof size));
}

void LaunchChannel::receive(LaunchList& launches) const {
  const off_t end = file_.size();
  off_t size = 0;
  constexpr off_t kHeader = sizeof size;
  while (*received_ + kHeader <= end) {
    std::memcpy(&size, file_.read(*received_, kHeader).data(), kHeader);
    if (*received_ + kHeader + size > end) break;
    launches.push_packed(file_.read(*received_ + kHeader, size));
    *received_ += kHeader + size;
  }
  file_.free_before(*received_);
}

void LaunchChannel::clear() const {
  file_.clear();
  *received_ = 0;
}

}  // namespace aicsim
