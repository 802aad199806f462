// Keeps the options of operator projects for a process that runs them many times. Evaluating a project's
// CMake files takes several runs of CMake, and so far longer than a small launch.
#pragma once

#include <memory>

#include "operator/project_options.h"
#include "toolchain/path_stamps.h"

namespace aicsim {

class ProjectOptionsCache {
 public:
  // Takes the arguments of ProjectOptions. It evaluates the project again if a path that it names has
  // changed.
  std::shared_ptr<ProjectOptions> find_or_evaluate(const std::filesystem::path& project,
                                                   const Product& product, const std::string& soc,
                                                   const CMakeVariables& variables);

 private:
  struct Entry {
    PathStamps stamps;
    std::shared_ptr<ProjectOptions> options;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace aicsim
