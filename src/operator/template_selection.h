// Reads a kernel's ASCENDC_TPL_SEL, which lists the template arguments that the vendor's build compiles the
// kernel for. An #if may make that list depend on the tensors' types or on the chip, so it is read from the
// kernel's preprocessed text and not from the host code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ascendc/host/template_keys.h"
#include "isa/core_role.h"

namespace aicsim {

struct TemplateSelection {
  bool is_selected = true;  // also for a kernel that has no ASCENDC_TPL_SEL
  std::optional<KernelKind> kind;
};

// `texts` are the kernel's preprocessed sources.
TemplateSelection find_selection(const std::vector<std::string>& texts, const api::TemplateChoice& choice);

}  // namespace aicsim
