// Scalar calls: counting bits, converting one value, and accesses to GM that bypass the data cache. A name
// that starts with Scalar or To is an older name of the call above it.
#pragma once

#include <type_traits>

#include "aicsim/core/types.h"
#include "aicsim/memory/global_tensor.h"
#include "aicsim/vector/cast.h"

namespace aicsim::api {

int64_t count_ones(uint64_t bits);
int64_t lowest_one(uint64_t bits);
uint64_t cast_scalar(DType to, DType from, uint64_t bits, AscendC::RoundMode mode);
void idle(int cycles);
void preload_data_cache();

// clang-format off
enum class ElementCall : uint8_t {
  Read, Write, Add, Max, Min, Exchange, CompareAndSwap, And, Or, Xor, Increment, Decrement
};
// clang-format on

// Reads or changes one element of GM, bypassing the data cache. Returns the bits that it held before.
uint64_t call_on_element(ElementCall call, const void* element, DType type, uint64_t value,
                         uint64_t expected);

// Makes a T of the low bits of `bits`. This relies on the host being little-endian.
template <class T>
AICSIM_API T from_raw_bits(uint64_t bits) {
  T value{};
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

template <class T>
AICSIM_API T call_on(ElementCall call, const T* element, T value = {}, T expected = {}) {
  return from_raw_bits<T>(call_on_element(call, element, kDTypeOf<T>, raw_bits(value), raw_bits(expected)));
}

}  // namespace aicsim::api

namespace AscendC {

template <int countValue>
AICSIM_API int64_t GetBitCount(uint64_t valueIn) {
  static_assert(countValue == 0 || countValue == 1, "a bit is 0 or 1");
  return aicsim::api::count_ones(countValue == 1 ? valueIn : ~valueIn);
}
template <int countValue>
AICSIM_API int64_t ScalarGetCountOfValue(uint64_t valueIn) {
  return GetBitCount<countValue>(valueIn);
}

template <int countValue>
AICSIM_API int64_t GetSFFValue(uint64_t valueIn) {
  static_assert(countValue == 0 || countValue == 1, "a bit is 0 or 1");
  return aicsim::api::lowest_one(countValue == 1 ? valueIn : ~valueIn);
}
template <int countValue>
AICSIM_API int64_t ScalarGetSFFValue(uint64_t valueIn) {
  return GetSFFValue<countValue>(valueIn);
}

int64_t CountLeadingZero(uint64_t valueIn);
AICSIM_API inline int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }

int64_t CountBitsCntSameAsSignBit(int64_t valueIn);

template <class T, class U, RoundMode roundMode>
AICSIM_API U Cast(T valueIn) {
  return aicsim::api::from_raw_bits<U>(aicsim::api::cast_scalar(aicsim::kDTypeOf<U>, aicsim::kDTypeOf<T>,
                                                                aicsim::raw_bits(valueIn), roundMode));
}
template <class T, class U, RoundMode roundMode>
AICSIM_API U ScalarCast(T valueIn) {
  return Cast<T, U, roundMode>(valueIn);
}

AICSIM_API inline bfloat16_t Cast(const float& fVal) {
  return Cast<float, bfloat16_t, RoundMode::CAST_NONE>(fVal);
}
AICSIM_API inline bfloat16_t ToBfloat16(const float& fVal) { return Cast(fVal); }

template <class T, class U = float, class = std::enable_if_t<std::is_class_v<T>>>
AICSIM_API U Cast(T bVal) {
  return Cast<T, U, RoundMode::CAST_NONE>(bVal);
}
AICSIM_API inline float Cast(const bfloat16_t& bVal) {
  return Cast<bfloat16_t, float, RoundMode::CAST_NONE>(bVal);
}
template <class T>
AICSIM_API float ToFloat(const T& bVal) {
  return Cast<T, float, RoundMode::CAST_NONE>(bVal);
}

template <int count = 1>
AICSIM_API void Nop() {
  aicsim::api::idle(count);
}

template <class T>
AICSIM_API T ReadGmByPassDCache(T* addr) {
  return aicsim::api::call_on(aicsim::api::ElementCall::Read, addr);
}

template <class T>
AICSIM_API void WriteGmByPassDCache(T* addr, T value) {
  aicsim::api::call_on(aicsim::api::ElementCall::Write, addr, value);
}

#define AICSIM_SCALAR_ATOMIC(Name, call)                                         \
  template <class T>                                                             \
  AICSIM_API T Name(T* address, T value) {                                       \
    return aicsim::api::call_on(aicsim::api::ElementCall::call, address, value); \
  }
AICSIM_SCALAR_ATOMIC(AtomicAdd, Add)
AICSIM_SCALAR_ATOMIC(AtomicMax, Max)
AICSIM_SCALAR_ATOMIC(AtomicMin, Min)
AICSIM_SCALAR_ATOMIC(AtomicExch, Exchange)
#undef AICSIM_SCALAR_ATOMIC

template <class T>
AICSIM_API T AtomicCas(T* address, T value1, T value2) {
  return aicsim::api::call_on(aicsim::api::ElementCall::CompareAndSwap, address, value2, value1);
}

template <class T>
AICSIM_API void DataCachePreload(const GlobalTensor<uint64_t>& /*src*/, T /*cacheOffset*/) {
  aicsim::api::preload_data_cache();
}

void ICachePreLoad(int64_t preFetchLen);
int64_t GetICachePreloadStatus();

}  // namespace AscendC
