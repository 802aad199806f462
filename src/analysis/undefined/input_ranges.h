// Checks the inputs of high-level calls against the ranges in the vendor's manual, such as 1 and up for
// Acosh.
//
// A kernel may run Acosh over a row's padding of zeros and then drop those results. So where a call works
// element by element, the results of inputs out of range are only marked as undefined, and the warning comes
// if one of them is used. A call that starts with no input in range is reported at once.
#pragma once

#include <deque>

#include "analysis/undefined/origins.h"
#include "isa/expected_values.h"

namespace aicsim {

class InputRanges {
 public:
  InputRanges(CheckContext& context, Shadow& shadow, Origins& origins)
      : context_(context), shadow_(shadow), origins_(origins), pending_(context.topology.size()) {}

  void expect(const Expectation& expectation);
  void forget(CoreId core) { pending_[index_of(core)].clear(); }
  [[nodiscard]] bool watches(const InstrRef& ref) const {
    return ref.pipe == Pipe::Vector && !pending_[index_of(ref.core)].empty();
  }

  // Call these two before and after the shadow (which marks undefined bytes) is updated for an instruction
  // that `watches` accepts. `ub` is the offset in the shadow at which the core's UB starts.
  void check_inputs(const InstrRef& ref, int64_t ub);
  void mark_results(const InstrRef& ref);

 private:
  // Holds a call from when it announces its range until its last instruction has ended.
  struct PendingCall {
    InstrRef first;  // This is the call's first instruction.
    ExpectedValues values;
    bool is_checked = false;
    std::vector<Shadow::Range> invalid = {};  // These bytes are the results of inputs out of range.
    Mark mark = Mark::Defined;
  };

  void check(PendingCall& call, int64_t ub);

  CheckContext& context_;
  Shadow& shadow_;
  Origins& origins_;
  std::vector<std::deque<PendingCall>> pending_;  // Each core has its own queue.
};

}  // namespace aicsim
