// The C API's calls that load registers from UB and store them there.
#pragma once

#include "aicsim/c_api/registers.h"

// Returns how many passes the `depth`th loop around the call has finished, where the innermost loop is 0, or
// kNoLoop. The compiler pass replaces each call (toolchain/pass/loop_passes.cpp).
extern "C" uint32_t __aicsim_loop_pass(uint32_t depth) noexcept;

namespace aicsim::api::c_api {

inline constexpr uint32_t kNoLoop = UINT32_MAX;

struct LoopPasses {
  uint32_t of[4];
};

// The strides are those of the loops from the innermost outwards. The chip computes an offset in 32 bits.
template <class... Strides>
AICSIM_API Reg::AddrReg address_in_loops(uint32_t element_bytes, const LoopPasses& passes, Strides... given) {
  const uint32_t strides[] = {given * element_bytes...};
  uint32_t offset = 0;
  for (size_t loop = 0; loop < sizeof...(given); ++loop) {
    if (passes.of[loop] == kNoLoop && strides[loop] != 0)
      refuse("a stride whose loop is not in the calling function");
    offset += passes.of[loop] * strides[loop];
  }
  return {static_cast<int32_t>(offset), static_cast<int32_t>(strides[0])};
}

// AscendC::Reg has a distribution for each width, in order. `first` is that for the narrowest.
template <class Element, auto first, size_t narrowest, size_t widest>
constexpr auto distribution() {
  static_assert(sizeof(Element) >= narrowest && sizeof(Element) <= widest,
                "this load or store does not take elements of this width");
  return static_cast<decltype(first)>(static_cast<int>(first) + __builtin_ctz(sizeof(Element) / narrowest));
}

}  // namespace aicsim::api::c_api

using addr_reg = AscendC::Reg::AddrReg;
using iter_reg = addr_reg;
using vector_load_unalign = AscendC::Reg::UnalignRegForLoad;
using vector_store_unalign = AscendC::Reg::UnalignRegForStore;

struct MEM_TYPE {
  template <AscendC::Reg::MemType src, AscendC::Reg::MemType dst>
  constexpr MEM_TYPE(aicsim::api::reg::BarrierKind<src, dst> /*kind*/) : from(src), to(dst) {}

  // Scalar accesses are in order already.
  [[nodiscard]] constexpr bool is_scalar() const { return is_scalar(from) && is_scalar(to); }
  static constexpr bool is_scalar(AscendC::Reg::MemType type) {
    using AscendC::Reg::MemType;
    return type == MemType::SCALAR_LOAD || type == MemType::SCALAR_STORE || type == MemType::SCALAR_ALL;
  }

  AscendC::Reg::MemType from;
  AscendC::Reg::MemType to;
};

// clang-format off
#define AICSIM_BARRIER_KIND(name, src, dst) \
  inline constexpr aicsim::api::reg::BarrierKind<AscendC::Reg::MemType::src, AscendC::Reg::MemType::dst> name;
AICSIM_BARRIER_KIND(VS_ALL, VEC_ALL, SCALAR_ALL)
AICSIM_BARRIER_KIND(VST_LD, VEC_STORE, SCALAR_LOAD)
AICSIM_BARRIER_KIND(VLD_ST, VEC_LOAD, SCALAR_STORE)
AICSIM_BARRIER_KIND(VST_ST, VEC_STORE, SCALAR_STORE)
AICSIM_BARRIER_KIND(SV_ALL, SCALAR_ALL, VEC_ALL)
AICSIM_BARRIER_KIND(ST_VLD, SCALAR_STORE, VEC_LOAD)
AICSIM_BARRIER_KIND(LD_VST, SCALAR_LOAD, VEC_STORE)
AICSIM_BARRIER_KIND(ST_VST, SCALAR_STORE, VEC_STORE)
AICSIM_BARRIER_KIND(SS_ALL, SCALAR_ALL, SCALAR_ALL)
AICSIM_BARRIER_KIND(ST_LD, SCALAR_STORE, SCALAR_LOAD)
AICSIM_BARRIER_KIND(LD_ST, SCALAR_LOAD, SCALAR_STORE)
AICSIM_BARRIER_KIND(ST_ST, SCALAR_STORE, SCALAR_STORE)
#undef AICSIM_BARRIER_KIND

AICSIM_C_PLAIN(k3510, void, asc_mem_bar, (MEM_TYPE mem_type),
               if (mem_type.is_scalar()) return;
               reg::order_memory({reg::Fn::LocalMemBar, {}, {}, reg::number_of(mem_type.from), reg::number_of(mem_type.to)}))
AICSIM_C_PLAIN(k3510, void, asc_clear_ar_spr, (), AscendC::ClearSpr<AscendC::SpecialPurposeReg::AR>())
AICSIM_C_PLAIN(k3510, int64_t, asc_get_squeeze_status, (), return AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>())
AICSIM_C_PLAIN(k3510, int64_t, asc_get_ar_spr, (), return AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>())

// Address registers. A default argument is evaluated by the caller, and so sees the caller's loops.

#define AICSIM_PASSES aicsim::api::c_api::LoopPasses passes = \
  {{__aicsim_loop_pass(0), __aicsim_loop_pass(1), __aicsim_loop_pass(2), __aicsim_loop_pass(3)}}
#define AICSIM_C_ADDRESS(name, bytes)                                                                                \
  AICSIM_C_PLAIN(k3510, addr_reg, name, (uint32_t offset, AICSIM_PASSES),                                            \
                 return c_api::address_in_loops(bytes, passes, offset))                                              \
  AICSIM_C_PLAIN(k3510, addr_reg, name, (uint32_t offset0, uint32_t offset1, AICSIM_PASSES),                         \
                 return c_api::address_in_loops(bytes, passes, offset0, offset1))                                    \
  AICSIM_C_PLAIN(k3510, addr_reg, name, (uint32_t offset0, uint32_t offset1, uint32_t offset2, AICSIM_PASSES),       \
                 return c_api::address_in_loops(bytes, passes, offset0, offset1, offset2))                           \
  AICSIM_C_PLAIN(k3510, addr_reg, name,                                                                              \
                 (uint32_t offset0, uint32_t offset1, uint32_t offset2, uint32_t offset3, AICSIM_PASSES),            \
                 return c_api::address_in_loops(bytes, passes, offset0, offset1, offset2, offset3))
AICSIM_C_ADDRESS(asc_update_addr_reg_b8, 1)
AICSIM_C_ADDRESS(asc_update_addr_reg_b16, 2)
AICSIM_C_ADDRESS(asc_update_addr_reg_b32, 4)
AICSIM_C_ADDRESS(asc_create_iter_reg_b8, 1)
AICSIM_C_ADDRESS(asc_create_iter_reg_b16, 2)
AICSIM_C_ADDRESS(asc_create_iter_reg_b32, 4)
#undef AICSIM_C_ADDRESS
#undef AICSIM_PASSES

// Aligned loads and stores. Each has a form with an offset, one with an address register, and one that advances
// its pointer afterwards. An offset counts elements, or for a mask bytes.

#define AICSIM_HERE Reg::PostLiteral::POST_MODE_NORMAL
#define AICSIM_THEN Reg::PostLiteral::POST_MODE_UPDATE
#define AICSIM_LOAD_DIST(first, narrowest, widest) c_api::distribution<E, Reg::LoadDist::first, narrowest, widest>()
#define AICSIM_STORE_DIST(first, narrowest, widest) c_api::distribution<E, Reg::StoreDist::first, narrowest, widest>()

// `Outputs` declares the registers that are loaded, and `outputs` names them.
#define AICSIM_C_LOADS(name, advancing, Template, Outputs, outputs, dist)                                           \
  AICSIM_C_REG(Template, name, (AICSIM_LIST Outputs, T* src), Reg::LoadAlign<T, dist>(AICSIM_LIST outputs, src))    \
  AICSIM_C_REG(Template, name, (AICSIM_LIST Outputs, T* src, addr_reg offset),                                      \
               Reg::LoadAlign<T, dist>(AICSIM_LIST outputs, src, offset))                                           \
  AICSIM_C_REG(Template, name, (AICSIM_LIST Outputs, T* src, int32_t offset),                                       \
               Reg::LoadAlign<T, AICSIM_HERE, dist>(AICSIM_LIST outputs, src, offset))                              \
  AICSIM_C_REG(Template, advancing, (AICSIM_LIST Outputs, T*& src, int32_t offset),                                 \
               Reg::LoadAlign<T, AICSIM_THEN, dist>(AICSIM_LIST outputs, src, offset))
#define AICSIM_C_VECTOR_LOADS(name, advancing, dist) \
  AICSIM_C_LOADS(name, advancing, (class E, class T), (AICSIM_OUT(E) dst), (dst), (dist))
#define AICSIM_C_MASK_LOADS(name, dist) \
  AICSIM_C_LOADS(name, name##_postupdate, (class T), (vector_bool& dst), (dst), Reg::MaskDist::dist)

AICSIM_C_VECTOR_LOADS(asc_loadalign, asc_loadalign_postupdate, Reg::LoadDist::DIST_NORM)
AICSIM_C_VECTOR_LOADS(asc_loadalign_upsample, asc_loadalign_upsample_postupdate, (AICSIM_LOAD_DIST(DIST_US_B8, 1, 2)))
AICSIM_C_VECTOR_LOADS(asc_loadalign_downsample, asc_loadalign_downsample_postupdate, (AICSIM_LOAD_DIST(DIST_DS_B8, 1, 2)))
AICSIM_C_VECTOR_LOADS(asc_loadalign_unpack, asc_loadalign_unpack_postupdate, (AICSIM_LOAD_DIST(DIST_UNPACK_B8, 1, 4)))
AICSIM_C_VECTOR_LOADS(asc_loadalign_unpack4, asc_loadalign_unpack4_postupdate, Reg::LoadDist::DIST_UNPACK4_B8)
AICSIM_C_VECTOR_LOADS(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, Reg::LoadDist::DIST_UNPACK4_B8)
AICSIM_C_VECTOR_LOADS(asc_loadalign_brc_elem, asc_loadalign_brc_elem_postupdate, (AICSIM_LOAD_DIST(DIST_BRC_B8, 1, 4)))
AICSIM_C_VECTOR_LOADS(asc_loadalign_brc, asc_loadalign_brc_postupdate, (AICSIM_LOAD_DIST(DIST_BRC_B8, 1, 4)))
AICSIM_C_VECTOR_LOADS(asc_loadalign_brc_datablock, asc_loadalign_brc_datablock_postupdate, Reg::LoadDist::DIST_BLK)
AICSIM_C_VECTOR_LOADS(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, Reg::LoadDist::DIST_BLK)
AICSIM_C_VECTOR_LOADS(asc_loadalign_brc_elem2datablock, asc_loadalign_brc_elem2datablock_postupdate,
                      (AICSIM_LOAD_DIST(DIST_E2B_B16, 2, 4)))
AICSIM_C_VECTOR_LOADS(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, (AICSIM_LOAD_DIST(DIST_E2B_B16, 2, 4)))
AICSIM_C_LOADS(asc_loadalign_deintlv, asc_loadalign_deintlv_postupdate, (class E, class T),
               (AICSIM_OUT(E) dst0, AICSIM_OUT(E) dst1), (dst0, dst1), (AICSIM_LOAD_DIST(DIST_DINTLV_B8, 1, 4)))
AICSIM_C_MASK_LOADS(asc_loadalign, DIST_NORM)
AICSIM_C_MASK_LOADS(asc_loadalign_upsample, DIST_US)
AICSIM_C_MASK_LOADS(asc_loadalign_downsample, DIST_DS)
#undef AICSIM_C_MASK_LOADS
#undef AICSIM_C_VECTOR_LOADS
#undef AICSIM_C_LOADS

// `Mask` declares the last parameter, if there is one, and `mask` is the last argument of the C++ call.
#define AICSIM_C_STORES(name, advancing, Template, Input, Mask, mask, dist)                                        \
  AICSIM_C_REG(Template, name, (T* dst, Input src AICSIM_C_COMMA_AND Mask),                                        \
               Reg::StoreAlign<T, dist>(dst, src AICSIM_C_COMMA_AND mask))                                         \
  AICSIM_C_REG(Template, name, (T* dst, Input src, addr_reg offset AICSIM_C_COMMA_AND Mask),                       \
               Reg::StoreAlign<T, dist>(dst, src, offset AICSIM_C_COMMA_AND mask))                                 \
  AICSIM_C_REG(Template, name, (T* dst, Input src, int32_t offset AICSIM_C_COMMA_AND Mask),                        \
               Reg::StoreAlign<T, AICSIM_HERE, dist>(dst, src, offset AICSIM_C_COMMA_AND mask))                    \
  AICSIM_C_REG(Template, advancing, (T*& dst, Input src, int32_t offset AICSIM_C_COMMA_AND Mask),                  \
               Reg::StoreAlign<T, AICSIM_THEN, dist>(dst, src, offset AICSIM_C_COMMA_AND mask))
#define AICSIM_C_VECTOR_STORES(name, advancing, dist) \
  AICSIM_C_STORES(name, advancing, (class E, class T), AICSIM_OF(E), (AICSIM_MASK mask), (mask), (dist))

AICSIM_C_VECTOR_STORES(asc_storealign, asc_storealign_postupdate, Reg::StoreDist::DIST_NORM)
AICSIM_C_VECTOR_STORES(asc_storealign_pack, asc_storealign_pack_postupdate, (AICSIM_STORE_DIST(DIST_PACK_B16, 2, 8)))
AICSIM_C_VECTOR_STORES(asc_storealign_pack_quarter, asc_storealign_pack_quarter_postupdate,
                       (AICSIM_STORE_DIST(DIST_PACK4_B32, 4, 4)))
AICSIM_C_VECTOR_STORES(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, (AICSIM_STORE_DIST(DIST_PACK4_B32, 4, 4)))
AICSIM_C_STORES(asc_storealign_1st, asc_storealign_1st_postupdate, (class E, class T), AICSIM_OF(E), (), (vector_bool()),
                (AICSIM_STORE_DIST(DIST_FIRST_ELEMENT_B8, 1, 4)))
AICSIM_C_STORES(asc_storealign, asc_storealign_postupdate, (class T), AICSIM_MASK, (), (), Reg::MaskDist::DIST_NORM)
AICSIM_C_STORES(asc_storealign_pack, asc_storealign_pack_postupdate, (class T), AICSIM_MASK, (), (), Reg::MaskDist::DIST_PACK)
#undef AICSIM_C_VECTOR_STORES
#undef AICSIM_C_STORES

AICSIM_C_REG((class E, class T), asc_storealign_intlv, (T* dst, AICSIM_OF(E) src0, AICSIM_OF(E) src1, addr_reg offset = {}),
             Reg::StoreAlign<T, AICSIM_STORE_DIST(DIST_INTLV_B8, 1, 4)>(dst, src0, src1, offset, vector_bool()))
AICSIM_C_REG((class E, class T), asc_storealign_intlv, (T* dst, AICSIM_OF(E) src0, AICSIM_OF(E) src1, int32_t offset),
             Reg::StoreAlign<T, AICSIM_STORE_DIST(DIST_INTLV_B8, 1, 4)>(dst + offset, src0, src1, vector_bool()))

#define AICSIM_C_BLOCKWISE(suffix, Pointer, mode)                                                                     \
  AICSIM_C_REG((class E, class T), asc_loadalign##suffix,                                                             \
               (AICSIM_OUT(E) dst, Pointer src, uint16_t block_stride, uint16_t repeat_stride, AICSIM_MASK mask),     \
               Reg::LoadAlign<T, Reg::DataCopyMode::DATA_BLOCK_COPY, mode>(dst, src, block_stride, repeat_stride, mask)) \
  AICSIM_C_REG((class E, class T), asc_storealign##suffix,                                                            \
               (Pointer dst, AICSIM_OF(E) src, uint16_t block_stride, uint16_t repeat_stride, AICSIM_MASK mask),      \
               Reg::StoreAlign<T, Reg::DataCopyMode::DATA_BLOCK_COPY, mode>(dst, src, block_stride, repeat_stride, mask))
AICSIM_C_BLOCKWISE(, T*, AICSIM_HERE)
AICSIM_C_BLOCKWISE(_postupdate, T*&, AICSIM_THEN)
#undef AICSIM_C_BLOCKWISE

// Unaligned loads and stores.

AICSIM_C_REG((class E, class T), asc_load, (AICSIM_OUT(E) dst, T* src), Reg::Load(dst, src))
AICSIM_C_REG((class E, class T), asc_store, (T* dst, AICSIM_OF(E) src), Reg::Store(dst, src))
AICSIM_C_REG((class E, class T), asc_store, (T* dst, AICSIM_OF(E) src, uint32_t count), Reg::Store(dst, src, count))
AICSIM_C_REG((class T), asc_loadunalign_pre, (vector_load_unalign& dst, T* src, addr_reg offset = {}),
             Reg::LoadUnAlignPre(dst, src, offset))
AICSIM_C_REG((class E, class T), asc_loadunalign, (AICSIM_OUT(E) dst, vector_load_unalign& src0, T* src1),
             Reg::LoadUnAlign(dst, src0, src1))
AICSIM_C_REG((class E, class T), asc_loadunalign_postupdate,
             (AICSIM_OUT(E) dst, vector_load_unalign& src0, T*& src1, uint32_t count),
             Reg::LoadUnAlign(dst, src0, src1, count))
AICSIM_C_REG((class E, class T), asc_loadunalign_postupdate,
             (AICSIM_OUT(E) dst, vector_load_unalign& src0, T* src1, addr_reg& offset, uint32_t inc),
             if (inc != 0) c_api::refuse("a nonzero inc");
             Reg::LoadUnAlign(dst, src0, src1, offset))
AICSIM_C_REG((class E, class T), asc_storeunalign, (T* dst, vector_store_unalign& src0, AICSIM_OF(E) src1, uint32_t count),
             Reg::StoreUnAlign(dst, src1, src0, count))
AICSIM_C_REG((class E, class T), asc_storeunalign_postupdate,
             (T*& dst, vector_store_unalign& src0, AICSIM_OF(E) src1, uint32_t count),
             Reg::StoreUnAlign(dst, src1, src0, count))
AICSIM_C_REG((class E, class T), asc_storeunalign_postupdate,
             (T* dst, vector_store_unalign& src0, AICSIM_OF(E) src1, addr_reg& count),
             Reg::StoreUnAlign(dst, src1, src0, count))
AICSIM_C_REG((class E, class T), asc_storeunalign_postupdate, (T* dst, vector_store_unalign& src0, AICSIM_OF(E) src1),
             Reg::StoreUnAlign(dst, src1, src0))
AICSIM_C_REG((class T), asc_storeunalign_postupdate, (T*& dst, vector_store_unalign& src0, AICSIM_MASK src1),
             Reg::StoreUnAlign(dst, src1, src0))
AICSIM_C_REG((class T), asc_storeunalign_post, (T* dst, vector_store_unalign& src, addr_reg offset = {}),
             Reg::StoreUnAlignPost(dst, src, offset))
AICSIM_C_REG((class T), asc_storeunalign_post, (T* dst, vector_store_unalign& src, int32_t offset),
             Reg::StoreUnAlignPost<T, AICSIM_HERE>(dst, src, offset))
AICSIM_C_REG((class T), asc_storeunalign_post_postupdate, (T*& dst, vector_store_unalign& src, int32_t offset),
             Reg::StoreUnAlignPost<T, AICSIM_THEN>(dst, src, offset))

// Loads and stores by index.

AICSIM_C_REG((class E, class T, class Index), asc_gather, (AICSIM_OUT(E) dst, T* src, AICSIM_OF(Index) index, AICSIM_MASK mask),
             if (sizeof(E) == 2 && sizeof(Index) == 4) c_api::refuse("32-bit indices for 16-bit elements");
             Reg::Gather(dst, src, index, mask))
AICSIM_C_REG((class E, class T), asc_gather_datablock, (AICSIM_OUT(E) dst, T* src, AICSIM_OF(uint32_t) index, AICSIM_MASK mask),
             Reg::GatherB(dst, src, index, mask))
AICSIM_C_REG((class E, class T), asc_gather_datablock, (AICSIM_OUT(E) dst, T* src, AICSIM_OF(uint32_t) index),
             reg::gather(reg::kCall<reg::Fn::GatherB, c_api::Register<E>, vector_uint32_t>, dst.reg, src, index.reg, nullptr))
AICSIM_C_REG((class E, class T, class Index), asc_scatter, (T* dst, AICSIM_OF(E) src, AICSIM_OF(Index) index, AICSIM_MASK mask),
             Reg::Scatter(dst, src, index, mask))
AICSIM_C_REG((class E, class T, class Index), asc_scatter, (AICSIM_OF(E) src, T* dst, AICSIM_OF(Index) index, AICSIM_MASK mask),
             Reg::Scatter(dst, src, index, mask))
// clang-format on

#undef AICSIM_STORE_DIST
#undef AICSIM_LOAD_DIST
#undef AICSIM_THEN
#undef AICSIM_HERE
