#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr DataPathOptions kSkipping{DataPathOptions::Form::Skipping};

void pass_through(int64_t cycles) {
  issue({Bench::load(cycles), Barrier{}, vector_copy(8192, 0, 1), Barrier{}, Bench::store(4, 65536, 8192),
         Barrier{}});
}

TEST_CASE("skipping bulk data changes no cycle") {
  Bench whole({"gm.miss_latency_cycles=300"});
  whole.run([] { pass_through(40); }, 3);
  Bench skipping({"gm.miss_latency_cycles=300"}, kSkipping);
  skipping.run([] { pass_through(40); }, 3);
  CHECK(skipping.end.cycles == whole.end.cycles);
}

TEST_CASE("scalar code may not read what was skipped, or anything made from it") {
  const int place = GENERATE(0, 1, 2);
  Bench bench({}, kSkipping);
  const Finding finding = fault_of([&] {
    bench.run([&] {
      pass_through(40);
      read_byte(std::array{ub(100), ub(8192), Bench::gm(65536)}.at(place));
    });
  });
  CHECK(finding.kind == FindingKind::Unsupported);
}

TEST_CASE("scalar code may read the host's data, a flag, and what has been written over") {
  Bench bench({}, kSkipping);
  std::vector<uint8_t> seen;
  bench.run([&] {
    pass_through(40);
    write_byte(ub(8192), 7);
    issue({Bench::load(1), Barrier{}});
    seen = {read_byte(Bench::gm(0)), read_byte(ub(63)), read_byte(ub(8192))};
  });
  CHECK(seen == std::vector<uint8_t>{0, 0, 7});
}

TEST_CASE("a launch after the host read skipped results gets a warning") {
  Bench bench({}, kSkipping);
  bench.run([] { pass_through(40); });
  bench.run_again([] { pass_through(40); });
  CHECK(bench.findings().empty());
  const std::byte* result = bench.device().memory().global().pointer_to(Bench::gm(65536));
  bench.device().host_view(result, Bytes{4}, AccessKind::Read, "the test");
  bench.run_again([] { pass_through(40); });
  REQUIRE(bench.findings().size() == 1);
  CHECK(bench.findings()[0].severity == Severity::Warning);
}

}  // namespace
}  // namespace aicsim::test
