// The rules of the vendor's manual that give a warning when a Matmul breaks them. aicsim still computes the
// product, but the vendor's Matmul may get it wrong.
#include "ascendc/matmul/mx_scales.h"
#include "ascendc/matmul/rules.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

using AscendC::TPosition;

struct Constraint {
  bool holds;
  const char* broken;
  const char* fix;
};

void check_each(std::initializer_list<Constraint> constraints) {
  for (const Constraint& each : constraints) check_constraint(each.holds, each.fix, "{}", each.broken);
}

bool is_in_gm(const MatrixType& matrix) { return matrix.position == TPosition::GM; }

// Whether a matrix is transposed is not known until SetTensorA or SetTensorB, so either orientation passes if
// ISTRANS is on.
bool has_whole_fractals(const MatrixType& matrix, int64_t side, int64_t k) {
  if (matrix.format != CubeFormat::NZ || !is_in_gm(matrix)) return true;
  const int64_t width = fractal_columns(bits_of(matrix.type));
  return (side % kFractalRows == 0 && k % width == 0) ||
         (matrix.may_transpose && side % width == 0 && k % kFractalRows == 0);
}

// depthA1 or depthB1 should make room for one load into L1, or two. Kernels often set stepM or stepN back to
// 1 and keep the depth, which is harmless, so with a `step` of 1 any whole number of loads passes.
bool holds_whole_loads(int64_t depth, int64_t step, int64_t step_k) {
  return depth % (step * step_k) == 0 && (step == 1 || depth <= 2 * step * step_k);
}

void check_steps(const Gemm& gemm) {
  const TCubeTiling& t = gemm.tiling;
  const MatmulConfig& config = gemm.config();
  const bool holds_a_k = gemm.k_steps() <= t.stepKa;
  const bool holds_b_k = gemm.k_steps() <= t.stepKb;
  const int64_t a_loads = divide_up(gemm.k_steps(), t.stepKa);
  const int64_t b_loads = divide_up(gemm.k_steps(), t.stepKb);
  const bool is_host_made = gemm.spec->constants.stepKa == 0;
  check_each({
      {holds_whole_loads(t.depthA1, t.stepM, t.stepKa),
       "depthA1 of Matmul's tiling is neither stepM * stepKa nor twice that", "set it to one of the two"},
      {holds_whole_loads(t.depthB1, t.stepN, t.stepKb),
       "depthB1 of Matmul's tiling is neither stepN * stepKb nor twice that", "set it to one of the two"},
      {!gemm.loads_steps() || holds_a_k || t.stepM == 1,
       "under MDL, stepM of Matmul's tiling must be 1 unless stepKa covers all of K", "set stepM to 1"},
      {!gemm.loads_steps() || holds_b_k || t.stepN <= (config.doSpecialMDL ? 2 : 1),
       "under MDL, stepN of Matmul's tiling must be 1 unless stepKb covers all of K; SpecialMDL also takes 2",
       "set stepN to 1"},
      {!gemm.loads_steps() || !is_host_made || a_loads % b_loads == 0 || b_loads % a_loads == 0,
       "under MDL, A and B take numbers of loads along K of which neither is a multiple of the other",
       "make stepKa and stepKb equal"},
      {config.doMTE2Preload != 1 || (holds_a_k && t.depthA1 >= 2 * t.stepM * t.stepKa),
       "doMTE2Preload along M needs stepKa to cover all of K, and depthA1 to hold two loads",
       "raise them, or set doMTE2Preload to 0"},
      {config.doMTE2Preload != 2 || (holds_b_k && t.depthB1 >= 2 * t.stepN * t.stepKb),
       "doMTE2Preload along N needs stepKb to cover all of K, and depthB1 to hold two loads",
       "raise them, or set doMTE2Preload to 0"},
  });
}

// `side` is M or N, and `row` the length of a row of the whole matrix.
void check_input(const Gemm& gemm, char name, const MatrixType& matrix, const Input& input, int64_t side,
                 int64_t row) {
  constexpr int64_t kLongestRow = 65535;
  if (input.scalar) return;
  const int64_t elements = side * gemm.tiling.singleCoreK;
  check_constraint(!input.is_whole || matrix.format != CubeFormat::ND || row <= kLongestRow ||
                       gemm.config().intrinsicsCheck || core().product.features.matmul_long_rows,
                   "turn on intrinsicsCheck in the MatmulConfig",
                   "the rows of Matmul's {} have {} elements, which is more than {}", name, row, kLongestRow);
  check_constraint(input.transposed || !matrix.may_transpose || bits_of(matrix.type) == 16,
                   "set ISTRANS to false",
                   "ISTRANS is on for Matmul's {} of {}, so SetTensor{} must transpose it", name,
                   name_of(matrix.type), name);
  check_constraint(input.local_elements >= elements, "pass a tensor that holds the core's whole share",
                   "the tensor of SetTensor{} has {} elements, but must hold {}", name, input.local_elements,
                   elements);
  check_constraint(!matrix.is_shared || gemm.shares_both() ||
                       bytes_in(elements, matrix.type) <= core().product.memory.size[Space::L1],
                   "make the share smaller, or turn IBSHARE off",
                   "under IBSHARE all of Matmul's {} must fit in L1, but it has {} bytes", name,
                   bytes_in(elements, matrix.type).count);
}

void check_mx(const Gemm& gemm) {
  const TCubeTiling& t = gemm.tiling;
  const int64_t groups = divide_up(t.singleCoreK, kElementsPerScale);
  const auto spans_k = [&](InputName name, int64_t step_k) {
    const ScaleFactors factors = scale_factors(gemm, name);
    return factors.outer == 1 || step_k * factors.k >= gemm.k_steps();
  };
  const auto is_nd_in_ub = [](const MatrixType& matrix, const Input& scales) {
    return !scales.is_whole && matrix.mx->format == CubeFormat::ND;
  };
  const MatmulConfig& config = gemm.config();
  check_each({
      {!config.enableRelu && !config.enableKdimReorderLoad && !config.isA2B2Shared,
       "an MX Matmul does not take enableRelu, enableKdimReorderLoad or isA2B2Shared", "turn them off"},
      {gemm.scratch ||
           !(is_nd_in_ub(gemm.spec->a, *gemm.a_mx_scales) || is_nd_in_ub(gemm.spec->b, *gemm.b_mx_scales)),
       "an MX Matmul needs UB in which to rearrange ND scales that come from UB", "call SetLocalWorkspace"},
      {gemm.spec->policy == Policy::WithScale, "a Matmul with MX scales must have MatmulWithScalePolicy",
       "pass it as the last template argument"},
      {groups % 2 == 0 || (gemm.a->is_whole && gemm.b->is_whole),
       "unless A and B are both in GM, singleCoreK of an MX Matmul must span an even number of groups of 32",
       "pad K to a multiple of 64"},
      {gemm.a_mx_scales->local_elements >= t.singleCoreM * groups &&
           gemm.b_mx_scales->local_elements >= t.singleCoreN * groups,
       "the tensor of SetTensorScaleA or SetTensorScaleB has less than one scale for every 32 elements",
       "pass a tensor that holds the core's whole share"},
      {spans_k(InputName::A, t.stepKa) && spans_k(InputName::B, t.stepKb),
       "mxTypePara of Matmul's tiling may load more scales along M or N only if a load covers all of K",
       "set scaleFactorM and scaleFactorN to 1"},
  });
}

void check_iterate_mode(const MatmulConfig& config, std::string_view api) {
  const IterateMode mode = api == "Iterate"        ? ITERATE_MODE_NORMAL
                           : api == "IterateAll"   ? ITERATE_MODE_ALL
                           : api == "IterateBatch" ? ITERATE_MODE_BATCH
                                                   : ITERATE_MODE_N_BATCH;
  check_constraint((config.iterateMode & mode) != 0, "set it to ITERATE_MODE_DEFAULT",
                   "{} is called, but iterateMode of the MatmulConfig leaves it out", api);
}

}  // namespace

void check_description(const Object& object) {
  const Description& spec = *object.gemm.spec;
  const MatmulConfig& config = spec.constants.cfg;
  const bool has_inputs_in_gm = is_in_gm(spec.a) && is_in_gm(spec.b);
  const bool is_basic = config.doBasicBlock || config.doSpecialBasicBlock;
  check_each({
      {!config.doIBShareNorm || object.mode != Mode::CubeOnly,
       "the IBShare template does not work in cube-only mode", "use the Norm template"},
      {!config.enableMixDualMaster || has_inputs_in_gm, "dual-master mode takes A and B only from GM",
       "turn enableMixDualMaster off"},
      {spec.policy != Policy::NBuffer33 || has_inputs_in_gm,
       "NBuffer33MatmulPolicy takes A and B only from GM", "use the default policy"},
      {!is_basic || (spec.a.format != CubeFormat::SCALAR && spec.a.format != CubeFormat::VECTOR),
       "the BasicBlock template does not take a scalar or a vector for A", "use the Norm template"},
      {!config.isEnableChannelSplit || is_in_gm(spec.c), "isEnableChannelSplit works only for a C in GM",
       "turn it off"},
      {!config.enableKdimReorderLoad || config.doMultiDataLoad, "enableKdimReorderLoad works only under MDL",
       "turn it off, or use the MDL template"},
      {config.doMTE2Preload <= 2, "doMTE2Preload of the MatmulConfig must be 0, 1 or 2", "set it to 0"},
      {config.isBiasBatch || config.batchMode != BatchMode::SINGLE_LARGE_THAN_L1,
       "BatchMode::SINGLE_LARGE_THAN_L1 does not take one bias for all matrices", "leave isBiasBatch on"},
      {!object.gemm.shares_both() || space_of(spec.c.position) != Space::Ub ||
           (spec.c.type == DType::Float && config.doNorm) || spec.policy != Policy::Default,
       "with IBSHARE on both A and B, a C in UB must be of float, and the template Norm", "write C to GM"},
  });
}

void check_alike(const Description& one, const Description& other) {
  check_each({
      {one.constants.cfg.isA2B2Shared == other.constants.cfg.isA2B2Shared,
       "isA2B2Shared is on for only some of the kernel's Matmul objects", "turn it on for all, or for none"},
      {(one.a.is_shared && one.b.is_shared) == (other.a.is_shared && other.b.is_shared),
       "IBSHARE is on for both A and B in only some of the kernel's Matmul objects",
       "turn it on in all, or in none"},
  });
}

void check_given_tiling(const Gemm& gemm) {
  constexpr Bytes kSharedBlock{32 * 1024};
  const TCubeTiling& t = gemm.tiling;
  const Description& spec = *gemm.spec;
  check_each({
      {t.isBias == 0 || t.isBias == 1, "isBias of Matmul's tiling is neither 0 nor 1",
       "fill in the whole TCubeTiling"},
      {t.usedCoreNum <= core().product.cores.vector_cores(),
       "usedCoreNum of Matmul's tiling is more than the product has cores",
       "make the tiling for this product"},
      {has_whole_fractals(spec.a, t.M, t.Ka) && has_whole_fractals(spec.a, t.singleCoreM, t.singleCoreK),
       "for an A in NZ, M, Ka, singleCoreM and singleCoreK of Matmul's tiling must be whole fractals",
       "give the tiling the padded shape"},
      {has_whole_fractals(spec.b, t.N, t.Kb) && has_whole_fractals(spec.b, t.singleCoreN, t.singleCoreK),
       "for a B in NZ, N, Kb, singleCoreN and singleCoreK of Matmul's tiling must be whole fractals",
       "give the tiling the padded shape"},
      {!gemm.config().isA2B2Shared ||
           bytes_in(int64_t{std::max(t.baseM, t.baseN)} * t.baseK, spec.a.type) <= kSharedBlock,
       "under isA2B2Shared, a base block of A or B may have at most 32 KB", "make the base blocks smaller"},
      {spec.policy != Policy::SplitN ||
           (t.singleCoreM == t.baseM && t.singleCoreN == t.baseN && t.singleCoreK == t.baseK),
       "SplitNMatmulPolicy takes a share of exactly one base block", "make the two equal in M, N and K"},
  });
}

void check_gemm(const Gemm& gemm, std::string_view api) {
  const TCubeTiling& t = gemm.tiling;
  const Description& spec = *gemm.spec;
  const bool is_one_product = spec.a.layout == LayoutMode::NONE;
  const int64_t k_unit =
      !gemm.a->transposed && gemm.b->transposed ? aligned_pitch(1, spec.a.type) : kFractalRows;
  check_iterate_mode(gemm.config(), api);
  check_steps(gemm);
  if (gemm.is_mx()) check_mx(gemm);
  check_input(gemm, 'A', spec.a, *gemm.a, t.singleCoreM, gemm.a->transposed ? t.M : t.Ka);
  check_input(gemm, 'B', spec.b, *gemm.b, t.singleCoreN, gemm.b->transposed ? t.Kb : t.N);
  check_constraint(t.baseK % k_unit == 0 || t.baseK >= t.singleCoreK, "round it to whole fractals",
                   "baseK of Matmul's tiling is {}, but must be a multiple of {}", t.baseK, k_unit);
  check_each({
      {!is_one_product ||
           ((!gemm.a->is_whole || t.singleCoreM <= t.M) && (!gemm.b->is_whole || t.singleCoreN <= t.N)),
       "Matmul's singleCoreM or singleCoreN is more than the whole matrix's M or N",
       "call SetOrgShape with the whole shape, or SetTail with this core's"},
      {!is_one_product ||
           ((!gemm.a->is_whole || t.singleCoreK <= t.Ka) && (!gemm.b->is_whole || t.singleCoreK <= t.Kb)),
       "Matmul's singleCoreK is more than the whole matrix's Ka or Kb",
       "call SetOrgShape with the whole shape, or SetTail with this core's"},
      {!gemm.bias || gemm.bias->local_elements >= t.singleCoreN,
       "the tensor of SetBias has fewer elements than singleCoreN",
       "pass a tensor that holds the core's whole share"},
      {!gemm.bias || gemm.bias->is_whole || !gemm.config().enableMixDualMaster,
       "dual-master mode takes the bias only from GM", "pass a GlobalTensor"},
      {spec.policy != Policy::NBuffer33 || t.stepKa == gemm.k_steps(),
       "NBuffer33MatmulPolicy needs stepKa and stepKb to be exactly the base blocks along K",
       "make the tiling with ScheduleType::N_BUFFER_33"},
      {gemm.scratch || !core().product.features.matmul_needs_local_workspace,
       "Matmul computes before SetLocalWorkspace, so it works in whatever UB is free",
       "give it a tensor as large as MatmulGetTmpBufSize says"},
  });
}

void check_batch(const Gemm& gemm, std::string_view api, const Output& output) {
  const TCubeTiling& t = gemm.tiling;
  const Description& spec = *gemm.spec;
  const bool is_normal = spec.a.layout == LayoutMode::NORMAL;
  const auto has_input_in = [&](TPosition position) {
    return spec.a.position == position || spec.b.position == position;
  };
  const bool takes_any_input = core().product.features.matmul_batches_any_input;
  check_each({
      {api != "IterateBatch" || t.BatchNum > 0,
       "IterateBatch is called, but BatchNum of Matmul's tiling is not set",
       "call SetBatchNum when making the tiling"},
      {api != "IterateBatch" || output.gm == nullptr || !output.is_sequential,
       "IterateBatch does not take enSequentialWrite for a C in GM", "pass false"},
      {output.local == nullptr || spec.c.format != CubeFormat::ND ||
           bytes_in(t.singleCoreN, spec.c.type).count % kBlockBytes == 0,
       "a batch goes to UB in rows that are not whole 32-byte blocks", "use CubeFormat::ND_ALIGN for C"},
      {takes_any_input || !has_input_in(TPosition::VECOUT),
       "on this product, a batch takes neither A nor B from UB", "take them from GM"},
      {takes_any_input || is_normal || !has_input_in(TPosition::TSCM),
       "on this product, a batch takes inputs in TSCM only in the NORMAL layout", "take them from GM"},
      {takes_any_input || output.local == nullptr || spec.a.layout == LayoutMode::BSNGD,
       "on this product, a batch goes to UB only in the BSNGD layout", "write C to GM"},
      {is_normal || t.ALayoutInfoG * gemm.batch.b == t.BLayoutInfoG * gemm.batch.a,
       "batchA and batchB are not in the ratio of the G axes of A and B", "scale both counts by those axes"},
  });
}

void check_bias_place(const LocalView& bias) {
  if (bias.position != TPosition::TSCM) return;
  check_each({
      {core().product.features.matmul_bias_in_tscm, "on this product, Matmul does not take a bias in TSCM",
       "pass it in GM or UB"},
      {bias.element_bytes != 4 || bias.offset % 64 == 0,
       "a 32-bit bias in TSCM must start at a multiple of 64 bytes",
       "round the sizes of the TSCM buffers up to 64 bytes"},
  });
}

void check_enabled(bool is_enabled, std::string_view api, std::string_view option) {
  check_constraint(is_enabled, "leave the option on", "{} is called, but {} of the MatmulConfig is off", api,
                   option);
}

void check_before_inputs(const Object& object, std::string_view api) {
  check_constraint(!object.has_new_inputs, "move it before them",
                   "{} is called after SetTensorA or SetTensorB", api);
}

}  // namespace aicsim::api::mm
