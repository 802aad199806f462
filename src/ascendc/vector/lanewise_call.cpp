#include "ascendc/vector/lanewise_call.h"

#include "aicsim/vector/duplicate.h"
#include "ascendc/vector/operand_overlap.h"

namespace aicsim::api {
namespace {

SourceKind kind_of(const LaneSource& source) {
  switch (source.kind) {
    case LaneSource::Kind::Tensor: return SourceKind::Vector;
    case LaneSource::Kind::FirstElement: return SourceKind::Element;
    case LaneSource::Kind::Scalar: return SourceKind::Immediate;
    default: return SourceKind::None;
  }
}

// Returns the lanes of a count form with isSetMask = false. Most products then follow the mask register, but
// some use the count all the same.
Lanes preset_count_lanes(std::string_view api, LaneOp op, const LaneRequest& request, int32_t width) {
  const bool shifts = op == LaneOp::ShiftLeft || op == LaneOp::ShiftRight;
  const Features& features = core().product.features;
  if (!features.count_overrides_mask && !(shifts && features.shift_count_overrides_mask))
    return resolve_lanes(api, request, width);
  const VectorMask& mask = registers().mask;
  if (mask.counting && mask.bits != LaneMask(request.count)) {
    warn(FindingKind::InvalidArgument,
         fmt::format(
             "on {}, the count form of {} ignores isSetMask = false, so it takes its count of {} and not "
             "that of SetVectorMask",
             core().product.name, api, request.count),
         "pass the real count");
  }
  require_range(api, "count", request.count, 0, UINT32_MAX);
  return Lanes::counted(request.count, width);
}

// Warns of a call in which a repeat reads an earlier repeat's result. The vendor's manual allows that only
// through src1, and only for some types.
void check_accumulation(std::string_view api, const Lanewise& instr, size_t source) {
  using enum LaneOp;
  if (std::ranges::count(std::array{Add, Sub, Mul, Max, Min, AddRelu, SubRelu}, instr.op) == 0) return;
  const DType type = instr.dst.type;
  if (source == 1 && (type == DType::Half || type == DType::Float || type == DType::Int32)) return;
  warn(FindingKind::InvalidArgument,
       fmt::format("{} accumulates from repeat to repeat, which the manual allows only through src1, and for "
                   "half, float or int32_t",
                   api),
       "pass the accumulator as the second tensor, or make one call for each repeat");
}

// Warns of overlaps between dst and a source that is one element, has another width, or has a repeat stride
// of 0. The operand checker in analysis/ reports overlaps of ordinary sources.
void check_unusual_source(std::string_view api, const Lanewise& instr, size_t source, std::string_view name) {
  const VectorOperand& operand = instr.src.at(source);
  const auto dst = OperandBytes::in_lanes("dst", instr.dst, instr.lanes);
  if (instr.kinds.at(source) == SourceKind::Element) {
    if (instr.op == LaneOp::Move) return;  // Duplicate may spread an element over its own tensor.
    return check_apart(api, dst, OperandBytes::runs(name, operand.address, {bytes_of(operand.type)}));
  }
  const auto src = OperandBytes::in_lanes(name, operand, instr.lanes);
  const bool is_resized = bits_of(operand.type) != bits_of(instr.dst.type);
  if (is_resized && instr.reads_dst()) return check_apart(api, dst, src);
  const InPlaceFault fault = in_place_fault(dst, src);
  if (fault == InPlaceFault::PartialOverlap && is_resized) warn_of_overlap(api, fault, dst.name, name);
  if (fault == InPlaceFault::FeedsLaterRepeat && (dst.stride == Bytes{} || src.stride == Bytes{}))
    check_accumulation(api, instr, source);
}

}  // namespace

Lanewise lanewise_instr(std::string_view api, LaneOp op, const LocalView& dst, const LaneSource& src0,
                        const LaneSource& src1, const LaneLayout& layout) {
  const int32_t width =
      lanes_per_repeat(bits_of(dst.type) > bits_of(src0.view.type) ? dst.type : src0.view.type);
  const auto operand = [&](std::string_view name, const LocalView& tensor, LaneStrides strides) {
    if (layout.lanes.form == LaneRequest::Form::Count) {
      return vector_operand(api, name, tensor, 1, dense_repeat_stride(tensor.type, width));
    }
    return vector_operand(api, name, tensor, strides.block, strides.repeat);
  };
  const bool counts = layout.lanes.form == LaneRequest::Form::Count;
  Lanewise instr{.lanes = counts && !layout.lanes.sets_mask ? preset_count_lanes(api, op, layout.lanes, width)
                                                            : resolve_lanes(api, layout.lanes, width),
                 .dst = operand("dst", dst, layout.dst),
                 .kinds = {kind_of(src0), kind_of(src1)},
                 .op = op,
                 .saturates_floats = saturates_floats()};
  const auto add_source = [&](size_t i, std::string_view name, const LaneSource& source,
                              LaneStrides strides) {
    const LocalView& view = source.view;
    instr.src.at(i).type = view.type;
    switch (instr.kinds.at(i)) {
      case SourceKind::Vector: instr.src.at(i) = operand(name, view, strides); break;
      case SourceKind::Element:
        instr.src.at(i).address = ub_address(api, name, view, {bytes_of(view.type)});
        break;
      case SourceKind::Immediate: instr.scalar = source.bits; return;
      case SourceKind::None: return;
    }
    if (instr.kinds.at(i) == SourceKind::Element || view.type != dst.type ||
        (!counts && (strides.repeat == 0 || layout.dst.repeat == 0))) {
      check_unusual_source(api, instr, i, name);
    }
  };
  const bool has_two_tensors = instr.kinds[1] == SourceKind::Vector || instr.kinds[1] == SourceKind::Element;
  add_source(0, has_two_tensors ? "src0" : "src", src0, layout.src0);
  add_source(1, "src1", src1, layout.src1);
  if (layout.dst.block == 0 && api != "Copy") check_block_stride(api, instr.dst, instr.lanes);
  check_vector_call(api, instr.lanes.repeats, !counts);
  return instr;
}

void copy_lanes(const LocalView& dst, const LaneSource& src, const LaneLayout& layout) {
  constexpr int64_t kLongestRepeatStride = 4095;
  const bool counts = layout.lanes.form == LaneRequest::Form::Count;
  require_api(counts ? ApiRow("Copy.count") : ApiRow("Copy"), {dst.type});
  require_range("Copy", "dstRepeatSize", layout.dst.repeat, 0, kLongestRepeatStride);
  require_range("Copy", "srcRepeatSize", layout.src0.repeat, 0, kLongestRepeatStride);
  Lanewise instr = lanewise_instr("Copy", LaneOp::Move, dst, src, {}, layout);
  if (counts || !registers().mask.counting || instr.lanes.repeats == 0) return core().port.issue(instr);

  // In counter mode, Copy is the only call that still obeys repeatTime. The count is each repeat's length.
  const Lanes row = instr.lanes;
  if (row.repeats == 1) {
    instr.lanes = Lanes::masked(row.mask_of(0), row.width, layout.lanes.repeats);
    return core().port.issue(instr);
  }
  for (int64_t repeat = 0; repeat < layout.lanes.repeats; ++repeat) {
    Lanewise piece = instr;
    for (VectorOperand* operand : {&piece.dst, piece.src.data()}) {
      operand->address = operand->address + operand->repeat_stride * repeat;
      operand->repeat_stride = operand->block_stride * (kRepeatBytes / kBlockBytes);
    }
    core().port.issue(piece);
  }
}

}  // namespace aicsim::api
