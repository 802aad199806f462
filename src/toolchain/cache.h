// The build cache. Each entry is named by a digest of its inputs and appears by a rename, so runs can share
// the cache. Each entry that a process asks for stays locked until the process ends, and trim() skips it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace aicsim {

std::string digest(const std::vector<std::string>& parts);

// Returns the folder that holds the whole cache. Throws if the environment names none.
std::filesystem::path cache_root();

// A folder of the cache, which keeps only the entries most recently used.
class CacheFolder {
 public:
  // Throws if the folder cannot be made.
  CacheFolder(std::string_view name, size_t capacity);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path operator/(const std::string& entry) const { return folder_ / entry; }

  // Tells whether the entry exists, and marks it as recently used.
  [[nodiscard]] bool has(const std::string& entry) const;
  // Moves a file or folder of the same file system into the cache.
  void put(const std::string& entry, const std::filesystem::path& made) const;
  // Writes the file `entry`, unless the cache has it already.
  void keep(const std::string& entry, std::string_view contents) const;
  // Returns the folder `entry`. If the cache lacks it, `fill` first writes its files into an empty folder.
  [[nodiscard]] std::filesystem::path keep_folder(
      const std::string& entry, const std::function<void(const std::filesystem::path&)>& fill) const;
  // Removes the least recently used entries, down to this folder's capacity and the cache's size limit.
  void trim() const;

 private:
  std::filesystem::path folder_;
  size_t capacity_;
};

// Locks a folder against other processes, so that slow work is not done twice.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace aicsim
