#pragma once

#include "ascendc/core/core_context.h"

namespace aicsim::test {

// Orders two pipes without making the scalar unit wait, which would flush the batch.
inline void follow(Pipe earlier, Pipe later) {
  api::core().port.issue(SetFlag{{earlier, later}});
  api::core().port.issue(WaitFlag{{earlier, later}});
}

}  // namespace aicsim::test
