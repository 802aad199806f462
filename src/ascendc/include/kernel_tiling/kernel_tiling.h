// The tilings of the high-level calls, as kernels see them.
#pragma once

#include <cstdint>

#include "kernel_tiling/row_tiling.h"
#include "kernel_tiling/tensor_tiling.h"

// This lists the fields of TCubeTiling, all int32_t, for both the kernel's struct and the host's class. A
// base block is the part of A or B that one Mmad reads. Programs embed and load the bytes of tilings, so the
// fields must keep the vendor's order.
// clang-format off
#define AICSIM_CUBE_TILING_FIELDS(F)                                                                     \
  F(usedCoreNum)                                                                                         \
  F(M) F(N) F(Ka) F(Kb)                          /* the whole matrices, which give the row strides */    \
  F(singleCoreM) F(singleCoreN) F(singleCoreK)   /* one core's part */                                   \
  F(baseM) F(baseN) F(baseK)                     /* one Mmad */                                          \
  F(depthA1) F(depthB1)                          /* base blocks kept in L1, for one load or two */       \
  F(stepM) F(stepN)                              /* base blocks in one load, along M and N */            \
  F(isBias)                                                                                              \
  F(transLength)                                 /* bytes of UB that one operand passes through */       \
  F(iterateOrder)                                /* 0 walks C along M first, 1 along N */                \
  F(shareMode) F(shareL1Size) F(shareL0CSize) F(shareUbSize)                                             \
  F(batchM) F(batchN) F(singleBatchM) F(singleBatchN)                                                    \
  F(stepKa) F(stepKb) F(depthAL1CacheUB) F(depthBL1CacheUB)                                              \
  F(dbL0A) F(dbL0B) F(dbL0C)                     /* buffers: 1 or 2 */                                   \
  F(ALayoutInfoB) F(ALayoutInfoS) F(ALayoutInfoN) F(ALayoutInfoG) F(ALayoutInfoD)                        \
  F(BLayoutInfoB) F(BLayoutInfoS) F(BLayoutInfoN) F(BLayoutInfoG) F(BLayoutInfoD)                        \
  F(CLayoutInfoB) F(CLayoutInfoS1) F(CLayoutInfoN) F(CLayoutInfoG) F(CLayoutInfoS2)                      \
  F(BatchNum) F(mxTypePara)
// clang-format on

namespace AscendC::tiling {

struct TCubeTiling {
#define AICSIM_FIELD(name) int32_t name = 0;
  AICSIM_CUBE_TILING_FIELDS(AICSIM_FIELD)
#undef AICSIM_FIELD
};

}  // namespace AscendC::tiling

using AscendC::tiling::TCubeTiling;  // NOLINT(misc-unused-using-decls)
