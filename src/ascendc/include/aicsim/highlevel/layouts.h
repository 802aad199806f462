// The high-level calls that change a tensor's layout: Transpose and TransData.
#pragma once

#include <tuple>

#include "aicsim/core/config_value.h"
#include "aicsim/highlevel/tensor_configs.h"
#include "aicsim/vector/transpose.h"
#include "kernel_tiling/tensor_tiling.h"

namespace AscendC {

template <class T, class U>
struct TransDataParams {
  T srcLayout;
  U dstLayout;
};

}  // namespace AscendC

namespace aicsim::api::tensor_ops {

// The lengths of a layout's axes, as plain numbers.
struct VolumeShape {
  int rank = 0;
  int64_t axes[AscendC::K_MAX_DIM] = {};
};

template <class Layout>
AICSIM_API VolumeShape shape_in(const Layout& layout) {
  return std::apply(
      [](auto... axes) {
        return VolumeShape{sizeof...(axes), {static_cast<int64_t>(axes)...}};
      },
      layout.GetShape());
}

void transpose_axes(const LocalView& dst, const LocalView& src, const LocalView* shared,
                    AscendC::TransposeType type, const ConfusionTransposeTiling& tiling);
void change_format(const LocalView& dst, const LocalView& src, const LocalView* shared,
                   AscendC::TransDataConfig config, const VolumeShape& from, const VolumeShape& to);

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

// Each call comes with and without a sharedTmpBuffer. The variable arguments are that parameter and its
// comma. ConfusionTranspose is the name that earlier releases of Ascend C give Transpose.
// `Const` is empty for the manual's form, and const for a second overload that also takes temporaries.
#define AICSIM_TRANSPOSE_AXES(Name, Const, shared, ...)                                                   \
  template <class T>                                                                                      \
  AICSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
                       __VA_ARGS__ TransposeType transposeType, Const ConfusionTransposeTiling& tiling) { \
    aicsim::api::tensor_ops::transpose_axes(dst.view(), src.view(), shared, transposeType, tiling);       \
  }
#define AICSIM_LAYOUT_CALLS(shared, ...)                                                                \
  AICSIM_TRANSPOSE_AXES(Transpose, const, shared, __VA_ARGS__)                                          \
  AICSIM_TRANSPOSE_AXES(Transpose, , shared, __VA_ARGS__)                                               \
  AICSIM_TRANSPOSE_AXES(ConfusionTranspose, const, shared, __VA_ARGS__)                                 \
  AICSIM_TRANSPOSE_AXES(ConfusionTranspose, , shared, __VA_ARGS__)                                      \
  template <const TransDataConfig& config, class T, class U, class S>                                   \
  AICSIM_API void TransData(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,           \
                            __VA_ARGS__ const TransDataParams<U, S>& params) {                          \
    namespace ops = aicsim::api::tensor_ops;                                                            \
    ops::change_format(dstTensor.view(), srcTensor.view(), shared, aicsim::api::config_value<config>(), \
                       ops::shape_in(params.srcLayout), ops::shape_in(params.dstLayout));               \
  }
AICSIM_LAYOUT_CALLS(&sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_LAYOUT_CALLS(nullptr, )
#undef AICSIM_LAYOUT_CALLS
#undef AICSIM_TRANSPOSE_AXES

}  // namespace AscendC
