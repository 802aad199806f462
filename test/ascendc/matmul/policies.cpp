// Matmul's other templates, its policies and callbacks, and what two vector cores can share.
#include "ascendc/cube/cube.h"
#include "ascendc/matmul/bench.h"
#include "support/faults.h"

namespace aicsim::test::policies {
namespace {

using namespace AscendC;
using Part = MatmulBench::Part;
using Object = const mm::Handle&;

MatmulConfig turned_on(MatmulConfig config, bool MatmulConfig::*option) {
  config.*option = true;
  return config;
}

api::GlobalView iterated(MatmulBench& bench, double before = 0) {
  const api::GlobalView c = bench.output(before);
  bench.run([&](Object object) { mm::iterate_all(object, {&c}, false, false); });
  return c;
}

void check_whole(MatmulBench& bench, const api::GlobalView& c) {
  CHECK(bench.wrong_in(c, bench.whole(), bench.whole()) == 0);
  CHECK(bench.findings() == kNoTrouble);
}

// Calls `body` on both vector cores of a mix kernel.
void on_both(MatmulBench& bench, const std::function<void(Object, int)>& body) {
  bench.launch(KernelKind::Mix, [&] {
    const mm::Handle object{&bench.description};
    mm::Registration registration(nullptr, nullptr, false);
    if (!registration.add(object, &bench.tiling)) return;
    mm::set_input(object, mm::InputName::A, bench.a);
    mm::set_input(object, mm::InputName::B, bench.b);
    body(object, static_cast<int>(GetSubBlockIdx()));
  });
}

TEST_CASE("each template and policy loads as the manual says") {
  struct Row {
    MatmulConfig config;
    mm::Policy policy;
    int64_t loads;
  };
  // Two by two tiles, each of three steps along k, which L1 holds all of.
  for (const Row& row : std::vector<Row>{{GetBasicConfig(kBaseM, kBaseN, kBaseK), {}, 6 + 6},
                                         {CFG_IBSHARE_NORM, {}, 6 + 6},
                                         {GetSpecialMDLConfig(), {}, 1 + 2},
                                         {CFG_MDL, mm::Policy::NBuffer33, 2 + 2}}) {
    MatmulBench bench(
        {.m = 2 * kBaseM, .n = 2 * kBaseN, .k = 3 * kBaseK, .config = row.config, .is_cube_only = true});
    bench.description.policy = row.policy;
    bench.excused = {"does not work in cube-only mode"};
    bench.tiling.stepM = 2;
    bench.tiling.stepKa = bench.tiling.stepKb = 3;
    bench.tiling.depthA1 = bench.tiling.depthB1 = 6;
    check_whole(bench, iterated(bench));
    CHECK(bench.count("COPY_ND2NZ") == row.loads);
  }
}

TEST_CASE("a triangular policy leaves the other tiles of C alone") {
  for (const bool is_upper : {true, false}) {
    MatmulBench bench({.bias = DType::Float, .n = 150});
    bench.description.policy = is_upper ? mm::Policy::UpperTriangle : mm::Policy::LowerTriangle;
    const api::GlobalView c = iterated(bench, 77);
    for (const Part& tile : bench.tiles()) {
      const int i = tile.row / kBaseM;
      const int j = tile.column / kBaseN;
      const bool is_made = is_upper ? i <= j : i >= j;
      CHECK(bench.wrong_in(c, bench.whole(), tile, [&](double sum) { return is_made ? sum : 77; }) == 0);
    }
    CHECK(bench.count("FIXPIPE") == 6);
    CHECK(bench.findings() == kNoTrouble);
  }
}

TEST_CASE("isPartialOutput hands out each step along k, and those add up to C") {
  MatmulBench bench(
      {.m = 2 * kBaseM, .n = kBaseN, .config = turned_on(CFG_MDL, &MatmulConfig::isPartialOutput)});
  const api::GlobalView c = bench.output();
  uint64_t parts = 0;
  bench.run([&](Object object) {
    while (mm::iterate(object, true, false)) {
      const api::GlobalView tile = api::advanced(c, parts++ / 3 * kBaseM * kBaseN);
      mm::get_tensor_c(object, {&tile, nullptr, true, /*atomic=*/1, /*is_sequential=*/true});
    }
  });
  CHECK(parts == 2 * 3);
  check_whole(bench, c);
}

TEST_CASE("enableKdimReorderLoad starts each AI Core at another load along k") {
  static std::vector<std::vector<int>> steps;
  steps.assign(2, {});
  MatmulBench bench(
      {.m = kBaseM, .n = kBaseN, .config = turned_on(CFG_MDL, &MatmulConfig::enableKdimReorderLoad)});
  bench.description.callbacks.load_a = [](const LocalTensor<int8_t>& l1, const void* gm, int, int step,
                                          int rows, int columns, uint64_t, uint64_t) {
    steps.at(GetBlockIdx()).push_back(step);
    const api::GlobalView a = api::typed_as<half>(api::GlobalView{const_cast<void*>(gm)});
    api::copy_nd_to_l1(l1.ReinterpretCast<half>().view(), api::advanced(a, uint64_t{kBaseK} * step),
                       Nd2NzParams(1, rows, columns, 0, 83, rows, 1, 0));
  };
  const std::array c{bench.output(), bench.output()};
  bench.launch(
      KernelKind::Cube,
      [&] {
        const mm::Handle object{&bench.description};
        mm::init(object, &bench.tiling);
        mm::set_input(object, mm::InputName::A, bench.a);
        mm::set_input(object, mm::InputName::B, bench.b);
        mm::iterate_all(object, {&c.at(GetBlockIdx())}, false, false);
      },
      2);
  CHECK(steps == std::vector<std::vector<int>>{{0, 1, 2}, {1, 2, 0}});
  for (const api::GlobalView& each : c) check_whole(bench, each);
}

// `info` is the length of the matrix's rows, and `data` is where it really lies.
void load_b(const LocalTensor<int8_t>& l1, const void* /*gm*/, int row, int column, int rows, int columns,
            uint64_t info, uint64_t data) {
  GlobalTensor<half> b;
  b.SetGlobalBuffer(std::bit_cast<half*>(data));
  DataCopy(l1.ReinterpretCast<half>(), b[info * row * kBaseK + uint64_t{kBaseN} * column],
           Nd2NzParams(1, rows, columns, 0, info, round_up(rows, 16), 1, 0));
}

void store_with_relu(const void* gm, const LocalTensor<int8_t>& l0c, const void* given, uint64_t /*info*/,
                     uint64_t /*data*/) {
  const auto& params = *static_cast<const DataCopyOutParams*>(given);
  GlobalTensor<float> c;
  c.SetGlobalBuffer(static_cast<float*>(const_cast<void*>(gm)));
  Fixpipe(c, l0c.ReinterpretCast<float>(),
          FixpipeParamsV220(params.oriNSize, params.burstLen / 2, (params.burstLen + params.srcStride) / 2,
                            params.dstStride, true));
}

template <class T, TPosition position = TPosition::GM, CubeFormat format = CubeFormat::ND>
using Type = MatmulType<position, format, T>;

TEST_CASE("callbacks load and store each base block, tails included") {
  MatmulBench bench({});
  const GlobalTensor<float> c(bench.output());
  bench.launch(KernelKind::MixOneVector, [&] {
    Matmul<Type<half>, Type<half>, Type<float>, Type<float>, CFG_NORM,
           MatmulCallBackFunc<store_with_relu, nullptr, load_b>>
        matmul;
    REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &bench.tiling);
    matmul.SetUserDefInfo(96);
    matmul.SetSelfDefineData(std::bit_cast<uint64_t>(bench.b.pointer));
    matmul.SetTensorA(GlobalTensor<half>(bench.a));
    matmul.SetTensorB(GlobalTensor<half>(bench.a));
    matmul.IterateAll(c);
  });
  CHECK(bench.wrong_in(c.view(), bench.whole(), bench.whole(),
                       [](double sum) { return std::max(sum, 0.0); }) == 0);
  CHECK(bench.findings() == kNoTrouble);
}

TEST_CASE("Iterate leaves tiles in the kernel's own L0C tensor") {
  MatmulBench bench({.m = kBaseM, .n = 2 * kBaseN});
  const GlobalTensor<float> c(bench.output());
  bench.launch(KernelKind::Cube, [&] {
    Matmul<Type<half>, Type<half>, Type<GetMmDstType<half>::Type, TPosition::CO1, CubeFormat::NZ>> matmul;
    matmul.Init(&bench.tiling);
    matmul.SetTensorA(GlobalTensor<half>(bench.a));
    matmul.SetTensorB(GlobalTensor<half>(bench.b));
    const LocalTensor<float> sums(TPosition::CO1, 4096, 2 * kBaseM * kBaseN);
    for (const int tile : {0, 1}) matmul.Iterate(false, sums[tile * kBaseM * kBaseN]);
    PipeBarrier<PIPE_ALL>();
    Fixpipe(c, sums, FixpipeParamsV220(2 * kBaseN, kBaseM, kBaseM, 2 * kBaseN));
  });
  check_whole(bench, c.view());
}

TEST_CASE("a scalar as A sums B along k") {
  MatmulBench bench({.m = 1, .n = 16, .k = 40});
  std::vector<double> values;
  values.reserve(size_t{40} * 16);
  for (int i = 0; i < 40 * 16; ++i) values.push_back(i % 16);
  bench.b = bench.upload(DType::Half, values);
  const api::GlobalView c = bench.output();
  bench.run([&](Object object) {
    mm::set_scalar_input(object, mm::InputName::A, raw_bits(half(2.0F)));
    mm::iterate_all(object, {&c}, false, false);
  });
  for (int column = 0; column < 16; ++column)
    CHECK(static_cast<float*>(c.pointer)[column] == 2 * 40 * column);
  CHECK(bench.findings() == kNoTrouble);
}

TEST_CASE("IterateAll leaves C in TSCM") {
  MatmulBench bench({.output = DType::Half, .output_format = CubeFormat::NZ, .m = 64, .is_cube_only = true});
  const api::GlobalView c = bench.output();
  bench.run([&](Object object) {
    const LocalTensor<half> l1(TPosition::TSCM, 0, 64 * 96);
    mm::iterate_all(object, {nullptr, &l1.view()}, false, false);
    PipeBarrier<PIPE_ALL>();
    api::data_copy(c, l1.view(), l1.GetSize());
  });
  check_whole(bench, c);
}

TEST_CASE("each vector core has its own TSCM, which the cube core fills from GM") {
  for (const char* product : {"a2", "950pr"}) {
    MatmulBench bench({.product = product, .m = 2 * kBaseM, .k = 96});
    const GlobalTensor<float> c(bench.output());
    bench.launch(KernelKind::Mix, [&] {
      TPipe pipe;
      Matmul<Type<half, TPosition::TSCM, CubeFormat::NZ>, Type<half>, Type<float>> matmul;
      REGIST_MATMUL_OBJ(&pipe, nullptr, matmul, &bench.tiling);
      TSCM<TPosition::GM, 1> queue;
      pipe.InitBuffer(queue, 1, sizeof(half) * kBaseM * 96);
      const uint64_t start = GetBlockIdx() * kBaseM * 96;
      const LocalTensor<half> a = queue.AllocTensor<half>();
      DataCopy(a, GlobalTensor<half>(bench.a)[start], Nd2NzParams(1, kBaseM, 96, 0, 96, kBaseM, 1, 0));
      queue.EnQue(a);
      matmul.SetTail(kBaseM);
      matmul.SetTensorA(queue.DeQue<half>());
      matmul.SetTensorB(GlobalTensor<half>(bench.b));
      matmul.IterateAll(c[start]);
      queue.FreeTensor(a);
    });
    check_whole(bench, c.view());
  }
}

TEST_CASE("under IBShare the second vector core finds the shared input in L1, for that round alone") {
  MatmulBench bench({.m = 2 * kBaseM, .n = kBaseN, .k = 3 * kBaseK, .config = CFG_IBSHARE_NORM});
  bench.description.b.is_shared = true;
  const api::GlobalView c = bench.output();
  on_both(bench, [&](Object object, uint64_t core) {
    const api::GlobalView share = api::advanced(c, core * kBaseM * kBaseN);
    mm::set_single_shape(object, "SetTail", kBaseM, -1, -1);
    mm::set_input(object, mm::InputName::A, api::advanced(bench.a, core * kBaseM * 3 * kBaseK));
    for (int round = 0; round < 2; ++round) mm::iterate_all(object, {&share}, false, false);
  });
  check_whole(bench, c);
  CHECK(bench.count("COPY_ND2NZ") == 2 * (3 + 3 + 3));
}

TEST_CASE("with both inputs shared, two vector cores' calls are carried out once") {
  for (const bool second_fakes : {false, true}) {
    MatmulBench bench({});
    bench.description.a.is_shared = bench.description.b.is_shared = true;
    const api::GlobalView c = bench.output();
    on_both(bench, [&](Object object, int core) {
      mm::iterate_all(object, {&c, nullptr, true, /*atomic=*/1}, false, second_fakes && core == 1);
    });
    check_whole(bench, c);
  }
}

TEST_CASE("SplitM and SplitN give each vector core half of a tile") {
  for (const mm::Policy policy : {mm::Policy::SplitM, mm::Policy::SplitN}) {
    for (const bool is_sync : {true, false}) {
      MatmulBench bench({.product = "950pr", .output_position = TPosition::VECIN, .m = 31, .n = kBaseN});
      bench.description.a.is_shared = bench.description.b.is_shared = true;
      bench.description.policy = policy;
      bench.excused = {"exactly one base block"};
      const std::array halves = policy == mm::Policy::SplitM
                                    ? std::array{Part{0, 0, 16, 64}, Part{16, 0, 15, 64}}
                                    : std::array{Part{0, 0, 31, 32}, Part{0, 32, 31, 32}};
      const std::array c{bench.output(), bench.output()};
      on_both(bench, [&](Object object, int core) {
        const LocalTensor<float> ub(TPosition::VECIN, 0, kBaseM * kBaseN / 2);
        mm::iterate(object, is_sync, false);
        mm::get_tensor_c(object, {nullptr, &ub.view(), is_sync});
        api::data_copy(c.at(core), ub.view(), halves.at(core).rows * halves.at(core).columns);
      });
      for (const int core : {0, 1}) CHECK(bench.wrong_in(c.at(core), halves.at(core), halves.at(core)) == 0);
      CHECK(bench.count("MMAD") == 3);
      CHECK(bench.findings() == kNoTrouble);
    }
  }
}

TEST_CASE("a constant tiling whose block fills L0A and L0C gets one buffer in each") {
  static constexpr MatmulApiStaticTiling kConstant =
      GetMatmulApiTiling<Type<half>, Type<half>, Type<float>, Type<float>>(
          GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulShapeParams{256, 128, 128, 256, 128, 128}));
  MatmulBench bench({.m = 256, .n = 128, .k = 128});
  bench.tiling.dbL0C = 2;
  bench.description.constants = kConstant;
  check_whole(bench, iterated(bench));
}

TEST_CASE("a tiling that leaves its buffer counts at zero still works, with a warning") {
  MatmulBench bench({});
  bench.tiling.dbL0B = bench.tiling.dbL0C = 0;
  CHECK(bench.wrong_in(iterated(bench), bench.whole(), bench.whole()) == 0);
  CHECK_THAT(bench.findings(), contains("taken as 1"));
}

TEST_CASE("a transposed input of 16 bits needs no ISTRANS, but one of 8 bits does") {
  MatmulBench halves({.transposes_b = true});
  halves.description.b.may_transpose = false;
  CHECK(halves.wrong_in(iterated(halves), halves.whole(), halves.whole()) == 0);
  CHECK_THAT(halves.findings(), contains("ISTRANS"));
  MatmulBench bytes({.input = DType::Int8, .output = DType::Int32, .transposes_b = true});
  bytes.description.b.may_transpose = false;
  CHECK_THAT(fault_of([&] { iterated(bytes); }).message, contains("ISTRANS"));
}

}  // namespace
}  // namespace aicsim::test::policies
