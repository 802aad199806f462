// Compiles one source into an object. Our headers declare more names than the vendor's toolkit would have
// given the source, so a compile that fails for that reason is tried again with fewer of them.
#pragma once

#include <functional>

#include "toolchain/source/build_plan.h"
#include "toolchain/steps/build_context.h"

namespace aicsim {

// Changes the plain C++ that a source has been rewritten as.
using TextEdit = std::function<void(std::string& text)>;

// Returns the object's path in the cache, or throws CompileErrors.
std::filesystem::path compile_job(BuildContext& build, CompileJob job, const SourceModel& model,
                                  const BuildPlan& plan, const TextEdit& edit = {});

// Compiles preprocessed text once, with the options of the manifest's source of that index.
std::filesystem::path object_of(BuildContext& build, const std::string& text,
                                const std::optional<std::filesystem::path>& prelude, size_t source);

}  // namespace aicsim
