// Watches the unedited run of a launch, and lists the edits that might speed the launch up: barriers and
// flags to remove, queues to give a second buffer, and lines that pay for bank conflicts or for awkward
// bursts.
#pragma once

#include <map>

#include "advice/edit.h"
#include "advice/library_calls.h"
#include "advice/ub_gaps.h"
#include "ascendc/core/call_editor.h"
#include "machine/observer.h"
#include "machine/timing/penalty_waiver.h"

namespace aicsim {

class Survey final : public Observer {
 public:
  Survey(CheckContext& context, const LibraryCalls& library);

  void on_call(api::EditableCall call, SiteId site) { ++calls_[{call, site}]; }
  Interests interests() const override { return interests_of(this); }
  void on_scheduled(const Scheduled& scheduled) override;
  void on_signals_met(const SignalsMet& signals) override;
  void on_launch_end(const LaunchEnd& launch) override { gm_load_ = launch.gm; }

  // Returns the edits worth trying. Those whose lines seem to cost the most cycles come first.
  [[nodiscard]] std::vector<Candidate> candidates(const LaunchSummary& launch) const;
  // Returns every line with a call that an edit could change.
  [[nodiscard]] std::set<SourceLine> editable_lines() const;
  [[nodiscard]] const GmLoad& gm_load() const { return gm_load_; }

 private:
  using CallCounts = std::map<SourceLine, int64_t>;

  struct PenaltyPaid {
    Cycles cycles;
    int64_t bursts = 0;
    bool is_strided = false;
  };

  bool note_penalty(Change change, PenaltyWaiver& waiver, const Scheduled& scheduled, int64_t bursts);

  [[nodiscard]] CallCounts lines_calling(api::EditableCall call) const;
  [[nodiscard]] std::vector<std::set<SourceLine>> flag_groups() const;
  [[nodiscard]] Candidate removal(Change change, std::set<SourceLine> lines,
                                  const LaunchSummary& launch) const;
  void add_barriers(const LaunchSummary& launch, std::vector<Candidate>& out) const;
  void add_queues(const LaunchSummary& launch, std::vector<Candidate>& out) const;
  void add_penalties(const LaunchSummary& launch, std::vector<Candidate>& out) const;
  Cycles add_gap(const SourceLine& line, Cycles conflicts, std::vector<Candidate>& out) const;

  const Product& product_;
  const SiteTable& sites_;
  const LibraryCalls& library_;
  GapFinder gaps_;
  GmLoad gm_load_;
  PenaltyWaiver without_conflicts_;
  PenaltyWaiver aligned_;
  PenaltyWaiver merged_;
  std::map<std::pair<api::EditableCall, SiteId>, int64_t> calls_;
  std::set<std::pair<SiteId, SiteId>>
      signals_;  // A flag's set and its wait, or two sets that one wait needs.
  std::set<Pipe> working_pipes_;
  std::map<std::pair<Change, SiteId>, PenaltyPaid> penalties_;
};

}  // namespace aicsim
