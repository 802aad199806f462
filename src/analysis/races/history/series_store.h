// Lossless compression for the access records of a loop that streams through GM. Such records differ only by
// fixed steps in address, sequence number and vector clock, so they are stored as one arithmetic series:
//
//   instructions 1, 4, 7, ... read 256 bytes at 0, 512, 1024, ...   first record, step 512, sequence step 3
//
// A series may leave gaps, as here, where two cores take tiles in turns. Its records may also interleave, as
// tiles side by side in a matrix do. Without series, the `instructions` row of tools/bench takes 1.8 times as
// long and 138 MB more.
#pragma once

#include "analysis/races/history/record_tree.h"
#include "memory/byte_ranges.h"

namespace aicsim {

// Tracks how one source (line, core and kind of access) has been moving through GM.
struct SourcePace {
  // A series takes as much memory as some 20 packed records. So starting one costs a source this much
  // credit, and each record that extends one earns 1.
  static constexpr int64_t kSeriesCost = 16;
  static constexpr int64_t kMostCredit = 16 * kSeriesCost;

  int64_t last_start = 0;
  int64_t step = 0;
  int64_t repeats = 0;  // The step has been the same this many times in a row.
  int64_t credit = kMostCredit;

  void advance(int64_t start) {
    repeats = start - last_start == step ? repeats + 1 : 0;
    step = start - last_start;
    last_start = start;
  }
  [[nodiscard]] bool is_steady() const { return repeats > 0 && step > 0; }
};

class SeriesStore {
 public:
  // Adds the record, which is no atomic, to a series, or starts one with it. `source` has just advanced to
  // it. Fails for on-chip memory, for a record that lies within another series, and for a source with no
  // steady step.
  bool try_add(const AccessRecord& record, SourcePace& source);

  // Moves the records that may share bytes with the access into the tree, splitting their series. Given
  // `like`, it moves only records of the same source as that one.
  void move_to(RecordTree& tree, const Access& access, const AccessRecord* like = nullptr);

  [[nodiscard]] bool empty() const { return gapless_.empty() && gapped_.empty(); }

 private:
  struct Series {
    AccessRecord first;
    int64_t step = 0;
    int64_t count = 1;
    uint64_t sequence_step = 0;
    CoreClock clock_step{};

    [[nodiscard]] int64_t end() const { return first.access.end() + step * (count - 1); }
    [[nodiscard]] bool interleaves() const { return step < first.access.span().count; }
    // Returns the range of the indices of the records that must leave the series for this access.
    [[nodiscard]] ByteRange indices_meeting(const Access& access) const;
    [[nodiscard]] AccessRecord operator[](int64_t index) const;
    bool try_append(const AccessRecord& next);
  };

  // A list holds series by their start. No series in a list reaches into the next one.
  using SeriesList = std::map<int64_t, Series>;

  // Series that have gaps do reach into each other, so they are listed by step, and then by start % step.
  struct SameStep {
    int64_t step = 0;
    int64_t longest_record = 0;
    std::map<int64_t, SeriesList> by_remainder;
    ByteRanges reach;  // These are the bytes of all the records and of their gaps.
  };

  static bool try_add_to(SeriesList& list, const AccessRecord& record, int64_t step, SourcePace& source);
  static void move_from(SeriesList& list, RecordTree& tree, const Access& access, const AccessRecord* like);

  SeriesList gapless_;
  std::vector<SameStep> gapped_;
};

}  // namespace aicsim
