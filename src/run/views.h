// The optional views of a run: the HTML page, the profiler's CSV files and the progress line.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "io/memory_file.h"
#include "report/trace/slice_filter.h"

namespace aicsim {

class Device;
struct BuiltPlugin;

// Says which views are wanted. It is called before the program runs, as RunRequest::make_observers, and
// returns an Observer for each view, which receives the events of every launch.
struct Views {
  struct Page {
    const MemoryFile* recording =
        nullptr;  // The simulating child process logs events here; its parent builds the page.
    TraceSelection selection;
  };
  struct Profile {
    std::filesystem::path folder;
    int most_launches = 0;
  };

  std::optional<Page> page;
  std::optional<Profile> profile;
  bool shows_progress = false;  // The progress line goes to standard error.

  std::vector<std::unique_ptr<Observer>> operator()(Device& device, const BuiltPlugin& built) const;
};

}  // namespace aicsim
