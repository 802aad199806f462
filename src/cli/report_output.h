// Where the document of --report goes: to a file, or to standard output for `--report -`.
#pragma once

#include <functional>
#include <iosfwd>

#include "cli/arguments.h"

namespace aicsim::cli {

inline constexpr std::string_view kStandardOutput = "-";

// With `--report -`, standard output must hold nothing but the document. So while this object lives, all else
// that aicsim or the user's program prints there goes to standard error.
class ReportOutput {
 public:
  explicit ReportOutput(const Arguments& arguments);
  ~ReportOutput() { restore(); }
  ReportOutput(const ReportOutput&) = delete;
  ReportOutput& operator=(const ReportOutput&) = delete;

  [[nodiscard]] bool is_wanted() const { return file_.has_value(); }
  // Call this last, so that a command which fails on another output writes only the report of that failure.
  void write(const std::function<void(std::ostream&)>& print_document);

 private:
  void restore();

  std::optional<std::string> file_;
  int standard_output_ = -1;
};

}  // namespace aicsim::cli
