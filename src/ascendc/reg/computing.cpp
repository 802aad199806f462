// The bodies of the register calls that compute: arithmetic, conversions, comparisons and reductions.
#include "ascendc/core/registers.h"
#include "ascendc/reg/halves.h"
#include "ascendc/vector/rounding.h"

namespace aicsim::api::reg {
namespace {

constexpr Element kMaskElement = AscendC::Reg::MaskReg::kElement;

DType unsigned_of(int bytes) {
  return bytes == 1 ? DType::UInt8 : bytes == 2 ? DType::UInt16 : bytes == 4 ? DType::UInt32 : DType::UInt64;
}

// While bit 60 of CTRL is set, as it is at first, the register decides what saturates and a CastTrait does
// not.
void choose_saturation(const Call& call, RegOp& op) {
  const std::bitset<64>& control = registers().control.bits;
  const bool is_global = control[ControlRegister::kSaturationIsGlobal];
  const bool is_asked = (call.flags & kSaturates) != 0;
  if (op.type == op.result_type) {
    op.saturates_floats = op.type == DType::Half && saturates_floats();
    return;
  }
  op.saturates_floats = !is_floating(op.type) || (is_global ? saturates_floats() : is_asked);
  const bool narrows = is_floating(op.type) || bits_of(op.result_type) <= bits_of(op.type);
  op.wraps_integers = narrows && (is_global ? control[ControlRegister::kCastsWrap] : !is_asked);
}

void choose_layout(const Call& call, RegOp& op) {
  const uint32_t wide = std::max(bits_of(op.type), bits_of(op.result_type));
  const uint32_t narrow = std::min(bits_of(op.type), bits_of(op.result_type));
  const uint32_t per_lane = narrow < 8 ? 2 : 1;
  op.width = wide * per_lane / 8;
  require_that(op.width <= sizeof(uint64_t), "{} cannot convert {}", facts_of(call.fn).row,
               to_string(ApiTypes{op.type, op.result_type}));
  if (wide == narrow || std::max(call.dst.registers, call.src.registers) == 2) return;
  require_range(facts_of(call.fn).row, "the RegLayout", call.choice, 0, wide / narrow - 1);
  op.slot = call.choice;
}

RegOp lanewise_op(const Call& call, LaneOp lane_op) {
  using enum LaneOp;
  const bool is_bitwise = aicsim::facts_of(lane_op).is_bitwise;
  RegOp op{.opcode = RegOpcode::Lanewise,
           .type = is_bitwise ? unsigned_of(call.src.bytes) : call.src.type,
           .result_type = is_bitwise ? unsigned_of(call.src.bytes) : call.dst.type,
           .on_masks = call.dst.is_mask,
           .lane_op = lane_op,
           .has_scalar = facts_of(call.fn).has_scalar};
  const auto mode = static_cast<AscendC::RoundMode>(call.option);
  if (mode != AscendC::RoundMode::UNKNOWN) op.rounding = rounding_of(facts_of(call.fn).row, mode);
  const bool may_flush =
      lane_op == Div || (aicsim::facts_of(lane_op).cost == VectorCost::Transcendental && lane_op != ExpSub);
  op.flushes_subnormals = may_flush && is_floating(op.type) && (call.flags & kKeepsSubnormals) == 0;
  choose_layout(call, op);
  choose_saturation(call, op);
  return op;
}

// Keeps the old value in the lanes that the mask disables.
ValuePair merged(Recorder& recorder, Element element, ValuePair chosen, ValuePair old, RegValue mask) {
  for (int i = 0; i < element.registers; ++i) {
    chosen.at(i) =
        recorder.add({.opcode = RegOpcode::Select, .width = width_of(element), .on_masks = element.is_mask},
                     {.sources = {chosen.at(i), old.at(i)}, .mask = mask});
  }
  return chosen;
}

// A shift's distance has 16 bits, whatever its elements have.
uint64_t shift_distance(const Recorder& recorder, const Call& call, uint64_t scalar) {
  if (static_cast<int64_t>(scalar) < 0)
    expect_range(recorder.name(), "scalarValue", static_cast<int64_t>(scalar), 0, INT16_MAX);
  return std::min<uint64_t>(scalar, 8 * call.src.bytes + 1);
}

[[gnu::noinline]] void lanewise_in_general(Recorder& recorder, const Call& call, Handle* dst, const Handle* a,
                                           const Handle* b, uint64_t scalar, const Handle* mask) {
  const LaneOp lane_op = facts_of(call.fn).op;
  const auto op = [&] { return lanewise_op(call, lane_op); };
  const bool merges = (call.flags & kMerges) != 0;
  const Handle* addend = aicsim::facts_of(lane_op).inputs == LaneInputs::ABD ? dst : nullptr;
  const ValuePair old = merges ? recorder.read(dst, call.dst) : ValuePair{};
  const RegValue enabled = recorder.read(mask);
  if (merges && recorder.is_new_call() && call.dst.bytes != call.src.bytes)
    fail(FindingKind::NotOnProduct, "{} does not take MERGING", recorder.name());

  std::array<Handle, 2> result;
  if (merges && call.fn == Fn::Move) {
    recorder.write(result.data(), call.dst, recorder.read(a, call.src));
  } else if (call.dst.registers == 1 && call.src.registers == 1) {
    recorder.write(result.data(),
                   recorder.add(op, {.sources = {recorder.read(a), recorder.read(b), recorder.read(addend)},
                                     .mask = enabled,
                                     .scalar = scalar}));
  } else {
    require_that(width_of(call.dst) == width_of(call.src),
                 "the registers of {} hold different numbers of elements", recorder.name());
    const Halves halves(recorder, call.dst.registers == 2 ? call.dst : call.src);
    const std::array sources{halves.joined(a, call.src), halves.joined(b, call.src),
                             halves.joined(addend, call.dst)};
    ValuePair results = halves.joined_mask(mask);
    for (size_t i = 0; i < results.size(); ++i) {
      // The vendor's routine for Div takes both registers in one go, so the second operation is glue.
      const auto half = [&] {
        RegOp own = op();
        own.is_glue = i > 0 && lane_op == LaneOp::Div;
        return own;
      };
      results.at(i) = recorder.add(half, {.sources = {sources[0].at(i), sources[1].at(i), sources[2].at(i)},
                                          .mask = results.at(i),
                                          .scalar = scalar});
    }
    halves.split(result.data(), call.dst, results);
  }
  const ValuePair computed = recorder.read(result.data(), call.dst);
  recorder.write(dst, call.dst, merges ? merged(recorder, call.dst, computed, old, enabled) : computed);
}

}  // namespace

void lanewise(Call call, Handle* dst, const Handle* a, const Handle* b, uint64_t scalar, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  if (call.fn == Fn::ShiftLefts || call.fn == Fn::ShiftRights)
    scalar = shift_distance(recorder, call, scalar);
  if ((call.flags & kMerges) != 0 || call.dst.registers == 2 || call.src.registers == 2)
    return lanewise_in_general(recorder, call, dst, a, b, scalar, mask);
  const LaneOp lane_op = facts_of(call.fn).op;
  const Handle* addend = aicsim::facts_of(lane_op).inputs == LaneInputs::ABD ? dst : nullptr;
  recorder.write(dst, recorder.add([&] { return lanewise_op(call, lane_op); },
                                   {.sources = {recorder.read(a), recorder.read(b), recorder.read(addend)},
                                    .mask = recorder.read(mask),
                                    .scalar = scalar}));
}

// The chip's one instruction gives both halves, so the second operation is glue.
void multiply_long(Call call, Handle* low, Handle* high, const Handle* a, const Handle* b,
                   const Handle* mask) {
  Recorder& recorder = begin_call(call);
  const RegStep step{.sources = {recorder.read(a), recorder.read(b)}, .mask = recorder.read(mask)};
  recorder.write(low, recorder.add([&] { return lanewise_op(call, LaneOp::Mul); }, step));
  const auto high_half = [&] {
    RegOp op = lanewise_op(call, LaneOp::MulHigh);
    op.is_glue = true;
    return op;
  };
  recorder.write(high, recorder.add(high_half, step));
}

void add_with_carry(Call call, Handle* carry, Handle* dst, const Handle* a, const Handle* b,
                    const Handle* carry_in, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  const RegValue sum = recorder.add({.opcode = RegOpcode::Carry,
                                     .results = 2,
                                     .width = call.dst.bytes,
                                     .type = call.dst.type,
                                     .lane_op = facts_of(call.fn).op},
                                    {.sources = {recorder.read(a), recorder.read(b), recorder.read(carry_in)},
                                     .mask = recorder.read(mask)});
  recorder.write(dst, sum);
  recorder.write(carry, sum + 1);
}

void arange(Call call, Handle* dst, uint64_t scalar) {
  Recorder& recorder = begin_call(call);
  const auto op = [&] {
    RegOp index = lanewise_op(call, LaneOp::Index);
    index.opcode = RegOpcode::Index;
    return index;
  };
  const bool descends = call.choice == number_of(AscendC::Reg::IndexOrder::DECREASE_ORDER);
  ValuePair parts{};
  for (int i = 0; i < call.dst.registers; ++i) {
    RegValue& part = parts.at(descends ? call.dst.registers - 1 - i : i);
    part = recorder.add(op, {.scalar = scalar + i * kRegisterBytes / call.dst.bytes});
    if (descends) part = add_shuffle(recorder, Shuffle::Reverse, call.dst.bytes, {part}, false, true)[0];
  }
  call.dst.registers == 1 ? recorder.write(dst, parts[0])
                          : Halves(recorder, call.dst).split(dst, call.dst, parts);
}

void compare(Call call, Handle* dst, const Handle* a, const Handle* b, uint64_t scalar, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  const RegOp op{.opcode = RegOpcode::Compare,
                 .width = call.src.bytes,
                 .type = call.src.type,
                 .has_scalar = b == nullptr,
                 .comparison = static_cast<Comparison>(call.choice)};
  if (call.src.registers == 1) {
    return recorder.write(dst, recorder.add(op, {.sources = {recorder.read(a), recorder.read(b)},
                                                 .mask = recorder.read(mask),
                                                 .scalar = scalar}));
  }
  const Halves halves(recorder, call.src);
  const std::array sources{halves.joined(a, call.src), halves.joined(b, call.src)};
  ValuePair results = halves.joined_mask(mask);
  for (size_t i = 0; i < results.size(); ++i)
    results.at(i) = recorder.add(
        op, {.sources = {sources[0].at(i), sources[1].at(i)}, .mask = results.at(i), .scalar = scalar});
  halves.split(dst, kMaskElement, results);
}

void select(Call call, Handle* dst, const Handle* a, const Handle* b, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  const std::array sources{recorder.read(a, call.src), recorder.read(b, call.src)};
  recorder.write(dst, call.dst, merged(recorder, call.dst, sources[0], sources[1], recorder.read(mask)));
}

// The chip's one instruction also applies the mask, so that operation is glue.
void broadcast(Call call, Handle* dst, const Handle* src, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  const bool takes_last = call.choice == number_of(AscendC::Reg::HighLowPart::HIGHEST);
  const ValuePair old = (call.flags & kMerges) != 0 ? recorder.read(dst, call.dst) : ValuePair{};
  const ValuePair sources = recorder.read(src, call.src);
  const RegValue enabled = recorder.read(mask);
  const uint8_t width = width_of(call.dst);
  for (int i = 0; i < call.dst.registers; ++i) {
    const RegValue spread = recorder.add({.opcode = RegOpcode::Shuffle,
                                          .width = width,
                                          .shuffle = takes_last ? Shuffle::Last : Shuffle::First},
                                         {.sources = {sources.at(i)}});
    recorder.write(dst + i, recorder.add({.opcode = RegOpcode::Select, .width = width, .is_glue = true},
                                         {.sources = {spread, old.at(i)}, .mask = enabled}));
  }
}

void reduce(Call call, Handle* dst, const Handle* src, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  const auto op = [&] {
    const auto reduction = static_cast<ReduceOp>(call.choice);
    const DType type = call.src.type;
    const bool widens = reduction == ReduceOp::Sum && (type == DType::Int16 || type == DType::UInt16);
    const DType result = !widens ? type : type == DType::Int16 ? DType::Int32 : DType::UInt32;
    if ((call.flags & kMerges) != 0)
      fail(FindingKind::NotOnProduct, "{} does not take MERGING", recorder.name());
    if ((call.dst.type != result && call.dst.type != type) || call.dst.registers != call.src.registers ||
        call.src.bytes == 1 || (call.src.registers == 2 && call.fn != Fn::Reduce)) {
      fail(FindingKind::NotOnProduct, "{} does not take {} in these registers", recorder.name(),
           to_string(ApiTypes{type, call.dst.type}));
    }
    RegOp made{.opcode = RegOpcode::Reduce,
               .results = call.dst.registers,
               .width = width_of(call.src),
               .type = type,
               .result_type = result,
               .reduction = reduction,
               .group = call.fn == Fn::Reduce            ? ReduceGroup::Repeat
                        : call.fn == Fn::ReduceDataBlock ? ReduceGroup::Block
                                                         : ReduceGroup::Pair};
    choose_saturation(call, made);
    return made;
  };
  const ValuePair source = recorder.read(src, call.src);
  const RegValue first = recorder.add(op, {.sources = {source[0], source[1]}, .mask = recorder.read(mask)});
  recorder.write(dst, call.dst, {first, first + 1});
}

void histogram(Call call, Handle* dst, const Handle* src, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  recorder.write(
      dst, recorder.add(
               {.opcode = RegOpcode::Histogram,
                .type = call.src.type,
                .slot = call.choice,
                .is_cumulative = call.option == number_of(AscendC::Reg::HistogramsType::ACCUMULATE)},
               {.sources = {recorder.read(src), kNoValue, recorder.read(dst)}, .mask = recorder.read(mask)}));
}

}  // namespace aicsim::api::reg
