// Tells which of a project's files serve another architecture than the simulated one.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "operator/cmake_layout.h"
#include "product/product.h"

namespace aicsim {

// The vendor's build leaves out a folder such as arch35/ on other chips, but builds scale_arch35.cpp for all.
enum class ArchitectureFit : uint8_t { Ours, NamedForOther, InFolderOfOther };

class ArchitectureFiles {
 public:
  ArchitectureFiles(const Architecture& architecture, const CMakeLayout& layout);

  // Judges a file by its name and, if it lies in op_host or op_kernel, by the folders from there down.
  [[nodiscard]] ArchitectureFit fit(const std::filesystem::path& file) const;
  [[nodiscard]] Paths only_ours(Paths files) const;

 private:
  [[nodiscard]] bool names_other(const std::string& name) const;

  std::set<std::string> own_tags_;
  std::set<std::string> other_folders_;
};

}  // namespace aicsim
