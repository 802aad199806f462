#pragma once

#include <string>
#include <vector>

#include "machine/observer.h"

namespace aicsim::test {

// Announces events that a test makes up, as the machine would. A line stands for that line of `file`.
class EventScript {
 public:
  explicit EventScript(const std::string& file = "k.asc")
      : sites([file](const CallStack& stack) {
          return std::vector{SourceLine{file, static_cast<int>(stack[0])}};
        }) {
    product.name = "toy";
    product.soc = "Toy1";
    product.clock_mhz = 1250;
    product.cores = {.ai_cores = 2, .vectors_per_ai_core = 2};
  }

  // Another `caller` makes another site on the same line.
  InstrRef at(int core, Pipe pipe, uintptr_t line, uintptr_t caller = 0) {
    return {static_cast<CoreId>(core), pipe, sites.intern({line, caller})};
  }

  void begin_launch() {
    announce(&Observer::on_launch_begin, LaunchBegin{.index = launches_++, .kernel = "k", .blocks = 3});
  }
  void end_launch(int64_t cycles, double task_us) {
    announce(&Observer::on_launch_end, LaunchEnd{{cycles}, task_us});
  }
  void begin_block(int core, int64_t at) {
    announce(&Observer::on_block_begin, BlockEvent{.core = static_cast<CoreId>(core), .at = {at}});
  }
  void end_block(int core, int64_t at) {
    announce(&Observer::on_block_end, BlockEvent{.core = static_cast<CoreId>(core), .at = {at}});
  }
  void execute(const InstrRef& ref, int64_t start, int64_t busy_until, int64_t end,
               const Instr& instr = Barrier{}, const std::optional<Signal>& signal = {},
               std::optional<int64_t> issued = {}) {
    announce(&Observer::on_scheduled,
             Scheduled{ref, instr, {}, {issued.value_or(start)}, {start}, {busy_until}, {end}, signal});
  }
  void work(const InstrRef& ref, int64_t from, int64_t to) {
    announce(&Observer::on_scalar_work, ScalarWork{ref.core, ref.site, {from}, {to}});
  }
  void stall(const InstrRef& waiter, StallCause cause, int64_t from, int64_t to,
             const std::optional<InstrRef>& released_by) {
    announce(&Observer::on_stall, Stall{waiter, cause, {from}, {to}, released_by});
  }

  Product product;
  SiteTable sites;
  std::vector<Observer*> observers;

 private:
  template <class Event>
  void announce(void (Observer::*hook)(const Event&), const Event& event) {
    for (Observer* observer : observers) (observer->*hook)(event);
  }

  int launches_ = 0;
};

}  // namespace aicsim::test
