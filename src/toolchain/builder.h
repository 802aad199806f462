// Builds one plugin. It reads each source into a model, plans the build, rewrites each source as plain C++,
// compiles it, and links the objects with the manifest, which records what they were built from. The steps
// are in toolchain/steps/.
#pragma once

#include <filesystem>

#include "toolchain/steps/build_context.h"

namespace aicsim {

class Builder {
 public:
  // Headers that only the preprocessor can find, as through #include MACRO, are added to the manifest.
  Builder(Manifest& manifest, SourceOrigin origin, Compiler compiler);

  // Returns the plugin's path. The file is deleted with the builder.
  std::filesystem::path build();
  // Is like build(), for a shared library that any process can load.
  std::filesystem::path build_library(const LibraryLink& link);

  // Returns a Make rule that lists the headers of the first source, as the compiler's -M does.
  std::string dependency_rule(const std::string& target);

  // Returns the text that would be compiled, for every source and kind of core.
  std::vector<std::string> preprocessed_texts();

  // Returns the files outside the manifest that the build has depended on.
  [[nodiscard]] const WatchedFiles& watched() const { return context_.watched; }

 private:
  BuildContext context_;
};

}  // namespace aicsim
