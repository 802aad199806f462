// The vector unit's transposition of 16 blocks, which Transpose and TransDataTo5HD issue.
#pragma once

#include <array>
#include <memory>

#include "isa/vector_shape.h"

namespace aicsim {

// Each repeat takes 16 blocks as the rows of a matrix, and writes its columns one after another into 16 other
// blocks. A column of 32-bit elements fills two blocks. With 8-bit elements, only half of each block is used.
struct TransposeBlocks {
  static constexpr int kRows = 16;

  struct Side {
    std::array<Address, kRows> rows;
    Bytes repeat_stride;
    bool upper_half = false;  // With 8-bit elements, this chooses the half of each block.
  };
  struct Sides {
    Side dst;
    Side src;
  };

  std::shared_ptr<const Sides> sides;  // Held by pointer, because 32 addresses would bloat every Instr.
  DType type = DType::None;
  int64_t repeats = 0;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VNCHWCONV"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;
  // One repeat of 16 blocks takes as long as two repeats of a simple instruction such as Add.
  [[nodiscard]] VectorWork work() const { return {VectorCost::Simple, type, 2 * repeats, kNoStreams}; }

  [[nodiscard]] Bytes row_bytes() const { return {bytes_of(type) == 1 ? kBlockBytes / 2 : kBlockBytes}; }
  [[nodiscard]] Address row_of(const Side& side, int64_t repeat, int64_t row) const {
    return side.rows.at(row) + side.repeat_stride * repeat +
           (side.upper_half ? blocks(1) - row_bytes() : Bytes{});
  }
};

}  // namespace aicsim
