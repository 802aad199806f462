// The instructions that bring matrices to the cube. They work on fractals: 16 rows of one block each, so 16
// by 16 halves or 16 by 8 floats. An NZ matrix lies column of fractals by column, and a ZZ matrix row by row.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "isa/address.h"

namespace aicsim {

inline constexpr int64_t kFractalRows = 16;

constexpr Bytes fractals(int64_t count) { return blocks(kFractalRows * count); }

// How many elements of this width a row of a fractal holds.
constexpr int64_t fractal_columns(int64_t bits) { return divide(kBlockBytes * 8, bits); }

// Transposition works on the smallest square of whole fractals. They are stacked, or for 32-bit elements side
// by side.
constexpr int64_t fractals_per_square(int64_t bits) { return bits == 32 ? 2 : divide(16, bits); }

// A sparse matrix keeps two of every four elements along k, and two bits for each that say which it was. They
// lie in a memory of their own, laid out as L0B at a quarter of the size.
inline constexpr int64_t kIndicesPerByte = 4;

constexpr Bytes index_bytes(Bytes weights) { return {weights.count / kIndicesPerByte}; }
constexpr Address indices_of(Address in_l0b) {
  return {.space = Space::SparseIndices, .offset = in_l0b.offset / kIndicesPerByte};
}

// A loop that advances through source and destination together.
struct Walk {
  int64_t count = 1;
  Bytes dst;
  Bytes src;

  bool operator==(const Walk&) const = default;
};

// Cuts matrices into block-wide columns on their way to L1. Zeros fill the rest of the last column.
struct NdToNz {
  Address dst;
  Address src;
  Walk matrices;
  Walk rows;
  int64_t columns = 0;  // in elements
  Bytes element;
  Bytes src_column;  // `element`, unless the source is stored column by column
  Bytes dst_column;  // between block-wide columns

  bool operator==(const NdToNz&) const = default;

  [[nodiscard]] Pipe pipe() const { return src.space == Space::Gm ? Pipe::Mte2 : Pipe::Mte3; }
  [[nodiscard]] std::string_view mnemonic() const { return gathers() ? "COPY_DN2NZ" : "COPY_ND2NZ"; }
  [[nodiscard]] std::string operands() const;
  void add_accesses(Accesses& out) const;

  [[nodiscard]] bool gathers() const { return src_column != element; }
  [[nodiscard]] int64_t column_blocks() const { return divide_up(columns * element.count, kBlockBytes); }
};

enum class Transposition : uint8_t {
  None,
  InPassing,  // as an option of the plain load
  Dedicated,  // by the instruction made for it, which has a rate of its own
};

// Moves a grid of fractals, or of squares that it transposes.
struct LoadFractals {
  Address dst;
  Address src;
  Walk outer;
  Walk inner;
  Walk square;  // over the fractals of one square
  int element_bits = 0;
  Transposition transposition = Transposition::None;
  std::optional<Address> indices;  // in L1, for the consecutive fractals of a sparse matrix

  bool operator==(const LoadFractals&) const = default;

  [[nodiscard]] Pipe pipe() const { return src.space == Space::Gm ? Pipe::Mte2 : Pipe::Mte1; }
  [[nodiscard]] std::string_view mnemonic() const {
    return transposition == Transposition::Dedicated ? "LOAD_2D_TRANSPOSE" : "LOAD_2D";
  }
  [[nodiscard]] std::string operands() const;
  void add_accesses(Accesses& out) const;

  [[nodiscard]] int64_t fractal_count() const { return outer.count * inner.count * square.count; }
  [[nodiscard]] Bytes indices_size() const { return index_bytes(fractals(fractal_count())); }
};

// A filter's way along one axis of a feature map.
struct Slide {
  int32_t size = 0;  // of the map, without padding
  int16_t pad_before = 0;
  int16_t pad_after = 0;
  int16_t taps = 1;
  int16_t stride = 1;
  int16_t dilation = 1;

  [[nodiscard]] int64_t places() const {
    const int64_t room = size + pad_before + pad_after - (taps - 1) * dilation - 1;
    return room < 0 ? 0 : room / stride + 1;
  }
  // Outside the map where the tap falls on padding.
  [[nodiscard]] int64_t position(int64_t place, int64_t tap) const {
    return place * stride + tap * dilation - pad_before;
  }
  [[nodiscard]] bool holds(int64_t position) const { return position >= 0 && position < size; }
  [[nodiscard]] bool is_identity() const {
    return taps == 1 && stride == 1 && pad_before == 0 && pad_after == 0;
  }
};

// Image to column: loads part of the matrix that has a row for each place of a filter on a feature map, and a
// block-wide column for each group of channels and each tap. With a filter of one tap, that matrix is the NZ
// matrix in L1.
struct LoadWindows {
  Address dst;
  Address src;
  Slide across;
  Slide down;
  int64_t first_row = 0;
  int64_t rows = 0;
  int64_t first_block = 0;
  int64_t column_blocks = 0;
  Bytes dst_down;    // between fractals of the result, after any transposition
  Bytes dst_across;  // likewise
  Bytes boundary;    // if there is one, addresses in L1 wrap around at it
  uint64_t pad = 0;  // repeated to fill eight bytes
  int element_bits = 0;
  bool transposes = false;

  [[nodiscard]] static Pipe pipe() { return Pipe::Mte1; }
  [[nodiscard]] static std::string_view mnemonic() { return "LOAD_3D"; }
  [[nodiscard]] std::string operands() const;
  void add_accesses(Accesses& out) const;

  // The result's size in fractals.
  [[nodiscard]] int64_t fractals_down() const {
    return divide_up(transposes ? column_blocks * fractal_columns(element_bits) : rows, kFractalRows);
  }
  [[nodiscard]] int64_t fractals_across() const {
    return transposes ? divide_up(rows, fractal_columns(element_bits)) : column_blocks;
  }

  // Calls visit(row, block, from, count, stride) for each run of rows that comes from L1 rather than from
  // padding. Rows and blocks count from the first that is loaded.
  template <class Visit>
  void for_each_run(Visit visit) const;

 private:
  [[nodiscard]] bool is_plain_matrix() const { return across.is_identity() && down.is_identity(); }
  [[nodiscard]] Address pixel(int64_t group, int64_t y, int64_t x) const {
    return src + blocks((group * down.size + y) * across.size + x);
  }
};

template <class Visit>
void LoadWindows::for_each_run(Visit visit) const {
  const int64_t width = across.places();
  const int64_t end = std::min(first_row + rows, width * down.places());
  for (int64_t block = 0; block < column_blocks; ++block) {
    const int64_t tap_x = (first_block + block) % across.taps;
    const int64_t tap_y = (first_block + block) / across.taps % down.taps;
    const int64_t group = (first_block + block) / across.taps / down.taps;
    for (int64_t row = first_row, count = 0; row < end; row += count) {
      const int64_t x = across.position(row % width, tap_x);
      const int64_t y = down.position(row / width, tap_y);
      count = 1;
      if (!across.holds(x) || !down.holds(y)) continue;
      count = end - row;
      if (!is_plain_matrix()) {
        count = std::min({count, width - row % width, divide_up(across.size - x, across.stride)});
      }
      Address from = pixel(group, y, x);
      const Bytes stride = blocks(across.stride);
      if (boundary.count > 0) {
        if (from.offset >= boundary.count)
          from = {.space = from.space, .offset = from.offset % boundary.count};
        count = std::min(count, divide_up(boundary.count - from.offset, stride.count));
      }
      visit(row - first_row, block, from, count, stride);
    }
  }
}

}  // namespace aicsim
