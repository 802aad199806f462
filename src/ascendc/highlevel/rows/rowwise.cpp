#include "ascendc/highlevel/rows/rowwise.h"

#include <utility>

#include "ascendc/vector/vector_call.h"
#include "ascendc/vector/vector_results.h"

namespace aicsim::api::library {
namespace {

FormulaProgram row_program(HighLevelCall* call, const RowCall& request) {
  const AscendC::SoftMaxShapeInfo& shape = request.shape;
  const Extent::Kind kind = request.is_nz ? Extent::Kind::Strips : Extent::Kind::Matrix;
  return {call, {kind, shape.srcK, shape.oriSrcK, shape.srcM}, int64_t{shape.srcM} * shape.srcK};
}

void require_matrix(const HighLevelCall& call, const AscendC::SoftMaxShapeInfo& shape, const LocalView& src,
                    bool is_nz) {
  call.require_tile({shape.srcM, shape.srcK}, src);
  require_range(call.api, "the original row length", shape.oriSrcK, 1, shape.srcK);
  if (!is_nz) return;
  require_api("SoftMax.isDataFormatNZ", {src.type});
  require_that(shape.srcK % kStripColumns == 0,
               "{} takes NZ rows in multiples of {} elements, but these have {}", call.api, kStripColumns,
               shape.srcK);
}

HighLevelCall call_for(const RowCall& request) {
  return {ApiRow::named(request.api), {request.src.type}, request.shared, Charging::ByBody};
}

// Returns false on the cube core of a mix kernel, which skips the call.
bool check_request(const HighLevelCall& call, const RowCall& request) {
  if (request.variant != nullptr) require_api(ApiRow::named(request.variant), {request.src.type});
  if (request.reserved != nullptr) {
    fail(FindingKind::Unsupported, "{} with {} is not modelled: the manual does not say what it does",
         call.api, request.reserved);
  }
  if (!call.runs_here()) return false;
  require_matrix(call, request.shape, request.src, request.is_nz);
  check_row_constraints(request);
  return true;
}

void run_rows(HighLevelCall& call, const RowCall& request) {
  FormulaProgram program = row_program(&call, request);
  program.run(row_formula(request, program));
}

}  // namespace

AscendC::SoftMaxShapeInfo softmax_shape(const AscendC::SoftMaxShapeInfo& given,
                                        const AscendC::ShapeInfo& of_src, uint32_t tiled_rows,
                                        uint32_t tiled_columns) {
  if (given.srcK != 0) return given;
  if (of_src.shapeDim == 0) return {tiled_rows, tiled_columns, tiled_rows, tiled_columns};
  const uint32_t columns = of_src.shape[of_src.shapeDim - 1];
  const uint32_t rows = columns == 0 ? 0 : AscendC::GetShapeSize(of_src) / columns;
  return {rows, columns, rows,
          of_src.originalShapeDim == 0 ? columns : of_src.originalShape[of_src.originalShapeDim - 1]};
}

void rowwise(const RowCall& call) {
  HighLevelCall running = call_for(call);
  if (!check_request(running, call)) return;
  run_rows(running, call);
  running.check_operands(call.variant != nullptr ? call.variant : "");
}

void flash_with_own_max(const RowCall& call) {
  if (call.is_packed) return rowwise(call);
  warn(FindingKind::InvalidArgument,
       "SoftmaxFlashV2 with outReduceMax does nothing in the mode SOFTMAX_NORMAL",
       "give it a config whose mode is SOFTMAX_OUTPUT_WITHOUT_BRC");
}

void shifted_flash(const RowCall& call, uint32_t parts) {
  const int64_t width = lanes_per_repeat(DType::Float);
  const AscendC::SoftMaxShapeInfo& shape = call.shape;
  demand_range(call.api, "splitMeanCnt", parts, kFlashV3Parts, kFlashV3Parts);
  if (call.updates) require_range(call.api, "loopCnt", call.count, 1, UINT32_MAX);
  require_that(
      shape.srcK >= kFlashV3Parts * width && shape.srcK % width == 0 && shape.oriSrcK == shape.srcK,
      "{} takes unpadded rows of at least {} elements, in multiples of {}, but srcK is {} and oriSrcK is "
      "{}",
      call.api, kFlashV3Parts * width, width, shape.srcK, shape.oriSrcK);
  rowwise(call);
}

void by_samples(RowCall call, uint32_t samples) {
  require_that(call.count != 0 && call.shape.srcM % call.count == 0,
               "{} cannot share {} channels among {} groups", call.api, call.shape.srcM, call.count);
  const int64_t size = int64_t{call.shape.srcM} * call.shape.srcK;
  HighLevelCall whole = call_for(call);
  whole.require_tile({int64_t{samples} * call.shape.srcM, call.shape.srcK}, call.src);
  if (!check_request(whole, call)) return;
  const int64_t data = samples * size * call.src.element_bytes;
  const int64_t statistics = int64_t{samples} * call.count * call.mean.element_bytes;
  const int64_t coefficients = int64_t{call.shape.srcM} * call.factor.element_bytes;
  whole.declare(result_span("output", call.dst, data));
  whole.declare(result_span("outputMean", call.mean, statistics));
  whole.declare(result_span("outputVariance", call.spread, statistics));
  whole.declare(source_span("src", call.src, data));
  whole.declare(source_span("gamma", call.factor, coefficients));
  whole.declare(source_span("beta", call.offset, coefficients));
  for (uint32_t sample = 0; sample < samples && size > 0; ++sample) {
    HighLevelCall one_sample = call_for(call);
    run_rows(one_sample, call);
    for (LocalView* view : {&call.dst, &call.src}) view->offset += size * view->element_bytes;
    for (LocalView* view : {&call.mean, &call.spread})
      view->offset += int64_t{call.count} * view->element_bytes;
  }
  whole.check_operands();
}

// Runs AdjustSoftMaxRes. The scalar unit reads each row's maximum, and the vector unit fills with `to` the
// rows whose maximum has the bits `from`. Returns whether there was such a row.
bool adjust_rows(const LocalView& result, const LocalView& max, bool is_packed, uint32_t from, uint64_t to,
                 const AscendC::SoftMaxShapeInfo& shape, bool is_nz) {
  const HighLevelCall call("AdjustSoftMaxRes", {result.type}, nullptr, Charging::ByBody);
  require_api("AdjustSoftMaxRes", {max.type});
  if (!call.runs_here()) return false;
  require_matrix(call, shape, result, is_nz);
  check_constraint(!is_packed || !is_nz, "pass 0, and a block of maxima for each row",
                   "{} takes a stepSizeMode other than 0 only for ND data", call.api);
  const Address maxima = ub_address(call.api, "maxTensor", max);
  const Address rows = ub_address(call.api, "softMaxRes", result);
  const Bytes size{max.element_bytes};
  bool found = false;
  for (int64_t row = 0; row < shape.srcM; ++row) {
    if (read_result(maxima + (is_packed ? size : blocks(1)) * row, size) != from) continue;
    if (!std::exchange(found, true)) call.barrier();
    const Bytes pitch{(is_nz ? kStripColumns : shape.srcK) * result.element_bytes};
    if (is_nz) {
      call.fill_columns({rows + pitch * row, result.type, blocks(1), pitch * shape.srcM},
                        shape.srcK / kStripColumns, 0, kStripColumns, to);
    } else {
      call.issue(
          TileOp{LaneOp::Move, {rows + pitch * row, result.type}, ImmediateSource{to}}.on_first(shape.srcK));
    }
  }
  found ? call.end_steps() : reset_vector_mask();
  return found;
}

FormulaProgram program_to_measure(const RowCall& request) {
  FormulaProgram program = row_program(nullptr, request);
  program.add_pass(row_formula(request, program));
  return program;
}

}  // namespace aicsim::api::library
