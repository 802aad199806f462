// Finds the compile options that an operator project's CMake files give its host code and its kernel.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "diag/finding.h"
#include "operator/cmake_layout.h"
#include "operator/cmake_project.h"
#include "product/product.h"
#include "toolchain/manifest.h"

namespace aicsim {

struct KernelOptions {
  std::optional<bool> auto_sync;
  SourceOptions source;
  std::filesystem::path file;  // how the path of the kernel's source ends; empty unless the project says
};

// Pass this as an operator's type to get the options of all the project's operators together.
inline constexpr const char* kAnyOperator = "";

class ProjectOptions {
 public:
  // `soc` is the project's name for the chip, such as ascend910b. `variables` override the CMake preset's.
  ProjectOptions(const std::filesystem::path& project, const Product& product, std::string soc,
                 const CMakeVariables& variables);

  [[nodiscard]] const CMakeLayout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<CMakeCall>& calls() const { return run_.calls; }
  // Returns the host code's options, without those that aicsim does not follow.
  [[nodiscard]] SourceOptions host() const;
  // Throws for an option that is malformed, or without which the kernel cannot run.
  [[nodiscard]] KernelOptions kernel(const std::string& type) const;
  // Names the parts of the CMake files that could not be evaluated: in a warning if the options depend on
  // them, and otherwise in a note. `is_auto_sync_given` says that the launch file overrides `auto_sync`.
  std::vector<Finding> findings(const std::string& type, bool is_auto_sync_given = false);

 private:
  [[nodiscard]] bool is_our_chip(const std::string& unit) const;
  [[nodiscard]] KernelOptions listed_options(const std::string& type) const;
  [[nodiscard]] KernelOptions kernel_in(const CMakeRun& run, const std::string& type) const;
  bool options_change_with(const CMakeVariables& more, const std::string& type);
  std::vector<std::string> deciding_unknowns(const std::string& type);

  CMakeProject project_;
  std::string soc_;
  std::vector<std::string> families_;  // the simulated product's name, such as a2, and that of soc_'s product
  CMakeLayout layout_;
  CMakeVariables variables_;
  CMakeRun run_;
  std::map<std::string, CMakeWords> deciding_;  // what deciding_unknowns has found, by the operator's type
};

}  // namespace aicsim
