// What a vector function did with its registers, call by call. The function's body runs when the scalar unit
// reaches it, on handles that hold no data, and each register call appends steps. Loops are thereby unrolled.
// For example, three passes of
//
//   LoadAlign(x, src + i * 64);  Exp(y, x, mask);  StoreAlign(dst + i * 64, y, mask);
//
// give three operations (RegOp), which hold what all passes share, and nine steps (RegStep), which hold the
// operands of one pass. Registers are renamed: an operand is the result of an earlier step.
#pragma once

#include <vector>

#include "diag/site.h"
#include "isa/address.h"
#include "isa/lanewise.h"
#include "isa/reduce.h"
#include "isa/reg/shuffle.h"
#include "isa/select.h"

namespace aicsim {

// Below, a, b and c are a step's sources. Unless a comment says otherwise, a lane that the step's mask
// disables gives zero.
enum class RegOpcode : uint8_t {
  Unset,     // Stands for a register that is read before anything has written it.
  Lanewise,  // lane_op of a, and of b or the scalar. c is the destination's old value, if lane_op reads it.
  Carry,     // a + b or a - b, with the mask c as the carry in. The second result is the carry out.
  Compare,   // Compares a with b or the scalar, and gives a mask. Only NotEqual holds for a NaN.
  Select,    // Takes a where the mask is set, and b elsewhere.
  Reduce,    // Puts the result of group i of a in lane i. A whole register's extreme has its index in lane 1.
  Histogram,   // Adds to lane i of c the number of bytes of a that are 128 * slot + i.
  Index,       // Lane i is the scalar plus i.
  Shuffle,     // Shuffles a and b.
  Permute,     // Lane i is lane b[i] of a.
  Squeeze,     // Packs the enabled lanes of a. The second result is their size in bytes.
  CountLanes,  // Lane i is the number of enabled lanes below it.
  SetMask,     // Gives the pattern whose number is the scalar.
  BitsToMask,  // Gives the mask whose bit i is bit source_bit(i) of a.
  MaskToBits,  // Packs the first bit of each lane of the mask a.

  Load,          // Reads at the address, and shuffles what it reads. It takes no mask.
  LoadBlocks,    // Reads 32-byte blocks that start `scalar` bytes apart, each if the mask has any bit of it.
  Gather,        // Lane i is element a[slot + i] of the array at the address.
  GatherBlocks,  // Block i is the block that starts a[i] bytes from the address.
  ScalarLoad,    // The function's scalar code reads `scalar` bytes.

  Store,          // Shuffles a and b, and writes the enabled lanes, or with no mask the first `scalar` bytes.
  StoreBlocks,    // Writes the enabled lanes of a, in blocks that start `scalar` bytes apart.
  Scatter,        // Writes lane i of a to element b[slot + i] of the array at the address.
  StoreSqueezed,  // Writes b bytes of a, behind the bytes that the AR register counts. A scalar of 1 adds b
                  // to AR.
  ScalarStore,    // The function's scalar code writes the low `width` bytes of the scalar.

  PrimeLoad,   // Fills the buffer of an unaligned load. It only takes time, since Load reads all the bytes.
  FlushStore,  // Empties the buffer of an unaligned store. It only takes time, since Store writes all the
               // bytes.
  ClearCount,  // Zeroes the AR register.
  Barrier,     // Later accesses of the kinds `holds` wait for earlier ones of the kinds `waits_for`.
};

// The kinds of access to UB that a barrier tells apart.
enum class UbUse : uint8_t { VectorLoad, VectorStore, ScalarLoad, ScalarStore, None };
using UbUses = uint8_t;
constexpr UbUses bit_of(UbUse use) { return 1U << static_cast<unsigned>(use); }
constexpr bool is_store(UbUse use) { return use == UbUse::VectorStore || use == UbUse::ScalarStore; }

// One register call at one place in the source, or one of the several operations that such a call needs.
struct RegOp {
  RegOpcode opcode = RegOpcode::Unset;
  uint8_t results = 1;  // How many registers each step writes: 0, 1 or 2.
  uint8_t width = 1;    // The bytes of a lane. If the types differ in size, those of the wider one.
  DType type = DType::None;
  DType result_type = DType::None;
  // Where the narrower of two types lies within each lane, counted in its own size. Others: see the opcodes.
  uint8_t slot = 0;
  bool on_masks = false;  // The sources and results of this Lanewise, Select or Shuffle are masks.
  // Glue only adapts the operands of a call's other operations, and stands for no instruction of the chip.
  bool is_glue = false;

  LaneOp lane_op = LaneOp::Move;
  bool has_scalar = false;
  Rounding rounding = Rounding::NearestEven;  // This and the next three are as in Lanewise.
  bool saturates_floats = false;
  bool wraps_integers = false;
  bool flushes_subnormals = false;

  Shuffle shuffle = Shuffle::None;
  Comparison comparison = Comparison::Equal;
  ReduceOp reduction = ReduceOp::Sum;
  ReduceGroup group = ReduceGroup::Repeat;
  bool is_cumulative = false;  // A Histogram also counts all the smaller values.
  uint8_t element_bytes = 0;   // The size of an element in UB, for Gather and Scatter.
  uint8_t index_bytes = 0;     // The size of an index, for Gather and Scatter.
  uint8_t bit_stride = 1;      // See source_bit().
  UbUses waits_for = 0;
  UbUses holds = 0;

  BufferId origin = BufferId::None;  // The buffer that the pointer of its first step came from, if known.
  SiteId site = SiteId::Unknown;
  std::string_view name;  // The call, such as "Reg::Exp".

  bool operator==(const RegOp&) const = default;

  [[nodiscard]] constexpr UbUse use() const {
    if (opcode < RegOpcode::Load || opcode > RegOpcode::ScalarStore) return UbUse::None;
    if (opcode == RegOpcode::ScalarLoad) return UbUse::ScalarLoad;
    if (opcode == RegOpcode::ScalarStore) return UbUse::ScalarStore;
    return opcode < RegOpcode::Store ? UbUse::VectorLoad : UbUse::VectorStore;
  }
  // Whether values in registers give the addresses, or the lanes that a Permute reads.
  [[nodiscard]] constexpr bool is_indexed() const {
    using enum RegOpcode;
    return opcode == Gather || opcode == GatherBlocks || opcode == Scatter || opcode == StoreSqueezed ||
           opcode == Permute;
  }
  [[nodiscard]] constexpr bool makes_mask(int result) const {
    using enum RegOpcode;
    return on_masks || opcode == Compare || opcode == SetMask || opcode == BitsToMask ||
           (opcode == Carry && result == 1);
  }
  [[nodiscard]] constexpr bool is_bitwise() const {
    return opcode == RegOpcode::Lanewise && facts_of(lane_op).is_bitwise;
  }

  // The bytes of each lane that a Lanewise reads and writes. Two 4-bit elements share a lane.
  [[nodiscard]] constexpr int source_bytes() const { return part_of_lane(type, result_type); }
  [[nodiscard]] constexpr int result_bytes() const { return part_of_lane(result_type, type); }
  [[nodiscard]] constexpr int offset_of_part(int bytes) const { return bytes < width ? slot * bytes : 0; }

  // The bytes of the lanes that a mask enables. A conversion reads the mask as its source's type would.
  [[nodiscard]] constexpr ByteSet enabled_by(const ByteSet& mask) const {
    if (opcode == RegOpcode::LoadBlocks) return mask.whole_lanes(kBlockBytes);
    if (opcode != RegOpcode::GatherBlocks) return mask.lanes_led_by(width, offset_of_part(source_bytes()));
    ByteSet blocks;
    for (unsigned block = 0; block < kBlocksPerRepeat; ++block) {
      if (mask.has(block * sizeof(uint32_t))) blocks.add(block * kBlockBytes, kBlockBytes);
    }
    return blocks;
  }

  // The bytes of a source that give one result of a Reduce.
  [[nodiscard]] constexpr int group_bytes() const {
    return group == ReduceGroup::Pair    ? 2 * width
           : group == ReduceGroup::Block ? kBlockBytes
                                         : kRegisterBytes;
  }
  // A Reduce with two results works on 64-bit lanes, whose low words are in a and whose high words are in b.
  [[nodiscard]] constexpr int reduced_bytes() const {
    return static_cast<int>(bytes_of(result_type)) / results;
  }

  [[nodiscard]] constexpr unsigned source_bit(unsigned bit) const {
    return slot * 8 + bit / width * bit_stride;
  }

 private:
  [[nodiscard]] constexpr int part_of_lane(DType own, DType other) const {
    const bool is_narrower = opcode == RegOpcode::Lanewise && bits_of(own) < bits_of(other);
    return is_narrower ? static_cast<int>(width * bits_of(own) / bits_of(other)) : width;
  }
};

// Names one result of one step. A step's results have consecutive numbers.
using RegValue = uint32_t;
inline constexpr RegValue kNoValue = 0;
constexpr RegValue result_of(size_t step, int result = 0) {
  return static_cast<RegValue>(2 * step + 2 + result);
}
constexpr size_t step_of(RegValue value) { return value / 2 - 1; }

struct RegStep {
  uint16_t op = 0;
  // Identifies the kernel's variable that a load fills or a store empties. The chip keeps the accesses
  // through one register in order.
  uint16_t variable = 0;
  std::array<RegValue, 3> sources{};
  RegValue mask = kNoValue;  // With none, every lane is enabled.
  int32_t address = 0;       // An offset in UB.
  uint64_t scalar = 0;
};

// A step that uses the buffer of an unaligned load or store.
struct BufferedStep {
  uint32_t step = 0;
  uint32_t buffer = 0;  // The steps that use the same buffer have the same number.

  bool operator==(const BufferedStep&) const = default;
};

struct Recording {
  std::vector<RegOp> ops;  // In the order in which they first ran.
  std::vector<RegStep> steps;
  std::vector<ByteSet> patterns;  // The masks that SetMask gives.
  std::vector<BufferedStep> buffered;
};

// The results of an operation on masks. A missing source is empty, and a missing mask is full.
ByteSets mask_results(const RegOp& op, const ByteSet& a, const ByteSet& b, const ByteSet& mask);

// Bytes that one step moves between UB and its register. For a Load or Store, `at` counts the bytes on UB's
// side of the shuffle. For a Permute, `address` is an offset in its source register.
struct UbRun {
  int32_t address = 0;
  uint16_t at = 0;
  uint16_t size = 0;
};

// Appends the runs of a step that is not indexed, and that moves these bytes.
void append_runs(const RegOp& op, const RegStep& step, const ByteSets& moved, std::vector<UbRun>& runs);

// The bytes of its two sources that a Store or StoreBlocks takes under a mask.
inline ByteSets stored_sources(const RegOp& op, const RegStep& step, const ByteSet& mask) {
  const ByteSet enabled = op.enabled_by(mask);
  return {enabled, step.sources[1] != kNoValue ? enabled : ByteSet{}};
}

}  // namespace aicsim
