// Reads a build's sources into models, once for each image that the program needs. An image is the program as
// compiled for one kind of core.
#pragma once

#include "toolchain/source/build_plan.h"
#include "toolchain/steps/build_context.h"

namespace aicsim {

// Reads one image for all cores if the program allows that, and otherwise does as read_images.
std::vector<ImageModels> read_program(BuildContext& build);
// Reads an image for each kind of core on which a kernel may run.
std::vector<ImageModels> read_images(BuildContext& build);

// Reads the source with the prelude's macros or, if it cannot be preprocessed with them, without.
SourceModel read_job(BuildContext& build, CompileJob job);
// Returns nothing if the source has errors when it is read without the prelude.
std::optional<SourceModel> try_without_prelude(BuildContext& build, CompileJob job);

// Lists in the manifest each #if under which the vendor's compiler would see other host code than `host` has.
void find_host_guards(BuildContext& build, const ImageModels& host);

}  // namespace aicsim
