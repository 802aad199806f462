// The register calls that compute, each against the formula in the vendor's manual.
#include "ascendc/reg/register_bench.h"

namespace aicsim::test {
namespace {

using AscendC::CMPMODE;
using AscendC::RoundMode;

// Small whole numbers of both signs, which every signed type holds exactly. None is 0.
double mixed(int i) { return (i * 7 % 11 + 1) * (i % 3 == 0 ? -1 : 1); }
double positive(int i) { return std::abs(mixed(i)); }

// Runs d = call(a, b, d) on all lanes but the last three, which must become zero, or keep d if `merges`.
template <class T, const RegTrait& kTrait = RegTraitNumOne>
struct LaneCalls {
  using Vector = RegTensor<T, kTrait>;
  static constexpr int kLanes = 256 / sizeof(T) * kTrait.REG_NUM;

  static void check(const char* name, void (*call)(Vector&, Vector&, Vector&, MaskReg&),
                    double (*formula)(double, double, double), double (*input)(int), double tolerance = 0,
                    bool merges = false) {
    CAPTURE(name, name_of(kDTypeOf<T>), kLanes);
    const auto body = [&](T* in, T* out) {
      auto a = loaded<T, kTrait>(in);
      auto b = loaded<T, kTrait>(in + kLanes);
      auto d = loaded<T, kTrait>(in + 2 * kLanes);
      MaskReg mask = first<T, kTrait>(kLanes - 3);
      call(d, a, b, mask);
      store_all(out, d);
    };
    const auto expected = [&](int i) {
      const double old = input(2 * kLanes + i);
      return i < kLanes - 3 ? formula(input(i), input(kLanes + i), old) : merges ? old : 0;
    };
    check_function<T>(input, body, kLanes, expected, tolerance);
  }
};

#define LANES(call, formula, ...)                                                                     \
  Lanes::check(                                                                                       \
      #call,                                                                                          \
      [](auto& d, [[maybe_unused]] auto& a, [[maybe_unused]] auto& b, [[maybe_unused]] MaskReg& m) {  \
        call;                                                                                         \
      },                                                                                              \
      []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double d) -> double { \
        return formula;                                                                               \
      },                                                                                              \
      __VA_ARGS__)

template <class Lanes>
void check_any_number() {
  using enum MaskMergeMode;
  LANES(Abs(d, a, m), std::abs(a), mixed);
  LANES(Neg(d, a, m), -a, mixed);
  LANES(Relu(d, a, m), std::max(a, 0.0), mixed);
  LANES(Add(d, a, b, m), a + b, mixed);
  LANES(Sub(d, a, b, m), a - b, mixed);
  LANES(Mul(d, a, b, m), a * b, mixed);
  LANES(Max(d, a, b, m), std::max(a, b), mixed);
  LANES(Min(d, a, b, m), std::min(a, b), mixed);
  LANES(Adds(d, a, 3, m), a + 3, mixed);
  LANES(Muls(d, a, -3, m), a * -3, mixed);
  LANES(Maxs(d, a, 3, m), std::max(a, 3.0), mixed);
  LANES(Mins(d, a, 3, m), std::min(a, 3.0), mixed);
  LANES(MulAddDst(d, a, b, m), a * b + d, mixed);
  LANES(Duplicate(d, -5, m), -5, mixed);
  LANES(Duplicate(d, a, m), mixed(0), mixed);
  LANES((Add<DefaultType, MERGING>(d, a, b, m)), a + b, mixed, 0, true);
  LANES((Duplicate<DefaultType, MERGING>(d, 4, m)), 4, mixed, 0, true);
  LANES(Move(d, a, m), a, mixed, 0, true);
  LANES(Copy(d, a, m), a, mixed, 0, true);
  LANES(Select(d, a, d, m), a, mixed, 0, true);
  LANES(MaskReg c; (Compare<DefaultType, CMPMODE::LT>(c, a, b, m));
        Select(d, a, d, c), a < b ? a : d, mixed, 0, true);
  LANES(MaskReg c; (Compare<DefaultType, CMPMODE::GE>(c, a, b, m));
        Select(d, a, d, c), a >= b ? a : d, mixed, 0, true);
  LANES(MaskReg c; (Compares<DefaultType, CMPMODE::EQ>(c, a, 5, m));
        Select(d, b, d, c), a == 5 ? b : d, mixed, 0, true);
  LANES(MaskReg c; (Compares<DefaultType, CMPMODE::NE>(c, a, 5, m));
        Select(d, b, d, c), a != 5 ? b : d, mixed, 0, true);
  LANES(MaskReg c; (Compares<DefaultType, CMPMODE::LE>(c, a, 5, m));
        Select(d, b, d, c), a <= 5 ? b : d, mixed, 0, true);
  LANES(MaskReg c; (CompareScalar<DefaultType, CMPMODE::GT>(c, a, 5, m));
        Select(d, b, d, c), a > 5 ? b : d, mixed, 0, true);
}

template <class Lanes>
void check_floats(double ulp) {
  check_any_number<Lanes>();
  LANES(
      Exp(d, a, m), std::exp(a), [](int i) { return mixed(i) / 2; }, ulp);
  LANES(Ln(d, a, m), std::log(a), positive, ulp);
  LANES(Log(d, a, m), std::log(a), positive, ulp);
  LANES(Log2(d, a, m), std::log2(a), positive, ulp);
  LANES(Log10(d, a, m), std::log10(a), positive, ulp);
  LANES(Sqrt(d, a, m), std::sqrt(a), positive, ulp);
  LANES(Div(d, a, b, m), a / b, mixed, ulp);
  LANES(Prelu(d, a, b, m), a > 0 ? a : a * b, mixed);
  LANES(LeakyRelu(d, a, 0.25, m), a > 0 ? a : a / 4, mixed);
  LANES(AbsSub(d, a, b, m), std::abs(a - b), mixed);
  LANES(Axpy(d, a, 3, m), 3 * a + d, mixed);
  LANES(MulDstAdd(d, a, b, m), d * a + b, mixed);
  LANES(FusedMulDstAdd(d, a, b, m), d * a + b, mixed);
  LANES((Truncate<DefaultType, RoundMode::CAST_FLOOR>(d, a, m)), std::floor(a),
        [](int i) { return mixed(i) / 4; });
}

template <class Lanes>
void check_integers() {
  check_any_number<Lanes>();
  LANES(Div(d, a, b, m), std::trunc(a / b), mixed);
  LANES(Not(d, a, m), -1 - a, mixed);
  LANES(And(d, a, b, m), int(a) & int(b), mixed);
  LANES(Or(d, a, b, m), int(a) | int(b), mixed);
  LANES(Xor(d, a, b, m), int(a) ^ int(b), mixed);
  LANES(ShiftLeft(d, a, b, m), std::ldexp(a, int(b)), positive);
  LANES(ShiftRight(d, a, b, m), std::floor(std::ldexp(a, -int(b))), positive);
  LANES(ShiftLefts(d, a, 2, m), a * 4, positive);
  LANES(ShiftRights(d, a, 1, m), std::floor(a / 2), mixed);
  LANES(ShiftRights(d, a, 256, m), a < 0 ? -1 : 0, mixed);
}

TEST_CASE(
    "a lane-wise register call gives its formula in the enabled lanes, and zero or the old value elsewhere") {
  check_floats<LaneCalls<float>>(0x1p-23);
  check_floats<LaneCalls<half>>(0x1p-10);
  check_integers<LaneCalls<int32_t>>();
  check_integers<LaneCalls<int64_t>>();
  check_integers<LaneCalls<int64_t, RegTraitNumTwo>>();
  using Lanes = LaneCalls<float>;
  LANES(ExpSub(d, a, b, m), std::exp(a - b), mixed, 0x1p-23);
  LANES(FusedExpSub(d, a, b, m), std::exp(a - b), mixed, 0x1p-23);
  LANES(FusedAbsSub(d, a, b, m), std::abs(a - b), mixed);
  LANES(Mula(d, a, b, m), a * b + d, mixed);
}

TEST_CASE("subnormals are flushed unless the mode keeps them, and only NE holds for a NaN") {
  using Lanes = LaneCalls<float>;
  static constexpr ExpSpecificMode kExp{MaskMergeMode::ZEROING, ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
  static constexpr DivSpecificMode kDiv{MaskMergeMode::ZEROING, true, DivAlgo::PRECISION_0ULP_FTZ_FALSE};
  LANES(Exp(d, a, m), 0, [](int) { return -90.0; });
  LANES((Exp<float, &kExp>(d, a, m)), std::exp(a), [](int) { return -90.0; }, 1e-5);
  LANES((Div<float, &kDiv>(d, a, b, m)), 1, [](int) { return 0x1p-140; });
  LANES(MaskReg c; (Compare<float, CMPMODE::NE>(c, a, a, m));
        Duplicate(d, 1, c), 1, [](int) { return double{NAN}; });
  LANES(MaskReg c; (Compare<float, CMPMODE::GE>(c, a, a, m));
        Duplicate(d, 1, c), 0, [](int) { return double{NAN}; });
}

TEST_CASE("the carries of Add, AddC, Sub and SubC and the halves of Mull make 64-bit arithmetic") {
  const auto word = [](int i) { return static_cast<uint32_t>(i * 2654435761U); };
  const auto whole = [&](int i) { return uint64_t{word(i + 64)} << 32 | word(i); };
  const auto body = [](uint32_t* in, uint32_t* out) {
    const std::array x{loaded(in), loaded(in + 64), loaded(in + 128), loaded(in + 192)};
    std::array<RegTensor<uint32_t>, 6> y;
    const MaskReg all = CreateMask<uint32_t>();
    MaskReg carry;
    Add(carry, y[0], x[0], x[2], all);
    AddC(carry, y[1], x[1], x[3], carry, all);
    Sub(carry, y[2], x[0], x[2], all);
    SubC(carry, y[3], x[1], x[3], carry, all);
    Mull(y[4], y[5], x[0], x[2], all);
    for (size_t i = 0; i < y.size(); ++i) store_all(out + 64 * i, y[i]);
  };
  check_function<uint32_t>(word, body, 6 * 64, [&](int at) {
    const int i = at % 64;
    const std::array results{whole(i) + whole(i + 128), whole(i) - whole(i + 128),
                             uint64_t{word(i)} * word(i + 128)};
    return static_cast<uint32_t>(results.at(at / 128) >> at / 64 % 2 * 32);
  });
}

template <RegLayout kLayout, RoundMode kMode = RoundMode::UNKNOWN, SatMode kSat = SatMode::UNKNOWN>
constexpr CastTrait kCast{kLayout, kSat, MaskMergeMode::ZEROING, kMode};

template <class From, class To, const CastTrait& kTrait, const RegTrait& kFrom = RegTraitNumOne,
          const RegTrait& kTo = RegTraitNumOne>
void convert(From* in, To* out) {
  RegTensor<To, kTo> result;
  Cast<To, From, kTrait>(result, loaded<From, kFrom>(in), CreateMask<uint8_t>());
  store_all(out, result);
}

TEST_CASE("the toolkit's ready-made traits take the first slot, and round ties to even") {
  const auto tie = [](int i) { return 2049. + 2 * i; };  // Halves of this size are 2 apart.
  const auto to_even = [](int i) { return i % 2 == 0 ? 2048 + (i / 2 + 1) / 2 * 4 : 0; };
  check_function<half, float>(mixed, convert<half, float, AscendC::layoutZMrgZ>, 64,
                              [](int i) { return mixed(2 * i); });
  check_function<float, half>(tie, convert<float, half, AscendC::layoutZMrgZRndR>, 128, to_even);
  check_function<float, half>(tie, convert<float, half, AscendC::layoutZSatSMrgZRndR>, 128, to_even);
  check_function<float, half>(tie, convert<float, half, AscendC::LayoutZMrgZRndRSatNS>, 128, to_even);
}

TEST_CASE("a Cast takes or fills the slot of each lane that its layout names") {
  using enum RegLayout;
  const auto quarters = [](int i) { return mixed(i) * 1.25; };
  check_function<half, float>(mixed, convert<half, float, kCast<ZERO>>, 64,
                              [](int i) { return mixed(2 * i); });
  check_function<bfloat16_t, float>(mixed, convert<bfloat16_t, float, kCast<ONE>>, 64,
                                    [](int i) { return mixed(2 * i + 1); });
  check_function<int8_t, int32_t>(mixed, convert<int8_t, int32_t, kCast<THREE>>, 64,
                                  [](int i) { return mixed(4 * i + 3); });
  check_function<float, half>(mixed, convert<float, half, kCast<ONE, RoundMode::CAST_RINT>>, 128,
                              [](int i) { return i % 2 == 1 ? mixed(i / 2) : 0; });
  check_function<int32_t, uint8_t>(positive, convert<int32_t, uint8_t, kCast<TWO>>, 256,
                                   [](int i) { return i % 4 == 2 ? positive(i / 4) : 0; });
  check_function<float, int32_t>(quarters, convert<float, int32_t, kCast<UNKNOWN, RoundMode::CAST_CEIL>>, 64,
                                 [&](int i) { return std::ceil(quarters(i)); });
  check_function<float, int32_t>(quarters, convert<float, int32_t, kCast<UNKNOWN, RoundMode::CAST_ROUND>>, 64,
                                 [&](int i) { return std::round(quarters(i)); });
  check_function<int32_t, int64_t>(mixed, convert<int32_t, int64_t, kCast<ZERO>>, 32,
                                   [](int i) { return mixed(2 * i); });
  check_function<int32_t, int64_t>(
      mixed, convert<int32_t, int64_t, kCast<ZERO>, RegTraitNumOne, RegTraitNumTwo>, 64, mixed);
  check_function<int64_t, float>(mixed, convert<int64_t, float, kCast<ZERO>, RegTraitNumTwo>, 64, mixed);

  SECTION("the mask is read as the source's type") {
    const auto body = [](half* in, float* out) {
      RegTensor<float> result;
      Cast<float, half, kCast<ONE>>(result, loaded(in), first<half>(9));
      store_all(out, result);
    };
    check_function<half, float>(mixed, body, 64, [](int i) { return i < 4 ? mixed(2 * i + 1) : 0; });
  }
  SECTION("two 4-bit elements share a slot") {
    const auto body = [](half* in, half* out) {
      RegTensor<int4x2_t> packed;
      RegTensor<half> result;
      Cast<int4x2_t, half, kCast<ONE, RoundMode::CAST_RINT>>(packed, loaded(in), CreateMask<half>());
      Cast<half, int4x2_t, kCast<ONE>>(result, packed, CreateMask<uint8_t>());
      store_all(out, result);
      store_all(reinterpret_cast<int4x2_t*>(out + 128), packed);
    };
    check_function<half>(mixed, body, 128, [](int i) { return std::clamp(mixed(i), -8.0, 7.0); });
    check_function<half, uint32_t>(
        [](int i) { return i % 8; }, [&](half* in, uint32_t* out) { body(in, reinterpret_cast<half*>(out)); },
        66,
        [](int i) {
          return i < 64    ? raw_bits(half(2 * i % 8)) | raw_bits(half(2 * i % 8 + 1)) << 16
                 : i == 64 ? 0x1000
                           : 0x3200;
        });
  }
  SECTION("ExpSub and MulsCast convert too") {
    const auto widening = [](half* in, float* out) {
      RegTensor<float> result;
      ExpSub<float, half, ONE>(result, loaded(in), loaded(in + 128), CreateMask<half>());
      store_all(out, result);
    };
    check_function<half, float>(
        mixed, widening, 64, [](int i) { return std::exp(mixed(2 * i + 1) - mixed(2 * i + 129)); }, 0x1p-23);
    const auto narrowing = [](float* in, half* out) {
      RegTensor<half> result;
      MulsCast<half, float, float, ZERO>(result, loaded(in), 3, CreateMask<float>());
      store_all(out, result);
      FusedMulsCast<half, float, float, ZERO>(result, loaded(in), 3, CreateMask<float>());
      store_all(out + 128, result);
    };
    // 683 * 3 lies halfway between two halves, and rounds away from zero.
    check_function<float, half>([](int) { return 683; }, narrowing, 256,
                                [](int i) { return i % 2 == 0 ? 2050 : 0; });
  }
}

TEST_CASE("the CTRL register decides whether a Cast saturates, unless its bit 60 leaves that to the trait") {
  const auto check = [](void (*body)(int32_t*, uint8_t*), void (*mode)(), double expected) {
    check_function<int32_t, uint8_t>([](int) { return 257; }, body, 1, [&](int) { return expected; }, 0,
                                     mode);
  };
  const auto wrapping =
      convert<int32_t, uint8_t, kCast<RegLayout::ZERO, RoundMode::UNKNOWN, SatMode::NO_SAT>>;
  const auto saturating = convert<int32_t, uint8_t, kCast<RegLayout::ZERO, RoundMode::UNKNOWN, SatMode::SAT>>;
  check(
      wrapping, [] {}, 255);
  check(
      saturating, [] { AscendC::SetCtrlSpr<59, 59>(1); }, 1);
  check(
      wrapping, [] { AscendC::SetCtrlSpr<60, 60>(0); }, 1);
  check(
      saturating, [] { AscendC::SetCtrlSpr<59, 60>(1); }, 255);
}

template <class T, class Out = T, const RegTrait& kTrait = RegTraitNumOne, class Call>
void check_reduction(Call call, uint32_t enabled, const Numbers& first_lanes, double (*input)(int) = mixed) {
  const auto body = [&](T* in, Out* out) {
    RegTensor<Out, kTrait> result;
    call(result, loaded<T, kTrait>(in), first<T, kTrait>(enabled));
    store_all(out, result);
  };
  check_function<T, Out>(input, body, 256 / sizeof(Out),
                         [&](int i) { return i < std::ssize(first_lanes) ? first_lanes[i] : 0; });
}

#define REDUCTION(...) [](auto& d, const auto& a, const MaskReg& m) { __VA_ARGS__(d, a, m); }

TEST_CASE("a reduction fills its first lanes, with an extreme's first index beside it, and zeroes the rest") {
  const auto sum = [](int from, int to) {
    const Numbers all = numbers(to, mixed);
    return std::accumulate(all.begin() + from, all.end(), 0.0);
  };
  // mixed() is first 11 in lane 14, and -11 in lane 3.
  check_reduction<float>(REDUCTION(Reduce<ReduceType::SUM>), 50, {sum(0, 50)});
  check_reduction<half>(REDUCTION(ReduceSum), 100, {sum(0, 100)});
  check_reduction<int16_t, int32_t>(REDUCTION(Reduce<ReduceType::SUM>), 128, {128 * 30000},
                                    [](int) { return 30000.0; });
  check_reduction<int64_t, int64_t, RegTraitNumTwo>(REDUCTION(Reduce<ReduceType::SUM>), 60, {60 * -3e9},
                                                    [](int) { return -3e9; });
  check_reduction<int32_t>(REDUCTION(Reduce<ReduceType::MAX>), 64, {11, 14});
  check_reduction<int64_t, int64_t, RegTraitNumTwo>(REDUCTION(ReduceMin), 64, {-11, 3});
  check_reduction<float>(REDUCTION(ReduceMax), 14, {13, 13 * 0x1p-149}, index_itself);
  check_reduction<float>(REDUCTION(ReduceMax), 0, {-HUGE_VAL});
  check_reduction<int16_t>(REDUCTION(ReduceMin), 0, {32767});
  check_reduction<float>(REDUCTION(ReduceSumWithDataBlock), 10, {sum(0, 8), sum(8, 10)});
  check_reduction<int32_t>(REDUCTION(ReduceMinWithDataBlock), 64, {0, 8, 16, 24, 32, 40, 48, 56},
                           index_itself);
  check_reduction<float>(REDUCTION(ReduceDataBlock<ReduceType::SUM>), 20,
                         {sum(0, 8), sum(8, 16), sum(16, 20)});
  check_reduction<int32_t>(REDUCTION(ReduceMaxWithDataBlock), 64, {7, 15, 23, 31, 39, 47, 55, 63},
                           index_itself);
  check_reduction<half>(REDUCTION(PairReduceElem), 5, {sum(0, 2), sum(2, 4), sum(4, 5)});
  // In a tree the 1s meet before they meet 2048, where a half cannot hold 2049.
  check_reduction<half>(REDUCTION(ReduceSum), 4, {2050}, [](int i) { return i == 0 ? 2048.0 : 1; });
}

TEST_CASE("Histograms adds to its bins, and Arange counts up or down") {
  const auto byte_at = [](int i) { return i * i % 251; };
  const auto body = [](uint8_t* in, uint16_t* out) {
    RegTensor<uint16_t> low;
    RegTensor<uint16_t> high;
    Duplicate(low, 100);
    Duplicate(high, 0);
    Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(low, loaded(in),
                                                                                      first<uint8_t>(200));
    Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(high, loaded(in),
                                                                                       first<uint8_t>(200));
    store_all(out, low);
    store_all(out + 128, high);
  };
  check_function<uint8_t, uint16_t>(byte_at, body, 256, [&](int bin) {
    const Numbers bytes = numbers(200, byte_at);
    return bin < 128 ? 100 + std::ranges::count(bytes, bin)
                     : std::ranges::count_if(bytes, [&](double x) { return x <= bin; });
  });

  const auto counting = []<IndexOrder kOrder, const RegTrait & kTrait, class T>(T* /*in*/, T* out) {
    RegTensor<T, kTrait> result;
    Arange<T, kOrder>(result, 120);
    store_all(out, result);
  };
  using enum IndexOrder;
#define COUNTING(order, trait) [&](auto* in, auto* out) { counting.operator()<order, trait>(in, out); }
  check_function<int8_t>(mixed, COUNTING(INCREASE_ORDER, RegTraitNumOne), 256,
                         [](int i) { return static_cast<int8_t>(120 + i); });
  check_function<half>(mixed, COUNTING(DECREASE_ORDER, RegTraitNumOne), 128, [](int i) { return 247 - i; });
  check_function<int64_t>(mixed, COUNTING(INCREASE_ORDER, RegTraitNumTwo), 64, [](int i) { return 120 + i; });
  check_function<int64_t>(mixed, COUNTING(DECREASE_ORDER, RegTraitNumTwo), 64, [](int i) { return 183 - i; });
}

}  // namespace
}  // namespace aicsim::test
