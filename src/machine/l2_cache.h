// The L2 cache that all cores share. It keeps tags only, so it says what an access costs, and the bytes
// always come from GM. It is write-back, and keeps its contents between launches; the host's copies go around
// it. Its organisation is not public: it is taken as fully associative, and evicts by the clock algorithm.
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

  // How many it would make if each burst started a line.
  static int64_t aligned_requests(const Access& access) {
    return access.count * divide_up(access.length.count, kLineBytes);
  }

  struct Visit {
    CoreId core{};
    Cycles now;         // since the device was opened
    Cycles hits_end;    // when the transfer would be done if all its requests hit
    Cycles misses_end;  // and if all missed
  };

  struct Outcome {
    int64_t requests = 0;
    int64_t misses = 0;       // of those, the ones that go on to the memory chips
    int64_t shared_hits = 0;  // of each, those for a line that another core is being served
    int64_t shared_misses = 0;
    int64_t new_lines = 0;
    Bytes fetched;
    Bytes refetched;  // held already, but at the edge of a misaligned burst that missed elsewhere
    Bytes written;    // past the cache
    bool awaits_fill = false;
    Cycles ready;  // when the last of its lines that were on their way, or in another atomic's hands, is free
  };

  explicit L2Cache(const Product& product);

  void access(const Access& access, const Visit& visit, Outcome& outcome);
  // The dirty bytes that a transfer must see written. They drain in the background, which slows the fills.
  // Other transfers wait for them only once their queue is full.
  Bytes write_back(const Outcome& outcome);
  void on_host_write(Address start, Bytes size);
  void on_freed(Address start, Bytes size);

 private:
  static constexpr int64_t kSectorBytes = kLineBytes / 4;

  struct Line {
    uint64_t sectors : 4;  // a bit for each that is held; none if the line is absent
    uint64_t is_dirty : 1;
    uint64_t was_used : 1;   // since the clock's hand last passed
    uint64_t is_locked : 1;  // until `busy_until`, by a fill or an atomic
    uint64_t core : 10;      // the last to ask for it
    uint64_t busy_until : 47;
  };

  // Neighbours, by their numbers.
  struct Lines {
    uint64_t first = 0;
    uint64_t end = 0;

    [[nodiscard]] uint64_t size() const { return end - first; }
    [[nodiscard]] Lines at_most(uint64_t count) const { return {first, std::min(end, first + count)}; }
  };

  // What a request for some sectors does to a line. Neighbours mostly share their history, so this is worked
  // out once for a whole run of them.
  struct Request {
    uint64_t before = 0;  // a Line's bits
    unsigned sectors = 0;
    uint64_t after = 0;
    bool misses = false;
    bool is_shared = false;
    bool is_new = false;
    Bytes fetched;
    Bytes written;
    int64_t count = 0;  // of such requests in a row
  };

  // Adds to the outcome what does not depend on the number of such requests.
  Request request(Line line, unsigned sectors, const Access& access, const Visit& visit,
                  Outcome& outcome) const;
  static void add_up(const Request& run, Outcome& outcome);
  // Of a misaligned burst that has fetched this much.
  [[nodiscard]] Bytes refetched(int64_t begin, int64_t length, Bytes fetched) const;
  [[nodiscard]] unsigned filled_with(unsigned sectors) const;

  [[nodiscard]] Lines alike(Lines lines) const;
  void fill(Lines lines, Line state);

  Lines make_room_for(Lines lines);
  void pass_used();
  // Within the stretch that it points at.
  void move_hand(uint64_t lines);
  void put_behind_hand(Lines lines);

  const GmFigures& figures_;
  size_t capacity_;  // in lines
  Arena table_;
  Line* lines_;                          // one for every line of GM; those of untouched bytes take no memory
  boost::circular_buffer<Lines> clock_;  // those held, from the hand on
  size_t room_;                          // for more of them
  Bytes evicted_;                        // dirty, and not yet written back
};

}  // namespace aicsim
