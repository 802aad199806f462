// A launch as a graph: what each pipe did and for how long, and what each step had to wait for. Replaying
// the graph with some steps moved tells what issuing those steps earlier would save.
#pragma once

#include <vector>

#include "machine/events.h"

namespace aicsim {

using StepId = uint32_t;  // An index into RecordedLaunch::steps.
inline constexpr StepId kNoStep = UINT32_MAX;

enum class StepKind : uint8_t {
  // These are the scalar unit's own.
  BlockBegin,
  ScalarWork,
  Issue,         // The scalar work that ends by issuing the step with the next id.
  ScalarAccess,  // One or more loads and stores by scalar code, with the work between them.
  // These are instructions.
  Load,        // A copy from GM on MTE2.
  ShortStore,  // A copy of less than a line of L2 to GM.
  Work,        // Any other instruction that touches memory.
  FlagSet,
  FlagWait,
  PipeBarrier,
  FullBarrier,  // PIPE_ALL, or the end of a block.
  Signal,       // A flag for other cores of the AI Core.
  Message,      // A request to the cube core, or its reply.
  Meeting,      // A flag for all cores of a kind, as in SyncAll.
  SignalWait,   // A wait for any of the last three.
};

struct Step {
  Cycles start;
  Cycles occupancy;
  Cycles latency;  // from the end of its occupancy until it takes effect
  SiteId site = SiteId::Unknown;
  CoreId core{};
  Pipe pipe = Pipe::Scalar;
  StepKind kind = StepKind::ScalarWork;

  [[nodiscard]] Cycles end() const { return start + occupancy + latency; }
  [[nodiscard]] bool is_instruction() const { return kind >= StepKind::Load; }
  [[nodiscard]] bool is_work() const { return is_instruction() && kind <= StepKind::Work; }
};

enum class DependenceKind : uint8_t {
  Sync,   // `to` waits for the flag or message that `from` sends.
  Data,   // `to` reads what `from` wrote.
  Reuse,  // `to` overwrites what `from` read or wrote, so a second buffer would free it.
};

// `to` starts no sooner than `delay` after `from` ends. The delay is negative if the two overlapped.
struct Dependence {
  StepId from = kNoStep;
  StepId to = kNoStep;
  DependenceKind kind = DependenceKind::Data;
  Cycles delay;
};

struct RecordedLaunch {
  std::vector<Step> steps;  // Each core's steps are in program order.
  std::vector<Dependence> dependences;
  Cycles cycles;  // when the last step ended
  size_t cores = 0;
  PerPipe<uint32_t> queue_depth{};
  bool is_whole = true;  // A long launch is recorded only up to a limit.
};

}  // namespace aicsim
