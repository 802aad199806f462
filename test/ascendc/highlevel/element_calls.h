// Runs an element-wise call on a few values.
#pragma once

#include "library_bench.h"

namespace aicsim::test {

using AscendC::LocalTensor;

template <class T, class U = T>
using Call = void (*)(const LocalTensor<T>& dst, const LocalTensor<U>& x, const LocalTensor<T>& y,
                      const Scratch& tmp);

#define CALL_ON(Type, ...)                                                                                  \
  [](const LocalTensor<Type>& dst, const LocalTensor<Type>& x, [[maybe_unused]] const LocalTensor<Type>& y, \
     [[maybe_unused]] const Scratch& tmp) {                                                                 \
    using T [[maybe_unused]] = Type;                                                                        \
    __VA_ARGS__;                                                                                            \
  }

// dst starts as a copy of y.
template <class T, class U = T>
Reals result_of(const char* product, Reals x, Reals y, std::type_identity_t<Call<T, U>> call) {
  LibraryBench bench(product);
  Reals actual;
  bench.run([&] {
    const LocalTensor<T> dst = bench.tensor<T>(y);
    const LocalTensor<U> first = bench.tensor<U>(x);
    const LocalTensor<T> second = bench.tensor<T>(y);
    call(dst, first, second, bench.blank<uint8_t>(2048));
    actual = bench.read(dst);
  });
  return actual;
}

}  // namespace aicsim::test
