#include "io/json_input.h"
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

// After one good launch, it misbehaves in the way that its argument names. A comment marks each way's line.
constexpr std::string_view kProgram = R"(#include "kernel_operator.h"
#include "acl/acl.h"
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <unistd.h>
using namespace AscendC;

volatile int zero = 0;
int* volatile nowhere = nullptr;
int recurse(int depth) { volatile int kept[64]; kept[zero] = depth; return zero ? 0 : recurse(depth + 1) + kept[zero]; } // @recursion
void raise_five() { throw 5; } // @kernel-throw
// Device code may not recurse or throw, and a pointer hides that it does.
int (*volatile hidden_recurse)(int) = recurse;
void (*volatile hidden_throw)() = raise_five;

__global__ __aicore__ void kernel(GM_ADDR x, int how) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  GlobalTensor<float> global;
  global.SetGlobalBuffer((__gm__ float*)x);
  LocalTensor<float> local(TPosition::VECIN, 0, 64);
  for (int i = 0; i < 3; ++i) DataCopy(local[8 * i], global, how == 6 ? 9 : 8); // @rounded
  PipeBarrier<PIPE_ALL>();
  if (how > 10) {  // on every core, with a race and a long queue before it
    for (int i = 0; i < 40; ++i) DataCopy(local, global, 8), PipeBarrier<PIPE_MTE2>();
    if (how < 20) Adds(local, local, 1.0f, 8); // @racing
    how %= 10;
    if (how == 7) __builtin_trap();
    if (how == 8) DataCopy(local[32], global[500000], 8);
    if (how == 9) assert(zero);
  } else if (GetBlockIdx() == 0) {
    return;
  }
  if (how == 1) *nowhere = 1; // @kernel-null
  if (how == 2) zero = hidden_recurse(0);
  if (how == 3) while (zero == 0) {} // @kernel-loop
  if (how == 4) while (zero == 0) DataCopy(local, global, 8), PipeBarrier<PIPE_MTE2>(); // @busy-loop
  if (how == 5) hidden_throw();
}

struct Farewell { ~Farewell() { std::printf("farewell"); } } farewell;

int main(int argc, char** argv) {
  const std::string how = argc > 1 ? argv[1] : "";
  if (how == "idle") return 0;
  void* x = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&x, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(x, 256, 0, 256);
  kernel<<<2, nullptr, nullptr>>>((uint8_t*)x, how.find("warn") == 0 ? 6 : 0);
  std::printf("launched\n");
  if (int number = std::atoi(how.c_str())) kernel<<<2, nullptr, nullptr>>>((uint8_t*)x, number);
  if (how == "null" || how == "warn-null") *nowhere = 1; // @host-null
  if (how == "overflow") return recurse(0);
  if (how == "abort") std::abort(); // @abort
  if (how == "trap") __builtin_trap(); // @trap
  if (how == "throw") throw std::runtime_error("no data"); // @host-throw
  if (how == "library") return std::stoi("many"); // @library
  if (how == "loop") while (zero == 0) {} // @host-loop
  if (how == "sleep") sleep(1000); // @sleep
  if (how == "deaf") { std::signal(SIGXCPU, SIG_IGN); sleep(1000); }
  if (how == "memory") throw std::bad_alloc();
  if (how == "killed") raise(SIGKILL);
  if (how == "return") return 3;
  if (how == "exit") std::exit(3);
  if (how == "_exit") _exit(3);
  if (how == "daemon") { std::system("sleep 1000 & echo $! > pid.tmp; mv pid.tmp pid"); sleep(1000); }
  return 0;
}
)";

struct ProgramWorkspace : Workspace {
  ProgramWorkspace() { write("p.asc", kProgram); }
};

TEST_CASE("run leaves standard output to the program and gives the same report each time") {
  const ProgramWorkspace workspace;
  const Outcome outcome = workspace.run({"p.asc"});
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.output == "launched\nfarewell");
  CHECK_THAT(outcome.errors, contains("cycles"));
  CHECK(outcome.report.program_exit == 0);
  CHECK(outcome.report.findings.empty());
  CHECK(outcome.report.launches.at(0).blocks == 2);
  const std::string first = workspace.read("report.json");
  CHECK(workspace.run({"p.asc"}).status == 0);
  CHECK(workspace.read("report.json") == first);
}

TEST_CASE("however a program stops, the report has the cause, the line and what came before") {
  struct Case {
    std::string how;
    FindingKind kind;
    std::string cause;
    std::string marker;
    bool in_kernel = false;
  };
  const std::vector<Case> cases{
      {"1", FindingKind::Crash, "null pointer", "@kernel-null", true},
      {"2", FindingKind::Crash, "stack overflow", "@recursion", true},
      {"3", FindingKind::Timeout, "time limit", "@kernel-loop", true},
      {"4", FindingKind::Timeout, "time limit", "@busy-loop", true},
      {"5", FindingKind::Crash, "exception of type int", "@kernel-throw", true},
      {"null", FindingKind::Crash, "null pointer", "@host-null"},
      {"overflow", FindingKind::Crash, "stack overflow", "@recursion"},
      {"abort", FindingKind::Crash, "SIGABRT", "@abort"},
      {"trap", FindingKind::Crash, "trap", "@trap"},
      {"throw", FindingKind::Crash, "std::runtime_error: no data", "@host-throw"},
      {"library", FindingKind::Crash, "std::invalid_argument", "@library"},
      {"loop", FindingKind::Timeout, "time limit", "@host-loop"},
      {"sleep", FindingKind::Timeout, "time limit", "@sleep"},
      {"deaf", FindingKind::Timeout, "time limit"},
      {"memory", FindingKind::Incomplete, "out of memory"},
      {"killed", FindingKind::Incomplete, "SIGKILL"},
  };
  const ProgramWorkspace workspace;
  for (const Case& test : cases) {
    const Outcome outcome =
        workspace.run({"p.asc", "--timeout", test.kind == FindingKind::Timeout ? "1" : "60", "--trace",
                       "t.json", "--trace-limit", "500", "--", test.how});
    INFO(test.how << ": " << outcome.errors);
    CHECK(outcome.status == (test.kind == FindingKind::Crash ? 1 : 4));
    CHECK(outcome.output == "launched\n");
    CHECK(outcome.report.launches.at(0).finished);
    CHECK_FALSE(outcome.report.program_exit);
    CHECK_FALSE(JsonNode::read(workspace / "t.json").at("traceEvents").list().empty());
    const Finding& error = outcome.error();
    CHECK(error.kind == test.kind);
    CHECK_THAT(error.message, contains(test.cause));
    CHECK(error.launch.value_or(-1) == (test.in_kernel ? 1 : -1));
    if (test.marker.empty()) continue;
    CHECK(to_string(error.sites.at(0).where) == fmt::format("p.asc:{}", line_of(kProgram, test.marker)));
    CHECK(error.sites.at(0).core == (test.in_kernel ? "core0.veccore1" : ""));
  }
}

TEST_CASE("a race among the last instructions is reported before whatever stops the kernel") {
  const std::map<int, FindingKind> stops{{1, FindingKind::Crash},       {2, FindingKind::Crash},
                                         {3, FindingKind::Timeout},     {4, FindingKind::Timeout},
                                         {5, FindingKind::Crash},       {7, FindingKind::Crash},
                                         {8, FindingKind::OutOfBounds}, {9, FindingKind::Assertion}};
  const ProgramWorkspace workspace;
  for (const auto& [how, kind] : stops) {
    for (const bool races : {true, false}) {
      const Outcome outcome = workspace.run({"p.asc", "--timeout", kind == FindingKind::Timeout ? "1" : "60",
                                             "--", std::to_string(how + (races ? 10 : 20))});
      INFO(how << ": " << outcome.errors);
      const Finding& first = outcome.report.findings.at(0);
      CHECK(first.kind == (races ? FindingKind::Race : kind));
      if (races) CHECK(first.sites.at(0).where.line == line_of(kProgram, "@racing"));
      CHECK(std::ranges::count(outcome.report.findings, kind, &Finding::kind) == 1);
      CHECK_FALSE(outcome.report.launches.at(1).finished);
    }
  }
}

TEST_CASE("a finding has its full count at the end, and survives a crash") {
  const ProgramWorkspace workspace;
  const Finding counted = workspace.run({"p.asc", "--", "warn"}).report.findings.at(0);
  CHECK(counted.sites.at(0).where.line == line_of(kProgram, "@rounded"));
  CHECK(counted.count == 2 * 3);
  const Report crashed = workspace.run({"p.asc", "--", "warn-null"}).report;
  CHECK(crashed.findings.at(0).message == counted.message);
  CHECK(crashed.findings.at(1).kind == FindingKind::Crash);
}

TEST_CASE("a non-zero status is a fault, however the program gives it") {
  const ProgramWorkspace workspace;
  for (const std::string how : {"return", "exit", "_exit"}) {
    const Outcome outcome = workspace.run({"p.asc", "--", how});
    INFO(how << ": " << outcome.errors);
    CHECK(outcome.status == 1);
    CHECK(outcome.report.program_exit == 3);
    CHECK(outcome.report.launches.size() == 1);
  }
}

TEST_CASE("a run with no launch is warned of, and a program with no main is refused") {
  ProgramWorkspace workspace;
  const Outcome idle = workspace.run({"p.asc", "--", "idle"});
  CHECK(idle.status == 0);
  CHECK_THAT(idle.report.findings.at(0).message, contains("without launching"));
  workspace.write("library.cpp", "int helper() { return 1; }");
  const Outcome library = workspace.run({"library.cpp"});
  CHECK(library.status == 2);
  CHECK_THAT(library.error().fix, contains("launch file"));
}

TEST_CASE("killing aicsim leaves no process behind") {
  const ProgramWorkspace workspace;
  const CommandResult result = workspace.shell(R"sh(
    aicsim run p.asc -- daemon &
    while [ ! -f pid ]; do kill -0 $! || exit 2; sleep 0.05; done
    kill -KILL $!
    for try in $(seq 200); do kill -0 "$(cat pid)" || exit 0; sleep 0.05; done
    kill "$(cat pid)"; exit 1)sh");
  INFO(result.errors);
  CHECK(result.status == 0);
}

TEST_CASE("the product is -p, else the plugin's, else --npu-arch's, else a2") {
  Workspace workspace;
  workspace.write("p.cpp", "int main() {}");
  REQUIRE(workspace.aicsim({"build", "p.cpp", "-p", "Ascend910B4", "-o", "plugin"}).status == 0);
  const auto product = [&](const Words& words) { return workspace.run(words).report.product.value(); };
  CHECK(product({"p.cpp"}).name == "a2");
  CHECK(product({"p.cpp", "--npu-arch=dav-2002"}).name == "310p");
  CHECK(product({"plugin", "--npu-arch=dav-2002"}).soc == "Ascend910B4");
  CHECK(product({"plugin", "-p", "A3"}).name == "a3");
  CHECK(product({"plugin", "--set", "clock_mhz=1000"}).clock_mhz == 1000);
}

TEST_CASE("stalls reads the same from a report and from its trace") {
  const ProgramWorkspace workspace;
  REQUIRE(workspace.run({"p.asc", "--trace", "t.json"}).status == 0);
  const std::string stalls = workspace.aicsim({"stalls", "report.json"}).output;
  CHECK_THAT(stalls, contains(fmt::format("p.asc:{}", line_of(kProgram, "PipeBarrier"))));
  CHECK(workspace.aicsim({"stalls", "t.json"}).output == stalls);
}

}  // namespace
}  // namespace aicsim::test
