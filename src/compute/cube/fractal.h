// Transposes fractals, the 512-byte pieces of 16 rows in which the cube stores a matrix.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "compute/prefetch.h"
#include "isa/cube_load.h"

namespace aicsim {

inline constexpr size_t kFractalBytes = fractals(1).count;

// Without this prefetch, the `matmul` row of tools/bench takes 1.06 times as long.
[[gnu::always_inline]] inline void prefetch_fractal(const std::byte* fractal) {
  for (size_t line = 0; line < kFractalBytes; line += kHostLineBytes) __builtin_prefetch(fractal + line);
}

// Transposes a square patch whose rows are 16 bytes, a vector width that every host has. Interleaving the
// upper half of the rows with the lower half rotates the bits of each element's index by one. Doing that
// log2(rows) times swaps the row number with the column number.
template <class T, size_t... I>
[[gnu::always_inline]] inline void transpose_patch(const std::byte* from, size_t from_pitch, std::byte* to,
                                                   size_t to_pitch, std::index_sequence<I...> /*rows*/) {
  constexpr size_t kSide = sizeof...(I);
  using Row [[gnu::vector_size(16)]] = T;
  Row rows[kSide];
  (std::memcpy(&rows[I], from + I * from_pitch, sizeof(Row)), ...);
#pragma GCC unroll 4
  for (size_t left = kSide; left > 1; left /= 2) {
    const Row before[] = {rows[I]...};
#pragma GCC unroll 8
    for (size_t i = 0; i < kSide / 2; ++i) {
      const Row upper = before[i];
      const Row lower = before[kSide / 2 + i];
      rows[2 * i] = __builtin_shufflevector(upper, lower, (I / 2 + I % 2 * kSide)...);
      rows[2 * i + 1] = __builtin_shufflevector(upper, lower, (kSide / 2 + I / 2 + I % 2 * kSide)...);
    }
  }
  (std::memcpy(to + I * to_pitch, &rows[I], sizeof(Row)), ...);
}

// Writes the transpose of the row-major matrix at `from` to `to`. The two must not overlap.
template <class T, size_t Rows, size_t Columns>
void transpose(const void* from, void* to) {
  constexpr size_t kSide = 16 / sizeof(T);
  for (size_t row = 0; row < Rows; row += kSide) {
    for (size_t column = 0; column < Columns; column += kSide) {
      transpose_patch<T>(static_cast<const std::byte*>(from) + (row * Columns + column) * sizeof(T),
                         Columns * sizeof(T), static_cast<std::byte*>(to) + (column * Rows + row) * sizeof(T),
                         Rows * sizeof(T), std::make_index_sequence<kSide>());
    }
  }
}

// Holds, back to back, the fewest fractals whose elements form a square: 1 for half, and 4 for int4.
using Square = std::array<std::byte, 4 * kFractalBytes>;

void transpose_square(int element_bits, const Square& from, Square& to);

}  // namespace aicsim
