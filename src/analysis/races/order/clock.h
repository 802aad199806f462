// Vector clocks. A clock has an entry for each pipe of each core: the sequence number of the newest
// instruction there that is known to have ended. All earlier instructions of that pipe have then ended too.
//
// Flags within a core are frequent, and synchronisation between cores is rare. So a clock holds its own
// core's entries by value, and shares the rest through a pointer.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "machine/events.h"

namespace aicsim {

// A core's clock has a slot for each pipe, and one more for the scalar unit's loads from GM. Those loads have
// returned before the unit issues its next instruction, whereas its other accesses need a flag.
using ClockSlot = uint8_t;
inline constexpr ClockSlot kScalarLoads = kPipes.size();

constexpr ClockSlot slot_of(Pipe pipe) { return static_cast<ClockSlot>(pipe); }

using CoreClock = std::array<uint64_t, kScalarLoads + 1>;

inline void join(CoreClock& clock, const CoreClock& other) {
  for (size_t slot = 0; slot < clock.size(); ++slot) clock[slot] = std::max(clock[slot], other[slot]);
}

// A clock for every core. Most synchronisation stays within one AI Core, whose cores are numbered side by
// side, so this stores only the cores from the first to the last that it knows anything of.
class ChipClock {
 public:
  [[nodiscard]] const CoreClock& operator[](CoreId core) const { return at(index_of(core)); }

  // Returns whether this knows all that the other does.
  [[nodiscard]] bool covers(const ChipClock& other) const {
    for (size_t i = 0; i < other.cores_.size(); ++i) {
      if (!std::ranges::equal(at(other.first_ + i), other.cores_[i], std::greater_equal())) return false;
    }
    return true;
  }

  void join(CoreId core, const CoreClock& clock) { join_from(index_of(core), {&clock, 1}); }
  void join(const ChipClock& other) { join_from(other.first_, other.cores_); }

 private:
  static constexpr CoreClock kUnknown{};

  [[nodiscard]] const CoreClock& at(size_t core) const {
    return core - first_ < cores_.size() ? cores_[core - first_] : kUnknown;
  }

  void join_from(size_t first, std::span<const CoreClock> clocks) {
    if (clocks.empty()) return;
    if (cores_.empty()) first_ = first;
    cores_.insert(cores_.begin(), first_ - std::min(first, first_), kUnknown);
    first_ = std::min(first, first_);
    cores_.resize(std::max(cores_.size(), first + clocks.size() - first_));
    for (size_t i = 0; i < clocks.size(); ++i) aicsim::join(cores_[first - first_ + i], clocks[i]);
  }

  size_t first_ = 0;
  std::vector<CoreClock> cores_;
};

struct Clock {
  CoreClock own{};                          // These entries are for the block that the core is running.
  std::shared_ptr<const ChipClock> others;  // The pointer is null until another block has been waited for.

  void advance(ClockSlot slot, uint64_t sequence) { own[slot] = std::max(own[slot], sequence); }

  // Returns whether the instruction, which belongs to another block, is known to have ended.
  [[nodiscard]] bool knows_ended(const InstrRef& ref, ClockSlot slot) const {
    return others && (*others)[ref.core][slot] >= ref.sequence;
  }

  // Takes in what another clock of the same block knows.
  void join(const Clock& other) {
    aicsim::join(own, other.own);
    if (other.others != others) join_others(other.others);
  }

  // These two move knowledge between a whole chip's clock and this clock, which belongs to `core`.
  void import_from(const std::shared_ptr<const ChipClock>& chip, CoreId core) {
    aicsim::join(own, (*chip)[core]);
    join_others(chip);
  }
  void export_to(ChipClock& chip, CoreId core) const {
    if (others) chip.join(*others);
    chip.join(core, own);
  }

 private:
  // An existing ChipClock is reused where possible, because joining two clocks that share one costs nothing.
  [[gnu::noinline]] void join_others(const std::shared_ptr<const ChipClock>& chip) {
    if (!others) others = chip;
    if (!chip || chip == others) return;
    if (chip->covers(*others)) {
      others = chip;
    } else if (!others->covers(*chip)) {
      ChipClock merged = *others;
      merged.join(*chip);
      others = std::make_shared<const ChipClock>(std::move(merged));
    }
  }
};

}  // namespace aicsim
