// Decodes the tiling key of a templated kernel. The key packs the template's arguments, with the first in the
// lowest bits. An integer declared with ASCENDC_TPL_UINT_DECL is stored as its index among the declared
// values, and any other argument as itself.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ascendc/host_api/tiling/template_argument.h"

namespace aicsim::api {

// Each parameter's name and value, in the order of their declaration.
using TemplateChoice = std::vector<std::pair<std::string, uint64_t>>;

bool allows(const TemplateParameter& parameter, uint64_t value);

// Throws a Fault unless the key stands for values that the template declares.
TemplateChoice decode_tiling_key(const KernelTemplate& kernel, uint64_t key);

}  // namespace aicsim::api
