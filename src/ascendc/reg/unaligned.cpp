// The bodies of the unaligned loads and stores, and of the calls on the AR register.
//
// The chip moves only whole 32-byte blocks, and keeps the block that two accesses share in a buffer. A tape
// moves each access's bytes at once instead. That gives the same result as long as a buffer's calls follow
// each other as they must, which is what this file checks. The order of a buffered block against other
// accesses is checked in analysis/rules/local_order_checker.cpp.
#include <utility>

#include "aicsim/debug/debug.h"
#include "ascendc/reg/halves.h"
#include "ascendc/vector/vector_results.h"

namespace aicsim::api::reg {
namespace {

using Tail = StoreStreams::Tail;

void report_tail(Severity severity, const Tail& tail, std::string_view fate) {
  core().port.act_for(tail.site);
  core().port.report(
      {.severity = severity,
       .kind = FindingKind::InvalidArgument,
       .message =
           fmt::format("this unaligned store holds back the bytes of its last, partial block, and {}", fate),
       .fix = "call StoreUnAlignPost with the address at which the stores end"});
  core().port.act_for(std::nullopt);
}

// Removes and returns what a buffer holds back.
std::optional<Tail> take_tail(StoreStreams& streams, const UnalignedHandle* buffer) {
  const auto found = std::ranges::find(streams.tails, buffer, &Tail::buffer);
  if (found == streams.tails.end()) return std::nullopt;
  const Tail tail = *found;
  streams.tails.erase(found);
  return tail;
}

void add_unaligned_store(Recorder& recorder, const Call& call, int32_t address, const Handle* src,
                         int64_t bytes) {
  ValuePair values = recorder.read(src, call.dst);
  if (call.dst.is_mask) {
    require_range(recorder.name(), "the size of T", call.dst.bytes, 2, 4);
    values[0] = recorder.add({.opcode = RegOpcode::MaskToBits, .width = call.dst.bytes, .is_glue = true},
                             {.sources = {values[0]}});
  }
  recorder.add({.opcode = RegOpcode::Store,
                .results = 0,
                .width = width_of(call.dst),
                .type = call.dst.type,
                .shuffle = call.dst.registers == 2 ? Shuffle::Interleave : Shuffle::None},
               {.variable = recorder.variable_of(src),
                .sources = {values[0], values[1]},
                .address = address,
                .scalar = static_cast<uint64_t>(bytes)});
}

}  // namespace

void prime_load(Call call, UnalignedHandle* buffer, const void* place) {
  Recorder& recorder = begin_call(call);
  const int32_t address = recorder.offset_of(place, 1);
  buffer->block = address / kBlockBytes;
  recorder.add({.opcode = RegOpcode::PrimeLoad, .results = 0}, {.address = address});
  recorder.use_buffer(buffer);
}

void load_unaligned(Call call, Handle* dst, UnalignedHandle* buffer, const void* place, int64_t step) {
  Recorder& recorder = begin_call(call);
  const int32_t address = recorder.offset_of(place, 1);
  if (address % kBlockBytes != 0 && buffer->block != address / kBlockBytes) {
    (buffer->block < 0 ? report_error : warn)(
        FindingKind::InvalidArgument,
        fmt::format("{} takes its first {} bytes from its UnalignRegForLoad, which {}", recorder.name(),
                    kBlockBytes - address % kBlockBytes,
                    buffer->block < 0 ? "nothing has filled" : "holds another block"),
        "call LoadUnAlignPre with this address first");
  }
  buffer->block =
      (address + std::clamp<int64_t>(step, 0, int64_t{kRegisterBytes} * call.dst.registers)) / kBlockBytes;
  const RegValue first =
      recorder.add({.opcode = RegOpcode::Load,
                    .results = call.dst.registers,
                    .width = width_of(call.dst),
                    .type = call.dst.type,
                    .shuffle = call.dst.registers == 2 ? Shuffle::Deinterleave : Shuffle::None},
                   {.variable = recorder.variable_of(dst), .address = address});
  recorder.use_buffer(buffer);
  recorder.write(dst, call.dst, {first, first + 1});
}

void store_unaligned(Call call, void* place, const Handle* src, UnalignedHandle* buffer, int64_t bytes) {
  Recorder& recorder = begin_call(call);
  const int32_t address = recorder.offset_of(place, call.dst.is_mask ? static_cast<int>(bytes) : 1);
  const int64_t most = int64_t{kRegisterBytes} * call.dst.registers;
  demand_range(recorder.name(), "the count", bytes / call.dst.bytes, 0, most / call.dst.bytes);
  add_unaligned_store(recorder, call, address, src, std::min(bytes, most));
  recorder.use_buffer(buffer);

  const std::optional<Tail> tail = take_tail(recorder.streams, buffer);
  if (tail && tail->end && tail->end != address)
    report_tail(Severity::Error, *tail, "the next store with its UnalignRegForStore starts elsewhere");
  const int64_t end = address + bytes;
  if (end % kBlockBytes != 0 && (bytes > 0 || tail))
    recorder.streams.tails.push_back({buffer, end, recorder.site()});
}

void store_squeezed(Call call, void* place, const Handle* src, UnalignedHandle* buffer) {
  Recorder& recorder = begin_call(call);
  StoreStreams& streams = recorder.streams;
  if (streams.squeezed == kNoValue) {
    fail_with_fix(
        FindingKind::InvalidArgument,
        fmt::format("{} without a count takes it from a Squeeze, and none comes before it", recorder.name()),
        "call Squeeze with GatherMaskMode::STORE_REG before each such store");
  }
  if (!streams.is_count_cleared) {
    fail_with_fix(FindingKind::Uninitialized,
                  fmt::format("{} takes its offset from the AR register, which this kernel has not cleared",
                              recorder.name()),
                  "call ClearSpr<SpecialPurposeReg::AR>() first");
  }
  recorder.add(
      {.opcode = RegOpcode::StoreSqueezed, .results = 0, .width = call.dst.bytes, .type = call.dst.type},
      {.variable = recorder.variable_of(src),
       .sources = {recorder.read(src), std::exchange(streams.squeezed, kNoValue)},
       .address = recorder.offset_of(place, 1),
       .scalar = call.choice == number_of(AscendC::Reg::PostLiteral::POST_MODE_UPDATE) ? 1U : 0U});
  recorder.use_buffer(buffer);
  take_tail(streams, buffer);
  streams.tails.push_back({buffer, std::nullopt, recorder.site()});
}

void flush_store(Call call, const void* place, UnalignedHandle* buffer) {
  Recorder& recorder = begin_call(call);
  recorder.add({.opcode = RegOpcode::FlushStore, .results = 0}, {});
  recorder.use_buffer(buffer);
  const std::optional<Tail> tail = take_tail(recorder.streams, buffer);
  if (tail && tail->end && place != nullptr && tail->end != recorder.offset_of(place, 1))
    report_tail(Severity::Warning, *tail, "its StoreUnAlignPost is given another address");
}

// After a Squeeze the stores may happen to end with a whole block, so that is only a warning.
void end_store_streams(StoreStreams& streams) {
  for (const Tail& tail : std::exchange(streams.tails, {}))
    report_tail(tail.end ? Severity::Error : Severity::Warning, tail,
                "the function ends without writing them");
  streams.squeezed = kNoValue;
}

void clear_squeezed_bytes(Call call) {
  Recorder& recorder = begin_call(call);
  recorder.add({.opcode = RegOpcode::ClearCount, .results = 0}, {});
  recorder.streams.is_count_cleared = true;
}

int64_t squeezed_bytes() {
  require_api("GetSpr");
  return static_cast<int64_t>(read_register(kSqueezedBytes));
}

// A register is printed by way of the last bytes of UB, which the chip reserves for spills.
void dump(Call call, const Handle* src, uint32_t desc, uint32_t count) {
  Recorder& recorder = begin_call(call);
  require_range("asc_dump_reg", "dump_size", count, 0, kRegisterBytes * call.dst.registers / call.src.bytes);
  const auto address =
      static_cast<int32_t>(core().product.memory.size[Space::Ub].count - int64_t{2} * kRegisterBytes);
  const auto fence = [&](UbUse from, UbUse to) {
    recorder.add({.opcode = RegOpcode::Barrier, .results = 0, .waits_for = bit_of(from), .holds = bit_of(to)},
                 {});
  };
  add_unaligned_store(recorder, call, address, src, int64_t{count} * call.src.bytes);
  fence(UbUse::VectorStore, UbUse::ScalarLoad);
  dump_pointer(AscendC::Hardware::UB, recorder.pointer_to(address), call.src.type, desc, count);
  fence(UbUse::ScalarLoad, UbUse::VectorStore);
}

}  // namespace aicsim::api::reg
