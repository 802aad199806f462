#pragma once

#include <cstdint>
#include <vector>

#include "diag/hashed_name.h"
#include "diag/scramble.h"

namespace aicsim {

// Values by the hash of a name. Every call of a kernel looks something up, and std::unordered_map would
// divide.
template <class T>
class NameMap {
 public:
  // Null if there is none.
  [[nodiscard]] const T* find(const HashedName& name) const { return value_in(slots_[place_of(name.hash)]); }

  // Adds a value if there is none.
  T& operator[](const HashedName& name) {
    if (kSlotsPerValue * values_.size() >= slots_.size()) grow();
    Slot& slot = slots_[place_of(name.hash)];
    if (slot.number == 0) {
      values_.emplace_back();
      slot = {name.hash, values_.size()};
    }
    return values_[slot.number - 1];
  }

  [[nodiscard]] const std::vector<T>& values() const { return values_; }

 private:
  static constexpr size_t kSlotsPerValue = 4;

  struct Slot {
    uint64_t hash = 0;
    size_t number = 0;  // of its value, from 1
  };

  [[nodiscard]] const T* value_in(const Slot& slot) const {
    return slot.number != 0 ? &values_[slot.number - 1] : nullptr;
  }

  // Of the hash, or of the free slot that it would get.
  [[nodiscard]] size_t place_of(uint64_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t place = scramble(hash) & mask;
    while (slots_[place].hash != hash && slots_[place].number != 0) place = (place + 1) & mask;
    return place;
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.number != 0) slots_[place_of(slot.hash)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(kSlotsPerValue);  // a power of two
  std::vector<T> values_;
};

}  // namespace aicsim
