// The part of a vector core that runs SIMT threads. It takes each step that a warp is about to make, checks
// its bounds, announces it to the observers and times it.
//
// A thread block runs when it starts, and usually to its end, so its stores are seen a little early. Only a
// block whose threads all poll is paused, and then goes on at later turns of the vector pipe.
#pragma once

#include "machine/chip.h"
#include "machine/simt/footprint.h"
#include "machine/simt/warp_timer.h"

namespace aicsim {

class SimtUnit;

// The threads of one block, as code that can be paused.
class ThreadCode {
 public:
  enum class Stop : uint8_t {
    Ended,
    Waiting,  // Every thread that has not ended polls, or waits for one that does.
    Stuck,    // The same, and nothing has changed since the threads last stopped.
  };

  virtual ~ThreadCode() = default;

  [[nodiscard]] virtual const BlockShape& shape() const = 0;
  // Runs the threads as far as they can go. Throws the Fault that a thread met.
  virtual Stop run(SimtUnit& unit) = 0;
  // Is called when nothing on the chip has changed for a long time. Returns whether there is something left
  // to try, namely to let lanes go on that wait for a polling lane of their own warp.
  virtual bool try_to_go_on(SimtUnit& unit) = 0;
  [[nodiscard]] virtual Finding deadlock() const = 0;
};

// One lane's part of a load, a store or an atomic.
struct LaneAccess {
  const void* pointer = nullptr;
  const void* base = nullptr;  // The pointer from which the code derived it, which tells the buffer meant.
  uint64_t size = 0;
  uint64_t value = 0;
};

class SimtUnit {
 public:
  SimtUnit(Chip& chip, CoreMemory& memory, CoreId core)
      : chip_(chip), memory_(memory), core_(core), timer_(chip.product, chip.gm, core) {}

  // The vector pipe's side.
  struct Progress {
    Cycles until;
    int links = 0;  // How many links to GM the block's bytes must still cross.
    // Set once the block has ended, also by a fault.
    std::shared_ptr<const std::vector<Access>> footprint;
  };
  void begin(const InstrRef& ref, const ThreadBlock& block);
  Progress advance();
  [[nodiscard]] bool is_running() const { return code_ != nullptr; }
  [[nodiscard]] bool has_run() const { return footprint_.has_value(); }

  // The threads' side. `ops` is the warp's own code since its previous step.
  void access(WarpStep step, ThreadOps ops, std::span<const LaneAccess, kWarpLanes> lanes);
  void take(WarpStep step, ThreadOps ops);
  void charge(int warp, ThreadOps ops);
  void catch_up(WarpSet running) { timer_.catch_up(running); }
  // Tells the watch for deadlocks that the threads have changed memory.
  void note_progress() { chip_.spin_watch.on_progress(chip_.now()); }
  Cycles time_of(int warp, ThreadOps ops) { return timer_.time_of(warp, ops); }
  // Returns the finding with a thread's line as its first place.
  [[nodiscard]] Finding at(SiteId site, int thread, Finding finding) const;
  // The same with the line that issued the block.
  [[nodiscard]] Finding at(Finding finding) const { return chip_.at(ref_, std::move(finding)); }
  void report(Finding finding) { chip_.findings.add(std::move(finding)); }

 private:
  void announce(WarpStep& step);
  [[nodiscard]] std::optional<ByteRange> checked_hull(const WarpStep& step) const;
  void check_bounds(const WarpStep& step, const AccessRun& run, const LaneAccess& first);
  std::optional<Finding> check_lane(const Access& access, const void* base, int thread);
  [[nodiscard]] BufferId buffer_meant(const void* base, const Access& access) const;
  Cycles time_of_next_look(ThreadCode::Stop stop);

  Chip& chip_;
  CoreMemory& memory_;
  CoreId core_;
  WarpTimer timer_;
  InstrRef ref_;
  std::shared_ptr<ThreadCode> code_;
  std::optional<BlockFootprint> footprint_;
  std::vector<AccessRun> runs_;
  std::array<uint64_t, kWarpLanes> values_{};
  RequestShape request_;
  std::set<SiteId> overruns_;  // The lines whose overrun this core has reported.
  int64_t idle_looks_ = 0;     // How often the block has been stuck since anything on the chip changed.
  Cycles idle_since_;
};

}  // namespace aicsim
