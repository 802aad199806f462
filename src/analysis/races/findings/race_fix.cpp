#include "analysis/races/findings/race_fix.h"

namespace aicsim {
namespace {

using Passes = ProgramLog::Passes;

constexpr std::string_view kPrimeAndDrain = "; also set it once before the loop and wait for it once after";
// SyncAll uses the cross-core flag ids from 11 up and Matmul those from 0 up, so a fix tries 10 first.
constexpr int kFirstSyncAllId = 11;

bool writes(const AccessRecord& record) { return record.access.kind == AccessKind::Write; }

// Returns whether `one`'s line first ran before `other`'s, in a block that ran both. A helper function may be
// called both before and after the other line, so passes (executions) through the same callers are tried
// first.
std::optional<bool> is_line_first(const AccessRecord& one, const AccessRecord& other,
                                  const ProgramLog& program) {
  for (const auto passes : {&ProgramLog::passes_of_call, &ProgramLog::passes}) {
    for (const AccessRecord* block : {&one, &other}) {
      const Passes ones = (program.*passes)(*block, one.by.site);
      const Passes others = (program.*passes)(*block, other.by.site);
      if (ones.count > 0 && others.count > 0 && ones.first != others.first) return ones.first < others.first;
    }
  }
  return std::nullopt;
}

// Returns whether the reader has already waited for an earlier store of this line. This store then refills a
// buffer, and is meant to come after the read.
bool is_refill(const AccessRecord& store, const AccessRecord& read, const ProgramLog& program) {
  AccessRecord first_store = store;
  first_store.by.sequence = program.passes(store, store.by.site).first;
  return first_store.by.sequence != 0 && first_store.by.sequence != store.by.sequence &&
         program.handover_between(first_store, read);
}

bool is_meant_first(const AccessRecord& one, const AccessRecord& other, const ProgramLog& program) {
  if (share_a_block(one, other)) return !precedes_in_program(other.by, one.by);
  if (program.handover_between(one, other)) return true;
  if (program.handover_between(other, one)) return false;
  if (writes(one) && !writes(other) && is_refill(one, other, program)) return false;
  if (writes(other) && !writes(one) && is_refill(other, one, program)) return true;
  return is_line_first(one, other, program).value_or(writes(one) || !writes(other));
}

// Returns whether two lines of one block strictly alternate, `leader` first. Only their first passes and the
// latest instructions are looked at, because the middle of a long loop is not remembered.
bool take_turns(const AccessRecord& leader, const AccessRecord& follower, const ProgramLog& program) {
  const Passes leads = program.passes(leader, leader.by.site);
  const Passes follows = program.passes(follower, follower.by.site);
  if (leads.count == 0 || leads.count != follows.count || leads.first >= follows.first) return false;
  for (auto lead = program.next_pass(leader, leader.by.site, 0); lead;) {
    const auto follow = program.next_pass(leader, follower.by.site, *lead);
    lead = program.next_pass(leader, leader.by.site, *lead + 1);
    if (!follow || (lead && *lead < *follow)) return false;
    const auto again = program.next_pass(leader, follower.by.site, *follow + 1);
    if (again && (!lead || *again < *lead)) return false;
  }
  return true;
}

// Returns whether Ascend C has a HardEvent from one of these pipes to the other.
bool has_event(Pipe from, Pipe to) {
  const auto joins = [&](Pipe one, Pipe other) {
    return (from == one && to == other) || (from == other && to == one);
  };
  if (from == Pipe::Scalar) return to == Pipe::Vector || to == Pipe::Mte2 || to == Pipe::Mte3;
  return !joins(Pipe::Scalar, Pipe::Mte1) && !joins(Pipe::Vector, Pipe::Fixpipe) &&
         !joins(Pipe::Cube, Pipe::Mte3);
}

class FixWriter {
 public:
  FixWriter(const MissingOrder& missing, const ProgramLog& program, const CheckContext& context)
      : first_(missing.first), second_(missing.second), program_(program), context_(context) {}

  // If the two lines alternate, a set can follow one and its wait precede the other. Otherwise the sets and
  // waits would not pair up, so both go just before the second line.
  [[nodiscard]] std::string within_block() const {
    const std::optional<Event> event = free_event(first_.by.pipe, second_.by);
    const bool is_forward = take_turns(first_, second_, program_);
    // A flag that is set once before the loop lets the second line's first pass through, so that pass must
    // not be the racing one.
    const bool is_backward = take_turns(second_, first_, program_) &&
                             second_.by.sequence > program_.passes(second_, second_.by.site).first;
    const auto [first_call, second_call] = calls();
    if (!event || (!is_forward && !is_backward)) {
      const std::string text = "put " + order_before(first_.by.pipe, second_.by);
      return second_call == line(second_.by) ? text : text + ", or before the call at " + second_call;
    }
    const bool is_one_function = first_call == line(first_.by) && second_call == line(second_.by);
    const std::string alternative =
        is_one_function ? ""
                        : fmt::format("; or keep the two together in the caller, between {} and {}",
                                      first_call, second_call);
    return fmt::format("put SetFlag<{0}> after {1} and WaitFlag<{0}> before {2}{3}{4}{5}", event->name,
                       line(first_.by), line(second_.by), event->id, is_forward ? "" : kPrimeAndDrain,
                       alternative);
  }

  // Words the fix for two cores that do signal, but from the wrong pipe or to the wrong pipe.
  [[nodiscard]] std::string misplaced_signal(const ProgramLog::Handover& signal) const {
    const Pipe holds = signal.received.pipe;
    const bool is_late = signal.is_store || !program_.is_flagged_before(first_.by, signal.sent);
    if (is_late) {
      return fmt::format("the signal {} does not wait for PIPE_{}: put {}", direction(),
                         kPipeLetters[first_.by.pipe], order_before(first_.by.pipe, signal.sent));
    }
    return fmt::format("the signal {} holds only PIPE_{}: put {}", direction(), kPipeLetters[holds],
                       order_before(holds, second_.by));
  }

  [[nodiscard]] std::string between_cores_of_block(bool is_next_pass) const {
    const bool is_vector_pair = context_.topology.kind_of(first_.by.core) == CoreKind::Vector &&
                                context_.topology.kind_of(second_.by.core) == CoreKind::Vector;
    int id = kFirstSyncAllId - 1;
    while (id > 0 && program_.has_used_cross_core(id)) --id;
    // Only pipes that move data can send the signal.
    const bool is_scalar = first_.by.pipe == Pipe::Scalar;
    const std::string set =
        fmt::format("{}CrossCoreSetFlag<{}, PIPE_{}>({})", is_scalar ? "PipeBarrier<PIPE_ALL>() and " : "",
                    is_vector_pair ? 1 : 2, kPipeLetters[is_scalar ? Pipe::Mte3 : first_.by.pipe], id);
    const std::string wait =
        context_.product.sync.cross_core_wait_holds_one_pipe
            ? fmt::format("CrossCoreWaitFlag<{}, PIPE_S>({})", is_vector_pair ? 1 : 2, id)
            : fmt::format("CrossCoreWaitFlag({})", id);
    if (is_vector_pair) {
      return fmt::format("signal {}: put {} and {} after {}, with both vector cores taking part", direction(),
                         set, wait, line(first_.by));
    }
    // Each set needs its wait, so a line that runs more often than the other cannot have a call in each pass.
    const uint64_t sets = program_.passes(first_, first_.by.site).count;
    const uint64_t waits = program_.passes(second_, second_.by.site).count;
    const bool is_once = sets != waits && std::min(sets, waits) == 1;
    std::string text =
        fmt::format("signal {}: put {} after {}{} and {} before {}{}, with both vector cores taking part",
                    direction(), set, is_once && sets > 1 ? "the last pass of " : "", line(first_.by), wait,
                    is_once && waits > 1 ? "the first pass of " : "", line(second_.by));
    if (sets != waits && std::min(sets, waits) > 1) {
      text += fmt::format(
          "; those lines run {} and {} times, so move the calls out of inner loops until each set has one "
          "wait",
          sets, waits);
    }
    return is_next_pass ? text.append(kPrimeAndDrain) : text;
  }

  [[nodiscard]] std::string between_blocks() const {
    // SyncAll goes in the common caller. Inside a helper, it would also run for the helper's other callers.
    const auto [after, before] = calls();
    if (after == before) return "give each block bytes of its own, or store them atomically in one mode";
    return fmt::format("{}put SyncAll() after {} and before {}, where every block reaches it",
                       writes(first_) && writes(second_) ? "give each block bytes of its own, or " : "",
                       after, before);
  }

 private:
  struct Event {
    std::string name;  // An example is "HardEvent::MTE2_V".
    std::string id;    // The text is ", with event id 2", say, or empty for id 0.
  };

  [[nodiscard]] std::string line(const InstrRef& ref) const {
    return to_string(context_.sites.line(ref.site));
  }

  [[nodiscard]] std::pair<std::string, std::string> calls() const {
    const auto [first, second] = context_.lines_in_common_caller(first_.by.site, second_.by.site);
    return {to_string(first), to_string(second)};
  }

  [[nodiscard]] std::string_view direction() const {
    if (first_.access.kind == AccessKind::Read) return "from the reader back to the writer";
    return second_.access.kind == AccessKind::Read ? "from the writer to the reader"
                                                   : "from the first writer to the second";
  }

  [[nodiscard]] std::optional<Event> free_event(Pipe from, const InstrRef& to) const {
    if (from == to.pipe || !has_event(from, to.pipe)) return std::nullopt;
    for (uint8_t id = 0; id < context_.product.sync.flag_ids; ++id) {
      if (program_.has_used(to.core, {from, to.pipe, id})) continue;
      return Event{fmt::format("HardEvent::{}_{}", kPipeLetters[from], kPipeLetters[to.pipe]),
                   id == 0 ? "" : fmt::format(", with event id {}", id)};
    }
    return std::nullopt;
  }

  // Words the calls that make `to` wait for all that was issued to pipe `from` before it.
  [[nodiscard]] std::string order_before(Pipe from, const InstrRef& to) const {
    if (const std::optional<Event> event = free_event(from, to))
      return fmt::format("SetFlag<{0}> and WaitFlag<{0}> before {1}{2}", event->name, line(to), event->id);
    const bool is_one_pipe = from == to.pipe && from != Pipe::Scalar;
    return fmt::format("PipeBarrier<PIPE_{}>() before {}", is_one_pipe ? kPipeLetters[from] : "ALL",
                       line(to));
  }

  AccessRecord first_;
  AccessRecord second_;
  const ProgramLog& program_;
  const CheckContext& context_;
};

}  // namespace

MissingOrder intended_order(const Race& race, const ProgramLog& program) {
  return is_meant_first(race.earlier, race.later, program) ? MissingOrder{race.earlier, race.later}
                                                           : MissingOrder{race.later, race.earlier};
}

bool implies(const MissingOrder& fixed, const MissingOrder& other, const ProgramLog& program) {
  const auto is_in_block = [&](const MissingOrder& order) {
    return share_a_block(order.first, fixed.first) && share_a_block(order.second, fixed.first);
  };
  // If both orders are between the same two pipes, the answer is no. The lines of `other` may also race in
  // loop passes that are closer together than the pair recorded, and the fix would not order those.
  const bool has_same_pipes =
      fixed.first.by.pipe == other.first.by.pipe && fixed.second.by.pipe == other.second.by.pipe;
  if (!is_in_block(fixed) || !is_in_block(other) || has_same_pipes) return false;
  InstrRef first = fixed.first.by;
  InstrRef second = fixed.second.by;
  const auto first_pass = program.next_pass(fixed.first, first.site, other.first.by.sequence);
  const auto second_pass =
      first_pass ? program.next_pass(fixed.first, second.site, *first_pass + 1) : std::nullopt;
  if (!second_pass) return false;
  first.sequence = *first_pass;
  second.sequence = *second_pass;
  return program.is_flagged_before(other.first.by, first) &&
         program.is_flagged_before(second, other.second.by);
}

std::optional<MissingOrder> common_cause(const MissingOrder& one, const MissingOrder& other,
                                         const ProgramLog& program) {
  if (!share_a_block(one.first, other.first) || !share_a_block(one.second, other.second)) return std::nullopt;
  if (implies(one, other, program)) return one;
  if (implies(other, one, program)) return other;
  const bool takes_sync_all = one.first.block != one.second.block;  // SyncAll waits for every pipe.
  const auto is_signalled_with = [&](const AccessRecord& earlier, const AccessRecord& later) {
    return takes_sync_all ? !precedes_in_program(later.by, earlier.by)
                          : program.is_flagged_before(earlier.by, later.by);
  };
  const auto is_held_with = [&](const AccessRecord& earlier, const AccessRecord& later) {
    const bool holds_scalar = earlier.by.pipe == Pipe::Scalar || !share_a_block(one.first, one.second);
    return holds_scalar ? !precedes_in_program(later.by, earlier.by)
                        : program.is_flagged_before(earlier.by, later.by);
  };
  MissingOrder both = one;
  if (!is_signalled_with(other.first, one.first)) {
    if (!is_signalled_with(one.first, other.first)) return std::nullopt;
    both.first = other.first;
  }
  if (!is_held_with(one.second, other.second)) {
    if (!is_held_with(other.second, one.second)) return std::nullopt;
    both.second = other.second;
  }
  return is_meant_first(both.first, both.second, program) ? std::optional(both) : std::nullopt;
}

FixText fix_for(const MissingOrder& missing, const ProgramLog& program, const Polls& polls,
                const CheckContext& context) {
  const FixWriter writer(missing, program, context);
  if (share_a_block(missing.first, missing.second)) return [writer] { return writer.within_block(); };
  // The signals around the race are looked at now, while they are remembered.
  const std::optional<ProgramLog::Handover> signal = program.handover_between(missing.first, missing.second);
  if (signal && (!signal->is_store || polls.is_poll(signal->received.site)))
    return [text = writer.misplaced_signal(*signal)] { return text; };
  if (missing.first.block != missing.second.block) return [writer] { return writer.between_blocks(); };
  const bool is_next_pass = !writes(missing.first) && is_refill(missing.second, missing.first, program);
  return [writer, is_next_pass] { return writer.between_cores_of_block(is_next_pass); };
}

}  // namespace aicsim
