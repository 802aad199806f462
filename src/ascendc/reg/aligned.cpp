// The bodies of the register calls that load and store at aligned addresses, and of LocalMemBar.
#include "ascendc/reg/halves.h"

namespace aicsim::api::reg {
namespace {

using AscendC::Reg::LoadDist;
using AscendC::Reg::MaskDist;
using AscendC::Reg::MemType;
using AscendC::Reg::StoreDist;

// How a load or store spreads its lanes.
struct Distribution {
  Shuffle shuffle = Shuffle::None;
  uint8_t width = 0;  // 0 stands for the element's.
  uint8_t alignment = kBlockBytes;
  uint8_t registers = 1;
};

// clang-format off
constexpr EnumArray<LoadDist, Distribution, 18> kLoadDistributions{{{
    {},                                                                          // NORM
    {Shuffle::First, 1, 1}, {Shuffle::First, 2, 2}, {Shuffle::First, 4, 4},      // BRC
    {Shuffle::Double, 1}, {Shuffle::Double, 2},                                  // US
    {Shuffle::Deinterleave, 1}, {Shuffle::Deinterleave, 2},                      // DS
    {Shuffle::Interleave, 1}, {Shuffle::Interleave, 2}, {Shuffle::Interleave, 4},  // UNPACK
    {Shuffle::SpreadByFour, 1},                                                  // UNPACK4
    {Shuffle::FirstBlock, 8},                                                    // BLK
    {Shuffle::LaneToBlock, 2, 16}, {Shuffle::LaneToBlock, 4},                    // E2B
    {Shuffle::Deinterleave, 1, 32, 2}, {Shuffle::Deinterleave, 2, 32, 2}, {Shuffle::Deinterleave, 4, 32, 2}}}};  // DINTLV

// A store that needs less than a block's alignment writes only its first element.
constexpr EnumArray<StoreDist, Distribution, 14> kStoreDistributions{{{
    {}, {Shuffle::None, 1}, {Shuffle::None, 2}, {Shuffle::None, 4},                      // NORM
    {Shuffle::None, 1, 1}, {Shuffle::None, 2, 2}, {Shuffle::None, 4, 4},                 // FIRST_ELEMENT
    {Shuffle::Deinterleave, 1}, {Shuffle::Deinterleave, 2}, {Shuffle::Deinterleave, 4},  // PACK
    {Shuffle::EveryFourth, 1},                                                           // PACK4
    {Shuffle::Interleave, 1, 32, 2}, {Shuffle::Interleave, 2, 32, 2}, {Shuffle::Interleave, 4, 32, 2}}}};  // INTLV
// clang-format on

// Fits a distribution to the call's registers. A split element is loaded and stored as two interleaved ones.
Distribution fitted(const Recorder& recorder, const Call& call, Distribution given, bool has_second,
                    Shuffle of_pair) {
  if (given.registers != (has_second ? 2 : 1)) {
    fail(FindingKind::InvalidArgument, "this distribution of {} takes {}", recorder.name(),
         has_second ? "one register" : "two registers");
  }
  if (call.dst.registers == 2) {
    if (call.choice != 0)
      fail(FindingKind::NotOnProduct, "{} takes only DIST_NORM with RegTraitNumTwo", recorder.name());
    return {of_pair, width_of(call.dst), kBlockBytes, 2};
  }
  if (given.width == 0) given.width = call.dst.bytes;
  return given;
}

RegOp strided_op(const Recorder& recorder, const Call& call, RegOpcode opcode) {
  if (call.dst.registers != 1)
    fail(FindingKind::NotOnProduct, "{} does not take RegTraitNumTwo with a stride", recorder.name());
  return {.opcode = opcode,
          .results = opcode == RegOpcode::LoadBlocks ? uint8_t{1} : uint8_t{0},
          .width = call.dst.bytes,
          .type = call.dst.type};
}

// The operation on one half of the lanes of a Gather or a Scatter, or on all of them. Bytes travel in 16-bit
// lanes, and of a split index only the low words count.
RegOp indexed_op(const Recorder& recorder, const Call& call, RegOpcode opcode, int half) {
  const uint8_t width = std::max<uint8_t>(call.dst.bytes, 2);
  const uint8_t index_bytes = width_of(call.src);
  const int lanes = kRegisterBytes / width;
  const bool fits = index_bytes == width || (width == sizeof(uint64_t) && index_bytes == sizeof(uint32_t));
  if (!fits || is_floating(call.src.type) || call.choice > width ||
      lanes * call.dst.registers * index_bytes > kRegisterBytes) {
    fail(FindingKind::NotOnProduct, "{} does not take {} indices for elements of {} bytes", recorder.name(),
         name_of(call.src.type), call.choice);
  }
  return {.opcode = opcode,
          .results = opcode == RegOpcode::Gather ? uint8_t{1} : uint8_t{0},
          .width = width,
          .type = call.dst.type,
          .slot = static_cast<uint8_t>(half * lanes),
          .element_bytes = call.choice,
          .index_bytes = index_bytes};
}

// Each element has an address of its own, so the call runs although its base breaks the manual's rule.
int32_t array_offset(const Recorder& recorder, const Call& call, const void* place) {
  const int32_t offset = recorder.offset_of(place, call.choice);
  if (offset % kBlockBytes != 0) expect_multiple(recorder.name(), "baseAddr", offset, kBlockBytes);
  return offset;
}

UbUses uses_of(MemType type) {
  constexpr EnumArray<MemType, UbUses, 6> kUses{{bit_of(UbUse::VectorStore), bit_of(UbUse::VectorLoad),
                                                 bit_of(UbUse::ScalarStore), bit_of(UbUse::ScalarLoad),
                                                 bit_of(UbUse::VectorStore) | bit_of(UbUse::VectorLoad),
                                                 bit_of(UbUse::ScalarStore) | bit_of(UbUse::ScalarLoad)}};
  return kUses[type];
}

// A barrier must involve the vector unit and a store, and takes either two single kinds or two ALLs.
bool is_barrier(MemType from, MemType to) {
  const UbUses both = uses_of(from) | uses_of(to);
  return (both & uses_of(MemType::VEC_ALL)) != 0 && (from >= MemType::VEC_ALL) == (to >= MemType::VEC_ALL) &&
         (both & (uses_of(MemType::VEC_STORE) | uses_of(MemType::SCALAR_STORE))) != 0;
}

}  // namespace

void load(Call call, Handle* dst, Handle* second, const void* place) {
  Recorder& recorder = begin_call(call);
  const Distribution how = fitted(recorder, call, kLoadDistributions[static_cast<LoadDist>(call.choice)],
                                  second != nullptr, Shuffle::Deinterleave);
  const RegValue first = recorder.add(
      {.opcode = RegOpcode::Load,
       .results = how.registers,
       .width = how.width,
       .type = call.dst.type,
       .shuffle = how.shuffle},
      {.variable = recorder.variable_of(dst), .address = recorder.offset_of(place, how.alignment)});
  recorder.write(dst, first);
  if (how.registers == 2) recorder.write(second != nullptr ? second : dst + 1, first + 1);
}

void store(Call call, void* place, const Handle* src, const Handle* second, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  const Distribution how = fitted(recorder, call, kStoreDistributions[static_cast<StoreDist>(call.choice)],
                                  second != nullptr, Shuffle::Interleave);
  const uint64_t unmasked = second != nullptr             ? 2 * kRegisterBytes
                            : how.alignment < kBlockBytes ? how.width
                                                          : 0;
  if (call.dst.registers == 2) second = src + 1;
  recorder.add({.opcode = RegOpcode::Store,
                .results = 0,
                .width = how.width,
                .type = call.dst.type,
                .shuffle = how.shuffle},
               {.variable = recorder.variable_of(src),
                .sources = {recorder.read(src), recorder.read(second)},
                .mask = unmasked == 0 ? recorder.read(mask) : kNoValue,
                .address = recorder.offset_of(place, how.alignment),
                .scalar = unmasked});
}

// A mask passes through a vector register here, so one of its two operations is glue.
void load_mask(Call call, Handle* dst, const void* place) {
  Recorder& recorder = begin_call(call);
  const auto dist = static_cast<MaskDist>(call.choice);
  require_that(dist != MaskDist::DIST_PACK, "only a store takes DIST_PACK");
  const uint8_t repeats = dist == MaskDist::DIST_US ? 2 : 1;
  const RegValue bits = recorder.add(
      {.opcode = RegOpcode::Load},
      {.variable = recorder.variable_of(dst), .address = recorder.offset_of(place, kBlockBytes / repeats)});
  recorder.write(dst, recorder.add({.opcode = RegOpcode::BitsToMask,
                                    .width = repeats,
                                    .is_glue = true,
                                    .bit_stride = dist == MaskDist::DIST_DS ? uint8_t{2} : uint8_t{1}},
                                   {.sources = {bits}}));
}

void store_mask(Call call, void* place, const Handle* src) {
  Recorder& recorder = begin_call(call);
  const auto dist = static_cast<MaskDist>(call.choice);
  require_that(dist == MaskDist::DIST_NORM || dist == MaskDist::DIST_PACK,
               "only a load takes DIST_US or DIST_DS");
  const uint8_t width = dist == MaskDist::DIST_PACK ? 2 : 1;
  const int size = kBlockBytes / width;
  const RegValue bits = recorder.add({.opcode = RegOpcode::MaskToBits, .width = width, .is_glue = true},
                                     {.sources = {recorder.read(src)}});
  recorder.add({.opcode = RegOpcode::Store, .results = 0}, {.variable = recorder.variable_of(src),
                                                            .sources = {bits},
                                                            .address = recorder.offset_of(place, size),
                                                            .scalar = static_cast<uint64_t>(size)});
}

void load_blocks(Call call, Handle* dst, const void* place, uint32_t stride, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  recorder.write(dst, recorder.add([&] { return strided_op(recorder, call, RegOpcode::LoadBlocks); },
                                   {.variable = recorder.variable_of(dst),
                                    .mask = recorder.read(mask),
                                    .address = recorder.offset_of(place, kBlockBytes),
                                    .scalar = uint64_t{stride} * kBlockBytes}));
}

void store_blocks(Call call, void* place, const Handle* src, uint32_t stride, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  recorder.add([&] { return strided_op(recorder, call, RegOpcode::StoreBlocks); },
               {.variable = recorder.variable_of(src),
                .sources = {recorder.read(src)},
                .mask = recorder.read(mask),
                .address = recorder.offset_of(place, kBlockBytes),
                .scalar = uint64_t{stride} * kBlockBytes});
}

void gather(Call call, Handle* dst, const void* place, const Handle* index, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  const bool takes_blocks = call.fn == Fn::GatherB;
  RegStep step{
      .variable = recorder.variable_of(dst),
      .sources = {recorder.read(index)},
      .address = takes_blocks ? recorder.offset_of(place, kBlockBytes) : array_offset(recorder, call, place)};
  if (call.dst.registers == 1) {
    step.mask = recorder.read(mask);
    const auto op = [&]() -> RegOp {
      if (!takes_blocks) return indexed_op(recorder, call, RegOpcode::Gather, 0);
      return {.opcode = RegOpcode::GatherBlocks,
              .width = kBlockBytes,
              .element_bytes = kBlockBytes,
              .index_bytes = sizeof(uint32_t)};
    };
    return recorder.write(dst, recorder.add(op, step));
  }
  if (takes_blocks) fail(FindingKind::NotOnProduct, "{} does not take RegTraitNumTwo", recorder.name());
  const Halves halves(recorder, call.dst);
  ValuePair results = halves.joined_mask(mask);
  for (int half = 0; half < 2; ++half) {
    step.mask = results.at(half);
    results.at(half) =
        recorder.add([&] { return indexed_op(recorder, call, RegOpcode::Gather, half); }, step);
  }
  halves.split(dst, call.dst, results);
}

void scatter(Call call, void* place, const Handle* src, const Handle* index, const Handle* mask) {
  Recorder& recorder = begin_call(call);
  const Halves halves(recorder, call.dst);
  const bool is_split = call.dst.registers == 2;
  const ValuePair values = is_split ? halves.joined(src, call.dst) : ValuePair{recorder.read(src)};
  const ValuePair masks = is_split ? halves.joined_mask(mask) : ValuePair{recorder.read(mask)};
  for (int half = 0; half < call.dst.registers; ++half) {
    recorder.add([&] { return indexed_op(recorder, call, RegOpcode::Scatter, half); },
                 {.variable = recorder.variable_of(src),
                  .sources = {values.at(half), recorder.read(index)},
                  .mask = masks.at(half),
                  .address = array_offset(recorder, call, place)});
  }
}

void order_memory(Call call) {
  Recorder& recorder = begin_call(call);
  const auto from = static_cast<MemType>(call.choice);
  const auto to = static_cast<MemType>(call.option);
  if (!is_barrier(from, to))
    fail(FindingKind::NotOnProduct, "{} does not take this pair of MemTypes", recorder.name());
  recorder.add({.opcode = RegOpcode::Barrier, .results = 0, .waits_for = uses_of(from), .holds = uses_of(to)},
               {});
}

}  // namespace aicsim::api::reg
