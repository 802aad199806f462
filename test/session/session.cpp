// Sessions embedded in this process. Every test uses one source, compiled with two values of FACTOR.
#include "session/session.h"

#include <atomic>
#include <future>
#include <numeric>

#include "product/catalog.h"
#include "support/faults.h"
#include "support/workplace.h"

namespace aicsim::test {
namespace {

enum Job : int32_t { kScale, kCount, kOverrun, kDeadlock, kRace, kOverflow, kRefusedCall };

constexpr std::string_view kSource = R"(#include <pthread.h>
#include <atomic>
#include <thread>
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
enum Job { kScale, kCount, kOverrun, kDeadlock, kRace, kOverflow, kRefusedCall };
int counted = 0;

// Each block multiplies its 64 numbers by FACTOR. The faulty jobs first leave modes set and a flag raised.
extern "C" __global__ __vector__ void work(GM_ADDR x, int job) {
  GlobalTensor<int32_t> numbers;
  numbers.SetGlobalBuffer((__gm__ int32_t*)x + 64 * block_idx);
  if (job == kCount) return numbers.SetValue(0, counted += FACTOR);
  LocalTensor<int32_t> tile(TPosition::VECIN, 0, 64);
  DataCopy(tile, numbers, 64);
  if (job == kOverrun || job == kDeadlock || job == kRefusedCall) {
    SetAtomicAdd<int32_t>();
    SetMaskCount();
    SetFlag<HardEvent::MTE2_V>(0);
  }
  if (job == kOverrun && block_idx == 1) DataCopy(tile, numbers[500000], 64);  // overrun:
  if (job == kRefusedCall) Muls(tile[1], tile, 2, 8);
  if (job == kDeadlock) WaitFlag<HardEvent::MTE3_V>(1);
  if (job != kRace) SetFlag<HardEvent::MTE2_V>(1), WaitFlag<HardEvent::MTE2_V>(1);
  Muls(tile, tile, FACTOR, 64);
  PipeBarrier<PIPE_ALL>();
  const uint8_t length = job == kOverflow ? 256 + 64 + block_idx * 256 : 64;
  DataCopy(numbers, tile, length);
}

std::atomic<int>* progress = nullptr;  // It belongs to the test, which passes its address.
struct Farewell { ~Farewell() { if (progress) *progress += 1; } } farewell;
void* soc_name(void*) { return (void*)aclrtGetSocName(); }

int main(int, char** argv) {
  const std::string how = argv[1];
  progress = (std::atomic<int>*)std::stoull(argv[2]);
  if (aclInit(nullptr) != ACL_SUCCESS || aclrtSetDevice(0) != ACL_SUCCESS) return 100;
  uint8_t* x;
  aclrtMalloc((void**)&x, 512, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(x, 512, 0, 512);
  std::thread([&] { aclrtSetDevice(0), work<<<2>>>(x, kScale), aclrtSynchronizeDevice(); }).join();
  if (how == "exit") try { throw 1; } catch (int) { exit(4); }
  if (how == "exit on a thread") std::thread([] { exit(5); }).join();
  if (how == "fault") work<<<2>>>(x, kOverrun);
  if (how == "throw") throw std::runtime_error("no data");
  if (how == "leave a thread") std::thread([] {
    thread_local struct Last { ~Last() { *progress += 100; } } last;
    while (*progress < 10) std::this_thread::yield();
    aclrtSetDevice(0);
    *progress += 1000;
  }).detach();
  pthread_t thread;
  void* soc;
  pthread_create(&thread, nullptr, soc_name, nullptr);
  pthread_join(thread, &soc);
  return std::string((char*)soc).back();
}
)";

constexpr int kBlocks = 2;
using Numbers = std::array<int32_t, 64 * kBlocks>;

Numbers multiples_of(int32_t factor) {
  Numbers numbers{};
  std::ranges::generate(numbers, [=, next = 0]() mutable { return factor * next++; });
  return numbers;
}

struct SourceFolder : Workplace {
  SourceFolder() { write("work.asc", kSource); }
};

BuildRequest request_with(int factor) {
  return {.inputs = {"work.asc"},
          .architecture = load_product("a2").architecture,
          .defines = {fmt::format("FACTOR={}", factor)},
          .entry_kernel = "work",
          .auto_sync = false};
}

struct JobResult {
  bool finished = false;
  Numbers numbers{};
  Report report;
};

// The job gets new memory, so that nothing which an earlier job left in L2 can serve it.
JobResult do_job(Session& session, const Kernel& kernel, Job job) {
  JobResult result{.numbers = multiples_of(1)};
  void* x = session.allocate(Bytes{sizeof(Numbers)}, "x");
  session.write(x, std::as_bytes(std::span(result.numbers)));
  result.finished = session.launch(kernel, job == kCount ? 1 : kBlocks, {x, job});
  session.read(x, std::as_writable_bytes(std::span(result.numbers)));
  session.free(x);
  result.report = session.take_report();
  return result;
}

JobResult in_new_session(Job job, const Product& product = load_product("a2")) {
  Session session(product);
  return do_job(session, session.load_kernel(request_with(2), "work"), job);
}

TEST_CASE("a session launches a kernel by name on memory that the host wrote") {
  const SourceFolder here;
  const JobResult result = in_new_session(kScale);
  CHECK(result.finished);
  CHECK(result.numbers == multiples_of(2));
  CHECK(result.report.findings.empty());
  CHECK(result.report.product.value().name == load_product("a2").name);
  REQUIRE(result.report.launches.size() == 1);
  CHECK(result.report.launches[0].kernel == "work");
  CHECK(result.report.launches[0].blocks == kBlocks);
  CHECK(result.report.launches[0].scalar_ops.has_value());
}

TEST_CASE("after any fault, each launch gives what it would have given without that fault") {
  const SourceFolder here;
  Session session(load_product("a2"));
  const Kernel work = session.load_kernel(request_with(2), "work");
  do_job(session, work, kScale);  // Only a kernel's first launch pays for a cold start.
  const JobResult good = do_job(session, work, kScale);
  const std::vector<std::pair<Job, FindingKind>> faults{{kOverrun, FindingKind::OutOfBounds},
                                                        {kDeadlock, FindingKind::Deadlock},
                                                        {kRace, FindingKind::Race},
                                                        {kOverflow, FindingKind::IntegerOverflow},
                                                        {kRefusedCall, FindingKind::Misaligned}};
  for (const auto& [job, kind] : faults) {
    CAPTURE(name_of(kind));
    const JobResult alone = in_new_session(job);
    REQUIRE(std::ranges::count(alone.report.findings, kind, &Finding::kind) > 0);
    for (int repeat = 0; repeat < 2; ++repeat) {
      const JobResult faulty = do_job(session, work, job);
      CHECK(faulty.finished == (job == kRace || job == kOverflow));
      CHECK(faulty.report.findings == alone.report.findings);
      CHECK(faulty.report.launches.at(0).cycles == alone.report.launches.at(0).cycles);
    }
    const JobResult next = do_job(session, work, kScale);
    CHECK(next.numbers == multiples_of(2));
    CHECK(next.report.findings.empty());
    CHECK(next.report.launches == good.report.launches);
  }
}

TEST_CASE("a caller's mistake is an error that names the cause") {
  const SourceFolder here;
  Session session(load_product("a2"));
  const Kernel work = session.load_kernel(request_with(2), "work");
  void* x = session.allocate(Bytes{256}, "x");
  const auto error = [](Session& of) { return of.take_report().findings.at(0).message; };
  CHECK_FALSE(session.launch(work, 1, {x}));
  CHECK_THAT(error(session), contains("work have [8, 4] bytes, but the arguments have [8]"));
  CHECK_FALSE(session.launch(work, 1, {x, int64_t{0}}));
  CHECK_THAT(error(session), contains("the arguments have [8, 8]"));
  CHECK_FALSE(session.launch(work, 0, {x, kScale}));
  CHECK_THAT(error(session), contains("with 0 blocks"));
  CHECK_FALSE(session.write(x, std::vector<std::byte>(4096)));
  CHECK_THAT(error(session), contains("'x'"));
  CHECK(session.free(x));
  CHECK_FALSE(session.free(x));
  CHECK_THAT(error(session), contains("no live allocation"));
  CHECK(fault_of([&] { session.allocate(Bytes{INT64_MAX}, "all"); }).kind == FindingKind::Capacity);
  CHECK(fault_of([&] { session.load({.file = "work.asc"}); }).kind == FindingKind::BadInput);
  Session other(load_product("a2"));
  CHECK_FALSE(other.launch(work, 1, {x, kScale}));
  CHECK_THAT(error(other), contains("another session"));
}

TEST_CASE("plugins with equal names, and two loads of one plugin, keep their own code and variables") {
  const SourceFolder here;
  Session session(load_product("a2"));
  const Kernel twice = session.load_kernel(request_with(2), "work");
  const Kernel thrice = session.load_kernel(request_with(3), "work");
  const Kernel twice_again = session.load_kernel(request_with(2), "work");
  std::vector<int32_t> counts;
  for (const Kernel* kernel : {&twice, &thrice, &twice, &twice_again, &thrice})
    counts.push_back(do_job(session, *kernel, kCount).numbers[0]);
  CHECK(counts == std::vector{2, 3, 4, 2, 6});
  CHECK(do_job(session, thrice, kScale).numbers == multiples_of(3));
  for (const Kernel* kernel : {&twice, &thrice, &twice_again}) {
    CHECK(do_job(session, *kernel, kOverrun).report.findings.at(0).sites.at(0).where ==
          SourceLine{"work.asc", line_with(kSource, "// overrun:")});
  }
}

TEST_CASE("two sessions load one plugin and do not see each other, in turns or on two threads") {
  const SourceFolder here;
  const std::array products{load_product("a2"), load_product("Ascend910B4", {"gm_read.latency_cycles=5000"})};
  const std::array alone{in_new_session(kScale, products[0]), in_new_session(kScale, products[1])};
  REQUIRE(alone[0].report.launches.at(0).cycles < alone[1].report.launches.at(0).cycles);
  std::array<Session, 2> sessions{Session(products[0]), Session(products[1])};
  const std::array kernels{sessions[0].load_kernel(request_with(2), "work"),
                           sessions[1].load_kernel(request_with(2), "work")};
  std::array<int32_t, 2> counts{};
  const auto count_wrong_rounds = [&](size_t i, int rounds) {
    int wrong = 0;
    for (int round = 0; round < rounds; ++round) {
      const bool faults = do_job(sessions[i], kernels[i], kOverflow).report.status() == Status::Fault;
      const bool counts_on = do_job(sessions[i], kernels[i], kCount).numbers[0] == (counts[i] += 2);
      const JobResult result = do_job(sessions[i], kernels[i], kScale);
      const LaunchSummary& expected = alone[i].report.launches[0];
      const bool scales = result.numbers == multiples_of(2) && result.report.findings.empty() &&
                          result.report.launches.at(0).cycles == expected.cycles &&
                          result.report.launches[0].scalar_ops == expected.scalar_ops;
      wrong += faults && counts_on && scales ? 0 : 1;
    }
    return wrong;
  };
  for (const size_t i : {0, 1, 1, 0}) CHECK(count_wrong_rounds(i, 1) == 0);
  auto on_another_thread = std::async(std::launch::async, count_wrong_rounds, 0, 50);
  CHECK(count_wrong_rounds(1, 50) == 0);
  CHECK(on_another_thread.get() == 0);
}

std::optional<int> run_program(Session& session, Module& module, const std::string& how,
                               std::atomic<int>& progress) {
  return session.run_main(module, {"program", how, std::to_string(reinterpret_cast<uintptr_t>(&progress))});
}

TEST_CASE("however a program ends, only that program ends, and the next one runs") {
  const SourceFolder here;
  const BuiltPlugin plugin = build_plugin(request_with(2));
  const Product product = load_product("Ascend910B4");
  Session session(product);
  struct Ending {
    std::string how;
    std::optional<int> status;
    std::vector<FindingKind> findings;
  };
  const std::vector<Ending> endings{{"exit", 4},
                                    {"exit on a thread", 5},
                                    {"fault", std::nullopt, {FindingKind::OutOfBounds}},
                                    {"throw", std::nullopt, {FindingKind::Crash}},
                                    {"return", product.soc.back()}};
  for (const Ending& ending : endings) {
    CAPTURE(ending.how);
    std::atomic<int> destructors_run = 0;
    Module& module = session.load(plugin);
    CHECK(run_program(session, module, ending.how, destructors_run) == ending.status);
    CHECK(destructors_run == (ending.status ? 1 : 0));
    CHECK_FALSE(std::current_exception());
    const Report report = session.take_report();
    CHECK(report.program_exit == ending.status);
    CHECK(report.launches.at(0).finished);
    std::vector<FindingKind> kinds(report.findings.size());
    std::ranges::transform(report.findings, kinds.begin(), &Finding::kind);
    CHECK(kinds == ending.findings);

    CHECK_FALSE(run_program(session, module, "return", destructors_run));
    CHECK_THAT(session.take_report().findings.at(0).message, contains("has ended"));
  }
}

TEST_CASE("a thread that outlives its session stops at its next call to the runtime") {
  const SourceFolder here;
  std::atomic<int> progress = 0;
  {
    Session session(load_product("a2"));
    CHECK(run_program(session, session.load(build_plugin(request_with(2))), "leave a thread", progress));
  }
  progress = 10;
  while (progress == 10) std::this_thread::yield();
  CHECK(progress == 110);
}

}  // namespace
}  // namespace aicsim::test
