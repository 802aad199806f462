// The manifest records all that a plugin was built from, including its sources. It is stored as CBOR in a
// section of the plugin, so that any later aicsim can build the plugin again.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diag/site.h"
#include "product/product.h"

namespace aicsim {

inline constexpr std::string_view kManifestSection = ".aicsim.manifest";

// Maps file names to contents. A name is absolute, or relative to the folder that the build ran in.
using SourceFiles = std::map<std::string, std::string>;

using DefineMap = std::map<std::string, std::string>;

// `define` is NAME or NAME=VALUE.
void set_define(DefineMap& defines, const std::string& define);

// The options of one source. The whole program's defines override these, and its folders come after these.
struct SourceOptions {
  DefineMap defines;
  std::vector<std::string> include_folders;
  std::vector<std::string> switches;  // other options, such as "-fwrapv", even those that aicsim ignores
};

// An #if on a macro such as __NPU_ARCH__, which the vendor's compiler defines only for device code, under
// which aicsim and the vendor's compiler would compile different host code.
struct HostGuard {
  SourceLine line;
  bool is_compiled = true;  // true if aicsim compiles code that the vendor drops; false for the reverse
};

// An operator project is built as two plugins: its kernel, and its host code, which has no architecture.
enum class ProgramPart : uint8_t { Whole, OperatorHost, OperatorKernel };

// A spare source is a file of an operator's host code that the operator may not need. This says when the
// file is built.
enum class SpareUse : uint8_t {
  IfSupported,  // always, but it is left out with a warning if it does not compile
  OnDemand,     // if it defines a symbol that the other sources need, like a member of a static library
  ForVariables  // only if that symbol is a variable, since its functions serve another chip
};
using SpareSources = std::map<std::string, SpareUse>;

struct Manifest {
  std::string version;
  std::string abi;   // a digest of the version and our headers
  std::string host;  // the host processor that the plugin's code is for, such as "x86_64"
  Architecture architecture;
  std::string compiler;  // empty for the default
  DefineMap defines;
  std::vector<std::string> include_folders;
  std::vector<std::string> sources;
  std::vector<SourceOptions> source_options;  // one for each source, or none
  SourceFiles files;                          // the sources and the user's headers
  std::optional<std::string> entry_kernel;
  bool auto_sync = true;
  std::optional<KernelKind> kernel_kind;
  std::optional<std::string> product;
  bool coupled_cores = false;
  ProgramPart part = ProgramPart::Whole;
  std::string preamble;                // the text put before an operator's kernel
  std::vector<std::string> switches;   // options such as -fwrapv, for all sources
  std::vector<HostGuard> host_guards;  // every run of the plugin warns about these
  SpareSources spare_sources;
  std::vector<std::string>
      left_out;  // for each IfSupported source that was left out, a sentence with the cause

  // Returns a source's own options, with those of the whole program added.
  [[nodiscard]] SourceOptions options_of(size_t source) const;
};

// Equal manifests give equal bytes.
std::string encode(const Manifest& manifest);

// Throws a Fault: BadInput if the file is no plugin, or Unsupported if the vendor's compiler made it.
Manifest read_manifest(const std::filesystem::path& plugin);

}  // namespace aicsim
