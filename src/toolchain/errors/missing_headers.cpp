#include "toolchain/errors/missing_headers.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "io/files.h"
#include "toolchain/compiler.h"
#include "toolchain/errors/slips.h"

namespace aicsim {
namespace {

// Returns the feature of the vendor's toolkit, such as "HCCL", under which configs/toolkit-headers.txt lists
// the header. It is "" for a header that is listed under no feature.
std::optional<std::string> feature_of_header(const std::string& name) {
  std::istringstream text(read_file(resource_folder() / "configs/toolkit-headers.txt"));
  std::string feature;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with('[')) feature = line.substr(1, line.size() - 2);
    if (line.starts_with('[') || line.starts_with('#')) continue;
    std::istringstream patterns(line);
    for (std::string pattern; patterns >> pattern;) {
      if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return feature;
    }
  }
  return std::nullopt;
}

bool is_misspelt_header(std::string_view name) {
  for (const std::string& folder : {own_headers_folder() + "ascendc/", forwarded_headers_folder()}) {
    for (const std::filesystem::path& header : std::filesystem::recursive_directory_iterator(folder)) {
      if (is_slip_for(name, header.lexically_relative(folder).string())) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> explain_missing_header(std::string_view name) {
  const std::optional<std::string> feature = feature_of_header(std::string(name));
  if (!feature || (feature->empty() && is_misspelt_header(name))) return std::nullopt;
  return fmt::format("aicsim does not provide the vendor's header {}{}{}", name,
                     feature->empty() ? "" : ": it does not model ", *feature);
}

}  // namespace aicsim
