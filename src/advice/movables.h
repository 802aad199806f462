// Finds in a RecordedLaunch the loads and requests that a programmer could issue one iteration earlier, and
// what stands in front of each.
#pragma once

#include <map>

#include "advice/library_calls.h"
#include "advice/replay/replay.h"

namespace aicsim {

enum class MovableKind : uint8_t {
  Load,     // The copies from GM that one call makes.
  Stage,    // All that a core does between two dealings with other cores, if the second is to signal them.
  Request,  // The cube core's work on a vector core's request, as for a Matmul's Iterate.
};

// Why the scalar unit, or the pipe of a movable step, did not get to that step sooner.
enum class Obstacle : uint8_t { ScalarCode, FullQueue, Result, Flag, Barrier, OtherCore };

struct Movable {
  MovableKind kind = MovableKind::Load;
  SiteId site = SiteId::Unknown;  // of the load, the signal or the request
  Strand strand;
  bool is_in_loop = false;
  Cycles lateness;  // how long its inputs were ready before it began, summed over the stints
  std::map<std::pair<Obstacle, SourceLine>, Cycles> obstacles;  // each one's cycles, summed likewise
  StepId frees_buffer = kNoStep;  // for a load, the last step to use the buffer before one of its stints
};

// The latest come first.
std::vector<Movable> movables_in(const RecordedLaunch& recording, const SiteTable& sites,
                                 const LibraryCalls& library);

}  // namespace aicsim
