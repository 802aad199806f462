// Everything that can be wrong with a run, from a misspelt key to a deadlock, is a Finding.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diag/site.h"

namespace aicsim {

enum class Severity : uint8_t { Error, Warning, Note };

enum class FindingKind : uint8_t {
  Race,
  OutOfBounds,
  Misaligned,
  Capacity,
  Uninitialized,
  Deadlock,
  SyncMisuse,
  CacheCoherence,
  LeftoverState,
  InvalidArgument,
  IntegerOverflow,
  NotOnProduct,   // the kernel uses something that the chip lacks
  NotDeviceCode,  // the vendor's compiler would refuse the code
  Poll,           // only a note: a read that races by design, as it polls a flag
  Mismatch,
  Crash,
  Assertion,
  Timeout,
  BadInput,
  Unsupported,  // the kernel uses something that aicsim does not model
  Incomplete,   // no compiler, out of memory, or a bug of ours
};

// A run's verdict; the value is the exit status.
enum class Status : uint8_t { Ok, Fault, BadInput, Unsupported, Incomplete };

// The names that reports use, and their inverses.
std::string_view name_of(Severity severity);
std::string_view name_of(FindingKind kind);
std::string_view name_of(Status status);
std::optional<Severity> parse_severity(std::string_view name);
std::optional<FindingKind> parse_finding_kind(std::string_view name);
std::optional<Status> parse_status(std::string_view name);

struct Place {
  SourceLine where;
  std::string core;  // the core's name, or empty for host code
  std::string pipe;
  std::string note;                 // what this place has to do with the finding
  uint64_t sequence = 0;            // the instruction's number on its core, for a debugger; not reported
  std::vector<SourceLine> callers;  // the user's lines that led to `where`, innermost first

  bool operator==(const Place&) const = default;
};

struct Finding {
  Severity severity = Severity::Error;
  FindingKind kind = FindingKind::Incomplete;
  std::string message;
  std::string fix;
  std::vector<Place> sites;  // the first place is where the problem happened
  std::optional<int> launch;
  uint64_t count = 1;

  bool operator==(const Finding&) const = default;
};

// The first error decides the status, so a kernel's fault outranks a later timeout or unsupported call.
Status status_of(const std::vector<Finding>& findings);

// An error that ends the run. The layers it passes through add the place, which the thrower often lacks.
class Fault : public std::exception {
 public:
  explicit Fault(Finding finding) : finding_(std::move(finding)) {}

  template <class... Args>
  Fault(FindingKind kind, fmt::format_string<Args...> format, Args&&... args)
      : finding_{.kind = kind, .message = fmt::format(format, std::forward<Args>(args)...)} {}

  [[nodiscard]] const char* what() const noexcept override { return finding_.message.c_str(); }
  [[nodiscard]] const Finding& finding() const { return finding_; }
  Finding& finding() { return finding_; }

 private:
  Finding finding_;
};

}  // namespace aicsim
