// Tracks the busy host buffers, which are those that a queued aclrtMemcpyAsync may still be using. Host code
// that touches a busy buffer races with that copy.
#pragma once

#include <array>
#include <atomic>

#include "machine/host_events.h"
#include "runtime/address_range.h"

namespace aicsim {

// A range of addresses that one thread may change while others test it.
class WatchedRange {
 public:
  explicit WatchedRange(AddressRange range = {}) : begin_(range.begin), end_(range.end) {}

  [[nodiscard]] bool meets(uintptr_t address, size_t size) const {
    return address < end_.load(std::memory_order_relaxed) &&
           address + size > begin_.load(std::memory_order_relaxed);
  }
  void set(AddressRange range) {
    begin_ = range.begin;
    end_ = range.end;
  }

 private:
  std::atomic<uintptr_t> begin_;
  std::atomic<uintptr_t> end_;
};

class HostBuffers {
 public:
  struct Use {
    uintptr_t begin = 0;
    uintptr_t end = 0;
    AccessKind kind = AccessKind::Read;

    auto operator<=>(const Use&) const = default;
  };

  // A gap between busy buffers. It is known to be free only until another copy is queued.
  struct FreeRange {
    Use use;
    uint64_t copies_queued = 0;
  };
  // Each thread remembers the gaps that it met last, newest first, so a loop within a gap takes no lock.
  using FreeRanges = std::array<FreeRange, 8>;

  void add(const Use& use, TaskId copy);
  // Frees the buffers of the copies that have ended.
  void release(const StreamClock& ended);
  // Returns the buffers that queued copies write.
  [[nodiscard]] std::vector<Use> destinations() const;
  // Returns the least range that holds every busy buffer.
  [[nodiscard]] const WatchedRange& hull() const { return hull_; }

  // Returns whether the use lies in a gap that the calling thread remembers. This method needs no lock.
  [[nodiscard]] bool is_known_free(const Use& use, const FreeRanges& known) const;
  // Returns whether the use races with a queued copy, and adds the gap around the use to `known`. After a
  // race, the copy's buffer stops being busy, so a loop over that buffer is reported once.
  bool take_conflict(const Use& use, FreeRanges& known);

 private:
  void widen_hull(const Use& use);

  std::map<std::pair<Use, StreamId>, uint64_t> copies_;  // Each maps to its newest copy's task number.
  std::atomic<uint64_t> copies_queued_ = 0;
  AddressRange bounds_;  // A non-atomic copy of `hull_`.
  WatchedRange hull_;
};

}  // namespace aicsim
