#include "product/features.h"

namespace aicsim {
namespace {

// Returns the calls X for which the product has a row of configs/apis named X followed by `suffix`.
std::set<std::string_view> calls_with_row(const ApiSupport& apis, std::string_view suffix) {
  std::set<std::string_view> calls;
  for (const std::string_view name : kApiRowNames) {
    const ApiRow row = ApiRow::named(name);
    if (name.ends_with(suffix) && apis.has(row)) calls.insert(row.call());
  }
  return calls;
}

}  // namespace

Features read_features(const ApiSupport& apis) {
  return {
      .c1_is_ub = apis.has("TPosition.C1 in UB"),
      .c2_is_l0c = apis.has("TPosition.C2 in L0C"),
      .co2_is_ub = apis.has("TPosition.CO2 in UB"),
      .spm_is_l1 = apis.has("TPosition.SPM in L1"),
      .data_copy_pad_types = apis["DataCopyPad"],
      .wide_pad_strides = apis.has("DataCopyPad.64-bit strides"),
      .pad_value_fills_block = apis.has("DataCopyPad.paddingValue with no side padding"),
      .wide_nz_strides = apis.has("DataCopy.40-bit strides"),
      .copies_bytes_to_nz = apis.has("DataCopy.ND to NZ, GM to L1", {DType::UInt8}),
      .ub_to_l1_needs_matmul = apis.has("DataCopy.UB to L1, through Matmul"),
      .nd_dma_cache = apis.has("NdDmaDci"),
      .load_2d_v2 = apis.has("LoadData.2D V2"),
      .load_with_transpose = apis.has("LoadDataWithTranspose"),
      .load_to_l0_ignores_gap = apis.has("LoadData.2D into L0, without dstGap"),
      .load_to_l1_ignores_gap = apis.has("LoadData.2D into L1, without dstGap"),
      .load_3d_takes_dst_stride = apis.has("LoadDataWithStride"),
      .load_3d_steps_by_pairs = apis.has("SetLoadDataRepeat.repeatStride of 64 bytes"),
      .fill_takes_block_num = apis.has("Fill.blockNum and dstGap"),
      .mmad_sum_types = apis["Mmad.fm and dst"],
      .mmad_reads_bias_table = apis.has("Mmad.cmatrixSource"),
      .mmad_has_conv_options = apis.has("Mmad.fmOffset, sparsity and Winograd"),
      .unit_flags = apis.has("Mmad.unitFlag"),
      .fixpipe_to_ub = apis.has("Fixpipe.to UB"),
      .fixpipe_nd_to_l1 = apis.has("Fixpipe.ND to L1"),
      .fixpipe_shifts = apis.has("Fixpipe.shift"),
      .fixpipe_stride_in_rows = apis.has("Fixpipe.srcNdStride in rows"),
      .scalar_first = apis.has("Vector.scalar_first"),
      .scalar_from_tensor = apis.has("Vector.scalar_from_tensor"),
      .algorithm_config = apis.has("Vector.algorithm_config"),
      .fused_multiply_add = apis.has("Vector.fused_multiply_add"),
      .long_shifts = apis.has("Vector.long_shifts"),
      .count_overrides_mask = apis.has("Vector.count overrides mask"),
      .shift_count_overrides_mask = apis.has("ShiftLeft.count overrides mask"),
      .empty_call_may_write = apis.has("Vector.empty call may write"),
      .logic_on_halves = apis["Vector.logic_on_halves"],
      .reciprocal_estimates = apis["Vector.reciprocal_estimates"],
      .scaled_casts = apis["Cast.scaled"],
      .empty_group_gives_identity = apis.has("ReduceDataBlock.fills_empty"),
      .identity_is_finite = apis.has("ReduceDataBlock.fills_finite"),
      .sum_accumulates = apis.has("ReduceSum.accumulates"),
      .sum_folds = apis.has("ReduceSum.folds"),
      .reduce_ignores_buffer = apis.has("ReduceMax.ignores_buffer"),
      .compare_obeys_mask = apis.has("Compare.obeys_mask"),
      .gather_mask_keeps_all = apis.has("GatherMask.pattern_7"),
      .gather_mask_counts_each_repeat = apis.has("GatherMask.counts_each_repeat"),
      .short_gather_indices = apis.has("Gather.16-bit indices"),
      .brcb_takes_bytes = apis.has("Brcb", {DType::UInt8}),
      .transpose_ignores_buffer = apis.has("Transpose.NCHW without sharedTmpBuffer"),
      .bilinear_works_in_buffer = apis.has("BilinearInterpolation.works in sharedTmpBuffer"),
      .bilinear_copies_offsets = apis.has("BilinearInterpolation.copies offsets to sharedTmpBuffer"),
      .rounds_through_int32 = apis.has("Library.rounding_through_int32"),
      .short_exponents = apis.has("Power.short_exponents"),
      .softmax_can_trust_tiling = apis.has("SoftMax.isCheckTiling"),
      .ignores_basic_block = apis.has("SoftMax.ignores_isBasicBlock"),
      .welford_reuses_source = apis.has("WelfordUpdate.isReuseSource"),
      .welford_empty_tail = apis.has("WelfordFinalize.empty_tail"),
      .broadcast_any_row_count = apis.has("Broadcast.any_row_count"),
      .reduces_unpadded_rows = apis.has("ReduceSum.unpadded_rows"),
      .sorts_records = apis.has("Sort.records"),
      .top_k_reuses_source = apis["TopK.isReuseSrc"],
      .matmul_long_rows = apis.has("Matmul.rows of any length"),
      .matmul_unaligned_gm_rows = apis.has("Matmul.unaligned rows in GM"),
      .matmul_unaligned_ub_rows = apis.has("Matmul.unaligned rows in UB"),
      .matmul_uses_local_workspace = apis.has("SetLocalWorkspace"),
      .matmul_needs_local_workspace = apis.has("SetLocalWorkspace.required"),
      .matmul_bias_in_tscm = apis.has("SetBias.in TSCM"),
      .matmul_batches_any_input = apis.has("IterateBatch.any position and layout"),
      .hardware_sync_all = apis.has("SyncAll.hardware"),
      .buffers_follow_arrays = apis.has("InitBuffer.follows static arrays in UB"),
      .init_resets_all_modes = apis.has("InitSocState.CTRL, scale and loops"),
      .syncs_pointer_loads = apis.has("GetPhyAddr.loads are auto-synced"),
      .vector_registers = apis.has("GetVecRegLen"),
      .reserved_ub_calls = calls_with_row(apis, ".uses reserved UB"),
      .reserved_ub_masked_calls = calls_with_row(apis, ".masked form uses reserved UB"),
      .maskless_select_uses_reserved_ub = apis.has("Select.form without a mask uses reserved UB"),
  };
}

}  // namespace aicsim
