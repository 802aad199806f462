// Calls of the vendor's toolkit that take pointers, such as DuplicateImpl. Each forwards to the matching call
// in the vendor's manual, such as Duplicate, which takes tensors.
#pragma once

#include "aicsim/copy/data_copy.h"
#include "aicsim/vector/duplicate.h"
#include "aicsim/vector/transpose.h"

namespace aicsim::api {

// Returns the bytes from an on-chip pointer, whose low 32 bits are its offset, to the end of the static array
// that it points into. Outside such an array only the end of the memory bounds an access.
LocalView view_at(AscendC::TPosition position, const volatile void* pointer);

template <class T>
AICSIM_API AscendC::LocalTensor<T> ub_tensor_at(const T* pointer) {
  return AscendC::LocalTensor<T>(view_at(AscendC::TPosition::VECCALC, pointer));
}

template <class T>
AICSIM_API AscendC::GlobalTensor<T> gm_tensor_at(const T* pointer) {
  GlobalView view;
  view.pointer = const_cast<T*>(pointer);
  return AscendC::GlobalTensor<T>(view);
}

}  // namespace aicsim::api

namespace AscendC {

template <class T>
AICSIM_API void TransDataTo5HDImpl(T* const dstList[NCHW_CONV_ADDR_LIST_SIZE],
                                   T* const srcList[NCHW_CONV_ADDR_LIST_SIZE],
                                   const TransDataTo5HDParams& params) {
  uint64_t dst[NCHW_CONV_ADDR_LIST_SIZE];
  uint64_t src[NCHW_CONV_ADDR_LIST_SIZE];
  for (int row = 0; row < NCHW_CONV_ADDR_LIST_SIZE; ++row) {
    dst[row] = reinterpret_cast<uintptr_t>(dstList[row]);
    src[row] = reinterpret_cast<uintptr_t>(srcList[row]);
  }
  TransDataTo5HD<T>(dst, src, params);
}

template <class T>
AICSIM_API void DuplicateImpl(T* dst, aicsim::api::ElementOf<T> scalar, int32_t count) {
  Duplicate<T>(aicsim::api::ub_tensor_at(dst), scalar, count);
}

template <class T>
AICSIM_API void DataCopyGM2UBImpl(T* dst, const T* src, const DataCopyParams& params) {
  DataCopy(aicsim::api::ub_tensor_at(dst), aicsim::api::gm_tensor_at(src), params);
}
template <class T>
AICSIM_API void DataCopyUB2GMImpl(T* dst, const T* src, const DataCopyParams& params) {
  DataCopy(aicsim::api::gm_tensor_at(dst), aicsim::api::ub_tensor_at(src), params);
}
template <class T>
AICSIM_API void DataCopyUB2UBImpl(T* dst, const T* src, const DataCopyParams& params) {
  DataCopy(aicsim::api::ub_tensor_at(dst), aicsim::api::ub_tensor_at(src), params);
}

template <class T>
AICSIM_API void DataCopyPadGm2UBImpl(T* dst, const T* src, const DataCopyExtParams& params,
                                     const DataCopyPadExtParams<T>& pad) {
  DataCopyPad(aicsim::api::ub_tensor_at(dst), aicsim::api::gm_tensor_at(src), params, pad);
}
template <class T>
AICSIM_API void DataCopyPadUB2GMImpl(T* dst, const T* src, const DataCopyExtParams& params) {
  DataCopyPad(aicsim::api::gm_tensor_at(dst), aicsim::api::ub_tensor_at(src), params);
}

}  // namespace AscendC
