#include "ascendc/highlevel/constraints.h"

#include <algorithm>
#include <array>

#include "aicsim/highlevel/reused_source.h"
#include "ascendc/sync/events.h"

namespace aicsim::api {
namespace {

// A result that may start at the same address as a source. An entry without names lets any result of the call
// overlap any source.
struct InPlaceUse {
  std::string_view row;
  std::string_view result = {};
  std::string_view source = {};
};

// Where the vendor's manual says nothing of overlap, a call's main result may replace a source of the same
// shape.
// clang-format off
constexpr std::array kInPlaceUses = std::to_array<InPlaceUse>({
    {"Gelu", "dst", "src"}, {"FasterGelu", "dst", "src"}, {"FasterGeluV2", "dst", "src"},
    {"Round", "dst", "src"}, {"Trunc", "dst", "src"}, {"CumSum", "dst", "src"},
    {"Axpy", "dst", "dst"},

    {"SoftMax", "dst", "src"}, {"SimpleSoftMax", "dst", "src"},
    {"SoftmaxFlash", "dst", "src"}, {"SoftmaxFlash", "max", "inMax"}, {"SoftmaxFlash", "sum", "inExpSum"},
    {"SoftmaxFlashV2", "dst", "src"}, {"SoftmaxFlashV2", "max", "inMax"}, {"SoftmaxFlashV2", "expSum", "inExpSum"},
    {"SoftmaxFlashV3", "dst", "src"}, {"SoftmaxFlashV3", "max", "inMax"}, {"SoftmaxFlashV3", "expSum", "inExpSum"},
    {"SoftmaxFlashV3", "mean", "inMean"},
    {"SoftmaxGrad", "dst", "src"}, {"SoftmaxGrad", "dst", "grad"},
    {"SoftmaxGradFront", "dst", "src"}, {"SoftmaxGradFront", "dst", "grad"},

    {"RmsNorm", "dst", "src"}, {"BatchNorm", "output", "src"}, {"GroupNorm", "output", "src"},
    {"LayerNorm.with_tiling_shape", "output", "src"}, {"LayerNormGrad"}, {"LayerNormGradBeta"},
    {"DeepNorm", "output", "gx"}, {"DeepNorm.isReuseSrc", "output", "src"},
    {"WelfordUpdate.isInplace", "outputMean", "inputMean"},
    {"WelfordUpdate.isInplace", "outputVariance", "inputVariance"},

    {"AscendQuant", "dst", "src"}, {"Select", "dst", "src0"}, {"Select", "dst", "src1"},
    {"DropOut", "dstLocal", "srcLocal"}, {"Pad", "dstTensor", "srcTensor"}, {"UnPad", "dstTensor", "srcTensor"},
});

// For these calls the manual lets the unused part of sharedTmpBuffer overlap an operand.
constexpr std::array kMayOfferMoreScratch = std::to_array<std::string_view>({
    "Erf", "Frac", "Log", "Log2", "Log10", "Power", "IsNan", "IsInf", "CumSum",
    "RmsNorm", "LayerNorm", "LayerNormGrad", "LayerNormGradBeta", "DeepNorm", "BatchNorm", "GroupNorm", "Normalize",
    "AscendQuant", "AscendAntiQuant", "AscendDequant", "Select", "DropOut", "TopK", "Transpose",
});

// For these calls the manual requires each tensor's own size to cover the shape. For the others, it is enough
// that the buffer under the tensor does.
constexpr std::array kBoundedByTensors = std::to_array<std::string_view>({
    "Xor", "Fmod", "Hypot", "CumSum", "Sum", "Mean", "ReduceXorSum", "Sort", "TopK", "Arange", "PhiloxRandom",
    "AscendQuant", "AscendAntiQuant", "AscendDequant", "Select",
});
// clang-format on

void check_result_overlap(std::string_view api, std::string_view row, const OperandSpan& result,
                          const OperandSpan& other) {
  if (!overlap(result.span, other.span)) return;
  const auto allows = [&](const InPlaceUse& reuse) {
    if (reuse.row != api && reuse.row != row) return false;
    return reuse.result.empty() || (reuse.result == result.name && reuse.source == other.name &&
                                    result.span.first == other.span.first);
  };
  if (!other.is_result && std::ranges::any_of(kInPlaceUses, allows)) return;
  warn(FindingKind::InvalidArgument,
       other.is_result
           ? fmt::format("{} and {} of {} overlap, but each is a result", result.name, other.name, api)
           : fmt::format("{} of {} overlaps {}, which the manual does not allow", result.name, api,
                         other.name),
       fmt::format("give {} memory of its own", result.name));
}

}  // namespace

void expect_values(ExpectedValues values, const LocalView& view, TileSize size, int64_t pitch) {
  if (size.elements() == 0) return;
  values.start = ub_address(values.api, values.operand, view, {view.element_bytes});
  values.type = view.type;
  values.rows = size.rows;
  values.columns = size.columns;
  values.pitch = pitch;
  core().port.expect(values);
}

void expect_value(const ExpectedValues& values, double scalar) {
  if (values.range.excludes(scalar))
    warn(FindingKind::InvalidArgument, values.complaint(scalar), std::string(values.fix));
}

void spoil_source(const LocalView& source, int64_t bytes, std::initializer_list<LocalView> results) {
  const auto lies_within = [&](const LocalView& result) {
    return result.type != DType::None && result.offset >= source.offset &&
           result.offset < source.offset + bytes;
  };
  if (bytes == 0 || !core_has(Space::Ub) || std::ranges::any_of(results, lies_within)) return;
  core().port.issue(Spoil{ub_address("the call", "a source", source), {bytes}});
  barrier(Pipe::Vector);
}

void tensor_ops::reuse_elements(const LocalView& source, int64_t count) {
  spoil_source(source, count * source.element_bytes);
}

bool only_warns_of_used_scratch(std::string_view api) {
  return api == "Pad" || api == "UnPad" || api == "Broadcast";
}

void check_operand_rules(std::string_view row, std::span<const OperandSpan> operands, UbSpan scratch) {
  const std::string_view api = api_of_row(row);
  const auto lists_call = [&](const auto& calls) { return std::ranges::count(calls, api) > 0; };
  for (const OperandSpan& each : operands) {
    const int64_t bytes = each.span.end - each.span.first;
    check_constraint(bytes <= each.tensor_bytes || !lists_call(kBoundedByTensors),
                     "pass a tensor that holds all the elements, or a smaller count or shape",
                     "{} of {} has {} bytes, but the call works on {}", each.name, api, each.tensor_bytes,
                     bytes);
    check_constraint(!overlap(each.span, scratch) || lists_call(kMayOfferMoreScratch),
                     "pass a buffer of its own, or cut it short with SetSize",
                     "sharedTmpBuffer of {} overlaps {}, and the call may write anywhere in it", api,
                     each.name);
    if (!each.is_result) continue;
    for (const OperandSpan& other : operands) {
      if (!other.is_result || &other > &each) check_result_overlap(api, row, each, other);
    }
  }
}

}  // namespace aicsim::api
