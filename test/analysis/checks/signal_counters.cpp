#include "analysis/checks/checked_rig.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

// The vector cores signal slowly, so the cube core always keeps up. It answers each `answer_every` signals.
std::string findings_of_signals(int signals, int answer_every) {
  using namespace AscendC;
  FullyCheckedRig rig("a2");
  const auto body = [&](CoreKind kind) {
    for (int i = 1; i <= signals; ++i) {
      if (kind == CoreKind::Vector) {
        Duplicate(in_ub<float>(0, 16384), 1.0F, 16384);
        PipeBarrier<PIPE_ALL>();
        CrossCoreSetFlag<2, PIPE_MTE3>(0);
        if (i % answer_every == 0) CrossCoreWaitFlag(1);
      } else {
        CrossCoreWaitFlag(0);
        if (i % answer_every == 0) CrossCoreSetFlag<2, PIPE_FIX>(1);
      }
    }
  };
  rig.device().launch({.name = "signals", .kind = KernelKind::Mix, .blocks = 1, .body = body});
  return rig.errors();
}

TEST_CASE("more than 15 signals outstanding is a warning even if the waiter kept up") {
  CHECK(findings_of_signals(15, 100).empty());
  CHECK(findings_of_signals(16, 100).starts_with("sync_misuse"));
  CHECK(findings_of_signals(60, 15).empty());
  CHECK(findings_of_signals(60, 16).starts_with("sync_misuse"));
}

}  // namespace
}  // namespace aicsim::test
