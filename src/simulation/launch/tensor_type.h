#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/units.h"
#include "numeric/dtype.h"

namespace aicsim {

// Outermost first. Empty for a single element.
using Shape = std::vector<int64_t>;

inline constexpr size_t kMostDimensions = 32;
inline constexpr int64_t kMostElements = int64_t{1} << 36;

// Whether the dimensions, empty ones aside, multiply to at most kMostElements, so that no size overflows.
bool is_within_limit(const Shape& shape);

// "[64, 11]"
std::string to_string(const Shape& shape);

// Dense, in C order.
struct TensorType {
  DType dtype = DType::None;
  Shape shape;

  [[nodiscard]] int64_t elements() const;
  [[nodiscard]] Bytes size() const { return {divide_up(elements() * bits_of(dtype), 8)}; }
  // Where the element of this number lies.
  [[nodiscard]] Shape index_of(int64_t element) const;
  bool operator==(const TensorType&) const = default;
};

// "half[64, 11]"
std::string to_string(const TensorType& type);

}  // namespace aicsim
