// How a chip's cores are numbered and named. On A2, each AI Core has one cube core and two vector cores, so
// core 0 is the cube core of AI Core 0, cores 1 and 2 are its vector cores, and core 3 is the next cube core.
// On a chip with coupled cores, such as the 310P, an AI Core is a single core with both the cube and the
// vector unit.
#pragma once

#include <string>

#include "isa/core_role.h"
#include "product/product.h"

namespace aicsim {

enum class CoreId : uint16_t {};

constexpr size_t index_of(CoreId core) { return static_cast<size_t>(core); }

class Topology {
 public:
  explicit Topology(const CoreCounts& counts) : counts_(counts) {}

  [[nodiscard]] size_t size() const { return counts_.ai_cores * group_size(); }

  // Where cores are coupled, this returns the AI Core's only core.
  [[nodiscard]] CoreId cube_core(size_t ai_core) const { return static_cast<CoreId>(ai_core * group_size()); }
  [[nodiscard]] CoreId vector_core(size_t ai_core, size_t which) const {
    return static_cast<CoreId>(ai_core * group_size() + 1 + which);
  }
  [[nodiscard]] size_t ai_core_of(CoreId core) const { return index_of(core) / group_size(); }

  [[nodiscard]] CoreKind kind_of(CoreId core) const;
  [[nodiscard]] bool has(CoreId core, Pipe pipe) const;
  [[nodiscard]] bool has(CoreId core, Space space) const;

  // Returns the core whose memory `core` touches through an on-chip space. That is `core` itself, unless the
  // space is a window on another core of its AI Core, such as Space::CubeL1.
  [[nodiscard]] CoreId owner_of(CoreId core, Space space) const {
    if (at_home(space) == space) return core;
    if (space == Space::CubeL1) return cube_core(ai_core_of(core));
    return vector_core(ai_core_of(core), space == partner_ub(0) ? 0 : 1);
  }

  // Returns the name that the vendor's profiler uses: "core3.cubecore0", "core3.veccore1", or "core3" for a
  // coupled core.
  [[nodiscard]] std::string name_of(CoreId core) const;

 private:
  [[nodiscard]] size_t group_size() const { return 1 + counts_.vectors_per_ai_core; }

  CoreCounts counts_;
};

}  // namespace aicsim
