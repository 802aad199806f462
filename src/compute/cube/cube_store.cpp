// Executes CubeStore. It takes one 16 by 16 tile at a time out of L0C, applies the ReLU, the scale and the
// conversion, and writes its rows to the destination.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "compute/copy/atomic.h"
#include "compute/copy/stream.h"
#include "compute/cube/cube_simd.h"
#include "compute/execute.h"
#include "compute/lanes/lane_run.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// A tile of any element type.
struct alignas(float) RawTile : std::array<std::byte, sizeof(Tile)> {};

// A quantisation parameter, unpacked from its 64 bits.
struct Parameter {
  Parameter() = default;
  explicit Parameter(uint64_t bits)
      : scale(std::bit_cast<float>(static_cast<uint32_t>(bits))),
        shift(static_cast<int>(bits >> quant::kShiftAt & 0xF) + 1),
        offset(static_cast<int>((bits >> quant::kOffsetAt & 0x1FF) ^ 0x100) - 0x100),
        shifts((bits & quant::kShifts) != 0),
        is_signed((bits & quant::kSigned) != 0) {}

  [[nodiscard]] float shifted(int32_t value) const {
    return static_cast<float>(std::clamp(value >> shift, INT16_MIN, INT16_MAX));
  }

  // The product saturates to nine bits before the offset is added.
  [[nodiscard]] std::byte quantized(float product) const {
    const float bounded = std::isnan(product) ? 0 : std::clamp(product, -256.0F, 255.0F);
    const int sum = static_cast<int>(std::nearbyint(bounded)) + offset;
    return static_cast<std::byte>(is_signed ? std::clamp(sum, INT8_MIN, INT8_MAX)
                                            : std::clamp(sum, 0, UINT8_MAX));
  }

  float scale = 1;
  int shift = 0;
  int offset = 0;
  bool shifts = false;
  bool is_signed = false;
};

// Converts the tiles of one column of tiles, which share 16 quantisation parameters.
class Converter {
 public:
  Converter(const CubeStore& store, int64_t first_column, const CoreMemory& memory) : store_(store) {
    if (store.scaling == Scaling::None) return;
    for (int64_t i = 0; i < std::min(kTileWidth, store.columns - first_column); ++i) {
      uint64_t bits = store.parameter;
      if (store.scaling == Scaling::PerColumn) {
        std::memcpy(&bits, memory.pointer_to(store.parameters + quant::kSize * (first_column + i)),
                    sizeof bits);
      }
      parameters_[i] = Parameter(bits & store.live_bits);
    }
  }

  [[nodiscard]] bool changes_nothing() const { return !store_.relu && only_rectifies(); }

  void convert(RawTile& tile) const {
    if (store_.relu) rectify(tile);
    if (only_rectifies()) return;
    Tile values = widened(tile);
    if (store_.scaling != Scaling::None && store_.to != DType::Int16) {
      for (int64_t i = 0; i < kTileSize; ++i) values[i] *= parameters_[i % kTileWidth].scale;
    }
    narrow(values, tile);
  }

 private:
  [[nodiscard]] bool only_rectifies() const {
    return store_.from == store_.to && store_.scaling == Scaling::None;
  }

  void rectify(RawTile& tile) const {
    const DType type = store_.from;
    if (type == DType::Half) {
      for (int64_t i = 0; i < kTileSize; ++i) {
        if (read_double(type, tile.data(), i) < 0) write_bits(type, tile.data(), i, 0);
      }
      return;
    }
    auto words = std::bit_cast<std::array<int32_t, kTileSize>>(tile);
    for (int32_t& word : words) {
      if (type == DType::Float ? std::bit_cast<float>(word) < 0 : type == DType::Int32 && word < 0) word = 0;
    }
    tile = std::bit_cast<RawTile>(words);
  }

  [[nodiscard]] Tile widened(const RawTile& tile) const {
    auto values = std::bit_cast<Tile>(tile);
    if (store_.from == DType::Half) {
      widen_floats(DType::Half, reinterpret_cast<const uint16_t*>(tile.data()), values.data(), kTileSize);
    } else if (store_.from == DType::Int32) {
      const auto words = std::bit_cast<std::array<int32_t, kTileSize>>(tile);
      for (int64_t i = 0; i < kTileSize; ++i) {
        const Parameter& parameter = parameters_[i % kTileWidth];
        const bool shifts = parameter.shifts || store_.to == DType::Int16;
        values[i] = shifts ? parameter.shifted(words[i]) : static_cast<float>(words[i]);
      }
    }
    return values;
  }

  void narrow(const Tile& values, RawTile& tile) const {
    const DType type = store_.to;
    const Overflow overflow =
        store_.saturates_floats && type != DType::Float ? Overflow::Saturate : Overflow::Native;
    if (type == DType::Int8 || type == DType::UInt8) {
      for (int64_t i = 0; i < kTileSize; ++i) tile[i] = parameters_[i % kTileWidth].quantized(values[i]);
    } else if (type == DType::Half || type == DType::BFloat16) {
      narrow_floats(type, values.data(), reinterpret_cast<uint16_t*>(tile.data()), kTileSize, overflow);
    } else {
      const Rounding rounding = type == DType::HiFloat8 ? Rounding::NearestAway : Rounding::NearestEven;
      for (int64_t i = 0; i < kTileSize; ++i) {
        write_bits(type, tile.data(), i,
                   convert_bits(type, DType::Float, raw_bits(values[i]), rounding, overflow));
      }
    }
  }

  const CubeStore& store_;
  std::array<Parameter, kTileWidth> parameters_;
};

void store_rows(const Atomic& atomic, HostRows<std::byte> dst, HostRows<const std::byte> src, Bytes size,
                int64_t count) {
  if (atomic.op == AtomicOp::None) return copy_rows(dst, src, size, count);
  for (int64_t row = 0; row < count; ++row)
    store_bytes(atomic, dst.first + (dst.pitch * row).count, src.first + (src.pitch * row).count, size);
}

void store_column(const CubeStore& store, Address to, Address from, int64_t first, CoreMemory& memory) {
  const Converter converter(store, first, memory);
  const int64_t width = std::min(kTileWidth, store.columns - first);
  const Bytes src_size{bytes_of(store.from)};
  const Bytes size{bytes_of(store.to)};
  const Bytes dst_row = store.dst_row_at(first);
  const std::byte* sums = memory.pointer_to(from + store.src_group * (first / kTileWidth));
  RawTile tile{};
  for (int64_t top = 0; top < store.rows.count; top += kTileWidth) {
    const int64_t height = std::min(kTileWidth, store.rows.count - top);
    HostRows<const std::byte> results{sums + (store.rows.src * top).count, store.rows.src};
    if (!converter.changes_nothing()) {
      copy_rows({tile.data(), src_size * kTileWidth}, results, src_size * width, height);
      converter.convert(tile);
      results = {tile.data(), size * kTileWidth};
    }
    for (int64_t left = 0; left < width; left += store.group) {
      const int64_t column = first + left;
      const Address piece = to + store.dst_group * (column / store.group) + size * (column % store.group);
      const Bytes length = size * std::min<int64_t>(store.group, width - left);
      store_rows(store.atomic, {memory.pointer_to(piece + dst_row * top), dst_row},
                 {results.first + (size * left).count, results.pitch}, length, height);
    }
  }
}

void store_whole(const CubeStore& store, CoreMemory& memory) {
  for (int64_t matrix = 0; matrix < store.matrices.count; ++matrix) {
    for (int64_t first = 0; first < store.columns; first += kTileWidth) {
      store_column(store, store.dst + store.matrices.dst * matrix, store.src + store.matrices.src * matrix,
                   first, memory);
    }
  }
}

}  // namespace

void execute(const CubeStore& store, CoreMemory& memory) {
  if (store.halving == Halving::None) return store_whole(store, memory);
  store_whole(store.half(0), memory);
  store_whole(store.half(1), memory);
}

}  // namespace aicsim
