#include "ascendc/vector/vector_call.h"

#include <algorithm>
#include <limits>

namespace aicsim::api {
namespace {

constexpr int64_t kMostElements = std::numeric_limits<uint32_t>::max();

LaneMask from_words(uint64_t high, uint64_t low) { return LaneMask(high) << 64 | LaneMask(low); }

// Returns the mask register's value for a count, or for a number of lanes. Too many lanes mean all of them.
LaneMask from_length(int64_t length, bool is_count) {
  return is_count ? LaneMask(length) : first_lanes(std::min(length, kRepeatBytes));
}

void set_bits(const LaneMask& bits) {
  const bool is_narrow = (~bits & first_lanes(lanes_per_repeat(DType::Float))).any();
  registers().mask.bits = bits;
  registers().mask.is_inherited = false;
  registers().mask.bits_set_at = is_narrow ? std::optional(core().port.site()) : std::nullopt;
}

// A call that sets the mask does what SetVectorMask would. One by count also enters and leaves counter mode.
void charge_for_mask(LaneRequest::Form form) {
  const ScalarFigures& scalar = core().product.scalar;
  if (core_has(Pipe::Vector))
    core().port.charge_setup(form == LaneRequest::Form::Count ? scalar.count : scalar.call);
}

}  // namespace

void set_mask_counting(bool counting) {
  begin_scalar_call(counting ? ApiRow("SetMaskCount") : ApiRow("SetMaskNorm"));
  registers().mask.counting = counting;
  registers().mask.counting_set_at = core().port.site();
}

void set_mask_words(uint64_t high, uint64_t low) {
  begin_scalar_call("SetVectorMask");
  set_bits(from_words(high, low));
}

void set_mask_length(int64_t length, bool is_count) {
  begin_scalar_call("SetVectorMask");
  require_range("SetVectorMask", "len", length, 0, kMostElements);
  set_bits(from_length(length, is_count));
}

void reset_mask() {
  begin_scalar_call("ResetMask");
  set_bits(~LaneMask());
}

Lanes resolve_lanes(std::string_view api, const LaneRequest& request, int32_t width, int64_t most_repeats) {
  VectorMask& mask = registers().mask;
  if (request.sets_mask) {
    charge_for_mask(request.form);
    mask.bits_set_at.reset();
    mask.is_inherited = false;
    switch (request.form) {
      case LaneRequest::Form::Count:
        require_range(api, "count", request.count, 0, kMostElements);
        mask = {.is_inherited = false};
        return Lanes::counted(request.count, width);
      case LaneRequest::Form::Contiguous:
        require_range(api, "mask", request.count, 0, std::numeric_limits<int64_t>::max());
        mask.bits = from_length(request.count, mask.counting);
        break;
      case LaneRequest::Form::Bits:
        require_that(request.bits != nullptr, "mask of {} is a null pointer", api);
        mask.bits = from_words(width > 64 && !mask.counting ? request.bits[1] : 0, request.bits[0]);
        break;
    }
  } else if (mask.is_inherited) {
    warn_never_set(api, "the mask", "SetVectorMask or ResetMask");
  }
  if (mask.counting) {
    const uint64_t count = (mask.bits & first_lanes(64)).to_ullong();
    if (count > kMostElements) {
      fail(FindingKind::InvalidArgument,
           "{} runs in counter mode, but the mask holds {:#x}, which is no count of elements; set the count "
           "with SetVectorMask, or leave counter mode with SetMaskNorm",
           api, count);
    }
    return Lanes::counted(static_cast<int64_t>(count), width);
  }
  Lanes lanes =
      Lanes::masked(mask.bits, width, demand_field(api, "repeatTime", request.repeats, most_repeats));
  if (lanes.mask.none()) lanes.repeats = 0;
  return lanes;
}

void check_empty_call(std::string_view api) {
  if (!core().product.features.empty_call_may_write || !core_has(Pipe::Vector)) return;
  warn(FindingKind::InvalidArgument,
       fmt::format("{} is given no elements, and on {} the manual does not promise that it then does nothing",
                   api, core().product.name),
       "skip the call when its count, mask or repeatTime is 0");
}

}  // namespace aicsim::api
