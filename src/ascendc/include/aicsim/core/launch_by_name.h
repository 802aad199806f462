// ACLRT_LAUNCH_KERNEL, which launches a kernel by name. The caller never sees the kernel's signature. So it
// passes ErasedArguments to a function that the toolchain adds beside the kernel, which converts them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "aicsim/core/launch.h"

namespace aicsim::api {

struct ErasedArgument {
  template <class T>
  ErasedArgument(const T& value) {
    if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
      form = Form::Pointer;
      address = value;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      form = Form::Number;
      integer = static_cast<int64_t>(value);
      real = static_cast<double>(value);
    } else {
      address = &value;
      size = sizeof value;
    }
  }

  // Returns whether the argument suits a parameter of type T. A struct may also be passed by its address.
  template <class T>
  [[nodiscard]] bool fits() const {
    if (std::is_pointer_v<T>) return form == Form::Pointer || (form == Form::Number && real == 0);
    if (std::is_scalar_v<T>) return form == Form::Number;
    return address != nullptr && (form == Form::Pointer || size == sizeof(T));
  }

  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<T>(const_cast<void*>(address));
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(real);
    } else if constexpr (std::is_scalar_v<T>) {
      return static_cast<T>(integer);
    } else {
      return *static_cast<const T*>(address);
    }
  }

  enum class Form : uint8_t { Pointer, Number, Struct } form = Form::Struct;
  const void* address = nullptr;
  size_t size = 0;
  int64_t integer = 0;
  double real = 0;
};

using ErasedArguments = std::initializer_list<ErasedArgument>;

void refuse_arguments_of(const char* kernel);

template <class... Parameters, size_t... Index>
bool call_if_they_fit(void (*kernel)(Parameters...), [[maybe_unused]] const ErasedArgument* arguments,
                      std::index_sequence<Index...> /*unused*/) {
  if (!(arguments[Index].template fits<std::decay_t<Parameters>>() && ...)) return false;
  kernel(arguments[Index].template as<std::decay_t<Parameters>>()...);
  return true;
}

template <class... Parameters>
void call_by_name(const char* name, void (*kernel)(Parameters...), ErasedArguments arguments) {
  if (arguments.size() != sizeof...(Parameters) ||
      !call_if_they_fit(kernel, arguments.begin(), std::index_sequence_for<Parameters...>{})) {
    refuse_arguments_of(name);
  }
}

template <size_t Index, class First, class... Rest>
auto launcher_parameter(void (* /*kernel*/)(First, Rest...)) {
  if constexpr (Index > 0) {
    return launcher_parameter<Index - 1>(static_cast<void (*)(Rest...)>(nullptr));
  } else {
    using Value = std::decay_t<First>;
    return std::conditional_t<std::is_scalar_v<Value>, Value, const Value*>{};
  }
}

// A library's aclrtlaunch_<kernel> takes the kernel's parameters, but a struct by its address.
template <auto Kernel, size_t Index>
using LauncherParameter = decltype(launcher_parameter<Index>(Kernel));

}  // namespace aicsim::api

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel

// The generated header aclrtlaunch_<kernel>.h holds only this macro.
#define AICSIM_DECLARE_LAUNCH(kernel)                                                    \
  void aicsim_launch_##kernel(::aicsim::api::ErasedArguments);                           \
  template <class... Arguments>                                                          \
  uint32_t aclrtlaunch_##kernel(uint32_t blocks, void* stream, Arguments... arguments) { \
    const ::aicsim::api::Launch launch(blocks, nullptr, stream);                         \
    aicsim_launch_##kernel({arguments...});                                              \
    return 0;                                                                            \
  }
