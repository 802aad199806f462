// The GELU of gelu.h as one vector function.
//
//   WITH_BELL    if defined, the result g goes on to exp(2 - (g + 1)^2 / 2), in five more operations
//   TWO_LOOPS    if defined, those five are a second loop over the tile
//   HALF_LANES   if defined, each pass takes only half a register
#pragma once

#include "registers.h"

#ifdef HALF_LANES
constexpr uint32_t kPassSize = kFloatLanes / 2;
#else
constexpr uint32_t kPassSize = kFloatLanes;
#endif

__simd_callee__ inline void apply_gelu(Floats& y, Floats& x, Reg::MaskReg& mask) {
  Reg::Mul(y, x, x, mask);
  Reg::Mul(y, y, x, mask);
  Reg::Muls(y, y, kCubicWeight, mask);
  Reg::Add(y, x, y, mask);
  Reg::Muls(y, y, -2 * kRootOfTwoOverPi, mask);
  Reg::Exp(y, y, mask);
  Reg::Adds(y, y, 1.0F, mask);
  Reg::Div(y, x, y, mask);
}

__simd_callee__ inline void apply_bell(Floats& y, Reg::MaskReg& mask) {
  Reg::Adds(y, y, 1.0F, mask);
  Reg::Mul(y, y, y, mask);
  Reg::Muls(y, y, -0.5F, mask);
  Reg::Adds(y, y, 2.0F, mask);
  Reg::Exp(y, y, mask);
}

__simd_vf__ inline void gelu_function(__ubuf__ float* to, __ubuf__ float* from, uint32_t size) {
  const uint16_t passes = size / kPassSize;
  Floats x;
  Floats y;
  Reg::MaskReg mask = Reg::CreateMask<float, Reg::MaskPattern::VL32>();
  uint32_t left = size;
  for (uint16_t pass = 0; pass < passes; ++pass) {
    if constexpr (kPassSize == kFloatLanes) mask = Reg::UpdateMask<float>(left);
    Reg::LoadAlign(x, from + pass * kPassSize);
    apply_gelu(y, x, mask);
#if defined(WITH_BELL) && !defined(TWO_LOOPS)
    apply_bell(y, mask);
#endif
    Reg::StoreAlign(to + pass * kPassSize, y, mask);
  }
#ifdef TWO_LOOPS
  left = size;
  for (uint16_t pass = 0; pass < passes; ++pass) {
    mask = Reg::UpdateMask<float>(left);
    Reg::LoadAlign(y, to + pass * kPassSize);  // the register that stored it, so no barrier is needed
    apply_bell(y, mask);
    Reg::StoreAlign(to + pass * kPassSize, y, mask);
  }
#endif
}

__aicore__ inline void gelu(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t size) {
  gelu_function(pointer_to(y), pointer_to(x), size);
}
