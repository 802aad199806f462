// What all vector instructions share: an instruction runs some repeats, a repeat covers up to 256 bytes of
// each operand in 32-byte blocks, and a mask picks the lanes that take part.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>

#include "isa/address.h"
#include "numeric/dtype.h"

namespace aicsim {

using LaneMask = std::bitset<kRepeatBytes>;  // bit i enables lane i

// Shifting a bitset is slow, and every vector instruction needs several of these.
inline const auto kFirstLanes = [] {
  std::array<LaneMask, kRepeatBytes + 1> masks;
  for (size_t count = 0; count < masks.size(); ++count)
    masks.at(count) = ~LaneMask() >> (kRepeatBytes - count);
  return masks;
}();

// The mask of the first `count` lanes.
inline const LaneMask& first_lanes(int64_t count) { return kFirstLanes.at(count); }

// The lanes that an instruction works on. The API's count, mask, bit-mask and counter forms all become this.
struct Lanes {
  LaneMask mask;  // of every repeat; no bit at or above `width` is set
  int64_t repeats = 0;
  int32_t width = 0;       // lanes in a repeat: 256 bytes of the widest operand
  int32_t last_width = 0;  // the last repeat stops here, which is short of `width` only when counting

  bool operator==(const Lanes&) const = default;

  static Lanes masked(const LaneMask& mask, int32_t width, int64_t repeats);
  static Lanes counted(int64_t count, int32_t width);

  [[nodiscard]] bool are_all_on() const { return (mask ^ first_lanes(width)).none(); }

  [[nodiscard]] LaneMask mask_of(int64_t repeat) const {
    return repeat + 1 == repeats ? mask & first_lanes(last_width) : mask;
  }
};

constexpr int32_t lanes_per_repeat(DType widest) {
  return static_cast<int32_t>(divide(kRepeatBytes, bytes_of(widest)));
}

struct VectorOperand {
  Address address;
  DType type = DType::None;
  Bytes block_stride = blocks(1);
  Bytes repeat_stride = blocks(8);

  bool operator==(const VectorOperand&) const = default;

  // Where a lane's element lies, from `address`. Two 4-bit lanes share a byte.
  [[nodiscard]] constexpr Bytes position(int64_t repeat, int64_t lane) const {
    const int64_t byte = lane * bits_of(type) / 8;
    return repeat_stride * repeat + block_stride * (byte / kBlockBytes) + Bytes{byte % kBlockBytes};
  }
};

// Appends exactly the bytes of the operand's enabled lanes.
void add_lane_accesses(AccessKind kind, const VectorOperand& operand, const Lanes& lanes, Accesses& out);

// Instructions of one class run at the same rate, which the product gives.
enum class VectorCost : uint8_t {
  Simple,
  Transcendental,
  Divide,
  MultiplyAdd,
  ReduceRepeat,
  ReduceBlock,
  GatherMask,
  Gather,
  Sort,
};
inline constexpr EnumNames<VectorCost, 9> kVectorCostNames{"simple",       "transcendental", "divide",
                                                           "multiply_add", "reduce_repeat",  "reduce_block",
                                                           "gather_mask",  "gather",         "sort"};

// All that the timing model asks of a vector instruction.
struct VectorWork {
  VectorCost cost = VectorCost::Simple;
  DType type = DType::None;
  int64_t repeats = 0;
};

}  // namespace aicsim
