// Runs a sweep as a Slurm job array. Each task does some of the sweep's runs (points), and writes to a file
// of its own, because appends from several machines to one file are not safe on NFS. The tasks' files and
// logs lie in the folder RESULTS.shards until all are gathered.
//
// The job's name is made from the results' path, so a later sweep finds a job that an earlier one left
// running, without needing a file that a kill could lose. Only sbatch, squeue, scancel and scontrol are used.
#pragma once

#include <functional>

#include "batch/sweep/results.h"

namespace aicsim {

struct SlurmRequest {
  std::vector<std::string> task_words;  // the arguments after "aicsim sweep --shard I/N --out FILE"
  // Whether the user gave --jobs. If not, a task runs as many points at once as it has CPUs.
  bool sets_jobs = false;
  std::vector<std::string> sbatch_options;
  size_t most_tasks = 0;
};

// Returns the paths that a sweep into `results` writes: that file and its .shards folder. If `results` is one
// task's file in a .shards folder, returns that folder and the whole sweep's results file.
std::vector<std::filesystem::path> sweep_outputs(const std::filesystem::path& results);

// Adds the results that the tasks have written. The tasks must have ended.
void gather_shards(SweepResults& results, SweepResults::Lines lines = SweepResults::Lines::Checked);

// Runs the missing points on the cluster. `on_progress` is called now and then with the number of points that
// have a result. SIGINT and SIGTERM cancel the job. Throws Incomplete if results are missing at its end.
void run_on_slurm(const SlurmRequest& request, SweepResults& results,
                  const std::function<void(size_t)>& on_progress);

}  // namespace aicsim
