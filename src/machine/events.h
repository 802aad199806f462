// The events that the machine announces to its observers. All times are cycles since the launch began.
//
// An instruction gives up to four events:
//   Issued     The scalar unit has put the instruction into a pipe's queue.
//   Started    The instruction occupies its pipe, but its end is not known yet. Most instructions skip this.
//   Scheduled  All the instruction's times are known. This may be announced well before those times come.
//   Executed   The instruction has ended and takes effect.
//
// Within one pipe of one core, Scheduled events come in program order, and so do Executed events. If
// instruction B waited for A, then B is Scheduled after A is, and Executed after A is. Executed events also
// come in order of time across the whole chip.
//
// On any one pipe, the instructions' occupancy, the stalls and the ScalarWork never overlap in time.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "diag/place.h"
#include "isa/instr.h"
#include "memory/topology.h"

namespace aicsim {

// Identifies an instruction within a launch.
struct InstrRef {
  CoreId core{};
  Pipe pipe = Pipe::Scalar;
  SiteId site = SiteId::Unknown;
  uint64_t sequence = 0;  // the instruction's position in its core's issue order, from 1

  bool operator==(const InstrRef&) const = default;
};

// Describes an instruction for a finding: its source line, core and pipe.
inline Place place_of(const InstrRef& ref, const Topology& topology, const SiteTable& sites,
                      std::string note = "") {
  Place place = place_at(sites, ref.site, std::move(note));
  place.core = topology.name_of(ref.core);
  place.pipe = name_of(ref.pipe);
  place.sequence = ref.sequence;
  return place;
}

struct LaunchBegin {
  int index = 0;
  std::string kernel;
  KernelKind kind = KernelKind::Vector;
  int64_t blocks = 0;
  bool auto_sync = true;
  bool vf_fusion = true;
};

// The load that a launch put on GM's two links: from the cores to L2, and from L2 to HBM.
struct GmLoad {
  Bytes missed;        // the bytes that were read from HBM or written to it
  Cycles l2_busy;      // the time that the link from the cores to L2 needs for all its bytes
  Cycles memory_busy;  // the time that the link from L2 to HBM needs for all its bytes
};

struct LaunchEnd {
  Cycles cycles;       // from the first core's start, which is cycle 0, to the last core's end
  double task_us = 0;  // `cycles` in microseconds, plus the overhead of launching
  // False if a fault cut the launch short. Open blocks and stalls are then announced as ending at the fault.
  bool finished = true;
  GmLoad gm;
  double cold_us = 0;  // the part of the overhead that only a kernel's first launch pays
  Cycles own_code;     // the time of the kernel's own scalar operations, summed over the cores
};

// A core begins or ends a block. Each core runs the blocks given to it one after another.
struct BlockEvent {
  CoreId core{};
  int64_t block = 0;
  Cycles at;
};

// The instruction that released a wait, such as the SetFlag for a WaitFlag.
struct Signal {
  InstrRef set;
  Cycles start;  // when the set began to occupy its pipe
  Cycles end;    // when all earlier instructions of the set's pipe had ended
};

struct Issued {
  InstrRef ref;
  const Instr& instr;
};

// An instruction begins to occupy its pipe, and its end is not known yet. Either it shares a link to GM with
// other transfers, or a unit flag keeps it from ending before the Mmad or Fixpipe that it follows.
struct Started {
  InstrRef ref;
  Cycles issued;
  Cycles at;
};

// The sets of a cross-core flag, or one Send of a message, that together release waits on other cores. Each
// released wait names the last of `sets` as its `signal`.
struct SignalsMet {
  std::span<const InstrRef> sets;
  size_t waiters = 0;
};

struct Executed {
  InstrRef ref;
  const Instr& instr;
  const Accesses& accesses;
  Cycles issued;
  Cycles start;
  Cycles busy_until;  // when the pipe can start its next instruction; always after `start`
  Cycles end;         // when this instruction takes effect
  // For a wait, the set that released it. Under a unit flag, the Mmad or Fixpipe that this one followed.
  const std::optional<Signal>& signal;
};

using Scheduled = Executed;

// The scalar unit is busy: it prepares an instruction, computes, or accesses memory.
struct ScalarWork {
  CoreId core{};
  SiteId site = SiteId::Unknown;
  Cycles from;
  Cycles to;
  bool prepares_instruction = false;  // Only such work may take no time, with `from == to`.
  Cycles horizon;  // Every instruction that starts before this time, on any core, has been announced.
};

// Who uses the value that a scalar access moves.
enum class ScalarUser : uint8_t {
  Kernel,   // the user's code, through GetValue, SetValue or a raw pointer
  Library,  // the body of an Ascend C call
  None,     // nobody, as when SetValue of an int4 loads a byte only to store it back with one half changed
};

// A load or store by scalar code, announced just before it is made. The accesses between two instructions of
// a core all take the later instruction's sequence number.
struct ScalarAccess {
  InstrRef ref;
  const Access& access;
  // Whether the access is ordered against this core's vector, MTE2 and MTE3 pipes without the kernel's flags.
  bool is_auto_synced = false;
  std::span<const std::byte> stored;  // the new bytes; empty for a load, or a store through a raw pointer
  ScalarUser user = ScalarUser::Kernel;
};

// Why the host touches GM. Compare reads an output to check it against expected values, and Save reads a
// whole output to write it to a file.
enum class HostUse : uint8_t { Read, Compare, Save, Write };

// The host reads or writes GM between launches, or loads a kernel's table. The event precedes the access.
struct HostAccess {
  HostUse use = HostUse::Read;
  Address start;
  Bytes size;
  std::string_view actor;              // the call that makes the access, such as "aclrtMemcpy"
  std::function<SiteId()> site;        // finds the calling line by walking the stack, which is slow
  std::optional<Address> copied_from;  // the source of a copy within GM, which gets no event of its own
};

// The host frees an allocation in GM.
struct Freed {
  Address start;
  Bytes capacity;
};

struct ExpectedValues;

// A high-level call states the range that its input values must lie in. `next` is the instruction that the
// call will issue next.
struct Expectation {
  InstrRef next;
  const ExpectedValues& values;
};

// The kernel flushes the scalar unit's data cache.
struct CacheFlush {
  InstrRef ref;
  std::optional<Address> address;  // an address in the flushed line; empty if the whole cache is flushed
};

enum class StallCause : uint8_t {
  PipeBarrier,
  WaitFlag,
  CrossCore,
  QueueFull,
  AutoSync,    // ordering that the vendor's compiler adds
  Dependency,  // ordering that the hardware enforces
  UnitFlag,
};
inline constexpr EnumNames<StallCause, 7> kStallCauseNames{
    "pipe_barrier", "wait_flag", "cross_core", "queue_full", "auto_sync", "dependency", "unit_flag"};

// An interval in which a pipe was free but its next instruction, `waiter`, could not start. A stall lasts at
// least one cycle, and is announced once, just before the waiter.
struct Stall {
  InstrRef waiter;
  StallCause cause = StallCause::WaitFlag;
  Cycles from;
  Cycles to;
  std::optional<InstrRef> released_by;  // empty if a fault ended the launch during the stall
};

}  // namespace aicsim
