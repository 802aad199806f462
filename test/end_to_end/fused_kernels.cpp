// The fused kernels in kernels/ check their own results against doubles. Auto-sync is off, as in most
// production builds, so each must also order all its own accesses.
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

void check_fused_kernel(const std::string& name, Words words, int rows) {
  words.insert(words.end(),
               {repository_file(fmt::format("kernels/{0}/{0}.asc", name)), "--cce-auto-sync=off"});
  const Outcome outcome = Workspace().run(words);
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.output == fmt::format("all {} rows are right\n", rows));
  CHECK(outcome.report.findings.empty());
}

TEST_CASE("flash attention is right and raises nothing, with tails of queries and keys") {
  // A tile of one query leaves a vector core with no rows, and each AI Core has several tasks.
  check_fused_kernel("flash_attention",
                     {"-DHEADS=3", "-DQUERIES=257", "-DKEYS=300", "-DHEAD_DIM=80", "-DBLOCKS=2",
                      GENERATE("-DCAUSAL=0", "-DCAUSAL=1")},
                     3 * 257);
}

TEST_CASE(
    "add, RMSNorm and quantisation are right and raise nothing, with ragged rows and a short last tile") {
  check_fused_kernel("add_rms_norm_quant", {"-DROWS=61", "-DCOLS=1001", "-DBLOCKS=3"}, 61);
}

}  // namespace
}  // namespace aicsim::test
