#include "machine/simt/warp_step.h"

#include <fmt/format.h>

namespace aicsim {

std::string thread_name(const BlockShape& shape, int thread) {
  const auto text = [](const std::array<uint32_t, 3>& at, bool is_flat) {
    return is_flat ? std::to_string(at[0]) : fmt::format("({}, {}, {})", at[0], at[1], at[2]);
  };
  const auto [x, y, z] = shape.threads;
  const auto rank = static_cast<uint32_t>(thread);
  return fmt::format("thread {} of block {}", text({rank % x, rank / x % y, rank / (x * y)}, y * z == 1),
                     text(shape.index, shape.index[1] + shape.index[2] == 0));
}

}  // namespace aicsim
