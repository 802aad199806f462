// Reads and writes files. A failure throws a BadInput Fault or a Shortage, naming the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "diag/finding.h"

namespace aicsim {

// The host is out of disk space, descriptors or memory, which is not the fault of the user's program.
struct Shortage : Fault {
  explicit Shortage(std::string message)
      : Fault({.kind = FindingKind::Incomplete, .message = std::move(message)}) {}

  static bool causes(int error);
};

inline constexpr uint64_t kLargestTextFile = uint64_t{64} << 20;

std::string read_file(const std::filesystem::path& path, uint64_t largest_bytes = kLargestTextFile);

// Writes the file whole or not at all. A device or pipe, such as /dev/stdout, is written in place.
void write_file(const std::filesystem::path& path, std::string_view contents);

// Returns the folder share/aicsim of this installation or build tree.
const std::filesystem::path& resource_folder();

// A new folder, removed with its contents on destruction.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace aicsim
