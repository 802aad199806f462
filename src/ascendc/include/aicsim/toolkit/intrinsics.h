// The intrinsics of the vendor's compiler that kernels mix with Ascend C calls. Each is one instruction on
// pointers, and runs as the Ascend C call that issues that instruction, so findings name that call. A vector
// intrinsic uses the mask that was last set, and its strides count 32-byte blocks.
#pragma once

#include "aicsim/core/scalar.h"
#include "aicsim/debug/debug.h"
#include "aicsim/toolkit/copy_intrinsics.h"
#include "aicsim/toolkit/pointer_calls.h"
#include "aicsim/toolkit/select_intrinsics.h"
#include "aicsim/vector/arithmetic.h"
#include "aicsim/vector/duplicate.h"
#include "aicsim/vector/gather.h"
#include "aicsim/vector/reduce.h"

namespace aicsim::api {

// Sums `repeats` repeats into the register that GetAccVal reads, and writes nothing to UB.
void accumulate_repeats(const LocalView& src, int64_t repeats, uint16_t block_stride, uint16_t repeat_stride);
// Waits for the last sum, and returns the register's bits.
int64_t accumulated_bits();

// The registers VA0 to VA7, which hold eight addresses each. Every core has its own thread-local storage.
inline thread_local uint64_t address_registers[8 * 8];

}  // namespace aicsim::api

namespace AscendC {
AICSIM_API inline int64_t GetAccVal() { return aicsim::api::accumulated_bits(); }
}  // namespace AscendC

// A program may have its own function of one of these names. A namespace keeps the two apart.
namespace aicsim_intrinsics {

AICSIM_API inline int64_t clz(uint64_t bits) { return AscendC::CountLeadingZero(bits); }
AICSIM_API inline int64_t bcnt0(uint64_t bits) { return AscendC::GetBitCount<0>(bits); }
AICSIM_API inline int64_t bcnt1(uint64_t bits) { return AscendC::GetBitCount<1>(bits); }
AICSIM_API inline void icache_preload(int64_t length) { AscendC::ICachePreLoad(length); }
AICSIM_API inline void PRELOAD(int64_t length) { AscendC::ICachePreLoad(length); }
AICSIM_API inline void trap() { AscendC::Trap(); }
AICSIM_API inline int64_t get_acc_val() { return aicsim::api::accumulated_bits(); }
AICSIM_API inline int64_t get_rsvd_cnt() { return static_cast<int64_t>(aicsim::api::kept_count()); }
AICSIM_API inline void set_atomic_none() { AscendC::SetAtomicNone(); }

AICSIM_API inline void set_mask_count() { AscendC::SetMaskCount(); }
AICSIM_API inline void set_mask_norm() { AscendC::SetMaskNorm(); }
AICSIM_API inline void set_vector_mask(uint64_t maskHigh, uint64_t maskLow) {
  aicsim::api::set_mask_words(maskHigh, maskLow);
}

#define AICSIM_UB aicsim::api::ub_tensor_at

#define AICSIM_BINARY_INTRINSIC(name, Call)                                                            \
  template <class T>                                                                                   \
  AICSIM_API void name(T* dst, const T* src0, const T* src1, uint8_t repeatTime, uint8_t dstBlkStride, \
                       uint8_t src0BlkStride, uint8_t src1BlkStride, uint8_t dstRepStride,             \
                       uint8_t src0RepStride, uint8_t src1RepStride) {                                 \
    AscendC::Call<T, false>(                                                                           \
        AICSIM_UB(dst), AICSIM_UB(src0), AICSIM_UB(src1), AscendC::MASK_PLACEHOLDER, repeatTime,       \
        {dstBlkStride, src0BlkStride, src1BlkStride, dstRepStride, src0RepStride, src1RepStride});     \
  }
AICSIM_BINARY_INTRINSIC(vadd, Add)
AICSIM_BINARY_INTRINSIC(vsub, Sub)
AICSIM_BINARY_INTRINSIC(vmul, Mul)
AICSIM_BINARY_INTRINSIC(vdiv, Div)
AICSIM_BINARY_INTRINSIC(vmax, Max)
AICSIM_BINARY_INTRINSIC(vmin, Min)
AICSIM_BINARY_INTRINSIC(vand, And)
AICSIM_BINARY_INTRINSIC(vor, Or)
#undef AICSIM_BINARY_INTRINSIC

// The last parameters of an intrinsic with one source, and the arguments that pass them to the Ascend C call.
#define AICSIM_UNARY_PARAMETERS \
  uint8_t repeatTime, uint16_t dstBlkStride, uint16_t srcBlkStride, uint8_t dstRepStride, uint8_t srcRepStride
#define AICSIM_UNARY_ARGUMENTS           \
  AscendC::MASK_PLACEHOLDER, repeatTime, \
      AscendC::UnaryRepeatParams(dstBlkStride, srcBlkStride, dstRepStride, srcRepStride)

#define AICSIM_SCALAR_INTRINSIC(name, Call)                                                               \
  template <class T>                                                                                      \
  AICSIM_API void name(T* dst, const T* src, aicsim::api::ElementOf<T> scalar, AICSIM_UNARY_PARAMETERS) { \
    AscendC::Call<T, false>(AICSIM_UB(dst), AICSIM_UB(src), scalar, AICSIM_UNARY_ARGUMENTS);              \
  }
AICSIM_SCALAR_INTRINSIC(vadds, Adds)
AICSIM_SCALAR_INTRINSIC(vmuls, Muls)
AICSIM_SCALAR_INTRINSIC(vmaxs, Maxs)
AICSIM_SCALAR_INTRINSIC(vmins, Mins)
#undef AICSIM_SCALAR_INTRINSIC

#define AICSIM_UNARY_INTRINSIC(name, Call)                                           \
  template <class T>                                                                 \
  AICSIM_API void name(T* dst, const T* src, AICSIM_UNARY_PARAMETERS) {              \
    AscendC::Call<T, false>(AICSIM_UB(dst), AICSIM_UB(src), AICSIM_UNARY_ARGUMENTS); \
  }
AICSIM_UNARY_INTRINSIC(vabs, Abs)
AICSIM_UNARY_INTRINSIC(vexp, Exp)
AICSIM_UNARY_INTRINSIC(vln, Ln)
AICSIM_UNARY_INTRINSIC(vrelu, Relu)
AICSIM_UNARY_INTRINSIC(vsqrt, Sqrt)
#undef AICSIM_UNARY_INTRINSIC

// In vconv_f322s32r, f32 is the source, 2 means "to", s32 is the result, and r says how to round.
#define AICSIM_CONVERSION(name, From, To, mode)                                              \
  AICSIM_API inline void name(To* dst, const From* src, AICSIM_UNARY_PARAMETERS) {           \
    AscendC::Cast<To, From, false>(AICSIM_UB(dst), AICSIM_UB(src), AscendC::RoundMode::mode, \
                                   AICSIM_UNARY_ARGUMENTS);                                  \
  }
AICSIM_CONVERSION(vconv_f162f32, half, float, CAST_NONE)
AICSIM_CONVERSION(vconv_bf162f32, bfloat16_t, float, CAST_NONE)
AICSIM_CONVERSION(vconv_s162f16, int16_t, half, CAST_NONE)
AICSIM_CONVERSION(vconv_s162f32, int16_t, float, CAST_NONE)
AICSIM_CONVERSION(vconv_s322f32, int32_t, float, CAST_NONE)
AICSIM_CONVERSION(vconv_f322f16, float, half, CAST_NONE)
AICSIM_CONVERSION(vconv_f322f16r, float, half, CAST_RINT)
AICSIM_CONVERSION(vconv_f322bf16r, float, bfloat16_t, CAST_RINT)
AICSIM_CONVERSION(vconv_f322s16r, float, int16_t, CAST_RINT)
AICSIM_CONVERSION(vconv_f322s32r, float, int32_t, CAST_RINT)
AICSIM_CONVERSION(vconv_f322s32f, float, int32_t, CAST_FLOOR)
AICSIM_CONVERSION(vconv_f162s32r, half, int32_t, CAST_RINT)
#undef AICSIM_CONVERSION
#undef AICSIM_UNARY_ARGUMENTS
#undef AICSIM_UNARY_PARAMETERS

template <class T>
AICSIM_API void vector_dup(T* dst, aicsim::api::ElementOf<T> scalar, uint8_t repeatTime,
                           uint16_t dstBlkStride, uint16_t /*srcBlkStride*/, uint8_t dstRepStride,
                           uint8_t /*srcRepStride*/) {
  AscendC::Duplicate<T, false>(AICSIM_UB(dst), scalar, AscendC::MASK_PLACEHOLDER, repeatTime, dstBlkStride,
                               dstRepStride);
}

// With `accumulates`, the total of all repeats goes to the register that GetAccVal reads, and dst is unused.
template <class T>
AICSIM_API void vcadd(aicsim::api::ElementOf<T>* dst, const T* src, uint8_t repeatTime, uint16_t dstRepStride,
                      uint16_t srcBlkStride, uint16_t srcRepStride, bool accumulates = false) {
  if (accumulates)
    return aicsim::api::accumulate_repeats(AICSIM_UB(src).view(), repeatTime, srcBlkStride, srcRepStride);
  AscendC::WholeReduceSum<T, false>(AICSIM_UB(dst), AICSIM_UB(src), int32_t{0}, repeatTime, dstRepStride,
                                    srcBlkStride, srcRepStride);
}

// These are in the order of AscendC::ReduceOrder.
enum class Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define AICSIM_EXTREME_INTRINSIC(name, Call)                                                                 \
  template <class T>                                                                                         \
  AICSIM_API void name(T* dst, const T* src, uint8_t repeatTime, uint16_t dstRepStride,                      \
                       uint16_t srcBlkStride, uint16_t srcRepStride, Order_t order = Order_t::VALUE_INDEX) { \
    AscendC::Call<T, false>(AICSIM_UB(dst), AICSIM_UB(src), int32_t{0}, repeatTime, dstRepStride,            \
                            srcBlkStride, srcRepStride, static_cast<AscendC::ReduceOrder>(order));           \
  }
AICSIM_EXTREME_INTRINSIC(vcmax, WholeReduceMax)
AICSIM_EXTREME_INTRINSIC(vcmin, WholeReduceMin)
#undef AICSIM_EXTREME_INTRINSIC

template <class T>
AICSIM_API void vtranspose(T* dst, const T* src) {
  AscendC::Transpose(AICSIM_UB(dst), AICSIM_UB(src));
}
#undef AICSIM_UB

enum AddressRegister : uint8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

AICSIM_API inline void set_va_reg_sb(AddressRegister which, const uint64_t addresses[8]) {
  for (size_t i = 0; i < 8; ++i) aicsim::api::address_registers[size_t{8} * which + i] = addresses[i];
}

// Each list of 16 blocks fills an even register and the one after it.
template <class T = half>
AICSIM_API void scatter_vnchwconv_b16(AddressRegister dst, AddressRegister src, uint8_t repeatTime,
                                      uint16_t dstRepStride, uint16_t srcRepStride) {
  if (dst % 2 != 0 || src % 2 != 0) aicsim::api::refuse_lacked("a list that starts at an odd VA register");
  uint64_t* registers = aicsim::api::address_registers;
  AscendC::TransDataTo5HD<T>(registers + size_t{8} * dst, registers + size_t{8} * src,
                             {false, false, repeatTime, dstRepStride, srcRepStride});
}

}  // namespace aicsim_intrinsics

using namespace aicsim_intrinsics;
