// Reads the options that a build gives to the vendor's compiler or to a C++ compiler. Each option is either
// followed, or known not to change the program's meaning, or reported to the user as dropped.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "toolchain/manifest.h"

namespace aicsim {

// --enable-simt comes to this macro.
inline constexpr const char* kSimtKernelsMacro = "AICSIM_SIMT_KERNELS";

// The parts of a command line that matter to a simulation. The paths of input files are absolute.
struct CompileFlags {
  std::filesystem::path source;
  SourceOptions options;
  std::optional<std::string> product;  // an architecture or a SoC
  std::optional<bool> auto_sync;       // empty for plain C++
  std::string object;
  std::string dependency_file;
};

// Relative paths start at `folder`. Throws for an option without which the program cannot run at all.
CompileFlags read_flags(std::span<const std::string> words, const std::filesystem::path& folder);

// Replaces each @FILE in `words` by the words in that file, and adds the file to `files_read`.
std::vector<std::string> with_response_files(std::span<const std::string> words,
                                             const std::filesystem::path& folder,
                                             std::vector<std::filesystem::path>& files_read);

// The options other than -D and -I, sorted by what aicsim does with them.
struct SortedSwitches {
  std::vector<std::string> language;        // for the preprocessor, the precompiled headers and the compiler
  std::vector<std::string> undefines;       // -UNAME
  std::vector<std::string> forced_headers;  // the values of -include
  std::vector<std::string> macro_headers;   // the values of -imacros
  std::vector<std::string> quote_folders;   // the values of -iquote
  std::vector<std::string> system_folders;  // the include folders of frameworks such as PyTorch
  std::vector<std::string> dropped;
  bool vf_fusion = true;  // the last value of --cce-simd-vf-fusion
};

SortedSwitches sort_switches(std::span<const std::string> switches);

// Returns the options that make clang accept what GCC or the vendor's compiler accepts.
std::vector<std::string> lenient_options();

// Returns a message such as "aicsim does not follow the compile option -ffast-math, ...".
std::string dropped_options_message(std::span<const std::string> dropped);

// Reads a constant such as ON, no or 0 as CMake's if() does. Returns nothing for any other word.
std::optional<bool> parse_cmake_boolean(const std::string& word);

}  // namespace aicsim
