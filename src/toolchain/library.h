// Builds Ascend C sources into a shared library that any process can load, and reads such a library back.
// Unlike a plugin, it is linked against libaicsim.so and against the libraries that its build names.
#pragma once

#include "toolchain/toolchain.h"

namespace aicsim {

struct LibraryLink {
  // The link command's objects, libraries and options. Relative paths start at the current folder.
  std::vector<std::string> words;
  // The library stores these compile commands, so that an executable can take in its code.
  std::string commands;
};

// The sections of a library that hold `commands`, and a copy of the library with its debug information.
// Builds strip their libraries, and `strip` leaves such sections alone.
inline constexpr std::string_view kCommandsSection = ".aicsim.commands";
inline constexpr std::string_view kUnstrippedSection = ".aicsim.unstripped";

// Writes the library to `output`. Throws as build_plugin does.
void build_library(const BuildRequest& request, const LibraryLink& link, const std::filesystem::path& output);

struct BuiltLibrary {
  BuiltPlugin plugin;
  std::string unstripped;
  Architecture architecture;
  std::optional<std::string> product;
  bool is_current = false;  // It was built with the headers and the clang of this aicsim.
};

// Throws a BadInput Fault if build_library did not make the file.
BuiltLibrary read_library(const std::filesystem::path& file);

// CMake's ascendc_library defines this macro. A library exports aclrtlaunch_K for each kernel K of a source
// that has it.
inline constexpr const char* kExportsLaunchers = "AICSIM_EXPORTS_LAUNCHERS";

// Writes the header aclrtlaunch_K.h into `folder` for each such kernel of the library.
void write_launch_headers(const std::filesystem::path& library, const std::filesystem::path& folder);

}  // namespace aicsim
