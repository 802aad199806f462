#include "operator/project_options_cache.h"

#include <fmt/ranges.h>

#include "operator/project_layout.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Returns every path that may have decided the options. A word of a call counts if it looks like one.
std::set<fs::path> paths_behind(const ProjectOptions& options, const fs::path& project) {
  std::set<fs::path> paths{project, project / "op_host", project / "op_kernel"};
  Paths folders = folders_above(project);
  folders.insert(folders.end(), paths.begin(), paths.end());
  for (const fs::path& folder : folders)
    paths.insert({folder / "CMakeLists.txt", folder / "CMakePresets.json", folder / "CMakeUserPresets.json"});

  for (const CMakeCall& call : options.calls()) {
    const fs::path file = call.where.file;
    paths.insert(file);
    for (const std::string& word : words_of(call)) {
      if (call.name == "add_subdirectory") paths.insert(file.parent_path() / word / "CMakeLists.txt");
      if (word.find_first_of("/.*") == std::string::npos) continue;
      const size_t wildcard = word.find('*');
      const fs::path path = file.parent_path() / word.substr(0, wildcard);
      paths.insert(wildcard == std::string::npos ? path : path.parent_path());
    }
  }
  return paths;
}

}  // namespace

std::shared_ptr<ProjectOptions> ProjectOptionsCache::find_or_evaluate(const fs::path& project,
                                                                      const Product& product,
                                                                      const std::string& soc,
                                                                      const CMakeVariables& variables) {
  const fs::path folder = fs::canonical(project);
  Entry& entry = entries_[fmt::format("{} {} {} {}", folder.string(), product.name, soc, variables)];
  if (entry.options && entry.stamps.are_unchanged()) return entry.options;
  entry = {};
  entry.options = std::make_shared<ProjectOptions>(folder, product, soc, variables);
  for (const fs::path& path : paths_behind(*entry.options, folder)) entry.stamps.add(path);
  return entry.options;
}

}  // namespace aicsim
