// The bodies of CrossCoreSetFlag and CrossCoreWaitFlag, and of the hardware SyncAll, which is made of them.
#include "aicsim/sync/cross_core.h"

#include "ascendc/core/call_editor.h"
#include "ascendc/core/checks.h"
#include "ascendc/sync/cross_core.h"
#include "ascendc/sync/events.h"

namespace aicsim::api {
namespace {

// The vendor's manual sets ids 11 to 14 aside for SyncAll.
constexpr CrossCoreFlag kCubesMet{CrossCoreScope::AllOfKind, 11};
constexpr CrossCoreFlag kVectorsArrived{CrossCoreScope::Group, 12};
constexpr CrossCoreFlag kVectorsReleased{CrossCoreScope::Group, 13};
constexpr CrossCoreFlag kVectorsMet{CrossCoreScope::AllOfKind, 14};

// Who has used one cross-core flag id on this core.
struct IdClaim {
  bool by_kernel = false;
  std::string_view by_library;
  [[nodiscard]] bool collides() const { return by_kernel && !by_library.empty(); }
};

const CoreRole& role() { return core().role; }

CrossCoreScope scope_of(std::string_view api, int mode) {
  switch (mode) {
    case 0: return CrossCoreScope::AllOfKind;
    case 1: return CrossCoreScope::VectorPair;
    case 2: return CrossCoreScope::Group;
    case 4: require_api("CrossCoreSetFlag.mode 4"); return CrossCoreScope::OneVector;
    default: fail(FindingKind::InvalidArgument, "modeId of {} is {}; the modes are 0, 1, 2 and 4", api, mode);
  }
}

CrossCoreFlag flag_of(std::string_view api, CrossCoreScope scope, int id) {
  if (scope == CrossCoreScope::OneVector) {
    require_range(api, "flagId", id, 0, kCrossCoreFlagIds * (role().kind == CoreKind::Cube ? 2 : 1) - 1);
    return {scope, static_cast<uint8_t>(id % kCrossCoreFlagIds),
            static_cast<uint8_t>(id / kCrossCoreFlagIds)};
  }
  if (id >= kCrossCoreFlagIds) {
    warn(FindingKind::SyncMisuse,
         fmt::format("flagId of {} is {}; the hardware keeps four bits, so it is flag {}", api, id,
                     id % kCrossCoreFlagIds),
         "use ids from 0 to 15");
  }
  claim_cross_core_ids({}, id % kCrossCoreFlagIds, 1);
  return {scope, static_cast<uint8_t>(id % kCrossCoreFlagIds)};
}

Pipe own_pipe(std::string_view api, pipe_t pipe) {
  require_that(pipe < PIPE_ALL, "{} takes a single pipe, not PIPE_ALL", api);
  if (core_has(pipe_named(pipe))) return pipe_named(pipe);
  fail_with_fix(FindingKind::InvalidArgument,
                fmt::format("{} names PIPE_{}, which this core lacks", api, kPipeLetters[pipe_named(pipe)]),
                "put the call under if ASCEND_IS_AIC or if ASCEND_IS_AIV");
}

void signal(const CrossCoreFlag& flag, Pipe after = Pipe::Mte3) {
  core().port.issue(CrossCoreSet{flag, after});
}
void await(const CrossCoreFlag& flag, Pipe holds = Pipe::Scalar) {
  core().port.issue(CrossCoreWait{flag, holds});
}

void claim_sync_all_ids() {
  claim_cross_core_ids("SyncAll", kCubesMet.id, kVectorsMet.id - kCubesMet.id + 1);
}

void sync_vectors(pipe_t trigger, pipe_t holds) {
  for (const pipe_t pipe : {trigger, holds}) {
    if (pipe == PIPE_ALL) continue;
    require_api("SyncAll.config");
    require_that(pipe == PIPE_MTE2 || pipe == PIPE_MTE3,
                 "a SyncAllConfig takes PIPE_MTE2, PIPE_MTE3 or PIPE_ALL");
  }
  if (role().kind == CoreKind::Cube) return;
  if (trigger == PIPE_ALL) barrier_all();
  signal(kVectorsMet, trigger == PIPE_ALL ? Pipe::Mte3 : pipe_named(trigger));
  await(kVectorsMet, holds == PIPE_ALL ? Pipe::Scalar : pipe_named(holds));
}

// Runs SyncAll<false>: vector cores report to their cube core, the cube cores meet, and each then releases
// its vector cores.
void sync_groups() {
  if (role().kernel == KernelKind::Vector) {
    fail_with_fix(FindingKind::Deadlock,
                  "SyncAll<false> waits for cube cores, and a vector kernel starts none",
                  "call SyncAll<true>, or declare the kernel __mix__(1, 2)");
  }
  barrier_all();
  if (role().kind == CoreKind::Vector) {
    signal(kVectorsArrived);
    return await(kVectorsReleased);
  }
  if (in_mix_kernel()) await(kVectorsArrived);
  signal(kCubesMet);
  await(kCubesMet);
  if (in_mix_kernel()) signal(kVectorsReleased);
}

}  // namespace

void claim_cross_core_ids(std::string_view library, int first, int count) {
  for (int id = first; id < first + count; ++id) {
    IdClaim& claim = core().state<std::array<IdClaim, kCrossCoreFlagIds>>().at(id);
    if (claim.collides()) continue;
    claim.by_kernel |= library.empty();
    if (!library.empty()) claim.by_library = library;
    if (!claim.collides()) continue;
    warn(
        FindingKind::SyncMisuse,
        fmt::format("cross-core flag {} is used both by the kernel and by {}, so one's set can release the "
                    "other's wait",
                    id, claim.by_library),
        "use an id that the library calls leave free: SyncAll takes 11 to 14, and each Matmul two from 0 on");
  }
}

void cross_core_set(int mode, pipe_t after, int id) {
  constexpr std::string_view kApi = "CrossCoreSetFlag";
  require_api(kApi);
  require_that(after != PIPE_S || scope_of(kApi, mode) == CrossCoreScope::OneVector,
               "{} does not take PIPE_S in mode {}", kApi, mode);
  signal_cores(mode, after, id);
}

void signal_cores(int mode, pipe_t after, int id) {
  constexpr std::string_view kApi = "CrossCoreSetFlag";
  if (is_edited(EditableCall::Flag)) return;
  const CrossCoreScope scope = scope_of(kApi, mode);
  if ((scope == CrossCoreScope::Group || scope == CrossCoreScope::OneVector) && !in_mix_kernel()) {
    fail_with_fix(FindingKind::SyncMisuse,
                  fmt::format("mode {} of {} joins cube and vector cores, but this is a {} kernel", mode,
                              kApi, kKernelKindNames[role().kernel]),
                  "declare the kernel __mix__(1, 2)");
  }
  if (scope == CrossCoreScope::VectorPair && role().kind == CoreKind::Cube) {
    fail(FindingKind::SyncMisuse, "mode 1 of {} joins two vector cores, but a cube core calls it", kApi);
  }
  signal(flag_of(kApi, scope, id), own_pipe(kApi, after));
}

void cross_core_wait(int mode, pipe_t holds, int id) {
  constexpr std::string_view kApi = "CrossCoreWaitFlag";
  require_api(kApi);
  if (is_edited(EditableCall::Flag)) return;
  if (core().product.sync.cross_core_wait_holds_one_pipe) {
    return await(flag_of(kApi, scope_of(kApi, mode), id), own_pipe(kApi, holds));
  }
  // Other products ignore CrossCoreWaitFlag's mode and pipe. The mode is kept only for the trace.
  await(flag_of(kApi, scope_of(kApi, mode <= 2 ? mode : 0), id));
}

void set_sync_base() { core().port.charge_call(); }

void refuse_other_card(const char* call) {
  fail(FindingKind::Unsupported, "{}: aicsim simulates one card, and does not model SHMEM", call);
}

void meet_vector_cores() {
  claim_sync_all_ids();
  sync_vectors(PIPE_ALL, PIPE_ALL);
}

void hard_sync_all(bool vectors_only, pipe_t trigger, pipe_t holds) {
  require_api("SyncAll.hardware");
  if (is_edited(EditableCall::SyncAll)) return;
  claim_sync_all_ids();
  if (vectors_only || role().kind == CoreKind::Coupled) return sync_vectors(trigger, holds);
  sync_groups();
}

}  // namespace aicsim::api
