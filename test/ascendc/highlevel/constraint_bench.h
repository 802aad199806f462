// Pairs of kernels that differ in one thing: the first breaks a constraint of the manual, and its twin does
// not.
#pragma once

#include "library_bench.h"

namespace aicsim::test::constraints {

using namespace AscendC;
using Floats = LocalTensor<float>;

// Three tensors of ones, and one that nothing has written.
struct Tensors {
  static constexpr uint32_t kLength = 8192;

  Tensors() {
    for (const Floats& each : {x, y, z}) fill(each, 1);
  }

  static void fill(const Floats& tensor, double value) {
    Duplicate(tensor, static_cast<float>(value), kLength);
    PipeBarrier<PIPE_ALL>();
  }
  static void set(const Floats& tensor, uint32_t index, double value) {
    tensor.SetValue(index, static_cast<float>(value));
    PipeBarrier<PIPE_ALL>();
  }
  static float read(const Floats& tensor, uint32_t index) {
    PipeBarrier<PIPE_ALL>();
    return tensor.GetValue(index);
  }
  static Scratch scratch(uint32_t bytes = 16384, TPosition position = TPosition::VECCALC) {
    return {position, 13 * kLength, bytes};
  }

  Floats x{TPosition::VECCALC, 0, kLength};
  Floats y{TPosition::VECCALC, 4 * kLength, kLength};
  Floats z{TPosition::VECCALC, 8 * kLength, kLength};
  Floats unwritten{TPosition::VECCALC, 12 * kLength, 64};
};

template <class T>
LocalTensor<T> as(const Floats& tensor) {
  return tensor.ReinterpretCast<T>();
}

inline Floats cut(Floats tensor, uint32_t length) {
  tensor.SetSize(length);
  return tensor;
}

template <class Tiling>
Tiling row_tiling(uint32_t rows, uint32_t columns, uint32_t unpadded = 0) {
  Tiling tiling;
  tiling.bLength = 1;
  tiling.sLength = rows;
  tiling.hLength = columns;
  tiling.originalHLength = unpadded == 0 ? columns : unpadded;
  return tiling;
}

// Two samples of four channels, in two groups.
inline GroupNormTiling group_tiling(uint32_t samples = 2) {
  GroupNormTiling tiling;
  tiling.n = samples;
  tiling.c = 4;
  tiling.g = 2;
  tiling.hw = tiling.hwAlignSize = 8;
  return tiling;
}

using Kernel = void (*)(const Tensors&, bool is_bad);

// The statements see x, y and z, their Tensors as k, and the constant BAD.
#define KERNEL(...)                                               \
  [](const Tensors& k, bool is_bad) {                             \
    const auto body = [&]<bool BAD>() {                           \
      [[maybe_unused]] const Floats &x = k.x, &y = k.y, &z = k.z; \
      __VA_ARGS__;                                                \
    };                                                            \
    is_bad ? body.operator()<true>() : body.operator()<false>();  \
  }

struct Twins {
  const char* warning;
  Kernel kernel;
  const char* product = "a2";
};

inline std::vector<Finding> findings_of(const char* product, Kernel kernel, bool is_bad) {
  return LibraryBench(product).findings_of([&] { kernel(Tensors(), is_bad); });
}

inline void check_twins(const std::vector<Twins>& all) {
  for (const Twins& each : all) {
    INFO(each.warning);
    for (const Finding& finding : findings_of(each.product, each.kernel, false)) FAIL_CHECK(finding.message);
    const std::vector<Finding> found = findings_of(each.product, each.kernel, true);
    CHECK(found.size() == 1);
    for (const Finding& finding : found) {
      CHECK_THAT(finding.message, contains(each.warning));
      CHECK(finding.severity == Severity::Warning);
      CHECK(finding.kind == FindingKind::InvalidArgument);
    }
  }
}

}  // namespace aicsim::test::constraints
