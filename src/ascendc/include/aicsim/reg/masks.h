// The register calls that make and combine masks.
#pragma once

#include "aicsim/reg/registers.h"

#define AICSIM_MASK_LOGIC(Name, fn)                                                                          \
  AICSIM_API inline void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::fn, MaskReg>, dst.reg, src0.reg, src1.reg, 0,     \
                         mask.reg);                                                                          \
  }

#define AICSIM_MASK_INTERLEAVE(Name, fn)                                                                   \
  template <class T>                                                                                       \
  AICSIM_API void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) {           \
    aicsim_reg::interleave(aicsim_reg::kCall<aicsim_reg::Fn::fn, aicsim_reg::Lanes<T, 1, true>>, dst0.reg, \
                           dst1.reg, src0.reg, src1.reg);                                                  \
  }

// Declares the calls on masks. Their older names have a prefix, and two are shortened.
#define AICSIM_MASK_CALLS(prefix, MoveName, SelectName)                                                     \
  AICSIM_MASK_LOGIC(prefix##And, And)                                                                       \
  AICSIM_MASK_LOGIC(prefix##Or, Or)                                                                         \
  AICSIM_MASK_LOGIC(prefix##Xor, Xor)                                                                       \
  AICSIM_MASK_INTERLEAVE(prefix##Interleave, Interleave)                                                    \
  AICSIM_MASK_INTERLEAVE(prefix##DeInterleave, DeInterleave)                                                \
  AICSIM_API inline void prefix##Not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {               \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Not, MaskReg>, dst.reg, src.reg, nullptr, 0,     \
                         mask.reg);                                                                         \
  }                                                                                                         \
  AICSIM_API inline void MoveName(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {                  \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Move, MaskReg>, dst.reg, src.reg, nullptr, 0,    \
                         mask.reg);                                                                         \
  }                                                                                                         \
  AICSIM_API inline void MoveName(MaskReg& dst, const MaskReg& src) {                                       \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Move, MaskReg>, dst.reg, src.reg, nullptr, 0,    \
                         nullptr);                                                                          \
  }                                                                                                         \
  AICSIM_API inline void SelectName(MaskReg& dst, const MaskReg& src0, const MaskReg& src1,                 \
                                    const MaskReg& mask) {                                                  \
    aicsim_reg::select(aicsim_reg::kCall<aicsim_reg::Fn::Select, MaskReg>, dst.reg, src0.reg, src1.reg,     \
                       mask.reg);                                                                           \
  }                                                                                                         \
  template <HighLowPart part = HighLowPart::LOWEST>                                                         \
  AICSIM_API void prefix##Pack(MaskReg& dst, const MaskReg& src) {                                          \
    aicsim_reg::pack(                                                                                       \
        aicsim_reg::kCall<aicsim_reg::Fn::Pack, MaskReg, MaskReg, 0, aicsim_reg::number_of(part)>, dst.reg, \
        src.reg);                                                                                           \
  }                                                                                                         \
  template <HighLowPart part = HighLowPart::LOWEST>                                                         \
  AICSIM_API void prefix##UnPack(MaskReg& dst, const MaskReg& src) {                                        \
    aicsim_reg::unpack(                                                                                     \
        aicsim_reg::kCall<aicsim_reg::Fn::UnPack, MaskReg, MaskReg, 0, aicsim_reg::number_of(part)>,        \
        dst.reg, src.reg);                                                                                  \
  }

namespace AscendC::Reg {

AICSIM_MASK_CALLS(, Move, Select)

template <class T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
AICSIM_API MaskReg CreateMask() {
  using Lanes = aicsim_reg::Lanes<T, regTrait.REG_NUM, true>;
  return {{aicsim_reg::create_mask(
      aicsim_reg::kCall<aicsim_reg::Fn::CreateMask, Lanes, Lanes, 0, aicsim_reg::number_of(mode)>)}};
}

template <class T, const RegTrait& regTrait = RegTraitNumOne>
AICSIM_API MaskReg UpdateMask(uint32_t& scalarValue) {
  return {{aicsim_reg::update_mask(
      aicsim_reg::kCall<aicsim_reg::Fn::UpdateMask, aicsim_reg::Lanes<T, regTrait.REG_NUM, true>>,
      &scalarValue)}};
}

template <class T>
AICSIM_API MaskReg MoveMask() {
  return {
      {aicsim_reg::move_mask(aicsim_reg::kCall<aicsim_reg::Fn::MoveMask, aicsim_reg::Lanes<T, 1, true>>)}};
}

template <class T = DefaultType, int16_t offset, class U>
AICSIM_API aicsim_reg::IfVector<U> MaskGenWithRegTensor(MaskReg& dst, const U& srcReg) {
  aicsim_reg::mask_from_vector(
      aicsim_reg::kCall<aicsim_reg::Fn::MaskGenWithRegTensor, U, U, 0, static_cast<uint8_t>(offset)>, dst.reg,
      srcReg.reg);
}

}  // namespace AscendC::Reg
