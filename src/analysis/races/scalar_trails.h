// What one core's scalar code has touched in UB since its latest instruction, as a bit for each byte and
// source line. The race checker opens a stretch of UB once it has seen that nothing there can race with that
// line. Later accesses to the stretch only set bits, and become records when anything else is about to touch
// UB.
#pragma once

#include <functional>

#include "analysis/races/access_record.h"

namespace aicsim {

class ScalarTrails {
 public:
  static bool suits(const ScalarAccess& scalar) {
    const Access& access = scalar.access;
    return access.start.space == Space::Ub &&
           access.start.offset % kWordBits + access.length.count <= kWordBits;
  }
  static Access stretch_of(const Access& access);

  // Calls `take` with pieces of the accesses that suit.
  template <class Take>
  static void cut_to_suit(const Access& accesses, Take take) {
    const bool is_dense = accesses.stride <= accesses.length;
    for (int64_t run = 0; run < (is_dense ? 1 : accesses.count); ++run) {
      Address at = accesses.start + accesses.stride * run;
      const int64_t end = is_dense ? accesses.end() : at.offset + accesses.length.count;
      while (at.offset < end) {
        const Bytes length{std::min(end, round_up(at.offset + 1, kWordBits)) - at.offset};
        take(Access{accesses.kind, at, length});
        at = at + length;
      }
    }
  }

  // The access must suit. Fails unless its stretch is open to its line.
  bool add(const ScalarAccess& scalar) {
    Trail* trail = trail_of(scalar.ref, scalar.access.kind, scalar.is_auto_synced);
    const auto offset = static_cast<uint64_t>(scalar.access.start.offset);
    if (trail == nullptr || !trail->is_open(offset / kStretchBytes)) return false;
    trail->stretches[offset / kStretchBytes].bytes[offset % kStretchBytes / kWordBits] |=
        UINT64_MAX >> (kWordBits - scalar.access.length.count) << offset % kWordBits;
    return true;
  }

  // Whether a stretch can be opened for this access without draining first.
  [[nodiscard]] bool has_room_for(const InstrRef& ref) const;
  void open(const AccessRecord& record);

  [[nodiscard]] bool empty() const { return used_ == 0; }
  // Hands over each run of touched bytes, and closes all stretches.
  void drain(const std::function<void(AccessRecord)>& take);

 private:
  static constexpr int64_t kWordBits = 64;
  static constexpr int64_t kStretchBytes = 256;
  static constexpr size_t kMostTrails = 32;

  struct Stretch {
    std::array<uint64_t, kStretchBytes / kWordBits> bytes{};
    bool is_open = false;

    // The first byte from `from` on that is touched, or that is not; the stretch's end if there is none.
    [[nodiscard]] int64_t find(int64_t from, bool is_touched) const;
  };

  struct Trail {
    AccessRecord record;  // of any of its accesses
    std::vector<Stretch> stretches;
    std::vector<size_t> opened;

    [[nodiscard]] bool is_open(size_t index) const {
      return index < stretches.size() && stretches[index].is_open;
    }
  };

  Trail* trail_of(const InstrRef& ref, AccessKind kind, bool is_auto_synced) {
    for (Trail& trail : std::span(trails_).first(used_)) {
      const AccessRecord& record = trail.record;
      if (record.by.site == ref.site && record.access.kind == kind &&
          record.is_auto_synced == is_auto_synced && record.by.sequence == ref.sequence) {
        return &trail;
      }
    }
    return nullptr;
  }

  std::vector<Trail> trails_;  // those past `used_` only keep their memory
  size_t used_ = 0;
};

}  // namespace aicsim
