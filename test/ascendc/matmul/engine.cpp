// Matmul's results for every kind of input and tiling, and the instructions that a tiling leads to.
#include <random>

#include "ascendc/matmul/bench.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

using enum DType;

// Empty if C is right and the checkers are silent.
std::string trouble_with(MatmulBench& bench, bool goes_tile_by_tile = false) {
  const api::GlobalView c = bench.output();
  try {
    bench.run([&](const mm::Handle& object) {
      if (!goes_tile_by_tile) return mm::iterate_all(object, {&c}, false, false);
      while (mm::iterate(object, true, false)) mm::get_tensor_c(object, {&c});
    });
  } catch (const Fault& fault) {
    return fault.finding().message;
  }
  const int wrong = bench.wrong_in(c, bench.whole(), bench.whole());
  return wrong > 0 ? fmt::format("{} wrong elements", wrong) : bench.findings();
}

struct Types {
  std::vector<std::string> products;
  DType input;
  DType output;
  DType bias;
  Quant quant = Quant::None;
};

const std::vector<Types> kTypes{
    {{"a2", "950pr", "310p", "310b"}, Half, Float, Float},
    {{"a2", "950pr", "310b", "kirinx90"}, Half, Half, Half},
    {{"kirin9030"}, Half, Half, None},
    {{"a2", "950pr", "310b"}, BFloat16, BFloat16, Float},
    {{"a2", "950pr", "310b"}, Float, Float, Float},
    {{"a2", "950pr", "310p", "310b", "kirinx90"}, Int8, Int32, Int32},
    {{"a2", "950pr", "310p", "310b", "kirinx90"}, Int8, Half, Int32, Quant::Vector},
    {{"a2", "950pr", "310p", "kirinx90"}, Int8, Int8, None, Quant::Vector},
    {{"a2", "950pr", "310p"}, Int8, Half, None, Quant::Scalar},
    {{"a2", "950pr"}, Half, Int8, Float, Quant::Vector},
    {{"a2"}, Int4, Int32, Int32},
    {{"950pr"}, Float8E5M2, Float, BFloat16},
    {{"950pr"}, HiFloat8, Half, Half},
};

// A problem with every choice drawn at random, among those that the product allows.
Problem random_problem(const Types& types, const std::string& product, std::mt19937& random) {
  const auto between = [&](int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  };
  const auto coin = [&] { return between(0, 1) == 1; };
  const bool is_310p = product == "310p";
  const bool is_fixed = types.input == Int4 || (is_310p && types.input == Int8) || product == "kirin9030";
  const int pairs = types.input == Int4 ? 2 : 1;
  const int width =
      std::max<int>(16, 256 / static_cast<int>(std::min(bits_of(types.input), bits_of(types.output))));
  Problem problem{.product = product,
                  .input = types.input,
                  .output = types.output,
                  .bias = coin() ? types.bias : None,
                  .quant = types.quant,
                  .input_format = coin() ? CubeFormat::ND : CubeFormat::NZ,
                  .output_format = coin() ? CubeFormat::ND : CubeFormat::NZ,
                  .transposes_a = !is_fixed && coin(),
                  .transposes_b = (is_310p && is_fixed) || coin(),
                  .m = between(0, 9) == 0 ? 1 : between(2, 100),
                  .n = is_310p ? 32 * between(1, 4) : pairs * between(1, 130 / pairs),
                  .k = std::array{2, 34, 70, 150}.at(between(0, 3)) + (pairs == 1 && coin() ? 1 : 0),
                  .config = product != "310b" && coin() ? CFG_MDL : CFG_NORM,
                  .is_cube_only = coin()};
  problem.config.enUnitFlag = coin();
  problem.adjust = [&, width](TCubeTiling& tiling) {
    for (int32_t* base : {&tiling.baseM, &tiling.baseN, &tiling.baseK})
      *base = width * between(1, 64 / width);
    for (int32_t* count : {&tiling.stepM, &tiling.stepN, &tiling.dbL0A, &tiling.dbL0B, &tiling.dbL0C}) {
      *count = 1 + static_cast<int32_t>(random() % 2);
    }
    tiling.stepKa = between(1, 3);
    tiling.stepKb = between(1, 3);
    tiling.depthA1 = tiling.stepM * tiling.stepKa * between(1, 2);
    tiling.depthB1 = tiling.stepN * tiling.stepKb * between(1, 2);
    tiling.iterateOrder = between(0, 1);
  };
  TCubeTiling drawn = MatmulBench(problem).tiling;
  problem.adjust = [drawn](TCubeTiling& tiling) { tiling = drawn; };
  return problem;
}

TEST_CASE("Matmul is exact and free of races for any types, layouts, shape and tiling") {
  std::mt19937 random;  // NOLINT(cert-msc51-cpp): the same cases on every run
  for (const Types& types : kTypes) {
    for (const std::string& product : types.products) {
      for (int round = 0; round < 12; ++round) {
        MatmulBench bench(random_problem(types, product, random));
        bench.excused = {"whole fractals", "under MDL"};
        const Problem& p = bench.problem;
        const TCubeTiling& t = bench.tiling;
        INFO(fmt::format(
            "{} round {}: {} to {}, bias {}, {}x{}x{} in {}x{}x{}, formats {} {}, transposes {} {}", product,
            round, name_of(p.input), name_of(p.output), t.isBias, p.m, p.n, p.k, t.baseM, t.baseN, t.baseK,
            static_cast<int>(p.input_format), static_cast<int>(p.output_format), p.transposes_a,
            p.transposes_b));
        CHECK(trouble_with(bench, round % 2 == 1 || product == "kirin9030") == kNoTrouble);
      }
    }
  }
}

TEST_CASE("Matmul takes the rarer formats") {
  MatmulConfig split = CFG_NORM;
  split.isEnableChannelSplit = true;
  for (const Problem& problem :
       std::vector<Problem>{{.output_format = CubeFormat::ND_ALIGN, .n = 70},
                            {.product = "310p", .output_format = CubeFormat::ND_ALIGN, .n = 70},
                            {.output_format = CubeFormat::NZ, .config = split},
                            {.product = "950pr",
                            .input_format = CubeFormat::COLUMN_MAJOR,
                            .output_format = CubeFormat::COLUMN_MAJOR}}) {
    INFO(problem.product << ", format " << static_cast<int>(problem.output_format));
    MatmulBench bench(problem);
    CHECK(trouble_with(bench) == kNoTrouble);
  }
}

// Four by two tiles, each of four steps along k.
Problem even_problem(MatmulConfig config, std::function<void(TCubeTiling&)> adjust) {
  return {.m = 4 * kBaseM,
          .n = 2 * kBaseN,
          .k = 4 * kBaseK,
          .config = config,
          .adjust = std::move(adjust),
          .is_cube_only = true};
}

TEST_CASE("the loads into L1 follow the tiling and the template") {
  struct Row {
    MatmulConfig config;
    int k_step;
    int depth_a;
    int depth_b;
    int order;
    int64_t loads;
  };
  for (const Row& row : std::vector<Row>{{CFG_NORM, 1, 2, 2, 0, 32 + 32},  // every block each time it is used
                                         {CFG_NORM, 4, 2, 4, 0, 32 + 8},   // B stays while M goes first
                                         {CFG_NORM, 4, 2, 4, 1, 32 + 32},  // but not while N does
                                         {CFG_NORM, 4, 16, 4, 0, 16 + 8},  // each block once
                                         {CFG_MDL, 2, 2, 2, 0, 16 + 16},   // two blocks to a load
                                         {CFG_MDL, 4, 8, 8, 1, 4 + 2}}) {
    MatmulBench bench(even_problem(row.config, [&](TCubeTiling& tiling) {
      tiling.stepKa = tiling.stepKb = row.k_step;
      tiling.depthA1 = row.depth_a;
      tiling.depthB1 = row.depth_b;
      tiling.iterateOrder = row.order;
    }));
    if (row.depth_a < row.k_step) bench.excused = {"depthA1"};
    CHECK(trouble_with(bench) == kNoTrouble);
    CHECK(bench.count("COPY_ND2NZ") == row.loads);
    CHECK(bench.count("MMAD") == 32);
    CHECK(bench.count("FIXPIPE") == 8);
  }
}

TEST_CASE("each second buffer, and unit flags, save time") {
  const auto cycles = [](int32_t TCubeTiling::*single, bool has_unit_flags) {
    MatmulConfig config = CFG_NORM;
    config.enUnitFlag = has_unit_flags;
    Problem problem = even_problem(config, [&](TCubeTiling& tiling) {
      tiling.baseM = tiling.baseN = tiling.baseK = 128;
      tiling.depthA1 = tiling.depthB1 = 4;
      tiling.dbL0C = 2;
      tiling.*single = 1;
    });
    problem.m = problem.n = problem.k = 256;
    MatmulBench bench(problem);
    CHECK(trouble_with(bench) == kNoTrouble);
    return bench.cycles();
  };
  const int64_t best = cycles(&TCubeTiling::stepM, false);
  for (const auto single :
       {&TCubeTiling::depthA1, &TCubeTiling::dbL0A, &TCubeTiling::dbL0B, &TCubeTiling::dbL0C}) {
    CHECK(best < cycles(single, false));
  }
  CHECK(cycles(&TCubeTiling::dbL0C, true) < cycles(&TCubeTiling::dbL0C, false));
}

TEST_CASE("enPartialSum adds up the parts of k in L0C") {
  for (const char* product : {"a2", "310p"}) {
    MatmulBench bench({.product = product, .bias = Float, .m = 30, .n = 48, .k = 83});
    const api::GlobalView c = bench.output();
    bench.run([&](const mm::Handle& object) {
      for (int k = 0; k < 83; k += 40) {
        mm::set_single_shape(object, "SetTail", -1, -1, std::min(40, 83 - k));
        mm::set_input(object, mm::InputName::A, api::advanced(bench.a, k));
        mm::set_input(object, mm::InputName::B, api::advanced(bench.b, uint64_t{48} * k));
        mm::iterate(object, true, k > 0);
      }
      mm::get_tensor_c(object, {&c});
    });
    CHECK(bench.wrong_in(c, bench.whole(), bench.whole()) == 0);
    CHECK(bench.findings() == kNoTrouble);
  }
}

TEST_CASE("with unit flags, a result may be fetched twice, or never") {
  MatmulBench bench({.is_cube_only = GENERATE(false, true)});
  const api::GlobalView first = bench.output();
  const api::GlobalView again = bench.output();
  bench.run([&](const mm::Handle& object) {
    mm::iterate(object, true, false);
    mm::iterate(object, true, false);
    mm::get_tensor_c(object, {&first});
    mm::get_tensor_c(object, {&again});
    mm::iterate(object, true, false);
  });
  CHECK(bench.wrong_in(first, bench.whole(), bench.tiles().at(1)) == 0);
  CHECK(bench.wrong_in(again, bench.whole(), bench.tiles().at(1)) == 0);
  CHECK(bench.findings() == kNoTrouble);
}

TEST_CASE("in dual-master mode the vector core waits for the cube core's IterateAll") {
  MatmulBench bench(
      {.config = GetNormalConfig(false, false, false, BatchMode::NONE, true, IterateOrder::UNDEF,
                                 ScheduleType::INNER_PRODUCT, true, true)});
  const api::GlobalView c = bench.output();
  const api::GlobalView copy = bench.output();
  bench.run([&](const mm::Handle& object) {
    mm::iterate_all(object, {&c}, false, false);
    const AscendC::LocalTensor<float> ub(AscendC::TPosition::VECIN, 0, bench.output_elements());
    api::data_copy(ub.view(), c, ub.GetSize());
    pipe_barrier(PIPE_ALL);
    api::data_copy(copy, ub.view(), ub.GetSize());
  });
  CHECK(bench.wrong_in(copy, bench.whole(), bench.whole()) == 0);
  CHECK(bench.findings() == kNoTrouble);
}

template <AscendC::TPosition position, class T>
using Nd = AscendC::MatmulType<position, CubeFormat::ND, T>;
constexpr AscendC::TPosition kGm = AscendC::TPosition::GM;
using GlobalHalves = AscendC::GlobalTensor<half>;
using GlobalFloats = AscendC::GlobalTensor<float>;

TEST_CASE("two vector cores share a cube core, each with two objects") {
  using namespace AscendC;
  static constexpr MatmulApiStaticTiling kConstant =
      GetMatmulApiTiling<Nd<kGm, half>, Nd<kGm, half>, Nd<kGm, float>, Nd<kGm, float>>(
          GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{32, 96, 80, 16, 32, 32}));
  for (const char* product : {"a2", "950pr"}) {
    MatmulBench bench({.product = product, .m = 64, .k = 80});
    const GlobalFloats by_tiles(bench.output());
    const GlobalFloats at_once(bench.output());
    bench.launch(KernelKind::Mix, [&] {
      TPipe pipe;
      Matmul<Nd<kGm, half>, Nd<kGm, half>, Nd<TPosition::VECIN, float>> first;
      Matmul<Nd<TPosition::VECOUT, half>, Nd<kGm, half>, Nd<kGm, float>, Nd<kGm, float>, kConstant> second;
      REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), first, &bench.tiling, second, nullptr);
      const uint64_t row = 32 * GetBlockIdx();
      const LocalTensor<float> c(TPosition::VECIN, 0, 32 * 96);
      first.SetTail(32);
      first.SetTensorA(GlobalHalves(bench.a)[row * 80]);
      first.SetTensorB(GlobalHalves(bench.b));
      while (first.Iterate()) first.GetTensorC<true, true>(c);
      first.End();
      DataCopy(by_tiles[row * 96], c, 32 * 96);

      const LocalTensor<half> a(TPosition::VECOUT, 16384, 32 * 80);
      DataCopy(a, GlobalHalves(bench.a)[row * 80], 32 * 80);
      PipeBarrier<PIPE_ALL>();
      second.SetTensorA(a);
      second.SetTensorB(GlobalHalves(bench.b));
      second.IterateAll<false>(at_once[row * 96], 0, false, true);
      second.WaitIterateAll();
    });
    CHECK(bench.wrong_in(by_tiles.view(), bench.whole(), bench.whole()) == 0);
    CHECK(bench.wrong_in(at_once.view(), bench.whole(), bench.whole()) == 0);
    CHECK(bench.findings() == kNoTrouble);
  }
}

TEST_CASE("tiles that an asynchronous Iterate made and nobody fetched leave nothing behind") {
  MatmulBench bench({});
  const api::GlobalView workspace = bench.output();
  const api::GlobalView c = bench.output();
  bench.run([&](const mm::Handle& object) {
    mm::set_workspace(object, workspace);
    mm::iterate(object, false, false);
    mm::end(object);
    mm::iterate(object, false, false);
    mm::get_tensor_c(object, {&c, nullptr, false});
  });
  CHECK(bench.wrong_in(c, bench.whole(), bench.tiles().front()) == 0);
  CHECK(bench.findings() == kNoTrouble);
}

TEST_CASE("inputs may lie in UB with padded rows, or in L1") {
  using namespace AscendC;
  using InL1 = MatmulType<TPosition::TSCM, CubeFormat::NZ, half>;
  MatmulBench from_ub({});
  const GlobalFloats c(from_ub.output());
  from_ub.launch(KernelKind::MixOneVector, [&] {
    Matmul<Nd<TPosition::VECOUT, half>, Nd<kGm, half>, Nd<kGm, float>> matmul;
    REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &from_ub.tiling);
    const LocalTensor<half> a(TPosition::VECOUT, 0, 75 * 96);
    DataCopyPad(a, GlobalHalves(from_ub.a), {75, 83 * sizeof(half), 0, 0, 0}, {false, 0, 0, 0});
    PipeBarrier<PIPE_ALL>();
    matmul.SetTensorA(a);
    matmul.SetTensorB(GlobalHalves(from_ub.b));
    matmul.IterateAll(c);
  });
  CHECK(from_ub.wrong_in(c.view(), from_ub.whole(), from_ub.whole()) == 0);
  CHECK(from_ub.findings() == kNoTrouble);

  MatmulBench from_l1({});
  const GlobalFloats d(from_l1.output());
  from_l1.launch(KernelKind::Cube, [&] {
    MatmulImpl<Nd<kGm, half>, InL1, Nd<kGm, float>> matmul;
    matmul.Init(&from_l1.tiling);
    const LocalTensor<half> b(TPosition::TSCM, 0, 96 * 96);
    DataCopy(b, GlobalHalves(from_l1.b), Nd2NzParams(1, 83, 96, 0, 96, 96, 1, 0));
    PipeBarrier<PIPE_ALL>();
    matmul.SetTensorA(GlobalHalves(from_l1.a));
    matmul.SetTensorB(b);
    matmul.IterateAll(d);
  });
  CHECK(from_l1.wrong_in(d.view(), from_l1.whole(), from_l1.whole()) == 0);
  CHECK(from_l1.findings() == kNoTrouble);
}

TEST_CASE("a sparse B multiplies the two elements of every four of A that its indices name") {
  constexpr int kM = 40;
  constexpr int kN = 80;
  constexpr int kK = 280;
  MatmulBench bench({.input = Int8,
                     .output = Int32,
                     .bias = Int32,
                     .transposes_b = true,
                     .m = kM,
                     .n = kN,
                     .k = kK,
                     .config = CFG_MDL,
                     .is_cube_only = true});
  bench.description.b.is_sparse = true;
  bench.tiling.baseK = 64;
  bench.tiling.stepKa = bench.tiling.stepKb = 2;
  std::mt19937 random;  // NOLINT(cert-msc51-cpp): the same case on every run
  std::vector<double> kept;
  std::vector<double> indices(round_up(kK / 8, 8) * kN);
  std::vector<int32_t> expected(size_t{kM} * kN);
  for (int column = 0; column < kN; ++column) {
    for (int i = 0; i < kK / 2; ++i) {
      const int value = static_cast<int>(random() % 7) - 3;
      const int index = static_cast<int>(random() % 3);  // the second of a pair counts from element 1
      kept.push_back(value);
      indices[index_in(CubeFormat::NZ, kN, kK / 8, 8, column, i / 4)] += index << i % 4 * 2;
      for (int row = 0; row < kM; ++row)
        expected[row * kN + column] +=
            value * static_cast<int8_t*>(bench.a.pointer)[row * kK + i / 2 * 4 + i % 2 + index];
    }
    for (int row = 0; row < kM; ++row)
      expected[row * kN + column] += static_cast<int32_t*>(bench.bias.pointer)[column];
  }
  bench.b = bench.upload(Int8, kept);
  const api::GlobalView packed = bench.upload(UInt8, indices);
  const api::GlobalView c = bench.output();
  bench.run([&](const mm::Handle& object) {
    mm::set_sparse_indices(object, packed);
    mm::iterate_all(object, {&c}, false, false);
  });
  CHECK(std::equal(expected.begin(), expected.end(), static_cast<int32_t*>(c.pointer)));
  CHECK(bench.findings() == kNoTrouble);
}

TEST_CASE("SetHF32 drops the low bits of floats") {
  for (const bool is_on : {false, true}) {
    MatmulBench bench({.input = Float, .m = 1, .n = 1, .k = 1, .is_cube_only = true});
    const float a = 1 + 0x1p-15F;
    *static_cast<float*>(bench.a.pointer) = a;
    *static_cast<float*>(bench.b.pointer) = 1;
    const api::GlobalView c = bench.output();
    bench.run([&](const mm::Handle& object) {
      mm::set_hf32(object, is_on, 0);
      mm::iterate_all(object, {&c}, false, false);
    });
    CHECK(*static_cast<float*>(c.pointer) == (is_on ? 1 : a));
  }
}

}  // namespace
}  // namespace aicsim::test
