#pragma once

#include "diag/findings.h"
#include "support/catch.h"

namespace aicsim::test {

inline thread_local std::optional<Finding> first_error;

// Lets fault_of see the errors that a kernel goes on from.
inline void watch_for_errors(Findings& findings) {
  findings.on_new([](const Finding& finding) {
    if (finding.severity == Severity::Error && !first_error) first_error = finding;
  });
}

// The finding that `action` throws, or else the first watched error. The test fails if there is neither.
template <class Action>
Finding fault_of(Action action) {
  first_error.reset();
  try {
    action();
  } catch (const Fault& fault) {
    return fault.finding();
  }
  if (!first_error) FAIL("expected a fault");
  return first_error.value_or(Finding{});
}

}  // namespace aicsim::test
