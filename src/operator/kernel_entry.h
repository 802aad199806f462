// Finds the function that is an operator's kernel, and the source that defines it.
#pragma once

#include <filesystem>
#include <string>

#include "operator/project_layout.h"

namespace aicsim {

struct KernelEntry {
  std::filesystem::path source;
  std::string function;
  // The source may define the kernel in several ways under #if, so both of these can be true.
  bool may_be_template = true;
  bool may_be_plain = false;
};

// Finds the kernel of the operator `type`. Unless `function` and `file_stem` are given, the kernel and its
// file are named like `type` in snake case. Throws a BadInput Fault if no source defines it.
KernelEntry find_kernel(const Paths& sources, const std::string& type, const std::string& function,
                        const std::string& file_stem);

}  // namespace aicsim
