#include "report/text/timeline_text.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "report/model/report.h"
#include "report/text/text.h"

namespace aicsim {
namespace {

constexpr size_t kFirstCoresShown = 3;
constexpr int kLabelWidth = 11;    // the pipe's name and the left border
constexpr int kFiguresWidth = 18;  // the right border and the two percentages
constexpr int kTickSpacing = 16;

struct Glyph {
  char letter;
  std::string_view colour;  // the N of the terminal's escape sequence ESC[Nm
};

// The states that a pipe can be in are numbered. The causes of stalls come first, followed by these three.
constexpr size_t kBusy = kStallCauseNames.names.size();
constexpr size_t kOtherStall = kBusy + 1;
constexpr size_t kIdle = kBusy + 2;
constexpr auto kGlyphs = std::to_array<Glyph>({{'b', "91"},
                                               {'f', "33"},
                                               {'x', "95"},
                                               {'q', "36"},
                                               {'a', "94"},
                                               {'d', "31"},
                                               {'u', "35"},
                                               {'#', "32"},
                                               {'-', "2"},
                                               {'.', "2"}});
static_assert(kGlyphs.size() == kIdle + 1);

using StateCycles = std::array<double, kGlyphs.size()>;

std::string_view state_name(size_t state) {
  if (state < kBusy) return kStallCauseNames.names.at(state);
  return state == kBusy ? "busy" : state == kOtherStall ? "other stalls" : "idle";
}

// Draws the rows of pipes, all over the same range of cycles.
class LanePainter {
 public:
  LanePainter(const StallFilter& filter, const TerminalStyle& style, Cycles end)
      : filter_(filter),
        coloured_(style.coloured),
        length_(end - filter.from),
        columns_(std::min<int64_t>(style.width - kLabelWidth - kFiguresWidth, length_.count)),
        cycles_per_column_(static_cast<double>(length_.count) / static_cast<double>(columns_)) {}

  [[nodiscard]] double cycles_per_column() const { return cycles_per_column_; }

  [[nodiscard]] std::string axis() const {
    std::string ticks;
    for (int64_t column = 0; column + kTickSpacing / 2 < columns_; column += kTickSpacing) {
      const int64_t cycle =
          filter_.from.count + std::llround(static_cast<double>(column) * cycles_per_column_);
      ticks += fmt::format("|{:<{}}", cycle, kTickSpacing - 1);
    }
    return fmt::format("{:{}}{:<{}.{}}{:>9}{:>9}\n", "", kLabelWidth - 1, ticks, columns_ + 1, columns_ + 1,
                       "busy", "stalled");
  }

  std::string row(Pipe pipe, const std::vector<PipeTimeline::Span>& spans) {
    Cycles busy;
    Cycles stalled;
    for (const PipeTimeline::Span& span : spans) {
      if (state_of(span) != kOtherStall) (span.cause ? stalled : busy) += span.to - span.from;
    }
    return fmt::format("  {:<8}|{}|{:>8}{:>9}\n", name_of(pipe), letters(spread(spans)),
                       percent(share(busy, length_)), percent(share(stalled, length_)));
  }

  // Explains the letters that have been drawn so far.
  [[nodiscard]] std::string legend() const {
    std::string text;
    for (size_t state = 0; state < kGlyphs.size(); ++state) {
      if (drawn_[state]) text += fmt::format("  {} {}", painted(state, 1), state_name(state));
    }
    return text + '\n';
  }

 private:
  [[nodiscard]] size_t state_of(const PipeTimeline::Span& span) const {
    if (!span.cause) return kBusy;
    return filter_.keeps(*span.cause) ? static_cast<size_t>(*span.cause) : kOtherStall;
  }

  // Returns, for each column, the fraction of its cycles that the pipe spent in each state.
  [[nodiscard]] std::vector<StateCycles> spread(const std::vector<PipeTimeline::Span>& spans) const {
    StateCycles all_idle{};
    all_idle[kIdle] = 1;
    std::vector<StateCycles> columns(columns_, all_idle);
    for (const PipeTimeline::Span& span : spans) {
      const double from = static_cast<double>((span.from - filter_.from).count) / cycles_per_column_;
      const double to = static_cast<double>((span.to - filter_.from).count) / cycles_per_column_;
      for (auto column = static_cast<int64_t>(from); column < columns_ && static_cast<double>(column) < to;
           ++column) {
        const auto left = static_cast<double>(column);
        const double part = std::min(to, left + 1) - std::max(from, left);
        columns[column][state_of(span)] += part;
        columns[column][kIdle] -= part;
      }
    }
    return columns;
  }

  // Picks a letter for each column by error diffusion: of the states in the column, it shows the one whose
  // letters so far fall furthest short of its time. So a state that takes a quarter of every column gets
  // every fourth letter.
  std::string letters(const std::vector<StateCycles>& columns) {
    constexpr double kRoundingError = 1e-9;
    std::string text;
    StateCycles owed{};
    size_t run_state = kIdle;
    size_t run_length = 0;
    for (const StateCycles& column : columns) {
      std::optional<size_t> shown;
      for (size_t state = 0; state < column.size(); ++state) {
        if (column[state] < kRoundingError) continue;
        owed[state] += column[state];
        if (!shown || owed[state] > owed[*shown]) shown = state;
      }
      owed[*shown] -= 1;
      drawn_[*shown] = true;
      if (*shown != run_state)
        text += painted(std::exchange(run_state, *shown), std::exchange(run_length, 0));
      ++run_length;
    }
    return text + painted(run_state, run_length);
  }

  [[nodiscard]] std::string painted(size_t state, size_t length) const {
    const std::string run(length, kGlyphs[state].letter);
    return coloured_ && length > 0 ? fmt::format("\x1b[{}m{}\x1b[0m", kGlyphs[state].colour, run) : run;
  }

  const StallFilter& filter_;
  bool coloured_;
  Cycles length_;
  int64_t columns_;
  double cycles_per_column_;
  std::array<bool, kGlyphs.size()> drawn_{};
};

}  // namespace

std::string timeline_text(const PipeTimeline& timeline, const StallFilter& filter,
                          const TerminalStyle& style) {
  if (timeline.launches.empty()) return "Nothing ran.\n";
  const auto end_of = [](const auto& entry) { return entry.second.end; };
  const auto& [index, launch] = *std::ranges::max_element(timeline.launches, {}, end_of);
  const PipeTimeline::Core& last = std::ranges::max_element(launch.cores, {}, end_of)->second;

  LanePainter painter(filter, style, launch.end);
  std::string rows;
  size_t shown = 0;
  for (const auto& [name, core] : launch.cores) {
    if (filter.cores.empty() && shown >= kFirstCoresShown && &core != &last) continue;
    ++shown;
    rows += printable(name) + (&core == &last && launch.cores.size() > 1 ? ", the last to end\n" : "\n");
    for (const Pipe pipe : kLaneOrder) {
      if (!core.lanes[pipe].empty()) rows += painter.row(pipe, core.lanes[pipe]);
    }
  }

  std::string text = fmt::format("Launch {}, cycles {} to {}, {:.1f} to a column.\n", index,
                                 filter.from.count, launch.end.count, painter.cycles_per_column());
  if (timeline.launches.size() > 1)
    text += fmt::format("It is the longest of {}; --launch chooses another.\n", timeline.launches.size());
  if (shown < launch.cores.size()) {
    text += fmt::format("{} of its {} cores are shown; --core chooses others.\n", shown, launch.cores.size());
  }
  return text + '\n' + painter.axis() + rows + '\n' + painter.legend();
}

}  // namespace aicsim
