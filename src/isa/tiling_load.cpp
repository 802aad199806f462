#include "isa/tiling_load.h"

#include <fmt/format.h>

namespace aicsim {

std::string TilingLoad::operands() const { return fmt::format("{}; {} B", to_string(src), size.count); }

}  // namespace aicsim
