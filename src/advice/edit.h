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
  WaiveBankConflicts,
  WaiveMisalignment,
  WaiveSmallBursts,
};

// One change, made at every call on some source lines.
struct Edit {
  Change change = Change::None;
  std::set<SourceLine> lines;
  std::optional<Pipe> narrow_to;  // For NarrowBarrier, the pipe that replaces PIPE_ALL.

  [[nodiscard]] bool changes_sync() const {
    return change >= Change::RemoveBarrier && change <= Change::RemoveSyncAll;
  }
  // An edit that does not change the source only waives a penalty, so it cannot break the kernel.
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
