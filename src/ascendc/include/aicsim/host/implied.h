// Names that an operator's host code uses without including a header for them, because the vendor's headers
// bring them in. A source whose own names clash with these is compiled again without this header.
#pragma once

#include <climits>
#include <cstdint>

#include "aicsim/host/exports.h"
#include "numeric/numbers.h"

using half = aicsim::Half;

// An operator that does not include <climits> may declare its own INT_MAX, which a macro would break.
#undef INT_MAX
inline constexpr int INT_MAX = __INT_MAX__;

namespace ge {

using Status = uint32_t;
inline constexpr Status SUCCESS = 0;
inline constexpr Status FAILED = 0xFFFFFFFF;

}  // namespace ge

namespace aicsim::api::host_constants {

inline constexpr uint32_t BLOCK_CUBE = 16;
inline constexpr uint32_t ONE_BLK_SIZE = 32;

}  // namespace aicsim::api::host_constants

// The kernel headers declare these names in AscendC with other types. A using-directive does not clash with
// those declarations, so a source may include the kernel headers too.
namespace AscendC {
using namespace aicsim::api::host_constants;
}  // namespace AscendC
