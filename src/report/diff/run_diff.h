// The differences between an old and a new set of runs, as plain values. `aicsim diff` makes its text, its
// JSON, its page and its gate from these.
#pragma once

#include "report/diff/line_diff.h"
#include "report/ranking/ranking_row.h"

namespace aicsim {

// A figure that is summed over a run's launches. It is empty where an early report lacks it.
struct TotalDiff {
  enum class Unit : uint8_t { Count, Microseconds, Share };

  std::string_view key;  // its name in JSON
  std::string_view label;
  Unit unit = Unit::Count;
  OldAndNew<std::optional<double>> value;
};

struct PipeDiff {
  Pipe pipe = Pipe::Scalar;
  OldAndNew<Cycles> on_path;
  OldAndNew<Cycles> busy;  // on the core where the pipe is busiest
};

// What a diff keeps of each launch.
struct LaunchBrief {
  std::string kernel;
  Cycles cycles;
  std::string workload;  // tells a kernel's launches of different shapes apart
};

// One run (point) of the old set and its counterpart in the new set.
struct RunDiff {
  std::string label;  // tells the run from the others of its set; empty if each set has only one
  OldAndNew<const BatchPoint*> point;           // one is null if the run was added or removed
  OldAndNew<std::optional<std::string>> fault;  // why the run is not ok, or that it launched nothing
  std::vector<std::string> notes;  // what else differs, such as a define, and may account for the figures

  // These are empty unless both runs launched a kernel.
  std::vector<TotalDiff> totals;
  std::vector<PipeDiff> pipes;
  OldAndNew<std::vector<LaunchBrief>> briefs;
  std::vector<Positions> launches;
  std::vector<LineDiff> lines;
  OldAndNew<Cycles> cycles;

  // Returns the launch on one side of an element of `launches`, or null.
  [[nodiscard]] const LaunchBrief* launch(const Positions& positions, Side side) const;
};

// Runs are paired by target, product and values. The result points into the two lists.
std::vector<RunDiff> diff_runs(const std::vector<BatchPoint>& before, const std::vector<BatchPoint>& after);

// Returns the growth as a share of the old value: 0.1 for 10% more. Growth from 0 is infinite.
double growth_of(double before, double after);
double growth_of(const OldAndNew<Cycles>& cycles);

}  // namespace aicsim
