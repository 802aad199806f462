// Rules that shipped operators break without harm. None is an error, unless the result could go wrong.
#include "analysis/checks/checked_rig.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

using namespace AscendC;
using Severities = std::vector<Severity>;

Severities severities_in(const FullyCheckedRig& rig, FindingKind kind) {
  Severities severities;
  for (const Finding& finding : rig.findings()) {
    if (finding.kind == kind) severities.push_back(finding.severity);
  }
  return severities;
}

template <HardEvent kEvent>
Severities severities_of_two_sets(void (*before_waits)(), int waits = 2) {
  FullyCheckedRig rig("a2");
  rig.run([&] {
    AscendC::SetFlag<kEvent>(EVENT_ID0);
    AscendC::SetFlag<kEvent>(EVENT_ID0);
    before_waits();
    for (int i = 0; i < waits; ++i) AscendC::WaitFlag<kEvent>(EVENT_ID0);
  });
  return severities_in(rig, FindingKind::SyncMisuse);
}

template <HardEvent kEvent>
void set_then_wait() {
  AscendC::SetFlag<kEvent>(EVENT_ID1);
  AscendC::WaitFlag<kEvent>(EVENT_ID1);
}

TEST_CASE("a flag that is set twice is an error only if its pipe may be waited for before the flag is") {
  using enum HardEvent;
  const Severities warning{Severity::Warning};
  const Severities error{Severity::Error};
  CHECK(severities_of_two_sets<MTE2_V>([] {}) == warning);
  CHECK(severities_of_two_sets<MTE2_V>([] { PipeBarrier<PIPE_V>(); }) == warning);
  CHECK(severities_of_two_sets<MTE2_V>(set_then_wait<V_MTE3>) == warning);
  CHECK(severities_of_two_sets<MTE2_V>(set_then_wait<MTE2_S>) == error);
  CHECK(severities_of_two_sets<MTE2_V>([] { PipeBarrier<PIPE_ALL>(); }) == error);
  CHECK(severities_of_two_sets<MTE2_V>([] {}, 0) == error);
  CHECK(severities_of_two_sets<S_V>([] {}) == error);
}

TEST_CASE("Broadcast of a row in place fills the other rows, with a warning") {
  constexpr uint32_t kRows = 3;
  constexpr uint32_t kColumns = 200;
  FullyCheckedRig rig("a2");
  rig.run([&] {
    const auto matrix = in_ub<float>(0, kRows * kColumns);
    for (uint32_t i = 0; i < kColumns; ++i) matrix.SetValue(i, static_cast<float>(i));
    const uint32_t from[] = {1, kColumns};
    const uint32_t to[] = {kRows, kColumns};
    auto scratch = in_ub<uint8_t>(8192, 1024);
    Broadcast<float, 2, 0>(matrix, matrix, to, from, scratch);
    PipeBarrier<PIPE_ALL>();
    for (const uint32_t i : {0, 199, 200, 270, 599})
      CHECK(matrix.GetValue(i) == static_cast<float>(i % kColumns));
  });
  CHECK(severities_in(rig, FindingKind::InvalidArgument) == Severities{Severity::Warning});
}

TEST_CASE("freed buffers at VECCALC leave VECIN all its event ids") {
  FullyCheckedRig rig("a2");
  rig.run([] {
    TPipe pipe;
    TQue<TPosition::VECCALC, 1> scratch;
    TQue<TPosition::VECIN, 1> inputs;
    pipe.InitBuffer(scratch, 4, 32);
    pipe.InitBuffer(inputs, 8, 32);
    for (int round = 0; round < 2; ++round) {
      for (int i = 0; i < 4; ++i) scratch.FreeTensor(scratch.AllocTensor<float>());
      for (int i = 0; i < 8; ++i) inputs.FreeTensor(inputs.AllocTensor<float>());
    }
  });
  CHECK(rig.errors().empty());
}

TEST_CASE("on A2, Select takes the int8_t mask that Compare writes") {
  FullyCheckedRig rig("a2");
  rig.run([] {
    const auto x = in_ub<float>(0, 64);
    const auto limits = in_ub<float>(256, 64);
    const auto mask = in_ub<int8_t>(512, 32);
    for (uint32_t i = 0; i < 64; ++i) x.SetValue(i, static_cast<float>(i));
    Duplicate(limits, 8.0F, 64);
    PipeBarrier<PIPE_ALL>();
    Compare(mask, x, limits, CMPMODE::LT, 64);
    PipeBarrier<PIPE_V>();
    Select(x, mask, x, -1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    PipeBarrier<PIPE_ALL>();
    CHECK(x.GetValue(7) == 7.0F);
    CHECK(x.GetValue(8) == -1.0F);
  });
  CHECK(rig.errors().empty());
}

}  // namespace
}  // namespace aicsim::test
