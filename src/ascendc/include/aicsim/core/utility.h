// Constants and compile-time helpers for kernels, and AscendC::Std, their subset of the standard library.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "aicsim/core/constraint.h"
#include "aicsim/memory/tensor_view.h"

namespace aicsim::api {

void require_scalar_math(const char* api, DType type);

}  // namespace aicsim::api

// Turns a tiling's bytes into a constant of type T, so that a kernel can be compiled for that one tiling.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
  struct {
    uint8_t at[sizeof(T)];
  } copy{};
  for (size_t i = 0; i < sizeof(T); ++i) copy.at[i] = bytes[i];
  return __builtin_bit_cast(T, copy);
}

namespace AscendC {

inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr int32_t DEFAULT_C0_SIZE = 32;
inline constexpr int32_t BLOCK_CUBE = 16;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;

// The divisions and alignments below give 0 for a divisor of 0.
template <class T, class U>
constexpr std::common_type_t<T, U, int> Ceil(T value, U divisor) {
  return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}
constexpr int32_t CeilDivision(int32_t num1, int32_t num2) {
  if (!__builtin_is_constant_evaluated() && (num1 < 0 || num2 < 0)) {
    aicsim::api::warn_of_constraint(
        "CeilDivision is given a negative number, but is defined only for positive ones",
        "handle negative values before the call");
  }
  return static_cast<int32_t>(Ceil(int64_t{num1}, num2));
}
constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) {
  return static_cast<uint32_t>(Ceil(uint64_t{value}, divisor));
}
constexpr uint32_t AlignUp(uint32_t value, uint32_t step) { return DivCeil(value, step) * step; }
template <class T, class U>
constexpr auto CeilAlign(T value, U step) {
  return Ceil(value, step) * step;
}

template <class T, class U>
using IsSameType = std::is_same<T, U>;
template <bool condition, class Then, class Else>
using Conditional = std::conditional<condition, Then, Else>;

template <class T, class... Allowed>
constexpr bool SupportType() {
  return (std::is_same_v<T, Allowed> || ...);
}

namespace Std {

template <class T, class U>
using IsSame = IsSameType<T, U>;

// clang-format off
using std::tuple, std::tuple_size, std::tuple_size_v, std::tuple_element, std::make_tuple, std::get, std::tie;
using std::integral_constant, std::bool_constant, std::true_type, std::false_type;
using std::integer_sequence, std::index_sequence, std::make_integer_sequence, std::make_index_sequence;
using std::declval, std::forward, std::move;
using std::is_array, std::is_array_v;
using std::is_base_of, std::is_base_of_v;
using std::is_const, std::is_const_v;
using std::is_convertible, std::is_convertible_v;
using std::is_integral, std::is_integral_v;
using std::is_pointer, std::is_pointer_v;
using std::is_reference, std::is_reference_v;
using std::is_same, std::is_same_v;
using std::is_void, std::is_void_v;
using std::add_const, std::add_const_t;
using std::add_cv, std::add_cv_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t;
using std::add_pointer, std::add_pointer_t;
using std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_volatile, std::add_volatile_t;
using std::conditional, std::conditional_t;
using std::enable_if, std::enable_if_t;
using std::remove_const, std::remove_const_t;
using std::remove_cv, std::remove_cv_t;
using std::remove_pointer, std::remove_pointer_t;
using std::remove_reference, std::remove_reference_t;
using std::remove_volatile, std::remove_volatile_t;
// clang-format on

template <class T>
using remove_cvref_t = std::remove_cv_t<std::remove_reference_t<T>>;
template <class T, T... values>
using IntegerSequence = std::integer_sequence<T, values...>;
template <class T, T count>
using MakeIntegerSequence = std::make_integer_sequence<T, count>;

// Unlike std::is_floating_point_v, this is also true of half and the other small floats.
template <class T>
inline constexpr bool is_floating_point_v = std::is_floating_point_v<T> ||
                                            aicsim::is_floating(aicsim::kDTypeOf<std::remove_cv_t<T>>);
template <class T>
struct is_floating_point : std::bool_constant<is_floating_point_v<T>> {};

template <class T, class U>
constexpr auto min(const T& src0, const U& src1) {
  return src1 < src0 ? src1 : src0;
}
template <class T, class U>
constexpr auto max(const T& src0, const U& src1) {
  return src0 < src1 ? src1 : src0;
}

// The lowest integer has no positive counterpart, so abs returns it unchanged.
template <class T>
T abs(const T src) {
  aicsim::api::require_scalar_math("Std::abs", aicsim::kDTypeOf<T>);
  if constexpr (std::is_integral_v<T>) {
    return src < 0 ? static_cast<T>(0 - static_cast<uint64_t>(src)) : src;
  } else {
    return static_cast<T>(__builtin_fabsf(static_cast<float>(src)));
  }
}

// An integer's root is truncated, which long double does exactly. A negative integer gives 0.
template <class T>
T sqrt(const T src) {
  aicsim::api::require_scalar_math("Std::sqrt", aicsim::kDTypeOf<T>);
  if constexpr (std::is_integral_v<T>) {
    return src < 0 ? 0 : static_cast<T>(__builtin_sqrtl(static_cast<long double>(src)));
  } else {
    return static_cast<T>(__builtin_sqrtf(static_cast<float>(src)));
  }
}

}  // namespace Std
}  // namespace AscendC

// The vendor's compiler gives kernels min and max without a namespace. These take a parameter pack, so that
// any overload from the program or the standard library is the better match.
template <class... T, class = std::enable_if_t<sizeof...(T) == 2>>
constexpr auto min(const T&... pair) {
  return AscendC::Std::min(pair...);
}
template <class... T, class = std::enable_if_t<sizeof...(T) == 2>>
constexpr auto max(const T&... pair) {
  return AscendC::Std::max(pair...);
}
