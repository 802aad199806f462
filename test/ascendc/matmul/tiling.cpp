#include <rapidcheck.h>

#include <functional>

#include "ascendc/core/core_context.h"
#include "ascendc/core/host_context.h"
#include "ascendc/matmul/tiling/search.h"
#include "lib/matmul/bmm_tiling.h"
#include "product/catalog.h"
#include "support/faults.h"

namespace aicsim::test::host_tiling {
namespace {

namespace mt = matmul_tiling;
using mt::DataType;
using platform_ascendc::CoreMemType;

// Host code needs no device, only a product.
struct OnProduct {
  explicit OnProduct(std::string_view name) : product(load_product(name)) {}

  Product product;
  api::HostContext context{product};
  api::HostScope scope{context};
};

struct Tiler : mt::MultiCoreMatmulTiling {
  Tiler(int m, int n, int k, int cores, mt::TPosition c = mt::TPosition::GM) {
    SetAType(mt::TPosition::GM, mt::CubeFormat::ND, DataType::DT_FLOAT16);
    SetBType(mt::TPosition::GM, mt::CubeFormat::ND, DataType::DT_FLOAT16);
    SetCType(c, mt::CubeFormat::ND, DataType::DT_FLOAT);
    SetShape(m, n, k);
    SetOrgShape(m, n, k);
    SetDim(cores);
  }

  TCubeTiling tiling() {
    TCubeTiling result;
    REQUIRE(GetTiling(result) == 0);
    return result;
  }

  // Empty if there is a tiling.
  [[nodiscard]] std::string refusal() const {
    try {
      api::cube_tiling::choose_tiling(api::cube_tiling::state_problem(request_, api::current_product()));
      return "";
    } catch (const api::cube_tiling::TilingError& refusal) {
      return refusal.what();
    }
  }
};

using Numbers = std::vector<int64_t>;

struct InputType {
  DataType type;
  DType ours;
};
constexpr std::array<InputType, 4> kInputTypes{{{DataType::DT_FLOAT16, DType::Half},
                                                {DataType::DT_INT8, DType::Int8},
                                                {DataType::DT_INT4, DType::Int4},
                                                {DataType::DT_FLOAT, DType::Float}}};

int pick(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

// Breaks of the constraints that the manual gives for a TCubeTiling.
std::string broken_rules(const TCubeTiling& t, const Product& product, int64_t bits, bool trans_a,
                         bool trans_b, int64_t l1) {
  const int64_t c0 = 256 / bits;
  const int64_t a_block = round_up(t.baseM, trans_a ? c0 : 1) * t.baseK * bits / 8;
  const int64_t b_block = round_up(t.baseN, trans_b ? 1 : c0) * t.baseK * bits / 8;
  const int64_t bias = t.isBias * t.baseN * 4;
  const int64_t a_loads = divide_up(t.singleCoreK, t.baseK * t.stepKa);
  const int64_t b_loads = divide_up(t.singleCoreK, t.baseK * t.stepKb);
  const auto size = [&](Space space) { return product.memory.size[space].count; };
  const auto once_or_twice = [](int depth, int load) {
    return load > 0 && (depth == load || depth == 2 * load);
  };
  const std::pair<const char*, bool> rules[] = {
      {"cores", t.usedCoreNum == divide_up(t.M, t.singleCoreM) * divide_up(t.N, t.singleCoreN) *
                                     divide_up(t.Ka, t.singleCoreK)},
      {"shares", t.singleCoreM <= t.M && t.singleCoreN <= t.N && t.singleCoreK <= t.Ka},
      {"fractals", t.baseM % 16 == 0 && t.baseN % 16 == 0 && t.baseK % 16 == 0 && t.baseK % c0 == 0},
      {"L0A", a_block * t.dbL0A <= size(Space::L0a)},
      {"L0B", b_block * t.dbL0B <= size(Space::L0b)},
      {"L0C", t.baseM * t.baseN * 4 * t.dbL0C <= size(Space::L0c)},
      {"bias table", bias <= size(Space::BiasTable) || size(Space::BiasTable) == 0},
      {"L1", a_block * t.depthA1 + b_block * t.depthB1 + bias <= l1},
      {"buffers", once_or_twice(t.dbL0A, 1) && once_or_twice(t.dbL0B, 1) && once_or_twice(t.dbL0C, 1)},
      {"depths",
       once_or_twice(t.depthA1, t.stepM * t.stepKa) && once_or_twice(t.depthB1, t.stepN * t.stepKb)},
      {"MDL steps", (a_loads == 1 || t.stepM == 1) && (b_loads == 1 || t.stepN == 1)},
      {"MDL nesting", a_loads % b_loads == 0 || b_loads % a_loads == 0}};
  std::string broken;
  for (const auto& [name, holds] : rules) broken += holds ? "" : std::string(name) + "; ";
  return broken;
}

TEST_CASE("a tiling keeps the whole matrices' sides, even where they are shorter or not whole fractals") {
  const OnProduct on("a2");
  Tiler tiler(128, 256, 64, 1);
  tiler.SetBType(mt::TPosition::GM, mt::CubeFormat::NZ, DataType::DT_FLOAT16);
  tiler.SetOrgShape(8, 100, 64, 72);
  const TCubeTiling t = tiler.tiling();
  CHECK(Numbers{t.M, t.N, t.Ka, t.Kb} == Numbers{8, 100, 64, 72});
  CHECK(Numbers{t.singleCoreM, t.singleCoreN, t.singleCoreK} == Numbers{128, 256, 64});
}

TEST_CASE("every tiling obeys the manual's constraints") {
  for (const char* name : {"a2", "950pr", "310p", "310b", "kirinx90", "kirin9030"}) {
    const OnProduct on(name);
    CHECK(rc::check([&] {
      const InputType input = kInputTypes.at(pick(0, 3));
      RC_PRE(on.product.apis.has("Mmad.fm and filter", {input.ours, input.ours}));
      const auto side = [] { return pick(1, 1 << pick(0, 15)); };
      const int m = side();
      const int n = side();
      const int k = side();
      const int cores = pick(1, on.product.cores.vector_cores());
      const bool trans_a = pick(0, 1) == 1;
      const bool trans_b = pick(0, 1) == 1;
      const int extra = pick(0, 3);
      const int l1 = static_cast<int>(on.product.memory.size[Space::L1].count) >> pick(0, 5);
      Tiler tiler(m, n, k, cores, extra == 0 ? mt::TPosition::VECIN : mt::TPosition::GM);
      tiler.SetAType(mt::TPosition::GM, mt::CubeFormat::ND, input.type, trans_a);
      tiler.SetBType(mt::TPosition::GM, mt::CubeFormat::ND, input.type, trans_b);
      tiler.EnableBias(extra == 1);
      tiler.EnableMultiCoreSplitK(extra == 2);
      tiler.SetBufferSpace(l1);
      TCubeTiling t;
      RC_ASSERT(tiler.GetTiling(t) == 0);
      RC_ASSERT(t.usedCoreNum <= cores && (extra == 2 || t.singleCoreK == k));
      RC_ASSERT(broken_rules(t, on.product, bits_of(input.ours), trans_a, trans_b, l1) == "");
    }));
  }
}

TEST_CASE("a large product gets the manual's recommended blocks, on every core") {
  const OnProduct on("a2");
  const TCubeTiling t = Tiler(8192, 8192, 8192, 24).tiling();
  CHECK(Numbers{t.usedCoreNum, t.baseM, t.baseN, t.baseK, t.dbL0A, t.dbL0B, t.depthA1 / (t.stepM * t.stepKa),
                t.depthB1 / (t.stepN * t.stepKb)} == Numbers{24, 128, 256, 64, 2, 2, 2, 2});
  Tiler wide(4096, 4096, 4096, 16);
  wide.EnableMultiCoreSplitK(true);
  CHECK(wide.tiling().singleCoreK == 4096);  // cutting K would only write C more often
}

TEST_CASE("cores split a product as kernels expect") {
  for (const char* name : {"a2", "Ascend910B3", "950pr"}) {
    INFO(name);
    const OnProduct on(name);
    const TCubeTiling square = Tiler(512, 512, 128, 2).tiling();
    CHECK(Numbers{square.singleCoreM, square.singleCoreN} == Numbers{256, 512});

    Tiler columns(512, 128, 128, 2, mt::TPosition::VECIN);
    columns.SetFixSplit(128, 64, 128);
    CHECK(columns.tiling().singleCoreN == 64);

    // Vector cores come in pairs, take whole tiles, and need UB for their results too.
    const TCubeTiling t =
        Tiler(640, 1024, 512, on.product.cores.vector_cores(), mt::TPosition::VECIN).tiling();
    CHECK(Numbers{t.usedCoreNum % 2, t.M % t.singleCoreM, t.N % t.singleCoreN, t.singleCoreN} ==
          Numbers{0, 0, 0, t.baseN});
    CHECK(2 * t.baseM * t.baseN * 4 <= on.product.memory.size[Space::Ub].count);

    // Unequal shares would employ more cores here, but save too little.
    const TCubeTiling small = Tiler(256, 256, 128, on.product.cores.ai_cores).tiling();
    CHECK(Numbers{small.M % small.singleCoreM, small.N % small.singleCoreN} == Numbers{0, 0});

    Tiler deep(16, 16, 1024, on.product.cores.ai_cores);
    deep.EnableMultiCoreSplitK(true);
    CHECK(deep.tiling().usedCoreNum > 1);
    CHECK(1024 % deep.tiling().singleCoreK == 0);
  }
}

TEST_CASE("a tiling keeps to what the caller set, and the getters repeat it") {
  const OnProduct on("a2");
  Tiler tiler(1000, 3000, 700, 24);
  int32_t m = 0;
  int32_t n = 0;
  int32_t third = 0;
  CHECK(tiler.GetSingleShape(m, n, third) == -1);
  tiler.SetOrgShape(1000, 3000, 704, 768);
  tiler.SetSingleShape(250);
  tiler.SetSingleRange(-1, 1200, -1, -1, 900);
  tiler.SetAlignSplit(-1, 192, -1);
  tiler.SetFixSplit(48);
  tiler.SetSplitRange(-1, 100, 48, -1, 80, 48);
  tiler.SetTraverse(mt::MatrixTraverse::FIRSTN);
  tiler.SetBufferSpace(40000, 20000);
  TCubeTiling t = tiler.tiling();
  CHECK(Numbers{t.Ka, t.Kb, t.singleCoreM, t.singleCoreK, t.singleCoreN % 192, tiler.GetBaseM(),
                tiler.GetBaseK(), t.iterateOrder} == Numbers{704, 768, 250, 700, 0, 48, 48, 1});
  CHECK((t.singleCoreN >= 900 && t.singleCoreN <= 1200 && t.baseN >= 80 && t.baseN <= 100));
  CHECK(broken_rules(
            [&] {
              TCubeTiling dense = t;
              dense.Ka = 700;
              return dense;
            }(),
            on.product, 16, false, false, 40000)
            .empty());
  REQUIRE(tiler.GetCoreNum(third, m, n) == 0);
  CHECK(Numbers{third, m, n} == Numbers{t.usedCoreNum, 4, divide_up(3000, t.singleCoreN)});

  optiling::TCubeTiling twin;
  mt::SysTilingTempBufSize sizes;
  CHECK(MultiCoreMatmulGetTmpBufSize(twin, sizes) == -1);
  REQUIRE(tiler.GetTiling(twin) == 0);
  REQUIRE(MultiCoreMatmulGetTmpBufSize(twin, sizes) == 0);
  CHECK(Numbers{twin.get_baseN(), sizes.l1Size, sizes.l0cSize} ==
        Numbers{t.baseN, (t.baseM * t.depthA1 + t.baseN * t.depthB1) * t.baseK * 2, t.baseM * t.baseN * 4});
}

TEST_CASE("an outer product gets two tiles in L0C and all of K in a block") {
  const OnProduct on("a2");
  Tiler tiler(128, 7680, 16, 1);
  tiler.SetMatmulConfigParams(1, false, mt::ScheduleType::OUTER_PRODUCT, mt::MatrixTraverse::FIRSTM);
  const TCubeTiling t = tiler.tiling();
  CHECK(Numbers{t.dbL0C, t.stepN, t.baseK, t.iterateOrder} == Numbers{2, 2, 16, 0});
}

TEST_CASE("a share that the caller sets is kept, even if there are more shares than cores") {
  const OnProduct on("a2");
  Tiler tiler(512, 512, 512, 4);
  tiler.SetSingleShape(64, 128);
  const TCubeTiling t = tiler.tiling();
  CHECK(Numbers{t.singleCoreM, t.singleCoreN, t.singleCoreK, t.usedCoreNum} == Numbers{64, 128, 512, 4});
}

TEST_CASE("an impossible request returns -1, for a stated reason") {
  const OnProduct on("a2");
  const std::pair<std::function<void(Tiler&)>, std::string> cases[] = {
      {[](Tiler& t) { t.SetFixSplit(256, 256); }, "needs 262144 bytes of L0C, but has 131072"},
      {[](Tiler& t) { t.SetFixSplit(20); }, "baseM is 20"},
      {[](Tiler& t) { t.SetFixSplit(1024); }, "baseM is 1024, but a core has only 512 rows"},
      {[](Tiler& t) { t.SetFixSplit(16, 512), t.EnableBias(true); }, "2048 bytes of BT"},
      {[](Tiler& t) { t.SetBufferSpace(1000); }, "needs 1024 bytes of L1"},
      {[](Tiler& t) { t.SetSingleRange(64, 64); }, "4 cores cannot cover"},
      {[](Tiler& t) { t.SetSingleShape(-1, -1, 64); }, "needs EnableMultiCoreSplitK"},
      {[](Tiler& t) { t.EnableMultiCoreSplitK(true), t.EnableBias(true); }, "a bias cannot"},
      {[](Tiler& t) { t.SetShape(0, 512, 512); }, "M is 0"},
      {[](Tiler& t) { t.SetOrgShape(512, 0, 512); }, "N is 0 in SetOrgShape"},
      {[](Tiler& t) { t.SetDim(0); }, "SetDim"},
      {[](Tiler& t) { t.SetAType({}, {}, DataType::DT_INT8); }, "multiplies int8_t by half"}};
  for (const auto& each : cases) {
    Tiler tiler(512, 512, 512, 4);
    each.first(tiler);
    TCubeTiling t;
    CHECK(tiler.GetTiling(t) == -1);
    CHECK_THAT(tiler.refusal(), contains(each.second));
  }
}

TEST_CASE("a tiling carries the layouts of a batch") {
  const OnProduct a2("a2");
  Tiler normal(32, 256, 64, 1);
  normal.SetBatchInfoForNormal(2, 6, 32, 256, 64);
  const TCubeTiling n = normal.tiling();
  CHECK(Numbers{n.ALayoutInfoB, n.BLayoutInfoB, n.CLayoutInfoB, n.BatchNum} == Numbers{2, 6, 6, 6});

  Tiler heads(32, 256, 64, 1);
  heads.SetCLayout(2, 32, 5, 3, 256);
  const TCubeTiling h = heads.tiling();
  CHECK(Numbers{h.CLayoutInfoB, h.CLayoutInfoS1, h.CLayoutInfoN, h.CLayoutInfoG, h.CLayoutInfoS2} ==
        Numbers{2, 32, 5, 3, 256});
  heads.SetALayout(2, 32, 0, 3, 64);
  CHECK_THAT(heads.refusal(), contains("an axis of length 0"));
}

TEST_CASE("N_BUFFER_33 keeps a share's A in three by three blocks, and sparse steps are pairs of fractals") {
  const OnProduct a2("a2");
  Tiler tiler(1024, 4096, 320, 8);
  tiler.SetMatmulConfigParams(1, false, mt::ScheduleType::N_BUFFER_33);
  const TCubeTiling t = tiler.tiling();
  CHECK(std::max(t.stepM, t.stepKa) <= 3);
  CHECK(Numbers{t.stepM, t.stepKa, t.stepKb} ==
        Numbers{divide_up(t.singleCoreM, t.baseM), divide_up(320, t.baseK), divide_up(320, t.baseK)});
  tiler.SetFixSplit(-1, -1, 64);
  CHECK_THAT(tiler.refusal(), contains("N_BUFFER_33"));

  Tiler sparse(64, 64, 96, 1);
  sparse.SetSparse(true);
  CHECK_THAT(sparse.refusal(), contains("int8_t"));
  sparse.SetAType(mt::TPosition::GM, mt::CubeFormat::ND, DataType::DT_INT8);
  sparse.SetBType(mt::TPosition::GM, mt::CubeFormat::ND, DataType::DT_INT8, true);
  CHECK(sparse.tiling().baseK % 64 == 0);
}

TEST_CASE("an input in TSCM is not cut while it fits") {
  const OnProduct a2("a2");
  Tiler tiler(512, 64, 64, 4);
  CHECK(tiler.tiling().singleCoreM < 512);
  tiler.SetAType(mt::TPosition::TSCM, mt::CubeFormat::NZ, DataType::DT_FLOAT16);
  CHECK(tiler.tiling().singleCoreM == 512);
}

TEST_CASE("TCubeTiling has the bytes that stored tilings have") {
  CHECK(sizeof(TCubeTiling) == 200);
  CHECK(Numbers{offsetof(TCubeTiling, isBias), offsetof(TCubeTiling, stepKa), offsetof(TCubeTiling, dbL0A)} ==
        Numbers{15 * 4L, 26 * 4L, 30 * 4L});
}

TEST_CASE("the platform gives L2 and the independent vector cores") {
  const OnProduct on("Ascend310P1");
  const platform_ascendc::PlatformAscendC chip(nullptr);
  uint64_t size = 0;
  uint64_t rate = 0;
  chip.GetCoreMemSize(CoreMemType::L2, size);
  chip.GetCoreMemBw(CoreMemType::L2, rate);
  CHECK(size == 16 << 20);
  CHECK(divide_up(static_cast<int64_t>(rate), 10) == 114);  // bytes a cycle for each of ten AI Cores
  CHECK(chip.GetCoreNumVector() == 8);
}

}  // namespace
}  // namespace aicsim::test::host_tiling
