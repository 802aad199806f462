// Gives a thread block its cycles. The host runs a warp as far as it can before it turns to the next, whereas
// the chip interleaves them. So each warp's steps are listed first, and then replayed in the order of time.
//
//   - A warp belongs to one scheduler, which issues one operation at a time. One warp alone is slower than
//     that, since each operation waits for the one before it.
//   - All warps share one load/store unit. An access to UB holds it for each turn of the banks. An access to
//     GM holds it for a turn at each sector, for each 32-bit word of a lane.
//   - A lane moves at most 8 bytes at once, and no more than its type's alignment. A struct takes several
//     accesses.
//   - A warp goes on past a load, and stalls only where its code uses a loaded value. A barrier waits for
//     stores too.
//   - The data cache keeps the sectors of plain loads and stores. Misses come from L2 and all stores go to
//     it, each through a port that takes them one by one.
//   - Atomics on a sector of GM take turns with those of all other cores.
//
// Not modelled: registers that spill to the stack, the instruction cache, address translation, and the time
// of a branch's shorter side if neither side touches memory.
#pragma once

#include <unordered_map>
#include <vector>

#include "isa/simt/thread_ops.h"
#include "machine/gm/gm_system.h"
#include "machine/simt/request_shape.h"
#include "machine/simt/sector_cache.h"

namespace aicsim {

class WarpTimer {
 public:
  WarpTimer(const Product& product, GmSystem& gm, CoreId core) : product_(product), gm_(gm), core_(core) {}

  void begin_block(const BlockShape& shape, Cycles now);
  // Holds every warp back until `now`, when a block that had paused goes on.
  void resume(Cycles now);
  void add(const WarpStep& step, ThreadOps ops, const RequestShape& request);
  // Makes the warps wait for one another.
  void meet(int first_warp, int warps);
  // Times the steps that come before any that the `running` warps may yet add, and forgets them. That moves
  // no cycle, and keeps the lists of a long block short.
  void catch_up(WarpSet running);
  // Times all the steps so far, and returns when the last of them is over.
  Cycles settle();
  // Returns the time that a warp has reached, once it has also run `ops`.
  Cycles time_of(int warp, ThreadOps ops);
  // Hands the bytes moved since resume() to the links that all cores share, and returns how many links.
  int start_traffic();

 private:
  struct Step {
    WarpOp op = WarpOp::Load;
    uint8_t flags = 0;
    uint8_t turns = 0;            // Those of an atomic at each sector.
    bool has_slow_turns = false;  // They take `simt.atomic_with_result`.
    uint32_t sectors = 0;
    float operations = 0;  // The step's own and those of the code before it, all as simple ones.
    float unit = 0;        // The cycles for which the access holds the load/store unit.
    float port = 0;        // The cycles for which each sector holds a port, if it goes to L2.
  };
  struct Warp {
    std::vector<Step> steps;
    std::vector<int64_t> sectors;  // Those of all the steps, in order.
    size_t next_step = 0;
    size_t next_sector = 0;
    double ready = 0;
    double loads_arrive = 0;
    double stores_arrive = 0;
  };

  [[nodiscard]] double operations_in(ThreadOps ops) const;
  void add_access(const WarpStep& step, const RequestShape& request, Step& added);
  // Stops as soon as one of the `running` warps has no step left.
  void replay(WarpSet running = {});
  void take_step(Warp& warp, double& scheduler_free);
  double serve_sector(const Step& step, int64_t sector, double at);
  Cycles queue_atomics(const Step& step, int64_t sector, Cycles arrives);

  const Product& product_;
  GmSystem& gm_;
  CoreId core_;
  Cycles resumed_;
  std::vector<Warp> warps_;
  std::vector<double> schedulers_free_;
  double unit_free_ = 0;  // of the load/store unit
  double read_port_free_ = 0;
  double write_port_free_ = 0;
  std::unordered_map<int64_t, Cycles> next_atomics_;  // By sector: when this core may take its next turn.
  SectorCache cache_;
  Bytes cache_size_;
  GmSystem::SectorTraffic traffic_;
};

}  // namespace aicsim
