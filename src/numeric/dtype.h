// Element types. Compiled kernels (plugins) hold these numbers, so a type is only ever added at the end.
// Kernels include this header, so it stays within C++17.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace aicsim {

enum class DType : uint8_t {
  None,  // Any type that the hardware can only copy, such as a struct.
  Bool,
  Int4,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Float8E4M3,
  Float8E5M2,
  HiFloat8,
  Half,
  BFloat16,
  Float,
  Double,
  Float4E2M1,
  Float4E1M2,
  Float8E8M0,  // The scale of an MX format: a power of two, with no sign and no zero.
};
inline constexpr int kDTypeCount = static_cast<int>(DType::Float8E8M0) + 1;

constexpr uint32_t bits_of(DType type) {
  switch (type) {
    case DType::None: return 0;
    case DType::Int4:
    case DType::Float4E2M1:
    case DType::Float4E1M2: return 4;
    case DType::Bool:
    case DType::Int8:
    case DType::UInt8:
    case DType::Float8E4M3:
    case DType::Float8E5M2:
    case DType::Float8E8M0:
    case DType::HiFloat8: return 8;
    case DType::Int16:
    case DType::UInt16:
    case DType::Half:
    case DType::BFloat16: return 16;
    case DType::Int32:
    case DType::UInt32:
    case DType::Float: return 32;
    case DType::Int64:
    case DType::UInt64:
    case DType::Double: return 64;
  }
  return 0;
}
constexpr uint32_t bytes_of(DType type) { return (bits_of(type) + 7) / 8; }
constexpr bool is_floating(DType type) { return type >= DType::Float8E4M3; }
constexpr bool is_float4(DType type) { return type == DType::Float4E2M1 || type == DType::Float4E1M2; }
// In a tensor, two elements of such a type share a byte, and the first is in its low half.
constexpr bool is_4_bit(DType type) { return type == DType::Int4 || is_float4(type); }

// The Ascend C spelling, such as "half" or "int32_t".
std::string_view name_of(DType type);

// Takes the Ascend C, NumPy and short spellings ("half", "float16", "fp16") in any letter case.
std::optional<DType> parse_dtype(std::string_view name);

// The element type of a C++ type. Each small number type, such as half, adds a specialisation.
template <class T>
inline constexpr DType kDTypeOf = DType::None;
template <class T>
inline constexpr DType kDTypeOf<const T> = kDTypeOf<T>;
// clang-format off
template <> inline constexpr DType kDTypeOf<bool> = DType::Bool;
template <> inline constexpr DType kDTypeOf<char> = DType::Int8;
template <> inline constexpr DType kDTypeOf<signed char> = DType::Int8;
template <> inline constexpr DType kDTypeOf<unsigned char> = DType::UInt8;
template <> inline constexpr DType kDTypeOf<short> = DType::Int16;
template <> inline constexpr DType kDTypeOf<unsigned short> = DType::UInt16;
template <> inline constexpr DType kDTypeOf<int> = DType::Int32;
template <> inline constexpr DType kDTypeOf<unsigned> = DType::UInt32;
template <> inline constexpr DType kDTypeOf<long> = DType::Int64;
template <> inline constexpr DType kDTypeOf<unsigned long> = DType::UInt64;
template <> inline constexpr DType kDTypeOf<long long> = DType::Int64;
template <> inline constexpr DType kDTypeOf<unsigned long long> = DType::UInt64;
template <> inline constexpr DType kDTypeOf<float> = DType::Float;
template <> inline constexpr DType kDTypeOf<double> = DType::Double;
// clang-format on

}  // namespace aicsim
