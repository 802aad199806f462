// For each flag of one core, the sets that no wait has taken yet, oldest first. There may be several, because
// a pipe can set a flag again before the other pipe reaches its first wait.
#pragma once

#include "machine/events.h"
#include "machine/fast/ring.h"

namespace aicsim {

class FlagSets {
 public:
  Ring<Signal>& of(const Flag& flag) {
    std::unique_ptr<ById>& by_id = pairs_[flag.from][flag.to];
    if (!by_id) [[unlikely]]
      by_id = std::make_unique<ById>();
    return (*by_id)[flag.id];
  }

  [[nodiscard]] uint32_t count(const Flag& flag) const {
    const std::unique_ptr<ById>& by_id = pairs_[flag.from][flag.to];
    return by_id ? (*by_id)[flag.id].size() : 0;
  }

 private:
  using ById = std::array<Ring<Signal>, kFlagIds>;

  // A kernel uses few of the pairs of pipes, so a pair's queues are made on first use.
  PerPipe<PerPipe<std::unique_ptr<ById>>> pairs_;
};

}  // namespace aicsim
