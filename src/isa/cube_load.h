// The instructions that bring matrices to the cube. They work on fractals. A fractal is 16 rows of one
// 32-byte block each, so it holds 16 by 16 halves or 16 by 8 floats. An NZ matrix stores its fractals column
// by column, and a ZZ matrix stores them row by row.
#pragma once

#include <algorithm>
#include <optional>

#include "isa/traits.h"

namespace aicsim {

inline constexpr int64_t kFractalRows = 16;

constexpr Bytes fractals(int64_t count) { return blocks(kFractalRows * count); }

// How many elements of this width a row of a fractal holds.
constexpr int64_t fractal_columns(int64_t bits) { return divide(kBlockBytes * 8, bits); }

// Transposition works on the smallest square of elements that whole fractals make. For 8-bit elements that is
// two fractals stacked, and for 32-bit elements two side by side.
constexpr int64_t fractals_per_square(int64_t bits) { return bits == 32 ? 2 : divide(16, bits); }

// A sparse matrix keeps two of every four elements along k. Each kept element has a 2-bit index that says
// which of the four it was. The indices have their own memory, laid out like L0B at a quarter of the size.
inline constexpr int64_t kIndicesPerByte = 4;

constexpr Bytes index_bytes(Bytes weights) { return {weights.count / kIndicesPerByte}; }
constexpr Address indices_of(Address in_l0b) {
  return {.space = Space::SparseIndices, .offset = in_l0b.offset / kIndicesPerByte};
}

// In an MX matrix, every 32 elements along k share a scale. A fractal of scales is one block, with a pair of
// them for each of 16 rows of A or columns of B. The fractals of those 16 follow each other along k.
inline constexpr int64_t kElementsPerScale = 32;
inline constexpr int64_t kScaleFractalDepth = 2 * kElementsPerScale;
inline constexpr Bytes kScalePair{2};

// A loop of `count` steps. Each step advances the destination by `dst` bytes and the source by `src` bytes.
struct CopyLoop {
  int64_t count = 1;
  Bytes dst;
  Bytes src;

  bool operator==(const CopyLoop&) const = default;
};

// Copies row-major (ND) matrices to L1 as NZ, by cutting them into columns one block wide. Zeros fill the
// rest of the last column.
struct NdToNz {
  Address dst;
  Address src;
  CopyLoop matrices;
  CopyLoop rows;
  int64_t columns = 0;  // The width of a matrix, in elements.
  Bytes element;
  Bytes src_column;  // The step along a source row. It equals `element` unless the source is column-major.
  Bytes dst_column;  // The step from one block-wide column of the result to the next.

  bool operator==(const NdToNz&) const = default;

  [[nodiscard]] Pipe pipe() const { return src.space == Space::Gm ? Pipe::Mte2 : Pipe::Mte3; }
  [[nodiscard]] std::string_view mnemonic() const { return gathers() ? "COPY_DN2NZ" : "COPY_ND2NZ"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;

  [[nodiscard]] bool gathers() const { return src_column != element; }
  [[nodiscard]] int64_t column_blocks() const { return divide_up(columns * element.count, kBlockBytes); }
};

enum class Transposition : uint8_t {
  None,
  InPassing,  // The plain load transposes as an option.
  Dedicated,  // A separate instruction transposes, at a rate of its own.
};

// Copies a grid of fractals. When it transposes, each cell of the grid is a square of one or more fractals.
struct LoadFractals {
  Address dst;
  Address src;
  CopyLoop outer;
  CopyLoop inner;
  CopyLoop square;  // Steps over the fractals of one square.
  int element_bits = 0;
  Transposition transposition = Transposition::None;
  std::optional<Address> indices;  // Where L1 holds a sparse matrix's indices, fractal after fractal.

  bool operator==(const LoadFractals&) const = default;

  [[nodiscard]] Pipe pipe() const { return src.space == Space::Gm ? Pipe::Mte2 : Pipe::Mte1; }
  [[nodiscard]] std::string_view mnemonic() const {
    return transposition == Transposition::Dedicated ? "LOAD_2D_TRANSPOSE" : "LOAD_2D";
  }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;

  [[nodiscard]] int64_t fractal_count() const { return outer.count * inner.count * square.count; }
  [[nodiscard]] Bytes indices_size() const { return index_bytes(fractals(fractal_count())); }
};

// How a convolution's filter moves along one axis of a feature map. A tap is one weight of the filter.
struct FilterAxis {
  int32_t size = 0;  // The length of the map, without padding.
  int16_t pad_before = 0;
  int16_t pad_after = 0;
  int16_t taps = 1;
  int16_t stride = 1;
  int16_t dilation = 1;

  // How many places the filter stops at, which is the length of the output.
  [[nodiscard]] int64_t places() const {
    const int64_t room = size + pad_before + pad_after - (taps - 1) * dilation - 1;
    return room < 0 ? 0 : room / stride + 1;
  }
  // The pixel under a tap when the filter is at `place`. The result is outside the map for a tap on padding.
  [[nodiscard]] int64_t position(int64_t place, int64_t tap) const {
    return place * stride + tap * dilation - pad_before;
  }
  [[nodiscard]] bool holds(int64_t position) const { return position >= 0 && position < size; }
  [[nodiscard]] bool is_identity() const {
    return taps == 1 && stride == 1 && pad_before == 0 && pad_after == 0;
  }
};

// Loads part of the im2col matrix of a feature map. That matrix has a row for each place of the filter on the
// map, and a block-wide column for each pair of a group of channels and a tap. With a filter of one tap, the
// im2col matrix is simply the NZ matrix in L1.
struct LoadWindows {
  Address dst;
  Address src;
  FilterAxis across;
  FilterAxis down;
  int64_t first_row = 0;
  int64_t rows = 0;
  int64_t first_block = 0;
  int64_t column_blocks = 0;
  Bytes dst_down;    // The step to the fractal below, in the result after any transposition.
  Bytes dst_across;  // The step to the fractal on the right.
  Bytes boundary;    // Unless this is zero, addresses in L1 wrap around to 0 here.
  uint64_t pad = 0;  // The pad value, repeated to fill eight bytes.
  int element_bits = 0;
  bool transposes = false;

  [[nodiscard]] static Pipe pipe() { return Pipe::Mte1; }
  [[nodiscard]] static std::string_view mnemonic() { return "LOAD_3D"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;

  // The result's size in fractals.
  [[nodiscard]] int64_t fractals_down() const {
    return divide_up(transposes ? column_blocks * fractal_columns(element_bits) : rows, kFractalRows);
  }
  [[nodiscard]] int64_t fractals_across() const {
    return transposes ? divide_up(rows, fractal_columns(element_bits)) : column_blocks;
  }

  // Calls visit(row, block, from, count, stride) for each run of rows that comes from L1 rather than from
  // padding. `row` and `block` count from `first_row` and `first_block`.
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
