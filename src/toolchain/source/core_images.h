// The vendor's compiler builds a kernel twice, giving an image for cube cores and one for vector cores.
// aicsim does so only for a program that tests the core's type at compile time. Both images go into one
// shared library, with the cube image's symbols renamed. Host code runs from the vector image, if it exists.
#pragma once

#include <filesystem>

#include "toolchain/compiler.h"
#include "toolchain/manifest.h"

namespace aicsim {

// In the image Any, the core's type is known only at run time. Coupled is for cores that have both units.
enum class CoreImage : uint8_t { Any, Coupled, Cube, Vector };

// Tells whether a file names a macro such as __DAV_C220_CUBE__ or __DAV_VEC__, or has g_coreType in an #if.
bool preprocessor_tests_core_type(const SourceFiles& files);

// Returns the preprocessor options that select the image.
Arguments image_options(CoreImage image, const Architecture& architecture);

// Copies the objects into `folder`, with their symbols renamed so as not to clash with the vector image's.
std::vector<std::filesystem::path> with_cube_symbols(const std::vector<std::filesystem::path>& objects,
                                                     const std::filesystem::path& folder);

}  // namespace aicsim
