// Runs CMake on an operator project, with stand-ins for the vendor's functions, and records the calls that it
// makes. Nothing is built, no program of the project's is run, and none of its files is written.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "diag/site.h"

namespace aicsim {

using CMakeVariables = std::map<std::string, std::string>;

struct CMakeCall {
  std::string name;                    // in lower case
  std::vector<std::string> arguments;  // with variables expanded; one may be a list
  SourceLine where;
};

using CMakeWords = std::vector<std::string>;

// Splits a CMake call's arguments into words, at the ';' between a list's items. An item may hold several
// options, as "-O2 -D N=4" does, so a blank ends a word too, unless it is between quotes or inside a path or
// a value.
CMakeWords words_of(const CMakeCall& call);

// A gap is something in the CMake files that could not be evaluated.
struct CMakeGap {
  std::string what;
  SourceLine where;
  bool loses_options = false;  // true if compile options are almost surely missing because of it

  bool operator==(const CMakeGap&) const = default;
};

struct CMakeRun {
  std::vector<CMakeCall> calls;
  std::vector<CMakeGap> gaps;
  // The unknowns are variables that were read while unset, and that a real build may set. Each comes with a
  // value that is likely to flip the conditions that test it.
  CMakeVariables unknowns;
};

// Whether this is one of the vendor's functions that take the options of a kernel.
bool gives_kernel_options(const std::string& command);

class CMakeProject {
 public:
  explicit CMakeProject(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }

  // Returns the variables of the CMake preset "default", or else of the first preset.
  CMakeVariables preset_variables();

  // Does nothing for a project without CMake files. Throws a Fault if CMake is needed and does not run.
  CMakeRun evaluate(const CMakeVariables& variables);

  // The root CMakeLists.txt above the operator may be unrelated, or may give up without the toolkit. If `run`
  // shows that, this returns true, and later runs start at the operator's own folder.
  bool leave_unrelated_root(const CMakeRun& run);

 private:
  struct Output {
    std::vector<CMakeCall> calls;
    std::string messages;
  };

  [[nodiscard]] Output configure(const CMakeVariables& variables) const;
  Output configure_past_unknown_commands(const CMakeVariables& variables);

  std::filesystem::path folder_;
  std::filesystem::path root_;  // the nearest folder whose CMakeLists.txt calls project(), or folder_
  bool has_files_ = false;
  std::string preset_error_;
  std::set<std::string> unknown_commands_;
};

}  // namespace aicsim
