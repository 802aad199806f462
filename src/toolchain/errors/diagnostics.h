// Turns a failed compile into findings: one for each error, at the user's line, with a short explanation.
// clang's wording is shown to the user, but it never decides a finding's kind or what a build does.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string_view>

#include "diag/finding.h"
#include "toolchain/manifest.h"

namespace aicsim {

struct FailedCompile {
  std::string_view messages;  // the compiler's standard error, with the user's file names
  const SourceFiles& files;
  DefineMap defines;
  std::string_view text;                         // the compiled text; empty if the preprocessor failed
  std::optional<std::filesystem::path> prelude;  // the header put before every source, if it was precompiled
};

// The exception for a failed compile; finding() is the first error. If aicsim lacks a header or a name of the
// vendor's toolkit, the error counts as unsupported. Any other error counts as bad input.
class CompileErrors : public Fault {
 public:
  explicit CompileErrors(const FailedCompile& compile);

  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  // Returns the headers, other than the user's, in which an error or one of its notes lies.
  [[nodiscard]] const std::set<std::string>& cited_headers() const { return cited_headers_; }
  // Returns the lines of those headers.
  [[nodiscard]] const std::set<SourceLine>& cited_lines() const { return cited_lines_; }
  // Tells whether an error lies where a macro from -D or a launch file was expanded.
  [[nodiscard]] bool blames_define() const { return blames_define_; }
  // Returns the names that cause an error because both the user's code and our headers declare them.
  [[nodiscard]] const std::set<std::string>& clashing_names() const { return clashing_names_; }
  // Returns the lines whose errors may come from initialising an array of variable size.
  [[nodiscard]] const std::set<SourceLine>& refused_arrays() const { return refused_arrays_; }
  // Returns the lines whose errors may come from one of the idioms in device_idioms.h.
  [[nodiscard]] const std::set<SourceLine>& idiom_lines() const { return idiom_lines_; }

 private:
  std::vector<Finding> findings_;
  std::set<std::string> cited_headers_;
  std::set<SourceLine> cited_lines_;
  std::set<std::string> clashing_names_;
  std::set<SourceLine> refused_arrays_;
  std::set<SourceLine> idiom_lines_;
  bool blames_define_ = false;
};

}  // namespace aicsim
