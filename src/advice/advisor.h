// Implements --advise. Before each launch, the Advisor runs that launch again and again in forks of the
// process: once as written, and then with each of the most promising edits alone. It advises the edits that
// save cycles and leave the results and the findings as they were. Issuing a load or a request earlier cannot
// be tried in that way, so it is judged by replaying a recording of the first run.
#pragma once

#include <map>

#include "advice/trial.h"

namespace aicsim {

class Advisor final : LaunchHook {
 public:
  // The checkers, such as the race checker, tell whether an edit to the source breaks the kernel. Without
  // them, the Advisor tries only the other kind of edit, which waives the cost of bank conflicts, misaligned
  // copies or small bursts.
  Advisor(Device& device, std::span<const std::unique_ptr<Observer>> checkers);

  // Returns the advice for each launch so far, or nothing for a launch with an error in it or before it. An
  // edit to the source affects the whole run, so it is advised only if it broke none of the launches that
  // reach its lines.
  [[nodiscard]] std::vector<std::optional<LaunchAdvice>> advice() const;

 private:
  // What the forked runs of one launch showed.
  struct Study {
    std::set<SourceLine> editable_lines;
    std::map<Edit, std::optional<Cycles>>
        savings;                     // Each edit's saving, or nothing if the edit broke the launch.
    std::map<Edit, Cycles> advised;  // The edits that are worth making for this launch's sake.
    LaunchAdvice other_advice;       // Advice, such as to balance the cores, that no other launch need test.
  };

  void before_launch(const KernelLaunch& launch) override { launches_.push_back(study(launch)); }
  [[nodiscard]] std::optional<Study> study(const KernelLaunch& launch) const;
  [[nodiscard]] std::set<Edit> source_edits_so_far() const;
  [[nodiscard]] bool suits_every_launch(const Edit& edit) const;

  Device& device_;
  std::span<const std::unique_ptr<Observer>> checkers_;
  std::vector<std::optional<Study>> launches_;
};

}  // namespace aicsim
