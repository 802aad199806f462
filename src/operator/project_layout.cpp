#include "operator/project_layout.h"

#include <algorithm>

#include "diag/finding.h"
#include "io/tokens.h"
#include "product/catalog.h"
#include "toolchain/source/source_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr int kMostLevelsUp = 4;  // from a project to the root of its repository

}  // namespace

bool is_folder(const fs::path& path) {
  std::error_code unreachable;
  return fs::is_directory(path, unreachable);
}

Paths folders_above(const fs::path& project) {
  Paths folders{project / ".."};
  while (std::ssize(folders) < kMostLevelsUp) folders.push_back(folders.back() / "..");
  return folders;
}

Paths files_under(const fs::path& folder, const std::vector<std::string>& endings) {
  Paths files;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, unreadable)) {
    const auto is_ending = [&](const std::string& ending) { return entry.path().string().ends_with(ending); };
    if (entry.is_regular_file() && std::ranges::any_of(endings, is_ending)) files.push_back(entry);
  }
  std::ranges::sort(files, {}, [](const fs::path& file) {
    return std::pair(std::distance(file.begin(), file.end()), file);
  });
  return files;
}

// A repository's own copy of a header such as log/ops_log.h is in one of these, and wins over aicsim's.
Paths host_include_folders(const fs::path& project) {
  Paths folders{project / "op_host", project, project / "op_kernel"};
  for (const fs::path& above : folders_above(project)) {
    const size_t known = folders.size();
    for (const char* shared : {"common/inc", "common/include", "utils/inc"}) {
      if (is_folder(above / shared)) folders.push_back(above / shared);
    }
    if (folders.size() > known) folders.push_back(above);
  }
  return folders;
}

Paths kernel_include_folders(const fs::path& project, const fs::path& source) {
  return {source.parent_path(), project / "op_kernel"};
}

std::vector<std::string> configured_socs(const Paths& sources, const std::string& type) {
  std::vector<std::string> all;
  for (const fs::path& source : sources) {
    const TokenList text(read_source(source));
    std::vector<std::string> own;
    bool defines_type = false;
    for (size_t i = 0; i < text.size(); ++i) {
      const std::string_view argument = text.at(i + 2);
      defines_type |= text.at(i) == "OP_ADD" && argument == type;
      if (text.at(i) == "AddConfig" && argument.starts_with('"'))
        own.emplace_back(argument.substr(1, argument.size() - 2));
    }
    if (defines_type) return own;
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

std::optional<Product> product_of_soc(const std::string& soc) {
  try {
    return load_product(soc);
  } catch (const Fault&) {
    return std::nullopt;
  }
}

std::optional<std::string> soc_for_product(const std::vector<std::string>& socs, const Product& product) {
  std::optional<std::string> found;
  for (const std::string& soc : socs) {
    const std::optional<Product> configured = product_of_soc(soc);
    if (configured && configured->name == product.name) return soc;
    if (configured && configured->architecture.npu_arch == product.architecture.npu_arch) found = soc;
  }
  return found;
}

}  // namespace aicsim
