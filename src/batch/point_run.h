// Runs one point (one simulation) of a batch in a child process. The child works in a private mirror of the
// user's files, so points that write files do not disturb each other. What it prints goes to the log.
#pragma once

#include "batch/batch.h"
#include "io/files.h"
#include "io/memory_file.h"
#include "isolation/child_process.h"
#include "isolation/launch_channel.h"

namespace aicsim {

class PointRun {
 public:
  PointRun(const Batch& batch, const OwnFiles& own, BatchPoint point);

  // Returns a descriptor for poll(), which reports an event when the run has ended.
  [[nodiscard]] int descriptor() const { return process_.descriptor(); }

  // Takes the launches that the child has sent, and drops all but the last 16 MiB of its output. Call this
  // often, or a program that launches or prints without end would fill the memory.
  void drain();

  // Waits for the run to end, and returns the point with its report.
  FinishedPoint finish();

 private:
  void work(const Batch& batch, const OwnFiles& own) const;

  BatchPoint point_;
  TemporaryFolder scratch_;
  LaunchChannel launches_;
  MemoryFile outcome_;  // The child writes the rest of its report and the files that it used here, as JSON.
  MemoryFile output_;
  MemoryFile errors_;
  ChildProcess process_;
};

}  // namespace aicsim
