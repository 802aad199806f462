// Turns addresses in a plugin, the shared library built from the user's program, into the user's lines and
// variables. It reads only the file's debug information, so it also serves a process that has not loaded the
// plugin, such as the parent of a process that crashed.
#pragma once

#include <filesystem>
#include <memory>

#include "diag/site.h"
#include "runtime/address_range.h"

namespace aicsim {

class Symbolizer {
 public:
  // `user_files` are spelt as the compiler saw them. Frames in any other file, such as our headers, are left
  // out.
  Symbolizer(const std::filesystem::path& plugin, const std::vector<std::string>& user_files);
  ~Symbolizer();

  // Returns the user's lines, innermost first, among return addresses of the process that loaded the plugin.
  [[nodiscard]] std::vector<SourceLine> user_lines(std::span<const uintptr_t> return_addresses,
                                                   const CodePlacement& placement) const;
  // Returns how the user spelt the file that has this full path, or "" if the file is not the user's.
  [[nodiscard]] std::string user_file(const std::filesystem::path& path) const;

  struct Variable {
    std::string name;  // The name has no namespace or class before it.
    uintptr_t offset = 0;
    size_t size = 0;
  };
  // Returns the static variable that holds the byte at this offset from the load address, if one is known.
  [[nodiscard]] std::optional<Variable> variable_at(uintptr_t offset) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace aicsim
