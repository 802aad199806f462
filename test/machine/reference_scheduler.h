// The chip's scheduling rules, stated as plainly as they can be: time advances one cycle at a time, nothing
// is cached, and nothing is worked out ahead. The real machine must give exactly the same times.
//
// It shares the machine's formulas for a single instruction's time and its models of GM, the data cache and
// the cross-core counters, which have tests of their own. It leaves out faults, and the 950's register loops.
#pragma once

#include <map>
#include <set>
#include <variant>
#include <vector>

#include "machine/events.h"
#include "product/product.h"

namespace aicsim::test {

// What a kernel does: it issues an instruction, computes for some cycles, or calls GetValue or SetValue.
using KernelStep = std::variant<Instr, Cycles, Access>;

struct ScriptedLaunch {
  KernelKind kind = KernelKind::Mix;
  bool auto_sync = true;
  std::vector<std::vector<std::vector<KernelStep>>> steps;  // by block, then by member of the block's team
};

// Everything about a launch that has a time, as lines of text, so that a difference is easy to read.
struct Timeline {
  std::set<std::string> times;            // of each instruction and each block's end
  std::map<std::string, int64_t> stalls;  // the first cycle of each, by its pipe, cause and last cycle
  std::vector<std::string> effects;       // the instructions that touch memory, in the order that they do
  bool is_deadlocked = false;

  void add_instruction(const Executed& done);
  void add_stall(const Stall& stall);
  void add_block_end(CoreId core, Cycles at);
};

Timeline run_on_reference(const Product& product, const ScriptedLaunch& launch);

}  // namespace aicsim::test
