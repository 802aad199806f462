// Checks that within a core a flag's sets and waits alternate in program order, and that a kernel does not
// end with a flag, a unit flag or a cross-core counter still set, which would upset the next kernel.
//
// The manual leaves a second set undefined, and says that a barrier on all pipes after it hangs. Yet shipped
// kernels set a flag twice and then wait twice. Both fit a second set that holds its pipe until the first
// wait, so it is an error only if something may wait for that pipe first.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "analysis/check_context.h"
#include "machine/sync/unit_flags.h"

namespace aicsim {

class FlagChecker final : public Observer {
 public:
  explicit FlagChecker(CheckContext& context) : context_(context), balances_(context.topology.size()) {}

  Interests interests() const override { return interests_of(this); }

  void on_issued(const Issued& issued) override {
    if (!second_sets_.empty()) settle_second_sets(issued);
    if (const auto* wait = std::get_if<WaitFlag>(&issued.instr))
      --balance_of(issued.ref.core, wait->flag).unanswered;
    const auto* set = std::get_if<SetFlag>(&issued.instr);
    if (set == nullptr) return;
    Balance& balance = balance_of(issued.ref.core, set->flag);
    if (++balance.unanswered > 1) {
      const SecondSet second{set->flag, issued.ref, balance.last_set};
      if (balance.unanswered > 2 || set->flag.from == Pipe::Scalar)
        report(second, Severity::Error);
      else
        second_sets_.push_back(second);
    }
    balance.last_set = issued.ref;
  }

  void on_signals_met(const SignalsMet& signals) override {
    const InstrRef& last = signals.sets.back();
    cross_core_[{last.core, last.sequence}] = {static_cast<int64_t>(signals.waiters), last};
  }

  void on_executed(const Executed& executed) override {
    const bool may_use_unit_flags = executed.ref.pipe == Pipe::Cube || executed.ref.pipe == Pipe::Fixpipe;
    if (may_use_unit_flags && traits_of(executed.instr).unit_flag == UnitFlag::Flip)
      unit_flags_[executed.ref.core].flip({executed.ref}, executed.accesses);
    if (!executed.signal || cross_core_.empty()) return;
    const auto found = cross_core_.find({executed.signal->set.core, executed.signal->set.sequence});
    if (found != cross_core_.end() && --found->second.unanswered == 0) cross_core_.erase(found);
  }

  void on_block_end(const BlockEvent& block) override {
    std::erase_if(second_sets_, [&](const SecondSet& second) {
      if (second.set.core == block.core) report(second, Severity::Error);
      return second.set.core == block.core;
    });
    if (const auto unit_flags = unit_flags_.extract(block.core)) {
      if (const std::optional<InstrRef> mmad = unit_flags.mapped().undrained()) {
        add_leftover(*mmad, "a unit flag of this Mmad's result",
                     "read all of the result with a Fixpipe whose unitFlag is 3");
      }
    }
    const std::unique_ptr<Balances> balances = std::move(balances_[index_of(block.core)]);
    if (!balances) return;
    for (const Pipe from : kPipes) {
      for (const Pipe to : kPipes) {
        for (uint8_t id = 0; id < kFlagIds; ++id) {
          const Flag flag{from, to, id};
          const Balance& balance = (*balances)[flag];
          if (balance.unanswered <= 0) continue;
          add_leftover(balance.last_set, "flag " + to_string(flag), "wait for it before the kernel ends");
        }
      }
    }
  }

  void on_launch_end(const LaunchEnd& launch) override {
    for (const SecondSet& second : std::exchange(second_sets_, {})) report(second, Severity::Error);
    for (const auto& [key, balance] : cross_core_) {
      add_leftover(balance.last_set, "this cross-core flag",
                   "give every set a wait on each core that it reaches");
    }
    if (launch.finished) {
      for (Finding& leftover : leftovers_) context_.findings.add(std::move(leftover));
    }
    leftovers_.clear();
    cross_core_.clear();
  }

 private:
  struct Balance {
    int64_t unanswered = 0;  // This is the number of sets minus the number of waits.
    InstrRef last_set;
  };
  using Balances = PerFlag<Balance>;
  struct SecondSet {
    Flag flag;
    InstrRef set;
    InstrRef earlier;
  };

  Balance& balance_of(CoreId core, const Flag& flag) {
    std::unique_ptr<Balances>& balances = balances_[index_of(core)];
    if (!balances) balances = std::make_unique<Balances>();
    return (*balances)[flag];
  }

  static bool may_wait_for(const Instr& instr, Pipe pipe) {
    if (const auto* wait = std::get_if<WaitFlag>(&instr)) return wait->flag.from == pipe;
    if (const auto* barrier = std::get_if<Barrier>(&instr)) return !barrier->only;
    const InstrRole role = traits_of(instr).role;
    return role == InstrRole::SignalWait || role == InstrRole::Lock;
  }

  [[gnu::noinline]] void settle_second_sets(const Issued& issued) {
    const auto* wait = std::get_if<WaitFlag>(&issued.instr);
    std::erase_if(second_sets_, [&](const SecondSet& second) {
      if (second.set.core != issued.ref.core || !may_wait_for(issued.instr, second.flag.from)) return false;
      report(second, wait != nullptr && wait->flag == second.flag ? Severity::Warning : Severity::Error);
      return true;
    });
  }

  [[gnu::noinline]] void report(const SecondSet& second, Severity severity) {
    context_.findings.add(
        {.severity = severity,
         .kind = FindingKind::SyncMisuse,
         .message =
             fmt::format("flag {} is set twice with no wait between, which {}", to_string(second.flag),
                         severity == Severity::Error ? "can hang the core" : "the manual leaves undefined"),
         .fix = "wait for the flag before setting it again, or use another event id",
         .sites = {context_.place_of(second.set), context_.place_of(second.earlier, "the earlier set")}});
  }

  void add_leftover(const InstrRef& set, std::string_view what, std::string fix) {
    leftovers_.push_back(
        {.severity = Severity::Warning,
         .kind = FindingKind::LeftoverState,
         .message = fmt::format("{} is still set when the kernel ends, and would upset the next one", what),
         .fix = std::move(fix),
         .sites = {context_.place_of(set)}});
  }

  CheckContext& context_;
  std::vector<std::unique_ptr<Balances>> balances_;  // A core gets its table when it first uses a flag.
  // Cross-core signals that still lack a wait. The key is the core and sequence number of the last set sent.
  std::map<std::pair<CoreId, uint64_t>, Balance> cross_core_;
  std::vector<SecondSet> second_sets_;  // These have met neither their wait nor anything that could hang.
  std::map<CoreId, UnitFlags> unit_flags_;
  std::vector<Finding> leftovers_;  // These findings are dropped if a fault cuts the launch short.
};

}  // namespace aicsim
