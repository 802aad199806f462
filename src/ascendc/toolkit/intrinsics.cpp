// The bodies of the intrinsics that no call of the vendor's manual covers.
#include "aicsim/toolkit/intrinsics.h"

#include "ascendc/core/registers.h"
#include "ascendc/vector/reduce_step.h"
#include "ascendc/vector/vector_call.h"
#include "ascendc/vector/vector_results.h"

namespace aicsim::api {

void accumulate_repeats(const LocalView& src, int64_t repeats, uint16_t block_stride,
                        uint16_t repeat_stride) {
  constexpr std::string_view kApi = "vcadd";
  require_api("GetAccVal", {src.type});
  ReduceLanes sum =
      reduce_step(AscendC::ReduceType::SUM, vector_operand(kApi, "src", src, block_stride, repeat_stride),
                  resolve_lanes(kApi, LaneRequest::masked(AscendC::MASK_PLACEHOLDER, repeats, false),
                                lanes_per_repeat(src.type)));
  // Only the total is wanted, which lands in the register kRepeatSum. But the instruction also writes each
  // repeat's sum, so those go to the unused bytes after that register.
  sum.dst = kRepeatSum.address + kRepeatSum.size;
  sum.dst_stride = 0;
  check_vector_call(kApi, sum.lanes.repeats, true);
  core().state<LastReduction>() = {.type = src.type};
  core().port.issue(sum);
}

int64_t accumulated_bits() {
  require_api("GetAccVal");
  return static_cast<int64_t>(read_register(kRepeatSum));
}

void gather_mask_as_set(const LocalView& dst, const LocalView& src, const LocalView& pattern,
                        uint8_t fixed_pattern, const AscendC::GatherMaskParams& params) {
  const VectorMask mask = registers().mask;
  const auto count = static_cast<uint32_t>((mask.bits & LaneMask(UINT32_MAX)).to_ullong());
  if (fixed_pattern == 0) {
    gather_mask(dst, src, pattern, mask.counting, count, params);
  } else {
    gather_mask(dst, src, fixed_pattern, mask.counting, count, params);
  }
  registers().mask = mask;
}

void set_pad_bits(uint64_t bits) {
  set_pad_value(DType::UInt32, static_cast<uint32_t>(bits));
  if (std::optional<PadValue>& value = registers().dma.pad) value->type = DType::None;
}

}  // namespace aicsim::api
