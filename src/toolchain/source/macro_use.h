// Finds how a program uses a macro, such as one from -D, by reading its text without a preprocessor.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diag/site.h"
#include "toolchain/manifest.h"

namespace aicsim {

struct MacroUse {
  bool is_named = false;                // A file, or an #if in aicsim's headers, names the macro.
  std::optional<SourceLine> redefined;  // an unconditional #define or #undef before any use

  [[nodiscard]] bool may_act() const { return is_named && !redefined; }
};

MacroUse use_of_macro(const std::string& name, const SourceFiles& files);

// Returns false only if the macro's value cannot reach code or a condition, because the macro is named only
// under #if 0, in unused macros or, if `is_always_defined`, in tests such as #ifndef.
bool may_reach_code(const std::string& name, const SourceFiles& files, bool is_always_defined);

// A conditional is the block from an #if to its #endif.
struct Conditional {
  std::string file;
  int first_line = 0;
  int last_line = 0;
  std::vector<int> tests;       // the lines of its #if and #elif directives that name the macros asked for
  bool reads_value = false;     // One of those lines reads a macro's value.
  bool holds_launch = false;    // A branch, compiled or not, launches a kernel.
  bool defines_launch = false;  // A branch has a launch in the body of a #define.

  [[nodiscard]] bool holds(const SourceLine& line) const {
    return line.line > first_line && line.line < last_line && line.file == file;
  }
};

// Returns the conditionals that test one of `macros`, inner ones first. A macro also counts if its #define
// names one of `macros` or lies inside a returned conditional. A final * in a name matches any ending.
std::vector<Conditional> conditionals_on(std::vector<std::string> macros, const SourceFiles& files);

// The files' identifiers that have no small letter, as is usual for macros.
std::vector<std::string> likely_macros(const SourceFiles& files);

}  // namespace aicsim
