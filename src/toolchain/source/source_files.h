// Finds the user's sources and headers without a compiler. A plugin, the library that aicsim builds from
// them, stores a copy of them all, which SourceTree writes back to disk so that the plugin can be rebuilt.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "diag/finding.h"
#include "toolchain/manifest.h"

namespace aicsim {

// Reads a source. Throws a BadInput Fault unless it is a readable text file.
std::string read_source(const std::filesystem::path& file);

// Returns the header names that follow #include and __has_include.
std::vector<std::string> included_names(std::string_view text);
// Tells whether the text names a header through a macro, as in `#include HEADER`.
bool includes_by_macro(std::string_view text);

// Adds every file that an #include could mean, whatever #if surrounds it, in any of the folders searched.
// So a plugin can be rebuilt with other defines, and a cached build is not reused after a new header appears
// that hides a header of the same name in a later folder.
void add_included_files(SourceFiles& files, const std::vector<std::string>& include_folders);

inline constexpr std::string_view kLauncherPrefix = "aclrtlaunch_";

// The kernels for which some file includes aclrtlaunch_<kernel>.h, a header that the vendor's build
// generates.
std::set<std::string> kernels_launched_by_name(const SourceFiles& files);
// Returns the text of that header.
std::string launch_header(const std::string& kernel);

// A warning for each // comment that ends in a GBK character whose second byte is a backslash, and so hides
// the code on the next line.
std::vector<Finding> lines_lost_to_comments(const SourceFiles& files);

// Returns the path without "." parts, since compilers differ on a leading "./".
std::string header_name(const std::filesystem::path& file);

// Tells the compiler where a program's files are: at their own paths, or restored from a plugin.
class SourceTree {
 public:
  // Uses the files at their own paths.
  SourceTree() = default;
  // Writes the files under the empty folder `root`.
  SourceTree(const SourceFiles& files, const std::filesystem::path& root);

  // Returns the folder to run the compiler in, which is empty for the current one.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  // Returns the name of a file or folder for a compiler that runs in folder().
  [[nodiscard]] std::string locate(const std::string& name) const;
  // Turns the names from locate() in the compiler's output back into the user's names.
  [[nodiscard]] std::string with_users_names(std::string output) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace aicsim
