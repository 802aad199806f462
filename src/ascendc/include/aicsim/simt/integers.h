// The integer functions of SIMT code.
#pragma once

#include <cstdlib>

#include "aicsim/simt/vectors.h"

namespace aicsim::simt {

#define AICSIM_BIT_FUNCTIONS(Signed, bits)                                                         \
  inline unsigned Signed __brev(unsigned Signed x) { return __builtin_bitreverse##bits(x); }       \
  inline int __popc(unsigned Signed x) { return __builtin_popcountll(x); }                         \
  inline int __popc(Signed x) { return __popc(static_cast<unsigned Signed>(x)); }                  \
  inline int __clz(unsigned Signed x) { return x == 0 ? bits : __builtin_clzll(x) - (64 - bits); } \
  inline int __clz(Signed x) { return __clz(static_cast<unsigned Signed>(x)); }                    \
  inline int __ffs(Signed x) { return __builtin_ffsll(x); }                                        \
  inline int __ffs(unsigned Signed x) { return __ffs(static_cast<Signed>(x)); }
AICSIM_BIT_FUNCTIONS(int, 32)
AICSIM_BIT_FUNCTIONS(long, 64)
AICSIM_BIT_FUNCTIONS(long long, 64)
#undef AICSIM_BIT_FUNCTIONS

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned s) {
  const uint64_t bytes = uint64_t{y} << 32 | x;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= static_cast<unsigned>(bytes >> (8 * (s >> (4 * i) & 7)) & 0xFF) << (8 * i);
  return result;
}

inline long long __mul_i32toi64(int x, int y) { return static_cast<long long>(x) * y; }
inline unsigned long long __mul_i32toi64(unsigned x, unsigned y) {
  return static_cast<unsigned long long>(x) * y;
}
inline int __mulhi(int x, int y) { return static_cast<int>(__mul_i32toi64(x, y) >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) { return static_cast<unsigned>(__mul_i32toi64(x, y) >> 32); }
inline long long __mul64hi(long long x, long long y) {
  return static_cast<long long>(static_cast<__int128>(x) * y >> 64);
}
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned long long>(static_cast<unsigned __int128>(x) * y >> 64);
}
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
inline int __mul24(int x, int y) {
  const auto low_24 = [](int value) { return static_cast<int>(static_cast<unsigned>(value) << 8) >> 8; };
  return static_cast<int>(__mul_i32toi64(low_24(x), low_24(y)));
}

// Averages, rounded down or up, whose sums cannot overflow.
inline int __hadd(int x, int y) { return static_cast<int>((int64_t{x} + y) >> 1); }
inline int __rhadd(int x, int y) { return static_cast<int>((int64_t{x} + y + 1) >> 1); }
inline unsigned __uhadd(unsigned x, unsigned y) { return static_cast<unsigned>((uint64_t{x} + y) >> 1); }
inline unsigned __urhadd(unsigned x, unsigned y) { return static_cast<unsigned>((uint64_t{x} + y + 1) >> 1); }

inline unsigned __sad(int x, int y, unsigned z) {
  return static_cast<unsigned>(std::abs(int64_t{x} - y)) + z;
}
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }

#define AICSIM_EXTREMES(prefix, T)                            \
  constexpr T prefix##max(T x, T y) { return x < y ? y : x; } \
  constexpr T prefix##min(T x, T y) { return y < x ? y : x; }
AICSIM_EXTREMES(, char)
AICSIM_EXTREMES(, unsigned char)
AICSIM_EXTREMES(, short)
AICSIM_EXTREMES(, unsigned short)
AICSIM_EXTREMES(, int)
AICSIM_EXTREMES(, unsigned)
AICSIM_EXTREMES(, long)
AICSIM_EXTREMES(, unsigned long)
AICSIM_EXTREMES(, long long)
AICSIM_EXTREMES(, unsigned long long)
AICSIM_EXTREMES(u, unsigned)
AICSIM_EXTREMES(ll, long long)
AICSIM_EXTREMES(ull, unsigned long long)
#undef AICSIM_EXTREMES

}  // namespace aicsim::simt
