// The cube's matrix multiplication, from L0A and L0B into L0C.
#pragma once

#include "aicsim/core/types.h"
#include "aicsim/memory/local_tensor.h"

namespace AscendC {

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag, bool from_bias,
                       bool from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(from_bias),
        cmatrixInitVal(from_zero) {}
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulates, int32_t offset,
                       bool sparse, bool winograd_a, bool winograd_b)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulates),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixSource = false;  // C starts from the bias table, unless cmatrixInitVal is true.
  bool cmatrixInitVal = true;  // C starts from zero.
  bool kDirectionAlign = false;
  bool disableGemv = false;
  // The fields below belong to the first products, such as the 310P and the 910A.
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

void SetHF32Mode(HF32Mode mode);
void SetHF32TransMode(HF32TransMode mode);
void SetMMRowMajor();
void SetMMColumnMajor();

// Earlier releases of Ascend C set the same modes with these three calls, which take a bool.
AICSIM_API inline void SetHF32Mode(bool enable) { SetHF32Mode(static_cast<HF32Mode>(enable)); }
AICSIM_API inline void SetHF32TransMode(bool to_zero) {
  SetHF32TransMode(static_cast<HF32TransMode>(to_zero));
}
AICSIM_API inline void SetMMLayoutTransform(bool row_major) {
  row_major ? SetMMRowMajor() : SetMMColumnMajor();
}

}  // namespace AscendC

namespace aicsim::api {

// `bias` is null if the call has none.
void mmad(const LocalView& dst, const LocalView& a, const LocalView& b, const LocalView* bias,
          const AscendC::MmadParams& params);
void mmad_mx(const LocalView& dst, const LocalView& a, const LocalView& b, const LocalView* bias,
             const AscendC::MmadParams& params);
void mmad_sparse(const LocalView& dst, const LocalView& a, const LocalView& b,
                 const AscendC::MmadParams& params);

// The manual omits it, but shipped kernels rely on Mmad being MmadMx for the types that only MX has.
template <class T>
inline constexpr bool kIsOnlyForMx =
    is_float4(kDTypeOf<T>) || std::is_same_v<AscendC::PrimT<T>, mx_fp8_e4m3_t> ||
    std::is_same_v<AscendC::PrimT<T>, mx_fp8_e5m2_t>;
template <class T>
inline constexpr auto kMmadOf = kIsOnlyForMx<T> ? mmad_mx : mmad;

}  // namespace aicsim::api

namespace AscendC {

template <class T, class U, class S>
AICSIM_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                     const MmadParams& mmadParams) {
  aicsim::api::kMmadOf<U>(dst.view(), fm.view(), filter.view(), nullptr, mmadParams);
}

template <class T, class U, class S, class V>
AICSIM_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                     const LocalTensor<V>& bias, const MmadParams& mmadParams) {
  aicsim::api::kMmadOf<U>(dst.view(), fm.view(), filter.view(), &bias.view(), mmadParams);
}

template <class T, class U, class S>
AICSIM_API void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const MmadParams& mmadParams) {
  aicsim::api::mmad_mx(dst.view(), fm.view(), filter.view(), nullptr, mmadParams);
}

template <class T, class U, class S, class V>
AICSIM_API void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const LocalTensor<V>& bias, const MmadParams& mmadParams) {
  aicsim::api::mmad_mx(dst.view(), fm.view(), filter.view(), &bias.view(), mmadParams);
}

template <class T = int32_t, class U = int8_t, bool = true, bool = true>
AICSIM_API void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                               const LocalTensor<U>& filter, const MmadParams& mmadParams) {
  aicsim::api::mmad_sparse(dst.view(), fm.view(), filter.view(), mmadParams);
}

}  // namespace AscendC
