// Sums tiles of C with the cube's basic calls. L1, L0A and L0B are double buffered. L0C holds one tile, and
// unit flags alone order it between Mmad and Fixpipe.
#pragma once

#include "product.h"
#include "slots.h"

constexpr uint32_t kSteps = DEPTH / TILE_DEPTH;
constexpr uint8_t kKeepsUnit = 2;  // values of unitFlag
constexpr uint8_t kPassesUnit = 3;
static_assert(SHARE_ROWS % TILE_ROWS == 0 && SHARE_COLS % TILE_COLS == 0 && COLS % TILE_COLS == 0 &&
                  DEPTH % (A_STEP * TILE_DEPTH) == 0 && DEPTH % (B_STEP * TILE_DEPTH) == 0,
              "tiles and loads are whole");

// One factor's way from GM to L0. A slab is what one load brings into L1: kSide rows, for kStep steps.
template <bool kIsA>
class Feed {
 public:
  static constexpr uint32_t kSide = kIsA ? TILE_ROWS : TILE_COLS;
  static constexpr uint32_t kStep = kIsA ? A_STEP : B_STEP;
  static constexpr uint32_t kTileSize = kSide * TILE_DEPTH;
  static constexpr uint32_t kL1Bytes = 2 * kStep * kTileSize * sizeof(half);

  __aicore__ inline Feed(GM_ADDR matrix, uint32_t l1_address)
      : matrix_(in_gm<half>(matrix)),
        l1_(kIsA ? TPosition::A1 : TPosition::B1, l1_address, kL1Bytes / sizeof(half)),
        l0_(kIsA ? TPosition::A2 : TPosition::B2, 0, 2 * kTileSize) {}

  __aicore__ inline void start_at(uint32_t row) {
    row_ = row;
    fetch(0);
  }
  __aicore__ inline void await(uint32_t step) const {
    if (step % kStep == 0) slabs_.begin_read(step / kStep);
  }
  __aicore__ inline LocalTensor<half> load(uint32_t step) const {
    const LocalTensor<half> tile = l0_[step % 2 * kTileSize];
    to_l0(tile, l1_[step % (2 * kStep) * kTileSize]);
    return tile;
  }
  __aicore__ inline void release(uint32_t step) const {
    if ((step + 1) % kStep == 0) slabs_.end_read(step / kStep);
  }
  // The second slab is asked for after the first step, and each later one when its buffer has been read.
  __aicore__ inline void fetch_ahead(uint32_t step) const {
    if (step == 0) fetch(1);
    if ((step + 1) % kStep == 0) fetch(step / kStep + 2);
  }

 private:
  __aicore__ inline void fetch(uint32_t slab) const {
    constexpr uint32_t kWidth = kStep * TILE_DEPTH;
    if (slab * kWidth >= DEPTH) return;
    slabs_.begin_write(slab);
    AscendC::DataCopy(l1_[slab % 2 * kStep * kTileSize], matrix_[row_ * DEPTH + slab * kWidth],
                      AscendC::Nd2NzParams(1, kSide, kWidth, 0, DEPTH, kSide, 1, 0));
    slabs_.end_write(slab);
  }

  __aicore__ static inline void to_l0(const LocalTensor<half>& tile, const LocalTensor<half>& nz) {
    constexpr uint16_t kDown = kSide / kFractal;
    constexpr uint16_t kAcross = TILE_DEPTH / kFractal;
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
    AscendC::LoadData(tile, nz, AscendC::LoadData2DParamsV2(0, 0, kDown, kAcross, kDown, kDown, false, 0));
#else
    if constexpr (kIsA) {
      // As an image of one line under a 1 by 1 filter, which turns NZ into ZZ in one instruction.
      constexpr uint8_t kNoPadding[4] = {};
      AscendC::LoadData(tile, nz,
                        AscendC::LoadData3DParamsV2<half>(kNoPadding, 1, kSide, TILE_DEPTH, TILE_DEPTH, kSide,
                                                          0, 0, 1, 1, 1, 1, 1, 1, false, false, 0));
    } else {
      for (uint16_t strip = 0; strip < kAcross; ++strip)
        AscendC::LoadData(tile[strip * kSide * kFractal], nz,
                          AscendC::LoadData2DParams(strip * kDown, kDown, 1, 0, 0, false, 0));
    }
#endif
  }

  GlobalTensor<half> matrix_;
  LocalTensor<half> l1_;
  LocalTensor<half> l0_;
  Slots<HardEvent::MTE2_MTE1, HardEvent::MTE1_MTE2, kIsA ? 0 : 2> slabs_;
  uint32_t row_ = 0;
};

class CubePipeline {
 public:
  __aicore__ inline CubePipeline(GM_ADDR a, GM_ADDR b) : a_(a, 0), b_(b, Feed<true>::kL1Bytes) {}

  // The tile of C with this corner. The caller's Fixpipe must take it, with kPassesUnit.
  __aicore__ inline const LocalTensor<float>& sum(uint32_t top, uint32_t left) {
    a_.start_at(top);
    b_.start_at(left);
    for (uint32_t step = 0; step < kSteps; ++step) {
      l0_.begin_write(step);
      a_.await(step);
      b_.await(step);
      const LocalTensor<half> a = a_.load(step);
      const LocalTensor<half> b = b_.load(step);
      a_.release(step);
      b_.release(step);
      l0_.end_write(step);

      l0_.begin_read(step);
      const uint8_t unit_flag = step + 1 < kSteps ? kKeepsUnit : kPassesUnit;
      AscendC::Mmad(sums_, a, b,
                    AscendC::MmadParams(TILE_ROWS, TILE_COLS, TILE_DEPTH, unit_flag, false, step == 0));
      l0_.end_read(step);

      b_.fetch_ahead(step);
      a_.fetch_ahead(step);
    }
    return sums_;
  }

 private:
  Feed<true> a_;
  Feed<false> b_;
  Slots<HardEvent::MTE1_M, HardEvent::M_MTE1, 0> l0_;
  LocalTensor<float> sums_{TPosition::CO1, 0, TILE_ROWS* TILE_COLS};
};

template <class Params = AscendC::FixpipeParamsV220>
__aicore__ inline Params whole_tile(uint32_t destination_pitch, QuantMode_t conversion = NoQuant) {
  Params params;
  params.mSize = params.srcStride = TILE_ROWS;
  params.nSize = TILE_COLS;
  params.dstStride = destination_pitch;
  params.quantPre = conversion;
  params.unitFlag = kPassesUnit;
  return params;
}
