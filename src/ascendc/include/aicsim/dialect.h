// The keywords that the vendor's compiler adds to C++. Every source is compiled with this header first.
#pragma once

#include <cstddef>
#include <cstdint>

#include "aicsim/core/launch.h"
#include "aicsim/core/launch_by_name.h"
#include "aicsim/core/memory_sizes.h"
#include "aicsim/core/register_functions.h"

// The toolchain reads these keywords from the preprocessed source and removes them, so they expand to
// themselves. They are macros only so that #ifdef sees them.
#ifndef __global__          // A build for one kind of core defines it with that kind.
#ifdef AICSIM_SIMT_KERNELS  // --enable-simt
#define __global__ __global__ __simt_global__
#else
#define __global__ __global__
#endif
#endif
#define __vector__ __vector__
#define __cube__ __cube__
#define __mix__ __mix__
#define __schedmode__ __schedmode__
#define KERNEL_TASK_TYPE_DEFAULT KERNEL_TASK_TYPE_DEFAULT

#define __simt_vf__ AICSIM_ANNOTATE("aicsim.aicore") AICSIM_ANNOTATE("aicsim.simt")
#define __simt_callee__ __simt_vf__
#define __launch_bounds__(threads) __attribute__((annotate("aicsim.launch_bound", static_cast<int>(threads))))
#define __maxnreg__(count) \
  __launch_bounds__((count) <= 16 ? 2048 : (count) <= 32 ? 1024 : (count) <= 64 ? 512 : 256)
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)

#ifdef AICSIM_SIMT_KERNELS
#define __aicore__ __simt_callee__
#else
#define __aicore__ AICSIM_ANNOTATE("aicsim.aicore")
#endif
#define __callee__ __aicore__  // for both vector functions and threads
#define __host__
#define __host_aicore__ __aicore__
#define __forceinline__ inline
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __kfc_workspace__
#define __no_simd_vf_fusion__  // aicsim never fuses the vector functions that a kernel writes itself.

// On a pointer, an address-space qualifier comes to nothing, because aicsim tells the memory from the value
// or from the call. Those that expand to themselves can also declare an array in on-chip memory, which the
// toolchain looks for before it removes them.
#define __gm__
#define __ssbuf__
#define __ubuf__ __ubuf__
#define __cbuf__ __cbuf__
#define __ca__ __ca__
#define __cb__ __cb__
#define __cc__ __cc__
#define __fbuf__ __fbuf__
#define __biasbuf__ __biasbuf__
#define __local_mem__ __ubuf__
#define __align__(bytes) __attribute__((aligned(bytes)))

#define GM_ADDR __gm__ uint8_t*

// The runtime gives each core its own copy of the program's thread-local storage.
#define __BLOCK_LOCAL__ thread_local
