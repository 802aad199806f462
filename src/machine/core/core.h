// One core, as its scalar unit sees it. The scalar unit runs the kernel's own code, natively and on a fiber,
// and hands instructions to the pipes. It keeps a clock of its own, which runs ahead of the rest of the
// machine until a queue is full, it must wait for an instruction, or it touches memory that another unit
// might change.
//
// Its time passes in steps: an instruction, a call or an access. Each step also takes the time of the
// kernel's own code since the step before it.
#pragma once

#include <boost/circular_buffer.hpp>
#include <memory>

#include "isa/core_port.h"
#include "machine/core/code_cache.h"
#include "machine/core/data_cache.h"
#include "machine/core/pipes.h"
#include "machine/fast/issue_buffer.h"
#include "machine/fast/scalar_runs.h"
#include "machine/timing/call_fusion.h"

namespace aicsim {

// The kernel's code for one block on one core, as a coroutine.
class BlockCode {
 public:
  virtual ~BlockCode() = default;

  // Runs the code until it suspends or ends, and returns whether it ended. Throws the Fault that it met.
  virtual bool resume() = 0;
  // Called from within the code, to return from resume().
  virtual void suspend() = 0;
};

class Core {
 public:
  // At a full queue the kernel's code usually runs on for speed, and its instructions wait in an IssueBuffer.
  // With `in_step` it stops there instead, as a debugger needs.
  Core(Chip& chip, const Team& team, const TeamMember& member, CoreMemory& memory, bool in_step);

  // The kernel's side. These do the work of the CorePort calls of the same names. They may suspend the
  // kernel, and a Fault that they throw does not have the kernel's line yet.
  template <class T>
  void issue(const T& instr, SiteId site) {
    issue_decoded(chip_.decode_cache.decode(instr, site), site);
  }
  void send(const Send& send, std::any body, SiteId site);
  Message receive(const Receive& receive, SiteId site);
  void charge_call(Cycles cycles, SiteId site);
  void charge_setup(Cycles cycles) { setup_ += cycles; }
  void charge_own_code(Cycles cycles) {
    own_code_ += cycles;
    chip_.own_code += cycles;
  }
  void charge(Cycles cycles, SiteId site);
  void load_arguments(Bytes size);
  void load_tiling(const Access& access, SiteId site);
  // Charges a call of the high-level API. If the vector unit has registers, the call's vector instructions
  // are timed as a LibraryLoop.
  void begin_high_level_call(SiteId site);
  void expect(const ExpectedValues& values, SiteId site);
  void begin_poll_pass(const PollPass& pass) { chip_.spin_watch.on_pass(id(), pass); }
  void refer(Address address, Bytes size, SiteId site);
  void flush_data_cache(std::optional<Address> address, SiteId site);
  void report(SiteId site, Finding finding) { report(scalar_ref(site), std::move(finding)); }

  // These order and charge a load or store by scalar code, and return when the kernel may touch the bytes.
  void access(const Access& access, ScalarOrdering ordering, std::span<const std::byte> stored, SiteId site);
  void raw_access(const Access& access, SiteId site);
  // These two serve scalar code within a vector function, which runs on the vector pipe. The first returns
  // once that pipe is empty and UB is up to date. The second throws if --timing-only has skipped the bytes.
  void wait_for_vector_pipe(const Access& access, SiteId site);
  void require_computed(const Access& read) { chip_.data.before_scalar_access(id(), read); }
  // The quick way for a scalar loop. If this returns false, the caller must call access().
  [[gnu::always_inline]] bool continues_run(const Access& access, ScalarOrdering ordering, SiteId site) {
    if (ordering != ScalarOrdering::AutoSync || !scalar_runs_.extend(access, site, own_code_)) return false;
    own_code_ = {};
    latest_ub_access_.site = site;
    return true;
  }

  // Finishes the work that was put off for speed: buffered instructions, and a scalar loop's batched
  // accesses. The kernel calls this before it reads or changes any state of the machine.
  void synchronise();
  // Finishes only the batched accesses.
  void close_runs();
  // Also waits until the rest of the machine has reached the scalar unit's clock, and returns that cycle.
  Cycles catch_up();
  // A host pointer through which code that aicsim does not watch may read or write.
  std::byte* escaping_pointer(Address address);

  [[nodiscard]] CoreId id() const { return member_.core; }
  [[nodiscard]] const CoreRole& role() const { return member_.role; }
  [[nodiscard]] CoreMemory& memory() const { return memory_; }
  // Identifies what the scalar unit does now. It shares the sequence number of the next instruction.
  [[nodiscard]] InstrRef scalar_ref(SiteId site) const { return {id(), Pipe::Scalar, site, sequence_ + 1}; }
  // Returns the finding with this core and the site as its first place.
  [[nodiscard]] Finding at(SiteId site, Finding finding) const {
    return chip_.at(scalar_ref(site), std::move(finding));
  }

  // The launch loop's side.
  void begin_block(std::unique_ptr<BlockCode> code);
  // These two return whether the block has ended.
  bool take_turn(Pipe pipe);
  bool on_link_crossed(Pipe pipe);
  // Ends the block because a fault has ended the launch. Returns the cycle at which the core stopped.
  Cycles cut_short();
  [[nodiscard]] bool is_running() const { return waiting_.until != Until::NextBlock; }
  [[nodiscard]] const Pipes& pipes() const { return pipes_; }

 private:
  // What the scalar unit waits for while the kernel's code is suspended.
  enum class Until : uint8_t { NextBlock, ClockReached, BufferEmpty, QueueHasRoom, InstrEnded, PipesDrained };
  struct Wait {
    Until until = Until::NextBlock;
    InstrRef instruction;  // the one that must end
  };

  // core.cpp: issuing and waiting.
  void issue_decoded(DecodeCache::Handle decoded, SiteId site);
  [[noreturn]] void refuse(const Instr& instr) const;
  Cycles time_of_call(Cycles cycles, SiteId site);
  void order_after_scalar_code(QueuedInstr& instruction);
  void submit_step();
  [[nodiscard]] bool has_room_for_next_step() const;
  void perform_buffered_steps();
  void perform(const ScalarStep& step);
  void spend(Cycles cycles, SiteId site, bool prepares_instruction = false);
  void stall_until(Cycles time, StallCause cause, const InstrRef& waiter, const InstrRef& released_by);
  void check_bounds(const Access& access, std::string_view actor, const InstrRef& ref, Touch touch);
  void report(const InstrRef& ref, Finding finding);
  void wait(const Wait& wait);
  void wait_for_empty_buffer();
  [[nodiscard]] bool is_wait_over() const;
  bool continue_block();
  bool resume_code();

  // core_accesses.cpp: the scalar unit's own loads and stores.
  void check_scalar_bounds(const Access& access, std::string_view actor, SiteId site);
  [[nodiscard]] Cycles time_of_access(const Access& access) const;
  void wait_for_conflicts(const Access& access, StallCause cause, SiteId site);
  void note_ub_access(const Access& access);
  void reach_memory(const Access& access, ScalarOrdering ordering, SiteId site);
  void finish_run(SiteId site, const Access& accesses, int64_t count, Cycles own_code);

  Chip& chip_;
  const TeamMember& member_;
  CoreMemory& memory_;
  bool in_step_;
  bool orders_scalar_accesses_;  // auto-sync is on, and this is not a cube core
  PerPipe<bool> has_pipe_{};
  std::unique_ptr<BlockCode> code_;
  Wait waiting_;
  Cycles clock_;
  uint64_t sequence_ = 0;  // of the latest instruction
  Cycles own_code_;        // the time of the kernel's own code, which the next step takes
  Cycles setup_;           // what the next call costs beyond its usual time
  bool has_arguments_ = false;

  // The elements that `tensor(i)` has handed out references to since the latest instruction.
  boost::circular_buffer<Address> references_{8};

  // Auto-sync makes an instruction wait for earlier GetValue and SetValue calls on UB that conflict with it.
  // These members hold the range that spans all the calls since the last such wait, and the latest call.
  std::optional<Access> ub_accesses_;
  InstrRef latest_ub_access_{id()};

  IssueBuffer issue_buffer_;
  ScalarRuns scalar_runs_;  // batches the accesses of a loop that touches only UB while no pipe has work
  CallFusion call_fusion_;
  LibraryLoop library_loop_{chip_.known_loops};
  CodeCache code_cache_;
  DataCache data_cache_;
  Pipes pipes_;
};

}  // namespace aicsim
