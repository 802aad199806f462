// Cast and Reg::Cast between bfloat16 and the types of MX, against a search of each format's values.
#include "ascendc/mx/bench.h"

namespace aicsim::test::mx_casts {
namespace {

using namespace AscendC;
using Bytes256 = std::vector<uint8_t>;

// Runs `body` between a copy of 256 bytes into UB and a copy of 256 out of it. Both start as `input`.
template <class From, class To>
Bytes256 through_ub(const Bytes256& input, void (*body)(const LocalTensor<To>&, const LocalTensor<From>&)) {
  FullyCheckedRig rig("950pr");
  uint8_t* gm = rig.upload(input);
  rig.run([&] {
    const auto in = in_ub<uint8_t>(0, 256);
    const auto out = in_ub<uint8_t>(256, 256);
    for (const auto& tensor : {in, out}) DataCopy(tensor, in_gm<uint8_t>(gm), 256);
    PipeBarrier<PIPE_ALL>();
    body(out.ReinterpretCast<To>(), in.ReinterpretCast<From>());
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm<uint8_t>(gm), out, 256);
  });
  Bytes256 output = rig.download(gm, 256);
  CHECK(rig.errors() == "");  // NOLINT(readability-container-size-empty)
  return output;
}

template <class From, class To, RoundMode kMode, Reg::RegLayout kLayout>
void cast_in_registers(const LocalTensor<To>& to, const LocalTensor<From>& from) {
  static constexpr Reg::CastTrait kTrait{kLayout, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING, kMode};
  auto* in = reinterpret_cast<From*>(from.GetPhyAddr());
  auto* out = reinterpret_cast<To*>(to.GetPhyAddr());
  __VEC_SCOPE__ {
    Reg::RegTensor<From> source;
    Reg::RegTensor<To> result;
    Reg::MaskReg all = Reg::CreateMask<uint8_t>();
    Reg::LoadAlign(source, in);
    Reg::Cast<To, From, kTrait>(result, source, all);
    Reg::StoreAlign(out, result, all);
  }
}

template <class From, class To, RoundMode kMode>
void cast_in_memory(const LocalTensor<To>& to, const LocalTensor<From>& from) {
  Cast(to, from, kMode, 128);
}

Bytes256 as_bfloats(const std::vector<float>& values) {
  Bytes256 bytes;
  for (const float value : values) {
    const auto bits = std::bit_cast<uint32_t>(value);
    bytes.insert(bytes.end(), {static_cast<uint8_t>(bits >> 16), static_cast<uint8_t>(bits >> 24)});
  }
  return bytes;
}

float bfloat_at(const Bytes256& bytes, int lane) {
  return std::bit_cast<float>(static_cast<uint32_t>(bytes.at(2 * lane) | bytes.at(2 * lane + 1) << 8) << 16);
}

int nibble_at(const Bytes256& bytes, int index) { return bytes.at(index / 2) >> index % 2 * 4 & 15; }

// A value beyond the range gives the greatest of its sign, and NaN gives 0.
double rounded_to(DType type, double value, RoundMode mode) {
  if (std::isnan(value)) return 0;
  const double size = std::min(std::abs(value), float4_value(type, 7));
  int below = 0;
  while (below < 7 && float4_value(type, below + 1) <= size) ++below;
  if (float4_value(type, below) == size) return std::copysign(size, value);
  const double excess = 2 * size - float4_value(type, below) - float4_value(type, below + 1);
  const bool goes_out = mode == RoundMode::CAST_FLOOR   ? value < 0
                        : mode == RoundMode::CAST_CEIL  ? value > 0
                        : mode == RoundMode::CAST_TRUNC ? false
                        : excess != 0                   ? excess > 0
                                                        : mode == RoundMode::CAST_ROUND || below % 2 == 1;
  return std::copysign(float4_value(type, below + (goes_out ? 1 : 0)), value);
}

template <class To, RoundMode kMode>
void check_narrowing() {
  std::vector<float> values{NAN, INFINITY, -INFINITY, 0x1p100F};
  const float step = std::is_same_v<To, fp4x2_e2m1_t> ? 0.125F : 0.03125F;
  for (int i = -62; i < 62; ++i) values.push_back(static_cast<float>(i) * step);
  const Bytes256 packed = through_ub(as_bfloats(values), cast_in_memory<bfloat16_t, To, kMode>);
  const Bytes256 spread =
      through_ub(as_bfloats(values), cast_in_registers<bfloat16_t, To, kMode, Reg::RegLayout::TWO>);
  for (int i = 0; i < 128; ++i) {
    CAPTURE(values[i], kMode);
    const double expected = rounded_to(kDTypeOf<To>, values[i], kMode);
    CHECK(float4_value(kDTypeOf<To>, nibble_at(packed, i)) == expected);
    // Each pair takes the third byte of four.
    CHECK(float4_value(kDTypeOf<To>, nibble_at(spread, i / 2 * 8 + 4 + i % 2)) == expected);
  }
}

TEST_CASE("a cast to a 4-bit float rounds as its mode says, and clamps") {
  using enum RoundMode;
  check_narrowing<fp4x2_e2m1_t, CAST_RINT>();
  check_narrowing<fp4x2_e2m1_t, CAST_ROUND>();
  check_narrowing<fp4x2_e2m1_t, CAST_FLOOR>();
  check_narrowing<fp4x2_e1m2_t, CAST_RINT>();
  check_narrowing<fp4x2_e1m2_t, CAST_CEIL>();
  check_narrowing<fp4x2_e1m2_t, CAST_TRUNC>();
}

template <class From>
void check_widening() {
  Bytes256 codes(256);
  for (int i = 0; i < 256; ++i) codes[i] = i * 37 % 251;
  const Bytes256 packed = through_ub(codes, cast_in_memory<From, bfloat16_t, RoundMode::CAST_NONE>);
  const Bytes256 spread =
      through_ub(codes, cast_in_registers<From, bfloat16_t, RoundMode::UNKNOWN, Reg::RegLayout::ONE>);
  for (int i = 0; i < 128; ++i) {
    CHECK(bfloat_at(packed, i) == float4_value(kDTypeOf<From>, nibble_at(codes, i)));
    CHECK(bfloat_at(spread, i) == float4_value(kDTypeOf<From>, nibble_at(codes, i / 2 * 8 + 2 + i % 2)));
  }
}

TEST_CASE("a cast from a 4-bit float is exact") {
  check_widening<fp4x2_e2m1_t>();
  check_widening<fp4x2_e1m2_t>();
}

TEST_CASE("a scale is the exponent of a bfloat16, and infinity gives the greatest") {
  std::vector<float> values{NAN, INFINITY, -INFINITY, 0, 0x1p-130F};
  for (int i = 0; i < 123; ++i) values.push_back(std::ldexp(i % 2 == 0 ? 1.0F : -1.75F, 2 * i - 120));
  const Bytes256 scales = through_ub(
      as_bfloats(values), cast_in_registers<bfloat16_t, fp8_e8m0_t, RoundMode::UNKNOWN, Reg::RegLayout::ONE>);
  for (int i = 0; i < 128; ++i) {
    CAPTURE(values[i]);
    CHECK(scales[2 * i + 1] ==
          (std::isinf(values[i]) ? 254 : std::bit_cast<uint32_t>(values[i]) >> 23 & 255));
  }

  Bytes256 codes(256);
  std::iota(codes.begin(), codes.end(), 0);
  codes[254] = 255;
  const Bytes256 widened =
      through_ub(codes, cast_in_registers<fp8_e8m0_t, bfloat16_t, RoundMode::UNKNOWN, Reg::RegLayout::ZERO>);
  for (int i = 0; i < 127; ++i) CHECK(bfloat_at(widened, i) == std::ldexp(1.0F, 2 * i - 127));
  CHECK(std::isnan(bfloat_at(widened, 127)));
}

TEST_CASE("the scalar Cast takes the low half of a pair of 4-bit floats") {
  KernelRig rig("950pr");
  float value = 0;
  rig.run([&] { value = Cast<fp4x2_e2m1_t, float>(fp4x2_e2m1_t::from_bits(0x7D)); });
  CHECK(value == -3);
}

TEST_CASE("Duplicate of 4-bit floats is unsupported, and says what works") {
  KernelRig rig("950pr");
  const Finding finding =
      fault_of([&] { rig.run([] { Duplicate(in_ub<fp4x2_e2m1_t>(0, 64), fp4x2_e2m1_t(1.0F), 64); }); });
  CHECK(finding.kind == FindingKind::Unsupported);
  CHECK_THAT(finding.fix, contains("uint8_t"));
}

TEST_CASE("Quantize to 4-bit floats is unsupported, although the chip has it") {
  static constexpr QuantizeConfig kConfig{QuantizePolicy::PER_GROUP, false};
  KernelRig rig("950pr");
  const Finding finding = fault_of([&] {
    rig.run([] {
      AscendC::Quantize<kConfig>(in_ub<fp4x2_e2m1_t>(0, 64), in_ub<half>(64, 64), in_ub<half>(256, 16), 0,
                                 {1, 64, 32});
    });
  });
  CHECK(finding.kind == FindingKind::Unsupported);
}

}  // namespace
}  // namespace aicsim::test::mx_casts
