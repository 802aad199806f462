#include "row_bench.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

struct TmpSizes {
  uint32_t most = 0;
  uint32_t least = 0;
};

// Of the values that share a set.
struct Moments {
  Moments(const Reals& x, size_t sets, const std::function<size_t(size_t)>& set_of)
      : means(sets + 1), variances(sets + 1) {
    Reals counts(sets + 1);
    for (size_t i = 0; i < x.size(); ++i) ++counts[set_of(i)];
    for (size_t i = 0; i < x.size(); ++i) means[set_of(i)] += x[i] / counts[set_of(i)];
    for (size_t i = 0; i < x.size(); ++i)
      variances[set_of(i)] += powl(x[i] - means[set_of(i)], 2) / counts[set_of(i)];
    means.pop_back();  // one more set is for the padding
    variances.pop_back();
  }
  Moments(const Matrix& m, const Reals& x, size_t rows_in_set = 1)
      : Moments(x, m.shape.srcM / rows_in_set, [&](size_t i) {
          return (i % m.shape.srcK < m.shape.oriSrcK ? i / m.shape.srcK : m.shape.srcM) / rows_in_set;
        }) {}

  [[nodiscard]] Real scale(size_t set) const { return 1 / sqrtl(variances[set] + 0.25L); }
  [[nodiscard]] Real normalised(Real x, size_t set) const { return (x - means[set]) * scale(set); }

  Reals means;
  Reals variances;
};

template <class T>
void norms(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  Reals x = sweep(m.size(), {-4, 3}, 101);
  Reals scale = sweep(m.shape.srcK, {-2, 2});
  const LocalTensor<T> src = bench.tensor<T>(x);
  const LocalTensor<T> gamma = bench.tensor<T>(scale);
  const LocalTensor<T> dst = bench.blank<T>(m.size());
  uint32_t most = 0;
  uint32_t least = 0;
  GetRmsNormMaxMinTmpSize(m.dims(), sizeof(T), most, least);
  RmsNormTiling tiling;
  GetRmsNormTilingInfo(m.dims(), TensorShape({1, m.shape.srcM, m.shape.oriSrcK}), least, sizeof(T), tiling);
  const Reals squares = m.sums(m.each([&](size_t i, size_t) { return x[i] * x[i]; }));
  const Reals expected = m.each([&](size_t i, size_t row) {
    return x[i] * scale[i % m.shape.srcK] / sqrtl(squares[row] / m.shape.oriSrcK + 0.25L);
  });
  RmsNorm(dst, src, gamma, T(0.25), tiling);
  expect.add("RmsNorm", dst, expected);
  RmsNorm(src, src, gamma, bench.blank<uint8_t>(least), T(0.25), tiling);
  expect.add("RmsNorm in place", src, expected);
}

template <class T>
void layer_norms(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  const auto [rows, pitch, real_rows, columns] = m.shape;
  Reals x = sweep(m.size(), {-4, 3}, 101);
  Reals scale = sweep(pitch, {-2, 2});
  Reals shift = sweep(pitch, {0, 1}, 1);
  const LocalTensor<T> src = bench.tensor<T>(x);
  const LocalTensor<T> gamma = bench.tensor<T>(scale);
  const LocalTensor<T> beta = bench.tensor<T>(shift);
  const Real count = columns;
  const Reals means = m.sums(m.each([&](size_t i, size_t) { return x[i] / count; }));
  const Reals variances =
      m.sums(m.each([&](size_t i, size_t row) { return powl(x[i] - means[row], 2) / count; }));
  Reals rstds;
  for (const Real variance : variances) rstds.push_back(1 / sqrtl(variance + 0.25L));
  const Reals expected = m.each([&](size_t i, size_t row) {
    return (x[i] - means[row]) * rstds[row] * scale[i % scale.size()] + shift[i % shift.size()];
  });

  uint32_t most = 0;
  uint32_t least = 0;
  GetLayerNormMaxMinTmpSize(TensorShape({rows, columns}), sizeof(T), false, true, false, most, least);
  LayerNormSeparateTiling separate;
  GetLayerNormNDTilingInfo(TensorShape({rows, columns}), least, sizeof(T), false, true, separate);
  const LocalTensor<T> dst = bench.blank<T>(m.size());
  const auto wide_mean = bench.blank<float>(rows);
  const auto rstd = bench.blank<float>(rows);
  LayerNorm(dst, wide_mean, rstd, src, gamma, beta, 0.25F, bench.blank<uint8_t>(least),
            {rows, columns, pitch}, separate);
  expect.add("LayerNorm with rstd", dst, expected);
  expect.add("its mean", wide_mean, means);
  expect.add("rstd", rstd, rstds);

  bench.excused = {"the padding of"};
  LayerNormTiling tiling;
  GetLayerNormNDTilingInfo(TensorShape({1, rows, pitch, columns}), most, sizeof(T), false, tiling);
  const LocalTensor<T> mean = bench.blank<T>(rows);
  const LocalTensor<T> variance = bench.blank<T>(rows);
  LayerNorm(src, mean, variance, src, gamma, beta, T(0.25), tiling);
  expect.add("LayerNorm", src, expected);
  expect.add("mean", mean, means);
  expect.add("variance", variance, variances);
}

template <class T>
void deep_norm_and_normalize(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  const auto [rows, pitch, real_rows, columns] = m.shape;
  Reals x = sweep(m.size(), {-4, 3}, 101);
  Reals gx = sweep(m.size(), {0, 1}, 103);
  Reals scale = sweep(pitch, {-2, 2});
  Reals shift = sweep(pitch, {0, 1}, 1);
  const LocalTensor<T> src = bench.tensor<T>(x);
  const LocalTensor<T> sublayer = bench.tensor<T>(gx);
  const LocalTensor<T> gamma = bench.tensor<T>(scale);
  const LocalTensor<T> beta = bench.tensor<T>(shift);
  const auto expected = [&](const Reals& values, const Moments& of) {
    return m.each([&](size_t i, size_t row) {
      return of.normalised(values[i], row) * scale[i % scale.size()] + shift[i % shift.size()];
    });
  };

  TmpSizes sizes;
  DeepNormTiling tiling;
  GetDeepNormMaxMinTmpSize(m.dims(), sizeof(T), false, false, sizes.most, sizes.least);
  GetDeepNormTilingInfo(m.dims(), TensorShape({1, rows, columns}), sizes.least, sizeof(T), false, false,
                        tiling);
  const LocalTensor<T> mean = bench.blank<T>(rows);
  const LocalTensor<T> variance = bench.blank<T>(rows);
  DeepNorm(sublayer, mean, variance, src, sublayer, beta, gamma, bench.blank<uint8_t>(sizes.least), T(0.5),
           T(0.25), tiling);
  const Reals joined = m.each([&](size_t i, size_t) { return x[i] / 2 + gx[i]; });
  const Moments of_joined(m, joined);
  expect.add("DeepNorm", sublayer, expected(joined, of_joined));
  expect.add("its mean", mean, of_joined.means);
  expect.add("its variance", variance, of_joined.variances);

  bench.excused = {"the padding of", "output of Normalize overlaps src"};
  Moments given(m, x);
  const auto means = bench.tensor<float>(given.means);
  const auto variances = bench.tensor<float>(given.variances);
  const auto rstd = bench.blank<float>(rows);
  GetNormalizeMaxMinTmpSize(TensorShape({rows, pitch}), sizeof(T), sizeof(T), false, true, false, sizes.most,
                            sizes.least);
  Normalize(src, rstd, means, variances, src, gamma, beta, bench.blank<uint8_t>(sizes.least), 0.25F,
            {rows, columns, pitch});
  Reals scales;
  for (uint32_t row = 0; row < rows; ++row) scales.push_back(given.scale(row));
  expect.add("Normalize", src, expected(x, given));
  expect.add("its rstd", rstd, scales);
}

template <class T>
void layer_norm_gradients(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  const auto [rows, pitch, real_rows, columns] = m.shape;
  Reals x = sweep(m.size(), {-4, 3}, 101);
  Reals dy = sweep(m.size(), {-0.2, 0.5}, 103);
  Reals scale = sweep(pitch, {-1, 2});
  const LocalTensor<T> src = bench.tensor<T>(x);
  const LocalTensor<T> gradient = bench.tensor<T>(dy);
  const LocalTensor<T> gamma = bench.tensor<T>(scale);
  Moments moments(m, x);
  const LocalTensor<T> mean = bench.tensor<T>(moments.means);
  const LocalTensor<T> variance = bench.tensor<T>(moments.variances);
  Reals normalised = m.each([&](size_t i, size_t row) { return moments.normalised(x[i], row); });
  const Reals weighted = m.each([&](size_t i, size_t) { return dy[i] * scale[i % scale.size()]; });
  const Reals sums = m.sums(weighted);
  const Reals dots = m.sums(m.each([&](size_t i, size_t) { return weighted[i] * normalised[i]; }));

  bench.excused = {"the padding of"};
  const TensorShape shape({1, rows, pitch, columns});
  TmpSizes sizes;
  LayerNormGradTiling tiling;
  GetLayerNormGradMaxMinTmpSize(shape, sizeof(T), false, sizes.most, sizes.least);
  GetLayerNormGradNDTilingInfo(shape, sizes.least, sizeof(T), false, tiling);
  const LocalTensor<T> dx = bench.blank<T>(m.size());
  LayerNormGrad(dx, src, gradient, src, variance, mean, gamma, bench.blank<uint8_t>(sizes.least), T(0.25),
                tiling);
  expect.add("pdX", dx, m.each([&](size_t i, size_t row) {
    return (weighted[i] - (sums[row] + normalised[i] * dots[row]) / m.shape.oriSrcK) * moments.scale(row);
  }));
  expect.add("resForGamma", src, normalised);

  LayerNormGradBetaTiling beta_tiling;
  GetLayerNormGradBetaMaxMinTmpSize(shape, sizeof(T), false, sizes.most, sizes.least);
  GetLayerNormGradBetaNDTilingInfo(shape, sizes.least, sizeof(T), false, beta_tiling);
  normalised = bench.read(src);
  const LocalTensor<T> of_beta = bench.blank<T>(pitch);
  LayerNormGradBeta(gamma, of_beta, src, gradient, bench.blank<uint8_t>(sizes.least), beta_tiling);
  expect.add("pdGamma", gamma,
             m.column_sums(m.each([&](size_t i, size_t) { return normalised[i] * dy[i]; })));
  expect.add("pdBeta", of_beta, m.column_sums(dy));
}

// For GroupNorm the rows are two samples' channels, in three groups each.
template <class T, bool is_tight>
void batch_and_group_norms(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  const auto [rows, pitch, real_rows, columns] = m.shape;
  Reals x = sweep(m.size(), {-4, 3}, 101);
  Reals scale = sweep(rows, {-2, 2});
  Reals shift = sweep(rows, {0, 1}, 1);
  const LocalTensor<T> src = bench.tensor<T>(x);
  const LocalTensor<T> gamma = bench.tensor<T>(scale);
  const LocalTensor<T> beta = bench.tensor<T>(shift);
  const LocalTensor<T> dst = bench.blank<T>(m.size());
  TmpSizes sizes;
  const auto room = [&] { return bench.blank<uint8_t>(is_tight ? sizes.least : sizes.most); };

  const TensorShape batch({rows, 2, pitch / 2});
  BatchNormTiling by_columns;
  GetBatchNormMaxMinTmpSize(batch, batch, sizeof(T), false, sizes.most, sizes.least);
  GetBatchNormNDTilingInfo(batch, batch, sizes.least, sizeof(T), false, by_columns);
  LocalTensor<T> mean = bench.blank<T>(pitch);
  LocalTensor<T> variance = bench.blank<T>(pitch);
  BatchNorm(dst, mean, variance, src, gamma, beta, room(), T(0.25), by_columns);
  const Moments of_columns(x, pitch, [&](size_t i) { return i % m.shape.srcK; });
  expect.add("BatchNorm", dst, m.each([&](size_t i, size_t row) {
    return of_columns.normalised(x[i], i % m.shape.srcK) * scale[row] + shift[row];
  }));
  expect.add("its mean", mean, of_columns.means);
  expect.add("its variance", variance, of_columns.variances);

  const uint32_t channels = rows / 2;
  const TensorShape images({2, channels, 1, columns});
  GroupNormTiling by_groups;
  GetGroupNormMaxMinTmpSize(images, sizeof(T), false, 3, sizes.most, sizes.least);
  GetGroupNormNDTilingInfo(images, sizes.least, sizeof(T), false, 3, by_groups);
  mean = bench.blank<T>(6);
  variance = bench.blank<T>(6);
  GroupNorm(src, mean, variance, src, gamma, beta, room(), T(0.25), by_groups);
  const Moments of_groups(m, x, channels / 3);
  expect.add("GroupNorm", src, m.each([&](size_t i, size_t row) {
    return of_groups.normalised(x[i], row * 3 / channels) * scale[row % channels] + shift[row % channels];
  }));
  expect.add("its mean", mean, of_groups.means);
  expect.add("its variance", variance, of_groups.variances);
}

constexpr WelfordUpdateConfig kKeepsRest{true};

// The rows are the pieces of one long row, and only the last is short.
template <class T>
void welford(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  const auto [rows, pitch, real_rows, last] = m.shape;
  Reals x = sweep(m.size(), {-4, 3}, 101);
  const LocalTensor<T> src = bench.tensor<T>(x);
  Reals zeros(pitch);
  std::array means{bench.tensor<float>(zeros), bench.blank<float>(pitch)};
  std::array squares{bench.tensor<float>(zeros), bench.blank<float>(pitch)};
  TmpSizes sizes;
  GetWelfordUpdateMaxMinTmpSize(TensorShape({1, pitch}), sizeof(T), 4, false, true, sizes.most, sizes.least);
  const Scratch tmp = bench.blank<uint8_t>(sizes.least);
  for (uint32_t row = 0; row < rows; ++row) {
    WelfordUpdate<T, float, false, kKeepsRest>(
        means[1], squares[1], means[0], squares[0], src[row * pitch], tmp,
        {1, pitch, row + 1 == rows ? last : pitch, 1 / static_cast<float>(row + 1)});
    std::swap(means[0], means[1]);
    std::swap(squares[0], squares[1]);
  }
  x.resize((rows - 1) * pitch + last);
  const Moments whole(x, 1, [](size_t) { return 0; });

  GetWelfordFinalizeMaxMinTmpSize(TensorShape({pitch}), 4, false, sizes.most, sizes.least);
  const Scratch room = bench.blank<uint8_t>(sizes.least);
  const WelfordFinalizePara para{rows,
                                 pitch,
                                 rows,
                                 last,
                                 rows - 1,
                                 pitch - last,
                                 1 / static_cast<float>(pitch),
                                 1 / static_cast<float>(x.size())};
  Reals counts(last, rows);
  counts.resize(pitch, rows - 1);
  for (const bool has_counts : {false, true}) {
    const auto mean = bench.blank<float>(1);
    const auto variance = bench.blank<float>(1);
    if (has_counts) {
      WelfordFinalize(mean, variance, means[0], squares[0], bench.tensor<int32_t>(counts), room, para);
    } else {
      WelfordFinalize(mean, variance, means[0], squares[0], room, para);
    }
    expect.add("mean", mean, whole.means);
    expect.add("variance", variance, whole.variances);
  }
}

}  // namespace

TEST_CASE("normalisations agree with their definitions") {
  check_rows(norms<float>);
  check_rows(norms<half>);
  check_rows(layer_norms<float>);
  check_rows(layer_norms<half>);
}

TEST_CASE("so do those that take more tensors, and the gradients") {
  const std::vector<SoftMaxShapeInfo> shapes{{3, 16, 3, 9}, {19, 208, 19, 200}};
  check_rows(deep_norm_and_normalize<float>, shapes);
  check_rows(deep_norm_and_normalize<half>, shapes);
  check_rows(layer_norm_gradients<float>, shapes);
  check_rows(layer_norm_gradients<half>, shapes);
}

TEST_CASE("BatchNorm and GroupNorm gather their moments across rows") {
  const std::vector<SoftMaxShapeInfo> shapes{{6, 16, 6, 9}, {60, 80, 60, 80}};
  check_rows(batch_and_group_norms<float, true>, shapes);
  check_rows(batch_and_group_norms<half, false>, shapes);
  TmpSizes sizes;
  CHECK_THAT(fault_of([&] {
               GetGroupNormMaxMinTmpSize(TensorShape({1, 8, 2, 4}), 4, false, 3, sizes.most, sizes.least);
             }).message,
             contains("8 channels among 3 groups"));
}

TEST_CASE("Welford's calls give the moments of a row that arrives in pieces") {
  check_rows(welford<float>, {{5, 208, 5, 131}, {4, 16, 4, 16}});
  check_rows(welford<half>, {{5, 208, 5, 131}}, "950pr");
}

}  // namespace aicsim::test
