// A speed mechanism: each distinct instruction is decoded and timed once, for all cores. A kernel's loop
// issues the same few instructions again and again, and mostly changes only their address in GM. So the
// issues of one instruction share a Decoded, and each keeps just its shift from the Decoded's GM address.
//
// For example, a loop copies tiles from GM+0, GM+256 and GM+512 to the same place in UB. The cache decodes
// the first copy, and returns handles to it with the shifts 0, 256 and 512.
//
// Without the cache, the `instructions-timing` row of tools/bench takes 1.3 times as long.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "machine/core/decoded.h"
#include "machine/timing/timing_model.h"

namespace aicsim {

class DecodeCache {
  struct Entry;

 public:
  // One issue of an instruction. It is valid until it is released.
  class Handle {
   public:
    Handle() = default;

    // The shared instruction. Its GM address is that of an earlier issue, so use the functions below for it.
    const Decoded& operator*() const { return *entry_->decoded; }
    const Decoded* operator->() const { return &**this; }

    // One of the shared instruction's accesses, at this address.
    [[nodiscard]] Access relocate(Access access) const {
      if (access.start.space == Space::Gm) access.start = shifted(access.start);
      return access;
    }

    // The instruction exactly as it was issued. The result is valid until exact() is next called.
    [[nodiscard]] const Decoded& exact() const { return gm_shift_ == 0 ? **this : relocated(); }

   private:
    friend class DecodeCache;

    Handle(Entry& entry, uint64_t gm_shift) : entry_(&entry), gm_shift_(gm_shift) { ++entry.users; }

    [[nodiscard]] Address shifted(Address address) const {
      address.offset = static_cast<int64_t>(address.offset + gm_shift_);
      return address;
    }
    [[nodiscard]] const Decoded& relocated() const;

    Entry* entry_ = nullptr;
    uint64_t gm_shift_ = 0;  // wraps around, since a wild pointer may give any offset
  };

  DecodeCache(TimingModel& timing_model, Bytes gm_granule);

  // The template is instantiated for the commonest instructions: SetFlag, WaitFlag, Transfer and Lanewise.
  template <class T>
  Handle decode(const T& instr, SiteId site);
  Handle decode(const Instr& instr, SiteId site);

  Timing timing_of(const Handle& handle, TimingConditions conditions);

  void release(const Handle& handle) { release(*handle.entry_); }

 private:
  struct TimingKey {
    uint64_t gm_phase = 0;  // the shift within a granule of GM, which decides how many granules a burst takes
    TimingConditions conditions;

    bool operator==(const TimingKey&) const = default;
  };

  struct Entry {
    uint32_t users = 0;  // handles, and the table if it still holds the entry
    SiteId site = SiteId::Unknown;
    std::optional<TimingKey> timed_for;
    Timing timing;
    std::optional<const Decoded> decoded;
    std::optional<Decoded> relocated;  // a copy in which exact() rewrites the GM addresses
  };

  template <class T>
  Entry& add_entry(const T& instr, SiteId site);
  void release(Entry& entry) {
    if (--entry.users == 0) free_entries_.push_back(&entry);
  }

  TimingModel& timing_model_;
  uint64_t gm_phase_mask_;
  std::deque<Entry> entries_;
  std::vector<Entry*> free_entries_;
  PerFlag<Entry*> sets_;  // flags are so few that each has a place of its own
  PerFlag<Entry*> waits_;
  std::array<Entry*, 2048> table_{};  // direct-mapped, by a hash of the site and the on-chip addresses
};

}  // namespace aicsim
