#include "operator/repository.h"

#include <algorithm>

#include "io/tokens.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr int kMostLevelsToTop = 8;
// The search has limits, since what looks like a checkout may be a whole home folder, and links may loop.
constexpr int kDeepestIndexed = 14;
constexpr size_t kMostIndexed = 200'000;

// Returns the nearest checkout around the project, or the root of its build if that lies further out.
fs::path top_around(const fs::path& project, const fs::path& build_root) {
  std::error_code unreachable;
  if (fs::exists(project / ".git", unreachable)) return build_root;
  fs::path folder = project.parent_path();
  for (int level = 0; level < kMostLevelsToTop && folder.has_relative_path(); ++level) {
    if (is_checkout(folder)) return folder.native().size() < build_root.native().size() ? folder : build_root;
    folder = folder.parent_path();
  }
  return build_root;
}

bool holds_no_product_code(const std::string& folder_name) {
  return folder_name.starts_with('.') ||
         is_one_of(folder_name, {"test", "tests", "docs", "examples", "build", "build_out", "node_modules",
                                 "site-packages"});
}

}  // namespace

bool is_checkout(const fs::path& folder) {
  return std::ranges::any_of(std::array{".git", ".gitmodules", ".gitignore", "LICENSE"},
                             [&](const char* name) {
                               std::error_code unreachable;
                               return fs::exists(folder / name, unreachable);
                             });
}

std::optional<fs::path> project_holding(const fs::path& path) {
  for (fs::path folder = path; folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder.filename() == "op_host" || folder.filename() == "op_kernel") return folder.parent_path();
  }
  return std::nullopt;
}

std::ptrdiff_t shared_depth(const fs::path& one, const fs::path& other) {
  return std::distance(one.begin(), std::mismatch(one.begin(), one.end(), other.begin(), other.end()).first);
}

Repository::Repository(const fs::path& project, const fs::path& build_root, Paths checkouts)
    : project_(fs::canonical(project)), tops_(std::move(checkouts)) {
  tops_.insert(tops_.begin(), top_around(project_, build_root));
  for (const fs::path& above : folders_above(project_)) {
    Paths places{above.lexically_normal()};
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(places.front(), unreadable)) {
      if (entry.is_directory(unreadable)) places.push_back(entry);
    }
    std::sort(places.begin() + 1, places.end());
    std::ranges::copy(places, std::back_inserter(groups_));
  }
}

Paths Repository::projects_named(const fs::path& name) const {
  Paths projects;
  for (const fs::path& group : groups_) {
    if (!is_folder(group / name / "op_kernel") && !is_folder(group / name / "op_host")) continue;
    const fs::path project = fs::canonical(group / name);
    if (std::ranges::count(projects, project) == 0) projects.push_back(project);
  }
  return projects;
}

const Paths& Repository::files_named(const std::string& name) {
  if (!index_) {
    index_.emplace();
    for (const fs::path& top : tops_) add_to_index(top);
  }
  return (*index_)[name];
}

void Repository::add_to_index(const fs::path& top) {
  std::error_code unreadable;
  fs::recursive_directory_iterator entry(
      top, fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied,
      unreadable);
  for (size_t seen = 0; entry != fs::end(entry) && seen < kMostIndexed; entry.increment(unreadable), ++seen) {
    const fs::path& path = entry->path();
    const std::string name = path.filename();
    if (entry->is_directory(unreadable)) {
      const bool leads_to_project = project_.native().starts_with(path.native() + '/');
      if (entry.depth() >= kDeepestIndexed || (holds_no_product_code(name) && !leads_to_project))
        entry.disable_recursion_pending();
    } else if (is_one_of(path.extension().native(), {".h", ".hpp", ".inc", ".inl", ".cpp", ".cc"}) &&
               entry->is_regular_file(unreadable)) {
      (*index_)[name].push_back(path);
    }
  }
}

}  // namespace aicsim
