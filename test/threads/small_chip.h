#pragma once

#include <string>
#include <vector>

namespace aicsim::test {

// Overrides for A2. The whole chip reserves more address space than ThreadSanitizer leaves to a program.
inline const std::vector<std::string> kSmallChip{"cores.ai_cores=3", "memory.gm_bytes=1073741824"};

}  // namespace aicsim::test
