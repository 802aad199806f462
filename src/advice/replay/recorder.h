// Watches a launch and makes its RecordedLaunch.
#pragma once

#include <map>

#include "advice/replay/last_users.h"
#include "machine/observer.h"

namespace aicsim {

class LaunchRecorder final : public Observer {
 public:
  // RecordedLaunch stops at `most_steps`, which bounds the memory that it takes and the time of a replay.
  explicit LaunchRecorder(const Product& product, size_t most_steps = 1'000'000);

  Interests interests() const override { return interests_of<ScalarDelivery::InRuns>(this); }
  void on_block_begin(const BlockEvent& block) override;
  void on_block_end(const BlockEvent& block) override;
  void on_scalar_work(const ScalarWork& work) override;
  void on_scalar_access(const ScalarAccess& scalar) override;
  void on_scalar_run(const ScalarAccess& scalar) override { on_scalar_access(scalar); }
  void on_stall(const Stall& stall) override;
  void on_issued(const Issued& issued) override;
  void on_executed(const Executed& executed) override;
  void on_signals_met(const SignalsMet& signals) override;

  // Call this once, after the launch.
  [[nodiscard]] RecordedLaunch take();

 private:
  struct CoreState {
    Cycles clock;
    Cycles unrecorded;  // scalar work that no step holds yet
    SiteId unrecorded_site = SiteId::Unknown;
    std::vector<StepId> instructions;  // by sequence number, less 1
    StepId open_access = kNoStep;      // the latest step, if it is an access that later ones may join
    LastUsers::Earliers followed;      // what that step already depends on
    PerPipe<StepId> read_from;         // for each pipe, its latest step whose result scalar code has read
  };

  // The loads of one call on one core. aicsim cannot see whether their addresses are computed from values
  // that scalar code has read. It assumes that they are, unless most advance by a stride that has been seen.
  struct LoadPattern {
    std::optional<int64_t> address;
    std::vector<int64_t> strides;  // the latest few that differ
    int64_t repeated_strides = 0;
    int64_t new_strides = 0;
    std::vector<std::pair<StepId, StepId>> on_reads;  // what it depends on, if it is irregular

    void advance_to(int64_t next);
    [[nodiscard]] bool is_regular() const {
      return repeated_strides >= std::max<int64_t>(new_strides - 1, 1);
    }
  };

  struct Meeting {
    std::vector<StepId> sets;
    Cycles latency;
  };

  bool has_room();
  StepId add_step(const Step& step);
  void add_scalar_work(CoreId core, StepKind kind);
  void open_access(const InstrRef& ref);
  void note_load(StepId load, const Instr& instr);
  void follow_signal(StepId wait, const InstrRef& set);
  void depend(StepId from, StepId to, DependenceKind kind);
  [[nodiscard]] StepId step_of(const InstrRef& ref) const;

  const SyncFigures& sync_;
  Topology topology_;
  size_t most_steps_;
  RecordedLaunch recording_;
  LastUsers last_users_{topology_, recording_.steps};
  std::vector<CoreState> cores_;
  std::map<std::pair<CoreId, SiteId>, LoadPattern> patterns_;
  std::map<StepId, Meeting> meetings_;  // by the last of the sets
};

}  // namespace aicsim
