#include "isolation/mirror/outside_paths.h"

#include "diag/finding.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

fs::path resolved_path_of(const FileCall& call) {
  std::error_code ignored;
  const fs::path path = call.path.has_filename() ? call.path : call.path.parent_path();
  if (call.follows_link) return fs::weakly_canonical(path, ignored);
  return fs::weakly_canonical(path.parent_path(), ignored) / path.filename();
}

// Returns the path, or the nearest folder above it, that is in the set. Returns null if there is none.
const fs::path* nearest_in(const std::set<fs::path>& paths, fs::path path) {
  for (; path.has_relative_path(); path = path.parent_path()) {
    if (const auto found = paths.find(path); found != paths.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

void OutsidePaths::note_private_change(const fs::path& path) { changed_.insert(path); }

void OutsidePaths::check_real_change(const FileCall& call) {
  const fs::path path = resolved_path_of(call);
  std::error_code missing;
  const fs::file_status status = fs::symlink_status(path, missing);
  const bool creates = call.use == FileUse::Create;
  if (creates && fs::is_directory(status) && call.path.parent_path() == "/")
    making_parents_[call.thread] = call.path;
  const bool makes_parent = making_parents_.contains(call.thread) && (creates || fs::is_directory(status));
  if (call.naming == FileNaming::Relative && !makes_parent && !is_temporary(path) && !fs::is_other(status)) {
    throw Fault(
        {.kind = FindingKind::BadInput,
         .message = fmt::format("{}: the point left its own folder, and would change this file of yours "
                                "through a relative path",
                                path.string()),
         .fix = "enter the folder with `cd` for a private copy, or name the file by its absolute path"});
  }
  if (creates && fs::exists(status)) return;  // the call fails
  if (creates) made_.insert(path);
  // From now on, a read of the absolute path gets the real file, not the run's private copy of it.
  while (const fs::path* change = nearest_in(changed_, path)) changed_.erase(fs::path(*change));
}

bool OutsidePaths::reads_private_change(const FileCall& call) const {
  if (changed_.empty() || !is_read_only(call.use) || own_.holds(call.path)) return false;
  // Go a name at a time, since "made/../x.h" leads through a folder that exists only in the private copy.
  fs::path reached;
  for (auto name = call.path.begin(); name != call.path.end(); ++name) {
    if (name->empty() || *name == ".") continue;
    reached = *name == ".." ? reached.parent_path() : reached / *name;
    if (changed_.contains(reached)) return true;
    std::error_code missing;
    if (!fs::is_symlink(reached, missing) || (!call.follows_link && std::next(name) == call.path.end()))
      continue;
    reached = fs::weakly_canonical(reached, missing);
    if (nearest_in(changed_, reached) != nullptr) return true;
  }
  return false;
}

bool OutsidePaths::enters_users_folder(const FileCall& call) const {
  if (call.use != FileUse::Enter) return false;
  const auto top = making_parents_.find(call.thread);
  if (top != making_parents_.end() && (call.path == top->second || call.naming == FileNaming::Relative))
    return false;
  return !is_temporary(resolved_path_of(call));
}

// Tells whether a path lies among aicsim's own files, such as the build cache, or in a real folder that the
// point made with owner-only permissions, as `mktemp -d` does.
bool OutsidePaths::is_temporary(const fs::path& resolved) const {
  for (const fs::path* made = nearest_in(made_, resolved); made != nullptr;
       made = nearest_in(made_, made->parent_path())) {
    std::error_code missing;
    if ((fs::status(*made, missing).permissions() & fs::perms::all) == fs::perms::owner_all) return true;
  }
  return own_.holds(resolved);
}

}  // namespace aicsim
