#pragma once

#include "ascendc/core_context.h"

namespace aicsim::test {

// Orders two pipes without making the scalar unit wait, which would end a batch of postponed work.
inline void follow(Pipe earlier, Pipe later) {
  api::core().port.issue(SetFlag{{earlier, later}});
  api::core().port.issue(WaitFlag{{earlier, later}});
}

}  // namespace aicsim::test
