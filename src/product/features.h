// The ways in which products behave differently, as typed fields. Each is read once, when the product loads,
// from a row of the support tables in configs/apis/; features.cpp names the row. Each flag's comment
// describes a product on which the flag is true.
#pragma once

#include <set>
#include <string_view>

#include "product/api_support.h"

namespace aicsim {

struct Features {
  // Memory positions. By default C1 is in L1, C2 is in the bias table, and CO2 and SPM are in GM.
  bool c1_is_ub{};
  bool c2_is_l0c{};
  bool co2_is_ub{};
  bool spm_is_l1{};

  // Copies.
  ApiTypeSet data_copy_pad_types;  // The set is empty on a product without DataCopyPad.
  bool wide_pad_strides{};         // DataCopyPad's gaps in GM have 40 bits, and may be negative.
  bool pad_value_fills_block{};    // paddingValue fills the last block even with no side padding.
  bool wide_nz_strides{};          // A copy from ND to NZ takes 40-bit source strides, not 16-bit.
  bool copies_bytes_to_nz{};       // A copy from ND in GM to NZ in L1 takes 8-bit elements.
  bool ub_to_l1_needs_matmul{};    // A copy from UB to L1 passes through Matmul's workspace.
  bool nd_dma_cache{};             // NdDma copies read through a cache, which NdDmaDci empties.

  // Loads into the cube's memories.
  bool load_2d_v2{};                // LoadData takes LoadData2DParamsV2.
  bool load_with_transpose{};       // LoadDataWithTranspose exists.
  bool load_to_l0_ignores_gap{};    // A 2D load into L0A or L0B ignores dstGap.
  bool load_to_l1_ignores_gap{};    // A 2D load into L1 ignores dstGap.
  bool load_3d_takes_dst_stride{};  // dstStride places the columns that a 3D load writes.
  bool load_3d_steps_by_pairs{};    // A 3D load's repeatStride along K counts 64 bytes, not 32.
  bool fill_takes_block_num{};      // Fill obeys blockNum and dstGap.

  // Mmad and Fixpipe.
  ApiTypeSet mmad_sum_types;      // Each pair is an input type and a type that its sums may have.
  bool mmad_reads_bias_table{};   // Mmad takes cmatrixSource.
  bool mmad_has_conv_options{};   // Mmad obeys fmOffset, enSsparse and enWinograd.
  bool unit_flags{};              // Mmad and Fixpipe can synchronise through unitFlag.
  bool fixpipe_to_ub{};           // Fixpipe can write to UB.
  bool fixpipe_nd_to_l1{};        // Fixpipe can write ND to L1, and not only NZ.
  bool fixpipe_shifts{};          // Fixpipe obeys the shift bits of a quantisation parameter.
  bool fixpipe_stride_in_rows{};  // srcNdStride counts rows, not fractals of 16 rows.

  // Lane-wise vector calls.
  bool scalar_first{};                // Calls such as Adds may take the scalar before the tensor.
  bool scalar_from_tensor{};          // A tensor's first element may stand for a scalar.
  bool algorithm_config{};            // Exp, Div and the like take a config, and flush subnormals.
  bool fused_multiply_add{};          // A multiply-add rounds once, not twice.
  bool long_shifts{};                 // A shift may be longer than its element.
  bool count_overrides_mask{};        // A call that takes an element count ignores isSetMask = false.
  bool shift_count_overrides_mask{};  // A shift that takes an element count ignores isSetMask = false.
  bool empty_call_may_write{};        // A count or repeatTime of 0 is not promised to do nothing.
  ApiTypeSet logic_on_halves;         // For these 32-bit types, And and Or count 16-bit halves.
  ApiTypeSet reciprocal_estimates;    // For these types, Reciprocal and Rsqrt give 8-bit estimates.
  ApiTypeSet scaled_casts;            // For these pairs, Cast multiplies by SetDeqScale's scale.

  // Reductions.
  bool empty_group_gives_identity{};  // A block or pair with no enabled lane still gets a result.
  bool identity_is_finite{};          // With no enabled lane, a max or min of halves is finite.
  bool sum_accumulates{};             // Given a count, ReduceSum adds the repeats' sums in order.
  bool sum_folds{};                   // Given a count, ReduceSum first adds repeats lane by lane.
  bool reduce_ignores_buffer{};       // ReduceSum, ReduceMax and ReduceMin ignore sharedTmpBuffer.

  // Other basic vector calls.
  bool compare_obeys_mask{};              // Compare obeys the mask, instead of taking whole repeats.
  bool gather_mask_keeps_all{};           // GatherMask has built-in pattern 7, which keeps every lane.
  bool gather_mask_counts_each_repeat{};  // GatherMask's count is per repeat, not a total.
  bool short_gather_indices{};            // Gather and Scatter reach only 65536 elements of 8 or 16 bits.
  bool brcb_takes_bytes{};                // Brcb takes 8-bit elements.
  bool transpose_ignores_buffer{};        // Transpose of NCHW or NHWC ignores sharedTmpBuffer.
  bool bilinear_works_in_buffer{};        // BilinearInterpolation computes in sharedTmpBuffer.
  bool bilinear_copies_offsets{};         // BilinearInterpolation copies its offsets to sharedTmpBuffer.

  // High-level calls.
  bool rounds_through_int32{};      // Floor, Ceil, Trunc, Frac and Fmod need values in int32_t.
  bool short_exponents{};           // An exponent of Power must be below 2^31 - 1.
  bool softmax_can_trust_tiling{};  // SoftMax obeys isCheckTiling = false.
  bool ignores_basic_block{};       // Softmaxes and norms ignore isBasicBlock.
  bool welford_reuses_source{};     // WelfordUpdate obeys isReuseSource.
  bool welford_empty_tail{};        // WelfordFinalize takes tailCount = 0 with any tailCountLength.
  bool broadcast_any_row_count{};   // A column that is broadcast need not fill whole blocks.
  bool reduces_unpadded_rows{};     // A reduction by pattern takes srcInnerPad = false.
  bool sorts_records{};             // The sorts work on 8-byte records, not on region proposals.
  ApiTypeSet top_k_reuses_source;   // For these types, TopK obeys isReuseSrc.

  // Matmul.
  bool matmul_long_rows{};              // Rows may pass 65535 elements without intrinsicsCheck.
  bool matmul_unaligned_gm_rows{};      // The rows of C in GM need not be whole blocks.
  bool matmul_unaligned_ub_rows{};      // The rows of C in UB need not be whole blocks.
  bool matmul_uses_local_workspace{};   // SetLocalWorkspace has an effect.
  bool matmul_needs_local_workspace{};  // A kernel must call SetLocalWorkspace.
  bool matmul_bias_in_tscm{};           // SetBias takes a tensor in TSCM.
  bool matmul_batches_any_input{};      // IterateBatch takes every position and layout.

  // The system.
  bool hardware_sync_all{};      // Cores can meet through cross-core flags.
  bool buffers_follow_arrays{};  // In UB, InitBuffer and Alloc start where the static arrays end.
  bool init_resets_all_modes{};  // InitSocState also resets CTRL, SetDeqScale and the loop modes.
  bool syncs_pointer_loads{};    // Auto-sync takes a load through a pointer into a LocalTensor for GetValue.
  bool vector_registers{};       // The vector unit computes in registers.

  // The calls that use the reserved bytes at the top of UB as scratch.
  std::set<std::string_view> reserved_ub_calls;         // These calls use the bytes in every form.
  std::set<std::string_view> reserved_ub_masked_calls;  // These calls use the bytes when they take a mask.
  bool maskless_select_uses_reserved_ub{};              // Select uses the bytes when it sets no mask.
};

Features read_features(const ApiSupport& apis);

}  // namespace aicsim
