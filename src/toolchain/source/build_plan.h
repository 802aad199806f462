// Decides, before anything is compiled, what a build needs to know about all its sources together. An image
// is the program as compiled for one kind of core, such as the cube cores.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "toolchain/manifest.h"
#include "toolchain/source/core_images.h"
#include "toolchain/source/source_model.h"

namespace aicsim {

// What was found in each source, as preprocessed for one image, in the order of Manifest::sources.
struct ImageModels {
  CoreImage image = CoreImage::Any;
  std::vector<SourceModel> sources;
};

struct SourcePlan {
  // The guessed kind (cube, vector or mix) of each kernel that states none. The key is the kernel's name and
  // the number of earlier kernels with that name. A kernel that is not listed is Vector.
  std::map<std::pair<std::string, int>, KernelKind> guessed_kinds;
  std::optional<std::string> entry_kernel;  // the launch file's kernel, if this source defines it

  [[nodiscard]] KernelKind kind_of(const KernelDefinition& kernel) const;
};

struct BuildPlan {
  std::vector<CoreImage> images;  // Host code runs from the first image.
  std::vector<SourcePlan> sources;
  // Whether `if (1 == 2)` becomes `if constexpr`, so that the other branch's templates are not instantiated.
  // The vendor's compiler treats tests of core types and tiling keys that way.
  bool folds_literal_branches = false;
  std::optional<KernelKind> given_kind;               // the user's choice for the kernels that state no kind
  std::set<std::string, std::less<>> called_kernels;  // kernels that device code calls as functions
  std::set<std::string, std::less<>> launched_by_name;  // kernels launched by ACLRT_LAUNCH_KERNEL
};

// Tells whether the launch file's kernel runs on cube cores only.
bool enters_on_cube_cores(const Manifest& manifest, const ImageModels& image);

// Whether a kernel that states no kind is judged by all of its source, or by the code that it can reach.
enum class KindGuess : bool { BySource, ByKernel };

// `models` are those of one image, or of the vector image and then the cube image. The plan leaves out a cube
// image in which no kernel would run.
BuildPlan plan_build(const Manifest& manifest, const std::vector<ImageModels>& models,
                     KindGuess guess = KindGuess::BySource);

}  // namespace aicsim
