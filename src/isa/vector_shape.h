// What all vector instructions share: an instruction runs some repeats, a repeat covers up to 256 bytes of
// each operand in 32-byte blocks, and a mask picks the lanes that take part.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>

#include "isa/traits.h"

namespace aicsim {

using LaneMask = std::bitset<kRepeatBytes>;  // Bit i enables lane i.

// kFirstLanes[n] enables the first n lanes. The table saves shifting a bitset, which is slow.
inline const auto kFirstLanes = [] {
  std::array<LaneMask, kRepeatBytes + 1> masks;
  for (size_t count = 0; count < masks.size(); ++count)
    masks.at(count) = ~LaneMask() >> (kRepeatBytes - count);
  return masks;
}();

inline const LaneMask& first_lanes(int64_t count) { return kFirstLanes.at(count); }

// The lanes that an instruction works on. The API's count, mask, bit-mask and counter forms all map to it.
struct Lanes {
  LaneMask mask;  // Applies to every repeat. No bit at or above `width` is set.
  int64_t repeats = 0;
  int32_t width = 0;        // The lanes in a repeat, which span 256 bytes of the widest operand.
  int32_t last_width = 0;   // The lanes in the last repeat. Only a count can make this less than `width`.
  bool is_counted = false;  // The call gave a count of elements, and no mask.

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

  // The distance from `address` to a lane's element. Two 4-bit lanes share a byte.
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

// The operands whose accesses to UB's banks are modelled, block by block. Unused entries are null.
struct BankStreams {
  std::array<const VectorOperand*, 3> reads;
  const VectorOperand* write;
};
inline constexpr BankStreams kNoStreams{};

// All that the timing model needs to know of a vector instruction. The pointers point into that instruction.
struct VectorWork {
  VectorWork(VectorCost its_cost, DType its_type, int64_t its_repeats, BankStreams its_streams)
      : cost(its_cost), type(its_type), repeats(its_repeats), streams(its_streams) {}
  VectorWork(VectorCost its_cost, DType its_type, const Lanes& its_lanes, BankStreams its_streams)
      : cost(its_cost), type(its_type), repeats(its_lanes.repeats), streams(its_streams), lanes(&its_lanes) {}

  VectorCost cost;
  DType type;
  int64_t repeats;
  BankStreams streams;
  const Lanes* lanes = nullptr;  // Null if the instruction takes no mask.
};

template <class T>
concept VectorInstruction = std::same_as<decltype(std::declval<const T&>().work()), VectorWork>;

}  // namespace aicsim
