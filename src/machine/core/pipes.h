// The pipes of one core, and the scheduler that gives their instructions times.
//
// Each pipe takes instructions from a bounded queue and starts them in order. An instruction occupies the
// pipe from `start` to `busy_until`, and takes effect whole at `end`, a latency later. The next one may start
// during that latency, but never ends first. A gate, such as a flag or a barrier, may hold the head of a
// queue back, and that time is a stall.
//
// For example, take 2 cycles for each issue, a load that occupies MTE2 for 10 cycles and has a latency of
// 100, and a flag that takes 7 cycles to arrive:
//
//   instruction        pipe    issued  start  busy_until  end
//   DataCopy           MTE2         2      2          12  112
//   SetFlag<MTE2_V>    MTE2         4     12          13  112
//   WaitFlag<MTE2_V>   VECTOR       6    119         120  120
//   Add                VECTOR       8    120         124  144
//
// The SetFlag frees its pipe at once, but ends with the load. The WaitFlag stalls from 6 until 112 + 7.
//
// Flags and barriers are instructions like any other, so those that hold the scalar unit pass through a pipe
// too, the scalar one. test/machine/reference_scheduler.cpp states the same rules cycle by cycle.
#pragma once

#include <optional>

#include "machine/chip.h"
#include "machine/fast/ring.h"
#include "machine/simt/simt_unit.h"
#include "machine/sync/flag_sets.h"
#include "machine/sync/unit_flags.h"

namespace aicsim {

// An instruction in its pipe's queue.
struct QueuedInstr {
  DecodeCache::Handle decoded;
  InstrRef ref;
  Cycles issued;
  int32_t loop_cycles = 0;      // for a step of a high-level call in registers, all its time; see LibraryLoop
  bool follows_scalar = false;  // the vendor's compiler (auto-sync) orders it after an access by scalar code
  bool is_fused = false;        // it gets a source from the instruction before it, in a register

  // Whether auto-sync must order it against the access: the two overlap, and are not both reads or both
  // atomics. The gaps of a strided access count too, since the vendor's compiler sees only whole tensors.
  [[nodiscard]] bool may_conflict_with(const Access& other) const;
};

struct StartedInstr : QueuedInstr {
  Cycles start;
  Cycles busy_until;
  Cycles end;                    // kNever until the instruction is scheduled, that is, its times are known
  std::optional<Signal> signal;  // a wait's set, or the Mmad or Fixpipe that a unit flag makes it follow

  [[nodiscard]] Signal as_signal() const { return {ref, start, end}; }
  [[nodiscard]] Executed event(const Decoded& exact) const {
    return {ref, exact.instr, exact.accesses, issued, start, busy_until, end, signal};
  }
};

// An instruction held at the head of its queue by a gate that has no known time to open.
struct Blocked {
  InstrRef waiter;
  std::string reason;  // such as "waits for flag MTE2_V id 0"
  StallCause cause = StallCause::WaitFlag;
  Cycles since;  // when it could otherwise have started; kNever if its pipe is not free yet
};

class Pipes {
 public:
  Pipes(Chip& chip, const Team& team, const TeamMember& member, CoreMemory& memory);

  void enqueue(const QueuedInstr& instruction, Cycles issued);
  // Names the scalar access that the pipe's next instruction with `follows_scalar` waits for.
  void follow_scalar(Pipe pipe, const InstrRef& access) { scalar_accesses_[pipe].push_back(access); }
  // The vendor's runtime puts tiling data right behind the kernel's arguments, so it starts inside a line of
  // L2, and reading it takes more requests. aicsim gives it an allocation of its own, but times it as if it
  // lay there.
  void place_tiling_behind(Bytes arguments) { tiling_offset_ = arguments; }

  // The pipe's turn: ends and starts what is due now, and books the next turn.
  void take_turn(Pipe pipe);
  // The pipe's transfer has crossed one of the links to GM. Returns whether that was its last link.
  bool on_link_crossed(Pipe pipe);

  // Whether the queue is full of instructions that have no start time yet.
  [[nodiscard]] bool is_full(Pipe pipe) const { return queues_[pipe].waiting.size() >= queues_[pipe].depth; }
  // For a queue that is not full in that sense: the instruction whose start makes room for one more. Null if
  // there is room already.
  [[nodiscard]] const StartedInstr* next_to_leave(Pipe pipe) const {
    const Queue& queue = queues_[pipe];
    const uint32_t held = queue.started.size() + queue.waiting.size();
    return held >= queue.depth ? &queue.started[held - queue.depth] : nullptr;
  }
  [[nodiscard]] bool are_empty() const { return unfinished_ == 0; }
  // When the last of the instructions that have been scheduled ends.
  [[nodiscard]] Cycles drained_at() const { return last_to_drain().drained_at; }
  [[nodiscard]] bool has_ended(const InstrRef& ref) const;
  // The pipe's newest unfinished instruction.
  [[nodiscard]] std::optional<InstrRef> newest(Pipe pipe) const;
  // The pipe's newest unfinished instruction that may conflict with the access.
  [[nodiscard]] std::optional<InstrRef> newest_conflict(Pipe pipe, const Access& access) const;
  // Resets the flags, mutexes and unit flags for a new block.
  void reset_sync_state();

  // Whether only another core can set these pipes going again.
  [[nodiscard]] bool are_dormant() const;
  [[nodiscard]] std::vector<Blocked> blocked() const;
  // Announces the stalls that are still open when a fault cuts the launch short.
  void end_stalls(Cycles at);
  [[nodiscard]] bool has_run_threads() const { return simt_.has_run(); }

 private:
  struct alignas(64) Queue {
    Ring<QueuedInstr> waiting;
    Ring<StartedInstr> started;  // not ended yet; one that was scheduled ahead starts in the future
    Cycles free_at;              // when the next instruction may start; kNever until the newest is scheduled
    Cycles drained_at;           // when every scheduled instruction will have ended
    InstrRef last_to_end;        // the instruction whose own latency sets drained_at
    Cycles latency;              // of the newest started instruction
    int links_left = 0;          // how many links to or from GM that instruction must still cross
    uint32_t depth = 0;
    Pipe pipe = Pipe::Scalar;

    // When the head could start if no gate held it.
    [[nodiscard]] Cycles head_ready() const { return std::max(free_at, waiting.front().issued); }
  };

  struct Mutex {
    int64_t unlocks = 0;
    RaisedFlag last_unlock;
  };

  // What holds the head of a queue back, and until when. `opens` is kNever while that is unknown.
  struct Gate {
    Cycles opens;
    StallCause cause = StallCause::WaitFlag;
    const InstrRef* opener = nullptr;
  };

  enum class Turn : bool { AnotherPipes, Own };

  // pipes.cpp: how instructions start, get their times and end.
  void start_ready(Queue& queue, Turn turn);
  void recheck_later(Pipe pipe) { pipes_to_recheck_ |= 1U << static_cast<unsigned>(pipe); }
  void recheck();
  StartedInstr& pass_gate(Queue& queue, const Gate& gate, Cycles at);
  void announce_stall(const Queue& queue, const Gate& gate, Cycles until);
  bool start_flag(Queue& queue, Cycles ready);
  void start_head(Queue& queue, StartedInstr& instruction);
  int start_transfer(const StartedInstr& instruction, Timing& timing);
  void advance_threads(Queue& queue);
  static void schedule(Queue& queue, StartedInstr& instruction, Cycles end);
  void take_signal(StartedInstr& instruction);
  bool try_schedule(Queue& queue);
  void end_oldest(Queue& queue);
  void take_effect(const StartedInstr& instruction, const Decoded& exact);
  void unlock(const UnlockMutex& unlock, const Signal& signal);
  void signal_cores(std::span<const CoreId> receivers, std::span<const InstrRef> sets);

  // pipe_gates.cpp: what holds an instruction back or slows it.
  [[nodiscard]] Gate gate_of(const Queue& queue) const;
  [[nodiscard]] Gate gate_of_work(const Queue& queue) const;
  [[nodiscard]] const Queue& last_to_drain() const;
  [[nodiscard]] bool depends_on_unfinished(const Queue& queue) const;
  [[nodiscard]] const RaisedFlag* awaited_signal(const Instr& instr) const;
  [[nodiscard]] bool shares_l1(const QueuedInstr& instruction) const;
  [[nodiscard]] bool is_reading_l1() const;
  [[nodiscard]] bool is_writing_l1() const;
  [[nodiscard]] std::string reason_for(const QueuedInstr& blocked) const;

  Chip& chip_;
  CoreId core_;
  unsigned pipes_to_recheck_ = 0;  // a bit for each pipe whose head may now be able to start
  size_t unfinished_ = 0;          // instructions in all the pipes
  const Team& team_;
  const TeamMember& member_;
  PerPipe<Queue> queues_;
  FlagSets flags_;
  PerPipe<Ring<InstrRef>> scalar_accesses_;
  std::vector<Mutex> mutexes_;  // by id; empty until the block unlocks one
  UnitFlags unit_flags_;
  SimtUnit simt_;
  Bytes tiling_offset_;
};

}  // namespace aicsim
