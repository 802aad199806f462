#include "analysis/races/order/chip_clock.h"

#include <functional>

namespace aicsim {

CoreClock ChipClock::of(CoreId core) const {
  CoreClock clock;
  for (ClockSlot slot = 0; slot < kClockSlots; ++slot) clock[slot] = at(core, slot);
  return clock;
}

std::span<const uint64_t> ChipClock::row_of(ClockSlot slot) const {
  if (row_numbers_[slot] == 0) return {};
  return std::span(values_).subspan(start_of(slot), columns_);
}

bool ChipClock::includes(CoreId core, const CoreClock& other) const {
  return std::ranges::equal(of(core), other, std::greater_equal{});
}

bool ChipClock::includes(const ChipClock& other) const {
  for (ClockSlot slot = 0; slot < kClockSlots; ++slot) {
    size_t core = other.first_;
    for (const uint64_t value : other.row_of(slot)) {
      if (at(static_cast<CoreId>(core++), slot) < value) return false;
    }
  }
  return true;
}

void ChipClock::join(CoreId core, const CoreClock& other) {
  for (ClockSlot slot = 0; slot < kClockSlots; ++slot) {
    if (other[slot] != 0) join_row(slot, index_of(core), {&other[slot], 1});
  }
}

void ChipClock::join(const ChipClock& other) {
  for (ClockSlot slot = 0; slot < kClockSlots; ++slot) {
    if (other.row_numbers_[slot] != 0) join_row(slot, other.first_, other.row_of(slot));
  }
}

void ChipClock::join_row(ClockSlot slot, size_t first, std::span<const uint64_t> values) {
  if (columns_ == 0) first_ = first;
  const size_t end = first + values.size();
  if (first < first_ || first_ + columns_ < end)
    widen(std::min(first, first_), std::max(end, first_ + columns_));
  if (row_numbers_[slot] == 0) {
    row_numbers_[slot] = ++rows_;
    values_.resize(rows_ * columns_);
  }
  uint64_t* own = &values_[start_of(slot) + (first - first_)];
  for (size_t i = 0; i < values.size(); ++i) own[i] = std::max(own[i], values[i]);
}

void ChipClock::widen(size_t first, size_t end) {
  std::vector<uint64_t> wider;
  wider.reserve(std::max<size_t>(rows_ * (end - first), kClockSlots));
  wider.resize(rows_ * (end - first));
  for (size_t row = 0; row < rows_; ++row)
    std::copy_n(&values_[row * columns_], columns_, &wider[row * (end - first) + (first_ - first)]);
  values_ = std::move(wider);
  first_ = first;
  columns_ = end - first;
}

}  // namespace aicsim
