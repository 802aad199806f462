// Converts between the cube's parameter structs and their bit-packed forms, such as MmadBitModeParams.
#include "aicsim/cube/bit_mode.h"

#include "ascendc/core/checks.h"

namespace AscendC {

// Each list pairs the fields of a packed struct with the members of the plain one.
// clang-format off
#define AICSIM_MMAD_FIELDS(F)                                                                              \
  F(M, m) F(K, k) F(N, n) F(UnitFlag, unitFlag) F(DisableGemv, disableGemv)                                \
  F(CmatrixSource, cmatrixSource) F(CmatrixInitVal, cmatrixInitVal)
#define AICSIM_LOAD_2D_FIELDS(F)                                                                           \
  F(MStartPosition, mStartPosition) F(KStartPosition, kStartPosition) F(MStep, mStep) F(KStep, kStep)      \
  F(SrcStride, srcStride) F(DstStride, dstStride) F(IfTranspose, ifTranspose)
#define AICSIM_LOAD_3D_FIELDS(F)                                                                           \
  F(KExtension, kExtension) F(MExtension, mExtension) F(KStartPt, kStartPt) F(MStartPt, mStartPt)          \
  F(StrideW, strideW) F(StrideH, strideH) F(FilterW, filterW) F(FilterH, filterH)                          \
  F(DilationFilterW, dilationFilterW) F(DilationFilterH, dilationFilterH) F(FilterSizeW, filterSizeW)      \
  F(FilterSizeH, filterSizeH) F(Transpose, enTranspose) F(FmatrixCtrl, fMatrixCtrl) F(ChannelSize, channelSize)
// clang-format on

#define AICSIM_PACK(Field, member) Set##Field(params.member);
#define AICSIM_UNPACK(Field, member) params.member = Get##Field();
#define AICSIM_CONVERSIONS(Packed, Plain, FIELDS, row)         \
  Packed::Packed(const Plain& params) { FIELDS(AICSIM_PACK); } \
  Plain Packed::unpacked() const {                             \
    aicsim::api::require_api(row);                             \
    Plain params;                                              \
    FIELDS(AICSIM_UNPACK);                                     \
    return params;                                             \
  }
AICSIM_CONVERSIONS(MmadBitModeParams, MmadParams, AICSIM_MMAD_FIELDS, "Mmad.BitMode")
AICSIM_CONVERSIONS(Load2DBitModeParam, LoadData2DParamsV2, AICSIM_LOAD_2D_FIELDS, "LoadData.BitMode")
AICSIM_CONVERSIONS(Load3DBitModeParam, aicsim::api::Load3dV2, AICSIM_LOAD_3D_FIELDS, "LoadData.BitMode")

SetFMatrixBitModeParams::SetFMatrixBitModeParams(const aicsim::api::Load3dGeometry& params) {
  SetL1H(params.l1H);
  SetL1W(params.l1W);
  SetPadList(params.padList);
}

void SetFMatrixBitModeParams::SetPadList(const uint8_t padList[PAD_SIZE]) {
  for (int side = 0; side < PAD_SIZE; ++side) set(32 + 8 * side, 8, padList[side]);
}

void SetFmatrix(const SetFMatrixBitModeParams& param, const FmatrixMode& fmatrixMode) {
  aicsim::api::require_api("SetFmatrix.BitMode");
  std::array<uint8_t, PAD_SIZE> pads{};
  for (int side = 0; side < PAD_SIZE; ++side) pads.at(side) = param.GetConfig0() >> (32 + 8 * side);
  SetFmatrix(param.GetL1H(), param.GetL1W(), pads.data(), fmatrixMode);
}

}  // namespace AscendC
