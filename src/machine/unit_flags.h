// The bit that each 512-byte block of L0C has, with which Fixpipe follows Mmad block by block and the next
// Mmad follows Fixpipe. A writer needs its blocks empty and a reader needs them full. Blocks flip here when
// the instruction starts; whoever then takes them trails it, and cannot end before it does.
#pragma once

#include <optional>
#include <vector>

#include "machine/events.h"

namespace aicsim {

class UnitFlags {
 public:
  struct Readiness {
    bool is_ready = true;
    const Signal* leader = nullptr;  // the latest instruction to flip one of the blocks
  };

  [[nodiscard]] Readiness readiness(Pipe pipe, const Accesses& accesses) const;
  void flip(const Signal& by, const Accesses& accesses);
  // An Mmad whose result still waits to be read.
  [[nodiscard]] std::optional<InstrRef> undrained() const;

 private:
  // By block: who flipped it last. It is full if that was the cube.
  std::vector<std::optional<Signal>> flipped_by_;
};

}  // namespace aicsim
