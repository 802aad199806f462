// The programs in kernels/unaligned check their own results bit for bit, and say so in their exit status.
#include <algorithm>

#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

const Words kProducts{"a2", "a3", "950pr", "310p"};

std::string program(const std::string& name) { return repository_file("kernels/unaligned/" + name + ".asc"); }

struct Shape {
  int rows = 0;
  int cols = 0;
  int blocks = 8;
  int buffers = 2;
};

Outcome run(const Workspace& workspace, const std::string& name, const Shape& shape,
            const std::string& product = "a2") {
  return workspace.run({program(name), "-p", product, "--", fmt::format("ROWS={}", shape.rows),
                        fmt::format("COLS={}", shape.cols), fmt::format("BLOCKS={}", shape.blocks),
                        fmt::format("BUFFERS={}", shape.buffers)});
}

void check_exact(const std::string& name, const std::vector<Shape>& shapes,
                 const Words& products = kProducts) {
  const Workspace workspace;
  for (const std::string& product : products) {
    for (const Shape& shape : shapes) {
      const Outcome outcome = run(workspace, name, shape, product);
      INFO(product << ", " << shape.rows << "x" << shape.cols << "\n" << outcome.errors);
      const int results = name == "reduce_min" ? shape.rows : shape.rows * shape.cols;
      CHECK(outcome.status == 0);
      CHECK(outcome.output == fmt::format("all {} results are exact\n", results));
      CHECK(outcome.report.findings.empty());
    }
  }
}

// After its own shape, each gets: an uneven split with a short last tile, more blocks than rows, rows that
// need no padding, and rows so wide that a tile holds few.
TEST_CASE("a GatherMask tail stores exactly") {
  check_exact("abs_gather_mask",
              {{128, 18}, {211, 47, 3, 1}, {5, 17}, {40, 16}, {11, 4099, 2}, {3, 16383, 1}});
}

TEST_CASE("Duplicate and atomic add store exactly") {
  check_exact("abs_duplicate",
              {{64, 11, 4}, {211, 47, 3, 1}, {5, 1}, {40, 16}, {11, 4099, 2}, {3, 16383, 1}});
}

TEST_CASE("UnPad stores exactly") {
  check_exact("abs_unpad", {{2048, 14}, {208, 47, 3, 1}, {16, 1}, {41, 16}, {48, 1023, 2}, {6, 8184, 1}});
}

TEST_CASE("Pad and atomic add store exactly") {
  check_exact("abs_pad", {{2048, 7}, {211, 47, 3, 1}, {5, 1}, {40, 16}, {11, 4099, 2}, {3, 16383, 1}});
}

TEST_CASE("a masked ReduceMin ignores the padding") {
  check_exact("reduce_min", {{16, 4, 4}, {211, 47, 3, 1}, {5, 1}, {40, 128}, {11, 129, 2}, {3, 16383, 1}});
}

TEST_CASE("DataCopyPad stores exactly, even with more blocks than cores") {
  check_exact("abs_data_copy_pad",
              {{128, 18}, {211, 47, 3, 1}, {5, 1}, {40, 16}, {3, 16383, 1}, {500, 7, 100}},
              {"a2", "a3", "950pr"});
}

TEST_CASE("unaligned register loads and stores take rows that have no padding") {
  check_exact("registers_abs", {{128, 18}, {211, 47, 3, 1}, {5, 1}, {40, 128}, {11, 4099, 2}}, {"950pr"});
}

TEST_CASE("the strategies are ranked side by side, and those that cannot serve say why") {
  const Workspace workspace;
  const Comparison comparison = workspace.compare({program("abs_data_copy_pad"), program("abs_gather_mask"),
                                                   program("abs_unpad"), "-p", "a2,310p", "--", "COLS=11"});
  INFO(comparison.output << comparison.errors);
  CHECK(comparison.status == 0);
  REQUIRE(comparison.points.size() == 6);
  for (const BatchPoint& point : comparison.points) {
    const bool lacks_call = point.product == "310p" && point.target == program("abs_data_copy_pad");
    const bool too_narrow = point.target == program("abs_gather_mask");
    CHECK(point.report.status() == (lacks_call || too_narrow ? Status::Fault : Status::Ok));
    if (!lacks_call) continue;
    const Finding& finding = point.report.findings.at(0);
    CHECK(finding.kind == FindingKind::NotOnProduct);
    CHECK(finding.sites.at(0).where.line ==
          line_of(read_file(repository_file("kernels/unaligned/tiles.h")), "DataCopyPad(rows"));
  }
  CHECK_THAT(comparison.output, contains("not_on_product: ") && contains("rows of at least 16 elements"));
}

TEST_CASE("each way of storing is exact with the way of loading that is not its default") {
  const Workspace workspace;
  for (const std::string name :
       {"abs_data_copy_pad", "abs_duplicate", "abs_gather_mask", "abs_pad", "abs_unpad", "reduce_min"}) {
    const bool by_rows = name == "abs_data_copy_pad";
    const Outcome outcome = workspace.run({program(name), by_rows ? "-DLOAD=DataCopy" : "-DLOAD=DataCopyPad",
                                           "--", "ROWS=208", "COLS=47", "BLOCKS=3"});
    INFO(name << outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(outcome.report.findings.empty());
    // Either way a row of 94 bytes has 2 bytes of padding. DataCopy's is unseen in each block's last row.
    CHECK(outcome.report.launches.at(0).copies.value().padding >= Bytes{2} * (208 - 3));
  }
}

TEST_CASE("a define sets the shape") {
  const Outcome outcome =
      Workspace().run({program("abs_data_copy_pad"), "-DROWS=9", "-DCOLS=5", "-DBLOCKS=2"});
  CHECK(outcome.output == "all 45 results are exact\n");
  CHECK(outcome.report.launches.at(0).blocks == 2);
}

TEST_CASE("a shape that a strategy cannot serve is refused before any launch") {
  const struct {
    std::string name;
    Shape shape;
    std::string reason;
  } cases[] = {{"abs_unpad", {7, 18}, "ROWS x COLS to be a multiple of 16"},
               {"abs_unpad", {16, 1025}, "16 rows in a tile"},
               {"abs_pad", {64, 7, 49}, "a core for each block, and there are 48"},
               {"abs_pad", {1, 16385}, "COLS must be from 1 to 16384"},
               {"abs_pad", {0, 7}, "ROWS must be from 1"},
               {"abs_pad", {8, 7, 8, 3}, "BUFFERS must be from 1 to 2"}};
  for (const auto& each : cases) {
    const Outcome outcome = run(Workspace(), each.name, each.shape);
    CHECK(outcome.status == 1);
    CHECK(outcome.report.launches.empty());
    CHECK_THAT(outcome.errors, contains(each.reason));
  }
}

TEST_CASE("aicsim stalls names the GatherMask kernel's barrier and what it costs") {
  const Workspace workspace;
  const std::string source = program("abs_gather_mask");
  const Outcome outcome = workspace.run({source, "--trace", "trace.json", "--", "ROWS=128"});
  const SourceLine barrier{source, line_of(read_file(source), "PipeBarrier<PIPE_MTE3>")};
  const std::vector<StallTotal> stalls = outcome.report.launches.at(0).stalls;
  const auto stall = std::ranges::find_if(stalls, [&](const StallTotal& each) {
    return each.waiter.where == barrier && each.cause == StallCause::PipeBarrier;
  });
  REQUIRE(stall != stalls.end());
  CHECK(stall->waiter.pipe == Pipe::Mte3);
  CHECK(stall->count == 8);  // one tile in each block

  const std::string text = workspace.aicsim({"stalls", "report.json"}).output;
  const size_t named_at = text.find(to_string(barrier) + " ");
  REQUIRE(named_at != std::string::npos);
  const size_t row_at = text.rfind('\n', named_at);
  CHECK(std::stoll(text.substr(row_at)) == stall->cycles.count);
  CHECK_THAT(text.substr(named_at), contains("| PipeBarrier<PIPE_MTE3>();"));
  CHECK(workspace.aicsim({"stalls", "trace.json"}).output == text);
}

TEST_CASE("double buffering is faster because the same work overlaps") {
  const auto launch_with = [](int buffers) {
    return run(Workspace(), "abs_data_copy_pad", {512, 500, 1, buffers}).report.launches.at(0);
  };
  const LaunchSummary single = launch_with(1);
  const LaunchSummary twin = launch_with(2);
  Cycles work;
  for (size_t i = 0; i < twin.cores.at(0).pipes.size(); ++i) {
    const PipeUsage& usage = twin.cores[0].pipes[i];
    if (usage.pipe == Pipe::Scalar) continue;
    CHECK(usage.busy.count >= single.cores.at(0).pipes.at(i).busy.count);
    work += usage.busy;
  }
  CHECK(twin.cycles.count < single.cycles.count);
  CHECK(twin.cycles.count < work.count);
}

TEST_CASE("the traces in traces/ are what tools/refresh-traces writes") {
  const Workspace workspace;
  const CommandResult refresh =
      workspace.shell("AICSIM=aicsim '" + repository_file("tools/refresh-traces") + "' .");
  INFO(refresh.errors);
  REQUIRE(refresh.status == 0);
  int traces = 0;
  for (const auto& entry : std::filesystem::directory_iterator(repository_file("traces"))) {
    if (entry.path().extension() != ".json") continue;
    INFO(entry.path());
    const bool is_current = read_file(entry.path()) == workspace.read(entry.path().filename());
    CHECK(is_current);
    ++traces;
  }
  CHECK(traces == 4);
}

}  // namespace
}  // namespace aicsim::test
