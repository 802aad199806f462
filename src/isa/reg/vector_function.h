// A vector function (VF) as one instruction of the vector pipe. Its registers live only as long as it does,
// so its whole effect is on UB and on the AR register.
#pragma once

#include "isa/reg/tape.h"

namespace aicsim {

struct VectorFunction {
  // The bytes of UB that an operation's pointer is meant for: one buffer, or with no buffer all of UB.
  struct Home {
    BufferId buffer = BufferId::None;
    ByteRange bytes;
  };

  std::shared_ptr<const Tape> tape;
  std::vector<Home> homes;  // One for each operation of the tape.
  Bytes ub_size;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VF"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const;
  void add_accesses(Accesses& out) const;

  // An access to UB by one of the tape's operations, with that operation's buffer and source line.
  [[nodiscard]] Access attributed(uint16_t op, Access access) const;
};

}  // namespace aicsim
