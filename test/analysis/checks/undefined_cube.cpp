// An undefined element of A spoils its row of the product and one of B its column, whichever way they reach
// the cube. Every shape has tails, so undefined padding lies beside the operands all along.
#include "analysis/checks/undefined_picture.h"
#include "analysis/undefined/undefined_checker.h"
#include "ascendc/cube_bench.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

struct WatchedDevice {
  explicit WatchedDevice(KernelRig& rig)
      : context{rig.product(), rig.device().data_path(), rig.device().sites(), rig.device().findings()} {
    rig.device().attach(checker);
  }

  CheckContext context;
  UndefinedChecker checker{context};
};

void punch_hole(KernelRig& rig, void* gm, int64_t byte) {
  rig.device().copy_within(static_cast<uint8_t*>(gm) + byte, rig.allocate<uint8_t>(1), {1}, "a hole");
}

template <class IsSpoilt>
std::string picture_of_matrix(int64_t rows, int64_t columns, IsSpoilt is_spoilt) {
  std::string text;
  for (int64_t i = 0; i < rows * columns; ++i) text += is_spoilt(i / columns, i % columns) ? '?' : '.';
  return text;
}

void store_sums(const CubeBench& bench, void* gm, uint16_t rows, uint16_t columns) {
  api::FixpipeRequest request{api::FixpipeFields(columns, rows, bench.padded_m(), columns, false)};
  request.layout = CO2Layout::ROW_MAJOR;
  api::fixpipe(CubeBench::view(gm, bench.sum_type()), bench.sums(), nullptr, request);
}

TEST_CASE("an undefined element of an operand spoils just its row or column of the product") {
  using enum Turn;
  for (CubeJob job : std::vector<CubeJob>{
           {.passes = 2},
           {.a_turn = Load2d, .b_turn = Load2d, .bias = DType::Float},
           {.a_turn = Load3d, .b_turn = Load3d},
           {.type = DType::Float, .a_turn = Load3d, .b_turn = Load3d},
           {.type = DType::Int8, .a_turn = Load2d, .b_turn = Load2d},
           {.type = DType::Int4, .b_turn = Load2d},
           {.product = "950pr", .type = DType::Float, .a_turn = Load2d, .b_turn = Dn2Nz},
           {.product = "950pr", .type = DType::Int8, .a_turn = Load3d, .b_turn = Load2d},
       }) {
    job.m = 19;
    job.n = job.type == DType::Int4 ? 50 : 22;
    job.k = 37;
    INFO(job.product << " " << name_of(job.type) << " " << int(job.a_turn) << int(job.b_turn));
    CubeBench bench(job);
    const WatchedDevice watched(bench.rig);
    constexpr int64_t kRow = 17;
    constexpr int64_t kColumn = 8;
    constexpr int64_t kBiasColumn = 20;
    const auto byte_of = [&](int64_t row, int64_t depth, int64_t rows, Turn turn) {
      const int64_t index =
          turn == Straight ? row * round_up(job.k, 2) + depth : depth * round_up(rows, 2) + row;
      return index * bits_of(job.type) / 8;
    };
    bench.before_launch = [&](void* a, void* b, void* bias) {
      punch_hole(bench.rig, a, byte_of(kRow, job.k - 1, job.m, job.a_turn));
      punch_hole(bench.rig, b, byte_of(kColumn, 18, job.n, job.b_turn));
      if (bias != nullptr) punch_hole(bench.rig, bias, kBiasColumn * bytes_of(job.bias));
    };
    auto* c = bench.rig.allocate<uint32_t>(size_t{job.m} * job.n);
    bench.run([&] { store_sums(bench, c, job.m, job.n); });
    CHECK(std::ranges::count(bench.rig.findings(), FindingKind::Uninitialized, &Finding::kind) == 0);
    CHECK(undefined_picture(bench.rig, c, int64_t{job.m} * job.n) ==
          picture_of_matrix(job.m, job.n, [&](int64_t row, int64_t column) {
            const bool shares_byte = job.type == DType::Int4 && column == kColumn + 1;
            return row == kRow || column == kColumn || shares_byte ||
                   (job.bias != DType::None && column == kBiasColumn);
          }));
  }
}

TEST_CASE("the rows and columns that pad a product are undefined if they are stored") {
  for (const uint16_t m : {1, 5}) {
    CubeBench bench({.m = m, .n = 9, .k = 20});
    const WatchedDevice watched(bench.rig);
    auto* c = bench.rig.allocate<float>(256);
    bench.run([&] { store_sums(bench, c, 16, 16); });
    CHECK(undefined_picture(bench.rig, c, 256) ==
          picture_of_matrix(16, 16, [&](int64_t row, int64_t column) { return row >= m || column >= 9; }));
  }
}

// One tile of halves, all of whose steps a test may change.
struct TileProduct {
  uint8_t a_fractals = 2;  // of the two that k needs
  uint16_t k = 32;
  bool starts_sums = true;
  bool adds_atomically = false;

  [[nodiscard]] std::vector<Finding> findings() const {
    KernelRig rig;
    const WatchedDevice watched(rig);
    auto* c = rig.allocate<float>(256);
    rig.run(
        [&] {
          const LocalTensor<half> l1(TPosition::A1, 0, 512);
          const LocalTensor<half> a(TPosition::A2, 0, 512);
          const LocalTensor<half> b(TPosition::B2, 0, 512);
          const LocalTensor<float> sums(TPosition::CO1, 0, 256);
          Fill(l1, InitConstValueParams<half>(1, 32, 0, half(0)));
          PipeBarrier<PIPE_ALL>();
          LoadData(a, l1, LoadData2DParams(0, a_fractals, 1, 0, 0, false, 0));
          LoadData(b, l1, LoadData2DParams(0, 2, 1, 0, 0, false, 0));
          PipeBarrier<PIPE_ALL>();
          Mmad(sums, a, b, MmadParams(16, 16, k, 0, false, starts_sums));
          PipeBarrier<PIPE_ALL>();
          if (adds_atomically) SetAtomicAdd<float>();
          Fixpipe(in_gm<float>(c), sums, FixpipeParamsV220(16, 16, 16, 16, false));
          DisableDmaAtomic();
        },
        1, KernelKind::Cube);
    rig.download(c, 256);
    return rig.findings();
  }
};

TEST_CASE("a product is undefined if a part of k was never loaded, or its sums never started") {
  CHECK(TileProduct{}.findings().empty());
  CHECK(TileProduct{.a_fractals = 1, .k = 16}.findings().empty());
  CHECK_THAT(TileProduct({.a_fractals = 1, .k = 17}).findings().at(0).message, contains("L0A that nothing"));
  const Finding unstarted = TileProduct{.starts_sums = false}.findings().at(0);
  CHECK_THAT(unstarted.message, contains("L0C that nothing"));
  CHECK_THAT(TileProduct{.adds_atomically = true}.findings().at(0).message, contains("GM that nothing"));
}

TEST_CASE("an undefined quantisation parameter spoils its column") {
  CubeBench bench({.type = DType::Int8, .m = 2, .n = 16, .k = 32});
  const WatchedDevice watched(bench.rig);
  auto* scales = bench.rig.upload(std::vector<uint64_t>(16, 0x3F80'0000));
  punch_hole(bench.rig, scales, 3 * sizeof(uint64_t));
  auto* c = bench.rig.allocate<half>(32);
  bench.run([&] {
    const LocalTensor<uint64_t> in_l1(TPosition::C1, 0, 16);
    DataCopy(in_l1, in_gm<uint64_t>(scales), 16);
    PipeBarrier<PIPE_ALL>();
    FixpipeParamsV220 params(16, 2, 16, 16, false);
    params.quantPre = VDEQF16;
    Fixpipe(in_gm<half>(c), LocalTensor<int32_t>(TPosition::CO1, 0, 256), in_l1, params);
  });
  CHECK(undefined_picture(bench.rig, c, 32) == "...?...............?............");
}

}  // namespace
}  // namespace aicsim::test
