// Ranks the runs (points) of `aicsim compare` and `aicsim sweep` by their time, as text or as CSV.
#pragma once

#include "report/model/batch_point.h"

namespace aicsim {

// What a table shows of one point. A sweep keeps only the rows, since all its reports may not fit in memory.
struct RankingRow {
  struct Warning {
    FindingKind kind;
    std::string text;  // "k.asc:12: " and the first line of the message
  };

  explicit RankingRow(const BatchPoint& point);

  // Returns a list such as "race, uninitialized", or an empty string if there is no warning.
  [[nodiscard]] std::string warning_kinds() const;
  // Whether the point has a warning of a race or of undefined data. Such a kernel may owe its speed to
  // skipping work that it needs, so it is ranked below every point that has no such warning.
  [[nodiscard]] bool is_in_doubt() const;

  std::string target;
  std::string product;
  PointValues values;
  Status status;
  std::optional<std::string> reason;  // why the point is not ranked; empty if it is ranked
  std::vector<Warning> warnings;      // the first warning of each kind
  Cycles cycles;
  double task_us = 0;
  Cycles barrier_stall;
  std::string busiest_pipe;  // such as "MTE2 61%"
};

// Gives one ranking for each product and choice of values, in the order first met. The points that cannot be
// ranked follow each ranking with their reasons, and then come the warnings.
std::string comparison_text(const std::vector<BatchPoint>& points);

// Lists the `top` fastest points. Then it counts the warnings by kind and the unranked points by cause, and
// shows the first example of each.
std::string sweep_text(const std::vector<RankingRow>& rows, size_t top);

// Gives a line for each point, in the order given.
std::string sweep_csv(const std::vector<RankingRow>& rows);

}  // namespace aicsim
