// The quantisation calls. Each of their many forms is checked and reduced to a ScalingLayout. The same steps
// then serve them all: convert to a working type, scale and shift, and convert to the result's type.
#include "aicsim/highlevel/quantization.h"

#include <utility>

#include "ascendc/core/registers.h"
#include "ascendc/highlevel/call.h"
#include "ascendc/highlevel/size_functions.h"
#include "numeric/element.h"

namespace aicsim::api::tensor_ops {
namespace {

// The shape and the row pitches of a quantisation call's matrices, whichever form of the call was used.
struct ScalingLayout {
  TileSize size;
  TileSize group;  // The elements that share one scale and one offset. One of its sides is 1.
  int64_t src_pitch = size.columns;
  int64_t dst_pitch = size.columns;
};

// The temporaries that convert a factor (a scale or an offset) to the working type and, if each row has its
// own factor, spread it over a block for each row.
struct FactorTemporaries {
  // `type` is None unless the factor is a tensor.
  FactorTemporaries(Workspace& workspace, DType type, DType working, bool is_per_row, TileSize piece) {
    if (type == DType::None) return;
    if (type != working) converted = workspace.take(working, {1, is_per_row ? piece.rows : piece.columns});
    if (!is_per_row) return;
    offsets = workspace.take(DType::Int32, {1, piece.rows});
    gathered = workspace.take(type, {1, piece.rows});
    spread = workspace.take(working, {round_up(piece.rows, kBlocksPerRepeat), 1});
  }

  Rows converted;
  Rows offsets;
  Rows gathered;
  Rows spread;
};

struct ScalingTypes {
  DType dst;
  DType scale;
  DType offset;
  DType working;
};

struct ScalingTemporaries {
  ScalingTemporaries(Workspace& workspace, TileSize piece, const ScalingTypes& types, bool is_per_row)
      : values(workspace.take(types.working, types.dst == types.working ? TileSize{} : piece)),
        scale(workspace, types.scale, types.working, is_per_row, piece),
        offset(workspace, types.offset, types.working, is_per_row, piece) {}

  Rows values;
  FactorTemporaries scale;
  FactorTemporaries offset;
};

DType tensor_type(const LaneSource& factor) {
  return factor.kind == LaneSource::Kind::Tensor ? factor.view.type : DType::None;
}

// Returns a row of factors in the working type, converted into `room` if need be. A 64-bit scale holds a
// float in its lower half.
Rows in_working_type(const HighLevelCall& call, const Rows& row, int64_t count, DType working,
                     const Rows& room) {
  if (row.type == working) return rows_at(row.address, working);
  if (row.type == DType::UInt64) {
    call.step(compaction_of(room.address, rows_at(row.address, DType::Float), {1, 2 * count}, 0b01010101));
  } else {
    call.step({LaneOp::Convert, room, row}, count);
  }
  return rows_at(room.address, working);
}

// Fills a block for each row with that row's element in the first column of `factors`.
Rows spread_column_of(const HighLevelCall& call, const Rows& factors, int64_t rows, DType working,
                      const FactorTemporaries& temporaries) {
  call.write_strided_offsets(temporaries.offsets, rows, factors.repeat_stride.count);
  call.step(gather_of(temporaries.gathered, factors.address, factors.position(rows - 1, 1),
                      temporaries.offsets, rows));
  const Address column =
      in_working_type(call, temporaries.gathered, rows, working, temporaries.converted).address;
  call.step(SpreadToBlocks{{temporaries.spread.address, working}, column, divide_up(rows, kBlocksPerRepeat)});
  return {temporaries.spread.address, working, {}, blocks(1)};
}

void require_factor_type(const HighLevelCall& call, std::string_view name, DType type, bool may_be_packed) {
  using enum DType;
  require_that(
      type == None || type == Half || type == BFloat16 || type == Float || (type == UInt64 && may_be_packed),
      "{} of {} cannot hold {}", name, call.api, name_of(type));
}

void expect_half_scales(const LaneSource& scale, TileSize grid) {
  const ExpectedValues values{"AscendQuant", "scale", {-65504, 65504}, "scale the source down first"};
  if (scale.kind == LaneSource::Kind::Tensor) return expect_values(values, scale.view, grid, grid.columns);
  expect_value(values, to_double(DType::Float, scale.bits));
}

// Returns the scratch that is enough for any types and any way of sharing scales among elements.
Bytes scaling_scratch(TileSize piece) {
  constexpr ScalingTypes kWidest{DType::Int8, DType::Int32, DType::Int32, DType::Float};
  return std::max(bytes_for<ScalingTemporaries>(piece, kWidest, false),
                  bytes_for<ScalingTemporaries>(piece, kWidest, true));
}

// The arithmetic is done in the type `working`, and `rounding` applies to the final conversion.
void scale_tensor(const ScalingCall& request, ScalingLayout layout, DType working,
                  Rounding rounding = Rounding::NearestEven) {
  HighLevelCall call(ApiRow::named(request.row), {request.src.type, request.dst.type}, request.shared);
  if (!call.runs_here() || layout.size.elements() == 0) return;
  const bool is_per_row = layout.group.columns > 1;
  const bool is_ragged = layout.size.columns % layout.group.columns != 0;
  if (is_per_row && !is_ragged) {
    const int64_t columns = layout.group.columns;
    layout = {{layout.size.elements() / columns, columns}, layout.group};
  }
  const TileSize size = layout.size;
  const TileSize grid{divide_up(size.rows, layout.group.rows), divide_up(size.columns, layout.group.columns)};
  const ScalingTypes types{request.dst.type, tensor_type(request.scale), tensor_type(request.offset),
                           working};
  require_factor_type(call, "scale", types.scale, request.scaling == Scaling::Dequantize && !is_per_row);
  require_factor_type(call, "offset", types.offset, false);

  const Rows src = call.input("src", request.src, {size.rows, layout.src_pitch});
  const Rows scales = types.scale == DType::None ? Rows{} : call.input("scale", request.scale.view, grid);
  const Rows offsets = types.offset == DType::None ? Rows{} : call.input("offset", request.offset.view, grid);
  const bool trails_source = !is_ragged && bits_of(request.dst.type) <= bits_of(src.type);
  const Rows dst = call.output("dst", request.dst, {size.rows, layout.dst_pitch}, InPlace{trails_source});

  if (call.api == "AscendQuant" && request.scale.view.type == DType::Float)
    expect_half_scales(request.scale, grid);

  // The matrix is cut into sections, in each of which the factors vary along one axis only.
  const TileSize section = is_per_row ? TileSize{size.rows, layout.group.columns}
                                      : TileSize{std::min(layout.group.rows, size.rows), size.columns};
  const auto temporaries = call.fit<ScalingTemporaries>(section, kNarrowestPiece, types, is_per_row);
  const bool saturates = saturates_floats();

  const auto scale_piece = [&](int64_t row, int64_t column, TileSize piece) {
    const Rows result = from_cell(dst, row, column);
    const Rows values = dst.type == working ? result : temporaries.values;
    Rows latest = from_cell(src, row, column);
    const auto advance = [&](LaneOp op, std::optional<VectorOrScalar> operand) {
      call.step({op, values, std::exchange(latest, values), operand, Rounding::NearestEven, saturates},
                piece);
    };
    const auto factor_operand = [&](const LaneSource& factor, const Rows& all,
                                    const FactorTemporaries& room) -> VectorOrScalar {
      if (factor.kind == LaneSource::Kind::Scalar) {
        return ImmediateSource{convert_bits(working, factor.view.type, factor.bits)};
      }
      const Rows own = from_cell(all, row / layout.group.rows, column / layout.group.columns);
      return is_per_row ? spread_column_of(call, own, piece.rows, working, room)
                        : in_working_type(call, own, piece.columns, working, room.converted);
    };
    const bool shifts = request.offset.kind != LaneSource::Kind::None;
    const bool shifts_first = request.scaling == Scaling::AntiQuantize;
    if (latest.type != working) advance(LaneOp::Convert, std::nullopt);
    if (shifts && shifts_first)
      advance(LaneOp::Add, factor_operand(request.offset, offsets, temporaries.offset));
    advance(LaneOp::Mul, factor_operand(request.scale, scales, temporaries.scale));
    if (shifts && !shifts_first)
      advance(LaneOp::Add, factor_operand(request.offset, offsets, temporaries.offset));
    if (dst.type != working)
      call.step({LaneOp::Convert, result, values, std::nullopt, rounding, saturates}, piece);
  };
  for_each_piece(size, section, [&](int64_t top, int64_t left, TileSize part) {
    for_each_piece(part, temporaries.piece, [&](int64_t row, int64_t column, TileSize piece) {
      scale_piece(top + row, left + column, piece);
    });
  });
  call.finish();
}

using AscendC::RoundMode;

int64_t size_in_elements(const LocalView& view) { return view.bytes * 8 / element_bits(view); }

ScalingLayout one_row(int64_t count) { return {{1, count}, {1, 1}}; }
ScalingLayout by_channel(TileSize size) { return {size, {size.rows, 1}}; }

// Returns the rounding of a conversion to `type`: `mode` if that type has it, or else the type's default.
Rounding rounding_to(std::string_view api, DType type, RoundMode mode) {
  if (type == DType::HiFloat8) {
    if (mode != RoundMode::CAST_HYBRID) return Rounding::NearestAway;
    fail(FindingKind::Unsupported,
         "{} with CAST_HYBRID is not modelled: its stochastic rounding is undocumented", api);
  }
  switch (type == DType::Int8 ? mode : RoundMode::CAST_RINT) {
    case RoundMode::CAST_ROUND: return Rounding::NearestAway;
    case RoundMode::CAST_FLOOR: return Rounding::Floor;
    case RoundMode::CAST_CEIL: return Rounding::Ceil;
    case RoundMode::CAST_TRUNC: return Rounding::Trunc;
    default: return Rounding::NearestEven;
  }
}

void require_multiple_of(std::string_view api, std::string_view name, int64_t value, int64_t unit) {
  require_that(value > 0 && unit > 0 && value % unit == 0,
               "{} of {} is {}, which is not a positive multiple of {}", name, api, value, unit);
}

// Returns the whole rows among `count` elements. The elements after those are left alone.
int64_t whole_rows_in(std::string_view api, int64_t count, int64_t columns) {
  require_range(api, "the length of a row", columns, 1, INT64_MAX);
  demand_that(count > 0 && count % columns == 0,
              "calCount of {} is {}, which is not a positive multiple of {}", api, count, columns);
  return count / columns;
}

int64_t elements_per_block(DType type) { return aligned_pitch(1, type); }

// Returns the types of scale that the vendor's manual allows with this call's source and result.
std::vector<DType> scale_types(const ScalingCall& call, Sharing sharing) {
  using enum DType;
  const bool is_fine_grained = sharing == Sharing::Token || sharing == Sharing::Group;
  if (call.scaling == Scaling::Quantize) return {call.src.type, Float};
  if (is_fine_grained) return {call.dst.type, Float};
  if (call.scaling == Scaling::AntiQuantize)
    return call.dst.type == Float ? std::vector<DType>{} : std::vector{call.dst.type};
  if (call.src.type != Int32) return {};
  if (call.dst.type != Half) return {BFloat16, Float};
  return sharing == Sharing::Tensor ? std::vector<DType>{} : std::vector{UInt64};
}

void check_factor_types(const ScalingCall& call, Sharing sharing) {
  const DType scale = call.scale.view.type;
  const std::vector<DType> taken = scale_types(call, sharing);
  if (std::ranges::count(taken, scale) == 0) {
    warn(FindingKind::InvalidArgument,
         fmt::format("{} has no form from {} to {} with such a scale of {}", api_of_row(call.row),
                     name_of(call.src.type), name_of(call.dst.type), name_of(scale)),
         taken.empty() ? "choose other types for the source and the result"
                       : fmt::format("use a scale of {}", name_of(taken.back())));
  }
  check_constraint(call.offset.kind != LaneSource::Kind::Tensor || call.offset.view.type == scale,
                   "give both one type", "offset of {} is {}, but scale is {}", api_of_row(call.row),
                   name_of(call.offset.view.type), name_of(scale));
}

void check_whole_blocks(const ScalingCall& call, int64_t count) {
  const int64_t unit = std::max(elements_per_block(call.src.type), elements_per_block(call.dst.type));
  check_constraint(count % unit == 0, "round the count up",
                   "{} works on {} elements, but takes whole blocks of {}", api_of_row(call.row), count,
                   unit);
}

void check_quant_config(const ScalingCall& call, const AscendC::AscendQuantConfig& config) {
  check_constraint(config.offsetCount == 0 || config.offsetCount == config.scaleCount, "make them equal",
                   "offsetCount in the config of AscendQuant is {}, but scaleCount is {}", config.offsetCount,
                   config.scaleCount);
  if (call.shared == nullptr) return;
  check_constraint(config.workLocalSize <= call.shared->bytes, "set it to the buffer's size",
                   "workLocalSize in the config of AscendQuant is {}, but sharedTmpBuffer has {} bytes",
                   config.workLocalSize, call.shared->bytes);
}

}  // namespace

void scale_by_policy(const ScalingCall& call, const ScalingPolicy& policy) {
  constexpr int64_t kGroupUnit = 32;
  const std::string_view api = api_of_row(call.row);
  if (is_float4(call.src.type) || is_float4(call.dst.type)) {
    require_api(ApiRow::named(call.row));
    fail_with_fix(FindingKind::Unsupported, fmt::format("aicsim does not model {} with 4-bit floats", api),
                  "scale with Mul, and convert with Cast");
  }
  require_api(ApiRow::named(call.row), {call.src.type, call.dst.type});
  demand_that(call.scaling != Scaling::Dequantize || call.offset.kind == LaneSource::Kind::None,
              "hasOffset of {} is reserved, and must be false", api);
  const bool is_whole = policy.sharing == Sharing::Tensor;
  require_that(is_whole == (call.scale.kind == LaneSource::Kind::Scalar) &&
                   (!is_whole || call.offset.kind != LaneSource::Kind::Tensor),
               "{} takes scalar factors with PER_TENSOR, and a scale tensor otherwise", api);
  require_range(api, "m", policy.rows, 0, INT32_MAX);
  require_multiple_of(api, "n", policy.columns,
                      std::max(elements_per_block(call.src.type), elements_per_block(call.dst.type)));
  const TileSize size{policy.rows, policy.columns};
  ScalingLayout layout = is_whole ? one_row(size.elements()) : by_channel(size);
  if (policy.sharing == Sharing::Token) layout.group = {1, size.columns};
  if (policy.sharing == Sharing::Group) {
    require_multiple_of(api, "groupSize", policy.group, kGroupUnit);
    require_range(api, "kDim", policy.group_axis, 0, 1);
    layout.group = policy.group_axis == 0 ? TileSize{policy.group, 1}
                                          : TileSize{1, std::min(policy.group, size.columns)};
  }
  scale_tensor(call, layout, DType::Float, rounding_to(api, call.dst.type, policy.rounding));
  check_factor_types(call, policy.sharing);
}

void scale_by_older_policy(const ScalingCall& call, ScalingPolicy policy, int64_t count) {
  require_that(policy.sharing == Sharing::Token || policy.sharing == Sharing::Group,
               "the policy of {} must be PER_TOKEN or PER_GROUP", api_of_row(call.row));
  policy.rows = whole_rows_in(api_of_row(call.row), count, policy.columns);
  scale_by_policy(call, policy);
}

// With a scale for each channel, `arguments.counts` holds AscendQuant's scaleCount, perhaps its offsetCount,
// and its calCount. Otherwise it holds at most calCount.
void ascend_quant(const LocalView& dst, const LocalView& src, const ScalingArguments& arguments,
                  const AscendC::AscendQuantConfig& config) {
  constexpr int64_t kChannelUnit = 32;
  const ScalingCall call{"AscendQuant",        Scaling::Quantize, dst, src, arguments.factors[0],
                         arguments.factors[1], arguments.buffer};
  const bool is_per_channel = call.scale.kind == LaneSource::Kind::Tensor;
  const bool has_counts = arguments.count_count > 0;
  int64_t count = has_counts ? arguments.counts[arguments.count_count - 1] : size_in_elements(src);
  const bool is_constant =
      config.calcCount != 0 && config.workLocalSize != 0 && (!is_per_channel || config.scaleCount != 0);
  if (is_constant) count = config.calcCount;
  ScalingLayout layout = one_row(count);
  if (is_per_channel) {
    require_api("AscendQuant.per_channel");
    int64_t channels = has_counts ? arguments.counts[0] : size_in_elements(call.scale.view);
    if (arguments.count_count == 3)
      demand_range(call.row, "offsetCount", arguments.counts[1], channels, channels);
    if (is_constant) channels = config.scaleCount;
    require_multiple_of(call.row, "scaleCount", channels, kChannelUnit);
    layout = by_channel({whole_rows_in(call.row, count, channels), channels});
  }
  check_quant_config(call, config);
  check_whole_blocks(call, count);
  const bool in_half = dst.type == DType::Int8 && src.type != DType::BFloat16;
  scale_tensor(call, layout, in_half ? DType::Half : DType::Float,
               rounding_to(call.row, dst.type, RoundMode::CAST_RINT));
}

// The elements that share a scale lie along k, which is the first axis unless the source is transposed.
void ascend_anti_quant(const LocalView& dst, const LocalView& src, const ScalingArguments& arguments,
                       int64_t k, const AscendC::AntiQuantShapeInfo& shape, bool is_transposed) {
  ScalingCall call{"AscendAntiQuant",    Scaling::AntiQuantize, dst, src, arguments.factors[0],
                   arguments.factors[1], arguments.buffer};
  const DType working = dst.type == DType::Half && !is_floating(src.type) ? DType::Half : DType::Float;
  if (call.scale.kind == LaneSource::Kind::Scalar) {
    call.scale.bits = convert_bits(dst.type, std::exchange(call.scale.view.type, dst.type), call.scale.bits);
    check_whole_blocks(call, size_in_elements(src));
    return scale_tensor(call, one_row(size_in_elements(src)), working);
  }
  TileSize grid{shape.scaleHeight, shape.scaleWidth};
  if (grid.elements() == 0) grid = {shape.offsetHeight, shape.offsetWidth};
  if (grid.elements() == 0) grid = {arguments.factor_shape.offsetHeight, arguments.factor_shape.offsetWidth};
  if (grid.elements() == 0) {
    fail_with_fix(FindingKind::InvalidArgument, "AscendAntiQuant does not know the shape of its scale",
                  "pass shapeInfo, or give scale or offset a ShapeInfo of two dimensions");
  }
  require_multiple_of(call.row, "k", k, is_transposed ? grid.columns : grid.rows);
  const ScalingLayout layout = is_transposed ? ScalingLayout{{grid.rows, k}, {1, k / grid.columns}}
                                             : ScalingLayout{{k, grid.columns}, {k / grid.rows, 1}};
  require_multiple_of(call.row, is_transposed ? "k" : "the width of scale", layout.size.columns,
                      elements_per_block(src.type));
  scale_tensor(call, layout, working);
}

void ascend_dequant(const LocalView& dst, const LocalView& src, const LaneSource& scale,
                    const LocalView* shared, AscendC::DequantParams params, AscendC::DeQuantMode mode) {
  const ScalingCall call{"AscendDequant", Scaling::Dequantize, dst, src, scale, {}, shared};
  require_multiple_of(call.row, "n", params.n, elements_per_block(src.type));
  require_range(call.row, "calCount", params.calCount, 1, params.n);
  if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && params.m == 1 &&
      params.calCount % elements_per_block(dst.type) == 0 && params.n % params.calCount == 0) {
    params = {params.n / params.calCount, params.calCount, params.calCount};
  }
  scale_tensor(call,
               {{params.m, params.calCount}, {params.m, 1}, params.n, aligned_pitch(params.n, dst.type)},
               DType::Float);
  check_factor_types(call, scale.kind == LaneSource::Kind::Scalar ? Sharing::Tensor : Sharing::Channel);
}

SizeRange scaling_sizes(const char* function, const ge::Shape& shape) {
  const int64_t elements = elements_of(function, shape);
  const int64_t columns = shape.GetDims().back();
  return size_range(scaling_scratch({elements / columns, columns}), scaling_scratch({1, kNarrowestPiece}));
}

// A call needs one float for each element, and a fixed amount for the temporaries of its factors.
void scaling_factors(int64_t element_bits, uint32_t& live_nodes, uint32_t& extra) {
  live_nodes = divide_up(bits_of(DType::Float), element_bits);
  extra = scaling_scratch({1, kNarrowestPiece}).count;
}

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

using namespace aicsim::api;

uint32_t GetAscendAntiQuantMaxTmpSize(const TensorShape& srcShape, const TensorShape&, bool, TensorDataType,
                                      TensorDataType) {
  return tensor_ops::scaling_sizes(__func__, srcShape).most;
}
uint32_t GetAscendAntiQuantMinTmpSize(const TensorShape& srcShape, const TensorShape&, bool, TensorDataType,
                                      TensorDataType) {
  return tensor_ops::scaling_sizes(__func__, srcShape).least;
}

void GetAscendAntiQuantTmpBufferFactorSize(const TensorShape&, const TensorShape&, bool,
                                           TensorDataType inputDataType, TensorDataType,
                                           uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
  tensor_ops::scaling_factors(element_bits_of(__func__, inputDataType), maxLiveNodeCount, extraBuf);
}
void GetAntiQuantizeTmpBufferFactorSize(const TensorShape&, const TensorShape&, TensorDataType inputDataType,
                                        TensorDataType, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
  tensor_ops::scaling_factors(element_bits_of(__func__, inputDataType), maxLiveNodeCount, extraBuf);
}

}  // namespace AscendC
