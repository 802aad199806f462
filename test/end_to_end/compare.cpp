#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

// Its exit status is ten times the number in input/x, plus N. It also overwrites output/y.
constexpr std::string_view kComparedProgram = R"(#include <cstdio>
#include <cstdlib>
int main() {
  int x = 0;
  std::fscanf(std::fopen("./input/x", "r"), "%d", &x);
  std::fputs("new", std::fopen("./output/y", "w"));
  std::puts("chatter");
  if (x == 9) std::abort();
  return 10 * x + N;
}
)";

struct DataWorkspace : Workspace {
  DataWorkspace() {
    write("p.cpp", kComparedProgram);
    write("input/x", "0");
    write("output/y", "old");
  }
};

TEST_CASE("compare gives every point in a fixed order, whatever the number of jobs") {
  const DataWorkspace workspace;
  Words words{"p.cpp", "-p", "a3,a2", "--vary", "N=0,1", "--vary", "set.clock_mhz=500,600", "--jobs", "4"};
  const Comparison comparison = workspace.compare(words);
  INFO(comparison.errors << comparison.output);
  CHECK(comparison.status == 0);
  std::string seen;
  for (const BatchPoint& point : comparison.points) {
    seen += fmt::format("{}/{}/{} ", point.report.product.value().name, point.report.program_exit.value(),
                        point.report.product->clock_mhz);
  }
  CHECK(seen == "a3/0/500 a3/0/600 a3/1/500 a3/1/600 a2/0/500 a2/0/600 a2/1/500 a2/1/600 ");
  CHECK(comparison.points.at(2).values == PointValues{{"N", "1"}, {"set.clock_mhz", "500"}});
  CHECK_THAT(comparison.output + comparison.errors, !contains("chatter"));
  CHECK(workspace.read("output/y") == "old");

  words.back() = "1";
  words.insert(words.end(), {"--strict", "--log-level", "info"});
  const Comparison serial = workspace.compare(words);
  CHECK(serial.status == 1);
  CHECK(serial.points == comparison.points);
  CHECK(serial.output == comparison.output);
  CHECK_THAT(serial.errors, contains("chatter"));
}

TEST_CASE("each point is set up in its own folder, and one that fails does not fail the rest") {
  DataWorkspace workspace;
  workspace.write("points", R"({"N": 1, "X": 2}
    {"N": 1, "X": 9}
    {"N": "undeclared", "X": 0}
    {"N": 1, "X": "bad"}
    {"N": 0, "X": 0, "set.clock_mhz": 500})");
  const std::string setup = "[ $X != bad ] || { echo no data; exit 7; }; echo $X$set_clock_mhz > input/x";
  const Comparison comparison = workspace.compare({"p.cpp", "--points", "points", "--setup", setup});
  INFO(comparison.errors << comparison.output);
  CHECK(comparison.status == 0);
  const std::vector<BatchPoint>& points = comparison.points;
  CHECK(points.at(0).report.program_exit == 21);
  CHECK(points.at(1).report.findings.at(0).kind == FindingKind::Crash);
  CHECK(points.at(2).report.status() == Status::BadInput);
  CHECK(points.at(3).report.findings.at(0).message == "--setup ended with exit status 7:\nno data");
  CHECK(points.at(4).report.program_exit == 5000);
  CHECK(workspace.read("input/x") == "0");
}

TEST_CASE("a launch file's data is made by --setup and saved in private") {
  Workspace workspace;
  workspace.write("k/k.asc", "#include \"kernel_operator.h\"\n__global__ __aicore__ void k(GM_ADDR x) {}");
  workspace.write("k/k.json", R"({"source": "k.asc", "kernel": "k", "blocks": 1, "product": "a3", "args":
    [{"name": "x", "dtype": "uint8", "shape": [4], "file": "x.bin", "save": "y.npy"}]})");
  const Comparison comparison =
      workspace.compare({workspace / "k/k.json", "--setup", "printf abcd > k/x.bin"});
  INFO(comparison.errors << comparison.output);
  CHECK(comparison.points.at(0).report.status() == Status::Ok);
  CHECK(comparison.points.at(0).product == "a3");
  CHECK_FALSE(std::filesystem::exists(workspace / "k/y.npy"));
}

TEST_CASE("a saved report is one point, beside the runs on its SoC") {
  const DataWorkspace workspace;
  const Report saved = workspace.run({"p.cpp", "-DN=0"}).report;
  std::filesystem::rename(workspace / "report.json", workspace / "saved");
  const Comparison comparison =
      workspace.compare({"saved", "p.cpp", "-DN=0", "-p", "a3," + saved.product->soc});
  REQUIRE(comparison.points.size() == 3);
  CHECK(comparison.points[0].report == saved);
  CHECK(comparison.points[0].product == comparison.points[2].product);
}

TEST_CASE("a comparison that is stopped removes its folders") {
  const DataWorkspace workspace;
  const Scratch temporary;
  const CommandResult result = workspace.shell(fmt::format(R"sh(
    export TMPDIR='{}' STARTED="$PWD/started"
    aicsim compare p.cpp --setup 'touch "$STARTED"; sleep 1000' &
    while [ ! -f started ]; do kill -0 $! || exit 2; sleep 0.05; done
    kill $!
    for try in $(seq 200); do rmdir "$TMPDIR" && exit 0; sleep 0.05; done
    exit 1)sh",
                                                           temporary.path().string()));
  INFO(result.errors);
  CHECK(result.status == 0);
}

}  // namespace
}  // namespace aicsim::test
