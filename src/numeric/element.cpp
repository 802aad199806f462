#include "numeric/element.h"

#include <bit>
#include <cstring>

namespace aicsim {

static_assert(std::endian::native == std::endian::little, "device memory is host memory");

namespace {

// Calls visit(T{}) with the unsigned type of the element's size, for which memcpy is a single move.
void with_word_of(DType type, auto visit) {
  switch (bytes_of(type)) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    case 8: return visit(uint64_t{});
    default: return;
  }
}

}  // namespace

uint64_t read_bits(DType type, const void* array, int64_t index) {
  const auto* bytes = static_cast<const uint8_t*>(array);
  if (is_4_bit(type)) return (bytes[index / 2] >> (index % 2 * 4)) & 0xF;
  uint64_t bits = 0;
  with_word_of(type, [&](auto word) {
    std::memcpy(&word, bytes + index * sizeof word, sizeof word);
    bits = word;
  });
  return bits;
}

void write_bits(DType type, void* array, int64_t index, uint64_t bits) {
  auto* bytes = static_cast<uint8_t*>(array);
  if (is_4_bit(type)) {
    const int64_t shift = index % 2 * 4;
    bytes[index / 2] = static_cast<uint8_t>((bytes[index / 2] & (0xF0 >> shift)) | (bits & 0xF) << shift);
  } else {
    with_word_of(type, [&](auto word) { std::memcpy(bytes + index * sizeof word, &bits, sizeof word); });
  }
}

double to_double(DType type, uint64_t bits) {
  return std::bit_cast<double>(convert_bits(DType::Double, type, bits));
}

uint64_t from_double(DType type, double value, Overflow overflow) {
  return convert_bits(type, DType::Double, raw_bits(value), Rounding::NearestEven, overflow);
}

int64_t to_integer(DType type, uint64_t bits) {
  return static_cast<int64_t>(convert_bits(DType::Int64, type, bits, Rounding::Trunc));
}

uint64_t from_integer(DType type, int64_t value, Overflow overflow) {
  return convert_bits(type, DType::Int64, raw_bits(value), Rounding::NearestEven, overflow);
}

}  // namespace aicsim
