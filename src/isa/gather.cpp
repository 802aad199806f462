#include "isa/gather.h"

#include <fmt/format.h>

#include <bit>

#include "isa/special_registers.h"

namespace aicsim {
namespace {

void add_unless_empty(const Access& access, Accesses& out) {
  if (access.length > Bytes{} && access.count > 0) out.push_back(access);
}

void add_estimate(AccessKind kind, Address start, Bytes size, Accesses& out) {
  add_unless_empty({.kind = kind, .start = start, .length = size, .is_estimate = true}, out);
}

void add_whole_repeats(const VectorOperand& dst, int64_t repeats, Accesses& out) {
  const int32_t width = lanes_per_repeat(dst.type);
  add_lane_accesses(AccessKind::Write, dst, Lanes::masked(first_lanes(width), width, repeats), out);
}

// Appends the reads of `repeats` repeats of `length` elements each, starting at repeat `first`.
void add_reads(const CompactLanes& compact, int64_t first, int64_t repeats, int64_t length, Accesses& out) {
  const VectorOperand& src = compact.src;
  const auto add = [&](Address start, Bytes bytes, Bytes stride) {
    add_unless_empty({AccessKind::Read, start + stride * first, bytes, repeats, stride}, out);
  };
  const Bytes bytes{length * bytes_of(src.type)};
  if (src.block_stride == blocks(1)) {
    add(src.address, bytes, src.repeat_stride);
  } else if (src.block_stride == Bytes{}) {
    add(src.address, std::min(bytes, blocks(1)), src.repeat_stride);
  } else {
    // This many blocks already pass the end of any on-chip memory, so listing more would find no new fault.
    constexpr int64_t kMostBlocks = 1 << 14;
    for (int64_t block = 0; blocks(block) < bytes && block < kMostBlocks; ++block) {
      add(src.address + src.block_stride * block, std::min(bytes - blocks(block), blocks(1)),
          src.repeat_stride);
    }
  }
  if (compact.fixed_pattern == 0) add(compact.pattern, {divide_up(length, 8)}, compact.pattern_stride);
}

void add_offset_reads(Address offsets, const Lanes& lanes, Accesses& out) {
  const Bytes per_repeat = Bytes{sizeof(uint32_t)} * lanes.width;
  add_lane_accesses(AccessKind::Read, {offsets, DType::UInt32, blocks(1), per_repeat}, lanes, out);
}

// How many of `length` elements an 8-bit pattern keeps.
int64_t kept_of(int64_t length, unsigned pattern) {
  return length / 8 * std::popcount(pattern) + std::popcount(pattern & ((1U << length % 8) - 1));
}

std::string describe_gather(const VectorOperand& dst, Address src, Address offsets, int64_t repeats) {
  return fmt::format("{} <- {}[{}]; {} x{}", to_string(dst.address), to_string(src), to_string(offsets),
                     name_of(dst.type), repeats);
}

}  // namespace

std::string CompactLanes::operands() const {
  return fmt::format("{} <- {} where {}; {} x{}", to_string(dst), to_string(src.address),
                     fixed_pattern != 0 ? fmt::format("{:#010b}", fixed_pattern) : to_string(pattern),
                     name_of(src.type), repeats);
}

void CompactLanes::add_accesses(Accesses& out) const {
  out.push_back(kKeptCount.update());
  if (repeats == 0) return;
  const int64_t kept = (repeats - 1) * kept_of(length, fixed_pattern) + kept_of(last_length, fixed_pattern);
  add_unless_empty({AccessKind::Write, dst, {kept * bytes_of(src.type)}}, out);
  if (last_length == length) return add_reads(*this, 0, repeats, length, out);
  add_reads(*this, 0, repeats - 1, length, out);
  add_reads(*this, repeats - 1, 1, last_length, out);
}

VectorWork CompactLanes::work() const {
  return {VectorCost::GatherMask, src.type, repeats * divide_up(length, lanes_per_repeat(src.type)),
          kNoStreams};
}

std::string GatherLanes::operands() const { return describe_gather(dst, src, offsets, lanes.repeats); }

void GatherLanes::add_accesses(Accesses& out) const {
  add_lane_accesses(AccessKind::Write, dst, lanes, out);
  add_offset_reads(offsets, lanes, out);
  add_estimate(AccessKind::Read, src, src_size, out);
}

std::string GatherBlocks::operands() const { return describe_gather(dst, src, offsets, repeats); }

void GatherBlocks::add_accesses(Accesses& out) const {
  add_whole_repeats(dst, repeats, out);
  add_unless_empty({AccessKind::Read, offsets, Bytes{sizeof(uint32_t)} * kBlocksPerRepeat * repeats}, out);
  add_estimate(AccessKind::Read, src, src_size, out);
}

std::string ScatterLanes::operands() const {
  return fmt::format("{}[{}] <- {}; {} x{}", to_string(dst), to_string(offsets), to_string(src.address),
                     name_of(src.type), lanes.repeats);
}

void ScatterLanes::add_accesses(Accesses& out) const {
  if (lanes.repeats == 0) return;
  add_estimate(AccessKind::Write, dst, dst_size, out);
  add_offset_reads(offsets, lanes, out);
  add_lane_accesses(AccessKind::Read, src, lanes, out);
}

std::string SpreadToBlocks::operands() const {
  return fmt::format("{} <- {}; {} x{}", to_string(dst.address), to_string(src), name_of(dst.type), repeats);
}

void SpreadToBlocks::add_accesses(Accesses& out) const {
  add_whole_repeats(dst, repeats, out);
  add_unless_empty({AccessKind::Read, src, Bytes{bytes_of(dst.type)} * kBlocksPerRepeat * repeats}, out);
}

}  // namespace aicsim
