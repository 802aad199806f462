// Each point (one run of `aicsim sweep` or `compare`) works in a mirror, a private copy of the file system.
// A launch file describes a kernel's arguments, and names files to load tensors from and save them to. These
// functions redirect those names into the mirror. Outside a point, they change nothing.
#pragma once

#include <filesystem>

#include "io/memory_file.h"

namespace aicsim {

// Makes this process, and those that it forks, a point whose mirror has this root. Each path that
// private_save_path() gives is added to `saves`, absolute and with a null byte after it.
void use_private_paths(const std::filesystem::path& root, const MemoryFile& saves);

// These map an absolute path into the mirror. A relative path is kept, since a point runs in its mirror.
std::filesystem::path private_path(const std::filesystem::path& path);
std::filesystem::path private_save_path(const std::filesystem::path& path);

}  // namespace aicsim
