// The C API's calls that order pipes and cores, ask about the core, and control its caches.
#pragma once

#include "aicsim/c_api/call.h"
#include "aicsim/core/scalar.h"
#include "aicsim/core/system.h"
#include "aicsim/memory/tpipe.h"
#include "aicsim/sync/cross_core.h"

#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV

enum mem_dsb_t : uint8_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum ascMutexExecuteMode : uint8_t { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

namespace aicsim::api::c_api {

// Holds back all later instructions until those of `pipe` have ended.
void wait_for_pipe(pipe_t pipe, int32_t id);

uint64_t control_bits();
void set_control_bits(uint64_t bits);
uint64_t& sync_base();
uint64_t buffer_address(uint64_t offset);
int64_t program_counter();

}  // namespace aicsim::api::c_api

// clang-format off
AICSIM_C_PLAIN(kAny, void, asc_init, (), AscendC::InitSocState())

// The pipes of one core.

AICSIM_C_PLAIN(kAny, void, asc_sync_notify, (pipe_t pipe, pipe_t tpipe, int32_t id), ::set_flag(pipe, tpipe, id))
AICSIM_C_PLAIN(kAny, void, asc_sync_wait, (pipe_t pipe, pipe_t tpipe, int32_t id), ::wait_flag(pipe, tpipe, id))
AICSIM_C_PLAIN(kAny, void, asc_sync_pipe, (pipe_t pipe), ::pipe_barrier(pipe))
AICSIM_C_PLAIN(kAny, void, asc_sync, (), ::pipe_barrier(PIPE_ALL))
AICSIM_C_PLAIN(kAny, void, asc_sync_vec, (), ::pipe_barrier(PIPE_ALL))
AICSIM_C_PLAIN(kAny, void, asc_sync_mte2, (int id), c_api::wait_for_pipe(PIPE_MTE2, id))
AICSIM_C_PLAIN(kAny, void, asc_sync_mte3, (int id), c_api::wait_for_pipe(PIPE_MTE3, id))
AICSIM_C_PLAIN(kAny, void, asc_sync_data_barrier, (mem_dsb_t /*arg*/), data_sync_barrier())

#define AICSIM_C_MUTEX(name, body)                                                                              \
  AICSIM_C_PLAIN(k3510, void, name, (pipe_t pipe, uint8_t mutex_id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK), \
                 if (mode != ASC_LOCK_BLOCK) c_api::refuse("ASC_LOCK_NON_BLOCK");                               \
                 body(pipe, mutex_id))
AICSIM_C_MUTEX(asc_lock, lock_mutex)
AICSIM_C_MUTEX(asc_unlock, unlock_mutex)
#undef AICSIM_C_MUTEX

// Between cores. `mode` is that of CrossCoreSetFlag.

#define AICSIM_C_CROSS_CORE(architecture, scope, mode)                                          \
  AICSIM_C_PLAIN(architecture, void, asc_sync_##scope##_arrive, (pipe_t pipe, int64_t flag_id), \
                 signal_cores(mode, pipe, static_cast<int>(flag_id)))                           \
  AICSIM_C_PLAIN(architecture, void, asc_sync_##scope##_wait, (pipe_t pipe, int64_t flag_id),   \
                 cross_core_wait(mode, pipe, static_cast<int>(flag_id)))
AICSIM_C_CROSS_CORE(kAny, inter, 0)
AICSIM_C_CROSS_CORE(kAny, subblock, 1)
AICSIM_C_CROSS_CORE(kAny, block, 2)
AICSIM_C_CROSS_CORE(k3510, intra, 4)
#undef AICSIM_C_CROSS_CORE

AICSIM_C_PLAIN(k2201, void, asc_set_ffts_base_addr, (uint64_t config_bits),
               set_sync_base(); c_api::sync_base() = config_bits)
AICSIM_C_PLAIN(k2201, int64_t, asc_get_ffts_base_addr, (), return static_cast<int64_t>(c_api::sync_base()))

// The core and its launch.

AICSIM_C_PLAIN(kAny, int64_t, asc_get_block_idx, (), return ::block_idx)
AICSIM_C_PLAIN(kAny, int64_t, asc_get_block_num, (), return ::block_num)
AICSIM_C_PLAIN(kAny, int64_t, asc_get_sub_block_id, (), return AscendC::GetSubBlockIdx())
AICSIM_C_PLAIN(kAny, int64_t, asc_get_sub_block_num, (), return AscendC::GetSubBlockNum())
AICSIM_C_PLAIN(kAny, int64_t, asc_get_system_cycle, (), return AscendC::GetSystemCycle())
AICSIM_C_PLAIN(kAny, void, asc_get_arch_ver, (uint32_t& core_version), AscendC::GetArchVersion(core_version))
AICSIM_C_PLAIN(kAny, int64_t, asc_get_program_counter, (), return c_api::program_counter())
AICSIM_C_PLAIN(kAny, uint64_t, asc_get_phy_buf_addr, (uint64_t offset), return c_api::buffer_address(offset))
AICSIM_C_PLAIN(kAny, int64_t, asc_get_ctrl, (), return static_cast<int64_t>(c_api::control_bits()))
AICSIM_C_PLAIN(kAny, void, asc_set_ctrl, (uint64_t config_bits), c_api::set_control_bits(config_bits))
constexpr int64_t asc_get_vf_len() { return AscendC::GetVecLen(); }

// The caches.

AICSIM_C_PLAIN(kAny, void, asc_dcci_single, (const void* dst), clean_data_cache(AICSIM_IN_GM(dst), false))
AICSIM_C_PLAIN(kAny, void, asc_dcci_entire_all, (), clean_data_cache({}, true))
AICSIM_C_PLAIN(kAny, void, asc_dcci_entire_out, (), clean_data_cache({}, true))
AICSIM_C_PLAIN(kAny, void, asc_dcci_entire_atomic, (), clean_data_cache({}, true))
AICSIM_C_PLAIN(kAny, void, asc_ub_dcci_single, (const void* dst), clean_data_cache(AICSIM_IN_UB(dst)))
AICSIM_C_PLAIN(k2201, void, asc_dcci_entire_ub, (), const void* start = nullptr; clean_data_cache(AICSIM_IN_UB(start)))
AICSIM_C_PLAIN(kAny, void, asc_datacache_preload, (const uint64_t* /*address*/, int64_t /*offset*/), preload_data_cache())
// The manual's example preloads more than ICachePreLoad may, so the length is not checked.
AICSIM_C_PLAIN(kAny, void, asc_icache_preload, (const void* /*addr*/, int64_t /*prefetch_len*/), AscendC::ICachePreLoad(0))
AICSIM_C_PLAIN(kAny, int64_t, asc_get_icache_preload_status, (), return AscendC::GetICachePreloadStatus())
// clang-format on
