// The element types that the vendor's compiler has built in.
#pragma once

#include "aicsim/memory/tensor_view.h"
#include "numeric/numbers.h"

using half = aicsim::Half;
using bfloat16_t = aicsim::BFloat16;
using fp8_e4m3fn_t = aicsim::Float8E4M3;
using fp8_e5m2_t = aicsim::Float8E5M2;
using hifloat8_t = aicsim::HiFloat8;
using fp8_e8m0_t = aicsim::Float8E8M0;
using fp4x2_e2m1_t = aicsim::Float4E2M1;
using fp4x2_e1m2_t = aicsim::Float4E1M2;
using int4b_t = aicsim::Int4;

// Libraries such as CATLASS give these types to 8-bit floats in L0A and L0B, to make Mmad apply MX scales.
struct mx_fp8_e4m3_t : fp8_e4m3fn_t {};
struct mx_fp8_e5m2_t : fp8_e5m2_t {};
template <>
inline constexpr aicsim::DType aicsim::kDTypeOf<mx_fp8_e4m3_t> = aicsim::DType::Float8E4M3;
template <>
inline constexpr aicsim::DType aicsim::kDTypeOf<mx_fp8_e5m2_t> = aicsim::DType::Float8E5M2;

// A type that aicsim lacks. Templates that serve several products compare their types with it, so it has a
// name and a size. Converting a value of it, or using a tensor of it, ends the run as unsupported.
#define AICSIM_LACKED_TYPE(Name, width)                                                           \
  struct Name {                                                                                   \
    Name() = default;                                                                             \
    AICSIM_API explicit Name(float /*value*/) { aicsim::api::refuse_lacked("the type " #Name); }  \
    AICSIM_API explicit operator float() const { aicsim::api::refuse_lacked("the type " #Name); } \
    uint8_t bits;                                                                                 \
  };                                                                                              \
  template <>                                                                                     \
  inline constexpr const char* aicsim::api::kLackedType<Name> = "the type " #Name;                \
  template <>                                                                                     \
  inline constexpr int64_t aicsim::api::kElementBits<Name> = width;
AICSIM_LACKED_TYPE(int4x2_t, 4)
AICSIM_LACKED_TYPE(int2b_t, 2)
AICSIM_LACKED_TYPE(uint1b_t, 1)
#undef AICSIM_LACKED_TYPE

namespace AscendC {

// A complex number is a struct like any other: kernels can copy tensors of them, but no call computes on one.
template <class T>
struct Complex {
  Complex() = default;
  AICSIM_API constexpr Complex(T real_part, T imaginary_part = T(0))
      : real(real_part), imag(imaginary_part) {}
  T real;
  T imag;
};

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

using float16_t = half;
using float32_t = float;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;

// Kernels also write these types with the namespace, as in AscendC::half.
namespace AscendC {
using ::bfloat16_t, ::half, ::float16_t, ::float32_t;
using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::mx_fp8_e4m3_t, ::mx_fp8_e5m2_t;
using ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t, ::hifloat8_t;
using ::int4b_t, ::int4x2_t, ::int2b_t, ::uint1b_t;
}  // namespace AscendC
