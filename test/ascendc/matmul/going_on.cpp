// The rules of Matmul whose breach is an error, but after which the product is still computed.
#include "ascendc/matmul/bench.h"
#include "support/catch.h"

namespace aicsim::test::going_on {
namespace {

MatmulConfig outer_product(MatmulConfig config, IterateOrder order) {
  config.scheduleType = ScheduleType::OUTER_PRODUCT;
  config.iterateOrder = order;
  return config;
}

TEST_CASE("a Matmul whose tiling or template breaks a rule is reported, and computes C") {
  struct Mistake {
    const char* says;
    Problem problem;
    void (*set_up)(mm::Description&) = [](mm::Description&) {};
  };
  const auto three_by_three = [](mm::Description& spec) { spec.policy = mm::Policy::NBuffer33; };
  for (const Mistake& mistake : std::vector<Mistake>{
           {"iterateOrder", {.adjust = [](TCubeTiling& tiling) { tiling.iterateOrder = 2; }}},
           {"is for blocks of 128", {.config = MM_CFG_BB}},
           {"has no tails", {.config = GetBasicConfig(kBaseM, kBaseN, kBaseK)}},
           {"needs an iterateOrder",
            {.config = outer_product(CFG_NORM, IterateOrder::UNDEF), .is_cube_only = true}},
           {"needs stepN above 1",
            {.config = outer_product(CFG_NORM, IterateOrder::ORDER_M), .is_cube_only = true}},
           {"singleCoreK within baseK",
            {.config = outer_product(CFG_MDL, IterateOrder::ORDER_N), .is_cube_only = true}},
           {"all of K in one step", {.config = CFG_MDL, .is_cube_only = true}, three_by_three},
           {"NBuffer33MatmulPolicy works only under MDL", {}, three_by_three},
           {"doSpecialMDL needs",
            {.config = CFG_MDL},
            [](mm::Description& spec) { spec.constants.cfg.doSpecialMDL = true; }},
           {"ISTRANS",
            {.input = DType::Int8, .output = DType::Int32, .transposes_b = true},
            [](mm::Description& spec) { spec.b.may_transpose = false; }}}) {
    INFO(mistake.says);
    MatmulBench bench(mistake.problem);
    mistake.set_up(bench.description);
    const api::GlobalView c = bench.output();
    bench.run([&](const mm::Handle& object) { mm::iterate_all(object, {&c}, false, false); });
    CHECK_THAT(bench.findings(), contains(mistake.says));
    CHECK(bench.wrong_in(c, bench.whole(), bench.whole()) == 0);
  }
}

}  // namespace
}  // namespace aicsim::test::going_on
