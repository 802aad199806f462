#include <hwy/targets.h>

#include <cmath>

#include "cube_bench.h"
#include "machine/timing/timing.h"
#include "support/catch.h"
#include "support/misuse.h"

namespace aicsim::test {
namespace {

using AscendC::CO2Layout;
using AscendC::TPosition;

api::FixpipeRequest whole_result(const CubeBench& bench) {
  return {api::FixpipeFields(bench.job.n, bench.job.m, bench.padded_m(), bench.job.n)};
}

// How many elements of `bytes` differ from value(row, column), looking for each at index(row, column).
template <class Index, class Value>
int64_t wrong_elements(const CubeJob& job, DType type, const std::vector<uint8_t>& bytes, Index index,
                       Value value) {
  int64_t wrong = 0;
  for (int64_t row = 0; row < job.m; ++row) {
    for (int64_t column = 0; column < job.n; ++column) {
      wrong +=
          read_bits(type, bytes.data(), index(row, column)) != from_double(type, value(row, column)) ? 1 : 0;
    }
  }
  return wrong;
}

constexpr size_t kResultBytes = 1 << 16;

int64_t wrong_sums(CubeBench& bench) {
  auto* c = bench.rig.allocate<uint8_t>(kResultBytes);
  bench.run([&] {
    api::fixpipe(CubeBench::view(c, bench.sum_type()), bench.sums(), nullptr, whole_result(bench));
  });
  return wrong_elements(
      bench.job, bench.sum_type(), bench.rig.download(c, kResultBytes),
      [&](int64_t row, int64_t column) { return row * bench.job.n + column; },
      [&](int64_t row, int64_t column) { return bench.expected(row, column); });
}

TEST_CASE("Mmad gives the plain reference's bits for each type, by each way into L0, on every target") {
  using enum DType;
  using enum Turn;
  std::vector<CubeJob> jobs{
      {"a2", Int4},
      {"a2", Int4, 37, 50, 70, Turn::Straight, Load2d},
      {"a2", Int8, 20, 20, 1100},
      {"a2", Half, 20, 100, 70},  // tiles are summed by fours, twos and ones
      {"950pr", Float8E4M3},
      {"950pr", Float8E5M2, 60, 50, 70, Load2d, Load2d},
      {"950pr", HiFloat8, 60, 50, 70, Load3d, Load3d},
      {"950pr", Float, 37, 50, 70, Load2d, Load2d},
      {"950pr", Half, 37, 50, 70, Dn2Nz, Dn2Nz, BFloat16},
  };
  for (const char* product : {"a2", "950pr"}) {
    jobs.push_back({.product = product, .bias = Half, .passes = 3});
    jobs.push_back({product, Half, 37, 50, 70, Load2d, Load2d, Float});
    jobs.push_back({product, Half, 1, 50, 200});
    jobs.push_back({product, BFloat16, 37, 50, 70, Load3d, Load3d});
    jobs.push_back({product, Float, 37, 50, 70, Load3d, Load3d});
    jobs.push_back({product, Int8, 60, 50, 70, Load2d, Load2d, Int32, 2});
  }
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets & -targets);
    for (const CubeJob& job : jobs) {
      INFO(hwy::TargetName(targets & -targets)
           << ", job " << &job - jobs.data() << ", " << name_of(job.type));
      CubeBench bench(job);
      CHECK(wrong_sums(bench) == 0);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("HF32 rounds the inputs as half does, on the 950") {
  CubeBench bench({"950pr", DType::Float});
  for (double& value : bench.a) value += std::copysign(1.0F, value);  // clear of half's subnormals
  for (double& value : bench.a) value = static_cast<float>(value);
  for (double& value : bench.b) value = 0.5;
  bench.uses_hf32 = true;
  auto* c = bench.rig.allocate<float>(kResultBytes);
  bench.run(
      [&] { api::fixpipe(CubeBench::view(c, DType::Float), bench.sums(), nullptr, whole_result(bench)); });
  const double unrounded = bench.expected(0, 0);
  for (double& value : bench.a) value = to_double(DType::Half, from_double(DType::Half, value));
  CHECK(bench.rig.download(c, 1)[0] == bench.expected(0, 0));
  CHECK(unrounded != bench.expected(0, 0));
}

struct StoreCase {
  CubeJob job;
  DType to = DType::Float;
  QuantMode_t mode = NoQuant;
  CO2Layout layout = CO2Layout::ROW_MAJOR;
  int64_t group = 0;  // the width of an NZ column
  bool relu = false;
  bool per_column = false;
};

// Powers of two, so that scaling is exact.
double scale_for(const StoreCase& store, int64_t column) {
  if (store.mode < DEQF16) return 1;
  return std::ldexp(store.job.type == DType::Int8 ? 0x1p-9 : 4,
                    store.per_column ? static_cast<int>(column % 3) : 0);
}

TEST_CASE("Fixpipe converts and lays out as its parameters say") {
  using enum DType;
  using enum CO2Layout;
  constexpr int kOffset = -3;
  const CubeJob floats{.n = 48};
  const CubeJob integers{.type = Int8, .n = 48};
  const CubeJob on_950{.product = "950pr", .n = 48};
  const std::vector<StoreCase> table{
      {floats, Float, NoQuant, NZ, 16, true},
      {floats, Float, NoQuant, NZ, 8},
      {{}, Half, F322F16},
      {floats, BFloat16, F322BF16, NZ, 16},
      {floats, Int8, QF322B8_PRE, NZ, 32},
      {{}, UInt8, VQF322B8_PRE, ROW_MAJOR, 0, true, true},
      {integers, Half, DEQF16, NZ, 16, true},
      {{.type = Int8, .m = 20, .n = 300}, Half, VDEQF16, ROW_MAJOR, 0, false, true},
      {integers, Int8, VREQ8, NZ, 32, false, true},
      {on_950, Half, VQF322F16_PRE, COLUMN_MAJOR, 0, false, true},
      {on_950, Float8E4M3, QF322FP8_PRE},
  };
  for (const StoreCase& store : table) {
    INFO("case " << &store - table.data());
    CubeBench bench(store.job);
    const int64_t m = store.job.m;
    const int64_t n = store.job.n;
    std::vector<uint64_t> parameters(round_up(n, 4));
    for (int64_t i = 0; i < n; ++i) {
      // The scale's low 13 bits are ignored.
      parameters[i] = raw_bits(static_cast<float>(scale_for(store, i))) | 0x1FFF |
                      uint64_t{kOffset & 0x1FF} << 37 | uint64_t{store.to == Int8 ? 1U : 0U} << 46;
    }
    api::FixpipeRequest request = whole_result(bench);
    request.layout = store.layout;
    request.dstStride = store.layout == NZ ? m * store.group : store.layout == ROW_MAJOR ? n : m;
    request.isChannelSplit = store.group == 8;
    request.quantPre = store.mode;
    request.deqScalar = parameters[0];
    request.reluEn = store.relu;
    uint64_t* in_gm = bench.rig.upload(parameters);
    auto* c = bench.rig.allocate<uint8_t>(kResultBytes);
    bench.run([&] {
      const api::LocalView scales = CubeBench::view(TPosition::C1, UInt64);
      api::data_copy(scales, CubeBench::view(in_gm, UInt64), parameters.size());
      AscendC::PipeBarrier<PIPE_ALL>();
      api::fixpipe(CubeBench::view(c, store.to), bench.sums(), &scales, request);
    });
    const auto index = [&](int64_t row, int64_t column) {
      if (store.layout != NZ) return store.layout == ROW_MAJOR ? row * n + column : column * m + row;
      const int64_t first = column / store.group * store.group;
      return first * m + row * std::min(store.group, n - first) + column - first;
    };
    const auto value = [&](int64_t row, int64_t column) {
      const double sum = bench.expected(row, column);
      const double scaled = (store.relu ? std::max(sum, 0.0) : sum) * scale_for(store, column);
      if (is_floating(store.to)) return scaled;
      const double least = store.to == Int8 ? -128 : 0;
      return std::clamp(std::min(std::nearbyint(scaled), 255.0) + kOffset, least, least + 255);
    };
    CHECK(wrong_elements(store.job, store.to, bench.rig.download(c, kResultBytes), index, value) == 0);
  }
}

TEST_CASE("srcNdStride counts tiles on A2, and rows on the 950") {
  for (const auto& [product, stride] : {std::pair{"a2", 3}, {"950pr", 48}}) {
    // The result's two columns of tiles leave as two matrices.
    CubeBench bench({.product = product, .n = 32});
    const AscendC::FixpipeParamsV220 params(16, 37, 48, 16, false, NoQuant, 0, 2, stride, 37 * 16, 0);
    auto* c = bench.rig.allocate<uint8_t>(kResultBytes);
    bench.run([&] { AscendC::Fixpipe(in_gm<float>(c), AscendC::LocalTensor<float>(bench.sums()), params); });
    CHECK(wrong_elements(
              bench.job, DType::Float, bench.rig.download(c, kResultBytes),
              [](int64_t row, int64_t column) { return (column / 16 * 37 + row) * 16 + column % 16; },
              [&](int64_t row, int64_t column) { return bench.expected(row, column); }) == 0);
  }
}

TEST_CASE("a Fixpipe with no cbufWorkspace takes each column's scale from SetFixPipeConfig") {
  const bool uses_older_name = GENERATE(false, true);
  const StoreCase store{
      {.type = DType::Int8, .n = 48}, DType::Half, VDEQF16, CO2Layout::ROW_MAJOR, 0, false, true};
  CubeBench bench(store.job);
  std::vector<uint64_t> parameters(48);
  for (int i = 0; i < 48; ++i) parameters[i] = raw_bits(static_cast<float>(scale_for(store, i)));
  uint64_t* scales = bench.rig.upload(parameters);
  auto* c = bench.rig.allocate<uint8_t>(kResultBytes);
  bench.run([&] {
    const AscendC::LocalTensor<uint64_t> in_l1(TPosition::C1, 0, 48);
    const AscendC::LocalTensor<uint64_t> in_buffer(TPosition::C2PIPE2GM, 128, 48);
    AscendC::DataCopy(in_l1, in_gm<uint64_t>(scales), 48);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(in_buffer, in_l1, 48);
    if (uses_older_name) {
      AscendC::SetFixPipeConfigImpl(in_buffer);
    } else {
      AscendC::SetFixPipeConfig(in_buffer);
    }
    api::FixpipeRequest request = whole_result(bench);
    request.quantPre = store.mode;
    api::fixpipe(CubeBench::view(c, store.to), bench.sums(), nullptr, request);
  });
  CHECK(wrong_elements(
            store.job, store.to, bench.rig.download(c, kResultBytes),
            [](int64_t row, int64_t column) { return row * 48 + column; },
            [&](int64_t row, int64_t column) {
              return bench.expected(row, column) * scale_for(store, column);
            }) == 0);
}

TEST_CASE("FixpipeParams moves bursts of 16 columns, to NZ with gaps or to ND") {
  constexpr int kGap = 3;  // blocks between NZ bursts, and so rows of 16 halves
  for (const bool to_nd : {false, true}) {
    CubeBench bench({.n = to_nd ? uint16_t{41} : uint16_t{48}});
    AscendC::FixpipeParams<float> params(3, 37 * 16 * sizeof(float) / 32, 0, to_nd ? 60 : kGap);
    params.quantParams = {F322F16};
    params.nz2ndParams = AscendC::Nz2NdParams{to_nd, 1, 0, 0, 41};
    auto* c = bench.rig.allocate<uint8_t>(kResultBytes);
    bench.run([&] { AscendC::Fixpipe(in_gm<half>(c), AscendC::LocalTensor<float>(bench.sums()), params); });
    const auto index = [&](int64_t row, int64_t column) {
      return to_nd ? row * 60 + column : (column / 16 * (37 + kGap) + row) * 16 + column % 16;
    };
    CHECK(wrong_elements(bench.job, DType::Half, bench.rig.download(c, kResultBytes), index,
                         [&](int64_t row, int64_t column) { return bench.expected(row, column); }) == 0);
  }
}

TEST_CASE("Fixpipe adds to GM under the atomic mode") {
  CubeBench bench({});
  float* c = bench.rig.upload(std::vector<float>(kResultBytes, 100));
  bench.run([&] {
    AscendC::SetAtomicAdd<float>();
    api::fixpipe(CubeBench::view(c, DType::Float), bench.sums(), nullptr, whole_result(bench));
    AscendC::SetAtomicNone();
  });
  CHECK(bench.rig.download(c, kResultBytes)[3 * 50 + 49] == static_cast<float>(100 + bench.expected(3, 49)));
}

TEST_CASE("in a mix kernel each kind of core skips the other's calls, and Fixpipe shares a result out") {
  for (const int dual : {1, 2}) {
    CubeBench bench({.product = "950pr", .m = 38, .n = 64});
    const int64_t rows = dual == 1 ? 19 : 38;
    const int64_t columns = dual == 1 ? 64 : 32;
    auto* c = bench.rig.allocate<float>(2 * rows * columns);
    bench.run(
        [&] {
          const auto half_of_c = in_ub<float>(0, rows * columns);
          api::FixpipeRequest request = whole_result(bench);
          request.dstStride = columns;
          request.dual_destination = dual;
          api::fixpipe(half_of_c.view(), bench.sums(), nullptr, request);
          if ASCEND_IS_AIC
            AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);
          if ASCEND_IS_AIV
            AscendC::CrossCoreWaitFlag<2, PIPE_V>(0);
          AscendC::Muls(half_of_c, half_of_c, 2.0F, rows * columns);
          AscendC::PipeBarrier<PIPE_ALL>();
          AscendC::DataCopy(in_gm<float>(c)[AscendC::GetSubBlockIdx() * rows * columns], half_of_c,
                            rows * columns);
        },
        KernelKind::Mix);
    const auto index = [&](int64_t row, int64_t column) {
      return (column / columns * rows + row) * columns + column % columns;
    };
    CHECK(wrong_elements(bench.job, DType::Float,
                         bench.rig.download(reinterpret_cast<uint8_t*>(c), 38 * 64 * sizeof(float)), index,
                         [&](int64_t row, int64_t column) { return 2 * bench.expected(row, column); }) == 0);
  }
}

TEST_CASE("a vector core writes its cube core's L1") {
  KernelRig rig("a2");
  int32_t* x = rig.upload(counting<int32_t>(32));
  auto* y = rig.allocate<int32_t>(64);
  rig.run(
      [&] {
        const AscendC::LocalTensor<int32_t> l1(TPosition::A1, 0, 64);
        const auto ub = in_ub<int32_t>(0, 32);
        AscendC::DataCopy(ub, in_gm<int32_t>(x), 32);
        AscendC::PipeBarrier<PIPE_ALL>();
        if (AscendC::GetSubBlockIdx() == 0) {
          AscendC::DataCopy(l1, ub, 32);
        } else {
          AscendC::DataCopy(l1[32], ub, AscendC::Nd2NzParams(1, 2, 12, 0, 16, 2, 1, 0));
        }
        if ASCEND_IS_AIV
          AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(0);
        if ASCEND_IS_AIC
          AscendC::CrossCoreWaitFlag(0);
        AscendC::DataCopy(in_gm<int32_t>(y), l1, 64);
      },
      1, KernelKind::Mix);
  std::vector<int32_t> expected = counting<int32_t>(32);
  expected.insert(expected.end(), {1, 2,  3,  4,  5, 6, 7, 8, 17, 18, 19, 20, 21, 22, 23, 24,
                                   9, 10, 11, 12, 0, 0, 0, 0, 25, 26, 27, 28, 0,  0,  0,  0});
  CHECK(rig.download(y, 64) == expected);
}

TEST_CASE("the 310P's result leaves through UB") {
  CubeBench bench({.product = "310p", .type = DType::Half, .n = 48});
  auto* c = bench.rig.allocate<uint8_t>(kResultBytes);
  bench.run([&] {
    const auto ub = in_ub<half>(0, 48 * 48);
    AscendC::DataCopyEnhancedParams enhanced;
    enhanced.blockMode = AscendC::BlockMode::BLOCK_MODE_MATRIX;
    enhanced.isRelu = true;
    api::copy_enhanced(ub.view(), bench.sums(), {3, 3, 0, 0}, enhanced);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(in_gm<half>(c), ub, AscendC::Nz2NdParamsFull(1, 37, 48, 1, 48, 48, 1));
  });
  CHECK(wrong_elements(
            bench.job, DType::Half, bench.rig.download(c, kResultBytes),
            [](int64_t row, int64_t column) { return row * 48 + column; },
            [&](int64_t row, int64_t column) { return std::max(0.0, bench.expected(row, column)); }) == 0);
}

TEST_CASE("the 310P broadcasts integers into L0C, and dequantises them on the way back") {
  KernelRig rig("310p");
  int32_t* x = rig.upload(counting<int32_t>(32));
  auto* y = rig.allocate<half>(512);
  rig.run([&] {
    const AscendC::LocalTensor<int32_t> c(TPosition::CO1, 0, 512);
    const auto row = in_ub<int32_t>(0, 32);
    const auto result = in_ub<half>(128, 512);
    AscendC::DataCopy(row, in_gm<int32_t>(x), 32);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::BroadCastVecToMM(c, row, 1, 2, 0, 0);
    AscendC::DataCopy(result, c, {2, 1, 0, 0},
                      {AscendC::BlockMode::BLOCK_MODE_MATRIX, AscendC::DeqScale::DEQ16, raw_bits(0.25F), 0,
                       false, PAD_NONE, 0});
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(in_gm<half>(y), result, 512);
  });
  std::vector<float> expected(512);
  for (int i = 0; i < 512; ++i) {
    const int column = i / 256 * 16 + i % 16;
    expected[i] = 0.25F * static_cast<float>(1 + column);
  }
  const std::vector<half> result = rig.download(y, 512);
  CHECK(std::vector<float>(result.begin(), result.end()) == expected);
}

TEST_CASE("a 3D load makes a row of each place of the filter, and Fill writes its value") {
  // A map of 4 by 6 pixels, whose 16 channels hold 1 + the pixel's number. B halves and sums each row.
  static constexpr AscendC::IsResetLoad3dConfig kKeepsRegisters{false, false};
  const bool through_registers = GENERATE(false, true);
  KernelRig rig("a2");
  std::vector<half> map(24 * 16);
  for (size_t i = 0; i < map.size(); ++i) map[i] = 1 + i / 16;
  half* x = rig.upload(map);
  auto* y = rig.allocate<float>(6 * 16);
  rig.run(
      [&] {
        const AscendC::LocalTensor<half> l1(TPosition::A1, 0, 24 * 16);
        const AscendC::LocalTensor<half> a(TPosition::A2, 0, 9 * 256);
        const AscendC::LocalTensor<half> b(TPosition::B2, 0, 9 * 256);
        const AscendC::LocalTensor<float> c(TPosition::CO1, 0, 256);
        AscendC::DataCopy(l1, in_gm<half>(x), 24 * 16);
        AscendC::Fill<half, half>(b, {1, 9, 0, half(0.5)});
        AscendC::PipeBarrier<PIPE_ALL>();
        const uint8_t pads[] = {1, 1, 1, 0};
        AscendC::SetLoadDataPaddingValue<uint64_t>(0);
        if (through_registers) {
          AscendC::Load3DSetFMatrixCal(4, 6, pads);
          AscendC::Load3DSetPaddingCal(half(-7));
          AscendC::LoadData<half, kKeepsRegisters, half>(
              a, l1, {pads, 0, 0, 16, 144, 6, 0, 0, 2, 2, 3, 3, 1, 1, false, false, half(0)});
        } else {
          AscendC::LoadData(a, l1, {pads, 4, 6, 16, 144, 6, 0, 0, 2, 2, 3, 3, 1, 1, false, false, half(-7)});
        }
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::Mmad(c, a, b, {6, 16, 144, 0, false, true});
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::Fixpipe(in_gm<float>(y), c, AscendC::FixpipeParamsV220(16, 6, 16, 16, false));
      },
      1, KernelKind::Cube);
  const std::vector<float> result = rig.download(y, 6 * 16);
  for (int place = 0; place < 6; ++place) {
    int sum = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const int row = place / 3 * 2 + tap / 3 - 1;
      const int column = place % 3 * 2 + tap % 3 - 1;
      sum += row < 0 || column < 0 ? -7 : 1 + row * 6 + column;
    }
    CHECK(result[place * 16 + 5] == 16 * 0.5 * sum);
  }
}

TEST_CASE("the cube's instructions take the documented cycles, and touch few runs of bytes") {
  CubeBench bench({.m = 128, .n = 128, .k = 96});
  const InstrLog log(bench.rig);
  REQUIRE(wrong_sums(bench) == 0);
  const Product& product = bench.rig.product();
  PerPipe<int64_t> busy{};
  Banks banks(product.banks);
  for (const Instr& instr : log.instrs) {
    CHECK(accesses_of(instr).size() <= 3);
    if (!accesses_of(instr).empty())
      busy[pipe_of(instr)] += timing_of(instr, accesses_of(instr), {product, banks}).occupancy.count;
  }
  CHECK(busy[Pipe::Cube] == 128 * 128 * 96 / 4096 + product.cube.head.count);
  CHECK(busy[Pipe::Mte1] == 128 * 96 * 2 / 256 + 128 * 96 * 2 / 128);
  CHECK(busy[Pipe::Fixpipe] == std::ceil(128 * 128 * 4 / product.routes[Route::L0cToGm].bytes_per_cycle));
}

template <class T>
AscendC::LocalTensor<T> placed(TPosition position, uint32_t address = 0) {
  return {position, address, 1024};
}

void multiply_halves(uint32_t a_address, const AscendC::MmadParams& params) {
  AscendC::Mmad(placed<float>(TPosition::CO1), placed<half>(TPosition::A2, a_address),
                placed<half>(TPosition::B2), params);
}

TEST_CASE("running past a buffer in L0 into free memory is a warning") {
  KernelRig rig;
  rig.run([] { multiply_halves(0, {16, 16, 80, 0, false, true}); }, 1, KernelKind::Cube);
  REQUIRE_FALSE(rig.findings().empty());
  CHECK(rig.findings()[0].kind == FindingKind::OutOfBounds);
  CHECK(rig.findings()[0].severity == Severity::Warning);
}

TEST_CASE("blocks that Fixpipe leaves full hold the next Mmad up, unless their flags are cleared") {
  const auto run = [](bool clears) {
    KernelRig rig;
    auto* c = rig.allocate<float>(256);
    rig.run(
        [&] {
          multiply_halves(0, {16, 48, 16, 3, false, true});
          AscendC::FixpipeParamsV220 first_tile(16, 5, 16, 16, false);
          first_tile.unitFlag = 3;
          AscendC::Fixpipe(in_gm<float>(c), placed<float>(TPosition::CO1), first_tile);
          if (clears) AscendC::SetFixPipeConfig(placed<float>(TPosition::CO1), true);
          multiply_halves(0, {16, 48, 16, 2, false, true});
        },
        1, KernelKind::Cube);
  };
  CHECK(fault_of([&] { run(false); }).kind == FindingKind::Deadlock);
  CHECK_NOTHROW(run(true));
}

TEST_CASE("misuses of the cube are named") {
  using enum FindingKind;
  using namespace AscendC;
  std::vector<Misuse> table{
      {Misaligned, "not a multiple of 512",
       [](uint8_t*) {
         multiply_halves(32, {16, 16, 16, 0, false, true});
       }},
      {OutOfBounds, "MMAD reads",
       [](uint8_t*) {
         placed<half>(TPosition::A2, 2048);
         multiply_halves(0, {80, 16, 16, 0, false, true});
       }},
      {InvalidArgument, "must be 0, 2 or 3",
       [](uint8_t*) {
         multiply_halves(0, {16, 16, 16, 1, false, true});
       }},
      {NotOnProduct, "cmatrixSource",
       [](uint8_t*) {
         multiply_halves(0, {16, 16, 16, 0, true, false});
       },
       "310p"},
      {NotOnProduct, "no path from GM to L0A",
       [](uint8_t* gm) { LoadData(placed<half>(TPosition::A2), in_gm<half>(gm), LoadData2DParams()); },
       "950pr"},
      {InvalidArgument, "only 16-bit elements",
       [](uint8_t*) {
         LoadData(placed<float>(TPosition::B2), placed<float>(TPosition::B1), {0, 1, 1, 0, 0, true, 0});
       }},
      {InvalidArgument, "not a mode that turns float into half",
       [](uint8_t* gm) {
         Fixpipe(in_gm<half>(gm), placed<float>(TPosition::CO1), FixpipeParamsV220(16, 16, 16, 16, false));
       }},
      {NotOnProduct, "Fixpipe (to UB)",
       [](uint8_t*) {
         Fixpipe(in_ub<float>(0, 256), placed<float>(TPosition::CO1),
                 FixpipeParamsV220(16, 16, 16, 16, false));
       }},
      {InvalidArgument, "which a cube kernel does not have",
       [](uint8_t*) { DataCopyL1ToUB(in_ub<half>(0, 16), placed<half>(TPosition::A1), 16); }, "950pr"},
  };
  for (Misuse& misuse : table) misuse.kernel_kind = KernelKind::Cube;
  table.push_back({InvalidArgument, "which the cores of a vector kernel lack", [](uint8_t*) {
                     multiply_halves(0, {16, 16, 16, 0, false, true});
                   }});
  check_misuses(table);
}

}  // namespace
}  // namespace aicsim::test
