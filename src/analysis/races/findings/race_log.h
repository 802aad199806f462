// Turns races into findings: one for each missing synchronisation, however many lines and loop passes it
// affects.
//   add.asc:52: error: VADD reads bytes 0 to 255 of 'inQueue' in UB, and nothing orders that after COPY_IN
//   writing them
#pragma once

#include <map>
#include <set>

#include "analysis/check_context.h"
#include "analysis/races/findings/race_fix.h"

namespace aicsim {

class RaceLog {
 public:
  RaceLog(CheckContext& context, const ProgramLog& program, const Polls& polls)
      : context_(context), program_(program), polls_(polls), held_(context.topology.size()) {}

  // A core's first race between two lines is held for 512 instructions, to gather others with the same cause.
  // Findings are made only at the launch's end, because a later race between the same lines may be worse, or
  // may show that the read is a poll, which waits in a loop for another block's store.
  void add(Race race);
  void on_executed(const InstrRef& ref) {
    const std::vector<Race>& held = held_[index_of(ref.core)];
    if (!held.empty() && ref.sequence > held.front().later.by.sequence + ProgramLog::kWindow)
      diagnose_held(ref.core);
  }
  void begin_launch();
  void end_block(CoreId core);
  void end_launch(bool finished);

 private:
  // Races with equal keys are counted as one. Within a block, `one` is the source location that comes first
  // in the program. Between blocks, `one` is the location of the read, if there is a read.
  struct Key {
    SiteId one = SiteId::Unknown;
    SiteId other = SiteId::Unknown;
    bool is_directed = false;
    bool is_harmless = false;
    bool may_be_poll = false;

    auto operator<=>(const Key&) const = default;
  };

  struct Diagnosis {
    Finding finding;
    std::vector<InstrRef> reads;  // These reads may have got wrong data.
  };

  // A fix is open while the block of either racing access is running, because its text may still change.
  struct OpenFix {
    MissingOrder missing;
    FixText text;
    std::shared_ptr<Diagnosis> diagnosis;
  };

  struct Tally {
    std::set<CoreId> held_by;                    // These cores have held a race with this key.
    std::shared_ptr<const Diagnosis> diagnosis;  // The pointer is null until a held race has been diagnosed.
    uint64_t count = 0;
  };

  // A cause is one missing order, with all the races that its fix would end.
  struct Cause {
    MissingOrder missing;
    std::vector<std::pair<const Race*, MissingOrder>> races;
  };

  void diagnose_held(CoreId core);
  static Key key_of(const Race& race);
  [[nodiscard]] std::vector<Cause> causes_of(const std::vector<Race>& races) const;
  [[nodiscard]] std::shared_ptr<Diagnosis> error_behind(const Cause& cause) const;
  Diagnosis describe(const Cause& cause);
  void report(const Key& key, const Tally& tally);
  void note_poll(const Key& key, const Tally& tally);

  CheckContext& context_;
  const ProgramLog& program_;
  const Polls& polls_;
  std::vector<std::vector<Race>> held_;  // A race is held by the core of its later access.
  std::map<Key, Tally> tallies_;
  std::vector<OpenFix> open_fixes_;
  // The first finding for each pair of lines is kept from one launch to the next.
  std::map<std::pair<SourceLine, SourceLine>, std::shared_ptr<const Diagnosis>> reported_;
  std::set<SourceLine> racing_reads_;
  // This is the launch's first racing read by scalar code, whose junk may explain a wild address.
  std::optional<SourceLine> racing_scalar_read_;
};

}  // namespace aicsim
