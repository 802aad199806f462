#include "diag/findings.h"

#include <algorithm>

namespace aicsim {
namespace {

constexpr size_t kMostOtherCalls = 4;  // a finding names at most this many other calls that lead to it

void collect_callers(const Finding& finding, std::set<SourceLine>& callers) {
  for (const Place& place : finding.sites) callers.insert(place.callers.begin(), place.callers.end());
}

}  // namespace

void Findings::add(Finding finding) {
  std::vector<SourceLine> lines;
  for (const Place& place : finding.sites) {
    if (place.where.line > 0) lines.push_back(place.where);
  }
  // Findings of these kinds are told apart by their messages too, since one source line may store several
  // wrong tensors, or break several rules of device code.
  const bool has_several_causes =
      finding.kind == FindingKind::Mismatch || finding.kind == FindingKind::NotDeviceCode;
  std::string message = lines.empty() || has_several_causes ? finding.message : std::string();
  const auto [found, is_new] =
      entries_.try_emplace(Key{finding.severity, finding.kind, std::move(lines), std::move(message)});
  Entry& entry = found->second;
  if (!is_new) {
    findings_[entry.index].count += finding.count;
    return note_other_call(entry, finding);
  }
  entry = {findings_.size(), finding.message};
  collect_callers(finding, entry.callers);
  if (!finding.launch) finding.launch = launch_;
  if (revision_) revision_(finding);
  findings_.push_back(std::move(finding));
  if (listener_) listener_(findings_.back());
}

void Findings::note_other_call(Entry& entry, const Finding& repeat) {
  for (const Place& place : repeat.sites) {
    const auto call = std::ranges::find_if(
        place.callers, [&](const SourceLine& line) { return !entry.callers.contains(line); });
    if (call == place.callers.end()) continue;
    collect_callers(repeat, entry.callers);
    std::vector<Place>& sites = findings_[entry.index].sites;
    if (++entry.other_calls > kMostOtherCalls) {
      sites.back().note =
          fmt::format("it also happens through this call and {} more", entry.other_calls - kMostOtherCalls);
    } else {
      const std::string difference = repeat.message == entry.message ? "" : ": " + repeat.message;
      sites.push_back({.where = *call,
                       .note = "it also happens through this call" + difference,
                       .callers = {call + 1, place.callers.end()}});
    }
    if (listener_) listener_(findings_[entry.index]);
    return;
  }
}

void Findings::revise(std::function<void(Finding&)> change) {
  revision_ = std::move(change);
  for (Finding& finding : findings_) revision_(finding);
}

}  // namespace aicsim
