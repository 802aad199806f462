// Welford's online algorithm. WelfordUpdate keeps a running mean and a sum of squared deviations in each
// lane, and WelfordFinalize merges the lanes into one mean and one variance.
#include "aicsim/highlevel/welford.h"

#include "ascendc/highlevel/formula/program.h"
#include "ascendc/highlevel/size_functions.h"

namespace aicsim::api::library {
namespace {

Formula updated_moments(const WelfordCall& call, double share, FormulaProgram& program) {
  const Term x = widened(program.input("inputX", call.values));
  const Term old_mean = program.input("inputMean", call.old_mean);
  const Term delta = x - old_mean;
  const Term mean = delta * share + old_mean;
  const Term squares = (x - mean) * delta + program.input("inputVariance", call.old_variance);
  return {{program.output("outputVariance", call.variance), squares},
          {},
          {{program.output("outputMean", call.mean), mean}}};
}

// Merges the lanes' means and variances, weighting each lane by the number of values that it has seen.
Formula merged_moments(const WelfordCall& call, const AscendC::WelfordFinalizePara& para, double share,
                       FormulaProgram& program) {
  const Term means = program.input("inputMean", call.old_mean);
  Term counts = static_cast<double>(para.rnLength);
  if (call.values.type != DType::None) {
    counts = converted(program.input("counts", call.values), DType::Float);
  } else if (para.tailCountLength != 0) {
    counts = where(is_below(column_numbers(means), para.headCountLength), para.headCount, para.tailCount);
  }
  const Term mean =
      counts->is<Constant>() ? packed_sum(means) * para.abRec : packed_sum(means * counts) * para.rRec;
  const Term squares =
      square(means - spread(mean)) * counts + program.input("inputVariance", call.old_variance);
  return {{program.packed_output("outputVariance", call.variance), packed_sum(squares) * share},
          {{program.packed_output("outputMean", call.mean), mean}}};
}

void check_head_and_tail(const AscendC::WelfordFinalizePara& para) {
  check_constraint(para.tailCountLength != 0 || para.headCountLength == para.abLength,
                   "set headCountLength to abLength",
                   "WelfordFinalize has no tail, but headCountLength is {} and abLength is {}",
                   para.headCountLength, para.abLength);
  check_constraint(
      para.tailCount != 0 || para.tailCountLength == 0 || core().product.features.welford_empty_tail,
      "use the form that takes counts",
      "tailCount of WelfordFinalize is 0, but tailCountLength is {}, which {} does not allow",
      para.tailCountLength, core().product.name);
}

}  // namespace

void welford_update(const WelfordCall& call, const AscendC::WelfordUpdateParam& para, bool copies_rest) {
  constexpr std::string_view kApi = "WelfordUpdate";
  HighLevelCall running(kApi, {call.values.type}, call.shared, Charging::ByBody);
  if (!running.runs_here()) return;
  demand_range(kApi, "rnLength", para.rnLength, 1, 1);
  running.require_tile({1, para.abLength}, call.values);
  require_range(kApi, "abComputeLength", para.abComputeLength, 1, para.abLength);
  if (copies_rest && para.abComputeLength < para.abLength) {
    HighLevelCall copy(kApi, {call.values.type}, call.shared, Charging::ByBody);
    FormulaProgram all(&copy, kElementRows, para.abLength);
    all.run({{all.output("outputMean", call.mean), all.input("inputMean", call.old_mean)},
             {},
             {{all.output("outputVariance", call.variance), all.input("inputVariance", call.old_variance)}}});
  }
  FormulaProgram program(&running, kElementRows, para.abComputeLength);
  program.run(updated_moments(call, para.nRec, program));
  running.check_operands(copies_rest ? "WelfordUpdate.isInplace" : kApi);
}

void reuse_source(const WelfordCall& call, const AscendC::WelfordUpdateParam& para) {
  if (!core().product.features.welford_reuses_source) return;
  spoil_source(call.values, int64_t{para.abComputeLength} * call.values.element_bytes,
               {call.mean, call.variance});
}

void welford_finalize(const WelfordCall& call, const AscendC::WelfordFinalizePara& para, bool is_corrected) {
  constexpr std::string_view kApi = "WelfordFinalize";
  HighLevelCall running(is_corrected ? ApiRow("WelfordFinalize.isCorrection") : ApiRow(kApi),
                        {call.mean.type}, call.shared, Charging::ByBody);
  if (!running.runs_here()) return;
  running.require_tile({1, para.abLength}, call.old_mean);
  require_that(call.values.type != DType::None || para.tailCountLength == 0 ||
                   int64_t{para.headCountLength} + para.tailCountLength == para.abLength,
               "headCountLength and tailCountLength of {} are {} and {}, but must add up to abLength, {}",
               kApi, para.headCountLength, para.tailCountLength, para.abLength);
  if (call.values.type == DType::None) check_head_and_tail(para);
  FormulaProgram program(&running, {Extent::Kind::Matrix, para.abLength, para.abLength}, para.abLength);
  program.run(merged_moments(call, para, is_corrected ? para.rRecWithCorrection : para.rRec, program));
  running.check_operands();
}

}  // namespace aicsim::api::library

namespace AscendC {

using namespace aicsim::api;

void GetWelfordUpdateMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeT, uint32_t typeSizeU,
                                   bool /*isReuseSource*/, bool /*isInplace*/, uint32_t& maxValue,
                                   uint32_t& minValue) {
  const LocalView moment{.type = type_of_size(__func__, typeSizeU)};
  const library::WelfordCall call{
      moment, moment, moment, moment, {.type = type_of_size(__func__, typeSizeT)}};
  library::FormulaProgram program(nullptr, library::kElementRows);
  const library::FormulaPass pass(library::updated_moments(call, 1, program));
  size_range(pass.scratch(pass.rows_in(elements_of(__func__, srcShape))), pass.scratch(1))
      .report(maxValue, minValue);
}

// Measures the form with a nonzero tailCountLength, which needs more scratch than the one with `counts`.
void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                     uint32_t& maxValue, uint32_t& minValue) {
  const LocalView moment{.type = type_of_size(__func__, typeSize)};
  const int64_t length = aligned_pitch(elements_of(__func__, srcShape), moment.type);
  library::FormulaProgram program(nullptr, {library::Extent::Kind::Matrix, length, length});
  const library::FormulaPass pass(
      library::merged_moments({moment, moment, moment, moment}, {.tailCountLength = 1}, 1, program));
  one_size(pass.scratch(1)).report(maxValue, minValue);
}

}  // namespace AscendC
