// Modes that a kernel leaves for the next one, or takes from the last.
#include "analysis/checks/twin_kernels.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

void load_padded_image() {
  static constexpr IsResetLoad3dConfig kKeepsPadding{true, false};
  LoadData3DParamsV2<half> params;
  params.l1H = params.l1W = 4;
  params.padList[0] = 4;
  params.channelSize = params.kExtension = params.mExtension = 16;
  LoadData<half, kKeepsPadding>(whole_tile(TPosition::A2), whole_tile(TPosition::A1), params);
}

TEST_CASE("a mode that the kernel leaves changed is a warning") {
  check_twin_kernels(Severity::Warning, FindingKind::LeftoverState,
                     {{"saturation mode of floats",
                       [](void*, bool faulty) {
                         const bool before = GetSaturationFlag<SaturationMode::FLOAT>();
                         SetSaturationFlag<SaturationMode::FLOAT>(!before);
                         if (!faulty) SetSaturationFlag<SaturationMode::FLOAT>(before);
                       }},
                      {"bit 48",
                       [](void*, bool faulty) {
                         SetCtrlSpr<48, 48>(0);
                         if (!faulty) ResetCtrlSpr<48, 48>();
                       },
                       "950pr"},
                      {"bit 48",
                       [](void*, bool faulty) {
                         if (!faulty) AscendCUtils::SetOverflow(1);
                         AscendCUtils::SetOverflow(0);
                       },
                       "950pr"},
                      {"bit 59",
                       [](void*, bool faulty) {
                         SetCtrlSpr<59, 59>(1);
                         if (!faulty) InitSocState();
                       },
                       "950pr"},
                      {"HF32 mode",
                       [](void*, bool faulty) {
                         SetHF32Mode(HF32Mode::ENABLE);
                         if (!faulty) SetHF32Mode(HF32Mode::DISABLE);
                       },
                       "a2", KernelKind::Cube},
                      {"boundary in L1",
                       [](void*, bool faulty) {
                         SetLoadDataBoundary(2048);
                         if (!faulty) SetLoadDataBoundary(0);
                       },
                       "a2", KernelKind::Cube},
                      {"repeat count of the 3D load",
                       [](void*, bool faulty) {
                         SetLoadDataRepeat({1, 2, 0});
                         if (!faulty) SetLoadDataRepeat({1, 1, 0});
                       },
                       "a2", KernelKind::Cube}});
}

TEST_CASE("using a mode that the kernel never set is a warning") {
  static const auto fill_under_mask = [] {
    Duplicate<half, false>(whole_tile(TPosition::VECCALC), half(1), MASK_PLACEHOLDER, 1, 1, 8);
  };
  check_twin_kernels(Severity::Warning, FindingKind::LeftoverState,
                     {{"Duplicate uses the mask",
                       [](void*, bool faulty) {
                         faulty ? SetMaskNorm() : ResetMask();
                         fill_under_mask();
                       }},
                      {"Duplicate uses the mask",
                       [](void*, bool faulty) {
                         if (!faulty) InitSocState();
                         fill_under_mask();
                       }},
                      {"Duplicate uses the mask",
                       [](void*, bool faulty) {
                         if (!faulty) Duplicate(whole_tile(TPosition::VECCALC), half(0), 128);
                         fill_under_mask();
                       }},
                      {"uses the padding value",
                       [](void*, bool faulty) {
                         if (!faulty) SetLoadDataPaddingValue(half(1));
                         load_padded_image();
                       },
                       "a2", KernelKind::Cube},
                      {"uses the padding value",
                       [](void*, bool faulty) {
                         if (!faulty) InitSocState();
                         load_padded_image();
                       },
                       "a2", KernelKind::Cube},
                      {"uses the number of ND matrices",
                       [](void* gm, bool faulty) {
                         if (!faulty) SetFixpipeNz2ndFlag(1, 0, 0);
                         DataCopy(in_gm<float>(gm), whole_tile<float>(TPosition::CO1),
                                  DataCopyCO12DstParams(16, 16, 16, 16, NoQuant, 0, false, true));
                       },
                       "a2", KernelKind::Cube},
                      {"uses the quantisation parameter",
                       [](void* gm, bool faulty) {
                         if (!faulty) SetFixpipePreQuantFlag(0x3F80'0000);
                         DataCopy(in_gm<half>(gm), whole_tile<int32_t>(TPosition::CO1),
                                  DataCopyCO12DstParams(16, 16, 16, 16, DEQF16, 0, false, false));
                       },
                       "a2", KernelKind::Cube}});
}

TEST_CASE("InitSocState sets the dequantisation scale to 1 where the manual says so") {
  FullyCheckedRig rig("950pr");
  auto* result = rig.allocate<half>(16);
  rig.run([&] {
    InitSocState();
    Duplicate(in_ub<int32_t>(0, 64), 7, 64);
    Cast(in_ub<half>(256, 64), in_ub<int32_t>(0, 64), RoundMode::CAST_NONE, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm<half>(result), in_ub<half>(256, 64), 16);
  });
  CHECK(static_cast<float>(rig.download(result, 1)[0]) == 7);
  CHECK(rig.errors().empty());
}

void copy_through_nd_cache(void* gm) {
  DataCopy<float, 1>(in_ub<float>(0, 64), in_gm<float>(gm), {{{1}, {1}, {64}, {0}, {0}}, 0});
  PipeBarrier<PIPE_ALL>();
}

void store_block_at(void* gm, uint64_t element) {
  DataCopy(in_gm<float>(gm)[element], in_ub<float>(0, 64), 8);
  PipeBarrier<PIPE_ALL>();
}

TEST_CASE("an NdDma copy that may find old bytes in its cache is a warning") {
  check_twin_kernels(Severity::Warning, FindingKind::CacheCoherence,
                     {{"has not emptied",
                       [](void* gm, bool faulty) {
                         if (!faulty) NdDmaDci();
                         copy_through_nd_cache(gm);
                       },
                       "950pr"},
                      {"changed after an earlier one",
                       [](void* gm, bool faulty) {
                         NdDmaDci(), copy_through_nd_cache(gm), store_block_at(gm, 56);
                         if (!faulty) NdDmaDci();
                         copy_through_nd_cache(gm);
                       },
                       "950pr"},
                      {"changed after an earlier one",
                       [](void* gm, bool faulty) {
                         NdDmaDci(), copy_through_nd_cache(gm), store_block_at(gm, faulty ? 0 : 64);
                         copy_through_nd_cache(gm);
                       },
                       "950pr"}});
}

}  // namespace
}  // namespace aicsim::test
