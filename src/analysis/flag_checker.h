// Holds a kernel to the rules of flags: within a core, sets and waits alternate in program order, and when
// the kernel ends no flag, unit flag or cross-core counter is left up for the next one.
#pragma once

#include <map>
#include <memory>

#include "analysis/check_context.h"
#include "machine/unit_flags.h"

namespace aicsim {

class FlagChecker final : public Observer {
 public:
  explicit FlagChecker(CheckContext& context) : context_(context), balances_(context.topology.size()) {}

  void on_issued(const Issued& issued) override;
  void on_signals_met(const SignalsMet& signals) override;
  void on_executed(const Executed& executed) override;
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  struct Balance {
    int64_t unanswered = 0;  // sets less waits
    InstrRef last_set;
  };
  using Balances = PerFlag<Balance>;

  Balance& balance_of(CoreId core, const Flag& flag);
  void report_second_set(const Flag& flag, const InstrRef& set, const InstrRef& earlier);
  void follow(const Executed& executed);
  void add_leftover(const InstrRef& set, std::string_view what, std::string fix);

  CheckContext& context_;
  std::vector<std::unique_ptr<Balances>> balances_;            // by core
  std::map<std::pair<CoreId, uint64_t>, Balance> cross_core_;  // by the set that completed a signal
  std::map<CoreId, UnitFlags> unit_flags_;
  std::vector<Finding> leftovers_;  // they mean nothing if the launch is cut short
};

}  // namespace aicsim
