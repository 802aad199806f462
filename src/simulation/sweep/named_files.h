#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "io/json_input.h"

namespace aicsim {

// At any depth; none if it is no folder.
std::set<std::filesystem::path> all_files_in(const std::filesystem::path& folder);

// Collects files and all that they lead to: a source's headers, and the files and operator projects that a
// JSON file names. What does not exist or cannot be read is passed over.
struct NamedFiles {
  std::vector<std::string> folders;  // where headers and bare names are looked for
  std::vector<std::string> defines;  // from outside a launch file
  std::set<std::filesystem::path> files;
  std::set<std::string> folder_defines;  // those that a launch file takes for an include folder, as "$NAME"

  void add_file(const std::filesystem::path& file);
  // In any of the folders. The name may be quoted as for #include.
  void add_if_file(std::string name);
  // Each is NAME=VALUE or a bare value.
  void add_defines(const std::vector<std::string>& given);

 private:
  void add_json_value(const std::string& key, const JsonNode& node, const std::filesystem::path& folder);
  void add_project(const std::filesystem::path& project);
};

}  // namespace aicsim
