// The 3D forms of LoadData (img2col), and the calls that set their registers. Such a load slides a filter's
// window over a feature map in L1, and writes each window as one row of a matrix in L0A or L0B.
#include <algorithm>

#include "aicsim/cube/load_data.h"
#include "ascendc/copy/copy_route.h"
#include "ascendc/core/registers.h"
#include "ascendc/cube/cube_checks.h"

namespace aicsim::api {
namespace {

using AscendC::IsResetLoad3dConfig;

void set_map(std::string_view api, bool is_right, uint16_t height, uint16_t width, const uint8_t* pads) {
  require_range(api, "l1H", height, 0, INT16_MAX);
  require_range(api, "l1W", width, 0, INT16_MAX);
  registers().load_3d.maps.at(is_right ? 1 : 0) = {height, width, {pads[0], pads[1], pads[2], pads[3]}};
}

// Returns a load whose range of rows and columns, and whose destination strides, are still to be set.
LoadWindows plan_windows(const LocalView& dst, const LocalView& src, const Load3dGeometry& params,
                         bool is_right, uint64_t pad_bits, IsResetLoad3dConfig resets) {
  if (resets.isSetFMatrix) set_map(kLoadData, is_right, params.l1H, params.l1W, params.padList);
  if (resets.isSetPadding) registers().load_3d.pad = repeated(pad_bits, element_bits(dst));
  const std::optional<FeatureMap>& map = registers().load_3d.maps.at(is_right ? 1 : 0);
  if (!map) {
    fail_with_fix(FindingKind::InvalidArgument,
                  "LoadData takes its feature map from a register that was never set",
                  "call SetFmatrix first");
  }
  if (!registers().load_3d.pad && map->pads != FeatureMap{}.pads)
    warn_never_set(kLoadData, "the padding value", "SetLoadDataPaddingValue");
  require_range(kLoadData, "strideW", params.strideW, 1, 63);
  require_range(kLoadData, "strideH", params.strideH, 1, 63);
  return {.dst = address_in({Space::L0a, Space::L0b}, kLoadData, "dst", dst),
          .src = address_in({Space::L1}, kLoadData, "src", src),
          .across = {map->width, map->pads[0], map->pads[1], params.filterW, params.strideW,
                     params.dilationFilterW},
          .down = {map->height, map->pads[2], map->pads[3], params.filterH, params.strideH,
                   params.dilationFilterH},
          .pad = registers().load_3d.pad.value_or(0),
          .element_bits = static_cast<int>(element_bits(dst))};
}

// Applies SetLoadDataBoundary's limit. `unit` is what the limit counts: blocks in V1, and bytes in V2.
void wrap_at_boundary(LoadWindows& load, Bytes unit) {
  constexpr int64_t kLeastBoundary = 1024;
  load.boundary = unit * registers().load_3d.boundary;
  if (load.boundary.count == 0) return;
  constexpr std::string_view kApi = "SetLoadDataBoundary";
  require_range(kApi, "the boundary in bytes", load.boundary.count, kLeastBoundary,
                core().product.memory.size[Space::L1].count);
  require_multiple(kApi, "the boundary in bytes", load.boundary.count, kBlockBytes);
  if (load.src.offset >= load.boundary.count) {
    fail(FindingKind::InvalidArgument,
         "src of LoadData is at {}, beyond the boundary of {} bytes that {} has set", to_string(load.src),
         load.boundary.count, kApi);
  }
}

bool is_empty(const LoadWindows& load) {
  return std::min<int64_t>({load.across.size, load.down.size, load.across.taps, load.down.taps, load.rows,
                            load.column_blocks}) == 0;
}

void check_ranges(const LoadWindows& load, const Load3dV1& params) {
  expect_range(kLoadData, "l1H", load.down.size, 1, INT16_MAX);
  expect_range(kLoadData, "l1W", load.across.size, 1, INT16_MAX);
  expect_range(kLoadData, "c1Index", params.c1Index, 0, 4095);
  expect_range(kLoadData, "fetchFilterW", params.fetchFilterW, 0, UINT8_MAX - 1);
  expect_range(kLoadData, "fetchFilterH", params.fetchFilterH, 0, UINT8_MAX - 1);
  expect_range(kLoadData, "filterW", params.filterW, 1, UINT8_MAX);
  expect_range(kLoadData, "filterH", params.filterH, 1, UINT8_MAX);
  expect_range(kLoadData, "dilationFilterW", params.dilationFilterW, 1, UINT8_MAX);
  expect_range(kLoadData, "dilationFilterH", params.dilationFilterH, 1, UINT8_MAX);
  expect_range(kLoadData, "repeatTime", params.repeatTime, 1, UINT8_MAX);
}

// kExtension and mExtension must be whole fractals, unless they end in the last fractal of the matrix.
void check_ranges(const LoadWindows& load, const Load3dV2& params) {
  expect_range(kLoadData, "mStartPt", params.mStartPt, 0, INT16_MAX);
  expect_range(kLoadData, "fMatrixCtrl", params.fMatrixCtrl ? 1 : 0, 0, 0);
  const int64_t per_block = fractal_columns(load.element_bits);
  const int64_t columns = int64_t{params.channelSize} * load.across.taps * load.down.taps;
  if (round_up(params.kStartPt + params.kExtension, per_block) < columns)
    expect_multiple(kLoadData, "kExtension, short of the last fractal,", params.kExtension, per_block);
  const int64_t rows = load.across.places() * load.down.places();
  if (load.element_bits < 32 && round_up(params.mStartPt + params.mExtension, kFractalRows) < rows)
    expect_multiple(kLoadData, "mExtension, short of the last fractal,", params.mExtension, kFractalRows);
}

// Issues one load for each repeat of SetLoadDataRepeat, placed so that the results form one matrix.
void issue_repeats(LoadWindows load, const AscendC::LoadDataRepeatParam& repeat) {
  const CubeFigures& cube = core().product.cube;
  const bool repeats_down = repeat.repeatMode == 0;
  const bool grows_down = repeats_down != load.transposes;
  // Transposed floats are written in pairs of fractals. Mmad's kDirectionAlign expects that layout.
  const int64_t across = round_up(load.fractals_across(), load.transposes && load.element_bits == 32 ? 2 : 1);
  if (cube.l0a_is_nz || load.dst.space == Space::L0b) {
    const int64_t down = load.fractals_down() * (grows_down ? repeat.repeatTime : 1);
    const bool takes_stride = core().product.features.load_3d_takes_dst_stride;
    if (takes_stride && repeat.dstStride == 0 && across * (grows_down ? 1 : repeat.repeatTime) > 1) {
      report_error(
          FindingKind::InvalidArgument,
          "dstStride is 0, so each column of fractals that LoadData writes overwrites the one before",
          "set dstStride with SetLoadDataRepeat first");
    }
    load.dst_down = fractals(1);
    load.dst_across = fractals(takes_stride ? repeat.dstStride : down);
  } else {
    load.dst_down = fractals(across * (grows_down ? 1 : repeat.repeatTime));
    load.dst_across = fractals(1);
  }
  for (int i = 0; i < repeat.repeatTime; ++i) {
    core().port.issue(load);
    load.dst = load.dst + (grows_down ? load.dst_down * load.fractals_down() : load.dst_across * across);
    if (repeats_down) {
      load.first_row += kFractalRows * repeat.repeatStride;
    } else {
      const bool steps_by_pairs = core().product.features.load_3d_steps_by_pairs;
      load.first_block += repeat.repeatStride * (steps_by_pairs ? 2 : 1);
    }
  }
}

void set_repeat(ApiRow api, const AscendC::LoadDataRepeatParam& repeat) {
  begin_scalar_call(api);
  require_range(api, "repeatMode", repeat.repeatMode, 0, 1);
  registers().load_3d.repeat = repeat;
  registers().load_3d.repeat_set_at = core().port.site();
}

}  // namespace

void load_3d(const LocalView& dst, const LocalView& src, const Load3dV1& params, uint64_t pad_bits,
             IsResetLoad3dConfig resets) {
  require_api("LoadData.3D V1", {dst.type});
  LoadWindows load = plan_windows(dst, src, params, /*is_right=*/false, pad_bits, resets);
  if (params.cSize != 0 || load.dst.space == Space::L0b) {
    fail(FindingKind::Unsupported, "aicsim does not model LoadData3DParamsV1 with cSize, or into L0B");
  }
  wrap_at_boundary(load, blocks(1));
  check_ranges(load, params);
  require_range(kLoadData, "jumpStride", params.jumpStride, 1, 127);
  require_range(kLoadData, "repeatMode", params.repeatMode, 0, 1);
  require_range(kLoadData, "leftTopW", params.leftTopW, -load.across.pad_before, INT16_MAX);
  require_range(kLoadData, "leftTopH", params.leftTopH, -load.down.pad_before, INT16_MAX);
  const int64_t x = params.leftTopW + load.across.pad_before;
  const int64_t y = params.leftTopH + load.down.pad_before;
  if (x % params.strideW != 0 || y % params.strideH != 0) {
    fail(FindingKind::Unsupported,
         "aicsim does not model a leftTopW or leftTopH between two steps of the filter");
  }
  load.first_row = y / params.strideH * load.across.places() + x / params.strideW;
  load.first_block =
      (params.c1Index * params.filterH + params.fetchFilterH) * params.filterW + params.fetchFilterW;
  load.rows = kFractalRows * (params.repeatMode == 1 ? params.repeatTime : 1);
  load.column_blocks = params.repeatMode == 0 ? params.repeatTime : 1;
  load.dst_down = load.dst_across = fractals(params.jumpStride);
  is_empty(load) ? core().port.charge_call() : core().port.issue(load);
}

void load_3d(const LocalView& dst, const LocalView& src, const Load3dV2& params, uint64_t pad_bits,
             IsResetLoad3dConfig resets) {
  require_api("LoadData.3D V2", {dst.type});
  if (!is_for_this_cube(kLoadData)) return;
  LoadWindows load = plan_windows(dst, src, params, params.fMatrixCtrl, pad_bits, resets);
  const int64_t per_block = fractal_columns(load.element_bits);
  if (params.enSmallK || params.channelSize % per_block != 0) {
    fail(FindingKind::Unsupported,
         "aicsim does not model LoadData with enSmallK, or with a channelSize that is not a multiple of {}",
         per_block);
  }
  wrap_at_boundary(load, {1});
  load.transposes = params.enTranspose || load.dst.space == Space::L0b;
  if (load.transposes) require_api("LoadData.3D V2, transposing", {dst.type});
  require_multiple(kLoadData, "kStartPt", params.kStartPt, per_block);
  if (params.filterSizeW) load.across.taps += 256;
  if (params.filterSizeH) load.down.taps += 256;
  load.first_row = params.mStartPt;
  load.rows = params.mExtension;
  load.first_block = params.kStartPt / per_block;
  load.column_blocks = divide_up(params.kExtension, per_block);
  if (is_empty(load) || params.channelSize == 0) return core().port.charge_call();
  check_ranges(load, params);
  issue_repeats(load, registers().load_3d.repeat);
}

void load_3d(const LocalView& dst, const LocalView& src, const AscendC::LoadData3DParamsV2Pro& params) {
  const auto extent = [&](int field) { return static_cast<uint16_t>(params.extConfig >> 16 * field); };
  const auto filter = [&](int field) { return static_cast<uint8_t>(params.filterConfig >> 8 * field); };
  const Load3dGeometry geometry{{}, 0, 0, filter(0), filter(1), filter(2), filter(3), filter(4), filter(5)};
  load_3d(
      dst, src,
      Load3dV2{geometry, params.channelSize, extent(0), extent(1), extent(2), extent(3), params.enTranspose,
               params.enSmallK, params.filterSizeW, params.filterSizeH, params.fMatrixCtrl},
      0, {.isSetFMatrix = false, .isSetPadding = false});
}

void load_3d_with_stride(const LocalView& dst, const LocalView& src, const Load3dV2& params,
                         uint64_t pad_bits, IsResetLoad3dConfig resets) {
  require_api("LoadDataWithStride");
  load_3d(dst, src, params, pad_bits, resets);
}

void set_load_padding(DType type, uint64_t bits) {
  // The manual lists no 64-bit type, but shipped kernels clear the whole register with a uint64_t.
  if (bits_of(type) == 64 && bits == 0) type = DType::Half;
  require_api("SetLoadDataPaddingValue", {type});
  core().port.charge_call();
  registers().load_3d.pad = repeated(bits, bits_of(type));
}

}  // namespace aicsim::api

namespace AscendC {

void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& fmatrixMode) {
  using namespace aicsim::api;
  begin_scalar_call("SetFmatrix");
  set_map("SetFmatrix", fmatrixMode == FmatrixMode::FMATRIX_RIGHT, l1H, l1W, padList);
  expect_range("SetFmatrix", "l1H", l1H, 1, INT16_MAX);
  expect_range("SetFmatrix", "l1W", l1W, 1, INT16_MAX);
}

void SetLoadDataRepeat(const LoadDataRepeatParam& repeatParams) {
  aicsim::api::set_repeat("SetLoadDataRepeat", repeatParams);
}

void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& repeatParams) {
  aicsim::api::set_repeat("SetLoadDataRepeatWithStride", repeatParams);
}

void SetLoadDataBoundary(uint32_t boundaryValue) {
  using namespace aicsim::api;
  begin_scalar_call("SetLoadDataBoundary");
  registers().load_3d.boundary = boundaryValue;
  registers().load_3d.boundary_set_at = core().port.site();
}

}  // namespace AscendC
