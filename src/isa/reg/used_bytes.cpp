#include "isa/reg/used_bytes.h"

namespace aicsim {
namespace {

// Remembers the latest answer of shuffled() or unshuffled(), which the next pass of a loop mostly asks again.
class LastShuffle {
 public:
  const ByteSets& of(decltype(shuffled) move, const RegOp& op, const ByteSets& bytes) {
    if (bytes != asked_) answer_ = move(op.shuffle, op.width, asked_ = bytes);
    return answer_;
  }

 private:
  ByteSets asked_;
  ByteSets answer_;
};

class UsedBytes {
 public:
  UsedBytes(Tape& tape, const Choices* choices)
      : tape_(tape), choices_(choices), forwards_(tape.ops.size()), backwards_(tape.ops.size()) {
    tape.slots.assign(result_of(tape.steps.size()), 0);
  }

  void find() {
    for (size_t i = tape_.steps.size(); i-- > 0;) visit(i);
    tape_.slot_count = static_cast<int>(used_.size());
  }

 private:
  // One step, with the used bytes of its results.
  struct Step {
    size_t number;
    const RegStep& step;
    const RegOp& op;
    Tape::StepFacts& facts;
    const ByteSet* mask;  // Null if it depends on data.
    ByteSets results;
    ByteSet enabled = mask != nullptr ? op.enabled_by(*mask) : ByteSet::all();  // The lanes that may be.

    [[nodiscard]] ByteSet any_result() const { return results[0] | results[1]; }
  };

  // A value holds its slot from its last use back to the step that makes it.
  ByteSet& used(RegValue value) {
    uint16_t& slot = tape_.slots[value];
    if (value == kNoValue || slot != 0) return used_[slot];
    if (free_slots_.empty()) {
      slot = static_cast<uint16_t>(used_.size());
      return used_.emplace_back();
    }
    slot = free_slots_.back();
    free_slots_.pop_back();
    return used_[slot] = {};
  }
  void use(RegValue value, const ByteSet& bytes) {
    if (value != kNoValue) used(value) |= bytes;
  }

  void visit(size_t i) {
    const RegStep& recorded = tape_.steps[i];
    const RegOp& op = tape_.ops[recorded.op];
    Tape::StepFacts& facts = tape_.step_facts[i];
    Step step{i, recorded, op, facts, tape_.known_mask(recorded.mask), {}};
    for (int result = 0; result < op.results; ++result) step.results.at(result) = used(result_of(i, result));
    facts.is_used = op.results == 0 || !step.any_result().empty();
    if (facts.is_used) {
      facts.used_from = step.results[0].next(0);
      facts.used_to = step.results[0].end();
      facts.needs_mask = step.mask == nullptr || !(step.any_result() & ~step.enabled).empty();
      facts.first_run = static_cast<uint32_t>(tape_.runs.size());
      op.use() == UbUse::None ? follow_registers(step) : follow_memory(step);
      facts.runs = static_cast<uint16_t>(tape_.runs.size() - facts.first_run);
      tape_.has_unknown_masks |= step.mask == nullptr;
    }
    for (int result = 0; result < op.results; ++result)
      free_slots_.push_back(tape_.slots[result_of(i, result)]);
  }

  void follow_registers(const Step& at) {
    using enum RegOpcode;
    const auto [a, b, c] = at.step.sources;
    const RegOp& op = at.op;
    switch (op.opcode) {
      case Unset: tape_.uses_unset = true; break;
      case Lanewise:
      case Carry:
      case Compare: return follow_lanes(at);
      case Select:
        use(a, at.results[0] & at.enabled);
        use(b, at.mask != nullptr ? at.results[0] & ~at.enabled : at.results[0]);
        return use(at.step.mask, at.results[0].whole_lanes(op.width));
      case Reduce: return follow_groups(at);
      case Histogram:
        use(a, at.enabled);
        use(c, at.results[0].whole_lanes(sizeof(uint16_t)));
        return use(at.step.mask, ByteSet::all());
      case Shuffle: {
        const ByteSets& sources = backwards_[at.step.op].of(unshuffled, op, at.results);
        use(a, sources[0]);
        return use(b, sources[1]);
      }
      case Permute: return follow_permute(at);
      case Squeeze: return follow_squeeze(at);
      case CountLanes: return use(at.step.mask, ByteSet::first(at.facts.used_to));
      case BitsToMask:
        return use(a, ByteSet::range(static_cast<int>(op.source_bit(at.facts.used_from) / 8),
                                     static_cast<int>(op.source_bit(at.facts.used_to - 1) / 8 + 1)));
      case MaskToBits: return use(a, ByteSet::first(at.facts.used_to * 8 * op.width));
      case ClearCount: tape_.uses_count = true; break;
      default: break;
    }
  }

  static ByteSet part_of_lanes(const RegOp& op, int bytes) {
    return ByteSet::in_each_lane(op.width, op.offset_of_part(bytes), bytes);
  }

  void follow_lanes(const Step& at) {
    const RegOp& op = at.op;
    const ByteSet lanes = (at.any_result() & part_of_lanes(op, op.result_bytes())).whole_lanes(op.width);
    const ByteSet read = op.is_bitwise() ? at.results[0] : lanes & part_of_lanes(op, op.source_bytes());
    for (const RegValue source : at.step.sources) use(source, read & at.enabled);
    use(at.step.mask, lanes);
  }

  void follow_groups(const Step& at) {
    const int group = at.op.group_bytes();
    const int size = at.op.reduced_bytes();
    ByteSet lanes;
    for (int first = 0; first < kRegisterBytes; first += group) {
      // The lane after a whole register's result is its index.
      if (at.any_result().bits(first / group * size, group == kRegisterBytes ? 2 * size : size) != 0)
        lanes |= ByteSet::range(first, first + group);
    }
    for (const RegValue source : at.step.sources) use(source, lanes & at.enabled);
    use(at.step.mask, lanes);
  }

  [[nodiscard]] std::span<const UbRun> chosen_runs(const Step& at) const {
    const uint32_t first = choices_->first_run[at.number];
    return std::span(choices_->runs).subspan(first, choices_->first_run[at.number + 1] - first);
  }

  // The lanes that an indexed step must fetch: all from the first that is used to the last.
  static ByteSet fetched_lanes(const Step& at) {
    return ByteSet::range(at.facts.used_from, at.facts.used_to).whole_lanes(at.op.width);
  }

  void follow_permute(const Step& at) {
    const ByteSet lanes = fetched_lanes(at);
    use(at.step.sources[1], lanes);
    if (choices_ == nullptr) {
      tape_.picks_reads = true;
      return use(at.step.sources[0], ByteSet::all());
    }
    ByteSet read;
    for (const UbRun& run : chosen_runs(at)) {
      read.add_bits(run.address, at.results[0].bits(run.at, run.size));
      tape_.runs.push_back(run);
    }
    use(at.step.sources[0], read);
  }

  void follow_squeeze(const Step& at) {
    use(at.step.mask, ByteSet::all());
    if (at.mask == nullptr) return use(at.step.sources[0], ByteSet::all());
    ByteSet read;
    int packed = 0;
    for (int lane = at.enabled.next(0); lane < kRegisterBytes; lane = at.enabled.next(lane + at.op.width)) {
      read.add_bits(lane, at.results[0].bits(packed, at.op.width));
      packed += at.op.width;
    }
    use(at.step.sources[0], read);
  }

  void follow_memory(const Step& at) {
    using enum RegOpcode;
    const RegOp& op = at.op;
    at.facts.is_picked = choices_ == nullptr && (op.is_indexed() || at.mask == nullptr);
    (is_store(op.use()) ? tape_.picks_writes : tape_.picks_reads) |= at.facts.is_picked;
    switch (op.opcode) {
      case Load: {
        ByteSets read = backwards_[at.step.op].of(unshuffled, op, at.results);
        if (op.shuffle != Shuffle::Deinterleave) read[1] = {};
        return append_runs(op, at.step, read, tape_.runs);
      }
      case LoadBlocks:
        use(at.step.mask, fetched_lanes(at).whole_lanes(kBlockBytes));
        return append_runs(op, at.step, {fetched_lanes(at) & at.enabled}, tape_.runs);
      case Store:
      case StoreBlocks: return follow_store(at);
      case ScalarLoad:
        return tape_.runs.push_back({at.step.address, 0, static_cast<uint16_t>(at.step.scalar)});
      case ScalarStore: return tape_.runs.push_back({at.step.address, 0, op.width});
      default: return follow_indexed(at);
    }
  }

  void follow_store(const Step& at) {
    ByteSets stored;
    ByteSets taken;
    if (at.step.mask == kNoValue) {
      const auto size = static_cast<int>(at.step.scalar);
      stored = {ByteSet::first(size), ByteSet::first(size - kRegisterBytes)};
      taken = backwards_[at.step.op].of(unshuffled, at.op, stored);
    } else {
      const ByteSets enabled = stored_sources(at.op, at.step, at.mask != nullptr ? *at.mask : ByteSet::all());
      stored = forwards_[at.step.op].of(shuffled, at.op, enabled);
      if (at.op.shuffle != Shuffle::Interleave) stored[1] = {};
      taken = backwards_[at.step.op].of(unshuffled, at.op, stored);
      use(at.step.mask, taken[0]);
    }
    use(at.step.sources[0], taken[0]);
    use(at.step.sources[1], taken[1]);
    append_runs(at.op, at.step, stored, tape_.runs);
  }

  void follow_indexed(const Step& at) {
    const RegOp& op = at.op;
    const auto [a, b, c] = at.step.sources;
    const bool stores = is_store(op.use());
    const ByteSet lanes = stores ? ByteSet::all() : fetched_lanes(at);
    ByteSet moved = choices_ == nullptr ? lanes & at.enabled : ByteSet{};
    if (choices_ == nullptr) {
      tape_.runs.push_back({at.step.address, 0, 1});
    } else {
      for (const UbRun& run : chosen_runs(at)) {
        if (!lanes.has(run.at)) continue;
        moved |= ByteSet::range(run.at, run.at + run.size);
        tape_.runs.push_back(run);
      }
    }
    if (stores) use(a, moved);
    if (op.opcode == RegOpcode::StoreSqueezed) {
      tape_.uses_count = true;
      return use(b, ByteSet::first(sizeof(uint32_t)));
    }
    const ByteSet enabled = lanes & at.enabled;
    ByteSet indices;
    for (int lane = enabled.next(0); lane < kRegisterBytes; lane = enabled.next(lane + op.width))
      indices.add((op.slot + lane / op.width) * op.index_bytes, op.index_bytes);
    use(stores ? b : a, indices);
    use(at.step.mask, op.opcode == RegOpcode::GatherBlocks ? ByteSet::all() : lanes);
  }

  Tape& tape_;
  const Choices* choices_;
  std::vector<ByteSet> used_{1};  // By slot.
  std::vector<uint16_t> free_slots_;
  std::vector<LastShuffle> forwards_;  // These two are by operation.
  std::vector<LastShuffle> backwards_;
};

}  // namespace

void find_used_bytes(Tape& tape, const Choices* choices) { UsedBytes(tape, choices).find(); }

}  // namespace aicsim
