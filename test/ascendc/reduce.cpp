#include <cmath>

#include "tile_bench.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

constexpr double kBlank = TileBench::kBlank;
constexpr double kInf = INFINITY;

// Zeros, but for the given places.
Values sparse(int64_t count, const std::vector<std::pair<int, double>>& places) {
  Values values(count);
  for (const auto& [index, value] : places) values[index] = value;
  return values;
}

// An index as it reads when taken for a half.
double as_half(int index) { return to_double(DType::Half, index); }

TileCase extreme_in_order(ReduceOrder order, Values expected) {
  return {"order",
          {"a2", "950pr"},
          [=](TileBench& b) {
            const auto dst = b.blank<half>(4);
            const auto src = b.tensor<half>(sparse(256, {{52, 11}, {53, 11}, {128 + 100, 12}}));
            ReduceRepeat<ReduceType::MAX, half>(dst, src, 128, 2, 1, 1, 8, order);
            return b.read(dst);
          },
          std::move(expected)};
}

Values minimum_of_two_blocks(TileBench& b) {
  const auto dst = b.blank<float>(8);
  BlockReduceMin(dst, b.tensor<float>(ramp(16)), 1, 11, 1, 1, 8);
  Values results = b.read(dst);
  results.resize(4);
  return results;
}

Values sum_past_largest_half(TileBench& b) {
  const auto dst = b.blank<half>(1);
  WholeReduceSum(dst, b.tensor<half>({60000, 60000, -30000, 96}), 4, 1, 1, 1, 8);
  return b.read(dst);
}

TEST_CASE("one instruction reduces by repeat, block or pair") {
  using enum ReduceOrder;
  check_cases({
      extreme_in_order(ORDER_VALUE_INDEX, {11, as_half(52), 12, as_half(100)}),
      extreme_in_order(ORDER_INDEX_VALUE, {as_half(52), 11, as_half(100), 12}),
      extreme_in_order(ORDER_ONLY_VALUE, {11, 12, kBlank, kBlank}),
      extreme_in_order(ORDER_ONLY_INDEX, {as_half(52), 0, as_half(100), 0}),
      // From 2048 on, halves are two apart: a lone 1 is lost, and a pair of them is not.
      {"a sum is a tree",
       kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<half>(3);
         const auto src =
             b.tensor<half>(sparse(32, {{0, 2048}, {1, 1}, {2, 1}, {16, 2048}, {18, 1}, {19, 1}}));
         RepeatReduceSum(dst, src, 2, 16, 0, 1, 2, 1);
         return b.read(dst);
       },
       {2048, kBlank, 2050}},
      {"overflow", {"a2"}, sum_past_largest_half, {kInf}},
      {"each node saturates",
       {"310p"},
       sum_past_largest_half,
       {static_cast<float>(half(65504.0F - 29904.0F))}},
      {"16-bit sums widen",
       {"950pr"},
       [](TileBench& b) {
         const auto dst = b.blank<int32_t>(1);
         ReduceRepeat<ReduceType::SUM>(dst, b.tensor<int16_t>(Values(128, -30000)), 128, 1, 1, 1, 8);
         return b.read(dst);
       },
       {128 * -30000}},
      {"counter mode",
       kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<float>(3);
         SetMaskCount();
         SetVectorMask<float, MaskMode::COUNTER>(70);
         WholeReduceSum<float, false>(dst, b.tensor<float>(Values(70, 1)), MASK_PLACEHOLDER, 1, 1, 1, 8);
         return b.read(dst);
       },
       {64, 6, kBlank}},
      {"empty blocks are skipped", {"a2", "310p"}, minimum_of_two_blocks, {0, 8, kBlank, kBlank}},
      {"empty blocks give the identity", {"950pr"}, minimum_of_two_blocks, {0, 8, kInf, kInf}},
      {"blocks with strides", kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<float>(16);
         ReduceDataBlock<ReduceType::MAX>(dst, b.tensor<float>(ramp(128)), 64, 2, 1, 2, 1);
         return b.read(dst);
       },
       values_of(16, [](int64_t result) { return result % 8 * 16 + result / 8 * 8 + 7; })},
      {"pairs", kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<float>(64);
         ReducePairElem<ReduceType::SUM>(dst, b.tensor<float>(ramp(128)), 64, 2, 1, 1, 8);
         return b.read(dst);
       },
       values_of(64, [](int64_t pair) { return 4 * pair + 1; })},
      {"the register holds the extreme of all repeats",
       {"a2"},
       [](TileBench& b) {
         WholeReduceMin(b.blank<half>(6), b.tensor<half>(sparse(384, {{3, -1}, {200, -2}, {300, -2}})), 128,
                        3, 1, 1, 8);
         half value;
         half index;
         GetReduceRepeatMaxMinSpr(value, index);
         return Values{value, index};
       },
       {-2, as_half(200)}},
  });
}

// The repeats sum to 2048, 0, 1 and 1, and the last two lie in different lanes.
Values sum_of_four_repeats(TileBench& b, bool count_form) {
  const auto dst = b.blank<half>(2);
  const auto src = b.tensor<half>(sparse(512, {{0, 2048}, {256, 1}, {385, 1}}));
  count_form ? ReduceSum(dst, src, b.blank<half>(16), 512)
             : ReduceSum(dst, src, b.blank<half>(16), 128, 4, 8);
  return b.read(dst);
}

Values sum_of_nothing(TileBench& b) {
  const auto dst = b.blank<float>(2);
  ReduceSum(dst, b.blank<float>(8), b.blank<float>(8), 0);
  return b.read(dst);
}

TEST_CASE("ReduceSum adds in each product's order") {
  const auto counted = [](TileBench& b) { return sum_of_four_repeats(b, true); };
  check_cases({
      {"in order, or lane by lane", {"a2", "950pr"}, counted, {2048, kBlank}},
      {"a sum of nothing", {"950pr"}, sum_of_nothing, {0, kBlank}},
      {"no call at all", {"a2"}, sum_of_nothing, {kBlank, kBlank}},
      {"as a tree", {"310p"}, counted, {2050, kBlank}},
      {"the masked form is a tree",
       kEveryProduct,
       [](TileBench& b) { return sum_of_four_repeats(b, false); },
       {2050, kBlank}},
      {"the register",
       {"a2", "950pr"},
       [](TileBench& b) {
         ReduceSum(b.blank<float>(1), b.tensor<float>(ramp(150)), b.blank<float>(8), 150);
         return Values{GetReduceRepeatSumSpr<float>()};
       },
       {149 * 75}},
      {"three rounds",
       kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<float>(1);
         ReduceSum(dst, b.tensor<float>(ramp(5001)), b.blank<float>(80), 5001);
         return b.read(dst);
       },
       {5000 * 5001 / 2.0}},
  });
}

TEST_CASE("ReduceMax and ReduceMin find the first extreme, in the manual's scratch size") {
  std::vector<TileCase> cases{
      {"without an index only the value is written",
       kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<half>(2);
         const uint64_t mask[2] = {0b1110, 0};
         ReduceMin<half>(dst, b.tensor<half>({-9, 4, -3, 5, -8}), b.blank<half>(16), mask, 1, 8, false);
         return b.read(dst);
       },
       {-3, kBlank}},
      {"in the source's own memory",
       kEveryProduct,
       [](TileBench& b) {
         const auto src = b.tensor<float>(sparse(8320, {{7000, -3}}));
         ReduceMin(src, src, src, 8320);
         return Values{b.read(src)[0]};
       },
       {-3}},
  };
  for (const int place : {0, 63, 64, 2047, 2048, 8299}) {
    cases.push_back({"index",
                     kEveryProduct,
                     [=](TileBench& b) {
                       const auto dst = b.blank<float>(2);
                       const auto src = b.tensor<float>(sparse(8301, {{place, 7}, {8300, 7}}));
                       ReduceMax(dst, src, b.blank<float>(288), 8301, true);
                       return Values{b.read(dst)[0], b.read(dst.ReinterpretCast<uint32_t>())[1]};
                     },
                     {7, static_cast<double>(place)}});
  }
  check_cases(cases);
}

TEST_CASE("reductions that share only the result registers need no barrier") {
  for (const bool dependent : {false, true}) {
    TileBench b;
    const std::string clash = b.clash_in([&] {
      const auto src = b.blank<float>(64);
      const auto first = b.blank<float>(8);
      const auto second = b.blank<float>(8);
      WholeReduceSum(first, src, 64, 8, 1, 1, 0);
      WholeReduceSum(second, dependent ? first : src, 8, 1, 1, 1, 8);
    });
    CHECK(clash.empty() != dependent);
  }
}

TEST_CASE("misused reductions are faults") {
  using enum FindingKind;
  check_faults({
      {"310p",
       [](TileBench& b) {
         WholeReduceMax(b.blank<half>(1), b.blank<half>(1), 1, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
       },
       NotOnProduct, "ORDER_ONLY_VALUE"},
      {"a2", [](TileBench& b) { WholeReduceMax(b.blank<half>(4)[1], b.blank<half>(1), 1, 1, 1, 1, 8); },
       Misaligned, "multiple of 4 bytes"},
      {"a2", [](TileBench& b) { WholeReduceSum(b.blank<float>(1), b.blank<half>(1), 1, 1, 1, 1, 8); },
       InvalidArgument, "dst of WholeReduceSum holds float"},
      {"a2", [](TileBench& b) { ReduceMax(b.blank<float>(1), b.blank<float>(320), b.blank<float>(8), 320); },
       OutOfBounds, "VCMAX"},
      {"310p", [](TileBench&) { GetAccVal<float>(); }, NotOnProduct, "GetAccVal"},
  });
}

}  // namespace
}  // namespace aicsim::test
