#include "advice/survey.h"

#include <algorithm>

#include "machine/timing/timing.h"

namespace aicsim {

using api::EditableCall;

Survey::Survey(CheckContext& context, const LibraryCalls& library)
    : product_(context.product),
      sites_(context.sites),
      library_(library),
      gaps_(context),
      without_conflicts_(Penalty::BankConflicts, product_),
      aligned_(Penalty::Misalignment, product_),
      merged_(Penalty::SmallBursts, product_) {}

void Survey::on_scheduled(const Scheduled& scheduled) {
  if (scheduled.accesses.empty()) {
    if (scheduled.signal) signals_.emplace(scheduled.signal->set.site, scheduled.ref.site);
    return;
  }
  if (scheduled.ref.pipe == Pipe::Scalar) return;
  working_pipes_.insert(scheduled.ref.pipe);
  if (scheduled.ref.pipe == Pipe::Vector) {
    return gaps_.note(scheduled, note_penalty(Change::WaiveBankConflicts, without_conflicts_, scheduled, 0));
  }
  const auto in_gm =
      std::ranges::find(scheduled.accesses, Space::Gm, [](const Access& each) { return each.start.space; });
  if (in_gm == scheduled.accesses.end()) return;
  constexpr int64_t kLine = kL2LineBytes;
  if (in_gm->length.count < kLine) {
    note_penalty(Change::WaiveSmallBursts, merged_, scheduled, in_gm->count);
  } else if (in_gm->start.offset % kLine != 0 || (in_gm->count > 1 && in_gm->stride.count % kLine != 0)) {
    note_penalty(Change::WaiveMisalignment, aligned_, scheduled, in_gm->count);
  }
}

// Adds up the cycles that the instruction lost to one penalty: bank conflicts, misalignment or small bursts.
// Returns whether it lost any.
bool Survey::note_penalty(Change change, PenaltyWaiver& waiver, const Scheduled& scheduled, int64_t bursts) {
  const Cycles least =
      waiver.timing_at(scheduled.ref.site, scheduled.instr, scheduled.accesses, {}).occupancy;
  const Cycles extra = scheduled.busy_until - scheduled.start - least;
  if (extra.count <= 0) return false;
  PenaltyPaid& paid = penalties_[{change, scheduled.ref.site}];
  paid.cycles += extra;
  paid.bursts += bursts;
  paid.is_strided =
      paid.is_strided || std::holds_alternative<TransposeBlocks>(scheduled.instr) ||
      std::ranges::any_of(scheduled.accesses, [](const Access& each) { return each.count > 1; });
  return true;
}

void Survey::on_signals_met(const SignalsMet& signals) {
  for (const InstrRef& set : signals.sets) signals_.emplace(set.site, signals.sets.back().site);
}

std::vector<Candidate> Survey::candidates(const LaunchSummary& launch) const {
  std::vector<Candidate> all;
  add_barriers(launch, all);
  for (const std::set<SourceLine>& group : flag_groups())
    all.push_back(removal(Change::RemoveFlags, group, launch));
  for (const auto& [line, calls] : lines_calling(EditableCall::SyncAll)) {
    all.push_back(removal(Change::RemoveSyncAll, {line}, launch));
  }
  add_queues(launch, all);
  add_penalties(launch, all);
  std::erase_if(all, [](const Candidate& each) { return each.edit.lines.contains(SourceLine{}); });
  std::ranges::stable_sort(all, std::greater{}, &Candidate::cost);
  return all;
}

std::set<SourceLine> Survey::editable_lines() const {
  std::set<SourceLine> lines;
  for (const auto& [call, count] : calls_) lines.insert(sites_.line(call.second));
  return lines;
}

Survey::CallCounts Survey::lines_calling(EditableCall call) const {
  CallCounts counts;
  for (const auto& [key, count] : calls_) {
    if (key.first == call) counts[sites_.line(key.second)] += count;
  }
  return counts;
}

// Returns the groups of lines whose flags can only be removed together: a set with all its waits, and those
// waits with all their sets. A group is left out if it includes a flag that a library call, such as DeQue,
// makes for itself.
std::vector<std::set<SourceLine>> Survey::flag_groups() const {
  std::vector<std::set<SourceLine>> groups;
  for (const auto& [one, other] : signals_) {
    std::set<SourceLine> joined{sites_.line(one), sites_.line(other)};
    std::erase_if(groups, [&](const std::set<SourceLine>& group) {
      if (!group.contains(sites_.line(one)) && !group.contains(sites_.line(other))) return false;
      joined.insert(group.begin(), group.end());
      return true;
    });
    groups.push_back(std::move(joined));
  }
  const CallCounts written = lines_calling(EditableCall::Flag);
  std::erase_if(groups, [&](const std::set<SourceLine>& group) {
    return !std::ranges::all_of(group, [&](const SourceLine& line) { return written.contains(line); });
  });
  std::ranges::sort(groups);
  return groups;
}

Candidate Survey::removal(Change change, std::set<SourceLine> lines, const LaunchSummary& launch) const {
  Cycles cost;
  for (const StallTotal& stall : launch.stalls) {
    if (lines.contains(stall.waiter.where)) cost += stall.cycles;
  }
  for (const auto& [key, count] : calls_) {
    if (lines.contains(sites_.line(key.second))) cost += product_.scalar.call * count;
  }
  return {.edit = {change, std::move(lines)}, .cost = cost};
}

void Survey::add_barriers(const LaunchSummary& launch, std::vector<Candidate>& out) const {
  const CallCounts narrow = lines_calling(EditableCall::PipeBarrier);
  for (const auto& [line, calls] : narrow) out.push_back(removal(Change::RemoveBarrier, {line}, launch));
  for (const auto& [line, calls] : lines_calling(EditableCall::FullBarrier)) {
    if (narrow.contains(line)) continue;
    Candidate& candidate = out.emplace_back(removal(Change::RemoveBarrier, {line}, launch));
    for (const Pipe pipe : working_pipes_)
      candidate.fallbacks.push_back({Change::NarrowBarrier, {line}, pipe});
  }
}

// Proposes one edit that gives every single-buffered queue a second buffer, because a queue that keeps one
// buffer holds the others back. Each queue alone is a fallback, to be tried if that edit breaks the kernel.
void Survey::add_queues(const LaunchSummary& launch, std::vector<Candidate>& out) const {
  Candidate candidate{.edit = {Change::AddBuffer}};
  for (const auto& [line, calls] : lines_calling(EditableCall::SingleBufferQueue)) {
    candidate.edit.lines.insert(line);
    candidate.fallbacks.push_back({Change::AddBuffer, {line}});
  }
  if (candidate.fallbacks.empty()) return;
  if (candidate.fallbacks.size() == 1) candidate.fallbacks.clear();
  for (const StallTotal& stall : launch.stalls) {
    if (stall.cause == StallCause::WaitFlag) candidate.cost += stall.cycles;
  }
  out.push_back(std::move(candidate));
}

void Survey::add_penalties(const LaunchSummary& launch, std::vector<Candidate>& out) const {
  std::map<Edit, PenaltyPaid> by_line;
  for (const auto& [key, paid] : penalties_) {
    const auto [change, site] = key;
    // The library lays out its own operands and cuts its own bursts. Their alignment in GM is the user's only
    // if they are the rows of a matrix.
    const bool is_users_layout = change == Change::WaiveMisalignment && paid.is_strided;
    if (library_.contain(site) && !is_users_layout) continue;
    PenaltyPaid& total = by_line[{change, {sites_.line(site)}}];
    total.is_strided = total.is_strided || paid.is_strided;
    total.cycles += paid.cycles;
    total.bursts += paid.bursts;
  }
  for (const auto& [edit, paid] : by_line) {
    // Small bursts cannot be merged if each core makes only one.
    if (edit.change == Change::WaiveSmallBursts && paid.bursts <= std::ssize(launch.cores)) continue;
    if (edit.change == Change::WaiveBankConflicts) {
      const Cycles eased = add_gap(*edit.lines.begin(), paid.cycles, out);
      // If operands are contiguous, no stride can mend the conflicts that a gap leaves.
      if (!paid.is_strided || eased * 2 >= paid.cycles) continue;
    }
    out.push_back({.edit = edit, .cost = paid.cycles});
  }
}

// Proposes the gap in UB that best eases a line's bank conflicts, and returns what the vector pipe gains by
// it. Lines that choose the same gap share one edit.
Cycles Survey::add_gap(const SourceLine& line, Cycles conflicts, std::vector<Candidate>& out) const {
  const std::optional<GapFinder::Found> found = gaps_.best_for(line);
  // A line whose conflicts are small beside the gain is not what the gap is for.
  if (!found || conflicts * 10 < found->gain) return {};
  const auto same = std::ranges::find(out, found->gap, [](const Candidate& each) { return each.edit.gap; });
  if (same != out.end()) {
    same->edit.lines.insert(line);
  } else {
    out.push_back(
        {.edit = {.change = Change::LeaveGap, .lines = {line}, .gap = found->gap}, .cost = found->gain});
  }
  return found->gain;
}

}  // namespace aicsim
