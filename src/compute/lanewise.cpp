// The two shapes of a lane-wise instruction. Repeats run in order, and each reads its operands before it
// writes, which is what accumulating with a repeat stride of zero relies on.
#include <boost/container/static_vector.hpp>
#include <cstring>

#include "compute/execute.h"
#include "compute/lane_run.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

int64_t bytes_in(int64_t lanes, DType type) { return lanes * bits_of(type) / 8; }

void run_lanes(const Lanewise& instr, const LaneRun& run) {
  if (run_simd(instr, run)) return;
  for (int64_t lane = 0; lane < run.count; ++lane) {
    const auto source = [&](size_t i) {
      return run.src[i] == nullptr ? instr.scalar : read_bits(instr.src[i].type, run.src[i], lane);
    };
    const uint64_t held = instr.reads_dst() ? read_bits(instr.dst.type, run.dst, lane) : 0;
    write_bits(instr.dst.type, run.dst, lane,
               lane_result(instr, source(0), source(1), held, run.first_lane + lane));
  }
}

// Whether the repeats form one run, in which no write gets ahead of a read.
bool is_dense(const Lanewise& instr) {
  const Lanes& lanes = instr.lanes;
  const auto has_no_gaps = [&](const VectorOperand& operand) {
    return operand.block_stride == blocks(1) &&
           operand.repeat_stride.count == bytes_in(lanes.width, operand.type);
  };
  if (!lanes.are_all_on() || !has_no_gaps(instr.dst)) return false;
  for (size_t i = 0; i < instr.src.size(); ++i) {
    if (instr.kinds[i] != SourceKind::Vector) continue;
    const VectorOperand& src = instr.src[i];
    const int64_t lead = src.address.offset - instr.dst.address.offset;
    const bool apart = lead >= (instr.dst.repeat_stride * lanes.repeats).count ||
                       -lead >= (src.repeat_stride * lanes.repeats).count;
    const bool trails = lead >= 0 && instr.dst.repeat_stride <= src.repeat_stride;
    if (!has_no_gaps(src) || !(apart || trails)) return false;
  }
  return true;
}

void run_dense(const Lanewise& instr, std::byte* ub, int64_t repeats) {
  LaneRun run{.dst = ub + instr.dst.address.offset, .count = repeats * instr.lanes.width};
  for (size_t i = 0; i < instr.src.size(); ++i) {
    if (instr.kinds[i] == SourceKind::Vector) run.src[i] = ub + instr.src[i].address.offset;
  }
  run_lanes(instr, run);
}

// Neighbouring lanes that are on.
struct LaneSpan {
  int64_t first;
  int64_t end;
};
using LaneSpans = boost::container::static_vector<LaneSpan, kRepeatBytes / 2>;

LaneSpans spans_of(const LaneMask& mask) {
  const auto on = static_cast<int64_t>(mask.count());
  if (on > 0 && mask == first_lanes(on)) return {LaneSpan{0, on}};
  LaneSpans spans;
  for (int64_t lane = 0; lane < kRepeatBytes; ++lane) {
    if (!mask[lane]) continue;
    if (spans.empty() || spans.back().end != lane) spans.push_back({lane, lane});
    ++spans.back().end;
  }
  return spans;
}

// One repeat of an operand with its blocks side by side. Only the lanes that are on are moved, because the
// others may lie outside UB.
class Stage {
 public:
  Stage(const VectorOperand& operand, std::byte* ub) : operand_(operand), ub_(ub) {}

  [[nodiscard]] std::byte* data() { return bytes_.data(); }

  void gather(int64_t repeat, const LaneSpans& spans) {
    for_each_piece(repeat, spans,
                   [](std::byte* staged, std::byte* home, size_t size) { std::memcpy(staged, home, size); });
  }
  void scatter(int64_t repeat, const LaneSpans& spans) {
    for_each_piece(repeat, spans,
                   [](std::byte* staged, std::byte* home, size_t size) { std::memcpy(home, staged, size); });
  }

 private:
  template <class Move>
  void for_each_piece(int64_t repeat, const LaneSpans& spans, Move move) {
    std::byte* const start = ub_ + (operand_.address + operand_.repeat_stride * repeat).offset;
    for (const LaneSpan& span : spans) {
      const int64_t end = bytes_in(span.end, operand_.type);
      for (int64_t from = bytes_in(span.first, operand_.type); from < end;) {
        const int64_t to =
            operand_.block_stride == blocks(1) ? end : std::min(end, round_up(from + 1, kBlockBytes));
        move(data() + from, start + (operand_.block_stride * (from / kBlockBytes)).count + from % kBlockBytes,
             to - from);
        from = to;
      }
    }
  }

  const VectorOperand& operand_;
  std::byte* ub_;
  std::array<std::byte, kRepeatBytes> bytes_{};
};

// Repeats `first` up to `end`, which share a mask.
void run_strided(const Lanewise& instr, std::byte* ub, int64_t first, int64_t end) {
  if (first == end) return;
  const LaneSpans spans = spans_of(instr.lanes.mask_of(first));
  if (spans.empty()) return;
  Stage dst(instr.dst, ub);
  std::array<Stage, 2> src{Stage(instr.src[0], ub), Stage(instr.src[1], ub)};
  for (int64_t repeat = first; repeat < end; ++repeat) {
    LaneRun run{.dst = dst.data(),
                .count = round_up(spans.back().end, kLaneGroup),
                .first_lane = repeat * instr.lanes.width};
    for (size_t i = 0; i < src.size(); ++i) {
      if (instr.kinds[i] != SourceKind::Vector) continue;
      src[i].gather(repeat, spans);
      run.src[i] = src[i].data();
    }
    if (instr.reads_dst()) dst.gather(repeat, spans);
    run_lanes(instr, run);
    dst.scatter(repeat, spans);
  }
}

}  // namespace

void execute_lanewise(Lanewise instr, std::byte* ub) {
  const Lanes& lanes = instr.lanes;
  if (lanes.repeats == 0) return;
  for (size_t i = 0; i < instr.src.size(); ++i) {
    if (instr.kinds[i] != SourceKind::Element) continue;
    instr.scalar = read_bits(instr.src[i].type, ub + instr.src[i].address.offset);
  }
  const int64_t whole = lanes.last_width == lanes.width ? lanes.repeats : lanes.repeats - 1;
  if (is_dense(instr)) {
    run_dense(instr, ub, whole);
  } else {
    run_strided(instr, ub, 0, whole);
  }
  run_strided(instr, ub, whole, lanes.repeats);
}

void execute(const Lanewise& instr, CoreMemory& memory) {
  execute_lanewise(instr, memory.pointer_to({Space::Ub}));
}

}  // namespace aicsim
