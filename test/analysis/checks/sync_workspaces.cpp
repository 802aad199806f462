#include "analysis/checks/checked_rig.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

TEST_CASE("a software barrier's workspace must be cleared, even where fresh memory holds zeros") {
  constexpr int kSlots = 4;
  const int cleared = GENERATE(0, 3, 4);
  FullyCheckedRig rig("a2");
  rig.device().memory().global().set_fresh_memory(FreshMemory::Zeros);
  auto* slots = rig.allocate<int32_t>(kSlots * 8);
  std::ranges::fill(rig.device().host_view(slots, blocks(cleared), AccessKind::Write, "clearing"),
                    std::byte{0});
  rig.run([&] { AscendC::SyncAll(in_gm<int32_t>(slots), in_ub<int32_t>(0, kSlots * 8)); }, kSlots);
  CAPTURE(cleared, rig.errors());
  CHECK(rig.findings().size() == (cleared < kSlots ? 1 : 0));
  if (cleared < kSlots) CHECK_THAT(rig.errors(), contains("must start as zeros"));
}

}  // namespace
}  // namespace aicsim::test
