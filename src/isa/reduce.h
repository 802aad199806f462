// The vector instruction that reduces groups of neighbouring lanes to their sum, maximum or minimum.
#pragma once

#include "isa/vector_shape.h"

namespace aicsim {

enum class ReduceOp : uint8_t { Sum, Max, Min };

// The neighbouring lanes that give one result.
enum class ReduceGroup : uint8_t { Pair, Block, Repeat };

// What each result holds. An index is the number of a lane within its repeat. Beside a value, an index is as
// wide as that value. Alone, it has 32 bits.
enum class ReduceLayout : uint8_t { ValueIndex, IndexValue, Value, Index };

// What a group with no enabled lane writes: nothing, or the operation's identity, such as -inf for a maximum.
// FiniteIdentity uses the largest finite half in place of an infinite one.
enum class EmptyGroup : uint8_t { Skipped, Identity, FiniteIdentity };

// A sum is a pairwise tree, rounded at each node. A maximum or minimum picks the first NaN, or else the first
// of equal values. With ReduceGroup::Repeat, the result over all repeats is also left in special registers.
struct ReduceLanes {
  ReduceOp op = ReduceOp::Sum;
  ReduceGroup group = ReduceGroup::Repeat;
  ReduceLayout layout = ReduceLayout::Value;
  EmptyGroup empty = EmptyGroup::Skipped;
  bool saturate = false;         // Half results clamp, and NaN becomes 0.
  DType dst_type = DType::None;  // Only an integer sum may be wider than its source.
  Address dst;
  int64_t dst_stride = 1;  // A stride of 1 is the size of one repeat's results.
  VectorOperand src;
  Lanes lanes;

  bool operator==(const ReduceLanes&) const = default;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] std::string_view mnemonic() const;
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const;
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const;

  [[nodiscard]] int32_t group_lanes() const;
  [[nodiscard]] Bytes result_bytes() const;
  [[nodiscard]] Bytes repeat_results_bytes() const { return result_bytes() * (lanes.width / group_lanes()); }
};

}  // namespace aicsim
