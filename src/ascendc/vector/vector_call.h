// What the bodies of vector calls share: turning a call's mask or count into an instruction's lanes, turning
// its tensors into operands, and the checks that hold for most calls.
#pragma once

#include "aicsim/vector/vector_mask.h"
#include "ascendc/core/checks.h"
#include "ascendc/core/registers.h"
#include "ascendc/memory/reserved_ub.h"
#include "isa/vector_shape.h"

namespace aicsim::api {

// Returns the lanes that a call computes, with `width` lanes in a repeat. A masked form leaves its mask in
// the mask register, and a count form resets the register. With no lane on, the result has no repeats.
Lanes resolve_lanes(std::string_view api, const LaneRequest& request, int32_t width,
                    int64_t most_repeats = 255);

// Warns of a call with no elements, on a product where such a call may still write.
void check_empty_call(std::string_view api);

inline void check_vector_call(std::string_view api, int64_t repeats, bool is_masked_form) {
  if (repeats == 0) check_empty_call(api);
  check_reserved_ub(api, is_masked_form);
}

// Makes an operand of a tensor in UB. The strides count 32-byte blocks.
inline VectorOperand vector_operand(std::string_view api, std::string_view operand, const LocalView& tensor,
                                    int64_t block_stride = 1, int64_t repeat_stride = 8,
                                    Bytes alignment = blocks(1)) {
  require_that(block_stride >= 0 && repeat_stride >= 0, "{} of {} has a negative stride", operand, api);
  return {ub_address(api, operand, tensor, alignment), tensor.type, blocks(block_stride),
          blocks(repeat_stride)};
}

// Returns the repeat stride, in blocks, that leaves no gaps between repeats of `width` elements. It is 8,
// unless the call has a wider operand: the source of a Cast from half to float has a stride of 4.
constexpr int64_t dense_repeat_stride(DType type, int32_t width) {
  return int64_t{width} * bits_of(type) / 8 / kBlockBytes;
}

}  // namespace aicsim::api
