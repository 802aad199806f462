// The bodies of Fixpipe and of DataCopy out of L0C. Each form's parameters become a FixpipeRequest, which
// plan_store checks and turns into a CubeStore instruction.
#include "aicsim/cube/fixpipe.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ascendc/copy/copy_route.h"
#include "ascendc/copy/copy_rules.h"
#include "ascendc/core/registers.h"
#include "ascendc/cube/cube_checks.h"
#include "ascendc/cube/unit_flags.h"
#include "ascendc/sync/events.h"

namespace aicsim::api {
namespace {

using AscendC::CO2Layout;

constexpr std::string_view kFixpipe = "Fixpipe";

constexpr ApiRow kBasicModes = "Fixpipe.quantPre";
constexpr ApiRow kLaterModes = "Fixpipe.scaling to floats";

// The types that a quantPre mode converts. An entry such as DEQF16 also stands for its form VDEQF16.
struct Conversion {
  QuantMode_t mode;
  std::string_view name;
  DType from;
  DType to;  // Int8 stands for UInt8 too.
  ApiRow row = kBasicModes;
};
constexpr std::array kConversions{
    Conversion{F322F16, "F322F16", DType::Float, DType::Half},
    Conversion{F322BF16, "F322BF16", DType::Float, DType::BFloat16},
    Conversion{DEQF16, "DEQF16", DType::Int32, DType::Half},
    Conversion{QF322B8_PRE, "QF322B8_PRE", DType::Float, DType::Int8},
    Conversion{REQ8, "REQ8", DType::Int32, DType::Int8},
    Conversion{QF322FP8_PRE, "QF322FP8_PRE", DType::Float, DType::Float8E4M3, kLaterModes},
    Conversion{QF322HIF8_PRE, "QF322HIF8_PRE", DType::Float, DType::HiFloat8, kLaterModes},
    Conversion{QF322HIF8_PRE_HYBRID, "QF322HIF8_PRE_HYBRID", DType::Float, DType::HiFloat8, kLaterModes},
    Conversion{QS322BF16_PRE, "QS322BF16_PRE", DType::Int32, DType::BFloat16, kLaterModes},
    Conversion{QF322F16_PRE, "QF322F16_PRE", DType::Float, DType::Half, kLaterModes},
    Conversion{QF322BF16_PRE, "QF322BF16_PRE", DType::Float, DType::BFloat16, kLaterModes},
    Conversion{QF322F32_PRE, "QF322F32_PRE", DType::Float, DType::Float, kLaterModes},
};

// From DEQF16 on, QuantMode_t lists each mode with one scale just before its form with a scale per column.
Scaling scaling_of(QuantMode_t mode) {
  if (mode < DEQF16) return Scaling::None;
  return (mode - DEQF16) % 2 == 0 ? Scaling::Uniform : Scaling::PerColumn;
}

// Fails unless `mode` converts `from` to `to`. The hardware follows the mode, whatever the tensors' types.
void require_mode(std::string_view api, QuantMode_t mode, DType from, DType to) {
  if (mode == NoQuant && from == to) return;
  const int uniform = scaling_of(mode) == Scaling::PerColumn ? mode - 1 : mode;
  std::string_view suggested;  // The first mode that converts these types.
  for (const Conversion& each : kConversions) {
    if (each.from != from || each.to != (to == DType::UInt8 ? DType::Int8 : to)) continue;
    if (suggested.empty() && from != to) suggested = each.name;
    if (each.mode != uniform) continue;
    require_api(each.row);
    if (each.mode != QF322HIF8_PRE_HYBRID) return;
    fail(FindingKind::Unsupported, "aicsim does not model the hybrid rounding of {}", each.name);
  }
  fail_with_fix(
      FindingKind::InvalidArgument,
      fmt::format("quantPre of {} is not a mode that turns {} into {}", api, name_of(from), name_of(to)),
      fmt::format("use {}", suggested.empty() ? "NoQuant" : suggested));
}

DType type_of(CopyOperand tensor) {
  return tensor.local != nullptr ? tensor.local->type : tensor.global->type;
}

Space space_behind(CopyOperand tensor) {
  return tensor.local != nullptr ? space_of(tensor.local->position) : Space::Gm;
}

// Sets the strides with which the store writes its destination as NZ, ND (by rows) or DN (by columns).
void lay_out(std::string_view api, CubeStore& store, const FixpipeRequest& request) {
  const Bytes element{bytes_of(store.to)};
  const Bytes stride = element * request.dstStride;
  demand_range(api, "dstStride", request.dstStride, 1, UINT32_MAX);
  const bool splits = request.isChannelSplit && store.dst.space == Space::Gm;
  require_that(
      !splits || (request.layout == CO2Layout::NZ && store.to == DType::Float && request.unitFlag == 0),
      "{} splits channels only for an NZ result of floats, without unitFlag", api);
  switch (request.layout) {
    case CO2Layout::NZ:
      require_multiple(api, "nSize", request.nSize, splits ? 8 : kFractalRows);
      store.group =
          static_cast<int>(splits || element.count == 1 ? kBlockBytes / element.count : kFractalRows);
      store.rows.dst = element * store.group;
      store.dst_group = stride;
      break;
    case CO2Layout::ROW_MAJOR:
      store.rows.dst = stride;
      store.dst_group = element * store.group;
      break;
    case CO2Layout::COLUMN_MAJOR:
      require_api("Fixpipe.NZ to DN");
      require_range(api, "srcNzC0Stride", request.src_row_stride, 1, request.unitFlag == 0 ? UINT16_MAX : 1);
      store.group = 1;
      store.rows.dst = element;
      store.rows.src = store.rows.src * request.src_row_stride;
      store.dst_group = stride;
      break;
  }
  if (store.dst.space != Space::Gm) require_multiple(api, "dstStride, in bytes,", stride.count, kBlockBytes);
}

void check_destination(std::string_view api, const CubeStore& store, const FixpipeRequest& request) {
  if (store.dst.space != Space::Gm) {
    if (request.isChannelSplit) warn_of_no_effect(api, "the channel split", "except on the way to GM");
  } else if (request.layout != CO2Layout::ROW_MAJOR) {
    expect_block_aligned(api, store.dst, "for an NZ or DN result");
  }
  const CubeStore part = store.halving == Halving::None ? store : store.half(0);
  const Bytes element{bytes_of(part.to)};
  // A contiguous run is a whole row in ND, and one group of columns in NZ. A narrower last group is ignored.
  const int64_t run =
      request.layout == CO2Layout::ROW_MAJOR ? part.columns : std::min<int64_t>(part.group, part.columns);
  expect_no_overlap(api, "dstStride and the stride between matrices", element * run,
                    {{part.rows.count, part.dst_row_at(0)},
                     {part.columns / run, part.dst_group},
                     {part.matrices.count, part.matrices.dst}});
}

// Returns the distance from the destination's first byte to just past its last.
Bytes reach_of_store(const CubeStore& store) {
  const int64_t last = store.columns - 1;
  return reach_of(
      store.dst_group * (last / store.group) + Bytes{bytes_of(store.to)} * (last % store.group + 1),
      {{store.rows.count, store.dst_row_at(last)}, {store.matrices.count, store.matrices.dst}});
}

// Sends a store into UB to one vector core of the block, or with dualDstCtl splits it between both.
void choose_vector_cores(std::string_view api, CubeStore& store, const FixpipeRequest& request) {
  require_range(api, "dualDstCtl", request.dual_destination, 0, 2);
  if (request.dual_destination == 0) {
    store.dst = resolve_partner(api, store.dst, request.sub_block);
    return;
  }
  require_api("Fixpipe.dualDstCtl");
  resolve_partner(api, store.dst, 1);
  store.dst = resolve_partner(api, store.dst, 0);
  store.halving = request.dual_destination == 1 ? Halving::Rows : Halving::Columns;
  require_that(request.quantPre == NoQuant && !request.reluEn && request.layout != CO2Layout::COLUMN_MAJOR,
               "{} to two vector cores cannot convert, apply ReLU or write DN", api);
  if (store.halving == Halving::Rows) return require_multiple(api, "mSize", request.mSize, 2);
  require_multiple(api, "nSize", request.nSize, 2 * kFractalRows);
}

void expect_plain_scale(std::string_view api, uint64_t parameter) {
  const auto scale = std::bit_cast<float>(static_cast<uint32_t>(parameter));
  if (std::isnormal(scale) || scale == 0) return;
  warn_of_rule(fmt::format("the scale of {} is {}", api, scale), "forbids an infinite, NaN or subnormal one",
               "put the bits of a float, not its value as an integer, in the low 32 bits of the parameter");
}

// Checks a request and returns its instruction, in which only the address of per-column parameters is still
// to be set. Returns nothing if the store is empty, or if this is a vector core.
std::optional<CubeStore> plan_store(std::string_view api, CopyOperand dst, const LocalView& src,
                                    const FixpipeRequest& request) {
  if (!is_for_this_cube(api)) return std::nullopt;
  const Product& product = core().product;
  const Bytes src_row{kFractalRows * src.element_bytes};
  CubeStore store{.dst = address_in({Space::Gm, Space::L1, Space::Ub}, api, "dst", dst),
                  .src = address_in({Space::L0c}, api, "src", src),
                  .rows = {.count = request.mSize, .src = src_row},
                  .columns = request.nSize,
                  .src_group = src_row * request.srcStride,
                  .parameter = request.deqScalar,
                  .live_bits = product.features.fixpipe_shifts
                                   ? ~quant::kScale | quant::kShortScale
                                   : ~(quant::kScale | quant::kShifts) | quant::kShortScale,
                  .from = src.type,
                  .to = type_of(dst),
                  .scaling = scaling_of(request.quantPre),
                  .relu = request.reluEn,
                  .saturates_floats = saturates_floats(),
                  .unit_flag = unit_flag_from(api, request.unitFlag)};
  const Space to = store.dst.space;
  const ApiRow row = to == Space::Gm   ? ApiRow("Fixpipe.to GM")
                     : to == Space::L1 ? ApiRow("Fixpipe.to L1")
                                       : ApiRow("Fixpipe.to UB");
  require_api(row, {store.from, store.to});
  require_route(api, Space::L0c, to);
  require_mode(api, request.quantPre, store.from, store.to);
  require_range(api, "nSize", request.nSize, 0, 4095);
  if (request.layout != CO2Layout::NZ) {
    store.matrices = {request.matrices, Bytes{bytes_of(store.to)} * request.dst_matrix_stride,
                      src_row * request.src_matrix_stride};
  }
  if (request.nSize == 0 || request.mSize == 0 || store.matrices.count == 0) {
    core().port.charge_call();
    return std::nullopt;
  }
  lay_out(api, store, request);
  if (to == Space::Ub) choose_vector_cores(api, store, request);
  check_destination(api, store, request);
  if (store.scaling == Scaling::Uniform) expect_plain_scale(api, store.parameter);
  if (to == Space::Gm) store.atomic = registers().dma.atomic;
  require_that(store.atomic.op == AtomicOp::None || store.atomic.type == store.to,
               "{} writes {}, but the atomic mode is set for {}", api, name_of(store.to),
               name_of(store.atomic.type));
  return store;
}

// Issues a store whose per-column parameters, if it takes any, are those that SetFixPipeConfig named.
void issue_store(std::string_view api, CubeStore store) {
  if (store.scaling == Scaling::PerColumn) {
    const std::optional<Address>& parameters = registers().fixpipe.parameters;
    if (!parameters) {
      fail_with_fix(FindingKind::InvalidArgument,
                    fmt::format("quantPre of {} takes a parameter for each column, but none are set", api),
                    api == kFixpipe ? "pass them as cbufWorkspace"
                                    : "copy them to the Fixpipe buffer and call SetFixPipeConfig");
    }
    store.parameters = *parameters;
  }
  issue_noting_unit_flags(store);
}

// Issues a store whose per-column parameters lie in L1. They are copied to the Fixpipe buffer first, so the
// store is split into as many columns at a time as that buffer holds.
void issue_with_parameters(const CubeStore& store, Address parameters) {
  const int64_t room = core().product.memory.size[Space::FixpipeBuffer].count / quant::kSize.count;
  // Each part is a multiple of 32 columns, so that no NZ group of 8, 16 or 32 columns is split.
  const int64_t most = std::max(kBlockBytes, room - room % kBlockBytes);
  for (int64_t first = 0; first < store.columns; first += most) {
    CubeStore part = store.columns_from(first, std::min(most, store.columns - first));
    part.parameters = {.space = Space::FixpipeBuffer};
    barrier(Pipe::Fixpipe);
    core().port.issue(Transfer{.dst = part.parameters,
                               .src = parameters + quant::kSize * first,
                               .burst = quant::kSize * part.columns});
    barrier(Pipe::Fixpipe);
    issue_noting_unit_flags(part);
  }
}

// Makes a request from parameters that count an NZ destination's stride in 32-byte blocks.
FixpipeRequest request_in_blocks(CopyOperand dst, CO2Layout layout, const FixpipeFields& fields) {
  FixpipeRequest request{fields};
  const bool stays_nz = space_behind(dst) == Space::L1 && !core().product.features.fixpipe_nd_to_l1;
  request.layout = stays_nz ? CO2Layout::NZ : layout;
  if (request.layout == CO2Layout::NZ)
    request.dstStride *= kBlockBytes / std::max(1U, bytes_of(type_of(dst)));
  return request;
}

uint32_t rows_between_matrices(uint16_t src_nd_stride) {
  return src_nd_stride * (core().product.features.fixpipe_stride_in_rows ? 1 : kFractalRows);
}

void require_ub_config(CopyOperand dst, AscendC::FixpipeConfig config) {
  if (config.isToUB == (space_behind(dst) == Space::Ub)) return;
  fail_with_fix(FindingKind::InvalidArgument,
                fmt::format("dst of Fixpipe is in {}, but isToUB of its FixpipeConfig is {}",
                            name_of(space_behind(dst)), config.isToUB),
                "set isToUB exactly when the destination is UB");
}

FixpipeRequest request_with_matrices(CopyOperand dst, CO2Layout layout,
                                     const AscendC::FixpipeParamsV220& params) {
  FixpipeRequest request = request_in_blocks(dst, layout, params);
  request.matrices = params.ndNum;
  request.src_matrix_stride = rows_between_matrices(params.srcNdStride);
  request.dst_matrix_stride = params.dstNdStride;
  return request;
}

}  // namespace

FixpipeRequest request_of(CopyOperand dst, AscendC::FixpipeConfig config,
                          const AscendC::FixpipeParamsV220& params) {
  require_api("Fixpipe.FixpipeParamsV220");
  if (params.ndNum > 1 && !core().product.features.fixpipe_stride_in_rows)
    expect_range(kFixpipe, "srcNdStride", params.srcNdStride, 0, 512);
  return request_with_matrices(dst, config.format, params);
}

FixpipeRequest request_of(CopyOperand dst, AscendC::FixpipeConfig config,
                          const AscendC::FixpipeParamsM300& params) {
  require_api("Fixpipe.FixpipeParamsM300");
  expect_range(kFixpipe, "ndNum", params.ndNum, 1, UINT16_MAX);
  if (params.ndNum > 1) expect_range(kFixpipe, "srcNdStride", params.srcNdStride, 1, 512);
  return request_with_matrices(dst, config.format, params);
}

FixpipeRequest request_of_3510(CopyOperand dst, AscendC::FixpipeConfig config, const FixpipeFields& fields) {
  require_api("Fixpipe.FixpipeParamsArch3510");
  require_ub_config(dst, config);
  if (dst.local != nullptr && config.format != CO2Layout::NZ && core_has(Space::L0c)) {
    const bool is_nd = config.format == CO2Layout::ROW_MAJOR;
    expect_multiple(kFixpipe, is_nd ? "nSize, in bytes," : "mSize, in bytes,",
                    int64_t{is_nd ? fields.nSize : fields.mSize} * dst.local->element_bytes, kBlockBytes);
  }
  return {fields, config.format};
}

void fixpipe(CopyOperand dst, const LocalView& src, const LocalView* scales, const FixpipeRequest& request) {
  const std::optional<CubeStore> store = plan_store(kFixpipe, dst, src, request);
  if (!store) return;
  if (store->scaling == Scaling::PerColumn && scales != nullptr) {
    issue_with_parameters(*store, address_in({Space::L1}, kFixpipe, "cbufWorkspace", *scales));
  } else {
    issue_store(kFixpipe, *store);
  }
  check_stated_size(kFixpipe, dst.global, reach_of_store(*store));
}

void fixpipe_bursts(CopyOperand dst, const LocalView& src, const LocalView* scales,
                    const FixpipeBursts& params) {
  if (!is_for_this_cube(kFixpipe)) return;
  // The manual no longer describes this struct, and no public kernel shows the unit of a nonzero srcStride.
  if (params.srcStride != 0)
    fail(FindingKind::Unsupported, "aicsim does not model FixpipeParams with a srcStride other than 0");
  const FixpipeBursts::ToNd& nd = params.nz2ndParams;
  const int64_t rows = params.burstLen * kBlockBytes / (kFractalRows * src.element_bytes);
  const int64_t columns = nd.nz2ndEn ? nd.originalNSize : params.cburstNum * kFractalRows;
  require_range(kFixpipe, "the number of columns", columns, 0, 4095);
  const int64_t dst_element = std::max(1U, bytes_of(type_of(dst)));
  const int64_t dst_burst = rows * std::max<int64_t>(1, kFractalRows * dst_element / kBlockBytes);
  const AscendC::FixpipeParamsV220 modern(columns, rows, round_up(rows, kFractalRows),
                                          params.dstStride + (nd.nz2ndEn ? 0 : dst_burst), params.reluEn,
                                          params.quantParams.quantPre, params.quantParams.deqScalar, nd.ndNum,
                                          nd.srcNdStride, nd.dstNdStride, params.unitFlag);
  fixpipe(dst, src, scales,
          request_with_matrices(dst, nd.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, modern));
}

void copy_from_l0c(CopyOperand dst, const LocalView& src, const AscendC::DataCopyCO12DstParams& params) {
  require_api("DataCopy.DataCopyCO12DstParams");
  if (params.clipReluPre != 0 || params.eltWiseOp != 0) {
    require_api("DataCopy.clipReluPre and eltWiseOp");
    fail(FindingKind::Unsupported, "aicsim does not model clipReluPre or eltWiseOp of DataCopy");
  }
  require_range(kCopy, "reluPre", params.reluPre, 0, 1);
  FixpipeFields fields(params.nSize, params.mSize, params.srcStride, params.dstStride, params.reluPre == 1);
  fields.quantPre = params.quantPre;
  fields.deqScalar = registers().fixpipe.parameter.value_or(0);
  fields.unitFlag = params.unitFlag;
  fields.isChannelSplit = params.channelSplit;
  FixpipeRequest request =
      request_in_blocks(dst, params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, fields);
  const AscendC::Nz2NdParams matrices = registers().fixpipe.matrices.value_or(AscendC::Nz2NdParams{});
  request.matrices = matrices.ndNum;
  request.src_matrix_stride = rows_between_matrices(matrices.srcNdStride);
  request.dst_matrix_stride = matrices.dstNdStride;

  const std::optional<CubeStore> store = plan_store(kCopy, dst, src, request);
  if (!store) return;
  if (request.layout == CO2Layout::ROW_MAJOR && !registers().fixpipe.matrices)
    warn_never_set(kCopy, "the number of ND matrices", "SetFixpipeNz2ndFlag");
  if (store->scaling == Scaling::Uniform && !registers().fixpipe.parameter)
    warn_never_set(kCopy, "the quantisation parameter", "SetFixpipePreQuantFlag");
  issue_store(kCopy, *store);
  check_stated_size(kCopy, dst.global, reach_of_store(*store));
}

void set_fixpipe_config(const LocalView& scales, bool clears_unit_flags) {
  constexpr std::string_view kApi = "SetFixPipeConfig";
  require_api(kApi);
  if (!is_for_this_cube(kApi)) return;
  core().port.charge_call();
  if (clears_unit_flags) clear_unit_flags();
  // Passing a tensor in L0C is how a kernel clears the unit flags and sets no parameters.
  if (clears_unit_flags && space_of(scales.position) == Space::L0c) return;
  // Kernels in the vendor's manual rely on this call to order the copy of the parameters before their use.
  barrier(Pipe::Fixpipe);
  registers().fixpipe.parameters = address_in({Space::FixpipeBuffer}, kApi, "quantPre", scales);
}

}  // namespace aicsim::api

namespace AscendC {

void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride) {
  using namespace aicsim::api;
  begin_scalar_call("SetFixpipeNz2ndFlag");
  require_range("SetFixpipeNz2ndFlag", "ndNum", ndNum, 1, UINT16_MAX);
  if (ndNum > 1 && !core().product.features.fixpipe_stride_in_rows) {
    expect_range("SetFixpipeNz2ndFlag", "srcNdStride", srcNdStride, 1, 512);
    expect_range("SetFixpipeNz2ndFlag", "dstNdStride", dstNdStride, 1, UINT16_MAX);
  }
  registers().fixpipe.matrices.emplace(ndNum, srcNdStride, dstNdStride);
}

void SetFixpipePreQuantFlag(uint64_t config) {
  aicsim::api::begin_scalar_call("SetFixpipePreQuantFlag");
  aicsim::api::registers().fixpipe.parameter = config;
}

}  // namespace AscendC
