// Models the delays between a core's pipes and GM. A transfer waits for its turn at each line of L2, and is
// held back by the slowest of three things: the number of requests that its pipe may have in flight, the
// bandwidth of L2, and the bandwidth of HBM behind L2. Each bandwidth is a link that all the transfers in
// flight share. Not modelled: address translation, how addresses map to channels, and any unfairness between
// cores.
#pragma once

#include <optional>
#include <unordered_map>

#include "machine/events.h"
#include "machine/gm/l2_cache.h"
#include "machine/gm/shared_link.h"
#include "machine/timing/timing_model.h"

namespace aicsim {

class GmSystem {
 public:
  // L2 outlives a launch and has a clock of its own. `epoch` is the launch's cycle 0 on that clock.
  GmSystem(const Product& product, const TimingModel& timing_model, L2Cache& l2, Cycles epoch);

  // Adds the delays that the transfer meets to `timing`, and returns how many links it must still cross.
  int start_transfer(const InstrRef& transfer, const Accesses& accesses, Cycles now, Timing& timing);

  // Looks up in L2 a line that the scalar unit's data cache lacks. Returns how much longer that takes
  // than a hit on an idle line.
  Cycles scalar_miss_latency(CoreId core, const Access& access, Cycles now);

  // SIMT threads ask for one sector at a time, and their bytes then cross the links together.
  struct SectorTraffic {
    L2Cache::Outcome outcome;
    Bytes bytes;
  };
  // Returns when L2 has answered a request that leaves the core at `at`.
  Cycles request_sector(CoreId core, const Access& sector, Cycles at, SectorTraffic& traffic);
  // Adds atomics to a sector's queue, and returns when they are done.
  Cycles queue_atomics(int64_t sector, Cycles turn, Cycles now);
  int start_traffic(PipeId owner, const SectorTraffic& traffic, Cycles now) {
    return join_links(owner, traffic.outcome, traffic.bytes, now);
  }

  // Returns the next time at which a transfer finishes crossing a link, provided that no new one starts.
  [[nodiscard]] Cycles next_crossing() const { return std::min(l2_link_.next_end(), hbm_link_.next_end()); }
  // Ends the crossing that is due at next_crossing(), and returns the pipe whose transfer it was.
  PipeId finish_crossing() {
    return (l2_link_.next_end() == next_crossing() ? l2_link_ : hbm_link_).finish();
  }

  [[nodiscard]] GmLoad load() const { return {missed_, l2_link_.busy(), hbm_link_.busy()}; }

 private:
  // What a transfer may have in flight.
  struct Window {
    int64_t requests = 0;
    // ND to NZ gathers its data in a buffer. Each line in flight takes a slot there as long as a row, or as a
    // whole line if rows are longer, however little of that line a row needs.
    std::optional<int64_t> lines;
    Cycles round_trip;         // of a request that hits an idle line
    bool is_in_order = false;  // a request that waits for its line holds up those behind it

    // How many times over the given requests and lines fill the window.
    [[nodiscard]] double rounds(int64_t its_requests, int64_t its_lines) const;
  };

  [[nodiscard]] Window window_of(Pipe pipe, const Accesses& accesses, const Timing& timing) const;
  void send_requests(PipeId owner, const Window& window, const L2Cache::Outcome& outcome, Cycles now,
                     Timing& timing);
  int join_links(PipeId owner, const L2Cache::Outcome& outcome, Bytes traffic, Cycles now);

  const Product& product_;
  const TimingModel& timing_model_;
  L2Cache& l2_;
  Cycles epoch_;
  SharedLink l2_link_;
  SharedLink hbm_link_;
  Bytes missed_;  // the bytes that were read from HBM or written to it
  // By core and pipe: the cycle at which the pipe's latest request left, given its limit on requests in
  // flight.
  std::vector<PerPipe<double>> requests_sent_;
  std::unordered_map<int64_t, Cycles> atomics_done_;  // by the first sector of a queue
};

}  // namespace aicsim
