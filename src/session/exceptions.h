// Turns exceptions and signals into findings, so that whatever goes wrong ends up in a report.
#pragma once

#include <string_view>

#include "diag/finding.h"

namespace aicsim {

Finding out_of_memory();
// Describes a bug of aicsim's own.
Finding internal_error(std::string_view cause);
// Returns text such as "uncaught exception of type std::runtime_error: no data".
std::string uncaught_exception_text(const char* mangled_type, std::string_view what);

struct CrashCause {
  std::string text;
  std::string fix;
};
// Explains a signal such as SIGSEGV. The stack pointer is 0 if it is unknown.
CrashCause crash_cause(int signal, std::optional<uintptr_t> fault_address, uintptr_t stack_pointer);
// `culprit` is "kernel" or "program".
Finding crash_finding(std::string_view culprit, const CrashCause& cause);

// The rest must be called inside a catch block, and describe the exception that was caught.

// A Fault carries its own finding. Any other exception but a memory or file error counts as a bug in aicsim.
Finding current_finding();
// Is like current_finding, but returns one finding for each error of a failed compile.
std::vector<Finding> current_findings();
// Is like current_finding, but any exception except a Fault or bad_alloc is a crash of the user's code.
Finding current_finding_of_user_code();

}  // namespace aicsim
