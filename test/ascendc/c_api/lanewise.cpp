// Every lane-wise call of the C API, in all three forms, against its formula.
#include <cmath>

#include "ascendc/c_api/bench.h"

namespace aicsim::test {
namespace {

enum class Form : uint8_t { Count, Sync, Strided };

constexpr uint32_t kCount = 150;
constexpr int kRepeats = 2;
constexpr int64_t kRoom = 52 * kBlockBytes;

// No two operands have the same strides, so a mix-up of two parameters shows.
struct Strides {
  uint8_t block;
  uint8_t repeat;
};
constexpr Strides kDst{2, 17};
constexpr Strides kSrc0{3, 25};
constexpr Strides kSrc1{1, 9};

struct Row {
  const char* name;
  DType to;
  DType from;
  void (*call)(Form form, void* dst, void* src0, void* src1);
  std::function<double(double a, double b, double old)> formula;
  double tolerance = 0;  // relative
};

// The arguments after the first three are the scalar, if the call takes one.
#define ONE_SOURCE(name, To, From, ...) \
#name, kDTypeOf<To>, kDTypeOf<From>, [](Form form, void* dst, void* src, void* /*unused*/) {           \
    std::add_pointer_t<To> to = static_cast<To*>(dst);                                                   \
    std::add_pointer_t<From> from = static_cast<From*>(src);                                             \
    if (form == Form::Count) return name(to, from, __VA_ARGS__ __VA_OPT__(, ) kCount);                   \
    if (form == Form::Sync) return name##_sync(to, from, __VA_ARGS__ __VA_OPT__(, ) kCount);             \
    name(to, from, __VA_ARGS__ __VA_OPT__(, ) kRepeats, kDst.block, kSrc0.block, kDst.repeat, kSrc0.repeat); \
  }
#define TWO_SOURCES(name, To, From) \
#name, kDTypeOf<To>, kDTypeOf<From>, [](Form form, void* dst, void* src0, void* src1) {              \
    std::add_pointer_t<To> to = static_cast<To*>(dst);                                                 \
    std::add_pointer_t<From> a = static_cast<From*>(src0);                                             \
    std::add_pointer_t<From> b = static_cast<From*>(src1);                                             \
    if (form == Form::Count) return name(to, a, b, kCount);                                            \
    if (form == Form::Sync) return name##_sync(to, a, b, kCount);                                      \
    name(to, a, b, kRepeats, kDst.block, kSrc0.block, kSrc1.block, kDst.repeat, kSrc0.repeat, kSrc1.repeat); \
  }
#define FORMULA(...)                                                                                \
  []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double old) -> double { \
    return __VA_ARGS__;                                                                             \
  }

int64_t index_of_lane(DType type, Strides strides, int64_t repeat, int64_t lane) {
  const int64_t per_block = 8 * kBlockBytes / bits_of(type);
  return (repeat * strides.repeat + lane / per_block * strides.block) * per_block + lane % per_block;
}

// `input` gives the numbers of the first source, which are then cut to what its type holds.
void check_row(CBench& bench, const Row& row, const std::function<double(int64_t)>& input) {
  const auto held = [&](double value) { return to_double(row.from, from_double(row.from, value)); };
  const int64_t sources = 8 * kRoom / bits_of(row.from);
  const Numbers a = numbers(sources, [&](int64_t i) { return held(input(i)); });
  const Numbers b = numbers(sources, [](int64_t i) { return static_cast<double>(1 << i % 3); });
  const int64_t lanes = 8 * kRepeatBytes / std::max(bits_of(row.from), bits_of(row.to));
  for (const Form form : {Form::Count, Form::Sync, Form::Strided}) {
    INFO(row.name << " to " << name_of(row.to) << ", form " << static_cast<int>(form));
    Numbers expected(8 * kRoom / bits_of(row.to), CBench::kBlank);
    Numbers actual;
    bench.run([&] {
      void* dst = bench.ub(row.to, expected);
      void* src0 = bench.ub(row.from, a);
      row.call(form, dst, src0, bench.ub(row.from, b));
      if (form != Form::Sync) asc_sync();
      actual = CBench::read(dst, row.to, std::ssize(expected));
    });
    for (int64_t i = 0; i < (form == Form::Strided ? kRepeats * lanes : kCount); ++i) {
      const auto at = [&](DType type, Strides strides) {
        return form == Form::Strided ? index_of_lane(type, strides, i / lanes, i % lanes) : i;
      };
      expected[at(row.to, kDst)] =
          row.formula(a[at(row.from, kSrc0)], b[at(row.from, kSrc1)], CBench::kBlank);
    }
    const auto [got, wanted] = std::ranges::mismatch(actual, expected, [&](double one, double other) {
      return std::abs(one - other) <= row.tolerance * std::abs(other);
    });
    if (got != actual.end())
      FAIL_CHECK("element " << got - actual.begin() << " is " << *got << ", not " << *wanted);
  }
}

void check_rows(const std::vector<Row>& rows, const std::function<double(int64_t)>& input) {
  CBench bench("a2");
  for (const Row& row : rows) check_row(bench, row, input);
}

double small_signed(int64_t i) { return static_cast<double>(i * 7 % 23 - 11); }
double small_positive(int64_t i) { return static_cast<double>(i * 7 % 23 + 1); }

TEST_CASE("each arithmetic call of the C API computes its formula, by count and by strides") {
  check_rows({{ONE_SOURCE(asc_abs, half, half), FORMULA(std::abs(a))},
              {ONE_SOURCE(asc_exp, float, float), FORMULA(std::exp(a)), 1e-6},
              {ONE_SOURCE(asc_not, int16_t, int16_t), FORMULA(-a - 1)},
              {ONE_SOURCE(asc_relu, int32_t, int32_t), FORMULA(std::max(a, 0.0))},
              {ONE_SOURCE(asc_copy, int32_t, int32_t), FORMULA(a)},
              {ONE_SOURCE(asc_add_scalar, half, half, 3), FORMULA(a + 3)},
              {ONE_SOURCE(asc_sub_scalar, half, half, 2.5), FORMULA(a - 2.5)},
              {ONE_SOURCE(asc_sub_scalar, int16_t, int16_t, -4), FORMULA(a + 4)},
              {ONE_SOURCE(asc_mul_scalar, float, float, 1.5), FORMULA(a * 1.5)},
              {ONE_SOURCE(asc_max_scalar, int32_t, int32_t, 2), FORMULA(std::max(a, 2.0))},
              {ONE_SOURCE(asc_min_scalar, int16_t, int16_t, 2), FORMULA(std::min(a, 2.0))},
              {ONE_SOURCE(asc_leakyrelu, float, float, 0.25), FORMULA(a > 0 ? a : a / 4)},
              {ONE_SOURCE(asc_shiftleft, int32_t, int32_t, 3), FORMULA(a * 8)},
              {ONE_SOURCE(asc_shiftright, int16_t, int16_t, 2), FORMULA(std::floor(a / 4))},
              {ONE_SOURCE(asc_shiftright_round, int32_t, int32_t, 2), FORMULA(std::floor(a / 4 + 0.5))},
              {ONE_SOURCE(asc_axpy, float, half, 2), FORMULA(old + 2 * a)},
              {TWO_SOURCES(asc_add, float, float), FORMULA(a + b)},
              {TWO_SOURCES(asc_sub, int16_t, int16_t), FORMULA(a - b)},
              {TWO_SOURCES(asc_mul, int32_t, int32_t), FORMULA(a * b)},
              {TWO_SOURCES(asc_div, half, half), FORMULA(a / b)},
              {TWO_SOURCES(asc_max, half, half), FORMULA(std::max(a, b))},
              {TWO_SOURCES(asc_min, float, float), FORMULA(std::min(a, b))},
              {TWO_SOURCES(asc_and, int16_t, int16_t), FORMULA(static_cast<int>(a) & static_cast<int>(b))},
              {TWO_SOURCES(asc_or, int16_t, int16_t), FORMULA(static_cast<int>(a) | static_cast<int>(b))},
              {TWO_SOURCES(asc_fma, float, half), FORMULA(a * b + old)},
              {TWO_SOURCES(asc_mul_add, float, float), FORMULA(a * old + b)},
              {TWO_SOURCES(asc_mul_add_relu, half, half), FORMULA(std::max(a * old + b, 0.0))},
              {TWO_SOURCES(asc_add_relu, half, half), FORMULA(std::max(a + b, 0.0))},
              {TWO_SOURCES(asc_add_relu, int8_t, int16_t), FORMULA(std::max(a + b, 0.0))},
              {TWO_SOURCES(asc_sub_relu, float, float), FORMULA(std::max(a - b, 0.0))},
              {TWO_SOURCES(asc_sub_relu, half, float), FORMULA(std::max(a - b, 0.0))},
              {TWO_SOURCES(asc_mul_cast_half2int8, int8_t, half), FORMULA(a * b)},
              {TWO_SOURCES(asc_mul_cast_half2uint8, uint8_t, half), FORMULA(std::max(a * b, 0.0))}},
             small_signed);
  // A2 only estimates a reciprocal, to about eight bits.
  check_rows({{ONE_SOURCE(asc_log, float, float), FORMULA(std::log(a)), 1e-6},
              {ONE_SOURCE(asc_sqrt, float, float), FORMULA(std::sqrt(a)), 1e-6},
              {ONE_SOURCE(asc_rsqrt, float, float), FORMULA(1 / std::sqrt(a)), 0x1p-8},
              {ONE_SOURCE(asc_rcp, float, float), FORMULA(1 / a), 0x1p-8}},
             small_positive);
}

double to_even(double x) { return std::nearbyint(x); }
double to_away(double x) { return std::round(x); }
double to_below(double x) { return std::floor(x); }
double to_above(double x) { return std::ceil(x); }
double to_zero(double x) { return std::trunc(x); }
double to_odd(double x) {
  return x == std::floor(x) || std::fmod(std::floor(x), 2) != 0 ? std::floor(x) : std::ceil(x);
}

// Rounds to that many significant bits, or with 0 to an integer.
std::function<double(double, double, double)> rounded(double (*round)(double), int bits) {
  return [=](double a, double /*b*/, double /*old*/) {
    const int shift = bits == 0 || a == 0 ? 0 : bits - 1 - std::ilogb(a);
    return std::ldexp(round(std::ldexp(a, shift)), -shift);
  };
}

// clang-format off
#define ROUNDINGS(name, To, From, bits)                     \
  {ONE_SOURCE(name##_rn, To, From), rounded(to_even, bits)},  \
  {ONE_SOURCE(name##_rna, To, From), rounded(to_away, bits)}, \
  {ONE_SOURCE(name##_rd, To, From), rounded(to_below, bits)}, \
  {ONE_SOURCE(name##_ru, To, From), rounded(to_above, bits)}, \
  {ONE_SOURCE(name##_rz, To, From), rounded(to_zero, bits)}
#define ALL_ROUNDINGS(name, To, From, bits) \
  {ONE_SOURCE(name, To, From), rounded(to_even, bits)}, ROUNDINGS(name, To, From, bits)
// clang-format on

// Steps of a quarter give ties, and values on both sides of them.
TEST_CASE("each conversion of the C API rounds as its name says") {
  const auto quarters = [](int64_t i) { return static_cast<double>(i % 53 - 26) / 4; };
  check_rows({ROUNDINGS(asc_bfloat162int32, int32_t, bfloat16_t, 0),
              ROUNDINGS(asc_float2float, float, float, 0),
              ROUNDINGS(asc_float2int16, int16_t, float, 0),
              ROUNDINGS(asc_float2int32, int32_t, float, 0),
              ROUNDINGS(asc_float2int64, int64_t, float, 0),
              ALL_ROUNDINGS(asc_half2int4, int4b_t, half, 0),
              ALL_ROUNDINGS(asc_half2int8, int8_t, half, 0),
              ROUNDINGS(asc_half2int16, int16_t, half, 0),
              ROUNDINGS(asc_half2int32, int32_t, half, 0),
              {ONE_SOURCE(asc_bfloat162float, float, bfloat16_t), FORMULA(a)},
              {ONE_SOURCE(asc_half2float, float, half), FORMULA(a)},
              {ONE_SOURCE(asc_int42half, half, int4b_t), FORMULA(a)},
              {ONE_SOURCE(asc_int82half, half, int8_t), FORMULA(a)},
              {ONE_SOURCE(asc_int162float, float, int16_t), FORMULA(a)},
              {ONE_SOURCE(asc_int322int16, int16_t, int32_t), FORMULA(a)},
              {ONE_SOURCE(asc_int322int64, int64_t, int32_t), FORMULA(a)},
              {ONE_SOURCE(asc_int642int32, int32_t, int64_t), FORMULA(a)}},
             quarters);
  check_rows({ALL_ROUNDINGS(asc_half2uint8, uint8_t, half, 0),
              {ONE_SOURCE(asc_uint82half, half, uint8_t), FORMULA(a)}},
             [](int64_t i) { return static_cast<double>(i % 800) / 4; });

  // These numbers have two more bits than the result can hold.
  const auto beyond = [](int bits) {
    return [=](int64_t i) {
      return static_cast<double>(((int64_t{2} << bits) + i % 29) * (i % 2 == 0 ? 1 : -1));
    };
  };
  check_rows({ROUNDINGS(asc_float2bfloat16, bfloat16_t, float, 8)}, beyond(8));
  check_rows({ALL_ROUNDINGS(asc_float2half, half, float, 11),
              ALL_ROUNDINGS(asc_int162half, half, int16_t, 11),
              {ONE_SOURCE(asc_float2half_ro, half, float), rounded(to_odd, 11)}},
             beyond(11));
  check_rows(
      {ALL_ROUNDINGS(asc_int322float, float, int32_t, 24), ROUNDINGS(asc_int642float, float, int64_t, 24)},
      beyond(24));
}

// The results for a block of 16 sources fill one half of a block of dst.
Numbers in_half_blocks(int half_block, const std::function<double(int64_t)>& result_at) {
  return numbers(256, [&](int64_t i) {
    return i % 32 / 16 == half_block ? result_at(i / 32 * 16 + i % 16) : CBench::kBlank;
  });
}

template <class Call>
Numbers dequantized(CBench& bench, bool by_lane, Call call) {
  float scales[ASC_VDEQ_SIZE];
  int16_t offsets[ASC_VDEQ_SIZE];
  bool is_signed[ASC_VDEQ_SIZE];
  for (uint32_t lane = 0; lane < ASC_VDEQ_SIZE; ++lane)
    scales[lane] = 1, offsets[lane] = static_cast<int16_t>(-lane), is_signed[lane] = true;
  by_lane ? asc_set_deq_scale(bench.blank<uint64_t>(16), scales, offsets, is_signed)
          : asc_set_deq_scale(1, -5, true);
  auto* dst = bench.blank<int8_t>(256);
  call(dst, bench.ub<int16_t>(counting(128)));
  return CBench::settled(dst, 256);
}

TEST_CASE("the C API fills, dequantises and obeys the mask") {
  const auto by_lane = [](int64_t i) { return static_cast<double>(i - i % 16); };
  const auto uniform = [](int64_t i) { return static_cast<double>(i - 5); };
  check_c_cases(
      {"a2"},
      {{"asc_duplicate",
        [](CBench& bench) {
          auto* x = bench.blank<float>(200);
          asc_duplicate(x, 1, 3);
          asc_duplicate_sync(x + 8, 2, 2);
          asc_duplicate(x + 16, 3, 1, 2, 8);
          return CBench::settled(x, 40);
        },
        numbers(40,
                [](int64_t i) {
                  return i < 3 ? 1 : i == 8 || i == 9 ? 2 : i / 8 == 2 || i / 8 == 4 ? 3 : CBench::kBlank;
                })},
       {"asc_set_vector_mask, by bits and by count",
        [](CBench& bench) {
          auto* x = bench.blank<half>(256);
          asc_set_vector_mask(0b10, 0b100);
          asc_duplicate(x, 1, 1, 1, 8);
          asc_set_mask_count();
          asc_set_vector_mask(0, 130);
          asc_duplicate(x + 96, 2, 1, 1, 8);
          asc_set_mask_norm();
          asc_set_vector_mask(UINT64_MAX, UINT64_MAX);
          return CBench::settled(x, 256);
        },
        numbers(256,
                [](int64_t i) { return i == 2 || i == 65    ? 1
                                       : i >= 96 && i < 226 ? 2
                                                            : CBench::kBlank; })},
       {"asc_deq_int322half",
        [](CBench& bench) {
          auto* x = bench.blank<half>(64);
          asc_set_deq_scale(half(0.5));
          asc_deq_int322half(x, bench.ub<int32_t>(counting(64)), 64);
          return CBench::settled(x, 64);
        },
        numbers(64, [](int64_t i) { return static_cast<double>(i) / 2; })},
       {"asc_deq_int162b8_l",
        [](CBench& bench) {
          return dequantized(bench, false, [](auto* dst, auto* src) { asc_deq_int162b8_l(dst, src, 128); });
        },
        in_half_blocks(0, uniform)},
       {"asc_deq_int162b8_h",
        [](CBench& bench) {
          return dequantized(bench, false,
                             [](auto* dst, auto* src) { asc_deq_int162b8_h(dst, src, 1, 1, 1, 8, 8); });
        },
        in_half_blocks(1, uniform)},
       {"asc_vdeq_int162b8_l",
        [](CBench& bench) {
          return dequantized(bench, true,
                             [](auto* dst, auto* src) { asc_vdeq_int162b8_l_sync(dst, src, 128); });
        },
        in_half_blocks(0, by_lane)},
       {"asc_vdeq_int162b8_h",
        [](CBench& bench) {
          return dequantized(bench, true, [](auto* dst, auto* src) { asc_vdeq_int162b8_h(dst, src, 128); });
        },
        in_half_blocks(1, by_lane)}});
}

}  // namespace
}  // namespace aicsim::test
