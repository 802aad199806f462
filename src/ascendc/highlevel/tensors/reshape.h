// The moves that Pad, UnPad, Broadcast and Transpose share.
#pragma once

#include "ascendc/highlevel/call.h"
#include "graph/tensor.h"

namespace aicsim::api {

// Returns the same memory from `skip` bytes on, as unsigned integers of `size` bytes.
LocalView as_words(LocalView view, int64_t size, int64_t skip = 0);
// Returns UB from `address` on as unsigned integers of `size` bytes, to pass to a call such as Gather.
LocalView words_at(Address address, int64_t size);

// The fixed pattern of GatherMask that keeps every element.
inline constexpr uint8_t kKeepEveryElement = 7;
// Returns whether one GatherMask can keep the start of every row, with no pattern in memory.
bool packs_rows_directly(const Product& product);

// Removes the padding from rows with GatherMask. Its scratch holds the bit patterns of the elements to keep.
class RowPacker {
 public:
  // Each row of `padded` is whole blocks of elements of `size` bytes.
  RowPacker(Workspace& workspace, TileSize padded, int64_t size);
  // Copies the first `kept` elements of each row back to back. Only a row's last block may lose elements.
  void pack(const HighLevelCall& call, const LocalView& dst, const LocalView& src, int64_t kept) const;

 private:
  void write_patterns(const HighLevelCall& call, int64_t size, int64_t kept) const;

  TileSize padded_;
  int64_t repeats_ = 0;  // The number of patterns. Each fills a block and serves one repeat.
  Address patterns_;
};

struct SourceAxis {
  int64_t length = 1;
  int64_t stride = 0;  // In elements. Zero repeats the source along this axis.
};

// The offsets for a Gather of one row, which copy_strided needs if its last axis skips elements.
struct GatherOffsets {
  GatherOffsets(Workspace& workspace, TileSize piece) : offsets(workspace.take(DType::Int32, piece)) {}
  Rows offsets;
};

// Fills `dst` without gaps by walking `src` along the axes, the last one fastest. Its instructions may start
// at any element, which only products with vector registers allow.
void copy_strided(HighLevelCall& call, const Rows& dst, const Rows& src, const std::vector<SourceAxis>& axes);

// Returns the rows and columns of a shape that host code passed to `function`: {8} is 1 x 8. It throws a
// Fault unless the shape has from `least_axes` to 2 axes, and its sizes and `type_size` make sense.
TileSize matrix_of(std::string_view function, std::string_view operand, const ge::Shape& shape,
                   uint32_t type_size, size_t least_axes = 2);

}  // namespace aicsim::api
