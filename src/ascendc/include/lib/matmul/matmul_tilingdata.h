// The host's form of TCubeTiling. It has the same bytes as the struct that a kernel reads.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(TCubeTiling)
#define AICSIM_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
AICSIM_CUBE_TILING_FIELDS(AICSIM_FIELD)
#undef AICSIM_FIELD
END_TILING_DATA_DEF;

}  // namespace optiling
