#include "compute/vector/reduce_simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/vector/reduce_simd.cpp"
#include <hwy/foreach_target.h>  // It must come before highway.h.

#include "compute/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace aicsim::HWY_NAMESPACE {
namespace {

constexpr int64_t kMostLanes = kRepeatsAtOnce * lanes_per_repeat(DType::Half);

// Calls visit(i, values, enabled) for each vector of lanes, where i is the place of its first lane.
template <class Visit>
HWY_INLINE void for_each_vector_of(LaneGroups groups, Visit visit) {
  const auto* halves = reinterpret_cast<const uint16_t*>(groups.lanes);
  const auto* singles = reinterpret_cast<const float*>(groups.lanes);
  for_each_vector(groups.count, [=](int64_t i) HWY_ATTR {
    visit(i, groups.type == DType::Half ? load_halves(halves + i) : hn::LoadU(FloatTag(), singles + i),
          load_ints(groups.enabled + (i & (groups.width - 1))));
  });
}

// Calls combine(i) for each vector of nodes, level by level. Node i is made from nodes 2i and 2i + 1 of the
// level before, in the same array. The last vector of a level may also combine stale nodes, which nothing
// uses.
template <class Combine>
HWY_INLINE void climb_tree(const LaneGroups& groups, Combine combine) {
  for (int64_t count = groups.count, left = groups.group; left > 1; left /= 2)
    for_each_vector(count /= 2, combine);
}

}  // namespace

void sum_on_target(const LaneGroups& groups, Overflow overflow, std::byte* sums) {
  alignas(64) std::array<float, kMostLanes> buffer;
  float* const nodes = buffer.data();
  const DType type = groups.type;
  for_each_vector_of(groups, [=](int64_t i, Floats values, Ints enabled)
                                 HWY_ATTR { hn::Store(values & as_floats(enabled), FloatTag(), nodes + i); });
  climb_tree(groups, [=](int64_t i) HWY_ATTR {
    Floats left;
    Floats right;
    hn::LoadInterleaved2(FloatTag(), nodes + 2 * i, left, right);
    hn::Store(rounded_to(type, overflow, left + right), FloatTag(), nodes + i);
  });
  for_each_vector(groups.count / groups.group, [=](int64_t i) HWY_ATTR {
    const Floats sum = with_one_nan(hn::Load(FloatTag(), nodes + i));
    type == DType::Half ? store_halves(sum, reinterpret_cast<uint16_t*>(sums) + i)
                        : hn::StoreU(sum, FloatTag(), reinterpret_cast<float*>(sums) + i);
  });
}

// Each lane gets an integer rank: the highest for a NaN, the lowest if it is disabled, and 0 for either zero.
void find_extremes_on_target(const LaneGroups& groups, bool finds_largest, int32_t* places) {
  alignas(64) std::array<int32_t, kMostLanes> buffer;
  int32_t* const ranks = buffer.data();
  const int32_t flip = finds_largest ? 0 : -1;
  for_each_vector_of(groups, [=](int64_t i, Floats values, Ints enabled) HWY_ATTR {
    const Ints falls = hn::BroadcastSignBit(as_ints(values)) ^ ints(flip);
    const Ints rank = hn::IfThenElse(for_ints(is_number(values)), (as_ints(hn::Abs(values)) ^ falls) - falls,
                                     ints(INT32_MAX));
    store_ints((rank & enabled) | hn::AndNot(enabled, ints(INT32_MIN)), ranks + i);
    store_ints(hn::Iota(IntTag(), 0) + ints(static_cast<int32_t>(i)), places + i);
  });
  climb_tree(groups, [=](int64_t i) HWY_ATTR {
    Ints left;
    Ints right;
    hn::LoadInterleaved2(IntTag(), ranks + 2 * i, left, right);
    const auto right_wins = right > left;
    store_ints(hn::Max(left, right), ranks + i);
    hn::LoadInterleaved2(IntTag(), places + 2 * i, left, right);
    store_ints(hn::IfThenElse(right_wins, right, left), places + i);
  });
}

}  // namespace aicsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace aicsim {

HWY_EXPORT(sum_on_target);
HWY_EXPORT(find_extremes_on_target);

void sum_with_simd(const LaneGroups& groups, Overflow overflow, std::byte* sums) {
  HWY_DYNAMIC_DISPATCH(sum_on_target)(groups, overflow, sums);
}
void find_extremes_with_simd(const LaneGroups& groups, bool finds_largest, int32_t* places) {
  HWY_DYNAMIC_DISPATCH(find_extremes_on_target)(groups, finds_largest, places);
}

}  // namespace aicsim
#endif
