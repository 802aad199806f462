// The high-level calls that fill and reshape: Fill, Pad, UnPad and Broadcast.
#pragma once

#include "aicsim/memory/global_tensor.h"
#include "aicsim/memory/local_tensor.h"
#include "kernel_tiling/kernel_tiling.h"
#include "numeric/convert.h"

namespace AscendC {

// leftPad and rightPad count columns.
struct PadParams {
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
  int32_t padValue = 0;

  PadParams() = default;
  AICSIM_API constexpr PadParams(uint16_t left, uint16_t right, int32_t value)
      : leftPad(left), rightPad(right), padValue(value) {}
};

struct UnPadParams {
  uint16_t leftPad = 0;  // The vendor's manual gives leftPad no effect.
  uint16_t rightPad = 0;

  UnPadParams() = default;
  AICSIM_API constexpr UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
};

struct BroadcastTiling {
  uint32_t rank = 0;
};

}  // namespace AscendC

namespace aicsim::api {

void fill_global(const GlobalView& dst, uint64_t count, uint64_t value_bits);

// `shared` is the sharedTmpBuffer. If it is null, these take scratch from the UB above the kernel's buffers.
void pad(const LocalView& dst, const LocalView& src, const AscendC::PadParams& params,
         const LocalView* shared, const PadTiling& tiling);
void unpad(const LocalView& dst, const LocalView& src, const AscendC::UnPadParams& params,
           const LocalView* shared, const UnPadTiling& tiling);
void broadcast(const LocalView& dst, const LocalView& src, int dims, int axis, const uint32_t* dst_shape,
               const uint32_t* src_shape, const LocalView* shared);
void broadcast_axes(const LocalView& dst, const LocalView& src, int64_t rank, const uint32_t* dst_shape,
                    const uint32_t* src_shape);
AscendC::BroadcastTiling broadcast_tiling(int64_t rank, bool pads_rows);
void check_constant_rank(int64_t constant, int64_t rank);

}  // namespace aicsim::api

namespace AscendC {

// In the macros below, `Const` is empty for the manual's form, and const for a second overload that also
// takes temporaries. `...` is the parameter sharedTmpBuffer and its comma, or nothing.

#define AICSIM_FILL(Name, Const)                                                               \
  template <class T>                                                                           \
  AICSIM_API void Name(Const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, const T value) { \
    aicsim::api::fill_global(gmWorkspaceAddr.view(), size, aicsim::raw_bits(value));           \
  }
AICSIM_FILL(Fill, const)
AICSIM_FILL(Fill, )
AICSIM_FILL(InitGlobalMemory, const)  // Earlier releases of Ascend C use this name.
AICSIM_FILL(InitGlobalMemory, )
#undef AICSIM_FILL

#define AICSIM_PAD(Const, shared, ...)                                                   \
  template <class T>                                                                     \
  AICSIM_API void Pad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,  \
                      Const PadParams& padParams, __VA_ARGS__ Const PadTiling& tiling) { \
    aicsim::api::pad(dstTensor.view(), srcTensor.view(), padParams, shared, tiling);     \
  }
AICSIM_PAD(const, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_PAD(, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_PAD(const, nullptr, )
AICSIM_PAD(, nullptr, )
#undef AICSIM_PAD

#define AICSIM_UNPAD(Const, shared, ...)                                                         \
  template <class T>                                                                             \
  AICSIM_API void UnPad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,        \
                        Const UnPadParams& unPadParams, __VA_ARGS__ Const UnPadTiling& tiling) { \
    aicsim::api::unpad(dstTensor.view(), srcTensor.view(), unPadParams, shared, tiling);         \
  }
AICSIM_UNPAD(const, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_UNPAD(, &sharedTmpBuffer.view(), LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_UNPAD(const, nullptr, )
AICSIM_UNPAD(, nullptr, )
#undef AICSIM_UNPAD

#define AICSIM_BROADCAST_IN_BUFFER(Name, Const)                                             \
  template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                 \
  AICSIM_API void Name(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,      \
                       const uint32_t* dstShape, const uint32_t* srcShape,                  \
                       Const LocalTensor<uint8_t>& sharedTmpBuffer) {                       \
    aicsim::api::broadcast(dstLocal.view(), srcLocal.view(), dim, axis, dstShape, srcShape, \
                           &sharedTmpBuffer.view());                                        \
  }
#define AICSIM_BROADCAST(Name)                                                                        \
  AICSIM_BROADCAST_IN_BUFFER(Name, const)                                                             \
  AICSIM_BROADCAST_IN_BUFFER(Name, )                                                                  \
  template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                           \
  AICSIM_API void Name(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,                \
                       const uint32_t* dstShape, const uint32_t* srcShape) {                          \
    aicsim::api::broadcast(dstLocal.view(), srcLocal.view(), dim, axis, dstShape, srcShape, nullptr); \
  }
AICSIM_BROADCAST(Broadcast)
AICSIM_BROADCAST(BroadCast)  // Earlier releases of Ascend C use this name.
#undef AICSIM_BROADCAST
#undef AICSIM_BROADCAST_IN_BUFFER

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
AICSIM_API void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* /*dstShape*/,
                                       const uint32_t* /*srcShape*/, bool srcInnerPad,
                                       BroadcastTiling& tiling) {
  if (constRank > 0) aicsim::api::check_constant_rank(constRank, rank);
  tiling = aicsim::api::broadcast_tiling(rank, srcInnerPad);
}

// `Tiling` is BroadcastTiling, const or not.
template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false, class Tiling>
AICSIM_API void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,
                          const uint32_t* srcShape, Tiling* tiling) {
  if (constRank > 0) aicsim::api::check_constant_rank(constRank, tiling->rank);
  aicsim::api::broadcast_axes(dst.view(), src.view(), tiling->rank, dstShape, srcShape);
}

}  // namespace AscendC
