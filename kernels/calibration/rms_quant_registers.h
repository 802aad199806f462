// The stages of rms_quant.asc with its arithmetic in vector functions: one finds each row's divisor, and
// another the codes. A tile is TILE_ROWS rows, and there are SLOTS sets of buffers.
//
//   AS_TREE   if defined, the squares are summed by reductions of two registers each, a function of its own
//             finds the divisors' inverses by Newton's method, and the rows are multiplied by those
#pragma once

#include "registers.h"

#ifdef AS_TREE
constexpr bool kSumsAsTree = true;
#else
constexpr bool kSumsAsTree = false;
#endif

constexpr uint32_t kSlots = SLOTS;
constexpr uint32_t kTileRows = TILE_ROWS;
constexpr uint32_t kTileSize = TILE_ROWS * COLS;
constexpr uint16_t kPasses = COLS / kFloatLanes;
constexpr uint32_t kScratchSize = TILE_ROWS * kFloatLanes;
static_assert(COLS % (2 * kFloatLanes) == 0 && kPasses <= 2 * kFloatLanes);

constexpr Reg::CastTrait kWiden{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                                AscendC::RoundMode::UNKNOWN};
constexpr Reg::CastTrait kRound{Reg::RegLayout::ZERO, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING,
                                AscendC::RoundMode::CAST_RINT};

__simd_callee__ inline void load_wide(Floats& wide, __ubuf__ half* from, Reg::MaskReg& mask) {
  Reg::RegTensor<half> narrow;
  Reg::LoadAlign<half, Reg::LoadDist::DIST_UNPACK_B16>(narrow, from);
  Reg::Cast<float, half, kWiden>(wide, narrow, mask);
}

__simd_callee__ inline void load_squares(Floats& squares, __ubuf__ half* from, Reg::MaskReg& mask) {
  load_wide(squares, from, mask);
  Reg::Mul(squares, squares, squares, mask);
}

__simd_callee__ inline void store_first(__ubuf__ float* to, Floats& values, Reg::MaskReg& mask) {
  Reg::StoreAlign<float, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(to, values, mask);
}

// Each Add waits for that of the pass before.
__simd_vf__ inline void find_rms(__ubuf__ float* rms, __ubuf__ half* x, uint16_t rows) {
  Reg::MaskReg all = Reg::CreateMask<float>();
  Floats squares;
  Floats sum;
  for (uint16_t row = 0; row < rows; ++row) {
    Reg::Duplicate(sum, 0.0F);
    uint32_t left = COLS;
    for (uint16_t pass = 0; pass < kPasses; ++pass) {
      Reg::MaskReg mask = Reg::UpdateMask<float>(left);
      load_squares(squares, x + row * COLS + pass * kFloatLanes, mask);
      Reg::Add(sum, sum, squares, all);
    }
    Reg::Reduce<Reg::ReduceType::SUM>(sum, sum, all);
    Reg::Muls(sum, sum, 1.0F / COLS, all);
    Reg::Adds(sum, sum, kEpsilon, all);
    Reg::Sqrt(sum, sum, all);
    store_first(rms + row, sum, all);
  }
}

__simd_vf__ inline void sum_as_tree(__ubuf__ float* sums, __ubuf__ float* parts, __ubuf__ half* x,
                                    uint16_t rows) {
  Floats sum;
  Floats squares;
  for (uint16_t row = 0; row < rows; ++row) {
    uint32_t left = COLS / 2;
    for (uint16_t pass = 0; pass < kPasses / 2; ++pass) {
      Reg::MaskReg mask = Reg::UpdateMask<float>(left);
      load_squares(sum, x + row * COLS + pass * kFloatLanes, mask);
      load_squares(squares, x + row * COLS + COLS / 2 + pass * kFloatLanes, mask);
      Reg::Add(sum, sum, squares, mask);
      Reg::Reduce<Reg::ReduceType::SUM>(sum, sum, mask);
      store_first(parts + row * kFloatLanes + pass, sum, mask);
    }
  }
  Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();
  for (uint16_t row = 0; row < rows; ++row) {
    uint32_t left = kPasses / 2;
    Reg::MaskReg mask = Reg::UpdateMask<float>(left);
    Reg::LoadAlign(sum, parts + row * kFloatLanes);
    Reg::Reduce<Reg::ReduceType::SUM>(sum, sum, mask);
    store_first(sums + row, sum, mask);
  }
}

// One step of Newton's method toward 1 / sqrt(mean).
__simd_callee__ inline void refine(Floats& inverse, Floats& mean, Reg::MaskReg& mask) {
  Floats factor;
  Reg::Mul(factor, inverse, inverse, mask);
  Reg::Mul(factor, factor, mean, mask);
  Reg::Muls(factor, factor, -0.5F, mask);
  Reg::Adds(factor, factor, 1.5F, mask);
  Reg::Mul(inverse, inverse, factor, mask);
}

__simd_vf__ inline void invert_rms(__ubuf__ float* sums, uint32_t rows) {
  Reg::MaskReg mask = Reg::UpdateMask<float>(rows);
  Floats mean;
  Floats inverse;
  Reg::LoadAlign(mean, sums);
  Reg::Muls(mean, mean, 1.0F / COLS, mask);
  Reg::Adds(mean, mean, kEpsilon, mask);
  Reg::Duplicate(inverse, 1.0F, mask);
  Reg::Div(inverse, inverse, mean, mask);
  Reg::Sqrt(inverse, inverse, mask);
  refine(inverse, mean, mask);
  refine(inverse, mean, mask);
  Reg::StoreAlign(sums, inverse, mask);
}

__simd_vf__ inline void quantise(__ubuf__ int8_t* codes, __ubuf__ half* x, __ubuf__ float* gains,
                                 __ubuf__ float* factors, uint16_t rows) {
  Floats factor;
  Floats value;
  Floats gain;
  Reg::RegTensor<half> narrow;
  Reg::RegTensor<int8_t> code;
  for (uint16_t row = 0; row < rows; ++row) {
    Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(factor, factors + row);
    uint32_t left = COLS;
    for (uint16_t pass = 0; pass < kPasses; ++pass) {
      const uint32_t at = row * COLS + pass * kFloatLanes;
      Reg::MaskReg mask = Reg::UpdateMask<float>(left);
      load_wide(value, x + at, mask);
      Reg::LoadAlign(gain, gains + pass * kFloatLanes);
      if constexpr (kSumsAsTree) {
        Reg::Mul(value, value, factor, mask);
      } else {
        Reg::Div(value, value, factor, mask);
      }
      Reg::Mul(value, value, gain, mask);
      Reg::Muls(value, value, kScale, mask);
      Reg::Adds(value, value, kZeroPoint, mask);
      Reg::Cast<half, float, kRound>(narrow, value, mask);
      Reg::Cast<int8_t, half, kRound>(code, narrow, mask);
      Reg::StoreAlign<int8_t, Reg::StoreDist::DIST_PACK4_B32>(codes + at, code, mask);
    }
  }
}

struct Normaliser {
  __aicore__ inline uint32_t height_of(uint32_t tile) const {
    return fixed_part(rows, TILE_ROWS, tile).length;
  }

  __aicore__ inline void load(uint32_t tile, uint32_t slot) const {
    if (tile == 0) load_rows(narrow_gain, gain, 1, COLS, COLS);
    load_rows(x_tiles[slot * kTileSize], x[tile * kTileSize], height_of(tile), COLS, COLS);
  }

  __aicore__ inline void compute(uint32_t tile, uint32_t slot) const {
    if (tile == 0) AscendC::Cast(wide_gain, narrow_gain, AscendC::RoundMode::CAST_NONE, COLS);
    __ubuf__ half* values = pointer_to(x_tiles[slot * kTileSize]);
    if constexpr (kSumsAsTree) {
      sum_as_tree(pointer_to(factors), pointer_to(parts), values, height_of(tile));
      invert_rms(pointer_to(factors), height_of(tile));
    } else {
      find_rms(pointer_to(factors), values, height_of(tile));
    }
    quantise(pointer_to(codes[slot * kTileSize]), values, pointer_to(wide_gain), pointer_to(factors),
             height_of(tile));
  }

  __aicore__ inline void store(uint32_t tile, uint32_t slot) const {
    store_rows(y[tile * kTileSize], codes[slot * kTileSize], height_of(tile), COLS, COLS);
  }

  GlobalTensor<half> x, gain;
  GlobalTensor<int8_t> y;
  uint32_t rows;
  AscendC::LocalMemAllocator<AscendC::Hardware::UB> ub;
  LocalTensor<half> x_tiles = ub.Alloc<half>(SLOTS * kTileSize);
  LocalTensor<int8_t> codes = ub.Alloc<int8_t>(SLOTS * kTileSize);
  LocalTensor<half> narrow_gain = ub.Alloc<half>(COLS);
  LocalTensor<float> wide_gain = ub.Alloc<float>(COLS);
  LocalTensor<float> factors = ub.Alloc<float>(kFloatLanes);
  LocalTensor<float> parts = ub.Alloc<float>(kScratchSize);
};
