// Shows a sweep's progress on standard error:
//
//   [########............]  412/1000  37 not ok  2:05 left
//
// On a terminal, each update overwrites the line. A file, such as a job's log, gets a new line every 30 s.
#pragma once

#include <chrono>
#include <cstddef>

namespace aicsim::cli {

class ProgressBar {
 public:
  ProgressBar(size_t done, size_t total);
  // The destructor erases the bar from the terminal.
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(size_t done, size_t not_ok = 0);

 private:
  using Clock = std::chrono::steady_clock;

  size_t done_at_start_;
  size_t total_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_line_ = start_;
};

}  // namespace aicsim::cli
