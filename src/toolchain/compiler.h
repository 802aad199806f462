// Runs the clang that our LLVM pass was built for, with the flags that the simulator needs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/process.h"
#include "product/product.h"

namespace aicsim {

using Arguments = std::vector<std::string>;

// The pseudo-file of the structs that aicsim generates for an operator's kernel.
inline constexpr const char* kTilingStructsFile = "<the tiling structs of the host code>";

// Returns the folder that holds all our headers, with a trailing slash.
std::string own_headers_folder();
// Returns the folder of the forwarding headers, with a trailing slash. Each of them has the name of a header
// in the vendor's toolkit, and only includes one of our headers.
std::string forwarded_headers_folder();
// Returns the paths of all our headers, sorted.
std::vector<std::filesystem::path> own_header_files();

// The -D options by which the vendor's compiler tells a source its architecture.
Arguments architecture_macros(const Architecture& architecture);

// Returns the name of the clang that aicsim needs, such as "clang-19". Debian's package has that name too.
std::string needed_clang();

// Each step returns the compiler's status and output. If the compiler dies without judging its input, as on a
// full disk, the step throws a Fault of kind Incomplete.
class Compiler {
 public:
  // `name` is a path, a program on PATH, or empty for the default. Starts no process.
  static std::optional<Compiler> find(const std::string& name, bool optimises = true);

  // The identity changes with the compiler's file and with environment variables such as CPATH.
  [[nodiscard]] const std::string& identity() const { return identity_; }

  // What the compiler reports under -v. The program that the user named may be only a wrapper or a driver.
  struct Installation {
    std::string back_end;      // the program that compiles
    Arguments system_folders;  // searched for headers, whether or not they exist
    std::string identity;      // a digest of all that decides the code for a preprocessed text
  };
  const Installation& installation();

  // The preprocessed text is in the result's `output`.
  CommandResult preprocess(const Arguments& arguments, const std::filesystem::path& folder);

  // These two steps take preprocessed text. `prelude` is a header that was precompiled before.
  CommandResult precompile(const std::filesystem::path& header, const Arguments& language);
  CommandResult compile(const std::filesystem::path& text,
                        const std::optional<std::filesystem::path>& prelude,
                        const std::filesystem::path& object, const Arguments& language);

  enum class Linking : bool { Plugin, Library };
  CommandResult link(const Arguments& inputs, const std::filesystem::path& plugin,
                     Linking linking = Linking::Plugin);
  // Tells whether the linker finds a file such as "libm.so" with no -L.
  bool has_system_library(const std::string& file);

  [[nodiscard]] const std::filesystem::path& program() const { return program_; }

  // Returns the options with which clangd can read Ascend C that has not been rewritten.
  Arguments editor_options();

 private:
  Compiler(std::filesystem::path program, bool optimises);

  Arguments pass_options();
  [[nodiscard]] std::string program_and_flags() const;
  [[nodiscard]] Installation probe() const;
  CommandResult run(const std::vector<Arguments>& groups, const std::filesystem::path& folder);
  CommandResult run_on_source(std::vector<Arguments> groups, const std::filesystem::path& folder);
  [[noreturn]] void fail_without_verdict(const CommandResult& result) const;

  std::filesystem::path program_;
  std::string level_;  // -O1, or -O0 for a debugger; the level decides which loads and stores are made
  std::string identity_;
  std::optional<Installation> installation_;
};

}  // namespace aicsim
