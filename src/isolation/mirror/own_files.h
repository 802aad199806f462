// Tells aicsim's own files from the user's, during a sweep or a comparison.
#pragma once

#include <filesystem>
#include <vector>

namespace aicsim {

// Whether `path` is `folder` or lies in it, judged by their spelling alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// The files that aicsim itself writes: its outputs, the build cache and each run's temporary folder. No
// result depends on them, and they are left out of a run's private copy of the file system.
class OwnFiles {
 public:
  explicit OwnFiles(const std::vector<std::filesystem::path>& outputs);

  // Tells whether an absolute path is one of these files, or lies inside one.
  [[nodiscard]] bool holds(const std::filesystem::path& path) const;
  // Tells whether one of these files lies below the folder.
  [[nodiscard]] bool lie_below(const std::filesystem::path& folder) const;

 private:
  std::vector<std::filesystem::path> all_;  // each as it was spelt, and with its links resolved
  std::filesystem::path temporary_;
};

}  // namespace aicsim
