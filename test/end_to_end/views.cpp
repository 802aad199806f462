#include <map>
#include <sstream>

#include "io/json_input.h"
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

using CsvRow = std::map<std::string, std::string>;

// Of a table with no quoted cell.
std::vector<CsvRow> csv_rows(const std::string& text) {
  std::istringstream lines(text);
  std::string headings;
  std::getline(lines, headings);
  std::vector<CsvRow> rows;
  for (std::string line; std::getline(lines, line);) {
    REQUIRE(std::ranges::count(line, ',') == std::ranges::count(headings, ','));
    std::istringstream names(headings);
    std::istringstream cells(line);
    CsvRow& row = rows.emplace_back();
    for (std::string name; std::getline(names, name, ',');) std::getline(cells, row[name], ',');
  }
  return rows;
}

double active_microseconds(const Report& report, size_t core, Pipe pipe) {
  const std::vector<PipeUsage> pipes = report.launches.at(0).cores.at(core).pipes;
  return static_cast<double>(std::ranges::find(pipes, pipe, &PipeUsage::pipe)->active.count) /
         report.product->clock_mhz;
}

bool is_near(const std::string& cell, double expected) { return std::abs(std::stod(cell) - expected) < 1e-6; }

// `script` gives the command a terminal, and copies what appears there.
std::string on_terminal(const Workspace& workspace, const std::string& command) {
  return workspace.shell(fmt::format("TERM=xterm NO_COLOR= script --quiet --command '{}' /dev/null", command))
      .output;
}

TEST_CASE("a profile has the report's times and the kernel's bytes") {
  const Workspace workspace;
  const Outcome outcome =
      workspace.run({repository_file("kernels/unaligned/abs_data_copy_pad.asc"), "--profile", "out/profile",
                     "--", "ROWS=512", "COLS=18", "BLOCKS=2"});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  const std::vector<CsvRow> pipes = csv_rows(workspace.read("out/profile/PipeUtilization.csv"));
  REQUIRE(pipes.size() == 2);
  for (size_t core = 0; core < pipes.size(); ++core) {
    CHECK(pipes[core].at("block_id") == std::to_string(core));
    CHECK(pipes[core].at("aic_cube_ratio") == "NA");
    const double whole = std::stod(pipes[core].at("aiv_total_cycles")) / outcome.report.product->clock_mhz;
    for (const auto& [name, pipe] :
         {std::pair{"vec", Pipe::Vector}, {"mte2", Pipe::Mte2}, {"scalar", Pipe::Scalar}}) {
      const double active = active_microseconds(outcome.report, core, pipe);
      CHECK(is_near(pipes[core].at(fmt::format("aiv_{}_time(us)", name)), active));
      CHECK(is_near(pipes[core].at(fmt::format("aiv_{}_ratio", name)), active / whole));
    }
  }
  for (const CsvRow& row : csv_rows(workspace.read("out/profile/Memory.csv"))) {
    for (const char* name : {"GM_to_UB_datas(KB)", "UB_to_GM_datas(KB)", "read_main_memory_datas(KB)"}) {
      CHECK(is_near(row.at(name), 256 * 18 * 2 / 1024.0));
    }
  }
}

TEST_CASE("a mix kernel's profile has a row for each core of a block, with ratios of the task's time") {
  const Workspace workspace;
  const Outcome outcome = workspace.run({repository_file("kernels/matmul/fused_sync.asc"), "--profile", "."});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  const LaunchSummary& launch = outcome.report.launches.at(0);
  const CsvRow basic = csv_rows(workspace.read("OpBasicInfo.csv")).at(0);
  CHECK(basic.at("Op Type") == "mix");
  CHECK(basic.at("Mix Block Dim") == std::to_string(2 * launch.blocks));
  const std::vector<CsvRow> pipes = csv_rows(workspace.read("PipeUtilization.csv"));
  CHECK(pipes.at(0).at("sub_block_id") + pipes.at(1).at("sub_block_id") + pipes.at(2).at("sub_block_id") ==
        "cube0vector0vector1");
  CHECK(is_near(pipes[0].at("aic_cube_ratio"),
                active_microseconds(outcome.report, 0, Pipe::Cube) / launch.task_us));
  CHECK(pipes[0].at("aiv_time(us)") == "NA");
}

TEST_CASE("the timeline has colour only on a terminal") {
  const Workspace workspace;
  const std::string command = "aicsim stalls --timeline --core 0 --pipe mte3 trace.json";
  std::filesystem::copy(repository_file("traces/gather_mask_barrier.json"), workspace / "trace.json");
  CHECK_THAT(workspace.shell(command).output,
             contains("b pipe_barrier") && !contains("\x1b") && !contains("MTE2    |"));
  CHECK_THAT(on_terminal(workspace, command), contains("b\x1b[0m pipe_barrier"));
  CHECK_THAT(on_terminal(workspace, "NO_COLOR=1 " + command),
             contains("b pipe_barrier") && !contains("\x1b"));
}

TEST_CASE("a long run shows its progress only on a terminal") {
  Workspace workspace;
  workspace.write("slow.asc", R"(#include "kernel_operator.h"
#include <unistd.h>
__global__ __vector__ void late() { AscendC::PipeBarrier<PIPE_ALL>(); }
int main(int argc, char**) {
  if (argc > 1) usleep(2100000);
  late<<<3, nullptr, nullptr>>>();
})");
  CHECK_THAT(on_terminal(workspace, "aicsim run slow.asc -- sleep"),
             contains("launch 0, late: cycle ") && contains("0 of 3 blocks"));
  CHECK_THAT(on_terminal(workspace, "aicsim run slow.asc"),
             contains("status: ok") && !contains("of 3 blocks"));
  CHECK_THAT(workspace.aicsim({"run", "slow.asc", "--", "sleep"}).errors,
             contains("status: ok") && !contains("\x1b"));
}

}  // namespace
}  // namespace aicsim::test
