#include "ascendc/matmul/tiling/problem.h"

#include <algorithm>
#include <numeric>

#include "isa/cube_load.h"

namespace aicsim::api::cube_tiling {
namespace {

using matmul_tiling::CubeFormat;
using matmul_tiling::DataType;
using matmul_tiling::MatrixTraverse;
using matmul_tiling::TPosition;

constexpr int32_t kUnset = -1;
constexpr int64_t kFractalSide = 16;
// This is the longest side that an Mmad takes and that is whole fractals for every type.
constexpr int64_t kLongestBase = 4032;

DType type_of(std::string_view matrix, DataType type) {
  switch (type) {
    case DataType::DT_FLOAT: return DType::Float;
    case DataType::DT_FLOAT16: return DType::Half;
    case DataType::DT_BF16: return DType::BFloat16;
    case DataType::DT_INT4: return DType::Int4;
    case DataType::DT_INT8: return DType::Int8;
    case DataType::DT_UINT8: return DType::UInt8;
    case DataType::DT_INT32: return DType::Int32;
    case DataType::DT_HIFLOAT8: return DType::HiFloat8;
    case DataType::DT_FLOAT8_E5M2: return DType::Float8E5M2;
    case DataType::DT_FLOAT8_E4M3FN: return DType::Float8E4M3;
    case DataType::DT_FLOAT4_E2M1: return DType::Float4E2M1;
    case DataType::DT_FLOAT4_E1M2: return DType::Float4E1M2;
    case DataType::DT_FLOAT8_E8M0:
    case DataType::DT_UNDEFINED: break;
  }
  throw TilingError("{} has the data type {}, which Matmul does not take", matrix, static_cast<int>(type));
}

// Returns C0, the number of elements in 32 bytes.
int64_t c0_of(DType type) { return kBlockBytes * 8 / bits_of(type); }

// A fractal is C0 long in the direction that is contiguous in memory, and 16 in the other.
Input input_of(const TilingRequest::Matrix& matrix, DType type, bool k_is_contiguous) {
  if (matrix.format == CubeFormat::COLUMN_MAJOR) k_is_contiguous = !k_is_contiguous;
  return {.bits = bits_of(type),
          .side_unit = k_is_contiguous ? kFractalSide : std::max(kFractalSide, c0_of(type)),
          .in_l1 = matrix.position == TPosition::TSCM};
}

bool is_ub(TPosition position) {
  return position == TPosition::VECIN || position == TPosition::VECOUT || position == TPosition::VECCALC;
}

// If the program called only one of SetShape and SetOrgShape, that one gives both lengths.
int64_t length_of(std::string_view axis, int32_t given, int32_t original) {
  const int64_t length = given == kUnset ? original : given;
  reject_if(length <= 0, "{} is {}, but SetShape or SetOrgShape must make it positive", axis, length);
  reject_if(original != kUnset && original <= 0, "{} is {} in SetOrgShape", axis, original);
  return length;
}

void state_shape(const TilingRequest& request, Problem& problem) {
  const TilingRequest::Sides& original = request.original;
  problem.shape = {length_of("M", request.shape.m, original.m), length_of("N", request.shape.n, original.n),
                   std::min(length_of("K", request.shape.k, original.k),
                            length_of("K", request.shape.k, request.original_kb))};
  // SetShape may exceed SetOrgShape: operators tile for a fixed block, and their kernels call SetTail.
  const auto whole = [](int32_t stated, int64_t length) { return stated == kUnset ? length : stated; };
  problem.original = {whole(original.m, problem.shape.m), whole(original.n, problem.shape.n),
                      whole(original.k, problem.shape.k)};
  problem.original_kb = whole(request.original_kb, problem.shape.k);
}

void require_multiple(std::string_view name, int64_t length, int64_t unit, std::string_view reason) {
  reject_if(length % unit != 0, "{} is {}, but {} needs a multiple of {}", name, length, reason, unit);
}

void check_batch(const TilingRequest& request) {
  reject_if(request.batch < 0, "a batch cannot have {} matrices", request.batch);
  for (const auto& [b, s, n, g, d] : {request.a_layout, request.b_layout, request.c_layout}) {
    const auto [least, most] = std::minmax({b, s, n, g, d});
    reject_if(least < 1 && (least != 0 || most != 0), "a layout cannot have an axis of length {}", least);
  }
}

Bytes room_in(std::string_view name, int32_t offered, int64_t size) {
  reject_if(offered < kUnset, "SetBufferSpace gives {} {} bytes", name, offered);
  return {offered == kUnset ? size : std::min<int64_t>(offered, size)};
}

PerSpace<Bytes> room_of(const TilingRequest& request, const MemoryFigures& memory) {
  const auto within = [&](Space space, uint64_t stated) {
    return static_cast<int64_t>(std::min<uint64_t>(stated, memory.size[space].count));
  };
  const matmul_tiling::PlatformInfo& platform = request.platform;
  PerSpace<Bytes> room = memory.size;
  room[Space::L0a] = {within(Space::L0a, platform.l0ASize)};
  room[Space::L0b] = {within(Space::L0b, platform.l0BSize)};
  room[Space::L0c] = room_in("L0C", request.room.l0c, within(Space::L0c, platform.l0CSize));
  room[Space::L1] = room_in("L1", request.room.l1, within(Space::L1, platform.l1Size));
  room[Space::Ub] = std::min(room_in("UB", request.room.ub, within(Space::Ub, platform.ubSize)),
                             memory.size[Space::Ub] - memory.ub_reserved);
  room[Space::BiasTable] = room_in("the bias table", request.room.bias_table, room[Space::BiasTable].count);
  return room;
}

// The limits that the host program set on one side, such as baseM or singleCoreK.
struct SideRequest {
  SideRequest(std::string side_name, const TilingRequest::Limits& limits, int32_t TilingRequest::Sides::*side)
      : name(std::move(side_name)),
        fixed(limits.fixed.*side),
        least(limits.least.*side),
        most(limits.most.*side),
        multiple_of(std::max(limits.multiple_of.*side, 1)) {
    for (const int64_t value : {fixed, least, most}) {
      reject_if(value != kUnset && value <= 0, "{} cannot be set or bounded to {}", name, value);
    }
    if (most == kUnset) most = INT32_MAX;
    reject_if(least > most, "{} cannot be at least {} and at most {}", name, least, most);
    reject_if(fixed != kUnset && (fixed < least || fixed > most), "{} is fixed at {}, outside its range",
              name, fixed);
  }

  std::string name;
  int64_t fixed;
  int64_t least;
  int64_t most;
  int64_t multiple_of;
};

// A side that the search chooses is a multiple of `unit`. One that the program fixed need only be a multiple
// of `required_unit`.
Lengths base_lengths(const SideRequest& asked, int64_t unit, int64_t required_unit) {
  reject_if(std::max(asked.fixed, asked.least) > kLongestBase, "{} cannot be more than {}", asked.name,
            kLongestBase);
  if (asked.fixed != kUnset) {
    require_multiple(asked.name, asked.fixed, required_unit, "a fractal of this type");
    return {unit, asked.fixed, asked.fixed, true};
  }
  // The vendor's manual says that the ends of a range are rounded to whole fractals, and not refused.
  const int64_t least = round_up(std::max<int64_t>(asked.least, 1), unit);
  return {unit, least, std::max(least, std::min(asked.most, kLongestBase) / unit * unit)};
}

// A core's part (share) starts on a whole fractal, and on a multiple of a fixed baseM, baseN or baseK.
Lengths share_lengths(const SideRequest& asked, const Lengths& base, int64_t whole) {
  if (asked.fixed != kUnset) {
    require_multiple(asked.name, asked.fixed, asked.multiple_of, "SetAlignSplit");
    const int64_t length = std::min(asked.fixed, whole);
    return {1, length, length, true};
  }
  reject_if(asked.least > whole, "{} cannot be at least {} of {}", asked.name, asked.least, whole);
  return {std::lcm(base.fixed ? base.least : base.unit, asked.multiple_of), std::max<int64_t>(asked.least, 1),
          std::min(asked.most, whole)};
}

void state_lengths(const TilingRequest& request, Problem& problem, int64_t c0, int64_t c_c0) {
  using Given = TilingRequest::Sides;
  const int64_t k_unit = std::max(kFractalSide, c0);
  const bool k_is_contiguous = !request.a.transposed && request.b.transposed;
  PerAxis<Lengths>& base = problem.base;
  base = {base_lengths({"baseM", request.base, &Given::m}, problem.a.side_unit, kFractalSide),
          base_lengths({"baseN", request.base, &Given::n}, std::max(problem.b.side_unit, c_c0), kFractalSide),
          base_lengths({"baseK", request.base, &Given::k}, k_unit, k_is_contiguous ? c0 : k_unit)};

  const Sides& shape = problem.shape;
  PerAxis<Lengths>& share = problem.share;
  share = {share_lengths({"singleCoreM", request.share, &Given::m}, base.m, shape.m),
           share_lengths({"singleCoreN", request.share, &Given::n}, base.n, shape.n),
           share_lengths({"singleCoreK", request.share, &Given::k}, base.k, shape.k)};
  if (!request.splits_k) {
    reject_if(share.k.most < shape.k, "singleCoreK is at most {} of {}, which needs EnableMultiCoreSplitK",
              share.k.most, shape.k);
    share.k.least = shape.k;
    return;
  }
  reject_if(request.has_bias, "a bias cannot be added when cores split K");
  reject_if(problem.c_in_ub, "C must be in GM when cores split K");
}

void state_cores(const TilingRequest& request, Problem& problem) {
  reject_if(request.cores != kUnset && request.cores <= 0, "SetDim is given {} cores", request.cores);
  const CoreCounts& cores = problem.product.cores;
  const PerAxis<Lengths>& share = problem.share;
  const Sides& shape = problem.shape;
  const bool must_split = share.m.most < shape.m || share.n.most < shape.n || share.k.most < shape.k;
  const int unstated = must_split ? cores.vector_cores() : 1;
  problem.cores = request.cores == kUnset ? unstated : std::min(request.cores, cores.vector_cores());
  problem.called_by_vector_cores =
      cores.separated() && (request.cores > cores.ai_cores || problem.c_in_ub || is_ub(request.a.position) ||
                            is_ub(request.b.position));
}

void state_schedule(const TilingRequest& request, Problem& problem) {
  const matmul_tiling::MatmulConfigParams& config = request.config;
  reject_if(config.mmConfigType != 0 && config.mmConfigType != 1,
            "mmConfigType is {}, but must be 0 for Norm or 1 for MDL", config.mmConfigType);
  const MatrixTraverse traverse =
      config.traverse == MatrixTraverse::NOSET ? request.traverse : config.traverse;
  if (traverse != MatrixTraverse::NOSET) {
    problem.order = traverse == MatrixTraverse::FIRSTM ? Order::AlongM : Order::AlongN;
  }
  problem.three_by_three = config.scheduleType == matmul_tiling::ScheduleType::N_BUFFER_33;
  if (problem.three_by_three) problem.order = Order::AlongM;
  problem.outer_product = config.scheduleType == matmul_tiling::ScheduleType::OUTER_PRODUCT;
  if (problem.outer_product && config.mmConfigType == 1) {
    Lengths& k = problem.base.k;
    reject_if(k.most < problem.shape.k,
              "MDL's OUTER_PRODUCT needs all of K, {}, in baseK, which is at most {}", problem.shape.k,
              k.most);
    if (!k.fixed) k.least = std::max(k.least, round_up(problem.shape.k, k.unit));
  }
}

int rate_for(DType type, bool hf32, const CubeFigures::Rates& rates) {
  switch (bits_of(type)) {
    case 4: return rates.b4;
    case 8: return rates.b8;
    case 16: return rates.b16;
    default: return hf32 ? rates.hf32 : rates.b32;
  }
}

void add_scales(Input& input, ScaleLayout given, ScaleLayout of_matrix) {
  input.is_mx = true;
  input.scales = given == ScaleLayout::AsMatrix ? of_matrix : given;
}

}  // namespace

ScaleLayout scale_layout(matmul_tiling::TPosition position, matmul_tiling::CubeFormat format,
                         bool k_runs_down) {
  if (position == matmul_tiling::TPosition::TSCM) return ScaleLayout::InTscm;
  return format == matmul_tiling::CubeFormat::ND && k_runs_down ? ScaleLayout::Interleaved
                                                                : ScaleLayout::Other;
}

Problem state_problem(const TilingRequest& request, const Product& product) {
  const DType a = type_of("A", request.a.type);
  const DType b = type_of("B", request.b.type);
  const DType c = type_of("C", request.c.type);
  const bool is_mx = request.mad == matmul_tiling::MatrixMadType::MXMODE;
  const bool takes_as_mx = product.apis.has("MmadMx", {a, b});
  reject_if(is_mx ? !takes_as_mx : !product.apis.has("Mmad.fm and filter", {a, b}),
            "{} has no cube that multiplies {} by {}{}", product.name, name_of(a), name_of(b),
            is_mx         ? " with MX scales"
            : takes_as_mx ? " without SetMadType(MatrixMadType::MXMODE)"
                          : "");
  Problem problem{
      .product = product,
      .a = input_of(request.a, a, !request.a.transposed),
      .b = input_of(request.b, b, request.b.transposed),
      .c_bytes = bytes_of(c),
      .bias_bytes = request.has_bias ? bytes_of(type_of("the bias", request.bias.type)) : 0,
      .scale_bytes = request.dequant == matmul_tiling::DequantType::TENSOR ? int64_t{sizeof(uint64_t)} : 0,
      .c_in_ub = is_ub(request.c.position),
      .c_through_ub = !product.routes[Route::L0cToGm].exists(),
      .macs_per_cycle =
          rate_for(a, request.mad == matmul_tiling::MatrixMadType::HF32, product.cube.macs_per_cycle),
      .room = room_of(request, product.memory)};
  if (is_mx) {
    add_scales(problem.a, request.a_scales,
               scale_layout(request.a.position, request.a.format, request.a.transposed));
    add_scales(problem.b, request.b_scales,
               scale_layout(request.b.position, request.b.format, !request.b.transposed));
  }
  state_shape(request, problem);
  check_batch(request);
  reject_if(request.is_sparse && (b != DType::Int8 || !request.b.transposed),
            "a sparse B must be of int8_t, and transposed");
  // A fractal of a sparse B covers as much of K as two fractals of A.
  state_lengths(request, problem, is_mx ? kScaleFractalDepth : c0_of(a) * (request.is_sparse ? 2 : 1),
                c0_of(c));
  state_cores(request, problem);
  state_schedule(request, problem);
  return problem;
}

}  // namespace aicsim::api::cube_tiling
