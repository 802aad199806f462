#include "ascendc/cube/unit_flags.h"

#include <algorithm>
#include <vector>

#include "ascendc/core/core_context.h"

namespace aicsim::api {
namespace {

struct FullBlocks {
  std::vector<bool> is_full;
};

}  // namespace

void issue_noting_unit_flags(const Instr& instr) {
  core().port.issue(instr);
  if (traits_of(instr).unit_flag != UnitFlag::Flip) return;
  std::vector<bool>& is_full = core().state<FullBlocks>().is_full;
  for_each_unit_block(accesses_of(instr), [&](size_t block) {
    is_full.resize(std::max(is_full.size(), block + 1));
    is_full[block] = pipe_of(instr) == Pipe::Cube;
  });
}

void clear_unit_flags() {
  std::vector<bool>& is_full = core().state<FullBlocks>().is_full;
  for (auto end = is_full.begin(); end != is_full.end();) {
    const auto first = std::find(end, is_full.end(), true);
    end = std::find(first, is_full.end(), false);
    if (first == end) break;
    core().port.issue(ClearUnitFlags{{.space = Space::L0c, .offset = (first - is_full.begin()) * kUnitBytes},
                                     {(end - first) * kUnitBytes}});
  }
  is_full.clear();
}

}  // namespace aicsim::api
