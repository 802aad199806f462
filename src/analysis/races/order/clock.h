// Vector clocks. A clock has an entry for each pipe of each core: the sequence number of the newest
// instruction there that is known to have ended. All earlier instructions of that pipe have then ended too.
//
// Flags within a core are frequent, and synchronisation between cores is rare. So a clock holds its own
// core's entries by value, and shares the rest through a pointer.
#pragma once

#include <memory>

#include "analysis/races/order/chip_clock.h"

namespace aicsim {

struct Clock {
  CoreClock own{};                          // These entries are for the block that the core is running.
  std::shared_ptr<const ChipClock> others;  // The pointer is null until another block has been waited for.

  void advance(ClockSlot slot, uint64_t sequence) { own[slot] = std::max(own[slot], sequence); }

  // Returns whether the instruction, which belongs to another block, is known to have ended.
  [[nodiscard]] bool knows_ended(const InstrRef& ref, ClockSlot slot) const {
    return others && others->at(ref.core, slot) >= ref.sequence;
  }

  // Takes in what another clock of the same block knows.
  void join(const Clock& other) {
    aicsim::join(own, other.own);
    if (other.others != others) join_others(other.others);
  }

  // These two move knowledge between a whole chip's clock and this clock, which belongs to `core`.
  void import_from(const std::shared_ptr<const ChipClock>& chip, CoreId core) {
    aicsim::join(own, chip->of(core));
    join_others(chip);
  }
  void export_to(ChipClock& chip, CoreId core) const {
    if (others) chip.join(*others);
    chip.join(core, own);
  }
  // Takes in what the clock of a block on `its_core` knows.
  void import_from(const Clock& other, CoreId its_core, CoreId core) {
    const bool is_known = others && others->includes(its_core, other.own) &&
                          (!other.others || other.others == others || others->includes(*other.others));
    if (!is_known) {
      auto merged = others ? std::make_shared<ChipClock>(*others) : std::make_shared<ChipClock>();
      other.export_to(*merged, its_core);
      others = std::move(merged);
    }
    aicsim::join(own, others->of(core));
  }

 private:
  // An existing ChipClock is reused where possible, because joining two clocks that share one costs nothing.
  [[gnu::noinline]] void join_others(const std::shared_ptr<const ChipClock>& chip) {
    if (!others) others = chip;
    if (!chip || chip == others) return;
    if (chip->includes(*others)) {
      others = chip;
    } else if (!others->includes(*chip)) {
      auto merged = std::make_shared<ChipClock>(*others);
      merged->join(*chip);
      others = std::move(merged);
    }
  }
};

}  // namespace aicsim
