// Turns the arguments of the C API's cube calls into those of the C++ calls' bodies, and keeps the registers
// that the C++ calls take as parameters.
#include "aicsim/c_api/cube.h"

#include "ascendc/c_api/call.h"
#include "ascendc/copy/copy_route.h"
#include "ascendc/core/registers.h"
#include "ascendc/cube/cube_checks.h"
#include "ascendc/cube/unit_flags.h"

namespace aicsim::api::c_api {
namespace {

using AscendC::CO2Layout;

struct CubeRegisters {
  std::optional<uint64_t> nz_layout;
  std::optional<uint64_t> window_pad;
  std::optional<uint64_t> channel;
  bool reads_hif8 = false;
  StoreConfig store;
};

CubeRegisters& cube_registers() { return core().state<CubeRegisters>(); }

template <class Value>
void set_cube_register(Value& stored, const std::type_identity_t<Value>& value) {
  core().port.charge_call();
  stored = value;
}

// The registers here are made of 16-bit fields, which count from the low end.
uint16_t field_of(uint64_t bits, int field) { return static_cast<uint16_t>(bits >> 16 * field); }

uint64_t required(const std::optional<uint64_t>& bits, std::string_view setter) {
  if (bits) return *bits;
  fail_with_fix(
      FindingKind::Uninitialized,
      fmt::format("{} reads the register of {}, which this kernel never set", running_call(), setter),
      fmt::format("call {} first", setter));
}

LocalView retyped(LocalView view, DType type) {
  view.type = type;
  view.element_bytes = bytes_of(type);
  return view;
}

LocalView bias_table_at(uint64_t offset, DType type) {
  require_range(running_call(), "dst", static_cast<int64_t>(offset), 0, UINT32_MAX);
  const auto* pointer = reinterpret_cast<const void*>(offset);
  return retyped(on_chip(AscendC::TPosition::C2, operand("dst", pointer)), type);
}

// Adds what a copy out of L0C takes from registers.
void read_store_registers(FixpipeRequest& request) {
  const FixpipeRegisters& set = registers().fixpipe;
  const bool has_one_scale = request.quantPre >= DEQF16 && (request.quantPre - DEQF16) % 2 == 0;
  if (has_one_scale && !set.parameter)
    warn_never_set(running_call(), "the quantisation parameter", "asc_set_l0c_copy_prequant");
  request.deqScalar = set.parameter.value_or(0);
  if (request.layout == CO2Layout::NZ) return;
  if (!set.matrices) warn_never_set(running_call(), "the number of ND matrices", "asc_set_l0c2gm_nz2nd");
  const AscendC::Nz2NdParams matrices = set.matrices.value_or(AscendC::Nz2NdParams{});
  request.matrices = matrices.ndNum;
  request.src_matrix_stride = matrices.srcNdStride;
  request.dst_matrix_stride = matrices.dstNdStride;
  if (request.layout == CO2Layout::COLUMN_MAJOR)
    request.src_row_stride = field_of(required(cube_registers().channel, "asc_set_l0c2gm_channel_para"), 3);
}

}  // namespace

void set_nz_layout(uint64_t bits) { set_cube_register(cube_registers().nz_layout, bits); }

void copy_to_nz(const LocalView& dst, const GlobalView& src, const Matrices& matrices) {
  const uint64_t layout = required(cube_registers().nz_layout, "asc_set_gm2l1_nz_para");
  const uint16_t count = field_of(layout, 0);
  const auto elements_in = [&](std::string_view name, uint64_t bytes) {
    require_multiple(running_call(), name, static_cast<int64_t>(bytes), dst.element_bytes);
    return bytes / dst.element_bytes;
  };
  const uint64_t line_stride = elements_in("loop1_src_stride", matrices.line_stride);
  const uint64_t src_matrix = count > 1 ? elements_in("loop4_src_stride", matrices.matrix_stride) : 0;
  const auto dst_matrix = static_cast<uint32_t>(field_of(layout, 3) * kBlockBytes / dst.element_bytes);
  const uint16_t dst_row = field_of(layout, 1);
  const uint16_t dst_column = field_of(layout, 2);
  if (matrices.is_by_columns) {
    return copy_dn_to_l1(
        dst, src,
        {count, matrices.rows, matrices.columns, src_matrix, line_stride, dst_column, dst_row, dst_matrix},
        false);
  }
  copy_nd_to_l1(
      dst, src,
      {count, matrices.rows, matrices.columns, src_matrix, line_stride, dst_column, dst_row, dst_matrix});
}

void load_transposed_b(const LocalView& dst, const LocalView& src, AscendC::LoadData2dTransposeParams params,
                       uint16_t option, uint16_t last_gap) {
  if (has_3510_forms()) {
    return load_transposed(
        dst, src,
        AscendC::LoadData2dTransposeParamsV2(params.startIndex, params.repeatTimes, params.srcStride,
                                             params.dstGap, option, last_gap));
  }
  params.addrMode = option != 0 ? 1 : 0;
  params.dstFracGap = last_gap;
  load_transposed(dst, src, params);
}

void set_window_map(const asc_l13d_fmatrix_config& config, AscendC::FmatrixMode side) {
  const uint8_t pads[]{config.padding_left_size, config.padding_right_size, config.padding_top_size,
                       config.padding_bottom_size};
  AscendC::SetFmatrix(config.l1_height, config.l1_width, pads, side);
}

// The union names no field for the destination's stride, which 3510 reads from bits 32 to 47.
void set_window_repeat(const asc_load3d_v2_config& config) {
  if (field_of(config.config, 3) != 0) refuse("bits 48 to 63");
  AscendC::SetLoadDataRepeat({static_cast<uint16_t>(config.rpt_stride), static_cast<uint8_t>(config.rpt_time),
                              static_cast<uint8_t>(config.rpt_mode), field_of(config.config, 2)});
}

// Only the load knows how many of these bits an element takes.
void set_window_pad_bits(uint64_t bits) { set_cube_register(cube_registers().window_pad, bits); }

void load_windows(const LocalView& dst, const LocalView& src, const Load3dV2& params) {
  const std::optional<uint64_t>& pad = cube_registers().window_pad;
  load_3d(dst, src, params, pad.value_or(0), {.isSetFMatrix = false, .isSetPadding = pad.has_value()});
}

void fill_with(LocalView dst, DType type, uint64_t bits, const asc_fill_value_config& config) {
  fill_matrix(retyped(dst, type),
              {static_cast<uint16_t>(config.repeat), static_cast<uint16_t>(config.blk_num),
               static_cast<uint16_t>(config.dst_gap), bits});
}

void copy_to_bias_table(uint64_t dst, LocalView src, bool widens, const AscendC::DataCopyParams& params) {
  const DType narrow = src.type == DType::BFloat16 ? DType::BFloat16 : DType::Half;
  copy_to_table(bias_table_at(dst, DType::Float), retyped(src, widens ? narrow : DType::Float), params);
}

void copy_to_bias_table(uint64_t dst, const LocalView& src, uint32_t size) {
  if (src.element_bytes == sizeof(half))
    refuse("16-bit elements, which the manual may or may not widen, in this form");
  data_copy(bias_table_at(dst, DType::Float), retyped(src, DType::Float), size / sizeof(float));
}

// Unlike DataCopy, this takes gaps, and on the 950 it counts half as many bytes to a unit.
void copy_to_fixpipe_buffer(const LocalView& dst, const LocalView& src,
                            const AscendC::DataCopyParams& params) {
  std::optional<Transfer> transfer = route_to_table(retyped(dst, DType::UInt64), retyped(src, DType::UInt64));
  if (!transfer) return;
  require_range(running_call(), "n_burst", params.blockCount, 1, 4095);
  require_range(running_call(), "len_burst", params.blockLen, 1, UINT16_MAX);
  const Bytes unit = has_3510_forms() ? blocks(2) : core().product.cube.fixpipe_buffer_unit;
  transfer->bursts = params.blockCount;
  transfer->burst = unit * params.blockLen;
  transfer->src_stride = transfer->burst + blocks(params.srcGap);
  transfer->dst_stride = transfer->burst + unit * params.dstGap;
  issue_copy(*transfer);
}

void copy_to_fixpipe_buffer(const LocalView& dst, const LocalView& src, uint32_t size) {
  data_copy(retyped(dst, DType::UInt64), retyped(src, DType::UInt64), size / sizeof(uint64_t));
}

void multiply(const LocalView& c_matrix, const LocalView& a_matrix, const LocalView& b_matrix,
              AscendC::MmadParams params, bool option) {
  const bool is_fp8 = a_matrix.type == DType::Float8E4M3 || a_matrix.type == DType::Float8E5M2;
  if (is_fp8 && cube_registers().reads_hif8) refuse("fp8 operands, after asc_enable_hif8,");
  (has_3510_forms() ? params.disableGemv : params.kDirectionAlign) = option;
  mmad(c_matrix, a_matrix, b_matrix, nullptr, params);
}

void multiply_mx(const LocalView& c_matrix, const LocalView& a_matrix, const LocalView& b_matrix,
                 AscendC::MmadParams params, bool disable_gemv) {
  if (!is_float4(a_matrix.type) && cube_registers().reads_hif8)
    refuse("fp8 operands, after asc_enable_hif8,");
  params.disableGemv = disable_gemv;
  mmad_mx(c_matrix, a_matrix, b_matrix, nullptr, params);
}

LocalView scaled_operand(AscendC::TPosition position, uint64_t address) {
  const uintptr_t pointer = address * kOperandBytesPerScale;
  return on_chip(position, operand("dst", reinterpret_cast<const void*>(pointer)));
}

void set_hif8_mode(bool is_on) { set_cube_register(cube_registers().reads_hif8, is_on); }

const StoreConfig& store_config() { return cube_registers().store; }

// Unlike SetFixPipeConfig, this has no barrier for the copy that brings the scales.
void set_store_config(const StoreConfig& config) {
  if (!is_for_this_cube(running_call())) return;
  set_cube_register(cube_registers().store, config);
  if (config.enable_unit_flag) clear_unit_flags();
  const uintptr_t offset = static_cast<uint32_t>(config.quant_pre * alignment_of(Space::FixpipeBuffer).count);
  const auto* scales = reinterpret_cast<const void*>(offset);
  registers().fixpipe.parameters =
      address_in({Space::FixpipeBuffer}, running_call(), "quant_pre",
                 on_chip(AscendC::TPosition::C2PIPE2GM, operand("quant_pre", scales)));
}

void set_channel_bits(uint64_t bits) { set_cube_register(cube_registers().channel, bits); }

void store_result(CopyOperand dst, const LocalView& src, const Store& store) {
  if (store.has_later_stages)
    refuse("the clip, the second conversion, the element-wise operation or the broadcast");
  if (store.relu_pre > 1) refuse("the leaky ReLU");
  require_range(running_call(), "quant_pre", static_cast<int64_t>(store.quant_pre), NoQuant, VQF322F32_PRE);
  require_that(!store.to_nd || !store.to_dn, "{} takes nz2nd_en or nz2dn_en, not both", running_call());
  const auto mode = static_cast<QuantMode_t>(store.quant_pre);
  if (!has_3510_forms()) {
    AscendC::DataCopyCO12DstParams params(store.n_size, store.m_size, store.dst_stride, store.src_stride,
                                          mode, store.relu_pre, store.splits, store.to_nd);
    params.unitFlag = store.unit_flag;
    return copy_from_l0c(dst, src, params);
  }
  if (!is_for_this_cube(running_call())) return;
  FixpipeRequest request{
      {store.n_size, store.m_size, store.src_stride, store.dst_stride, store.relu_pre == 1}};
  request.quantPre = mode;
  request.unitFlag = store.unit_flag;
  request.isChannelSplit = store.splits;
  request.layout = store.to_nd ? CO2Layout::ROW_MAJOR : store.to_dn ? CO2Layout::COLUMN_MAJOR : CO2Layout::NZ;
  request.dual_destination = store.dual_destination;
  request.sub_block = store.sub_block ? 1 : 0;
  read_store_registers(request);
  fixpipe(dst, src, nullptr, request);
}

}  // namespace aicsim::api::c_api
