// Finds races: two accesses to the same bytes, at least one of them a write, that nothing orders. It judges
// by order and not by time, so it finds a race even when this run's timing hid it. For each access:
//
//   1. AccessIndex (history/) gives the earlier accesses that conflict with it.
//   2. AccessOrder (order/) says which of those are not ordered before it.
//   3. Polls says which of those may be a loop waiting for a flag in GM.
//   4. HarmJudge and RaceLog (findings/) turn the races into findings, each with its severity and its fix.
#pragma once

#include "analysis/races/findings/harm_judge.h"
#include "analysis/races/history/access_index.h"
#include "analysis/races/polls.h"
#include "analysis/races/scalar_batch.h"

namespace aicsim {

class RaceChecker final : public Observer {
 public:
  // Without `is_defined`, all of GM counts as undefined at first, so fewer races are found harmless.
  explicit RaceChecker(CheckContext& context, HarmJudge::IsDefined is_defined = nullptr);

  [[nodiscard]] const HappensBefore& clocks() const { return order_.clocks(); }
  // Returns the writes to these bytes of GM that nothing orders before the scalar access about to be made.
  std::vector<AccessRecord> unordered_writes(const Access& bytes, const InstrRef& scalar);

  Interests interests() const override { return interests_of<ScalarDelivery::InRuns>(this); }
  void on_launch_begin(const LaunchBegin& launch) override;
  void on_block_begin(const BlockEvent& block) override;
  void on_issued(const Issued& issued) override;
  void on_ending(const Executed& executed) override;
  void on_executed(const Executed& executed) override;
  void on_signals_met(const SignalsMet& signals) override { order_.clocks().on_signals_met(signals); }
  void on_scalar_access(const ScalarAccess& scalar) override;
  bool accepts_run(const ScalarAccess& run) override;
  void on_scalar_run(const ScalarAccess& run) override;
  void on_cache_flush(const CacheFlush& flush) override;
  void on_warp_step(const WarpStep& step) override;
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  struct History {
    AccessIndex accesses;
    ValueHistory values;
  };

  struct CoreState {
    int32_t block = 0;
    PerSpace<std::unique_ptr<History>> on_chip;
    ScalarBatch scalar_batch;
    bool polls_ub = false;             // Scalar code has polled UB in a launch that runs SIMT threads.
    std::optional<InstrRef> squeezer;  // The last vector function that used the AR register.
  };

  // Most accesses are checked before they take effect, but a scalar loop may be checked whole afterwards.
  // A store that is checked afterwards cannot be compared with the bytes that it replaced, as they are gone.
  enum class Checking : bool { Before, Afterwards };

  void check(AccessRecord&& record, Checking when = Checking::Before);
  void follow_register(const AccessRecord& record);
  [[nodiscard]] bool hides(const AccessRecord& later, const AccessRecord& earlier) const;
  Keep compare(const AccessRecord& earlier, AccessRecord& later, std::vector<Race>& races);
  void check_instruction(const Executed& executed, const InstrTraits& traits);
  void check_accesses(const Executed& executed, const InstrTraits& traits, const Accesses& accesses);
  void take_scalar(const ScalarAccess& scalar, Checking when);
  void check_scalar(const ScalarAccess& scalar, Checking when);
  bool follows_all_conflicts(const AccessRecord& record, const Access& bytes);
  void flush_scalar_batch(CoreId core, Space space);

  // These are in analysis/simt/pipe_races.cpp.
  struct Threads;
  void check_thread_block(const Executed& executed);
  void check_against_threads(AccessRecord& record);
  [[nodiscard]] bool is_mailbox(const AccessRecord& one, const AccessRecord& other) const;
  void show_to_threads(const ScalarAccess& in_ub);
  void end_threads();

  [[nodiscard]] AccessRecord record_of(const InstrRef& ref, const Access& access,
                                       std::string_view actor = kScalarCode) const {
    return {access, ref, actor, cores_[index_of(ref.core)].block};
  }
  History& history_of(const AccessRecord& record);

  CheckContext& context_;
  AccessOrder order_;
  Polls polls_;
  ProgramLog program_;
  RaceLog log_;
  HarmJudge judge_;
  History gm_;
  uint64_t scalar_atomics_ = 0;  // The launch has made this many so far.
  std::vector<CoreState> cores_;
  std::shared_ptr<Threads> threads_;  // It is null until the launch runs a thread.
};

}  // namespace aicsim
