// The register calls that load from UB and store to it. A call has up to three forms: it takes a pointer as
// it is, adds an AddrReg to it, or advances it afterwards.
#pragma once

#include "aicsim/reg/registers.h"

namespace aicsim::api::reg {

template <class T>
AICSIM_API T* offset_by(T* pointer, int64_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer) + bytes);
}

// Returns the address of an access with a stride. The stride applies either to the pointer, afterwards, or
// to this access alone.
template <AscendC::Reg::PostLiteral mode, class T>
AICSIM_API T* stepped(T*& pointer, int64_t bytes) {
  T* const before = pointer;
  if constexpr (mode == AscendC::Reg::PostLiteral::POST_MODE_NORMAL) return offset_by(before, bytes);
  pointer = offset_by(before, bytes);
  return before;
}

template <class T>
constexpr int64_t bytes_in(int32_t elements) {
  return elements * static_cast<int64_t>(sizeof(T));
}

inline constexpr int64_t kBlock = 32;

template <Fn fn, class Register, auto dist>
inline constexpr Call kMove = kCall<fn, Register, Register, 0, number_of(dist)>;

}  // namespace aicsim::api::reg

// These macros take the name to declare. aicsim/reg/older_names.h uses them too.
#define AICSIM_REG_LOADS(Name)                                                                             \
  template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U>                           \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, T* srcAddr, AddrReg offset = {}) {                    \
    aicsim_reg::load(aicsim_reg::kMove<aicsim_reg::Fn::LoadAlign, U, dist>, dstReg.reg, nullptr,           \
                     aicsim_reg::offset_by(srcAddr, offset.offset));                                       \
  }                                                                                                        \
  template <class T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, class U>     \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, T*& srcAddr, int32_t postUpdateStride) {              \
    aicsim_reg::load(aicsim_reg::kMove<aicsim_reg::Fn::LoadAlign, U, dist>, dstReg.reg, nullptr,           \
                     aicsim_reg::stepped<postMode>(srcAddr, aicsim_reg::bytes_in<T>(postUpdateStride)));   \
  }                                                                                                        \
  template <class T = DefaultType, LoadDist dist, class U>                                                 \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg0, U& dstReg1, T* srcAddr, AddrReg offset = {}) {       \
    aicsim_reg::load(aicsim_reg::kMove<aicsim_reg::Fn::LoadAlign, U, dist>, dstReg0.reg, dstReg1.reg,      \
                     aicsim_reg::offset_by(srcAddr, offset.offset));                                       \
  }                                                                                                        \
  template <class T = DefaultType, PostLiteral postMode, LoadDist dist, class U>                           \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg0, U& dstReg1, T*& srcAddr, int32_t postUpdateStride) { \
    aicsim_reg::load(aicsim_reg::kMove<aicsim_reg::Fn::LoadAlign, U, dist>, dstReg0.reg, dstReg1.reg,      \
                     aicsim_reg::stepped<postMode>(srcAddr, aicsim_reg::bytes_in<T>(postUpdateStride)));   \
  }                                                                                                        \
  template <class T = DefaultType, DataCopyMode dataMode, class U>                                         \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, T* srcAddr, uint32_t dataBlockStride,                 \
                                          const MaskReg& mask) {                                           \
    aicsim_reg::load_blocks(aicsim_reg::kCall<aicsim_reg::Fn::LoadAlign, U>, dstReg.reg, srcAddr,          \
                            dataBlockStride, mask.reg);                                                    \
  }                                                                                                        \
  template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U>                   \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, T*& srcAddr, uint32_t dataBlockStride,                \
                                          uint32_t repeatStride, const MaskReg& mask) {                    \
    aicsim_reg::load_blocks(                                                                               \
        aicsim_reg::kCall<aicsim_reg::Fn::LoadAlign, U>, dstReg.reg,                                       \
        aicsim_reg::stepped<postMode>(srcAddr, aicsim_reg::kBlock * static_cast<int32_t>(repeatStride)),   \
        dataBlockStride, mask.reg);                                                                        \
  }                                                                                                        \
  template <class T, MaskDist dist = MaskDist::DIST_NORM>                                                  \
  AICSIM_API void Name(MaskReg& mask, T* srcAddr, AddrReg offset = {}) {                                   \
    aicsim_reg::load_mask(aicsim_reg::kMove<aicsim_reg::Fn::LoadAlign, MaskReg, dist>, mask.reg,           \
                          aicsim_reg::offset_by(srcAddr, offset.offset));                                  \
  }                                                                                                        \
  template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                            \
  AICSIM_API void Name(MaskReg& mask, T*& srcAddr, int32_t offset) {                                       \
    aicsim_reg::load_mask(aicsim_reg::kMove<aicsim_reg::Fn::LoadAlign, MaskReg, dist>, mask.reg,           \
                          aicsim_reg::stepped<postMode>(srcAddr, offset));                                 \
  }

#define AICSIM_REG_STORES(Name)                                                                             \
  template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>                          \
  AICSIM_API aicsim_reg::IfVector<U> Name(T* dstAddr, const U& srcReg, const MaskReg& mask) {               \
    aicsim_reg::store(aicsim_reg::kMove<aicsim_reg::Fn::StoreAlign, U, dist>, dstAddr, srcReg.reg, nullptr, \
                      mask.reg);                                                                            \
  }                                                                                                         \
  template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>                          \
  AICSIM_API aicsim_reg::IfVector<U> Name(T* dstAddr, const U& srcReg, AddrReg offset,                      \
                                          const MaskReg& mask) {                                            \
    aicsim_reg::store(aicsim_reg::kMove<aicsim_reg::Fn::StoreAlign, U, dist>,                               \
                      aicsim_reg::offset_by(dstAddr, offset.offset), srcReg.reg, nullptr, mask.reg);        \
  }                                                                                                         \
  template <class T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, class U>    \
  AICSIM_API aicsim_reg::IfVector<U> Name(T*& dstAddr, const U& srcReg, int32_t postUpdateStride,           \
                                          const MaskReg& mask) {                                            \
    aicsim_reg::store(aicsim_reg::kMove<aicsim_reg::Fn::StoreAlign, U, dist>,                               \
                      aicsim_reg::stepped<postMode>(dstAddr, aicsim_reg::bytes_in<T>(postUpdateStride)),    \
                      srcReg.reg, nullptr, mask.reg);                                                       \
  }                                                                                                         \
  template <class T = DefaultType, StoreDist dist, class U>                                                 \
  AICSIM_API aicsim_reg::IfVector<U> Name(T* dstAddr, const U& srcReg0, const U& srcReg1,                   \
                                          const MaskReg& mask) {                                            \
    aicsim_reg::store(aicsim_reg::kMove<aicsim_reg::Fn::StoreAlign, U, dist>, dstAddr, srcReg0.reg,         \
                      srcReg1.reg, mask.reg);                                                               \
  }                                                                                                         \
  template <class T = DefaultType, StoreDist dist, class U>                                                 \
  AICSIM_API aicsim_reg::IfVector<U> Name(T* dstAddr, const U& srcReg0, const U& srcReg1, AddrReg offset,   \
                                          const MaskReg& mask) {                                            \
    aicsim_reg::store(aicsim_reg::kMove<aicsim_reg::Fn::StoreAlign, U, dist>,                               \
                      aicsim_reg::offset_by(dstAddr, offset.offset), srcReg0.reg, srcReg1.reg, mask.reg);   \
  }                                                                                                         \
  template <class T = DefaultType, DataCopyMode dataMode, class U>                                          \
  AICSIM_API aicsim_reg::IfVector<U> Name(T* dstAddr, const U& srcReg, uint32_t dataBlockStride,            \
                                          const MaskReg& mask) {                                            \
    aicsim_reg::store_blocks(aicsim_reg::kCall<aicsim_reg::Fn::StoreAlign, U>, dstAddr, srcReg.reg,         \
                             dataBlockStride, mask.reg);                                                    \
  }                                                                                                         \
  template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U>                    \
  AICSIM_API aicsim_reg::IfVector<U> Name(T*& dstAddr, const U& srcReg, uint32_t dataBlockStride,           \
                                          uint32_t repeatStride, const MaskReg& mask) {                     \
    aicsim_reg::store_blocks(                                                                               \
        aicsim_reg::kCall<aicsim_reg::Fn::StoreAlign, U>,                                                   \
        aicsim_reg::stepped<postMode>(dstAddr, aicsim_reg::kBlock * static_cast<int32_t>(repeatStride)),    \
        srcReg.reg, dataBlockStride, mask.reg);                                                             \
  }                                                                                                         \
  template <class T, MaskDist dist = MaskDist::DIST_NORM>                                                   \
  AICSIM_API void Name(T* dstAddr, const MaskReg& mask, AddrReg offset = {}) {                              \
    aicsim_reg::store_mask(aicsim_reg::kMove<aicsim_reg::Fn::StoreAlign, MaskReg, dist>,                    \
                           aicsim_reg::offset_by(dstAddr, offset.offset), mask.reg);                        \
  }                                                                                                         \
  template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                             \
  AICSIM_API void Name(T*& dstAddr, const MaskReg& mask, int32_t offset) {                                  \
    aicsim_reg::store_mask(aicsim_reg::kMove<aicsim_reg::Fn::StoreAlign, MaskReg, dist>,                    \
                           aicsim_reg::stepped<postMode>(dstAddr, offset), mask.reg);                       \
  }

#define AICSIM_REG_UNALIGNED_LOADS(Name)                                                                     \
  template <class T>                                                                                         \
  AICSIM_API void Name##Pre(UnalignRegForLoad& ureg, T* srcAddr, AddrReg areg = {}) {                        \
    aicsim_reg::prime_load({aicsim_reg::Fn::LoadUnAlignPre}, &ureg,                                          \
                           aicsim_reg::offset_by(srcAddr, areg.offset));                                     \
  }                                                                                                          \
  template <class T = DefaultType, class U>                                                                  \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, UnalignRegForLoad& ureg, T* srcAddr, AddrReg areg = {}, \
                                          uint32_t /*inc*/ = 0) {                                            \
    aicsim_reg::load_unaligned(aicsim_reg::kCall<aicsim_reg::Fn::LoadUnAlign, U>, dstReg.reg, &ureg,         \
                               aicsim_reg::offset_by(srcAddr, areg.offset),                                  \
                               areg.step != 0 ? areg.step : INT32_MAX);                                      \
  }                                                                                                          \
  template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>            \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, UnalignRegForLoad& ureg, T*& srcAddr,                   \
                                          uint32_t postUpdateStride) {                                       \
    static_assert(postMode == PostLiteral::POST_MODE_UPDATE,                                                 \
                  "an unaligned load takes only POST_MODE_UPDATE");                                          \
    const int64_t step = aicsim_reg::bytes_in<T>(static_cast<int32_t>(postUpdateStride));                    \
    aicsim_reg::load_unaligned(aicsim_reg::kCall<aicsim_reg::Fn::LoadUnAlign, U>, dstReg.reg, &ureg,         \
                               aicsim_reg::stepped<postMode>(srcAddr, step), step);                          \
  }

#define AICSIM_REG_UNALIGNED_STORES(Name)                                                                   \
  template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>           \
  AICSIM_API aicsim_reg::IfVector<U> Name(T*& dstAddr, const U& srcReg, UnalignRegForStore& ureg,           \
                                          uint32_t postUpdateStride) {                                      \
    static_assert(postMode == PostLiteral::POST_MODE_UPDATE,                                                \
                  "an unaligned store takes only POST_MODE_UPDATE");                                        \
    const int64_t bytes = aicsim_reg::bytes_in<T>(static_cast<int32_t>(postUpdateStride));                  \
    aicsim_reg::store_unaligned(aicsim_reg::kCall<aicsim_reg::Fn::StoreUnAlign, U>,                         \
                                aicsim_reg::stepped<postMode>(dstAddr, bytes), srcReg.reg, &ureg, bytes);   \
  }                                                                                                         \
  template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>           \
  AICSIM_API aicsim_reg::IfVector<U> Name(T* dstAddr, const U& srcReg, UnalignRegForStore& ureg,            \
                                          AddrReg areg) {                                                   \
    aicsim_reg::store_unaligned(aicsim_reg::kCall<aicsim_reg::Fn::StoreUnAlign, U>,                         \
                                aicsim_reg::offset_by(dstAddr, areg.offset), srcReg.reg, &ureg, areg.step); \
  }                                                                                                         \
  template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>           \
  AICSIM_API aicsim_reg::IfVector<U> Name(T* dstAddr, const U& srcReg, UnalignRegForStore& ureg) {          \
    aicsim_reg::store_squeezed(aicsim_reg::kMove<aicsim_reg::Fn::StoreUnAlign, U, postMode>, dstAddr,       \
                               srcReg.reg, &ureg);                                                          \
  }                                                                                                         \
  template <class T>                                                                                        \
  AICSIM_API void Name(T*& dstAddr, const MaskReg& mask, UnalignRegForStore& ureg) {                        \
    constexpr int64_t kBytes = aicsim_reg::kBlock / sizeof(T);                                              \
    aicsim_reg::store_unaligned(                                                                            \
        aicsim_reg::kCall<aicsim_reg::Fn::StoreUnAlign, aicsim_reg::Lanes<T, 1, true>>,                     \
        aicsim_reg::stepped<PostLiteral::POST_MODE_UPDATE>(dstAddr, kBytes), mask.reg, &ureg, kBytes);      \
  }                                                                                                         \
  template <class T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>                                  \
  AICSIM_API void Name##Post(T*& dstAddr, UnalignRegForStore& ureg, int32_t postUpdateStride) {             \
    aicsim_reg::flush_store(                                                                                \
        {aicsim_reg::Fn::StoreUnAlignPost},                                                                 \
        aicsim_reg::stepped<postMode>(dstAddr, aicsim_reg::bytes_in<T>(postUpdateStride)), &ureg);          \
  }                                                                                                         \
  template <class T>                                                                                        \
  AICSIM_API void Name##Post(T* /*dstAddr*/, UnalignRegForStore& ureg, AddrReg /*areg*/ = {}) {             \
    aicsim_reg::flush_store({aicsim_reg::Fn::StoreUnAlignPost}, nullptr, &ureg);                            \
  }

#define AICSIM_REG_INDEXED(GatherName, ScatterName)                                                       \
  template <class T0 = DefaultType, class T1, class T2 = DefaultType, class T3, class T4>                 \
  AICSIM_API aicsim_reg::IfVector<T3> GatherName(T3& dstReg, T1* baseAddr, const T4& index,               \
                                                 const MaskReg& mask) {                                   \
    aicsim_reg::gather(aicsim_reg::kCall<aicsim_reg::Fn::Gather, T3, T4, 0, sizeof(T1)>, dstReg.reg,      \
                       baseAddr, index.reg, mask.reg);                                                    \
  }                                                                                                       \
  template <class T = DefaultType, class U, class S>                                                      \
  AICSIM_API aicsim_reg::IfVector<U> GatherName##B(U& dstReg, T* baseAddr, const S& index,                \
                                                   const MaskReg& mask) {                                 \
    aicsim_reg::gather(aicsim_reg::kCall<aicsim_reg::Fn::GatherB, U, S>, dstReg.reg, baseAddr, index.reg, \
                       mask.reg);                                                                         \
  }                                                                                                       \
  template <class T = DefaultType, class U = DefaultType, class S, class V>                               \
  AICSIM_API aicsim_reg::IfVector<S> ScatterName(T* baseAddr, const S& srcReg, const V& index,            \
                                                 const MaskReg& mask) {                                   \
    aicsim_reg::scatter(aicsim_reg::kCall<aicsim_reg::Fn::Scatter, S, V, 0, sizeof(T)>, baseAddr,         \
                        srcReg.reg, index.reg, mask.reg);                                                 \
  }

namespace AscendC::Reg {

AICSIM_REG_LOADS(LoadAlign)
AICSIM_REG_STORES(StoreAlign)
AICSIM_REG_UNALIGNED_LOADS(LoadUnAlign)
AICSIM_REG_UNALIGNED_STORES(StoreUnAlign)
AICSIM_REG_INDEXED(Gather, Scatter)

template <class T = DefaultType, class U>
AICSIM_API aicsim_reg::IfVector<U> Load(U& dstReg, T* srcAddr) {
  UnalignRegForLoad buffer;
  aicsim_reg::prime_load({aicsim_reg::Fn::Load}, &buffer, srcAddr);
  aicsim_reg::load_unaligned(aicsim_reg::kCall<aicsim_reg::Fn::Load, U>, dstReg.reg, &buffer, srcAddr, 0);
}

template <class T = DefaultType, class U>
AICSIM_API aicsim_reg::IfVector<U> Store(T* dstAddr, const U& srcReg,
                                         uint32_t count = 256 * U::REG_NUM / sizeof(T)) {
  UnalignRegForStore buffer;
  aicsim_reg::store_unaligned(aicsim_reg::kCall<aicsim_reg::Fn::Store, U>, dstAddr, srcReg.reg, &buffer,
                              count * int64_t{sizeof(T)});
  aicsim_reg::flush_store({aicsim_reg::Fn::Store}, nullptr, &buffer);
}

// The chip computes an offset in 32 bits, so a stride may count backwards.
template <class T>
AICSIM_API AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0) {
  const auto step = static_cast<uint32_t>(stride0 * sizeof(T));
  return {static_cast<int32_t>(index0 * step), static_cast<int32_t>(step)};
}

template <class T, class... Inner>
AICSIM_API AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1, uint32_t stride1,
                                 Inner... inner) {
  static_assert(sizeof...(Inner) <= 4, "an AddrReg follows at most four loops");
  const AddrReg rest = CreateAddrReg<T>(index1, stride1, inner...);
  return {static_cast<int32_t>(static_cast<uint32_t>(rest.offset) + CreateAddrReg<T>(index0, stride0).offset),
          rest.step};
}

template <MemType src, MemType dst>
AICSIM_API void LocalMemBar() {
  aicsim_reg::order_memory(
      {aicsim_reg::Fn::LocalMemBar, {}, {}, aicsim_reg::number_of(src), aicsim_reg::number_of(dst)});
}

template <SpecialPurposeReg spr>
AICSIM_API void ClearSpr() {
  const aicsim::api::VectorScope scope;  // Outside a vector function, the call is one of its own.
  aicsim_reg::clear_squeezed_bytes({aicsim_reg::Fn::ClearSpr});
}

template <SpecialPurposeReg spr>
AICSIM_API int64_t GetSpr() {
  return aicsim_reg::squeezed_bytes();
}

}  // namespace AscendC::Reg

namespace AscendC {
using Reg::ClearSpr, Reg::GetSpr;
}
