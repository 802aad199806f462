#include "runtime/simt/warp_calls.h"

#include <cstring>

#include "compute/copy/atomic.h"
#include "numeric/convert.h"

namespace aicsim {
namespace {

using api::WarpCall;

// A chip gives whatever the register held. As a float of any width this is a NaN, which is hard to overlook.
constexpr uint64_t kInactiveLanesValue = 0x7FFF'7FFF'7FFF'7FFF;

// A source outside the lane's own group of `width` lanes means the lane itself.
int shuffle_source(const Lane& lane, int index) {
  const int first = index - index % lane.width;
  const int64_t distance = static_cast<uint32_t>(lane.operand);
  switch (static_cast<WarpCall>(lane.call)) {
    case WarpCall::ShuffleUp: return index - distance >= first ? index - lane.operand : index;
    case WarpCall::ShuffleDown: return index + distance < first + lane.width ? index + lane.operand : index;
    case WarpCall::ShuffleXor: return (index ^ distance) < first + lane.width ? index ^ lane.operand : index;
    default: return first + static_cast<int>(distance % lane.width);
  }
}

// Neighbours are combined pair by pair, which decides how a sum of floats rounds.
uint64_t reduce_lanes(const WarpLanes& lanes, LaneSet active, UncachedOp op, DType type) {
  std::array<std::optional<uint64_t>, kWarpLanes> parts;
  for_each_lane(active, [&](int index) { parts[index] = lanes[index].value; });
  for (int distance = 1; distance < kWarpLanes; distance *= 2) {
    for (int left = 0; left < kWarpLanes; left += 2 * distance) {
      const std::optional<uint64_t>& right = parts[left + distance];
      if (!right) continue;
      parts[left] =
          parts[left] ? value_after({.op = op, .type = type, .value = *right}, *parts[left]) : *right;
      *parts[left] &= encoding::low_bits(bits_of(type));
    }
  }
  return parts[0].value_or(0);
}

// ThreadAtomic lists the operations of UncachedOp from Add on, and the reductions of WarpCall the first
// three.
UncachedOp counted_from_add(int number) {
  return static_cast<UncachedOp>(static_cast<int>(UncachedOp::Add) + number);
}
static_assert(static_cast<int>(UncachedOp::Decrement) - static_cast<int>(UncachedOp::Add) ==
              static_cast<int>(api::ThreadAtomic::Decrement));

}  // namespace

LaneSet exchange_values(WarpLanes& lanes, LaneSet active) {
  const Lane& first = lanes.first_of(active);
  const auto call = static_cast<WarpCall>(first.call);
  LaneSet misled = 0;
  if (call < WarpCall::Ballot) {
    for_each_lane(active, [&](int index) {
      const int source = shuffle_source(lanes[index], index);
      const bool is_active = (active >> source & 1) != 0;
      lanes[index].result = is_active ? lanes[source].value : kInactiveLanesValue;
      misled |= is_active ? 0 : LaneSet{1} << index;
    });
    return misled;
  }
  uint64_t result = 0;
  if (call == WarpCall::Ballot) {
    for_each_lane(active, [&](int index) { result |= lanes[index].value << index; });
  } else {
    result = reduce_lanes(lanes, active, counted_from_add(first.call - static_cast<int>(WarpCall::Add)),
                          first.type);
  }
  for_each_lane(active, [&](int index) { lanes[index].result = result; });
  return misled;
}

void apply_atomics(WarpLanes& lanes, LaneSet active) {
  for_each_lane(active, [&](int index) {
    Lane& lane = lanes[index];
    void* const element = const_cast<void*>(lane.access->pointer);
    lane.result = 0;
    std::memcpy(&lane.result, element, lane.access->size);
    const int bits = bits_of(lane.type);
    const uint64_t mask = encoding::low_bits(bits);
    uint64_t changed = 0;
    for (uint64_t shift = 0; shift < 8 * lane.access->size; shift += bits) {
      const UncachedAccess atomic{.op = counted_from_add(lane.call),
                                  .type = lane.type,
                                  .value = lane.value >> shift & mask,
                                  .expected = lane.expected};
      changed |= (value_after(atomic, lane.result >> shift & mask) & mask) << shift;
    }
    std::memcpy(element, &changed, lane.access->size);
  });
}

AtomicOp copy_mode_of(api::ThreadAtomic op) {
  if (op == api::ThreadAtomic::Add) return AtomicOp::Add;
  if (op == api::ThreadAtomic::Max) return AtomicOp::Max;
  return op == api::ThreadAtomic::Min ? AtomicOp::Min : AtomicOp::None;
}

}  // namespace aicsim
