// The checkers on long loops of scalar accesses, which they store in merged form.
#include "analysis/checks/checked_rig.h"
#include "ascendc/core/core_context.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

TEST_CASE("a copy races with a scalar loop on exactly the bytes that the loop stored") {
  const auto is_stored = [](int64_t block) { return block % 3 != 0 && block != 20; };
  for (const int64_t copied : {0, 1, 7, 8, 9, 20, 22, 23}) {
    FullyCheckedRig rig("a2");
    const Address out = rig.device().memory().global().address_of(rig.allocate<uint8_t>(32));
    rig.run([&] {
      CorePort& core = api::core().port;
      for (int64_t at = 24 * 32 - 1; at >= 0; --at) {
        const std::byte one{1};
        if (is_stored(at / 32))
          core.store({.space = Space::Ub, .offset = at}, {&one, 1}, ScalarOrdering::None);
      }
      core.issue(Transfer{out, {.space = Space::Ub, .offset = 32 * copied}, Bytes{32}});
    });
    CAPTURE(copied, rig.errors());
    CHECK(rig.errors().starts_with("race") == is_stored(copied));
  }
}

TEST_CASE("auto-sync orders scalar code after a copy only through the copy's own bytes") {
  const int64_t other_copies = GENERATE(0, 60);  // A long history is stored in another form than a short one.
  const int64_t synced_load =
      GENERATE(32, 64);  // These are in the gap between two rows, and in the second row.
  FullyCheckedRig rig("a2");
  const Address x = rig.device().memory().global().address_of(rig.upload(std::vector<uint8_t>(64)));
  rig.run([&] {
    CorePort& core = api::core().port;
    const Address tile{.space = Space::Ub};
    for (int64_t i = 0; i < other_copies; ++i) core.issue(Transfer{tile + blocks(8 + i), x, blocks(1)});
    core.issue(Transfer{tile, x, blocks(1), 2, blocks(2), blocks(1)});
    std::byte byte{};
    core.load(tile + Bytes{synced_load}, {&byte, 1}, ScalarOrdering::AutoSync);
    core.load(tile, {&byte, 1}, ScalarOrdering::None);
  });
  CAPTURE(other_copies, synced_load, rig.errors());
  CHECK((rig.errors().find("race: ") != std::string::npos) == (synced_load == 32));
}

TEST_CASE("a store meets another block's long scalar loop over GM on exactly the bytes that it read") {
  constexpr int64_t kReads = 3000;
  const int64_t step = GENERATE(1, 3, 300);
  for (const int64_t stored : {int64_t{0}, 777 * step, 1001 * step + 1, (kReads - 1) * step, kReads * step}) {
    FullyCheckedRig rig("a2");
    const Address x = rig.device().memory().global().address_of(rig.upload(std::vector<uint8_t>(1 << 20)));
    rig.run(
        [&] {
          CorePort& core = api::core().port;
          std::byte byte{1};
          if (core.role().block == 1) {
            core.charge(Cycles{10'000'000});
            return core.store(x + Bytes{stored}, {&byte, 1}, ScalarOrdering::AutoSync);
          }
          for (int64_t i = 0; i < kReads; ++i)
            core.load(x + Bytes{i * step}, {&byte, 1}, ScalarOrdering::AutoSync);
        },
        2);
    CAPTURE(step, stored, rig.errors());
    CHECK(rig.errors().starts_with("race") == (stored % step == 0 && stored < kReads * step));
  }
}

TEST_CASE("a second pass over the middle of a dense table does not pass for a poll") {
  FullyCheckedRig rig("a2");
  const Address x = rig.device().memory().global().address_of(rig.upload(std::vector<uint8_t>(16)));
  rig.run(
      [&] {
        CorePort& core = api::core().port;
        std::byte byte{1};
        if (core.role().block == 1) {
          core.charge(Cycles{5000});
          return core.store(x + Bytes{5}, {&byte, 1}, ScalarOrdering::AutoSync);
        }
        for (int pass = 0; pass < 2; ++pass) {
          for (int64_t i = 0; i < 16; ++i) core.load(x + Bytes{i}, {&byte, 1}, ScalarOrdering::AutoSync);
          core.flush_data_cache(nullptr);
          core.charge(Cycles{10'000});
        }
      },
      2);
  CHECK(rig.errors().starts_with("race"));
}

TEST_CASE("flags side by side may be polled one after the other, or in rounds") {
  const bool in_rounds = GENERATE(false, true);
  FullyCheckedRig rig("a2");
  const Address x = rig.device().memory().global().address_of(rig.upload(std::vector<uint8_t>{1, 0}));
  rig.run(
      [&] {
        CorePort& core = api::core().port;
        std::byte byte{1};
        if (core.role().block == 1) {
          core.charge(Cycles{5000});
          core.store(x + Bytes{1}, {&byte, 1}, ScalarOrdering::AutoSync);
          return core.flush_data_cache(nullptr);
        }
        core.set_poll_role(PollRole::Look);  // as the compiler pass would
        for (int round = 0; round == 0 || byte == std::byte{0}; ++round) {
          core.flush_data_cache(nullptr);
          if (round == 0 || in_rounds) core.load(x, {&byte, 1}, ScalarOrdering::AutoSync);
          core.load(x + Bytes{1}, {&byte, 1}, ScalarOrdering::AutoSync);
        }
      },
      2);
  CHECK(rig.errors().empty());
}

TEST_CASE("a copy into the middle of what a scalar loop has read outdates just those bytes in the cache") {
  for (const int64_t reread : {0, 4095, 4096, 4127, 4128, 4160, 9999}) {
    FullyCheckedRig rig("a2");
    const Address x = rig.device().memory().global().address_of(rig.upload(std::vector<uint8_t>(10'000)));
    rig.run([&] {
      CorePort& core = api::core().port;
      const Address in_ub{.space = Space::Ub};
      std::byte byte{};
      for (int64_t i = 0; i < 10'000; ++i) core.load(x + Bytes{i}, {&byte, 1}, ScalarOrdering::AutoSync);
      for (const Transfer& copy :
           {Transfer{in_ub, x, Bytes{32}}, Transfer{x + Bytes{4096}, in_ub, Bytes{32}}}) {
        core.issue(copy);
        core.issue(Barrier{});
      }
      core.load(x + Bytes{reread}, {&byte, 1}, ScalarOrdering::AutoSync);
    });
    CAPTURE(reread, rig.errors());
    CHECK(rig.errors().starts_with("cache_coherence") == (reread >= 4096 && reread < 4128));
  }
}

TEST_CASE("every scalar read of undefined data is counted, in one finding") {
  FullyCheckedRig rig("a2");
  rig.run([] {
    std::byte byte{};
    for (int64_t at = 0; at < 50; ++at)
      api::core().port.load({.space = Space::Ub, .offset = at}, {&byte, 1}, ScalarOrdering::AutoSync);
  });
  REQUIRE(rig.findings().size() == 1);
  CHECK(rig.findings()[0].count == 50);
}

}  // namespace
}  // namespace aicsim::test
