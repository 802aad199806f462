// A speed mechanism: it lets a kernel's code run on past a full queue.
//
// On a chip, the scalar unit stops when a pipe's queue is full, and goes on when one place comes free. Doing
// the same here would switch to the kernel's fiber and back for every instruction. Instead, the kernel runs
// on and its steps wait in this buffer. The core performs each of them at the cycle at which the scalar unit
// would have, so no time changes. The kernel must wait until the buffer is empty before it learns anything
// from the machine or reports anything; Core::synchronise does that.
//
// Without the buffer, the `instructions-timing` row of tools/bench takes 1.3 times as long.
#pragma once

#include "machine/core/pipes.h"

namespace aicsim {

// Some cycles of the scalar unit's time, which may end in handing an instruction to its pipe.
struct ScalarStep {
  Cycles cycles;
  bool issues = false;
  QueuedInstr instruction;  // if the step issues nothing, only `ref` is set, and its pipe is the scalar one
};

using IssueBuffer = Ring<ScalarStep>;

inline constexpr uint32_t kIssueBufferSteps = 64;

}  // namespace aicsim
