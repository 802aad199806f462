// What the operations of a tape do to registers. None of these functions touches UB, and no result may share
// its register with a source.
#pragma once

#include <cstddef>
#include <cstring>

#include "isa/reg/recording.h"

namespace aicsim {

// A vector register, or a mask register, whose bits then lie in the first 32 bytes.
struct alignas(64) Register {
  std::array<std::byte, kRegisterBytes> bytes{};

  [[nodiscard]] uint64_t lane(int first_byte, int width) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[first_byte], width);
    return bits;
  }
  void set_lane(int first_byte, int width, uint64_t bits) { std::memcpy(&bytes[first_byte], &bits, width); }

  [[nodiscard]] ByteSet mask() const {
    ByteSet bits;
    std::memcpy(bits.words.data(), bytes.data(), sizeof(bits.words));
    return bits;
  }
  void set_mask(const ByteSet& bits) { std::memcpy(bytes.data(), bits.words.data(), sizeof(bits.words)); }
};

// Computes the steps of one Lanewise or Index operation, with the arithmetic of compute/lanes.
class LaneUnit {
 public:
  explicit LaneUnit(const RegOp& op);

  void run(Register& result, const Register& a, const Register& b, const Register& old, uint64_t scalar);

 private:
  const RegOp& op_;
  Lanewise instr_;
  int64_t count_ = 0;  // The elements that one step works on.
  bool changes_width_;
  // A float scalar is kept as a whole register, which the next pass of a loop can mostly use again.
  bool spreads_scalar_;
  Register scalars_;
};

// Takes each byte from `yes` if it is in `chosen`, and else from `no`. `result` may be `yes`.
void blend(Register& result, const ByteSet& chosen, const Register& yes, const Register& no);
// `second` may be null.
void shuffle_lanes(const RegOp& op, Register& first, Register* second, const Register& a, const Register& b);

ByteSet compare_lanes(const RegOp& op, const Register& a, const Register& b, uint64_t scalar);
// Gives the carry out.
ByteSet add_with_carry(const RegOp& op, Register& sum, const Register& a, const Register& b,
                       const ByteSet& carry);
// `high` is null unless the lanes are split over two registers.
void reduce_lanes(const RegOp& op, Register& low, Register* high, const Register& a, const Register& b,
                  const ByteSet& enabled);
void count_bytes(const RegOp& op, Register& result, const Register& a, const Register& old,
                 const ByteSet& enabled);
// Gives the size of the packed lanes.
int squeeze_lanes(Register& result, const Register& a, const ByteSet& enabled);
void count_lanes(const RegOp& op, Register& result, const ByteSet& enabled);
ByteSet bits_to_mask(const RegOp& op, const Register& a);
ByteSet mask_to_bits(const RegOp& op, const ByteSet& mask);

}  // namespace aicsim
