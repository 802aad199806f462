// Links a build's objects and its manifest into a plugin, and explains any symbol that nothing defines.
#pragma once

#include "toolchain/steps/spare_sources.h"

namespace aicsim {

// Returns the path of the plugin, or of the library that the build asks for, in the build's work folder.
std::filesystem::path link_plugin(BuildContext& build, std::vector<CompiledSource> units,
                                  const UnbuiltSources& unbuilt = {});

}  // namespace aicsim
