#include "ascendc/vector/operand_overlap.h"

#include "ascendc/core/checks.h"
#include "isa/overlap.h"

namespace aicsim::api {
namespace {

bool spans_meet(const OperandBytes& one, const OperandBytes& other) {
  const auto end_of = [](const OperandBytes& each) {
    return (each.start + each.stride * (each.repeats - 1) + each.extent).offset;
  };
  return one.repeats > 0 && other.repeats > 0 && one.start.space == other.start.space &&
         one.start.offset < end_of(other) && other.start.offset < end_of(one);
}

Accesses bytes_of_repeats(const OperandBytes& bytes, int64_t first, int64_t count) {
  if (bytes.lanes != nullptr) return lanes_in_repeats(*bytes.operand, *bytes.lanes, first, count);
  Accesses runs;
  runs.add(AccessKind::Read, bytes.start + bytes.stride * first, bytes.extent,
           bytes.stride == Bytes{} ? 1 : count, bytes.stride);
  return runs;
}

// Returns whether a repeat reads each byte that the operands share before it writes there.
bool writes_behind_reads(const OperandBytes& dst, const OperandBytes& src, int64_t repeat) {
  if (dst.extent > src.extent) {
    return bytes_of_repeats(dst, repeat, 1).back().end() <= bytes_of_repeats(src, repeat, 1).back().end();
  }
  const int64_t lead = (src.start + src.stride * repeat).offset - (dst.start + dst.stride * repeat).offset;
  return dst.extent == src.extent ? lead == 0 : lead >= 0;
}

// Recognises the usual ways to work in place, such as dst == src, without looking at each repeat.
bool trails_in_every_repeat(const OperandBytes& dst, const OperandBytes& src) {
  if (dst.extent > src.extent || dst.extent > src.stride) return false;
  if (dst.extent == src.extent) return dst.start.offset == src.start.offset && dst.stride == src.stride;
  return dst.start.offset <= src.start.offset && dst.stride <= src.stride;
}

}  // namespace

void check_apart(std::string_view api, const OperandBytes& one, const OperandBytes& other) {
  if (!spans_meet(one, other) ||
      !share_bytes(bytes_of_repeats(one, 0, one.repeats), bytes_of_repeats(other, 0, other.repeats))) {
    return;
  }
  warn(FindingKind::InvalidArgument,
       fmt::format("{} of {} overlaps {}, which the manual forbids", one.name, api, other.name),
       fmt::format("give {} memory of its own", one.name));
}

InPlaceFault in_place_fault(const OperandBytes& dst, const OperandBytes& src) {
  InPlaceFault fault = InPlaceFault::None;
  if (!spans_meet(dst, src) || trails_in_every_repeat(dst, src)) return fault;
  for (int64_t repeat = 0; repeat < std::min(dst.repeats, src.repeats); ++repeat) {
    const Accesses read = bytes_of_repeats(src, repeat, 1);
    if (repeat > 0 && share_bytes(read, bytes_of_repeats(dst, 0, repeat)))
      return InPlaceFault::FeedsLaterRepeat;
    if (share_bytes(read, bytes_of_repeats(dst, repeat, 1)) && !writes_behind_reads(dst, src, repeat))
      fault = InPlaceFault::PartialOverlap;
  }
  return fault;
}

void warn_of_overlap(std::string_view api, InPlaceFault fault, std::string_view dst, std::string_view src) {
  if (fault == InPlaceFault::None) return;
  const std::string_view how = fault == InPlaceFault::PartialOverlap
                                   ? "only in part within a repeat"
                                   : "so that a repeat reads what an earlier one wrote";
  warn(FindingKind::InvalidArgument,
       fmt::format("{} of {} overlaps {} {}, which the manual forbids", dst, api, src, how),
       fmt::format("give {} memory of its own", dst));
}

void check_in_place(std::string_view api, const OperandBytes& dst, const OperandBytes& src) {
  warn_of_overlap(api, in_place_fault(dst, src), dst.name, src.name);
}

void check_block_stride(std::string_view api, const VectorOperand& dst, const Lanes& lanes) {
  if (dst.block_stride != Bytes{} || lanes.repeats == 0) return;
  if ((lanes.mask_of(0) & ~first_lanes(kBlockBytes * 8 / bits_of(dst.type))).none()) return;
  warn(FindingKind::InvalidArgument,
       fmt::format("the block stride of dst of {} is 0, for which the manual defines no result", api),
       "use a block stride of 1 for blocks that lie side by side");
}

}  // namespace aicsim::api
