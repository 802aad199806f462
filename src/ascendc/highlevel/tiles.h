// Describes a tile (a matrix in UB), and builds the vector instructions that work on one without issuing
// them.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "isa/gather.h"
#include "isa/lanewise.h"
#include "isa/select.h"

namespace aicsim::api {

// Where a tile's rows lie. `repeat_stride` is the distance from one row to the next. With a `block_stride` of
// zero, each row is one block that is read over and over.
using Rows = VectorOperand;

struct TileSize {
  int64_t rows = 1;
  int64_t columns = 0;

  bool operator==(const TileSize&) const = default;
  [[nodiscard]] int64_t elements() const { return rows * columns; }
};

// Returns rows that start `pitch` elements apart. With a pitch of zero, every row is the same one.
inline Rows rows_at(Address address, DType type, int64_t pitch = 0) {
  return {address, type, blocks(1), {pitch * bits_of(type) / 8}};
}

// Returns the part of a tile whose top left element is at `row` and `column`.
inline Rows from_cell(Rows rows, int64_t row, int64_t column) {
  rows.address = rows.address + rows.position(row, column);
  return rows;
}

// Rounds a row's length up to whole 32-byte blocks: 10 floats become 16.
inline int64_t aligned_pitch(int64_t columns, DType type) {
  return round_up(columns, kBlockBytes * 8 / bits_of(type));
}

// Cuts `whole` into pieces of at most `piece`, and calls visit(first row, first column, size) for each.
void for_each_piece(TileSize whole, TileSize piece,
                    const std::function<void(int64_t, int64_t, TileSize)>& visit);

// The part of a tile that one instruction covers, starting at `row` and `column`.
struct TileSlice {
  Lanes lanes;
  int64_t row = 0;
  int64_t column = 0;
  bool is_along_row = false;  // The repeats follow each other in one row, instead of taking a row each.

  // Returns the instruction's operand for a tile that lies at `rows`.
  [[nodiscard]] VectorOperand of(const Rows& rows) const;
};

// Cuts a tile into slices of `columns` columns of every row. `width` is the number of lanes in a repeat.
std::vector<TileSlice> column_slices(TileSize size, int32_t width, int64_t columns);
// Slices a tile by rows or by columns, whichever takes fewer instructions.
std::vector<TileSlice> fewest_slices(TileSize size, int32_t width);

// The operation dst = op(a, b). A source is either Rows or a scalar of the other operand's type.
struct TileOp {
  LaneOp op = LaneOp::Move;
  Rows dst;
  VectorOrScalar a;
  std::optional<VectorOrScalar> b;
  Rounding rounding = Rounding::NearestEven;
  bool saturates_floats = false;

  // Returns one instruction on these lanes, with each operand's strides as they are.
  [[nodiscard]] Lanewise on(const Lanes& lanes) const;
  // Returns one instruction on the first `count` lanes.
  [[nodiscard]] Lanewise on_first(int64_t count) const;
  // Returns the instructions that cover a tile.
  [[nodiscard]] std::vector<Lanewise> on_tile(TileSize size) const;
};

ImmediateSource immediate(DType type, double value);

// Returns the instruction that sets dst[i] to the element at byte offsets[i] of the `extent` bytes at `src`.
GatherLanes gather_of(const Rows& dst, Address src, Bytes extent, const Rows& offsets, int64_t count);
// Returns the instruction that packs element i of each row to `dst` if bit i % 8 of `pattern` is set.
CompactLanes compaction_of(Address dst, const Rows& src, TileSize size, uint8_t pattern);

}  // namespace aicsim::api
