// The cores that run one block together: one core, or in a mix kernel a cube core and its vector cores.
#pragma once

#include <vector>

#include "memory/topology.h"

namespace aicsim {

struct TeamMember {
  CoreId core{};
  CoreRole role;  // within the block that the team is running
};

using Team = std::vector<TeamMember>;  // a cube core comes first

// Returns a team for each block, or as many teams as the product has cores for.
std::vector<Team> form_teams(const CoreCounts& counts, KernelKind kernel, int64_t blocks);

}  // namespace aicsim
