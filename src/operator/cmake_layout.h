// What an operator project's CMake files say about where its files are.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "operator/cmake_project.h"
#include "operator/project_layout.h"

namespace aicsim {

struct CMakeLayout {
  std::filesystem::path root;             // where the repository's build starts
  Paths checkouts;                        // other repositories that the build looks for, and that are there
  std::vector<std::string> dependencies;  // projects, such as "rms_norm" or "attention/common"
  Paths host_folders;                     // the include folders of the host code
  Paths host_sources;                     // the sources that the project's own files add to a target
  std::set<std::string> chip_folders;     // the folders of op_host for the simulated chip, such as "arch22"
  std::set<std::string> other_chip_folders;

  // Adds what one run of CMake shows. `is_our_chip` takes a name such as ascend910b.
  void read(const CMakeRun& run, const std::filesystem::path& project,
            const std::function<bool(const std::string&)>& is_our_chip);
};

// Returns the CMake targets that hold the tiling code, and the targets that those link to.
std::set<std::string> tiling_targets(const CMakeRun& run);

}  // namespace aicsim
