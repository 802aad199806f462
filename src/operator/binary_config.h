// Reads a project's op_host/config/SOC/*_binary.json, which lists the kernels that the vendor's build
// compiles. That list may have combinations of types that the OpDef lacks, and a chip runs those too.
#pragma once

#include <filesystem>

#include "operator/op_def.h"

namespace aicsim {

// Returns the combinations in `folder` that match `dtypes`, in which DT_UNDEFINED matches any type.
std::vector<TypeCombination> matching_binaries(const std::filesystem::path& folder,
                                               const std::vector<ge::DataType>& dtypes);

}  // namespace aicsim
