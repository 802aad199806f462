// The programs in kernels/matmul that use Matmul check their own results, and say so in their exit status.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

std::string matmul_program(const std::string& name) {
  return repository_file("kernels/matmul/" + name + ".asc");
}

TEST_CASE("the Matmul programs are exact for a ragged shape") {
  const Workspace workspace;
  const std::vector<std::pair<std::string, std::string>> runs{
      {"to_gm", "310p"}, {"split_k", "a2"}, {"fused_sync", "a2"}, {"fused_async", "950pr"}};
  for (const auto& [name, product] : runs) {
    const Outcome outcome = workspace.run(
        {matmul_program(name), "-p", product, "-DROWS=141", "-DCOLS=200", "-DDEPTH=1001", "-DBLOCKS=3"});
    INFO(name << "\n" << outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(outcome.output == "all 28200 results are exact\n");
    CHECK(outcome.report.findings.empty());
    CHECK(outcome.report.launches.at(0).blocks > 1);
  }
}

// For how many cycles of a trace an instruction named `first` and one named `second` are both at work.
int64_t cycles_together(const std::string& trace, const std::string& first, const std::string& second) {
  std::map<std::string, std::vector<std::pair<int64_t, int64_t>>> spans;
  const nlohmann::json events = nlohmann::json::parse(trace).at("traceEvents");
  for (const nlohmann::json& event : events) {
    if (event.at("ph") != "X") continue;
    const int64_t start = event.at("args").at("start");
    spans[event.at("name")].emplace_back(start, start + event.at("args").at("cycles").get<int64_t>());
  }
  int64_t cycles = 0;
  for (const auto& [start, end] : spans.at(first)) {
    for (const auto& [from, to] : spans.at(second))
      cycles += std::max<int64_t>(0, std::min(end, to) - std::max(start, from));
  }
  return cycles;
}

TEST_CASE("the asynchronous fused kernel wins, with the cube and the vector unit at work together") {
  const Workspace workspace;
  const Comparison comparison =
      workspace.compare({matmul_program("fused_sync"), matmul_program("fused_async"), "-DBLOCKS=1"});
  INFO(comparison.output << comparison.errors);
  REQUIRE(comparison.points.size() == 2);
  for (const BatchPoint& point : comparison.points) CHECK(point.report.status() == Status::Ok);
  CHECK(comparison.points[1].report.launches.at(0).cycles <
        comparison.points[0].report.launches.at(0).cycles);
  CHECK(comparison.output.find("fused_async") < comparison.output.find("fused_sync"));

  REQUIRE(workspace.run({matmul_program("fused_async"), "-DBLOCKS=1", "--trace", "trace.json"}).status == 0);
  const std::string trace = workspace.read("trace.json");
  CHECK(cycles_together(trace, "MMAD", "VLRELU") > 0);
  // What the cube core does for a request belongs to the line that made it.
  const int request = line_of(workspace.read(matmul_program("fused_async")), "Iterate<false>");
  const size_t mmad = trace.find(R"("name":"MMAD")");
  CHECK_THAT(trace.substr(mmad, trace.find('\n', mmad) - mmad),
             contains(fmt::format("fused_async.asc:{}", request)));
}

}  // namespace
}  // namespace aicsim::test
