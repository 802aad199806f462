// The bodies of the Mutex calls, which order the pipes of one core. Each Lock waits for the Unlock before it
// in program order.
#include <utility>

#include "ascendc/core/checks.h"
#include "ascendc/sync/events.h"

namespace aicsim::api {
namespace {

constexpr int kMutexesForKernels = 28;  // The system keeps the other ids.

struct MutexUse {
  bool is_allocated = false;
  bool is_locked = false;
  int64_t turns = 0;           // The number of Unlock calls so far.
  Pipe holder = Pipe::Scalar;  // The pipe that locked the mutex last.
};
using MutexUses = std::array<MutexUse, kMutexIds>;

MutexUse& mutex_use(std::string_view api, int id) {
  require_api("Mutex");
  require_range(api, "id", id, 0, kMutexIds - 1);
  return core().state<MutexUses>().at(id);
}

// Returns the pipe that takes or frees a mutex, or nothing if this core lacks that pipe.
std::optional<Pipe> locking_pipe(std::string_view api, pipe_t pipe) {
  require_that(pipe < PIPE_ALL, "{} takes a single pipe, not PIPE_ALL", api);
  return core_has(pipe_named(pipe)) ? std::optional(pipe_named(pipe)) : std::nullopt;
}

}  // namespace

void lock_mutex(pipe_t pipe, int id) {
  constexpr std::string_view kApi = "Mutex::Lock";
  MutexUse& use = mutex_use(kApi, id);
  const std::optional<Pipe> holder = locking_pipe(kApi, pipe);
  if (!holder) return;
  if (use.is_locked) {
    fail(FindingKind::SyncMisuse, "{} takes mutex {}, which {} has not unlocked", kApi, id,
         name_of(use.holder));
  }
  // A pipe does not wait for its own Unlock.
  if (use.turns > 0 && use.holder != *holder) {
    core().port.issue(LockMutex{{*holder, static_cast<uint8_t>(id), use.turns}});
  } else {
    core().port.charge_call();
  }
  use.is_locked = true;
  use.holder = *holder;
}

void unlock_mutex(pipe_t pipe, int id) {
  constexpr std::string_view kApi = "Mutex::Unlock";
  MutexUse& use = mutex_use(kApi, id);
  const std::optional<Pipe> holder = locking_pipe(kApi, pipe);
  if (!holder) return;
  if (!use.is_locked || use.holder != *holder) {
    fail(FindingKind::SyncMisuse, "{} frees mutex {}, which {} has not locked", kApi, id, name_of(*holder));
  }
  use.is_locked = false;
  core().port.issue(UnlockMutex{{*holder, static_cast<uint8_t>(id), use.turns++}});
}

}  // namespace aicsim::api

AscendC::MutexID AscendC::AllocMutexID() {
  using namespace aicsim::api;
  core().port.charge_call();
  for (int id = 0; id < kMutexesForKernels; ++id) {
    if (!std::exchange(mutex_use("AllocMutexID", id).is_allocated, true)) return static_cast<MutexID>(id);
  }
  fail(aicsim::FindingKind::SyncMisuse, "AllocMutexID finds all {} ids taken", kMutexesForKernels);
}

void AscendC::ReleaseMutexID(MutexID id) {
  using namespace aicsim::api;
  core().port.charge_call();
  if (!std::exchange(mutex_use("ReleaseMutexID", id).is_allocated, false)) {
    warn(aicsim::FindingKind::SyncMisuse, fmt::format("ReleaseMutexID frees id {}, which is not taken", id),
         "release only what AllocMutexID returned, once");
  }
}
