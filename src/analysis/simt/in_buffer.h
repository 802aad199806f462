// A thread's pointer names no buffer, but a finding should.
#pragma once

#include "analysis/check_context.h"

namespace aicsim {

// Returns the address together with the buffer in UB that holds it, if one does.
inline Address in_its_buffer(const CheckContext& context, CoreId core, Address address) {
  const ByteRange byte{address.offset, address.offset + 1};
  if (address.space == Space::Ub) address.buffer = context.memory.buffers(core).meant_by(byte, byte);
  return address;
}

}  // namespace aicsim
