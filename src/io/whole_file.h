#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace aicsim {

// A regular or missing file is replaced by one written beside it. A device, pipe or link is not.
bool is_written_in_place(const std::filesystem::path& path);

// Renames `written` to `path`, with the permissions of the file that it replaces. A failure sets errno.
[[nodiscard]] bool replace_file(const std::filesystem::path& written, const std::filesystem::path& path);

// Like write_file, for contents that are made piece by piece. If `write` throws, the old file stays.
void write_whole_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace aicsim
