// The C API's calls for the cube: loading its operands, multiplying, and moving the result out of L0C.
#pragma once

#include "aicsim/c_api/copy.h"
#include "aicsim/cube/fixpipe.h"
#include "aicsim/cube/load_data.h"
#include "aicsim/cube/mmad.h"

// aicsim does not model the conversions after the first, so it knows only the value that turns them off.
enum QuantMode_post : uint8_t { NoConv };

inline constexpr uint64_t ASC_FILL_VALUE_DEFAULT_VALUE = 0;
union asc_fill_value_config {
  uint64_t config = ASC_FILL_VALUE_DEFAULT_VALUE;
  __extension__ struct {
    uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
  };
};

inline constexpr uint64_t ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE = 0;
union asc_l13d_fmatrix_config {
  uint64_t config = ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE;
  __extension__ struct {
    uint16_t l1_height, l1_width;
    uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
  };
};

inline constexpr uint64_t ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE = 0x10000;
union asc_load3d_v2_config {
  uint64_t config = ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE;
  __extension__ struct { uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39; };
};

namespace aicsim::api::c_api {

// The source of a copy to NZ on 3510. Its strides count bytes, and asc_set_gm2l1_nz_para gives the rest.
struct Matrices {
  bool is_by_columns;
  uint16_t rows;
  uint32_t columns;
  uint64_t line_stride;
  uint64_t matrix_stride;
};
void set_nz_layout(uint64_t bits);
void copy_to_nz(const LocalView& dst, const GlobalView& src, const Matrices& matrices);

// `option` is the seventh argument: on 2201 whether addresses descend, and on 3510 the gap between fractals.
void load_transposed_b(const LocalView& dst, const LocalView& src, AscendC::LoadData2dTransposeParams params,
                       uint16_t option, uint16_t last_gap);

// Returns the operand in L0A or L0B whose MX scales lie at `address`, which is a sixteenth of a pointer to
// it.
LocalView scaled_operand(AscendC::TPosition position, uint64_t address);

void set_window_map(const asc_l13d_fmatrix_config& config, AscendC::FmatrixMode side);
void set_window_repeat(const asc_load3d_v2_config& config);
void set_window_pad_bits(uint64_t bits);
void load_windows(const LocalView& dst, const LocalView& src, const Load3dV2& params);

void fill_with(LocalView dst, DType type, uint64_t bits, const asc_fill_value_config& config);

// With `widens`, 16-bit floats become floats.
void copy_to_bias_table(uint64_t dst, LocalView src, bool widens, const AscendC::DataCopyParams& params);
void copy_to_bias_table(uint64_t dst, const LocalView& src, uint32_t size);
void copy_to_fixpipe_buffer(const LocalView& dst, const LocalView& src,
                            const AscendC::DataCopyParams& params);
void copy_to_fixpipe_buffer(const LocalView& dst, const LocalView& src, uint32_t size);

// `option` is k_direction_align on 2201, and disable_gemv on 3510.
void multiply(const LocalView& c_matrix, const LocalView& a_matrix, const LocalView& b_matrix,
              AscendC::MmadParams params, bool option);
void multiply_mx(const LocalView& c_matrix, const LocalView& a_matrix, const LocalView& b_matrix,
                 AscendC::MmadParams params, bool disable_gemv);
void set_hif8_mode(bool is_on);

struct StoreConfig {
  uint64_t relu_pre = 0;
  uint64_t quant_pre = 0;  // The address of the scales in the Fixpipe buffer, in units of 128 bytes.
  bool enable_unit_flag = false;
};
const StoreConfig& store_config();
void set_store_config(const StoreConfig& config);
void set_channel_bits(uint64_t bits);

// The arguments of a copy out of L0C.
struct Store {
  uint16_t n_size;
  uint16_t m_size;
  uint32_t dst_stride;
  uint16_t src_stride;
  uint8_t unit_flag;
  uint64_t quant_pre;
  uint8_t relu_pre;
  bool splits;
  bool to_nd;
  bool to_dn = false;
  bool has_later_stages = false;  // It asks for a clip, a second conversion, an operation or a broadcast.
  uint8_t dual_destination = 0;
  bool sub_block = false;
};
void store_result(CopyOperand dst, const LocalView& src, const Store& store);

// These are the types for which asc_copy_gm2l1 moves fractals. For any other it moves blocks.
template <class Element>
using IfFractals = std::enable_if_t<(kDTypeOf<Element> != DType::None && kDTypeOf<Element> != DType::Int16 &&
                                     kDTypeOf<Element> != DType::UInt16 &&
                                     kDTypeOf<Element> != DType::Int64 && kDTypeOf<Element> != DType::UInt64),
                                    int>;

}  // namespace aicsim::api::c_api

// clang-format off
#define AICSIM_IN_L0A(pointer) AICSIM_IN(A2, pointer)
#define AICSIM_IN_L0B(pointer) AICSIM_IN(B2, pointer)
#define AICSIM_IN_L0C(pointer) AICSIM_IN(CO1, pointer)

// From GM to NZ in L1.

AICSIM_C_BOTH(k2201, (class Element), asc_copy_gm2l1_nd2nz,
              (Element* dst, const Element* src, uint16_t nd_num, uint16_t n_value, uint16_t d_value,
               uint16_t src_nd_matrix_stride, uint16_t src_d_value, uint16_t dst_nz_c0_stride, uint16_t dst_nz_n_stride,
               uint16_t dst_nz_matrix_stride),
              copy_nd_to_l1(AICSIM_IN_L1(dst), AICSIM_IN_GM(src),
                            {nd_num, n_value, d_value, src_nd_matrix_stride, src_d_value, dst_nz_c0_stride,
                             dst_nz_n_stride, dst_nz_matrix_stride}))

#define AICSIM_C_TO_NZ(name, is_by_columns)                                                                    \
  AICSIM_C_BOTH(k3510, (class Element), name,                                                                  \
                (Element* dst, const Element* src, uint64_t loop1_src_stride, uint8_t l2_cache_ctl,            \
                 uint16_t n_value, uint32_t d_value, uint64_t loop4_src_stride, bool smallc0_en),              \
                if (smallc0_en && d_value <= 4) c_api::refuse("smallc0_en");                                   \
                c_api::copy_to_nz(AICSIM_IN_L1(dst), AICSIM_CACHED(src, l2_cache_ctl),                         \
                                  {is_by_columns, n_value, d_value, loop1_src_stride, loop4_src_stride}))
AICSIM_C_TO_NZ(asc_copy_gm2l1_nd2nz, false)
AICSIM_C_TO_NZ(asc_copy_gm2l1_dn2nz, true)
#undef AICSIM_C_TO_NZ
AICSIM_C_PLAIN(k3510, void, asc_set_gm2l1_nz_para, (uint64_t config_bits), c_api::set_nz_layout(config_bits))

// Loads of fractals.

#define AICSIM_C_LOAD(Template, name, to, from)                                                                 \
  AICSIM_C_BOTH(k2201, Template, name,                                                                          \
                (Element* dst, const Element* src, uint16_t start_index, uint8_t repeat, uint16_t src_stride,   \
                 uint16_t dst_gap),                                                                             \
                load_data(to(dst), from(src), AscendC::LoadData2DParams(start_index, repeat, src_stride, 0, dst_gap, false, 0)))
AICSIM_C_LOAD((class Element, aicsim::api::c_api::IfFractals<Element> = 0), asc_copy_gm2l1, AICSIM_IN_L1, AICSIM_IN_GM)
AICSIM_C_LOAD((class Element), asc_copy_gm2l0a, AICSIM_IN_L0A, AICSIM_IN_GM)
AICSIM_C_LOAD((class Element), asc_copy_gm2l0b, AICSIM_IN_L0B, AICSIM_IN_GM)
AICSIM_C_LOAD((class Element), asc_copy_l12l0a, AICSIM_IN_L0A, AICSIM_IN_L1)
AICSIM_C_LOAD((class Element), asc_copy_l12l0b, AICSIM_IN_L0B, AICSIM_IN_L1)
#undef AICSIM_C_LOAD

#define AICSIM_C_LOAD_RECTANGLE(name, to, transposes)                                                          \
  AICSIM_C_BOTH(k3510, (class Element), name,                                                                  \
                (Element* dst, const Element* src, uint16_t m_start_position, uint16_t k_start_position,       \
                 uint8_t m_step, uint8_t k_step, int16_t src_stride, uint16_t dst_stride),                     \
                load_data(to(dst), AICSIM_IN_L1(src),                                                          \
                          AscendC::LoadData2DParamsV2(m_start_position, k_start_position, m_step, k_step,      \
                                                      src_stride, dst_stride, transposes, 0)))
AICSIM_C_LOAD_RECTANGLE(asc_copy_l12l0a, AICSIM_IN_L0A, false)
AICSIM_C_LOAD_RECTANGLE(asc_copy_l12l0b, AICSIM_IN_L0B, false)
AICSIM_C_LOAD_RECTANGLE(asc_copy_l12l0a_transpose, AICSIM_IN_L0A, true)
AICSIM_C_LOAD_RECTANGLE(asc_copy_l12l0b_transpose, AICSIM_IN_L0B, true)
#undef AICSIM_C_LOAD_RECTANGLE

#define AICSIM_C_LOAD_SCALES(name, position)                                                                   \
  AICSIM_C_BOTH(k3510, (), name,                                                                               \
                (uint64_t dst, const fp8_e8m0_t* src, uint16_t x_start_pos, uint16_t y_start_pos,              \
                 uint8_t x_step, uint8_t y_step, uint16_t src_stride, uint16_t dst_stride),                    \
                load_scales(c_api::scaled_operand(AscendC::TPosition::position, dst), AICSIM_IN_L1(src),       \
                            {x_start_pos, y_start_pos, x_step, y_step, src_stride, dst_stride}))
AICSIM_C_LOAD_SCALES(asc_copy_l12l0a_mx, A2)
AICSIM_C_LOAD_SCALES(asc_copy_l12l0b_mx, B2)
#undef AICSIM_C_LOAD_SCALES

#define AICSIM_C_SQUARES Element* dst, const Element* src, uint16_t index_id, uint8_t repeat, uint16_t src_stride, uint16_t dst_gap
AICSIM_C_BOTH(k2201, (class Element), asc_copy_l12l0a_trans, (AICSIM_C_SQUARES, bool enable_addr_decrement, uint16_t dst_frac_gap),
              load_transposed(AICSIM_IN_L0A(dst), AICSIM_IN_L1(src),
                              AscendC::LoadData2dTransposeParams(index_id, repeat, src_stride, dst_gap, dst_frac_gap,
                                                                 enable_addr_decrement ? 1 : 0)))
AICSIM_C_BOTH(kAny, (class Element), asc_copy_l12l0b_trans, (AICSIM_C_SQUARES, uint16_t option, uint16_t frac_gap),
              c_api::load_transposed_b(AICSIM_IN_L0B(dst), AICSIM_IN_L1(src), {index_id, repeat, src_stride, dst_gap, 0},
                                       option, frac_gap))
#undef AICSIM_C_SQUARES

AICSIM_C_BOTH(k2201, (), asc_copy_l12l0b_sparse,
              (int8_t* dst, const int8_t* src, const int8_t* index, uint16_t start_index, uint8_t repeat),
              load_sparse(AICSIM_IN_L0B(dst), AICSIM_IN_L1(src), AICSIM_IN_L1(index), {start_index, repeat, 0, 0, 0, false, 0}))

// The 3D load, which makes a row of each place of a filter's window.

#define AICSIM_C_LOAD_WINDOWS(name, to)                                                                           \
  AICSIM_C_BOTH(kAny, (class Element), name,                                                                      \
                (Element* dst, const Element* src, uint16_t k_extension, uint16_t m_extension, uint16_t k_start_pt, \
                 uint16_t m_start_pt, uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, uint8_t filter_h,     \
                 uint8_t dilation_filter_w, uint8_t dilation_filter_h, bool filter_size_w, bool filter_size_h,    \
                 bool transpose, bool f_matrix_ctrl, uint16_t channel_size),                                      \
                c_api::load_windows(to(dst), AICSIM_IN_L1(src),                                                   \
                                    {{{}, 0, 0, stride_w, stride_h, filter_w, filter_h, dilation_filter_w, dilation_filter_h}, \
                                     channel_size, k_extension, m_extension, k_start_pt, m_start_pt, transpose,   \
                                     false, filter_size_w, filter_size_h, f_matrix_ctrl}))
AICSIM_C_LOAD_WINDOWS(asc_copy_l12l0a, AICSIM_IN_L0A)
AICSIM_C_LOAD_WINDOWS(asc_copy_l12l0b, AICSIM_IN_L0B)
#undef AICSIM_C_LOAD_WINDOWS

AICSIM_C_PLAIN(kAny, void, asc_set_l13d_fmatrix, (const asc_l13d_fmatrix_config& config),
               c_api::set_window_map(config, AscendC::FmatrixMode::FMATRIX_LEFT))
AICSIM_C_PLAIN(kAny, void, asc_set_l13d_fmatrix_b, (const asc_l13d_fmatrix_config& config),
               c_api::set_window_map(config, AscendC::FmatrixMode::FMATRIX_RIGHT))
AICSIM_C_PLAIN(kAny, void, asc_set_l13d_rpt, (const asc_load3d_v2_config& config), c_api::set_window_repeat(config))
AICSIM_C_CALL(kAny, (class Element), asc_set_l13d_padding, (Element value), c_api::set_window_pad_bits(aicsim::raw_bits(value)))
AICSIM_C_PLAIN(k2201, void, asc_set_l13d_size, (uint64_t value), AscendC::SetLoadDataBoundary(static_cast<uint32_t>(value)))

// Fills. They repeat the bits of `value`, whatever the type of `dst`.

#define AICSIM_C_FILL(architecture, name, to, Value)                                                             \
  AICSIM_C_BOTH(architecture, (class Element), name, (Element* dst, Value value, const asc_fill_value_config& config), \
                c_api::fill_with(to(dst), aicsim::kDTypeOf<Value>, aicsim::raw_bits(value), config))
#define AICSIM_C_FILLS(architecture, name, to)  \
  AICSIM_C_FILL(architecture, name, to, half)     \
  AICSIM_C_FILL(architecture, name, to, bfloat16_t) \
  AICSIM_C_FILL(architecture, name, to, uint32_t)
AICSIM_C_FILLS(kAny, asc_fill_l1, AICSIM_IN_L1)
AICSIM_C_FILLS(k2201, asc_fill_l0a, AICSIM_IN_L0A)
AICSIM_C_FILLS(k2201, asc_fill_l0b, AICSIM_IN_L0B)
#undef AICSIM_C_FILLS
#undef AICSIM_C_FILL

// The bias table and the Fixpipe buffer.

AICSIM_C_BOTH(kAny, (class Element), asc_copy_l12bt, (uint64_t dst, const Element* src, uint32_t size),
              c_api::copy_to_bias_table(dst, AICSIM_IN_L1(src), size))
AICSIM_C_CALL(kAny, (class Element), asc_copy_l12bt, (uint64_t dst, const Element* src, uint16_t conv_control, AICSIM_C_GAPS),
              c_api::copy_to_bias_table(dst, AICSIM_IN_L1(src), conv_control != 0, AICSIM_C_GAPPED))
AICSIM_C_BOTH(kAny, (), asc_copy_l12fb, (void* dst, const void* src, uint32_t size),
              c_api::copy_to_fixpipe_buffer(AICSIM_IN(C2PIPE2GM, dst), AICSIM_IN_L1(src), size))
AICSIM_C_CALL(kAny, (), asc_copy_l12fb, (void* dst, const void* src, AICSIM_C_GAPS),
              c_api::copy_to_fixpipe_buffer(AICSIM_IN(C2PIPE2GM, dst), AICSIM_IN_L1(src), AICSIM_C_GAPPED))

// Multiplying.

#define AICSIM_C_PRODUCT Sum* c_matrix, const Left* a_matrix, const Right* b_matrix, uint16_t left_height, \
                         uint16_t n_dim, uint16_t right_width
#define AICSIM_C_MATRICES AICSIM_IN_L0C(c_matrix), AICSIM_IN_L0A(a_matrix), AICSIM_IN_L0B(b_matrix), \
  AscendC::MmadParams(left_height, right_width, n_dim, unit_flag, c_matrix_source, c_matrix_init_val)
#define AICSIM_C_MMAD(architecture, name)                                                                       \
  AICSIM_C_BOTH(architecture, (class Sum, class Left, class Right), name,                                       \
                (AICSIM_C_PRODUCT, uint8_t unit_flag, bool option, bool c_matrix_source, bool c_matrix_init_val), \
                c_api::multiply(AICSIM_C_MATRICES, option))                                                     \
  AICSIM_C_BOTH(k2201, (class Sum, class Left, class Right), name,                                              \
                (AICSIM_C_PRODUCT, uint8_t /*feat_offset*/, uint8_t /*smask_offset*/, uint8_t unit_flag,        \
                 bool k_direction_align, bool is_weight_offset, bool c_matrix_source, bool c_matrix_init_val),  \
                if (is_weight_offset) c_api::refuse("is_weight_offset");                                        \
                c_api::multiply(AICSIM_C_MATRICES, k_direction_align))
AICSIM_C_MMAD(kAny, asc_mmad)
AICSIM_C_MMAD(k2201, asc_mmad_s4)
#undef AICSIM_C_MMAD
AICSIM_C_BOTH(k3510, (class Sum, class Left, class Right), asc_mmad_mx,
              (AICSIM_C_PRODUCT, uint8_t unit_flag, bool disable_gemv, bool c_matrix_source, bool c_matrix_init_val),
              c_api::multiply_mx(AICSIM_C_MATRICES, disable_gemv))
AICSIM_C_BOTH(k2201, (class Sum, class Left, class Right), asc_mmad_sparse,
              (AICSIM_C_PRODUCT, uint8_t unit_flag, bool c_matrix_source, bool c_matrix_init_val),
              mmad_sparse(AICSIM_C_MATRICES))

AICSIM_C_PLAIN(kAny, void, asc_enable_hf32, (), AscendC::SetHF32Mode(true))
AICSIM_C_PLAIN(kAny, void, asc_set_fp32_mode, (), AscendC::SetHF32Mode(false))
AICSIM_C_PLAIN(kAny, void, asc_enable_hf32_trans, (uint32_t mode), AscendC::SetHF32TransMode(mode != 0))
AICSIM_C_PLAIN(k3510, void, asc_enable_hif8, (), c_api::set_hif8_mode(true))
AICSIM_C_PLAIN(k3510, void, asc_enable_fp8, (), c_api::set_hif8_mode(false))
AICSIM_C_PLAIN(kAny, void, asc_set_mmad_direction_m, (), AscendC::SetMMColumnMajor())
AICSIM_C_PLAIN(kAny, void, asc_set_mmad_direction_n, (), AscendC::SetMMRowMajor())

// Out of L0C.

#define AICSIM_C_RESULT Result* dst, const Sum* src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride, uint16_t src_stride
#define AICSIM_C_FIRST_STAGE uint8_t unit_flag_mode, uint64_t quant_pre, uint8_t relu_pre, bool channel_split, bool nz2nd_en
#define AICSIM_C_LATER_STAGES uint64_t quant_post, uint8_t relu_post, bool clip_relu_post, uint8_t eltwise_op, \
                              bool eltwise_antq_en, bool c0_pad_en
#define AICSIM_C_HAS_LATER_STAGES \
  clip_relu_pre != 0 || quant_post != 0 || relu_post != 0 || clip_relu_post || eltwise_op != 0 || eltwise_antq_en || c0_pad_en
#define AICSIM_C_STORE(architecture, name, Parameters, destination, ...)                                       \
  AICSIM_C_BOTH(architecture, (class Result, class Sum), name, (AICSIM_C_RESULT, AICSIM_LIST Parameters),      \
                if (std::is_void_v<Result>) c_api::refuse("a 4-bit result");                                   \
                c_api::store_result(destination, AICSIM_IN_L0C(src),                                           \
                                    {n_size, m_size, dst_stride, src_stride, unit_flag_mode, quant_pre, relu_pre, \
                                     channel_split, nz2nd_en, __VA_ARGS__}))
AICSIM_C_STORE(k2201, asc_copy_l0c2gm, (AICSIM_C_FIRST_STAGE), AICSIM_IN_GM(dst), false)
AICSIM_C_STORE(k2201, asc_copy_l0c2l1, (AICSIM_C_FIRST_STAGE), AICSIM_IN_L1(dst), false)
AICSIM_C_STORE(k3510, asc_copy_l0c2gm,
               (uint8_t l2_cache_ctl, uint8_t clip_relu_pre, AICSIM_C_FIRST_STAGE, AICSIM_C_LATER_STAGES, bool broadcast_en,
                bool nz2dn_en),
               AICSIM_CACHED(dst, l2_cache_ctl), nz2dn_en, AICSIM_C_HAS_LATER_STAGES || broadcast_en)
AICSIM_C_STORE(k3510, asc_copy_l0c2l1, (uint8_t clip_relu_pre, AICSIM_C_FIRST_STAGE, AICSIM_C_LATER_STAGES),
               AICSIM_IN_L1(dst), false, AICSIM_C_HAS_LATER_STAGES)
AICSIM_C_STORE(k3510, asc_copy_l0c2l1,
               (uint8_t /*l2_cache_ctl*/, uint8_t clip_relu_pre, AICSIM_C_FIRST_STAGE, AICSIM_C_LATER_STAGES,
                bool broadcast_en, bool nz2dn_en),
               AICSIM_IN_L1(dst), nz2dn_en, AICSIM_C_HAS_LATER_STAGES || broadcast_en)
AICSIM_C_STORE(k3510, asc_copy_l0c2ub,
               (uint8_t dual_dst_ctl, bool sub_blockid, uint8_t clip_relu_pre, AICSIM_C_FIRST_STAGE, AICSIM_C_LATER_STAGES,
                bool broadcast_en, bool nz2dn_en),
               AICSIM_IN_UB(dst), nz2dn_en, AICSIM_C_HAS_LATER_STAGES || broadcast_en, dual_dst_ctl, sub_blockid)
#undef AICSIM_C_STORE
#undef AICSIM_C_HAS_LATER_STAGES
#undef AICSIM_C_LATER_STAGES
#undef AICSIM_C_FIRST_STAGE
#undef AICSIM_C_RESULT

AICSIM_C_PLAIN(k2201, void, asc_set_l0c_copy_params, (uint16_t nd_num, uint16_t src_nd_stride, uint16_t dst_nd_stride),
               AscendC::SetFixpipeNz2ndFlag(nd_num, src_nd_stride, dst_nd_stride))
AICSIM_C_PLAIN(k3510, void, asc_set_l0c2gm_nz2nd, (uint16_t nd_num, uint16_t src_nd_stride, uint32_t dst_nd_stride),
               AscendC::SetFixpipeNz2ndFlag(nd_num, src_nd_stride, dst_nd_stride))
AICSIM_C_PLAIN(k3510, void, asc_set_l0c2gm_channel_para, (uint64_t config_bits), c_api::set_channel_bits(config_bits))
AICSIM_C_PLAIN(kAny, void, asc_set_l0c_copy_prequant, (uint64_t config_bits), AscendC::SetFixpipePreQuantFlag(config_bits))
AICSIM_C_PLAIN(kAny, void, asc_set_l0c2gm_config, (uint64_t relu_pre, uint64_t quant_pre, bool enable_unit_flag),
               c_api::set_store_config({relu_pre, quant_pre, enable_unit_flag}))
AICSIM_C_PLAIN(k2201, uint64_t, asc_get_l0c2gm_relu, (), return c_api::store_config().relu_pre)
AICSIM_C_PLAIN(k2201, uint64_t, asc_get_l0c2gm_prequant, (), return c_api::store_config().quant_pre)
AICSIM_C_PLAIN(k2201, uint64_t, asc_get_l0c2gm_unitflag, (), return c_api::store_config().enable_unit_flag ? 1 : 0)
// clang-format on
