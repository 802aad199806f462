#include "simulation/folder_mirror.h"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <optional>

#include "io/files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

using Entries = std::vector<fs::directory_entry>;

constexpr size_t kMostNeighbours = 1000;

// By name. Empty if there are more than `most`, or the folder cannot be read.
std::optional<Entries> list(const fs::path& folder, size_t most) {
  std::error_code error;
  Entries entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entries.size() == most) return std::nullopt;
    entries.push_back(entry);
  }
  if (error) return std::nullopt;
  std::ranges::sort(entries);
  return entries;
}

fs::file_time_type written(const fs::path& path) {
  std::error_code ignored;
  return fs::last_write_time(path, ignored);
}

}  // namespace

FolderMirror::FolderMirror(const fs::path& folder, MirrorLimits limits, std::vector<fs::path> left_out)
    : folder_(fs::canonical(folder)) {
  link_surroundings();
  std::error_code ignored;
  for (fs::path& path : left_out) path = fs::weakly_canonical(fs::absolute(path), ignored);
  for (std::deque<fs::path> queue{folder_}; !queue.empty(); queue.pop_front()) {
    const fs::path& next = queue.front();
    const bool near = next == folder_ || next == folder_ / "input" || next == folder_ / "output";
    const auto entries = list(next, near ? std::numeric_limits<size_t>::max() : limits.far_entries);
    if (!entries) {
      if (next != folder_) share(next);
      continue;
    }
    if (!near) limits.far_entries -= entries->size();
    folders_.push_back(next);
    Entries files;
    for (const fs::directory_entry& entry : *entries) {
      if (std::ranges::count(left_out, entry.path()) > 0) continue;
      if (entry.is_directory(ignored)) {
        queue.push_back(entry);
      } else if (entry.is_regular_file(ignored) && access(entry.path().c_str(), R_OK) == 0) {
        files.push_back(entry);
      } else {
        links_.push_back(entry);
      }
    }
    copy_or_share(files, near ? limits.near_bytes : limits.far_bytes);
  }
}

void FolderMirror::link_surroundings() {
  for (fs::path inner = folder_; inner.has_relative_path(); inner = inner.parent_path()) {
    for (const fs::path& neighbour : list(inner.parent_path(), kMostNeighbours).value_or(Entries())) {
      if (neighbour != inner) links_.push_back(neighbour);
    }
  }
}

void FolderMirror::share(const fs::path& path) {
  links_.push_back(path);
  shared_.push_back({path, written(path)});
}

void FolderMirror::copy_or_share(const Entries& files, uintmax_t& budget) {
  std::vector<std::pair<uintmax_t, fs::path>> by_size;
  std::error_code ignored;
  for (const fs::directory_entry& file : files) by_size.emplace_back(file.file_size(ignored), file);
  std::ranges::sort(by_size);
  for (const auto& [size, file] : by_size) {
    if (size > budget) {
      share(file);
    } else {
      budget -= size;
      copies_.push_back(file);
    }
  }
}

fs::path FolderMirror::create(const fs::path& root) const {
  const auto mirrored = [&](const fs::path& original) { return root / original.relative_path(); };
  fs::create_directories(mirrored(folder_));
  for (const fs::path& folder : folders_) fs::create_directory(mirrored(folder));
  for (const fs::path& original : links_) fs::create_symlink(original, mirrored(original));
  for (const fs::path& original : copies_) {
    std::error_code error;
    fs::copy_file(original, mirrored(original), error);
    // A file that has gone since, such as an editor's or a build's temporary one, is not missed.
    if (!error || !fs::exists(original)) continue;
    throw Shortage(fmt::format("{}: cannot take a copy of {}: {}", root.parent_path().string(),
                               original.filename().string(), error.message()));
  }
  return mirrored(folder_);
}

std::vector<fs::path> FolderMirror::changed_originals() const {
  std::vector<fs::path> changed;
  for (const Shared& shared : shared_) {
    if (written(shared.path) != shared.written) changed.push_back(shared.path.lexically_relative(folder_));
  }
  return changed;
}

}  // namespace aicsim
