// Executes a Lanewise instruction by cutting it into runs of adjacent lanes. If its operands have no gaps,
// the whole instruction is one run. Otherwise its repeats are computed in buffers, several at a time.
//
// Repeats run in order, and each reads its operands before it writes. Kernels rely on that when they
// accumulate with a repeat stride of zero.
#include "compute/execute.h"
#include "compute/lanes/lane_run.h"
#include "compute/vector/repeat_buffer.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// Whether the repeats can be computed as one run: no operand has gaps, and no write overtakes a read.
bool is_dense(const Lanewise& instr) {
  const Lanes& lanes = instr.lanes;
  const auto has_no_gaps = [&](const VectorOperand& operand) {
    return operand.block_stride == blocks(1) &&
           operand.repeat_stride.count == lanes.width * bits_of(operand.type) / 8;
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

// Executes whole repeats as one run. Without it, the `add` row of tools/bench takes 1.25 times as long.
void run_dense(const Lanewise& instr, std::byte* ub, int64_t repeats) {
  LaneRun run{.dst = ub + instr.dst.address.offset, .count = repeats * instr.lanes.width};
  for (size_t i = 0; i < instr.src.size(); ++i) {
    if (instr.kinds[i] == SourceKind::Vector) run.src[i] = ub + instr.src[i].address.offset;
  }
  run_lanes(instr, run);
}

// Whether a repeat may touch bytes that an earlier one writes, among the first `reach` lanes of each.
bool are_repeats_chained(const Lanewise& instr, int64_t reach) {
  const RepeatExtents writes = RepeatExtents::of(instr.dst, reach);
  const auto overtakes = [&](const VectorOperand& operand) {
    return writes.may_overtake(RepeatExtents::of(operand, reach), instr.lanes.repeats);
  };
  for (size_t i = 0; i < instr.src.size(); ++i) {
    if (instr.kinds[i] == SourceKind::Vector && overtakes(instr.src[i])) return true;
  }
  return overtakes(instr.dst);
}

// Executes the repeats from `first` on.
void run_strided(const Lanewise& instr, std::byte* ub, int64_t first) {
  const Lanes& lanes = instr.lanes;
  const LaneSpans enabled = spans_of(lanes.mask_of(first));
  if (enabled.empty()) return;
  const int64_t reach = enabled.back().end;
  // Index numbers its lanes, so a buffer must leave none out between repeats.
  const int64_t pitch = instr.op == LaneOp::Index ? lanes.width : round_up(reach, kLaneGroup);
  const int64_t most =
      are_repeats_chained(instr, reach) ? 1 : std::min(lanes.repeats - first, kRepeatsAtOnce);
  RepeatBuffer dst(most);
  std::array src{RepeatBuffer(most), RepeatBuffer(most)};
  for_each_repeat_range(lanes, first, most, pitch, [&](const RepeatRange& range) {
    LaneRun run{.dst = dst.data(), .count = range.count * pitch, .first_lane = range.first * lanes.width};
    for (size_t i = 0; i < src.size(); ++i) {
      if (instr.kinds[i] == SourceKind::Vector) run.src[i] = src[i].view(instr.src[i], ub, range);
    }
    if (instr.reads_dst()) dst.load(instr.dst, ub, range);
    run_lanes(instr, run);
    dst.store(instr.dst, ub, range);
  });
}

}  // namespace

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

void execute_lanewise(Lanewise instr, std::byte* ub) {
  const Lanes& lanes = instr.lanes;
  if (lanes.repeats == 0) return;
  for (size_t i = 0; i < instr.src.size(); ++i) {
    if (instr.kinds[i] != SourceKind::Element) continue;
    instr.scalar = read_bits(instr.src[i].type, ub + instr.src[i].address.offset);
  }
  if (!is_dense(instr)) return run_strided(instr, ub, 0);
  const int64_t whole = lanes.last_width == lanes.width ? lanes.repeats : lanes.repeats - 1;
  run_dense(instr, ub, whole);
  if (whole < lanes.repeats) run_strided(instr, ub, whole);
}

void execute(const Lanewise& instr, CoreMemory& memory) {
  execute_lanewise(instr, memory.pointer_to({Space::Ub}));
}

}  // namespace aicsim
