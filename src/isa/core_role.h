#pragma once

#include <cstdint>

#include "diag/enum_names.h"
#include "isa/address.h"

namespace aicsim {

// Separated products have cube cores and vector cores; a coupled core has both units.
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

// The cores that one block of a kernel takes on a separated product. Mix is a cube core with two vector
// cores.
enum class KernelKind : uint8_t { Vector, Cube, Mix, MixOneVector };
inline constexpr EnumNames<KernelKind, 4> kKernelKindNames{"vector", "cube", "mix", "mix_1_1"};

// A core's part in a launch.
struct CoreRole {
  CoreKind kind = CoreKind::Vector;
  KernelKind kernel = KernelKind::Vector;
  int64_t block = 0;
  int64_t blocks = 1;
  int sub_block = 0;  // among the cores of this kind in the block
  int sub_blocks = 1;
};

}  // namespace aicsim
