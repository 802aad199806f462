#include <unistd.h>

#include <fstream>

#include "memory/device_memory.h"
#include "product/catalog.h"
#include "support/faults.h"

namespace aicsim {
namespace {

using test::contains;
using test::fault_of;

struct Card {
  explicit Card(std::string_view name = "a2") : product(load_product(name)) {}

  Product product;
  SiteTable sites{[](const CallStack& stack) {
    return std::vector{SourceLine{"k.asc", static_cast<int>(stack[0])}};
  }};
  DeviceMemory memory{product, sites};
  GlobalMemory& gm = memory.global();
  CoreMemory& core = memory.core(Topology(product.cores).vector_core(0, 0));
};

Access reading(Address start, int64_t bytes) { return {AccessKind::Read, start, Bytes{bytes}}; }
Access writing(Address start, int64_t bytes) { return {AccessKind::Write, start, Bytes{bytes}}; }
Address ub(int64_t offset, BufferId buffer = BufferId::None) {
  return {.space = Space::Ub, .buffer = buffer, .offset = offset};
}

TEST_CASE("reading an allocation's slack is a note, writing it a warning and passing it an error") {
  const auto [product, capacity] = GENERATE(std::pair("a2", 128 + 32), std::pair("950pr", 128));
  Card card(product);
  const Address x = *card.gm.allocate(Bytes{100}, "x", {});
  CHECK_FALSE(card.gm.check_bounds(writing(x, 100), "copy"));
  CHECK(card.gm.check_bounds(reading(x, 101), "copy").value().severity == Severity::Note);
  CHECK(card.gm.check_bounds(writing(x, capacity), "copy").value().severity == Severity::Warning);
  const Access past = reading(x + Bytes{1}, capacity);
  const Finding error = card.gm.check_bounds(past, "copy").value();
  CHECK(error.severity == Severity::Error);
  CHECK(error.kind == FindingKind::OutOfBounds);
  CHECK_THAT(error.message,
             contains(fmt::format("copy reads bytes 1 to {}", capacity)) && contains("'x' of 100 bytes"));
}

TEST_CASE("an access before, far behind or after the life of an allocation is refused") {
  Card card;
  const Address x = *card.gm.allocate(Bytes{4096}, "", {.where = {"k.asc", 9}});
  (void)card.gm.allocate(Bytes{4096}, "", {});
  CHECK_THAT(card.gm.check_bounds(reading(x + Bytes{-32}, 64), "copy").value().message,
             contains("bytes -32 to 31"));
  const Access strided{AccessKind::Write, x, Bytes{32}, 2, Bytes{2 * GlobalMemory::kStray}};
  CHECK(fault_of([&] { card.gm.check_bounds(strided, "copy"); }).sites.at(0).where.line == 9);
  const int host = 0;
  CHECK_THAT(fault_of([&] { card.gm.check_bounds(reading(card.gm.address_of(&host), 4), "copy"); }).message,
             contains("host pointer"));
  CHECK(card.gm.free(x));
  CHECK_FALSE(card.gm.free(x));
  CHECK_THAT(fault_of([&] { card.gm.check_bounds(reading(x, 4), "copy"); }).message, contains("freed"));
}

TEST_CASE("GM runs out at the product's size, and its addresses last through any number of allocations") {
  Card card;
  const Bytes all = card.product.memory.size[Space::Gm];
  for (int i = 0; i < 20; ++i) {
    const std::optional<Address> whole = card.gm.allocate(all, "", {});
    REQUIRE(whole);
    CHECK_FALSE(card.gm.allocate(Bytes{1}, "", {}));
    card.gm.free(*whole);
  }
}

TEST_CASE("a large allocation that is touched sparsely stays cheap") {
  const auto resident_bytes = [] {
    int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  };
  Card card;
  const Address x = *card.gm.allocate(Bytes{int64_t{8} << 30}, "", {});
  const Bytes piece{GENERATE(32, 256 << 10)};
  const int64_t before = resident_bytes();
  card.gm.check_bounds({AccessKind::Write, x, piece, 100, Bytes{16 << 20}}, "copy");
  // A huge page for each would be 200 MB.
  CHECK(resident_bytes() - before < 100 * piece.count + 20'000'000);
}

TEST_CASE("fresh memory holds junk, which a later access does not put back") {
  Card card;
  for (const Address start : {*card.gm.allocate(Bytes{1 << 20}, "", {}) + Bytes{5000}, ub(5000)}) {
    card.core.check_bounds(reading(start, 8), "test");
    CHECK(*card.core.pointer_to(start) == kJunk);
    *card.core.pointer_to(start) = std::byte{1};
    card.core.check_bounds(reading(start + Bytes{-5000}, 20000), "test");
    CHECK(*card.core.pointer_to(start) == std::byte{1});
    CHECK(*card.core.pointer_to(start + Bytes{14999}) == kJunk);
  }
}

TEST_CASE("an on-chip pointer's low bits are its offset") {
  Card card;
  std::byte* pointer = card.core.pointer_to(ub(0x1240));
  CHECK(static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)) == 0x1240);
  CHECK(card.core.address_of(pointer) == ub(0x1240));
}

TEST_CASE("an on-chip access stays within its buffer and its space") {
  Card card;
  const BufferId buffer = card.core.buffers().declare(ub(64), Bytes{64}, "buffer", card.sites.intern({5}));
  CHECK_FALSE(card.core.check_bounds(writing(ub(64, buffer), 64), "VADD"));
  const Finding spill = card.core.check_bounds(writing(ub(96, buffer), 64), "VADD").value();
  CHECK(spill.message == "VADD writes bytes 32 to 95 of a buffer of 64 bytes in UB");
  CHECK(spill.sites.at(0).where.line == 5);
  CHECK_FALSE(card.core.check_bounds(reading(ub(192 * 1024 - 1), 1), "VADD"));
  CHECK(fault_of([&] { card.core.check_bounds(reading(ub(192 * 1024 - 1), 2), "VADD"); }).kind ==
        FindingKind::OutOfBounds);
}

TEST_CASE("a buffer that does not fit is a warning with the map of the live ones") {
  Card card;
  BufferMap& map = card.core.buffers();
  map.declare(ub(0), Bytes{32}, "old", card.sites.intern({1}));
  map.retire_all();
  map.declare(ub(0), Bytes{192 * 1024 - 32}, "VECIN queue", card.sites.intern({2}));
  map.declare(ub(192 * 1024 - 32), Bytes{32}, "last", card.sites.intern({3}));
  const Finding finding =
      map.check_fit(map.declare(ub(192 * 1024), Bytes{32}, "extra", card.sites.intern({4}))).value();
  CHECK(finding.severity == Severity::Warning);
  CHECK(finding.kind == FindingKind::Capacity);
  REQUIRE(finding.sites.size() == 2);
  CHECK(finding.sites[0].note == "VECIN queue: 196576 bytes at UB+0x0");
  CHECK(finding.sites[1].where.line == 3);
}

}  // namespace
}  // namespace aicsim
