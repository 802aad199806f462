#include "row_bench.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

constexpr CumSumConfig kAlongRows{true, false, true};
constexpr CumSumConfig kDownColumns{false, false, true};
constexpr CumSumConfig kAlongByHalves{true, false, true, CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY};
constexpr CumSumConfig kDownByHalves{false, false, true, CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY};

// Of whole numbers, whose sums are the same in any order.
template <class T, const CumSumConfig& config>
void running_sums(LibraryBench& bench, const Matrix& m, Expectations<T>& expect) {
  const uint32_t columns = m.shape.srcK;
  Reals x = m.each([](size_t i, size_t row) { return static_cast<Real>((i * i + row) % 11) - 4; });
  Reals sums = x;
  for (size_t i = 0; i < sums.size(); ++i) {
    if (config.isLastAxis ? i % columns > 0 : i >= columns)
      sums[i] += sums[i - (config.isLastAxis ? 1 : columns)];
  }
  uint32_t most = 0;
  uint32_t least = 0;
  GetCumSumMaxMinTmpSize(TensorShape({m.shape.srcM, columns}), sizeof(T), config.isLastAxis, false, most,
                         least);
  uint32_t unused = 0;  // the least serves the other axis too
  GetCumSumMaxMinTmpSize(TensorShape({m.shape.srcM, columns}), sizeof(T), !config.isLastAxis, false, unused,
                         least);
  const LocalTensor<T> src = bench.tensor<T>(x);
  for (const LocalTensor<T>& dst : {bench.blank<T>(m.size()), src}) {
    const LocalTensor<T> last = bench.blank<T>(columns);
    const bool is_in_place = dst.view().offset == src.view().offset;
    CumSum<T, config>(dst, last, src, bench.blank<uint8_t>(is_in_place ? least : most),
                      {m.shape.srcM, columns});
    expect.add("sums", dst, sums);
    expect.add("last row", last, Reals(sums.end() - columns, sums.end()));
  }
}

}  // namespace

TEST_CASE("CumSum adds along either axis, by either algorithm") {
  const std::vector<SoftMaxShapeInfo> shapes{{1, 16}, {37, 144}};
  check_rows(running_sums<float, kAlongRows>, shapes);
  check_rows(running_sums<half, kAlongRows>, shapes);
  check_rows(running_sums<half, kDownColumns>, shapes);
  check_rows(running_sums<float, kDownByHalves>, shapes, "950pr");
  check_rows(running_sums<half, kAlongByHalves>, shapes, "950pr");
}

}  // namespace aicsim::test
