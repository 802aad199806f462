// The two plain parts of a vector clock: the entries for one core, and those for all cores.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "machine/events.h"

namespace aicsim {

// A core's clock has a slot for each pipe, and one more for the scalar unit's loads from GM. Those loads have
// returned before the unit issues its next instruction, whereas its other accesses need a flag.
using ClockSlot = uint8_t;
inline constexpr ClockSlot kScalarLoads = kPipes.size();
inline constexpr ClockSlot kClockSlots = kScalarLoads + 1;

constexpr ClockSlot slot_of(Pipe pipe) { return static_cast<ClockSlot>(pipe); }

using CoreClock = std::array<uint64_t, kClockSlots>;

inline void join(CoreClock& clock, const CoreClock& other) {
  for (size_t slot = 0; slot < clock.size(); ++slot) clock[slot] = std::max(clock[slot], other[slot]);
}

// A clock for every core, as a table with a row for each slot and a column for each core. Most
// synchronisation stays within one AI Core, whose cores are numbered side by side, and scalar atomics use
// only two slots. So the table has only the rows in use, and the columns from the first core that it knows to
// the last.
class ChipClock {
 public:
  [[nodiscard]] uint64_t at(CoreId core, ClockSlot slot) const {
    const size_t column = index_of(core) - first_;
    return row_numbers_[slot] != 0 && column < columns_ ? values_[start_of(slot) + column] : 0;
  }
  [[nodiscard]] CoreClock of(CoreId core) const;

  // These two return whether this clock knows all that the other does.
  [[nodiscard]] bool includes(CoreId core, const CoreClock& other) const;
  [[nodiscard]] bool includes(const ChipClock& other) const;

  void join(CoreId core, const CoreClock& other);
  void join(const ChipClock& other);

 private:
  [[nodiscard]] size_t start_of(ClockSlot slot) const { return (row_numbers_[slot] - 1) * columns_; }
  [[nodiscard]] std::span<const uint64_t> row_of(ClockSlot slot) const;
  // Joins `values` into the slot's row from the core `first` on. The table grows as needed.
  void join_row(ClockSlot slot, size_t first, std::span<const uint64_t> values);
  void widen(size_t first, size_t end);

  std::vector<uint64_t> values_;
  std::array<uint8_t, kClockSlots> row_numbers_{};  // Each slot's row, counted from 1, or 0 if it has none.
  uint8_t rows_ = 0;
  size_t first_ = 0;
  size_t columns_ = 0;
};

}  // namespace aicsim
