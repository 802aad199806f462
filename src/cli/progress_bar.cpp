#include "cli/progress_bar.h"

#include <fmt/format.h>

#include "cli/terminal.h"
#include "report/text/progress_line.h"

namespace aicsim::cli {
namespace {

constexpr size_t kBarWidth = 30;
constexpr std::chrono::seconds kBetweenLogLines{30};

}  // namespace

ProgressBar::ProgressBar(size_t done, size_t total)
    : done_at_start_(done), total_(total), on_terminal_(is_terminal(stderr)) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputs(kEraseToEndOfLine, stderr);
}

void ProgressBar::show(size_t done, size_t not_ok) {
  const Clock::time_point now = Clock::now();
  if (total_ == 0 || (!on_terminal_ && now - last_line_ < kBetweenLogLines)) return;
  last_line_ = now;
  std::string line =
      fmt::format("[{:.<{}}]  {}/{}", std::string(done * kBarWidth / total_, '#'), kBarWidth, done, total_);
  if (not_ok > 0) line += fmt::format("  {} not ok", not_ok);
  if (done > done_at_start_) {
    const auto spent = std::chrono::duration_cast<std::chrono::milliseconds>(now - start_).count();
    const size_t seconds = static_cast<size_t>(spent) * (total_ - done) / (done - done_at_start_) / 1000;
    line += fmt::format("  {}:{:02} left", seconds / 60, seconds % 60);
  }
  line += on_terminal_ ? fmt::format("{}\r", kEraseToEndOfLine) : "\n";
  std::fputs(line.c_str(), stderr);
}

}  // namespace aicsim::cli
