// Finds a launch's critical path: the chain of instructions, across pipes and cores, that decides when the
// launch ends. Speeding up anything else saves no time. For example, if a flag takes 10 cycles to arrive:
//
//   #  pipe    instruction  issued  start  busy until  end
//   1  MTE2    DataCopy          5      5         105  155
//   2  MTE2    SetFlag          10    105         106  155  It may not end before 1.
//   3  VECTOR  WaitFlag         15    165         166  166  It stalls from 15 until the flag of 2 arrives.
//   4  VECTOR  Add              20    166         206  226
//   5  MTE3    DataCopy         25     25          85  135
//
// The Add ends last. It started when the WaitFlag left the pipe, the WaitFlag started when the flag arrived,
// the flag left when the first DataCopy ended, and that started as soon as it was issued. So the path is:
//
//   cycles      pipe    instruction  work  latency
//     0 to   5  SCALAR  (issues 1)      5        0
//     5 to 155  MTE2    DataCopy      100       50
//   155 to 166  VECTOR  WaitFlag        0       11
//   166 to 226  VECTOR  Add            40       20
//
// The stall of 3 is "critical", because the path goes through it. Instruction 5 is hidden behind the path.
//
// The path is built forwards, so no record of the run is searched. When an instruction starts, it takes over
// the path of whatever let it start: the instruction that ended its stall, or else its own issue or the
// previous instruction of its pipe, whichever came later.
//
// A core that polls GM takes over the path of the store that it waited for. The time from that store until
// scalar code has the value is the poll's latency.
//
// Not modelled: the time that an instruction loses to a unit flag or to a shared link to GM counts as its own
// work.
#pragma once

#include "analysis/summary/poll_waits.h"
#include "analysis/summary/scalar_path.h"
#include "machine/fast/ring.h"
#include "machine/observer.h"

namespace aicsim {

struct PathInterval {
  CoreId core{};
  Pipe pipe = Pipe::Scalar;
  Cycles from;
  Cycles to;
};

class CriticalPath final : public Observer {
 public:
  using Keep = PathTree::Keep;

  // `sites` must outlive the path.
  CriticalPath(const Product& product, const SiteTable& sites, Keep keep = Keep::Totals);

  Interests interests() const override { return interests_of<ScalarDelivery::InRuns>(this); }
  void on_launch_begin(const LaunchBegin& launch) override;
  void on_block_begin(const BlockEvent& block) override;
  void on_scalar_work(const ScalarWork& work) override;
  void on_scalar_access(const ScalarAccess& scalar) override;
  void on_scalar_run(const ScalarAccess& /*accesses*/) override {}  // A run stays in UB, and is no poll.
  void on_stall(const Stall& stall) override { add_stall(stall, 0); }
  void on_started(const Started& started) override;
  void on_scheduled(const Scheduled& scheduled) override;
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

  // As on_stall, but the stall's segment has this tag in its key. Memory grows with the number of tags.
  void add_stall(const Stall& stall, uint32_t tag);

  // The path of the launch that has just ended. The segments' lengths add up to the launch's cycles.
  [[nodiscard]] std::vector<PathSegment> segments() const { return tree_.segments_of(longest_); }
  // The same path as intervals in order of time. This needs Keep::Order.
  [[nodiscard]] std::vector<PathInterval> intervals() const;

  [[nodiscard]] size_t segments_in_memory() const { return tree_.size(); }

 private:
  struct Instruction {
    CandidatePath path_to_start;
    uint64_t sequence = 0;
    Cycles work;
    Cycles end;  // kNever until the instruction is scheduled
    SiteId site = SiteId::Unknown;
  };

  struct alignas(64) PipePaths {
    Ring<Instruction> recent;  // the latest instruction, and the earlier ones that may still release a stall
    // The path to the end of the latest stall. The stalled instruction copies it at once, so compact() need
    // not keep it valid.
    CandidatePath after_stall;
    Cycles longest_signal;  // the longest time that a flag from this pipe can take to arrive
  };

  struct CorePaths {
    ScalarPath scalar;
    PerPipe<PipePaths> pipes;
    std::vector<PollWaits::Read> fetches;  // polls by instructions, whose values scalar code has yet to get
    bool has_polled_uncached = false;      // Such a poll gives scalar code its value with no further access.
  };

  Instruction& start(const InstrRef& ref, Cycles issued, Cycles at);
  void note_gm_access(const Scheduled& scheduled, const Access& access);
  void look_at_fetches(CoreId core);
  void cross_poll(CoreId core, const PollWaits::Read& read);
  CandidatePath path_to_release(const Stall& stall);
  CandidatePath path_to_end(CoreId core, Pipe pipe, uint32_t index);
  CandidatePath padded(const CandidatePath& path, CoreId core, Cycles until);
  void forget_old_instructions(PipePaths& pipe) const;
  void compact();

  const SiteTable& sites_;
  Keep keep_;
  size_t core_count_;
  Cycles flag_latency_;
  Cycles cross_core_latency_;  // the longest time that a signal between cores can take
  Cycles horizon_;             // Every instruction that starts before this time has been announced.
  PathTree tree_;
  std::vector<CorePaths> cores_;
  PollWaits polls_;
  CandidatePath longest_;  // the path to the latest end of a block so far
};

}  // namespace aicsim
