// What one warp's access asks of the memories: which sectors of GM, and how many turns of UB's banks.
//
// Lanes that touch the same sector of 128 bytes share one request for it. UB has 32 subbanks of 8 bytes,
// which repeat every 256 bytes. Lanes in the same 8 bytes share a turn, and other rows of one subbank take
// turns.
#pragma once

#include <vector>

#include "machine/simt/warp_step.h"

namespace aicsim {

struct RequestShape {
  std::vector<int64_t> sectors;  // The numbers of the sectors, each once.
  int bank_passes = 0;
  int bank_conflicts = 0;
  // The way from UB to the threads is 128 bytes wide, so a pass through all the subbanks takes two turns, one
  // for each half of them that it uses.
  int half_passes = 0;
  int atomic_passes = 0;  // The passes of an atomic, whose lanes share no turn.

  void measure(std::span<const AccessRun> runs);

 private:
  std::vector<int64_t> words_;
};

}  // namespace aicsim
