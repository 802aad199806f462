#include "row_bench.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

template <class T, class Statistic>
void softmaxes(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  Reals x = sweep(m.size(), {-4, 3}, 101);
  const LocalTensor<T> src = bench.tensor<T>(x);
  const LocalTensor<T> dst = bench.blank<T>(m.size());
  const auto sum = bench.blank<Statistic>(m.shape.srcM * kBlockBytes / sizeof(Statistic));
  const auto max = bench.blank<Statistic>(sum.GetSize());
  const Reals maxima = m.maxima(x);
  const Reals grown = m.each([&](size_t i, size_t row) { return expl(x[i] - maxima[row]); });
  const Reals sums = m.sums(grown);
  const Reals shares = m.each([&](size_t i, size_t row) { return grown[i] / sums[row]; });

  const Scratch tmp = bench.blank<uint8_t>(GetSoftMaxMinTmpSize(m.dims(), sizeof(Statistic), false));
  SoftMaxTiling tiling;
  SoftMaxTilingFunc(m.dims(), sizeof(Statistic), tmp.GetSize(), tiling);
  SoftMax<T>(dst, sum, max, src, tmp, tiling, m.shape);
  expect.add("SoftMax", dst, shares);
  expect.add("its sum", sum, in_blocks<Statistic>(sums));
  expect.add("its max", max, in_blocks<Statistic>(maxima));

  const LocalTensor<T> simple = bench.blank<T>(m.size());
  SimpleSoftMax<T>(simple, sum, max, src, tmp, tiling, m.shape);
  expect.add("SimpleSoftMax", simple, shares);

  const bool found =
      AdjustSoftMaxRes(simple, max, raw_bits(Statistic(static_cast<float>(maxima[1]))), T(7), m.shape);
  expect.add("AdjustSoftMaxRes", simple, m.each([&](size_t i, size_t row) {
    return found && maxima[row] == maxima[1] ? 7 : found ? shares[i] : NAN;
  }));

  if constexpr (std::is_same_v<T, Statistic>) {
    const Scratch room = bench.blank<uint8_t>(GetLogSoftMaxMaxTmpSize(m.dims(), sizeof(T), false));
    LogSoftMax(dst, sum, max, src, room, LogSoftMaxTiling{}, m.shape);
    expect.add("LogSoftMax", dst, m.each([&](size_t i, size_t) { return log10l(shares[i]); }));
  }
  SoftMax(src, src, tiling, m.shape);
  expect.add("SoftMax in place", src, shares);
}

// Two stretches of columns, with the statistics updated in place.
template <class T>
void online_softmax(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  Reals first = sweep(m.size(), {-4, 3}, 101);
  Reals second = sweep(m.size(), {-4, 4}, 1);
  const LocalTensor<T> early = bench.tensor<T>(first);
  const LocalTensor<T> late = bench.tensor<T>(second);
  const LocalTensor<T> dst = bench.blank<T>(m.size());
  const auto sum = bench.blank<float>(m.shape.srcM * 8);
  const auto max = bench.blank<float>(m.shape.srcM * 8);
  const auto decay = bench.blank<T>(m.shape.srcM * kBlockBytes / sizeof(T));
  const Scratch tmp = bench.blank<uint8_t>(GetSoftMaxFlashV2MinTmpSize(m.dims(), sizeof(T), 4, true));
  const SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc(m.shape, sizeof(T), 4, tmp.GetSize());
  SoftmaxFlashV2<T, false>(dst, sum, max, early, decay, sum, max, tiling, m.shape);
  SoftmaxFlashV2<T, true>(late, sum, max, late, decay, sum, max, tmp, tiling, m.shape);

  const Reals old_maxima = m.maxima(first);
  const Reals maxima = m.maxima(m.each([&](size_t i, size_t) { return fmaxl(first[i], second[i]); }));
  Reals decays;
  for (size_t row = 0; row < maxima.size(); ++row) decays.push_back(expl(old_maxima[row] - maxima[row]));
  expect.add("first stretch", dst,
             m.each([&](size_t i, size_t row) { return expl(first[i] - old_maxima[row]); }));
  expect.add("second stretch", late,
             m.each([&](size_t i, size_t row) { return expl(second[i] - maxima[row]); }));
  expect.add("max", max, in_blocks<float>(maxima));
  expect.add("expMax", decay, in_blocks<T>(decays));
  expect.add("expSum", sum, in_blocks<float>(m.sums(m.each([&](size_t i, size_t row) {
               return expl(first[i] - maxima[row]) + expl(second[i] - maxima[row]);
             }))));
}

// Strips of 16 columns, one after another.
Reals in_strips(const Matrix& m, const Reals& values) {
  Reals strips(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t column = i % m.shape.srcK;
    strips[(column / 16 * m.shape.srcM + i / m.shape.srcK) * 16 + column % 16] = values[i];
  }
  return strips;
}

template <class T>
void nz_softmaxes(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  Reals x = sweep(m.size(), {-4, 3}, 101);
  for (Real& value : x) value = roundl(value * 64) / 64;
  Reals strips = in_strips(m, x);
  const LocalTensor<T> src = bench.tensor<T>(strips);
  const LocalTensor<T> dst = bench.blank<T>(m.size());
  const auto sum = bench.blank<T>(m.shape.srcM * kBlockBytes / sizeof(T));
  const auto max = bench.blank<T>(sum.GetSize());
  const Reals maxima = m.maxima(x);
  const Reals sums = m.sums(m.each([&](size_t i, size_t row) { return expl(x[i] - maxima[row]); }));
  const Reals y = m.each([&](size_t i, size_t row) { return expl(x[i] - maxima[row]) / sums[row]; });
  const Scratch tmp = bench.blank<uint8_t>(GetSoftMaxMinTmpSize(m.dims(), sizeof(T), false));
  SoftMax<T, false, false, true>(dst, sum, max, src, tmp, SoftMaxTiling{}, m.shape);
  expect.add("SoftMax", dst, in_strips(m, y));
  expect.add("its sum", sum, in_blocks<T>(sums));

  const Reals dots = m.sums(m.each([&](size_t i, size_t) { return x[i] * y[i]; }));
  const Scratch room = bench.blank<uint8_t>(GetSoftMaxGradMinTmpSize(m.dims(), sizeof(T), false, false));
  SoftmaxGrad<T, false, true>(src, src, dst, room, SoftMaxTiling{}, false, m.shape);
  expect.add("SoftmaxGrad", src,
             in_strips(m, m.each([&](size_t i, size_t row) { return (x[i] - dots[row]) * y[i]; })));

  AdjustSoftMaxRes<T, T, true>(dst, max, raw_bits(T(static_cast<float>(maxima[1]))), T(7), m.shape);
  expect.add("AdjustSoftMaxRes", dst,
             in_strips(m, m.each([&](size_t i, size_t row) { return maxima[row] == maxima[1] ? 7 : y[i]; })));
}

constexpr SoftmaxConfig kWithoutBroadcast{false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

template <class T>
void other_flash_forms(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  const uint32_t rows = m.shape.srcM;
  Reals x = sweep(m.size(), {-4, 3}, 101);
  Reals old_maxima = sweep(rows, {1, 4}, 1);
  Reals old_sums = sweep(rows, {9, 2}, 1);
  const LocalTensor<T> src = bench.tensor<T>(x);
  const LocalTensor<T> max = bench.tensor<T>(old_maxima);
  const LocalTensor<T> sum = bench.tensor<T>(old_sums);
  const Reals own = m.maxima(x);
  const Reals maxima = m.maxima(m.each([&](size_t i, size_t row) { return fmaxl(x[i], old_maxima[row]); }));
  const Reals grown = m.each([&](size_t i, size_t row) { return expl(x[i] - maxima[row]); });
  Reals sums = m.sums(grown);
  Reals decays;
  Reals shares;
  for (uint32_t row = 0; row < rows; ++row) {
    decays.push_back(expl(old_maxima[row] - maxima[row]));
    sums[row] += decays[row] * old_sums[row];
    shares.push_back(decays[row] * old_sums[row] / sums[row]);
  }

  const LocalTensor<T> dst = bench.blank<T>(m.size());
  const LocalTensor<T> own_max = bench.blank<T>(rows);
  const LocalTensor<T> decay = bench.blank<T>(rows);
  const Scratch tmp =
      bench.blank<uint8_t>(GetSoftMaxFlashV2MinTmpSize(m.dims(), sizeof(T), sizeof(T), true, false, true));
  SoftmaxFlashV2<T, true, false, false, false, kWithoutBroadcast>(dst, own_max, sum, max, src, decay, sum,
                                                                  max, tmp, SoftMaxTiling{}, m.shape);
  expect.add("SoftmaxFlashV2 without broadcast", dst, grown);
  expect.add("outReduceMax", own_max, own);
  expect.add("max", max, maxima);
  expect.add("expSum", sum, sums);
  expect.add("expMax", decay, decays);

  Reals max_blocks = in_blocks<float>(old_maxima);
  Reals sum_blocks = in_blocks<float>(old_sums);
  const auto wide_max = bench.tensor<float>(max_blocks);
  const auto wide_sum = bench.tensor<float>(sum_blocks);
  const auto share = bench.blank<T>(rows * kBlockBytes / sizeof(T));
  const Scratch room = bench.blank<uint8_t>(GetSoftMaxFlashMinTmpSize(m.dims(), sizeof(float), true, false));
  SoftmaxFlash<T>(src, wide_sum, wide_max, src, share, wide_sum, wide_max, room, SoftMaxTiling{}, true,
                  m.shape);
  expect.add("SoftmaxFlash", src, m.each([&](size_t i, size_t row) { return grown[i] / sums[row]; }));
  expect.add("its expMax", share, in_blocks<T>(shares));
  expect.add("its sum", wide_sum, in_blocks<float>(sums));
}

// The same stretch twice, the second time raised by a constant. With alpha 0.75, shifts are three times the
// differences of the means.
void shifted_flash(LibraryBench& bench, const Matrix& m, Expectations<half>& expect) {
  const auto [rows, columns, real_rows, real_columns] = m.shape;
  constexpr Real kRise = 0.125;
  Reals x = sweep(m.size(), {-4, 3}, 101);
  for (Real& value : x) value = roundl(value * 64) / 64;
  Reals raised = m.each([&](size_t i, size_t) { return x[i] + kRise; });
  const Reals means = m.sums(m.each([&](size_t i, size_t) { return x[i] / m.shape.srcK; }));
  Reals parts(size_t{rows} * 8);
  for (size_t i = 0; i < x.size(); ++i) {
    const size_t column = i % columns;
    parts[i / columns * 8 + (column < 512 ? column / 64 : column % 64 / 8)] += x[i] * 8 / columns;
  }
  const Reals shifted =
      m.each([&](size_t i, size_t row) { return x[i] + 3 * (parts[i * 8 / m.shape.srcK] - means[row]); });
  const Reals maxima = m.maxima(shifted);
  const Reals grown = m.each([&](size_t i, size_t row) { return expl(shifted[i] - maxima[row]); });

  const auto early = bench.tensor<half>(x);
  const auto late = bench.tensor<half>(raised);
  const auto mean = bench.blank<float>(rows * 8);
  const auto sum = bench.blank<float>(rows * 8);
  const auto max = bench.blank<float>(rows * 8);
  const auto decay = bench.blank<half>(rows * 16);
  uint32_t most = 0;
  uint32_t least = 0;
  GetSoftMaxFlashV3MaxMinTmpSize(m.dims(), 2, 4, most, least, true);
  SoftMaxTiling tiling;
  SoftMaxFlashV3TilingFunc(m.dims(), 2, 4, least, tiling, true);
  const SoftMaxParams params{rows, columns, rows, columns, 2, 8, 0.75F};
  SoftmaxFlashV3<half, float>(early, mean, sum, max, early, decay, mean, sum, max, tiling, params);
  expect.add("first stretch", early, grown);
  SoftmaxFlashV3<half, float, true>(late, mean, sum, max, late, decay, mean, sum, max,
                                    bench.blank<uint8_t>(least), tiling, params);
  const auto changed = [](Reals values, Real factor, Real addend) {
    for (Real& value : values) value = value * factor + addend;
    return in_blocks<float>(values);
  };
  expect.add("second stretch", late, grown);
  expect.add("mean", mean, changed(means, 1, kRise / 2));
  expect.add("max", max, changed(maxima, 1, kRise + 3 * kRise / 2));
  expect.add("expMax", decay, Reals(decay.GetSize(), expl(-4 * kRise)));
  expect.add("expSum", sum, changed(m.sums(grown), 1 + expl(-4 * kRise), 0));
}

template <class T>
void gradients(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  Reals y = sweep(m.size(), {0, 0.1}, 101);
  Reals dy = sweep(m.size(), {-1, 2}, 103);
  const LocalTensor<T> src = bench.tensor<T>(y);
  const LocalTensor<T> grad = bench.tensor<T>(dy);
  const auto front = bench.blank<T>(m.shape.srcM * kBlockBytes / sizeof(T));
  const Scratch tmp = bench.blank<uint8_t>(GetSoftMaxGradMinTmpSize(m.dims(), sizeof(T), false, false));
  SoftMaxTiling tiling;
  SoftMaxGradTilingFunc(m.dims(), sizeof(T), tmp.GetSize(), tiling);
  const Reals dots = m.sums(m.each([&](size_t i, size_t) { return y[i] * dy[i]; }));
  SoftmaxGradFront(front, grad, src, tiling, m.shape);
  expect.add("SoftmaxGradFront", front, in_blocks<T>(dots));
  const LocalTensor<T> copy = bench.tensor<T>(y);
  SoftmaxGradFront(copy, grad, copy, tmp, tiling, m.shape);
  Reals overwritten = in_blocks<T>(dots);
  overwritten.insert(overwritten.end(), y.begin() + std::ssize(overwritten), y.end());
  expect.add("SoftmaxGradFront over its source", copy, overwritten);
  SoftmaxGrad(src, grad, src, tmp, tiling, false, m.shape);
  expect.add("SoftmaxGrad", src, m.each([&](size_t i, size_t row) { return (dy[i] - dots[row]) * y[i]; }));
}

}  // namespace

TEST_CASE("softmax calls agree with their definitions") {
  check_rows(softmaxes<float, float>);
  check_rows(softmaxes<half, half>);
  check_rows(softmaxes<half, float>);
  check_rows(gradients<float>);
  check_rows(gradients<half>);
}

TEST_CASE("SoftmaxFlashV2 carries its statistics from one stretch to the next") {
  check_rows(online_softmax<float>);
  check_rows(online_softmax<half>);
}

TEST_CASE("the other online softmaxes do so too") {
  check_rows(other_flash_forms<float>);
  check_rows(other_flash_forms<half>);
  check_rows(shifted_flash, {{8, 512, 8, 512}, {16, 704, 16, 704}});
}

TEST_CASE("softmax calls take the NZ layout") {
  check_rows(nz_softmaxes<float>, {{16, 48, 16, 40}, {2, 272, 2, 272}});
  check_rows(nz_softmaxes<half>, {{16, 48, 16, 40}});
}

TEST_CASE("a softmax tiling covers the rows in pieces that fit") {
  const TensorShape shape({24, 128});
  optiling::SoftMaxTiling tiling;
  SoftMaxTilingFunc(shape, 4, GetSoftMaxMaxTmpSize(TensorShape({7, 128}), 4, false), tiling);
  CHECK(std::array{tiling.get_splitM(), tiling.get_rangeM(), tiling.get_tailM()} == std::array{7U, 3U, 3U});
  CHECK(IsBasicBlockInSoftMax(tiling));
  CHECK_THAT(fault_of([&] { SoftMaxTilingFunc(shape, 4, 32, tiling); }).message, contains("needs at least"));
}

TEST_CASE("row calls refuse shapes and layouts that they cannot take") {
  const auto refusal = [](SoftMaxShapeInfo shape, auto is_nz) {
    LibraryBench bench;
    return fault_of([&] {
      bench.run([&] {
        const auto any = bench.blank<float>(64);
        SoftMax<float, false, false, decltype(is_nz)::value>(any, any, any, any, SoftMaxTiling{}, shape);
      });
    });
  };
  CHECK_THAT(refusal({}, std::false_type{}).message, contains("0 x 0"));
  CHECK_THAT(refusal({2, 9, 2, 9}, std::false_type{}).message, contains("36 bytes"));
  CHECK_THAT(refusal({2, 8, 2, 8}, std::true_type{}).message, contains("multiples of 16"));
}

}  // namespace aicsim::test
