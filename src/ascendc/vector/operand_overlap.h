// Warnings for operands of a basic vector call that share bytes in a way that the vendor's manual forbids.
// The call still runs, as shipped kernels rely on some of these overlaps.
#pragma once

#include <string_view>

#include "isa/vector_shape.h"

namespace aicsim::api {

// The bytes of UB that an operand covers in each repeat. `name` is the parameter's name in the manual.
struct OperandBytes {
  // Describes an operand that covers one contiguous run of `length` bytes in each repeat.
  static OperandBytes runs(std::string_view name, Address start, Bytes length, int64_t repeats = 1,
                           Bytes stride = {}) {
    return {name, start, length, stride, length.count > 0 ? repeats : 0};
  }
  // Describes the enabled lanes of a vector operand. `operand` and `lanes` must outlive the result.
  static OperandBytes in_lanes(std::string_view name, const VectorOperand& operand, const Lanes& lanes) {
    const Bytes extent = operand.position(0, lanes.width - 1) + Bytes{bytes_of(operand.type)};
    return {name, operand.address, extent, operand.repeat_stride, lanes.repeats, &operand, &lanes};
  }

  std::string_view name;
  Address start;
  Bytes extent;  // The distance from a repeat's first byte to its end, with every lane on.
  Bytes stride;
  int64_t repeats = 0;
  const VectorOperand* operand = nullptr;  // This and `lanes` are null for contiguous runs.
  const Lanes* lanes = nullptr;
};

// Warns if two operands share any byte.
void check_apart(std::string_view api, const OperandBytes& one, const OperandBytes& other);

// Warns unless a call obeys the manual's general rule for working in place. Within a repeat, dst and src must
// coincide or lie apart, and no repeat may read what an earlier one wrote. Operands of different widths
// cannot coincide, so for them each byte must be read before it is written.
void check_in_place(std::string_view api, const OperandBytes& dst, const OperandBytes& src);

// The two halves of check_in_place, for calls that treat the faults differently.
enum class InPlaceFault : uint8_t { None, PartialOverlap, FeedsLaterRepeat };
InPlaceFault in_place_fault(const OperandBytes& dst, const OperandBytes& src);
void warn_of_overlap(std::string_view api, InPlaceFault fault, std::string_view dst, std::string_view src);

// Warns if dst has a block stride of 0, so that several blocks of a repeat would be written to one place.
void check_block_stride(std::string_view api, const VectorOperand& dst, const Lanes& lanes);

}  // namespace aicsim::api
