#include "ascendc/matmul/mx_scales.h"

#include <algorithm>

#include "ascendc/core/checks.h"
#include "ascendc/cube/cube.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

int64_t pairs_in(int64_t k) { return divide_up(k, kScaleFractalDepth); }

}  // namespace

// From its low end, mxTypePara has a byte each for A's K, B's K, M and N.
ScaleFactors scale_factors(const Gemm& gemm, InputName name) {
  if (!gemm.loads_steps()) return {};
  const auto factor = [&](int byte) { return std::max(1, gemm.tiling.mxTypePara >> 8 * byte & 0x7F); };
  return name == InputName::A ? ScaleFactors{factor(0), factor(2)} : ScaleFactors{factor(1), factor(3)};
}

MxScales::MxScales(const Gemm& gemm, InputName name) {
  const bool is_a = name == InputName::A;
  const TCubeTiling& tiling = gemm.tiling;
  const Input& input = (is_a ? gemm.a_mx_scales : gemm.b_mx_scales).value();
  tensor_ = input.tensor;
  chunk_ = share_ = {0, 0, is_a ? tiling.singleCoreM : tiling.singleCoreN, tiling.singleCoreK};

  // In UB, the manual has the inner axis padded to 32 scales along K, or to 32 lines.
  const int64_t pairs = pairs_in(input.is_whole ? (is_a ? tiling.Ka : tiling.Kb) : share_.k_size);
  if ((is_a ? gemm.spec->a : gemm.spec->b).mx->format == CubeFormat::NZ) {
    layout_ = Layout::Fractals;
    pitch_ = pairs;
  } else if (input.transposed != is_a) {
    layout_ = Layout::LineByLine;
    pitch_ = input.is_whole ? pairs : round_up(pairs, kBlockBytes / kScalePair.count);
  } else {
    layout_ = Layout::DepthByDepth;
    pitch_ = input.is_whole ? (is_a ? tiling.M : tiling.N) : round_up(share_.outer_size, kBlockBytes);
  }
  if (resident() != nullptr) return;

  const int64_t step = gemm.loads_steps() ? (is_a ? tiling.stepM : tiling.stepN) : 1;
  const int64_t k_step = gemm.loads_steps() ? (is_a ? tiling.stepKa : tiling.stepKb) : 1;
  const ScaleFactors factors = scale_factors(gemm, name);
  chunk_.outer_size =
      std::min(share_.outer_size, (is_a ? tiling.baseM : tiling.baseN) * step * factors.outer);
  chunk_.k_size = std::min(share_.k_size, tiling.baseK * k_step * factors.k);
  const int64_t chunks =
      divide_up(share_.outer_size, chunk_.outer_size) * divide_up(share_.k_size, chunk_.k_size);
  slots_ = std::min(chunks, (is_a ? tiling.depthA1 : tiling.depthB1) / (step * k_step));
}

Bytes MxScales::slot_size() const {
  return blocks(divide_up(chunk_.outer_size, kFractalRows) * pairs_in(chunk_.k_size));
}

Chunk MxScales::chunk_of(const Block& block) const {
  return {block.outer - block.outer % chunk_.outer_size, block.k - block.k % chunk_.k_size};
}

// A pair of scales moves as one 16-bit element. A fractal of them is then a row of an NZ matrix whose rows
// run along K and whose columns are the lines.
void MxScales::load_chunk(const LocalView& slot, Chunk chunk) const {
  const int64_t lines = std::min(chunk_.outer_size, share_.outer_size - chunk.outer);
  const int64_t pairs = pairs_in(std::min(chunk_.k_size, share_.k_size - chunk.k));
  const int64_t first_pair = pairs_in(chunk.k);
  const int64_t l1_pitch = pairs_in(chunk_.k_size);
  const LocalView l1 = part_of(slot, {}, DType::UInt16);
  const auto source = [&](Bytes offset) {
    return part_of(std::get<GlobalView>(tensor_), offset, DType::UInt16);
  };
  switch (layout_) {
    case Layout::LineByLine:
      return copy_dn_to_l1(l1, source(kScalePair * (chunk.outer * pitch_ + first_pair)),
                           AscendC::Dn2NzParams(1, pairs, lines, 0, pitch_, l1_pitch, 1, 0),
                           /*small_c0=*/false);
    case Layout::DepthByDepth:
      return copy_nd_to_l1(l1, source(kScalePair * (first_pair * pitch_ + chunk.outer)),
                           AscendC::Nd2NzParams(1, pairs, lines, 0, pitch_, l1_pitch, 1, 0));
    case Layout::Fractals:
      return copy_nz(l1, source(blocks(chunk.outer / kFractalRows * pitch_ + first_pair)), pairs,
                     divide_up(lines, kFractalRows), pitch_, l1_pitch);
  }
}

void MxScales::load_block(const LocalView& operand, const LocalView& slot, const Block& block) const {
  const Chunk chunk = chunk_of(block);
  const int64_t pairs = pairs_in(block.k_size);
  load_scales(operand, slot,
              AscendC::LoadData2DMxParams(
                  (block.outer - chunk.outer) / kFractalRows, pairs_in(block.k - chunk.k),
                  divide_up(block.outer_size, kFractalRows), pairs, pairs_in(chunk_.k_size), pairs));
}

}  // namespace aicsim::api::mm
