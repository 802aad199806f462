// The workloads of kernels/calibration are timed without data. Here they compute, at small and ragged sizes.
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

struct SmallWorkload {
  std::string name;
  std::string product;
  std::string defines;
};

Words words_for(const SmallWorkload& workload) {
  Words words{repository_file("kernels/calibration/" + workload.name + ".asc"), "-p", workload.product};
  std::istringstream defines(workload.defines);
  for (std::string define; defines >> define;) words.push_back("-D" + define);
  return words;
}

TEST_CASE("every calibration workload is right, and has no finding") {
  const auto workload = GENERATE(values<SmallWorkload>({
      {"add", "a2",
       "ROWS=7 COLS=1024 BLOCKS=3 TILE=768 X_AT=0,8192 Y_AT=2048,10240 Z_AT=4096,12288 BYPASS_L2"},
      {"add", "950pr", "ROWS=1 COLS=1024 BLOCKS=1 TILE=384 X_AT=0 Y_AT=2048 Z_AT=4096 ON_SCALAR"},
      {"copy", "950pr", "ROWS=24 COLS=151 BLOCKS=3 TILE_ROWS=4 TILE_COLS=64 BANDS=3 IN_STEP"},
      {"copy", "a2", "TO_L1 ROWS=64 COLS=192 BLOCKS=2 TILE_ROWS=16 TILE_COLS=64 PANELS=2 PASSES=2"},
      {"bank", "a2", "CALLS=3 X_AT=0 Y_AT=0x10100 Z_AT=0x10100 X_BLOCK_STRIDE=0 X_REPEAT_STRIDE=1"},
      {"nd2nz", "a2", "ROWS=80 COLS=512 CORES_DOWN=2 CORES_ACROSS=2 TILE_ROWS=32 NZ_PITCH=33"},
      {"gelu", "950pr", "ROWS=12 COLS=256 SHARE_ROWS=6 SHARE_COLS=128 TILE_ROWS=2"},
      {"gelu", "950pr",
       "ROWS=4 COLS=128 SHARE_ROWS=2 SHARE_COLS=128 TILE_ROWS=2 IN_REGISTERS WITH_BELL TWO_LOOPS"},
      {"nd2nz", "950pr",
       "ROWS=80 COLS=256 CORES_DOWN=2 CORES_ACROSS=1 TILE_ROWS=32 NZ_PITCH=33 IN_REGISTERS"},
      {"rms_quant", "950pr", "ROWS=7 COLS=256 BLOCKS=2 IN_REGISTERS SLOTS=2 TILE_ROWS=3 AS_TREE"},
      {"short_softmax", "950pr", "ROWS=4 COLS=128 COUNTS_LANES IN_PAIRS"},
      {"long_divide", "950pr", "SIZE=96"},
      {"half_gelu", "310p", "SIZE=1808 TILE=256 BLOCKS=2"},
      {"rms_quant", "950pr", "ROWS=7 COLS=256 BLOCKS=3 RELOAD_GAIN"},
      {"concat", "a2", "ROWS=5 INPUTS=7 EVEN_BYTES=30 ODD_BYTES=34 SLICES=2 STRIP_BYTES=96"},
      {"expand", "a2", "ROWS=10 COLS=48 BLOCKS=3"},
      {"greater", "a2", "TYPE=half ROWS=3 COLS=700 BLOCKS=2 TILE=512"},
      {"greater", "a2", "TYPE=half ROWS=5 COLS=320 BLOCKS=2 TILE=512 ONE_ROW"},
      {"greater", "a2", "TYPE=float ROWS=5 COLS=256 BLOCKS=2 TILE=512 ONE_COLUMN"},
      {"greater", "a2", "TYPE=half ROWS=5 COLS=256 BLOCKS=2 TILE=512 KEPT_COLUMN"},
      {"dealt_matmul", "a2",
       "TYPE=float ROWS=20 COLS=80 DEPTH=96 BLOCKS=2 TILE_ROWS=16 TILE_COLS=32 SLAB=32 STEP=16"},
      {"dealt_matmul", "a2",
       "TYPE=half ROWS=20 COLS=80 DEPTH=192 BLOCKS=2 TILE_ROWS=32 TILE_COLS=32 SLAB=64 STEP=32 B_BY_ROWS"},
      {"dealt_matmul", "a2",
       "TYPE=half ROWS=20 COLS=80 DEPTH=192 BLOCKS=2 TILE_ROWS=32 TILE_COLS=32 SLAB=64 STEP=32 B_IN_NZ "
       "STAGGERED"},
      {"relu", "a2", "SIZE=1000 BLOCKS=3 TILE=128"},
      {"logical_not", "a2", "SIZE=1000 BLOCKS=3 TILE=128"},
      {"scalar_select", "a2", "BLOCKS=2 TILES=3 TILE=64"},
      {"row_divide", "a2", "SIZE=2000 COLS=32 BLOCKS=2 TILE=512"},
      {"row_softmax", "a2", "ROWS=8 COLS=32 BLOCKS=3"},
      {"gating", "a2", "ROWS=11 HEADS=24 BAND=2 BLOCKS=4"},
      {"gating", "a2", "ROWS=11 HEADS=16 BAND=4 BLOCKS=2 BULK"},
      {"index_add", "a2", "TYPE=half LAYERS=2 ROWS=9 WIDTH=32 INDICES=20 BLOCKS=3"},
      {"basic_matmul", "a2",
       "ROWS=256 COLS=192 DEPTH=192 BLOCKS=2 SHARE_ROWS=128 SHARE_COLS=128 TILE_ROWS=64 TILE_COLS=64 "
       "TILE_DEPTH=32 A_STEP=3 B_STEP=2 ROUNDS=2"},
      {"matmul_gelu", "a2",
       "ROWS=256 COLS=64 DEPTH=192 BLOCKS=2 SHARE_ROWS=128 SHARE_COLS=64 TILE_ROWS=64 TILE_COLS=64 "
       "TILE_DEPTH=32 A_STEP=3 B_STEP=2"},
      {"matmul_gelu", "950pr",
       "ROWS=256 COLS=64 DEPTH=192 BLOCKS=2 SHARE_ROWS=128 SHARE_COLS=64 TILE_ROWS=64 TILE_COLS=64 "
       "TILE_DEPTH=32 A_STEP=3 B_STEP=2 VIA_UB IN_REGISTERS"},
      {"matmul", "a2",
       "ROWS=128 COLS=100 DEPTH=128 BLOCKS=2 SHARE_ROWS=64 SHARE_COLS=51 TILE_ROWS=32 TILE_COLS=32 "
       "TILE_DEPTH=32 A_STEP=1 B_STEP=1 ROUNDS=2 CONFIG=CFG_NORM L1_BUFFERS=1"},
      {"matmul", "950pr",
       "ROWS=128 COLS=96 DEPTH=128 BLOCKS=2 SHARE_ROWS=64 SHARE_COLS=64 TILE_ROWS=32 TILE_COLS=32 "
       "TILE_DEPTH=32 A_STEP=2 B_STEP=1 ROUNDS=2 UNIT_FLAG=1"},
      {"basic_mx_matmul", "950pr",
       "ROWS=96 COLS=128 DEPTH=1536 BLOCKS=2 SHARE_ROWS=48 SHARE_COLS=128 TILE_ROWS=48 TILE_COLS=64 "
       "TILE_DEPTH=128 A_STEP=2 SCALE_STEP=2"},
      {"mx_matmul", "950pr",
       "ROWS=32 COLS=256 DEPTH=768 BLOCKS=2 SHARE_ROWS=32 SHARE_COLS=128 TILE_ROWS=16 TILE_COLS=64 "
       "TILE_DEPTH=64 A_STEP=2 B_STEP=2 SCALE_STEP=2"},
      {"grouped_matmul", "a2",
       "GROUPS=2 GROUP_ROWS=64 COLS=256 DEPTH=128 BLOCKS=3 SHARE_ROWS=64 SHARE_COLS=128 TILE_ROWS=64 "
       "TILE_COLS=64 TILE_DEPTH=64 A_STEP=2 B_STEP=1 STRIP_ROWS=24 VECTORS=2 SLOTS=2"},
  }));
  Words words = words_for(workload);
  words.emplace_back("-DCHECK");

  const Outcome outcome = Workspace().run(words);
  INFO(workload.name << " on " << workload.product << "\n" << outcome.errors);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.output, contains("results are right"));
  CHECK(outcome.report.findings.empty());
}

// Their arrays are large enough to be skipped, and their products to be handed to other threads.
TEST_CASE("the options that save time change nothing that a launch reports") {
  const auto workload = GENERATE(values<SmallWorkload>({
      {"add", "a2", "FILLED ROWS=96 COLS=8192 BLOCKS=48 TILE=512 X_AT=0,4096 Y_AT=1024,5120 Z_AT=2048,6144"},
      {"matmul_gelu", "950pr",
       "FILLED ROWS=1024 COLS=512 DEPTH=1024 BLOCKS=4 SHARE_ROWS=256 SHARE_COLS=512 TILE_ROWS=128 "
       "TILE_COLS=128 "
       "TILE_DEPTH=64 A_STEP=2 B_STEP=2"},
  }));
  const auto launches_with = [&](const Words& options) {
    Words words = words_for(workload);
    words.insert(words.end(), options.begin(), options.end());
    const Workspace workspace;
    const Outcome outcome = workspace.run(words);
    INFO(outcome.errors);
    REQUIRE(outcome.status == 0);
    return nlohmann::json::parse(workspace.read("report.json")).at("launches");
  };
  const nlohmann::json plain = launches_with({"--threads", "1"});
  CAPTURE(workload.name);
  CHECK(plain.at(0).at("instructions") > 1000);
  CHECK(launches_with({"--threads", "3"}) == plain);
  CHECK(launches_with({"--no-check"}) == plain);
  CHECK(launches_with({"--timing-only"}) == plain);
}

}  // namespace
}  // namespace aicsim::test
