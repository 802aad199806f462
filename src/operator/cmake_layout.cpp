#include "operator/cmake_layout.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "io/tokens.h"
#include "operator/repository.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Returns the words between a keyword and the next one, which is any word in capitals.
CMakeWords values_of(const CMakeWords& words, std::string_view keyword) {
  auto first = std::ranges::find(words, keyword);
  if (first == words.end()) return {};
  ++first;
  const auto is_keyword = [](const std::string& word) {
    return boost::all(word, boost::is_upper() || boost::is_any_of("_"));
  };
  return {first, std::find_if(first, words.end(), is_keyword)};
}

// Returns the existing files and folders that a call's words name.
Paths paths_among(const CMakeWords& words, const CMakeCall& call) {
  constexpr std::string_view kForBuild = "$<BUILD_INTERFACE:";
  Paths paths;
  for (std::string word : words) {
    if (word.starts_with(kForBuild)) word = word.substr(kForBuild.size(), word.size() - kForBuild.size() - 1);
    std::error_code missing;
    fs::path path = fs::canonical(fs::path(call.where.file).parent_path() / word, missing);
    if (!missing) paths.push_back(std::move(path));
  }
  return paths;
}

template <class List, class Item>
void append_once(List& list, const Item& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
}

bool lies_under(const fs::path& path, const fs::path& folder) {
  return path == folder || path.native().starts_with(folder.native() + '/');
}

// The vendor's repositories declare dependencies as add_modules_sources(... DEPENDENCIES a b), or as
// set(NAME_depends a b).
CMakeWords dependencies_in(const CMakeCall& call, const CMakeWords& words) {
  const bool is_variable = call.name == "set" && words.front().ends_with("_depends");
  return values_of(words, is_variable ? words.front() : "DEPENDENCIES");
}

}  // namespace

std::set<std::string> tiling_targets(const CMakeRun& run) {
  std::set<std::string> targets;
  for (const CMakeCall& call : run.calls) {
    if (call.arguments.empty() || (!call.name.starts_with("target_") && call.name != "npu_op_library"))
      continue;
    const std::string& target = call.arguments.front();
    if (boost::contains(target, "tiling") || std::ranges::count(call.arguments, "TILING") != 0)
      targets.insert(target);
    if (call.name == "target_link_libraries" && targets.contains(target))
      std::ranges::copy(words_of(call), std::inserter(targets, targets.end()));
  }
  return targets;
}

void CMakeLayout::read(const CMakeRun& run, const fs::path& project,
                       const std::function<bool(const std::string&)>& is_our_chip) {
  const std::set<std::string> targets = tiling_targets(run);
  for (const CMakeCall& call : run.calls) {
    if (!call.where.file.starts_with(root.native() + '/')) continue;
    const CMakeWords words = words_of(call);
    if (words.empty()) continue;
    const bool is_own = call.where.file.starts_with(project.native() + '/');
    if (is_one_of(call.name, {"if", "elseif"}) && words.front() == "EXISTS") {
      for (const fs::path& path : paths_among({words.begin() + 1, words.end()}, call)) {
        if (!lies_under(path, root) && !lies_under(root, path) && is_checkout(path))
          append_once(checkouts, path);
      }
    } else if (call.name == "include_directories" ||
               (call.name == "target_include_directories" && (is_own || targets.contains(words.front())))) {
      // The folders of an installed toolkit, whose headers aicsim replaces, lie elsewhere.
      for (const fs::path& folder : paths_among(words, call)) {
        if (lies_under(folder, root == project ? root.parent_path() : root))
          append_once(host_folders, folder);
      }
    } else if (is_own && is_one_of(call.name, {"target_sources", "npu_op_library"})) {
      for (const fs::path& file : paths_among(words, call)) {
        if (file.extension() == ".cpp" || file.extension() == ".cc") append_once(host_sources, file);
      }
    }
    if (!is_own) continue;
    for (const std::string& name : dependencies_in(call, words)) append_once(dependencies, name);
    const CMakeWords chips = values_of(words, "COMPUTE_UNIT");
    const CMakeWords folders = values_of(words, "TILING_DIR");
    for (size_t i = 0; i < std::min(chips.size(), folders.size()); ++i)
      (is_our_chip(chips[i]) ? chip_folders : other_chip_folders).insert(folders[i]);
  }
}

}  // namespace aicsim
