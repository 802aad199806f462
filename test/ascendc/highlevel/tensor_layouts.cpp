// Each element holds its own place in the source, so a result shows where every one came from.
#include <numeric>

#include "tensor_bench.h"

namespace aicsim::test::tensors {
namespace {

using namespace AscendC;

using Axes = std::vector<int64_t>;

int64_t volume_of(const Axes& axes) {
  return std::accumulate(axes.begin(), axes.end(), int64_t{1}, std::multiplies());
}

// A value for each point of the axes, the last one fastest.
Reals over_axes(const Axes& axes, const std::function<Real(const Axes&)>& value) {
  return tabulate(volume_of(axes), [&](int64_t rest) {
    Axes point(axes.size());
    for (size_t axis = axes.size(); axis-- > 0; rest /= axes[axis]) point[axis] = rest % axes[axis];
    return value(point);
  });
}

template <class T>
void check_transpose(std::string_view product, uint32_t scene, TransposeType type, const Axes& shape,
                     const Reals& x, const Reals& expected) {
  for (const bool has_most_room : {false, true}) {
    TensorBench bench(product);
    bench.check([&] {
      uint32_t most = 0;
      uint32_t least = 0;
      GetTransposeMaxMinTmpSize(TensorShape(shape), sizeof(T), scene, most, least);
      ConfusionTransposeTiling tiling;
      GetTransposeTilingInfo(TensorShape(shape), least, sizeof(T), scene, tiling);
      const auto dst = bench.blank<T>(expected.size());
      Transpose(dst, bench.given<T>(x), bench.blank<uint8_t>(has_most_room ? most : least), type, tiling);
      bench.expect(fmt::format("scene {}", scene), dst, expected);
    });
  }
}

TEMPLATE_TEST_CASE("Transpose splits and merges heads", "", uint16_t, float) {
  constexpr int64_t kRows = 32;
  const int64_t width = GENERATE(32, 20, 6);
  const int64_t batches = width == 32 ? 1 : 2;
  const int64_t heads = width == 32 ? 16 : 3;
  const int64_t hidden = heads * width;
  const int64_t strips = divide_up(width, 16);
  const auto at = [&](int64_t b, int64_t s, int64_t h) {
    return h < hidden ? 1 + (b * kRows + s) * hidden + h : 0;
  };
  const auto in_head = [&](int64_t b, int64_t s, int64_t n, int64_t d) {
    return d < width ? at(b, s, n * width + d) : 0;
  };
  const Reals split = over_axes({batches, heads, strips, kRows, 16},
                                [&](const Axes& p) { return in_head(p[0], p[3], p[1], p[2] * 16 + p[4]); });
  const Reals merged = over_axes({batches, divide_up(hidden, 16), kRows, 16},
                                 [&](const Axes& p) { return at(p[0], p[2], p[1] * 16 + p[3]); });
  const Reals merged_rows =
      over_axes({batches, kRows, round_up(hidden, 16)}, [&](const Axes& p) { return at(p[0], p[1], p[2]); });
  const auto check = [&](uint32_t scene, const Reals& from, const Reals& to) {
    check_transpose<TestType>("a2", scene, static_cast<TransposeType>(scene), {batches, heads, kRows, width},
                              from, to);
  };
  if (width == 32) {
    check(1, split, merged_rows);
    return check(2, split, over_axes({batches, kRows, strips, heads, 16}, [&](const Axes& p) {
                   return in_head(p[0], p[1], p[3], p[2] * 16 + p[4]);
                 }));
  }
  check(3, merged, split);
  check(4, merged, over_axes({batches, heads, kRows, strips * 16}, [&](const Axes& p) {
          return in_head(p[0], p[2], p[1], p[3]);
        }));
  check(5, split, merged_rows);
  check(6, split, merged);
}

TEST_CASE("Transpose swaps axes") {
  const auto swapped = [](Axes shape, size_t one, size_t other) {
    Axes strides{shape[1] * shape[2], shape[2], 1};
    std::swap(shape[one], shape[other]);
    std::swap(strides[one], strides[other]);
    return over_axes(
        shape, [&](const Axes& p) { return std::inner_product(p.begin(), p.end(), strides.begin(), 0L); });
  };
  using enum TransposeType;
  const Axes matrix{1, 32, 48};
  check_transpose<float>("a2", 7, TRANSPOSE_ND2ND_ONLY, {32, 48}, swapped(matrix, 0, 0),
                         swapped(matrix, 1, 2));
  const Axes odd{3, 11, 7};
  check_transpose<uint8_t>("950", 13, TRANSPOSE_ND2ND_021, odd, swapped(odd, 0, 0), swapped(odd, 1, 2));
  check_transpose<uint16_t>("950", 14, TRANSPOSE_ND2ND_102, odd, swapped(odd, 0, 0), swapped(odd, 0, 1));
  check_transpose<float>("950", 15, TRANSPOSE_ND2ND_210, odd, swapped(odd, 0, 0), swapped(odd, 0, 2));
}

TEST_CASE("Transpose takes a matrix's tiling that the kernel fills in itself") {
  const ConfusionTransposeTiling tiling{.param0 = 8, .param1 = 32, .param2 = 48, .param3 = 2};
  const Reals matrix = over_axes({32, 48}, [](const Axes& p) { return p[0] * 48 + p[1]; });
  const Reals transposed = over_axes({48, 32}, [](const Axes& p) { return p[1] * 48 + p[0]; });
  TensorBench bench;
  bench.check([&] {
    const auto dst = bench.blank<float>(matrix.size());
    Transpose(dst, bench.given<float>(matrix), TransposeType::TRANSPOSE_ND2ND_ONLY, tiling);
    bench.expect("transposed", dst, transposed);
  });
}

template <DataFormat kFormat, class Blocked>
void check_format(const Blocked& blocked_shape, const Reals& planes, const Reals& blocked) {
  static constexpr TransDataConfig kSplit{DataFormat::NCDHW, kFormat};
  static constexpr TransDataConfig kJoin{kFormat, DataFormat::NCDHW};
  const auto plain = MakeLayout(MakeShape(2, 19, 2, 5, 7), MakeStride());
  const auto other = MakeLayout(blocked_shape, MakeStride());
  TensorBench bench;
  bench.check([&] {
    const Scratch tmp = bench.blank<uint8_t>(least_of(GetTransDataMaxMinTmpSize, any_platform(),
                                                      TensorShape(), TensorShape(), ge::DT_UINT16, kSplit));
    const auto there = bench.blank<uint16_t>(blocked.size());
    const auto back = bench.blank<uint16_t>(planes.size());
    TransData<kSplit>(there, bench.given<uint16_t>(planes), tmp,
                      TransDataParams<decltype(plain), decltype(other)>{plain, other});
    bench.expect("from NCDHW", there, blocked);
    TransData<kJoin>(back, there, tmp, TransDataParams<decltype(other), decltype(plain)>{other, plain});
    bench.expect("to NCDHW", back, planes);
  });
}

TEST_CASE("TransData pads channels and images with zeros") {
  const auto at = [](int64_t n, int64_t c, int64_t d, int64_t pixel) {
    return n < 2 && c < 19 && pixel < 35 ? 1 + ((n * 19 + c) * 2 + d) * 35 + pixel : 0;
  };
  const Reals planes = over_axes({2, 19, 2, 48}, [&](const Axes& p) { return at(p[0], p[1], p[2], p[3]); });
  check_format<DataFormat::NDC1HWC0>(
      MakeShape(2, 2, 2, 5, 7, 16), planes,
      over_axes({2, 2, 2, 35, 16}, [&](const Axes& p) { return at(p[0], p[2] * 16 + p[4], p[1], p[3]); }));
  check_format<DataFormat::FRACTAL_Z_3D>(
      MakeShape(2, 2, 5, 7, 1, 16, 16), planes,
      over_axes({2, 2, 35, 16, 16}, [&](const Axes& p) { return at(p[3], p[1] * 16 + p[4], p[0], p[2]); }));
}

TEST_CASE("Pad takes a tiling that the kernel filled with only its shape") {
  PadTiling tiling{.srcHeight = 3, .srcWidth = 6, .srcOriWidth = 6, .widthWithoutLastBlock = 1};
  TensorBench bench;
  bench.excused = {"the source of Pad has 72 bytes"};
  bench.check([&] {
    const auto dst = bench.blank<float>(24);
    Pad(dst, bench.given<float>(tabulate(18, [](int64_t i) { return i; })), {1, 1, -1},
        bench.blank<uint8_t>(32), tiling);
    bench.expect("the rows", dst,
                 over_axes({3, 8}, [](const Axes& p) { return p[1] % 7 == 0 ? -1 : p[0] * 6 + p[1] - 1; }));
  });
}

TEST_CASE("the 950 broadcasts along any axes") {
  using Shape4 = std::array<uint32_t, 4>;
  const Shape4 to{2, 3, 4, 5};
  const Shape4 from =
      GENERATE(Shape4{2, 1, 4, 1}, Shape4{1, 3, 1, 5}, Shape4{1, 1, 1, 1}, Shape4{2, 3, 4, 5});
  const Reals expected = over_axes({to.begin(), to.end()}, [&](const Axes& p) {
    int64_t place = 0;
    for (size_t axis = 0; axis < from.size(); ++axis) place = place * from[axis] + p[axis] % from[axis];
    return place;
  });
  TensorBench bench("950");
  bench.check([&] {
    BroadcastTiling tiling;
    GetBroadcastTilingInfo<half>(4, to.data(), from.data(), false, tiling);
    const auto dst = bench.blank<half>(expected.size());
    const auto src =
        bench.given<half>(tabulate(volume_of({from.begin(), from.end()}), [](int64_t i) { return i; }));
    Broadcast<half>(dst, src, to.data(), from.data(), &tiling);
    bench.expect("the result", dst, expected);
  });
}

}  // namespace
}  // namespace aicsim::test::tensors
