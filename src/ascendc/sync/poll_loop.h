// Marks a loop inside an Ascend C call that waits for another core's store, so that the machine can report a
// wait that never ends as a deadlock. aicsim's compiler pass marks such loops in the user's code.
#pragma once

#include "ascendc/core/core_context.h"

namespace aicsim::api {

class PollLoop {
 public:
  // Starts one pass of the loop. `progress` is how far the wait has come, such as the cores arrived so far.
  void begin_pass(int64_t progress = 0) {
    core().port.begin_poll_pass(
        {reinterpret_cast<uintptr_t>(this), passes_++, static_cast<uint64_t>(progress)});
  }

 private:
  int64_t passes_ = 0;
};

}  // namespace aicsim::api
