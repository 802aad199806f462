// What the steps of one build share. builder.h puts the steps in order.
#pragma once

#include "io/files.h"
#include "toolchain/cache.h"
#include "toolchain/compiler.h"
#include "toolchain/manifest.h"
#include "toolchain/source/core_images.h"
#include "toolchain/source/source_files.h"
#include "toolchain/watched_files.h"

namespace aicsim {

struct LibraryLink;

enum class SourceOrigin : uint8_t { Disk, Manifest };

// One source, given by its index in the manifest, as compiled for one kind of core.
struct CompileJob {
  size_t source = 0;
  CoreImage image = CoreImage::Any;
};

struct CompiledSource {
  std::string source;
  std::filesystem::path object;
};

struct BuildContext {
  BuildContext(Manifest& its_manifest, SourceOrigin its_origin, Compiler its_compiler);

  [[nodiscard]] bool is_host() const { return manifest.part == ProgramPart::OperatorHost; }
  // Returns the options that both the preprocessor and the compiler need for a source.
  [[nodiscard]] Arguments language_options(size_t source) const;

  Manifest& manifest;
  SourceOrigin origin;
  Compiler compiler;
  const LibraryLink* library = nullptr;      // It is null if the build makes a plugin.
  WatchedFiles watched;                      // the files outside the manifest that the build has depended on
  CacheFolder unfinished{"unfinished", 32};  // Work folders of killed runs are trimmed from here.
  TemporaryFolder work{unfinished.folder()};
  SourceTree tree;
  CacheFolder generated_headers{"launch-headers", 1024};
};

}  // namespace aicsim
