// Reads and writes one element of an array whose type is known only at run time. The array need not be
// aligned. `index` counts elements, so it can reach both halves of a byte of 4-bit elements.
#pragma once

#include <cstdint>

#include "numeric/convert.h"

namespace aicsim {

uint64_t read_bits(DType type, const void* array, int64_t index = 0);
void write_bits(DType type, void* array, int64_t index, uint64_t bits);

// The result is exact, except for 64-bit integers beyond 2^53.
double to_double(DType type, uint64_t bits);
// Rounds to nearest, ties to even.
uint64_t from_double(DType type, double value, Overflow overflow = Overflow::Native);

// Floats are truncated, and a uint64_t wraps.
int64_t to_integer(DType type, uint64_t bits);
uint64_t from_integer(DType type, int64_t value, Overflow overflow = Overflow::Native);

inline double read_double(DType type, const void* array, int64_t index = 0) {
  return to_double(type, read_bits(type, array, index));
}
inline void write_double(DType type, void* array, int64_t index, double value,
                         Overflow overflow = Overflow::Native) {
  write_bits(type, array, index, from_double(type, value, overflow));
}
inline int64_t read_integer(DType type, const void* array, int64_t index = 0) {
  return to_integer(type, read_bits(type, array, index));
}
inline void write_integer(DType type, void* array, int64_t index, int64_t value,
                          Overflow overflow = Overflow::Native) {
  write_bits(type, array, index, from_integer(type, value, overflow));
}

}  // namespace aicsim
