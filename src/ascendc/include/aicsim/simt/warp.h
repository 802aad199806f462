// Barriers, fences, and the calls through which the active lanes of a warp exchange values.
#pragma once

#include "aicsim/debug/debug.h"
#include "aicsim/simt/vectors.h"

namespace aicsim::simt {
namespace detail {

template <class T>
T exchange(api::WarpCall call, T value, int32_t operand = 0, int32_t width = warpSize) {
  return made_of<T>(__aicsim_warp_exchange(nullptr, 0, call, kDTypeOf<T>, bits_in(value), operand, width));
}

// A narrow integer travels as an int, as it does where the vendor declares one overload for each type.
template <class T>
using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int), int, T>;

inline unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
inline unsigned thread_count() { return blockDim.x * blockDim.y * blockDim.z; }

}  // namespace detail

inline void asc_syncthreads() { __aicsim_warp_barrier(nullptr, 0, 0, 0, -1); }
inline void asc_threadfence() { __aicsim_warp_fence(nullptr, 0, false); }
inline void asc_threadfence_block() { __aicsim_warp_fence(nullptr, 0, true); }

[[noreturn]] inline void __trap() { AscendC::Trap(); }

inline int32_t laneid() { return static_cast<int32_t>(detail::thread_rank() % warpSize); }
inline int32_t lanemask_eq() { return static_cast<int32_t>(1U << laneid()); }
inline int32_t lanemask_lt() { return static_cast<int32_t>((1U << laneid()) - 1); }
inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline int32_t lanemask_gt() { return ~lanemask_le(); }
inline int32_t lanemask_ge() { return ~lanemask_lt(); }

inline uint32_t asc_ballot(int32_t predicate) {
  return detail::exchange<uint32_t>(api::WarpCall::Ballot, predicate != 0 ? 1 : 0);
}
inline uint32_t asc_activemask() { return asc_ballot(1); }
inline int32_t asc_any(int32_t predicate) { return asc_ballot(predicate) != 0 ? 1 : 0; }
inline int32_t asc_all(int32_t predicate) { return asc_ballot(predicate == 0 ? 1 : 0) == 0 ? 1 : 0; }

#define AICSIM_SHUFFLE(name, call, Operand)                                                               \
  template <class T>                                                                                      \
  detail::Promoted<T> name(T var, Operand operand, int32_t width = warpSize) {                            \
    return detail::exchange<detail::Promoted<T>>(api::WarpCall::call, var, static_cast<int32_t>(operand), \
                                                 width);                                                  \
  }
AICSIM_SHUFFLE(asc_shfl, Shuffle, int32_t)
AICSIM_SHUFFLE(asc_shfl_up, ShuffleUp, uint32_t)
AICSIM_SHUFFLE(asc_shfl_down, ShuffleDown, uint32_t)
AICSIM_SHUFFLE(asc_shfl_xor, ShuffleXor, int32_t)
#undef AICSIM_SHUFFLE

#define AICSIM_WARP_REDUCTIONS(T)                                                      \
  inline T asc_reduce_add(T val) { return detail::exchange(api::WarpCall::Add, val); } \
  inline T asc_reduce_max(T val) { return detail::exchange(api::WarpCall::Max, val); } \
  inline T asc_reduce_min(T val) { return detail::exchange(api::WarpCall::Min, val); }
AICSIM_WARP_REDUCTIONS(int32_t)
AICSIM_WARP_REDUCTIONS(uint32_t)
AICSIM_WARP_REDUCTIONS(float)
AICSIM_WARP_REDUCTIONS(half)
#undef AICSIM_WARP_REDUCTIONS

}  // namespace aicsim::simt
