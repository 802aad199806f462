// `aicsim sweep`: runs many simulations (points) unattended, here or on Slurm, and resumes where it stopped.
#include <algorithm>

#include "batch/sweep/slurm.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/shared_options.h"
#include "io/files.h"
#include "io/log.h"
#include "report/text/ranking_text.h"
#include "report/text/text.h"
#include "run/output_path.h"

namespace aicsim::cli {
namespace fs = std::filesystem;
namespace {

constexpr double kSweepTimeoutSeconds = 600;  // Nobody is there to stop a point that hangs.
constexpr int64_t kUsualTop = 10;
constexpr int64_t kUsualTasks = 100;
constexpr int64_t kMostShards = kMostSweepPoints;

// The options that apply to each point. A sweep has no --report or --html, because --out holds the reports.
Options point_options() {
  Options options = batch_options();
  std::erase_if(options,
                [](const Option& option) { return option.name == "--report" || option.name == "--html"; });
  std::ranges::find(options, "--timeout", &Option::name)->help =
      "Stop a point after this long, compiling aside (default 600)";
  options.push_back(
      {"--compile-timeout", "SECONDS", "Stop a point that compiles for this long (default 600)"});
  return options;
}

Shard shard_of(const Arguments& arguments) {
  const std::string text = arguments.value("--shard").value_or("1/1");
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2) refuse_value("--shard", "I/N", text);
  const int64_t count = parse_integer("--shard", parts[1], 1, kMostShards);
  return {static_cast<size_t>(parse_integer("--shard", parts[0], 1, count) - 1), static_cast<size_t>(count)};
}

std::optional<SlurmRequest> slurm_request(const Arguments& arguments) {
  if (!arguments.has("--slurm")) {
    for (const char* option : {"--slurm-tasks", "--sbatch"}) {
      if (arguments.has(option)) throw Fault(FindingKind::BadInput, "{} needs --slurm", option);
    }
    return std::nullopt;
  }
  if (arguments.has("--shard")) throw Fault(FindingKind::BadInput, "give --slurm or --shard, not both");
  SlurmRequest request{.task_words = arguments.operands(),
                       .sets_jobs = arguments.has("--jobs"),
                       .most_tasks = static_cast<size_t>(
                           arguments.integer("--slurm-tasks", 1, kMostShards).value_or(kUsualTasks))};
  std::vector<std::string>& words = request.task_words;
  for (const Option& option : point_options()) {
    // A point that is not ok must not fail its Slurm task, and a task ranks nothing.
    if (option.name == "--strict" || option.name == "--best-per") continue;
    for (const std::string& value : arguments.values(option.name)) {
      words.emplace_back(option.name);
      if (!option.value.empty()) words.push_back(value);
    }
  }
  words.emplace_back("--");
  words.insert(words.end(), arguments.passed_on().begin(), arguments.passed_on().end());
  for (const std::string& option : arguments.values("--sbatch"))
    request.sbatch_options.push_back("--" + option);
  return request;
}

// Checks that --out and --csv can be written, before anything runs. Returns the file of --out.
fs::path checked_outputs(const Arguments& arguments) {
  const std::optional<std::string> out = arguments.value("--out");
  if (!out) throw Fault(FindingKind::BadInput, "sweep needs --out FILE, for its results");
  std::vector<fs::path> inputs = input_files(arguments);
  inputs.emplace_back(arguments.value("--points").value_or(""));
  require_writable(*out, inputs);
  if (const auto csv = arguments.value("--csv")) {
    if (fs::weakly_canonical(fs::absolute(*csv)) == fs::weakly_canonical(fs::absolute(*out))) {
      throw Fault(FindingKind::BadInput, "{}: cannot hold both the results and the CSV", *csv);
    }
    require_writable(*csv, inputs);
  }
  return *out;
}

size_t count_not_ok(const std::vector<RankingRow>& rows) {
  return rows.size() - std::ranges::count(rows, Status::Ok, &RankingRow::status);
}

void run_missing(const Batch& batch, const std::optional<SlurmRequest>& slurm, SweepResults& results) {
  const SweepPlan& plan = results.plan();
  size_t done = plan.size() - results.missing().size();
  size_t not_ok = count_not_ok(results.rows());
  if (done > 0) {
    std::fputs(fmt::format("{} of {} done earlier\n", done, counted(std::ssize(plan), "point")).c_str(),
               stderr);
  }
  ProgressBar progress(done, plan.size());
  progress.show(done, not_ok);
  if (slurm) return run_on_slurm(*slurm, results, [&](size_t count) { progress.show(count); });
  results.run_missing(batch, [&](Status status) {
    if (status != Status::Ok) ++not_ok;
    progress.show(++done, not_ok);
  });
}

Status sweep(const Arguments& arguments) {
  const fs::path out = checked_outputs(arguments);
  const std::optional<SlurmRequest> slurm = slurm_request(arguments);
  Batch batch = batch_request(arguments, kMostSweepPoints);
  const BestPer best_per = best_per_of(arguments, batch);
  const int64_t top = arguments.integer("--top", 1, kMostShards).value_or(best_per ? 0 : kUsualTop);
  batch.common.timeout_seconds = batch.common.timeout_seconds.value_or(kSweepTimeoutSeconds);
  batch.common.compile_timeout_seconds =
      seconds_of(arguments, "--compile-timeout").value_or(kSweepTimeoutSeconds);
  batch.outputs = sweep_outputs(out);

  const SweepPlan plan = plan_sweep(batch, shard_of(arguments));
  InputDigests inputs(batch);
  SweepResults results(out, plan, inputs);
  if (!slurm) gather_shards(results);
  if (arguments.has("--retry")) results.forget_incomplete();
  run_missing(batch, slurm, results);
  results.put_in_order();

  const std::vector<RankingRow> rows = results.rows();
  if (const auto csv = arguments.value("--csv")) write_file(*csv, sweep_csv(rows, best_per));
  print(sweep_text(rows, top, best_per));
  if (results.foreign_lines() > 0) {
    log_warning(fmt::format("{} also keeps {} of other sweeps or shards", out.string(),
                            counted(static_cast<int64_t>(results.foreign_lines()), "point")));
  }
  return arguments.has("--strict") && count_not_ok(rows) > 0 ? Status::Fault : Status::Ok;
}

}  // namespace

Command describe_sweep() {
  const Options own{
      {"--out", "FILE", "Add a JSON line for each point; those that it already has are not run again"},
      {"--csv", "FILE", "Write a row for each point"},
      {"--top", "N", "Show this many of the fastest points (default 10, or none with --best-per)"},
      {"--retry", "", "Run again the points that were incomplete"},
      {"--shard", "I/N", "Run only the Ith of N equal shares, counting from 1"},
      {"--slurm", "", "Run the points as a Slurm job array"},
      {"--slurm-tasks", "N", "The most tasks in the array (default 100)"},
      {"--sbatch", "NAME[=VALUE]", "A long option of sbatch without its dashes, such as time=30", "",
       /*repeats=*/true},
  };
  return {.name = "sweep",
          .operands = "TARGET... --out FILE",
          .summary = "Run many points unattended, resuming where it stopped",
          .least_operands = 1,
          .passes_arguments = true,
          .options = own + point_options(),
          .execute = sweep};
}

}  // namespace aicsim::cli
