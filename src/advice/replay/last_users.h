// Remembers which step last wrote each byte and which have read it since, to find what an access depends on.
#pragma once

#include <boost/container/small_vector.hpp>
#include <map>

#include "advice/replay/recording.h"
#include "analysis/interval_map.h"

namespace aicsim {

class LastUsers {
 public:
  struct Earlier {
    StepId step = kNoStep;
    DependenceKind kind = DependenceKind::Data;

    bool operator==(const Earlier&) const = default;
  };
  using Earliers = boost::container::small_vector<Earlier, 8>;

  LastUsers(const Topology& topology, const std::vector<Step>& steps) : topology_(topology), steps_(steps) {}

  // Adds to `found` the steps that the access must follow, each once.
  void find(CoreId core, const Access& access, Earliers& found);
  // Call this in the order in which accesses take effect.
  void note(StepId step, const Access& access);

  // How many separate ranges of GM have been noted, which measures the memory that this takes.
  [[nodiscard]] int64_t gm_ranges() const { return gm_ranges_; }

 private:
  struct Users {
    StepId writer = kNoStep;
    boost::container::small_vector<StepId, 2> readers;  // the latest of each pipe

    bool operator==(const Users&) const = default;
  };

  IntervalMap<Users>& users_in(CoreId core, Space space);

  const Topology& topology_;
  const std::vector<Step>& steps_;
  std::map<std::pair<CoreId, Space>, IntervalMap<Users>> spaces_;
  int64_t gm_ranges_ = 0;
};

}  // namespace aicsim
