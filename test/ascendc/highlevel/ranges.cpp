// The values that high-level calls take, and the sources that they may overwrite.
#include "constraint_bench.h"

namespace aicsim::test::constraints {
namespace {

// One value among sound ones, whose result the kernel reads.
#define WITH_VALUE(sound, stray, ...) \
  KERNEL(k.fill(x, sound); k.set(x, 5, BAD ? stray : sound); __VA_ARGS__; k.read(y, 5))

constexpr FmodConfig kOneRound{FmodAlgo::ITERATION_COMPENSATION, 1};

TEST_CASE("a value outside a call's range is a warning once its result is used") {
  check_twins({
      {"src of Sin holds 1e+10, but the call takes only values from -65504 to 65504",
       WITH_VALUE(65504, 1e10, Sin(y, x, 64))},
      {"src of Cos holds -inf", WITH_VALUE(-65504, -INFINITY, Cos(y, x, 64))},
      {"src of Tan holds 65504", WITH_VALUE(65503, 65504, Tan(y, x, 64))},
      {"src of Asin holds 1.5", WITH_VALUE(1, 1.5, Asin(y, x, 64))},
      {"src of Acos holds -1.5", WITH_VALUE(-1, -1.5, Acos(y, x, 64))},
      {"src of Asinh holds 70000", WITH_VALUE(0, 70000, Asinh(y, x, 64))},
      {"src of Acosh holds 0.5", WITH_VALUE(1, 0.5, Acosh(y, x, 64))},
      {"src of Atanh holds 0.995", WITH_VALUE(0.5, 0.995, Atanh(y, x, 64))},
      {"except between -0.001 and 0.001", WITH_VALUE(0.002, 0.0005, Atanh(y, x, 64))},
      {"src of Floor holds 3e+09", WITH_VALUE(2e9, 3e9, Floor(y, x, 64)), "310p"},
      {"src1 of Fmod holds 3e+09", WITH_VALUE(2e9, 3e9, Fmod(y, z, x, 64)), "310p"},
      {"src1 of Power holds 3e+09", WITH_VALUE(2, 3e9, Power(y, z, x, 64)), "310p"},
      {"src0 / src1 of Fmod holds 1e+09", WITH_VALUE(1e7, 1e9, Fmod<float, false, kOneRound>(y, x, z, 64)),
       "950pr"},
      {"src of Asin holds 2",
       KERNEL(k.fill(x, 0); k.set(x, 1000, BAD ? 2 : 1); Asin(y, x, k.scratch(2048), 1024); k.read(y, 1000))},
      {"src of Asin holds 2", WITH_VALUE(0, 2, Asin(z, x, 64); PipeBarrier<PIPE_V>(); Muls(y, z, 2.F, 64))},
  });
}

TEST_CASE("a value out of range is no finding in padding, or on a product that has no such range") {
  CHECK(findings_of("a2", KERNEL(k.fill(x, 0); k.set(x, 0, 2); Acosh(y, x, 64); k.read(y, 0)), true).empty());
  CHECK(findings_of("a2", KERNEL(k.set(k.unwritten, 0, 2); Acosh(y, k.unwritten, 64); k.read(y, 0)), true)
            .empty());
  CHECK(findings_of("a2", KERNEL(Acosh(y, k.unwritten, 64)), true).empty());
  CHECK(findings_of("a2", KERNEL(k.set(x, 64, 2); Asin(y, x, 64); k.read(y, 63)), true).empty());
  CHECK(findings_of("a2", WITH_VALUE(0, 3e9, Floor(y, x, 64)), true).empty());
  CHECK(findings_of("a2", WITH_VALUE(0, NAN, Asin(y, x, 64)), true).empty());
}

TEST_CASE("a call with no value in range, or whose shape leaves out padding, warns at once") {
  static constexpr uint32_t kShape[]{2, 6};
  check_twins({
      {"src of Asin holds 2", KERNEL(k.fill(x, BAD ? 2 : 1); Asin(y, x, 64))},
      {"src1 of Power holds -2", KERNEL(Power(as<int32_t>(y), as<int32_t>(x), BAD ? -2 : 2, 64))},
      {"src of LogSoftMax holds -inf",
       KERNEL(k.set(x, BAD ? 5 : 6, -INFINITY); LogSoftMax(y, z, z[64], x, k.scratch(), {}, {2, 8, 2, 6}))},
      {"takes only 0 and 1",
       KERNEL(k.set(x, BAD ? 13 : 14, 0.5); ReduceAll<float, Pattern::Reduce::AR>(y, x, kShape, true))},
      {"gamma of GroupNorm holds 101",
       KERNEL(k.set(z, 1, BAD ? 101 : 100); GroupNorm(y, y[64], y[128], x, z, z[64], 1e-5F, group_tiling()))},
      {"the padding of src of LayerNorm holds 1",
       KERNEL(k.fill(x, 0); k.set(x, BAD ? 14 : 13, 1);
              LayerNorm(y, y[64], y[128], x, z, z[64], 1e-5F, row_tiling<LayerNormTiling>(2, 8, 6)))},
      {"scale of AscendQuant holds 70000",
       KERNEL(AscendQuant(as<int8_t>(y), x, BAD ? 70000.F : 60000.F, 0.F, 64U))},
      {"scale of AscendQuant holds 70000",
       KERNEL(k.set(z, BAD ? 31 : 32, 70000); AscendQuant(as<int8_t>(y), x, z, 0.F, 32U, 64U))},
  });
}

TEST_CASE("a source that a call may overwrite is undefined afterwards") {
  static constexpr uint32_t kShape[]{2, 8};
  const std::vector<Twins> readers{
      {"", KERNEL(Sin<float, BAD>(y, x, 64); k.read(x, 63))},
      {"", KERNEL(Exp<float, 10, BAD>(y, x, 64); k.read(x, 0))},
      {"",
       KERNEL(LayerNorm<float, BAD>(y, y[64], y[128], x, z, z[64], 1e-5F, row_tiling<LayerNormTiling>(2, 8));
              k.read(x, 15))},
      {"",
       KERNEL(GroupNorm<float, BAD>(y, y[64], y[128], x, z, z[64], 1e-5F, group_tiling()); k.read(x, 63))},
      {"", KERNEL(ReduceSum<float, Pattern::Reduce::AR, BAD>(y, x, kShape, true); k.read(x, 15))},
      {"",
       KERNEL(Select<float, uint8_t, BAD>(y, z, 0.F, as<uint8_t>(x), k.scratch(), {2, 8, 32}); k.read(x, 0))},
  };
  for (const Twins& each : readers) {
    const std::vector<Finding> found = findings_of("a2", each.kernel, true);
    REQUIRE(found.size() == 1);
    CHECK(found[0].kind == FindingKind::Uninitialized);
    CHECK_THAT(found[0].message, contains("temporaries"));
    CHECK(findings_of("a2", each.kernel, false).empty());
  }
  // The flag is reserved for Tanh, and a result that replaces the source is sound.
  CHECK(findings_of("a2", KERNEL(Tanh<float, true>(y, x, 64); k.read(x, 0)), true).empty());
  CHECK(findings_of("a2", KERNEL(Sin<float, true>(y, x, 64); k.read(x, 64)), true).empty());
  CHECK(findings_of(
            "a2",
            KERNEL(LayerNorm<float, true>(x, y, y[64], x, z, z[64], 1e-5F, row_tiling<LayerNormTiling>(2, 8));
                   k.read(x, 0)),
            true)
            .empty());
}

}  // namespace
}  // namespace aicsim::test::constraints
