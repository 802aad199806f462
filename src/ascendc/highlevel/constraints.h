// Checks the constraints that the vendor's manual puts on high-level calls. When a kernel breaks a
// constraint, aicsim's version of the call often still gives the right result, but the vendor's need not. So
// a broken constraint is a warning, and the call runs.
#pragma once

#include <span>

#include "ascendc/core/checks.h"
#include "ascendc/highlevel/workspace.h"
#include "isa/expected_values.h"

namespace aicsim::api {

// Returns the call that a row of configs/apis belongs to: "Sort.MERGE_SORT" gives "Sort".
constexpr std::string_view api_of_row(std::string_view row) { return row.substr(0, row.find('.')); }

// Unless the constraint `holds`, warns with the message `broken` and the advice `fix`.
template <class... Args>
void check_constraint(bool holds, std::string_view fix, fmt::format_string<Args...> broken, Args&&... args) {
  if (holds) return;
  warn(FindingKind::InvalidArgument, fmt::format(broken, std::forward<Args>(args)...), std::string(fix));
}

// The bytes that a call touches in one of its tensors, and the size that the tensor itself claims.
struct OperandSpan {
  std::string_view name;
  UbSpan span;
  bool is_result = false;
  int64_t tensor_bytes = INT64_MAX;
};

inline OperandSpan source_span(std::string_view name, const LocalView& view, int64_t bytes) {
  return {name, {view.offset, view.offset + bytes}, false, view.bytes};
}
inline OperandSpan result_span(std::string_view name, const LocalView& view, int64_t bytes) {
  return {name, {view.offset, view.offset + bytes}, true, view.bytes};
}

// Asks the checkers to compare a tile of `view`, with rows `pitch` elements apart, to the range in `values`.
void expect_values(ExpectedValues values, const LocalView& view, TileSize size, int64_t pitch);
// Compares a scalar with the range in `values` at once.
void expect_value(const ExpectedValues& values, double scalar);

// Marks the first `bytes` of a source as undefined after a call that was allowed to use it as scratch
// (isReuseSource). It does nothing if one of the `results` starts in those bytes.
void spoil_source(const LocalView& source, int64_t bytes, std::initializer_list<LocalView> results = {});

// Warns of a result that overlaps another result or a source, of `scratch` that overlaps an operand, and of a
// tensor that is too short, unless the manual allows it for the call. `row` is the call's name, with any
// variant after a dot.
void check_operand_rules(std::string_view row, std::span<const OperandSpan> operands, UbSpan scratch);
// For most calls, an operand that overlaps the scratch bytes in use is an error, and an operand that overlaps
// only the unused rest of sharedTmpBuffer is a warning. Returns true for the lenient calls, which only warn
// of an overlap with the bytes in use, and allow an overlap with the rest.
bool only_warns_of_used_scratch(std::string_view api);

}  // namespace aicsim::api
