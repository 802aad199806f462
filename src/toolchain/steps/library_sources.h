// Compiles the sources of a shared library. Its host code is called by another program, such as PyTorch,
// which changes three things:
//  - A library may be compiled once for each kind of core, but must register its operators only once.
//  - Plain C++ may call a kernel as the vendor's compiler exports it: k(blocks, l2, stream, arguments...).
//  - Other programs may call the launchers of an ascendc_library: aclrtlaunch_k(blocks, stream,
//  arguments...).
#pragma once

#include "toolchain/source/build_plan.h"
#include "toolchain/steps/build_context.h"

namespace aicsim {

// Returns an object for each source of the first image, and then those that the second image needs.
std::vector<CompiledSource> compile_library(BuildContext& build, const std::vector<ImageModels>& models,
                                            const BuildPlan& plan);

}  // namespace aicsim
