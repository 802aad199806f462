#include "machine/timing/bank_conflicts.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>

namespace aicsim {
namespace {

constexpr size_t kMostBanks = 64;
constexpr size_t kLongestLag = 128;  // No write ends more than this many cycles after its reads.

using BankSet = uint64_t;  // Bit i stands for bank i, or for group i.

// The blocks of UB that one operand touches. All distances are in blocks.
struct BlockStream {
  int32_t start = 0;
  int32_t block_stride = 0;
  int32_t repeat_stride = 0;
  int32_t blocks = 0;  // The blocks in each repeat, or 0 for an operand that is absent.

  [[nodiscard]] int64_t at(int64_t repeat, int64_t block) const {
    return start + repeat * repeat_stride + block * block_stride;
  }
};

struct BankTraffic {
  std::array<BlockStream, 3> reads;
  BlockStream write;
  int32_t repeats = 0;
  int32_t pace = 1;  // The cycles that the arithmetic alone takes for one repeat.
};

// Returns the blocks that an operand touches: each repeat up to its last enabled lane, or whole if unmasked.
BlockStream stream_of(const VectorOperand* operand, const Lanes* lanes) {
  if (operand == nullptr) return {};
  int64_t count = kBlocksPerRepeat;
  if (lanes != nullptr) {
    int32_t reached = lanes->repeats == 1 ? lanes->last_width : lanes->width;
    while (reached > 1 && !lanes->mask[reached - 1]) --reached;
    count = std::min(count, divide_up(int64_t{reached} * bits_of(operand->type), 8 * kBlockBytes));
  }
  const auto in_blocks = [](int64_t bytes) { return static_cast<int32_t>(bytes / kBlockBytes); };
  return {in_blocks(operand->address.offset), in_blocks(operand->block_stride.count),
          in_blocks(operand->repeat_stride.count), static_cast<int32_t>(count)};
}

class BankMap {
 public:
  explicit BankMap(const BankFigures& figures)
      : groups_(figures.groups),
        banks_(figures.banks_per_group),
        span_(figures.bank_span.count / kBlockBytes) {}

  [[nodiscard]] uint32_t group_of(int64_t block) const { return static_cast<uint32_t>(block) % groups_; }
  [[nodiscard]] uint32_t bank_of(int64_t block) const {
    return group_of(block) + groups_ * (static_cast<uint32_t>(block) / span_ % banks_);
  }

 private:
  uint32_t groups_;
  uint32_t banks_;
  uint32_t span_;
};

// Blocks of one repeat that fall in the same bank or group take turns. This hands out those turns, from 0.
class Turns {
 public:
  int take(uint32_t place) {
    const int turn = taken_[place]++;
    needed_ = std::max(needed_, turn + 1);
    return turn;
  }
  [[nodiscard]] int needed() const { return needed_; }

 private:
  std::array<uint8_t, kMostBanks> taken_{};
  int needed_ = 0;
};

// With a block stride of 0, a repeat uses one block over and over, which counts as a single access.
int64_t distinct_blocks(const BlockStream& stream) {
  return stream.block_stride == 0 ? std::min(stream.blocks, 1) : stream.blocks;
}

// Steps through the instruction cycle by cycle. In each, every group reads one waiting block if it can.
Cycles streamed(const BankTraffic& traffic, const BankFigures& figures) {
  const BankMap map(figures);
  std::array<BankSet, kLongestLag> written{};  // The banks being written in each coming cycle, as a ring.
  int64_t now = 0;
  const auto next_cycle = [&] { written[now++ % kLongestLag] = 0; };

  for (int64_t repeat = 0; repeat < traffic.repeats; ++repeat) {
    const int64_t began = now;
    boost::container::static_vector<int64_t, 3 * kBlocksPerRepeat> unread;
    for (const BlockStream& stream : traffic.reads) {
      for (int64_t i = 0; i < stream.blocks; ++i) {
        if (std::ranges::count(unread, stream.at(repeat, i)) == 0) unread.push_back(stream.at(repeat, i));
      }
    }
    do {
      BankSet groups_read = 0;
      const auto reads_now = [&](int64_t block) {
        const BankSet group = BankSet{1} << map.group_of(block);
        if ((groups_read & group) != 0 || (written[now % kLongestLag] >> map.bank_of(block) & 1) != 0)
          return false;
        groups_read |= group;
        return true;
      };
      unread.erase(std::remove_if(unread.begin(), unread.end(), reads_now), unread.end());
      next_cycle();
    } while (!unread.empty());

    Turns turns;
    for (int64_t i = 0; i < distinct_blocks(traffic.write); ++i) {
      const int64_t block = traffic.write.at(repeat, i);
      const int64_t cycle = now - 1 + figures.write_lag.count + turns.take(map.group_of(block));
      written[cycle % kLongestLag] |= BankSet{1} << map.bank_of(block);
    }
    while (now < began + std::max(traffic.pace, turns.needed())) next_cycle();
  }
  return {now};
}

// Times an instruction whose operands go through registers, assuming that all repeats collide like the first.
Cycles through_registers(const BankTraffic& traffic, const BankFigures& figures) {
  constexpr int kOperandsPerCycle = 2;
  const BankMap map(figures);
  Turns write;
  for (int64_t i = 0; i < distinct_blocks(traffic.write); ++i)
    write.take(map.group_of(traffic.write.at(0, i)));
  int total = write.needed();
  int longest = write.needed();
  for (const BlockStream& stream : traffic.reads) {
    Turns read;
    for (int64_t i = 0; i < distinct_blocks(stream); ++i) read.take(map.bank_of(stream.at(0, i)));
    total += read.needed();
    longest = std::max(longest, read.needed());
  }
  return {traffic.repeats * std::max<int64_t>(longest, divide_up(total, kOperandsPerCycle))};
}

}  // namespace

// A transpose lists 16 source and 16 destination blocks. In each list, blocks of one bank group take turns.
Cycles Banks::cycles_of(const TransposeBlocks& transpose, int32_t /*pace*/) const {
  if (figures_.groups == 0) return {};
  const BankMap map(figures_);
  int most = 0;
  for (const TransposeBlocks::Side* side : {&transpose.sides->src, &transpose.sides->dst}) {
    Turns turns;
    for (auto row = side->rows.begin(); row != side->rows.end(); ++row) {
      if (std::find(side->rows.begin(), row, *row) == row)
        turns.take(map.group_of(row->offset / kBlockBytes));
    }
    most = std::max(most, turns.needed());
  }
  return {most * transpose.repeats};
}

Cycles Banks::cycles_of(const VectorWork& work, int32_t pace) const {
  const auto& [reads, write] = work.streams;
  const bool is_modelled = write != nullptr || reads != kNoStreams.reads;
  if (figures_.groups == 0 || work.repeats == 0 || !is_modelled) return {};
  BankTraffic traffic{
      .write = stream_of(write, work.lanes), .repeats = static_cast<int32_t>(work.repeats), .pace = pace};
  for (size_t i = 0; i < reads.size(); ++i) traffic.reads[i] = stream_of(reads[i], work.lanes);
  return figures_.through_registers ? through_registers(traffic, figures_) : streamed(traffic, figures_);
}

}  // namespace aicsim
