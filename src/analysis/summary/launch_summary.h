// The figures of one launch, as plain values. They nest as the hardware does: launch, core, pipe.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "diag/site.h"
#include "isa/core_role.h"
#include "isa/scalar_ops.h"
#include "machine/events.h"
#include "machine/timing/registers/bound_cycles.h"

namespace aicsim {

// Returns `part / whole`, kept between 0 and 1. The result is 0 if `whole` is 0.
inline double share(Cycles part, Cycles whole) {
  if (whole.count <= 0) return 0;
  return std::clamp(static_cast<double>(part.count) / static_cast<double>(whole.count), 0.0, 1.0);
}

// How one pipe spent its core's cycles. `busy`, `stalled` and `idle` add up to those cycles.
struct PipeUsage {
  Pipe pipe = Pipe::Scalar;
  Cycles busy;     // An instruction occupied the pipe.
  Cycles stalled;  // The pipe was free, but the first instruction in its queue could not start.
  Cycles idle;
  // At least one instruction had started and not ended. The vendor's profiler calls this the pipe's time.
  Cycles active;

  bool operator==(const PipeUsage&) const = default;
};

struct CoreSummary {
  std::string name;
  Cycles cycles;
  std::vector<PipeUsage> pipes;
  // The core had no share of the work: it moved no data, and ran less scalar code than some core that did.
  bool is_idle = false;

  [[nodiscard]] CoreKind kind() const {
    const auto has = [&](Pipe pipe) { return std::ranges::count(pipes, pipe, &PipeUsage::pipe) > 0; };
    if (!has(Pipe::Cube)) return CoreKind::Vector;
    return has(Pipe::Vector) ? CoreKind::Coupled : CoreKind::Cube;
  }

  bool operator==(const CoreSummary&) const = default;
};

inline constexpr EnumNames<CoreKind, 3> kCoreKindNames{"vector", "cube", "coupled"};

struct PipeLine {
  Pipe pipe = Pipe::Scalar;
  SourceLine where;

  auto operator<=>(const PipeLine&) const = default;
};

// The sum, over all cores, of the stalls that have the same cause, waiting line and awaited line.
struct StallTotal {
  StallCause cause = StallCause::WaitFlag;
  PipeLine waiter;
  std::optional<PipeLine> waited_for;
  Cycles cycles;
  int64_t count = 0;
  // The part of `cycles` that the critical path goes through. If it is 0, other work hides this stall.
  Cycles critical;

  bool operator==(const StallTotal&) const = default;
};

// The critical path's cycles at one line of one pipe.
struct PathTotal {
  PipeLine place;
  Cycles cycles;
  // The part of `cycles` in which no pipe works: instructions' latencies, flags and barriers.
  Cycles latency;

  bool operator==(const PathTotal&) const = default;
};

// What the copies to and from GM moved. A burst is one contiguous run of bytes in GM.
struct Copies {
  int64_t load_bursts = 0;
  int64_t store_bursts = 0;
  Bytes moved;    // padding included
  Bytes padding;  // bytes that only fill up a row's last 32-byte block, or that the kernel asked to add

  bool operator==(const Copies&) const = default;
};

// The critical path's cycles in which one pipe of one kind of core works.
struct PathPipe {
  CoreKind kind = CoreKind::Vector;
  Pipe pipe = Pipe::Scalar;
  Cycles work;

  bool operator==(const PathPipe&) const = default;
};

// The critical path's cycles in the functions that one line calls, however deeply.
struct PathCall {
  SourceLine where;
  Cycles cycles;

  bool operator==(const PathCall&) const = default;
};

// The cycles that one line gives to the launch's vector functions, summed over all calls and cores.
struct FunctionLine {
  SourceLine where;
  BoundCycles cycles;

  bool operator==(const FunctionLine&) const = default;
};

// Cycles of the critical path that no measurement of a chip supports.
struct Unvalidated {
  std::string cause;  // a high-level call, the key of an assumed figure, or "estimated timing"
  Cycles cycles;

  bool operator==(const Unvalidated&) const = default;
};

inline Cycles sum_of(const std::vector<Unvalidated>& parts) {
  Cycles sum;
  for (const Unvalidated& part : parts) sum += part.cycles;
  return sum;
}

// The counts and peak rates for a roofline plot. Every peak is per cycle. A peak is 0 if it is not modelled,
// or if its unit did nothing.
struct Traffic {
  Bytes gm_read;
  Bytes gm_written;
  Bytes l2_missed;
  int64_t vector_ops = 0;  // one for each enabled lane
  int64_t cube_ops = 0;    // two for each multiply-add
  double peak_gm_bytes = 0;
  double peak_l2_bytes = 0;
  double peak_vector_ops = 0;  // for the cores and the data types that the launch used
  double peak_cube_ops = 0;
  Cycles gm_busy;  // the time that the link from L2 to HBM was in use
  Cycles l2_busy;  // the time that the link from the cores to L2 was in use

  bool operator==(const Traffic&) const = default;
};

enum class Bound : uint8_t {
  Pipe,
  Scalar,
  GmBandwidth,
  L2Bandwidth,
  Synchronisation,
  Imbalance,
  LaunchOverhead
};
inline constexpr EnumNames<Bound, 7> kBoundNames{
    "pipe", "scalar", "gm_bandwidth", "l2_bandwidth", "synchronisation", "imbalance", "launch_overhead"};

// Says which resource limits a launch's speed.
struct Verdict {
  Bound bound = Bound::Pipe;
  std::optional<Pipe> pipe;  // the limiting pipe or, for Bound::Synchronisation, the busiest one
  double share = 0;          // from 0 to 1; for a pipe, its busy share on the core where it is busiest
  std::string text;

  bool operator==(const Verdict&) const = default;
};

enum class AdviceKind : uint8_t {
  RedundantSync,
  NarrowerSync,
  SingleBuffer,
  BankConflict,
  Misaligned,
  SmallBursts,
  Imbalance,
  LateIssue,
};
inline constexpr EnumNames<AdviceKind, 8> kAdviceKindNames{"redundant_sync", "narrower_sync", "single_buffer",
                                                           "bank_conflict",  "misaligned",    "small_bursts",
                                                           "imbalance",      "late_issue"};

// How a saving is known.
enum class SavingBasis : uint8_t {
  Trial,     // The launch was run again with the edit.
  Estimate,  // A recording of the launch was replayed in another order.
  UpperBound,
  Unknown,  // The edit could not be tried, and its saving is given as 0.
};
inline constexpr EnumNames<SavingBasis, 4> kSavingBasisNames{"trial", "estimate", "upper_bound", "unknown"};

// An edit to the source that --advise suggests, and the cycles that it saves.
struct Advice {
  AdviceKind kind = AdviceKind::RedundantSync;
  std::vector<SourceLine> lines;  // every line that the edit touches; never empty
  std::optional<Pipe> narrow_to;  // the pipe that should replace PIPE_ALL in a barrier
  Cycles saves;
  std::string message;
  SavingBasis basis = SavingBasis::Trial;
  std::vector<SourceLine> held_by;  // the lines that hold a late load or request back

  bool operator==(const Advice&) const = default;
};

// A synchronising call that --advise tried to remove, and found to be needed.
struct NeededSync {
  SourceLine where;
  std::string message;

  bool operator==(const NeededSync&) const = default;
};

// A possible edit that --advise left out, because others had more cycles at stake.
struct UntriedEdit {
  AdviceKind kind = AdviceKind::RedundantSync;
  SourceLine where;

  auto operator<=>(const UntriedEdit&) const = default;
};

// The cycles that a launch would take if nothing ever waited: those of its busiest pipe or link.
struct OverlapFloor {
  Cycles cycles;
  std::string limit;  // such as "VECTOR" or "the link to HBM"

  bool operator==(const OverlapFloor&) const = default;
};

struct LaunchAdvice {
  std::vector<Advice> edits;  // the largest saving first
  std::vector<NeededSync> needed;
  std::vector<UntriedEdit> untried;
  std::optional<OverlapFloor> overlap_floor;  // early reports lack it

  bool operator==(const LaunchAdvice&) const = default;
};

inline constexpr EnumNames<AccessKind, 3> kWarpAccessNames{"load", "store", "atomic"};

// The accesses of one kind that SIMT threads made at one source line. A request is one access by one warp.
struct WarpLine {
  SourceLine where;
  AccessKind kind = AccessKind::Read;
  int64_t requests = 0;
  int64_t lanes = 0;        // the active lanes of all the requests
  int64_t gm_requests = 0;  // the others went to UB
  int64_t sectors = 0;
  int64_t bank_conflicts = 0;

  WarpLine& operator+=(const WarpLine& more) {
    requests += more.requests;
    lanes += more.lanes;
    gm_requests += more.gm_requests;
    sectors += more.sectors;
    bank_conflicts += more.bank_conflicts;
    return *this;
  }
  bool operator==(const WarpLine&) const = default;
};

struct LaunchSummary {
  std::string kernel;
  int64_t blocks = 0;
  Cycles cycles;
  double task_us = 0;
  std::optional<double>
      cold_us;  // the part of `task_us` that only a first launch pays; early reports lack it
  int64_t instructions = 0;
  bool finished = true;
  std::vector<CoreSummary> cores;        // only the cores that ran a block
  std::vector<StallTotal> stalls;        // the costliest first
  std::vector<PathTotal> critical_path;  // the costliest first; they add up to `cycles`
  std::vector<PathPipe> path_pipes;
  std::vector<PathCall> path_calls;                     // the costliest first
  std::optional<std::vector<Unvalidated>> unvalidated;  // the costliest first; early reports lack it
  std::optional<Traffic> traffic;
  std::optional<Copies> copies;              // early reports lack it
  std::optional<Verdict> verdict;            // empty if the launch was cut short
  std::optional<LaunchAdvice> advice;        // empty without --advise
  std::optional<ScalarProfile> scalar_ops;   // empty if the launch was cut short
  std::vector<FunctionLine> function_lines;  // the costliest first
  std::vector<WarpLine> warp_lines;

  bool operator==(const LaunchSummary&) const = default;
};

}  // namespace aicsim
