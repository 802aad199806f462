#include "tensor_bench.h"

namespace aicsim::test::tensors {
namespace {

using namespace AscendC;

struct Sides {
  uint32_t rows = 0;
  uint32_t columns = 0;
};

using Combine = Real (*)(Real, Real);
Real added(Real a, Real b) { return a + b; }

Reals folded(const Reals& x, Sides sides, bool keeps_rows, Combine combine) {
  const int64_t pitch = std::ssize(x) / sides.rows;
  return tabulate(keeps_rows ? sides.rows : sides.columns, [&](int64_t kept) {
    const auto at = [&](int64_t i) { return keeps_rows ? x[kept * pitch + i] : x[i * pitch + kept]; };
    Real result = at(0);
    for (int64_t i = 1; i < (keeps_rows ? sides.columns : sides.rows); ++i) result = combine(result, at(i));
    return result;
  });
}

TEST_CASE("Sum and Mean leave out the padding of each row") {
  const Sides sides = GENERATE(Sides{3, 4}, Sides{19, 256}, Sides{2, 8192});
  const uint32_t pitch = round_up(sides.columns + 1, 16);
  const Reals x = scattered(sides.rows * pitch, -2, 2);
  const Reals sums = folded(x, sides, true, added);
  const Reals means = tabulate(sides.rows, [&](int64_t i) { return sums[i] / sides.columns; });
  TensorBench bench;
  bench.excused = {"n rounded up to whole blocks"};
  bench.check([&] {
    const auto floats = bench.given<float>(x);
    const auto dst = bench.blank<float>(sides.rows);
    const Scratch tmp = bench.blank<uint8_t>(least_of(GetSumMaxMinTmpSize, sides.columns, 4, false));
    Sum(dst, floats, tmp, {sides.rows, pitch, sides.columns});
    bench.expect("Sum", dst, sums);
    Mean(dst, floats, tmp, {sides.rows, pitch, sides.columns});
    bench.expect("Mean", dst, means);
    const auto halves = bench.blank<half>(sides.rows);
    Mean<half, float>(halves, bench.given<half>(x),
                      bench.blank<uint8_t>(least_of(GetMeanMaxMinTmpSize, sides.columns, 2, 4, false)),
                      {sides.rows, pitch, sides.columns});
    bench.expect("Mean in float", halves, means);
  });
}

TEST_CASE("ReduceXorSum saturates") {
  const int64_t largest = GENERATE(50, 5000);
  const Reals x = scattered(300, -20, largest);
  const Reals y = scattered(300, 0, 99);
  int total = 0;
  for (size_t i = 0; i < x.size(); ++i) total += static_cast<int>(x[i]) ^ static_cast<int>(y[i]);
  TensorBench bench;
  bench.check([&] {
    const auto dst = bench.blank<int16_t>(1);
    ReduceXorSum(dst, bench.given<int16_t>(x), bench.given<int16_t>(y),
                 bench.blank<uint8_t>(least_of(GetReduceXorSumMaxMinTmpSize, TensorShape({300}), 2, false)),
                 300);
    bench.expect("the sum", dst, {static_cast<Real>(std::min(total, INT16_MAX))});
  });
}

template <class T>
struct AxisCase {
  using Call = void (*)(const LocalTensor<T>&, const LocalTensor<T>&, const Scratch&, const uint32_t*, bool);

  std::string name;
  std::array<Call, 3> calls;  // AR, RA, and AR in the source
  decltype(&GetReduceSumMaxMinTmpSize) sizes;
  ge::DataType type;
  Combine combine;
  std::function<Reals(int64_t)> values;

  void check(std::string_view product, bool pads_rows = true) const {
    for (const Sides sides : {Sides{1, 5}, Sides{2, 64}, Sides{11, 77}, Sides{4, 601}}) {
      const Reals x = values(sides.rows * round_up(sides.columns, pads_rows ? kBlockBytes / sizeof(T) : 1));
      TensorBench bench(product);
      bench.check([&] {
        const auto src = bench.given<T>(x);
        for (size_t form = 0; form < calls.size(); ++form) {
          Reals expected = folded(x, sides, form != 1, combine);
          const auto dst = bench.blank<T>(expected.size());
          const uint32_t room =
              least_of(sizes, TensorShape({sides.rows, sides.columns}), type,
                       form == 1 ? ReducePattern::RA : ReducePattern::AR, pads_rows, form == 2);
          calls.at(form)(dst, src, bench.blank<uint8_t>(room), std::array{sides.rows, sides.columns}.data(),
                         pads_rows);
          const float share = 1.0F / static_cast<float>(form == 1 ? sides.rows : sides.columns);
          for (Real& each : expected) each = name == "Mean" ? static_cast<float>(each) * share : each;
          bench.expect(fmt::format("Reduce{} {} of {} columns", name, form, sides.columns), dst, expected);
        }
      });
    }
  }
};

#define AICSIM_AXIS_CASE(Kind, T, type, combine, values)                                    \
  AxisCase<T> {                                                                             \
#Kind, {Reduce##Kind < T, Pattern::Reduce::AR>, Reduce##Kind < T, Pattern::Reduce::RA>, \
            Reduce##Kind < T, Pattern::Reduce::AR, true> },                                 \
            GetReduce##Kind##MaxMinTmpSize, ge::type, combine, values                       \
  }

TEST_CASE("reductions by pattern take either axis") {
  const auto mixed = [](int64_t count) { return scattered(count, -120, 120); };
  const auto factors = [](int64_t count) {
    return tabulate(count, [](int64_t i) { return i % 37 == 3 ? 2 : i % 5 == 1 ? -1 : 1; });
  };
  const auto rare_ones = [](int64_t count) {
    return tabulate(count, [](int64_t i) { return i % 701 == 66 ? 1 : 0; });
  };
  const auto rare_zeros = [](int64_t count) {
    return tabulate(count, [](int64_t i) { return i % 701 == 66 ? 0 : 1; });
  };
  const Combine multiplied = [](Real a, Real b) { return a * b; };
  AICSIM_AXIS_CASE(Sum, float, DT_FLOAT, added, mixed).check("a2");
  AICSIM_AXIS_CASE(Mean, float, DT_FLOAT, added, mixed).check("a2");
  AICSIM_AXIS_CASE(Prod, float, DT_FLOAT, multiplied, factors).check("a2");
  AICSIM_AXIS_CASE(Max, half, DT_FLOAT16, fmaxl, mixed).check("a2");
  AICSIM_AXIS_CASE(Any, uint8_t, DT_UINT8, fmaxl, rare_ones).check("a2");
  AICSIM_AXIS_CASE(All, float, DT_FLOAT, fminl, rare_zeros).check("a2");
  AICSIM_AXIS_CASE(Sum, int64_t, DT_INT64, added, mixed).check("950", false);
  AICSIM_AXIS_CASE(Min, int8_t, DT_INT8, fminl, mixed).check("950", false);
  AICSIM_AXIS_CASE(Min, int64_t, DT_INT64, fminl, mixed).check("950");
  AICSIM_AXIS_CASE(Max, bfloat16_t, DT_BF16, fmaxl, mixed).check("950");
}

}  // namespace
}  // namespace aicsim::test::tensors
