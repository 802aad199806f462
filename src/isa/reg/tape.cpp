// Works out a tape's facts in four passes: the masks that need no data, the used bytes, the accesses and the
// loops.
#include "isa/reg/tape.h"

#include <utility>

#include "isa/reg/used_bytes.h"

namespace aicsim {
namespace {

void find_known_masks(Tape& tape, const Choices* choices) {
  tape.masks = {ByteSet::all()};
  tape.masks.insert(tape.masks.end(), tape.patterns.begin(), tape.patterns.end());
  tape.mask_numbers.assign(result_of(tape.steps.size()), Tape::kUnknownMask);
  tape.mask_numbers[kNoValue] = 0;
  const auto set = [&](RegValue value, const ByteSet& bits) {
    if (tape.masks.back() != bits) tape.masks.push_back(bits);
    tape.mask_numbers[value] = static_cast<uint32_t>(tape.masks.size() - 1);
  };
  if (choices != nullptr) {
    for (const auto& [value, bits] : choices->masks) set(value, bits);
  }
  constexpr ByteSet kNone;
  const auto source = [&](RegValue value) { return value == kNoValue ? &kNone : tape.known_mask(value); };
  for (size_t i = 0; i < tape.steps.size(); ++i) {
    const RegStep& step = tape.steps[i];
    const RegOp& op = tape.ops[step.op];
    if (op.opcode == RegOpcode::SetMask)
      tape.mask_numbers[result_of(i)] = static_cast<uint32_t>(step.scalar + 1);
    if (!op.on_masks) continue;
    const ByteSet* a = source(step.sources[0]);
    const ByteSet* b = source(step.sources[1]);
    const ByteSet* mask = tape.known_mask(step.mask);
    if (a == nullptr || b == nullptr || mask == nullptr) continue;
    const ByteSets results = mask_results(op, *a, *b, *mask);
    for (int result = 0; result < op.results; ++result) set(result_of(i, result), results.at(result));
  }
}

// Turns the ranges of one operation into few accesses: it joins those that touch, and then groups equal
// ranges at equal distances.
void add_op_accesses(Tape& tape, uint16_t op, std::vector<ByteRange>& ranges) {
  if (ranges.empty()) return;
  if (!std::ranges::is_sorted(ranges, {}, &ByteRange::from)) std::ranges::sort(ranges, {}, &ByteRange::from);
  const AccessKind kind = is_store(tape.ops[op].use()) ? AccessKind::Write : AccessKind::Read;
  for (auto next = ranges.begin(); next != ranges.end();) {
    ByteRange range = *next;
    for (; next != ranges.end() && next->from <= range.to; ++next) range.to = std::max(range.to, next->to);
    tape.op_facts[op].extent = {ranges.front().from, range.to};
    const Bytes length{range.to - range.from};
    if (!tape.accesses.empty() && tape.accesses.back().op == op) {
      Access& group = tape.accesses.back().access;
      const Bytes distance{range.from - group.start.offset};
      if (group.length == length && (group.count == 1 || distance == group.stride * group.count)) {
        if (group.count++ == 1) group.stride = distance;
        continue;
      }
    }
    tape.accesses.push_back(
        {op, {.kind = kind, .start = {.space = Space::Ub, .offset = range.from}, .length = length}});
  }
}

void find_accesses(Tape& tape) {
  std::vector<std::vector<ByteRange>> ranges(tape.ops.size());
  for (size_t i = 0; i < tape.steps.size(); ++i) {
    const uint16_t op = tape.steps[i].op;
    Tape::OpFacts& facts = tape.op_facts[op];
    ++facts.steps;
    facts.is_picked |= tape.step_facts[i].is_picked;
    if (tape.ops[op].use() == UbUse::None) continue;
    for (const UbRun& run : tape.runs_of(i)) {
      const ByteRange range{run.address, run.address + run.size};
      if (ranges[op].empty()) facts.first = range;
      if (!ranges[op].empty() && ranges[op].back().to == range.from) {
        ranges[op].back().to = range.to;
      } else {
        ranges[op].push_back(range);
      }
    }
  }
  for (size_t op = 0; op < ranges.size(); ++op) add_op_accesses(tape, static_cast<uint16_t>(op), ranges[op]);
}

// Operations are numbered as they first ran, so a step whose number does not rise has jumped back to the head
// of a loop. Where nested loops share a head, the jump from the lowest number is the innermost loop's.
void find_loops(Tape& tape) {
  constexpr int kNone = -1;
  const auto for_each_move = [&](auto visit) {
    int from = kNone;
    for (size_t i = 0; i < tape.steps.size(); ++i) {
      if (const int op = tape.steps[i].op; !tape.ops[op].is_glue) visit(std::exchange(from, op), op, i);
    }
  };
  std::vector<int> tails(tape.ops.size(), INT32_MAX);
  for_each_move([&](int from, int to, size_t /*step*/) {
    if (from >= to) tails[to] = std::min(tails[to], from);
  });
  for_each_move([&](int from, int to, size_t step) {
    tape.step_facts[step].starts_loop = tails[to] != INT32_MAX && tails[to] != from;
  });
}

}  // namespace

Tape::Tape(Recording recording, const Choices* choices)
    : Recording(std::move(recording)), step_facts(steps.size()), op_facts(ops.size()) {
  find_known_masks(*this, choices);
  find_used_bytes(*this, choices);
  find_accesses(*this);
  find_loops(*this);
}

}  // namespace aicsim
