#include "analysis/races/race_checker.h"

#include "compute/footprint.h"
#include "isa/special_registers.h"

namespace aicsim {

RaceChecker::RaceChecker(CheckContext& context, HarmJudge::IsDefined is_defined)
    : context_(context),
      order_(context.product, context.topology.size()),
      polls_(context.topology.size(), context.sites),
      program_(context.topology.size(), context.sites),
      log_(context, program_, polls_),
      judge_(context, order_, log_, std::move(is_defined)) {}

void RaceChecker::check(AccessRecord&& record, Checking when) {
  const Access& access = record.access;
  if (access.start.space == Space::Spr) return follow_register(record);
  if (Polls::may_be_flag(access)) record.clock = order_.clocks().snapshot(record.by.core, record.by.pipe);
  History& history = history_of(record);
  if (threads_ && access.start.space == Space::Gm) [[unlikely]]
    check_against_threads(record);

  HarmJudge::Conflicts conflicts;
  conflicts.is_watched =
      access.kind == AccessKind::Write && when == Checking::Before && judge_.watches(record.by);
  history.accesses.visit(access, record.atomic, [&](const AccessRecord& earlier) {
    conflicts.add(earlier);
    return compare(earlier, record, conflicts.races);
  });
  judge_.take(record, conflicts, history.values);
  history.accesses.add(std::move(record));
}

// The hardware orders accesses to its registers. GetSpr therefore waits for the vector function that counts
// bytes in AR, and kernels rely on that for the function's stores too.
void RaceChecker::follow_register(const AccessRecord& record) {
  if (record.access.start.offset != kSqueezedBytes.address.offset) return;
  std::optional<InstrRef>& squeezer = cores_[index_of(record.by.core)].squeezer;
  if (record.by.pipe == Pipe::Vector) {
    squeezer = record.by;
  } else if (squeezer) {
    order_.clocks().order_after(*squeezer, Pipe::Scalar);
  }
}

// Whatever races with the earlier of two ordered accesses also races with a write that covers it, so one
// record will do. The same holds for two scalar atomics of one line. Those may be the signals of a hand-made
// barrier, though, and a fix can name a core's signal only if that has a record. So they hide each other only
// in a launch that has made many.
bool RaceChecker::hides(const AccessRecord& later, const AccessRecord& earlier) const {
  constexpr uint64_t kManyAtomics = 4096;
  const bool is_chain = is_scalar_atomic(later) && is_scalar_atomic(earlier) &&
                        later.by.site == earlier.by.site && scalar_atomics_ > kManyAtomics;
  return (later.access.kind == AccessKind::Write || is_chain) && surely_covers(later.access, earlier.access);
}

Keep RaceChecker::compare(const AccessRecord& earlier, AccessRecord& later, std::vector<Race>& races) {
  if (order_.try_order(earlier, later)) return hides(later, earlier) ? Keep::No : Keep::Yes;
  if (is_mailbox(earlier, later)) return Keep::Yes;
  const bool sees_flag = Polls::may_poll_for(later, earlier);
  if (!Polls::is_library_poll(earlier, later)) {
    races.push_back({earlier, later, first_overlap(earlier.access, later.access).value(),
                     /*may_be_poll=*/sees_flag || Polls::may_poll_for(earlier, later)});
  }
  if (sees_flag) {
    program_.on_store_seen(earlier.by, later.by);
    order_.order_after_seen_store(earlier, later);
  }
  return Keep::Yes;
}

RaceChecker::History& RaceChecker::history_of(const AccessRecord& record) {
  const Space space = record.access.start.space;
  if (space == Space::Gm) return gm_;
  const CoreId owner = context_.topology.owner_of(record.by.core, space);
  std::unique_ptr<History>& history = cores_[index_of(owner)].on_chip[at_home(space)];
  if (!history) history = std::make_unique<History>();
  return *history;
}

void RaceChecker::on_launch_begin(const LaunchBegin& launch) {
  order_.begin_launch(launch.auto_sync);
  program_.begin_launch();
  log_.begin_launch();
  judge_.begin_launch();
  scalar_atomics_ = 0;
  cores_.resize(context_.topology.size());
}

void RaceChecker::on_launch_end(const LaunchEnd& launch) {
  end_threads();
  judge_.end_launch();
  log_.end_launch(launch.finished);
  gm_ = {};
  cores_.clear();
}

void RaceChecker::on_block_begin(const BlockEvent& block) {
  order_.clocks().begin_block(block.core);
  polls_.begin_block(block.core);
  program_.begin_block(block.core, static_cast<int32_t>(block.block));
  cores_[index_of(block.core)] = {.block = static_cast<int32_t>(block.block)};
}

void RaceChecker::on_block_end(const BlockEvent& block) {
  judge_.on_scalar_step(block.core);
  log_.end_block(block.core);
}

void RaceChecker::on_issued(const Issued& issued) {
  judge_.on_scalar_step(issued.ref.core);
  order_.clocks().on_issued(issued.ref);
  program_.on_issued(issued);
}

void RaceChecker::on_cache_flush(const CacheFlush& flush) {
  judge_.on_scalar_step(flush.ref.core);
  order_.clocks().order_after(flush.ref, Pipe::Scalar);
}

void RaceChecker::on_ending(const Executed& executed) {
  const InstrTraits traits = traits_of(executed.instr);
  program_.on_ending(executed, traits.role, clocks());
  order_.clocks().on_ending(executed, traits.role);
  if (!executed.accesses.empty()) check_instruction(executed, traits);
}

[[gnu::noinline]] void RaceChecker::check_instruction(const Executed& executed, const InstrTraits& traits) {
  if (std::holds_alternative<ThreadBlock>(executed.instr)) return check_thread_block(executed);
  if (!traits.is_dynamic()) return check_accesses(executed, traits, executed.accesses);
  if (const auto* function = std::get_if<VectorFunction>(&executed.instr))
    return check_accesses(executed, traits, accesses_of(context_.resolved(executed.ref, *function)));
  const std::optional<Accesses> exact =
      resolve_footprint(executed.instr, executed.accesses, context_.data.up_to_date(executed.ref.core));
  check_accesses(executed, traits, exact ? *exact : executed.accesses);
}

void RaceChecker::check_accesses(const Executed& executed, const InstrTraits& traits,
                                 const Accesses& accesses) {
  const CoreId core = executed.ref.core;
  const std::string_view actor = mnemonic_of(executed.instr);
  for (const Access& access : accesses) {
    flush_scalar_batch(core, access.start.space);
    AccessRecord record = record_of(executed.ref, access, actor);
    record.has_unit_flag = access.start.space == Space::L0c && traits.unit_flag != UnitFlag::Off;
    record.is_library_poll = traits.is_poll;
    if (access.kind == AccessKind::Atomic) record.atomic = traits.atomic;
    if (is_scalar_atomic(record)) ++scalar_atomics_;
    if (record.atomic == AtomicOp::Add) record.nonzero = judge_.nonzero_part(executed);
    check(std::move(record));
  }
  polls_.on_ending(executed);
}

void RaceChecker::on_executed(const Executed& executed) {
  judge_.on_executed();
  log_.on_executed(executed.ref);
}

inline void RaceChecker::take_scalar(const ScalarAccess& scalar, Checking when) {
  const bool is_load = scalar.access.kind == AccessKind::Read;
  judge_.on_scalar_step(scalar.ref.core, is_load ? &scalar.access : nullptr);
  if (is_load) polls_.on_scalar_load(scalar.ref, scalar.access);
  if (threads_ && scalar.access.start.space == Space::Ub) [[unlikely]]
    show_to_threads(scalar);
  if (!cores_[index_of(scalar.ref.core)].scalar_batch.try_add(scalar)) check_scalar(scalar, when);
}

void RaceChecker::on_scalar_access(const ScalarAccess& scalar) { take_scalar(scalar, Checking::Before); }

[[gnu::noinline]] void RaceChecker::check_scalar(const ScalarAccess& scalar, Checking when) {
  const Access& access = scalar.access;
  ScalarBatch& batch = cores_[index_of(scalar.ref.core)].scalar_batch;
  if (access.start.space != Space::Ub || !batch.has_room_for(scalar.ref))
    flush_scalar_batch(scalar.ref.core, access.start.space);
  AccessRecord record = record_of(scalar.ref, access);
  record.is_auto_synced = scalar.is_auto_synced;
  const bool is_store = access.kind == AccessKind::Write;
  const bool is_watched = is_store && when == Checking::Before && judge_.watches(scalar.ref);
  if (!is_watched && ScalarBatch::fits(access) &&
      follows_all_conflicts(record, ScalarBatch::region_of(access))) {
    batch.open_region(record);
    batch.try_add(scalar);
    return;
  }
  check(std::move(record), when);
  if (is_store) judge_.on_scalar_store(scalar.ref.core, scalar.stored);
}

// Checks the scalar accesses to UB whose check was put off. That must precede any other access to that UB.
void RaceChecker::flush_scalar_batch(CoreId core, Space space) {
  if (at_home(space) != Space::Ub) return;
  ScalarBatch& batch = cores_[index_of(context_.topology.owner_of(core, space))].scalar_batch;
  if (!batch.empty())
    batch.flush([this](AccessRecord record) { check(std::move(record), Checking::Afterwards); });
}

bool RaceChecker::accepts_run(const ScalarAccess& run) {
  return !polls_.awaits_look(run.ref.core) &&
         (run.access.kind == AccessKind::Read || !judge_.watches(run.ref)) &&
         follows_all_conflicts(record_of(run.ref, run.access), run.access);
}

// A run is a scalar loop's accesses, announced together. It is checked like single accesses, 64 bytes at a
// time, so that findings are the same when the machine forms no runs, as happens while it writes a trace.
void RaceChecker::on_scalar_run(const ScalarAccess& run) {
  for_each_range(run.access, [&](ByteRange bytes) {
    for (Access piece{run.access.kind, run.access.start, {}}; bytes.from < bytes.to;
         bytes.from = piece.end()) {
      piece.start.offset = bytes.from;
      piece.length = {std::min(bytes.to, round_up(bytes.from + 1, ScalarBatch::kWordBits)) - bytes.from};
      take_scalar({run.ref, piece, run.is_auto_synced}, Checking::Afterwards);
    }
  });
}

// Returns whether the record's line could access any of these bytes without a race. Clocks only grow, so the
// answer stays true until something other than this scalar unit touches the bytes.
bool RaceChecker::follows_all_conflicts(const AccessRecord& record, const Access& bytes) {
  bool follows_all = true;
  history_of(record).accesses.visit(bytes, [&](const AccessRecord& earlier) {
    follows_all = follows_all && order_.precedes(earlier, record);
    return Keep::Yes;
  });
  return follows_all;
}

std::vector<AccessRecord> RaceChecker::unordered_writes(const Access& bytes, const InstrRef& scalar) {
  const AccessRecord read = record_of(scalar, {AccessKind::Read, bytes.start, bytes.length});
  std::vector<AccessRecord> writes;
  gm_.accesses.visit(read.access, [&](const AccessRecord& write) {
    if (!order_.precedes(write, read)) writes.push_back(write);
    return Keep::Yes;
  });
  return writes;
}

}  // namespace aicsim
