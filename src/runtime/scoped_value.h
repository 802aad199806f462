#pragma once

#include <type_traits>
#include <utility>

namespace aicsim {

// Gives a variable another value until the end of a scope, even if an exception ends that scope.
template <class T>
class ScopedValue {
 public:
  ScopedValue(T& variable, std::type_identity_t<T> value)
      : variable_(variable), outer_(std::exchange(variable, value)) {}
  ~ScopedValue() { variable_ = outer_; }
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;

 private:
  T& variable_;
  T outer_;
};

}  // namespace aicsim
