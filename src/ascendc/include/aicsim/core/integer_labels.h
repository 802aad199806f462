// The types that the compiler pass and the runtime share to find integers that lost bits, as when 70000 is
// stored in a uint16_t and then used as a count. The pass pairs each integer with a label, a second number
// that follows it through the program. Label 0 means that nothing was lost. Any other label lets the runtime
// look up the value that the integer should have had.
#pragma once

#include <cstdint>

namespace aicsim::api {

// The pass fills the variables that hold event ids with this byte, so that one which is never initialised is
// recognised. Its low bits make id 6, which the manual asks kernels to leave alone.
inline constexpr uint8_t kUnsetEventByte = 0xCE;

enum class IntegerOp : uint8_t {
  Add,
  Subtract,
  Multiply,
  ShiftLeft,
  Narrow,
  Widen,
  Divide,
  ShiftRight,  // A shift by a few bits, which is treated as a division.
  AlignDown,   // An operation such as `x & ~31`.
  MinOrMax,
  // These two do not need their operands' high bits, so an earlier loss of those bits is forgotten.
  Remainder,
  Other,
};

// One operation on labelled integers. It is small enough to be passed in one register.
struct IntegerStep {
  IntegerOp op;
  uint8_t bits;  // The width of the result.
  bool is_signed;
  uint8_t unused;
};

// How a use of an integer, such as an argument of an API call, interprets its bits.
enum class Reading : uint8_t {
  Signed,
  Unsigned,
  Either,
  Count,     // Signed or unsigned, but an unsigned subtraction must not have gone below zero.
  Offset,    // A signed offset that is added to a pointer.
  BurstGap,  // A gap of a DataCopy, which matters only if the copy has several bursts.
  Data,      // Any bits will do, unless they come from a division by zero.
};

inline constexpr unsigned kLabelSlots = 15;

// The type of the runtime's variable __aicsim_labels, through which labels pass between functions.
struct LabelExchange {
  uint32_t in_memory;  // The number of labelled integers in memory. While it is 0, loads skip the look-up.
  uint32_t slots[kLabelSlots];  // The label of a call's result, and then those of its arguments.
};

}  // namespace aicsim::api
