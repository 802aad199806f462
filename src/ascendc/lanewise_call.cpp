#include "ascendc/lanewise_call.h"

#include "aicsim/duplicate.h"
#include "ascendc/control.h"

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

}  // namespace

[[gnu::flatten]] Lanewise lanewise_instr(std::string_view api, LaneOp op, const LocalView& dst,
                                         const LaneSource& src0, const LaneSource& src1,
                                         const LaneLayout& layout) {
  const int32_t width =
      lanes_per_repeat(bits_of(dst.type) > bits_of(src0.view.type) ? dst.type : src0.view.type);
  const auto operand = [&](std::string_view name, const LocalView& tensor, LaneStrides strides) {
    if (layout.lanes.form == LaneRequest::Form::Count) {
      return vector_operand(api, name, tensor, 1, dense_repeat_stride(tensor.type, width));
    }
    return vector_operand(api, name, tensor, strides.block, strides.repeat);
  };
  Lanewise instr{.lanes = resolve_lanes(api, layout.lanes, width),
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
      case SourceKind::Immediate: instr.scalar = source.bits; break;
      case SourceKind::None: break;
    }
  };
  const bool has_two_tensors = instr.kinds[1] == SourceKind::Vector || instr.kinds[1] == SourceKind::Element;
  add_source(0, has_two_tensors ? "src0" : "src", src0, layout.src0);
  add_source(1, "src1", src1, layout.src1);
  return instr;
}

void copy_lanes(const LocalView& dst, const LaneSource& src, const LaneLayout& layout) {
  constexpr int64_t kLongestRepeatStride = 4095;
  const bool counts = layout.lanes.form == LaneRequest::Form::Count;
  require_api(counts ? "Copy.count" : "Copy", {dst.type});
  require_range("Copy", "dstRepeatSize", layout.dst.repeat, 0, kLongestRepeatStride);
  require_range("Copy", "srcRepeatSize", layout.src0.repeat, 0, kLongestRepeatStride);
  Lanewise instr = lanewise_instr("Copy", LaneOp::Move, dst, src, {}, layout);
  if (counts || !core().state<VectorMask>().counting || instr.lanes.repeats == 0)
    return core().port.issue(instr);

  // In counter mode, Copy alone still heeds repeatTime, and the count is the length of each repeat.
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
