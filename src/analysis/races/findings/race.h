// A race as the checker finds it, and the order that would end it.
#pragma once

#include "analysis/races/access_record.h"

namespace aicsim {

// A finding words the two sides of a race with these verbs.
inline constexpr EnumNames<AccessKind, 3> kDoes{"reads", "writes", "atomically updates"};
inline constexpr EnumNames<AccessKind, 3> kDoing{"reading", "writing", "atomically updating"};

// A race is two accesses that share bytes, at least one of them a write, with nothing to order them.
struct Race {
  AccessRecord earlier;  // This access came first in this run, which may be luck.
  AccessRecord later;
  ByteRange bytes;           // This is the first range of bytes that the two share.
  bool may_be_poll = false;  // One is a small read of GM, and the other a small store by another block.
  bool is_harmless = false;  // With this run's data, either order gives the same bytes.
};

// Holds a race's two accesses in the order that the kernel's author seems to have meant.
struct MissingOrder {
  AccessRecord first;
  AccessRecord second;
};

// Compares two actions of one core in program order. A scalar access has the sequence number of the next
// instruction, and comes before that instruction.
inline bool precedes_in_program(const InstrRef& one, const InstrRef& other) {
  return one.sequence < other.sequence ||
         (one.sequence == other.sequence && one.pipe == Pipe::Scalar && other.pipe != Pipe::Scalar);
}

}  // namespace aicsim
