#include <cmath>

#include "tile_bench.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

constexpr double kUnselected = TileBench::kBlank;

Values packed_bits(int64_t lanes, const std::function<bool(int64_t)>& holds) {
  Values bytes(lanes / 8);
  for (int64_t lane = 0; lane < lanes; ++lane) bytes[lane / 8] += holds(lane) ? 1 << lane % 8 : 0;
  return bytes;
}

bool every_third(int64_t lane) { return lane % 3 == 0; }

// The ramp where `holds`, and -1 elsewhere.
Values ramp_where(int64_t count, const std::function<bool(int64_t)>& holds) {
  return values_of(count, [&](int64_t lane) { return holds(lane) ? lane : -1; });
}

Values followed_by(Values values, size_t size, double filler) {
  values.resize(size, filler);
  return values;
}

Values compare_five_lanes(TileBench& b) {
  const auto dst = b.blank<uint8_t>(8);
  Compares(dst, b.tensor<float>(ramp(64)), 20.0F, CMPMODE::LT, 5, 1, {});
  return b.read(dst);
}

TEST_CASE("Compare writes a bit per lane") {
  check_cases({
      {"count", kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<uint8_t>(32);
         Compare(dst, b.tensor<half>(ramp(256)), b.tensor<half>(Values(256, 130)), CMPMODE::GE, 256);
         return b.read(dst);
       },
       packed_bits(256, [](int64_t lane) { return lane >= 130; })},
      {"operator", kEveryProduct,
       [](TileBench& b) {
         auto dst = b.blank<uint8_t>(16);
         dst = b.tensor<float>(ramp(128)) <= b.blank<float>(128);
         return b.read(dst);
       },
       packed_bits(128, [](int64_t lane) { return lane <= kUnselected; })},
      {"strides move the sources only", kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<uint8_t>(16);
         Compare(dst, b.tensor<float>(ramp(256)), b.tensor<float>(Values(8, 150)), CMPMODE::LT, 64, 2,
                 {1, 2, 0, 8, 16, 0});
         return b.read(dst);
       },
       packed_bits(128, [](int64_t lane) { return lane / 8 * 16 + lane % 8 < 150; })},
      {"the mask is ignored",
       {"a2", "310p"},
       compare_five_lanes,
       packed_bits(64, [](int64_t lane) { return lane < 20; })},
      {"the mask is obeyed",
       {"950pr"},
       compare_five_lanes,
       packed_bits(64, [](int64_t lane) { return lane < 5; })},
      {"NaN is not even unequal", kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<uint8_t>(8);
         const Values values = values_of(64, [](int64_t lane) { return every_third(lane) ? 2 : NAN; });
         CompareScalar(dst, b.tensor<float>(values), 1.0F, CMPMODE::NE, 64);
         return b.read(dst);
       },
       packed_bits(64, every_third)},
      {"a scalar in a tensor, on the left",
       {"950pr"},
       [](TileBench& b) {
         static constexpr BinaryConfig kLeft{0};
         const auto dst = b.blank<uint8_t>(8);
         const auto src = b.tensor<int32_t>(ramp(64));
         Compares<BinaryDefaultType, BinaryDefaultType, true, kLeft>(dst, src[11], src, CMPMODE::LT, 64);
         return b.read(dst);
       },
       packed_bits(64, [](int64_t lane) { return 11 < lane; })},
      {"through the register", kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<uint8_t>(16);
         Compare(b.tensor<half>(ramp(128)), b.blank<half>(128), CMPMODE::GT, 128, {});
         PipeBarrier<PIPE_V>();
         GetCmpMask(dst);
         return b.read(dst);
       },
       packed_bits(128, [](int64_t lane) { return lane > kUnselected; })},
  });
}

TEST_CASE("on the 950, Compare takes a last partial repeat too") {
  check_cases({{"count",
                {"950pr"},
                [](TileBench& b) {
                  const auto dst = b.blank<uint8_t>(4);
                  Compares(dst, b.tensor<float>(ramp(32)), 20.0F, CMPMODE::LT, 32);
                  return b.read(dst);
                },
                packed_bits(32, [](int64_t lane) { return lane < 20; })}});
}

TEST_CASE("Compare leaves out a last partial repeat, with a warning") {
  TileBench b;
  Values bits;
  b.run([&] {
    const auto dst = b.blank<uint8_t>(16);
    Compares(dst, b.tensor<float>(ramp(100)), -1.0F, CMPMODE::GT, 100);
    bits = b.read(dst);
  });
  CHECK(bits == followed_by(Values(8, 255), 16, kUnselected));
  REQUIRE(b.rig.findings().size() == 1);
  CHECK_THAT(b.rig.findings()[0].message, contains("the last 36 of its 100"));
}

struct SelectOperands {
  explicit SelectOperands(TileBench& b)
      : dst(b.blank<float>(128)),
        bits(b.tensor<uint8_t>(packed_bits(128, every_third))),
        ramped(b.tensor<float>(ramp(128))),
        minus(b.tensor<float>(Values(128, -1))) {}

  LocalTensor<float> dst;
  LocalTensor<uint8_t> bits;
  LocalTensor<float> ramped;
  LocalTensor<float> minus;
};

TileCase selecting(const char* name, const std::function<void(SelectOperands&)>& call, Values expected) {
  return {name, kEveryProduct,
          [=](TileBench& b) {
            SelectOperands operands(b);
            call(operands);
            return b.read(operands.dst);
          },
          std::move(expected)};
}

template <class T>
void load_register(const LocalTensor<T>& src) {
  SetCmpMask(src);
  PipeBarrier<PIPE_V>();
  SetVectorMask<float>(64);
}

TEST_CASE("Select takes src0 where the bit is set") {
  using enum SELMODE;
  const Values consumed = ramp_where(128, every_third);
  const Values repeated = ramp_where(128, [](int64_t lane) { return every_third(lane % 64); });
  check_cases({
      selecting(
          "mode 0", [](auto& o) { Select(o.dst, o.bits, o.ramped, o.minus, VSEL_CMPMASK_SPR, 128); },
          repeated),
      selecting(
          "mode 1", [](auto& o) { Select(o.dst, o.bits, o.ramped, -1.0F, VSEL_TENSOR_SCALAR_MODE, 101); },
          followed_by(ramp_where(101, every_third), 128, kUnselected)),
      selecting(
          "mode 2",
          [](auto& o) {
            uint64_t mask[2] = {0xFF00, 0};
            Select(o.dst, o.bits, o.ramped, o.minus, VSEL_TENSOR_TENSOR_MODE, mask, 2, {});
          },
          values_of(128, [&](int64_t lane) { return lane % 64 / 8 == 1 ? consumed[lane] : kUnselected; })),
      selecting(
          "bits in the register",
          [](auto& o) {
            load_register(o.bits);
            Select<float, VSEL_CMPMASK_SPR>(o.dst, o.ramped, o.minus, 2, {});
          },
          repeated),
      selecting(
          "the scalar in the register",
          [](auto& o) {
            load_register(o.minus);
            Select(o.dst, o.bits, o.ramped, 2, {});
          },
          consumed),
      selecting(
          "the bits' address in the register",
          [](SelectOperands& o) {
            const auto pointer = o.dst.ReinterpretCast<uint32_t>();
            pointer.SetValue(0, static_cast<uint32_t>(reinterpret_cast<uintptr_t>(o.bits.GetPhyAddr())));
            load_register(pointer);
            Select<float, VSEL_TENSOR_TENSOR_MODE>(o.dst, o.ramped, o.minus, 2, {});
          },
          consumed),
  });
}

// What GatherMask keeps of a ramp, by rsvdCnt.
template <class Pattern>
Values kept_of_ramp(TileBench& b, const Pattern& pattern, bool counting, uint32_t mask,
                    GatherMaskParams params) {
  const auto dst = b.blank<float>(256);
  uint64_t count = 0;
  GatherMask(dst, b.tensor<float>(ramp(256)), pattern, counting, mask, params, count);
  Values kept = b.read(dst);
  if (kept[count] == kUnselected) kept.resize(count);
  return kept;
}

Values keep_ends_of_70(TileBench& b) {
  return kept_of_ramp(b, b.tensor<uint32_t>({0x8000'0001, 0, 0xFFFF'FF20}), true, 70, {1, 2, 4, 0});
}

TEST_CASE("GatherMask packs what its pattern keeps") {
  std::vector<TileCase> cases{
      {"each repeat counts", {"a2", "950pr"}, keep_ends_of_70, {0, 31, 69, 32, 63, 101}},
      {"the count is the total", {"310p"}, keep_ends_of_70, {0, 31, 32}},
      {"all of each row",
       {"a2", "950pr"},
       [](TileBench& b) {
         return kept_of_ramp(b, uint8_t{7}, true, 3, {1, 2, 2, 0});
       },
       {0, 1, 2, 16, 17, 18}},
      {"block stride",
       kEveryProduct,
       [](TileBench& b) {
         return kept_of_ramp(b, b.tensor<uint32_t>({0x0101, 1}), false, 0, {2, 1, 8, 0});
       },
       {0, 16, 64}},
  };
  for (uint8_t pattern = 1; pattern <= 6; ++pattern) {
    const int step = pattern <= 2 ? 2 : 4;
    cases.push_back(
        {"built-in pattern",
         {"310p"},
         [=](TileBench& b) {
           return kept_of_ramp(b, pattern, false, 0, {1, 3, 8, 0});
         },
         values_of(192 / step, [=](int64_t index) { return index * step + pattern + 1 - step; })});
  }
  check_cases(cases);
}

TEST_CASE("Gather, Gatherb and Brcb move elements and blocks") {
  check_cases({
      {"Gather", kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<half>(200);
         const auto offsets =
             b.tensor<uint32_t>(values_of(200, [](int64_t lane) { return 2 * (199 - lane); }));
         Gather(dst, b.tensor<half>(ramp(203)), offsets, 6, 200);
         return b.read(dst);
       },
       values_of(200, [](int64_t lane) { return 202 - lane; })},
      {"Gather with a mask",
       kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<float>(10);
         const auto offsets = b.tensor<uint32_t>(values_of(66, [](int64_t lane) { return 4 * lane; }));
         Gather(dst, b.tensor<float>(ramp(66)), offsets, 0, 2, 2, 1);
         return b.read(dst);
       },
       {0, 1, kUnselected, kUnselected, kUnselected, kUnselected, kUnselected, kUnselected, 64, 65}},
      {"Gatherb",
       {"a2", "950pr"},
       [](TileBench& b) {
         const auto dst = b.blank<uint32_t>(64);
         const auto offsets =
             b.tensor<uint32_t>(values_of(8, [](int64_t block) { return 32 * (7 - block); }));
         Gatherb(dst, b.tensor<uint32_t>(ramp(64)), offsets, 1, {1, 8});
         return b.read(dst);
       },
       values_of(64, [](int64_t lane) { return (7 - lane / 8) * 8 + lane % 8; })},
      {"Brcb", kEveryProduct,
       [](TileBench& b) {
         const auto dst = b.blank<half>(256);
         Brcb(dst, b.tensor<half>(ramp(16)), 2, {2, 1});
         return b.read(dst);
       },
       values_of(256, [](int64_t lane) { return lane / 32 + lane / 16 % 2 * 8; })},
  });
}

void gather_from(TileBench& b, double offset) {
  Gather(b.blank<float>(8), b.blank<float>(8), b.tensor<uint32_t>({offset}), 0, 1);
}

TEST_CASE("misused compares and gathers are faults") {
  using enum FindingKind;
  check_faults({
      {"a2", [](TileBench& b) { Compares(b.blank<uint8_t>(8), b.blank<int32_t>(64), 1, CMPMODE::LT, 64); },
       NotOnProduct, "does not take int32_t"},
      {"a2", [](TileBench& b) { Compares(b.blank<uint8_t>(8), 1.0F, b.blank<float>(64), CMPMODE::LT, 64); },
       NotOnProduct, "flexible_scalar"},
      {"310p",
       [](TileBench& b) {
         kept_of_ramp(b, uint8_t{7}, false, 0, {1, 1, 8, 0});
       },
       NotOnProduct, "pattern_7"},
      {"a2",
       [](TileBench& b) {
         kept_of_ramp(b, b.blank<uint16_t>(8), false, 0, {1, 1, 8, 0});
       },
       InvalidArgument, "needs uint32_t"},
      {"a2",
       [](TileBench& b) {
         uint64_t count = 0;
         GatherMask(b.blank<half>(16), b.blank<half>(32), b.tensor<uint16_t>({0xFFFF, 1}), true, 32,
                    {1, 1, 8, 8}, count);
       },
       OutOfBounds, "VREDUCE"},
      {"a2", [](TileBench& b) { gather_from(b, 32); }, OutOfBounds, "VGATHER"},
      {"a2", [](TileBench& b) { gather_from(b, 2); }, Misaligned, "not a multiple of 4"},
      {"a2",
       [](TileBench& b) {
         Brcb(b.blank<float>(56), b.blank<float>(8), 1, {1, 8});
       },
       OutOfBounds, "VBRCB"},
  });
}

}  // namespace
}  // namespace aicsim::test
