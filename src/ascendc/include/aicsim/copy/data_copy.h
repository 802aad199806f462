// DMA: DataCopy, DataCopyPad and the atomic modes of stores to GM.
#pragma once

#include "aicsim/memory/global_tensor.h"
#include "aicsim/memory/local_tensor.h"
#include "numeric/convert.h"

namespace AscendC {

// A copy of blockCount bursts. DataCopy counts the length and the gaps in 32-byte blocks. DataCopyPad
// uses bytes for the length and for the gap on the GM side. The vendor's manual has two names for each gap.
struct DataCopyParams {
  constexpr DataCopyParams() = default;
  constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap) {}

  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  union {
    uint16_t srcStride = 0;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride = 0;
    uint16_t dstGap;
  };
};

// The bursts of a DataCopyPad. The length and the gap in GM are in bytes, and the gap in UB is in 32-byte
// blocks. The gaps' range differs by product, so they are int64_t here and DataCopyPad checks the range.
struct DataCopyExtParams {
  constexpr DataCopyExtParams() = default;
  constexpr DataCopyExtParams(uint16_t count, uint32_t length, int64_t src_gap, int64_t dst_gap,
                              uint32_t reserved)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  int64_t srcStride = 0;
  int64_t dstStride = 0;
  uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() = default;
  constexpr DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;  // Both paddings count elements.
  uint8_t rightPadding = 0;
  T paddingValue{};
};

// The padding of a DataCopyPad with no element type: paddingValue holds the bits of an element.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class PaddingMode : uint8_t { Normal, Compact };

enum class AtomicDtype : uint8_t {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum class AtomicOp : uint8_t { ATOMIC_SUM };

}  // namespace AscendC

namespace aicsim::api {

// A LocalTensor or a GlobalTensor. Exactly one of the two pointers is set.
struct CopyOperand {
  AICSIM_API CopyOperand(const LocalView& view) : local(&view) {}
  AICSIM_API CopyOperand(const GlobalView& view) : global(&view) {}

  const LocalView* local = nullptr;
  const GlobalView* global = nullptr;
};

void data_copy(CopyOperand dst, CopyOperand src, uint32_t count);
void data_copy(CopyOperand dst, CopyOperand src, const AscendC::DataCopyParams& params);

void data_copy_pad(const LocalView& dst, const GlobalView& src, const AscendC::DataCopyExtParams& params,
                   const AscendC::DataCopyPadParams& pad, AscendC::PaddingMode mode);
void data_copy_pad(const GlobalView& dst, const LocalView& src, const AscendC::DataCopyExtParams& params,
                   AscendC::PaddingMode mode);
void set_pad_value(DType type, uint64_t bits);

void set_atomic_add(DType type);
void set_atomic_max(DType type);
void set_atomic_min(DType type);
void set_atomic_type(DType type);
void set_store_atomic(AscendC::AtomicDtype type);

AICSIM_API constexpr AscendC::DataCopyExtParams widened(const AscendC::DataCopyParams& params) {
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride, 0};
}

}  // namespace aicsim::api

namespace AscendC {

#define AICSIM_DATA_COPY(Dst, Src)                                                                     \
  template <class T>                                                                                   \
  AICSIM_API void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count) {                     \
    aicsim::api::data_copy(dst.view(), src.view(), count);                                             \
  }                                                                                                    \
  template <class T>                                                                                   \
  AICSIM_API void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& repeatParams) { \
    aicsim::api::data_copy(dst.view(), src.view(), repeatParams);                                      \
  }
AICSIM_DATA_COPY(LocalTensor, GlobalTensor)
AICSIM_DATA_COPY(GlobalTensor, LocalTensor)
AICSIM_DATA_COPY(LocalTensor, LocalTensor)
#undef AICSIM_DATA_COPY

template <class T, PaddingMode mode = PaddingMode::Normal>
AICSIM_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                            const DataCopyExtParams& dataCopyParams,
                            const DataCopyPadExtParams<PrimT<T>>& padParams) {
  const DataCopyPadParams pad(padParams.isPad, padParams.leftPadding, padParams.rightPadding,
                              aicsim::raw_bits(padParams.paddingValue));
  aicsim::api::data_copy_pad(dst.view(), src.view(), dataCopyParams, pad, mode);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
AICSIM_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                            const DataCopyParams& dataCopyParams, const DataCopyPadParams& padParams) {
  aicsim::api::data_copy_pad(dst.view(), src.view(), aicsim::api::widened(dataCopyParams), padParams, mode);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
AICSIM_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                            const DataCopyExtParams& dataCopyParams) {
  aicsim::api::data_copy_pad(dst.view(), src.view(), dataCopyParams, mode);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
AICSIM_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                            const DataCopyParams& dataCopyParams) {
  aicsim::api::data_copy_pad(dst.view(), src.view(), aicsim::api::widened(dataCopyParams), mode);
}

template <class T, TPosition pos = TPosition::MAX>
AICSIM_API void SetPadValue(T paddingValue) {
  aicsim::api::set_pad_value(aicsim::kDTypeOf<T>, aicsim::raw_bits(paddingValue));
}

#define AICSIM_SET_ATOMIC(Name, body)       \
  template <class T>                        \
  AICSIM_API void Name() {                  \
    aicsim::api::body(aicsim::kDTypeOf<T>); \
  }
AICSIM_SET_ATOMIC(SetAtomicAdd, set_atomic_add)
AICSIM_SET_ATOMIC(SetAtomicMax, set_atomic_max)
AICSIM_SET_ATOMIC(SetAtomicMin, set_atomic_min)
AICSIM_SET_ATOMIC(SetAtomicType, set_atomic_type)
#undef AICSIM_SET_ATOMIC
void DisableDmaAtomic();
AICSIM_API inline void SetAtomicNone() { DisableDmaAtomic(); }

template <AtomicDtype type, AtomicOp op>
AICSIM_API void SetStoreAtomicConfig() {
  aicsim::api::set_store_atomic(type);
}
void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp);

}  // namespace AscendC
