// The overlaps, shapes and types that the manual forbids in high-level calls.
#include "constraint_bench.h"

namespace aicsim::test::constraints {
namespace {

constexpr SoftMaxShapeInfo kTwoRows{2, 8, 2, 8};
constexpr WelfordUpdateConfig kInPlace{true};
constexpr WelfordUpdateConfig kApart{false};
constexpr SoftmaxConfig kTrusting{false};
constexpr NormalizeConfig kTwoConstantRows{ReducePattern::AR, 2};
constexpr SortConfig kByMerging{SortType::MERGE_SORT, false};
constexpr uint32_t kColumn[]{8, 1};
constexpr uint32_t kSquare[]{8, 8};

TEST_CASE("a result that overlaps a source is a warning unless the call's page allows it") {
  check_twins({
      {"dst of Sigmoid overlaps src", KERNEL(Sigmoid(BAD ? x : y, x, 64))},
      {"dst of Tanh overlaps src", KERNEL(BAD ? Tanh(x, x, 64) : Gelu(x, x, 64))},
      {"dst of Floor overlaps src", KERNEL(BAD ? Floor(x, x, 64) : Trunc(x, x, 64))},
      {"dst of Power overlaps src1", KERNEL(Power(y, x, BAD ? y : x, 64))},
      {"dst of Axpy overlaps src0", KERNEL(Axpy(y, BAD ? y : x, 2.F, k.scratch(), 64))},
      {"dst of LogSoftMax overlaps src",
       KERNEL(LogSoftMax(BAD ? x : y, z, z[64], x, k.scratch(), {}, kTwoRows))},
      {"sum of SoftMax overlaps src", KERNEL(SoftMax(y, BAD ? x : z, z[64], x, SoftMaxTiling{}, kTwoRows))},
      {"overlaps inMax",
       KERNEL(SoftmaxFlashV2<float, true>(x, y, y[64], x, z, y, BAD ? z : y[64], SoftMaxTiling{}, kTwoRows))},
      {"output of LayerNorm overlaps src",
       KERNEL(BAD ? LayerNorm<float, float>(x, y, y[64], x, z, z[64], 1e-5F, {2, 8, 8}, {})
                  : LayerNorm(x, y, y[64], x, z, z[64], 1e-5F, row_tiling<LayerNormTiling>(2, 8)))},
      {"output of DeepNorm overlaps src",
       KERNEL(DeepNorm<float, !BAD>(x, y, y[64], x, x[64], z, z[64], 1.F, 1e-5F,
                                    row_tiling<DeepNormTiling>(2, 8)))},
      {"outputMean of WelfordUpdate overlaps inputMean",
       KERNEL(
           WelfordUpdate<float, float, false, (BAD ? kApart : kInPlace)>(y, z, y, z[64], x, {1, 8, 8, 1}))},
      {"dst of AscendDequant overlaps src",
       KERNEL(AscendDequant(BAD ? x : y, as<int32_t>(x), z, DequantParams{1, 64, 64}))},
      {"dstLocal of Broadcast overlaps srcLocal",
       KERNEL(Broadcast<float, 2, 1>(x, x[BAD ? 56 : 64], kSquare, kColumn))},
  });
}

TEST_CASE("two results that overlap are a warning") {
  check_twins({
      {"sum and max of SoftMax overlap",
       KERNEL(SoftMax(y, z, z[BAD ? 8 : 16], x, SoftMaxTiling{}, kTwoRows))},
      {"outputMean and outputVariance of LayerNorm",
       KERNEL(LayerNorm<float, float>(y, y[64], y[BAD ? 64 : 72], x, z, z[64], 1e-5F, {2, 8, 8}, {}))},
      {"outputMean and outputVariance of GroupNorm",
       KERNEL(GroupNorm(y, y[512], y[520], x, z, z[64], 1e-5F, group_tiling(BAD ? 5 : 4)))},
      {"dst and dst1 of SinCos", KERNEL(SinCos(y, BAD ? y : z, x, 64)), "950pr"},
      {"dst and lastRow of CumSum", KERNEL(CumSum(y, y[BAD ? 0 : 16], x, CumSumInfo{2, 8}))},
      {"of Extract overlap", KERNEL(Extract(y, as<uint32_t>(y[BAD ? 0 : 32]), x, 1))},
  });
}

TEST_CASE("so is a sharedTmpBuffer that reaches an operand, and a tensor that is too short") {
  check_twins({
      {"sharedTmpBuffer of Sigmoid overlaps src",
       KERNEL(Sigmoid(y, x[4096], as<uint8_t>(cut(x, BAD ? 4104 : 4096)), 64))},
      {"sharedTmpBuffer of ClampMax overlaps dst", KERNEL(ClampMax(y, x, as<uint8_t>(BAD ? y : z), 1.F, 64))},
      {"sharedTmpBuffer of Sum overlaps dstTensor", KERNEL(Sum(y, x, as<uint8_t>(BAD ? y : z), {2, 8, 8}))},
      {"src1 of Fmod has 128 bytes", KERNEL(Fmod(y, x, cut(z, BAD ? 32 : 64), 64))},
      {"given no count, and sources of 256 and 512 bytes",
       KERNEL(Fmod(y, cut(x, 64), cut(z, BAD ? 128 : 64)))},
      {"lastRow of CumSum has 32 bytes", KERNEL(CumSum(y, cut(z, BAD ? 8 : 16), x, CumSumInfo{2, 16}))},
      {"MERGE_SORT works in 256", KERNEL(Sort<float, false, kByMerging>(cut(y, BAD ? 32 : 64), x, 32)),
       "950pr"},
  });
}

TEST_CASE("the calls on rows warn of shapes and types that their pages rule out") {
  check_twins({
      {"but is given 2 x 64",
       KERNEL(SoftMax<float, false, true>(y, x, SoftMaxTiling{}, {BAD ? 2 : 8, 64, BAD ? 2 : 8, 64}))},
      {"from 128 to 1984",
       KERNEL(SoftMax<half, false, BAD>(as<half>(y), as<half>(x), SoftMaxTiling{}, {8, 64, 8, 64}))},
      {"RmsNorm with isBasicBlock",
       KERNEL(RmsNorm<float, true>(y, x, z, 1e-5F, row_tiling<RmsNormTiling>(8, BAD ? 72 : 64)))},
      {"follows a tiling for 2 x 16",
       KERNEL(SoftMax<float, false, false, kTrusting>(y, x, SoftMaxTiling{2, BAD ? 16 : 8}, kTwoRows))},
      {"srcM is 1", KERNEL(SoftmaxFlashV3<half, float>(as<half>(y), z, z[64], z[128], as<half>(x),
                                                       as<half>(z[192]), z, z[64], z[128], SoftMaxTiling{},
                                                       {BAD ? 1 : 8, 512, BAD ? 1 : 8, 512}))},
      {"gamma or beta of LayerNorm is half",
       KERNEL(using U = std::conditional_t<BAD, half, float>;
              LayerNorm<U, float>(y, y[64], y[128], x, as<U>(z), as<U>(z), 1e-5F, {2, 16, 16}, {}))},
      {"at most 2040 elements", KERNEL(DeepNorm(y, y[4096], y[4160], x, x, z, z, 1.F, 1e-5F,
                                                row_tiling<DeepNormTiling>(1, BAD ? 2048 : 2040)))},
      {"aLength of Normalize is 2", KERNEL(Normalize<float, float, false, kTwoConstantRows>(
                                        y, y[64], z, z, x, z, z, 1e-5F, {BAD ? 3 : 2, 8, 8}))},
      {"tailCount of WelfordFinalize is 0",
       KERNEL(WelfordFinalize(y, y[8], x, z, {1, 16, 1, 8, BAD ? 0 : 1, 8, 1, 1}))},
      {"headCountLength is 8", KERNEL(WelfordFinalize(y, y[8], x, z, {1, 16, 1, BAD ? 8 : 16, 0, 0, 1, 1}))},
  });
}

TEST_CASE("so do the quantisations, reductions, sorts, sequences and filters") {
  check_twins({
      {"with such a scale of half",
       KERNEL(using S = std::conditional_t<BAD, half, uint64_t>;
              AscendDequant(as<half>(y), as<int32_t>(x), as<S>(z), DequantParams{1, 64, 64}))},
      {"AscendQuant works on 40 elements", KERNEL(AscendQuant(as<int8_t>(y), x, 1.F, 0.F, BAD ? 40U : 64U))},
      {"inner of Sum is 16", KERNEL(Sum(y, x, {2, 16, BAD ? 8 : 9}))},
      {"srcInnerPad of ReduceSum is false",
       KERNEL(ReduceSum<float, Pattern::Reduce::AR>(y, x, kSquare, !BAD))},
      {"tmpLocal of TopK is in VECIN",
       KERNEL(TopK(y, as<int32_t>(z), x, {}, {},
                   k.scratch(16384, BAD ? TPosition::VECIN : TPosition::VECCALC), 4, {}, {1, 32, 32}))},
      {"inner of TopK is 64", KERNEL(TopK(y, as<int32_t>(z), x, {}, {}, 4, {}, {1, 64, BAD ? 32 : 33}))},
      {"repeatTime of Concat is 256", KERNEL(Floats joined; Concat(joined, x, z, BAD ? 256 : 255))},
      {"diffValue of Arange is -1", KERNEL(Arange(y, 0.F, BAD ? -1.F : 0.F, 8))},
      {"keepProb of DropOut is 1", KERNEL(DropOut(y, x, as<uint8_t>(z), BAD ? 1.F : 0.5F, {1, 32, 32}))},
      {"is given 1, 6 and 8",
       KERNEL(PhiloxRandom(y, {1, 2}, {0, 0, 0, 0}, PhiloxRandomParams{8, 1, BAD ? 6 : 4})), "950pr"},
  });
}

}  // namespace
}  // namespace aicsim::test::constraints
