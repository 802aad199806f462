// The L2 cache that all cores share. It keeps tags only, so it says what an access costs, and the bytes
// always come from GM. It is write-back, and keeps its contents between launches; the host's copies go around
// it. Its organisation is not public: it is taken as fully associative, and evicts by the clock algorithm.
//
// For speed, neighbouring lines that are in the same state are looked up, brought in and evicted together.
// Without that, the `add-no-check` row of tools/bench takes 1.2 times as long.
#pragma once

#include <algorithm>
#include <boost/circular_buffer.hpp>

#include "memory/arena.h"
#include "memory/topology.h"

namespace aicsim {

class L2Cache {
 public:
  // A burst is cut into one request for each line that it touches.
  static constexpr int64_t kLineBytes = 512;

  // How many requests the access would make if each of its bursts began at the start of a line.
  static int64_t aligned_requests(const Access& access) {
    return access.count * divide_up(access.length.count, kLineBytes);
  }

  // The core that makes a transfer, and the transfer's times. Times count from the opening of the device.
  struct Visit {
    CoreId core{};
    Cycles now;
    Cycles hits_end;    // when the transfer would be done if all its requests hit
    Cycles misses_end;  // when it would be done if they all missed
  };

  // What the requests of one transfer met.
  struct Outcome {
    int64_t requests = 0;
    int64_t misses = 0;         // requests that go on to HBM
    int64_t shared_hits = 0;    // hits on a line that is being served to another core
    int64_t shared_misses = 0;  // misses on a line that is being served to another core
    int64_t new_lines = 0;
    Bytes fetched;             // bytes read from HBM
    Bytes refetched;           // bytes in L2 that a misaligned burst reads from HBM again, at its edges
    Bytes written;             // bytes written straight to HBM, past the cache
    bool awaits_fill = false;  // another core's miss is still fetching one of the lines
    Cycles ready;              // when the last line that a fill or another atomic had locked comes free
  };

  explicit L2Cache(const Product& product);

  void access(const Access& access, const Visit& visit, Outcome& outcome);
  // How many evicted dirty bytes the transfer must wait for HBM to take. A transfer that misses waits for all
  // of them. Any other waits only for those that overflow the eviction queue.
  Bytes write_back(const Outcome& outcome);
  void on_host_write(Address start, Bytes size);
  void on_freed(Address start, Bytes size);

 private:
  static constexpr int64_t kSectorBytes = kLineBytes / 4;

  struct Line {
    uint64_t sectors : 4;  // a bit for each quarter of the line that is held; 0 if the line is absent
    uint64_t is_dirty : 1;
    uint64_t was_used : 1;   // whether the line was asked for since the clock's hand last passed
    uint64_t is_locked : 1;  // whether a fetch from HBM or an atomic holds the line until `busy_until`
    uint64_t core : 10;      // the last core to ask for the line
    uint64_t busy_until : 47;
  };

  // A range of neighbouring lines, by their numbers.
  struct Lines {
    uint64_t first = 0;
    uint64_t end = 0;

    [[nodiscard]] uint64_t size() const { return end - first; }
    [[nodiscard]] Lines at_most(uint64_t count) const { return {first, std::min(end, first + count)}; }
  };

  // What a request for some sectors does to a line. It is worked out once for all neighbours in the same
  // state.
  struct Request {
    uint64_t before = 0;  // the Line before the request, as bits
    unsigned sectors = 0;
    uint64_t after = 0;
    bool misses = false;
    bool is_shared = false;
    bool is_new = false;
    Bytes fetched;
    Bytes written;
    int64_t count = 0;  // how many such requests came in a row
  };

  // Works out one request, and updates `outcome.ready` and `outcome.awaits_fill`. add_up adds the counts.
  Request request(Line line, unsigned sectors, const Access& access, const Visit& visit,
                  Outcome& outcome) const;
  static void add_up(const Request& run, Outcome& outcome);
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
