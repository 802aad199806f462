// Reads ELF binaries, and writes launchers. A launcher is the executable of a CMake project: a short shell
// script that starts aicsim, a zero byte, and then the plugin (the user's program as a shared library).
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aicsim {

// Tells whether the file is an ELF binary or a launcher.
bool starts_like_elf(const std::filesystem::path& file);

// An object file or library, read without loading it.
class ElfFile {
 public:
  // Throws a BadInput Fault if the file is truncated or damaged.
  explicit ElfFile(const std::filesystem::path& file);

  [[nodiscard]] int machine() const { return machine_; }
  [[nodiscard]] const std::map<std::string, std::string>& sections() const { return sections_; }
  // Returns the symbols that the file needs from elsewhere, without the weak ones.
  [[nodiscard]] const std::vector<std::string>& undefined_symbols() const { return undefined_symbols_; }

  // Returns the symbols that the linker shares or merges between objects.
  [[nodiscard]] const std::vector<std::string>& shared_symbols() const { return shared_symbols_; }
  // Returns those of them that only one object may define.
  [[nodiscard]] const std::vector<std::string>& strong_symbols() const { return strong_symbols_; }

 private:
  int machine_ = 0;
  std::map<std::string, std::string> sections_;
  std::vector<std::string> undefined_symbols_;
  std::vector<std::string> shared_symbols_;
  std::vector<std::string> strong_symbols_;
};

// Returns nothing unless the file is an ELF binary with that section. Unlike an ElfFile, it reads no other
// section, so it is quick on a library of any size.
std::optional<std::string> read_section(const std::filesystem::path& file, std::string_view name);

// The launcher starts this very aicsim, or the one on PATH if this one has been removed.
void write_launcher(const std::filesystem::path& file, std::string_view plugin);

bool is_launcher(const std::filesystem::path& file);

// Returns the bytes of a binary. For a launcher, returns those of the plugin inside it.
std::string read_binary(const std::filesystem::path& file);

}  // namespace aicsim
