// Writes a file whole or not at all, by writing a temporary file beside it and renaming that.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace aicsim {

// Tells whether the path is a device, pipe or link, which is written directly instead of being replaced.
bool is_written_in_place(const std::filesystem::path& path);

// Renames `written` to `path`, with the permissions of the file that it replaces. A failure sets errno.
[[nodiscard]] bool replace_file(const std::filesystem::path& written, const std::filesystem::path& path);

// Writes contents that are made piece by piece. If `write` throws, the old file stays.
void write_whole_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace aicsim
