// A loop that streams through GM leaves records that differ only by fixed steps in address, sequence and
// clock. They are kept as one sweep, from which each can be had back exactly, so a stream costs neither
// memory nor search time for each tile. A sweep may leave gaps, as when cores take tiles in turns, or
// its tiles may interleave, as along a band of a matrix.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "analysis/races/access_record.h"
#include "memory/byte_ranges.h"

namespace aicsim {

class Sweeps {
 public:
  using Receiver = std::function<void(AccessRecord)>;

  // Whether a record is of the kind that can be part of one.
  static bool suits(const AccessRecord& record);

  // The record must suit. Fails if it lies within another sweep, or is unlikely to be followed by others like
  // it.
  bool add(const AccessRecord& record);

  // Removes and hands over the records that may share bytes with the access. Given `like`, only those of the
  // same source.
  void take(const Access& access, const AccessRecord* like, const Receiver& receive);

  [[nodiscard]] bool empty() const { return gapless_.empty() && grids_.empty(); }

 private:
  static constexpr size_t kMostGrids = 8;  // every search looks at each
  static constexpr int64_t kMostStrays = 16;

  struct Sweep {
    AccessRecord first;
    int64_t step = 0;
    int64_t count = 1;
    uint64_t sequence_step = 0;
    CoreClock clock_step{};

    [[nodiscard]] int64_t end() const { return first.access.end() + step * (count - 1); }
    [[nodiscard]] bool is_band() const { return step < first.access.span().count; }
    // The numbers of the records that are to be taken.
    [[nodiscard]] ByteRange meeting(const Access& access, bool needs_shared_bytes) const;
    [[nodiscard]] AccessRecord operator[](int64_t index) const;
    bool extend(const AccessRecord& next);
  };

  // Sweeps by their start. None reaches into another.
  using Track = std::map<int64_t, Sweep>;

  // The sweeps that leave gaps and have one step, with a track for each remainder of their start.
  struct Grid {
    int64_t step = 0;
    int64_t longest_record = 0;
    std::map<int64_t, Track> tracks;
    ByteRanges reach;  // of its records and their gaps
  };

  // How a line of one core last moved through GM.
  struct Pace {
    int64_t start = 0;
    int64_t step = 0;
    int64_t strays = 0;  // records in a row that extended no sweep
  };

  static bool add_to(Track& track, const AccessRecord& record, int64_t step, Pace& pace);
  static void take_from(Track& track, const Access& access, const AccessRecord* like,
                        const Receiver& receive);
  // Null if it would be new and there are already `most`.
  Grid* grid_of(int64_t step, size_t most);

  Track gapless_;
  std::vector<Grid> grids_;
  std::unordered_map<uint64_t, Pace> paces_;  // by source
};

}  // namespace aicsim
