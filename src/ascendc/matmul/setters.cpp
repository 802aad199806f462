// The calls that tell a Matmul what to compute, such as SetTensorA, SetBias and SetTail.
#include "ascendc/matmul/rules.h"
#include "ascendc/matmul/staging.h"

namespace aicsim::api::mm {
namespace {

constexpr EnumNames<InputName, 6> kSetters{"SetTensorA",     "SetTensorB",      "SetBias",
                                           "SetQuantVector", "SetTensorScaleA", "SetTensorScaleB"};

// Makes the next Iterate start again from the first tile.
Object& restarted(Object& object) {
  object.next_tile = 0;
  return object;
}

Gemm& changed_gemm(const Handle& handle) {
  Object& object = object_of(handle);
  invalidate_l1(object);
  return object.gemm;
}

Object& object_for_callbacks(const Handle& handle, ApiRow api) {
  require_api(api);
  Object& object = object_of(handle);
  refuse_dual_master(object, api);
  invalidate_l1(object);
  return object;
}

void require_transposable(std::string_view api, InputName name, const MatrixType& matrix) {
  if (name == InputName::A) require_api("SetTensorA.transposed", {matrix.type});
  if (matrix.may_transpose) return;
  const std::string message =
      fmt::format("{} is asked to transpose, but ISTRANS of the matrix's MatmulType is false", api);
  constexpr const char* kFix = "set ISTRANS to true";
  // Only 16-bit types have square fractals, which take the same room in L1 either way. Working kernels rely
  // on that, so for those types this is only a warning.
  if (bits_of(matrix.type) != 16) return report_error(FindingKind::InvalidArgument, message, kFix);
  warn(FindingKind::InvalidArgument, message, kFix);
}

void check_mx_scales(InputName name, const MatrixType& matrix, CopyOperand tensor, bool transposed) {
  const std::string_view api = kSetters[name];
  require_that(matrix.mx != nullptr, "{} needs a matrix whose type is a MatmulTypeWithScale", api);
  if (transposed && !matrix.mx->may_transpose) {
    report_error(
        FindingKind::InvalidArgument,
        fmt::format("{} is asked to transpose, but SCALE_ISTRANS of the MatmulTypeWithScale is false", api),
        "pass false, or set SCALE_ISTRANS to true");
  }
  const bool is_nz = matrix.mx->format == CubeFormat::NZ;
  check_constraint(!is_nz || transposed == (name == InputName::ScaleB), "leave the last argument out",
                   "{} takes scales in NZ only {}", api, transposed ? "untransposed" : "transposed");
  require_that(is_nz || tensor.local == nullptr || space_of(tensor.local->position) != Space::L1,
               "{} takes scales in TSCM only if they are NZ", api);
}

Input input_from(const Object& object, InputName name, const MatrixType& matrix, CopyOperand tensor) {
  const std::string_view api = kSetters[name];
  if (tensor.global != nullptr) {
    gm_address(api, "the tensor", *tensor.global);
    return {*tensor.global};
  }
  if (space_of(tensor.local->position) != Space::L1) {
    require_api("Matmul.input in UB");
    ub_address(api, "the tensor", *tensor.local);
    require_that(core_has(Space::Ub), "{} cannot read UB on a cube core", api);
    return {.tensor = stage_input(object, name, *tensor.local), .is_whole = false};
  }
  require_api("Matmul.input in TSCM");
  if (object.mode == Mode::Client && tensor.local->position != AscendC::TPosition::TSCM) {
    fail_with_fix(FindingKind::InvalidArgument,
                  fmt::format("{} is given a tensor in {}, which a vector core cannot fill", api,
                              position_name(tensor.local->position)),
                  "take it from a TSCM queue");
  }
  if (name <= InputName::B && matrix.format != CubeFormat::NZ)
    refuse_unmodelled("a Matmul input in TSCM that is not NZ");
  return {.tensor = *tensor.local, .is_whole = false};
}

}  // namespace

void set_whole_shape(const Handle& handle, int m, int n, int ka, int kb, int c_columns) {
  Object& object = restarted(ready_object(handle, "SetOrgShape"));
  Gemm& gemm = object.gemm;
  check_enabled(gemm.config().enableSetOrgShape, "SetOrgShape", "enableSetOrgShape");
  check_before_inputs(object, "SetOrgShape");
  gemm.tiling.M = m;
  gemm.tiling.N = n;
  gemm.tiling.Ka = ka;
  gemm.tiling.Kb = kb;
  require_range("SetOrgShape", "orgKc", c_columns, 0, INT32_MAX);
  gemm.c_columns = c_columns != 0 ? c_columns : n;
}

void set_single_shape(const Handle& handle, const char* api, int m, int n, int k) {
  Gemm& gemm = restarted(ready_object(handle, api)).gemm;
  if (api == std::string_view("SetTail")) check_enabled(gemm.config().enableSetTail, api, "enableSetTail");
  TCubeTiling& tiling = gemm.tiling;
  if (m != -1) tiling.singleCoreM = m;
  if (n != -1) tiling.singleCoreN = n;
  if (k != -1) tiling.singleCoreK = k;
}

void set_input(const Handle& handle, InputName name, CopyOperand tensor, bool transposed) {
  Object& object = object_of(handle);
  if (object.mode == Mode::Idle) return;
  invalidate_l1(object);
  Gemm& gemm = object.gemm;
  const MatrixType& matrix = name == InputName::A || name == InputName::ScaleA ? gemm.spec->a : gemm.spec->b;
  if (name >= InputName::ScaleA) {
    check_mx_scales(name, matrix, tensor, transposed);
  } else if (transposed) {
    require_transposable(kSetters[name], name, matrix);
  }
  Input input = input_from(object, name, matrix, tensor);
  input.transposed = transposed;
  if (tensor.local != nullptr) input.local_elements = tensor.local->bytes * 8 / element_bits(*tensor.local);
  object.has_new_inputs |= name <= InputName::B;
  switch (name) {
    case InputName::A: restarted(object).gemm.a = input; break;
    case InputName::B: restarted(object).gemm.b = input; break;
    case InputName::ScaleA: restarted(object).gemm.a_mx_scales = input; break;
    case InputName::ScaleB: restarted(object).gemm.b_mx_scales = input; break;
    case InputName::Bias:
      require_api("SetBias.A and bias", {gemm.spec->a.type, gemm.spec->bias.type});
      if (object.has_tiling && (gemm.tiling.isBias == 0 || !gemm.config().enableSetBias)) {
        warn(FindingKind::InvalidArgument,
             "SetBias is called, but isBias of the tiling or enableSetBias is off",
             "call EnableBias(true) when making the tiling, and leave enableSetBias on");
      }
      if (tensor.local != nullptr) check_bias_place(*tensor.local);
      gemm.bias = input;
      break;
    case InputName::QuantVector:
      check_enabled(gemm.config().enableQuantVector, "SetQuantVector", "enableQuantVector");
      gemm.scales = input;
      gemm.scale.reset();
      break;
  }
}

void set_scalar_input(const Handle& handle, InputName name, uint64_t bits) {
  Object& object = restarted(object_of(handle));
  require_api("Matmul.scalar input", {object.gemm.spec->a.type});
  invalidate_l1(object);
  (name == InputName::A ? object.gemm.a : object.gemm.b) = Input{.scalar = bits};
}

void set_sparse_indices(const Handle& handle, const GlobalView& indices) {
  require_api("SetSparseIndex");
  gm_address("SetSparseIndex", "indexGlobal", indices);
  changed_gemm(handle).sparse_indices = indices;
}

void set_callback_info(const Handle& handle, uint64_t info) {
  object_for_callbacks(handle, "SetUserDefInfo").gemm.callback_info = info;
}

void set_callback_data(const Handle& handle, uint64_t data) {
  constexpr std::string_view kApi = "SetSelfDefineData";
  Object& object = object_for_callbacks(handle, kApi);
  check_enabled(object.gemm.config().enableSetDefineData, kApi, "enableSetDefineData");
  check_before_inputs(object, kApi);
  object.gemm.callback_data = data;
}

void disable_bias(const Handle& handle) { changed_gemm(handle).bias.reset(); }

void set_quant_scalar(const Handle& handle, uint64_t parameter) {
  Gemm& gemm = changed_gemm(handle);
  check_enabled(gemm.config().enableQuantVector, "SetQuantScalar", "enableQuantVector");
  gemm.scale = parameter;
  gemm.scales.reset();
}

void set_hf32(const Handle& handle, bool enable, int32_t rounding) {
  require_api("SetHF32");
  demand_range("SetHF32", "transMode", rounding, 0, 1);
  Object& object = object_of(handle);
  demand_that(!enable || object.mode != Mode::Client, "SetHF32 works only in cube-only mode");
  object.gemm.hf32_rounding = enable ? std::optional(rounding) : std::nullopt;
}

void set_workspace(const Handle& handle, const GlobalView& workspace) {
  require_api("SetWorkspace.for the asynchronous mode");
  Object& object = object_of(handle);
  refuse_dual_master(object, "SetWorkspace");
  object.workspace = workspace;
}

void set_local_workspace(const Handle& handle, const LocalView& workspace) {
  Object& object = object_of(handle);
  if (!core().product.features.matmul_uses_local_workspace) {
    // Programs written for several products call it on all of them, so this is only a warning.
    return warn(FindingKind::NotOnProduct,
                fmt::format("SetLocalWorkspace does nothing on {}", core().product.name),
                "remove the call, and free the UB");
  }
  refuse_dual_master(object, "SetLocalWorkspace");
  ub_address("SetLocalWorkspace", "tmpBuffer", workspace);
  object.gemm.scratch = workspace;
}

uint8_t& sub_block_of(const Handle& handle, const char* api) {
  api == std::string_view("SetSubBlockIdx") ? require_api("Matmul.SetSubBlockIdx")
                                            : require_api("Matmul.GetSubBlockIdx");
  return object_of(handle).sub_block;
}

}  // namespace aicsim::api::mm
