// The manual's rules for copies and cube calls that a chip does not enforce. Each twin is at the rule's edge.
#include <random>
#include <set>

#include "analysis/checks/twin_kernels.h"
#include "ascendc/copy/copy_rules.h"

namespace aicsim::test {
namespace {

using namespace AscendC;
using enum KernelKind;

// The faulty value or its twin, as the type that the call's field has.
struct Either {
  bool faulty;
  int64_t wrong;
  int64_t right;

  template <class T>
  operator T() const {
    return static_cast<T>(faulty ? wrong : right);
  }
};

LocalTensor<half> ub_halves() { return whole_tile(TPosition::VECCALC); }
LocalTensor<half> l1_halves() { return whole_tile(TPosition::A1); }
LocalTensor<float> l0c_floats() { return whole_tile<float>(TPosition::CO1); }

void expect_rule_warnings(const std::vector<TwinKernel>& table) {
  check_twin_kernels(Severity::Warning, FindingKind::InvalidArgument, table);
}

TEST_CASE("a copy that writes some byte twice is a warning") {
  expect_rule_warnings(
      {{"DataCopy writes some bytes",
        [](void* gm, bool faulty) {
          DataCopy(l1_halves(), in_gm<half>(gm), Nd2NzParams(1, 20, 32, 0, 32, Either{faulty, 19, 20}, 1, 0));
        },
        "a2", Cube},
       {"DataCopy writes some bytes",
        [](void* gm, bool faulty) {
          DataCopy(l1_halves(), in_gm<half>(gm), Nd2NzParams(2, 4, 16, 64, 16, 1, 2, Either{faulty, 32, 16}));
        },
        "a2", Cube},
       {"Fixpipe writes some bytes",
        [](void* gm, bool faulty) {
          Fixpipe(in_gm<float>(gm), l0c_floats(),
                  FixpipeParamsV220(20, 16, 16, Either{faulty, 19, 20}, false));
        },
        "a2", Cube},
       {"Fixpipe writes some bytes",
        [](void* gm, bool faulty) {
          Fixpipe<float, float, CFG_NZ>(in_gm<float>(gm), l0c_floats(),
                                        FixpipeParamsV220(32, 16, 16, Either{faulty, 31, 32}, false));
        },
        "a2", Cube},
       {"LoadDataWithTranspose writes some bytes",
        [](void*, bool faulty) {
          LoadDataWithTranspose(whole_tile<int8_t>(TPosition::B2), whole_tile<int8_t>(TPosition::B1),
                                LoadData2dTransposeParams(0, 2, 1, Either{faulty, 0, 1}, 0));
        },
        "a2", Cube},
       {"overlap or interleave",
        [](void* gm, bool faulty) {
          NdDmaDci();
          DataCopy<half, 2>(ub_halves(), in_gm<half>(gm),
                            {{{1, 4}, {2, faulty ? 3U : 7U}, {4, 2}, {0, 0}, {0, 0}}, half(0)});
        },
        "950pr"}});
}

TEST_CASE("loops overlap exactly when two of their runs share a byte") {
  std::mt19937 random(3);
  const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % end); };
  KernelRig rig;
  for (int trial = 0; trial < 200; ++trial) {
    const Bytes length{1 + below(3)};
    const std::array<Axis, 3> loops{Axis{1 + below(3), {below(9)}}, Axis{1 + below(3), {below(25) - 12}},
                                    Axis{1 + below(3), {below(40)}}};
    std::multiset<int64_t> bytes;
    for (int64_t i = 0; i < length.count * loops[0].count * loops[1].count * loops[2].count; ++i) {
      int64_t at = i % length.count;
      int64_t rest = i / length.count;
      for (const Axis& loop : loops) at += rest % loop.count * loop.stride.count, rest /= loop.count;
      bytes.insert(at);
    }
    const auto warnings = [&] { return rig.findings().empty() ? 0 : rig.findings()[0].count; };
    const uint64_t before = warnings();
    rig.run([&] { api::expect_no_overlap("a copy", "strides", length, {loops[0], loops[1], loops[2]}); });
    REQUIRE((warnings() > before) == (std::ranges::adjacent_find(bytes) != bytes.end()));
    REQUIRE(api::reach_of(length, {loops[0], loops[1], loops[2]}).count == *bytes.rbegin() + 1);
  }
}

void pad_five_halves(void* gm, bool has_own_value, float value = 0) {
  DataCopyPad(ub_halves(), in_gm<half>(gm), DataCopyExtParams{1, 10, 0, 0, 0},
              {has_own_value, 0, 11, half(value)});
  PipeBarrier<PIPE_ALL>();
}

TEST_CASE("a pad value that no copy heeds, or that does not fit the elements, is a warning") {
  expect_rule_warnings(
      {{"SetPadValue has no effect",
        [](void* gm, bool faulty) { SetPadValue(half(9)), pad_five_halves(gm, faulty); }},
       {"SetPadValue has no effect",
        [](void* gm, bool faulty) { SetPadValue(half(9)), pad_five_halves(gm, true, faulty ? 8 : 9); }},
       {"SetPadValue has no effect",
        [](void* gm, bool faulty) {
          SetPadValue(half(9)), pad_five_halves(gm, true);
          if (faulty) SetPadValue(half(8));
          pad_five_halves(gm, false);
        }},
       {"the float that SetPadValue was given",
        [](void* gm, bool faulty) {
          faulty ? SetPadValue(1.F) : SetPadValue(half(1));
          pad_five_halves(gm, false);
        }},
       {"fit in the 2-byte element", [](void* gm, bool faulty) {
          DataCopyPad(ub_halves(), in_gm<half>(gm), DataCopyParams(1, 10, 0, 0),
                      DataCopyPadParams(true, 0, 11, Either{faulty, 0x10000, -1}));
        }}});
}

void load_image_part(uint16_t rows, uint16_t columns) {
  LoadData3DParamsV2<half> params;
  params.l1H = 5;
  params.l1W = 8;
  params.channelSize = 32;
  params.mExtension = rows;
  params.kExtension = columns;
  LoadData(whole_tile(TPosition::A2), l1_halves(), params);
}

TEST_CASE("a load's argument that the manual rules out is a warning") {
  expect_rule_warnings(
      {{"dstNzMatrixStride of DataCopy is 16400",
        [](void* gm, bool faulty) {
          DataCopy(LocalTensor<half>(TPosition::A1, 0, 20000), in_gm<half>(gm),
                   Nd2NzParams(2, 1, 16, 16, 16, 1, 1, Either{faulty, 16400, 16384}));
        },
        "a2", Cube},
       {"ifTranspose of LoadData is set",
        [](void* gm, bool faulty) {
          LoadData(l1_halves(), in_gm<half>(gm), LoadData2DParams(0, 1, 1, 0, 0, faulty, 0));
        },
        "a2", Cube},
       {"addrMode of LoadData",
        [](void* gm, bool faulty) {
          const LoadData2DParams descending(1, 2, 1, 0, 0, false, 1);
          LoadData(whole_tile(faulty ? TPosition::A2 : TPosition::A1), in_gm<half>(gm), descending);
        },
        "a2", Cube},
       {"dstGap of LoadData is set",
        [](void*, bool faulty) {
          LoadData(whole_tile(TPosition::A2), l1_halves(),
                   LoadData2DParams(0, Either{faulty, 2, 1}, 1, 0, 1, false, 0));
        },
        "950pr", Cube},
       {"mExtension, short of",
        [](void*, bool faulty) {
          load_image_part(Either{faulty, 31, 33}, 32);
        },
        "a2", Cube},
       {"kExtension, short of",
        [](void*, bool faulty) {
          load_image_part(32, Either{faulty, 15, 17});
        },
        "a2", Cube},
       {"l1W of SetFmatrix is 0",
        [](void*, bool faulty) {
          const std::array<uint8_t, PAD_SIZE> pads{};
          SetFmatrix(1, Either{faulty, 0, 1}, pads.data(), FmatrixMode::FMATRIX_LEFT);
        },
        "a2", Cube},
       {"blockLen of DataCopy is 3",
        [](void*, bool faulty) {
          DataCopy(LocalTensor<float>(TPosition::C2, 0, 64), whole_tile<float>(TPosition::C1),
                   DataCopyParams(1, Either{faulty, 3, 4}, 0, 0));
        },
        "950pr", Cube},
       {"blockNum or dstGap of Fill",
        [](void*, bool faulty) {
          Fill(l1_halves(), InitConstValueParams<half>(1, Either{faulty, 32, 16}, 0, half(0)));
        },
        "310p"},
       {"ndNum of DataCopy is 2",
        [](void*, bool faulty) {
          DataCopy(l1_halves(), ub_halves(), Nd2NzParams(Either{faulty, 2, 1}, 1, 16, 16, 16, 1, 1, 16));
        },
        "950pr", MixOneVector},
       {"blockCount of DataCopy is 0",
        [](void*, bool faulty) {
          DataCopy(l1_halves(), ub_halves(), DataCopyParams(Either{faulty, 0, 1}, 1, 0, 0));
        },
        "950pr", MixOneVector},
       {"no Matmul registered",
        [](void* gm, bool faulty) {
          faulty ? DataCopy(l1_halves(), ub_halves(), 16) : DataCopy(l1_halves(), in_gm<half>(gm), 16);
        },
        "a2", MixOneVector}});
}

TEST_CASE("a store's argument that the manual rules out is a warning") {
  expect_rule_warnings({{"the scale of Fixpipe",
                         [](void* gm, bool faulty) {
                           FixpipeParamsV220 params(16, 16, 16, 16, false);
                           params.quantPre = DEQF16;
                           params.deqScalar = faulty ? 2 : 0x4000'0000;
                           Fixpipe(in_gm<half>(gm), whole_tile<int32_t>(TPosition::CO1), params);
                         },
                         "a2", Cube},
                        {"dstNdStride of SetFixpipeNz2ndFlag",
                         [](void*, bool faulty) {
                           SetFixpipeNz2ndFlag(2, 1, Either{faulty, 65536, 65535});
                         },
                         "a2", Cube},
                        {"nSize, in bytes, of Fixpipe is 48",
                         [](void*, bool faulty) {
                           static constexpr FixpipeConfig kToUb{CO2Layout::ROW_MAJOR, true};
                           FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> params;
                           params.nSize = faulty ? 12 : 8;
                           params.mSize = params.srcStride = params.dstStride = 16;
                           Fixpipe<float, float, kToUb>(whole_tile<float>(TPosition::VECCALC), l0c_floats(),
                                                        params);
                         },
                         "950pr", Mix}});
  check_twin_kernels(Severity::Warning, FindingKind::Misaligned,
                     {{"for an NZ or DN result",
                       [](void* gm, bool faulty) {
                         Fixpipe<float, float, CFG_NZ>(in_gm<float>(gm)[faulty ? 4 : 8], l0c_floats(),
                                                       FixpipeParamsV220(16, 16, 16, 32, false));
                       },
                       "a2", Cube},
                      {"in loop mode",
                       [](void* gm, bool faulty) {
                         SetLoopModePara({1, 1, 0, 0, 0, 0}, DataCopyMVType::OUT_TO_UB);
                         DataCopy(ub_halves(), in_gm<half>(gm)[faulty ? 8 : 16], 16);
                         ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
                       },
                       "950pr"}});
}

// Holds `needed` elements, or one fewer if `faulty`.
template <class T = half>
GlobalTensor<T> sized_for(void* gm, uint64_t needed, bool faulty) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(static_cast<T*>(gm), needed - (faulty ? 1 : 0));
  return tensor;
}

TEST_CASE("an access that passes the size given to SetGlobalBuffer is a note") {
  check_twin_kernels(
      Severity::Note, FindingKind::OutOfBounds,
      {{"reaches 64 elements into a tensor that has 63 left",
        [](void* gm, bool faulty) { DataCopy(ub_halves(), sized_for(gm, 64, faulty), 64); }},
       {"has 0 left",
        [](void* gm, bool faulty) { DataCopy(ub_halves(), sized_for(gm, 64, false)[faulty ? 64 : 48], 16); }},
       {"has 0 left",
        [](void* gm, bool faulty) {
          const GlobalTensor<half> past = sized_for(gm, 64, false)[80];
          DataCopy(ub_halves(), past[faulty ? 0 : -32], 16);
        }},
       {"DataCopyPad passes",
        [](void* gm, bool faulty) {
          DataCopyPad(sized_for(gm, 13, faulty), ub_halves(), DataCopyExtParams{2, 10, 0, 6, 0});
        }},
       {"GetValue passes", [](void* gm, bool faulty) { std::ignore = sized_for(gm, 8, faulty).GetValue(7); }},
       {"reaches 110 elements",
        [](void* gm, bool faulty) {
          DataCopy(l1_halves(), sized_for(gm, 110, faulty), Nd2NzParams(1, 4, 20, 0, 30, 16, 1, 0));
        },
        "a2", Cube},
       {"LoadData passes",
        [](void* gm, bool faulty) {
          LoadData(l1_halves(), sized_for(gm, 1024, faulty), LoadData2DParams(1, 2, 2, 0, 0, false, 0));
        },
        "a2", Cube},
       {"Fixpipe passes",
        [](void* gm, bool faulty) {
          Fixpipe(sized_for<float>(gm, 2 * 30 + 20, faulty), l0c_floats(),
                  FixpipeParamsV220(20, 3, 16, 30, false));
        },
        "a2", Cube}});
}

}  // namespace
}  // namespace aicsim::test
