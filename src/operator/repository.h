// The repository around an operator project: the other projects in it, and its files by name.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "operator/project_layout.h"

namespace aicsim {

// Tells by a file such as .git or LICENSE whether the folder is the top of a checkout.
bool is_checkout(const std::filesystem::path& folder);

// Returns the folder whose op_host or op_kernel holds the path, at any depth.
std::optional<std::filesystem::path> project_holding(const std::filesystem::path& path);

// Returns how many leading folders two paths share.
std::ptrdiff_t shared_depth(const std::filesystem::path& one, const std::filesystem::path& other);

// All paths that it returns are absolute.
class Repository {
 public:
  // `build_root` is where the project's build starts. `checkouts` are other repositories that the build uses.
  Repository(const std::filesystem::path& project, const std::filesystem::path& build_root, Paths checkouts);

  [[nodiscard]] const std::filesystem::path& project() const { return project_; }

  // Returns the projects with a name such as "rms_norm" or "norm/rms_norm", the nearest first.
  [[nodiscard]] Paths projects_named(const std::filesystem::path& name) const;

  // Returns the C++ files with this name, outside tests and documents. The first call reads every folder.
  const Paths& files_named(const std::string& name);

 private:
  void add_to_index(const std::filesystem::path& top);

  std::filesystem::path project_;
  Paths tops_;
  Paths groups_;  // the folders that may hold other projects
  std::optional<std::map<std::string, Paths>> index_;
};

}  // namespace aicsim
