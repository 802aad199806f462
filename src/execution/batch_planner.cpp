#include "execution/batch_planner.h"

#include <algorithm>
#include <optional>

namespace aicsim {
namespace {

// A batch of instructions is cut into phases, within which no core writes bytes of GM that another touches.
// This class keeps the latest phase in which a region of GM has been used so far.
class LatestUse {
 public:
  void add(CoreId core, size_t phase) {
    if (phase >= phases_) {
      phases_ = phase + 1;
      only_core_ = core;
    } else if (phase + 1 == phases_ && only_core_ != core) {
      only_core_.reset();
    }
  }

  // Returns the first phase in which an instruction of `core` comes after all the uses added so far.
  [[nodiscard]] size_t first_phase_for(CoreId core) const {
    return only_core_ == core ? phases_ - 1 : phases_;
  }

 private:
  size_t phases_ = 0;                // The latest phase is `phases_ - 1`.
  std::optional<CoreId> only_core_;  // Set only if exactly one core used the region in the latest phase.
};

struct RegionHistory {
  LatestUse write;
  LatestUse read_or_write;
};

}  // namespace

void BatchPlanner::add(CoreId core, const Accesses& accesses) {
  for (const Access& access : accesses) {
    if (access.start.space != Space::Gm) continue;
    uses_.push_back({access.start.offset, access.end(), access.length.count,
                     access.count > 1 ? access.stride.count : 0, cores_.size(),
                     access.kind != AccessKind::Read});
  }
  cores_.push_back(core);
}

// Groups the uses whose ranges overlap, directly or through other uses. Calls `visit` with each group that
// holds a write and involves more than one core.
void BatchPlanner::for_each_conflict(std::span<GmUse> uses, auto visit) const {
  std::ranges::sort(uses, {}, &GmUse::begin);
  for (auto first = uses.begin(), last = first; first != uses.end(); first = last) {
    bool is_written = false;
    bool is_shared = false;
    for (int64_t end = first->end; last != uses.end() && last->begin < end; ++last) {
      end = std::max(end, last->end);
      is_written = is_written || last->writes;
      is_shared = is_shared || cores_[last->instruction] != cores_[first->instruction];
    }
    if (is_written && is_shared) visit(std::span(first, last));
  }
}

// Tiles that lie side by side in a matrix have overlapping ranges, yet share no byte. To tell them apart,
// this views GM as a matrix as wide as the largest stride, and replaces each range with the columns that it
// covers. Whatever the width, two uses that share a byte also share a column. Without this, a Matmul of depth
// 128 whose cores split the columns takes 1.6 times as long on two threads.
std::vector<BatchPlanner::GmUse> BatchPlanner::columns_of(std::span<const GmUse> uses) {
  const int64_t width = std::ranges::max(uses, {}, &GmUse::row_stride).row_stride;
  if (width == 0) return {uses.begin(), uses.end()};
  std::vector<GmUse> columns;
  for (GmUse use : uses) {
    const int64_t count = use.row_stride == width ? use.row_length : use.end - use.begin;
    use.begin %= width;
    use.end = use.begin + count;
    columns.push_back(use);
    if (use.end <= width) continue;
    use.begin = 0;  // The rest of the use wraps round to the first columns.
    use.end -= width;
    columns.push_back(use);
  }
  return columns;
}

// Returns, in the order of their instructions, the uses that may conflict with another core's. Two uses that
// do conflict get the same region number.
std::vector<BatchPlanner::GmUse> BatchPlanner::find_conflicts() {
  std::vector<GmUse> conflicts;
  size_t regions = 0;
  for_each_conflict(uses_, [&](std::span<const GmUse> by_range) {
    std::vector<GmUse> columns = columns_of(by_range);
    for_each_conflict(columns, [&](std::span<const GmUse> by_column) {
      for (const GmUse& use : by_column) conflicts.emplace_back(use).region = regions;
      ++regions;
    });
  });
  std::ranges::sort(conflicts, {}, &GmUse::instruction);
  return conflicts;
}

std::vector<BatchPlanner::Phase> BatchPlanner::take_plan() {
  struct TaskPosition {
    size_t phase = 0;
    std::optional<size_t> index;  // The index of the core's task in `phase`, once it has one there.
  };
  std::vector<Phase> phases;
  if (cores_.empty()) return phases;
  std::vector<TaskPosition> latest_tasks(index_of(std::ranges::max(cores_)) + 1);
  const std::vector<GmUse> conflicts = find_conflicts();
  std::vector<RegionHistory> regions(conflicts.size());

  auto next_conflict = conflicts.begin();
  for (size_t instruction = 0; instruction < cores_.size(); ++instruction) {
    const CoreId core = cores_[instruction];
    const auto first_conflict = next_conflict;
    while (next_conflict != conflicts.end() && next_conflict->instruction == instruction) ++next_conflict;
    const std::span uses(first_conflict, next_conflict);

    // A read must follow the region's earlier writes, and a write must follow its earlier reads too.
    TaskPosition& task = latest_tasks[index_of(core)];
    for (const GmUse& use : uses) {
      const RegionHistory& region = regions[use.region];
      const size_t phase = (use.writes ? region.read_or_write : region.write).first_phase_for(core);
      if (phase > task.phase) task = {phase};
    }
    for (const GmUse& use : uses) {
      regions[use.region].read_or_write.add(core, task.phase);
      if (use.writes) regions[use.region].write.add(core, task.phase);
    }

    if (task.phase == phases.size()) phases.emplace_back();
    Phase& phase = phases[task.phase];
    if (!task.index) {
      task.index = phase.size();
      phase.emplace_back();
    }
    phase[*task.index].push_back(instruction);
  }
  cores_.clear();
  uses_.clear();
  return phases;
}

}  // namespace aicsim
