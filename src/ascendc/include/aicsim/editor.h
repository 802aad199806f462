// The header that `aicsim flags` tells clangd to read before a source. No build includes it. An editor sees
// the source as it is written, so keywords such as __global__ must become something that clang knows. The
// flags choose clang's CUDA mode, only because that mode can parse kernel<<<...>>>().
#pragma once

// These pragmas let both kernels and host code call any function, as they can in a real build. <new> must
// stay outside them, because clang has already declared its operators. <typeinfo> comes first, inside them,
// to bring in the headers that <new> needs.
#pragma clang force_cuda_host_device begin
#include <typeinfo>
#pragma clang force_cuda_host_device end
#include <new>
__attribute__((device)) void* operator new(std::size_t size, void* place) noexcept;
#pragma clang force_cuda_host_device begin

#include "aicsim/prelude.h"
#include "aicsim/simt/simt.h"

// A build opens these names only in a source that has SIMT code, which this header cannot tell.
#if __NPU_ARCH__ == 3510
using namespace aicsim::simt;
#endif

// Depending on its version, clang checks the arguments in <<<>>> against one of these two.
extern "C" int cudaConfigureCall(aicsim::simt::dim3 blocks, ...);
extern "C" int __cudaPushCallConfiguration(aicsim::simt::dim3 blocks, ...);

#undef __global__
#undef __vector__
#undef __cube__
#undef __mix__
#undef __schedmode__
#undef KERNEL_TASK_TYPE_DEFAULT
#undef __ubuf__
#undef __cbuf__
#undef __ca__
#undef __cb__
#undef __cc__
#undef __fbuf__
#undef __biasbuf__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __global__ __attribute__((global))
#define __vector__
#define __cube__
#define __mix__(...)
#define __schedmode__(...)
#define KERNEL_TASK_TYPE_DEFAULT(...)
#define __bf16 bfloat16_t
#define __simd_vf__
#define __simd_callee__
