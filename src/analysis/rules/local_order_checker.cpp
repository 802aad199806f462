#include "analysis/rules/local_order_checker.h"

#include <map>
#include <set>

namespace aicsim {
namespace {

using Hazard = LocalOrderChecker::Hazard;

constexpr size_t kUbUses = static_cast<size_t>(UbUse::None);

// Tells for each operation whether its range of UB meets that of another, and one of the two stores.
std::vector<bool> contested_ops(const Tape& tape) {
  std::vector<uint16_t> touching;
  for (const Tape::OpAccess& each : tape.accesses) {
    if (touching.empty() || touching.back() != each.op) touching.push_back(each.op);
  }
  std::vector<bool> contested(tape.ops.size());
  for (const uint16_t store : touching) {
    if (!is_store(tape.ops[store].use())) continue;
    const ByteRange stored = tape.op_facts[store].extent;
    for (const uint16_t other : touching) {
      const ByteRange range = tape.op_facts[other].extent;
      if (other != store && range.from < stored.to && stored.from < range.to)
        contested[store] = contested[other] = true;
    }
  }
  return contested;
}

// Accesses through one register form a chain, and so do those of scalar code. A vector clock gives, for each
// chain, how many steps of the tape lie up to its latest access that is sure to be over.
class HazardSearch {
 public:
  explicit HazardSearch(const Tape& tape) : tape_(tape), contested_(contested_ops(tape)) {
    for (const RegStep& step : tape.steps) {
      if (contested_[step.op]) chains_.try_emplace(chain_key(step), chains_.size());
    }
  }

  std::vector<Hazard> run() && {
    if (chains_.empty()) return {};
    const Clock start(chains_.size());
    of_slot_.assign(tape_.slot_count, start);
    of_chain_.assign(chains_.size(), start);
    issued_.fill(start);
    awaited_.fill(start);
    auto buffered = tape_.buffered.begin();
    for (size_t i = 0; i < tape_.steps.size(); ++i) {
      if (buffered != tape_.buffered.end() && buffered->step == i) {
        follow_buffered(i, streams_[(buffered++)->buffer]);
      } else if (tape_.step_facts[i].is_used) {
        follow(i);
      }
    }
    return std::move(hazards_);
  }

 private:
  using Clock = boost::container::small_vector<uint32_t, 8>;

  // An earlier access to some bytes of one 32-byte block.
  struct Touch {
    size_t step;
    size_t chain;
    uint32_t bytes;
    bool stores;
    // The step that moves the bytes, which is a later one for a store's partial block.
    size_t done_at = step;
  };
  static constexpr size_t kHeld = SIZE_MAX;  // The done_at of bytes that a buffer still holds.

  // What the buffer of unaligned loads or stores has in it.
  struct Stream {
    std::optional<Clock> awaited_at_fill;  // What barriers had made loads wait for, when it was filled.
    int64_t held_block = 0;
    std::vector<size_t> held_stores;  // The steps that have left bytes of that block in it.
  };

  static void merge(Clock& into, const Clock& other) {
    for (size_t i = 0; i < into.size(); ++i) into[i] = std::max(into[i], other[i]);
  }

  [[nodiscard]] int chain_key(const RegStep& step) const {
    return tape_.ops[step.op].use() >= UbUse::ScalarLoad ? -1 : step.variable;
  }

  void follow_buffered(size_t i, Stream& stream) {
    const RegOp& op = tape_.ops[tape_.steps[i].op];
    if (op.opcode == RegOpcode::FlushStore) return write_held_block(i, stream);
    if (!is_store(op.use())) {
      const bool has_head = stream.awaited_at_fill && tape_.steps[i].address % kBlockBytes != 0;
      if (op.opcode == RegOpcode::Load && tape_.step_facts[i].is_used)
        follow(i, has_head ? &*stream.awaited_at_fill : nullptr);
      stream.awaited_at_fill = awaited_.at(static_cast<size_t>(UbUse::VectorLoad));
      return;
    }
    const std::span<const UbRun> runs = tape_.runs_of(i);
    if (runs.empty()) return;
    const int64_t end = runs.back().address + runs.back().size;
    if (end / kBlockBytes != stream.held_block) write_held_block(i, stream);
    follow(i);
    if (end % kBlockBytes == 0 || !contested_[tape_.steps[i].op]) return;
    stream.held_block = end / kBlockBytes;
    stream.held_stores.push_back(i);
    for (Touch& touch : touches_[stream.held_block]) {
      if (touch.step == i) touch.done_at = kHeld;
    }
  }

  void write_held_block(size_t i, Stream& stream) {
    if (stream.held_stores.empty()) return;
    for (Touch& touch : touches_[stream.held_block]) {
      if (!std::ranges::binary_search(stream.held_stores, touch.step)) continue;
      touch.done_at = i;
      of_chain_[touch.chain][touch.chain] = static_cast<uint32_t>(i + 1);
      issued_.at(static_cast<size_t>(UbUse::VectorStore))[touch.chain] = static_cast<uint32_t>(i + 1);
    }
    stream.held_stores.clear();
  }

  // `awaited_at_fill` is given for a load that takes its first bytes from its buffer.
  void follow(size_t i, const Clock* awaited_at_fill = nullptr) {
    const RegStep& step = tape_.steps[i];
    const RegOp& op = tape_.ops[step.op];
    if (op.opcode == RegOpcode::Barrier) return pass_barrier(i, op);
    Clock clock = of_slot_[tape_.slots[step.mask]];
    for (const RegValue source : step.sources) merge(clock, of_slot_[tape_.slots[source]]);
    // The tape does not say where a scalar operand came from, so it may be what any scalar load read.
    if (op.has_scalar) merge(clock, issued_.at(static_cast<size_t>(UbUse::ScalarLoad)));
    if (op.use() != UbUse::None) {
      const auto use = static_cast<size_t>(op.use());
      const auto chain = chains_.find(chain_key(step));
      if (chain != chains_.end()) {
        merge(clock, of_chain_[chain->second]);
        clock[chain->second] = static_cast<uint32_t>(i + 1);
      }
      std::optional<Clock> at_fill;
      if (awaited_at_fill != nullptr) merge(at_fill.emplace(clock), *awaited_at_fill);
      merge(clock, awaited_.at(use));
      if (chain != chains_.end()) {
        of_chain_[chain->second] = clock;
        if (contested_[step.op]) check_runs({i, chain->second, 0, is_store(op.use())}, clock, at_fill);
      }
      merge(issued_.at(use), clock);
    }
    for (int result = 0; result < op.results; ++result) of_slot_[tape_.slots[result_of(i, result)]] = clock;
  }

  void pass_barrier(size_t i, const RegOp& op) {
    last_barrier_ = i;
    for (size_t from = 0; from < kUbUses; ++from) {
      for (size_t to = 0; to < kUbUses; ++to) {
        if ((op.waits_for >> from & op.holds >> to & 1) != 0) merge(awaited_.at(to), issued_.at(from));
      }
    }
  }

  void check_runs(Touch touch, const Clock& clock, const std::optional<Clock>& at_fill) {
    const int64_t first_block = tape_.steps[touch.step].address / kBlockBytes;
    for (const UbRun& run : tape_.runs_of(touch.step)) {
      const int64_t end = run.address + run.size;
      for (int64_t from = run.address; from < end; from = round_up(from + 1, kBlockBytes)) {
        const int64_t size = std::min(end, round_up(from + 1, kBlockBytes)) - from;
        touch.bytes = static_cast<uint32_t>(((uint64_t{1} << size) - 1) << from % kBlockBytes);
        const int64_t block = from / kBlockBytes;
        check_block(block, touch, clock, at_fill && block == first_block ? *at_fill : clock);
      }
    }
  }

  // `at_move` is the clock of the step that moves this block, which may precede the later access.
  void check_block(int64_t block, const Touch& later, const Clock& clock, const Clock& at_move) {
    auto& touches = touches_[block];
    for (Touch& earlier : touches) {
      const uint32_t shared = earlier.bytes & later.bytes;
      if (shared == 0) continue;
      if ((earlier.stores || later.stores) && at_move[earlier.chain] <= earlier.done_at &&
          reported_.emplace(tape_.steps[earlier.step].op, tape_.steps[later.step].op).second) {
        const int first = std::countr_zero(shared);
        const auto buffer = clock[earlier.chain] <= earlier.step      ? Hazard::Buffer::None
                            : clock[earlier.chain] <= earlier.done_at ? Hazard::Buffer::OfStore
                                                                      : Hazard::Buffer::OfLoad;
        hazards_.push_back({earlier.step, later.step, block * kBlockBytes + first,
                            std::countr_one(shared >> first),
                            last_barrier_ > earlier.step ? last_barrier_ : std::nullopt, buffer});
      }
      // Whatever must follow the earlier access must also follow a store, or a load of the same chain.
      if (later.stores || (!earlier.stores && earlier.chain == later.chain)) earlier.bytes &= ~shared;
    }
    touches.erase(
        std::remove_if(touches.begin(), touches.end(), [](const Touch& each) { return each.bytes == 0; }),
        touches.end());
    touches.push_back(later);
  }

  const Tape& tape_;
  std::vector<bool> contested_;
  std::map<int, size_t> chains_;
  std::vector<Clock> of_slot_;
  std::vector<Clock> of_chain_;
  std::array<Clock, kUbUses> issued_;   // What a barrier on each kind of access would wait for.
  std::array<Clock, kUbUses> awaited_;  // What the barriers so far make each kind of access wait for.
  std::optional<size_t> last_barrier_;
  std::unordered_map<int64_t, boost::container::small_vector<Touch, 2>> touches_;  // By block.
  std::unordered_map<uint32_t, Stream> streams_;                                   // By buffer.
  std::set<std::pair<uint16_t, uint16_t>> reported_;
  std::vector<Hazard> hazards_;
};

}  // namespace

void LocalOrderChecker::on_ending(const Executed& executed) {
  const auto* function = std::get_if<VectorFunction>(&executed.instr);
  if (function == nullptr) return;
  if (function->tape->is_dynamic()) {
    const VectorFunction& resolved = context_.resolved(executed.ref, *function);
    for (const Hazard& hazard : HazardSearch(*resolved.tape).run()) report(executed.ref, resolved, hazard);
    return;
  }
  constexpr size_t kMostVerdicts = 1024;
  if (verdicts_.size() > kMostVerdicts) verdicts_.clear();
  const auto [verdict, is_new] = verdicts_.try_emplace(function->tape.get());
  if (is_new) verdict->second = {function->tape, HazardSearch(*function->tape).run()};
  for (const Hazard& hazard : verdict->second.hazards) report(executed.ref, *function, hazard);
}

void LocalOrderChecker::report(const InstrRef& ref, const VectorFunction& function, const Hazard& hazard) {
  constexpr EnumNames<UbUse, kUbUses> kMemTypes{"VEC_LOAD", "VEC_STORE", "SCALAR_LOAD", "SCALAR_STORE"};
  const Tape& tape = *function.tape;
  const auto op_of = [&](size_t step) -> const RegOp& { return tape.ops[tape.steps[step].op]; };
  const auto place = [&](size_t step, std::string note) {
    return context_.place_of({ref.core, ref.pipe, op_of(step).site, ref.sequence}, std::move(note));
  };
  const RegOp& earlier = op_of(hazard.earlier);
  const RegOp& later = op_of(hazard.later);
  const auto deed = [](const RegOp& op) { return is_store(op.use()) ? "the write" : "the read"; };
  const Address start{.space = Space::Ub,
                      .buffer = function.homes[tape.steps[hazard.later].op].buffer,
                      .offset = hazard.address};
  const bool is_buffered = hazard.buffer != Hazard::Buffer::None;
  const bool has_wrong_barrier = hazard.barrier && !is_buffered;
  Finding finding{
      .severity = is_store(later.use()) || has_wrong_barrier ? Severity::Warning : Severity::Error,
      .kind = FindingKind::Race,
      .message = fmt::format(
          "{} {} {}, and no LocalMemBar orders that after {} {} them in the same vector function", later.name,
          is_store(later.use()) ? "writes" : "reads", context_.describe_bytes(ref.core, start, {hazard.size}),
          earlier.name, is_store(earlier.use()) ? "writing" : "reading"),
      .fix = fmt::format("put LocalMemBar<MemType::{}, MemType::{}>() between the two",
                         kMemTypes[earlier.use()], kMemTypes[later.use()]),
      .sites = {place(hazard.later, deed(later)), place(hazard.earlier, deed(earlier))}};
  if (is_buffered) {
    finding.fix =
        hazard.buffer == Hazard::Buffer::OfStore
            ? "a store's last partial block is written by StoreUnAlignPost: put the LocalMemBar after that"
            : "a load's first partial block is read by LoadUnAlignPre: call that after the LocalMemBar";
  }
  if (hazard.barrier) {
    finding.sites.push_back(place(*hazard.barrier, is_buffered
                                                       ? "this barrier misses the partial block"
                                                       : "this barrier orders other kinds of access"));
  }
  context_.findings.add(std::move(finding));
}

}  // namespace aicsim
