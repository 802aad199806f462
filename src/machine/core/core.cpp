// How the scalar unit issues instructions and waits.
#include "machine/core/core.h"

#include <algorithm>

namespace aicsim {

Core::Core(Chip& chip, const Team& team, const TeamMember& member, CoreMemory& memory, bool in_step)
    : chip_(chip),
      member_(member),
      memory_(memory),
      in_step_(in_step),
      orders_scalar_accesses_(chip.auto_sync && member.role.kind != CoreKind::Cube),
      code_cache_(member.role.kind == CoreKind::Vector ? chip.product.scalar.vector_code_cache
                                                       : chip.product.scalar.cube_code_cache,
                  chip.product.scalar.start_code, chip.product.scalar.fetch_cycles),
      data_cache_(chip.product.scalar),
      pipes_(chip, team, member, memory) {
  for (const Pipe pipe : kPipes) has_pipe_[pipe] = chip.topology.has(id(), pipe);
}

[[gnu::flatten]] void Core::issue_decoded(DecodeCache::Handle decoded, SiteId site) {
  close_runs();
  const InstrRef ref{id(), decoded->pipe, site, ++sequence_};
  if (!has_pipe_[ref.pipe]) refuse(decoded->instr);
  if (!references_.empty()) references_.clear();
  for (const Access& shared : decoded->accesses) {
    const Access access = decoded.relocate(shared);
    const Touch touch = chip_.data.touch_at_issue();
    if (!memory_.is_ready_for(access, touch)) check_bounds(access, mnemonic_of(decoded->instr), ref, touch);
  }

  const ScalarFigures& scalar = chip_.product.scalar;
  const Cycles work = ref.pipe == Pipe::Mte2 || ref.pipe == Pipe::Mte3 ? scalar.copy : scalar.issue;
  const Cycles call =
      time_of_call(decoded->touches_memory() || decoded->runs_threads() ? work : scalar.call, site);
  ScalarStep& step = issue_buffer_.extend();
  step = {std::exchange(own_code_, {}) + call, true, {decoded, ref}};
  order_after_scalar_code(step.instruction);
  if (chip_.fuses_calls) step.instruction.is_fused = call_fusion_.joins(decoded->instr, site);
  step.instruction.loop_cycles = static_cast<int32_t>(library_loop_.add(decoded->instr, site).count);
  const InstrRole its_role = decoded->role;
  submit_step();

  if (ref.pipe == Pipe::Scalar) {
    wait({Until::InstrEnded, ref});
    clock_ = chip_.now();
    // The kernel may now read what its pipes wrote, through code that aicsim does not watch. Flushing after
    // cross-core flags too makes the `attention` row of tools/bench take 1.1 times as long.
    if (its_role == InstrRole::Barrier || its_role == InstrRole::FlagWait || its_role == InstrRole::Lock)
      chip_.data.flush();
  }
}

[[gnu::cold, gnu::noinline]] void Core::refuse(const Instr& instr) const {
  const Pipe pipe = pipe_of(instr);
  if (!chip_.product.cores.have(pipe)) {
    throw Fault(FindingKind::NotOnProduct, "{} needs the {} pipe, which {} lacks", mnemonic_of(instr),
                name_of(pipe), chip_.product.name);
  }
  throw Fault(FindingKind::InvalidArgument, "{} needs the {} pipe, which a {} core does not have",
              mnemonic_of(instr), name_of(pipe), role().kind == CoreKind::Cube ? "cube" : "vector");
}

inline Cycles Core::time_of_call(Cycles cycles, SiteId site) {
  cycles += std::exchange(setup_, {});
  return cycles + code_cache_.fetch(site, cycles);
}

void Core::order_after_scalar_code(QueuedInstr& instruction) {
  if (ub_accesses_ && instruction.may_conflict_with(*ub_accesses_)) {
    instruction.follows_scalar = true;
    pipes_.follow_scalar(instruction.ref.pipe, latest_ub_access_);
    ub_accesses_.reset();
  }
}

void Core::charge_call(Cycles cycles, SiteId site) { charge(time_of_call(cycles, site), site); }

void Core::charge(Cycles cycles, SiteId site) {
  close_runs();
  cycles += std::exchange(own_code_, {});
  issue_buffer_.extend() = {.cycles = cycles, .instruction = {.ref = scalar_ref(site)}};
  submit_step();
}

void Core::begin_high_level_call(SiteId site) {
  charge_call(chip_.product.scalar.library_call, site);
  if (chip_.product.banks.through_registers) library_loop_.begin_call(site);
}

void Core::expect(const ExpectedValues& values, SiteId site) {
  chip_.event_bus.announce<&Observer::on_expected>({{id(), Pipe::Vector, site, sequence_ + 1}, values});
}

void Core::send(const Send& send, std::any body, SiteId site) {
  const int sender = role().kind == CoreKind::Vector ? 1 + role().sub_block : 0;
  chip_.mailboxes.post(id(), sequence_ + 1, {std::move(body), sender, site});
  issue(Instr(send), site);
}

Message Core::receive(const Receive& receive, SiteId site) {
  issue(Instr(receive), site);
  return chip_.mailboxes.take(id(), receive.channel);
}

// Performs the step that has just been put in the buffer, unless it must wait there.
inline void Core::submit_step() {
  if (issue_buffer_.size() == kIssueBufferSteps) return wait_for_empty_buffer();
  if (issue_buffer_.size() > 1) return;
  if (in_step_ && !has_room_for_next_step()) wait({Until::QueueHasRoom});
  perform_buffered_steps();
}

inline bool Core::has_room_for_next_step() const {
  return !pipes_.is_full(issue_buffer_.front().instruction.ref.pipe);
}

[[gnu::noinline, gnu::flatten]] void Core::perform_buffered_steps() {
  while (!issue_buffer_.empty() && has_room_for_next_step()) {
    const ScalarStep& step = issue_buffer_.front();
    issue_buffer_.pop_front();  // first, since the step may throw
    perform(step);
  }
}

inline void Core::perform(const ScalarStep& step) {
  const InstrRef& ref = step.instruction.ref;
  spend(step.cycles, ref.site, step.issues);
  if (!step.issues) return;
  if (const StartedInstr* leaver = pipes_.next_to_leave(ref.pipe))
    stall_until(leaver->start, StallCause::QueueFull, {id(), Pipe::Scalar, ref.site, ref.sequence + 1},
                leaver->ref);
  if (chip_.event_bus.has_listeners<&Observer::on_issued>())
    chip_.event_bus.announce<&Observer::on_issued>({ref, step.instruction.decoded.exact().instr});
  pipes_.enqueue(step.instruction, clock_);
}

void Core::spend(Cycles cycles, SiteId site, bool prepares_instruction) {
  if (cycles.count == 0 && !prepares_instruction) return;
  const Cycles from = std::exchange(clock_, clock_ + cycles);
  chip_.event_bus.announce<&Observer::on_scalar_work>(
      {id(), site, from, clock_, prepares_instruction, chip_.now()});
}

void Core::stall_until(Cycles time, StallCause cause, const InstrRef& waiter, const InstrRef& released_by) {
  if (time <= clock_) return;
  chip_.event_bus.announce<&Observer::on_stall>({waiter, cause, clock_, time, released_by});
  clock_ = time;
}

[[gnu::noinline]] void Core::check_bounds(const Access& access, std::string_view actor, const InstrRef& ref,
                                          Touch touch) {
  if (std::optional<Finding> finding = memory_.check_bounds(access, actor, touch))
    report(ref, *std::move(finding));
}

void Core::report(const InstrRef& ref, Finding finding) {
  wait_for_empty_buffer();
  chip_.findings.add(chip_.at(ref, std::move(finding)));
}

void Core::synchronise() {
  close_runs();
  wait_for_empty_buffer();
}

Cycles Core::catch_up() {
  synchronise();
  if (chip_.now() >= clock_) return clock_;
  // If nothing else is due first, the time can jump without a switch of fibers. Without this shortcut, one
  // core's scalar loop over GM takes 2.8 times as long.
  if (clock_ <
      std::min({chip_.event_queue.next_time(), chip_.gm.next_crossing(), chip_.spin_watch.next_review()})) {
    chip_.event_queue.skip_to(clock_);
  } else {
    wait({Until::ClockReached});
  }
  return clock_;
}

[[gnu::noinline]] void Core::wait(const Wait& wait) {
  waiting_ = wait;
  code_->suspend();
}

void Core::wait_for_empty_buffer() {
  if (!issue_buffer_.empty()) wait({Until::BufferEmpty});
}

inline bool Core::is_wait_over() const {
  if (!issue_buffer_.empty()) return waiting_.until == Until::QueueHasRoom && has_room_for_next_step();
  switch (waiting_.until) {
    case Until::NextBlock:
    case Until::QueueHasRoom: return false;
    case Until::ClockReached: return chip_.now() >= clock_;
    case Until::BufferEmpty: return true;
    case Until::InstrEnded: return pipes_.has_ended(waiting_.instruction);
    case Until::PipesDrained: return chip_.now() >= clock_ && pipes_.are_empty();
  }
  return false;
}

void Core::begin_block(std::unique_ptr<BlockCode> code) {
  code_ = std::move(code);
  clock_ = chip_.now();
  waiting_ = {Until::ClockReached};
  own_code_ = setup_ = {};
  ub_accesses_.reset();
  call_fusion_ = {};
  memory_.buffers().clear();
  pipes_.reset_sync_state();
  chip_.event_bus.announce<&Observer::on_block_begin>({id(), role().block, clock_});
  if (clock_ == Cycles{}) spend(chip_.product.scalar.start, SiteId::Unknown);
  if (pipes_.has_run_threads()) spend(chip_.product.simt.block_gap, SiteId::Unknown);
  chip_.event_queue.book({id(), Pipe::Scalar}, clock_);
}

bool Core::take_turn(Pipe pipe) {
  pipes_.take_turn(pipe);
  return continue_block();
}

bool Core::on_link_crossed(Pipe pipe) {
  // A kernel that waits for its own clock must not go before its turn, which may come later in this cycle.
  return pipes_.on_link_crossed(pipe) && waiting_.until != Until::ClockReached && continue_block();
}

// Lets the scalar unit do all that it can now. Returns whether the block has ended.
inline bool Core::continue_block() {
  if (!issue_buffer_.empty()) {
    if (!has_room_for_next_step()) return false;
    if (waiting_.until != Until::QueueHasRoom) perform_buffered_steps();
  }
  while (is_wait_over()) {
    if (waiting_.until == Until::PipesDrained) {
      if (chip_.faulted_core == id()) std::rethrow_exception(chip_.fault);
      waiting_ = {Until::NextBlock};
      code_.reset();
      chip_.event_bus.announce<&Observer::on_block_end>({id(), role().block, chip_.now()});
      return true;
    }
    if (chip_.faulted_core == id() || resume_code()) {
      close_runs();
      waiting_ = {Until::PipesDrained};
    }
  }
  const bool waits_for_clock = waiting_.until == Until::ClockReached || waiting_.until == Until::PipesDrained;
  if (waits_for_clock && clock_ > chip_.now()) chip_.event_queue.book({id(), Pipe::Scalar}, clock_);
  return false;
}

// Returns whether the kernel's code has ended, which it also does at a fault.
bool Core::resume_code() try { return code_->resume(); } catch (...) {
  chip_.note_fault(id(), std::current_exception());
  return true;
}

Cycles Core::cut_short() {
  close_runs();
  const Cycles end = std::max(clock_, chip_.now());
  pipes_.end_stalls(end);
  chip_.event_bus.announce<&Observer::on_block_end>({id(), role().block, end});
  return end;
}

}  // namespace aicsim
