// The precision of Reciprocal and Rsqrt, which differs by product.
#include <cfloat>

#include "element_calls.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

template <class Element>
Reals reciprocals_on(const char* product, const Reals& values) {
  return result_of<Element>(product, values, values, CALL_ON(Element, Reciprocal(dst, x, x.GetSize())));
}

template <class Element>
Reals inverse_roots_on(const char* product, const Reals& values) {
  return result_of<Element>(product, values, values, CALL_ON(Element, Rsqrt(dst, x, x.GetSize())));
}

Reals as_halves(Reals values) {
  for (Real& value : values) value = static_cast<double>(half(static_cast<double>(value)));
  return values;
}

TEST_CASE("Reciprocal and Rsqrt give the manual's samples") {
  CHECK(reciprocals_on<half>("a2", {-7.152, -7.24, 1.771, -1.339, 4.473}) ==
        as_halves({-0.1396, -0.1382, 0.5645, -0.748, 0.2231}));
  CHECK(inverse_roots_on<half>("a2", {0.8335, 2.2, 2.672, 2.312, 5.36}) ==
        as_halves({1.094, 0.676, 0.6113, 0.6562, 0.4316}));
}

TEST_CASE("Reciprocal and Rsqrt give the manual's boundary values, and keep subnormals") {
  CHECK(same_values(reciprocals_on<half>("a2", {65504, 0.0, -0.0, NAN, -INFINITY, 0x1p-16, 0x1p-17}),
                    {0x1p-16, INFINITY, -INFINITY, NAN, -0.0, 511 * 0x1p7, INFINITY}));
  CHECK(same_values(reciprocals_on<float>("a2", {-FLT_MAX, INFINITY, 0x1p-128, 0x1p-129}),
                    {-0x1p-128, 0, 511 * 0x1p119, INFINITY}));
  CHECK(same_values(inverse_roots_on<half>("a2", {65504, -1, -0.0, INFINITY, 0x1p-24}),
                    {0x1p-8, NAN, -INFINITY, 0, 511 * 0x1p3}));
  CHECK(same_values(inverse_roots_on<float>("a2", {FLT_MAX, -INFINITY, 0, 0x1p-148}),
                    {0x1p-64, NAN, INFINITY, 511 * 0x1p65}));
}

TEST_CASE("floats get the same 8-bit estimates, except on the 950") {
  for (const char* product : {"a2", "310p"}) {
    CHECK(reciprocals_on<float>(product, {1, 3}) == Reals{511 / 512.0, 341 / 1024.0});
    CHECK(inverse_roots_on<float>(product, {1, 2}) == Reals{511 / 512.0, 361 / 512.0});
  }
  CHECK(reciprocals_on<float>("950pr", {1, 3, 0x1p127}) == Reals{1, 1 / 3.F, 0});
  CHECK(inverse_roots_on<float>("950pr", {1, 16, 0x1p-148}) == Reals{1, 0.25, INFINITY});
}

TEST_CASE("the 950's fast-inverse roots are correctly rounded, and give up above their range") {
  static constexpr RsqrtConfig kInverse{RsqrtAlgo::FAST_INVERSE};
  static constexpr SqrtConfig kRoot{SqrtAlgo::PRECISION_0ULP_FTZ_FALSE};
  Reals squares;
  Reals expected;
  for (int whole = 1; whole < 200; ++whole) {
    squares.push_back(whole);
    expected.push_back(static_cast<float>(1 / sqrtl(whole)));
  }
  squares.insert(squares.end(), {0x1p-148, 0x1p126, 0x1p127});
  expected.insert(expected.end(), {0x1p74, 0x1p-63, INFINITY});
  CHECK(result_of<float>("950pr", squares, squares,
                         CALL_ON(float, Rsqrt<T, kInverse>(dst, x, x.GetSize()))) == expected);
  CHECK(result_of<float>("950pr", {0x1p126, 0x1p127}, {1, 1}, CALL_ON(float, Sqrt<T, kRoot>(dst, x, 2))) ==
        Reals{0x1p63, 0});
}

}  // namespace
}  // namespace aicsim::test
