#include "product/catalog.h"

#include <nlohmann/json.hpp>

#include "io/json_input.h"
#include "support/faults.h"
#include "support/scratch.h"

namespace aicsim {
namespace {

using test::contains;
using test::fault_of;

TEST_CASE("every shipped SoC loads under its family, and every figure has a source") {
  for (const ProductFamily& family : product_families()) {
    CHECK(load_product(family.name).soc == family.socs.front());
    for (const std::string& soc : family.socs) {
      const Product product = load_product(soc);
      CHECK(product.name + " " + product.soc == family.name + " " + soc);
      CHECK(std::ranges::none_of(product.origins,
                                 [](const FigureOrigin& origin) { return origin.source.empty(); }));
    }
  }
}

TEST_CASE("a SKU extends its family, and names take any letter case") {
  const Product b3 = load_product("ascend910b3");
  CHECK(b3.soc == "Ascend910B3");
  CHECK(b3.cores.vector_cores() == 40);
  CHECK(b3.clock_mhz == 1800);
  CHECK(b3.memory.size[Space::Ub] == Bytes{192 * 1024});
  CHECK(load_product("A3").architecture.npu_arch == 2201);
  CHECK(load_product("dav-3510").name == "950pr");
  CHECK_FALSE(load_product("310P").cores.separated());
}

TEST_CASE("a product has, and shows, only its own parts") {
  struct Parts {
    const char* product;
    bool cube;
    bool fixpipe;
  };
  for (const Parts& parts : {Parts{"950dt", true, true},
                             {"310b", true, true},
                             {"kirin9030", true, true},
                             {"910a", true, false},
                             {"310p", true, false},
                             {"310p-vector", false, false}}) {
    INFO(parts.product);
    const Product product = load_product(parts.product);
    const auto shows = [&](std::string_view key) {
      return std::ranges::count(product.origins, key, &FigureOrigin::key) > 0;
    };
    CHECK(std::vector{product.cores.have(Pipe::Mte1), shows("queue_depth.cube"), shows("memory.l1_bytes")} ==
          std::vector(3, parts.cube));
    CHECK(std::vector{product.cores.have(Pipe::Fixpipe), shows("queue_depth.fixpipe"),
                      shows("memory.bias_table_bytes")} == std::vector(3, parts.fixpipe));
    CHECK_THAT(product.timing_note, contains("is public"));
  }
  CHECK(load_product("a2").timing_note.empty());
}

TEST_CASE("an override replaces a figure or an API's types") {
  const Product product = load_product("a2", {"clock_mhz=1000", "vector.interlocked=true", "api.Abs=half"});
  CHECK(product.microseconds(Cycles{2500}) == 2.5);
  CHECK(product.vector.interlocked);
  CHECK(product.apis.has("Abs", {DType::Half}));
  CHECK_FALSE(product.apis.has("Abs", {DType::Float}));
  CHECK_FALSE(load_product("a2", {"api.Abs="}).apis.has("Abs"));
}

TEST_CASE("a feature follows its row of the support tables, and an override of that row") {
  CHECK(load_product("a2").features.sum_accumulates);
  CHECK_FALSE(load_product("950pr").features.sum_accumulates);
  CHECK_FALSE(load_product("a2", {"api.ReduceSum.accumulates="}).features.sum_accumulates);
  CHECK(load_product("a2", {"api.Brcb.uses reserved UB=*"}).features.reserved_ub_calls.contains("Brcb"));
  CHECK_FALSE(load_product("a2").features.reserved_ub_calls.contains("Brcb"));
}

TEST_CASE("a file takes the figures that it leaves out from defaults_from, as assumed") {
  test::Scratch scratch;
  const Product product =
      load_product(scratch
                       .write("p.json", R"({"soc": "x", "apis": "310b", "defaults_from": "Ascend910B3",
                                  "figures": {"cores.ai_cores": 2}})")
                       .string());
  CHECK(product.cores.ai_cores == 2);
  CHECK(product.clock_mhz == load_product("Ascend910B3").clock_mhz);
  const FigureOrigin& clock = *std::ranges::find(product.origins, "clock_mhz", &FigureOrigin::key);
  CHECK(clock.basis + ", " + clock.source == "assumed, as on Ascend910B3");
}

TEST_CASE("a figure may be as on another product, and follows that product's file") {
  test::Scratch scratch;
  scratch.write("base.json", R"({"extends": "a2", "figures": {"clock_mhz": 1234}})");
  const Product product = load_product(
      scratch.write("p.json", R"({"extends": "950pr", "figures": {"clock_mhz": {"as_on": "base.json"}}})")
          .string());
  const FigureOrigin& clock = *std::ranges::find(product.origins, "clock_mhz", &FigureOrigin::key);
  CHECK(std::vector{clock.value, clock.basis, clock.source} ==
        std::vector<std::string>{"1234", "assumed", "as on base.json"});
}

TEST_CASE(
    "a file that extends nothing takes the timing that it lacks from the nearest product, and says so") {
  test::Scratch scratch;
  Json copy = JsonNode::read(resource_folder() / "configs/a2.json").raw();
  copy["soc"] = "Ascend950PR_9589";
  copy["figures"].erase("vector.latency_cycles");
  const Product product = load_product(scratch.write("copy.json", copy.dump()).string());
  CHECK(product.vector.latency == load_product("950pr").vector.latency);
  CHECK(product.timing_note == "figures that the file lacks are as on 950pr: vector.latency_cycles");
}

TEST_CASE("a figure says whether it is hardware, the vendor's software or a correction") {
  const Product product = load_product("a2");
  const auto kind_of = [&](std::string_view key) {
    return std::ranges::find(product.origins, key, &FigureOrigin::key)->kind;
  };
  CHECK(kind_of("clock_mhz") == FigureKind::Hardware);
  CHECK(kind_of("matmul.mdl_step_cycles") == FigureKind::Software);
  CHECK(kind_of("cube.shared_l1_read_slowdown") == FigureKind::Correction);
}

TEST_CASE("a user's file extends a SoC or another file") {
  test::Scratch scratch;
  scratch.write("base.json", R"({"extends": "Ascend910B3", "figures": {"clock_mhz": 1234}})");
  const Product product = load_product(
      scratch.write("mine.json", R"({"format": 1, "extends": "base.json", "figures": {"cores.ai_cores": 2}})")
          .string());
  CHECK(product.name == "mine");
  CHECK(product.soc == "Ascend910B3");
  CHECK(product.clock_mhz == 1234);
  CHECK(product.cores.vector_cores() == 4);
}

TEST_CASE("a product whose figures were changed is estimated, and lists them") {
  using Overrides = std::map<std::string, std::string>;
  test::Scratch scratch;
  const std::string slow =
      scratch.write("slow.json", R"({"extends": "a2", "figures": {"vector.latency_cycles": 999}})");
  const std::string renamed = scratch.write("renamed.json", R"({"extends": "Ascend910B4", "name": "ours"})");
  const std::string vouched =
      scratch.write("vouched.json", R"({"extends": "slow.json", "timing": "calibrated"})");
  CHECK_FALSE(load_product(slow).calibrated);
  CHECK_FALSE(load_product(vouched).calibrated);
  CHECK_FALSE(load_product("a2", {"clock_mhz=7"}).calibrated);
  CHECK(overridden_figures(vouched, {"clock_mhz=7"}) ==
        Overrides{{"clock_mhz", "7"}, {"vector.latency_cycles", "999"}});

  CHECK(load_product(renamed).calibrated);
  CHECK(load_product("a2", {fmt::format("clock_mhz={}", load_product("a2").clock_mhz)}).calibrated);
  CHECK(overridden_figures(renamed).empty());
  CHECK(overridden_figures("a3").empty());  // though its file extends a2's
}

TEST_CASE("a copy of a shipped product file is calibrated until a figure in it is edited") {
  test::Scratch scratch;
  Json copy = JsonNode::read(resource_folder() / "configs/a2.json").raw();
  CHECK(load_product(scratch.write("copy.json", copy.dump()).string()).calibrated);
  copy["figures"]["vector.latency_cycles"]["value"] = 999;
  for (const char* soc : {"Ascend910B1", "OurChip"}) {
    copy["soc"] = soc;
    const std::string edited = scratch.write("edited.json", copy.dump());
    CHECK_FALSE(load_product(edited).calibrated);
    CHECK(overridden_figures(edited).at("vector.latency_cycles") == "999");
    CHECK_FALSE(overridden_figures(edited).contains("vector.least_cycles"));
  }
}

TEST_CASE("a bad product file is refused with the file, the key and the cause") {
  test::Scratch scratch;
  const std::pair<std::string, std::string> cases[] = {
      {R"({"extends": "a2", "figures": {"clock_mzh": 1}})",
       "'clock_mzh'; the nearest valid one is 'clock_mhz'"},
      {R"({"extends": "a2", "figurs": {}})", "'figurs'; the nearest valid one is 'figures'"},
      {R"({"extends": "a2", "clock_mzh": 1})", "'clock_mzh'; the nearest valid one is 'figures.clock_mhz'"},
      {R"({"extends": "a2", "figures": {"api.Abz": ""}})", "the nearest valid one is 'api.Abs'"},
      {R"({"extends": "a2", "figures": {"clock_mhz": 0}})", "figures.clock_mhz: expected a number from 1"},
      {R"({"extends": "a2", "figures": {"cores.ai_cores": "many"}})", "expected a whole number"},
      {R"({"extends": "950rp"})", "extends: unknown product '950rp'"},
      {R"({"extends": "p.json"})", "in a circle"},
      {R"({"extends": "a2", "figures": {"clock_mhz": {"as_on": "p.json"}}})", "in a circle"},
      {R"({"extends": "a2", "apis": "a9"})", "the API tables have no column 'a9'"},
      {R"({"defaults_from": "p.json"})", "in a circle"},
      {R"({"soc": "x", "apis": "a2", "figures": {}})", "the key 'clock_mhz' is missing"},
      {"[]", "expected an object"}};
  for (const auto& each : cases) {
    const Finding finding = fault_of([&] { load_product(scratch.write("p.json", each.first).string()); });
    CHECK(finding.kind == FindingKind::BadInput);
    CHECK_THAT(finding.message, contains("p.json: ") && contains(each.second));
  }
}

TEST_CASE("a bad product name or override is refused") {
  CHECK_THAT(fault_of([] { load_product("Ascend910B44"); }).message,
             contains("nearest valid one is 'Ascend910B4'"));
  CHECK_THAT(fault_of([] { load_product("none.json"); }).message, contains("none.json: cannot read"));
  CHECK_THAT(fault_of([] { load_product("a2", {"clock_mhz"}); }).message, contains("expected KEY=VALUE"));
  CHECK_THAT(fault_of([] { load_product("a2", {"clock=1"}); }).message,
             contains("--set clock=1: unknown key"));
}

}  // namespace
}  // namespace aicsim
