// The register calls that move lanes about without changing them.
#pragma once

#include "aicsim/reg/registers.h"

#define AICSIM_REG_SQUEEZE(Name)                                                                           \
  template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class U>           \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, const U& srcReg, const MaskReg& mask) {               \
    aicsim_reg::squeeze(aicsim_reg::kCall<aicsim_reg::Fn::Squeeze, U, U, 0, aicsim_reg::number_of(store)>, \
                        dstReg.reg, srcReg.reg, mask.reg);                                                 \
  }

namespace AscendC::Reg {

AICSIM_REG_SQUEEZE(Squeeze)

template <class T = DefaultType, class U>
AICSIM_API aicsim_reg::IfVector<U> Unsqueeze(U& dstReg, const MaskReg& mask) {
  aicsim_reg::count_lanes(aicsim_reg::kCall<aicsim_reg::Fn::Unsqueeze, U>, dstReg.reg, mask.reg);
}

template <class T = DefaultType, class U>
AICSIM_API aicsim_reg::IfVector<U> Interleave(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1) {
  aicsim_reg::interleave(aicsim_reg::kCall<aicsim_reg::Fn::Interleave, U>, dstReg0.reg, dstReg1.reg,
                         srcReg0.reg, srcReg1.reg);
}

template <class T = DefaultType, class U>
AICSIM_API aicsim_reg::IfVector<U> DeInterleave(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1) {
  aicsim_reg::interleave(aicsim_reg::kCall<aicsim_reg::Fn::DeInterleave, U>, dstReg0.reg, dstReg1.reg,
                         srcReg0.reg, srcReg1.reg);
}

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S,
          class V>
AICSIM_API aicsim_reg::IfVector<S> Pack(S& dstReg, const V& srcReg) {
  aicsim_reg::pack(aicsim_reg::kCall<aicsim_reg::Fn::Pack, S, V, 0, aicsim_reg::number_of(part)>, dstReg.reg,
                   srcReg.reg);
}

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S,
          class V>
AICSIM_API aicsim_reg::IfVector<S> UnPack(S& dstReg, const V& srcReg) {
  aicsim_reg::unpack(aicsim_reg::kCall<aicsim_reg::Fn::UnPack, S, V, 0, aicsim_reg::number_of(part)>,
                     dstReg.reg, srcReg.reg);
}

template <class T = DefaultType, class U = DefaultType, class S, class V>
AICSIM_API aicsim_reg::IfVector<S> Gather(S& dstReg, const S& srcReg, const V& indexReg) {
  aicsim_reg::permute(aicsim_reg::kCall<aicsim_reg::Fn::Gather, S, V>, dstReg.reg, srcReg.reg, indexReg.reg);
}

}  // namespace AscendC::Reg
