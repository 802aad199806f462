// The sources and include folders for building an operator project's host code and its kernel, for one chip.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "operator/architecture_files.h"
#include "operator/cmake_layout.h"
#include "operator/repository.h"
#include "toolchain/toolchain.h"

namespace aicsim {

class ProjectFiles {
 public:
  ProjectFiles(std::filesystem::path project, const Architecture& architecture, CMakeLayout layout);

  // Returns the files under op_kernel that have one of these endings and serve our architecture.
  [[nodiscard]] Paths kernel_files(const std::vector<std::string>& endings) const;

  // Gives the request its sources, and appends to its include folders. `own` are the project's sources, which
  // are the only ones built if `is_complete`. `type` is the operator's name, or "" if it is not known.
  void complete_host_build(BuildRequest& request, const Paths& own, bool is_complete,
                           const std::string& type);

  // Returns the source and every header that it may include. `forced` are the names of -include options.
  Paths kernel_and_headers(const std::filesystem::path& source, Paths folders,
                           const std::vector<std::string>& forced);

  // Returns the kernel's include folders. They are `folders` and, if `sources` need headers from elsewhere in
  // the repository, a generated folder of files that forward to those headers.
  Paths with_kernel_headers(Paths folders, const Paths& sources);

 private:
  [[nodiscard]] Paths template_headers_unseen(const Paths& host_sources, const Paths& folders) const;

  std::filesystem::path project_;
  CMakeLayout layout_;
  ArchitectureFiles architecture_;
  Repository repository_;
  Paths dependencies_;
};

}  // namespace aicsim
