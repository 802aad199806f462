// Reads the counters that the compiler pass plants in a kernel's own code. The pass cuts that code into
// straight runs of basic blocks, and lists the operations in each run. A counter counts the run's passes,
// which are the times that it executes.
#pragma once

#include <optional>
#include <span>

#include "isa/scalar_ops.h"

// The planted code counts only where this is true, which is on the thread that runs a launch. Host code may
// share a function with a kernel, and may run that function on another thread at the same time.
extern "C" constinit thread_local bool __aicsim_runs_cores;
// The planted code adds each scalar operation to this total, by class.
extern "C" constinit thread_local aicsim::ScalarOps __aicsim_scalar_ops;

namespace aicsim {

class Symbolizer;

// The counters of one loaded plugin.
class ScalarCounters {
 public:
  struct Source {
    std::span<int64_t> passes;           // One counter for each run of blocks.
    std::span<const ScalarOpRow> rows;   // What one pass through a run does at one line.
    std::span<const char* const> paths;  // The full paths of the files that the rows refer to.
    std::vector<std::string> files;  // Those paths as the user spelt them, once a profile has needed them.
  };

  void add(Source source) { sources_.push_back(std::move(source)); }
  void clear();
  // Returns the operations counted since clear(), or nothing if the plugin has no counters.
  std::optional<ScalarProfile> profile(const Symbolizer& symbolizer);

 private:
  std::vector<Source> sources_;
};

}  // namespace aicsim
