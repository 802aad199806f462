// How a chip's cores are numbered and named: AI Core by AI Core, each cube core before its vector cores.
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

  // The cube core of an AI Core, which is all of it where cores are coupled.
  [[nodiscard]] CoreId cube_core(size_t ai_core) const { return static_cast<CoreId>(ai_core * group_size()); }
  [[nodiscard]] CoreId vector_core(size_t ai_core, size_t which) const {
    return static_cast<CoreId>(ai_core * group_size() + 1 + which);
  }
  [[nodiscard]] size_t ai_core_of(CoreId core) const { return index_of(core) / group_size(); }

  [[nodiscard]] CoreKind kind_of(CoreId core) const;
  [[nodiscard]] bool has(CoreId core, Pipe pipe) const;
  [[nodiscard]] bool has(CoreId core, Space space) const;

  // The core whose memory `core` touches through an on-chip space: itself, or a partner.
  [[nodiscard]] CoreId owner_of(CoreId core, Space space) const {
    if (at_home(space) == space) return core;
    if (space == Space::CubeL1) return cube_core(ai_core_of(core));
    return vector_core(ai_core_of(core), space == partner_ub(0) ? 0 : 1);
  }

  // "core3.cubecore0" or "core3.veccore1", as the vendor's profiler has it; "core3" for a coupled core.
  [[nodiscard]] std::string name_of(CoreId core) const;

 private:
  [[nodiscard]] size_t group_size() const { return 1 + counts_.vectors_per_ai_core; }

  CoreCounts counts_;
};

}  // namespace aicsim
