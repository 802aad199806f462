// The record in which the softmax and normalisation calls pass their arguments to the simulator.
#pragma once

#include "aicsim/memory/local_tensor.h"
#include "kernel_tiling/row_tiling.h"

namespace AscendC {

// The matrix has srcM rows of srcK elements. oriSrcM and oriSrcK are the same without the padding.
struct SoftMaxShapeInfo {
  constexpr SoftMaxShapeInfo(uint32_t rows = 0, uint32_t columns = 0, uint32_t data_rows = 0,
                             uint32_t data_columns = 0)
      : srcM(rows), srcK(columns), oriSrcM(data_rows), oriSrcK(data_columns) {}

  uint32_t srcM;
  uint32_t srcK;
  uint32_t oriSrcM;
  uint32_t oriSrcK;
};

}  // namespace AscendC

namespace aicsim::api::library {

// The arguments of one call. A tensor that the call does not have is left with the type None.
struct RowCall {
  const char* api = nullptr;
  const char* variant = nullptr;   // A form that the product must also have, as named in configs/apis.
  const char* reserved = nullptr;  // An option that is set, though the vendor's manual reserves it.
  AscendC::SoftMaxShapeInfo shape;
  const LocalView* shared = nullptr;
  LocalView dst;
  LocalView second_dst;
  LocalView src;
  LocalView second_src;  // A gradient, or DeepNorm's gx.
  LocalView factor;      // gamma
  LocalView offset;      // beta
  LocalView sum;
  LocalView max;
  LocalView mean;
  LocalView spread;  // the variance, or rstd: 1 / sqrt(variance + epsilon)
  LocalView old_sum;
  LocalView old_max;
  LocalView old_mean;
  LocalView decay;  // expMax, the factor that rescales the old sum
  bool is_nz = false;
  bool is_packed = false;  // A softmax's statistics have one element for each row, not a block.
  bool aligns_statistics = true;
  bool updates = false;
  bool gives_variance = true;
  float epsilon = 0;
  float alpha = 0;
  uint32_t count = 0;  // GroupNorm's number of groups, or SoftmaxFlashV3's loopCnt.
};

inline constexpr int64_t kFlashV3Parts = 8;

void rowwise(const RowCall& call);
// These warn if the shape does not suit a template argument: isBasicBlock, a config without isCheckTiling, or
// one with a constant aLength.
void check_basic_block(const RowCall& call);
void check_trusted_tiling(const RowCall& call, uint32_t rows, uint32_t columns);
void check_constant_rows(const RowCall& call, int32_t rows);
// These check the rules of SoftmaxFlashV2 with outReduceMax, and of SoftmaxFlashV3, and then call rowwise.
void flash_with_own_max(const RowCall& call);
void shifted_flash(const RowCall& call, uint32_t parts);
// Runs GroupNorm on each sample in turn. `call` describes the first sample.
void by_samples(RowCall call, uint32_t samples);

// Marks the source as undefined after a call with isReuseSource.
void reuse_source(const RowCall& call, uint32_t samples = 1);

// Runs AdjustSoftMaxRes.
bool adjust_rows(const LocalView& result, const LocalView& max, bool is_packed, uint32_t from, uint64_t to,
                 const AscendC::SoftMaxShapeInfo& shape, bool is_nz);

AICSIM_API inline RowCall in_blocks_if(bool is_basic_block, const RowCall& call) {
  if (is_basic_block) check_basic_block(call);
  return call;
}

// Returns the first shape that is filled in: the given one, the source's ShapeInfo, or the tiling's.
AscendC::SoftMaxShapeInfo softmax_shape(const AscendC::SoftMaxShapeInfo& given,
                                        const AscendC::ShapeInfo& of_src, uint32_t tiled_rows,
                                        uint32_t tiled_columns);

// Returns the tiling of a softmax that takes `step` rows at a time.
AICSIM_API constexpr SoftMaxTiling split_softmax(uint32_t rows, uint32_t columns, uint32_t statistic_size,
                                                 uint32_t step) {
  const uint32_t block = 32 / statistic_size;
  const uint32_t tail = rows % step;
  return {rows,        columns, rows * columns, rows,        block, rows * block,
          step,        columns, step * columns, step,        block, step * block,
          rows / step, tail,    tail * columns, tail * block};
}

}  // namespace aicsim::api::library
