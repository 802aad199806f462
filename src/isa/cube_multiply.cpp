#include "isa/cube_multiply.h"

#include <fmt/format.h>

#include "isa/strided.h"

namespace aicsim {
namespace {

// Appends the reads of `rows` rows of `length` bytes, leaving out the padding that completes their fractals.
void add_operand(Address start, int64_t rows, Bytes length, Bytes down, Bytes across, Accesses& out) {
  const int64_t whole_blocks = length.count / kBlockBytes;
  const auto add_columns = [&](Address from, Bytes width, int64_t count) {
    // The rows of an NZ column are evenly spaced, so they need not be taken fractal by fractal.
    const int64_t tall = down == fractals(1) ? 0 : rows / kFractalRows;
    add_strided(AccessKind::Read, from, width, {{kFractalRows, blocks(1)}, {tall, down}, {count, across}},
                out);
    add_strided(AccessKind::Read, from + down * tall, width,
                {{rows - tall * kFractalRows, blocks(1)}, {count, across}}, out);
  };
  add_columns(start, blocks(1), whole_blocks);
  add_columns(start + across * whole_blocks, length - blocks(whole_blocks), 1);
}

// Appends the reads of the scales of `lines` rows of A or columns of B, again without any padding.
void add_scales(const CubeMultiply& instr, Address operand, int64_t lines, Accesses& out) {
  const int64_t along_k = instr.k / kScaleFractalDepth;
  const int64_t whole = lines - lines % kFractalRows;
  add_strided(AccessKind::Read, scales_of(operand), kScalePair * (whole * along_k), {}, out);
  add_strided(AccessKind::Read, instr.scale_of(operand, whole, 0), kScalePair * (lines - whole),
              {{along_k, blocks(1)}}, out);
}

}  // namespace

std::string CubeMultiply::operands() const {
  constexpr EnumNames<Seed, 3> kSeeds{"zero", "bias", "c"};
  return fmt::format("c={}, a={}, b={}, m={}, n={}, k={}, type={}, from={}", to_string(c), to_string(a),
                     to_string(b), m, n, k, hf32.mantissa_bits > 0 ? "hf32" : name_of(a_type), kSeeds[seed]);
}

InstrTraits CubeMultiply::traits() const {
  // The results past m and n are made from the operands' padding, which is not among the accesses.
  const bool has_padding = m % kFractalRows != 0 || n % kFractalRows != 0;
  return {
      InstrRole::Work, Footprint::Exact, MayFault::No, has_padding ? Dataflow::Irregular : Dataflow::Plain,
      AtomicOp::None,  unit_flag,        IsPoll::No,   FloatMath{a_type, c_type, /*reads_result=*/true}};
}

void CubeMultiply::add_accesses(Accesses& out) const {
  const Bytes row{divide_up(k * bits_of(a_type), 8)};
  add_operand(a, m, row * (is_sparse ? 2 : 1), a_down, a_across, out);
  add_operand(b, n, row, fractals(1), fractals(tiles_across()), out);
  if (is_sparse) out.add(AccessKind::Read, indices_of(b), index_bytes(fractals(tiles_across() * k_blocks())));
  if (is_mx) {
    add_scales(*this, a, m, out);
    add_scales(*this, b, n, out);
  }
  const Bytes result = tile() * tiles_down() * tiles_across();
  if (seed == Seed::Bias) out.add(AccessKind::Read, bias, {n * bytes_of(c_type)});
  if (seed == Seed::Result) out.add(AccessKind::Read, c, result);
  out.add(AccessKind::Write, c, result);
}

}  // namespace aicsim
