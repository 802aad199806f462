// Adds up how the pipes spent their time, over cores and launches. Cube cores and vector cores do different
// work, so each kind has its own rows. Idle cores are left out.
#pragma once

#include "analysis/summary/launch_summary.h"

namespace aicsim {

// One pipe of one kind of core.
struct PipeRow {
  CoreKind kind = CoreKind::Vector;
  Pipe pipe = Pipe::Scalar;
  Cycles cycles;  // of the cores, summed like `busy` and `stalled`
  Cycles busy;
  Cycles stalled;
  Cycles on_path;  // the critical path's cycles in which this pipe works

  [[nodiscard]] double busy_share() const { return share(busy, cycles); }
};

class PipeTotals {
 public:
  void add(const LaunchSummary& launch);

  // The pipes that did anything, those of cube cores first.
  [[nodiscard]] std::vector<PipeRow> rows() const;
  // The row with the largest busy share. It is all zeros if no pipe did anything.
  [[nodiscard]] PipeRow busiest() const;
  // The row with the most work on the critical path.
  [[nodiscard]] PipeRow most_critical() const;

  // Whether cores of more than one kind worked.
  [[nodiscard]] bool is_mixed() const;
  // Returns "MTE2", or "cube MTE2" if the rows are mixed.
  [[nodiscard]] std::string name_of(const PipeRow& row) const;

 private:
  PipeRow& row_of(CoreKind kind, Pipe pipe);

  std::vector<PipeRow> rows_;
};

}  // namespace aicsim
