// Reads a file piece by piece, for one that may be too large for read_file.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace aicsim {

// Opens the file, which may be a pipe, and calls `read`. If the file cannot be read, throws as read_file
// does.
void read_file_stream(const std::filesystem::path& path, const std::function<void(std::istream&)>& read);

}  // namespace aicsim
