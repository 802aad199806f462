// Helpers and older names that the vendor's toolkit has and its manual omits. Each has the meaning that its
// callers in shipped kernels rely on.
#pragma once

// Kernels rely on the toolkit's headers for FLT_MAX, INT_MAX and the like.
#include <cfloat>
#include <climits>

#include "aicsim/copy/nd_copy.h"
#include "aicsim/core/system.h"
#include "aicsim/core/utility.h"
#include "aicsim/cube/fixpipe.h"
#include "aicsim/cube/load_data.h"
#include "aicsim/cube/mmad.h"
#include "aicsim/highlevel/softmax.h"

namespace aicsim::api {

// A parameter of this type is a worse match than any number, so a kernel's own function of the same name is
// always the one called.
struct AnyInteger {
  template <class T, class = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
  AICSIM_API constexpr AnyInteger(T value) : value_(static_cast<int64_t>(value)) {}

  [[nodiscard]] AICSIM_API constexpr int64_t get() const { return value_; }

 private:
  int64_t value_;
};

}  // namespace aicsim::api

namespace AscendC {

template <class T = int64_t>
constexpr T CeilDiv(aicsim::api::AnyInteger dividend, aicsim::api::AnyInteger divisor) {
  return static_cast<T>(Ceil(dividend.get(), divisor.get()));
}
constexpr uint32_t ConstCeil(uint32_t value, uint32_t divisor) { return DivCeil(value, divisor); }

template <class T>
struct SizeOfBits {
  static constexpr uint32_t value = aicsim::api::kElementBits<std::remove_cv_t<T>>;
};

// Returns the elements in one row of a fractal, which has 32 bytes.
template <class T>
constexpr int32_t AuxGetC0Size() {
  return 8 * DEFAULT_C0_SIZE / SizeOfBits<T>::value;
}

namespace Std {

template <class...>
inline constexpr bool always_false_v = false;
template <class T, class... Choices>
inline constexpr bool is_one_of_v = SupportType<T, Choices...>();

}  // namespace Std

using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <class T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;
inline constexpr MultiCopyConfig kDefaultMultiCopyConfig;

AICSIM_API constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(
    uint32_t srcM, uint32_t srcK, uint32_t dataTypeSize1, uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
    bool isUpdate = false, bool isBasicBlock = false) {
  return SoftMaxFlashV2TilingFunc({srcM, srcK, srcM, srcK}, dataTypeSize1, dataTypeSize2, localWorkSpaceSize,
                                  isUpdate, isBasicBlock);
}

template <class... Arguments>
AICSIM_API void MmadImpl(const Arguments&... arguments) {
  Mmad(arguments...);
}
template <class... Arguments>
AICSIM_API void LoadDataImpl(const Arguments&... arguments) {
  LoadData(arguments...);
}

template <class T>
AICSIM_API void SetFixPipeConfigImpl(const LocalTensor<T>& quantPre) {
  SetFixPipeConfig(quantPre);
}

// Returns a number's bits.
template <class T>
AICSIM_API uint64_t GetScalarBitcodeValue(T value) {
  return aicsim::raw_bits(value);
}

AICSIM_API inline void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkspace(workspace); }

// Tells the vendor's bounds checker of a range that is no argument of the kernel. aicsim needs no such hint.
template <class T>
AICSIM_API void OOMCheckAddrRange(T* /*start*/, uint64_t /*bytes*/) {}

// Kernels name these two in using-declarations, but none shows what a call does.
template <class... Arguments>
AICSIM_API void InitDump(Arguments... /*arguments*/) {
  aicsim::api::refuse_lacked("InitDump");
}
template <class... Arguments>
AICSIM_API void ReduceLastND(Arguments... /*arguments*/) {
  aicsim::api::refuse_lacked("ReduceLastND");
}

}  // namespace AscendC

// Only the vendor's CPU debugger logs.
#ifndef KERNEL_LOG
#define KERNEL_LOG(...) static_cast<void>(0)
#endif
