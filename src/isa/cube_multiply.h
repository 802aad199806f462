// The cube's matrix multiplication, Mmad.
#pragma once

#include "isa/cube_load.h"

namespace aicsim {

// An Mmad whose result has at least this size, ten fractals of floats, takes so long that the next Mmad
// cannot overtake it. An Mmad with a smaller result needs a barrier after it.
inline constexpr Bytes kSelfOrderingSums{10 * 1024};

// What the sums start from: zero, the bias, or the result that C already holds.
enum class Seed : uint8_t { Zero, Bias, Result };

// In HF32 mode, floats are rounded to a shorter mantissa before they are multiplied.
struct Hf32 {
  uint8_t mantissa_bits = 0;  // Zero means that the mode is off.
  bool ties_to_zero = false;  // Otherwise ties round to even.

  bool operator==(const Hf32&) const = default;
};

// C = A * B + seed. B lies in L0B as the NZ form of its transpose, and C in L0C as NZ in tiles of 16 by 16.
// Whole tiles are written, and what lies past m or n is computed from whatever pads the operands.
//
// Each element is summed in order of k. Floats are summed in 32 bits. Integer sums are exact, then saturated.
// Under MX, the products that share their scales are summed first, and that sum is scaled and added to C.
struct CubeMultiply {
  Address c;
  Address a;
  Address b;
  Address bias;
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  Bytes a_down;    // The step from a fractal of A to the one below it.
  Bytes a_across;  // The step to the fractal on the right, or one block if A is a plain vector.
  DType a_type = DType::None;
  DType b_type = DType::None;
  DType c_type = DType::None;
  Seed seed = Seed::Zero;
  Hf32 hf32;
  bool saturates_floats = false;  // Floats narrower than 32 bits saturate.
  bool is_sparse = false;         // A has 2k columns, of which B's indices choose k.
  bool is_mx = false;             // A and B have scales, and k is a multiple of 64.
  UnitFlag unit_flag = UnitFlag::Off;

  bool operator==(const CubeMultiply&) const = default;

  [[nodiscard]] static Pipe pipe() { return Pipe::Cube; }
  [[nodiscard]] std::string_view mnemonic() const {
    return is_mx ? "MMAD_MX" : is_sparse ? "MMAD_SPARSE" : "MMAD";
  }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const;
  void add_accesses(Accesses& out) const;

  [[nodiscard]] int64_t tiles_down() const { return divide_up(m, kFractalRows); }
  [[nodiscard]] int64_t tiles_across() const { return divide_up(n, kFractalRows); }
  [[nodiscard]] int64_t k_blocks() const { return divide_up(k, fractal_columns(bits_of(a_type))); }
  [[nodiscard]] Bytes tile() const { return {kFractalRows * kFractalRows * bytes_of(c_type)}; }
  // Where a row of A or a column of B has its scale for the elements from `first_k` on. `operand` is a or b.
  [[nodiscard]] Address scale_of(Address operand, int64_t line, int64_t first_k) const {
    return scales_of(operand) + blocks((line / kFractalRows * k + first_k) / kScaleFractalDepth) +
           kScalePair * (line % kFractalRows) + Bytes{first_k / kElementsPerScale % 2};
  }
};

}  // namespace aicsim
