#include "isa/reg/recording.h"

namespace aicsim {

ByteSets mask_results(const RegOp& op, const ByteSet& a, const ByteSet& b, const ByteSet& mask) {
  if (op.opcode == RegOpcode::Shuffle) return shuffled(op.shuffle, op.width, {a, b});
  if (op.opcode == RegOpcode::Select) return {(a & mask) | (b & ~mask)};
  switch (op.lane_op) {
    case LaneOp::Not: return {~a & mask};
    case LaneOp::And: return {a & b & mask};
    case LaneOp::Or: return {(a | b) & mask};
    case LaneOp::Xor: return {(a ^ b) & mask};
    default: return {a & mask};
  }
}

void append_runs(const RegOp& op, const RegStep& step, const ByteSets& moved, std::vector<UbRun>& runs) {
  const auto append = [&](int64_t address, int from, int to) {
    // A wild stride must still give an address outside UB.
    constexpr int64_t kFar = 1 << 30;
    runs.push_back({static_cast<int32_t>(std::clamp(address, -kFar, kFar)), static_cast<uint16_t>(from),
                    static_cast<uint16_t>(to - from)});
  };
  if (op.opcode == RegOpcode::Load) {
    const int from = moved[0].empty() ? kRegisterBytes + moved[1].next(0) : moved[0].next(0);
    const int to = moved[1].empty() ? moved[0].end() : kRegisterBytes + moved[1].end();
    if (from < to) append(step.address + from, from, to);
  } else if (op.opcode == RegOpcode::LoadBlocks || op.opcode == RegOpcode::StoreBlocks) {
    const auto stride = static_cast<int64_t>(step.scalar);
    moved[0].for_each_range([&](int from, int end) {
      for (int to = 0; from < end; from = to) {
        to = std::min(end, static_cast<int>(round_up(from + 1, kBlockBytes)));
        append(step.address + from / kBlockBytes * stride + from % kBlockBytes, from, to);
      }
    });
  } else {
    for (const int first : {0, kRegisterBytes}) {
      moved[first / kRegisterBytes].for_each_range(
          [&](int from, int to) { append(step.address + first + from, first + from, first + to); });
    }
  }
}

}  // namespace aicsim
