// The names that the register API had in earlier toolkits. The manual omits them, but a third of the public
// kernels that use registers need one.
#pragma once

#include "aicsim/core/constraint.h"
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

// The rest are the compiler's intrinsics that kernels mix with the register calls.
namespace aicsim::api::reg {
template <AscendC::Reg::MaskMergeMode mode>
struct MergeKind {};
struct PostUpdate {};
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

// clang-format off
#define AICSIM_PATTERN(name) inline constexpr AscendC::Reg::MaskPattern PAT_##name = AscendC::Reg::MaskPattern::name;
AICSIM_PATTERN(ALL) AICSIM_PATTERN(ALLF) AICSIM_PATTERN(H) AICSIM_PATTERN(Q) AICSIM_PATTERN(M3) AICSIM_PATTERN(M4)
AICSIM_PATTERN(VL1) AICSIM_PATTERN(VL2) AICSIM_PATTERN(VL3) AICSIM_PATTERN(VL4) AICSIM_PATTERN(VL8)
AICSIM_PATTERN(VL16) AICSIM_PATTERN(VL32) AICSIM_PATTERN(VL64) AICSIM_PATTERN(VL128)
#undef AICSIM_PATTERN
inline constexpr aicsim::api::reg::PostUpdate POST_UPDATE;
// clang-format on
inline constexpr aicsim::api::reg::MergeKind<AscendC::Reg::MaskMergeMode::ZEROING> MODE_ZEROING;
inline constexpr aicsim::api::reg::MergeKind<AscendC::Reg::MaskMergeMode::MERGING> MODE_MERGING;

#define AICSIM_MASK_INTRINSICS(bits)                                                                  \
  AICSIM_API inline vector_bool pset_b##bits(AscendC::Reg::MaskPattern pattern) {                     \
    namespace reg = aicsim::api::reg;                                                                 \
    reg::Call call = reg::kCall<reg::Fn::CreateMask, reg::Lanes<uint##bits##_t, 1, true>>;            \
    call.choice = reg::number_of(pattern);                                                            \
    return {{reg::create_mask(call)}};                                                                \
  }                                                                                                   \
  AICSIM_API inline vector_bool plt_b##bits(uint32_t& count, aicsim::api::reg::PostUpdate /*mode*/) { \
    return AscendC::Reg::UpdateMask<uint##bits##_t>(count);                                           \
  }
AICSIM_MASK_INTRINSICS(8)
AICSIM_MASK_INTRINSICS(16)
AICSIM_MASK_INTRINSICS(32)
#undef AICSIM_MASK_INTRINSICS

template <class T, class Scalar, AscendC::Reg::MaskMergeMode mode>
AICSIM_API void vdup(AscendC::Reg::RegTensor<T>& dst, Scalar scalar, const vector_bool& mask,
                     aicsim::api::reg::MergeKind<mode> /*mode*/) {
  AscendC::Reg::Duplicate<T, mode>(dst, scalar, mask);
}

// aicsim has these intrinsics on pointers, so without a form on registers such a call would be a compile
// error.
#define AICSIM_LACKED_ON_REGISTERS(name)                                         \
  template <class Register, class... Rest, class = decltype(Register::kElement)> \
  AICSIM_API void name(Register& /*dst*/, const Rest&... /*rest*/) {             \
    aicsim::api::refuse_lacked("the intrinsic " #name " on registers");          \
  }
// clang-format off
AICSIM_LACKED_ON_REGISTERS(vabs) AICSIM_LACKED_ON_REGISTERS(vadd) AICSIM_LACKED_ON_REGISTERS(vadds)
AICSIM_LACKED_ON_REGISTERS(vand) AICSIM_LACKED_ON_REGISTERS(vcadd) AICSIM_LACKED_ON_REGISTERS(vcmax)
AICSIM_LACKED_ON_REGISTERS(vcmin) AICSIM_LACKED_ON_REGISTERS(vcmp_eq) AICSIM_LACKED_ON_REGISTERS(vcmp_ge)
AICSIM_LACKED_ON_REGISTERS(vcmp_gt) AICSIM_LACKED_ON_REGISTERS(vcmp_le) AICSIM_LACKED_ON_REGISTERS(vcmp_lt)
AICSIM_LACKED_ON_REGISTERS(vcmp_ne) AICSIM_LACKED_ON_REGISTERS(vdiv) AICSIM_LACKED_ON_REGISTERS(vexp)
AICSIM_LACKED_ON_REGISTERS(vln) AICSIM_LACKED_ON_REGISTERS(vmax) AICSIM_LACKED_ON_REGISTERS(vmaxs)
AICSIM_LACKED_ON_REGISTERS(vmin) AICSIM_LACKED_ON_REGISTERS(vmins) AICSIM_LACKED_ON_REGISTERS(vmul)
AICSIM_LACKED_ON_REGISTERS(vmuls) AICSIM_LACKED_ON_REGISTERS(vor) AICSIM_LACKED_ON_REGISTERS(vrelu)
AICSIM_LACKED_ON_REGISTERS(vsel) AICSIM_LACKED_ON_REGISTERS(vsqrt) AICSIM_LACKED_ON_REGISTERS(vsub)
// clang-format on
#undef AICSIM_LACKED_ON_REGISTERS
