// The figures by which the runs (points) of a comparison or a sweep are ranked and explained.
#pragma once

#include "report/model/batch_point.h"

namespace aicsim {

// One point, summed over its launches. A sweep keeps only the rows, since its reports may not fit in memory.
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
  [[nodiscard]] std::optional<int64_t> bursts() const;
  [[nodiscard]] std::optional<double> padding_share() const;

  std::string target;
  std::string product;
  PointValues values;
  bool is_saved;
  Status status;
  std::optional<std::string> reason;  // why the point is not ranked; empty if it is ranked
  std::vector<Warning> warnings;      // the first warning of each kind

  int64_t launches = 0;
  int64_t cores = 0;  // the most that any launch used
  Cycles cycles;
  double clock_mhz = 0;
  double task_us = 0;
  std::optional<double> cold_us = 0;  // early reports lack this and `copies`
  std::optional<Copies> copies = Copies();
  int64_t instructions = 0;
  Cycles barrier_cycles;  // the stalls at barriers that lie on the critical path
  PerPipe<Cycles> on_path{};
  PerPipe<Cycles> busy{};    // on the core where the pipe is busiest
  std::string busiest_pipe;  // such as "MTE2 61%"

 private:
  void add(const LaunchSummary& launch);
};

// Returns text such as "COLS=11 T=half".
std::string assignments(const PointValues& values);

}  // namespace aicsim
