// Decodes the tiling key of a templated kernel. The key packs the template's arguments, with the first in the
// lowest bits. An integer declared with ASCENDC_TPL_UINT_DECL is stored as its index among the declared
// values, and any other argument as itself.
#pragma once

#include <optional>

#include "ascendc/host_api/tiling/template_argument.h"
#include "isa/core_role.h"

namespace aicsim::api {

struct TemplateChoice {
  std::vector<uint64_t> values;  // There is one value for each parameter.
  std::optional<KernelKind> kind;
};

// Throws a Fault unless the key stands for a combination that an ASCENDC_TPL_ARGS_SEL selects.
TemplateChoice decode_tiling_key(const KernelTemplate& kernel, uint64_t key);

}  // namespace aicsim::api
