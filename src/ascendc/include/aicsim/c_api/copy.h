// The C API's plain copies between GM, UB and L1, and the registers that they read. On 2201 a copy is given
// the gaps between its bursts. On 3510 a copy to or from GM is given strides, from start to start.
#pragma once

#include "aicsim/c_api/call.h"
#include "aicsim/copy/nd_copy.h"
#include "aicsim/cube/cube_copy.h"
#include "aicsim/toolkit/copy_intrinsics.h"

enum class asc_load_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM = 0,
  NORMAL_LAST_VICTIM = 1,
  NORMAL_PERSISTENT = 2,
  NOTALLOC_KEEP = 4,
  NOTALLOC_CLEAN = 5,
  NOTALLOC_DROP = 6
};

enum class asc_store_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM = 0,
  NORMAL_LAST_VICTIM = 1,
  NORMAL_PERSISTENT = 2,
  NOTALLOC_CLEAN = 4
};

inline constexpr uint64_t ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE = 0;
union asc_ndim_pad_count_config {
  uint64_t config = ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE;
  __extension__ struct {
    uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
    uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
  };
};

inline constexpr uint64_t ASC_STORE_ATOMIC_DEFAULT_VALUE = 0;
union asc_store_atomic_config {
  uint64_t config = ASC_STORE_ATOMIC_DEFAULT_VALUE;
  __extension__ struct { uint64_t atomic_type : 3, atomic_op : 2, reserved1 : 59; };
};

namespace aicsim::api::c_api {

// The bursts of a copy on 3510. The length and both strides count bytes.
struct Bursts {
  uint32_t count;
  uint64_t length;
  uint64_t src_stride;
  uint64_t dst_stride;
};

// The elements added on both sides of each burst. They repeat its first element unless `is_constant`.
struct Padding {
  uint8_t left = 0;
  uint8_t right = 0;
  bool is_constant = false;
};

void load_bursts(const LocalView& dst, const GlobalView& src, const Bursts& bursts, const Padding& padding);
void store_bursts(const GlobalView& dst, const LocalView& src, const Bursts& bursts);

// The forms that both architectures have, but read differently. `first` and `second` are their last two
// arguments.
void copy_gm_to_ub(const LocalView& dst, const GlobalView& src, uint32_t size);
void copy_ub_to_gm(const GlobalView& dst, const LocalView& src, uint32_t size);
void copy_gm_to_ub(const LocalView& dst, const GlobalView& src, uint16_t count, uint16_t length,
                   uint16_t first, uint16_t second);
void copy_ub_to_gm(const GlobalView& dst, const LocalView& src, uint16_t count, uint16_t length,
                   uint16_t first, uint16_t second);

// Each of these paths has two loops of its own around a copy's bursts. Loop 1 is the inner.
enum class LoopedPath : uint8_t { UbToGm, GmToUb, GmToL1 };
void set_loop_sizes(LoopedPath path, uint64_t inner, uint64_t outer);
void set_loop_strides(LoopedPath path, int loop, uint64_t src, uint64_t dst);

inline constexpr int kDimensions = 5;
void set_dimension_strides(int dimension, uint64_t dst, uint64_t src);
void set_dimension_pads(uint64_t counts);
void set_dimension_pad_bits(uint64_t bits);
void copy_dimensions(const LocalView& dst, const GlobalView& src, const uint32_t (&sizes)[kDimensions],
                     const Padding& padding);

// Charges for setting a register that no copy which aicsim models reads.
void set_unread_register();

}  // namespace aicsim::api::c_api

// clang-format off
#define AICSIM_C_GAPS uint16_t n_burst, uint16_t len_burst, uint16_t src_gap, uint16_t dst_gap
#define AICSIM_C_GAPPED AscendC::DataCopyParams(n_burst, len_burst, src_gap, dst_gap)
#define AICSIM_CACHED(pointer, mode) c_api::in_gm(AICSIM_AT(pointer), static_cast<uint8_t>(mode))

// Whole blocks.

AICSIM_C_BOTH(kAny, (), asc_copy_gm2ub, (void* dst, const void* src, uint32_t size),
              c_api::copy_gm_to_ub(AICSIM_IN_UB(dst), AICSIM_IN_GM(src), size))
AICSIM_C_CALL(kAny, (), asc_copy_gm2ub, (void* dst, const void* src, AICSIM_C_GAPS),
              c_api::copy_gm_to_ub(AICSIM_IN_UB(dst), AICSIM_IN_GM(src), n_burst, len_burst, src_gap, dst_gap))
AICSIM_C_BOTH(kAny, (), asc_copy_ub2gm, (void* dst, const void* src, uint32_t size),
              c_api::copy_ub_to_gm(AICSIM_IN_GM(dst), AICSIM_IN_UB(src), size))
AICSIM_C_CALL(kAny, (), asc_copy_ub2gm, (void* dst, const void* src, AICSIM_C_GAPS),
              c_api::copy_ub_to_gm(AICSIM_IN_GM(dst), AICSIM_IN_UB(src), n_burst, len_burst, src_gap, dst_gap))

#define AICSIM_C_BLOCK_COPY(architecture, name, to, from)                                                         \
  AICSIM_C_BOTH(architecture, (), name, (void* dst, const void* src, uint32_t size), data_copy(to(dst), from(src), size)) \
  AICSIM_C_CALL(architecture, (), name, (void* dst, const void* src, AICSIM_C_GAPS),                              \
                data_copy(to(dst), from(src), AICSIM_C_GAPPED))
AICSIM_C_BLOCK_COPY(kAny, asc_copy_ub2ub, AICSIM_IN_UB, AICSIM_IN_UB)
AICSIM_C_BLOCK_COPY(k3510, asc_copy_ub2l1, AICSIM_IN_L1, AICSIM_IN_UB)
AICSIM_C_BLOCK_COPY(k2201, asc_copy_gm2l1, AICSIM_IN_L1, AICSIM_IN_GM)
#undef AICSIM_C_BLOCK_COPY

AICSIM_C_BOTH(k2201, (), asc_copy_l12gm, (void* dst, const void* src, AICSIM_C_GAPS),
              data_copy(AICSIM_IN_GM(dst), AICSIM_IN_L1(src), AICSIM_C_GAPPED))
AICSIM_C_BOTH(k3510, (), asc_copy_l12ub, (void* dst_addr, const void* src_addr, bool sub_blockid, AICSIM_C_GAPS),
              copy_l1_to_ub(AICSIM_IN_UB(dst_addr), AICSIM_IN_L1(src_addr), AICSIM_C_GAPPED, sub_blockid ? 1 : 0))
AICSIM_C_BOTH(k3510, (), asc_copy_gm2l1,
              (void*, const void*, uint32_t, uint32_t, uint16_t, uint16_t, uint16_t, uint8_t, uint8_t),
              c_api::refuse("the form for fractals"))
AICSIM_C_BOTH(k3510, (), asc_copy_gm2l1,
              (void* dst, const void* src, uint32_t n_burst, uint32_t len_burst, uint8_t pad_func_mode,
               uint64_t src_stride, uint32_t dst_stride),
              if (pad_func_mode != 0) c_api::refuse("pad_func_mode");
              c_api::load_bursts(AICSIM_IN_L1(dst), AICSIM_IN_GM(src),
                                 {n_burst, uint64_t{32} * len_burst, 32 * src_stride, uint64_t{32} * dst_stride}, {}))

// Any number of bytes.

AICSIM_C_BOTH(kAny, (class Element), asc_copy_gm2ub_align, (Element* dst, const Element* src, uint32_t size),
              data_copy_pad(AICSIM_IN_UB(dst), AICSIM_IN_GM(src), {1, size, 0, 0, 0}, {}, AscendC::PaddingMode::Normal))
AICSIM_C_BOTH(kAny, (class Element), asc_copy_ub2gm_align, (Element* dst, const Element* src, uint32_t size),
              data_copy_pad(AICSIM_IN_GM(dst), AICSIM_IN_UB(src), {1, size, 0, 0, 0}, AscendC::PaddingMode::Normal))

#define AICSIM_C_PADDED Element* dst, const Element* src, uint16_t n_burst, uint32_t len_burst, \
                        uint8_t left_padding_num, uint8_t right_padding_num
AICSIM_C_CALL(k2201, (class Element), asc_copy_gm2ub_align, (AICSIM_C_PADDED, uint32_t src_gap, uint32_t dst_gap),
              data_copy_pad(AICSIM_IN_UB(dst), AICSIM_IN_GM(src), {n_burst, len_burst, src_gap, dst_gap, 0},
                            {false, left_padding_num, right_padding_num, 0}, AscendC::PaddingMode::Normal))
AICSIM_C_CALL(k2201, (class Element), asc_copy_ub2gm_align, (AICSIM_C_PADDED, uint32_t src_gap, uint32_t dst_gap),
              if (left_padding_num != 0 || right_padding_num != 0) c_api::refuse("the padding");
              data_copy_pad(AICSIM_IN_GM(dst), AICSIM_IN_UB(src), {n_burst, len_burst, src_gap, dst_gap, 0},
                            AscendC::PaddingMode::Normal))

// The manual once gave the L2 cache's mode as a number.
#define AICSIM_C_CACHED_COPIES(LoadMode, StoreMode)                                                               \
  AICSIM_C_CALL(k3510, (class Element), asc_copy_gm2ub_align,                                                     \
                (AICSIM_C_PADDED, bool enable_constant_pad, LoadMode l2_cache_mode, uint64_t src_stride,          \
                 uint32_t dst_stride),                                                                            \
                c_api::load_bursts(AICSIM_IN_UB(dst), AICSIM_CACHED(src, l2_cache_mode),                          \
                                   {n_burst, len_burst, src_stride, dst_stride},                                  \
                                   {left_padding_num, right_padding_num, enable_constant_pad}))                   \
  AICSIM_C_CALL(k3510, (class Element), asc_copy_ub2gm_align,                                                     \
                (Element* dst, const Element* src, uint16_t n_burst, uint32_t len_burst, StoreMode l2_cache_mode, \
                 uint64_t dst_stride, uint32_t src_stride),                                                       \
                c_api::store_bursts(AICSIM_CACHED(dst, l2_cache_mode), AICSIM_IN_UB(src),                         \
                                    {n_burst, len_burst, src_stride, dst_stride}))                                \
  AICSIM_C_CALL(k3510, (class Element), asc_ndim_copy_gm2ub,                                                      \
                (Element* dst, const Element* src, uint32_t loop0_size, uint32_t loop1_size, uint32_t loop2_size, \
                 uint32_t loop3_size, uint32_t loop4_size, uint8_t loop0_lp_count, uint8_t loop0_rp_count,        \
                 bool padding_mode, LoadMode l2_cache_mode),                                                      \
                c_api::copy_dimensions(AICSIM_IN_UB(dst), AICSIM_CACHED(src, l2_cache_mode),                      \
                                       {loop0_size, loop1_size, loop2_size, loop3_size, loop4_size},              \
                                       {loop0_lp_count, loop0_rp_count, padding_mode}))
AICSIM_C_CACHED_COPIES(asc_load_l2_cache_mode, asc_store_l2_cache_mode)
AICSIM_C_CACHED_COPIES(uint8_t, uint8_t)
#undef AICSIM_C_CACHED_COPIES
#undef AICSIM_C_PADDED

AICSIM_C_BOTH(k3510, (class Element), asc_copy_gm2l1_align,
              (Element* dst, const Element* src, uint32_t n_burst, uint32_t len_burst, uint8_t left_padding_count,
               uint8_t right_padding_count, bool data_select_bit, uint8_t l2_cache_ctl, uint64_t burst_src_stride,
               uint32_t burst_dst_stride),
              if (data_select_bit) c_api::refuse("data_select_bit");
              c_api::load_bursts(AICSIM_IN_L1(dst), AICSIM_CACHED(src, l2_cache_ctl),
                                 {n_burst, len_burst, burst_src_stride, burst_dst_stride},
                                 {left_padding_count, right_padding_count, false}))

// The registers.

AICSIM_C_CALL(kAny, (class Element), asc_set_copy_pad_val, (Element pad_value), set_pad_bits(aicsim::raw_bits(pad_value)))
AICSIM_C_PLAIN(k3510, void, asc_set_gm2ub_pad, (uint32_t pad_value), set_pad_bits(pad_value))
AICSIM_C_PLAIN(k3510, void, asc_set_gm2l1_pad, (uint32_t /*pad_value*/), c_api::set_unread_register())

#define AICSIM_C_LOOPS(name, path)                                                                    \
  AICSIM_C_PLAIN(k3510, void, asc_set_##name##_loop_size, (uint64_t loop1_size, uint64_t loop2_size), \
                 c_api::set_loop_sizes(c_api::LoopedPath::path, loop1_size, loop2_size))              \
  AICSIM_C_PLAIN(k3510, void, asc_set_##name##_loop1_stride, (uint64_t src_stride, uint64_t dst_stride), \
                 c_api::set_loop_strides(c_api::LoopedPath::path, 1, src_stride, dst_stride))         \
  AICSIM_C_PLAIN(k3510, void, asc_set_##name##_loop2_stride, (uint64_t src_stride, uint64_t dst_stride), \
                 c_api::set_loop_strides(c_api::LoopedPath::path, 2, src_stride, dst_stride))
AICSIM_C_LOOPS(gm2ub, GmToUb)
AICSIM_C_LOOPS(ub2gm, UbToGm)
AICSIM_C_LOOPS(gm2l1, GmToL1)
#undef AICSIM_C_LOOPS

#define AICSIM_C_DIMENSION(dimension)                                                                            \
  AICSIM_C_PLAIN(k3510, void, asc_set_ndim_loop##dimension##_stride, (uint64_t dst_stride, uint64_t src_stride), \
                 c_api::set_dimension_strides(dimension, dst_stride, src_stride))
AICSIM_C_DIMENSION(0)
AICSIM_C_DIMENSION(1)
AICSIM_C_DIMENSION(2)
AICSIM_C_DIMENSION(3)
AICSIM_C_DIMENSION(4)
#undef AICSIM_C_DIMENSION
AICSIM_C_PLAIN(k3510, void, asc_set_ndim_pad_count, (const asc_ndim_pad_count_config& config),
               c_api::set_dimension_pads(config.config))
AICSIM_C_CALL(k3510, (class Element), asc_set_ndim_pad_value, (Element pad_value),
              c_api::set_dimension_pad_bits(aicsim::raw_bits(pad_value)))

#define AICSIM_C_ATOMIC_MODES(suffix, type)                                                               \
  AICSIM_C_PLAIN(kAny, void, asc_set_atomic_add_##suffix, (), set_atomic_add(aicsim::DType::type))        \
  AICSIM_C_PLAIN(kAny, void, asc_set_atomic_max_##suffix, (), set_atomic_max(aicsim::DType::type))        \
  AICSIM_C_PLAIN(kAny, void, asc_set_atomic_min_##suffix, (), set_atomic_min(aicsim::DType::type))
AICSIM_C_ATOMIC_MODES(int8, Int8)
AICSIM_C_ATOMIC_MODES(int16, Int16)
AICSIM_C_ATOMIC_MODES(int, Int32)
AICSIM_C_ATOMIC_MODES(float16, Half)
AICSIM_C_ATOMIC_MODES(bfloat, BFloat16)
AICSIM_C_ATOMIC_MODES(float, Float)
#undef AICSIM_C_ATOMIC_MODES
AICSIM_C_PLAIN(kAny, void, asc_set_atomic_none, (), AscendC::DisableDmaAtomic())
AICSIM_C_PLAIN(k2201, void, asc_set_store_atomic_config_v1, (uint16_t type, uint16_t /*op*/),
               set_store_atomic(static_cast<AscendC::AtomicDtype>(type)))
AICSIM_C_PLAIN(kAny, void, asc_get_store_atomic_config, (asc_store_atomic_config& config),
               uint16_t type = 0; uint16_t op = 0; AscendC::GetStoreAtomicConfig(type, op); config.config = type | op << 3)
// clang-format on
