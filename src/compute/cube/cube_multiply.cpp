// Executes Mmad. Both operands are first widened to float, into panels. A panel holds 16 rows of A, or 16
// columns of B, with k as its outer index. Each 16 by 16 tile of the result is then the product of two
// panels. Integers are multiplied as floats too, in ranges of k short enough for the sums to be exact.
#include <algorithm>
#include <bit>
#include <boost/align/aligned_allocator.hpp>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "compute/cube/cube_simd.h"
#include "compute/cube/fractal.h"
#include "compute/execute.h"
#include "compute/lanes/lane_run.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

constexpr int64_t kExactDepth = 256;  // A sum of this many products of 8-bit integers stays below 2^24.

float to_hf32(float value, Hf32 mode) {
  if (std::isnan(value)) return value;
  const int dropped = std::numeric_limits<float>::digits - 1 - mode.mantissa_bits;
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t tie_goes_up = mode.ties_to_zero ? 0 : bits >> dropped & 1;
  return std::bit_cast<float>((bits + (1U << (dropped - 1)) - 1 + tie_goes_up) >> dropped << dropped);
}

// A table of the value of every bit pattern, for a type of at most eight bits.
const std::vector<float>& values_of(DType type) {
  static thread_local std::array<std::vector<float>, kDTypeCount> tables;
  std::vector<float>& table = tables.at(static_cast<size_t>(type));
  for (size_t code = table.size(); code < size_t{1} << bits_of(type); ++code) {
    table.push_back(static_cast<float>(to_double(type, code)));
  }
  return table;
}

// Writes a fractal's transpose as floats.
void widen_fractal(DType type, Hf32 hf32, const std::byte* fractal, float* to) {
  if (bits_of(type) == 32) {
    transpose<uint32_t, 16, 8>(fractal, to);
    if (hf32.mantissa_bits == 0) return;
    for (size_t i = 0; i < kFractalBytes / sizeof(float); ++i) to[i] = to_hf32(to[i], hf32);
  } else if (bits_of(type) == 16) {
    alignas(kHostLineBytes) std::array<uint16_t, kFractalBytes / 2> codes;
    transpose<uint16_t, 16, 16>(fractal, codes.data());
    widen_floats(type, codes.data(), to, codes.size());
  } else {
    std::array<uint8_t, kFractalBytes> codes;
    transpose<uint8_t, 16, 32>(fractal, codes.data());
    const std::vector<float>& values = values_of(type);
    if (bits_of(type) == 8) {
      for (size_t i = 0; i < codes.size(); ++i) to[i] = values[codes[i]];
      return;
    }
    for (size_t i = 0; i < codes.size(); ++i) {
      float* pair = to + i + i / kFractalRows * kFractalRows;
      pair[0] = values[codes[i] & 0x0F];
      pair[kFractalRows] = values[codes[i] >> 4];
    }
  }
}

class Panels {
 public:
  void fill(const CubeMultiply& instr, DType type, const std::byte* first, CopyLoop down, Bytes across) {
    const int64_t per_fractal = kFractalRows * fractal_columns(bits_of(type));
    size_ = instr.k_blocks() * per_fractal;
    values_.resize(std::max<size_t>(values_.size(), down.count * size_));
    std::array<std::byte, kFractalBytes> lone_row{};
    for (int64_t i = 0; i < down.count; ++i) {
      for (int64_t j = 0; j < instr.k_blocks(); ++j) {
        const std::byte* fractal = first + (down.src * i + across * j).count;
        prefetch_fractal(fractal + down.src.count);
        if (across == blocks(1)) {
          std::memcpy(lone_row.data(), fractal, kBlockBytes);
          fractal = lone_row.data();
        }
        widen_fractal(type, instr.hf32, fractal, &values_[i * size_ + j * per_fractal]);
      }
    }
  }

  // Makes a sparse B dense, with twice the depth. Each weight goes to the k that its index chooses.
  void spread(const CubeMultiply& instr, const std::byte* indices) {
    constexpr int64_t kColumns = fractal_columns(8);
    Values wide(instr.tiles_across() * size_ * 2);
    for (int64_t n = 0; n < instr.n; ++n) {
      const int64_t panel = n / kFractalRows;
      for (int64_t k = 0; k < instr.k; ++k) {
        const int64_t place =
            (k / kColumns * instr.tiles_across() * kFractalRows + n) * kColumns + k % kColumns;
        const int index =
            std::to_integer<int>(indices[place / kIndicesPerByte]) >> place % kIndicesPerByte * 2 & 3;
        // Two weights share four places. The first may take place 0, 1 or 2, and the second place 1, 2 or 3.
        const int64_t column = k / 2 * 4 + k % 2 + std::min(index, 2);
        wide[panel * size_ * 2 + column * kFractalRows + n % kFractalRows] +=
            values_[panel * size_ + k * kFractalRows + n % kFractalRows];
      }
    }
    values_ = std::move(wide);
    size_ *= 2;
  }

  const float* operator[](int64_t panel) const { return &values_[panel * size_]; }
  [[nodiscard]] int64_t panel_size() const { return size_; }

 private:
  // The panels are aligned because a SIMD vector that straddles two cache lines takes two loads.
  using Values = std::vector<float, boost::alignment::aligned_allocator<float, kHostLineBytes>>;

  Values values_;
  int64_t size_ = 0;
};

void add_integers(const CubeMultiply& instr, const float* a, const float* b, std::byte* c) {
  std::array<int32_t, kTileSize> sums{};
  for (int64_t done = 0; done < instr.k; done += kExactDepth) {
    Tile tile{};
    add_products(tile.data(), a + done * kFractalRows, b + done * kFractalRows,
                 std::min(kExactDepth, instr.k - done), true);
    for (int64_t i = 0; i < kTileSize; ++i) sums[i] += static_cast<int32_t>(tile[i]);
  }
  const auto add_saturating = [&]<class T>(std::array<T, kTileSize> totals) {
    std::memcpy(totals.data(), c, sizeof totals);
    for (int64_t i = 0; i < kTileSize; ++i) {
      totals[i] = static_cast<T>(std::clamp<int64_t>(
          int64_t{totals[i]} + sums[i], std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    }
    std::memcpy(c, totals.data(), sizeof totals);
  };
  instr.c_type == DType::Int32 ? add_saturating(std::array<int32_t, kTileSize>{})
                               : add_saturating(std::array<uint32_t, kTileSize>{});
}

// Whether a float holds the product of two operands exactly. A product of bfloat16 may overflow or underflow.
bool are_products_exact(const CubeMultiply& instr) {
  return instr.a_type != DType::Float && instr.a_type != DType::BFloat16;
}

void add_narrow_floats(const CubeMultiply& instr, const float* a, const float* b, std::byte* c) {
  Tile tile;
  auto* codes = reinterpret_cast<uint16_t*>(c);
  widen_floats(instr.c_type, codes, tile.data(), kTileSize);
  add_products(tile.data(), a, b, instr.k, are_products_exact(instr));
  narrow_floats(instr.c_type, tile.data(), codes, kTileSize,
                instr.saturates_floats ? Overflow::Saturate : Overflow::Native);
}

// The scales of 16 rows of A or columns of B, for the elements from `first_k` on.
std::array<double, kFractalRows> scales_at(const CubeMultiply& instr, Address operand, int64_t panel,
                                           int64_t first_k, const CoreMemory& memory) {
  const std::vector<float>& values = values_of(DType::Float8E8M0);
  const std::byte* codes = memory.pointer_to(instr.scale_of(operand, panel * kFractalRows, first_k));
  std::array<double, kFractalRows> scales;
  for (int64_t i = 0; i < kFractalRows; ++i)
    scales[i] = values[std::to_integer<size_t>(codes[(kScalePair * i).count])];
  return scales;
}

// Scales apply in doubles, as one of them may be beyond a float's reach where the product of both is not.
void add_scaled_products(const CubeMultiply& instr, const Panels& a, const Panels& b, int64_t down,
                         int64_t across, const CoreMemory& memory, float* c) {
  for (int64_t k = 0; k < instr.k; k += kElementsPerScale) {
    Tile group{};
    add_products(group.data(), a[down] + k * kFractalRows, b[across] + k * kFractalRows, kElementsPerScale,
                 true);
    const auto of_rows = scales_at(instr, instr.a, down, k, memory);
    const auto of_columns = scales_at(instr, instr.b, across, k, memory);
    for (int64_t i = 0; i < kTileSize; ++i)
      c[i] = static_cast<float>(c[i] + group[i] * of_rows[i / kTileWidth] * of_columns[i % kTileWidth]);
  }
}

// Sets a tile of the result to the value that its sums start from.
void seed_tile(const CubeMultiply& instr, int64_t across, const std::byte* bias, std::byte* c) {
  if (instr.seed == Seed::Zero) std::memset(c, 0, instr.tile().count);
  if (instr.seed != Seed::Bias) return;
  const Bytes row{instr.tile().count / kFractalRows};
  for (int64_t i = 0; i < kFractalRows; ++i) {
    std::memcpy(c + (row * i).count, bias + (row * across).count, row.count);
  }
}

}  // namespace

void execute(const CubeMultiply& instr, CoreMemory& memory) {
  // The panels are scratch space, kept only to save allocating it for every Mmad.
  static thread_local Panels a;
  static thread_local Panels b;
  CubeMultiply dense = instr;
  if (instr.is_sparse) dense.k *= 2;
  a.fill(dense, instr.a_type, memory.pointer_to(instr.a), {.count = instr.tiles_down(), .src = instr.a_down},
         instr.a_across);
  b.fill(instr, instr.b_type, memory.pointer_to(instr.b), {.count = instr.tiles_across(), .src = fractals(1)},
         fractals(instr.tiles_across()));
  if (instr.is_sparse) b.spread(instr, memory.pointer_to(indices_of(instr.b)));

  std::byte* const c = memory.pointer_to(instr.c);
  const std::byte* bias = instr.seed == Seed::Bias ? memory.pointer_to(instr.bias) : nullptr;
  const int64_t down = instr.tiles_down();
  const int64_t tile = instr.tile().count;
  const int64_t together = instr.c_type == DType::Float && !instr.is_mx ? TileRow::kBestCount : 1;
  for (int64_t j = 0; j < instr.tiles_across(); j += together) {
    const TileRow row{std::min(together, instr.tiles_across() - j), down * kTileSize, b.panel_size()};
    for (int64_t i = 0; i < down; ++i) {
      std::byte* const sums = c + (j * down + i) * tile;
      for (int64_t each = 0; each < row.count; ++each)
        seed_tile(instr, j + each, bias, sums + each * down * tile);
      if (instr.is_mx) {
        add_scaled_products(instr, a, b, i, j, memory, reinterpret_cast<float*>(sums));
      } else if (instr.c_type == DType::Float) {
        add_products(reinterpret_cast<float*>(sums), a[i], b[j], dense.k, are_products_exact(instr), row);
      } else {
        is_floating(instr.c_type) ? add_narrow_floats(dense, a[i], b[j], sums)
                                  : add_integers(dense, a[i], b[j], sums);
      }
    }
  }
}

}  // namespace aicsim
