// What the tests of docs/reference/tensor-library.md share.
#pragma once

#include "library_bench.h"

namespace aicsim::test::tensors {

inline Reals tabulate(int64_t count, const std::function<Real(int64_t)>& value) {
  Reals values;
  for (int64_t i = 0; i < count; ++i) values.push_back(value(i));
  return values;
}

// Whole numbers from `low` to `high`, in no order and with repeats.
inline Reals scattered(int64_t count, int64_t low, int64_t high) {
  return tabulate(count, [&](int64_t i) {
    return low + static_cast<int64_t>(((i + 1) * uint64_t{0x9E3779B97F4A7C15} >> 20) % (high - low + 1));
  });
}

// Its results are compared after the kernel, as a failed check must not unwind a fiber. NaN is any value.
class TensorBench : public LibraryBench {
 public:
  using LibraryBench::LibraryBench;

  template <class T>
  AscendC::LocalTensor<T> given(Reals values) {
    return tensor<T>(values);
  }

  template <class T>
  AscendC::LocalTensor<T> zeros(uint32_t count) {
    return given<T>(Reals(count));
  }

  template <class T>
  void expect(std::string what, const AscendC::LocalTensor<T>& actual, Reals expected) {
    outcomes_.push_back({std::move(what), read(actual), std::move(expected)});
  }

  void check(const std::function<void()>& kernel) {
    outcomes_.clear();
    run(kernel);
    REQUIRE(!outcomes_.empty());
    for (Outcome& outcome : outcomes_) {
      REQUIRE(outcome.actual.size() == outcome.expected.size());
      const auto [got, wanted] = std::ranges::mismatch(
          outcome.actual, outcome.expected, [](Real a, Real b) { return a == b || std::isnan(b); });
      if (got == outcome.actual.end()) continue;
      FAIL_CHECK(outcome.what << ": element " << got - outcome.actual.begin() << " is " << *got << ", not "
                              << *wanted);
    }
  }

 private:
  struct Outcome {
    std::string what;
    Reals actual;
    Reals expected;
  };

  std::vector<Outcome> outcomes_;
};

// The least that a size function asks for.
template <class Function, class... Args>
uint32_t least_of(Function function, const Args&... args) {
  uint32_t most = 0;
  uint32_t least = 0;
  function(args..., most, least);
  return least;
}

inline const platform_ascendc::PlatformAscendC& any_platform() {
  return *platform_ascendc::PlatformAscendCManager::GetInstance();
}

}  // namespace aicsim::test::tensors
