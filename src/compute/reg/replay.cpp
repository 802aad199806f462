// Replays the tape of a vector function, step by step and in program order. Steps whose results are never
// used are left out, and so are the masks that the tape already knows.
#include "compute/reg/replay.h"

#include "compute/execute.h"
#include "compute/reg/register_ops.h"
#include "isa/special_registers.h"

namespace aicsim {
namespace {

// UB as a replay sees it.
class ReplayedUb {
 public:
  virtual ~ReplayedUb() = default;

  virtual std::byte* bytes_of(const UbRun& run) = 0;
  // Judges a run that data has picked, and returns whether the step may touch it.
  virtual bool admits(uint16_t op, int64_t address, int size) = 0;
};

class RealUb final : public ReplayedUb {
 public:
  RealUb(const VectorFunction& function, CoreMemory& memory) : function_(function), memory_(memory) {}

  std::byte* bytes_of(const UbRun& run) override {
    return memory_.pointer_to({.space = Space::Ub, .offset = run.address});
  }

  bool admits(uint16_t op, int64_t address, int size) override {
    const RegOp& picker = function_.tape->ops[op];
    const Access access =
        function_.attributed(op, {is_store(picker.use()) ? AccessKind::Write : AccessKind::Read,
                                  {.space = Space::Ub, .offset = address},
                                  {size}});
    if (picker.opcode == RegOpcode::GatherBlocks && !is_multiple(address, kBlockBytes))
      throw Fault(memory_.buffers().misaligned(access, picker.name));
    if (!memory_.is_ready_for(access)) memory_.check_picked(access, picker.name);
    return true;
  }

 private:
  const VectorFunction& function_;
  CoreMemory& memory_;
};

// Copies UB a page at a time, as the replay reaches it.
class CopiedUb final : public ReplayedUb {
 public:
  CopiedUb(const CoreMemory& memory, Bytes size)
      : real_(memory.pointer_to({Space::Ub})),
        size_(size.count),
        copy_(std::make_unique_for_overwrite<std::byte[]>(size_)),
        is_copied_(divide_up(size_, kPageBytes)) {}

  std::byte* bytes_of(const UbRun& run) override {
    if (!admits(0, run.address, run.size)) return outside_.data();
    for (int64_t page = run.address / kPageBytes; page * kPageBytes < run.address + run.size; ++page) {
      if (is_copied_[page]) continue;
      is_copied_[page] = true;
      const int64_t from = page * kPageBytes;
      std::memcpy(&copy_[from], real_ + from, std::min(kPageBytes, size_ - from));
    }
    return &copy_[run.address];
  }

  bool admits(uint16_t /*op*/, int64_t address, int size) override {
    return address >= 0 && address + size <= size_;
  }

 private:
  static constexpr int64_t kPageBytes = 1024;

  const std::byte* real_;
  int64_t size_;
  std::unique_ptr<std::byte[]> copy_;
  std::vector<bool> is_copied_;
  std::array<std::byte, size_t{2} * kRegisterBytes> outside_{};  // Stands for any bytes beyond UB.
};

class Replay {
 public:
  // `choices` is filled if it is not null.
  Replay(const Tape& tape, ReplayedUb& ub, const CoreMemory& memory, Choices* choices = nullptr)
      : tape_(tape), ub_(ub), choices_(choices), registers_(tape.slot_count), units_(tape.ops.size()) {
    if (tape.uses_count)
      std::memcpy(&squeezed_, memory.pointer_to(kSqueezedBytes.address), sizeof(squeezed_));
  }

  // Returns the final value of the AR register.
  uint64_t run() {
    for (size_t i = 0; i < tape_.steps.size(); ++i) {
      if (choices_ != nullptr) choices_->first_run.push_back(static_cast<uint32_t>(choices_->runs.size()));
      if (tape_.step_facts[i].is_used) run_step(i);
    }
    if (choices_ != nullptr) choices_->first_run.push_back(static_cast<uint32_t>(choices_->runs.size()));
    return squeezed_;
  }

 private:
  struct Step {
    size_t number;
    const RegStep& step;
    const RegOp& op;
    const Tape::StepFacts& facts;
    Register& result;
    const Register& a;
    const Register& b;
  };

  Register& held(RegValue value) { return registers_[tape_.slots[value]]; }
  Register* second_result(const Step& at) {
    return at.op.results == 2 ? &held(result_of(at.number, 1)) : nullptr;
  }

  ByteSet mask_of(RegValue value) {
    const ByteSet* known = tape_.known_mask(value);
    return known != nullptr ? *known : held(value).mask();
  }
  ByteSet source_mask(RegValue value) { return value == kNoValue ? ByteSet{} : mask_of(value); }
  ByteSet enabled(const Step& at) { return at.op.enabled_by(mask_of(at.step.mask)); }
  void put_mask(RegValue value, const ByteSet& bits) {
    held(value).set_mask(bits);
    if (choices_ != nullptr) choices_->masks.emplace_back(value, bits);
  }

  void run_step(size_t i) {
    const RegStep& step = tape_.steps[i];
    const RegOp& op = tape_.ops[step.op];
    const Step at{
        i, step, op, tape_.step_facts[i], held(result_of(i)), held(step.sources[0]), held(step.sources[1])};
    if (op.on_masks) return combine_masks(at);
    using enum RegOpcode;
    switch (op.opcode) {
      case Unset: at.result.bytes.fill(std::byte{0xFF}); return put_mask(result_of(i), ByteSet::all());
      case Lanewise:
      case Index: return compute_lanes(at);
      case Carry: return carry(at);
      case Compare: return put_mask(result_of(i), compare_lanes(op, at.a, at.b, step.scalar) & enabled(at));
      case Select: return blend(at.result, enabled(at), at.a, at.b);
      case Reduce: return reduce_lanes(op, at.result, second_result(at), at.a, at.b, enabled(at));
      case Histogram: return count_bytes(op, at.result, at.a, held(step.sources[2]), enabled(at));
      case Shuffle: return shuffle_lanes(op, at.result, second_result(at), at.a, at.b);
      case Permute: return permute(at);
      case Squeeze:
        return second_result(at)->set_lane(0, sizeof(uint32_t), squeeze_lanes(at.result, at.a, enabled(at)));
      case CountLanes: return count_lanes(op, at.result, enabled(at));
      case BitsToMask: return put_mask(result_of(i), bits_to_mask(op, at.a));
      case MaskToBits: return at.result.set_mask(mask_to_bits(op, mask_of(step.sources[0])));
      case Load:
      case LoadBlocks:
      case Gather:
      case GatherBlocks: return load(at);
      case Store:
      case StoreBlocks:
      case Scatter:
      case StoreSqueezed: return store(at);
      case ScalarStore: std::memcpy(ub_.bytes_of(tape_.runs_of(i)[0]), &step.scalar, op.width); break;
      case ClearCount: squeezed_ = 0; break;
      case SetMask:
      case ScalarLoad:
      case PrimeLoad:
      case FlushStore:
      case Barrier: break;
    }
  }

  void combine_masks(const Step& at) {
    if (tape_.known_mask(result_of(at.number)) != nullptr) return;
    const ByteSets results = mask_results(at.op, source_mask(at.step.sources[0]),
                                          source_mask(at.step.sources[1]), mask_of(at.step.mask));
    for (int result = 0; result < at.op.results; ++result)
      put_mask(result_of(at.number, result), results.at(result));
  }

  void compute_lanes(const Step& at) {
    std::unique_ptr<LaneUnit>& unit = units_[at.step.op];
    if (!unit) unit = std::make_unique<LaneUnit>(at.op);
    unit->run(at.result, at.a, at.b, held(at.step.sources[2]), at.step.scalar);
    if (at.facts.needs_mask) blend(at.result, enabled(at), at.result, held(kNoValue));
  }

  // With no carry in, a subtraction borrows nothing, which is a carry of 1.
  void carry(const Step& at) {
    const RegValue given = at.step.sources[2];
    const ByteSet carry_in = at.op.lane_op == LaneOp::Sub ? mask_of(given) : source_mask(given);
    put_mask(result_of(at.number, 1), add_with_carry(at.op, at.result, at.a, at.b, carry_in) & enabled(at));
    blend(at.result, enabled(at), at.result, held(kNoValue));
  }

  static ByteSet fetched_lanes(const Step& at) {
    return ByteSet::range(at.facts.used_from, at.facts.used_to).whole_lanes(at.op.width);
  }

  void permute(const Step& at) {
    const uint16_t width = at.op.width;
    const ByteSet lanes = fetched_lanes(at);
    for (int lane = lanes.next(0); lane < lanes.end(); lane += width) {
      const auto source = static_cast<int32_t>(at.b.lane(lane, width) * width % kRegisterBytes);
      at.result.set_lane(lane, width, at.a.lane(source, width));
      if (choices_ != nullptr) choices_->runs.push_back({source, static_cast<uint16_t>(lane), width});
    }
  }

  void pick(const Step& at, int64_t address, int first_byte, int size) {
    if (size == 0 || !ub_.admits(at.step.op, address, size)) return;
    picked_.push_back(
        {static_cast<int32_t>(address), static_cast<uint16_t>(first_byte), static_cast<uint16_t>(size)});
  }

  void pick_by_index(const Step& at) {
    const RegOp& op = at.op;
    if (op.opcode == RegOpcode::StoreSqueezed) {
      const auto size = static_cast<int>(at.b.lane(0, sizeof(uint32_t)));
      pick(at, at.step.address + int64_t{static_cast<uint32_t>(squeezed_)}, 0, size);
      squeezed_ += at.step.scalar * size;
      return;
    }
    const bool stores = op.opcode == RegOpcode::Scatter;
    const ByteSet lanes = stores ? enabled(at) : enabled(at) & fetched_lanes(at);
    const int64_t scale = op.opcode == RegOpcode::GatherBlocks ? 1 : op.element_bytes;
    for (int lane = lanes.next(0); lane < kRegisterBytes; lane = lanes.next(lane + op.width)) {
      const uint64_t index =
          (stores ? at.b : at.a).lane((op.slot + lane / op.width) * op.index_bytes, op.index_bytes);
      // The chip computes an address in 32 bits, so an index may count backwards.
      pick(at, at.step.address + int64_t{static_cast<int32_t>(index * scale)}, lane, op.element_bytes);
    }
  }

  // The runs that the step moves. Those that the tape could not list were not checked at issue.
  std::span<const UbRun> runs_of(const Step& at) {
    if (!tape_.op_facts[at.step.op].is_picked) return tape_.runs_of(at.number);
    picked_.clear();
    if (at.op.is_indexed()) {
      pick_by_index(at);
      if (choices_ != nullptr) choices_->runs.insert(choices_->runs.end(), picked_.begin(), picked_.end());
      return picked_;
    }
    ByteSets moved{enabled(at) & fetched_lanes(at)};
    if (is_store(at.op.use())) {
      moved = shuffled(at.op.shuffle, at.op.width, stored_sources(at.op, at.step, mask_of(at.step.mask)));
      if (at.op.shuffle != Shuffle::Interleave) moved[1] = {};
    }
    append_runs(at.op, at.step, moved, picked_);
    std::erase_if(picked_, [&](const UbRun& run) { return !ub_.admits(at.step.op, run.address, run.size); });
    return picked_;
  }

  void load(const Step& at) {
    const bool shuffles = at.op.shuffle != Shuffle::None;
    const std::span<const UbRun> runs = runs_of(at);
    if (at.op.opcode != RegOpcode::Load) at.result = {};
    auto* bytes = reinterpret_cast<std::byte*>(shuffles ? in_transit_.data() : &at.result);
    for (const UbRun& run : runs) std::memcpy(bytes + run.at, ub_.bytes_of(run), run.size);
    if (!shuffles) return;
    shuffle_lanes(at.op, at.result, second_result(at), in_transit_[0],
                  at.op.shuffle == Shuffle::Deinterleave ? in_transit_[1] : held(kNoValue));
  }

  void store(const Step& at) {
    const bool shuffles = at.op.shuffle != Shuffle::None;
    if (shuffles) {
      shuffle_lanes(at.op, in_transit_[0], at.op.shuffle == Shuffle::Interleave ? &in_transit_[1] : nullptr,
                    at.a, at.b);
    }
    const auto* bytes = reinterpret_cast<const std::byte*>(shuffles ? in_transit_.data() : &at.a);
    for (const UbRun& run : runs_of(at)) std::memcpy(ub_.bytes_of(run), bytes + run.at, run.size);
  }

  std::array<Register, 2> in_transit_;  // The bytes of a load or store, on UB's side of its shuffle.
  const Tape& tape_;
  ReplayedUb& ub_;
  Choices* choices_;
  std::vector<Register> registers_;
  std::vector<std::unique_ptr<LaneUnit>> units_;  // By operation, made on first use.
  std::vector<UbRun> picked_;
  uint64_t squeezed_ = 0;
};

}  // namespace

void execute(const VectorFunction& function, CoreMemory& memory) {
  RealUb ub(function, memory);
  const uint64_t squeezed = Replay(*function.tape, ub, memory).run();
  if (function.tape->uses_count)
    std::memcpy(memory.pointer_to(kSqueezedBytes.address), &squeezed, sizeof(squeezed));
}

VectorFunction resolve(const VectorFunction& function, const CoreMemory& memory) {
  CopiedUb ub(memory, function.ub_size);
  Choices choices;
  Replay(*function.tape, ub, memory, &choices).run();
  const Recording& recording = *function.tape;
  return {std::make_shared<const Tape>(recording, &choices), function.homes, function.ub_size};
}

void foresee(const VectorFunction& function, const CoreMemory& memory, Address address,
             std::span<std::byte> into) {
  CopiedUb ub(memory, function.ub_size);
  Replay(*function.tape, ub, memory).run();
  for (size_t i = 0; i < into.size(); ++i)
    into[i] = *ub.bytes_of({static_cast<int32_t>(address.offset + i), 0, 1});
}

}  // namespace aicsim
