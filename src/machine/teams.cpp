#include "machine/teams.h"

#include <algorithm>

namespace aicsim {

std::vector<Team> form_teams(const CoreCounts& counts, KernelKind kernel, int64_t blocks) {
  const Topology topology(counts);
  const auto member = [&](CoreId core, int sub_block = 0, int sub_blocks = 1) {
    return TeamMember{core, {topology.kind_of(core), kernel, 0, blocks, sub_block, sub_blocks}};
  };
  const int vectors = std::min(counts.vectors_per_ai_core, kernel == KernelKind::MixOneVector ? 1 : 2);

  std::vector<Team> teams;
  for (int ai_core = 0; ai_core < counts.ai_cores; ++ai_core) {
    if (kernel == KernelKind::Vector && counts.separated()) {
      for (int i = 0; i < vectors; ++i) teams.push_back({member(topology.vector_core(ai_core, i))});
      continue;
    }
    Team& team = teams.emplace_back(Team{member(topology.cube_core(ai_core))});
    if (kernel == KernelKind::Cube) continue;
    for (int i = 0; i < vectors; ++i) team.push_back(member(topology.vector_core(ai_core, i), i, vectors));
  }
  teams.resize(std::min<size_t>(teams.size(), blocks));
  return teams;
}

}  // namespace aicsim
