// The Ascend C calls that a tiling function makes, for tiling functions that are written in Python.
#pragma once

#include "io/json_input.h"
#include "product/product.h"

namespace aicsim {

// Returns the cores and memories that PlatformAscendC reports.
Json platform_facts(const Product& product);

// Returns the fields of the TCubeTiling that MultiCoreMatmulTiling chooses. Throws a BadInput Fault if
// nothing meets the request.
Json matmul_tiling_fields(const JsonNode& request, const Product& product);

}  // namespace aicsim
