// Every conversion between registers in the C API, against what its name says it does.
#include <cmath>
#include <map>
#include <set>

#include "ascendc/c_api/bench.h"

namespace aicsim::test {
namespace {

struct NamedCast {
  std::string name;
  DType from;
  DType to;
  std::function<void(vector_uint8_t&, const vector_uint8_t&, const vector_bool&)> call;
};

template <class From, class To>
NamedCast named_cast(const char* name, void (*call)(To&, const From&, const vector_bool&)) {
  return {name, From::kElement.type, To::kElement.type,
          [call](vector_uint8_t& dst, const vector_uint8_t& src, const vector_bool& mask) {
            To result;
            call(result, static_cast<From>(src), mask);
            dst = static_cast<vector_uint8_t>(result);
          }};
}

// clang-format off
#define ONE(name, From, To) casts.push_back(named_cast<vector_##From, vector_##To>(#name, name));
#define TWO(name, ...) ONE(name, __VA_ARGS__) ONE(name##_v2, __VA_ARGS__)
#define FOUR(name, ...) TWO(name, __VA_ARGS__) ONE(name##_v3, __VA_ARGS__) ONE(name##_v4, __VA_ARGS__)
#define ONE_SAT(name, ...) ONE(name, __VA_ARGS__) ONE(name##_sat, __VA_ARGS__)
#define TWO_SAT(name, ...) TWO(name, __VA_ARGS__) TWO(name##_sat, __VA_ARGS__)
#define FOUR_SAT(name, ...) FOUR(name, __VA_ARGS__) FOUR(name##_sat, __VA_ARGS__)
#define ROUNDED(FORMS, name, ...) FORMS(name##_rn, __VA_ARGS__) FORMS(name##_rna, __VA_ARGS__) \
  FORMS(name##_rd, __VA_ARGS__) FORMS(name##_ru, __VA_ARGS__) FORMS(name##_rz, __VA_ARGS__)

std::vector<NamedCast> named_casts() {
  std::vector<NamedCast> casts;
  ROUNDED(TWO_SAT, asc_float2half, float, half) ROUNDED(TWO_SAT, asc_float2bfloat16, float, bfloat16_t)
  ROUNDED(TWO_SAT, asc_float2int16, float, int16_t) ROUNDED(ONE_SAT, asc_float2int32, float, int32_t)
  ROUNDED(TWO_SAT, asc_float2int64, float, int64_t) ROUNDED(ONE, asc_half2bfloat16, half, bfloat16_t)
  ROUNDED(FOUR_SAT, asc_half2int4x2, half, int4x2_t) ROUNDED(TWO_SAT, asc_half2int8, half, int8_t)
  ROUNDED(TWO_SAT, asc_half2uint8, half, uint8_t) ROUNDED(ONE_SAT, asc_half2int16, half, int16_t)
  ROUNDED(TWO, asc_half2int32, half, int32_t) ROUNDED(ONE_SAT, asc_bfloat162half, bfloat16_t, half)
  ROUNDED(TWO_SAT, asc_bfloat162int32, bfloat16_t, int32_t) ROUNDED(ONE, asc_int162half, int16_t, half)
  ROUNDED(ONE, asc_int322float, int32_t, float) ROUNDED(TWO, asc_int642float, int64_t, float)
  TWO_SAT(asc_float2half_ro, float, half) FOUR_SAT(asc_float2e4m3_rn, float, fp8_e4m3fn_t)
  FOUR_SAT(asc_float2e5m2_rn, float, fp8_e5m2_t) FOUR_SAT(asc_float2hif8_rna, float, hifloat8_t)
  FOUR_SAT(asc_float2hif8_rh, float, hifloat8_t) TWO_SAT(asc_half2hif8_rna, half, hifloat8_t)
  TWO_SAT(asc_half2hif8_rh, half, hifloat8_t) TWO(asc_half2float, half, float) TWO(asc_bfloat162float, bfloat16_t, float)
  FOUR(asc_e4m32float, fp8_e4m3fn_t, float) FOUR(asc_e5m22float, fp8_e5m2_t, float) FOUR(asc_hif82float, hifloat8_t, float)
  TWO(asc_hif82half, hifloat8_t, half) FOUR(asc_int4x22half, int4x2_t, half) FOUR(asc_int4x22bfloat16, int4x2_t, bfloat16_t)
  FOUR(asc_int4x22int16, int4x2_t, int16_t) TWO(asc_int82half, int8_t, half) TWO(asc_int82int16, int8_t, int16_t)
  FOUR(asc_int82int32, int8_t, int32_t) TWO(asc_uint82half, uint8_t, half) TWO(asc_uint82uint16, uint8_t, uint16_t)
  FOUR(asc_uint82uint32, uint8_t, uint32_t) TWO(asc_int162float, int16_t, float) TWO(asc_int162int32, int16_t, int32_t)
  TWO(asc_int162uint32, int16_t, uint32_t) TWO_SAT(asc_int162uint8, int16_t, uint8_t) TWO(asc_uint162uint32, uint16_t, uint32_t)
  TWO_SAT(asc_uint162uint8, uint16_t, uint8_t) TWO(asc_int322int64, int32_t, int64_t) TWO_SAT(asc_int322int16, int32_t, int16_t)
  TWO_SAT(asc_int322uint16, int32_t, uint16_t) FOUR_SAT(asc_int322uint8, int32_t, uint8_t)
  TWO_SAT(asc_uint322int16, uint32_t, int16_t) TWO_SAT(asc_uint322uint16, uint32_t, uint16_t)
  FOUR_SAT(asc_uint322uint8, uint32_t, uint8_t) TWO_SAT(asc_int642int32, int64_t, int32_t)
  ROUNDED(FOUR, asc_bfloat162e2m1x2, bfloat16_t, fp4x2_e2m1_t) FOUR(asc_e2m1x22bfloat16, fp4x2_e2m1_t, bfloat16_t)
  ROUNDED(FOUR, asc_bfloat162e1m2x2, bfloat16_t, fp4x2_e1m2_t) FOUR(asc_e1m2x22bfloat16, fp4x2_e1m2_t, bfloat16_t)
  return casts;
}
// clang-format on

bool has_suffix(const NamedCast& cast, const std::string& suffix) {
  return (cast.name + "_").find("_" + suffix + "_") != std::string::npos;
}

// The finite values of a float type of at most 16 bits, from the least up.
const std::vector<double>& values_of(DType type) {
  static std::map<DType, std::vector<double>> known;
  std::vector<double>& values = known[type];
  if (!values.empty()) return values;
  std::set<double> distinct;
  for (uint64_t bits = 0; bits >> bits_of(type) == 0; ++bits) {
    if (std::isfinite(to_double(type, bits))) distinct.insert(to_double(type, bits));
  }
  return values = {distinct.begin(), distinct.end()};
}

// Returns nothing where the name does not decide the result.
std::optional<double> converted(const NamedCast& cast, double value) {
  double below = std::floor(value);
  double above = std::ceil(value);
  bool is_below_even = std::fmod(below, 2) == 0;
  const bool saturates = has_suffix(cast, "sat") || is_float4(cast.to);
  if (cast.to == DType::Float) {
    const auto near = static_cast<float>(value);
    below = near <= value ? near : std::nextafter(near, -INFINITY);
    above = near >= value ? near : std::nextafter(near, INFINITY);
    is_below_even = std::bit_cast<uint32_t>(static_cast<float>(below)) % 2 == 0;
  } else if (is_floating(cast.to)) {
    const std::vector<double>& values = values_of(cast.to);
    if (std::abs(value) > values.back()) {
      if (saturates) return std::copysign(values.back(), value);
      if (has_suffix(cast, "rna") && std::abs(value) > 2 * values.back())
        return std::copysign(INFINITY, value);
      return std::nullopt;
    }
    const auto next = std::ranges::lower_bound(values, value);
    above = *next;
    below = above == value ? value : *std::prev(next);
    is_below_even = from_double(cast.to, below) % 2 == 0;
  }
  const double excess = (value - below) - (above - value);
  const bool goes_up = has_suffix(cast, "rd")    ? false
                       : has_suffix(cast, "ru")  ? true
                       : has_suffix(cast, "rz")  ? value < 0
                       : has_suffix(cast, "ro")  ? is_below_even
                       : excess != 0             ? excess > 0
                       : has_suffix(cast, "rna") ? value > 0
                                                 : !is_below_even;
  const double rounded = goes_up ? above : below;
  if (is_floating(cast.to)) return rounded;
  const double range = std::exp2(bits_of(cast.to));
  const double least = name_of(cast.to).starts_with('u') ? 0 : -range / 2;
  if (rounded >= least && rounded < least + range) return rounded;
  if (saturates) return std::clamp(rounded, least, least + range - 1);
  if (is_floating(cast.from) || bits_of(cast.to) > bits_of(cast.from)) return std::nullopt;
  return rounded - range * std::floor((rounded - least) / range);
}

// Ties at several precisions, values between them, and values that overflow several types.
double input_of(const NamedCast& cast, int64_t index) {
  constexpr std::array kInputs{
      1.0,    -2.0,    3.0,       0.5,        -0.5,       1.5,         2.5,          -2.5,          1.25,
      -1.75,  1.0625,  1.125,     257.0,      -259.0,     2049.0,      -2051.0,      4099.0,        300.0,
      -300.0, 70000.0, -200000.0, 16777217.0, 16777219.0, -33554435.0, 5000000000.0, -5000000000.0, 7.0};
  const double wanted = kInputs.at(index % kInputs.size());
  if (!is_floating(cast.from)) {
    const double most = std::exp2(bits_of(cast.from) - 1) - 1;
    return std::clamp(std::trunc(wanted), name_of(cast.from).starts_with('u') ? 0 : -most, most);
  }
  const double held = to_double(cast.from, from_double(cast.from, wanted));
  return std::isfinite(held) ? held : 1;
}

TEST_CASE("each conversion between registers rounds, saturates and places its lanes as its name says") {
  CBench bench("950pr");
  for (const NamedCast& cast : named_casts()) {
    if (has_suffix(cast, "rh")) continue;
    INFO(cast.name);
    std::vector<uint8_t> bytes(256);
    for (int64_t lane = 0; lane < 2048 / bits_of(cast.from); ++lane)
      write_double(cast.from, bytes.data(), lane, input_of(cast, lane));
    bench.run([&] {
      auto* in = bench.ub<uint8_t>({bytes.begin(), bytes.end()});
      auto* out = bench.blank<uint8_t>(256);
      const uint64_t control = asc_get_ctrl();
      asc_set_ctrl(control & ~(uint64_t{1} << 60));  // Each call decides whether it saturates.
      __VEC_SCOPE__ {
        vector_uint8_t src, dst;
        const vector_bool all = asc_create_mask_b8(PAT_ALL);
        asc_loadalign(src, in);
        cast.call(dst, src, all);
        asc_storealign(out, dst, all);
      }
      std::ranges::copy(CBench::settled(out, 256), bytes.begin());
      asc_set_ctrl(control);
    });

    // 4-bit elements move in pairs.
    const int64_t narrow = std::min(bits_of(cast.from), bits_of(cast.to));
    const int64_t wide = std::max(bits_of(cast.from), bits_of(cast.to));
    const int64_t group = narrow == 4 ? 2 : 1;
    const int64_t slot = has_suffix(cast, "v2")   ? 1
                         : has_suffix(cast, "v3") ? 2
                         : has_suffix(cast, "v4") ? 3
                                                  : 0;
    Numbers actual, expected;
    for (int64_t lane = 0; lane < 2048 / wide; ++lane) {
      const int64_t narrow_lane = (lane / group * wide / narrow + slot) * group + lane % group;
      const bool widens = bits_of(cast.from) == narrow;
      const std::optional<double> wanted = converted(cast, input_of(cast, widens ? narrow_lane : lane));
      if (!wanted) continue;
      expected.push_back(*wanted);
      actual.push_back(read_double(cast.to, bytes.data(), widens ? lane : narrow_lane));
    }
    CHECK(actual == expected);
  }
}

TEST_CASE("the conversions with hybrid rounding are unsupported") {
  for (const NamedCast& cast : named_casts()) {
    if (!has_suffix(cast, "rh")) continue;
    const Finding finding = fault_of([&] {
      CBench("950pr").launch([&] {
        __VEC_SCOPE__ {
          vector_uint8_t lanes;
          cast.call(lanes, lanes, asc_create_mask_b8(PAT_ALL));
        }
      });
    });
    CHECK(finding.kind == FindingKind::Unsupported);
    CHECK_THAT(finding.message, contains(cast.name));
  }
}

}  // namespace
}  // namespace aicsim::test
