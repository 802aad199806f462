// Finds launches that could deadlock with those of another stream. Kernels of different streams may each get
// only some of the cores that they ask for. If each then waits at a barrier for its other cores, the card
// hangs. A kernel in batch mode, __schedmode__(1), is safe, as it starts on all of its cores or on none.
#pragma once

#include <set>

#include "analysis/check_context.h"
#include "machine/host_events.h"

namespace aicsim {

class BatchModeChecker final : public Observer {
 public:
  explicit BatchModeChecker(CheckContext& context) : context_(context) {}

  Interests interests() const override { return interests_of(this); }

  void on_host_action(const HostAction& action) override {
    if (action.kind != HostAction::Kind::Launch) return;  // This skips BatchModeLaunch too.
    std::erase_if(unfinished_, [&](const auto& each) {
      return each.second.task.number <= action.awaited_by_host->of(each.second.task.stream);
    });
    current_ = {action.task.value(), *action.awaited_by_stream, std::string(action.actor), action.site()};
  }

  void on_block_begin(const BlockEvent& block) override {
    if (current_) current_->cores.insert(block.core);
  }

  // The cores of one AI Core start together, so a flag among them is no danger.
  void on_signals_met(const SignalsMet& signals) override {
    if (!current_ || current_->barrier) return;
    const auto ai_core_of = [&](const InstrRef& set) { return context_.topology.ai_core_of(set.core); };
    const auto [first, last] = std::ranges::minmax_element(signals.sets, {}, ai_core_of);
    if (ai_core_of(*first) != ai_core_of(*last)) current_->barrier = *first;
  }

  void on_launch_end(const LaunchEnd& /*launch*/) override {
    std::optional<Launch> launch = std::exchange(current_, std::nullopt);
    if (!launch || !launch->barrier) return;
    std::vector<const Launch*> together{&*launch};
    for (const auto& each : unfinished_) {
      const Launch& other = each.second;
      const auto is_ordered = [&](const Launch* one) {
        return other.task.number <= one->follows.of(other.task.stream) ||
               one->task.number <= other.follows.of(one->task.stream);
      };
      if (std::ranges::none_of(together, is_ordered)) together.push_back(&other);
    }
    if (!fit_together(together)) report(together);
    const std::pair key(launch->task.stream, launch->cores.size());
    unfinished_[key] = *std::move(launch);
  }

 private:
  struct Launch {
    TaskId task;
    StreamClock follows;  // The launch starts only after these tasks.
    std::string kernel;
    SiteId site = SiteId::Unknown;
    std::set<CoreId> cores;
    std::optional<InstrRef> barrier;  // This is the launch's first signal between different AI Cores.
  };

  [[nodiscard]] bool fit_together(const std::vector<const Launch*>& launches) const {
    const Topology& topology = context_.topology;
    std::map<CoreKind, int> spare;
    for (size_t core = 0; core < topology.size(); ++core)
      ++spare[topology.kind_of(static_cast<CoreId>(core))];
    for (const Launch* launch : launches) {
      for (const CoreId core : launch->cores) {
        if (--spare[topology.kind_of(core)] < 0) return false;
      }
    }
    return true;
  }

  void report(const std::vector<const Launch*>& launches) {
    Finding finding{
        .severity = Severity::Warning,
        .kind = FindingKind::Deadlock,
        .message = fmt::format(
            "kernels on {} streams wait here for all of their cores, and together need more than the "
            "chip has; if they start at the same time, each may get some cores and hang",
            launches.size()),
        .fix = "declare each kernel __schedmode__(1), or order the streams with an event",
        .sites = {context_.place_of(launches.front()->barrier.value())}};
    for (const Launch* launch : launches) {
      finding.sites.push_back(
          place_at(context_.sites, launch->site,
                   fmt::format("{} is launched here, on {} cores", launch->kernel, launch->cores.size())));
    }
    context_.findings.add(std::move(finding));
  }

  CheckContext& context_;
  std::optional<Launch> current_;  // This is the running launch, unless that is in batch mode.
  // These launches have a barrier, and the host has not waited for them. Only the newest is kept for each
  // stream and number of cores.
  std::map<std::pair<StreamId, size_t>, Launch, std::greater<>> unfinished_;
};

}  // namespace aicsim
