#include "operator/architecture_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>

#include "operator/repository.h"

namespace aicsim {

ArchitectureFiles::ArchitectureFiles(const Architecture& architecture, const CMakeLayout& layout)
    : own_tags_(layout.chip_folders), other_folders_(layout.other_chip_folders) {
  own_tags_.insert(fmt::format("arch{}", architecture.npu_arch / 100));
  if (own_tags_.contains("arch22")) own_tags_.insert("arch32");  // its name in older repositories
}

// A name may list several tags, as scale_arch22_arch35.cpp does.
bool ArchitectureFiles::names_other(const std::string& name) const {
  constexpr std::string_view kPrefix = "arch";
  std::vector<std::string> tags;
  boost::split(tags, name, !boost::is_alnum());
  std::erase_if(tags, [&](const std::string& word) {
    return word.size() != kPrefix.size() + 2 || !word.starts_with(kPrefix) ||
           !boost::all(word.substr(kPrefix.size()), boost::is_digit());
  });
  return !tags.empty() &&
         std::ranges::none_of(tags, [&](const std::string& tag) { return own_tags_.contains(tag); });
}

ArchitectureFit ArchitectureFiles::fit(const std::filesystem::path& file) const {
  const std::filesystem::path folder = file.parent_path();
  const std::filesystem::path below = folder.lexically_relative(project_holding(file).value_or(folder));
  for (const std::string name : below) {
    const bool is_others = other_folders_.contains(name) && name != "." && name != "op_host";
    if (!own_tags_.contains(name) && (is_others || names_other(name)))
      return ArchitectureFit::InFolderOfOther;
  }
  return names_other(file.filename()) ? ArchitectureFit::NamedForOther : ArchitectureFit::Ours;
}

Paths ArchitectureFiles::only_ours(Paths files) const {
  std::erase_if(files, [&](const std::filesystem::path& file) { return fit(file) != ArchitectureFit::Ours; });
  return files;
}

}  // namespace aicsim
