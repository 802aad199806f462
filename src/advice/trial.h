// Just before a launch begins, a trial forks the process and runs the launch in the fork, either unchanged or
// with one edit, such as removing a barrier. The fork serves as a snapshot: it has the device's memory, L2's
// contents and the checkers' state, and nothing it does is seen outside.
#pragma once

#include <memory>

#include "advice/edit.h"
#include "runtime/device.h"

namespace aicsim {

// What the launch does with no edit.
struct Baseline {
  LaunchSummary summary;
  std::vector<Finding> findings;  // The findings of this launch and of all before it.
  uint64_t results = 0;           // A hash of the GM that the launch wrote.
  double seconds = 0;             // The wall-clock time of the trial.
  std::vector<Candidate> candidates;
  std::set<SourceLine> editable_lines;
  LaunchAdvice on_overlap;  // What replaying the launch showed, which needs no trial.
};

struct TrialOutcome {
  std::optional<Cycles> cycles;    // Empty if the edit broke the kernel, slowed it much or crashed it.
  std::optional<Finding> finding;  // The first finding that the baseline does not have.
};

class Trials {
 public:
  Trials(Device& device, std::span<const std::unique_ptr<Observer>> checkers, const KernelLaunch& launch)
      : device_(device), checkers_(checkers), launch_(launch) {}

  // Runs the launch with no edit. Returns nothing if the launch fails, or if the run has had an error before.
  [[nodiscard]] std::optional<Baseline> survey() const;
  [[nodiscard]] TrialOutcome run(const Edit& edit, const Baseline& baseline) const;

 private:
  void attach_checkers() const;

  Device& device_;
  std::span<const std::unique_ptr<Observer>> checkers_;
  const KernelLaunch& launch_;
};

}  // namespace aicsim
