// The rules of Matmul that only warn, each beside the nearest set-up that keeps it.
#include "ascendc/matmul/bench.h"
#include "support/catch.h"

namespace aicsim::test::constraints {
namespace {

using Object = const mm::Handle&;

struct Twins {
  const char* warning;
  Problem problem;
  void (*set_up)(MatmulBench&, bool is_bad);
  void (*calls)(Object, bool is_bad) = [](Object, bool) {};  // before IterateAll
};

#define SET_UP(...)                                                          \
  [](MatmulBench& bench, [[maybe_unused]] bool bad) {                        \
    [[maybe_unused]] TCubeTiling& t = bench.tiling;                          \
    [[maybe_unused]] MatmulConfig& config = bench.description.constants.cfg; \
    __VA_ARGS__;                                                             \
  }

TEST_CASE("Matmul warns of each rule that it can compute without") {
  const Problem mdl{.k = 5 * kBaseK, .config = CFG_MDL};
  const Problem bytes{.input = DType::Int8, .output = DType::Int32};
  for (const Twins& each : std::vector<Twins>{
           {"isBias", {}, SET_UP(t.isBias = bad ? 2 : 0)},
           {"usedCoreNum", {}, SET_UP(t.usedCoreNum = bad ? 1000 : 1)},
           {"depthA1", {}, SET_UP(t.stepKa = 2; t.depthA1 = bad ? 3 : 4)},
           {"depthB1", {}, SET_UP(t.stepN = 2; t.depthB1 = bad ? 6 : 4)},
           {"stepM of Matmul's tiling must be 1", mdl,
            SET_UP(t.stepM = 2; t.stepKa = bad ? 1 : 5; t.depthA1 = 2 * t.stepKa)},
           {"neither is a multiple", mdl, SET_UP(t.stepKa = 2; t.stepKb = t.depthB1 = bad ? 3 : 2)},
           {"doMTE2Preload along M", mdl,
            SET_UP(config.doMTE2Preload = 1; t.stepKa = 5; t.depthA1 = bad ? 5 : 10)},
           {"for an A in NZ",
            {.input_format = CubeFormat::NZ, .m = 80, .k = 96},
            SET_UP(t.singleCoreM = bad ? 75 : 64)},
           {"more than the whole matrix's", {.m = 70}, SET_UP(t.M = bad ? 64 : 70)},
           {"more than the whole matrix's Ka", {.k = 96}, SET_UP(t.Ka = bad ? 64 : 96)},
           {"more than 65535",
            {.m = 1, .n = 16, .k = 16},
            SET_UP(t.Ka = 70000; config.intrinsicsCheck = !bad)},
           {"ISTRANS is on for Matmul's B", bytes, SET_UP(bench.description.b.may_transpose = bad)},
           {"only under MDL", {}, SET_UP(config.enableKdimReorderLoad = bad)},

           {"cube-only mode", {.is_cube_only = true}, SET_UP(config.doIBShareNorm = bad)},
           {"at most 32 KB",
            {},
            SET_UP(config.isA2B2Shared = true; t.dbL0A = t.dbL0B = 1; t.baseK = bad ? 272 : 256)},
           {"iterateMode", {}, SET_UP(config.iterateMode = bad ? ITERATE_MODE_NORMAL : ITERATE_MODE_ALL)},
           {"before SetLocalWorkspace", {.product = "310p"}, SET_UP(bench.gives_workspace = !bad)},
           {"enableSetTail",
            {},
            SET_UP(config.enableSetTail = false),
            [](Object object,
               bool bad) { mm::set_single_shape(object, bad ? "SetTail" : "SetSingleShape", 32, -1, -1); }},
           {"SetOrgShape is called after SetTensorA", {}, SET_UP(), [](Object object, bool bad) {
              if (!bad) mm::iterate(object, true, false);
              mm::set_whole_shape(object, 75, 96, 83, 83, 0);
            }}}) {
    for (const bool is_bad : {false, true}) {
      INFO(each.warning);
      MatmulBench bench(each.problem);
      each.set_up(bench, is_bad);
      const api::GlobalView c = bench.output();
      bench.run([&](Object object) {
        each.calls(object, is_bad);
        mm::iterate_all(object, {&c}, false, false);
      });
      if (is_bad) CHECK_THAT(bench.findings(), contains(each.warning));
      if (is_bad) bench.excused = {each.warning};
      CHECK(bench.findings() == kNoTrouble);
    }
  }
}

#undef SET_UP

}  // namespace
}  // namespace aicsim::test::constraints
