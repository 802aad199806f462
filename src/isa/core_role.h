// The kinds of core and of kernel, and the part that one core plays in a launch.
#pragma once

#include <cstdint>

#include "diag/enum_names.h"
#include "isa/address.h"

namespace aicsim {

// Some products have separate cube cores and vector cores. On the others, each coupled core has both units.
enum class CoreKind : uint8_t { Vector, Cube, Coupled };

constexpr bool kind_has(CoreKind kind, Pipe pipe) {
  if (pipe == Pipe::Vector) return kind != CoreKind::Cube;
  return kind != CoreKind::Vector || (pipe != Pipe::Cube && pipe != Pipe::Mte1 && pipe != Pipe::Fixpipe);
}

constexpr bool kind_has(CoreKind kind, Space space) {
  if (space == Space::Gm) return true;
  if (at_home(space) != space) return kind == (space == Space::CubeL1 ? CoreKind::Vector : CoreKind::Cube);
  return kind_has(kind, space == Space::Ub || space == Space::Spr ? Pipe::Vector : Pipe::Cube);
}

// Which cores one block of a kernel takes, on a product with separate cores. Mix takes a cube core and two
// vector cores, and MixOneVector takes one of each.
enum class KernelKind : uint8_t { Vector, Cube, Mix, MixOneVector };
inline constexpr EnumNames<KernelKind, 4> kKernelKindNames{"vector", "cube", "mix", "mix_1_1"};

struct CoreRole {
  CoreKind kind = CoreKind::Vector;
  KernelKind kernel = KernelKind::Vector;
  int64_t block = 0;
  int64_t blocks = 1;
  int sub_block = 0;  // The core's index among its block's cores of the same kind.
  int sub_blocks = 1;
};

}  // namespace aicsim
