#include "machine/bank_conflicts.h"

#include <algorithm>
#include <bit>
#include <boost/container/static_vector.hpp>

#include "diag/scramble.h"

namespace aicsim {
namespace {

constexpr size_t kMostBanks = 64;
constexpr size_t kLongestLag = 128;  // a write's lag, and the cycles that it takes

using BankSet = uint64_t;

// As many blocks as reach the last enabled lane.
BlockStream stream_of(const VectorOperand& operand, const Lanes& lanes) {
  int32_t reached = lanes.repeats == 1 ? lanes.last_width : lanes.width;
  while (reached > 1 && !lanes.mask[reached - 1]) --reached;
  const int64_t count = divide_up(int64_t{reached} * bits_of(operand.type), 8 * kBlockBytes);
  const auto in_blocks = [](int64_t bytes) { return static_cast<int32_t>(bytes / kBlockBytes); };
  return {in_blocks(operand.address.offset), in_blocks(operand.block_stride.count),
          in_blocks(operand.repeat_stride.count), static_cast<int32_t>(std::min(count, kBlocksPerRepeat))};
}

BlockStream stream_of(const VectorOrScalar& source, const Lanes& lanes) {
  const auto* operand = std::get_if<VectorOperand>(&source);
  return operand != nullptr ? stream_of(*operand, lanes) : BlockStream{};
}

int32_t repeats_of(const Lanes& lanes) { return static_cast<int32_t>(lanes.repeats); }

BankTraffic bank_traffic(const Lanewise& instr) {
  BankTraffic traffic{.write = stream_of(instr.dst, instr.lanes), .repeats = repeats_of(instr.lanes)};
  for (size_t i = 0; i < instr.src.size(); ++i) {
    if (instr.kinds[i] == SourceKind::Vector) traffic.reads[i] = stream_of(instr.src[i], instr.lanes);
  }
  if (instr.reads_dst()) traffic.reads.back() = traffic.write;
  return traffic;
}

BankTraffic bank_traffic(const CompareLanes& instr) {
  return {.reads = {stream_of(instr.left, instr.lanes), stream_of(instr.right, instr.lanes)},
          .repeats = repeats_of(instr.lanes)};
}

BankTraffic bank_traffic(const SelectLanes& instr) {
  return {.reads = {stream_of(instr.if_set, instr.lanes), stream_of(instr.if_clear, instr.lanes)},
          .write = stream_of(instr.dst, instr.lanes),
          .repeats = repeats_of(instr.lanes)};
}

BankTraffic bank_traffic(const ReduceLanes& instr) {
  return {.reads = {stream_of(instr.src, instr.lanes)}, .repeats = repeats_of(instr.lanes)};
}

BankTraffic bank_traffic(const SpreadToBlocks& instr) {
  const int32_t width = lanes_per_repeat(instr.dst.type);
  const Lanes lanes = Lanes::counted(instr.repeats * width, width);
  return {.write = stream_of(instr.dst, lanes), .repeats = repeats_of(lanes)};
}

size_t hash_of(const BankTraffic& traffic) {
  const auto& [first, second, third] = traffic.reads;
  uint64_t hash = traffic.repeats;
  for (const BlockStream* stream : {&first, &second, &traffic.write}) {
    hash =
        std::rotl(hash, 16) + stream->start + (uint64_t{8} * stream->repeat_stride + stream->blocks) * 4099;
  }
  return scramble(hash);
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

// Hands each block of a repeat its turn, from 0, among those at the same place.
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

// Reading one block again and again is reading it once.
int64_t distinct_blocks(const BlockStream& stream) {
  return stream.block_stride == 0 ? std::min(stream.blocks, 1) : stream.blocks;
}

// A transpose names each of its blocks, and those of one side go by turns in their groups.
Cycles transpose_cycles(const TransposeBlocks& instr, const BankMap& map) {
  int most = 0;
  for (const TransposeBlocks::Side* side : {&instr.sides->src, &instr.sides->dst}) {
    Turns turns;
    for (auto row = side->rows.begin(); row != side->rows.end(); ++row) {
      if (std::find(side->rows.begin(), row, *row) == row)
        turns.take(map.group_of(row->offset / kBlockBytes));
    }
    most = std::max(most, turns.needed());
  }
  return {most * instr.repeats};
}

}  // namespace

Cycles Banks::cycles_of(const Instr& instr, int32_t pace) {
  if (figures_.groups == 0) return {};
  if (const auto* transpose = std::get_if<TransposeBlocks>(&instr)) {
    return transpose_cycles(*transpose, BankMap(figures_));
  }
  BankTraffic traffic = std::visit(
      [](const auto& each) {
        if constexpr (requires { bank_traffic(each); }) return bank_traffic(each);
        return BankTraffic{};
      },
      instr);
  if (traffic.repeats == 0) return {};
  traffic.pace = pace;

  Answer& answer = remembered_[hash_of(traffic) % remembered_.size()];
  if (answer.traffic != traffic) {
    answer = {traffic, figures_.through_registers ? through_registers(traffic) : streamed(traffic)};
  }
  return answer.cycles;
}

Cycles Banks::streamed(const BankTraffic& traffic) const {
  const BankMap map(figures_);
  std::array<BankSet, kLongestLag> written{};  // in the cycles to come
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
      const int64_t cycle = now - 1 + figures_.write_lag.count + turns.take(map.group_of(block));
      written[cycle % kLongestLag] |= BankSet{1} << map.bank_of(block);
    }
    while (now < began + std::max(traffic.pace, turns.needed())) next_cycle();
  }
  return {now};
}

Cycles Banks::through_registers(const BankTraffic& traffic) const {
  constexpr int kOperandsPerCycle = 2;
  const BankMap map(figures_);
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

}  // namespace aicsim
