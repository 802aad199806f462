#include "report/text/progress_line.h"

#include <algorithm>
#include <utility>

#include "report/text/text.h"

namespace aicsim {
namespace {

constexpr auto kBetweenUpdates = std::chrono::milliseconds(200);
constexpr int64_t kEventsBetweenLooks = 64;  // The clock is read once for this many events.
constexpr int kProgressWidth = 79;           // A line that wraps could not be overwritten.

}  // namespace

ProgressLine::ProgressLine(std::FILE* terminal, Clock::duration patience)
    : terminal_(terminal), next_update_(start_ + patience) {}

void ProgressLine::on_launch_begin(const LaunchBegin& launch) {
  launch_ = launch;
  block_ended_.assign(launch.blocks, false);
  instructions_ = 0;
}

void ProgressLine::on_scheduled(const Scheduled& scheduled) {
  ++instructions_;
  count_event(scheduled.end);
}

void ProgressLine::on_block_end(const BlockEvent& block) { block_ended_.at(block.block) = true; }

void ProgressLine::on_launch_end(const LaunchEnd& /*launch*/) {
  if (std::exchange(is_shown_, false)) std::fputs(kEraseToEndOfLine, terminal_);
}

void ProgressLine::count_event(Cycles at) {
  if (events_++ % kEventsBetweenLooks != 0) return;
  const Clock::time_point now = Clock::now();
  if (now < next_update_) return;
  next_update_ = now + kBetweenUpdates;
  is_shown_ = true;
  const std::string line =
      fmt::format("launch {}, {:.16}: cycle {}, {} of {}, {}, {} s", launch_.index, printable(launch_.kernel),
                  at.count, std::ranges::count(block_ended_, true), counted(launch_.blocks, "block"),
                  counted(instructions_, "instruction"),
                  std::chrono::duration_cast<std::chrono::seconds>(now - start_).count());
  // The cursor goes back, so that whatever is printed next starts at the margin.
  std::fputs(fmt::format("{:.{}}{}\r", line, kProgressWidth, kEraseToEndOfLine).c_str(), terminal_);
}

}  // namespace aicsim
