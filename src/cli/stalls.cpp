// `aicsim stalls`: shows the stalls of a stored report or trace, and can draw a trace's timeline as text.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "report/text/stall_text.h"
#include "report/trace/read_stalls.h"

namespace aicsim::cli {
namespace {

constexpr int64_t kWidestTimeline = 2000;

std::vector<std::string> items_of(const Arguments& arguments, std::string_view option) {
  const std::optional<std::string> list = arguments.value(option);
  return list ? comma_list(option, *list) : std::vector<std::string>();
}

// Reads a list of names, such as "MTE2,vector", in any letter case.
template <class Enum, size_t Count>
std::vector<Enum> named_items(const Arguments& arguments, std::string_view option,
                              const EnumNames<Enum, Count>& names) {
  std::vector<Enum> values;
  for (const std::string& item : items_of(arguments, option)) {
    const auto found = std::ranges::find_if(names.names, [&](std::string_view name) {
      return strcasecmp(std::string(name).c_str(), item.c_str()) == 0;
    });
    if (found == names.names.end())
      refuse_value(option, fmt::format("some of {}", fmt::join(names.names, ", ")), item);
    values.push_back(static_cast<Enum>(found - names.names.begin()));
  }
  return values;
}

StallFilter stall_filter(const Arguments& arguments) {
  StallFilter filter{.cores = items_of(arguments, "--core"),
                     .pipes = named_items(arguments, "--pipe", kPipeNames),
                     .causes = named_items(arguments, "--cause", kStallCauseNames),
                     .launch = arguments.integer("--launch", 0, std::numeric_limits<int>::max())};
  for (std::string& core : filter.cores) {
    if (!core.starts_with("core")) core.insert(0, "core");
  }
  std::tie(filter.from, filter.to) = cycle_range(arguments, "--cycles");
  return filter;
}

Status stalls(const Arguments& arguments) {
  const StallFilter filter = stall_filter(arguments);
  TerminalStyle style = output_style();
  style.width = static_cast<int>(
      arguments.integer("--width", TerminalStyle::kLeastWidth, kWidestTimeline).value_or(style.width));
  const bool draws = arguments.has("--timeline");
  PipeTimeline timeline;
  const StallListing listing = read_stalls(arguments.operands().front(), filter, draws ? &timeline : nullptr);
  print(arguments.has("--critical") ? critical_stalls_text(listing) : stalls_text(listing));
  if (draws) print('\n' + timeline_text(timeline, filter, style));
  return Status::Ok;
}

}  // namespace

Command describe_stalls() {
  return {.name = "stalls",
          .operands = "FILE",
          .summary = "Show the stalls of a report or a trace by cause, pipe and line",
          .least_operands = 1,
          .most_operands = 1,
          .options = {{"--critical", "", "Separate the stalls that lengthen the run from the hidden ones"},
                      {"--timeline", "", "Also draw a trace's pipes over time"},
                      {"--core", "N,N...", "Only these cores of a trace: 3, or core3.veccore1"},
                      {"--pipe", "A,B...", "Only these pipes, such as MTE2,VECTOR"},
                      {"--cause", "A,B...", "Only stalls of these causes, such as pipe_barrier"},
                      {"--launch", "N", "Only this launch, counting from 0"},
                      {"--cycles", "A:B", "Only these cycles of a trace; either end may be left out"},
                      {"--width", "N", "Of the timeline, in characters (default: the terminal's, or 100)"}},
          .execute = stalls};
}

}  // namespace aicsim::cli
