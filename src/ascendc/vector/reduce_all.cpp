// The bodies of ReduceSum, ReduceMax and ReduceMin, which reduce a whole tensor in rounds. Each round reduces
// every repeat to one result, and the next round reads those results. So a sum of 4096 floats, which is 64
// repeats, takes two rounds: 4096 to 64, and 64 to 1.
#include <boost/container/small_vector.hpp>

#include "ascendc/memory/local_memory.h"
#include "ascendc/sync/events.h"
#include "ascendc/vector/reduce_step.h"
#include "ascendc/vector/vector_call.h"
#include "ascendc/vector/vector_results.h"

namespace aicsim::api {
namespace {

using AscendC::ReduceType;

struct Reduction {
  std::string_view api;
  ReduceType type;
  Address dst;
  VectorOperand src;
  Address work;
  Lanes lanes;

  [[nodiscard]] Bytes element() const { return {bytes_of(src.type)}; }

  void round(Address to, const VectorOperand& from, const Lanes& over, int64_t stride = 1) const {
    ReduceLanes step = reduce_step(type, from, over);
    step.dst = to;
    step.dst_stride = stride;
    core().port.issue(step);
  }
};

// Sums in one round, in which the hardware adds the repeats' sums in order into a register.
void sum_in_order(const Reduction& all) {
  all.round(all.dst, all.src, all.lanes, 0);
  const uint64_t sum = read_result(kRepeatSum.address, kRepeatSum.size, ScalarOrdering::Relay);
  write_result(all.dst, all.element(), sum, ScalarOrdering::Relay);
}

void sum_as_tree(const Reduction& all) {
  VectorOperand from = all.src;
  Lanes lanes = all.lanes;
  while (lanes.repeats > 1) {
    all.round(all.work, from, lanes);
    barrier(Pipe::Vector);
    from = {all.work, from.type};
    lanes = Lanes::counted(lanes.repeats, lanes.width);
  }
  all.round(all.dst, from, lanes);
}

// Adds the repeats lane by lane into one repeat, and then sums that.
void sum_folded(const Reduction& all) {
  const Lanes& lanes = all.lanes;
  const VectorOperand total{all.work, all.src.type, blocks(1), {}};
  const VectorOperand rest{all.src.address + all.src.repeat_stride, all.src.type};
  const Lanes one_repeat = Lanes::counted(lanes.width, lanes.width);
  Lanes later = lanes;
  --later.repeats;
  core().port.issue(Lanewise{one_repeat, total, {all.src, all.src}, {SourceKind::Vector}, LaneOp::Move});
  barrier(Pipe::Vector);
  core().port.issue(Lanewise{.lanes = later,
                             .dst = total,
                             .src = {rest, total},
                             .kinds = {SourceKind::Vector, SourceKind::Vector},
                             .op = LaneOp::Add,
                             .saturates_floats = saturates_floats()});
  barrier(Pipe::Vector);
  all.round(all.dst, total, one_repeat);
}

void sum_nothing(const Reduction& all) {
  const VectorOperand result{all.dst, all.src.type};
  core().port.issue(Lanewise{
      Lanes::counted(1, all.lanes.width), result, {result, result}, {SourceKind::Immediate}, LaneOp::Move});
}

void sum(const Reduction& all, bool count_form) {
  const Features& features = core().product.features;
  if (count_form && features.sum_accumulates) return sum_in_order(all);
  constexpr int64_t kMostFoldedRepeats = 1024 / kRepeatBytes;
  const bool folds = count_form && features.sum_folds && all.lanes.repeats > 1 &&
                     (all.lanes.repeats <= kMostFoldedRepeats || bits_of(all.src.type) == 64);
  folds ? sum_folded(all) : sum_as_tree(all);
}

// Returns the lanes that hold values, among `pairs` results that are each a value followed by its index.
Lanes value_lanes(int64_t pairs, int32_t width) {
  Lanes lanes = Lanes::counted(2 * pairs, width);
  for (int32_t lane = 1; lane < width; lane += 2) lanes.mask.reset(lane);
  return lanes;
}

// Finds a maximum or a minimum. Each round's index points into the round before it, so with `with_index`
// every round's results are kept, and the index is followed back from the last round to the source.
void find_extreme(const Reduction& all, bool with_index) {
  const Bytes element = all.element();
  const int32_t width = all.lanes.width;
  boost::container::small_vector<Address, 4> rounds{all.work};
  all.round(all.work, all.src, all.lanes);
  for (int64_t pairs = all.lanes.repeats; pairs > 1; pairs = divide_up(2 * pairs, width)) {
    const Address from = rounds.back();
    rounds.push_back(with_index ? from + Bytes{round_up(2 * pairs * element.count, kBlockBytes)} : from);
    barrier(Pipe::Vector);
    all.round(rounds.back(), {from, all.src.type}, value_lanes(pairs, width));
  }
  const uint64_t value = read_result(rounds.back(), element, ScalarOrdering::Relay);
  if (with_index) {
    const auto lane_of = [&](Address results, int64_t pair) {
      return static_cast<int64_t>(read_result(results + element * (2 * pair + 1), element));
    };
    int64_t pair = 0;
    for (; rounds.size() > 1; rounds.pop_back()) pair = (pair * width + lane_of(rounds.back(), pair)) / 2;
    const Bytes position = all.src.position(pair, lane_of(all.work, pair));
    const int64_t index = position.count / element.count;
    if (element.count == 2 && index > UINT16_MAX) {
      warn(FindingKind::InvalidArgument,
           fmt::format("{} finds its result at index {}, but the index of a 16-bit type holds at most {}",
                       all.api, index, UINT16_MAX),
           "reduce at most 65536 elements in one call");
    }
    write_result(all.dst + element, element, index);
  }
  write_result(all.dst, element, value, ScalarOrdering::Relay);
}

// Returns how many bytes of scratch the rounds need for their intermediate results.
Bytes work_bytes(const Reduction& all, bool with_index) {
  const auto results_of = [&](int64_t count) {
    return Bytes{round_up(count * all.element().count, kBlockBytes)};
  };
  const int64_t repeats = all.lanes.repeats;
  if (all.type == ReduceType::SUM)
    return repeats == 1 ? Bytes{} : std::max(results_of(repeats), {kRepeatBytes});
  Bytes total = results_of(2 * repeats);
  for (int64_t pairs = repeats; with_index && pairs > 1;) {
    pairs = divide_up(2 * pairs, all.lanes.width);
    total += results_of(2 * pairs);
  }
  return total;
}

// Chooses the scratch on a product that ignores sharedTmpBuffer. The scratch is the top of UB or, if the
// kernel's buffers fill that, sharedTmpBuffer after all, if it is large enough and is not the source.
Address own_work_area(const Reduction& all, const LocalView& shared, Bytes needed) {
  if (needed == Bytes{}) return all.dst;
  const VectorOperand& src = all.src;
  const int64_t src_end = (src.address + src.repeat_stride * (all.lanes.repeats - 1)).offset + kRepeatBytes;
  const bool is_usable = shared.bytes >= needed.count && shared.offset % kBlockBytes == 0 &&
                         (shared.offset >= src_end || shared.offset + needed.count <= src.address.offset);
  const bool borrows = is_usable && free_ub().bytes < needed.count;
  const Address area =
      ub_address(all.api, "sharedTmpBuffer", borrows ? shared : scratch_at_top(all.api, needed));
  check_end_of_ub(all.api, std::max(needed, core().product.memory.ub_reserved));
  return area;
}

// Warns if results overwrite the source too early. Only the first round reads the source.
void check_first_round(const Reduction& all, bool count_form) {
  ReduceLanes first = reduce_step(all.type, all.src, all.lanes);
  const bool is_sum = all.type == ReduceType::SUM;
  const bool accumulates = is_sum && count_form && core().product.features.sum_accumulates;
  const bool goes_to_dst = accumulates || (is_sum && all.lanes.repeats == 1);
  first.dst = goes_to_dst ? all.dst : all.work;
  first.dst_stride = accumulates ? 0 : 1;
  check_results_in_place(all.api, goes_to_dst ? "dst" : "sharedTmpBuffer", first);
}

}  // namespace

void reduce_all(ReduceType type, const LocalView& dst, const LocalView& src, const LocalView& work,
                const LaneRequest& request, int32_t src_repeat_stride, bool with_index) {
  // The rows of configs/apis for each call and for its forms with a mask, in the order of ReduceType.
  static constexpr ApiRow kRows[][2]{{"ReduceSum", "ReduceSum.masked"},
                                     {"ReduceMax", "ReduceMax.masked"},
                                     {"ReduceMin", "ReduceMin.masked"}};
  const auto [api, masked_form] = kRows[static_cast<size_t>(type)];
  const bool count_form = request.form == LaneRequest::Form::Count;
  require_api(api, {src.type});
  if (!count_form) require_api(masked_form, {src.type});
  require_range(api, "srcRepStride", src_repeat_stride, 0, UINT16_MAX);
  LaneRequest heeded = request;
  heeded.sets_mask |= !core().product.features.sum_accumulates;

  Reduction all{api,
                type,
                ub_address(api, "dst", dst, Bytes{dst.element_bytes} * (with_index ? 2 : 1)),
                vector_operand(api, "src", src, 1, src_repeat_stride),
                {},
                resolve_lanes(api, heeded, lanes_per_repeat(src.type), INT32_MAX)};
  const bool ignores_buffer = core().product.features.reduce_ignores_buffer;
  if (!ignores_buffer) all.work = ub_address(api, "sharedTmpBuffer", work);
  if (all.lanes.repeats == 0) {
    check_empty_call(api);
    if (count_form && type == ReduceType::SUM && core().product.features.empty_call_may_write)
      return sum_nothing(all);
    return core().port.charge_call();
  }
  if (ignores_buffer) all.work = own_work_area(all, work, work_bytes(all, with_index));
  check_first_round(all, count_form);
  core().state<LastReduction>() = {.call = type,
                                   .type = src.type,
                                   .is_contiguous = is_contiguous(all.src),
                                   .counts = !count_form && registers().mask.counting,
                                   .is_counted_sum = count_form && type == ReduceType::SUM};
  type == ReduceType::SUM ? sum(all, count_form) : find_extreme(all, with_index);
}

}  // namespace aicsim::api
