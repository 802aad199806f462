#include "analysis/flag_checker.h"

namespace aicsim {

FlagChecker::Balance& FlagChecker::balance_of(CoreId core, const Flag& flag) {
  std::unique_ptr<Balances>& balances = balances_[index_of(core)];
  if (!balances) balances = std::make_unique<Balances>();
  return (*balances)[flag];
}

void FlagChecker::on_issued(const Issued& issued) {
  if (const auto* wait = std::get_if<WaitFlag>(&issued.instr))
    --balance_of(issued.ref.core, wait->flag).unanswered;
  const auto* set = std::get_if<SetFlag>(&issued.instr);
  if (set == nullptr) return;
  Balance& balance = balance_of(issued.ref.core, set->flag);
  if (++balance.unanswered > 1) report_second_set(set->flag, issued.ref, balance.last_set);
  balance.last_set = issued.ref;
}

[[gnu::noinline]] void FlagChecker::report_second_set(const Flag& flag, const InstrRef& set,
                                                      const InstrRef& earlier) {
  context_.findings.add(
      {.kind = FindingKind::SyncMisuse,
       .message =
           fmt::format("flag {} is set twice with no wait between, which can hang the core", to_string(flag)),
       .fix = "wait for the flag before setting it again, or use another event id",
       .sites = {context_.place_of(set), context_.place_of(earlier, "the earlier set")}});
}

void FlagChecker::on_signals_met(const SignalsMet& signals) {
  const InstrRef& last = signals.sets.back();
  cross_core_[{last.core, last.sequence}] = {static_cast<int64_t>(signals.waiters), last};
}

void FlagChecker::on_executed(const Executed& executed) {
  if (executed.ref.pipe == Pipe::Cube || executed.ref.pipe == Pipe::Fixpipe || !cross_core_.empty())
    follow(executed);
}

[[gnu::noinline]] void FlagChecker::follow(const Executed& executed) {
  if (unit_flag_of(executed.instr) == UnitFlag::Flip) {
    unit_flags_[executed.ref.core].flip({executed.ref}, executed.accesses);
  }
  if (!executed.signal || cross_core_.empty()) return;
  const auto found = cross_core_.find({executed.signal->set.core, executed.signal->set.sequence});
  if (found != cross_core_.end() && --found->second.unanswered == 0) cross_core_.erase(found);
}

void FlagChecker::on_block_end(const BlockEvent& block) {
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

void FlagChecker::on_launch_end(const LaunchEnd& launch) {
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

void FlagChecker::add_leftover(const InstrRef& set, std::string_view what, std::string fix) {
  leftovers_.push_back(
      {.severity = Severity::Warning,
       .kind = FindingKind::LeftoverState,
       .message = fmt::format("{} is still set when the kernel ends, and would upset the next one", what),
       .fix = std::move(fix),
       .sites = {context_.place_of(set)}});
}

}  // namespace aicsim
