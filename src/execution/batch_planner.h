// Finds an order for a batch of instructions that gives the same bytes as the order in which they ended, but
// keeps each core's instructions together. Cores share only GM, so the batch is split into phases within
// which no core writes bytes of GM that another core touches. For example:
//
//   ended:    0 cube Mmad    1 cube stores C0    2 cube Mmad    3 vector loads C0    4 vector Add
//   phase 0:  cube {0, 1, 2}
//   phase 1:  vector {3, 4}
//
// Phases must run one after another. The tasks of one phase may run in any order, or at the same time.
#pragma once

#include <span>
#include <vector>

#include "isa/address.h"
#include "memory/topology.h"

namespace aicsim {

class BatchPlanner {
 public:
  // A task lists instructions of one core, numbered from 0 in the order in which they were added.
  using Task = std::vector<size_t>;
  using Phase = std::vector<Task>;

  // Adds the next instruction, which must touch only GM and its own core's memories.
  void add(CoreId core, const Accesses& accesses);
  // Puts each instruction into the earliest phase that it can be in, and empties the planner.
  [[nodiscard]] std::vector<Phase> take_plan();

 private:
  // One access to GM, which lies from `begin` to just before `end`.
  struct GmUse {
    int64_t begin = 0;
    int64_t end = 0;
    int64_t row_length = 0;
    int64_t row_stride = 0;  // The stride is 0 for an access of a single row.
    size_t instruction = 0;
    bool writes = false;
    size_t region = 0;  // find_conflicts() gives uses that conflict the same region number.
  };

  std::vector<GmUse> find_conflicts();
  void for_each_conflict(std::span<GmUse> uses, auto visit) const;
  static std::vector<GmUse> columns_of(std::span<const GmUse> uses);

  std::vector<CoreId> cores_;  // The core of each instruction, in the order added.
  std::vector<GmUse> uses_;
};

}  // namespace aicsim
