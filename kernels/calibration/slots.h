// Double buffering by flags, for the workloads that use the cube's basic calls.
#pragma once

#include "kernel.h"

// Two buffers between a writing and a reading pipe, with flag ids from kFirstId on.
template <HardEvent kFilled, HardEvent kEmptied, int32_t kFirstId>
struct Slots {
  __aicore__ inline Slots() {
    for (uint32_t slot = 0; slot < 2; ++slot) end_read(slot);
  }
  __aicore__ inline ~Slots() {
    for (uint32_t slot = 0; slot < 2; ++slot) begin_write(slot);
  }
  __aicore__ inline void begin_write(uint32_t turn) const {
    AscendC::WaitFlag<kEmptied>(kFirstId + turn % 2);
  }
  __aicore__ inline void end_write(uint32_t turn) const { AscendC::SetFlag<kFilled>(kFirstId + turn % 2); }
  __aicore__ inline void begin_read(uint32_t turn) const { AscendC::WaitFlag<kFilled>(kFirstId + turn % 2); }
  __aicore__ inline void end_read(uint32_t turn) const { AscendC::SetFlag<kEmptied>(kFirstId + turn % 2); }
};
