#include "batch/sweep/slurm.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>

#include "io/files.h"
#include "io/held_signals.h"
#include "io/log.h"
#include "io/process.h"
#include "toolchain/cache.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// The pause between two calls of squeue grows by 1 s for every 20 s waited, up to 30 s.
constexpr time_t kLongestPauseSeconds = 30;
constexpr time_t kWaitedPerPause = 20;
// A busy controller times out now and then, so this many queries may fail in a row.
constexpr int kMostFailedQueries = 20;

constexpr const char* kShardsExtension = ".shards";

fs::path shard_folder(const fs::path& results) { return results.string() + kShardsExtension; }

std::string output_of_slurm(const std::vector<std::string>& words) {
  if (!find_program(words.front())) {
    throw Fault({.kind = FindingKind::Incomplete,
                 .message = fmt::format("--slurm: cannot find {} on PATH", words.front()),
                 .fix = "run on a Slurm login node; with another scheduler, give each task --shard I/N"});
  }
  const CommandResult result = run_command({words});
  if (result.status != 0) {
    throw Fault(FindingKind::Incomplete, "{} failed: {}", words.front(), boost::trim_copy(result.errors));
  }
  return boost::trim_copy(result.output);
}

// Returns the most tasks that an array may have. Slurm's max_array_tasks limits their number. MaxArraySize
// limits their indices, and so their number too, as our indices start at 0.
size_t largest_array() {
  const std::string configuration = output_of_slurm({"scontrol", "show", "config"});
  size_t most = std::numeric_limits<size_t>::max();
  for (const std::string_view key : {"MaxArraySize", "max_array_tasks"}) {
    const size_t digits = configuration.find_first_of("0123456789", configuration.find(key));
    if (digits != std::string::npos) most = std::min<size_t>(most, std::stoul(configuration.substr(digits)));
  }
  if (most == 0) throw Fault(FindingKind::Incomplete, "--slurm: this cluster allows no job arrays");
  return most;
}

std::string shell_word(const std::string& word) {
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

std::string task_script(const SlurmRequest& request, const fs::path& folder, size_t tasks) {
  std::string script = fmt::format(
      R"(#!/bin/sh
exec {} sweep --shard "$((SLURM_ARRAY_TASK_ID + 1))/{}" --out {}/"$SLURM_ARRAY_TASK_ID.jsonl"{})",
      shell_word(fs::read_symlink("/proc/self/exe")), tasks, shell_word(folder),
      request.sets_jobs ? "" : R"( --jobs "${SLURM_CPUS_PER_TASK:-1}")");
  for (const std::string& word : request.task_words) script += " " + shell_word(word);
  return script + "\n";
}

std::vector<fs::path> shard_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".jsonl") files.push_back(entry);
  }
  return files;
}

class ArrayJob {
 public:
  ArrayJob(SweepResults& results, const std::function<void(size_t)>& on_progress)
      : results_(results),
        on_progress_(on_progress),
        folder_(fs::absolute(shard_folder(results.path()))),
        name_("--name=aicsim-" + digest({fs::canonical(results.path())})) {}

  // Returns the job's ids if any of its tasks is pending or running, and otherwise an empty string.
  [[nodiscard]] std::string in_queue() const {
    return output_of_slurm({"squeue", "--me", "--all", "--noheader", "--format=%F", name_});
  }

  void submit(const SlurmRequest& request) const {
    const size_t tasks = std::min({results_.plan().size(), request.most_tasks, largest_array()});
    fs::remove_all(folder_);
    fs::create_directory(folder_);
    // Each task takes every `tasks`th run of the sweep. Only tasks with missing results are submitted, and
    // each one's file starts with the results that it already has, so it resumes like any other sweep.
    std::vector<size_t> unfinished;
    for (const size_t position : results_.missing()) unfinished.push_back(position % tasks);
    std::ranges::sort(unfinished);
    unfinished.erase(std::ranges::unique(unfinished).begin(), unfinished.end());
    for (const size_t task : unfinished) {
      results_.open_other(folder_ / fmt::format("{}.jsonl", task)).add_from(results_, {task, tasks});
    }
    write_file(folder_ / "task.sh", task_script(request, folder_, tasks));

    std::vector<std::string> words{"sbatch"};
    words.insert(words.end(), request.sbatch_options.begin(), request.sbatch_options.end());
    words.insert(words.end(), {"--parsable", boost::replace_first_copy(name_, "--", "--job-"),
                               fmt::format("--array={}", fmt::join(unfinished, ",")),
                               "--output=" + boost::replace_all_copy(folder_.string(), "%", "%%") + "/%a.log",
                               folder_ / "task.sh"});
    log_info(fmt::format("submitted job {} with {} tasks", output_of_slurm(words), unfinished.size()));
  }

  void wait(const HeldSignals& signals) {
    const size_t missing = results_.missing().size();
    const size_t at_start = count_new_lines();
    size_t lines = at_start;
    time_t waited = 0;
    for (int failures = 0; !has_ended(failures);) {
      const time_t pause = std::min(1 + waited / kWaitedPerPause, kLongestPauseSeconds);
      if (signals.came_within(pause)) {
        output_of_slurm({"scancel", "--me", name_});
        throw Fault(FindingKind::Incomplete, "the job was cancelled");
      }
      waited += pause;
      lines += count_new_lines();
      on_progress_(results_.plan().size() - missing + std::min(lines - at_start, missing));
    }
  }

 private:
  bool has_ended(int& failures) const {
    try {
      const bool ended = in_queue().empty();
      failures = 0;
      return ended;
    } catch (const Fault&) {
      if (++failures == kMostFailedQueries) throw;
      return false;
    }
  }

  size_t count_new_lines() {
    size_t lines = 0;
    for (const fs::path& file : shard_files(folder_)) {
      std::ifstream in(file, std::ios::binary);
      in.seekg(counted_bytes_[file]);
      for (std::string line; std::getline(in, line) && !in.eof(); ++lines)
        counted_bytes_[file] += std::ssize(line) + 1;
    }
    return lines;
  }

  SweepResults& results_;
  const std::function<void(size_t)>& on_progress_;
  fs::path folder_;
  std::string name_;  // the job's name as an option of squeue: "--name=..."
  std::map<fs::path, std::streamoff> counted_bytes_;
};

}  // namespace

std::vector<fs::path> sweep_outputs(const fs::path& results) {
  const fs::path folder = results.parent_path();
  if (folder.extension() == kShardsExtension) return {folder, fs::path(folder).replace_extension()};
  return {results, shard_folder(results)};
}

void gather_shards(SweepResults& results, SweepResults::Lines lines) {
  for (const fs::path& file : shard_files(shard_folder(results.path()))) {
    results.add_from(results.open_other(file, lines));
  }
}

void run_on_slurm(const SlurmRequest& request, SweepResults& results,
                  const std::function<void(size_t)>& on_progress) {
  const HeldSignals signals{SIGINT, SIGTERM};
  if (ArrayJob earlier(results, on_progress); !earlier.in_queue().empty()) {
    log_warning("waiting for the job that an earlier sweep submitted");
    earlier.wait(signals);
  }
  gather_shards(results);
  if (!results.missing().empty()) {
    ArrayJob job(results, on_progress);
    job.submit(request);
    job.wait(signals);
    gather_shards(results, SweepResults::Lines::Trusted);
  }
  const fs::path folder = shard_folder(results.path());
  if (const size_t missing = results.missing().size(); missing > 0) {
    throw Fault({.kind = FindingKind::Incomplete,
                 .message = fmt::format("the job ended with no result for {} of {} points", missing,
                                        results.plan().size()),
                 .fix = fmt::format("the tasks' logs are in {}; the same command submits the rest",
                                    folder.string())});
  }
  fs::remove_all(folder);
}

}  // namespace aicsim
