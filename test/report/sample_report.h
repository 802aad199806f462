#pragma once

#include "report/model/report.h"

namespace aicsim::test {

// One core, on which MTE2 is busy for 60% of the time and MTE3 waits at a barrier for 25%.
inline LaunchSummary sample_launch(const std::string& kernel = "abs_rows", double task_us = 4.4) {
  return {.kernel = kernel,
          .blocks = 8,
          .cycles = {1000},
          .task_us = task_us,
          .instructions = 12,
          .cores = {{"core0.veccore0",
                     {1000},
                     {{Pipe::Mte2, {600}, {100}, {300}, {700}}, {Pipe::Mte3, {50}, {250}, {700}, {300}}}}},
          .stalls = {{StallCause::PipeBarrier,
                      {Pipe::Mte3, {"abs.asc", 57}},
                      PipeLine{Pipe::Mte3, {"abs.asc", 56}},
                      {250},
                      16},
                     {StallCause::WaitFlag, {Pipe::Mte2, {"abs.asc", 40}}, {}, {100}, 1}}};
}

inline Report sample_report(LaunchList launches = {sample_launch()}) {
  return {.product = ProductSummary{"a2", "Ascend910B1", 1850, false},
          .program_exit = 0,
          .launches = std::move(launches)};
}

inline Finding sample_race(const std::string& file = "abs.asc") {
  return {
      .kind = FindingKind::Race,
      .message = "VECTOR reads what MTE2 writes",
      .fix = "add an MTE2_V event",
      .sites = {{{file, 2}, "core0.veccore0", "VECTOR"}, {{file, 1}, "core0.veccore0", "MTE2", "the write"}},
      .launch = 0,
      .count = 3};
}

}  // namespace aicsim::test
