// Turns the numbers in a launch file into tensor elements, and a tensor's "init" into its contents.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "io/json_input.h"
#include "launch/tensor_type.h"
#include "numeric/dtype.h"

namespace aicsim {

// Returns the element's bits. Floats are rounded to nearest and may be "nan", "inf" or "-inf". A value that
// the dtype cannot hold is bad input.
uint64_t parse_element(const JsonNode& node, DType dtype);

// Returns an element's exact value. A long double has enough precision for every dtype.
long double value_of(DType dtype, uint64_t bits);

// Fills a tensor's bytes.
using Initializer = std::function<void(std::span<std::byte>)>;

// Reads a tensor's "init", and throws a BadInput Fault if it is malformed. Random elements depend on the
// seed, the bounds and their index alone, never on the host.
Initializer parse_initializer(const JsonNode& node, const TensorType& type, uint64_t default_seed);

}  // namespace aicsim
