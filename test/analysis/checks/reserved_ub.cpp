// Buffers in the top 8 KiB of UB, which some calls use as scratch.
#include "rule_table.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

constexpr uint32_t kReservedBytes = 8192;

uint32_t whole_ub_of(const std::string& product) { return (product == "a2" ? 192 : 256) * 1024; }

// The kernel's buffers end one block into the reserved bytes, and its twin's just before them.
BrokenRule over_reserved(const std::string& product, const std::string& api,
                         void (*call)(const LocalTensor<float>&)) {
  return {product, api + " uses the last 8192 bytes of UB", [=](bool bad) {
            in_ub<uint8_t>(whole_ub_of(product) - kReservedBytes - 32, bad ? 64 : 32);
            call(ub_from<float>(0));
          }};
}

void select_scalar(const LocalTensor<float>& x) {
  Select(x, x[512].ReinterpretCast<uint8_t>(), x, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
}
void masked_add(const LocalTensor<float>& x) { Add(x, x, x, 64, 1, {}); }
void spread_eight(const LocalTensor<float>& x) { Brcb(x[64], x, 1, {1, 8}); }

TEST_CASE("a call that uses the reserved UB warns of a buffer there") {
  check_rules({
      over_reserved("a2", "Select", select_scalar),
      over_reserved("310p", "Select", select_scalar),
      over_reserved("310p", "Brcb", spread_eight),
      over_reserved("950pr", "Add", masked_add),
      over_reserved("950pr", "WholeReduceSum", [](auto& x) { WholeReduceSum(x[64], x, 64, 1, 1, 1, 8); }),
      over_reserved("950pr", "ReduceMax", [](auto& x) { ReduceMax(x[512], x, x[1024], 256); }),
      over_reserved("950pr", "GatherMask",
                    [](auto& x) {
                      uint64_t kept = 0;
                      GatherMask(x[64], x, uint8_t{1}, false, 0, {1, 1, 8, 0}, kept);
                    }),
      over_reserved("a2", "Sign", [](auto& x) { Sign(x[64], x, ub_from<uint8_t>(8192), 64); }),
  });
}

TEST_CASE(
    "all of UB may be filled beside calls that leave the reserved bytes alone, or once it is released") {
  const auto findings_of = [](const std::string& product, void (*call)(const LocalTensor<float>&),
                              bool releases = false) {
    FullyCheckedRig rig(product);
    rig.run([&] {
      TPipe pipe;
      TBufPool<TPosition::VECCALC> pool;
      TBuf<> all;
      pipe.InitBufPool(pool, whole_ub_of(product));
      pool.InitBuffer(all, whole_ub_of(product));
      if (releases) {
        pool.Reset();
        pool.InitBuffer(all, 8192);
      }
      Duplicate(all.Get<float>(), 0.0F, 2048);
      call(all.Get<float>());
    });
    return rig.errors();
  };
  CHECK(findings_of("a2", masked_add).empty());
  CHECK(findings_of("a2", spread_eight).empty());
  CHECK(findings_of("950pr", select_scalar).empty());
  CHECK(findings_of("950pr", [](auto& x) { Add(x, x, x, 64); }).empty());
  CHECK(findings_of("a2", select_scalar, true).empty());
  CHECK_THAT(findings_of("a2", select_scalar), contains("TBuf of 196608 bytes"));
}

TEST_CASE("the rounds of a reduction on the 950 never land on a kernel's data") {
  constexpr uint32_t kAll = 64 * 1024;
  KernelRig rig("950pr");
  rig.run([&] {
    const auto all = in_ub<float>(0, kAll);
    Duplicate(all, 7.0F, kAll);
    all.SetValue(100, 9.0F);
    ReduceMax(all[512], all, all[1024], 256);
    CHECK(all.GetValue(512) == 9.0F);
    uint32_t changed = 0;
    for (uint32_t i = kAll - kReservedBytes / 4; i < kAll; ++i) changed += all.GetValue(i) == 7.0F ? 0 : 1;
    CHECK(changed == 0);
  });
  const Finding no_room = fault_of([&] {
    rig.run([&] {
      const auto all = in_ub<float>(0, kAll);
      ReduceMax(all[512], all, all, 256);
    });
  });
  CHECK(no_room.kind == FindingKind::Capacity);
}

TEST_CASE("a call's own scratch stays above a tensor from PopStackBuffer, or says that it does not") {
  check_rules({{"310p", "overwrites the end of the tensor from PopStackBuffer", [](bool bad) {
                  const uint16_t channels = bad ? 17 : 16;  // each takes 512 bytes of scratch
                  LocalTensor<float> stack;
                  PopStackBuffer<float, TPosition::VECCALC>(stack);
                  stack.SetValue(0, 5.0F);
                  Transpose(ub_from<half>(8192), ub_from<half>(0), ub_from<uint8_t>(0),
                            TransposeParamsExt(1, channels, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC));
                  CHECK(stack.GetValue(0) == 5.0F);
                }}});
}

}  // namespace
}  // namespace aicsim::test
