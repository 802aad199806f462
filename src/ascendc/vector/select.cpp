// The bodies of Compare, Compares and Select, and of the calls that move the compare mask register.
#include "aicsim/vector/select.h"

#include "ascendc/vector/operand_overlap.h"
#include "ascendc/vector/vector_call.h"
#include "isa/special_registers.h"

namespace aicsim::api {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;

bool is_tensor(const LaneSource& source) { return source.kind == LaneSource::Kind::Tensor; }

// The rows of configs/apis that say what a comparison takes.
struct ComparisonRows {
  ApiRow call;
  ApiRow masked;      // The types for the forms with a mask.
  ApiRow dst;         // The types of the result.
  ApiRow inequality;  // The types for every mode but EQ.
};
constexpr ComparisonRows kCompareRows{"Compare", "Compare.masked", "Compare.dst", "Compare.inequality"};
constexpr ComparisonRows kComparesRows{"Compares", "Compares.masked", "Compares.dst", "Compares.inequality"};

// Returns the element type of the source that is a tensor. It fails if both are scalars.
DType vector_type(std::string_view api, const SourcePair& sources) {
  if (is_tensor(sources.src0)) return sources.src0.view.type;
  if (is_tensor(sources.src1)) return sources.src1.view.type;
  fail(FindingKind::InvalidArgument, "src0 and src1 of {} are both scalars", api);
}

VectorOrScalar lane_source(std::string_view api, const SourcePair& sources, int side, DType type,
                           LaneStrides strides) {
  const LaneSource& source = side == 0 ? sources.src0 : sources.src1;
  const std::string_view operand = side == 0 ? "src0" : "src1";
  if (source.kind == LaneSource::Kind::None) return ElementSource{kCompareMask.address};
  if (!is_tensor(source)) {
    const Rounding rounding = is_floating(type) ? Rounding::NearestEven : Rounding::Trunc;
    return ImmediateSource{convert_bits(type, source.view.type, source.bits, rounding)};
  }
  require_that(source.view.type == type, "{} of {} holds {}, but the other operands hold {}", operand, api,
               name_of(source.view.type), name_of(type));
  if (is_tensor(sources.src0) && is_tensor(sources.src1) && side == sources.scalar_tensor) {
    return ElementSource{ub_address(api, operand, source.view, {bytes_of(type)})};
  }
  return vector_operand(api, operand, source.view, strides.block, strides.repeat);
}

// If a call takes its scalar first or from a tensor, checks that the product has that form, `flexible_form`.
void check_scalar_place(ApiRow flexible_form, const SourcePair& sources) {
  if (is_tensor(sources.src0) && !is_tensor(sources.src1)) return;
  require_api(flexible_form);
  require_range(flexible_form.call(), "scalarTensorIndex", sources.scalar_tensor, 0, 1);
}

// The manual says that a last, partial repeat is left out. A shipped operator for the 950 needs it compared.
Lanes counted_lanes(std::string_view api, int64_t count, int32_t width) {
  const int64_t rest = count % width;
  const bool compares_rest = core().product.features.vector_registers;
  if (rest != 0) {
    warn(FindingKind::InvalidArgument,
         fmt::format("{} compares whole repeats of {} elements, so {} the last {} of its {}", api, width,
                     compares_rest ? "the manual promises no result for" : "it leaves out", rest, count),
         fmt::format("round count up to {}", round_up(count, width)));
  }
  return Lanes::counted(compares_rest ? count : count - rest, width);
}

Lanes compared_lanes(std::string_view api, const LaneRequest& request, DType type) {
  const int32_t width = lanes_per_repeat(type);
  if (request.form == LaneRequest::Form::Count) return counted_lanes(api, request.count, width);
  if (core().product.features.compare_obeys_mask) return resolve_lanes(api, request, width);
  return Lanes::counted(demand_field(api, "repeatTime", request.repeats, UINT8_MAX) * width, width);
}

Comparison comparison_of(std::string_view api, CMPMODE mode) {
  require_range(api, "cmpMode", static_cast<int>(mode), 0, static_cast<int>(CMPMODE::NE));
  return static_cast<Comparison>(mode);
}

void check_comparison(const ComparisonRows& rows, const LocalView& dst, DType type, CMPMODE mode,
                      const LaneRequest& request) {
  require_api(rows.call, {type});
  if (request.form != LaneRequest::Form::Count) require_api(rows.masked, {type});
  require_api(rows.dst, {dst.type});
  if (mode != CMPMODE::EQ) require_api(rows.inequality, {type});
}

using OverlapRule = void (*)(std::string_view, const OperandBytes&, const OperandBytes&);

// Checks a source for overlap. A vector must obey `rule`, and a scalar element must lie outside dst.
void check_source(std::string_view api, OverlapRule rule, const OperandBytes& dst, std::string_view name,
                  const VectorOrScalar& source, const Lanes& lanes) {
  if (const auto* vector = std::get_if<VectorOperand>(&source)) {
    rule(api, dst, OperandBytes::in_lanes(name, *vector, lanes));
  } else if (const auto* element = std::get_if<ElementSource>(&source)) {
    check_apart(api, dst, OperandBytes::runs(name, element->address, {kRepeatBytes / lanes.width}));
  }
}

// Issues a comparison. Its masked forms allow no overlap with dst, and its count form may work in place.
void issue_compare(std::string_view api, const CompareLanes& instr, const LaneRequest& request) {
  const bool is_masked = request.form != LaneRequest::Form::Count;
  const Bytes bits{instr.lanes.width / 8};
  const auto dst = OperandBytes::runs("dst", instr.dst, bits, instr.lanes.repeats, bits);
  const OverlapRule rule = is_masked ? check_apart : check_in_place;
  check_source(api, rule, dst, "src0", instr.left, instr.lanes);
  check_source(api, rule, dst, "src1", instr.right, instr.lanes);
  check_vector_call(api, instr.lanes.repeats, is_masked);
  core().port.issue(instr);
}

CompareLanes compare_tensors(Address dst, const LocalView& src0, const LocalView& src1, CMPMODE mode,
                             const Lanes& lanes, const AscendC::BinaryRepeatParams& strides) {
  constexpr std::string_view kApi = "Compare";
  return {comparison_of(kApi, mode),
          src0.type,
          dst,
          vector_operand(kApi, "src0", src0, strides.src0BlkStride, strides.src0RepStride),
          vector_operand(kApi, "src1", src1, strides.src1BlkStride, strides.src1RepStride),
          lanes};
}

void issue_select(const SelectLanes& instr, const LaneRequest& request) {
  constexpr std::string_view kApi = "Select";
  const Lanes& lanes = instr.lanes;
  const auto dst = OperandBytes::in_lanes("dst", instr.dst, lanes);
  check_source(kApi, check_in_place, dst, "src0", instr.if_set, lanes);
  check_source(kApi, check_in_place, dst, "src1", instr.if_clear, lanes);
  check_block_stride(kApi, instr.dst, lanes);
  if (lanes.repeats == 0) {
    check_empty_call(kApi);
  } else {
    check_apart(kApi, dst, OperandBytes::runs("selMask", instr.selector, instr.selector_bytes()));
  }
  if (instr.use != SelectorUse::Repeated) check_reserved_ub(kApi);
  const Product& product = core().product;
  if (!request.sets_mask && product.features.maskless_select_uses_reserved_ub)
    check_end_of_ub(kApi, product.memory.ub_reserved);
  core().port.issue(instr);
}

}  // namespace

void compare(const LocalView& dst, const LocalView& src0, const LocalView& src1, CMPMODE mode,
             const LaneRequest& request, const AscendC::BinaryRepeatParams& strides) {
  constexpr std::string_view kApi = "Compare";
  check_comparison(kCompareRows, dst, src0.type, mode, request);
  const Lanes lanes = compared_lanes(kApi, request, src0.type);
  issue_compare(kApi, compare_tensors(ub_address(kApi, "dst", dst), src0, src1, mode, lanes, strides),
                request);
}

void PendingComparison::assign_to(const LaneSource& dst) const {
  require_api("Compare.operator");
  compare(dst.view, src0, src1, mode, LaneRequest::counted(src0.bytes / bytes_of(src0.type)));
}

void compare_scalar(const char* api, const LocalView& dst, const SourcePair& sources, CMPMODE mode,
                    const LaneRequest& request, const AscendC::UnaryRepeatParams& strides) {
  const DType type = vector_type(api, sources);
  check_comparison(kComparesRows, dst, type, mode, request);
  check_scalar_place("Compares.flexible_scalar", sources);
  const LaneStrides steps{strides.srcBlkStride, strides.srcRepStride};
  issue_compare(
      api,
      {comparison_of(api, mode), type, ub_address(api, "dst", dst), lane_source(api, sources, 0, type, steps),
       lane_source(api, sources, 1, type, steps), compared_lanes(api, request, type)},
      request);
}

void compare_into_register(const LocalView& src0, const LocalView& src1, CMPMODE mode,
                           const LaneRequest& request, const AscendC::BinaryRepeatParams& strides) {
  require_api("Compare.into_register", {src0.type});
  const Lanes lanes = resolve_lanes("Compare", request, lanes_per_repeat(src0.type));
  require_that(lanes.repeats <= 1, "Compare into the register takes one repeat, but the mask counts {}",
               lanes.repeats);
  issue_compare("Compare", compare_tensors(kCompareMask.address, src0, src1, mode, lanes, strides), request);
}

void get_compare_mask(const LocalView& dst) {
  require_api("GetCmpMask");
  core().port.issue(
      MoveCompareMask{ub_address("GetCmpMask", "dst", dst, kCompareMask.size), kCompareMask.address});
}

void set_compare_mask(const LocalView& src) {
  require_api("SetCmpMask");
  core().port.issue(
      MoveCompareMask{kCompareMask.address, ub_address("SetCmpMask", "src", src, kCompareMask.size)});
}

void select(const LocalView& dst, const LocalView* selector, const SourcePair& sources, SELMODE mode,
            const LaneRequest& request, const AscendC::BinaryRepeatParams& strides) {
  constexpr std::string_view kApi = "Select";
  require_api(kApi, {dst.type});
  if (request.form != LaneRequest::Form::Count) require_api("Select.masked", {dst.type});
  require_range(kApi, "selMode", static_cast<int>(mode), 0,
                static_cast<int>(SELMODE::VSEL_TENSOR_TENSOR_MODE));
  if (selector != nullptr) require_api("Select.selMask", {selector->type});
  if (mode != SELMODE::VSEL_CMPMASK_SPR) require_api("Select.modes_1_and_2");
  SourcePair placed = sources;
  if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
    vector_type(kApi, sources);
    check_scalar_place("Select.flexible_scalar", sources);
  } else if (is_tensor(sources.src0) && is_tensor(sources.src1)) {
    placed.scalar_tensor = -1;
  } else {
    fail(FindingKind::InvalidArgument, "Select takes a scalar only with selMode VSEL_TENSOR_SCALAR_MODE");
  }
  SelectorUse use = selector != nullptr ? SelectorUse::Consumed : SelectorUse::Indirect;
  if (mode == SELMODE::VSEL_CMPMASK_SPR) use = SelectorUse::Repeated;
  issue_select({vector_operand(kApi, "dst", dst, strides.dstBlkStride, strides.dstRepStride),
                lane_source(kApi, placed, 0, dst.type, {strides.src0BlkStride, strides.src0RepStride}),
                lane_source(kApi, placed, 1, dst.type, {strides.src1BlkStride, strides.src1RepStride}),
                selector != nullptr ? ub_address(kApi, "selMask", *selector) : kCompareMask.address, use,
                resolve_lanes(kApi, request, lanes_per_repeat(dst.type))},
               request);
}

}  // namespace aicsim::api
