#include "cli/shared_options.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "batch/point_values.h"
#include "cli/report_output.h"
#include "diag/spelling.h"
#include "run/output_path.h"
#include "toolchain/compile_options.h"

namespace aicsim::cli {
namespace {

constexpr double kLongestTimeoutSeconds = 1e9;
constexpr int64_t kMostThreads = 256;
constexpr int64_t kMostJobs = 256;

std::vector<PointValues> point_values(const Arguments& arguments, size_t most) {
  if (const auto file = arguments.value("--points")) {
    if (arguments.has("--vary")) throw Fault(FindingKind::BadInput, "give --vary or --points, not both");
    check_outputs(arguments, {*file});
    return read_point_values(*file, most);
  }
  std::vector<VariedName> axes;
  for (const std::string& text : arguments.values("--vary")) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) refuse_value("--vary", "NAME=A,B,C", text);
    axes.push_back({text.substr(0, equals), comma_list("--vary", text.substr(equals + 1))});
  }
  return combinations(axes, most);
}

}  // namespace

std::optional<double> seconds_of(const Arguments& arguments, std::string_view option) {
  const std::optional<std::string> text = arguments.value(option);
  if (!text) return std::nullopt;
  double seconds = 0;
  const char* const end = text->data() + text->size();
  const bool valid = std::from_chars(text->data(), end, seconds).ptr == end && seconds > 0 &&
                     seconds <= kLongestTimeoutSeconds;
  if (!valid) refuse_value(option, "a number of seconds above 0", *text);
  return seconds;
}

std::vector<std::filesystem::path> input_files(const Arguments& arguments) {
  std::vector<std::filesystem::path> files = arguments.files();
  if (const auto products = arguments.value(kProduct.name)) {
    files.emplace_back(*products);
    for (const std::string& product : split(*products, ',')) files.emplace_back(product);
  }
  return files;
}

int64_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Options compile_options() {
  return {
      {"--npu-arch", "ARCH", "Choose the default product by architecture, such as dav-2201"},
      {"-D", "NAME[=VALUE]", "Define a macro", "", /*repeats=*/true},
      {"-I", "FOLDER", "Look for headers here too", "", /*repeats=*/true},
      {"-f", "NAME", "A language option of the compiler, as in -funsigned-char", "", /*repeats=*/true},
      {"--std", "STANDARD", "The C++ standard, such as c++20 (default c++17)"},
      {"--cce-auto-sync", "on|off", "Whether the vendor's compiler would add synchronisation (default on)"},
      {"--enable-simt", "", "Kernels have only SIMT threads, and are launched with a grid of them"},
      {"--kernel-kind", "KIND", "vector, cube or mix: the kind of a kernel that states none"},
      {"--cxx", "PATH",
       "The clang++ that compiles kernels; it must be of the LLVM that aicsim was built with"},
      {"--log-level", "LEVEL", "trace, debug, info, warn (default), error, critical or off"},
  };
}

ProgramRequest program_request(const Arguments& arguments) {
  const std::vector<std::string> include_folders = arguments.values("-I");
  ProgramRequest request{.inputs = arguments.files(),
                         .product = arguments.value(kProduct.name),
                         .npu_arch = arguments.value("--npu-arch"),
                         .overrides = arguments.values(kSet.name),
                         .defines = arguments.values("-D"),
                         .include_folders = {include_folders.begin(), include_folders.end()},
                         .compiler = arguments.value("--cxx")};
  std::vector<std::string> switches;
  for (const std::string& name : arguments.values("-f")) switches.push_back("-f" + name);
  if (const auto standard = arguments.value("--std")) switches.push_back("-std=" + *standard);
  request.switches = read_flags(switches, {}).options.switches;
  if (arguments.has("--enable-simt")) request.defines.emplace_back(kSimtKernelsMacro);
  constexpr std::array<std::string_view, 2> kOnOff{"on", "off"};
  if (const auto chosen = arguments.choice("--cce-auto-sync", kOnOff)) request.auto_sync = *chosen == 0;
  if (const auto chosen = arguments.choice("--kernel-kind", kKernelKindNames.names)) {
    request.kernel_kind = static_cast<KernelKind>(*chosen);
  }
  return request;
}

Options run_options() {
  return {
      {"--report", "FILE", "Write the result as JSON; - is standard output"},
      {"--html", "FILE", "Write the result as a page that works offline"},
      {"--timeout", "SECONDS", "Stop a run after this long, compiling aside"},
      {"--no-check", "", "Skip race and definedness tracking; bounds and alignment are always checked"},
      {"--fresh-memory", "zeros|junk", "What newly allocated GM holds; it counts as undefined either way"},
      {"--warm", "", "Time a launch file as a repeated launch, with a warm L2 and no cold cost"},
      {"--timing-only", "", "Skip bulk data and the checks: the same cycles much sooner, but no results"},
      {"--threads", "N", "Host threads for a run's bulk data; the results do not depend on it"},
      {"--advise", "", "Try edits on the model, and report what each would save"},
  };
}

RunRequest run_request(const Arguments& arguments) {
  check_outputs(arguments, input_files(arguments));
  std::optional<FreshMemory> fresh_memory;
  if (const auto chosen = arguments.choice("--fresh-memory", kFreshMemoryNames.names))
    fresh_memory = static_cast<FreshMemory>(*chosen);
  ProgramRequest program = program_request(arguments);
  program.warm = arguments.has("--warm");
  return {.program = std::move(program),
          .arguments = arguments.passed_on(),
          .timeout_seconds = seconds_of(arguments, "--timeout"),
          .check = !arguments.has("--no-check"),
          .timing_only = arguments.has("--timing-only"),
          .threads = static_cast<int>(arguments.integer("--threads", 1, kMostThreads).value_or(1)),
          .advise = arguments.has("--advise"),
          .fresh_memory = fresh_memory};
}

Options batch_options() {
  const Options own{
      {kProduct.name, "A,B...", "Families (default a2), SoCs or JSON files", kProduct.aliases},
      kSet,
      {"--vary", "NAME=A,B...", "Try each value of a define, or of set.KEY; repeats multiply", "",
       /*repeats=*/true},
      {"--points", "FILE", "Try the values on each line of this file, a JSON object"},
      {"--setup", "COMMAND", "Run this first in each point's folder, with the values in its environment"},
      {"--best-per", "NAME,...", "Rank within each choice of these values, and list the winners"},
      {"--strict", "", "Exit with status 1 if a point is not ok"},
      {"--jobs", "N", "Points to run at once (default: one for each core)"},
  };
  return own + compile_options() + run_options();
}

Batch batch_request(const Arguments& arguments, size_t most_points) {
  Batch batch{.common = run_request(arguments),
              .targets = arguments.files(),
              .values = point_values(arguments, most_points),
              .setup = arguments.value("--setup"),
              .jobs = static_cast<size_t>(
                  arguments.integer("--jobs", 1, kMostJobs).value_or(std::min(usable_cores(), kMostJobs)))};
  if (const auto list = arguments.value(kProduct.name)) batch.products = comma_list(kProduct.name, *list);
  return batch;
}

BestPer best_per_of(const Arguments& arguments, const Batch& batch) {
  const std::optional<std::string> list = arguments.value("--best-per");
  if (!list) return std::nullopt;
  std::set<std::string> valid{"product", "target"};
  for (const PointValues& values : batch.values) {
    for (const auto& [name, value] : values) valid.insert(name);
  }
  std::vector<std::string> names = comma_list("--best-per", *list);
  for (const std::string& name : names) {
    if (valid.contains(name)) continue;
    throw Fault(FindingKind::BadInput, "--best-per: {}",
                unknown_name("varied name", name, {valid.begin(), valid.end()}));
  }
  return names;
}

void check_outputs(const Arguments& arguments, const std::vector<std::filesystem::path>& inputs) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kOutputs{
      {{"--report", "report"}, {"--trace", "trace"}, {"--html", "page"}}};
  std::map<std::filesystem::path, std::string_view> taken;
  for (const auto& [option, contents] : kOutputs) {
    const std::optional<std::string> file = arguments.value(option);
    if (!file || (option == "--report" && file == kStandardOutput)) continue;
    const auto [entry, is_new] = taken.emplace(std::filesystem::absolute(*file).lexically_normal(), contents);
    if (!is_new) {
      throw Fault(FindingKind::BadInput, "{}: cannot hold both the {} and the {}", *file, entry->second,
                  contents);
    }
    require_writable(*file, inputs);
  }
}

std::pair<Cycles, Cycles> cycle_range(const Arguments& arguments, std::string_view option) {
  constexpr int64_t kNoBound = std::numeric_limits<int64_t>::max();
  const std::string range = arguments.value(option).value_or(":");
  const std::vector<std::string> ends = split(range, ':');
  if (ends.size() != 2) refuse_value(option, "A:B", range);
  const Cycles from{ends[0].empty() ? 0 : parse_integer(option, ends[0], 0, kNoBound)};
  const Cycles to{ends[1].empty() ? kNoBound : parse_integer(option, ends[1], 0, kNoBound)};
  if (from >= to) refuse_value(option, "A:B with A below B", range);
  return {from, to};
}

}  // namespace aicsim::cli
