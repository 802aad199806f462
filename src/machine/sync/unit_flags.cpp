#include "machine/sync/unit_flags.h"

namespace aicsim {

UnitFlags::Readiness UnitFlags::readiness(Pipe pipe, const Accesses& accesses) const {
  Readiness readiness;
  for_each_unit_block(accesses, [&](size_t block) {
    const Signal* last = block < flipped_by_.size() && flipped_by_[block] ? &*flipped_by_[block] : nullptr;
    const bool is_full = last != nullptr && last->set.pipe == Pipe::Cube;
    if (is_full == (pipe == Pipe::Cube)) readiness.is_ready = false;
    if (last != nullptr && (readiness.leader == nullptr || last->start > readiness.leader->start))
      readiness.leader = last;
  });
  return readiness;
}

std::optional<InstrRef> UnitFlags::undrained() const {
  for (const std::optional<Signal>& last : flipped_by_) {
    if (last && last->set.pipe == Pipe::Cube) return last->set;
  }
  return std::nullopt;
}

void UnitFlags::flip(const Signal& by, const Accesses& accesses) {
  for_each_unit_block(accesses, [&](size_t block) {
    if (block >= flipped_by_.size()) flipped_by_.resize(block + 1);
    flipped_by_[block] = by;
  });
}

}  // namespace aicsim
