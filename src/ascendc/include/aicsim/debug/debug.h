// Printing and assertions. printf and assert have one name for host and kernel code, so which of the two is
// meant is decided when they run.
#pragma once

// The standard headers come first, so that a program's later #include <cstdio> does not undo `printf` below.
#include <cstdio>
#include <initializer_list>
#include <type_traits>

#include "aicsim/memory/global_tensor.h"
#include "aicsim/memory/local_tensor.h"

namespace aicsim::api {

bool prints_from_kernel();

// Promotes a value as a C variadic call would, and also turns half and its like into built-in types.
template <class T>
AICSIM_API constexpr auto promoted(T value) {
  if constexpr (std::is_enum_v<T>) {
    return +static_cast<std::underlying_type_t<T>>(value);
  } else if constexpr (is_floating(kDTypeOf<T>)) {
    return static_cast<double>(value);
  } else if constexpr (std::is_integral_v<T> || kDTypeOf<T> == DType::Int4) {
    return +value;
  } else {
    return value;
  }
}

// An argument of printf together with its type, so that a wrong format is reported and reads no wrong memory.
struct PrintArg {
  enum class Kind : uint8_t { Int32, UInt32, Int64, UInt64, Real, Text, Pointer, Other };

  template <class T>
  AICSIM_API explicit PrintArg(T value) {
    if constexpr (std::is_integral_v<T>) {
      if constexpr (sizeof(T) <= 4) kind = std::is_signed_v<T> ? Kind::Int32 : Kind::UInt32;
      if constexpr (sizeof(T) > 4) kind = std::is_signed_v<T> ? Kind::Int64 : Kind::UInt64;
      integer = static_cast<uint64_t>(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      kind = Kind::Real;
      real = static_cast<double>(value);
    } else if constexpr (std::is_convertible_v<T, const volatile void*>) {
      kind = std::is_convertible_v<T, const char*> ? Kind::Text : Kind::Pointer;
      pointer = const_cast<const void*>(static_cast<const volatile void*>(value));
      // aicsim's compiler pass instruments this strlen, so a text in device memory has its read checked.
      if (kind == Kind::Text && pointer != nullptr)
        integer = __builtin_strlen(static_cast<const char*>(pointer));
    }
  }

  Kind kind = Kind::Other;
  uint64_t integer = 0;  // For a text, this is its length.
  double real = 0;
  const void* pointer = nullptr;
};

int host_printf(const char* format, ...);
int kernel_printf(const char* format, std::initializer_list<PrintArg> args);
[[noreturn]] void fail_assertion(const char* condition, const char* format,
                                 std::initializer_list<PrintArg> args);

template <class... Args>
[[noreturn]] AICSIM_API void assertion_failed(const char* condition, const char* format = "", Args... args) {
  fail_assertion(condition, format, {PrintArg(promoted(args))...});
}

void dump_tensor(const char* api, const LocalView& tensor, uint32_t desc, uint32_t count,
                 const AscendC::ShapeInfo* shape);
void dump_tensor(const char* api, const GlobalView& tensor, uint32_t desc, uint32_t count,
                 const AscendC::ShapeInfo* shape);
// Prints `count` elements at a pointer into `memory`. With Hardware::MAX, the pointer may be into any memory.
void dump_pointer(AscendC::Hardware memory, const void* pointer, DType type, uint32_t desc, uint32_t count);

}  // namespace aicsim::api

template <class... Args>
AICSIM_API int aicsim_printf(const char* format, Args... args) {
  using aicsim::api::promoted;
  if (!aicsim::api::prints_from_kernel()) return aicsim::api::host_printf(format, promoted(args)...);
  return aicsim::api::kernel_printf(format, {aicsim::api::PrintArg(promoted(args))...});
}

// printf and the dumps are renamed to these two when ASCENDC_DUMP is 0.
template <class... Args>
AICSIM_API int aicsim_printf_on_host(const char* format, Args... args) {
  return aicsim::api::prints_from_kernel() ? 0 : aicsim_printf(format, args...);
}
template <class T = void, class... Args>
void aicsim_no_dump(const Args&... /*args*/) {}

#define AICSIM_POINTER_DUMP(name, memory)                                                              \
  template <class T>                                                                                   \
  void name(const T* input, uint32_t desc, uint32_t dump_size) {                                       \
    aicsim::api::dump_pointer(AscendC::Hardware::memory, input, aicsim::kDTypeOf<T>, desc, dump_size); \
  }
AICSIM_POINTER_DUMP(asc_dump, MAX)
AICSIM_POINTER_DUMP(asc_dump_gm, GM)
AICSIM_POINTER_DUMP(asc_dump_ubuf, UB)
AICSIM_POINTER_DUMP(asc_dump_l1buf, L1)
AICSIM_POINTER_DUMP(asc_dump_cbuf, L0C)
#undef AICSIM_POINTER_DUMP

// printf is a macro, because an overload would lose to the C library's whenever there is only a format. It
// turns std::printf into std::aicsim_printf, so aicsim_printf is declared in ::, std:: and AscendC::.
#define printf(...) aicsim_printf(__VA_ARGS__)
#define PRINTF(...) aicsim_printf(__VA_ARGS__)
namespace std {
using ::aicsim_printf, ::aicsim_printf_on_host;
}

#define ascendc_assert(condition, ...) \
  ((condition) ? void() : ::aicsim::api::assertion_failed(#condition, ##__VA_ARGS__))
// The second argument is code that logs the failure. aicsim drops it, and reports the failure itself. By the
// string, the toolchain can find and drop an assertion that does not compile.
#define ASCENDC_ASSERT(condition, ...) (void("ASCENDC_ASSERT"), ascendc_assert(condition))
// Only the vendor's CPU debugger evaluates ASSERT, and kernels rely on its vanishing from a device build.
#ifndef ASSERT
#define ASSERT(...)
#endif
#ifndef ASSERT_MSG
#define ASSERT_MSG(...) ASSERT(__VA_ARGS__)
#endif

namespace AscendC {

using ::aicsim_printf, ::aicsim_printf_on_host, ::aicsim_no_dump;

[[noreturn]] void Trap();

template <class T, template <class> class Tensor>
AICSIM_API void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize) {
  aicsim::api::dump_tensor("DumpTensor", tensor.view(), desc, dumpSize, nullptr);
}

template <class T, template <class> class Tensor>
AICSIM_API void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize,
                           const ShapeInfo& shapeInfo) {
  aicsim::api::dump_tensor("DumpTensor", tensor.view(), desc, dumpSize, &shapeInfo);
}

template <class T, template <class> class Tensor>
AICSIM_API void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t countOff,
                                uint32_t dumpSize) {
  aicsim::api::dump_tensor("DumpAccChkPoint", tensor[countOff].view(), index, dumpSize, nullptr);
}

}  // namespace AscendC
