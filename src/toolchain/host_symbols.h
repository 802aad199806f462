// The symbols of an operator's host code. Its repository builds that code as several large libraries, and
// aicsim links only a few of their sources into one plugin. So a symbol may be defined twice, or not at all.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "diag/finding.h"

namespace aicsim {

// Tells whether a mangled name is that of a C++ variable, not of a function or of a class's tables.
bool is_variable_symbol(const std::string& symbol);

// Tells whether a mangled name is that of a template's specialisation, or of a member of one.
bool is_template_symbol(const std::string& symbol);

// Tells by a source's text whether it may define the symbol. Only its object can tell for sure.
bool may_define(const std::string& text, const std::string& symbol);

// Returns the source of a stand-in for a symbol that nothing defines. Calling the stand-in ends the run with
// an error. If a source that may define the symbol failed to compile, `cause` is that failure, and otherwise
// null. A variable or a C function gets no stand-in.
std::optional<std::string> stand_in_for(const std::string& symbol, const Finding* cause);

// Collects objects, and keeps track of what they define and need.
class HostObjects {
 public:
  explicit HostObjects(std::filesystem::path scratch) : scratch_(std::move(scratch)) {}

  // Returns the object to link. If earlier objects define some of its symbols too, that is a copy which keeps
  // its own definitions to itself, as it would in a library of its own.
  std::filesystem::path add(const std::filesystem::path& object);

  // Returns the symbols that neither the objects nor this executable define.
  [[nodiscard]] std::vector<std::string> undefined() const;

 private:
  std::filesystem::path scratch_;
  std::set<std::string> defined_;
  std::set<std::string> strong_;  // those of `defined_` that the linker accepts only once
  std::set<std::string> needed_;
  int copies_ = 0;
};

}  // namespace aicsim
