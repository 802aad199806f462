// Gives a thread block its cycles. The host runs a warp as far as it can before it turns to the next, whereas
// the chip interleaves them. So each warp's steps are listed first, and then replayed in the order of time.
//
//   - A warp belongs to one scheduler, which issues one operation at a time. One warp alone is slower than
//     that, since each operation waits for the one before it.
//   - All warps share one load/store unit. An access holds it for a turn at each sector of GM, or for each
//   pass
//     through UB's banks.
//   - A warp goes on past a load, and stalls only where its code uses a loaded value.
//   - The data cache keeps sectors. Misses and stores go on to L2, through a port that takes them one by one.
//   - Atomics on a sector of GM take turns with those of all other cores.
//
// Not modelled: registers that spill to the stack, the instruction cache, and the time of a branch's shorter
// side if neither side touches memory.
#pragma once

#include <vector>

#include "machine/gm/gm_system.h"
#include "machine/simt/request_shape.h"

namespace aicsim {

// The operations of a warp's own code between two steps, as the compiler pass counts them.
struct ThreadOps {
  int64_t simple = 0;
  int64_t slow = 0;  // Divisions, square roots and calls such as expf.
};

// A core's SIMT data cache. It keeps tags only, four to a set.
class SectorCache {
 public:
  void reset(Bytes size);
  // Returns when the sector is there, which may be in the future, or null if the cache lacks it.
  [[nodiscard]] const Cycles* find(int64_t sector);
  void add(int64_t sector, Cycles arrives);

 private:
  struct Way {
    int64_t sector = -1;
    Cycles arrives;
  };
  using Set = std::array<Way, 4>;  // The most recently used way comes first.

  std::vector<Set> sets_;
};

class WarpTimer {
 public:
  WarpTimer(const Product& product, GmSystem& gm, CoreId core) : product_(product), gm_(gm), core_(core) {}

  void begin_block(const BlockShape& shape, Cycles now);
  // Holds every warp back until `now`, when a block that had paused goes on.
  void resume(Cycles now);
  void add(const WarpStep& step, ThreadOps ops, const RequestShape& request);
  // Makes the warps wait for one another.
  void meet(int first_warp, int warps);
  // Times all the steps so far, and returns when the last of them is over.
  Cycles settle();
  // Returns the time that a warp has reached.
  Cycles time_of(int warp);
  // Hands the bytes moved since resume() to the links that all cores share, and returns how many links.
  int start_traffic();

 private:
  struct Step {
    WarpOp op = WarpOp::Load;
    uint8_t flags = 0;
    uint8_t turns = 0;  // Those of an atomic at each sector.
    uint32_t bank_passes = 0;
    uint32_t sectors = 0;
    float issue = 0;  // The cycles for which the step and the code before it hold the scheduler.
    float alone = 0;  // The cycles that they take with nothing in their way.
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

  void replay();
  void take_step(Warp& warp, double& scheduler_free);
  double serve_sector(const Step& step, int64_t sector, double at);

  const Product& product_;
  GmSystem& gm_;
  CoreId core_;
  Cycles resumed_;
  std::vector<Warp> warps_;
  std::vector<double> schedulers_free_;
  double unit_free_ = 0;  // of the load/store unit
  double port_free_ = 0;  // of the port to L2
  SectorCache cache_;
  Bytes cache_size_;
  GmSystem::SectorTraffic traffic_;
};

}  // namespace aicsim
