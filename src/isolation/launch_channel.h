// Carries launches from a child process to its parent. Sending never blocks, and what was sent outlives the
// child. The channel frees what the parent receives, so it stays small if the parent does that often.
#pragma once

#include "io/memory_file.h"
#include "isolation/shared_value.h"
#include "report/model/launch_list.h"

namespace aicsim {

class LaunchChannel {
 public:
  // Returns false if the launch could not be sent. `erased` is as for pack_launch.
  [[nodiscard]] bool send(const LaunchSummary& launch, std::string_view erased = {}) const;
  // Adds the launches that have come since the last call. One that is only partly sent waits for the next.
  void receive(LaunchList& launches) const;

  [[nodiscard]] bool has_carried_any() const { return file_.size() > 0; }
  void clear() const;

 private:
  MemoryFile file_;  // Each launch is its size in bytes, and then those bytes.
  SharedValue<off_t> received_;
};

}  // namespace aicsim
