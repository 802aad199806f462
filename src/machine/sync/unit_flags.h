// Unit flags: each 512-byte block of L0C has a bit that says whether it is full. With them, a Fixpipe follows
// an Mmad block by block, and the next Mmad follows the Fixpipe. An Mmad needs its blocks empty, and a
// Fixpipe needs them full. Here an instruction flips all its blocks when it starts, and becomes the "leader"
// of the next instruction to use them. That follower may run alongside its leader, but cannot end first.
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
  // Returns an Mmad whose blocks are still full, because no Fixpipe has read them.
  [[nodiscard]] std::optional<InstrRef> undrained() const;

 private:
  // For each block, the instruction that flipped it last. The block is full if that was an Mmad.
  std::vector<std::optional<Signal>> flipped_by_;
};

}  // namespace aicsim
