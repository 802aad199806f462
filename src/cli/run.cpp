// `aicsim run`: simulates one program, prints its summary, and writes the report, trace, HTML or profile.
#include <cstdio>

#include "cli/commands.h"
#include "cli/report_output.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "io/files.h"
#include "report/json/report_file.h"
#include "report/page/html_page.h"
#include "report/page/page_recorder.h"
#include "report/profile/writer.h"
#include "report/text/progress_line.h"
#include "report/text/summary_text.h"
#include "run/debugger.h"
#include "run/simulate.h"
#include "run/views.h"

namespace aicsim::cli {
namespace {

constexpr int64_t kLargestInt = std::numeric_limits<int>::max();
constexpr int64_t kMostProfiledLaunches = 5000;
constexpr int64_t kLargestCount = std::numeric_limits<int64_t>::max();

Options selection_options() {
  return {
      {"--trace-cores", "N,N...", "Trace only these AI Cores"},
      {"--trace-launch", "N", "Trace only this launch, counting from 0"},
      {"--trace-cycles", "A:B", "Trace only these cycles of a launch; either end may be left out"},
      {"--trace-limit", "N", "End the trace after this many slices (default 1000000; for the page 2000000)"},
  };
}

TraceSelection trace_selection(const Arguments& arguments, int64_t default_limit) {
  TraceSelection selection;
  if (const auto cores = arguments.value("--trace-cores")) {
    for (const std::string& core : split(*cores, ',')) {
      selection.cores.push_back(static_cast<int>(parse_integer("--trace-cores", core, 0, kLargestInt)));
    }
  }
  selection.launch = arguments.integer("--trace-launch", 0, kLargestInt);
  std::tie(selection.from, selection.to) = cycle_range(arguments, "--trace-cycles");
  selection.limit = arguments.integer("--trace-limit", 1, kLargestCount).value_or(default_limit);
  return selection;
}

void check_dependent_options(const Arguments& arguments) {
  for (const Option& option : selection_options()) {
    if (arguments.has(option.name) && !arguments.has("--trace") && !arguments.has("--html")) {
      throw Fault(FindingKind::BadInput, "{} needs --trace FILE or --html FILE", option.name);
    }
  }
  if (arguments.has("--profile-launches") && !arguments.has("--profile")) {
    throw Fault(FindingKind::BadInput, "--profile-launches needs --profile FOLDER");
  }
}

Views views_of(const Arguments& arguments, const MemoryFile& recording) {
  Views views{.shows_progress = is_terminal(stderr)};
  if (arguments.has("--html")) views.page = {&recording, trace_selection(arguments, kDefaultPageLimit)};
  if (const auto folder = arguments.value("--profile")) {
    const auto launches = arguments.integer("--profile-launches", 1, kMostProfiledLaunches);
    views.profile = {*folder, static_cast<int>(launches.value_or(kDefaultProfiledLaunches))};
    prepare_profile_folder(*folder);
  }
  return views;
}

Status run(const Arguments& arguments) {
  check_dependent_options(arguments);
  RunRequest request = run_request(arguments);
  // The simulator's single event loop cannot keep more threads than this busy.
  constexpr int64_t kMostUsefulThreads = 4;
  if (!arguments.has("--threads"))
    request.threads = static_cast<int>(std::min(usable_cores(), kMostUsefulThreads));
  if (const auto file = arguments.value("--trace")) {
    request.trace = {*file, trace_selection(arguments, kDefaultTraceLimit)};
  }
  request.traces_nan = arguments.has("--find-nan");
  const MemoryFile recording;
  request.make_observers = views_of(arguments, recording);
  ReportOutput output(arguments);
  const auto show = [&](const Report& report) {
    if (is_terminal(stderr))
      // A run that was stopped has left its progress line on the terminal.
      std::fputs(kEraseToEndOfLine, stderr);
    std::fputs(summary_text(report).c_str(), stderr);
    if (const auto file = arguments.value("--html")) write_file(*file, run_page(report, recording.text()));
    if (output.is_wanted()) output.write([&](std::ostream& out) { write_report(out, report); });
  };
  if (arguments.has("--gdb")) return debug(request, show).status();
  const Report report = simulate(request);
  show(report);
  return report.status();
}

}  // namespace

Command describe_run() {
  return {
      .name = "run",
      .operands = "TARGET...",
      .summary = "Simulate sources, a plugin or a launch file",
      .least_operands = 1,
      .passes_arguments = true,
      .options = Options{kProduct, kSet} + compile_options() + run_options() +
                 Options{{"--gdb", "", "Run unoptimised under gdb, stopping at the first error"},
                         {"--find-nan", "", "Look for the first NaN through the whole program, however long"},
                         {"--profile", "FOLDER", "Write the CSV files of the vendor's profiler"},
                         {"--profile-launches", "N", "Profile this many launches (default 100)"},
                         {"--trace", "FILE", "Write a Chrome trace of every instruction and stall"}} +
                 selection_options(),
      .execute = run,
      .refusal_document = [](const Report& report) { return report_document(report); }};
}

}  // namespace aicsim::cli
