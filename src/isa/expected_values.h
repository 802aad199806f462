// The values that a high-level call accepts in one of its inputs, such as -65504 to 65504 for Sin. The input
// cannot be checked when the call is made, because its data may not have arrived yet. So the call announces
// the range, and a checker reads the input when the core's next vector instruction takes effect.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/address.h"
#include "numeric/dtype.h"

namespace aicsim {

struct ValueRange {
  double low = 0;
  double high = 0;
  double gap_low = 0;  // The range leaves out the values strictly between gap_low and gap_high.
  double gap_high = 0;

  // No range excludes NaN, because a NaN input simply gives a NaN result.
  [[nodiscard]] bool excludes(double value) const {
    return value < low || value > high || (value > gap_low && value < gap_high);
  }
};

// The string views must point at literals, because the check happens after the call has returned.
struct ExpectedValues {
  std::string_view api;
  std::string_view operand;
  ValueRange range;
  std::string_view fix;

  Address start = {};  // The input is a matrix in UB.
  DType type = DType::None;
  int64_t columns = 0;
  int64_t rows = 1;
  int64_t pitch = 0;                    // The distance between rows, in elements.
  std::optional<Address> divisor = {};  // If set, the range applies to each input / divisor.
  bool must_be_defined = false;         // If false, the check skips undefined elements.

  // `result` is set only by a call that works element by element on one row. An input out of range may then
  // be mere padding, so it is reported only if its result is used. The result is complete after `steps`
  // vector instructions.
  std::optional<Address> result = {};
  int64_t steps = 0;
  bool starts_call = true;  // A long call announces its input in parts. This is true for the first only.

  // The warning for a value out of range: "src of Sin holds 70000, but the call takes only values from ...".
  [[nodiscard]] std::string complaint(double value) const;
};

}  // namespace aicsim
