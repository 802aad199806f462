// The bodies of the register calls that move lanes about, and of those that make masks.
#include <utility>

#include "ascendc/core/registers.h"
#include "ascendc/reg/halves.h"

namespace aicsim::api::reg {
namespace {

bool takes_high_part(const Call& call) {
  return call.choice == number_of(AscendC::Reg::HighLowPart::HIGHEST);
}

void require_twice_as_wide(const Recorder& recorder, const Call& call, Element wide, Element narrow) {
  if (wide.is_mask || !recorder.is_new_call()) return;
  if (wide.bytes != 2 * narrow.bytes || narrow.registers != 1) {
    fail(FindingKind::NotOnProduct, "{} takes elements of which one is twice as wide as the other, not {}",
         recorder.name(), to_string(ApiTypes{call.src.type, call.dst.type}));
  }
  if (wide.registers == 2 && takes_high_part(call))
    fail(FindingKind::NotOnProduct, "{} takes only LOWEST with RegTraitNumTwo", recorder.name());
}

// A mask sets only the first bit of each lane.
ByteSet first_lanes_of(int64_t count, int width) {
  return ByteSet::first(static_cast<int>(std::min<int64_t>(count * width, kRegisterBytes))) &
         ByteSet::in_each_lane(width, 0, 1);
}

ByteSet pattern_of(AscendC::Reg::MaskPattern pattern, int width) {
  using enum AscendC::Reg::MaskPattern;
  const int lanes = kRegisterBytes / width;
  if (pattern == M3 || pattern == M4) {
    ByteSet multiples;
    for (int lane = 0; lane < lanes; lane += pattern == M3 ? 3 : 4) multiples.add(lane * width);
    return multiples;
  }
  const std::array counts{lanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, lanes / 2, lanes / 4, 0, 0};
  return first_lanes_of(counts.at(static_cast<size_t>(pattern)), width);
}

}  // namespace

void interleave(Call call, Handle* first, Handle* second, const Handle* a, const Handle* b) {
  Recorder& recorder = begin_call(call);
  demand_that(first != second, "the two results of {} must be different registers", recorder.name());
  const std::array sources{recorder.read(a, call.src), recorder.read(b, call.src)};
  for (int i = 0; i < call.dst.registers; ++i) {
    const ValuePair results =
        add_shuffle(recorder, call.fn == Fn::Interleave ? Shuffle::Interleave : Shuffle::Deinterleave,
                    width_of(call.dst), {sources[0].at(i), sources[1].at(i)}, call.dst.is_mask, false);
    recorder.write(first + i, results[0]);
    recorder.write(second + i, results[1]);
  }
}

void pack(Call call, Handle* dst, const Handle* src) {
  Recorder& recorder = begin_call(call);
  require_twice_as_wide(recorder, call, call.src, call.dst);
  const RegValue source = recorder.read(src);
  if (call.src.registers == 2) {
    return recorder.write(dst,
                          add_shuffle(recorder, Shuffle::None, call.dst.bytes, {source}, false, false)[0]);
  }
  const ValuePair sources = takes_high_part(call) ? ValuePair{kNoValue, source} : ValuePair{source};
  recorder.write(
      dst, add_shuffle(recorder, Shuffle::Deinterleave, call.dst.bytes, sources, call.dst.is_mask, false)[0]);
}

void unpack(Call call, Handle* dst, const Handle* src) {
  Recorder& recorder = begin_call(call);
  require_twice_as_wide(recorder, call, call.dst, call.src);
  ValuePair wide = add_shuffle(recorder, Shuffle::Interleave, call.src.bytes, {recorder.read(src)},
                               call.src.is_mask, false);
  if (takes_high_part(call)) wide[0] = wide[1];
  const DType signed_result = call.dst.bytes == 2   ? DType::Int16
                              : call.dst.bytes == 4 ? DType::Int32
                                                    : DType::Int64;
  for (int i = 0; is_signed_integer(call.src.type) && i < call.dst.registers; ++i) {
    wide.at(i) = recorder.add({.opcode = RegOpcode::Lanewise,
                               .width = call.dst.bytes,
                               .type = call.src.type,
                               .result_type = signed_result,
                               .is_glue = true,
                               .lane_op = LaneOp::Convert},
                              {.sources = {wide.at(i)}});
  }
  call.dst.registers == 1 ? recorder.write(dst, wide[0])
                          : Halves(recorder, call.dst).split(dst, call.dst, wide);
}

void permute(Call call, Handle* dst, const Handle* src, const Handle* index) {
  Recorder& recorder = begin_call(call);
  if (call.dst.bytes != call.src.bytes || call.dst.bytes > sizeof(uint32_t) || call.dst.registers != 1)
    fail(FindingKind::NotOnProduct, "{} takes elements of up to 32 bits, and indices of their width",
         recorder.name());
  recorder.write(dst,
                 recorder.add({.opcode = RegOpcode::Permute, .width = call.dst.bytes, .type = call.dst.type},
                              {.sources = {recorder.read(src), recorder.read(index)}}));
}

void squeeze(Call call, Handle* dst, const Handle* src, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  if (call.dst.registers != 1)
    fail(FindingKind::NotOnProduct, "{} does not take RegTraitNumTwo", recorder.name());
  const RegValue packed = recorder.add(
      {.opcode = RegOpcode::Squeeze, .results = 2, .width = call.dst.bytes, .type = call.dst.type},
      {.sources = {recorder.read(src)}, .mask = recorder.read(mask)});
  recorder.write(dst, packed);
  if (call.choice != number_of(AscendC::Reg::GatherMaskMode::STORE_REG)) return;
  if (std::exchange(recorder.streams.squeezed, packed + 1) != kNoValue) {
    warn_of_rule("two calls of Reg::Squeeze with STORE_REG follow each other",
                 "asks for a StoreUnAlign after each", "store the first result before squeezing again");
  }
}

void count_lanes(Call call, Handle* dst, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  if (call.dst.registers != 1)
    fail(FindingKind::NotOnProduct, "{} does not take RegTraitNumTwo", recorder.name());
  recorder.write(
      dst, recorder.add({.opcode = RegOpcode::CountLanes, .width = call.dst.bytes, .type = call.dst.type},
                        {.mask = recorder.read(mask)}));
}

Handle create_mask(Call call) {
  Recorder& recorder = begin_call(call);
  return recorder.handle_of(
      recorder.add_mask(pattern_of(static_cast<AscendC::Reg::MaskPattern>(call.choice), width_of(call.dst))));
}

Handle update_mask(Call call, uint32_t* left) {
  Recorder& recorder = begin_call(call);
  const int width = width_of(call.dst);
  const auto count = std::min(*left, static_cast<uint32_t>(divide(kRegisterBytes, width)));
  *left -= count;
  return recorder.handle_of(recorder.add_mask(first_lanes_of(count, width)));
}

Handle move_mask(Call call) {
  Recorder& recorder = begin_call(call);
  const VectorMask& set = registers().mask;
  if (set.is_inherited) warn_never_set(recorder.name(), "the mask", "SetVectorMask");
  const int width = call.dst.bytes;
  require_range(recorder.name(), "the size of T", width, 2, 4);
  ByteSet bits;
  for (int lane = 0; lane * width < kRegisterBytes; ++lane) {
    if (set.bits[lane]) bits.add(lane * width, width);
  }
  return recorder.handle_of(recorder.add_mask(bits));
}

void mask_from_vector(Call call, Handle* dst, const Handle* src) {
  Recorder& recorder = begin_call(call);
  const uint8_t width = call.src.bytes;
  require_range(recorder.name(), "the size of T", width, 2, 4);
  const int part = kRegisterBytes / 8 / width;
  require_range(recorder.name(), "offset", call.choice, 0, kRegisterBytes / part - 1);
  recorder.write(dst, recorder.add({.opcode = RegOpcode::BitsToMask,
                                    .width = width,
                                    .slot = static_cast<uint8_t>(call.choice * part)},
                                   {.sources = {recorder.read(src)}}));
}

}  // namespace aicsim::api::reg
