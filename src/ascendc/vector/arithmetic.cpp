// The body of the lane-wise arithmetic calls, such as Add, Muls and Exp. Each is one Lanewise instruction.
#include "aicsim/vector/arithmetic.h"

#include <stdexcept>

#include "ascendc/vector/lanewise_call.h"
#include "ascendc/vector/operand_overlap.h"
#include "numeric/element.h"

namespace aicsim::api {
namespace {

using Kind = LaneSource::Kind;

// One lane-wise call of the API, such as Adds, and the operation that it issues.
struct LanewiseCall {
  ApiRow row;
  LaneOp op;
  bool converts = false;  // The call's row in configs/apis lists pairs of source and destination types.
  Rounding rounding = Rounding::NearestEven;
};

// Finds a call by its name, which the call's template in the public headers passes as a string. The compiler
// checks this table's names against configs/apis, and test/ascendc/call_names.cpp checks the headers' names
// against this table. The lookup takes about 16 ns, which is 0.6% of the `instructions-timing` benchmark of
// tools/bench.
const LanewiseCall& call_named(std::string_view api) {
  using enum LaneOp;
  // clang-format off
  static constexpr LanewiseCall kCalls[]{
      {"Abs", Abs}, {"Neg", Neg}, {"Relu", Relu}, {"Not", Not},
      {"Exp", Exp}, {"Ln", Ln}, {"Sqrt", Sqrt}, {"Rsqrt", Rsqrt}, {"Reciprocal", Reciprocal},
      {"Add", Add}, {"Sub", Sub}, {"Mul", Mul}, {"Div", Div}, {"Max", Max}, {"Min", Min},
      {"Adds", Add}, {"Subs", Sub}, {"Muls", Mul}, {"Divs", Div}, {"Maxs", Max}, {"Mins", Min},
      {"And", And}, {"Or", Or}, {"Ands", And}, {"Ors", Or},
      {"ShiftLeft", ShiftLeft}, {"ShiftRight", ShiftRight},
      {"LeakyRelu", LeakyRelu}, {"Prelu", LeakyRelu},
      {"AddRelu", AddRelu}, {"SubRelu", SubRelu}, {"AbsSub", AbsSub}, {"ExpSub", ExpSub, true},
      {"Axpy", MulAddDst, true}, {"MulAddDst", MulAddDst, true},
      {"FusedMulAdd", MulDstAdd}, {"MulAddRelu", MulAddRelu}, {"FusedMulAddRelu", MulAddRelu},
      {"AddReluCast", AddRelu, true}, {"SubReluCast", SubRelu, true},
      {"MulCast", Mul, true}, {"MulsCast", Mul, true, Rounding::NearestAway},
      {"AddDeqRelu", AddDequantizeRelu, true},
      {"Duplicate", Move}, {"CreateVecIndex", Index}};
  // clang-format on
  static constexpr auto kByRow = [] {
    std::array<const LanewiseCall*, ApiRow::kCount> calls{};
    for (const LanewiseCall& call : kCalls) calls[call.row.index()] = &call;
    return calls;
  }();
  const LanewiseCall* call = kByRow[ApiRow::named(api).index()];
  if (call == nullptr) throw std::out_of_range(fmt::format("{} is no lane-wise call", api));
  return *call;
}

bool is_shift(LaneOp op) { return op == LaneOp::ShiftLeft || op == LaneOp::ShiftRight; }

bool has_algorithms(LaneOp op) {
  using enum LaneOp;
  return op == Exp || op == Ln || op == Sqrt || op == Rsqrt || op == Reciprocal || op == Div;
}

// Fails as not_on_product unless `is_offered`. `feature` completes the message "Adds does not take ...".
void require_feature(std::string_view api, bool is_offered, std::string_view feature) {
  if (is_offered) return;
  const Product& product = core().product;
  fail(FindingKind::NotOnProduct, "{} does not take {} on {} ({})", api, feature, product.name, product.soc);
}

// Sets the precision of an instruction, from the product and the call's config.
void choose_algorithm(std::string_view api, LaneOption option, Lanewise& instr) {
  using enum LaneOp;
  const Features& features = core().product.features;
  const bool keeps_subnormals = option == LaneOption::KeepSubnormals || option == LaneOption::FastInverse;
  if (keeps_subnormals || option == LaneOption::FlushSubnormals)
    require_feature(api, features.algorithm_config, "a config");
  instr.flushes_subnormals = !keeps_subnormals && features.algorithm_config;
  if (option == LaneOption::FastInverse) {
    instr.op = instr.op == Sqrt ? FastSqrt : FastRsqrt;
    if (instr.dst.type == DType::Float) return;
    warn(FindingKind::InvalidArgument, fmt::format("the fast-inverse algorithm of {} takes only float", api),
         "choose PRECISION_1ULP_FTZ_FALSE for half");
  } else if ((instr.op == Rsqrt || instr.op == Reciprocal) &&
             features.reciprocal_estimates.contains({instr.dst.type})) {
    instr.op = instr.op == Rsqrt ? RsqrtEstimate : ReciprocalEstimate;
  }
}

void require_operands(const LanewiseCall& call, DType dst, const LaneSource& src0, const LaneSource& src1,
                      const LaneLayout& layout) {
  const DType type = src0.view.type;
  const ApiRow api = call.row;
  require_api(api, call.converts ? ApiTypes{type, dst} : ApiTypes{dst});
  const bool second_fits =
      src1.kind == Kind::None || src1.view.type == type ||
      (is_shift(call.op) && !is_floating(src1.view.type) && bits_of(src1.view.type) == bits_of(type));
  if (!second_fits || (!call.converts && type != dst)) {
    fail(FindingKind::InvalidArgument, "the operands of {} must have one type, but {} is mixed with {}", api,
         name_of(type), name_of(second_fits ? dst : src1.view.type));
  }
  require_that(src0.kind != Kind::Scalar || src1.kind != Kind::Scalar, "one source of {} must be a tensor",
               api);
  if (src0.kind == Kind::FirstElement || src1.kind == Kind::FirstElement)
    require_feature(api, core().product.features.scalar_from_tensor, "a tensor as its scalar");
  if (src0.kind == Kind::Scalar && src1.kind == Kind::Tensor)
    require_feature(api, core().product.features.scalar_first, "its scalar first");
  if (layout.lanes.form != LaneRequest::Form::Count && (bits_of(type) == 8 || bits_of(type) == 64)) {
    fail(FindingKind::NotOnProduct, "{} takes {} with a count only, not with a mask", api, name_of(type));
  }
}

void require_shift(const LanewiseCall& call, const LaneSource& distance, LaneOption option) {
  if (distance.kind == Kind::Tensor)
    return require_api(call.op == LaneOp::ShiftLeft ? ApiRow("ShiftLeft.by_tensor")
                                                    : ApiRow("ShiftRight.by_tensor"));
  if (option == LaneOption::RoundShift) require_api("ShiftRight.rounding");
  const DType type = distance.view.type;
  const int64_t most = core().product.features.long_shifts ? INT64_MAX : bits_of(type);
  demand_range(call.row, "scalarValue", to_integer(type, distance.bits), 0, most);
}

// Returns whether the call is an And or Or of 32-bit tensors on a product that treats those as 16-bit ones,
// so that `count` covers half as many elements.
bool counts_halves(LaneOp op, DType type, const LaneLayout& layout) {
  return (op == LaneOp::And || op == LaneOp::Or) && bits_of(type) == 32 &&
         layout.lanes.form == LaneRequest::Form::Count &&
         core().product.features.logic_on_halves.contains({type});
}

LaneSource as_halves(LaneSource source) {
  source.view.type = DType::UInt16;
  return source;
}

}  // namespace

void lanewise(const char* api, const LocalView& dst, const LaneSource& src0, const LaneSource& src1,
              const LaneLayout& layout, LaneOption option) {
  const LanewiseCall& call = call_named(api);
  if (counts_halves(call.op, dst.type, layout)) {
    LocalView halves = dst;
    halves.type = DType::UInt16;
    const int64_t count = layout.lanes.count * (option == LaneOption::WholeTensor ? 2 : 1);
    return lanewise(api, halves, as_halves(src0), as_halves(src1), counted_layout(count));
  }
  require_operands(call, dst.type, src0, src1, layout);
  if (is_shift(call.op)) require_shift(call, src1, option);

  Lanewise instr = lanewise_instr(call.row, call.op, dst, src0, src1, layout);
  instr.rounding = call.rounding;
  instr.fused = instr.reads_dst() && core().product.features.fused_multiply_add;
  if (has_algorithms(call.op)) choose_algorithm(api, option, instr);
  if (option == LaneOption::RoundShift && is_signed_integer(dst.type)) instr.op = LaneOp::ShiftRightRounded;
  if (call.op == LaneOp::AddDequantizeRelu) instr.scalar = dequantization_scale(api);
  core().port.issue(instr);
}

void multiply_long(const LocalView& low, const LocalView& high, const LaneSource& src0,
                   const LaneSource& src1, int64_t count) {
  require_api("Mull", {low.type});
  const auto half_of = [&](LaneOp op, const LocalView& dst) {
    return lanewise_instr("Mull", op, dst, src0, src1, counted_layout(count));
  };
  const auto is_source = [&](const LocalView& dst) {
    return dst.offset == src0.view.offset || dst.offset == src1.view.offset;
  };
  if (is_source(low) && is_source(high)) {
    fail(FindingKind::Unsupported, "Mull with both results written over its sources is not modelled");
  }
  std::array halves{half_of(LaneOp::Mul, low), half_of(LaneOp::MulHigh, high)};
  check_apart("Mull", OperandBytes::in_lanes("dst0", halves[0].dst, halves[0].lanes),
              OperandBytes::in_lanes("dst1", halves[1].dst, halves[1].lanes));
  if (is_source(low)) std::swap(halves[0], halves[1]);
  for (const Lanewise& instr : halves) core().port.issue(instr);
}

}  // namespace aicsim::api
