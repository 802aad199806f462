// The header that kernels include for Matmul. It reads the macro ASCENDC_CUBE_ONLY, which a kernel defines
// first, so it cannot be part of kernel_operator.h or the precompiled header.
#pragma once

#include "aicsim/matmul/matmul.h"
#include "kernel_operator.h"

namespace matmul = AscendC;  // NOLINT(misc-unused-alias-decls)

// In a mix kernel the cube core stays here to serve its vector cores, and then leaves the function.
#define REGIST_MATMUL_OBJ(tpipe, workspace, ...)                                                  \
  ::aicsim::api::mm::Registration aicsim_matmul_registration(tpipe, workspace, AICSIM_CUBE_ONLY); \
  if (!aicsim_matmul_registration.add(__VA_ARGS__)) return

#ifdef ASCENDC_CUBE_ONLY
#define AICSIM_CUBE_ONLY true
#else
#define AICSIM_CUBE_ONLY false
#endif
