// Shows on a terminal that a long run is alive, on one line that each update overwrites:
//
//   launch 0, matmul: cycle 1843200, 12 of 48 blocks, 2310144 instructions, 14 s
#pragma once

#include <chrono>
#include <cstdio>
#include <vector>

#include "machine/observer.h"

namespace aicsim {

inline constexpr const char* kEraseToEndOfLine = "\x1b[K";

class ProgressLine final : public Observer {
 public:
  using Clock = std::chrono::steady_clock;

  // Nothing is shown until `patience` has passed. The line is erased when each launch ends, before the user's
  // program can print.
  ProgressLine(std::FILE* terminal, Clock::duration patience);

  Interests interests() const override { return interests_of<ScalarDelivery::InRuns>(this); }
  void on_launch_begin(const LaunchBegin& launch) override;
  void on_scheduled(const Scheduled& scheduled) override;
  void on_scalar_work(const ScalarWork& work) override { count_event(work.to); }
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  void count_event(Cycles at);

  std::FILE* terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_update_;
  LaunchBegin launch_;
  std::vector<bool> block_ended_;
  int64_t instructions_ = 0;
  int64_t events_ = 0;
  bool is_shown_ = false;
};

}  // namespace aicsim
