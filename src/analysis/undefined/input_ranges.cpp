#include "analysis/undefined/input_ranges.h"

#include <cmath>
#include <utility>

#include "numeric/element.h"

namespace aicsim {
namespace {

// Appends `next` to the list, or lengthens the last range if `next` starts where that ends.
void append_range(std::vector<Shadow::Range>& ranges, Shadow::Range next) {
  if (!ranges.empty() && ranges.back().from + ranges.back().size == next.from) {
    ranges.back().size += next.size;
  } else {
    ranges.push_back(next);
  }
}

}  // namespace

void InputRanges::expect(const Expectation& expectation) {
  pending_[index_of(expectation.next.core)].push_back({expectation.next, expectation.values});
}

void InputRanges::check_inputs(const InstrRef& ref, int64_t ub) {
  for (PendingCall& call : pending_[index_of(ref.core)]) {
    if (call.first.sequence > ref.sequence) return;
    if (!std::exchange(call.is_checked, true)) check(call, ub);
  }
}

void InputRanges::mark_results(const InstrRef& ref) {
  std::deque<PendingCall>& pending = pending_[index_of(ref.core)];
  for (auto call = pending.begin(); call != pending.end() && call->is_checked;) {
    if (!call->invalid.empty() && --call->values.steps > 0) {
      ++call;
      continue;
    }
    for (const Shadow::Range range : call->invalid) shadow_.fill(range, call->mark);
    call = pending.erase(call);
  }
}

void InputRanges::check(PendingCall& call, int64_t ub) {
  const ExpectedValues& values = call.values;
  const int64_t size = bytes_of(values.type);
  const int64_t end = std::max(values.start.offset, values.divisor.value_or(Address{}).offset) +
                      ((values.rows - 1) * values.pitch + values.columns) * size;
  // A call whose input lies outside UB is about to fail its bounds check.
  if (end > context_.product.memory.size[Space::Ub].count) return;
  const CoreMemory& memory = context_.data.up_to_date(call.first.core);
  const std::byte* elements = memory.pointer_to(values.start);
  const std::byte* divisors = values.divisor ? memory.pointer_to(*values.divisor) : nullptr;
  const auto at = [&](Address start, int64_t index) {
    return Shadow::Range{ub + start.offset + index * size, size};
  };
  const auto counts = [&](int64_t index) {
    return values.must_be_defined || (shadow_.is_defined(at(values.start, index)) &&
                                      (!values.divisor || shadow_.is_defined(at(*values.divisor, index))));
  };
  std::optional<double> outlier;
  bool has_valid_value = false;
  for (int64_t row = 0; row < values.rows; ++row) {
    for (int64_t index = row * values.pitch; index < row * values.pitch + values.columns; ++index) {
      double value = read_double(values.type, elements, index);
      if (divisors != nullptr) {
        const double divisor = read_double(values.type, divisors, index);
        // A zero divisor or an infinite dividend rightly gives a NaN, so such a pair counts as in range.
        value = divisor == 0 || std::isinf(value) ? 0 : value / divisor;
      }
      if (!values.range.excludes(value)) {
        has_valid_value = has_valid_value || counts(index);
      } else if (counts(index)) {
        outlier = outlier.value_or(value);
        if (values.result) append_range(call.invalid, at(*values.result, index));
      }
    }
  }
  if (!outlier) return;
  Finding finding{.severity = Severity::Warning,
                  .kind = FindingKind::InvalidArgument,
                  .message = values.complaint(*outlier),
                  .fix = std::string(values.fix),
                  .sites = {context_.place_of(call.first)}};
  if (values.result && (has_valid_value || !values.starts_call)) {
    call.mark = origins_.invalid(call.first.site, finding);
  } else {
    call.invalid.clear();
    context_.findings.add(std::move(finding));
  }
}

}  // namespace aicsim
