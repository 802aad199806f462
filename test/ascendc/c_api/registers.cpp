// The C API's calls on vector registers, each against a formula for its lanes.
#include <cmath>

#include "ascendc/c_api/bench.h"

namespace aicsim::test {
namespace {

using api::c_api::Register;
using LaneAt = std::function<double(int64_t)>;

template <class T>
constexpr int64_t kLanes = 256 / sizeof(T);

double left_at(int64_t lane) { return static_cast<double>(lane * 7 % 23 - 11); }
double right_at(int64_t lane) { return static_cast<double>(lane * 5 % 4 + 1); }
double lane_number(int64_t lane) { return static_cast<double>(lane); }

// Runs `body(d, x, y, all)` and returns the lanes of d, which starts blank.
template <class To, class From, class Body>
CCase on_registers(const char* name, const LaneAt& x_at, const LaneAt& y_at, Body body,
                   const LaneAt& expected) {
  const auto kernel = [=](CBench& bench) {
    From* x = bench.ub<From>(numbers(kLanes<From>, x_at));
    From* y = bench.ub<From>(numbers(kLanes<From>, y_at));
    To* start = bench.blank<To>(kLanes<To>);
    To* out = bench.blank<To>(kLanes<To>);
    __VEC_SCOPE__ {
      Register<From> left, right;
      Register<To> result;
      const vector_bool all = asc_create_mask_b8(PAT_ALL);
      asc_loadalign(left, x);
      asc_loadalign(right, y);
      asc_loadalign(result, start);
      body(result, left, right, all);
      asc_storealign(out, result, all);
    }
    return CBench::settled(out, kLanes<To>);
  };
  return {name, kernel, numbers(kLanes<To>, expected)};
}

// clang-format off
#define LANES(To, From, x_at, y_at, expected, ...)                                                               \
  on_registers<To, From>(#__VA_ARGS__, x_at, y_at,                                                               \
      [](Register<To>& d, [[maybe_unused]] Register<From>& x, [[maybe_unused]] Register<From>& y,                \
         [[maybe_unused]] vector_bool all) {                                                                     \
        [[maybe_unused]] vector_bool p, q;                                                                       \
        [[maybe_unused]] Register<To> e;                                                                         \
        __VA_ARGS__;                                                                                             \
      },                                                                                                         \
      [](int64_t i) -> double {                                                                                  \
        [[maybe_unused]] const double x = x_at(i), y = y_at(i);                                                  \
        return expected;                                                                                         \
      })
#define FLOATS(expected, ...) LANES(float, float, left_at, right_at, expected, __VA_ARGS__)
#define INTS(expected, ...) LANES(int32_t, int32_t, left_at, right_at, expected, __VA_ARGS__)
// Shows mask p as ones and zeros.
#define MASK(T, expected, ...) LANES(T, T, left_at, right_at, (expected) ? 1 : 0, __VA_ARGS__; asc_duplicate_scalar(d, 1, p))
// The same, where p and q start as the lanes in which x > 0 and y > 2.
#define TWO_MASKS(expected, ...) MASK(int32_t, expected, asc_gt_scalar(p, x, 0, all); asc_gt_scalar(q, y, 2, all); __VA_ARGS__)

double quarters_at(int64_t lane) { return left_at(lane) / 4; }
double square_at(int64_t lane) { return right_at(lane) * right_at(lane); }
double large_at(int64_t lane) { return 4294967295.0 - static_cast<double>(lane % 8); }
double odd_one_at(int64_t lane) { return static_cast<double>(lane % 2); }
double zero_at(int64_t /*lane*/) { return 0; }
double wrapped(double value) { return value - 4294967296.0 * std::floor(value / 4294967296.0); }
int32_t whole(double value) { return static_cast<int32_t>(value); }

double sum_of(int64_t first, int64_t count, const LaneAt& at) {
  double sum = 0;
  for (int64_t lane = first; lane < first + count; ++lane) sum += at(lane);
  return sum;
}

double extreme_of(int64_t first, int64_t count, double sign) {
  double most = -100;
  for (int64_t lane = first; lane < first + count; ++lane) most = std::max(most, sign * left_at(lane));
  return sign * most;
}

TEST_CASE("the C API's arithmetic on registers") {
  check_c_cases({"950pr"}, {
      FLOATS(std::abs(x), asc_abs(d, x, all)), INTS(-x, asc_neg(d, x, all)), FLOATS(std::max(x, 0.0), asc_relu(d, x, all)),
      LANES(float, float, square_at, right_at, y, asc_sqrt(d, x, all)),
      FLOATS(std::round(std::exp(y)), asc_exp(e, y, all); asc_round(d, e, all)),
      FLOATS(std::round(16 * std::log(y)), asc_ln(e, y, all); asc_mul_scalar(e, e, 16, all); asc_round(d, e, all)),
      LANES(float, float, quarters_at, right_at, std::nearbyint(x), asc_rint(d, x, all)),
      LANES(float, float, quarters_at, right_at, std::round(x), asc_round(d, x, all)),
      LANES(float, float, quarters_at, right_at, std::floor(x), asc_floor(d, x, all)),
      LANES(half, half, quarters_at, right_at, std::ceil(x), asc_ceil(d, x, all)),
      LANES(float, float, quarters_at, right_at, std::trunc(x), asc_trunc(d, x, all)),
      FLOATS(x + y, asc_add(d, x, y, all)), FLOATS(x - y, asc_sub(d, x, y, all)), FLOATS(x * y, asc_mul(d, x, y, all)),
      FLOATS(static_cast<float>(x / y), asc_div(d, x, y, all)), FLOATS(std::max(x, y), asc_max(d, x, y, all)),
      FLOATS(std::min(x, y), asc_min(d, x, y, all)), FLOATS(x > 0 ? x : x * y, asc_prelu(d, x, y, all)),
      FLOATS(std::abs(x - y), asc_abs_sub(d, x, y, all)), FLOATS(7 * x + y, asc_madd(d, x, y, all)),
      FLOATS(i < 8 ? x + y : 0, asc_add(d, x, y, asc_create_mask_b32(PAT_VL8))),
      FLOATS(x + 3, asc_add_scalar(d, x, 3, all)), FLOATS(x * 3, asc_mul_scalar(d, x, 3, all)),
      FLOATS(std::max(x, 3.0), asc_max_scalar(d, x, 3, all)), FLOATS(std::min(x, 3.0), asc_min_scalar(d, x, 3, all)),
      FLOATS(x > 0 ? x : x / 2, asc_leakyrelu(d, x, 0.5F, all)), FLOATS(3 * x + 7, asc_axpy(d, x, 3, all)),
      LANES(uint32_t, uint32_t, large_at, right_at, wrapped(x * y), asc_mull(d, e, x, y, all)),
      LANES(uint32_t, uint32_t, large_at, right_at, y - 1, asc_mull(e, d, x, y, all)),
      LANES(uint32_t, uint32_t, large_at, right_at, wrapped(x + y), asc_add(p, d, x, y, all)),
      LANES(uint32_t, uint32_t, large_at, right_at, 2 * y + (x + y > 4294967295.0),
            asc_add(p, e, x, y, all); asc_addc(q, d, y, y, p, all)),
      LANES(uint32_t, uint32_t, lane_number, right_at, wrapped(x - y), asc_sub(p, d, x, y, all)),
      LANES(uint32_t, uint32_t, lane_number, right_at, wrapped(x < y ? -1 : 0),
            asc_sub(p, e, x, y, all); asc_subc(q, d, y, y, p, all)),
      FLOATS(std::round(std::exp(y - 1)), asc_duplicate_scalar(x, 1); asc_exp_sub(e, y, x, all); asc_round(d, e, all)),
      LANES(float, half, odd_one_at, zero_at, 1, asc_exp_sub(e, x, y, all); asc_round(d, e, all)),
      LANES(float, half, odd_one_at, zero_at, 3, asc_exp_sub_v2(e, x, y, all); asc_round(d, e, all)),
      LANES(half, float, left_at, right_at, i % 2 == 0 ? 3 * left_at(i / 2) : 0, asc_muls(d, x, 3, all)),
      LANES(half, float, left_at, right_at, i % 2 == 1 ? 3 * left_at(i / 2) : 0, asc_muls_v2(d, x, 3, all)),
      INTS(whole(x) & whole(y), asc_and(d, x, y, all)), INTS(whole(x) | whole(y), asc_or(d, x, y, all)),
      INTS(whole(x) ^ whole(y), asc_xor(d, x, y, all)), INTS(~whole(x), asc_not(d, x, all)),
      INTS(y * std::exp2(y), asc_shiftleft(d, y, y, all)), INTS(std::floor(x / std::exp2(y)), asc_shiftright(d, x, y, all)),
      INTS(y * 8, asc_shiftleft_scalar(d, y, 3, all)), INTS(std::floor(x / 4), asc_shiftright_scalar(d, x, 2, all)),
      FLOATS(i == 0 ? sum_of(0, 64, left_at) : 0, asc_reduce_sum(d, x, all)),
      LANES(int32_t, int16_t, left_at, right_at, i == 0 ? sum_of(0, 128, right_at) : 0, asc_reduce_sum(d, y, all)),
      INTS(i == 0 ? 11 : i == 1 ? 13 : 0, asc_reduce_max(d, x, all)), INTS(i == 0 ? -11 : 0, asc_reduce_min(d, x, all)),
      FLOATS(i < 8 ? sum_of(8 * i, 8, left_at) : 0, asc_reduce_sum_datablock(d, x, all)),
      FLOATS(i < 8 ? extreme_of(8 * i, 8, 1) : 0, asc_reduce_max_datablock(d, x, all)),
      FLOATS(i < 8 ? extreme_of(8 * i, 8, -1) : 0, asc_reduce_min_datablock(d, x, all)),
      FLOATS(i < 32 ? sum_of(2 * i, 2, left_at) : 0, asc_pair_reduce_sum(d, x, all)),
      LANES(uint16_t, uint8_t, lane_number, right_at, i >= 1 && i <= 4 ? 7 + 64 : 7, asc_frequency_histogram_bin0(d, y, all)),
      LANES(uint16_t, uint8_t, lane_number, right_at, 7, asc_frequency_histogram_bin1(d, y, all)),
      LANES(uint16_t, uint8_t, lane_number, right_at, 7 + x + 1, asc_cumulative_histogram_bin0(d, x, all)),
      LANES(uint16_t, uint8_t, lane_number, right_at, 7 + x + 129, asc_cumulative_histogram_bin1(d, x, all))});
}

bool is_positive(int64_t lane) { return left_at(lane) > 0; }
bool is_big(int64_t lane) { return right_at(lane) > 2; }
bool is_interleaved(int64_t lane) { return lane % 2 == 0 ? is_positive(lane / 2) : is_big(lane / 2); }

TEST_CASE("the C API's masks") {
#define COMPARISON(name, sign) MASK(float, x sign y, name(p, x, y, all)), MASK(half, x sign 3, name##_scalar(p, x, 3, all))
#define FIRST(count) MASK(int16_t, i < count, p = asc_create_mask_b16(PAT_VL##count))
#define WIDTH(T, bits)                                                                                        \
  MASK(T, i < 5, uint32_t left = kLanes<T> + 5; asc_update_mask_b##bits(left); p = asc_update_mask_b##bits(left)), \
  MASK(T, i % 3 == 0, p = asc_create_mask_b##bits(PAT_M3)),                                                   \
  MASK(T, is_interleaved(i), asc_gt_scalar(p, x, 0, all); asc_gt_scalar(q, y, 2, all); asc_intlv_b##bits(p, q, p, q)), \
  MASK(T, i < kLanes<T> / 2 ? is_positive(2 * i + 1) : is_big(2 * i + 1 - kLanes<T>),                         \
       asc_gt_scalar(p, x, 0, all); asc_gt_scalar(q, y, 2, all); asc_deintlv_b##bits(q, p, p, q))
  check_c_cases({"950pr"}, {
      COMPARISON(asc_eq, ==), COMPARISON(asc_ne, !=), COMPARISON(asc_lt, <), COMPARISON(asc_le, <=),
      COMPARISON(asc_gt, >), COMPARISON(asc_ge, >=),
      FIRST(1), FIRST(2), FIRST(3), FIRST(4), FIRST(8), FIRST(16), FIRST(32), FIRST(64), FIRST(128),
      MASK(float, false, p = asc_create_mask_b32(PAT_ALLF)), MASK(float, i < 32, p = asc_create_mask_b32(PAT_H)),
      MASK(float, i < 16, p = asc_create_mask_b32(PAT_Q)), MASK(float, i % 4 == 0, p = asc_create_mask_b32(PAT_M4)),
      WIDTH(int8_t, 8), WIDTH(int16_t, 16), WIDTH(int32_t, 32),
      TWO_MASKS(x > 0 && y > 2, asc_and(p, p, q, all)), TWO_MASKS(x > 0 || y > 2, asc_or(p, p, q, all)),
      TWO_MASKS((x > 0) != (y > 2), asc_xor(p, p, q, all)), TWO_MASKS(y <= 2, asc_not(p, q, all)),
      TWO_MASKS(y > 2, asc_copy(p, q)), TWO_MASKS(x > 0 && y > 2, asc_copy(p, q, p)),
      TWO_MASKS(i < 32 ? x > 0 : y > 2, asc_select(p, p, q, asc_create_mask_b32(PAT_H))),
      MASK(int16_t, i < 8, asc_pack_to_low(p, asc_create_mask_b32(PAT_VL8))),
      MASK(int16_t, i < 8, asc_pack(p, asc_create_mask_b32(PAT_VL8))),
      MASK(int16_t, i >= 64 && i < 72, asc_pack_to_high(p, asc_create_mask_b32(PAT_VL8))),
      MASK(int16_t, i >= 64 && i < 72, asc_pack_v2(p, asc_create_mask_b32(PAT_VL8))),
      MASK(int32_t, i % 3 == 0, asc_unpack_lower(p, asc_create_mask_b16(PAT_M3))),
      MASK(int32_t, (i + 64) % 3 == 0, asc_unpack_upper(p, asc_create_mask_b16(PAT_M3))),
      LANES(uint32_t, uint32_t, lane_number, right_at, (6 + i / 32) >> i % 32 & 1, asc_copy(p, x, 3); asc_duplicate_scalar(d, 1, p))});
#undef WIDTH
#undef FIRST
#undef COMPARISON
}

TEST_CASE("the C API fills and rearranges registers") {
  check_c_cases({"950pr"}, {
      FLOATS(i < 32 ? x : y, asc_select(d, x, y, asc_create_mask_b32(PAT_H))),
      FLOATS(i < 32 ? x : 7, asc_copy(d, x, asc_create_mask_b32(PAT_H))),
      FLOATS(left_at(0), asc_duplicate(d, x, all)), FLOATS(2.5, asc_duplicate_scalar(d, 2.5F)),
      INTS(10 + i, asc_arange(d, 10)), INTS(10 + 63 - i, asc_arange_descend(d, 10)),
      FLOATS(i < 16 ? left_at(4 * i) : 0, asc_squeeze(d, x, asc_create_mask_b32(PAT_M4))),
      INTS((i + 3) >> 2, asc_unsqueeze(d, asc_create_mask_b32(PAT_M4))),
      INTS(left_at(whole(y)), asc_gather(d, x, (vector_uint32_t)y)),
      FLOATS(i % 2 == 0 ? left_at(i / 2) : right_at(i / 2), asc_intlv(d, e, x, y)),
      FLOATS(i < 32 ? left_at(2 * i + 1) : right_at(2 * i - 63), asc_deintlv(e, d, x, y)),
      LANES(uint16_t, uint32_t, lane_number, right_at, i < 64 ? i : 0, asc_pack_to_low(d, x)),
      LANES(uint16_t, uint32_t, lane_number, right_at, i < 64 ? i : 0, asc_pack(d, x)),
      LANES(uint8_t, uint16_t, lane_number, right_at, i < 128 ? 0 : i - 128, asc_pack_to_high(d, x)),
      LANES(uint8_t, uint16_t, lane_number, right_at, i < 128 ? 0 : i - 128, asc_pack_v2(d, x)),
      LANES(int32_t, int16_t, left_at, right_at, x, asc_unpack_lower(d, x)),
      LANES(int32_t, int16_t, left_at, right_at, left_at(i + 64), asc_unpack_upper(d, x))});
}

// Runs `body` between `in`, which counts from 0, and `out`, which starts blank. x and y hold the first two
// registers of `in`. The result is the first two registers of `out`.
template <class T, class Body>
CCase through_ub(const char* name, Body body, const LaneAt& expected) {
  const auto kernel = [=](CBench& bench) {
    T* in = bench.ub<T>(numbers(4 * kLanes<T>, [](int64_t i) { return sizeof(T) == 1 ? i % 251 : i; }));
    T* out = bench.blank<T>(4 * kLanes<T>);
    asc_clear_ar_spr();
    __VEC_SCOPE__ {
      Register<T> x, y;
      asc_loadalign(x, in);
      asc_loadalign(y, in + kLanes<T>);
      body(out, in, x, y, asc_create_mask_b8(PAT_ALL));
    }
    return CBench::settled(out, 2 * kLanes<T>);
  };
  return {name, kernel, numbers(2 * kLanes<T>, expected)};
}

// An address register that stands at `offset` elements of two bytes.
addr_reg halves_on(uint32_t offset) { return asc_update_addr_reg_b16(offset, {{1}}); }

#define MOVES(T, expected, ...)                                                                                 \
  through_ub<T>(#__VA_ARGS__,                                                                                   \
      [](T* out, [[maybe_unused]] T* in, [[maybe_unused]] Register<T>& x, [[maybe_unused]] Register<T>& y,      \
         [[maybe_unused]] vector_bool all) {                                                                    \
        [[maybe_unused]] vector_bool p;                                                                         \
        [[maybe_unused]] vector_load_unalign loading;                                                           \
        [[maybe_unused]] vector_store_unalign storing;                                                          \
        [[maybe_unused]] addr_reg at;                                                                           \
        __VA_ARGS__;                                                                                            \
      },                                                                                                        \
      [](int64_t i) -> double { return expected; })
#define LOADED(T, expected, ...) MOVES(T, i < kLanes<T> ? (expected) : 7, __VA_ARGS__; asc_storealign(out, x, all))
// Each form loads from 64 bytes on, which is element `from`.
#define LOADS_TO(T, name, advancing, expected, show, ...)                                        \
  LOADED(T, expected, name(__VA_ARGS__, in + 64 / sizeof(T)); show),                             \
  LOADED(T, expected, name(__VA_ARGS__, in, halves_on(32)); show),                               \
  LOADED(T, expected, name(__VA_ARGS__, in, kStep); show),                                       \
  LOADED(T, expected, advancing(__VA_ARGS__, in, kStep); advancing(__VA_ARGS__, in, kStep); show)
#define LOADS(T, name, advancing, expected) LOADS_TO(T, name, advancing, expected, , x)

TEST_CASE("the C API's aligned loads of vectors") {
  static constexpr int32_t kStep = 32;
  check_c_cases({"950pr"}, {
      LOADS(int16_t, asc_loadalign, asc_loadalign_postupdate, 32 + i),
      LOADS(int16_t, asc_loadalign_upsample, asc_loadalign_upsample_postupdate, 32 + i / 2),
      LOADS(int16_t, asc_loadalign_downsample, asc_loadalign_downsample_postupdate, 32 + 2 * i),
      LOADS(int16_t, asc_loadalign_unpack, asc_loadalign_unpack_postupdate, i % 2 == 0 ? 32 + i / 2 : 0),
      LOADS(int16_t, asc_loadalign_brc_elem, asc_loadalign_brc_elem_postupdate, 32),
      LOADS(int16_t, asc_loadalign_brc, asc_loadalign_brc_postupdate, 32),
      LOADS(int16_t, asc_loadalign_brc_datablock, asc_loadalign_brc_datablock_postupdate, 32 + i % 16),
      LOADS(int16_t, asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, 32 + i % 16),
      LOADS(int16_t, asc_loadalign_brc_elem2datablock, asc_loadalign_brc_elem2datablock_postupdate, 32 + i / 16),
      LOADS(int16_t, asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, 32 + i / 16),
      LOADS_TO(int16_t, asc_loadalign_deintlv, asc_loadalign_deintlv_postupdate, 33 + 2 * i, , y, x),
      LOADED(float, 3, asc_loadalign_brc_elem(x, in + 3)), LOADED(uint8_t, i / 2, asc_loadalign_upsample(x, in)),
      LOADED(float, i / 8, asc_loadalign_brc_elem2datablock(x, in)),
      LOADED(int32_t, i % 2 == 0 ? i / 2 : 0, asc_loadalign_unpack(x, in)),
      LOADED(float, 8 + i / 8 * 16 + i % 8, asc_loadalign(x, in, 2, 1, all)),
      LOADED(float, 24 + i / 8 * 16 + i % 8, asc_loadalign_postupdate(x, in, 1, 3, all); asc_loadalign_postupdate(x, in, 2, 1, all))});
}

TEST_CASE("the C API's aligned loads of bytes and masks") {
  static constexpr int32_t kStep = 64;
#define BIT(number) ((64 + (number) / 8) >> (number) % 8 & 1)
#define MASK_LOADS(name, expected) LOADS_TO(uint8_t, name, name##_postupdate, expected, asc_duplicate_scalar(x, 1, p), p)
  check_c_cases({"950pr"}, {
      LOADS(uint8_t, asc_loadalign_unpack4, asc_loadalign_unpack4_postupdate, i % 4 == 0 ? 64 + i / 4 : 0),
      LOADS(uint8_t, asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, i % 4 == 0 ? 64 + i / 4 : 0),
      MASK_LOADS(asc_loadalign, BIT(i)), MASK_LOADS(asc_loadalign_upsample, BIT(i / 2)),
      MASK_LOADS(asc_loadalign_downsample, BIT(2 * i)),
      LOADED(uint32_t, i == 0 ? 1 : 0, asc_loadalign(p, in, 64); asc_not(p, p, asc_create_mask_b32(PAT_VL1)); asc_duplicate_scalar(x, 1, p))});
#undef MASK_LOADS
#undef BIT
}

// Each form stores `count` elements at 64 bytes on, where `j` counts them. `step` is that offset.
#define STORED(T, count, expected, ...) \
  MOVES(T, [](int64_t j) { return j >= 0 && j < (count) ? (expected) : 7; }(i - int64_t{64 / sizeof(T)}), __VA_ARGS__)
#define STORES(T, name, advancing, step, count, expected, source, ...)                                  \
  STORED(T, count, expected, name(out + 64 / sizeof(T), source __VA_OPT__(,) __VA_ARGS__)),             \
  STORED(T, count, expected, name(out, source, halves_on(32) __VA_OPT__(,) __VA_ARGS__)),               \
  STORED(T, count, expected, name(out, source, step __VA_OPT__(,) __VA_ARGS__)),                        \
  STORED(T, count, expected, T* const start = out; out += 2 * kLanes<T>;                                \
         advancing(out, source, step - 512 / (64 / step) __VA_OPT__(,) __VA_ARGS__);                    \
         REQUIRE(out == start + 64 / sizeof(T)); advancing(out, source, 0 __VA_OPT__(,) __VA_ARGS__))

TEST_CASE("the C API's aligned stores") {
  check_c_cases({"950pr"}, {
      STORES(int16_t, asc_storealign, asc_storealign_postupdate, 32, 128, j, x, all),
      STORES(int16_t, asc_storealign_1st, asc_storealign_1st_postupdate, 32, 1, 128, y),
      STORES(int32_t, asc_storealign_pack, asc_storealign_pack_postupdate, 16, 32, 2 * j + ((2 * j + 1) << 16), x, all),
      STORES(int32_t, asc_storealign_pack_quarter, asc_storealign_pack_quarter_postupdate, 16, 16, 0x03020100 + j * 0x04040404, x, all),
      STORES(int32_t, asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, 16, 16, 0x03020100 + j * 0x04040404, x, all),
      STORES(uint16_t, asc_storealign, asc_storealign_postupdate, 64, 16, j < 8 ? 0x1111 : 0, asc_create_mask_b32(PAT_H)),
      STORES(uint16_t, asc_storealign_pack, asc_storealign_pack_postupdate, 64, 8, j < 4 ? 0x5555 : 0, asc_create_mask_b32(PAT_H)),
      STORED(int16_t, 256, j / 2 + j % 2 * 128, asc_storealign_intlv(out + 32, x, y)),
      STORED(int16_t, 256, j / 2 + j % 2 * 128, asc_storealign_intlv(out, x, y, 32)),
      STORED(int16_t, 256, j / 2 + j % 2 * 128, asc_storealign_intlv(out, x, y, halves_on(32))),
      STORED(float, 128, j / 8 % 2 == 0 ? j / 16 * 8 + j % 8 : 7, asc_storealign(out, x, 2, 2, all)),
      STORED(float, 128, j / 8 % 2 == 0 ? j / 16 * 8 + j % 8 : 7,
             asc_storealign_postupdate(out, x, 1, 2, asc_create_mask_b32(PAT_ALLF)); asc_storealign_postupdate(out, x, 2, 1, all))});
}

TEST_CASE("the C API's unaligned and indexed loads and stores") {
#define SQUEEZED(name)                                                                                        \
  MOVES(float, i >= 3 && i < 35 ? 4 * (i - 3) : 7, p = asc_create_mask_b32(PAT_M4);                           \
        name(x, x, p); asc_storeunalign_postupdate(out + 3, storing, x);                                      \
        name(y, y, p); asc_storeunalign_postupdate(out + 3, storing, y); asc_storeunalign_post(out + 3, storing))
#define INDICES(value) Register<uint32_t> index; asc_duplicate_scalar(index, value); asc_mul(index, (vector_uint32_t)x, index, all)
  check_c_cases({"950pr"}, {
      LOADED(float, 3 + i, asc_load(x, in + 3)),
      LOADED(float, 3 + i, asc_loadunalign_pre(loading, in + 3); asc_loadunalign(x, loading, in + 3)),
      LOADED(float, 53 + i, in += 3; asc_loadunalign_pre(loading, in); asc_loadunalign_postupdate(x, loading, in, 50);
             asc_loadunalign_postupdate(x, loading, in, 50)),
      LOADED(half, 5 + i, at = halves_on(5); asc_loadunalign_pre(loading, in, at); asc_loadunalign_postupdate(x, loading, in, at, 0)),
      MOVES(float, i >= 3 && i < 67 ? i - 3 : 7, asc_store(out + 3, x)),
      MOVES(float, i >= 3 && i < 13 ? i - 3 : 7, asc_store(out + 3, x, 10)),
      MOVES(float, i >= 3 && i < 13 ? i - 3 : 7, asc_storeunalign(out + 3, storing, x, 10); asc_storeunalign_post(out, storing, 13)),
      MOVES(float, i < 10 ? i : i < 21 ? 54 + i : 7, asc_storeunalign_postupdate(out, storing, x, 10);
            asc_storeunalign_postupdate(out, storing, y, 11); asc_storeunalign_post_postupdate(out, storing, 0)),
      MOVES(half, i >= 5 && i < 10 ? i - 5 : 7, at = halves_on(5); asc_storeunalign_postupdate(out, storing, x, at);
            asc_storeunalign_post(out, storing, at)),
      MOVES(uint32_t, i == 0 ? 0xFFFF : i == 1 ? 0 : 7, asc_storeunalign_postupdate(out, storing, asc_create_mask_b32(PAT_Q));
            asc_storeunalign_post_postupdate(out, storing, 0)),
      SQUEEZED(asc_squeeze_with_status), SQUEEZED(asc_squeeze_v2),
      LOADED(int32_t, 3 * i, INDICES(3); asc_gather(x, in, index, all)),
      LOADED(int32_t, i / 8 * 16 + i % 8, INDICES(64); asc_gather_datablock(x, in, index)),
      LOADED(int32_t, i < 32 ? i / 8 * 16 + i % 8 : 0, INDICES(64); asc_gather_datablock(x, in, index, asc_create_mask_b32(PAT_VL4))),
      MOVES(int32_t, i % 2 == 0 ? 64 + i / 2 : 7, INDICES(2); asc_scatter(out, y, index, all)),
      MOVES(int32_t, i % 2 == 0 ? 64 + i / 2 : 7, INDICES(2); asc_scatter(y, out, index, all)),
      MOVES(float, i % 64, asc_storealign(out, x, all); asc_mem_bar(SS_ALL); asc_mem_bar(VST_VLD); asc_loadalign(y, out);
            asc_storealign(out + 64, y, all))});
#undef INDICES
#undef SQUEEZED
}
// clang-format on

TEST_CASE("the C API copies the vector unit's mask to a register, with one bit for each lane") {
  const auto shown = []<class T>(CBench& bench, T one, vector_bool (*copy_mask)()) {
    T* out = bench.blank<T>(kLanes<T>);
    AscendC::SetVectorMask<T>(0, 0b1101);
    __VEC_SCOPE__ {
      Register<T> lanes;
      asc_duplicate_scalar(lanes, one, copy_mask());
      asc_storealign(out, lanes, asc_create_mask_b8(PAT_ALL));
    }
    AscendC::ResetMask();
    return CBench::settled(out, 5);
  };
  CBench bench("950pr");
  bench.run([&] {
    CHECK(shown(bench, int16_t{1}, asc_get_mask_spr_b16) == Numbers{1, 0, 1, 1, 0});
    CHECK(shown(bench, int32_t{1}, asc_get_mask_spr_b32) == Numbers{1, 0, 1, 1, 0});
  });
}

TEST_CASE("the C API reads how many bytes it has squeezed") {
  CBench bench("950pr");
  bench.run([&] {
    auto* out = bench.blank<float>(64);
    asc_clear_ar_spr();
    __VEC_SCOPE__ {
      vector_float lanes;
      vector_store_unalign storing;
      asc_duplicate_scalar(lanes, 1);
      asc_squeeze_with_status(lanes, lanes, asc_create_mask_b32(PAT_VL3));
      asc_storeunalign_postupdate(out, storing, lanes);
      asc_storeunalign_post(out, storing);
    }
    asc_sync();
    CHECK(asc_get_squeeze_status() == 12);
    CHECK(asc_get_ar_spr() == 12);
  });
}

TEST_CASE("an address register adds a stride for each pass of each loop") {
  CBench("950pr").run([] {
    const api::c_api::LoopPasses passes{{1, 2, 3, 4}};
    CHECK(asc_update_addr_reg_b8(5, passes).offset == 5);
    CHECK(asc_update_addr_reg_b16(1, 10, passes).offset == 2 * 21);
    CHECK(asc_update_addr_reg_b32(1, 10, 100, passes).offset == 4 * 321);
    CHECK(asc_create_iter_reg_b8(1, 10, 100, 1000, passes).offset == 4321);
    CHECK(asc_create_iter_reg_b16(5, passes).offset == 10);
    CHECK(asc_create_iter_reg_b32(5, passes).offset == 20);
  });
}

}  // namespace
}  // namespace aicsim::test
