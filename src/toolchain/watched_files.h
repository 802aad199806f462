// Records what a run of the preprocessor depended on: the files that it read, and the places where a new file
// would change what it reads. A cached result is valid for as long as all of these stay as they were.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "toolchain/manifest.h"

namespace aicsim {

// Returns a text that changes whenever the file is written or replaced, even by a tool that keeps its date.
// It is empty if there is no such file.
std::string file_stamp(const std::string& path);

class WatchedFiles {
 public:
  // Adds a folder that #include searches.
  void add_folder(const std::string& folder) { folders_.insert(folder); }
  // Adds a header name that #include may look for in those folders.
  void add_name(const std::string& name);
  void add_file(const std::string& path) { files_.insert(path); }
  // Adds the file and all that its #include and __has_include lines could mean. Call add_folder first.
  void add_source(const std::string& path);
  // Adds only the names that a file includes. It is for a file that cannot change, such as our own header.
  void add_names_in(const std::string& path);
  // Adds the names in `#define HEADER "name.h"` and `#define HEADER <name.h>`.
  void add_names_in_macros(std::string_view text);
  void add(const WatchedFiles& other);

  // Stores `result` under `key`, unless a file has changed since this object was made: the compiler may then
  // have seen either version. `keyed` are files whose contents the key covers.
  void remember(const std::string& key, const std::string& result, const SourceFiles& keyed) const;

  struct Memo;
  // Returns what remember() stored under `key`, if no watched file has changed since.
  static std::optional<Memo> recall(const std::string& key, const SourceFiles& keyed);

 private:
  // Returns the watched paths that exist, except those in `keyed`.
  [[nodiscard]] std::vector<std::string> existing(const SourceFiles& keyed) const;

  std::set<std::string> files_;
  std::set<std::string> folders_;
  std::set<std::string> names_;
  std::set<std::string> scanned_;
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
};

struct WatchedFiles::Memo {
  std::string result;
  WatchedFiles watched;
};

}  // namespace aicsim
