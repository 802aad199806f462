// The wording that all messages about an access out of bounds share.
#pragma once

#include <fmt/format.h>

#include <string>

#include "isa/address.h"

namespace aicsim {

// Returns text such as "COPY_IN reads bytes 96 to 127", where the bytes are counted from `origin`.
inline std::string describe(std::string_view actor, const Access& access, int64_t origin) {
  return fmt::format("{} {} bytes {} to {}", actor, access.kind == AccessKind::Read ? "reads" : "writes",
                     access.start.offset - origin, access.end() - 1 - origin);
}

}  // namespace aicsim
