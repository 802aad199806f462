#include "simulation/sweep/named_files.h"

#include <algorithm>
#include <array>

#include "io/lines.h"
#include "simulation/launch/defines.h"
#include "simulation/operator/project_layout.h"
#include "toolchain/source_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// What `#define NAME "file"` quotes, for `#include NAME`.
std::vector<std::string> quoted_in_defines(std::string_view source) {
  std::vector<std::string> names;
  for (const std::string_view line : lines_of(source)) {
    const size_t open = line.find('"', line.find("define"));
    if (open != std::string_view::npos) names.emplace_back(line.substr(open + 1, line.rfind('"') - open - 1));
  }
  return names;
}

// What points write within their folder stays private. Outside it, a file of no known kind may be their log,
// which would put them out of date as they ran.
bool may_be_written_by_points(const fs::path& name) {
  constexpr std::array kInputKinds{".asc", ".cpp", ".h",    ".hpp", ".inc",
                                   ".py",  ".sh",  ".json", ".npy", ".bin"};
  const bool is_outside = name.is_absolute() || *name.begin() == "..";
  std::error_code ignored;
  return is_outside && std::ranges::count(kInputKinds, name.extension()) == 0 &&
         !fs::is_directory(name, ignored);
}

}  // namespace

std::set<fs::path> all_files_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code ignored;
  constexpr auto kOptions =
      fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, kOptions, ignored)) {
    if (entry.is_regular_file(ignored)) files.insert(entry);
  }
  return files;
}

void NamedFiles::add_defines(const std::vector<std::string>& given) {
  for (const std::string& define : given) add_if_file(define.substr(define.find('=') + 1));
}

void NamedFiles::add_if_file(std::string name) {
  std::erase_if(name, [](char letter) { return letter == '"' || letter == '<' || letter == '>'; });
  if (name.empty() || may_be_written_by_points(name)) return;
  for (const fs::path folder : std::vector(folders)) {
    add_file(folder / name);
    add_project(folder / name);
  }
}

void NamedFiles::add_file(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored) || !files.insert(fs::canonical(file)).second) return;
  if (file.extension() == ".npy" || file.extension() == ".bin") return;
  try {
    const JsonNode document = JsonNode::read(file);
    if (const auto named = document.find("include")) {
      for (const JsonNode& folder : named->is_list() ? named->list() : std::vector{*named}) {
        std::string name = folder.string();
        if (name.starts_with('$')) {
          folder_defines.insert(name.substr(1));
          name = expand_defines(name, collect_defines(document, defines));
        }
        folders.push_back(file.parent_path() / name);
      }
    }
    return add_json_value("", document, file.parent_path());
  } catch (const Fault&) {
    // It is no JSON, and so perhaps a source.
  }
  try {
    SourceFiles sources{{file, read_source(file)}};
    add_included_files(sources, folders);
    for (const auto& [name, text] : sources) files.insert(fs::canonical(name));
    for (const auto& [name, text] : sources) {
      for (const std::string& quoted : quoted_in_defines(text)) {
        add_file(fs::path(name).parent_path() / quoted);
        add_if_file(quoted);
      }
    }
  } catch (const Fault&) {
    // Nor that. If it should have been, the run will say so.
  }
}

void NamedFiles::add_json_value(const std::string& key, const JsonNode& node, const fs::path& folder) {
  if (node.is_object()) {
    for (const auto& [name, value] : node.members()) add_json_value(name, value, folder);
  } else if (node.is_list()) {
    for (const JsonNode& item : node.list()) add_json_value(key, item, folder);
  } else if (node.is_string() && key != "save") {
    add_file(folder / node.string());
    add_project(folder / node.string());
    if (node.string().starts_with('"')) add_if_file(node.string());
  }
}

void NamedFiles::add_project(const fs::path& project) {
  std::error_code ignored;
  if (!fs::is_directory(project / "op_kernel", ignored)) return;
  const auto look_in = [&](const Paths& more) {
    for (const fs::path& folder : more) {
      if (std::ranges::count(folders, folder.string()) == 0) folders.push_back(folder);
    }
  };
  try {
    look_in(host_include_folders(project));
    for (const fs::path& source : files_under(project / "op_kernel", {".cpp", ".cc", ".asc"})) {
      look_in(kernel_include_folders(project, source));
    }
  } catch (const Fault&) {
    // The run will say what is wrong with it.
  }
  add_file(project / "CMakeLists.txt");
  for (const char* side : {"op_host", "op_kernel"}) {
    for (const fs::path& file : all_files_in(project / side)) add_file(file);
  }
}

}  // namespace aicsim
