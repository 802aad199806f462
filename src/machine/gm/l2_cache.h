// The L2 cache that all cores share. It keeps tags only, so it says what an access costs, and the bytes
// always come from GM. It is write-back, and keeps its contents between launches; the host's copies go around
// it. Its organisation is not public: it is taken as fully associative, and evicts by the clock algorithm.
//
// A line serves one request at a time, for `l2.turn_cycles`, whichever core or pipe it comes from. Different
// lines do not hold each other up. All the requests of a transfer join their lines' queues when it starts.
//
// For speed, neighbouring lines that are in the same state are looked up, brought in and evicted together.
// Without that, the `add-no-check` row of tools/bench takes 1.2 times as long.
#pragma once

#include <algorithm>
#include <boost/circular_buffer.hpp>

#include "machine/gm/requests.h"
#include "memory/arena.h"
#include "memory/topology.h"

namespace aicsim {

class L2Cache {
 public:
  // The core that makes a transfer, and the transfer's times. Times count from the opening of the device.
  struct Visit {
    CoreId core{};
    Cycles now;
    Cycles misses_end;  // when the transfer would be done if all its requests missed
  };

  // What the requests of one transfer met.
  struct Outcome {
    int64_t requests = 0;
    int64_t lines = 0;          // those that the requests go to
    int64_t misses = 0;         // lines for which the transfer goes on to HBM
    int64_t shared_misses = 0;  // those of them that were serving another core
    int64_t new_lines = 0;
    Bytes fetched;    // bytes read from HBM
    Bytes refetched;  // bytes in L2 that a misaligned burst reads from HBM again, at its edges
    Bytes written;    // bytes written straight to HBM, past the cache
    // A line's delay is how much later than a lone hit the transfer's last request for it returns, because it
    // misses or because it follows the transfer's other requests for that line.
    Cycles total_delay;
    Cycles longest_delay;
    Cycles own_turns;          // over all lines, how long the transfer's requests wait for one another
    Cycles queued;             // the longest wait for the turns of earlier transfers
    Cycles ready;              // when the lines that earlier misses are still fetching have been served
    bool awaits_fill = false;  // one of those misses is another core's
  };

  explicit L2Cache(const Product& product);

  void access(const Access& access, const Visit& visit, Outcome& outcome);
  // How many evicted dirty bytes the transfer must wait for HBM to take. A transfer that misses waits for all
  // of them. Any other waits only for those that overflow the eviction queue.
  Bytes write_back(const Outcome& outcome);
  void on_host_write(Address start, Bytes size);
  void on_freed(Address start, Bytes size);

 private:
  struct Line {
    uint64_t sectors : 4;  // a bit for each quarter of the line that is held; 0 if the line is absent
    uint64_t is_dirty : 1;
    uint64_t was_used : 1;     // whether the line was asked for since the clock's hand last passed
    uint64_t is_filling : 1;   // whether the line is still on its way from HBM
    uint64_t core : 10;        // the last core to ask for the line
    uint64_t busy_until : 47;  // when the last turn in the line's queue ends
  };

  // A range of neighbouring lines, by their numbers.
  struct Lines {
    uint64_t first = 0;
    uint64_t end = 0;

    [[nodiscard]] uint64_t size() const { return end - first; }
    [[nodiscard]] Lines at_most(uint64_t count) const { return {first, std::min(end, first + count)}; }
  };

  // What a transfer's requests do to a line. It is worked out once for all neighbours in the same state.
  struct Service {
    uint64_t before = 0;  // the Line before the requests, as bits
    LineRequests requests;
    uint64_t after = 0;
    bool misses = false;
    bool is_shared = false;
    bool is_new = false;
    Bytes fetched;
    Bytes written;
    Cycles delay;
    int64_t lines = 0;  // how many lines in a row were served alike
  };

  // Works out one line's service, and updates the maxima and flags of `outcome`. add_up adds the sums.
  Service serve(Line line, LineRequests requests, const Access& access, const Visit& visit,
                Outcome& outcome) const;
  void add_up(const Service& run, Outcome& outcome) const;
  // The bytes that a misaligned burst fetches again, beyond the `fetched` bytes that it missed.
  [[nodiscard]] Bytes refetched(int64_t begin, int64_t length, Bytes fetched) const;
  [[nodiscard]] unsigned filled_with(unsigned sectors) const;

  [[nodiscard]] Lines alike(Lines lines) const;
  void fill(Lines lines, Line state);

  Lines make_room_for(Lines lines);
  void pass_used();
  // Moves the clock's hand on, within the range that it points at.
  void move_hand(uint64_t lines);
  void put_behind_hand(Lines lines);

  const GmFigures& figures_;
  size_t capacity_;  // in lines
  Arena table_;
  Line* lines_;                          // one for every line of GM; untouched pages of it take no memory
  boost::circular_buffer<Lines> clock_;  // the lines that are held, starting at the clock's hand
  size_t room_;                          // how many more lines fit
  Bytes evicted_;                        // dirty bytes that were evicted, and not yet written back
};

}  // namespace aicsim
