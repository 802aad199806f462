// Operands of basic calls that share bytes, and offsets that the manual forbids.
#include "rule_table.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

LocalTensor<float> floats_at(uint32_t address) { return ub_from<float>(address); }
LocalTensor<half> halves_at(uint32_t address) { return ub_from<half>(address); }

// `count` offsets at byte 8192: first, first + step...
LocalTensor<uint32_t> stepped_offsets(uint32_t first, uint32_t step, uint32_t count = 64) {
  const auto offsets = ub_from<uint32_t>(8192);
  for (uint32_t i = 0; i < count; ++i) offsets.SetValue(i, first + step * i);
  return offsets;
}

TEST_CASE("a repeat of Gather, Scatter or Brcb in place reads all its elements before it writes any") {
  const auto result_of = [](auto call) {
    KernelRig rig("950pr");
    std::vector<float> values;
    rig.run([&] {
      const auto x = floats_at(0);
      const auto swaps = ub_from<uint32_t>(8192);
      for (uint32_t i = 0; i < 64; ++i) {
        x.SetValue(i, static_cast<float>(i));
        swaps.SetValue(i, 4 * (i ^ 1U));
      }
      call(x, swaps);
      for (const uint32_t i : {0, 1, 8, 63}) values.push_back(x.GetValue(i));
    });
    return values;
  };
  const std::vector<float> swapped{1, 0, 9, 62};
  CHECK(result_of([](auto x, auto swaps) { Gather(x, x, swaps, 0, 64); }) == swapped);
  CHECK(result_of([](auto x, auto swaps) { Scatter(x, x, swaps, 0, 64); }) == swapped);
  CHECK(result_of([](auto x, auto) { Brcb(x, x, 1, {1, 8}); }) == std::vector<float>{0, 0, 1, 7});
}

TEST_CASE("offsets that lead into an operand, repeat or pass a 16-bit index are a warning") {
  check_rules({
      {"a2", "dst of Gather overlaps src",
       [](bool bad) { Gather(floats_at(256), floats_at(0), stepped_offsets(bad ? 4 : 0, 4), 0, 64); }},
      {"a2", "dst of Gather overlaps srcOffset",
       [](bool bad) { Gather(floats_at(bad ? 8224 : 8192), floats_at(0), stepped_offsets(0, 4), 0, 64); }},
      {"a2", "dst of Gatherb overlaps src",
       [](bool bad) {
         Gatherb(ub_from<uint32_t>(256), ub_from<uint32_t>(0), stepped_offsets(bad ? 32 : 0, 32), 1, {1, 8});
       }},
      {"310p", "dst of Scatter overlaps src",
       [](bool bad) { Scatter(floats_at(0), floats_at(256), stepped_offsets(bad ? 4 : 0, 4), 0, 64); }},
      {"310p", "offsets 0 and 1 of Scatter are both 0",
       [](bool bad) { Scatter(floats_at(0), floats_at(256), stepped_offsets(0, bad ? 0 : 4), 0, 64); }},
      {"950pr", "takes at most 131071",
       [](bool bad) {
         Gather(halves_at(0), in_ub<half>(16384, 70000), stepped_offsets(bad ? 131072 : 131070, 0), 0, 64);
       }},
      {"950pr", "a shift may not be negative",
       [](bool bad) {
         Duplicate(ub_from<int32_t>(256), bad ? -1 : 1, 64);
         ShiftLeft(ub_from<int32_t>(0), ub_from<int32_t>(0), ub_from<int32_t>(256), 64);
       }},
  });
}

TEST_CASE("lane-wise calls warn of the overlaps that still give a result") {
  check_rules({
      {"a2", "dst of Cast overlaps src only in part",
       [](bool bad) { Cast(floats_at(0), halves_at(bad ? 0 : 128), RoundMode::CAST_NONE, 64); }},
      {"a2", "dst of Cast overlaps src only in part",
       [](bool bad) { Cast(halves_at(bad ? 32 : 0), floats_at(0), RoundMode::CAST_NONE, 64); }},
      {"a2", "dst of Axpy overlaps src",
       [](bool bad) { Axpy(floats_at(0), halves_at(bad ? 128 : 256), half(1), 64); }},
      {"950pr", "dst of Adds overlaps src1",
       [](bool bad) { Adds(floats_at(0), floats_at(512), floats_at(0)[bad ? 63 : 64], 64); }},
      {"a2", "only through src1",
       [](bool bad) {
         const auto sum = floats_at(0);
         bad ? Add(sum, sum, floats_at(256), 64, 4, {1, 1, 1, 0, 0, 8})
             : Add(sum, floats_at(256), sum, 64, 4, {1, 1, 1, 0, 8, 0});
       }},
      {"a2", "block stride of dst of Abs is 0",
       [](bool bad) {
         Abs(floats_at(0), floats_at(256), bad ? 9 : 8, 1, {0, 1, 8, 8});
       }},
      {"950pr", "dst0 of Mull overlaps dst1",
       [](bool bad) {
         const auto source = ub_from<int32_t>(1024);
         Mull(ub_from<int32_t>(0), ub_from<int32_t>(bad ? 224 : 256), source, source, 64);
       }},
  });
}

TEST_CASE("comparisons, selections and reductions may work in place only from the same start") {
  constexpr auto kTwoTensors = SELMODE::VSEL_TENSOR_TENSOR_MODE;
  check_rules({
      {"a2", "dst of Compare overlaps src0",
       [](bool bad) {
         Compare(ub_from<uint8_t>(bad ? 0 : 256), floats_at(0), floats_at(512), CMPMODE::LT, 64, 1, {});
       }},
      {"a2", "dst of Compares overlaps src0 so that",
       [](bool bad) { Compares(ub_from<uint8_t>(bad ? 256 : 0), floats_at(0), 1.0F, CMPMODE::LT, 128); }},
      {"a2", "dst of Select overlaps src1 only in part",
       [](bool bad) {
         Select(floats_at(0), ub_from<uint8_t>(4096), floats_at(1024), floats_at(bad ? 32 : 0), kTwoTensors,
                128);
       }},
      {"a2", "dst of Select overlaps selMask",
       [](bool bad) {
         Select(floats_at(0), ub_from<uint8_t>(bad ? 480 : 512), floats_at(1024), floats_at(0), kTwoTensors,
                128);
       }},
      {"a2", "dst of GatherMask overlaps src0",
       [](bool bad) {
         uint64_t kept = 0;
         GatherMask(floats_at(bad ? 256 : 0), floats_at(0), uint8_t{1}, false, 0, {1, 4, 8, 0}, kept);
       }},
      {"a2", "dst of BlockReduceSum overlaps src",
       [](bool bad) { BlockReduceSum(floats_at(bad ? 256 : 0), floats_at(0), 4, 64, 1, 1, 8); }},
      {"a2", "sharedTmpBuffer of ReduceMax overlaps src",
       [](bool bad) { ReduceMax(floats_at(0), floats_at(0), floats_at(bad ? 512 : 0), 256); }},
      {"a2", "dst of ReduceSum overlaps src",
       [](bool bad) { ReduceSum(floats_at(bad ? 512 : 0), floats_at(0), floats_at(0), 256); }},
  });
}

TEST_CASE("calls that rearrange elements warn of shared bytes, also between two results") {
  check_rules({
      {"a2", "dst of Brcb overlaps src",
       [](bool bad) {
         Brcb(floats_at(0), floats_at(bad ? 224 : 256), 1, {1, 8});
       }},
      {"a2", "dst of Sort32 overlaps src1",
       [](bool bad) { Sort32(floats_at(0), floats_at(1024), ub_from<uint32_t>(bad ? 128 : 256), 1); }},
      {"a2", "dst of MrgSort overlaps src2",
       [](bool bad) {
         const uint16_t lengths[4] = {8, 8, 0, 0};
         const auto list = floats_at(1024);
         MrgSort(floats_at(bad ? 1024 : 2048), MrgSortSrcList<float>(floats_at(0), list, list, list),
                 MrgSort4Info(lengths, true, 3, 1));
       }},
      {"310p", "dst of RpSort16 overlaps src",
       [](bool bad) { RpSort16(halves_at(0), halves_at(bad ? 32 : 0), 1); }},
      {"310p", "dst of ProposalConcat overlaps src",
       [](bool bad) { ProposalConcat(halves_at(0), halves_at(bad ? 0 : 256), 1, 4); }},
      {"a2", "dst of Transpose overlaps src only in part",
       [](bool bad) { Transpose(halves_at(bad ? 32 : 0), halves_at(0)); }},
      {"a2", "dst of TransDataTo5HD overlaps src so that",
       [](bool bad) {
         LocalTensor<half> to[16];
         LocalTensor<half> from[16];
         for (uint32_t row = 0; row < 16; ++row) {
           to[row] = halves_at(32 * row + (bad ? 512 : 0));
           from[row] = halves_at(32 * row);
         }
         TransDataTo5HD(to, from, {false, false, 2, 16, 16});
       }},
      {"950pr", "dst0 of Interleave overlaps dst1",
       [](bool bad) {
         Interleave(floats_at(0), floats_at(bad ? 224 : 256), floats_at(1024), floats_at(2048), 64);
       }},
      {"950pr", "dst0 of DeInterleave overlaps dst1",
       [](bool bad) { DeInterleave(floats_at(0), floats_at(bad ? 96 : 128), floats_at(1024), 64); }},
      {"a2", "src1 of BilinearInterpolation overlaps src0",
       [](bool bad) {
         BilinearInterpolation(halves_at(0), halves_at(1024), stepped_offsets(0, 32),
                               halves_at(bad ? 1024 : 2048), 128, 1, false, 1, 128, 1,
                               ub_from<uint8_t>(4096));
       }},
  });
}

}  // namespace
}  // namespace aicsim::test
