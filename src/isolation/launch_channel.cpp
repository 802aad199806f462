#include "isolation/launch_channel.h"

#include <cstring>

#include "report/json/packed_launch.h"

namespace aicsim {
namespace {

// Returns how many of the bytes those launches took.
size_t take_whole_launches(std::string_view bytes, LaunchList& launches) {
  size_t used = 0;
  for (size_t size = 0; bytes.size() - used >= sizeof size; used += sizeof size + size) {
    std::memcpy(&size, bytes.data() + used, sizeof size);
    if (bytes.size() - used - sizeof size < size) break;
    launches.push_packed(bytes.substr(used + sizeof size, size));
  }
  return used;
}

}  // namespace

bool LaunchChannel::send(const LaunchSummary& launch, std::string_view erased) const {
  std::string record = pack_launch(launch, erased);
  const size_t size = record.size();
  return file_.append(record.insert(0, reinterpret_cast<const char*>(&size), sizeof size));
}

void LaunchChannel::receive(LaunchList& launches) const {
  constexpr off_t kReadAtOnce = 1 << 16;
  const off_t end = file_.size();
  std::string unused;  // the bytes from `received_` on
  while (*received_ + std::ssize(unused) < end) {
    const std::string more = file_.read(*received_ + std::ssize(unused), kReadAtOnce);
    if (more.empty()) break;
    unused += more;
    const size_t used = take_whole_launches(unused, launches);
    unused.erase(0, used);
    *received_ += static_cast<off_t>(used);
  }
  file_.free_before(*received_);
}

void LaunchChannel::clear() const {
  file_.clear();
  *received_ = 0;
}

}  // namespace aicsim
