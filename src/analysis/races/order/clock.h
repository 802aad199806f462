// Vector clocks. A clock has an entry for each pipe of each core: the sequence number of the newest
// instruction there that is known to have ended. All earlier instructions of that pipe have then ended too.
//
// Flags within a core are frequent, and synchronisation between cores is rare. So a clock holds its own
// core's entries by value, and shares the rest through a pointer.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "machine/events.h"

namespace aicsim {

// A core's clock has a slot for each pipe, and one more for the scalar unit's loads from GM. Those loads have
// returned before the unit issues its next instruction, whereas its other accesses need a flag.
using ClockSlot = uint8_t;
inline constexpr ClockSlot kScalarLoads = kPipes.size();

constexpr ClockSlot slot_of(Pipe pipe) { return static_cast<ClockSlot>(pipe); }

using CoreClock = std::array<uint64_t, kScalarLoads + 1>;
using ChipClock = std::vector<CoreClock>;

inline void join(CoreClock& clock, const CoreClock& other) {
  for (size_t slot = 0; slot < clock.size(); ++slot) clock[slot] = std::max(clock[slot], other[slot]);
}

inline void join(ChipClock& clock, const ChipClock& other) {
  for (size_t core = 0; core < clock.size(); ++core) join(clock[core], other[core]);
}

struct Clock {
  CoreClock own{};                          // These entries are for the block that the core is running.
  std::shared_ptr<const ChipClock> others;  // The pointer is null until another block has been waited for.

  void advance(ClockSlot slot, uint64_t sequence) { own[slot] = std::max(own[slot], sequence); }

  // Returns whether the instruction, which belongs to another block, is known to have ended.
  [[nodiscard]] bool knows_ended(const InstrRef& ref, ClockSlot slot) const {
    return others && (*others)[index_of(ref.core)][slot] >= ref.sequence;
  }

  // Takes in what another clock of the same block knows.
  void join(const Clock& other) {
    aicsim::join(own, other.own);
    if (other.others != others) join_others(other.others);
  }

  // These two move knowledge between a whole chip's clock and this clock, which belongs to `core`.
  void import_from(const std::shared_ptr<const ChipClock>& chip, CoreId core) {
    aicsim::join(own, (*chip)[index_of(core)]);
    join_others(chip);
  }
  void export_to(ChipClock& chip, CoreId core) const {
    if (others) aicsim::join(chip, *others);
    aicsim::join(chip[index_of(core)], own);
  }

 private:
  // An existing ChipClock is reused where possible, because joining two clocks that share one costs nothing.
  [[gnu::noinline]] void join_others(const std::shared_ptr<const ChipClock>& chip) {
    if (!others) others = chip;
    if (!chip || chip == others) return;
    ChipClock merged = *others;
    aicsim::join(merged, *chip);
    if (merged == *chip) {
      others = chip;
    } else if (merged != *others) {
      others = std::make_shared<const ChipClock>(std::move(merged));
    }
  }
};

}  // namespace aicsim
