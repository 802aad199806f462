#include "analysis/rules/operand_checker.h"

#include <cstring>
#include <unordered_map>

#include "isa/overlap.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// For these operations the hardware forwards each repeat's result to the next, which allows a running sum.
bool may_accumulate(const Lanewise& instr, const VectorOperand& source) {
  using enum LaneOp;
  constexpr std::array kForwarded{Add, Sub, Mul, Max, Min, AddRelu, SubRelu};
  return std::ranges::count(kForwarded, instr.op) > 0 &&
         (source.repeat_stride.count == 0 || instr.dst.repeat_stride.count == 0);
}

std::optional<std::string> misuse_of(const Lanewise& instr, const VectorOperand& source) {
  const VectorOperand& dst = instr.dst;
  const Lanes& lanes = instr.lanes;
  const auto end_of = [&](const VectorOperand& operand) {
    return operand.address.offset + operand.position(lanes.repeats - 1, lanes.width - 1).count +
           bytes_of(operand.type);
  };
  if (lanes.repeats == 0 || end_of(source) <= dst.address.offset || end_of(dst) <= source.address.offset)
    return std::nullopt;
  const bool runs_in_step = source.address.offset == dst.address.offset &&
                            source.repeat_stride == dst.repeat_stride &&
                            source.block_stride == dst.block_stride;
  if (runs_in_step && dst.repeat_stride > dst.position(0, lanes.width - 1)) return std::nullopt;

  for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    const Accesses read = lanes_in_repeats(source, lanes, repeat, 1);
    const bool coincide = source.address.offset + source.position(repeat, 0).count ==
                          dst.address.offset + dst.position(repeat, 0).count;
    // If the operands differ in width, check_unusual_source() has checked their overlap at the API call.
    const bool differ_in_width = bits_of(dst.type) != bits_of(source.type);
    if (!coincide && !differ_in_width && share_bytes(read, lanes_in_repeats(dst, lanes, repeat, 1))) {
      return fmt::format("a source and the destination of {} overlap only in part, in repeat {}",
                         instr.mnemonic(), repeat);
    }
    if (repeat > 0 && !may_accumulate(instr, source) &&
        share_bytes(read, lanes_in_repeats(dst, lanes, 0, repeat))) {
      return fmt::format("repeat {} of {} reads what an earlier repeat wrote", repeat, instr.mnemonic());
    }
  }
  return std::nullopt;
}

Finding value_warning(std::string message, std::string fix) {
  return {.severity = Severity::Warning,
          .kind = FindingKind::InvalidArgument,
          .message = std::move(message),
          .fix = std::move(fix)};
}

// Calls `judge(repeat, lane)` for each enabled lane, and returns the first finding that it gives.
template <class Judge>
std::optional<Finding> first_in_lanes(const Lanes& lanes, Judge judge) {
  for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    const LaneMask mask = lanes.mask_of(repeat);
    for (int32_t lane = 0; lane < lanes.width; ++lane) {
      if (!mask[lane]) continue;
      if (std::optional<Finding> finding = judge(repeat, lane)) return finding;
    }
  }
  return std::nullopt;
}

Bytes offset_entry(const CoreMemory& memory, Address offsets, int64_t index) {
  uint32_t offset = 0;
  std::memcpy(&offset, memory.pointer_to(offsets + Bytes{sizeof(offset)} * index), sizeof(offset));
  return {offset};
}

bool touches_any(const Accesses& accesses, Address start, Bytes length) {
  return share_bytes(accesses, {Access{AccessKind::Read, start, length}});
}

// Some products keep only 16 bits of the number of the element that an offset points at.
std::optional<Finding> beyond_short_index(std::string_view api, int64_t index, Bytes offset, DType type) {
  const Bytes limit = Bytes{bytes_of(type)} * kShortIndexElements;
  if (offset < limit) return std::nullopt;
  return value_warning(fmt::format("offset {} of {} is {}, but for {} this product takes at most {}", index,
                                   api, offset.count, name_of(type), limit.count - 1),
                       "move the base address forward, and count the offsets from there");
}

Finding gathers_from_result(std::string_view api, int64_t index) {
  return value_warning(
      fmt::format("dst of {} overlaps src, which the manual forbids: offset {} points into dst", api, index),
      "give dst memory of its own");
}

// Each `forbidden_values` looks at the operands' values, and returns a warning that has no source line yet.
std::optional<Finding> forbidden_values(const GatherLanes& gather, const CoreMemory& memory) {
  const Lanes& lanes = gather.lanes;
  if (lanes.repeats == 0) return std::nullopt;
  const Accesses written = lanes_in_repeats(gather.dst, lanes, 0, lanes.repeats);
  const bool may_overlap = touches_any(written, gather.src, gather.src_size);
  if (!may_overlap && !gather.has_short_index) return std::nullopt;
  return first_in_lanes(lanes, [&](int64_t repeat, int32_t lane) -> std::optional<Finding> {
    const int64_t index = repeat * lanes.width + lane;
    const Bytes offset = offset_entry(memory, gather.offsets, index);
    if (may_overlap && touches_any(written, gather.src + offset, {bytes_of(gather.dst.type)}))
      return gathers_from_result("Gather", index);
    return gather.has_short_index ? beyond_short_index("Gather", index, offset, gather.dst.type)
                                  : std::nullopt;
  });
}

std::optional<Finding> forbidden_values(const GatherBlocks& gather, const CoreMemory& memory) {
  if (gather.repeats == 0) return std::nullopt;
  const int32_t width = lanes_per_repeat(gather.dst.type);
  const Accesses written =
      lanes_in_repeats(gather.dst, Lanes::counted(gather.repeats * width, width), 0, gather.repeats);
  if (!touches_any(written, gather.src, gather.src_size)) return std::nullopt;
  for (int64_t index = 0; index < gather.repeats * kBlocksPerRepeat; ++index) {
    if (touches_any(written, gather.src + offset_entry(memory, gather.offsets, index), blocks(1)))
      return gathers_from_result("Gatherb", index);
  }
  return std::nullopt;
}

std::optional<Finding> forbidden_values(const ScatterLanes& scatter, const CoreMemory& memory) {
  const Lanes& lanes = scatter.lanes;
  if (lanes.repeats == 0) return std::nullopt;
  const Accesses read = lanes_in_repeats(scatter.src, lanes, 0, lanes.repeats);
  const Bytes size{bytes_of(scatter.src.type)};
  const Bytes offsets_size = Bytes{sizeof(uint32_t)} * ((lanes.repeats - 1) * lanes.width + lanes.last_width);
  const Accesses offsets{{AccessKind::Read, scatter.offsets, offsets_size}};
  std::unordered_map<int64_t, int64_t> index_by_offset;
  return first_in_lanes(lanes, [&](int64_t repeat, int32_t lane) -> std::optional<Finding> {
    const int64_t index = repeat * lanes.width + lane;
    const Bytes offset = offset_entry(memory, scatter.offsets, index);
    if (const auto [earlier, is_new] = index_by_offset.try_emplace(offset.count, index); !is_new) {
      return value_warning(
          fmt::format("offsets {} and {} of Scatter are both {}, so a chip may keep either value",
                      earlier->second, index, offset.count),
          "make the offsets distinct, or mask the repeated ones out");
    }
    const Address to = scatter.dst + offset;
    const bool stays = to.offset == (scatter.src.address + scatter.src.position(repeat, lane)).offset;
    if (const bool hits_src = !stays && touches_any(read, to, size);
        hits_src || touches_any(offsets, to, size)) {
      return value_warning(
          fmt::format("dst of Scatter overlaps {0}, which the manual forbids: offset {1} points "
                      "into {0}",
                      hits_src ? "src" : "dstOffset", index),
          "give dst memory of its own");
    }
    return scatter.has_short_index ? beyond_short_index("Scatter", index, offset, scatter.src.type)
                                   : std::nullopt;
  });
}

std::optional<Finding> forbidden_values(const Lanewise& shift, const CoreMemory& memory) {
  const VectorOperand& distances = shift.src[1];
  if (!is_signed_integer(distances.type)) return std::nullopt;
  return first_in_lanes(shift.lanes, [&](int64_t repeat, int32_t lane) -> std::optional<Finding> {
    uint64_t bits = 0;
    std::memcpy(&bits, memory.pointer_to(distances.address + distances.position(repeat, lane)),
                bytes_of(distances.type));
    const int64_t distance = to_integer(distances.type, bits);
    if (distance >= 0) return std::nullopt;
    return value_warning(fmt::format("element {} of src1 of {} is {}, but a shift may not be negative",
                                     repeat * shift.lanes.width + lane,
                                     shift.op == LaneOp::ShiftLeft ? "ShiftLeft" : "ShiftRight", distance),
                         "clamp the distances with Maxs first");
  });
}

}  // namespace

void OperandChecker::on_issued(const Issued& issued) {
  if (const auto* instr = std::get_if<Lanewise>(&issued.instr)) check_overlaps(*instr, issued.ref);
}

template <class T>
[[gnu::noinline]] void OperandChecker::check_values(const T& instr, const InstrRef& ref) {
  if (std::optional<Finding> finding = forbidden_values(instr, context_.data.up_to_date(ref.core))) {
    finding->sites = {context_.place_of(ref)};
    context_.findings.add(std::move(*finding));
  }
}

void OperandChecker::on_ending(const Executed& executed) {
  if (executed.ref.pipe != Pipe::Vector) return;
  if (const auto* instr = std::get_if<Lanewise>(&executed.instr)) {
    const bool shifts = instr->op == LaneOp::ShiftLeft || instr->op == LaneOp::ShiftRight;
    if (shifts && instr->kinds[1] == SourceKind::Vector) check_values(*instr, executed.ref);
  } else if (const auto* lanes = std::get_if<GatherLanes>(&executed.instr)) {
    check_values(*lanes, executed.ref);
  } else if (const auto* whole_blocks = std::get_if<GatherBlocks>(&executed.instr)) {
    check_values(*whole_blocks, executed.ref);
  } else if (const auto* scatter = std::get_if<ScatterLanes>(&executed.instr)) {
    check_values(*scatter, executed.ref);
  } else if (const auto* function = std::get_if<VectorFunction>(&executed.instr)) {
    if (function->tape->is_dynamic()) check_loads(context_.resolved(executed.ref, *function), executed.ref);
  }
}

// Where data picks a function's lanes, only its run tells whether bytes from past a load's buffer are used.
void OperandChecker::check_loads(const VectorFunction& resolved, const InstrRef& ref) {
  for (const Access& access : accesses_of(resolved)) {
    if (!access.may_overrun) continue;
    if (std::optional<Finding> finding = context_.memory.buffers(ref.core).check(access, "VF"))
      context_.findings.add(std::move(*finding));
  }
}

[[gnu::noinline]] void OperandChecker::check_overlaps(const Lanewise& instr, const InstrRef& ref) {
  for (size_t i = 0; i < instr.src.size(); ++i) {
    if (instr.kinds.at(i) != SourceKind::Vector) continue;
    if (const std::optional<std::string> misuse = misuse_of(instr, instr.src.at(i))) {
      return context_.findings.add(
          {.kind = FindingKind::InvalidArgument,
           .message = *misuse + ", which the hardware does not support",
           .fix =
               "write the result into a buffer of its own, or lane for lane over a source of the same width",
           .sites = {context_.place_of(ref)}});
    }
  }
}

}  // namespace aicsim
