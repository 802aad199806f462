// The changes that --advise tries on a launch. Some stand for an edit to the source, such as removing a
// barrier. The others waive one of the chip's penalties, to measure what a line would gain by avoiding that
// penalty.
#pragma once

#include <set>

#include "analysis/summary/launch_summary.h"

namespace aicsim {

enum class Change : uint8_t {
  None,
  RemoveBarrier,
  NarrowBarrier,
  RemoveFlags,
  RemoveSyncAll,
  AddBuffer,
  LeaveGap,
  WaiveBankConflicts,
  WaiveMisalignment,
  WaiveSmallBursts,
};

// Unused bytes before a buffer in UB. They move that buffer, and all that lies above it, to other banks.
struct UbGap {
  int64_t at = 0;  // the buffer's offset in UB
  Bytes size;
  std::string buffer;  // what the user calls the buffer

  auto operator<=>(const UbGap&) const = default;
};

// One change, made at every call on some source lines.
struct Edit {
  Change change = Change::None;
  std::set<SourceLine> lines;
  std::optional<Pipe> narrow_to;  // For NarrowBarrier, the pipe that replaces PIPE_ALL.
  UbGap gap;                      // For LeaveGap. Its `lines` are those whose conflicts it eases.

  [[nodiscard]] bool changes_sync() const {
    return change >= Change::RemoveBarrier && change <= Change::RemoveSyncAll;
  }
  // The other edits change only the timing of instructions, so they cannot break the kernel.
  [[nodiscard]] bool changes_source() const { return changes_sync() || change == Change::AddBuffer; }

  auto operator<=>(const Edit&) const = default;
};

// An edit worth trying, with lesser ones to try if it breaks the kernel, such as narrowing a barrier that
// must stay.
struct Candidate {
  Edit edit;
  std::vector<Edit> fallbacks;
  Cycles
      cost;  // A guess at the cycles that the unedited lines cost on all cores. It only ranks the candidates.
};

}  // namespace aicsim
