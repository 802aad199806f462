#include "advice/movables.h"

#include <algorithm>

namespace aicsim {
namespace {

class MovableFinder {
 public:
  MovableFinder(const RecordedLaunch& recording, const SiteTable& sites, const LibraryCalls& library)
      : steps_(recording.steps),
        sites_(sites),
        library_(library),
        facts_(steps_.size()),
        programs_(recording.cores) {
    std::vector<PerPipe<Cycles>> free_at(recording.cores);
    for (StepId id = 0; id < steps_.size(); ++id) {
      const Step& step = steps_[id];
      programs_[index_of(step.core)].push_back(id);
      Cycles& pipe_free = free_at[index_of(step.core)][step.pipe];
      const Cycles issued = step.is_instruction() ? steps_[id - 1].end() : Cycles{};
      facts_[id].stalled = std::max(Cycles{}, step.start - std::max(pipe_free, issued));
      pipe_free = step.pipe == Pipe::Scalar ? step.end() : step.start + step.occupancy;
    }
    for (const auto& [from, to, kind, delay] : recording.dependences) {
      if (kind == DependenceKind::Sync) facts_[from].receiver = steps_[to].core;
      StepId& last = facts_[to].last.at(static_cast<size_t>(kind));
      if (last == kNoStep || steps_[from].end() > steps_[last].end()) last = from;
    }
  }

  std::vector<Movable> find() {
    for (const Program program : programs_) {
      find_loads(program);
      find_stages(program);
    }
    std::ranges::stable_sort(movables_, std::greater{}, &Movable::lateness);
    return std::move(movables_);
  }

 private:
  using Program = std::span<const StepId>;  // steps of one core, in program order

  struct Facts {
    Cycles stalled;
    std::optional<CoreId> receiver;                         // of a flag or a message
    std::array<StepId, 3> last{kNoStep, kNoStep, kNoStep};  // of each kind of dependence, the last to end

    [[nodiscard]] StepId last_of(DependenceKind kind) const { return last.at(static_cast<size_t>(kind)); }
  };

  // A stint may go as early as where the one before it stood, which is one iteration ahead.
  struct Previous {
    StepId before = kNoStep;  // the scalar unit's step before that stint
    StepId last = kNoStep;    // its last step
  };

  // The compiler may make several sites of one call, as by unrolling a loop. Their lines are the same.
  size_t movable_at(MovableKind kind, SiteId site) {
    const auto [known, is_new_site] = by_site_.try_emplace({kind, site});
    if (!is_new_site) return known->second;
    const auto is_same_call = [&](const Movable& each) {
      return each.kind == kind && sites_.line(each.site) == sites_.line(site) &&
             std::ranges::equal(sites_.callers(each.site), sites_.callers(site));
    };
    known->second = static_cast<size_t>(std::ranges::find_if(movables_, is_same_call) - movables_.begin());
    if (known->second == movables_.size()) movables_.push_back({.kind = kind, .site = site});
    return known->second;
  }

  // Returns the load at `place` with the flags that AllocTensor and EnQue put around it on MTE2.
  [[nodiscard]] Program with_its_flags(Program program, size_t place) const {
    const auto is_flag = [&](size_t at, StepKind kind) {
      return at < program.size() && steps_[program[at]].kind == kind &&
             steps_[program[at]].pipe == Pipe::Mte2;
    };
    size_t first = place;
    size_t last = place;
    while (is_flag(first - 2, StepKind::FlagWait)) first -= 2;
    while (is_flag(last + 2, StepKind::FlagSet)) last += 2;
    return program.subspan(first - 1, last - first + 2);
  }

  // The loads that a call makes with no other pipe's work between them, as of a tile's rows, are one stint.
  void find_loads(Program program) {
    std::map<size_t, Previous> previous;
    std::set<size_t> open;
    StepId block = kNoStep;
    for (size_t place = 0; place < program.size(); ++place) {
      const StepId id = program[place];
      const Step& step = steps_[id];
      if (step.kind == StepKind::BlockBegin) {
        block = id;
        previous.clear();
      }
      const bool is_other_work =
          step.is_work() ? step.pipe != Pipe::Mte2 : step.kind == StepKind::ScalarAccess;
      if (id == block || is_other_work) open.clear();
      if (step.kind != StepKind::Load || library_.contain(step.site) ||
          sites_.poll_role(step.site) != PollRole::None) {
        continue;
      }
      const Program moving = with_its_flags(program, place);
      const size_t index = movable_at(MovableKind::Load, step.site);
      Movable& load = movables_[index];
      Previous& before = previous.try_emplace(index, Previous{block, block}).first->second;
      if (follows_own_result(id, before.last)) {
        before = {scalar_step_before(moving.front()), id};
        continue;
      }
      if (open.insert(index).second) {
        load.strand.push_back({.after = before.before});
        weigh(load, before.last, id, id);
        if (before.last != block) load.frees_buffer = facts_[id].last_of(DependenceKind::Reuse);
        before.before = scalar_step_before(moving.front());
      }
      load.strand.back().steps.insert(load.strand.back().steps.end(), moving.begin(), moving.end());
      before.last = id;
    }
  }

  // Whether the load needs what its core has worked out since the step `last`, such as its own address.
  [[nodiscard]] bool follows_own_result(StepId load, StepId last) const {
    const StepId input = facts_[load].last_of(DependenceKind::Data);
    return input != kNoStep && input > last && steps_[input].core == steps_[load].core;
  }

  [[nodiscard]] StepId scalar_step_before(StepId id) const {
    const StepId before = *std::prev(std::ranges::lower_bound(programs_[index_of(steps_[id].core)], id));
    return steps_[before].pipe == Pipe::Scalar ? before : before - 1;
  }

  void find_stages(Program program) {
    std::map<std::pair<size_t, CoreId>, Previous>
        previous;  // A cube core serves each vector core separately.
    StepId block = kNoStep;
    size_t begin = 0;
    std::map<std::pair<std::optional<CoreId>, SiteId>, StepId>
        received;  // the latest from each core and call
    for (size_t place = 0; place < program.size(); ++place) {
      const StepId id = program[place];
      const Step& step = steps_[id];
      if (step.kind == StepKind::BlockBegin) {
        block = id;
        previous.clear();
      }
      if (step.kind == StepKind::SignalWait) {
        begin = place - 1;
        if (const StepId sent = facts_[id].last_of(DependenceKind::Sync); sent != kNoStep)
          received[{steps_[sent].core, steps_[sent].site}] = sent;
      }
      if (step.kind == StepKind::Signal || step.kind == StepKind::Message) {
        const Program stage = program.subspan(begin, place + 1 - begin);
        // A cube core's steps carry the site of the request that they serve.
        const auto request = received.find({facts_[id].receiver, step.site});
        const bool is_reply =
            step.kind == StepKind::Message && request != received.end() && is_cube_work(stage);
        const size_t index = movable_at(is_reply ? MovableKind::Request : MovableKind::Stage, step.site);
        const CoreId asker = is_reply ? steps_[request->second].core : step.core;
        Previous& before = previous.try_emplace({index, asker}, Previous{block, block}).first->second;
        add_stage(movables_[index], before, stage, is_reply ? request->second : kNoStep);
      }
      if (step.kind == StepKind::BlockBegin ||
          (step.kind >= StepKind::Signal && step.kind <= StepKind::Meeting))
        begin = place + 1;
    }
  }

  [[nodiscard]] bool is_cube_work(Program stage) const {
    return std::ranges::any_of(
        stage, [&](StepId id) { return steps_[id].pipe == Pipe::Cube || steps_[id].pipe == Pipe::Fixpipe; });
  }

  // `request` is the message that the stage answers, if any. What holds it back is then on the asking core.
  void add_stage(Movable& movable, Previous& before, Program stage, StepId request) {
    const auto work = std::ranges::find_if(stage, [&](StepId id) { return steps_[id].is_work(); });
    if (work == stage.end()) return;
    // One request may have several replies. Its later stints simply follow the first.
    const bool continues = request != kNoStep && request == before.last;
    movable.strand.push_back(
        {{stage.begin(), stage.end()}, continues ? movable.strand.back().after : before.before});
    if (!continues) weigh(movable, before.last, request != kNoStep ? request : *work, *work);
    before = request != kNoStep ? Previous{request, request}
                                : Previous{scalar_step_before(stage.front()), stage.back()};
  }

  // Notes what came between a movable's last stint and `held`, the step that starts its next.
  void weigh(Movable& movable, StepId last, StepId held, StepId first_work) {
    movable.is_in_loop = movable.is_in_loop || steps_[last].kind != StepKind::BlockBegin;
    const StepId input = facts_[first_work].last_of(DependenceKind::Data);
    const Cycles ready = std::max(steps_[last].end(), input != kNoStep ? steps_[input].end() : Cycles{});
    movable.lateness += std::max(Cycles{}, steps_[first_work].start - ready);

    const Program program = programs_[index_of(steps_[held].core)];
    std::map<std::pair<Obstacle, SiteId>, Cycles> obstacles;
    for (auto each = std::ranges::upper_bound(program, last); each != program.end() && *each < held; ++each) {
      const Step& step = steps_[*each];
      if (step.pipe != Pipe::Scalar && step.pipe != steps_[held].pipe) continue;
      if (step.site == steps_[held].site || step.site == SiteId::Unknown) continue;
      if (!step.is_instruction()) obstacles[{Obstacle::ScalarCode, step.site}] += step.occupancy;
      if (const Cycles stalled = facts_[*each].stalled; stalled.count > 0)
        obstacles[{obstacle_at(step.kind), step.site}] += stalled;
    }
    for (const auto& [key, cycles] : obstacles)
      movable.obstacles[{key.first, sites_.line(key.second)}] += cycles;
  }

  static Obstacle obstacle_at(StepKind stalled) {
    switch (stalled) {
      case StepKind::Issue: return Obstacle::FullQueue;
      case StepKind::FlagWait: return Obstacle::Flag;
      case StepKind::PipeBarrier:
      case StepKind::FullBarrier: return Obstacle::Barrier;
      case StepKind::SignalWait: return Obstacle::OtherCore;
      default: return Obstacle::Result;
    }
  }

  const std::vector<Step>& steps_;
  const SiteTable& sites_;
  const LibraryCalls& library_;
  std::vector<Facts> facts_;
  std::vector<std::vector<StepId>> programs_;
  std::vector<Movable> movables_;
  std::map<std::pair<MovableKind, SiteId>, size_t> by_site_;
};

}  // namespace

std::vector<Movable> movables_in(const RecordedLaunch& recording, const SiteTable& sites,
                                 const LibraryCalls& library) {
  std::vector<Movable> movables = MovableFinder(recording, sites, library).find();
  std::erase_if(movables,
                [&](const Movable& each) { return each.strand.empty() || sites.line(each.site).line == 0; });
  return movables;
}

}  // namespace aicsim
