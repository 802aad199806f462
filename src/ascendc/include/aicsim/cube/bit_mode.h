// The cube's parameters packed into words, which the 950 takes with less scalar work. A value that is too
// wide for its field is cut off, as on the chip.
#pragma once

#include "aicsim/cube/load_data.h"
#include "aicsim/cube/mmad.h"

namespace aicsim::api {

// Two 64-bit words of bit fields. Bits 64 and up are in the second word, and no field spans both words.
class PackedFields {
 public:
  AICSIM_API uint64_t GetConfig0() const { return words_[0]; }
  AICSIM_API uint64_t GetConfig1() const { return words_[1]; }

 protected:
  [[nodiscard]] AICSIM_API uint64_t get(int first, int bits) const {
    return words_[first / 64] >> first % 64 & encoding::low_bits(bits);
  }
  AICSIM_API void set(int first, int bits, uint64_t value) {
    words_[first / 64] ^= ((get(first, bits) ^ value) & encoding::low_bits(bits)) << first % 64;
  }

 private:
  uint64_t words_[2] = {};
};

}  // namespace aicsim::api

namespace AscendC {

#define AICSIM_FIELD(Type, Name, first, bits)                        \
  AICSIM_API void Set##Name(Type value) { set(first, bits, value); } \
  AICSIM_API Type Get##Name() const { return static_cast<Type>(get(first, bits)); }

struct MmadBitModeParams : aicsim::api::PackedFields {
  MmadBitModeParams(const MmadParams& params = {});
  [[nodiscard]] MmadParams unpacked() const;

  AICSIM_FIELD(uint16_t, M, 0, 12)
  AICSIM_FIELD(uint16_t, K, 12, 12)
  AICSIM_FIELD(uint16_t, N, 24, 12)
  AICSIM_FIELD(uint8_t, UnitFlag, 36, 2)
  AICSIM_FIELD(bool, DisableGemv, 38, 1)
  AICSIM_FIELD(bool, CmatrixSource, 39, 1)
  AICSIM_FIELD(bool, CmatrixInitVal, 40, 1)
};

struct Load2DBitModeParam : aicsim::api::PackedFields {
  Load2DBitModeParam(const LoadData2DParamsV2& params = {});
  [[nodiscard]] LoadData2DParamsV2 unpacked() const;

  AICSIM_FIELD(uint32_t, MStartPosition, 0, 16)
  AICSIM_FIELD(uint32_t, KStartPosition, 16, 16)
  AICSIM_FIELD(uint16_t, MStep, 32, 8)
  AICSIM_FIELD(uint16_t, KStep, 40, 8)
  AICSIM_FIELD(int32_t, SrcStride, 64, 16)
  AICSIM_FIELD(uint16_t, DstStride, 80, 16)
  AICSIM_API void SetIfTranspose(bool value) { ifTranspose = value; }
  AICSIM_API bool GetIfTranspose() const { return ifTranspose; }

  bool ifTranspose = false;
};

// A load with these parameters takes its feature map from SetFmatrix, and its padding from
// SetLoadDataPaddingValue.
struct Load3DBitModeParam : aicsim::api::PackedFields {
  Load3DBitModeParam(const aicsim::api::Load3dV2& params = {});
  [[nodiscard]] aicsim::api::Load3dV2 unpacked() const;

  AICSIM_FIELD(uint16_t, KExtension, 0, 16)
  AICSIM_FIELD(uint16_t, MExtension, 16, 16)
  AICSIM_FIELD(uint16_t, KStartPt, 32, 16)
  AICSIM_FIELD(uint16_t, MStartPt, 48, 16)
  AICSIM_FIELD(uint8_t, StrideW, 64, 6)
  AICSIM_FIELD(uint8_t, StrideH, 70, 6)
  AICSIM_FIELD(uint8_t, FilterW, 76, 8)
  AICSIM_FIELD(uint8_t, FilterH, 84, 8)
  AICSIM_FIELD(uint8_t, DilationFilterW, 92, 8)
  AICSIM_FIELD(uint8_t, DilationFilterH, 100, 8)
  AICSIM_FIELD(bool, FilterSizeW, 108, 1)
  AICSIM_FIELD(bool, FilterSizeH, 109, 1)
  AICSIM_FIELD(bool, Transpose, 110, 1)
  AICSIM_FIELD(bool, FmatrixCtrl, 111, 1)
  AICSIM_FIELD(uint16_t, ChannelSize, 112, 16)
};

struct SetFMatrixBitModeParams : aicsim::api::PackedFields {
  SetFMatrixBitModeParams(const aicsim::api::Load3dGeometry& params = {});

  AICSIM_FIELD(uint16_t, L1H, 0, 16)
  AICSIM_FIELD(uint16_t, L1W, 16, 16)
  void SetPadList(const uint8_t padList[PAD_SIZE]);
};

#undef AICSIM_FIELD

void SetFmatrix(const SetFMatrixBitModeParams& param, const FmatrixMode& fmatrixMode);

template <TPosition Dst, TPosition Src, class T>
AICSIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const Load2DBitModeParam& loadDataParams) {
  aicsim::api::load_data(dst.view(), src.view(), loadDataParams.unpacked());
}

template <TPosition Dst, TPosition Src, class T>
AICSIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const Load3DBitModeParam& loadDataParams) {
  aicsim::api::load_3d(dst.view(), src.view(), loadDataParams.unpacked(), 0, {false, false});
}

// Params is a template parameter so that a braced list still selects the overloads that take MmadParams.
template <class T, class U, class S, class Params,
          std::enable_if_t<std::is_same_v<Params, MmadBitModeParams>, int> = 0>
AICSIM_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                     const Params& mmadParams) {
  Mmad(dst, fm, filter, mmadParams.unpacked());
}

template <class T, class U, class S, class V, class Params,
          std::enable_if_t<std::is_same_v<Params, MmadBitModeParams>, int> = 0>
AICSIM_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                     const LocalTensor<V>& bias, const Params& mmadParams) {
  Mmad(dst, fm, filter, bias, mmadParams.unpacked());
}

template <class T, class U, class S, class Params,
          std::enable_if_t<std::is_same_v<Params, MmadBitModeParams>, int> = 0>
AICSIM_API void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const Params& mmadParams) {
  MmadMx(dst, fm, filter, mmadParams.unpacked());
}

template <class T, class U, class S, class V, class Params,
          std::enable_if_t<std::is_same_v<Params, MmadBitModeParams>, int> = 0>
AICSIM_API void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const LocalTensor<V>& bias, const Params& mmadParams) {
  MmadMx(dst, fm, filter, bias, mmadParams.unpacked());
}

}  // namespace AscendC
