#include <numbers>

#include "element_calls.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

using Sizes = void (*)(const TensorShape&, uint32_t, bool, uint32_t&, uint32_t&);
struct Case {
  const char* name;
  Call<float> on_floats;
  Call<half> on_halves;
  Real (*reference)(Real x, Real y);
  Sizes sizes;
  Range x;
  Range y{1, 2};
};

Real logistic(Real x) { return 1 / (1 + expl(-x)); }
Real tanh_gelu(Real x) {
  return x / 2 * (1 + tanhl(sqrtl(2 / std::numbers::pi_v<Real>) * (x + 0.044715L * x * x * x)));
}
Real parabola_gelu(Real x) {
  return x * (copysignl(0.5L - 0.1444L * powl(fminl(0.7071L * fabsl(x), 1.769L) - 1.769L, 2), x) + 0.5L);
}

void gelu_sizes(const TensorShape& shape, uint32_t size, bool /*reuse*/, uint32_t& most, uint32_t& least) {
  most = GetGeluMaxTmpSize(shape, size);
  least = GetGeluMinTmpSize(shape, size);
}
void swiglu_sizes(const TensorShape& shape, uint32_t size, bool reuse, uint32_t& most, uint32_t& least) {
  GetSwiGLUMaxMinTmpSize(shape, size, most, least, reuse);
}
void exp_sizes(const TensorShape& shape, uint32_t size, bool reuse, uint32_t& most, uint32_t& least) {
  GetExpMaxMinTmpSize(shape, size, reuse, most, least);
}
void power_sizes(const TensorShape& shape, uint32_t size, bool reuse, uint32_t& most, uint32_t& least) {
  GetPowerMaxMinTmpSize(shape, shape, false, size, reuse, most, least);
}
// Psi, by the recurrence and then the asymptotic series.
Real psi(Real x) {
  Real sum = 0;
  while (x < 50) sum -= 1 / x++;
  return sum + logl(x) - 1 / (2 * x) - 1 / (12 * x * x) + 1 / (120 * powl(x, 4));
}

#define ON_PLATFORM(Name)                                                                                  \
  [](const TensorShape& shape, uint32_t size, bool reuse, uint32_t& most, uint32_t& least) {               \
    Get##Name##MaxMinTmpSize(*platform_ascendc::PlatformAscendCManager::GetInstance(), shape, size, reuse, \
                             most, least);                                                                 \
  }

#define CALL(...) #__VA_ARGS__, CALL_ON(float, __VA_ARGS__), CALL_ON(half, __VA_ARGS__)
#define IS(...) [](Real x, [[maybe_unused]] Real y) -> Real { return __VA_ARGS__; }
#define UNARY(Name, reference) CALL(Name(dst, x, tmp)), IS(reference), Get##Name##MaxMinTmpSize

constexpr uint32_t kCount = 333;  // no whole number of blocks

const std::vector<Case> kCases{
    {UNARY(Sigmoid, logistic(x)), {-20, 20}},
    {CALL(Silu(dst, x, kCount)), IS(x* logistic(x)), GetSiluTmpSize, {-20, 20}},
    {CALL(Swish(dst, x, kCount, T(1.5))), IS(x* logistic(1.5L * x)), GetSwishTmpSize, {-9, 9}},
    {CALL(Gelu(dst, x, tmp, kCount)), IS(tanh_gelu(x)), gelu_sizes, {-9, 9}},
    {CALL(Gelu<T, true>(dst, x, tmp, kCount)), IS(tanh_gelu(x)), gelu_sizes, {-90, 90}},
    {CALL(FasterGelu(dst, x, tmp, kCount)), IS(x* logistic(1.702L * x)), gelu_sizes, {-9, 9}},
    {CALL(FasterGeluV2<T, true>(dst, x, tmp, kCount)), IS(parabola_gelu(x)), gelu_sizes, {-4, 4}},
    {CALL(SwiGLU(dst, x, y, 0.5F, tmp)), IS(x* y* logistic(y / 2)), swiglu_sizes, {-3, 3}, {-9, 9}},
    {CALL(GeGLU(dst, x, y, tmp)), IS(x* tanh_gelu(y)), GetGeGLUMaxMinTmpSize, {-3, 3}, {-9, 9}},
    {CALL(ReGlu(dst, x, y, tmp, kCount)), IS(x* fmaxl(y, 0)), GetReGluMaxMinTmpSize, {-3, 3}, {-9, 9}},
    {CALL(Exp<T, 0>(dst, x, tmp, kCount)), IS(expl(x)), exp_sizes, {-9, 9}},
    {CALL(Exp<T, 12>(dst, x, tmp, kCount)), IS(expl(x)), exp_sizes, {-9, 9}},
    {CALL(Exp<T, 2>(dst, x, kCount)), IS(1 + x + x * x / 2), exp_sizes, {0, 0.9}},
    {CALL(Log(dst, x)), IS(logl(x)), GetLogMaxMinTmpSize, {0.01, 90}},
    {UNARY(Log2, log2l(x)), {0.01, 90}},
    {CALL(Log10(dst, x, kCount)), IS(log10l(x)), GetLog10MaxMinTmpSize, {0.01, 90}},
    {CALL(Power(dst, x, y, tmp)), IS(powl(x, y)), power_sizes, {0.1, 6}, {-3, 3}},
    {CALL(Power(dst, x, T(3))), IS(x* x* x), power_sizes, {-6, 6}},
    {CALL(Power(dst, T(2), x, kCount)), IS(exp2l(x)), power_sizes, {-6, 6}},
    {UNARY(Erf, erfl(x)), {-6, 6}},
    {UNARY(Erfc, erfcl(x)), {-12, 12}},
    {UNARY(Lgamma, lgammal(x)), {-7.3, 9}},
    {UNARY(Lgamma, lgammal(x)), {0.001, 3000}},
    {UNARY(Digamma, psi(x)), {-0.99, 9}},
    {UNARY(Digamma, psi(x)), {-7.95, -7.05}},
    {UNARY(Digamma, psi(x)), {0.01, 3000}},
    {UNARY(Sin, sinl(x)), {-7, 7}},
    {UNARY(Sin, sinl(x)), {-65504, 65504}},
    {UNARY(Cos, cosl(x)), {-65504, 65504}},
    {UNARY(Tan, tanl(x)), {-7, 7}},
    {UNARY(Asin, asinl(x)), {-1, 1}},
    {UNARY(Acos, acosl(x)), {-1, 1}},
    {UNARY(Atan, atanl(x)), {-30, 30}},
    {UNARY(Sinh, sinhl(x)), {-9, 9}},
    {UNARY(Cosh, coshl(x)), {-9, 9}},
    {UNARY(Tanh, tanhl(x)), {-50, 50}},
    {UNARY(Asinh, asinhl(x)), {-90, 90}},
    {UNARY(Acosh, acoshl(x)), {1, 90}},
    {UNARY(Atanh, atanhl(x)), {-0.989, -0.002}},
    {UNARY(Atanh, atanhl(x)), {0.002, 0.989}},
    {UNARY(Floor, floorl(x)), {-41.5, 41.5}},
    {UNARY(Ceil, ceill(x)), {-41.5, 41.5}},
    {UNARY(Trunc, truncl(x)), {-41.5, 41.5}},
    {UNARY(Frac, x - truncl(x)), {-41.5, 41.5}},
    {CALL(Round(dst, x, tmp, kCount)), IS(nearbyintl(x)), ON_PLATFORM(Round), {-41.5, 41.5}},
    {CALL(Fmod(dst, x, y, tmp)), IS(fmodl(x, y)), GetFmodMaxMinTmpSize, {-9, 9}, {0.7, 3}},
    {UNARY(Sign, (x > 0) - (x < 0)), {-1, 1}},
    {CALL(ClampMax(dst, x, tmp, T(2), kCount)), IS(fminl(x, 2)), GetClampMaxMinTmpSize, {-9, 9}},
    {CALL(ClampMin(dst, x, T(2), kCount)), IS(fmaxl(x, 2)), GetClampMaxMinTmpSize, {-9, 9}},
};

constexpr SinConfig kAnySine{SinAlgo::RADIAN_REDUCTION};
constexpr CosConfig kAnyCosine{CosAlgo::RADIAN_REDUCTION};
constexpr TanhConfig kFineTanh{TanhAlgo::SUBSECTION_COMPENSATION};
constexpr ErfConfig kFineErf{ErfAlgo::SUBSECTION_POLYNOMIAL_APPROXIMATION};
constexpr PowerConfig kFinePower{PowerAlgo::DOUBLE_FLOAT_TECH};
constexpr AtanConfig kFineAtan{AtanAlgo::POLYNOMIAL_APPROXIMATION};
constexpr FmodConfig kExactFmod{FmodAlgo::ITERATION_COMPENSATION};

#define FLOAT_CALL(...) #__VA_ARGS__, CALL_ON(float, __VA_ARGS__), nullptr

const std::vector<Case> kNewerCases{
    {CALL(Rint(dst, x, tmp, kCount)), IS(nearbyintl(x)), ON_PLATFORM(Rint), {-41.5, 41.5}},
    {CALL(Fma(dst, x, x, y, tmp, kCount)), IS(x* x + y), ON_PLATFORM(Fma), {-9, 9}},
    {CALL(Hypot(dst, x, y, tmp)), IS(hypotl(x, y)), GetHypotMaxMinTmpSize, {-400, 400}, {-9, 900}},
    {CALL(SinCos(dst, y, x, tmp, kCount)), IS(sinl(x)), ON_PLATFORM(SinCos), {-9, 9}},
    {CALL(SinCos(y, dst, x, tmp, kCount)), IS(cosl(x)), ON_PLATFORM(SinCos), {-9, 9}},
    {CALL(Tanh<T, false, kFineTanh>(dst, x, tmp)), IS(tanhl(x)), GetTanhMaxMinTmpSize, {-3, 3}},
    {CALL(Erf<T, false, kFineErf>(dst, x, tmp)), IS(erfl(x)), GetErfMaxMinTmpSize, {-5, 5}},
    {CALL(Power<T, false, kFinePower>(dst, x, y, tmp)), IS(powl(x, y)), power_sizes, {0.1, 6}, {-3, 3}},
    {FLOAT_CALL(Sin<T, false, kAnySine>(dst, x, tmp)), IS(sinl(x)), GetSinMaxMinTmpSize, {-1e7, 1e7}},
    {FLOAT_CALL(Sin<T, false, kAnySine>(dst, x, tmp)), IS(sinl(x)), GetSinMaxMinTmpSize, {-1e19, 1e19}},
    {FLOAT_CALL(Cos<T, false, kAnyCosine>(dst, x, tmp)), IS(cosl(x)), GetCosMaxMinTmpSize, {-3e38, 3e38}},
    {FLOAT_CALL(Atan<T, false, kFineAtan>(dst, x, tmp)), IS(atanl(x)), GetAtanMaxMinTmpSize, {-5, 5}},
    {FLOAT_CALL(Fmod<T, false, kExactFmod>(dst, x, y, tmp)),
     IS(fmodl(x, y)),
     GetFmodMaxMinTmpSize,
     {-3e38, 3e38},
     {-9.1, 7}},
    {FLOAT_CALL(Hypot(dst, x, y, tmp)), IS(hypotl(x, y)), GetHypotMaxMinTmpSize, {-1e30, 1e30}, {0, 1e31}},
};

// The least space is used in place, which needs most, and which most calls warn of.
template <class T>
void check_case(LibraryBench& bench, const Case& each, Call<T> call, Real tolerance) {
  bench.excused = {"which the manual does not allow"};
  uint32_t most = 0;
  uint32_t least = 0;
  each.sizes(TensorShape({kCount}), sizeof(T), false, most, least);
  for (const bool is_tight : {false, true}) {
    INFO(each.name << " on " << sizeof(T) << "-byte floats" << (is_tight ? ", in the least space" : ""));
    Reals x = sweep(kCount, each.x);
    Reals y = sweep(kCount, each.y, 11);
    Reals actual;
    bench.run([&] {
      const LocalTensor<T> src = bench.tensor<T>(x);
      const LocalTensor<T> dst = is_tight ? src : bench.blank<T>(kCount);
      const LocalTensor<T> second = bench.tensor<T>(y);
      call(dst, src, second, bench.blank<uint8_t>(is_tight ? least : most));
      actual = bench.read(dst);
    });
    std::ranges::transform(x, y, x.begin(), each.reference);
    CHECK(worst_error(actual, x) <= tolerance);
  }
}

}  // namespace

TEST_CASE("element-wise calls agree with the C library, in the space that the host asks for") {
  for (const char* product : {"a2", "950pr"}) {
    LibraryBench bench(product);
    for (const Case& each : kCases) {
      check_case(bench, each, each.on_floats, 2e-6);
      check_case(bench, each, each.on_halves, 2e-3);
    }
  }
}

TEST_CASE("so do the calls and algorithms that only the 950 has") {
  LibraryBench bench("950pr");
  for (const Case& each : kNewerCases) {
    check_case(bench, each, each.on_floats, 2e-6);
    if (each.on_halves != nullptr) check_case(bench, each, each.on_halves, 2e-3);
  }
}

TEST_CASE("the precise algorithms keep their relative accuracy where the defaults lose it") {
  const auto within = [](const Reals& actual, const Reals& expected, Real bound) {
    return std::ranges::equal(actual, expected, [&](Real a, Real b) { return fabsl(a / b - 1) <= bound; });
  };
  CHECK(within(result_of<float>("950pr", {1.5, 0x1p-9 * 3, 1 + 0x1p-20}, {200, 13, 0x1p26},
                                CALL_ON(float, Power<T, false, kFinePower>(dst, x, y))),
               {powl(1.5, 200), powl(0x1p-9 * 3, 13), powl(1 + 0x1p-20, 0x1p26)}, 3e-7));
  CHECK(within(result_of<float>("950pr", {0x1p-14}, {0}, CALL_ON(float, Tanh<T, false, kFineTanh>(dst, x))),
               {tanhl(0x1p-14)}, 3e-7));
  CHECK(within(result_of<float>("a2", {4, 9}, {0, 0}, CALL_ON(float, Erfc(dst, x))), {erfcl(4), erfcl(9)},
               2e-6));
  CHECK(result_of<float>("950pr", {0x1p127, -7, 3}, {0x1p-120 * 3, 2, INFINITY},
                         CALL_ON(float, Fmod<T, false, kExactFmod>(dst, x, y))) ==
        Reals{fmodl(0x1p127, 0x1p-120 * 3), -1, 3});
  CHECK(result_of<float>("950pr", {1 + 0x1p-12}, {-1}, CALL_ON(float, Fma(dst, x, x, y, 1))) ==
        Reals{0x1p-11 + 0x1p-24});
}

TEST_CASE("Hypot and the gamma functions have the C library's special cases") {
  CHECK(worst_error(result_of<float>("950pr", {0, NAN, -INFINITY, NAN, 0}, {0, INFINITY, NAN, 1, NAN},
                                     CALL_ON(float, Hypot(dst, x, y))),
                    {0, INFINITY, INFINITY, NAN, NAN}) == 0);
  CHECK(worst_error(result_of<float>("a2", {0, -3, INFINITY, -INFINITY, NAN}, Reals(5),
                                     CALL_ON(float, Lgamma(dst, x, 5))),
                    {INFINITY, INFINITY, INFINITY, INFINITY, NAN}) == 0);
  CHECK(worst_error(result_of<float>("a2", {0, -3, INFINITY}, Reals(3), CALL_ON(float, Digamma(dst, x, 3))),
                    {-INFINITY, NAN, INFINITY}) == 0);
}

TEST_CASE("the faster GELUs give the manual's sample results") {
  CHECK(worst_error(result_of<half>("a2", {-1.83887, 3.12891}, {0, 0}, CALL_ON(half, FasterGelu(dst, x, 2))),
                    {-0.0769653, 3.11328}) <= 2e-3);
  CHECK(worst_error(
            result_of<half>("a2", {-1.251, 1.074, 0.0841}, {0, 0, 0}, CALL_ON(half, FasterGeluV2(dst, x, 3))),
            {-0.1411, 0.916, 0.0486}) <= 2e-3);
}

TEST_CASE("Power has pow's signs and special cases") {
  CHECK(worst_error(result_of<float>("a2", {-2, -2, -2, 0, 0, 0, -3}, {3, 2, 0.5, 0, 2, -1, 0},
                                     CALL_ON(float, Power(dst, x, y))),
                    {-8, 4, NAN, 1, 0, INFINITY, 1}) <= 2e-6);
}

TEST_CASE("the maths calls are exact where the function is, and stay within its bounds") {
  struct Edge {
    const char* name;
    Call<float> call;
    Reals x;
    Reals expected;
  };
  constexpr Real kPi = std::numbers::pi;
#define EDGE(...) #__VA_ARGS__, CALL_ON(float, __VA_ARGS__)
  for (const Edge& each :
       std::vector<Edge>{{EDGE(Cos(dst, x)), {0, -0.0, kPi, 2 * kPi, 1e-5}, {1, 1, -1, 1, 1}},
                         {EDGE(Sin(dst, x)), {0, kPi / 2, -kPi / 2, 0x1p-40}, {0, 1, -1, 0x1p-40}},
                         {EDGE(Tan(dst, x)), {0, 0x1p-40}, {0, 0x1p-40}},
                         {EDGE(Asin(dst, x)), {0, 0x1p-40}, {0, 0x1p-40}},
                         {EDGE(Acos(dst, x)), {1}, {0}},
                         {EDGE(Sinh(dst, x)), {0, INFINITY, -INFINITY}, {0, INFINITY, -INFINITY}},
                         {EDGE(Cosh(dst, x)), {0, -INFINITY}, {1, INFINITY}},
                         {EDGE(Tanh(dst, x)), {0, 50, -INFINITY, NAN}, {0, 1, -1, NAN}},
                         {EDGE(Asinh(dst, x)), {0}, {0}},
                         {EDGE(Acosh(dst, x)), {1}, {0}},
                         {EDGE(Erf(dst, x)), {0, 4, -INFINITY, NAN}, {0, 1, -1, NAN}},
                         {EDGE(Erfc(dst, x)), {0, INFINITY, -INFINITY, NAN}, {1, 0, 2, NAN}},
                         {EDGE(Lgamma(dst, x)), {1, 2}, {0, 0}},
                         {EDGE(Sigmoid(dst, x)), {0, INFINITY, -INFINITY}, {0.5, 1, 0}},
                         {EDGE(Gelu(dst, x)), {0, 1e30F, -1e30F}, {0, 1e30F, 0}},
                         {EDGE(Exp<T, 10>(dst, x)), {0, INFINITY, -INFINITY, NAN}, {1, INFINITY, 0, NAN}},
                         {EDGE(Log2(dst, x)), {1, 2, 1024, 0, -1}, {0, 1, 10, -INFINITY, NAN}},
                         {EDGE(Power(dst, x, INFINITY)), {1, -1, -2, 0.5, 0}, {1, 1, INFINITY, 0, 0}},
                         {EDGE(Power(dst, x, 0.F)), {0, -INFINITY, NAN}, {1, 1, 1}}}) {
    const Reals actual = result_of<float>("a2", each.x, each.x, each.call);
    INFO(each.name << " is off by " << worst_error(actual, each.expected));
    CHECK(worst_error(actual, each.expected) == 0);
  }
#undef EDGE
  for (const Real value :
       result_of<float>("a2", sweep(512, {1.5700, 1.5716}), Reals(512), CALL_ON(float, Sin(dst, x))))
    CHECK(value <= 1);
  for (const Real value :
       result_of<float>("a2", sweep(512, {3, 4.5}), Reals(512), CALL_ON(float, Erf(dst, x))))
    CHECK(value <= 1);
}

TEST_CASE("a negative power of an integer is the whole part of the fraction") {
  LibraryBench bench;
  bench.excused = {"src1 of Power holds -3"};
  Reals bases{3, -2, 1, -1, INT32_MIN};
  bench.run([&] {
    const LocalTensor<int32_t> powers = bench.blank<int32_t>(5);
    Power(powers, bench.tensor<int32_t>(bases), -3);
    bases = bench.read(powers);
  });
  CHECK(bases == Reals{0, 0, 1, -1, 0});
}

TEST_CASE("integer and mixed calls are exact") {
  CHECK(result_of<int32_t>("a2", {3, -2, 7, -1, 0}, {19, 5, 0, 0x7FFFFFFF, 3},
                           CALL_ON(int32_t, Power(dst, x, y, tmp))) == Reals{1162261467, -32, 1, -1, 0});
  CHECK(result_of<uint8_t>("950pr", {3, 2, 1}, {5, 7, 255}, CALL_ON(uint8_t, Power(dst, x, y, tmp))) ==
        Reals{243, 128, 1});
  CHECK(result_of<int16_t>("310p", {3, -1, 0x55}, {5, 9, 0x55}, CALL_ON(int16_t, Xor(dst, x, y, tmp))) ==
        Reals{3 ^ 5, -1 ^ 9, 0});
  CHECK(result_of<int64_t>("950pr", {-7, 0, 9}, {0, 0, 0}, CALL_ON(int64_t, Sign(dst, x))) ==
        Reals{-1, 0, 1});
  CHECK(result_of<int32_t>("950pr", {-7, 2, 9, 1}, {0, 0, 0, 8}, CALL_ON(int32_t, Clamp(dst, x, y, 5, 4))) ==
        Reals{0, 2, 5, 5});
  CHECK(result_of<float, half>("a2", {60000, -1}, {0.5, 2}, [](auto& dst, auto& x, auto&, auto& tmp) {
          Axpy(dst, x, half(2), tmp, 2);
        }) == Reals{120000.5, 0});
}

TEST_CASE("the buffer factors give the largest size") {
  uint32_t most = 0;
  uint32_t least = 0;
  uint32_t nodes = 0;
  uint32_t extra = 0;
  GetErfMaxMinTmpSize(TensorShape({8, 128}), sizeof(half), false, most, least);
  GetErfTmpBufferFactorSize(sizeof(half), nodes, extra);
  CHECK(most == nodes * 8 * 128 * sizeof(half) + extra);
  CHECK(least == nodes * kRepeatBytes + extra);
  CHECK_THAT(fault_of([&] {
               GetErfMaxMinTmpSize(TensorShape({8, -1}), 2, false, most, least);
             }).message,
             contains("[8, -1]"));
  CHECK_THAT(fault_of([&] { GetErfTmpBufferFactorSize(0, nodes, extra); }).message, contains("typeSize"));
}

TEST_CASE("element-wise calls refuse what cannot work") {
  struct Refusal {
    const char* product;
    Call<float> call;
    FindingKind kind;
    const char* message;
  };
  const std::vector<Refusal> refusals{
      {"a2", CALL_ON(float, Erf(dst, x, tmp[2016])), FindingKind::InvalidArgument, "has 32 bytes"},
      {"a2", CALL_ON(float, Sigmoid(dst, x, x.ReinterpretCast<uint8_t>())), FindingKind::InvalidArgument,
       "temporary space of Sigmoid overlaps"},
      {"a2", CALL_ON(float, Sigmoid(x, dst[40], 32)), FindingKind::InvalidArgument, "overlaps a source"},
      {"a2", CALL_ON(float, Log(dst, x, 65)), FindingKind::InvalidArgument, "overlaps a source"},
      {"a2", CALL_ON(float, Clamp(dst, x, 0.F, 1.F, 8)), FindingKind::NotOnProduct, "Clamp"},
      {"a2", CALL_ON(float, Sin<float, false, kAnySine>(dst, x)), FindingKind::NotOnProduct,
       "RADIAN_REDUCTION"},
  };
  for (const Refusal& each : refusals) {
    const Finding finding =
        fault_of([&] { result_of<float>(each.product, Reals(64), Reals(64), each.call); });
    CHECK(finding.kind == each.kind);
    CHECK_THAT(finding.message, contains(each.message));
  }
}

}  // namespace aicsim::test
