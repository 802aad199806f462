// BilinearInterpolation, in the four steps of the vendor's manual: gather blocks of src0, spread each weight
// over a block, multiply the two, and add up the hRepeat products that make each repeat of dst.
#include "aicsim/vector/bilinear.h"

#include "ascendc/memory/local_memory.h"
#include "ascendc/sync/events.h"
#include "ascendc/vector/operand_overlap.h"
#include "ascendc/vector/vector_call.h"

namespace aicsim::api {
namespace {

void combine_terms(LaneOp op, const VectorOperand& dst, const VectorOperand& other, const Lanes& lanes) {
  barrier(Pipe::Vector);
  core().port.issue(Lanewise{.lanes = lanes,
                             .dst = dst,
                             .src = {other, dst},
                             .kinds = {SourceKind::Vector, SourceKind::Vector},
                             .op = op});
}

// Warns of overlapping operands. The offsets decide how much of src0 is read, so only one block is checked.
void check_interpolation(std::string_view api, const Interpolation& call, const VectorOperand& dst,
                         const Lanes& lanes) {
  const int64_t terms = call.terms * call.sums;
  const auto source = [&](std::string_view name, const LocalView& view, Bytes size) {
    return OperandBytes::runs(name, ub_address(api, name, view), size);
  };
  const std::array sources{
      source("src0", call.src, blocks(1)),
      source("src0Offset", call.offsets, Bytes{sizeof(uint32_t)} * kBlocksPerRepeat * terms),
      source("src1", call.weights,
             Bytes{call.weights.element_bytes} * terms * (call.weighs_blocks ? kBlocksPerRepeat : 1))};
  for (size_t i = 0; i < sources.size(); ++i)
    check_apart(api, sources.at(i), sources.at((i + 1) % sources.size()));
  check_block_stride(api, dst, lanes);

  Lanes later = lanes;
  later.repeats = std::max<int64_t>(lanes.repeats - 1, 0);
  const Lanes first = Lanes::masked(lanes.mask, lanes.width, 1);
  VectorOperand rest = dst;
  rest.address = dst.address + dst.repeat_stride;
  check_apart(api, OperandBytes::in_lanes("each vertical repeat", dst, first),
              OperandBytes::in_lanes("a later one in dst", rest, later));
  if (core().product.features.bilinear_copies_offsets && call.scratch.bytes < sources[1].extent.count) {
    warn(FindingKind::InvalidArgument,
         fmt::format("sharedTmpBuffer of {} has {} bytes, but a chip needs {}", api, call.scratch.bytes,
                     sources[1].extent.count),
         "make it as large as src0Offset");
  }
}

}  // namespace

void interpolate(const Interpolation& call, const LaneRequest& mask) {
  constexpr std::string_view kApi = "BilinearInterpolation";
  const DType type = call.dst.type;
  require_api(kApi, {type});
  require_range(kApi, "hRepeat", call.terms, 1, UINT8_MAX);
  require_range(kApi, "vRepeat", call.sums, 1, UINT8_MAX);
  const int32_t width = lanes_per_repeat(type);
  const int64_t per_block = kBlockBytes / bytes_of(type);
  require_range(kApi, "vROffset", call.dst_pitch, width, UINT16_MAX - 1);
  require_multiple(kApi, "vROffset", call.dst_pitch, per_block);
  const Lanes each_sum = resolve_lanes(kApi, mask, width);

  const int64_t terms = call.terms * call.sums;
  const int64_t weight_repeats = call.weighs_blocks ? terms : divide_up(terms, kBlocksPerRepeat);
  const Bytes repeat{kRepeatBytes};
  const bool is_given_room = core().product.features.bilinear_works_in_buffer;
  const Bytes needed = repeat * (terms + weight_repeats);
  const LocalView scratch =
      is_given_room ? take_scratch(kApi, &call.scratch, needed) : scratch_at_top(kApi, needed);
  const VectorOperand products{ub_address(kApi, "sharedTmpBuffer", scratch), type};
  VectorOperand weights{products.address + repeat * terms, type};

  barrier(Pipe::Vector);
  core().port.issue(GatherBlocks{products, ub_address(kApi, "src0", call.src), Bytes{call.src.bytes},
                                 ub_address(kApi, "src0Offset", call.offsets), terms});
  core().port.issue(SpreadToBlocks{weights, ub_address(kApi, "src1", call.weights), weight_repeats});
  if (!call.weighs_blocks) weights = {weights.address, type, {}, blocks(1)};
  combine_terms(LaneOp::Mul, products, weights, Lanes::masked(each_sum.mask, width, terms));

  const VectorOperand dst =
      vector_operand(kApi, "dst", call.dst, call.dst_block_stride, call.dst_pitch / per_block);
  check_interpolation(kApi, call, dst, each_sum);
  const auto term = [&](int64_t index) {
    return VectorOperand{products.address + repeat * index, type, blocks(1), repeat * call.terms};
  };
  barrier(Pipe::Vector);
  core().port.issue(Lanewise{each_sum, dst, {term(0), term(0)}, {SourceKind::Vector}, LaneOp::Move});
  for (int64_t index = 1; index < call.terms; ++index) combine_terms(LaneOp::Add, dst, term(index), each_sum);
  // The scratch was borrowed from UB that is in no buffer, and any pipe may be the next to use those bytes.
  if (!is_given_room) barrier_all();
}

}  // namespace aicsim::api
