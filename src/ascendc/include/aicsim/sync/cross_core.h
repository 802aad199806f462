// Ordering between cores: hardware flags, and barriers built on them or on GM.
#pragma once

#include "aicsim/core/config_value.h"
#include "aicsim/memory/global_tensor.h"
#include "aicsim/memory/local_tensor.h"
#include "aicsim/sync/flags.h"

namespace aicsim::api {

void cross_core_set(int mode, pipe_t after, int id);
// This is cross_core_set for the C API, whose calls take PIPE_S in every mode.
void signal_cores(int mode, pipe_t after, int id);
void cross_core_wait(int mode, pipe_t holds, int id);
void hard_sync_all(bool vectors_only, pipe_t trigger, pipe_t holds);
void set_sync_base();
// Ends the run as unsupported, for a call that reaches another card.
[[noreturn]] void refuse_other_card(const char* call);

inline constexpr int kCubeVectorMode = 2;  // The mode of the flags between a cube core and its vector cores.

// The workspace of cores that synchronise through GM: their counters in GM, and this core's copy in UB.
struct SyncWorkspace {
  GlobalView gm;
  LocalView ub;
};

void soft_sync_all(const SyncWorkspace& workspace, int32_t used_cores, bool vectors_only);
void ib_set(const SyncWorkspace& workspace, int32_t block, int32_t event, bool vectors_only);
void ib_wait(const SyncWorkspace& workspace, int32_t block, int32_t event, bool vectors_only);

void begin_block_order(const SyncWorkspace& workspace);
void wait_for_previous_block(const SyncWorkspace& workspace);
void notify_next_block(const SyncWorkspace& workspace);

}  // namespace aicsim::api

// The compiler's own forms of the cross-core calls. `config` is what GetffstMsg makes.
AICSIM_API inline void ffts_cross_core_sync(pipe_t pipe, uint64_t config) {
  aicsim::api::cross_core_set(static_cast<int>(config >> 4 & 0x3), pipe, static_cast<int>(config >> 8 & 0xF));
}
AICSIM_API inline void wait_flag_dev(pipe_t pipe, int64_t flagId) {
  aicsim::api::cross_core_wait(aicsim::api::kCubeVectorMode, pipe, static_cast<int>(flagId));
}
AICSIM_API inline void wait_flag_dev(int64_t flagId) { wait_flag_dev(PIPE_S, flagId); }
AICSIM_API inline void set_ffts_base_addr(uint64_t /*config*/) { aicsim::api::set_sync_base(); }

namespace AscendC {

// On a chip this says where the cross-core flags are kept. aicsim's flags need no memory.
AICSIM_API inline void SetSyncBaseAddr(uint64_t config) { set_ffts_base_addr(config); }

constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flagId) {
  return static_cast<uint16_t>(1 | (mode & 0x3) << 4 | (flagId & 0xF) << 8);
}

template <uint8_t modeId, pipe_t pipe>
AICSIM_API void CrossCoreSetFlag(uint16_t flagId) {
  aicsim::api::cross_core_set(modeId, pipe, flagId);
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
AICSIM_API void CrossCoreWaitFlag(uint16_t flagId) {
  aicsim::api::cross_core_wait(modeId, pipe, flagId);
}

// The older names of the two calls above, for flags between a cube core and its vector cores.
template <pipe_t pipe>
AICSIM_API void NotifyEvent(uint16_t flagId) {
  CrossCoreSetFlag<aicsim::api::kCubeVectorMode, pipe>(flagId);
}

template <pipe_t pipe = PIPE_S>
AICSIM_API void WaitEvent(uint16_t flagId) {
  CrossCoreWaitFlag<aicsim::api::kCubeVectorMode, pipe>(flagId);
}

struct SyncAllConfig {
  pipe_t triggerPipe;
  pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
AICSIM_API void SyncAll() {
  const auto options = aicsim::api::config_value<config>();
  aicsim::api::hard_sync_all(isAIVOnly, options.triggerPipe, options.waitPipe);
}

template <bool isAIVOnly = true>
AICSIM_API void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                        int32_t usedCores = 0) {
  aicsim::api::soft_sync_all({gmWorkspace.view(), ubWorkspace.view()}, usedCores, isAIVOnly);
}

template <bool isAIVOnly = true>
AICSIM_API void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                      int32_t blockIdx, int32_t eventID) {
  aicsim::api::ib_set({gmWorkspace.view(), ubWorkspace.view()}, blockIdx, eventID, isAIVOnly);
}

template <bool isAIVOnly = true>
AICSIM_API void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                       int32_t blockIdx, int32_t eventID) {
  aicsim::api::ib_wait({gmWorkspace.view(), ubWorkspace.view()}, blockIdx, eventID, isAIVOnly);
}

AICSIM_API inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gmWorkspace,
                                                     const LocalTensor<int32_t>& ubWorkspace) {
  aicsim::api::begin_block_order({gmWorkspace.view(), ubWorkspace.view()});
}

AICSIM_API inline void WaitPreBlock(const GlobalTensor<int32_t>& gmWorkspace,
                                    const LocalTensor<int32_t>& ubWorkspace) {
  aicsim::api::wait_for_previous_block({gmWorkspace.view(), ubWorkspace.view()});
}

AICSIM_API inline void NotifyNextBlock(const GlobalTensor<int32_t>& gmWorkspace,
                                       const LocalTensor<int32_t>& ubWorkspace) {
  aicsim::api::notify_next_block({gmWorkspace.view(), ubWorkspace.view()});
}

}  // namespace AscendC
