// The names that the register API had in earlier toolkits. The manual omits them, but a third of the public
// kernels that use registers need one.
#pragma once

#include "aicsim/reg/arithmetic.h"
#include "aicsim/reg/masks.h"
#include "aicsim/reg/memory.h"
#include "aicsim/reg/rearrange.h"

namespace AscendC {

namespace MicroAPI = Reg;

namespace Reg {

using UnalignReg = aicsim_reg::UnalignedHandle;

AICSIM_REG_LOADS(DataCopy)
AICSIM_REG_STORES(DataCopy)
AICSIM_REG_UNALIGNED_LOADS(DataCopyUnAlign)
AICSIM_REG_UNALIGNED_STORES(DataCopyUnAlign)
AICSIM_REG_INDEXED(DataCopyGather, DataCopyScatter)
AICSIM_MASK_CALLS(Mask, MaskMov, MaskSel)
AICSIM_REG_MOVE(Copy)
AICSIM_REG_COMPARES(CompareScalar)
AICSIM_REG_SQUEEZE(GatherMask)
AICSIM_REG_BINARY(Mula, MulAddDst)
AICSIM_REG_BINARY(FusedMulDstAdd, MulDstAdd)
AICSIM_REG_BINARY(FusedAbsSub, AbsSub)
AICSIM_REG_EXP_SUB(FusedExpSub)
AICSIM_REG_MULS_CAST(FusedMulsCast)

#define AICSIM_REG_REDUCTION(Name, type)                                                                    \
  template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,      \
            class S, class V>                                                                               \
  AICSIM_API aicsim_reg::IfVector<S> Name(S& dstReg, const V& srcReg, const MaskReg& mask) {                \
    Reduce<ReduceType::type, T, U, mode>(dstReg, srcReg, mask);                                             \
  }                                                                                                         \
  template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U>                    \
  AICSIM_API aicsim_reg::IfVector<U> Name##WithDataBlock(U& dstReg, const U& srcReg, const MaskReg& mask) { \
    ReduceDataBlock<ReduceType::type, T, mode>(dstReg, srcReg, mask);                                       \
  }
AICSIM_REG_REDUCTION(ReduceSum, SUM)
AICSIM_REG_REDUCTION(ReduceMax, MAX)
AICSIM_REG_REDUCTION(ReduceMin, MIN)
#undef AICSIM_REG_REDUCTION

// Kernels compare this with the types below, to tell what a register holds.
template <class Element>
struct TypeGet {
  using T = RegTensor<Element>;
};

// Kernels name this in a using-declaration, but never call it.
void GetRound() = delete;

}  // namespace Reg
}  // namespace AscendC

using vector_bool = AscendC::Reg::MaskReg;
using vector_s8 = AscendC::Reg::RegTensor<int8_t>;
using vector_u8 = AscendC::Reg::RegTensor<uint8_t>;
using vector_s16 = AscendC::Reg::RegTensor<int16_t>;
using vector_u16 = AscendC::Reg::RegTensor<uint16_t>;
using vector_s32 = AscendC::Reg::RegTensor<int32_t>;
using vector_u32 = AscendC::Reg::RegTensor<uint32_t>;
using vector_f16 = AscendC::Reg::RegTensor<half>;
using vector_bf16 = AscendC::Reg::RegTensor<bfloat16_t>;
using vector_f32 = AscendC::Reg::RegTensor<float>;

// The intrinsic behind LocalMemBar, which kernels mix with the register calls.
namespace aicsim::api::reg {
template <AscendC::Reg::MemType src, AscendC::Reg::MemType dst>
struct BarrierKind {};
}  // namespace aicsim::api::reg

#define AICSIM_BARRIER_KIND(name, src, dst) \
  inline constexpr aicsim::api::reg::BarrierKind<AscendC::Reg::MemType::src, AscendC::Reg::MemType::dst> name;
AICSIM_BARRIER_KIND(VST_VLD, VEC_STORE, VEC_LOAD)
AICSIM_BARRIER_KIND(VLD_VST, VEC_LOAD, VEC_STORE)
AICSIM_BARRIER_KIND(VST_VST, VEC_STORE, VEC_STORE)
AICSIM_BARRIER_KIND(VV_ALL, VEC_ALL, VEC_ALL)
#undef AICSIM_BARRIER_KIND

template <AscendC::Reg::MemType src, AscendC::Reg::MemType dst>
AICSIM_API void mem_bar(aicsim::api::reg::BarrierKind<src, dst> /*kind*/) {
  AscendC::Reg::LocalMemBar<src, dst>();
}
