#include "ascendc/sync/events.h"

#include <bit>

#include "aicsim/core/integer_labels.h"
#include "aicsim/memory/tpipe.h"
#include "ascendc/core/call_editor.h"
#include "ascendc/core/checks.h"

namespace aicsim::api {
namespace {

struct TakenIds {
  PerPipe<PerPipe<unsigned>> bits{};  // For each source and destination pipe, a bit for each event id.
};

unsigned& taken_ids(Pipe from, Pipe to) { return core().state<TakenIds>().bits[from][to]; }

// Returns a bit for each free event id between two pipes. If none is free, id 0 is used a second time.
unsigned free_ids(std::string_view api, Pipe from, Pipe to) {
  const int ids = core().product.sync.flag_ids;
  const unsigned free = ~taken_ids(from, to) & ((1U << ids) - 1);
  if (free != 0) return free;
  report_error(
      FindingKind::SyncMisuse,
      fmt::format("{} needs a {}_{} event, but all {} ids are taken", api, kPipeLetters[from],
                  kPipeLetters[to], ids),
      "each queued tensor, freed queue buffer and AllocEventID holds an id: use fewer queue buffers at "
      "this position, call FreeAllEvent on a queue that is done, or call ReleaseEventID");
  return 1;
}

// Reports an id that is out of range, and returns its low bits, which are all that the instruction holds.
[[gnu::cold, gnu::noinline]] int32_t wrapped_event_id(std::string_view api, int32_t id) {
  const int most = core().product.sync.flag_ids - 1;
  if (static_cast<uint8_t>(id) != kUnsetEventByte)
    return static_cast<int32_t>(demand_field(api, "eventID", id, most));
  report_error(FindingKind::Uninitialized, fmt::format("eventID of {} was never initialised", api),
               "give it a value, such as from FetchEventID");
  return id & most;
}

Flag checked_flag(std::string_view api, pipe_t from, pipe_t to, int32_t id) {
  require_api("SetFlag");
  require_that(from < PIPE_ALL && to < PIPE_ALL, "{} joins two single pipes, and does not take PIPE_ALL",
               api);
  if (id < 0 || id >= core().product.sync.flag_ids) id = wrapped_event_id(api, id);
  return {pipe_named(from), pipe_named(to), static_cast<uint8_t>(id)};
}

Flag flag_of(AscendC::HardEvent event) {
  return {pipe_named(source_of(event)), pipe_named(target_of(event))};
}

bool core_has_both(const Flag& flag) { return core_has(flag.from) && core_has(flag.to); }

}  // namespace

void raise_flag(const Flag& flag) {
  if (flag.from != flag.to && core_has_both(flag)) core().port.issue(SetFlag{flag});
}

void await_flag(const Flag& flag) {
  if (flag.from == flag.to) return barrier(flag.to);
  if (core_has_both(flag)) core().port.issue(WaitFlag{flag});
}

void barrier(Pipe pipe) {
  if (pipe != Pipe::Scalar && core_has(pipe)) core().port.issue(Barrier{pipe});
}

void barrier_all() { core().port.issue(Barrier{}); }

void order_pipes(Pipe from, Pipe to) {
  const Flag flag{from, to, static_cast<uint8_t>(std::bit_width(free_ids("this call", from, to)) - 1)};
  raise_flag(flag);
  await_flag(flag);
}

Flag take_flag(std::string_view api, Pipe from, Pipe to) {
  const int id = std::countr_zero(free_ids(api, from, to));
  taken_ids(from, to) |= 1U << id;
  return {from, to, static_cast<uint8_t>(id)};
}

void release_flag(const Flag& flag) { taken_ids(flag.from, flag.to) &= ~(1U << flag.id); }
void release_all_flags() { core().state<TakenIds>() = {}; }

int8_t alloc_event_id(AscendC::HardEvent event) {
  core().port.charge_call();
  const Flag pipes = flag_of(event);
  return static_cast<int8_t>(take_flag("AllocEventID", pipes.from, pipes.to).id);
}

int8_t fetch_event_id(AscendC::HardEvent event) {
  core().port.charge_call();
  const Flag pipes = flag_of(event);
  return static_cast<int8_t>(std::countr_zero(free_ids("FetchEventID", pipes.from, pipes.to)));
}

void release_event_id(AscendC::HardEvent event, int8_t id) {
  core().port.charge_call();
  const Flag flag = checked_flag("ReleaseEventID", source_of(event), target_of(event), id);
  if ((taken_ids(flag.from, flag.to) >> flag.id & 1U) == 0) {
    warn(FindingKind::SyncMisuse, fmt::format("ReleaseEventID frees {}, which is not taken", to_string(flag)),
         "release only what AllocEventID returned, once; an id from FetchEventID needs no release");
  }
  release_flag(flag);
}

void data_sync_barrier() {
  require_api("DataSyncBarrier");
  core().port.issue(Barrier{Pipe::Scalar});
}

}  // namespace aicsim::api

[[gnu::flatten]] void set_flag(pipe_t from, pipe_t to, int32_t id) {
  if (aicsim::api::is_edited(aicsim::api::EditableCall::Flag)) return;
  aicsim::api::raise_flag(aicsim::api::checked_flag("SetFlag", from, to, id));
}

[[gnu::flatten]] void wait_flag(pipe_t from, pipe_t to, int32_t id) {
  if (aicsim::api::is_edited(aicsim::api::EditableCall::Flag)) return;
  aicsim::api::await_flag(aicsim::api::checked_flag("WaitFlag", from, to, id));
}

void pipe_barrier(pipe_t pipe) {
  using namespace aicsim::api;
  require_api("PipeBarrier");
  if (pipe == PIPE_S) {
    fail_with_fix(aicsim::FindingKind::InvalidArgument, "PipeBarrier does not take PIPE_S",
                  "remove it: the hardware keeps scalar instructions in order");
  }
  if (is_edited(pipe >= PIPE_ALL ? EditableCall::FullBarrier : EditableCall::PipeBarrier)) {
    if (const std::optional<aicsim::Pipe> narrower = core().call_editor->narrows_to()) barrier(*narrower);
    return;
  }
  if (pipe >= PIPE_ALL) return barrier_all();
  barrier(pipe_named(pipe));
}
