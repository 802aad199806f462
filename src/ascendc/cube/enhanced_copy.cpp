// DataCopy with DataCopyEnhancedParams, which takes results from L0C to UB on products without a Fixpipe.
#include "aicsim/cube/fixpipe.h"
#include "ascendc/copy/copy_route.h"
#include "ascendc/core/registers.h"
#include "ascendc/cube/cube_checks.h"

namespace aicsim::api {
namespace {

using AscendC::BlockMode;
using AscendC::DataCopyEnhancedParams;
using AscendC::DeqScale;

ApiRow row_of_mode(DeqScale scale) {
  switch (scale) {
    case DeqScale::DEQ:
    case DeqScale::VDEQ: return "DataCopy.L0C to UB, DEQ";
    case DeqScale::DEQ8:
    case DeqScale::VDEQ8: return "DataCopy.L0C to UB, DEQ8";
    case DeqScale::DEQ16:
    case DeqScale::VDEQ16: return "DataCopy.L0C to UB, DEQ16";
    default: return "DataCopy.L0C to UB";
  }
}

void check_relu(DType to, const DataCopyEnhancedParams& enhanced) {
  const bool has_relu_bit = (enhanced.deqValue & quant::kRelu) != 0;
  if (has_relu_bit != enhanced.isRelu) {
    warn_of_rule("isRelu of DataCopy differs from bit 47 of its deqValue", "asks that they agree",
                 "set both or neither");
  } else if (has_relu_bit && bytes_of(to) == 1) {
    const int64_t offset =
        static_cast<int64_t>((enhanced.deqValue >> quant::kOffsetAt & 0x1FF) ^ 0x100) - 0x100;
    const int64_t least = to == DType::Int8 ? INT8_MIN : 0;
    expect_range(kCopy, "with ReLU, the offset in deqValue", offset, least, least);
  }
}

void choose_scaling(CubeStore& store, const DataCopyEnhancedParams& enhanced) {
  switch (enhanced.deqScale) {
    case DeqScale::DEQ_NONE: return;
    case DeqScale::VDEQ: fail(FindingKind::Unsupported, "aicsim does not model the VDEQ mode of DataCopy");
    case DeqScale::DEQ:
      store.scaling = Scaling::Uniform;
      store.parameter = convert_bits(DType::Float, DType::Half, enhanced.deqValue & UINT16_MAX);
      return;
    case DeqScale::DEQ8:
    case DeqScale::DEQ16:
      store.scaling = Scaling::Uniform;
      check_relu(store.to, enhanced);
      store.parameter = enhanced.deqValue;
      store.relu = store.relu || (enhanced.deqValue & quant::kRelu) != 0;
      return;
    case DeqScale::VDEQ8:
    case DeqScale::VDEQ16:
      store.scaling = Scaling::PerColumn;
      store.parameters = {.space = Space::Ub, .offset = static_cast<uint32_t>(enhanced.deqTensorAddr)};
      require_multiple(kCopy, "deqTensorAddr", store.parameters.offset, kBlockBytes);
      return;
  }
}

}  // namespace

// Each of the blockCount bursts is one column of the matrix, 16 elements wide.
void copy_enhanced(CopyOperand dst, CopyOperand src, const AscendC::DataCopyParams& params,
                   const DataCopyEnhancedParams& enhanced) {
  if (src.local == nullptr || dst.local == nullptr || space_of(src.local->position) != Space::L0c) {
    return data_copy(dst, src, params);
  }
  CubeStore store{.columns = kFractalRows * params.blockCount,
                  .live_bits = UINT64_MAX,
                  .from = src.local->type,
                  .to = dst.local->type,
                  .relu = enhanced.isRelu,
                  .saturates_floats = saturates_floats(),
                  .unit = Pipe::Vector};
  require_api(row_of_mode(enhanced.deqScale), {store.from, store.to});
  store.dst = ub_address(kCopy, "dst", *dst.local);
  store.src = address_in({Space::L0c}, kCopy, "src", src);
  require_route(kCopy, Space::L0c, Space::Ub);
  require_range(kCopy, "blockCount", params.blockCount, 0, 4095);
  require_range(kCopy, "sidStoreMode", enhanced.sidStoreMode, 0, 2);
  expect_range(kCopy, "padMode", static_cast<int64_t>(enhanced.padMode), 0, 0);
  const bool takes_tiles = enhanced.blockMode == BlockMode::BLOCK_MODE_MATRIX;
  require_that(takes_tiles || enhanced.blockMode == BlockMode::BLOCK_MODE_VECTOR,
               "blockMode of DataCopy from L0C must be BLOCK_MODE_MATRIX or BLOCK_MODE_VECTOR");
  if (params.blockCount == 0 || params.blockLen == 0) return core().port.charge_call();
  choose_scaling(store, enhanced);

  const Bytes src_row{kFractalRows * bytes_of(store.from)};
  const Bytes tile = src_row * kFractalRows;
  store.rows = {params.blockLen * (takes_tiles ? kFractalRows : 1),
                {kFractalRows * bytes_of(store.to)},
                takes_tiles ? src_row : tile};
  if (bytes_of(store.to) == 1 && enhanced.sidStoreMode < 2) {
    // A row of 16 bytes fills half a block, and sidStoreMode says which half.
    store.dst = store.dst + store.rows.dst * enhanced.sidStoreMode;
    store.rows.dst = blocks(1);
  }
  store.src_group = tile * (params.blockLen + params.srcGap);
  store.dst_group = store.rows.dst * store.rows.count + blocks(params.dstGap);
  core().port.issue(store);
}

}  // namespace aicsim::api
