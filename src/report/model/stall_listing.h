// The values behind `aicsim stalls`: which part of a run to look at, and the stalls that were found there.
#pragma once

#include <algorithm>
#include <limits>
#include <map>

#include "analysis/summary/launch_summary.h"

namespace aicsim {

// Selects a part of a run. An empty list selects everything.
struct StallFilter {
  static constexpr Cycles kNoEnd{std::numeric_limits<int64_t>::max()};

  std::vector<std::string> cores;  // "core3.veccore1", or "core3" for all of that AI Core
  std::vector<Pipe> pipes;
  std::vector<StallCause> causes;
  std::optional<int64_t> launch;
  Cycles from;  // Only the part of a stall that lies in [from, to) counts.
  Cycles to = kNoEnd;

  [[nodiscard]] bool keeps(std::string_view core) const {
    return lists(cores, core) || lists(cores, core.substr(0, core.find('.')));
  }
  [[nodiscard]] bool keeps(Pipe pipe) const { return lists(pipes, pipe); }
  [[nodiscard]] bool keeps(StallCause cause) const { return lists(causes, cause); }
  [[nodiscard]] bool keeps_launch(int64_t index) const { return launch.value_or(index) == index; }

  // A report sums over cores and time, so only a trace can be filtered by those.
  [[nodiscard]] bool needs_trace() const { return !cores.empty() || from != Cycles{} || to != kNoEnd; }
  [[nodiscard]] bool keeps_all() const {
    return !needs_trace() && pipes.empty() && causes.empty() && !launch;
  }

 private:
  static bool lists(const auto& list, const auto& item) {
    return list.empty() || std::find(list.begin(), list.end(), item) != list.end();
  }
};

struct StallListing {
  std::vector<StallTotal> totals;  // summed over launches, the costliest first
  std::string partial;             // why the trace holds only part of its run; empty if it holds all
  bool knows_critical = true;      // A trace that is old, or was cut off, lacks the critical cycles.
};

// When each pipe of each core was busy or stalled.
struct PipeTimeline {
  struct Span {
    Cycles from;
    Cycles to;
    std::optional<StallCause> cause;  // empty if the pipe is busy
  };
  struct Core {
    PerPipe<std::vector<Span>> lanes;
    Cycles end;
  };
  // Orders the names of cores so that core2 comes before core10.
  struct ByNumber {
    bool operator()(const std::string& left, const std::string& right) const {
      const auto digits = [](const std::string& name) { return std::min(name.find('.'), name.size()); };
      return digits(left) != digits(right) ? digits(left) < digits(right) : left < right;
    }
  };
  struct Launch {
    std::map<std::string, Core, ByNumber> cores;
    Cycles end;
  };

  void add(int64_t launch_index, const std::string& core_name, Pipe pipe, const Span& span) {
    Launch& launch = launches[launch_index];
    Core& core = launch.cores[core_name];
    core.lanes[pipe].push_back(span);
    core.end = std::max(core.end, span.to);
    launch.end = std::max(launch.end, span.to);
  }

  std::map<int64_t, Launch> launches;  // by their index in the run
};

}  // namespace aicsim
