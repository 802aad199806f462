#include <malloc.h>

#include "analysis/checks.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

void order(Pipe from, Pipe to) { issue({SetFlag{{from, to, 0}}, WaitFlag{{from, to, 0}}}); }

// One pass over a block's share of GM, with every kind of access and edge that a checker keeps track of.
void make_pass() {
  const int64_t share = port().role().block * 65536;
  for (int64_t tile = 0; tile < 8; ++tile) {
    const Address rows = Bench::gm(share + 64 * tile);
    port().issue(Transfer{ub(0), rows, Bytes{32}, 16, Bytes{32}, Bytes{512}});
    order(Pipe::Mte2, Pipe::Vector);
    port().issue(vector_copy(4096, 0, 2));
    order(Pipe::Vector, Pipe::Mte3);
    port().issue(Transfer{rows + Bytes{16384}, ub(4096), Bytes{32}});
    for (int64_t i = 0; i < 40; ++i)
      write_byte(ub(8192 + 40 * tile + i), read_byte(Bench::gm(share + 32768 + 40 * tile + i)));
    port().issue(Barrier{});
  }
  issue({CrossCoreSet{{}, Pipe::Mte3}, CrossCoreWait{}});
}

// The heap in use as the last block ends.
int64_t heap_after(const std::function<void()>& kernel) {
  KernelRig rig;
  SiteTable sites;
  Findings findings;
  CheckContext context{rig.product(), rig.device().data_path(), sites, findings};
  const auto checkers = make_checkers(context);
  for (const auto& checker : checkers) rig.device().attach(*checker);
  Bench::use_gm_of(rig);
  const auto heap = [] { return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  const int64_t before = heap();
  int64_t used = 0;
  rig.run(
      [&] {
        kernel();
        used = std::max(used, heap() - before);
      },
      4);
  CHECK(findings.all().empty());
  return used;
}

TEST_CASE("looping ten times longer over the same data takes the checkers no more memory") {
  const auto heap_after_passes = [](int passes) {
    return heap_after([&] {
      for (int pass = 0; pass < passes; ++pass) make_pass();
    });
  };
  const int64_t short_run = heap_after_passes(30);
  const int64_t long_run = heap_after_passes(300);
  CAPTURE(short_run, long_run);
  // The allocator's own caches vary by a few kilobytes. A leak of 8 bytes for each tile would add 69,120.
  CHECK(long_run - short_run < 32 * 1024);
}

TEST_CASE("a scalar loop over ten times as much of GM takes the checkers no more memory") {
  const bool issues = GENERATE(false, true);
  const auto heap_after_bytes = [&](int64_t bytes) {
    return heap_after([&] {
      const int64_t share = port().role().block * 262'144;
      for (int64_t i = 0; i < bytes; ++i) {
        const uint8_t value = read_byte(Bench::gm(share + i));
        issues ? port().issue(Barrier{Pipe::Vector}) : write_byte(Bench::gm(share + 131'072 + i), value);
      }
    });
  };
  const int64_t short_run = heap_after_bytes(4000);
  const int64_t long_run = heap_after_bytes(40'000);
  CAPTURE(short_run, long_run);
  CHECK(long_run - short_run < 32 * 1024);  // a record for each 256 bytes read would add 112,500
}

TEST_CASE("scalar loads take the checkers a few bytes each at random, and less going backward") {
  const bool is_random = GENERATE(false, true);
  const auto heap_after_loads = [&](int64_t loads) {
    return heap_after([&] {
      const int64_t share = port().role().block * 262'144;
      for (int64_t i = 0; i < loads; ++i)
        read_byte(Bench::gm(share + (is_random ? i * i % 262'139 : loads - i)));
    });
  };
  const int64_t more_loads = 4 * 18'000;
  CHECK(heap_after_loads(20'000) - heap_after_loads(2000) < more_loads * (is_random ? 20 : 1));
}

}  // namespace
}  // namespace aicsim::test
