// Runs a vector function on a 950, under all the checkers, between a copy into UB and a copy out of it.
#pragma once

#include <cmath>
#include <functional>

#include "analysis/checks/checked_rig.h"
#include "support/catch.h"

namespace aicsim::test {

using namespace AscendC::Reg;
using Numbers = std::vector<double>;

inline constexpr int kTileBytes = 2048;
inline constexpr uint8_t kUntouched = 0x11;  // Every byte of the output starts as this.

inline Numbers numbers(int count, const std::function<double(int)>& number_at) {
  Numbers all;
  for (int i = 0; i < count; ++i) all.push_back(number_at(i));
  return all;
}

template <class T>
double untouched() {
  T value;
  std::memset(static_cast<void*>(&value), kUntouched, sizeof(T));
  return static_cast<double>(value);
}

template <class T>
T* pointer_of(const AscendC::LocalTensor<T>& tensor) {
  return reinterpret_cast<T*>(tensor.GetPhyAddr());
}

// Gives the bytes of the output. The test fails on any finding.
std::vector<uint8_t> run_function(
    const void* input, const std::function<void(void*, void*)>& body,
    const std::function<void()>& before = [] {});

// Fills the input with input_at(i), and checks the first `count` elements of the output.
template <class In, class Out = In>
void check_function(
    const std::function<double(int)>& input_at,
    const std::type_identity_t<std::function<void(In*, Out*)>>& body, int count,
    const std::function<double(int)>& expected_at, double tolerance = 0,
    const std::function<void()>& before = [] {}) {
  std::array<In, kTileBytes / sizeof(In)> input;
  for (size_t i = 0; i < input.size(); ++i) input[i] = static_cast<In>(input_at(static_cast<int>(i)));
  const std::vector<uint8_t> bytes = run_function(
      input.data(), [&](void* in, void* out) { body(static_cast<In*>(in), static_cast<Out*>(out)); }, before);
  const Numbers expected = numbers(count, expected_at);
  const Numbers output = numbers(count, [&](int i) {
    const auto value = static_cast<double>(reinterpret_cast<const Out*>(bytes.data())[i]);
    return std::abs(value - expected[i]) <= tolerance * std::abs(expected[i]) ? expected[i] : value;
  });
  CHECK(output == expected);
}

inline double index_itself(int i) { return i; }

template <class T, const RegTrait& kTrait = RegTraitNumOne>
RegTensor<T, kTrait> loaded(T* from) {
  RegTensor<T, kTrait> value;
  LoadAlign(value, from);
  return value;
}

template <class T, const RegTrait& kTrait>
void store_all(T* to, const RegTensor<T, kTrait>& value) {
  StoreAlign(to, value, CreateMask<T, MaskPattern::ALL, kTrait>());
}

template <class T, const RegTrait& kTrait = RegTraitNumOne>
MaskReg first(uint32_t lanes) {
  return UpdateMask<T, kTrait>(lanes);
}

}  // namespace aicsim::test
