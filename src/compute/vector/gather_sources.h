// Finds the elements and blocks that a gather touches, both for executing it and for tracing its dataflow.
#pragma once

#include "isa/gather.h"
#include "memory/core_memory.h"

namespace aicsim {

// The address of an operand's block, when its blocks are numbered across all repeats.
inline Address block_address(const VectorOperand& operand, int64_t block) {
  return operand.address + operand.repeat_stride * (block / kBlocksPerRepeat) +
         operand.block_stride * (block % kBlocksPerRepeat);
}

// Calls visit(repeat, element) for each element that a GatherMask's pattern keeps.
template <class Visit>
void for_each_kept(const CompactLanes& compact, const CoreMemory& memory, Visit visit) {
  for (int64_t repeat = 0; repeat < compact.repeats; ++repeat) {
    const int64_t length = compact.length_of(repeat);
    for (int64_t first = 0; first < length; first += 8) {
      unsigned bits = compact.fixed_pattern;
      if (bits == 0) {
        const Address byte = compact.pattern + compact.pattern_stride * repeat + Bytes{first / 8};
        bits = std::to_integer<unsigned>(*memory.pointer_to(byte));
      }
      for (int64_t element = first; bits != 0 && element < length; ++element, bits >>= 1) {
        if ((bits & 1) != 0) visit(repeat, element);
      }
    }
  }
}

}  // namespace aicsim
