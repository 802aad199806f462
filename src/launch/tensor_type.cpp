#include "launch/tensor_type.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <functional>
#include <numeric>

namespace aicsim {

bool is_within_limit(const Shape& shape) {
  int64_t room = kMostElements;
  for (const int64_t length : shape) room /= length == 0 ? 1 : length;
  return room > 0;
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::string name_of(ElementType type) {
  return type.is_complex ? fmt::format("complex{}", type.bits()) : std::string(name_of(type.dtype));
}

std::optional<ElementType> element_type_named(std::string_view name) {
  for (const DType part : {DType::Half, DType::Float, DType::Double}) {
    if (boost::iequals(name, name_of({part, true}))) return ElementType(part, true);
  }
  return parse_dtype(name);
}

TensorType TensorType::as_real() const {
  TensorType real{dtype, shape};
  if (is_complex) real.shape.push_back(2);
  return real;
}

int64_t TensorType::elements() const {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Shape TensorType::index_of(int64_t element) const {
  Shape index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    index[axis] = element % shape[axis];
    element /= shape[axis];
  }
  return index;
}

std::string to_string(const TensorType& type) { return name_of(type.element()) + to_string(type.shape); }

}  // namespace aicsim
