// Executes the instructions that move elements between lanes: GatherMask, the gathers, Scatter and Brcb.
#include <algorithm>
#include <cstring>

#include "compute/execute.h"
#include "compute/vector/gather_sources.h"
#include "isa/special_registers.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// A size known at compile time turns the copy into one move.
void copy_element(std::byte* to, const std::byte* from, size_t size) {
  switch (size) {
    case 2: std::memcpy(to, from, 2); break;
    case 4: std::memcpy(to, from, 4); break;
    default: std::memcpy(to, from, size);
  }
}

// Returns the `size` bytes that offset number `index` points at. Offsets count from the start of `expected`,
// whose bounds were checked at issue. Throws a Fault for an offset that is misaligned or outside UB.
template <class Indexed>
std::byte* checked_target(const Indexed& instr, const Access& expected, int64_t index, Bytes size,
                          CoreMemory& memory) {
  uint32_t offset = 0;
  std::memcpy(&offset, memory.pointer_to(instr.offsets + Bytes{sizeof(offset)} * index), sizeof(offset));
  if (offset % size.count != 0) {
    throw Fault(FindingKind::Misaligned, "offset {} of {} is {}, which is not a multiple of {} bytes", index,
                instr.mnemonic(), offset, size.count);
  }
  const Address place = expected.start + Bytes{offset};
  if (Bytes{offset} + size > expected.length)
    memory.check_picked({expected.kind, place, size}, instr.mnemonic());
  return memory.pointer_to(place);
}

template <class Gather>
const std::byte* checked_source(const Gather& gather, int64_t index, Bytes size, CoreMemory& memory) {
  return checked_target(gather, {AccessKind::Read, gather.src, gather.src_size}, index, size, memory);
}

// The moves of one repeat, which reads all its sources before it writes any result.
class RepeatMoves {
 public:
  explicit RepeatMoves(Bytes size) : size_(size.count) {}

  void add(std::byte* to, const std::byte* from) {
    copy_element(&values_[count_ * size_], from, size_);
    targets_[count_++] = to;
  }
  void finish() {
    for (size_t i = 0; i < count_; ++i) copy_element(targets_[i], &values_[i * size_], size_);
    count_ = 0;
  }

 private:
  size_t size_;
  size_t count_ = 0;
  std::array<std::byte, kRepeatBytes> values_{};
  std::array<std::byte*, kRepeatBytes> targets_{};
};

// Calls add(moves, element, offset_index) for each enabled lane, and makes the moves repeat by repeat.
template <class Add>
void move_indexed(const VectorOperand& operand, const Lanes& lanes, const CoreMemory& memory, Add add) {
  RepeatMoves moves({bytes_of(operand.type)});
  for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    const LaneMask mask = lanes.mask_of(repeat);
    for (int32_t lane = 0; lane < lanes.width; ++lane) {
      if (!mask[lane]) continue;
      add(moves, memory.pointer_to(operand.address + operand.position(repeat, lane)),
          repeat * lanes.width + lane);
    }
    moves.finish();
  }
}

}  // namespace

void execute(const CompactLanes& compact, CoreMemory& memory) {
  const Bytes size{bytes_of(compact.src.type)};
  int64_t kept = 0;
  if (compact.fixed_pattern == 0) {
    for_each_kept(compact, memory, [&](int64_t, int64_t) { ++kept; });
    if (kept > 0)
      memory.check_picked({AccessKind::Write, compact.dst, size * kept}, CompactLanes::mnemonic());
  }
  // The output may overwrite a pattern that lies in UB, and so select more elements than were counted above.
  // Only the counted elements had their bounds checked, so the copy stops there.
  const int64_t most = compact.fixed_pattern == 0 ? kept : INT64_MAX;
  kept = 0;
  for_each_kept(compact, memory, [&](int64_t repeat, int64_t element) {
    if (kept == most) return;
    std::byte* to = memory.pointer_to(compact.dst + size * kept++);
    const std::byte* from = memory.pointer_to(compact.src.address + compact.src.position(repeat, element));
    if (to != from) copy_element(to, from, size.count);
  });
  std::memcpy(memory.pointer_to(kKeptCount.address), &kept, sizeof(kept));
}

void execute(const GatherLanes& gather, CoreMemory& memory) {
  const Bytes size{bytes_of(gather.dst.type)};
  move_indexed(gather.dst, gather.lanes, memory, [&](RepeatMoves& moves, std::byte* to, int64_t index) {
    moves.add(to, checked_source(gather, index, size, memory));
  });
}

void execute(const ScatterLanes& scatter, CoreMemory& memory) {
  const Bytes size{bytes_of(scatter.src.type)};
  const Access expected{AccessKind::Write, scatter.dst, scatter.dst_size};
  move_indexed(scatter.src, scatter.lanes, memory,
               [&](RepeatMoves& moves, const std::byte* from, int64_t index) {
                 moves.add(checked_target(scatter, expected, index, size, memory), from);
               });
}

void execute(const GatherBlocks& gather, CoreMemory& memory) {
  RepeatMoves moves(blocks(1));
  for (int64_t block = 0; block < gather.repeats * kBlocksPerRepeat; ++block) {
    moves.add(memory.pointer_to(block_address(gather.dst, block)),
              checked_source(gather, block, blocks(1), memory));
    if ((block + 1) % kBlocksPerRepeat == 0) moves.finish();
  }
}

void execute(const SpreadToBlocks& spread, CoreMemory& memory) {
  const Bytes size{bytes_of(spread.dst.type)};
  // A product with this repeats an element across a word.
  const uint64_t ones = UINT64_MAX / encoding::low_bits(static_cast<int>(bits_of(spread.dst.type)));
  std::array<std::byte, kBlocksPerRepeat * sizeof(uint64_t)> elements{};  // The sources of this repeat.
  for (int64_t block = 0; block < spread.repeats * kBlocksPerRepeat; ++block) {
    const int64_t place = block % kBlocksPerRepeat;
    if (place == 0)
      std::memcpy(elements.data(), memory.pointer_to(spread.src + size * block),
                  size.count * kBlocksPerRepeat);
    std::array<uint64_t, kBlockBytes / sizeof(uint64_t)> copies;
    copies.fill(read_bits(spread.dst.type, elements.data(), place) * ones);
    std::memcpy(memory.pointer_to(block_address(spread.dst, block)), copies.data(), kBlockBytes);
  }
}

}  // namespace aicsim
