#include "isolation/mirror/private_paths.h"

#include <new>
#include <optional>

#include "isolation/mirror/own_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

struct PrivatePaths {
  fs::path root;
  const MemoryFile* saves;
};

std::optional<PrivatePaths> this_point;

}  // namespace

void use_private_paths(const fs::path& root, const MemoryFile& saves) { this_point = {root, &saves}; }

fs::path private_path(const fs::path& path) {
  if (!this_point || path.is_relative() || is_within(path, this_point->root)) return path;
  return this_point->root / path.relative_path();
}

fs::path private_save_path(const fs::path& path) {
  if (!this_point) return path;
  fs::path mirrored = private_path(path);
  std::error_code ignored;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(mirrored), ignored);
  if (!this_point->saves->append(resolved.string() + '\0')) throw std::bad_alloc();
  return mirrored;
}

}  // namespace aicsim
