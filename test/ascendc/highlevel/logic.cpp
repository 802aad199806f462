// The calls on truth values and bits.
#include "element_calls.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

constexpr uint32_t kLanes = 555;  // more than two repeats, even of bytes

// `call` gets dst, x, y and a condition, which holds for every third lane.
template <class T, class U, class Body>
void check_lanes(const Reals& samples, Body call, Real (*rule)(Real x, Real y, bool condition)) {
  Reals x;
  Reals y;
  Reals condition;
  for (uint32_t i = 0; i < kLanes; ++i) {
    x.push_back(samples[i % samples.size()]);
    y.push_back(samples[i / samples.size() % samples.size()]);
    condition.push_back(i % 3 == 0 ? 1 : 0);
  }
  LibraryBench bench("950pr");
  Reals actual;
  bench.run([&] {
    const LocalTensor<T> dst = bench.blank<T>(kLanes);
    call(dst, bench.tensor<U>(x), bench.tensor<U>(y), bench.tensor<bool>(condition));
    actual = bench.read(dst);
  });
  for (uint32_t i = 0; i < kLanes; ++i) x[i] = rule(x[i], y[i], condition[i] != 0);
  CHECK(worst_error(actual, x) == 0);
}

#define CHECK_LANES(T, U, samples, call, rule)                                                             \
  {                                                                                                        \
    INFO(#call " on " #U);                                                                                 \
    check_lanes<T, U>(                                                                                     \
        samples,                                                                                           \
        [](auto dst, [[maybe_unused]] auto x, [[maybe_unused]] auto y, [[maybe_unused]] auto c) { call; }, \
        []([[maybe_unused]] Real x, [[maybe_unused]] Real y, [[maybe_unused]] bool c) -> Real {            \
          return rule;                                                                                     \
        });                                                                                                \
  }

const Reals kOddFloats{2, 0, -0.0, NAN, INFINITY, -INFINITY, -0.5};
const Reals kIntegers{0, 1, -1, 85, -128};
const Reals kTruths{1, 0};
constexpr LogicalOrsConfig kScalarFirst{false, 0};

int64_t bits(Real x) { return static_cast<int64_t>(x); }

}  // namespace

TEST_CASE("tests of floats give 1 or 0, as a bool or a float") {
  CHECK_LANES(bool, float, kOddFloats, IsNan(dst, x, kLanes), std::isnan(x));
  CHECK_LANES(half, half, kOddFloats, IsNan(dst, x, kLanes), std::isnan(x));
  CHECK_LANES(bool, half, kOddFloats, IsInf(dst, x, kLanes), std::isinf(x));
  CHECK_LANES(float, float, kOddFloats, IsFinite(dst, x, kLanes), std::isfinite(x));
  CHECK_LANES(bfloat16_t, bfloat16_t, kOddFloats, IsFinite(dst, x, kLanes), std::isfinite(x));
}

TEST_CASE("logical calls take all but zero as true") {
  CHECK_LANES(bool, float, kOddFloats, LogicalAnd(dst, x, y, kLanes), x != 0 && y != 0);
  CHECK_LANES(bool, int64_t, kIntegers, LogicalOr(dst, x, y, kLanes), x != 0 || y != 0);
  CHECK_LANES(bool, bool, kTruths, LogicalXor(dst, x, y, kLanes), x != y);
  CHECK_LANES(bool, half, kOddFloats, LogicalNot(dst, x, kLanes), x == 0);
  CHECK_LANES(bool, int8_t, kIntegers, LogicalAnds(dst, 3, x, kLanes), x != 0);
  CHECK_LANES(bool, float, kOddFloats, LogicalAnds(dst, x, y, kLanes), x != 0);
  CHECK_LANES(bool, float, kOddFloats, LogicalOrs<kScalarFirst>(dst, x[1], y, kLanes), y != 0);
  CHECK_LANES(bool, bool, kTruths, LogicalOrs(dst, x, true, kLanes), true);
}

TEST_CASE("bitwise calls agree with the operators") {
  CHECK_LANES(int8_t, int8_t, kIntegers, BitwiseAnd(dst, x, y, kLanes), bits(x) & bits(y));
  CHECK_LANES(int16_t, int16_t, kIntegers, BitwiseOr(dst, x, y, kLanes), bits(x) | bits(y));
  CHECK_LANES(int64_t, int64_t, kIntegers, BitwiseXor(dst, x, y, kLanes), bits(x) ^ bits(y));
  CHECK_LANES(int32_t, int32_t, kIntegers, BitwiseNot(dst, x, kLanes), ~bits(x));
}

TEST_CASE("Where chooses between tensors and scalars") {
  CHECK_LANES(int8_t, int8_t, kIntegers, Where(dst, x, y, c, kLanes), c ? x : y);
  CHECK_LANES(float, float, kOddFloats, Where(dst, 7.F, y, c, kLanes), c ? 7 : y);
  CHECK_LANES(int64_t, int64_t, kIntegers, Where(dst, x, 9, c, kLanes), c ? x : 9);
  CHECK_LANES(bool, bool, kTruths, Where(dst, false, true, c, kLanes), !c);
}

}  // namespace aicsim::test
