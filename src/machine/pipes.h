// The pipes of one core. Each takes instructions from a bounded queue, starts them in order, overlaps their
// latencies and ends them in order; an instruction takes effect whole at its end. Flags and barriers are
// instructions like any other, so those that hold the scalar unit pass through a pipe as well.
//
// Most instructions are private: nothing outside their core's pipes can change their times. Those are
// scheduled as soon as the ones before them are, ahead of the simulated present. The agenda is needed only
// where others start, and where something takes effect.
#pragma once

#include <optional>

#include "machine/chip.h"
#include "machine/ring.h"
#include "machine/unit_flags.h"
#include "memory/core_memory.h"

namespace aicsim {

// Whether two accesses overlap, gaps between runs included, and are not both reads or both atomics. A
// compiler that sees whole tensors knows no better.
inline bool may_conflict(const Access& first, const Access& second) {
  return first.start.space == second.start.space &&
         (first.kind != second.kind || first.kind == AccessKind::Write) &&
         first.start.offset < second.end() && second.start.offset < first.end();
}

inline bool any_may_conflict(const Accesses& accesses, const Access& other) {
  return std::ranges::any_of(accesses, [&](const Access& access) { return may_conflict(access, other); });
}

// An instruction that waits for something that has not been promised yet.
struct Blocked {
  InstrRef waiter;
  std::string reason;  // "waits for flag MTE2_V id 0"
  StallCause cause = StallCause::WaitFlag;
  Cycles since;  // kNever while its pipe is not free
};

// One instruction's use of what it shares with others.
struct DecodedAt {
  Decoded* decoded = nullptr;  // released once it has ended
  int64_t gm_offset = 0;

  // It stays there until another user is placed.
  void place() const { decoded->move_to(gm_offset); }
  [[nodiscard]] Decoded& placed() const {
    place();
    return *decoded;
  }
};

// An instruction as the scalar unit hands it over.
struct Queued : DecodedAt {
  InstrRef ref;
  Cycles issued;
  bool continues_register_loop = false;
  bool follows_scalar = false;
};

class Pipes {
 public:
  struct Running : DecodedAt {
    InstrRef ref;
    Cycles issued;
    Cycles start;
    Cycles busy_until;
    Cycles end;  // kNever until it is scheduled
    std::optional<Signal> signal;

    [[nodiscard]] Executed event() const {
      return {ref, decoded->instr, decoded->accesses, issued, start, busy_until, end, signal};
    }
  };

  Pipes(Chip& chip, const Team& team, const Seat& seat, CoreMemory& memory);

  void enqueue(const Queued& instruction, Cycles issued) {
    const Pipe pipe = instruction.ref.pipe;
    Ring<Queued>& waiting = queues_[pipe].waiting;
    (waiting.extend() = instruction).issued = issued;
    ++unscheduled_;
    ++unfinished_;
    if (waiting.size() > 1) return;
    mark_for_planning(pipe);
    plan_marked();
  }
  // Auto-sync makes the pipe's next instruction that `follows_scalar` wait for this access.
  void follow_scalar(Pipe pipe, const InstrRef& access) { scalar_accesses_[pipe].extend() = access; }

  // Ends and starts what is due on the pipe now, and makes its next appointment.
  void advance(Pipe pipe);
  // Returns whether that was the transfer's last link.
  bool on_link_finished(Pipe pipe);
  // Announces the flags and barriers that have ended, which otherwise wait for a later instruction to end.
  void settle();

  // Whether it is not yet known when the queue will have room.
  [[nodiscard]] bool is_full(Pipe pipe) const { return queues_[pipe].waiting.size() >= queues_[pipe].depth; }
  // Otherwise, the instruction whose start makes room, unless that is long past.
  [[nodiscard]] const Running* making_room(Pipe pipe) const {
    const Queue& queue = queues_[pipe];
    const uint32_t held = queue.running.size() + queue.waiting.size();
    return held >= queue.depth ? &queue.running[held - queue.depth] : nullptr;
  }
  [[nodiscard]] bool are_empty() const { return unfinished_ == 0; }
  [[nodiscard]] bool are_scheduled() const { return unscheduled_ == 0; }
  // When all that has been scheduled will have ended.
  [[nodiscard]] Cycles drained_at() const { return last_to_drain().drained_at; }
  [[nodiscard]] bool has_ended(const InstrRef& ref) const;
  [[nodiscard]] std::optional<InstrRef> newest_conflict(Pipe pipe, const Access& access) const;
  void lower_flags();

  // Whether only another core can set these pipes going again.
  [[nodiscard]] bool are_dormant() const;
  [[nodiscard]] std::vector<Blocked> blocked() const;
  // Announces the stalls still open when a launch is cut short.
  void end_stalls(Cycles at);

 private:
  struct alignas(64) Queue {
    Ring<Queued> waiting;
    Ring<Running> running;  // started, perhaps in the future
    Cycles free_at;         // kNever while the newest instruction waits for the link or for the one it trails
    Cycles next_end = kNever;  // that is awaited
    Cycles drained_at;
    InstrRef last_to_end;  // the instruction whose own latency sets drained_at
    Cycles latency;        // of the newest instruction
    int links_left = 0;    // of those that it must cross to or from GM
    uint32_t depth = 0;
    Pipe pipe = Pipe::Scalar;

    [[nodiscard]] Cycles head_ready() const { return std::max(free_at, waiting.front().issued); }
  };

  struct Mutex {
    int64_t turns_over = 0;
    RaisedFlag last_unlock;
  };

  // What holds the head of a queue back, and until when.
  struct Gate {
    Cycles opens;
    StallCause cause = StallCause::WaitFlag;
    const InstrRef* opener = nullptr;
  };

  // An instruction that is not private starts only in its pipe's own turn, so that ties go by the agenda.
  enum class Turn : bool { Another, Own };

  [[nodiscard]] Gate gate_of(const Queue& queue) const;
  [[nodiscard]] Gate gate_of_order(const Queue& queue) const;
  [[nodiscard]] Gate gate_of_work(const Queue& queue) const;
  [[nodiscard]] Gate gate_of_all_pipes() const;
  [[nodiscard]] const Queue& last_to_drain() const;
  [[nodiscard]] bool depends_on_running(const Queue& queue) const;
  [[nodiscard]] const RaisedFlag* awaited_signal(const Instr& instr) const;
  [[nodiscard]] bool can_read_l1() const;
  [[nodiscard]] bool is_writing_l1() const;
  [[nodiscard]] bool shares_l1(const Decoded& decoded) const;
  [[nodiscard]] std::string reason_for(const Decoded& decoded) const;

  void plan(Queue& queue, Turn turn);
  void mark_for_planning(Pipe pipe) { unplanned_ |= 1U << static_cast<unsigned>(pipe); }
  void plan_marked();
  bool start_flag(Queue& queue, Cycles ready);
  void announce_stall(const Queue& queue, const Gate& gate, Cycles from, Cycles to);
  Running& begin(Queue& queue, Cycles at);
  void start(Queue& queue, Cycles at);
  Timing timing_of_head(const Queue& queue, Relief* relief);
  void take_signal(Running& entry);
  bool try_schedule(Queue& queue);
  bool try_schedule_in_pair(Queue& queue);
  void schedule(Queue& queue, Running& entry, Cycles end);

  void end_due(Queue& queue);
  void end_through(const InstrRef& set);
  void end_oldest(Queue& queue);
  void take_effect(const Running& entry);
  bool is_skipped(const Decoded& decoded);
  bool is_postponed(const Decoded& decoded);
  void unlock(const UnlockMutex& turn, const Signal& signal);
  void signal_cores(std::span<const CoreId> receivers, std::span<const InstrRef> sets);

  Chip& chip_;
  CoreMemory& memory_;
  CoreId core_;
  unsigned unplanned_ = 0;  // a bit for each pipe that may be able to go on
  size_t unscheduled_ = 0;
  size_t unfinished_ = 0;
  const Team& team_;
  const Seat& seat_;
  PerPipe<Queue> queues_;
  // Sets not yet waited for, oldest first. A pipe may run ahead and set a flag again before an earlier wait's
  // turn.
  PerFlag<Ring<Signal>> flags_;
  PerPipe<Ring<InstrRef>> scalar_accesses_;
  std::array<Mutex, kMutexIds> mutexes_{};
  UnitFlags unit_flags_;
};

}  // namespace aicsim
