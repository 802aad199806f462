#include "analysis/races/order/access_order.h"

namespace aicsim {
namespace {

ClockSlot slot_of_access(const AccessRecord& record) {
  const bool is_scalar_load = record.by.pipe == Pipe::Scalar && record.access.kind == AccessKind::Read &&
                              record.access.start.space == Space::Gm;
  return is_scalar_load ? kScalarLoads : slot_of(record.by.pipe);
}

}  // namespace

void AccessOrder::begin_launch(bool auto_sync) {
  auto_sync_ = auto_sync;
  clocks_.begin_launch();
  seen_stores_.clear();
}

bool AccessOrder::precedes(const AccessRecord& earlier, const AccessRecord& later) const {
  if (always_precedes(earlier, later)) return true;
  if (earlier.clock == nullptr || share_a_block(earlier, later)) return false;
  const auto seen = seen_stores_.find(seen_key(earlier, later));
  return seen != seen_stores_.end() && seen->second == earlier.by.sequence;
}

bool AccessOrder::always_precedes(const AccessRecord& earlier, const AccessRecord& later) const {
  const Clock& clock = clocks_.clock(later.by.core, later.by.pipe);
  if (!share_a_block(earlier, later)) return clock.knows_ended(earlier.by, slot_of_access(earlier));
  if (clock.own[slot_of_access(earlier)] >= earlier.by.sequence) return true;
  return earlier.by.pipe == later.by.pipe ? pipe_keeps_order(earlier, later)
                                          : earlier.has_unit_flag && later.has_unit_flag;
}

bool AccessOrder::pipe_keeps_order(const AccessRecord& earlier, const AccessRecord& later) const {
  if (earlier.by.sequence == later.by.sequence) return true;  // They are two operands of one instruction.
  switch (later.by.pipe) {
    case Pipe::Scalar: return true;
    case Pipe::Vector: return auto_sync_ || product_.vector.interlocked;
    case Pipe::Cube: return total_size(earlier.access) >= kSelfOrderingSums;
    default: return false;
  }
}

bool AccessOrder::is_auto_synced(const AccessRecord& one, const AccessRecord& other) {
  const auto waits_for = [](const AccessRecord& scalar, Pipe pipe) {
    return scalar.is_auto_synced && (pipe == Pipe::Vector || pipe == Pipe::Mte2 || pipe == Pipe::Mte3);
  };
  return share_a_block(one, other) && (waits_for(one, other.by.pipe) || waits_for(other, one.by.pipe));
}

bool AccessOrder::try_order(const AccessRecord& earlier, AccessRecord& later) {
  if (earlier.atomic != AtomicOp::None && earlier.atomic == later.atomic) return true;
  if (precedes(earlier, later)) return true;
  if (is_scalar_atomic(earlier) && is_scalar_atomic(later)) {
    // A scalar atomic sees the value that the earlier one left, which is how a lock orders two cores.
    if (earlier.clock == nullptr) return true;
    clocks_.order_after_other_block(earlier.by, *earlier.clock, later.by.core, later.by.pipe);
    later.clock = clocks_.snapshot(later.by.core, later.by.pipe);
    return true;
  }
  if (!is_auto_synced(earlier, later)) return false;
  clocks_.order_after(earlier.by, later.by.pipe);
  return true;
}

void AccessOrder::order_after_seen_store(const AccessRecord& store, const AccessRecord& read) {
  seen_stores_[seen_key(store, read)] = store.by.sequence;
  clocks_.order_after_other_block(store.by, *store.clock, read.by.core, read.by.pipe);
}

}  // namespace aicsim
