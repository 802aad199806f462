#include "isolation/mirror/own_files.h"

#include <algorithm>

#include "diag/finding.h"
#include "toolchain/cache.h"

namespace aicsim {
namespace fs = std::filesystem;

bool is_within(const fs::path& path, const fs::path& folder) {
  std::string_view start = folder.native();
  if (start.ends_with('/')) start.remove_suffix(1);
  const std::string& text = path.native();
  return text.starts_with(start) && (text.size() == start.size() || text[start.size()] == '/');
}

OwnFiles::OwnFiles(const std::vector<fs::path>& outputs) {
  std::error_code ignored;
  const auto add = [&](const fs::path& path) {
    all_.push_back(fs::absolute(path).lexically_normal());
    if (fs::path real = fs::weakly_canonical(fs::absolute(path), ignored); !real.empty())
      all_.push_back(real);
  };
  std::ranges::for_each(outputs, add);
  try {
    add(cache_root());
  } catch (const Fault&) {
    // There is no cache folder. Each run that needs one will report that.
  }
  temporary_ = fs::weakly_canonical(fs::temp_directory_path(ignored), ignored);
}

bool OwnFiles::holds(const fs::path& path) const {
  constexpr std::string_view kTemporaryName = "aicsim-XXXXXX";  // as TemporaryFolder makes them
  const std::string name = path.filename();
  if (name.size() == kTemporaryName.size() && name.starts_with("aicsim-") && path.parent_path() == temporary_)
    return true;
  return std::ranges::any_of(all_, [&](const fs::path& own) { return is_within(path, own); });
}

bool OwnFiles::lie_below(const fs::path& folder) const {
  return is_within(temporary_, folder) ||
         std::ranges::any_of(all_, [&](const fs::path& own) { return is_within(own, folder); });
}

}  // namespace aicsim
