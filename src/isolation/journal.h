// A report that a child process writes piece by piece, so that its parent has every piece that was known when
// the child died.
#pragma once

#include <sys/types.h>

#include "isolation/launch_channel.h"
#include "report/model/report.h"

namespace aicsim {

class Journal {
 public:
  // Makes the calling process the only writer. Entries from any process that it forks are dropped.
  void take_over();
  void clear() const;

  // `index` is the finding's position in the report. A later entry with the same index replaces this one.
  void add(const Finding& finding, size_t index) const;
  // A clue is a note that is shown only if the program fails. It replaces any earlier clue.
  void add_clue(const Finding& clue) const;
  void add(const LaunchSummary& launch) const;
  // Adds the advice for each launch so far, in the order of the launches.
  void add(const std::vector<std::optional<LaunchAdvice>>& advice) const;
  // Writes the last entry, which has the exit status and all findings again, with their final counts.
  void close(const Report& rest) const;

  // The parent calls this while the child runs, so that the launches do not pile up in memory.
  void take_launches(Report& report) const { launches_.receive(report.launches); }

  struct Ending {
    bool is_closed = false;  // False if the child died before it called close().
    std::optional<Finding> clue;
  };
  // Adds the findings, the exit status and the remaining launches to `report`, which has no findings yet.
  Ending read_into(Report& report) const;

 private:
  void write(char tag, const std::string& json) const;

  MemoryFile file_;
  LaunchChannel launches_;
  pid_t writer_ = 0;
};

}  // namespace aicsim
