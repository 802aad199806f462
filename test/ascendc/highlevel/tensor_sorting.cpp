#include "tensor_bench.h"

namespace aicsim::test::tensors {
namespace {

using namespace AscendC;

Reals counting(int64_t count, int64_t from = 0) {
  return tabulate(count, [&](int64_t i) { return from + i; });
}

// The positions of `count` values from `first` on, in their stable order.
Reals stable_order(const Reals& x, int64_t first, int64_t count, bool descends) {
  Reals order = counting(count);
  std::ranges::stable_sort(order, {},
                           [&](Real i) { return x[first + static_cast<int64_t>(i)] * (descends ? -1 : 1); });
  return order;
}

Reals picked(const Reals& x, const Reals& order) {
  return tabulate(std::ssize(order), [&](int64_t i) { return x[static_cast<size_t>(order[i])]; });
}

TEMPLATE_TEST_CASE("a full Sort is stable for any number of repeats", "", half, float) {
  const int32_t repeats = GENERATE(1, 3, 5, 17, 70);
  const uint32_t count = 32 * repeats;
  const Reals x = scattered(count, -200, 200);
  const Reals order = stable_order(x, 0, count, true);
  TensorBench bench;
  bench.check([&] {
    const auto records = bench.blank<TestType>(GetSortLen<TestType>(count));
    const auto tmp =
        bench.blank<TestType>(GetSortTmpSize(any_platform(), count, sizeof(TestType)) / sizeof(TestType));
    LocalTensor<TestType> scores;
    Concat(scores, bench.given<TestType>(x), tmp, 2 * repeats);
    Sort<TestType, true>(records, scores, bench.given<uint32_t>(counting(count)), tmp, repeats);
    const auto values = bench.blank<TestType>(count);
    const auto indices = bench.blank<uint32_t>(count);
    Extract(values, indices, records, repeats);
    bench.expect("values", values, picked(x, order));
    bench.expect("indices", indices, order);
  });
}

static_assert(GetFullSortInnerLoopTimes(1) == 0 && GetFullSortInnerLoopTimes(16) == 2 &&
              GetFullSortInnerLoopTimes(17) == 3);

TEST_CASE("MrgSort says how far it got in lists that a partial Sort made") {
  TensorBench bench;
  bench.check([&] {
    const auto lists = bench.blank<float>(128);
    const auto merged = bench.blank<float>(128);
    // The second list has 40 to 9, so the first, with 31 to 0, has given 31 to 9 when that ends.
    Sort<float, false>(lists, bench.given<float>(tabulate(64, [](int64_t i) { return i < 32 ? i : i - 23; })),
                       bench.given<uint32_t>(counting(64)), merged, 2);
    std::array<uint32_t, 4> taken{};
    MrgSort<float, true>(merged, {lists, lists[GetSortOffset<float>(32)], {}, {}},
                         std::array<uint16_t, 4>{32, 32}.data(), taken.data(), 0b11, 1);
    bench.expect("counts", bench.given<uint32_t>({taken.begin(), taken.end()}), {23, 32, 0, 0});
  });
}

template <class T>
void check_configured_sort(int64_t low, int64_t high) {
  constexpr uint32_t kElements = 333;
  static constexpr SortConfig kDescending{SortType::RADIX_SORT, true};
  const Reals x = scattered(kElements, low, high);
  TensorBench bench("950");
  bench.check([&] {
    const auto src = bench.given<T>(x);
    const auto dst = bench.blank<T>(kElements);
    const auto positions = bench.blank<uint32_t>(kElements);
    const Scratch tmp = bench.blank<uint8_t>(least_of(GetSortMaxMinTmpSize, TensorShape({kElements}),
                                                      ge::DT_INT64, ge::DT_UINT32, false, kDescending));
    Sort(dst, src, tmp, kElements);
    bench.expect("values", dst, picked(x, stable_order(x, 0, kElements, false)));
    Sort(dst, positions, src, tmp, kElements);
    bench.expect("positions", positions, stable_order(x, 0, kElements, false));
    const auto indices = bench.blank<int64_t>(kElements);
    Sort<T, int64_t, false, kDescending>(dst, indices, src, bench.given<int64_t>(counting(kElements, -9)),
                                         tmp, kElements);
    bench.expect("indices", indices, picked(counting(kElements, -9), stable_order(x, 0, kElements, true)));
  });
}

TEST_CASE("the 950 sorts values of any type, stably and in either direction") {
  check_configured_sort<int8_t>(-128, 127);
  check_configured_sort<bfloat16_t>(-99, 99);
  check_configured_sort<uint32_t>(0, UINT32_MAX);
  check_configured_sort<int64_t>(-(int64_t{1} << 43), int64_t{1} << 42);
}

template <class T, TopKMode kMode, bool kHasIndices, const TopKConfig& kConfig = defaultTopKConfig>
void check_top_k(std::string_view product, TopKInfo shape, int32_t k) {
  constexpr bool kIsSmall = kMode == TopKMode::TOPK_NSMALL;
  constexpr bool kFinishes = !kIsSmall && kConfig.algo == TopKAlgo::MERGE_SORT;
  const Reals x = scattered(shape.outter * shape.inner, -50, 50);
  const Reals labels = counting(shape.outter * shape.inner, kHasIndices ? 1000 : 0);
  for (const bool is_largest : {true, false}) {
    const auto expected = [&](int64_t pitch, const std::function<Real(int64_t, int64_t)>& of) {
      return tabulate(shape.outter * pitch, [&](int64_t i) -> Real {
        if (i % pitch >= k) return 0;
        return of(i / pitch, static_cast<int64_t>(
                                 stable_order(x, i / pitch * shape.inner, shape.n, is_largest)[i % pitch]));
      });
    };
    const Reals values = expected(kIsSmall ? k : round_up(k, kBlockBytes / sizeof(T)),
                                  [&](int64_t row, int64_t at) { return x[row * shape.inner + at]; });
    const Reals indices = expected(kIsSmall ? k : round_up(k, 8), [&](int64_t row, int64_t at) -> Real {
      return kFinishes && row == 1 ? shape.n : labels[kIsSmall && kHasIndices ? row * shape.inner + at : at];
    });
    TensorBench bench(product);
    bench.check([&] {
      uint32_t most = 0;
      uint32_t least = 0;
      GetTopKMaxMinTmpSize(shape.inner, shape.outter, k, false, kHasIndices, kMode, is_largest, ge::DT_FLOAT,
                           kConfig, most, least);
      TopkTiling tiling;
      TopKTilingFunc(any_platform(), shape.inner, shape.outter, k, sizeof(T), kHasIndices, kMode, is_largest,
                     tiling);
      const auto dst = bench.zeros<T>(values.size());
      const auto dst_indices = bench.zeros<int32_t>(indices.size());
      TopK<T, kHasIndices, kFinishes, false, kMode, kConfig>(
          dst, dst_indices, bench.given<T>(x), bench.given<int32_t>(labels), bench.given<bool>({0, 1, 0}),
          bench.blank<uint8_t>(is_largest ? least : most), k, tiling, shape, is_largest);
      bench.expect("values", dst, values);
      bench.expect("indices", dst_indices, indices);
    });
  }
}

TEST_CASE("TopK takes the first of equals, and never the padding") {
  static constexpr TopKConfig kRadix{TopKAlgo::RADIX_SELECT};
  check_top_k<float, TopKMode::TOPK_NORMAL, false>("a2", {3, 160, 131}, 11);
  check_top_k<half, TopKMode::TOPK_NORMAL, true>("a2", {3, 64, 64}, 20);
  check_top_k<half, TopKMode::TOPK_NSMALL, false>("a2", {5, 32, 17}, 3);
  check_top_k<float, TopKMode::TOPK_NSMALL, true>("950", {5, 32, 32}, 8);
  check_top_k<int32_t, TopKMode::TOPK_NORMAL, true, kRadix>("950", {3, 96, 70}, 9);
}

}  // namespace
}  // namespace aicsim::test::tensors
