// The values are small multiples of a quarter, so every step is exact until the last conversion.
#include "tensor_bench.h"

namespace aicsim::test::tensors {
namespace {

using namespace AscendC;

Reals quarters(int64_t count, int64_t low, int64_t high) {
  const Reals whole = scattered(count, low, high);
  return tabulate(count, [&](int64_t i) { return whole[i] / 4; });
}

Real as_int8(Real x, Real (*round)(Real) = nearbyintl) { return std::clamp<Real>(round(x), -128, 127); }

TEST_CASE("AscendQuant rounds ties to even and saturates, by tensor and by channel") {
  constexpr uint32_t kChannels = 160;
  constexpr uint32_t kElements = 5 * kChannels;
  const Reals x = scattered(kElements, -90, 90);
  const Reals scale = quarters(kChannels, -8, 8);
  const Reals offset = quarters(kChannels, -30, 7);
  TensorBench bench(GENERATE("a2", "950", "310p"));
  bench.check([&] {
    const auto dst = bench.blank<int8_t>(kElements);
    const auto src = bench.given<float>(x);
    const Scratch tmp =
        bench.blank<uint8_t>(least_of(GetAscendQuantMaxMinTmpSize, TensorShape({kElements}), 4));
    AscendQuant(dst, src, tmp, 1.5F, 1.0F);
    bench.expect("by tensor", dst, tabulate(kElements, [&](int64_t i) { return as_int8(x[i] * 1.5 + 1); }));
    AscendQuant<float>(dst, src, tmp, bench.given<float>(scale), bench.given<float>(offset), kChannels,
                       kChannels, kElements);
    bench.expect("by channel", dst, tabulate(kElements, [&](int64_t i) {
                   return as_int8(x[i] * scale[i % kChannels] + offset[i % kChannels]);
                 }));
    const auto halves = bench.given<half>(x);
    AscendQuant(halves.ReinterpretCast<int8_t>(), halves, tmp, bench.given<half>(scale), half(2));
    auto in_place = halves.ReinterpretCast<int8_t>();
    in_place.SetSize(kElements);
    bench.expect("in place", in_place,
                 tabulate(kElements, [&](int64_t i) { return as_int8(x[i] * scale[i % kChannels] + 2); }));
  });
}

TEST_CASE("AscendAntiQuant shares factors within groups along k") {
  constexpr uint32_t kRows = 12;
  constexpr uint32_t kColumns = 192;
  constexpr uint32_t kElements = kRows * kColumns;
  const Reals x = scattered(kElements, -8, 7);
  const Reals scale = quarters(3 * kColumns, -8, 8);
  const Reals offset = scattered(3 * kColumns, -5, 3);
  const auto by = [&](const std::function<int64_t(int64_t)>& factor, int shifts = 1) {
    return tabulate(kElements,
                    [&](int64_t i) { return (x[i] + shifts * offset[factor(i)]) * scale[factor(i)]; });
  };
  const auto down = [](int64_t i) { return i / kColumns / 4 * kColumns + i % kColumns; };
  TensorBench bench;
  bench.check([&] {
    const auto src = bench.given<int8_t>(x);
    const auto dst = bench.blank<half>(kElements);
    const auto wide = bench.blank<bfloat16_t>(kElements);
    const Scratch tmp = bench.blank<uint8_t>(GetAscendAntiQuantMinTmpSize(
        TensorShape({kRows, kColumns}), TensorShape({3, kColumns}), false, ge::DT_INT8, ge::DT_BF16));
    AscendAntiQuant<int8_t, bfloat16_t, false>(wide, src, bench.given<bfloat16_t>(offset),
                                               bench.given<bfloat16_t>(scale), tmp, kRows,
                                               {3, kColumns, 3, kColumns});
    bench.expect("groups of rows", wide, by(down));
    auto scales = bench.given<half>(scale);
    AscendAntiQuant<int8_t, half, true>(dst, src, bench.given<half>(offset), scales, tmp, kColumns,
                                        {kRows, 3, kRows, 3});
    bench.expect("groups of columns", dst, by([](int64_t i) { return i / 64; }));
    const std::array shape{3U, kColumns};
    scales.SetShapeInfo(ShapeInfo(2, shape.data()));
    AscendAntiQuant<int8_t, half, false>(dst, src, scales, tmp, kRows);
    bench.expect("no offset, and the scale's own shape", dst, by(down, 0));
    const auto nibbles = bench.given<uint8_t>(tabulate(kElements / 2, [&](int64_t i) {
      return (static_cast<int>(x[2 * i]) & 15) | (static_cast<int>(x[2 * i + 1]) & 15) << 4;
    }));
    AscendAntiQuant<int4b_t, half, false>(dst, nibbles.ReinterpretCast<int4b_t>(), half(2), half(0.5), tmp,
                                          kRows);
    bench.expect("four bits", dst, tabulate(kElements, [&](int64_t i) { return (x[i] + 2) / 2; }));
  });
}

// 2048 + 1 is no half, and rounds to 2048. Three times the true sum rounds to 6148.
TEST_CASE("AntiQuantize keeps its sum in float, and AscendAntiQuant in half") {
  static constexpr AntiQuantizeConfig kConfig{AntiQuantizePolicy::PER_TENSOR, true};
  TensorBench bench("950");
  bench.check([&] {
    const auto src = bench.given<int8_t>(Reals(32, 1));
    const auto dst = bench.blank<half>(32);
    const Scratch tmp = bench.blank<uint8_t>(128);
    AntiQuantize<kConfig>(dst, src, half(3), half(2048), tmp, {1, 32});
    bench.expect("AntiQuantize", dst, Reals(32, 6148));
    AscendAntiQuant<int8_t, half, false>(dst, src, half(2048), half(3), tmp, 1);
    bench.expect("AscendAntiQuant", dst, Reals(32, 6144));
  });
}

TEST_CASE("AscendDequant pads its rows, and folds a single one") {
  const Reals x = scattered(96, -60, 60);
  const Reals scale = quarters(24, -8, 8);
  TensorBench bench;
  bench.check([&] {
    const auto src = bench.given<int32_t>(x);
    const Scratch tmp =
        bench.blank<uint8_t>(least_of(GetAscendDequantMaxMinTmpSize, TensorShape({4, 24}), 4));
    const auto padded = bench.zeros<half>(128);
    const auto packed =
        bench.given<float>(tabulate(48, [&](int64_t i) { return i % 2 == 0 ? scale[i / 2] : 77; }));
    AscendDequant(padded, src, packed.ReinterpretCast<uint64_t>(), tmp, {4, 24, 21});
    bench.expect("64-bit scales", padded, tabulate(128, [&](int64_t i) {
                   return i % 32 < 21 ? x[i / 32 * 24 + i % 32] * scale[i % 32] : NAN;
                 }));
    const auto dst = bench.zeros<float>(96);
    AscendDequant<float, float, DeQuantMode::DEQUANT_WITH_MULTI_ROW>(dst, src, 0.5F, tmp, {1, 96, 24});
    bench.expect("one row", dst, tabulate(96, [&](int64_t i) { return i < 24 ? x[i] / 2 : 0; }));
    AscendDequant(dst, src, bench.given<bfloat16_t>(scale), tmp);
    bench.expect("folded", dst, tabulate(96, [&](int64_t i) { return x[i] * scale[i % 24]; }));
  });
}

TEST_CASE("the 950's quantisation policies pick each element's factors") {
  constexpr uint32_t kRows = 35;
  constexpr uint32_t kColumns = 96;
  constexpr uint32_t kElements = kRows * kColumns;
  static constexpr QuantizeConfig kTokens{QuantizePolicy::PER_TOKEN, true, RoundMode::CAST_FLOOR};
  static constexpr AntiQuantizeConfig kRowGroups{AntiQuantizePolicy::PER_GROUP, true, 0};
  static constexpr DequantizeConfig kColumnGroups{DequantizePolicy::PER_GROUP};
  static constexpr AscendQuantConfig kOlderQuant{false, 1, RoundMode::CAST_ROUND};
  static constexpr AscendAntiQuantConfig kOlderAnti{false, true, 0};
  static constexpr AscendDeQuantConfig kOlderDequant{false};
  const Reals x = scattered(kElements, -16, 16);
  const Reals scale = quarters(2 * kColumns, -8, 8);
  const Reals offset = quarters(2 * kColumns, -9, 3);
  TensorBench bench("950");
  bench.check([&] {
    const Scratch tmp =
        bench.blank<uint8_t>(least_of(GetQuantizeMaxMinTmpSize, TensorShape({kRows, kColumns}), 2));
    const auto scales = bench.given<half>(scale);
    const auto offsets = bench.given<half>(offset);
    const auto halves = bench.given<half>(x);
    const auto words = bench.given<int32_t>(x);
    const auto bytes = bench.blank<int8_t>(kElements);
    const auto dst = bench.blank<half>(kElements);
    const auto each = [&](const std::function<Real(Real, int64_t, int64_t)>& value) {
      return tabulate(kElements, [&](int64_t i) { return value(x[i], i / kColumns, i % kColumns); });
    };
    AscendC::Quantize<kTokens>(bytes, halves, tmp, scales, offsets, {kRows, kColumns});
    bench.expect("Quantize", bytes, each([&](Real v, int64_t row, int64_t) {
                   return as_int8(v * scale[row] + offset[row], floorl);
                 }));
    AscendQuant<int8_t, half, half, false, kOlderQuant, AscendQuantPolicy::PER_GROUP>(
        bytes, halves, tmp, scales, offsets, {kRows, kColumns, kElements, 32});
    const auto in_thirds = [&](Real v, int64_t row, int64_t column) {
      return v * scale[row * 3 + column / 32];
    };
    const Reals thirds = each(in_thirds);
    bench.expect("AscendQuant", bytes,
                 tabulate(kElements, [&](int64_t i) { return as_int8(thirds[i], roundl); }));
    const auto floats = bench.given<fp8_e4m3fn_t>(x);
    AntiQuantize<kRowGroups>(dst, floats, scales, offsets, tmp, {kRows, kColumns, 32});
    bench.expect("AntiQuantize", dst, each([&](Real v, int64_t row, int64_t column) {
                   return (v + offset[row / 32 * kColumns + column]) * scale[row / 32 * kColumns + column];
                 }));
    AscendAntiQuant<half, fp8_e4m3fn_t, half, kOlderAnti, AscendAntiQuantPolicy::PER_GROUP>(
        dst, floats, scales, offsets, tmp, {kRows, kColumns, kElements, 32});
    bench.expect("AscendAntiQuant", dst, thirds);
    Dequantize<kColumnGroups>(dst, words, scales, 0, tmp, {kRows, kColumns, 64});
    bench.expect("a short last group", dst,
                 each([&](Real v, int64_t row, int64_t column) { return v * scale[row * 2 + column / 64]; }));
    AscendDequant<half, int32_t, half, kOlderDequant, AscendDeQuantPolicy::PER_TOKEN>(
        dst, words, scales, offsets, tmp, {kRows, kColumns, kElements});
    bench.expect("AscendDequant", dst, each([&](Real v, int64_t row, int64_t) { return v * scale[row]; }));
  });
}

}  // namespace
}  // namespace aicsim::test::tensors
