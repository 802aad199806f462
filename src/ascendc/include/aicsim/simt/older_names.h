// The names that SIMT code had before the manual's, most of them in AscendC::Simt. Shipped operators use
// them.
#pragma once

#include "aicsim/simt/conversions.h"
#include "aicsim/simt/integers.h"
#include "aicsim/simt/launch.h"
#include "aicsim/simt/memory.h"
#include "aicsim/simt/small_floats.h"
#include "aicsim/simt/warp.h"
#include "aicsim/vector/cast.h"

namespace aicsim::simt {

inline void __syncthreads() { asc_syncthreads(); }
inline void __threadfence() { asc_threadfence(); }
inline void __builtin_cce_dcci(const volatile void* dst, int /*lines*/, int /*target*/) {
  asc_dcci_entire(dst);
}
template <class T>
auto __shfl(T var, int32_t src_lane, int32_t width = warpSize) {
  return asc_shfl(var, src_lane, width);
}

}  // namespace aicsim::simt

namespace AscendC {

// Works out the two numbers with which Simt::UintDiv divides by `divisor`.
template <class T>
void GetUintDivMagicAndShift(T& magic, T& shift, aicsim::simt::detail::Same<T> divisor) {
  using Wide = unsigned __int128;
  const Wide whole = static_cast<std::make_unsigned_t<T>>(divisor);
  shift = whole <= 1 ? 0 : 64 - __builtin_clzll(static_cast<uint64_t>(whole - 1));
  magic = whole == 0 ? 0 : static_cast<T>((((Wide{1} << shift) - whole) << 8 * sizeof(T)) / whole + 1);
}

}  // namespace AscendC

namespace cce {
using dim3 = aicsim::simt::dim3;
}  // namespace cce

namespace AscendC::Simt {

using Dim3 = aicsim::simt::dim3;

template <auto function, class... Arguments>
AICSIM_API void VF_CALL(Dim3 threads, Arguments&&... arguments) {
  asc_vf_call<function>(threads, arguments...);
}

#define AICSIM_ALONG(Name, variable)              \
  template <int32_t dim = 0>                      \
  uint32_t Name() {                               \
    return dim == 0   ? aicsim::simt::variable.x  \
           : dim == 1 ? aicsim::simt::variable.y  \
                      : aicsim::simt::variable.z; \
  }
AICSIM_ALONG(GetThreadIdx, threadIdx)
AICSIM_ALONG(GetThreadNum, blockDim)
AICSIM_ALONG(GetBlockIdx, blockIdx)
AICSIM_ALONG(GetBlockNum, gridDim)
#undef AICSIM_ALONG

constexpr int32_t GetWarpSize() { return aicsim::simt::warpSize; }

// Divides by the number for which the host has worked out `magic` and `shift`.
template <class T>
T UintDiv(T dividend, T magic, T shift) {
  static_assert(std::is_integral_v<T> && sizeof(T) >= 4, "UintDiv takes integers of 32 or 64 bits");
  if constexpr (sizeof(T) == 4) {
    return static_cast<T>((aicsim::simt::__umulhi(dividend, magic) + static_cast<uint32_t>(dividend)) >>
                          shift);
  } else {
    return static_cast<T>((aicsim::simt::__umul64hi(dividend, magic) + dividend) >> shift);
  }
}

#define AICSIM_RENAMED(Name, name)              \
  template <class T = void, class... Arguments> \
  auto Name(Arguments... arguments) {           \
    return aicsim::simt::name(arguments...);    \
  }
AICSIM_RENAMED(ThreadBarrier, asc_syncthreads)
AICSIM_RENAMED(ThreadFence, asc_threadfence)
AICSIM_RENAMED(AtomicAdd, asc_atomic_add)
AICSIM_RENAMED(AtomicSub, asc_atomic_sub)
AICSIM_RENAMED(AtomicMax, asc_atomic_max)
AICSIM_RENAMED(AtomicMin, asc_atomic_min)
AICSIM_RENAMED(AtomicExch, asc_atomic_exch)
AICSIM_RENAMED(AtomicCas, asc_atomic_cas)
AICSIM_RENAMED(AtomicInc, asc_atomic_inc)
AICSIM_RENAMED(AtomicDec, asc_atomic_dec)
AICSIM_RENAMED(AtomicAnd, asc_atomic_and)
AICSIM_RENAMED(AtomicOr, asc_atomic_or)
AICSIM_RENAMED(AtomicXor, asc_atomic_xor)
AICSIM_RENAMED(WarpShflSync, asc_shfl)
AICSIM_RENAMED(WarpShflUpSync, asc_shfl_up)
AICSIM_RENAMED(WarpShflDownSync, asc_shfl_down)
AICSIM_RENAMED(WarpShflXorSync, asc_shfl_xor)
AICSIM_RENAMED(WarpReduceAddSync, asc_reduce_add)
AICSIM_RENAMED(WarpReduceMaxSync, asc_reduce_max)
AICSIM_RENAMED(WarpReduceMinSync, asc_reduce_min)
#undef AICSIM_RENAMED

#define AICSIM_THROUGH_FLOAT(Name, name)   \
  template <class T>                       \
  T Name(T x) {                            \
    return T(name(static_cast<float>(x))); \
  }
AICSIM_THROUGH_FLOAT(Sin, sinf)
AICSIM_THROUGH_FLOAT(Cos, cosf)
AICSIM_THROUGH_FLOAT(Tanh, tanhf)
AICSIM_THROUGH_FLOAT(Exp, expf)
AICSIM_THROUGH_FLOAT(Log, logf)
AICSIM_THROUGH_FLOAT(Sqrt, sqrtf)
AICSIM_THROUGH_FLOAT(Floor, floorf)
AICSIM_THROUGH_FLOAT(Ceil, ceilf)
AICSIM_THROUGH_FLOAT(Rint, rintf)
AICSIM_THROUGH_FLOAT(Round, roundf)
#undef AICSIM_THROUGH_FLOAT

template <class T>
bool IsNan(T x) {
  return std::isnan(static_cast<float>(x));
}
template <class T>
bool IsInf(T x) {
  return std::isinf(static_cast<float>(x));
}
template <class T>
T Abs(T x) {
  return x <= T(0) ? T(T(0) - x) : x;
}
template <class T>
T Max(T x, T y) {
  return x < y || x != x ? y : x;
}
template <class T>
T Min(T x, T y) {
  return y < x || x != x ? y : x;
}

enum class SatMode { SAT, NO_SAT };

template <class To, class From, RoundMode mode = RoundMode::CAST_RINT, SatMode saturation = SatMode::NO_SAT>
To Cast(From x) {
  using aicsim::Overflow, aicsim::Rounding;
  static_assert(mode <= RoundMode::CAST_ODD, "aicsim does not model CAST_HYBRID");
  constexpr Rounding kByMode[]{Rounding::NearestEven, Rounding::NearestEven, Rounding::Floor, Rounding::Ceil,
                               Rounding::NearestAway, Rounding::Trunc,       Rounding::Odd};
  return aicsim::simt::detail::Conversion<To, From>::of(
      x, kByMode[static_cast<int>(mode)], saturation == SatMode::SAT ? Overflow::Saturate : Overflow::Native);
}

}  // namespace AscendC::Simt
