// A GM_ADDR has no element type, so a kernel's signature cannot show that it was given floats where it reads
// halves. A caller that knows what its arrays hold lists them here, and the first such use ends the launch.
#pragma once

#include <span>
#include <string>
#include <utility>

#include "aicsim/memory/tensor_view.h"

namespace aicsim::api {

struct TypedArray {
  std::string name;
  std::span<const std::byte> bytes;
  DType dtype = DType::None;  // None allows any use.
};

// Holds for the launches that the calling thread makes while it lives.
class TypedArrays {
 public:
  explicit TypedArrays(std::span<const TypedArray> arrays)
      : arrays_(arrays), outer_(std::exchange(current_, this)) {}
  ~TypedArrays() { current_ = outer_; }
  TypedArrays(const TypedArrays&) = delete;
  TypedArrays& operator=(const TypedArrays&) = delete;

  // Kernels often move data as integers, so only a use as floating-point numbers is checked.
  static void check_use(std::string_view api, const GlobalView& tensor) {
    if (current_ != nullptr && is_floating(tensor.type)) current_->require_dtype(api, tensor);
  }

 private:
  void require_dtype(std::string_view api, const GlobalView& tensor) const;

  static inline constinit thread_local const TypedArrays* current_ = nullptr;
  std::span<const TypedArray> arrays_;
  const TypedArrays* outer_;
};

}  // namespace aicsim::api
