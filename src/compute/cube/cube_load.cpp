// Executes the instructions that bring matrices to L1, L0A and L0B as fractals.
#include <algorithm>
#include <cstring>
#include <vector>

#include "compute/cube/fractal.h"
#include "compute/execute.h"

namespace aicsim {
namespace {

// NdToNz copies a band of this many rows at a time. Rows tend to lie a power of two apart, and so to compete
// for the same few sets of the host's cache, which could not hold more of them. Without the bands and their
// prefetching, the `matmul` row of tools/bench takes 1.13 times as long.
constexpr int64_t kBandRows = 8;

// Copies one column of blocks. Each block gets `elements` elements from the source, and then zeros.
void cut_blocks(const NdToNz& copy, const std::byte* from, std::byte* to, int64_t rows, int64_t elements) {
  const bool is_plain = (copy.element * elements).count == kBlockBytes && !copy.gathers();
  const CopyLoop down = copy.rows;
  for (int64_t row = 0; row < rows; ++row, from += down.src.count, to += down.dst.count) {
    if (is_plain) {
      prefetch_far(from + down.src.count * 2 * kBandRows);
      __builtin_prefetch(to + down.dst.count * kBandRows);
      std::memcpy(to, from, kBlockBytes);
      continue;
    }
    std::memset(to, 0, kBlockBytes);
    for (int64_t i = 0; i < elements; ++i) {
      std::memcpy(to + (copy.element * i).count, from + (copy.src_column * i).count, copy.element.count);
    }
  }
}

void cut_band(const NdToNz& copy, const std::byte* from, std::byte* to, int64_t rows) {
  const int64_t per_block = divide(kBlockBytes, copy.element.count);
  for (int64_t left = copy.columns; left > 0; left -= per_block) {
    cut_blocks(copy, from, to, rows, std::min(left, per_block));
    from += (copy.src_column * per_block).count;
    to += copy.dst_column.count;
  }
}

// Moves one square, the fewest fractals whose elements form a square, and transposes it if the load asks.
void move_square(const LoadFractals& load, const std::byte* from, std::byte* to) {
  Square square;
  Square turned;
  for (int64_t part = 0; part < load.square.count; ++part) {
    std::memmove(&square[part * kFractalBytes], from + (load.square.src * part).count, kFractalBytes);
  }
  if (load.transposition != Transposition::None) transpose_square(load.element_bits, square, turned);
  const Square& result = load.transposition == Transposition::None ? square : turned;
  for (int64_t part = 0; part < load.square.count; ++part) {
    std::memmove(to + (load.square.dst * part).count, &result[part * kFractalBytes], kFractalBytes);
  }
}

// The part of the im2col matrix that a LoadWindows loads, built as an NZ matrix and padded to whole squares.
class Windows {
 public:
  Windows(const LoadWindows& load, const CoreMemory& memory)
      : rows_(round_up(load.rows, std::max(kFractalRows, fractal_columns(load.element_bits)))),
        words_(rows_ * round_up(load.column_blocks, 2) * kWordsPerBlock, load.pad) {
    load.for_each_run([&](int64_t row, int64_t block, Address from, int64_t count, Bytes stride) {
      for (int64_t i = 0; i < count; ++i) {
        std::memcpy(&words_[index_of(row + i, block)], memory.pointer_to(from + stride * i), kBlockBytes);
      }
    });
  }

  [[nodiscard]] const void* fractal(int64_t down, int64_t across) const {
    return &words_[index_of(down * kFractalRows, across)];
  }

 private:
  static constexpr int64_t kWordsPerBlock = kBlockBytes / sizeof(uint64_t);

  [[nodiscard]] int64_t index_of(int64_t row, int64_t block) const {
    return (block * rows_ + row) * kWordsPerBlock;
  }

  int64_t rows_;
  std::vector<uint64_t> words_;
};

}  // namespace

void execute(const NdToNz& copy, CoreMemory& memory) {
  for (int64_t matrix = 0; matrix < copy.matrices.count; ++matrix) {
    for (int64_t row = 0; row < copy.rows.count; row += kBandRows) {
      cut_band(copy, memory.pointer_to(copy.src + copy.matrices.src * matrix + copy.rows.src * row),
               memory.pointer_to(copy.dst + copy.matrices.dst * matrix + copy.rows.dst * row),
               std::min(kBandRows, copy.rows.count - row));
    }
  }
}

void execute(const LoadFractals& load, CoreMemory& memory) {
  if (load.indices) {
    std::memcpy(memory.pointer_to(indices_of(load.dst)), memory.pointer_to(*load.indices),
                load.indices_size().count);
  }
  // Matmul's loads are of three simple kinds, which are copied directly instead of through move_square().
  // Without the first and the last kind below, the `matmul` row of tools/bench takes over 1.1 times as long.
  const bool is_lone_transpose = load.transposition != Transposition::None && load.element_bits == 16 &&
                                 load.square.count == 1 && load.src.space != load.dst.space;
  const bool is_plain = load.transposition == Transposition::None && load.square.count == 1;
  const bool is_gapless = is_plain && load.inner.src == fractals(1) && load.inner.dst == fractals(1) &&
                          load.src.space != load.dst.space;
  for (int64_t i = 0; i < load.outer.count; ++i) {
    if (is_gapless) {
      std::memcpy(memory.pointer_to(load.dst + load.outer.dst * i),
                  memory.pointer_to(load.src + load.outer.src * i), fractals(load.inner.count).count);
      continue;
    }
    for (int64_t j = 0; j < load.inner.count; ++j) {
      const std::byte* from = memory.pointer_to(load.src + load.outer.src * i + load.inner.src * j);
      std::byte* to = memory.pointer_to(load.dst + load.outer.dst * i + load.inner.dst * j);
      prefetch_fractal(from + 2 * load.inner.src.count);
      prefetch_fractal(to + 2 * load.inner.dst.count);
      if (is_plain) {
        std::memmove(to, from, kFractalBytes);
      } else if (is_lone_transpose) {
        transpose<uint16_t, 16, 16>(from, to);
      } else {
        move_square(load, from, to);
      }
    }
  }
}

void execute(const LoadWindows& load, CoreMemory& memory) {
  const Windows windows(load, memory);
  const auto put = [&](int64_t down, int64_t across, const void* fractal) {
    if (down >= load.fractals_down() || across >= load.fractals_across()) return;
    std::memcpy(memory.pointer_to(load.dst + load.dst_down * down + load.dst_across * across), fractal,
                kFractalBytes);
  };
  const int64_t parts = load.transposes ? fractals_per_square(load.element_bits) : 1;
  const int64_t wide = load.element_bits == 32 ? parts : 1;
  const int64_t tall = parts / wide;
  Square square;
  Square turned;
  for (int64_t i = 0; i * tall * kFractalRows < load.rows; ++i) {
    for (int64_t j = 0; j * wide < load.column_blocks; ++j) {
      if (!load.transposes) {
        put(i, j, windows.fractal(i, j));
        continue;
      }
      for (int64_t part = 0; part < parts; ++part) {
        std::memcpy(&square[part * kFractalBytes],
                    windows.fractal(i * tall + part % tall, j * wide + part % wide), kFractalBytes);
      }
      transpose_square(load.element_bits, square, turned);
      for (int64_t part = 0; part < parts; ++part) {
        put(j * tall + part % tall, i * wide + part % wide, &turned[part * kFractalBytes]);
      }
    }
  }
}

}  // namespace aicsim
