// The operators + - * / & and | on LocalTensors. `dst = src0 + src1` is an Add over the whole of `dst`.
#pragma once

#include "aicsim/vector/lanewise_call.h"

namespace aicsim::api {

// The value of `src0 + src1`. The call is made when this is assigned to a tensor.
template <class T>
struct PendingCall {
  const char* api;
  LaneSource src0;
  LaneSource src1;

  AICSIM_API void assign_to(const AscendC::LocalTensor<T>& dst) const {
    lanewise(api, dst.view(), src0, src1, counted_layout(dst.GetSize()), LaneOption::WholeTensor);
  }
};

}  // namespace aicsim::api

namespace AscendC {

#define AICSIM_OPERATOR(symbol, Name)                                                  \
  template <class T>                                                                   \
  AICSIM_API aicsim::api::PendingCall<T> operator symbol(const LocalTensor<T>& src0,   \
                                                         const LocalTensor<T>& src1) { \
    return {#Name, src0, src1};                                                        \
  }
AICSIM_OPERATOR(+, Add)
AICSIM_OPERATOR(-, Sub)
AICSIM_OPERATOR(*, Mul)
AICSIM_OPERATOR(/, Div)
AICSIM_OPERATOR(&, And)
AICSIM_OPERATOR(|, Or)
#undef AICSIM_OPERATOR

}  // namespace AscendC
