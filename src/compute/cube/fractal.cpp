#include "compute/cube/fractal.h"

namespace aicsim {
namespace {

// A square of 32-bit elements is two fractals side by side. Transposing each gives eight rows of the result.
void transpose_words(const Square& from, Square& to) {
  std::array<std::byte, 2 * kFractalBytes> rows;
  transpose<uint32_t, 16, 8>(from.data(), rows.data());
  transpose<uint32_t, 16, 8>(&from[kFractalBytes], &rows[kFractalBytes]);
  for (size_t i = 0; i < 2 * kFractalRows; ++i) {
    std::memcpy(&to[i % 2 * kFractalBytes + i / 2 * kBlockBytes], &rows[i * kBlockBytes], kBlockBytes);
  }
}

void transpose_nibbles(const Square& from, Square& to) {
  std::array<std::byte, 2 * sizeof from> nibbles;
  std::array<std::byte, 2 * sizeof from> turned;
  for (size_t i = 0; i < from.size(); ++i) {
    nibbles[2 * i] = from[i] & std::byte{0x0F};
    nibbles[2 * i + 1] = from[i] >> 4;
  }
  transpose<uint8_t, 64, 64>(nibbles.data(), turned.data());
  for (size_t i = 0; i < to.size(); ++i) to[i] = turned[2 * i] | turned[2 * i + 1] << 4;
}

}  // namespace

void transpose_square(int element_bits, const Square& from, Square& to) {
  switch (element_bits) {
    case 4: return transpose_nibbles(from, to);
    case 8: return transpose<uint8_t, 32, 32>(from.data(), to.data());
    case 16: return transpose<uint16_t, 16, 16>(from.data(), to.data());
    default: return transpose_words(from, to);
  }
}

}  // namespace aicsim
