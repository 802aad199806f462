#include "report/profile/counters.h"

namespace aicsim {
namespace {

void count_bytes(CoreProfile& core, const Executed& executed) {
  std::optional<Space> source;
  std::optional<Space> destination;
  Bytes read;
  Bytes written;
  for (const Access& access : executed.accesses) {
    const Space space = at_home(access.start.space);
    const Bytes size = access.length * access.count;
    const bool reads = access.kind == AccessKind::Read;
    (reads ? core.read : core.written)[space] += size;
    std::optional<Space>& end = reads ? source : destination;
    if (!end) end = space;  // The first operand holds the data; later ones are tables and parameters.
    if (*end == space) (reads ? read : written) += size;
  }
  if (!source || !destination) return;
  const Bytes moved = *source == Space::Gm ? read : written;  // without the padding that a load adds
  core.moved[{*source, *destination}] += moved;
  core.pipes[executed.ref.pipe].written += moved;
}

}  // namespace

void Executions::add(Cycles from, Cycles to) {
  ++count;
  cycles += to - from;
  running.add(from, to);
}

void CoreProfile::add(const Executed& executed, const SourceLine& where) {
  PipeCounters& pipe = pipes[executed.ref.pipe];
  pipe.active.add(executed.start, executed.end);
  if (!executed.accesses.empty()) ++pipe.instructions;
  count_bytes(*this, executed);

  const auto waited = waiting_since.extract(executed.ref.sequence);
  const Cycles from = waited ? waited.mapped() : executed.start;
  Line& line = lines[where];
  const auto [entry, is_new] =
      line.instructions.try_emplace({executed.ref.pipe, mnemonic_of(executed.instr)});
  if (is_new) entry->second.operands = operands_of(executed.instr);
  entry->second.executions.add(from, executed.end);
  line.executions.add(from, executed.end);
}

void CoreProfile::add(const ScalarWork& work, const SourceLine& where) {
  if (work.from == work.to) return;
  pipes[Pipe::Scalar].active.add(work.from, work.to);
  Line& line = lines[where];
  line.instructions[{Pipe::Scalar, "SCALAR"}].executions.add(work.from, work.to);
  line.executions.add(work.from, work.to);
}

void CoreProfile::add(const Stall& stall) {
  using enum StallCause;
  const Cycles length = stall.to - stall.from;
  pipes[stall.waiter.pipe].stalled += length;
  if (stall.cause == QueueFull) {
    if (stall.released_by) pipes[stall.released_by->pipe].queue_full += length;
  } else if (stall.waiter.pipe == Pipe::Scalar && stall.cause != CrossCore) {
    scalar_wait += length;
  }
  if (stall.cause == PipeBarrier || stall.cause == WaitFlag || stall.cause == CrossCore) {
    waiting_since.try_emplace(stall.waiter.sequence, stall.from);
  }
}

}  // namespace aicsim
