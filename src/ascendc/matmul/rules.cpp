// The rules of the vendor's manual that are errors when a Matmul breaks them. A chip checks none of them, so
// the run goes on wherever the engine can still follow the tiling.
#include "ascendc/matmul/rules.h"

#include <utility>

#include "ascendc/matmul/tile_store.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

using AscendC::TPosition;

constexpr std::string_view kTiling = "Matmul's tiling";
constexpr int64_t kLongestSide = 4095;  // The most that an Mmad takes for m, n or k.

using Option = std::pair<bool, const char*>;  // Whether an option is on, and its name.

struct RowInUse {
  bool is_on;
  ApiRow row;
};

void require_formats(const Description& spec) {
  using enum CubeFormat;
  for (const MatrixType* matrix : {&spec.a, &spec.b, &spec.c}) {
    if (matrix->format == COLUMN_MAJOR) require_api("Matmul.COLUMN_MAJOR");
    const bool is_special = (matrix == &spec.a && matrix->format == VECTOR) ||
                            (matrix != &spec.c && matrix->format == SCALAR) ||
                            (matrix == &spec.c && matrix->format == ND_ALIGN) ||
                            (matrix->position == TPosition::GM && matrix->format == COLUMN_MAJOR);
    require_that(matrix->format == ND || matrix->format == NZ || is_special,
                 "Matmul's {} cannot have this CubeFormat",
                 matrix == &spec.a   ? 'A'
                 : matrix == &spec.b ? 'B'
                                     : 'C');
  }
  if (spec.c.format == ND_ALIGN) require_api("Matmul.ND_ALIGN");
}

void require_tiling(const TCubeTiling& tiling) {
#define AICSIM_FIELD(name) std::pair(#name, tiling.name)
  const auto require_each = [](int64_t most, std::initializer_list<std::pair<const char*, int32_t>> fields) {
    for (const auto& [name, value] : fields) require_range(kTiling, name, value, 1, most);
  };
  require_each(INT32_MAX, {AICSIM_FIELD(M), AICSIM_FIELD(N), AICSIM_FIELD(Ka), AICSIM_FIELD(Kb),
                           AICSIM_FIELD(singleCoreM), AICSIM_FIELD(singleCoreN), AICSIM_FIELD(singleCoreK)});
  require_each(kLongestSide, {AICSIM_FIELD(baseM), AICSIM_FIELD(baseN), AICSIM_FIELD(baseK)});
  require_each(INT16_MAX, {AICSIM_FIELD(stepM), AICSIM_FIELD(stepN), AICSIM_FIELD(stepKa),
                           AICSIM_FIELD(stepKb), AICSIM_FIELD(depthA1), AICSIM_FIELD(depthB1)});
#undef AICSIM_FIELD
  demand_range(kTiling, "iterateOrder", tiling.iterateOrder, 0, 1);
  require_that((tiling.baseM % kFractalRows == 0 || tiling.baseM >= tiling.singleCoreM) &&
                   (tiling.baseN % kFractalRows == 0 || tiling.baseN >= tiling.singleCoreN),
               "baseM and baseN of {} are {} and {}, but must be multiples of 16", kTiling, tiling.baseM,
               tiling.baseN);
}

void require_steps_fit(const TCubeTiling& tiling) {
  require_that(
      tiling.depthA1 >= tiling.stepM * tiling.stepKa && tiling.depthB1 >= tiling.stepN * tiling.stepKb,
      "under MDL, depthA1 and depthB1 of {} must hold at least stepM * stepKa and stepN * stepKb blocks",
      kTiling);
}

void require_outer_product(const Object& object, std::string_view api) {
  const Gemm& gemm = object.gemm;
  const MatmulConfig& config = gemm.config();
  constexpr std::string_view kName = "ScheduleType::OUTER_PRODUCT";
  require_api("Matmul.OUTER_PRODUCT");
  require_that(object.mode == Mode::CubeOnly || object.mode == Mode::Coupled,
               "{} works only in cube-only mode", kName);
  require_that(gemm.spec->c.position == TPosition::GM, "{} needs C in GM", kName);
  demand_that(config.iterateOrder != IterateOrder::UNDEF, "{} needs an iterateOrder in the MatmulConfig",
              kName);
  const bool m_first = config.iterateOrder == IterateOrder::ORDER_M;
  demand_that((m_first ? gemm.tiling.stepN : gemm.tiling.stepM) > 1, "{} in this order needs {} above 1",
              kName, m_first ? "stepN" : "stepM");
  if (!config.doMultiDataLoad) return;
  demand_that(api == "IterateAll", "under MDL, {} works only with IterateAll", kName);
  demand_that(gemm.tiling.singleCoreK <= gemm.tiling.baseK, "under MDL, {} needs singleCoreK within baseK",
              kName);
}

void demand_basic_blocks(const Gemm& gemm) {
  const MatmulConfig& config = gemm.config();
  const TCubeTiling& tiling = gemm.tiling;
  demand_that(std::cmp_equal(config.basicM, tiling.baseM) && std::cmp_equal(config.basicN, tiling.baseN) &&
                  std::cmp_equal(config.basicK, tiling.baseK),
              "the BasicBlock template is for blocks of {} x {} x {}, but those of {} are {} x {} x {}",
              config.basicM, config.basicN, config.basicK, kTiling, tiling.baseM, tiling.baseN, tiling.baseK);
  demand_that(
      tiling.singleCoreM % tiling.baseM == 0 && tiling.singleCoreN % tiling.baseN == 0,
      "the BasicBlock template has no tails, so singleCoreM and singleCoreN must be whole base blocks");
  demand_that(!gemm.pairs_tiles(), "the BasicBlock template has no OUTER_PRODUCT");
}

void demand_three_by_three(const Object& object, std::string_view api) {
  const TCubeTiling& tiling = object.gemm.tiling;
  constexpr std::string_view kName = "NBuffer33MatmulPolicy";
  demand_that(object.mode != Mode::Client && api == "IterateAll",
              "{} works only with IterateAll in cube-only mode", kName);
  demand_that(std::max({tiling.stepM, tiling.stepKa, tiling.stepKb}) <= 3 && tiling.stepKa == tiling.stepKb &&
                  tiling.stepKa >= object.gemm.k_steps(),
              "{} needs stepM, stepKa and stepKb within 3, and all of K in one step; make the tiling with "
              "ScheduleType::N_BUFFER_33",
              kName);
}

void require_sparse(const Object& object) {
  const Gemm& gemm = object.gemm;
  require_that(object.mode == Mode::CubeOnly && gemm.config().doMultiDataLoad,
               "sparse Matmul works only under MDL in cube-only mode");
  require_that(gemm.spec->b.type == DType::Int8 && gemm.b->transposed && gemm.b->is_whole,
               "a sparse B must be of int8_t, in GM and transposed");
  require_that(gemm.sparse_indices.has_value(), "a sparse Matmul computes before SetSparseIndex");
  require_that(gemm.tiling.baseK % kSparseStep == 0 || gemm.tiling.baseK >= gemm.tiling.singleCoreK,
               "baseK of {} must be a multiple of {} for a sparse B; call SetSparse when making it", kTiling,
               kSparseStep);
  require_that(gemm.tiling.singleCoreK % 4 == 0, "a sparse Matmul needs singleCoreK in whole groups of four");
}

void require_mx_types(const Description& spec) {
  using enum CubeFormat;
  require_api("MatmulTypeWithScale", {spec.a.type, spec.b.type});
  require_api("MatmulTypeWithScale.type of C", {spec.c.type});
  require_that(spec.a.mx != nullptr && spec.b.mx != nullptr,
               "an MX Matmul needs a MatmulTypeWithScale for both A and B");
  for (const MatrixType* matrix : {&spec.a, &spec.b}) {
    const auto is_taken = [&](CubeFormat format) {
      return format == ND || format == NZ || (format == VECTOR && matrix == &spec.a);
    };
    require_that(is_taken(matrix->format) && is_taken(matrix->mx->format),
                 "the inputs and scales of an MX Matmul must be ND or NZ, or for A also VECTOR");
  }
  const MatmulConfig& config = spec.constants.cfg;
  demand_that(config.doNorm || config.doMultiDataLoad, "an MX Matmul works only under Norm and MDL");
  demand_that(!config.enableMixDualMaster, "an MX Matmul does not work in dual-master mode");
}

void require_mx_inputs(const Gemm& gemm, std::string_view api) {
  require_that(gemm.a_mx_scales && gemm.b_mx_scales, "{} is called before {}", api,
               gemm.a_mx_scales ? "SetTensorScaleB" : "SetTensorScaleA");
  require_that(
      gemm.tiling.baseK % kScaleFractalDepth == 0,
      "baseK of {} is {}, but MX needs a multiple of {}; call SetMadType(MatrixMadType::MXMODE) when "
      "making it",
      kTiling, gemm.tiling.baseK, kScaleFractalDepth);
  if (api == "IterateBatch" || api == "IterateNBatch") refuse_unmodelled("a batch of MX matrices");
}

void require_templates(const Description& spec) {
  const MatmulConfig& config = spec.constants.cfg;
  const Callbacks& callbacks = spec.callbacks;
  const bool is_triangle = spec.policy == Policy::UpperTriangle || spec.policy == Policy::LowerTriangle;
  const bool splits = spec.policy == Policy::SplitM || spec.policy == Policy::SplitN;
  for (const auto& [is_on, row] : std::initializer_list<RowInUse>{
           {config.doMultiDataLoad, "Matmul.MDL"},
           {config.doSpecialMDL, "Matmul.SpecialMDL"},
           {config.doIBShareNorm || spec.a.is_shared || spec.b.is_shared, "Matmul.IBShare"},
           {config.enableMixDualMaster, "Matmul.enableMixDualMaster"},
           {config.enableRelu, "Matmul.enableRelu"},
           {config.isEnableChannelSplit, "Matmul.isEnableChannelSplit"},
           {config.isPartialOutput, "Matmul.isPartialOutput"},
           {config.isA2B2Shared, "Matmul.isA2B2Shared"},
           {config.enableKdimReorderLoad, "Matmul.enableKdimReorderLoad"},
           {callbacks.store != nullptr || callbacks.load_a != nullptr || callbacks.load_b != nullptr,
            "MatmulCallBackFunc"},
           {is_triangle, "Matmul.triangular policies"},
           {spec.policy == Policy::NBuffer33, "Matmul.NBuffer33MatmulPolicy"},
           {splits, "Matmul.tiles shared out to both vector cores"},
           {spec.b.is_sparse, "SetSparseIndex"},
           {spec.c.position == TPosition::CO1, "Matmul.C in CO1"}}) {
    if (is_on) require_api(row);
  }
  if (config.doBasicBlock || config.doSpecialBasicBlock) require_api("Matmul.BasicBlock", {spec.a.type});
  require_that(!spec.a.is_sparse, "only Matmul's B can be sparse");
  demand_that(!config.doSpecialMDL || !config.doMultiDataLoad,
              "doSpecialMDL needs doMultiDataLoad to be false");
  demand_that(config.doMultiDataLoad || !config.isPartialOutput, "isPartialOutput works only under MDL");
  demand_that(config.doMultiDataLoad || spec.policy != Policy::NBuffer33,
              "NBuffer33MatmulPolicy works only under MDL");
  demand_that(!is_triangle || config.doNorm || config.doMultiDataLoad,
              "the triangular policies work only under Norm and MDL");
  require_that(!splits || (spec.a.is_shared && spec.b.is_shared && space_of(spec.c.position) == Space::Ub),
               "the SplitM and SplitN policies need IBSHARE for both A and B, and C in UB");
  if (is_triangle && config.scheduleType == ScheduleType::OUTER_PRODUCT)
    refuse_unmodelled("a triangular policy under OUTER_PRODUCT");
}

}  // namespace

void refuse_unmodelled(const char* what) { fail(FindingKind::Unsupported, "aicsim does not model {}", what); }

void require_modelled(const Description& spec) {
  const MatmulConfig& config = spec.constants.cfg;
  for (const auto& [is_on, name] : std::initializer_list<Option>{
           {config.intraBlockPartSum, "intraBlockPartSum of MatmulConfig"},
           {config.isCO1Shared, "isCO1Shared of MatmulConfig"},
           {spec.callbacks.has_other_signature, "a MatmulCallBackFunc whose data is not a uint64_t"},
           {spec.a.type == DType::Half && spec.b.type == DType::Int8, "Matmul of half by int8_t"}}) {
    if (is_on) refuse_unmodelled(name);
  }
  for (const auto& [is_on, name] :
       std::initializer_list<Option>{{config.enVecND2NZ, "enVecND2NZ"},
                                     {config.enableL1CacheUB, "enableL1CacheUB"},
                                     {config.enableL1BankConflictOptimise, "enableL1BankConflictOptimise"}}) {
    if (!is_on) continue;
    core().port.report({.severity = Severity::Note,
                        .kind = FindingKind::Unsupported,
                        .message = fmt::format("aicsim times Matmul as if {} were off", name)});
  }
  require_templates(spec);
  require_formats(spec);
  if (spec.a.mx != nullptr || spec.b.mx != nullptr || spec.policy == Policy::WithScale)
    return require_mx_types(spec);
  require_api("Matmul.A and B", {spec.a.type, spec.b.type});
  require_api("Matmul.type of C", {spec.c.type});
  require_api("Matmul.A and C", {spec.a.type, spec.c.type});
}

void require_computable(const Object& object, std::string_view api) {
  const Gemm& gemm = object.gemm;
  require_that(gemm.a && gemm.b, "{} is called before {}", api, gemm.a ? "SetTensorB" : "SetTensorA");
  require_tiling(gemm.tiling);
  if (gemm.loads_steps()) require_steps_fit(gemm.tiling);
  if (gemm.config().doBasicBlock || gemm.config().doSpecialBasicBlock) demand_basic_blocks(gemm);
  if (gemm.spec->b.is_sparse) require_sparse(object);
  if (gemm.is_mx()) require_mx_inputs(gemm, api);
  if (gemm.spec->policy == Policy::NBuffer33) demand_three_by_three(object, api);
  demand_that(!gemm.config().isPartialOutput || (api == "Iterate" && !gemm.bias),
              "isPartialOutput works only with Iterate, and with no bias");
  if (gemm.pairs_tiles()) require_outer_product(object, api);
  require_that(gemm.spec->c.format != CubeFormat::NZ || gemm.tiling.baseN % nz_width(gemm) == 0 ||
                   gemm.tiling.baseN >= gemm.tiling.singleCoreN,
               "baseN of {} must be a multiple of {} for this C in NZ", kTiling, nz_width(gemm));
  check_gemm(gemm, api);
}

void refuse_dual_master(const Object& object, std::string_view api) {
  if (!object.gemm.config().enableMixDualMaster) return;
  fail_with_fix(FindingKind::InvalidArgument,
                fmt::format("{} cannot be used in dual-master mode (enableMixDualMaster)", api),
                "use IterateAll, or turn enableMixDualMaster off");
}

void require_async(const Object& object, ApiRow row) {
  require_api(row);
  if (object.mode != Mode::CubeOnly) return;
  fail_with_fix(FindingKind::InvalidArgument,
                fmt::format("{} has no asynchronous mode in cube-only mode", row.call()),
                "leave sync at true, or call it from the vector cores of a mix kernel");
}

void require_own_l0c(const Object& object, const LocalView* l0c) {
  const MatrixType& c = object.gemm.spec->c;
  require_that((l0c != nullptr) == (c.position == TPosition::CO1),
               "Iterate takes a tensor for its sums if, and only if, C's position is CO1");
  if (l0c == nullptr) return;
  require_that(object.mode != Mode::Client, "C can be in CO1 only in cube-only mode");
  require_that(space_of(l0c->position) == Space::L0c, "localCmatrix of Iterate is in {}, but must be in CO1",
               position_name(l0c->position));
  require_that(c.format == CubeFormat::NZ && c.type == object.gemm.sum_type() && l0c->type == c.type,
               "a C in CO1 must be NZ and of {}", name_of(object.gemm.sum_type()));
  if (object.gemm.pairs_tiles()) refuse_unmodelled("C in CO1 under OUTER_PRODUCT");
}

void require_output(const Object& object, const OutputCall& call, const Output& output) {
  const std::string_view api = call.row;
  const Gemm& gemm = object.gemm;
  require_range(api, "enAtomic", output.atomic, 0, 3);
  if (output.gm != nullptr && output.local != nullptr) {
    require_api("GetTensorC.to both GM and UB");
    require_that(object.mode != Mode::CubeOnly,
                 "GetTensorC cannot write to both GM and UB in cube-only mode");
  }
  if (output.is_sequential) require_api(call.sequential);
  if (output.atomic != 0) require_api("Matmul.enAtomic", {gemm.spec->c.type});
  require_that(gemm.spec->c.position != TPosition::CO1, "{} does not store a C in CO1; Fixpipe does", api);
  demand_that(!gemm.config().isPartialOutput || output.is_sequential,
              "isPartialOutput needs enSequentialWrite");
  if (object.halves_tiles() && (api != "IterateAll" || output.local != nullptr))
    require_api("Matmul.tiles shared out to both vector cores");
  if (gemm.spec->callbacks.store != nullptr &&
      (output.local != nullptr || (api == "GetTensorC" && !output.is_sync)))
    refuse_unmodelled("a DataCopyOut callback for a C that does not go straight to GM");
  if (output.local != nullptr && space_of(output.local->position) == Space::L1) {
    require_that(api == "IterateAll" && gemm.spec->c.format == CubeFormat::NZ && output.atomic == 0,
                 "only IterateAll writes to TSCM, in NZ and without enAtomic");
  } else if (output.local != nullptr) {
    require_that(object.mode != Mode::CubeOnly, "{} cannot write to UB in cube-only mode", api);
    ub_address(api, "the destination", *output.local);
    if (api == "IterateAll") require_api("IterateAll.to UB");
    if (gemm.spec->c.format != CubeFormat::NZ) require_api("GetTensorC.ND to UB");
    if (output.atomic != 0 && output.gm == nullptr) require_api("GetTensorC.enAtomic to UB");
  }
  quant_mode(gemm);
}

void require_whole_blocks(const Gemm& gemm, std::string_view api, const Target& target, const Tile& tile) {
  const bool in_ub = std::holds_alternative<LocalView>(target.tensor);
  const Features& features = core().product.features;
  if (in_ub ? features.matmul_unaligned_ub_rows : features.matmul_unaligned_gm_rows) return;
  const Bytes row = Target(target).place(gemm, tile).stride;
  if (row.count % kBlockBytes == 0) return;
  fail_with_fix(
      FindingKind::Misaligned,
      fmt::format("{} writes rows of {} bytes, but on {} the rows of an ND C in {} must be multiples of 32",
                  api, row.count, core().product.name, in_ub ? "UB" : "GM"),
      "pad N, or use CubeFormat::ND_ALIGN");
}

}  // namespace aicsim::api::mm
