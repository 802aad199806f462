// Checks that the workspace of a call which synchronises cores through GM, such as the software SyncAll, was
// cleared. Fresh memory may hold zeros by luck, so the checker asks whether anything has written the slots
// that the call polls. A slot is 32 bytes, with a number in its first word.
#pragma once

#include "analysis/undefined/undefined_checker.h"

namespace aicsim {

class WorkspaceChecker final : public Observer {
 public:
  WorkspaceChecker(CheckContext& context, const UndefinedChecker& undefined)
      : context_(context), undefined_(undefined) {}

  Interests interests() const override { return interests_of(this); }

  // A kernel may leave each core to clear its own slot, so another core's slot may still be unwritten.
  // An unwritten slot is therefore reported only if the polling call goes on to store there, which shows that
  // the slot is this core's, or if all the polled slots are unwritten.
  void on_ending(const Executed& executed) override {
    const auto* transfer = std::get_if<Transfer>(&executed.instr);
    if (transfer == nullptr) return;
    if (transfer->is_poll) return on_poll(executed.ref, *transfer);
    const auto poll = polls_.find(executed.ref.core);
    if (poll != polls_.end() && poll->second.site == executed.ref.site && transfer->dst.space == Space::Gm &&
        std::ranges::count(poll->second.undefined_slots, transfer->dst.offset) > 0) {
      report(executed.ref);
    }
  }

  void on_launch_end(const LaunchEnd& /*launch*/) override { polls_.clear(); }

 private:
  struct Poll {
    SiteId site = SiteId::Unknown;
    std::vector<int64_t> undefined_slots;  // Each slot is given by its offset in GM.
  };

  void on_poll(const InstrRef& ref, const Transfer& fetch) {
    Poll poll{ref.site};
    for (Bytes at; at < fetch.burst; at += blocks(1)) {
      const Access number{AccessKind::Read, fetch.src + at, Bytes{sizeof(int32_t)}};
      if (!undefined_.is_defined(number)) poll.undefined_slots.push_back(number.start.offset);
    }
    polls_.erase(ref.core);
    if (blocks(std::ssize(poll.undefined_slots)) == fetch.burst) return report(ref);
    if (!poll.undefined_slots.empty()) polls_.emplace(ref.core, std::move(poll));
  }

  void report(const InstrRef& ref) {
    context_.findings.add(
        {.kind = FindingKind::Uninitialized,
         .message = "this call's workspace in GM must start as zeros, and nothing has written it",
         .fix = "clear the workspace before the launch, as with aclrtMemset",
         .sites = {context_.place_of(ref)}});
  }

  CheckContext& context_;
  const UndefinedChecker& undefined_;
  std::map<CoreId, Poll> polls_;  // A core has an entry if its latest poll met an undefined slot.
};

}  // namespace aicsim
