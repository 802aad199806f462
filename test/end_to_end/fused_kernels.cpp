// The fused kernels in kernels/ check their own results against doubles. Auto-sync is off, as in most
// production builds, so each must also order all its own accesses.
#include "io/files.h"
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

Outcome check_fused_kernel(const std::string& name, Words words, int rows) {
  words.insert(words.end(),
               {repository_file(fmt::format("kernels/{0}/{0}.asc", name)), "--cce-auto-sync=off"});
  Outcome outcome = Workspace().run(words);
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.output == fmt::format("all {} rows are right\n", rows));
  CHECK(outcome.report.findings.empty());
  return outcome;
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

TEST_CASE("softmax in registers is right and raises nothing, and its report says what bounds each line") {
  const Outcome outcome =
      check_fused_kernel("softmax", {"-p", "950pr", "-DROWS=13", "-DCOLS=4001", "-DBLOCKS=1"}, 13);
  const LaunchSummary& launch = outcome.report.launches.at(0);
  Cycles all;
  for (const FunctionLine& line : launch.function_lines) all += line.cycles.total();
  // Besides its 4 functions, the vector pipe runs only the queues' flags, which take a cycle each.
  const std::vector<PipeUsage>& pipes = launch.cores.at(0).pipes;
  const Cycles flags = std::ranges::find(pipes, Pipe::Vector, &PipeUsage::pipe)->busy - all;
  CHECK((flags >= Cycles{0} && flags <= Cycles{4 * 4 + 4}));

  // Each Max waits for that of the pass before.
  const int maximum = line_of(read_file(repository_file("kernels/softmax/softmax.asc")), "Reg::Max(");
  const auto line = std::ranges::find(launch.function_lines, maximum,
                                      [](const FunctionLine& each) { return each.where.line; });
  REQUIRE(line != launch.function_lines.end());
  CHECK(line->cycles.largest() == FunctionBound::Dependence);
  CHECK_THAT(outcome.errors, contains("What bounds the vector functions") && contains("Reg::Max("));
}

}  // namespace
}  // namespace aicsim::test
