// CumSum, which computes running sums along either axis of a matrix.
#pragma once

#include "aicsim/core/config_value.h"
#include "aicsim/highlevel/math_configs.h"
#include "aicsim/memory/local_tensor.h"

namespace AscendC {

// The matrix has `outter` rows of `inner` elements.
struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

}  // namespace AscendC

namespace aicsim::api::library {

void cumulative_sum(const LocalView& dst, const LocalView& last_row, const LocalView& src,
                    const LocalView* shared, const AscendC::CumSumInfo& shape,
                    const AscendC::CumSumConfig& config);

}  // namespace aicsim::api::library

namespace AscendC {

// CumSum comes with and without a sharedTmpBuffer. `...` is that parameter and its comma, or nothing.
// `Const` is empty for the manual's form, and const for a second overload that also takes temporaries.
#define AICSIM_CUM_SUM(Const, shared, ...)                                                           \
  template <class T, const CumSumConfig& config = defaultCumSumConfig>                               \
  AICSIM_API void CumSum(Const LocalTensor<T>& dst, Const LocalTensor<T>& lastRow,                   \
                         const LocalTensor<T>& src, __VA_ARGS__ const CumSumInfo& cumSumInfo) {      \
    aicsim::api::library::cumulative_sum(dst.view(), lastRow.view(), src.view(), shared, cumSumInfo, \
                                         aicsim::api::config_value<config>());                       \
  }
AICSIM_CUM_SUM(const, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_CUM_SUM(, &sharedTmpBuffer.view(), LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_CUM_SUM(const, nullptr, )
AICSIM_CUM_SUM(, nullptr, )
#undef AICSIM_CUM_SUM

}  // namespace AscendC
