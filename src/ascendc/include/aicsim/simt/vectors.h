// The short vectors of SIMT code, such as float4 and half2. Each is aligned to its size, and one of three
// elements takes the room of four.
#pragma once

#include "aicsim/core/types.h"
#include "aicsim/simt/calls.h"

namespace aicsim::simt {

// clang-format off
#define AICSIM_VECTORS(name, T)                                                       \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                  \
  struct alignas(4 * sizeof(T)) name##3 { T x, y, z; };                               \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                            \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                       \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }               \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
AICSIM_VECTORS(char, signed char)
AICSIM_VECTORS(uchar, unsigned char)
AICSIM_VECTORS(short, short)
AICSIM_VECTORS(ushort, unsigned short)
AICSIM_VECTORS(int, int)
AICSIM_VECTORS(uint, unsigned)
AICSIM_VECTORS(long, long)
AICSIM_VECTORS(ulong, unsigned long)
AICSIM_VECTORS(longlong, long long)
AICSIM_VECTORS(ulonglong, unsigned long long)
AICSIM_VECTORS(float, float)
#undef AICSIM_VECTORS
// clang-format on

// Two small floats, on which each operator works element by element.
template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T x, y;

#define AICSIM_PAIR_OPERATOR(op)                                                         \
  friend constexpr Pair operator op(Pair a, Pair b) { return {a.x op b.x, a.y op b.y}; } \
  constexpr Pair& operator op##=(Pair other) { return *this = *this op other; }
  AICSIM_PAIR_OPERATOR(+)
  AICSIM_PAIR_OPERATOR(-)
  AICSIM_PAIR_OPERATOR(*)
  AICSIM_PAIR_OPERATOR(/)
#undef AICSIM_PAIR_OPERATOR
  constexpr Pair operator-() const { return {-x, -y}; }
  constexpr Pair& operator++() { return *this += {1, 1}; }
  constexpr Pair& operator--() { return *this -= {1, 1}; }
  constexpr Pair operator++(int) {
    const Pair old = *this;
    ++*this;
    return old;
  }
  constexpr Pair operator--(int) {
    const Pair old = *this;
    --*this;
    return old;
  }
};

using half2 = Pair<half>;
using bfloat16x2_t = Pair<bfloat16_t>;
using float8_e4m3x2_t = Pair<float8_e4m3_t>;
using float8_e5m2x2_t = Pair<float8_e5m2_t>;
using hifloat8x2_t = Pair<hifloat8_t>;

constexpr half2 make_half2(half x, half y) { return {x, y}; }
constexpr bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }

namespace detail {

// Keeps an argument from taking part in deducing T, so that it is converted instead.
template <class T>
using Same = std::enable_if_t<true, std::remove_cv_t<T>>;

template <class T>
uint64_t bits_in(const T& value) {
  static_assert(sizeof(T) <= sizeof(uint64_t), "this call takes values of up to 8 bytes");
  return raw_bits(value);
}

template <class T>
T made_of(uint64_t bits) {
  using Bits = std::conditional_t<
      sizeof(T) == 1, uint8_t,
      std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;
  return __builtin_bit_cast(T, static_cast<Bits>(bits));
}

}  // namespace detail
}  // namespace aicsim::simt
