// The element type and shape of a tensor in a launch file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/units.h"
#include "numeric/dtype.h"

namespace aicsim {

// A shape lists its dimensions outermost first. It is empty for a single element.
using Shape = std::vector<int64_t>;

inline constexpr size_t kMostDimensions = 32;
inline constexpr int64_t kMostElements = int64_t{1} << 36;

// Whether the dimensions, empty ones aside, multiply to at most kMostElements, so that no size overflows.
bool is_within_limit(const Shape& shape);

// Returns text such as "[64, 11]".
std::string to_string(const Shape& shape);

// A number, or a complex number, which is a real part and then an imaginary part of type `dtype`. No
// instruction computes on complex numbers, so they are not a DType.
struct ElementType {
  constexpr ElementType(DType part, bool has_two_parts = false) : dtype(part), is_complex(has_two_parts) {}

  [[nodiscard]] uint32_t bits() const { return bits_of(dtype) * (is_complex ? 2 : 1); }
  [[nodiscard]] uint32_t bytes() const { return (bits() + 7) / 8; }
  bool operator==(const ElementType&) const = default;

  DType dtype;
  bool is_complex;
};

// The Ascend C spelling, such as "half" or "complex64".
std::string name_of(ElementType type);
// Takes each spelling of a DType, and "complex32", "complex64" and "complex128".
std::optional<ElementType> element_type_named(std::string_view name);

// Tensors are dense, with their elements in C order.
struct TensorType {
  DType dtype = DType::None;
  Shape shape;
  bool is_complex = false;

  static TensorType of(ElementType element, Shape shape) {
    return {element.dtype, std::move(shape), element.is_complex};
  }
  [[nodiscard]] ElementType element() const { return {dtype, is_complex}; }
  // The same bytes as real numbers: a complex tensor gains a last dimension of 2, for its elements' parts.
  [[nodiscard]] TensorType as_real() const;
  [[nodiscard]] int64_t elements() const;
  [[nodiscard]] Bytes size() const { return {divide_up(elements() * element().bits(), 8)}; }
  // Turns an element's flat index into its index in each dimension.
  [[nodiscard]] Shape index_of(int64_t element) const;
  bool operator==(const TensorType&) const = default;
};

// Returns text such as "half[64, 11]".
std::string to_string(const TensorType& type);

}  // namespace aicsim
