#include "machine/core.h"

#include <algorithm>
#include <functional>

namespace aicsim {
namespace {

// Raw reads are free, because their number depends on the host compiler. But a loop that polls GM through one
// must let time pass, so past this many in a row each costs what GetValue does.
constexpr int64_t kMostUnchargedReads = 4096;

constexpr uint32_t kLongestBacklog = 32;

// A kernel's own accesses go through the accessors or raw pointers.
ScalarUser user_of(ScalarOrdering ordering) {
  if (ordering == ScalarOrdering::Prelude) return ScalarUser::None;
  return ordering == ScalarOrdering::AutoSync ? ScalarUser::Kernel : ScalarUser::Library;
}

}  // namespace

Core::Core(Chip& chip, const Team& team, const Seat& seat, CoreMemory& memory)
    : chip_(chip),
      seat_(seat),
      memory_(memory),
      id_(seat.core),
      has_auto_sync_(chip.auto_sync && seat.role.kind != CoreKind::Cube),
      data_cache_(chip.product.scalar),
      pipes_(chip, team, seat, memory) {
  for (const Pipe pipe : kPipes) has_pipe_[pipe] = chip.topology.has(id_, pipe);
}

void Core::issue(const Instr& instr, SiteId site) {
  close_runs();
  Decoded& decoded = chip_.decoder.decode(instr, site);
  const Pipe pipe = decoded.pipe;
  ++sequence_;
  if (!has_pipe_[pipe]) refuse(decoded);
  if (register_loop_ && register_loop_->site != site) register_loop_.reset();
  uncharged_reads_ = 0;
  if (!references_.empty()) references_.clear();
  const ScalarFigures& scalar = chip_.product.scalar;
  if (decoded.form == Decoded::Form::Other) {
    submit(prepare(decoded, site), decoded.accesses.empty() ? scalar.call : scalar.issue);
  } else {
    submit({.decoded = &decoded, .sequence = sequence_, .site = site}, scalar.call);
  }
  if (pipe == Pipe::Scalar) {
    await({Await::Instruction, {id(), pipe, site, sequence_}});
    clock_ = chip_.agenda.now();
    chip_.postponed.finish();  // the program may now look through code that we do not watch
  }
}

[[gnu::cold]] void Core::refuse(const Decoded& decoded) const {
  if (!chip_.product.cores.have(decoded.pipe)) {
    throw Fault(FindingKind::NotOnProduct, "{} needs the {} pipe, which {} lacks", mnemonic_of(decoded.instr),
                name_of(decoded.pipe), chip_.product.name);
  }
  throw Fault(FindingKind::InvalidArgument, "{} needs the {} pipe, which a {} core does not have",
              mnemonic_of(decoded.instr), name_of(decoded.pipe),
              role().kind == CoreKind::Cube ? "cube" : "vector");
}

// Checks its bounds, and notes how it follows the scalar code before it.
[[gnu::always_inline]] inline Queued Core::prepare(Decoded& decoded, SiteId site) {
  Queued instruction{
      .decoded = &decoded, .sequence = sequence_, .gm_offset = decoded.gm_offset(), .site = site};
  // An instruction that may be skipped touches no page yet.
  const Touch touch = chip_.skipped != nullptr ? Touch::Later : Touch::Now;
  for (const Access& access : decoded.accesses) {
    if (!memory_.is_ready_for(access, touch)) {
      admit(access, mnemonic_of(decoded.instr), {id(), decoded.pipe, site, sequence_}, touch);
      decoded.move_to(instruction.gm_offset);  // other cores may have run
    }
    if (footprint_ && may_conflict(access, *footprint_)) {
      instruction.follows_scalar = true;
      pipes_.follow_scalar(decoded.pipe, {id(), Pipe::Scalar, footprint_site_, footprint_sequence_});
      footprint_.reset();
    }
  }
  if (register_loop_ && decoded.pipe == Pipe::Vector) {
    instruction.continues_register_loop = register_loop_->has_begun;
    register_loop_->has_begun |= !decoded.accesses.empty();
  }
  return instruction;
}

void Core::charge(Cycles cycles, SiteId site) {
  close_runs();
  submit({.site = site}, cycles);
}

void Core::begin_high_level_call(SiteId site) {
  charge(chip_.product.scalar.library_call, site);
  if (chip_.product.banks.through_registers) register_loop_ = {site};
}

[[gnu::always_inline]] inline void Core::submit(const Queued& instruction, Cycles cycles) {
  Step& step = backlog_.extend();
  step.instruction = instruction;
  step.cycles = cycles;
  if (backlog_.size() == 1) {
    if (chip_.keeps_programs_in_step && !has_room_for(step)) await({Await::Room});
    work_off_backlog();
  } else if (backlog_.size() == kLongestBacklog) {
    await_backlog();
  }
}

inline bool Core::has_room_for(const Step& step) const {
  return step.instruction.decoded == nullptr || !pipes_.is_full(step.instruction.decoded->pipe);
}

[[gnu::always_inline]] inline void Core::dispatch(const Queued& instruction) {
  const Pipe pipe = instruction.decoded->pipe;
  if (const Pipes::Running* leaver = pipes_.making_room(pipe); leaver != nullptr && leaver->start > clock_) {
    stall_until(leaver->start, StallCause::QueueFull,
                {id(), Pipe::Scalar, instruction.site, instruction.sequence + 1}, leaver->ref);
  }
  if (chip_.audience.may_want<&Observer::on_issued>()) {
    chip_.audience.announce<&Observer::on_issued>(
        {{id(), pipe, instruction.site, instruction.sequence}, instruction.placed().instr});
  }
  pipes_.enqueue(instruction, clock_);
}

[[gnu::noinline]] void Core::work_off_backlog() {
  for (; !backlog_.empty() && has_room_for(backlog_.front()); backlog_.pop_front()) {
    const auto& [instruction, cycles] = backlog_.front();
    spend(cycles, instruction.site, instruction.decoded != nullptr);
    if (instruction.decoded != nullptr) dispatch(instruction);
  }
}

void Core::send(const Send& send, std::any body, SiteId site) {
  const int sender = role().kind == CoreKind::Vector ? 1 + role().sub_block : 0;
  chip_.mailboxes.post(id(), sequence_ + 1, {std::move(body), sender, site});
  issue(send, site);
}

Message Core::receive(const Receive& receive, SiteId site) {
  issue(receive, site);
  return chip_.mailboxes.take(id(), receive.channel);
}

void Core::access(const Access& access, ScalarOrdering ordering, std::span<const std::byte> stored,
                  SiteId site) {
  const bool may_be_in_run = ordering == ScalarOrdering::AutoSync && access.start.space == Space::Ub;
  if (!may_be_in_run) close_runs();
  admit_scalar(access, "scalar code", site);
  spend(chip_.product.scalar.access, site);
  const bool is_synced =
      ordering == ScalarOrdering::Always || (ordering != ScalarOrdering::None && has_auto_sync_);
  if (is_synced && !pipes_.are_empty()) {
    wait_for_conflicts(
        access, ordering == ScalarOrdering::Always ? StallCause::Dependency : StallCause::AutoSync, site);
  }
  if (is_synced && ordering != ScalarOrdering::Always && access.start.space == Space::Ub) {
    note_scalar_access(access);
    footprint_site_ = site;
  }
  reach_memory(access, site);
  chip_.audience.announce<&Observer::on_scalar_access>(
      {scalar_ref(site), access, is_synced, stored, user_of(ordering)});
  if (may_be_in_run && pipes_.are_empty()) look_for_run(access, site);
}

inline void Core::look_for_run(const Access& access, SiteId site) {
  const auto allows = [&](const Access& run) {
    return memory_.is_ready_for(run) && (chip_.skipped == nullptr || !chip_.skipped->is_skipped(id(), run)) &&
           chip_.audience.allows_run({scalar_ref(site), run, has_auto_sync_});
  };
  runs_.follow(access, site, allows, std::bind_front(&Core::finish_run, this));
}

[[gnu::noinline]] void Core::finish_run(SiteId site, const Access& accesses, int64_t count) {
  spend(chip_.product.scalar.access * count, site);
  if (has_auto_sync_) note_scalar_access(accesses);
  chip_.audience.announce<&Observer::on_scalar_run>({scalar_ref(site), accesses, has_auto_sync_});
}

inline void Core::close_runs() {
  if (runs_.are_open()) [[unlikely]]
    close_open_runs();
}

[[gnu::noinline]] void Core::close_open_runs() { runs_.close_all(std::bind_front(&Core::finish_run, this)); }

void Core::refer(Address address, Bytes size, SiteId site) {
  admit_scalar({AccessKind::Read, address, size}, "scalar code", site);
  references_.push_back(address);
}

void Core::raw_access(const Access& access, SiteId site) {
  const auto reference = std::ranges::find_if(references_, [&](const Address& each) {
    return each.space == access.start.space && each.offset == access.start.offset;
  });
  if (reference != references_.end()) {
    return this->access({access.kind, *reference, access.length}, ScalarOrdering::AutoSync, {}, site);
  }
  close_runs();
  admit_scalar(access, "a raw pointer", site);
  const bool may_poll = access.kind == AccessKind::Read && access.start.space == Space::Gm;
  if (may_poll && ++uncharged_reads_ > kMostUnchargedReads) spend(chip_.product.scalar.access, site);
  reach_memory(access, site);
  chip_.audience.announce<&Observer::on_scalar_access>({scalar_ref(site), access});
}

void Core::flush_data_cache(std::optional<Address> address, SiteId site) {
  charge(chip_.product.scalar.call, site);
  catch_up();
  address ? data_cache_.drop(*address) : data_cache_.drop_all();
  chip_.audience.announce<&Observer::on_cache_flush>({scalar_ref(site), address});
}

[[gnu::noinline]] void Core::admit(const Access& access, std::string_view actor, const InstrRef& ref,
                                   Touch touch) {
  if (std::optional<Finding> finding = memory_.admit(access, actor, touch)) report(ref, *std::move(finding));
}

inline void Core::admit_scalar(const Access& access, std::string_view actor, SiteId site) {
  await_backlog();
  if (!memory_.is_ready_for(access)) [[unlikely]]
    admit(access, actor, scalar_ref(site));
}

[[gnu::noinline]] void Core::report(const InstrRef& ref, Finding finding) {
  await_backlog();
  chip_.findings.add(chip_.at(ref, std::move(finding)));
}

[[gnu::noinline]] void Core::fetch(const Access& access, SiteId site) {
  const int64_t misses = data_cache_.fetch(access);
  if (misses == 0) return;
  catch_up();  // what L2 holds depends on the time
  spend(chip_.product.scalar.cache_miss * misses + chip_.gm.fetch(id(), access, clock_), site);
  uncharged_reads_ = 0;
}

inline void Core::reach_memory(const Access& access, SiteId site) {
  const bool in_gm = access.start.space == Space::Gm;
  if (in_gm) fetch(access, site);
  if (in_gm || !pipes_.are_empty()) catch_up();
  memory_.settle(access.start.space);  // a raw pointer does not ask for its bytes
  if (chip_.skipped != nullptr) chip_.skipped->on_scalar_access(id(), access);
  if (access.kind == AccessKind::Read) {
    chip_.spin_watch.on_read(id(), access, site, /*by_scalar=*/true);
  } else if (in_gm) {
    chip_.spin_watch.on_progress(clock_);
  }
}

[[gnu::noinline]] void Core::wait_for_conflicts(const Access& access, StallCause cause, SiteId site) {
  catch_up();
  for (const Pipe pipe : {Pipe::Vector, Pipe::Mte2, Pipe::Mte3}) {
    const std::optional<InstrRef> conflict = pipes_.newest_conflict(pipe, access);
    if (!conflict) continue;
    await({Await::Instruction, *conflict});
    stall_until(chip_.agenda.now() + chip_.product.sync.flag_latency, cause, scalar_ref(site), *conflict);
  }
}

inline void Core::note_scalar_access(const Access& access) {
  if (!footprint_) footprint_ = {access.kind, access.start};
  Access& hull = *footprint_;
  const int64_t end = std::max(hull.start.offset + hull.length.count, access.end());
  hull.start.offset = std::min(hull.start.offset, access.start.offset);
  hull.length = {end - hull.start.offset};
  if (hull.kind != AccessKind::Write) hull.kind = access.kind;
  footprint_sequence_ = sequence_ + 1;
}

[[gnu::noinline]] Cycles Core::catch_up() {
  close_runs();
  await_backlog();
  Agenda& agenda = chip_.agenda;
  if (agenda.now() < clock_) {
    if (clock_ < std::min({agenda.next_time(), chip_.gm.next_end(), chip_.spin_watch.next_review()})) {
      agenda.skip_to(clock_);
    } else {
      await({Await::OwnClock});
    }
  }
  if (!pipes_.are_empty()) pipes_.settle();
  return clock_;
}

[[gnu::always_inline]] inline void Core::spend(Cycles cycles, SiteId site, bool prepares_instruction) {
  if (cycles.count == 0 && !prepares_instruction) return;
  const Cycles from = std::exchange(clock_, clock_ + cycles);
  chip_.audience.announce<&Observer::on_scalar_work>(
      {id(), site, from, clock_, prepares_instruction, chip_.agenda.now()});
}

inline void Core::stall_until(Cycles time, StallCause cause, const InstrRef& waiter,
                              const InstrRef& released_by) {
  if (time <= clock_) return;
  chip_.audience.announce<&Observer::on_stall>({waiter, cause, clock_, time, released_by});
  clock_ = time;
}

[[gnu::noinline]] void Core::await(const Awaiting& awaiting) {
  awaiting_ = awaiting;
  program_->suspend();
}

inline bool Core::is_over(const Awaiting& awaiting) {
  if (!backlog_.empty()) return awaiting.what == Await::Room && has_room_for(backlog_.front());
  switch (awaiting.what) {
    case Await::NextBlock:
    case Await::Room: return false;
    case Await::OwnClock: return chip_.agenda.now() >= clock_;
    case Await::Backlog: return true;
    case Await::Instruction: return pipes_.has_ended(awaiting.ref);
    case Await::Drain:
      if (!pipes_.are_scheduled() || chip_.agenda.now() < std::max(clock_, pipes_.drained_at())) return false;
      pipes_.settle();
      return pipes_.are_empty();
  }
  return false;
}

void Core::begin_block(std::unique_ptr<Program> program) {
  program_ = std::move(program);
  clock_ = chip_.agenda.now();
  awaiting_ = {Await::OwnClock};
  footprint_.reset();
  memory_.buffers().clear();
  pipes_.lower_flags();
  chip_.audience.announce<&Observer::on_block_begin>({id(), role().block, clock_});
  if (clock_ == Cycles{}) spend(chip_.product.scalar.start, SiteId::Unknown);
  chip_.agenda.wake({id(), Pipe::Scalar}, clock_);
}

bool Core::advance(Pipe pipe) {
  pipes_.advance(pipe);
  return go_on();
}

bool Core::on_link_finished(Pipe pipe) {
  // A program that waits for its own clock has an appointment, which may be later in this cycle.
  return pipes_.on_link_finished(pipe) && awaiting_.what != Await::OwnClock && go_on();
}

inline bool Core::go_on() {
  if (!backlog_.empty()) {
    if (!has_room_for(backlog_.front())) return false;
    if (awaiting_.what != Await::Room) work_off_backlog();
  }
  while (is_over(awaiting_)) {
    if (awaiting_.what == Await::Drain) {
      awaiting_ = {Await::NextBlock};
      program_.reset();
      chip_.audience.announce<&Observer::on_block_end>({id(), role().block, chip_.agenda.now()});
      return true;
    }
    if (program_->resume()) {
      close_runs();
      awaiting_ = {Await::Drain};
    }
  }
  const bool drains = awaiting_.what == Await::Drain && backlog_.empty() && pipes_.are_scheduled();
  if (drains || awaiting_.what == Await::OwnClock) {
    const Cycles until = drains ? std::max(clock_, pipes_.drained_at()) : clock_;
    if (until > chip_.agenda.now()) chip_.agenda.wake({id(), Pipe::Scalar}, until);
  }
  return false;
}

Cycles Core::cut_short() {
  close_runs();
  const Cycles end = std::max(clock_, chip_.agenda.now());
  pipes_.end_stalls(end);
  chip_.audience.announce<&Observer::on_block_end>({id(), role().block, end});
  return end;
}

}  // namespace aicsim
