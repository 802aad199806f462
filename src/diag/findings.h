#pragma once

#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "diag/finding.h"

namespace aicsim {

// A run's findings (errors, warnings and notes) in the order met. Repeats of one kind at the same source
// lines are counted, not listed. A repeat that reaches those lines from a new calling line may be a separate
// mistake, so the finding gets a note that names the calling line.
class Findings {
 public:
  // Calls `listener` when a finding is first added or gains a note, so that it can be saved before any crash.
  void on_new(std::function<void(const Finding&)> listener) { listener_ = std::move(listener); }

  // Findings added from now on belong to this launch, or to the host program if `launch` is empty.
  void set_launch(std::optional<int> launch) { launch_ = launch; }

  void add(Finding finding);
  // Applies a change to every finding, past and future, in place of any earlier such change.
  void revise(std::function<void(Finding&)> change);
  [[nodiscard]] const std::vector<Finding>& all() const { return findings_; }

 private:
  // Repeats have equal keys. The string is the message, where the source lines do not tell findings apart.
  using Key = std::tuple<Severity, FindingKind, std::vector<SourceLine>, std::string>;

  struct Entry {
    size_t index = 0;
    std::string message;           // the message as it was before revise()
    std::set<SourceLine> callers;  // the calling lines of every repeat so far
    size_t other_calls = 0;
  };

  void note_other_call(Entry& entry, const Finding& repeat);

  std::vector<Finding> findings_;
  std::map<Key, Entry> entries_;
  std::optional<int> launch_;
  std::function<void(const Finding&)> listener_;
  std::function<void(Finding&)> revision_;
};

}  // namespace aicsim
