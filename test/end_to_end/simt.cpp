// SIMT kernels as the toolchain compiles them.
#include "io/files.h"
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

const WarpLine& warp_line_at(const Outcome& outcome, const std::string& file, std::string_view marker) {
  const std::vector<WarpLine> lines = outcome.report.launches.at(0).warp_lines;
  const int line = line_of(read_file(file), marker);
  const auto found =
      std::ranges::find_if(lines, [&](const WarpLine& each) { return each.where.line == line; });
  REQUIRE(found != lines.end());
  return *found;
}

TEST_CASE("each mistake in SIMT code is found at its line, and its twin is silent") {
  struct Mistake {
    std::string name;
    FindingKind kind;
    std::string words;
    std::string marker = "// " + name + '\n';
    Severity severity = Severity::Error;
  };
  using enum FindingKind;
  const Mistake mistakes[]{
      {"no_barrier", Race,
       "thread 32 of block 0 reads bytes 0 to 3 of 'tile' in UB, and nothing orders that against thread 0"},
      {"no_atomic", Race, "thread 0 of block 1"},
      {"same_element", Race, "thread 1 of block 0 writes"},
      {"lost_update", Race, "thread 1 of block 0 writes"},
      {"load_and_add", Race, "atomically updating"},
      {"past_local", OutOfBounds, "reads byte 16 of an array of 16 bytes"},
      {"static_variable", Unsupported, "threads that change a static"},
      {"misaligned_quad", Misaligned, "aligned to 16 bytes"},
      {"trap", Assertion, "Trap"},
      {"no_threads", NotDeviceCode, "scalar code reads threadIdx"},
      {"no_fence", Race, "against thread 32 of block 0 writing"},
      {"no_fence_for_scalar", Race, "thread 32 of block 0 reads"},
      {"no_sync_all", Race, "of block 1", "// past_gm"},
      {"ub_copy_too_early", Race, "SIMT", "// copy_too_early\n"},
      {"gm_copy_too_early", Race, "SIMT", "// copy_too_early\n"},
      {"branch_sides", Race, "on another side of a branch"},
      {"early_return", Race, "on another side of a branch"},
      {"overflow", IntegerOverflow, "4294967296 does not fit in 32 unsigned bits"},
      {"after_busy_wait", OutOfBounds, "thread 0 of block 0"},
      {"host_pointer", OutOfBounds, "leads neither to GM"},
      {"missed_barrier", Deadlock, "only 40 of a block's 64 threads reach a barrier; thread 40"},
      {"endless_poll", Deadlock, "threads poll"},
      {"past_gm", OutOfBounds, "thread 0 of block 0", "// past_gm"},
      {"past_ub", OutOfBounds, "thread 56 of block 0", "// past_gm"},
      {"past_array", OutOfBounds, "thread 32 of block 0"},
      {"kernels_local", OutOfBounds, "a local variable of the kernel"},
      {"misaligned", Misaligned, "aligned to 8 bytes"},
      {"launch_bounds", InvalidArgument, "65 threads, but __launch_bounds__ allows only 64"},
      {"wide_atomic", InvalidArgument, "only in GM"},
      {"no_cache", Capacity, "leaves less than 32768"},
      {"shuffle_width", InvalidArgument, "a shuffle's width is 12"},
      {"buffer_in_cache", Capacity, "buffers take 221216 bytes", "// buffer_in_cache\n", Severity::Warning},
      {"big_array", Capacity, "need 1156 bytes, but its stack has 1152", "// big_array\n", Severity::Warning},
      {"two_barriers", SyncMisuse, "meet at different barriers", "// two_barriers\n", Severity::Warning},
      {"own_warp", SyncMisuse, "another lane of its own warp", "// own_warp\n", Severity::Warning},
      {"stale", CacheCoherence, "may still hold", "// stale\n", Severity::Warning},
      {"stale_by_copy", CacheCoherence, "before a copy changed", "// stale_by_copy\n", Severity::Warning},
      {"stale_store", CacheCoherence, "before a copy changed", "// stale_by_copy\n", Severity::Warning},
      {"stale_by_scalar", CacheCoherence, "before scalar code changed", "// stale_by_scalar\n",
       Severity::Warning},
      {"split_barrier", SyncMisuse, "meet at different barriers", "// split_barrier\n", Severity::Warning},
      {"plain_wait", SyncMisuse, "only plain loads", "// plain_wait\n", Severity::Warning},
      {"undefined", Uninitialized, "thread 63 of block 0 reads", "// undefined\n", Severity::Warning},
      {"inactive_lane", Uninitialized, "not active", "// inactive_lane\n", Severity::Warning}};

  const std::string file = repository_file("test/end_to_end/faults/threads.asc");
  const Workspace workspace;
  const Outcome twins = workspace.run({file, "-p", "950pr", "--", "all", "sound"});
  INFO(twins.errors);
  CHECK(twins.report.launches.size() == std::size(mistakes));
  CHECK(twins.report.findings.empty());

  for (const Mistake& mistake : mistakes) {
    const Outcome outcome = workspace.run({file, "-p", "950pr", "--", mistake.name});
    INFO(mistake.name << '\n' << outcome.errors);
    const int line = line_of(read_file(file), mistake.marker);
    CHECK(std::ranges::any_of(outcome.report.findings, [&](const Finding& finding) {
      return finding.kind == mistake.kind && finding.severity == mistake.severity &&
             finding.message.find(mistake.words) != std::string::npos &&
             std::ranges::any_of(finding.sites, [&](const Place& place) { return place.where.line == line; });
    }));
  }
}

TEST_CASE("a scalar unit that polls sees the stores before a barrier ahead of those after it") {
  const Outcome outcome = Workspace().run(
      {repository_file("test/end_to_end/faults/threads.asc"), "-p", "950pr", "--", "watched"});
  INFO(outcome.errors);
  CHECK(outcome.report.launches.size() == 16);
  CHECK_THAT(outcome.output, !contains("missed"));
}

TEST_CASE("the calls of SIMT code follow the manual") {
  const Outcome outcome =
      Workspace().run({repository_file("test/end_to_end/faults/thread_calls.asc"), "-p", "950pr"});
  INFO(outcome.errors);
  CHECK(outcome.report.findings.empty());
  CHECK_THAT(outcome.output, !contains("differs"));
  CHECK_THAT(outcome.output, contains("sum 45450\n"));  // 10 * (100 + 1) * (0 + 1 + ... + 9)
}

TEST_CASE("the SIMT kernels are right, and the report counts their sectors and bank conflicts") {
  const Workspace workspace;
  const std::string gather = repository_file("kernels/simt/gather.asc");
  const Outcome gathered = workspace.run({gather, "-p", "950pr", "-D", "COUNT=4100"});
  CHECK(gathered.status == 0);
  const WarpLine& indices = warp_line_at(gathered, gather, "at = index[i]");
  CHECK(indices.requests == 129);
  CHECK(indices.lanes == 4100);
  CHECK(indices.sectors == 129);
  CHECK(warp_line_at(gathered, gather, "table[at]").sectors > 4000);
  CHECK(gathered.report.launches.at(0).unvalidated->at(0).cause == "estimated SIMT timing");

  // A column of a tile lies in 2 of the 32 subbanks, so it takes 16 turns where 1 would do.
  const std::string transpose = repository_file("kernels/simt/transpose.asc");
  const Outcome turned = workspace.run({transpose, "-p", "950pr", "-D", "SIZE=64", "-D", "PADDING=0"});
  CHECK(turned.status == 0);
  CHECK(warp_line_at(turned, transpose, "turned = tiles").bank_conflicts == 15 * 64 * 64 / 32);
  CHECK(warp_line_at(turned, transpose, "] = element").bank_conflicts == 0);
  CHECK_THAT(turned.errors, contains("bank conflicts"));

  const Outcome counted =
      workspace.run({repository_file("kernels/simt/histogram.asc"), "-p", "950pr", "-D", "COUNT=10000"});
  CHECK(counted.status == 0);
  CHECK(counted.report.findings.empty());
}

TEST_CASE("a thread's operations are counted by kind, and it waits for a load only where it must") {
  Workspace workspace;
  workspace.write("k.asc", R"(#include "acl/acl.h"
#define TIME(name, ...) { uint64_t t = clock(); __VA_ARGS__; t = clock() - t; printf(name " %lu\n", t / 1000); }
__global__ void k(unsigned* x, float* y, unsigned seven, float angle) {
  TIME("by a constant", x[0] = seven / 5)
  TIME("by a variable", x[0] = 50 / seven)
  TIME("of 64 bits", x[0] = (1ULL << 40) / seven)
  TIME("small angle", y[0] = sinf(angle))
  TIME("large angle", y[0] = sinf(angle * 1e6F))
  TIME("side by side", x[0] = x[256] * 3 + x[512])
  TIME("chained", x[0] = x[768 + x[1024]])
  TIME("in a loop", unsigned sum = 0; for (unsigned i = 0; i < seven; ++i) sum += x[2048 + 256 * i]; x[0] = sum)
}
int main() {
  void* x;
  aclrtMalloc(&x, 16384, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(x, 16384, 0, 16384);
  k<<<1, 1, 0, nullptr>>>((unsigned*)x, (float*)x, 7, 1);
  aclrtSynchronizeDevice();
})");
  // A division, a long reduction and a miss each take 1,000 cycles or a multiple, and all else far less.
  const Outcome outcome = workspace.run(
      {"k.asc", "-p", "950pr", "--set=simt.operation_latency_cycles=1", "--set=simt.operation_cycles=1",
       "--set=simt.division_operations=1000", "--set=simt.reduction_operations=2000",
       "--set=simt.miss_latency_cycles=1000", "--set=gm_read.latency_cycles=1"});
  INFO(outcome.errors);
  CHECK(outcome.output ==
        "by a constant 0\nby a variable 1\nof 64 bits 4\nsmall angle 0\nlarge angle 2\nside by side 1\n"
        "chained 2\nin a loop 7\n");
}

TEST_CASE("a launch pays for each core that runs threads, and a core for each further block") {
  Workspace workspace;
  workspace.write("k.asc", "__global__ void k() {}");
  workspace.write("k.json",
                  R"({"format": 1, "source": "k.asc", "kernel": "k", "blocks": 6, "threads": [1]})");
  const auto launch = [&](const std::string& gap, const std::string& per_core) {
    return workspace
        .run({"k.json", "-p", "950pr", "--set=cores.ai_cores=1", "--set=simt.block_gap_cycles=" + gap,
              "--set=simt.launch_per_core_us=" + per_core})
        .report.launches.at(0);
  };
  const auto free = launch("0", "0");
  CHECK(launch("1000", "0").cycles == free.cycles + Cycles{2000});  // Each of two cores runs three blocks.
  CHECK(std::abs(launch("0", "5").task_us - free.task_us - 10) < 1e-6);
}

TEST_CASE("a launch file gives a SIMT kernel its threads") {
  Workspace workspace;
  workspace.write(
      "k.asc",
      R"(__global__ void k() { if (threadIdx.y == 2) printf("%u %u of %u\n", blockIdx.x, blockIdx.y, blockDim.y); })");
  workspace.write("k.json",
                  R"({"format": 1, "source": "k.asc", "kernel": "k", "blocks": [2, 2], "threads": [1, 3]})");
  CHECK_THAT(workspace.run({"k.json", "-p", "950pr"}).output,
             contains("0 0 of 3\n1 0 of 3\n0 1 of 3\n1 1 of 3\n"));
}

TEST_CASE("lanes meet between two branches in a row, although no lane takes both") {
  Workspace workspace;
  workspace.write("k.asc", R"(#include "simt_api/asc_simt.h"
    __global__ void hand_over(int first) {
      __ubuf__ int shared[2];
      const int lane = threadIdx.x;
      if (lane == 1) shared[0] = first;
      if (lane == 0) shared[1] = shared[0] + 1;
      if (lane == 2) printf("got %d\n", shared[1]);
    }
    int main() { hand_over<<<1, 32, 0, nullptr>>>(7); })");
  const Outcome outcome = workspace.run({"k.asc", "-p", "950pr"});
  INFO(outcome.errors);
  CHECK_THAT(outcome.output, contains("got 8\n"));
  CHECK(outcome.report.findings.empty());
}

TEST_CASE("with --enable-simt, a launch with two settings is one of threads") {
  Workspace workspace;
  workspace.write("k.asc", "__global__ void k() {}\nint main() { k<<<1, 1025>>>(); }\n");
  const Outcome outcome = workspace.run({"k.asc", "-p", "950pr", "--enable-simt"});
  CHECK_THAT(outcome.errors, contains("k.asc:2: error: a block has 1025 threads"));
}

TEST_CASE("a tensor of complex numbers can be copied for threads, but no vector call computes on it") {
  Workspace workspace;
  workspace.write("k.asc", R"(using namespace AscendC;
      __simt_vf__ inline void show(__ubuf__ complex64* z) { printf("%g %gi\n", z[3].real, z[3].imag); }
      __global__ __vector__ void k(__gm__ complex64* x) {
        GlobalTensor<complex64> global;
        global.SetGlobalBuffer(x);
        const LocalTensor<complex64> local(TPosition::VECIN, 0, 4);
        DataCopy(local, global, 4);
        PipeBarrier<PIPE_ALL>();
        asc_vf_call<show>(dim3(1), (__ubuf__ complex64*)local.GetPhyAddr());
        PipeBarrier<PIPE_ALL>();
        Add(local, local, local, 4);
      })");
  workspace.write("k.json", R"({"format": 1, "source": "k.asc", "kernel": "k", "blocks": 1,
      "args": [{"dtype": "float32", "shape": [8], "init": [0, 1, 2, 3, 4, 5, 6, 7]}]})");
  const Outcome outcome = workspace.run({"k.json", "-p", "950pr"});
  CHECK_THAT(outcome.output, contains("6 7i\n"));
  CHECK_THAT(outcome.errors, contains("aicsim does not model Add of complex numbers"));
}

TEST_CASE("threads cannot take the kernel's variable by a reference") {
  Workspace workspace;
  workspace.write("k.asc", R"(__simt_vf__ inline void set(int& x) { x = 1; }
      __global__ __vector__ void k(int x) { asc_vf_call<set>(dim3(1), x); })");
  CHECK_THAT(workspace.run({"k.asc", "-p", "950pr"}).errors, contains("a reference that is not const"));
}

}  // namespace
}  // namespace aicsim::test
