// The pipes of one core. Each takes instructions from a bounded queue, starts them in order, overlaps their
// latencies and ends them in order; an instruction takes effect whole at its end. Flags and barriers are
// instructions like any other, so those that hold the scalar unit pass through a pipe as well.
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

// An instruction that waits for something that has not been promised yet.
struct Blocked {
  InstrRef waiter;
  std::string reason;  // "waits for flag MTE2_V id 0"
  StallCause cause = StallCause::WaitFlag;
  Cycles since;  // kNever while its pipe is not free
};

class Pipes {
 public:
  Pipes(Chip& chip, const Team& team, const Seat& seat, CoreMemory& memory);

  // Releases the decoded instruction once it has ended.
  void enqueue(Decoded& decoded, SiteId site, uint64_t sequence, Cycles issued);

  // Ends and starts what is due on the pipe now, and makes its next appointment.
  void advance(Pipe pipe);
  void on_link_finished(Pipe pipe);

  [[nodiscard]] bool is_full(Pipe pipe) const { return queues_[pipe].waiting.size() >= queues_[pipe].depth; }
  [[nodiscard]] bool is_empty(Pipe pipe) const { return queues_[pipe].size() == 0; }
  [[nodiscard]] bool are_empty() const { return unfinished_ == 0; }
  [[nodiscard]] bool has_ended(const InstrRef& ref) const;
  [[nodiscard]] const InstrRef& latest_started(Pipe pipe) const { return queues_[pipe].latest_started; }
  [[nodiscard]] std::optional<InstrRef> newest_conflict(Pipe pipe, const Access& access) const;
  void lower_flags();

  // Whether only another core can set these pipes going again.
  [[nodiscard]] bool are_dormant() const;
  [[nodiscard]] std::vector<Blocked> blocked() const;
  // Announces the stalls still open when a launch is cut short.
  void end_stalls(Cycles at);

 private:
  struct Entry {
    InstrRef ref;
    Decoded* decoded = nullptr;
    Cycles issued;
  };

  struct Running : Entry {
    Cycles start;
    Cycles busy_until;
    Cycles end;  // kNever until all that decides it is known
    Cycles latency;
    int links_left = 0;  // of those that it must cross to or from GM
    std::optional<Signal> signal;
  };

  struct alignas(64) Queue {
    Cycles next_start = kNever;  // heeds a flag, but no other gate
    Cycles next_end = kNever;
    Ring<Entry> waiting;
    Ring<Running> running;
    Cycles free_at;  // kNever while the newest instruction waits for the link or for the one it trails
    uint32_t depth = 0;
    bool head_follows_dependency = false;
    Cycles drained_at;
    InstrRef latest_started;
    InstrRef last_to_end;  // the instruction whose own latency sets drained_at

    [[nodiscard]] uint32_t size() const { return running.size() + waiting.size(); }
    // Oldest first.
    const Entry& operator[](uint32_t index) const {
      return index < running.size() ? running[index] : waiting[index - running.size()];
    }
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

  [[nodiscard]] Gate gate_of(const Queue& queue) const;
  [[nodiscard]] Gate gate_of_work(const Queue& queue) const;
  [[nodiscard]] Gate gate_of_all_pipes() const;
  [[nodiscard]] bool depends_on_running(const Queue& queue) const;
  [[nodiscard]] const RaisedFlag* awaited_flag(const Decoded& decoded) const;
  [[nodiscard]] bool can_read_l1() const;
  [[nodiscard]] bool shares_l1(const Entry& entry) const;
  [[nodiscard]] std::string reason_for(const Decoded& decoded) const;

  void plan_start(Queue& queue);
  Cycles try_start(Queue& queue);
  void end_stall(const Queue& queue, const Gate& gate);
  Running& begin(Queue& queue);
  void start_flag(Queue& queue);
  void start(Queue& queue);
  void take_signal(Running& entry);
  void try_leave(Pipe pipe);
  void leave(Queue& queue, Running& entry, Cycles end);
  void make_appointment(Pipe pipe);
  void end_oldest(Queue& queue);
  void take_effect(const Running& entry);
  bool is_skipped(const Decoded& decoded);
  void raise(const Running& set);
  void unlock(const UnlockMutex& turn, const Signal& signal);
  void signal_cores(std::span<const CoreId> receivers, std::span<const InstrRef> sets);

  Chip& chip_;
  const Team& team_;
  const Seat& seat_;
  CoreMemory& memory_;
  CoreId core_;
  size_t unfinished_ = 0;
  PerPipe<Queue> queues_;
  // Sets not yet waited for, oldest first. A pipe may run ahead and set a flag again before an earlier wait's
  // turn.
  PerFlag<Ring<RaisedFlag>> flags_;
  std::array<Mutex, kMutexIds> mutexes_{};
  UnitFlags unit_flags_;
};

}  // namespace aicsim
