// Watches a launch for edits that might speed it up.
#pragma once

#include <map>

#include "ascendc/call_editor.h"
#include "machine/relief.h"
#include "simulation/advice/edit.h"

namespace aicsim {

class Survey final : public Observer {
 public:
  Survey(const Product& product, const SiteTable& sites);

  void on_call(api::EditableCall call, SiteId site) { ++calls_[{call, site}]; }
  void on_scheduled(const Scheduled& scheduled) override;
  void on_signals_met(const SignalsMet& signals) override;

  // The largest stake first.
  [[nodiscard]] std::vector<Candidate> candidates(const LaunchSummary& launch) const;
  // All lines with a call that an edit could change.
  [[nodiscard]] std::set<SourceLine> editable_lines() const;

 private:
  using CallCounts = std::map<SourceLine, int64_t>;

  struct PenaltyPaid {
    Cycles cycles;
    int64_t bursts = 0;
  };

  void note_penalty(Change change, Relief& relief, const Scheduled& scheduled, int64_t bursts);

  [[nodiscard]] CallCounts lines_calling(api::EditableCall call) const;
  [[nodiscard]] std::vector<std::set<SourceLine>> flag_groups() const;
  [[nodiscard]] Candidate removal(Change change, std::set<SourceLine> lines,
                                  const LaunchSummary& launch) const;
  void add_barriers(const LaunchSummary& launch, std::vector<Candidate>& out) const;
  void add_queues(const LaunchSummary& launch, std::vector<Candidate>& out) const;
  void add_penalties(const LaunchSummary& launch, std::vector<Candidate>& out) const;

  const Product& product_;
  const SiteTable& sites_;
  Relief without_conflicts_;
  Relief aligned_;
  Relief merged_;
  std::map<std::pair<api::EditableCall, SiteId>, int64_t> calls_;
  std::set<std::pair<SiteId, SiteId>> signals_;  // a set and its wait, or two sets that met
  std::set<Pipe> working_pipes_;
  std::map<std::pair<Change, SiteId>, PenaltyPaid> penalties_;
};

}  // namespace aicsim
