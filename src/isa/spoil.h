// Spoil is no instruction of the chip. It marks an operand that a high-level call may use for its
// temporaries, as under isReuseSource. The vendor's manual does not say what such a call leaves there, so the
// bytes keep their values but count as undefined. The call's other instructions carry the time of the work.
#pragma once

#include "isa/traits.h"

namespace aicsim {

struct Spoil {
  Address start;
  Bytes size;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "SPOIL"; }
  [[nodiscard]] std::string operands() const {
    return "dst=" + to_string(start) + ", bytes=" + std::to_string(size.count);
  }
  [[nodiscard]] static InstrTraits traits() {
    return {InstrRole::Work, Footprint::Bounded, MayFault::No, Dataflow::Irregular,
            AtomicOp::None,  UnitFlag::Off,      IsPoll::No,   kNoFloatMath};
  }
  void add_accesses(Accesses& out) const { out.add(AccessKind::Write, start, size); }
};

}  // namespace aicsim
