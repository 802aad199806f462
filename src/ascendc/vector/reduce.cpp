// The bodies of the reductions that are one instruction each: by repeat, by block and by pair of lanes.
#include "aicsim/vector/reduce.h"

#include "ascendc/vector/operand_overlap.h"
#include "ascendc/vector/reduce_step.h"
#include "ascendc/vector/vector_call.h"
#include "ascendc/vector/vector_results.h"
#include "numeric/element.h"

namespace aicsim::api {
namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

// A reduction's results have the source's type, except that sums by repeat widen 16-bit integers.
DType result_type(DType src, ReduceType type, ReduceGroup group) {
  if (type != ReduceType::SUM || group != ReduceGroup::Repeat) return src;
  if (src == DType::Int16) return DType::Int32;
  return src == DType::UInt16 ? DType::UInt32 : src;
}

EmptyGroup empty_group() {
  const Features& features = core().product.features;
  if (!features.empty_group_gives_identity) return EmptyGroup::Skipped;
  return features.identity_is_finite ? EmptyGroup::FiniteIdentity : EmptyGroup::Identity;
}

ReduceLayout layout_of(ReduceOrder order) {
  switch (order) {
    case ReduceOrder::ORDER_VALUE_INDEX: break;
    case ReduceOrder::ORDER_INDEX_VALUE:
      require_api("ReduceRepeat.ORDER_INDEX_VALUE");
      return ReduceLayout::IndexValue;
    case ReduceOrder::ORDER_ONLY_VALUE:
      require_api("ReduceRepeat.ORDER_ONLY_VALUE");
      return ReduceLayout::Value;
    case ReduceOrder::ORDER_ONLY_INDEX:
      require_api("ReduceRepeat.ORDER_ONLY_INDEX");
      return ReduceLayout::Index;
  }
  return ReduceLayout::ValueIndex;
}

void issue_call(const ReduceCall& call, ReduceGroup group, ReduceLayout layout) {
  const ApiRow api = ApiRow::named(call.api);
  const DType type = call.src.type;
  require_api(api, {type});
  const DType result = result_type(type, call.type, group);
  require_that(call.dst.type == result, "dst of {} holds {}, but the results for {} are {}", api,
               name_of(call.dst.type), name_of(type), name_of(result));
  require_range(api, "dstRepStride", call.dst_repeat_stride, 0, UINT16_MAX);
  require_range(api, "srcBlkStride", call.src_block_stride, 0, UINT16_MAX);
  require_range(api, "srcRepStride", call.src_repeat_stride, 0, UINT16_MAX);
  if (call.dst_repeat_stride == 0) require_api("ReduceRepeat.zero_dst_stride");

  ReduceLanes reduce = reduce_step(
      call.type, vector_operand(api, "src", call.src, call.src_block_stride, call.src_repeat_stride),
      resolve_lanes(api, call.request, lanes_per_repeat(type)));
  reduce.group = group;
  reduce.layout = layout;
  reduce.empty = empty_group();
  reduce.dst_type = call.dst.type;
  reduce.dst = ub_address(api, "dst", call.dst, std::min(reduce.repeat_results_bytes(), blocks(1)));
  reduce.dst_stride = call.dst_repeat_stride;
  check_results_in_place(api, "dst", reduce);
  check_vector_call(api, reduce.lanes.repeats, true);
  if (group == ReduceGroup::Repeat) {
    core().state<LastReduction>() = {.call = call.type,
                                     .type = type,
                                     .is_contiguous = is_contiguous(reduce.src),
                                     .counts = registers().mask.counting};
  }
  core().port.issue(reduce);
}

void warn_of_register(std::string_view api, std::string_view why, std::string fix) {
  warn(FindingKind::InvalidArgument, fmt::format("{} {}", api.substr(0, api.find('.')), why), std::move(fix));
}

void check_register_type(std::string_view api, DType type) {
  const DType reduced = core().state<LastReduction>().type;
  if (reduced == DType::None || reduced == type) return;
  warn_of_register(api,
                   fmt::format("reads {}, but the last reduction was of {}", name_of(type), name_of(reduced)),
                   "read the type that was reduced");
}

}  // namespace

ReduceLanes reduce_step(ReduceType type, const VectorOperand& src, const Lanes& lanes) {
  return {.op = static_cast<ReduceOp>(type),
          .layout = type == ReduceType::SUM ? ReduceLayout::Value : ReduceLayout::ValueIndex,
          .saturate = saturates_floats(),
          .dst_type = src.type,
          .src = src,
          .lanes = lanes};
}

void check_results_in_place(std::string_view api, std::string_view name, const ReduceLanes& reduce) {
  const Bytes results = reduce.repeat_results_bytes();
  check_in_place(
      api, OperandBytes::runs(name, reduce.dst, results, reduce.lanes.repeats, results * reduce.dst_stride),
      OperandBytes::in_lanes("src", reduce.src, reduce.lanes));
}

void reduce_repeats(const ReduceCall& call, ReduceOrder order) {
  issue_call(call, ReduceGroup::Repeat,
             call.type == ReduceType::SUM ? ReduceLayout::Value : layout_of(order));
}

void reduce_blocks(const ReduceCall& call) { issue_call(call, ReduceGroup::Block, ReduceLayout::Value); }
void reduce_pairs(const ReduceCall& call) { issue_call(call, ReduceGroup::Pair, ReduceLayout::Value); }

void read_repeat_sum(const char* api, DType type, void* value) {
  require_api(ApiRow::named(api), {type});
  check_register_type(api, type);
  // GetAccVal is exempt: the vendor's manual omits it, and real kernels call it after WholeReduceSum.
  if (api == std::string_view("GetReduceRepeatSumSpr") && !core().state<LastReduction>().is_counted_sum) {
    warn_of_register(api, "is defined only after the count form of ReduceSum", "read the sum from dst");
  }
  write_bits(type, value, 0, read_register(kRepeatSum));
}

void read_extreme(const char* api, DType type, void* value, void* index) {
  require_api(ApiRow::named(api), {type});
  check_register_type(api, type);
  const LastReduction& last = core().state<LastReduction>();
  if (std::string_view(api).starts_with("GetReduceRepeatMaxMinSpr") &&
      (last.call == ReduceType::SUM || !last.is_contiguous || last.counts)) {
    warn_of_register(
        api,
        "is defined only after a maximum or minimum with srcBlkStride 1 and srcRepStride 8, outside "
        "counter mode",
        "read the results from dst");
  }
  write_bits(type, value, 0, read_register(kExtremeValue));
  if (index != nullptr) write_bits(type, index, 0, read_register(kExtremeIndex));
}

}  // namespace aicsim::api
