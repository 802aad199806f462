// What the host's size and tiling functions, such as GetSumMaxMinTmpSize, have in common. `function` is the
// name that the program called. An argument that makes no sense throws a Fault with that name.
#pragma once

#include <fmt/format.h>

#include "diag/finding.h"
#include "isa/units.h"
#include "lib/tensor_tiling.h"
#include "numeric/dtype.h"

namespace aicsim::api {

using tensor_ops::SizeRange;

template <class... Args>
void require_argument(bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) throw Fault(FindingKind::InvalidArgument, message, std::forward<Args>(args)...);
}

// Returns a type of `type_size` bytes. Those of 2 and 4 bytes are half and float, unless `is_integer` is set.
DType type_of_size(std::string_view function, uint32_t type_size, bool is_integer = false);
int64_t element_bits_of(std::string_view function, ge::DataType type);
int64_t elements_of(std::string_view function, const ge::Shape& shape);
// Returns the lengths of the shape's axes, of which there must be from `least` to `most`.
std::vector<int64_t> checked_axes(std::string_view function, const ge::Shape& shape, size_t least,
                                  size_t most);

// Returns the largest and smallest scratch size to report. Each is at least 32 bytes, to suit InitBuffer.
SizeRange size_range(Bytes most, Bytes least);
inline SizeRange one_size(Bytes size) { return size_range(size, size); }

}  // namespace aicsim::api
