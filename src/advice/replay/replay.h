// Times a RecordedLaunch again, with some of its steps issued earlier. Every step takes as long as it did.
//
// Steps that stay keep their program order and all their waits. Steps that move form strands. A strand keeps
// its own order and the flags between its own steps, and shares the pipes with the rest, first come first
// served. It is free of all other flags and barriers, because an edit would move those with it. In their
// place, it waits for the data that it reads and the buffers that it overwrites. A step never moves later:
// the steps that stay and that followed it, in its pipe or as a PIPE_ALL barrier, still do.
//
// Not modelled: a transfer that is slowed or sped up because it now meets other traffic.
#pragma once

#include <span>

#include "advice/replay/recording.h"

namespace aicsim {

// Steps of one core that move together, such as one iteration's load.
struct Stint {
  std::vector<StepId> steps;  // in program order, each instruction with its Issue
  StepId after = kNoStep;     // They go no earlier than the end of this step.
};

// All the stints of one load or request, on all cores. Each core's are in program order.
using Strand = std::vector<Stint>;

// With Spare, a strand writes to buffers of its own, so it need not wait for the rest to finish with theirs.
enum class Buffers : bool { Same, Spare };

// Returns when the last step ends, or nothing if some steps wait for each other.
std::optional<Cycles> replay(const RecordedLaunch& recording, std::span<const Strand* const> moved = {},
                             Buffers buffers = Buffers::Same);

}  // namespace aicsim
