// What the bodies of the C API's calls share.
#pragma once

#include "aicsim/c_api/call.h"
#include "ascendc/c_api/wording.h"
#include "ascendc/core/checks.h"

namespace aicsim::api::c_api {

// Some forms have the same parameters on both architectures, but not the same meaning.
inline bool has_3510_forms() { return core().product.apis.has("asc_simd.3510"); }

}  // namespace aicsim::api::c_api
