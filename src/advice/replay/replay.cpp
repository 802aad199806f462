#include "advice/replay/replay.h"

#include <algorithm>
#include <queue>

namespace aicsim {
namespace {

constexpr uint8_t kStays = 0;  // the strand of the steps that do not move

class Replayer {
 public:
  Replayer(const RecordedLaunch& recording, std::span<const Strand* const> moved, Buffers buffers)
      : recording_(recording), steps_(recording.steps), strands_(moved.size() + 1), nodes_(steps_.size()) {
    edges_.reserve(2 * steps_.size() + recording.dependences.size());
    for (size_t index = 0; index < moved.size(); ++index) {
      for (const Stint& stint : *moved[index]) {
        for (const StepId step : stint.steps) {
          nodes_[step].strand = static_cast<uint8_t>(index + 1);
          nodes_[step].stint_start = stint.steps.front();
        }
        link(stint.after, stint.steps.front(), Anchor::End);
      }
    }
    link_program_order();
    for (const Dependence& each : recording.dependences) {
      if (!holds(each, buffers)) continue;
      link(each.from, each.to, Anchor::End, each.delay);
      if (nodes_[each.to].stint_start != kNoStep) hold_stint(each);
    }
  }

  std::optional<Cycles> run() {
    using Ready = std::pair<Cycles, StepId>;
    std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
    for (StepId id = 0; id < nodes_.size(); ++id) {
      if (nodes_[id].unmet == 0) ready.emplace(Cycles{}, id);
    }
    std::vector<PerPipe<Cycles>> free_at(recording_.cores);
    Cycles last;
    while (!ready.empty()) {
      const auto [time, id] = ready.top();
      ready.pop();
      const Step& step = steps_[id];
      Cycles& pipe_free = free_at[index_of(step.core)][step.pipe];
      const Cycles start = std::max(time, pipe_free);
      pipe_free = start + step.occupancy;
      const Cycles end = std::max(pipe_free + step.latency, nodes_[id].earliest_end);
      last = std::max(last, end);
      for (uint32_t index = nodes_[id].first_edge; index != kNoEdge; index = edges_[index].next) {
        const Edge& edge = edges_[index];
        Node& next = nodes_[edge.to];
        const Cycles from = std::array{start, pipe_free, end}.at(static_cast<size_t>(edge.anchor));
        next.earliest_start = std::max({next.earliest_start, from + edge.delay, time});
        if (edge.anchor == Anchor::PipeFree) next.earliest_end = std::max(next.earliest_end, end);
        if (--next.unmet == 0) ready.emplace(next.earliest_start, edge.to);
      }
    }
    // No edge leads back in recorded time, so the graph should have no cycle.
    const bool all_ran = std::ranges::all_of(nodes_, [](const Node& node) { return node.unmet == 0; });
    return all_ran ? std::optional(last) : std::nullopt;
  }

 private:
  static constexpr uint32_t kNoEdge = UINT32_MAX;

  // The moment of a step that another waits for. PipeFree also keeps the other from ending first.
  enum class Anchor : uint8_t { Start, PipeFree, End };

  struct Edge {
    Cycles delay;
    StepId to = kNoStep;
    uint32_t next = kNoEdge;  // the next edge from the same step
    Anchor anchor = Anchor::End;
  };

  struct Node {
    Cycles earliest_start;
    Cycles earliest_end;
    uint32_t first_edge = kNoEdge;
    uint32_t unmet = 0;
    StepId stint_start = kNoStep;
    uint8_t strand = kStays;
  };

  void link(StepId from, StepId to, Anchor anchor, Cycles delay = {}) {
    edges_.push_back({delay, to, nodes_[from].first_edge, anchor});
    nodes_[from].first_edge = static_cast<uint32_t>(edges_.size() - 1);
    ++nodes_[to].unmet;
  }

  [[nodiscard]] bool holds(const Dependence& dependence, Buffers buffers) const {
    const uint8_t strand = nodes_[dependence.to].strand;
    const bool is_local = strand == nodes_[dependence.from].strand &&
                          steps_[dependence.from].core == steps_[dependence.to].core;
    switch (dependence.kind) {
      case DependenceKind::Sync: return is_local || strand == kStays;
      case DependenceKind::Reuse: return is_local || (strand != kStays && buffers == Buffers::Same);
      case DependenceKind::Data: break;
    }
    return true;
  }

  // An edit moves a stint whole. So the stint is issued after each instruction of its own core that it must
  // follow, and it opens with a wait for what it needs from other cores.
  void hold_stint(const Dependence& dependence) {
    const StepId issue = nodes_[dependence.to].stint_start;
    const Step& from = steps_[dependence.from];
    if (from.core == steps_[issue].core) {
      if (from.is_instruction() && dependence.from < issue) link(dependence.from - 1, issue, Anchor::End);
    } else if (steps_[issue].kind == StepKind::Issue && from.end() <= steps_[issue + 1].start) {
      link(dependence.from, issue + 1, Anchor::End, dependence.delay);
    }
  }

  void link_program_order() {
    using Queues = PerPipe<std::vector<StepId>>;  // the steps so far of one strand on one core
    std::vector<Queues> all(recording_.cores * strands_);
    for (StepId id = 0; id < steps_.size(); ++id) {
      const Step& step = steps_[id];
      const std::span<Queues> core(&all[index_of(step.core) * strands_], strands_);
      const uint8_t strand = nodes_[id].strand;
      std::vector<StepId>& queue = core[strand][step.pipe];
      const bool drains = step.pipe == Pipe::Scalar || step.kind == StepKind::PipeBarrier;
      for (size_t other = 0; other < strands_; ++other) {
        const std::vector<StepId>& earlier = core[other][step.pipe];
        if (earlier.empty()) continue;
        const bool came_between = strand == kStays && (queue.empty() || earlier.back() > queue.back());
        if (other == strand || came_between)
          link(earlier.back(), id, drains ? Anchor::End : Anchor::PipeFree);
      }
      if (step.kind == StepKind::FullBarrier) {
        for (const Queues& queues : strand == kStays ? core : core.subspan(strand, 1)) {
          for (const std::vector<StepId>& pipe : queues) {
            if (!pipe.empty()) link(pipe.back(), id, Anchor::End);
          }
        }
      }
      if (step.pipe != Pipe::Scalar) {
        const StepId issue = id - 1;
        link(issue, id, Anchor::End);
        // The scalar unit prepares an instruction first, and only then needs room in the queue.
        if (const size_t depth = recording_.queue_depth[step.pipe]; queue.size() >= depth)
          link(queue[queue.size() - depth], issue, Anchor::Start, Cycles{} - steps_[issue].occupancy);
      }
      queue.push_back(id);
    }
  }

  const RecordedLaunch& recording_;
  const std::vector<Step>& steps_;
  size_t strands_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
};

}  // namespace

std::optional<Cycles> replay(const RecordedLaunch& recording, std::span<const Strand* const> moved,
                             Buffers buffers) {
  return Replayer(recording, moved, buffers).run();
}

}  // namespace aicsim
