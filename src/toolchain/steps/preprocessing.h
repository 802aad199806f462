// Runs the preprocessor on a build's sources, and records which files it read.
#pragma once

#include "toolchain/steps/build_context.h"

namespace aicsim {

// Returns the path of one of our headers, such as "dialect.h".
std::string own_header(std::string_view name);
// The prelude is the header of ours that precedes every source.
std::string prelude_header(const BuildContext& build);
// Returns the -D options that name the architecture. An operator's host code has none.
Arguments device_defines(const BuildContext& build);

// `macros` come before the source's own defines, and `first` before its own forced headers. Throws
// CompileErrors if the source cannot be preprocessed.
std::string preprocess_source(BuildContext& build, size_t source, const Arguments& macros,
                              const Arguments& first);

// Adds to `watched` the files that the preprocessed text came from.
void watch_files_read(BuildContext& build, std::string_view preprocessed, WatchedFiles& watched);

}  // namespace aicsim
