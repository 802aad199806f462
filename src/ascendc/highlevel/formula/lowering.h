// Turns one operation of a formula (a high-level call's arithmetic, such as x * x + x) into instructions.
#pragma once

#include "ascendc/highlevel/call.h"
#include "ascendc/highlevel/formula/term.h"

namespace aicsim::api::library {

// A value, and its address for the rows being worked on. A formula may take its rows a few at a time.
struct PlacedValue {
  const Node* value = nullptr;
  Address address;
};

// Returns the distance from one row of a value to the next.
Bytes row_bytes(const Node& value);

// Issues the instructions for `rows` rows of `result`. They hold `elements` in all, so the last may be short.
void issue_operation(const HighLevelCall& call, const PlacedValue& result,
                     std::span<const PlacedValue> operands, int64_t rows, int64_t elements);

}  // namespace aicsim::api::library
