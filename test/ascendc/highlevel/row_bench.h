// References for calls on the rows of a matrix.
#pragma once

#include <algorithm>

#include "library_bench.h"

namespace aicsim::test {

using AscendC::LocalTensor;
using AscendC::SoftMaxShapeInfo;
using AscendC::TensorShape;

// One repeat or less to a row, several, and so many that a reduction takes three rounds.
inline const std::vector<SoftMaxShapeInfo> kShapes{{3, 16, 3, 9}, {19, 208, 19, 200}, {2, 4208, 2, 4208}};

// A shape's values, and references worked out from them.
struct Matrix {
  SoftMaxShapeInfo shape;

  [[nodiscard]] uint32_t size() const { return shape.srcM * shape.srcK; }
  [[nodiscard]] TensorShape dims() const { return TensorShape({1, shape.srcM, shape.srcK}); }

  // From the index of each element and its row.
  [[nodiscard]] Reals each(const std::function<Real(size_t, size_t)>& value) const {
    Reals values;
    for (size_t i = 0; i < size(); ++i) values.push_back(value(i, i / shape.srcK));
    return values;
  }
  [[nodiscard]] Reals fold(const Reals& values, Real start, Real (*with)(Real, Real)) const {
    Reals results(shape.srcM, start);
    for (size_t i = 0; i < size(); ++i) {
      if (i % shape.srcK < shape.oriSrcK) results[i / shape.srcK] = with(results[i / shape.srcK], values[i]);
    }
    return results;
  }
  [[nodiscard]] Reals column_sums(const Reals& values) const {
    Reals results(shape.srcK);
    for (size_t i = 0; i < size(); ++i) results[i % shape.srcK] += values[i];
    return results;
  }
  [[nodiscard]] Reals maxima(const Reals& values) const { return fold(values, -INFINITY, fmaxl); }
  [[nodiscard]] Reals sums(const Reals& values) const {
    return fold(values, 0, [](Real a, Real b) { return a + b; });
  }
};

template <class T>
Reals in_blocks(const Reals& per_row) {
  Reals values;
  for (const Real value : per_row) values.insert(values.end(), kBlockBytes / sizeof(T), value);
  return values;
}

// Compares after the kernel has ended, as a failed check must not unwind its fiber.
template <class T>
class Expectations {
 public:
  template <class U>
  void add(const char* name, const LocalTensor<U>& tensor, Reals expected) {
    pending_.push_back({name, LibraryBench::read(tensor), std::move(expected)});
  }
  void check() const {
    for (const Pending& each : pending_) {
      INFO(each.name << " on " << sizeof(T) << "-byte floats");
      CHECK(worst_error(each.actual, each.expected) <= (sizeof(T) == 2 ? 2e-3 : 2e-6));
    }
  }

 private:
  struct Pending {
    const char* name;
    Reals actual;
    Reals expected;
  };
  std::vector<Pending> pending_;
};

template <class T>
void check_rows(void (*kernel)(LibraryBench&, const Matrix&, Expectations<T>&),
                const std::vector<SoftMaxShapeInfo>& shapes = kShapes, const char* product = "a2") {
  LibraryBench bench(product);
  for (const SoftMaxShapeInfo& shape : shapes) {
    INFO(shape.srcM << " x " << shape.srcK);
    Expectations<T> expect;
    bench.run([&] { kernel(bench, {shape}, expect); });
    expect.check();
  }
}

}  // namespace aicsim::test
