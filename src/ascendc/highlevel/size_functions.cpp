#include "ascendc/highlevel/size_functions.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace aicsim::api {

DType type_of_size(std::string_view function, uint32_t type_size, bool is_integer) {
  if (type_size == 1) return DType::Int8;
  if (type_size == 2) return is_integer ? DType::Int16 : DType::Half;
  if (type_size == 4) return is_integer ? DType::Int32 : DType::Float;
  if (type_size == 8) return DType::Int64;
  throw Fault(FindingKind::InvalidArgument, "typeSize of {} is {}, but an element has 1, 2, 4 or 8 bytes",
              function, type_size);
}

int64_t element_bits_of(std::string_view function, ge::DataType type) {
#define AICSIM_BITS(name, number, bits) \
  if (type == ge::DT_##name && (bits) > 0) return bits;
  AICSIM_GE_DATA_TYPES(AICSIM_BITS)
#undef AICSIM_BITS
  throw Fault(FindingKind::InvalidArgument, "{} is given the type {}, which has no size", function,
              static_cast<int>(type));
}

int64_t elements_of(std::string_view function, const ge::Shape& shape) {
  const std::vector<int64_t> dims = shape.GetDims();
  int64_t elements = dims.empty() ? 0 : 1;
  for (const int64_t dim : dims) elements = dim > 0 && elements <= UINT32_MAX / dim ? elements * dim : 0;
  if (elements > 0) return elements;
  throw Fault(FindingKind::InvalidArgument, "srcShape of {} is [{}], but it must have from 1 to {} elements",
              function, fmt::join(dims, ", "), UINT32_MAX);
}

std::vector<int64_t> checked_axes(std::string_view function, const ge::Shape& shape, size_t least,
                                  size_t most) {
  elements_of(function, shape);
  if (shape.GetDimNum() >= least && shape.GetDimNum() <= most) return shape.GetDims();
  throw Fault(FindingKind::InvalidArgument, "srcShape of {} is [{}], but it must have {} axes", function,
              fmt::join(shape.GetDims(), ", "),
              least == most ? std::to_string(least) : fmt::format("{} or {}", least, most));
}

SizeRange size_range(Bytes most, Bytes least) {
  const auto reported = [](Bytes size) -> uint32_t {
    return std::clamp<int64_t>(size.count, kBlockBytes, UINT32_MAX);
  };
  return {reported(std::max(most, least)), reported(least)};
}

}  // namespace aicsim::api
