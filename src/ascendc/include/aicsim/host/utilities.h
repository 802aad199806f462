// The helpers that the toolkit's base library gives to operators' host code.
#pragma once

#include <cmath>

#include "aicsim/host/contexts.h"
#include "aicsim/host/lacking.h"
#include "aicsim/host/log.h"
#include "aicsim/toolkit/base_library.h"

namespace ge {

// Each returns true if the exact result does not fit in `result`.
template <class A, class B, class Result>
bool AddOverflow(A a, B b, Result& result) {
  return __builtin_add_overflow(a, b, &result);
}
template <class A, class B, class Result>
bool MulOverflow(A a, B b, Result& result) {
  return __builtin_mul_overflow(a, b, &result);
}

}  // namespace ge

namespace Ops::Base {

// Returns whether two numbers differ by at most their type's epsilon.
template <class T>
bool IsFloatEqual(T a, T b) {
  return a == b || std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

// The base library's manual gives each of these as one number, whatever the chip.
#define AICSIM_PLATFORM_CONSTANT(name, value) \
  template <class Context>                    \
  uint32_t name(Context* /*context*/) {       \
    return value;                             \
  }
AICSIM_PLATFORM_CONSTANT(GetUbBlockSize, 32)
AICSIM_PLATFORM_CONSTANT(GetVRegSize, 256)
AICSIM_PLATFORM_CONSTANT(GetCacheLineSize, 256)
AICSIM_PLATFORM_CONSTANT(GetSectorCacheLineSize, 128)
AICSIM_PLATFORM_CONSTANT(GetNddmaDcacheSize, 8192)
AICSIM_PLATFORM_CONSTANT(GetSimtMaxThreadNum, 2048)
AICSIM_PLATFORM_CONSTANT(GetSimtMaxDCacheSize, 128 * 1024)
#undef AICSIM_PLATFORM_CONSTANT

template <class Context>
uint32_t GetWorkspaceSize(Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
}
template <class Context>
uint32_t GetAivCoreNum(Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}
template <class Context>
uint32_t GetAicCoreNum(Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic();
}
template <class Context>
uint32_t GetUbSize(Context* context) {
  uint64_t size = 0;
  context->GetPlatformInfo()->GetLocalMemSize(fe::LocalMemType::UB, size);
  return size;
}
// Returns whether the chip's vector unit computes in registers, as the 950's does.
template <class Context>
bool IsRegbaseSocVersion(Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetVecRegLen() != 0;
}

const gert::Shape& EnsureNotScalar(const gert::Shape& shape);
bool IsUnknownRank(const gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);
void SetUnknownRank(gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);

// Broadcasts two shapes by NumPy's rules. Returns false if they do not agree.
bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result);
bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result);
// These give every output the broadcast shape of all the inputs, of the first two, or of the first `inputs`.
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs);
// Ends the run as unsupported, since we do not know where the vendor's version finds the axes to reduce.
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

// Gives the shape that is left by reducing `axes`, of which a negative one counts from the last. Each reduced
// axis stays with length 1 if `keeps` is true. Fails if an axis is out of range.
ge::graphStatus ReducedShape(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keeps,
                             gert::Shape& result);
template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                       gert::Shape* result) {
  return ReducedShape(*shape, {axes, axes + count}, true, *result);
}
template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                          gert::Shape* result) {
  return ReducedShape(*shape, {axes, axes + count}, false, *result);
}

// Reads the elements of an int32 or int64 input. The operator must declare that it depends on their values.
bool GetValuesOf(const gert::Tensor* tensor, gert::Shape& values);
template <class T>
void GetValueToShape(const gert::Tensor* tensor, gert::Shape& values) {
  values.SetScalar();
  for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) values.AppendDim(tensor->GetData<T>()[i]);
}
template <class Context>
bool GetConstIntToShape(Context* context, int64_t input, gert::Shape& values) {
  return GetValuesOf(context->GetInputTensor(input), values);
}
template <class Context, class T>
bool GetConstInt(Context* context, int64_t input, T& value) {
  gert::Shape values;
  if (!GetConstIntToShape(context, input, values) || values.IsScalar()) return false;
  value = static_cast<T>(values[0]);
  return true;
}

}  // namespace Ops::Base
