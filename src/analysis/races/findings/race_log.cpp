#include "analysis/races/findings/race_log.h"

#include <utility>

namespace aicsim {
namespace {

constexpr EnumNames<AccessKind, 3> kDeed{"the read", "the write", "the atomic update"};

bool is_overwritten_by(const AccessRecord& record, const AccessRecord& write) {
  return write.access.kind == AccessKind::Write && precedes_in_program(record.by, write.by) &&
         record.access.start.space == write.access.start.space && surely_covers(write.access, record.access);
}

// A read that loses a race gets junk, which then shows up as undefined data or as a wild address. Such a
// finding would send the user to mend the wrong thing, so it becomes a note beside the race.
void demote_if_symptom(Finding& finding, const std::set<SourceLine>& racing_reads,
                       const std::optional<SourceLine>& racing_scalar_read) {
  std::optional<SourceLine> cause;
  if (finding.kind == FindingKind::Uninitialized && finding.severity != Severity::Note) {
    const auto read = std::ranges::find_if(
        finding.sites, [&](const Place& each) { return racing_reads.contains(each.where); });
    if (read != finding.sites.end()) cause = read->where;
  } else if (finding.kind == FindingKind::OutOfBounds || finding.kind == FindingKind::Misaligned) {
    // A value in a scalar variable cannot be followed, so any address may have come from the racing read.
    if (finding.severity == Severity::Error) cause = racing_scalar_read;
  }
  if (!cause) return;
  finding.severity = Severity::Note;
  finding.message += fmt::format("; this may follow from the race at {}", to_string(*cause));
  finding.fix.clear();
}

}  // namespace

RaceLog::Key RaceLog::key_of(const Race& race) {
  const bool is_directed = share_a_block(race.earlier, race.later);
  const auto rank = [](const AccessRecord& record) { return std::pair(record.access.kind, record.by.site); };
  const bool is_later_first = is_directed ? precedes_in_program(race.later.by, race.earlier.by)
                                          : rank(race.later) < rank(race.earlier);
  return {(is_later_first ? race.later : race.earlier).by.site,
          (is_later_first ? race.earlier : race.later).by.site, is_directed, race.is_harmless,
          race.may_be_poll};
}

// If the findings so far have been handed over in a report, the next report must stand on its own.
void RaceLog::begin_launch() {
  if (!context_.findings.all().empty()) return;
  reported_.clear();
  racing_reads_.clear();
  racing_scalar_read_.reset();
}

void RaceLog::add(Race race) {
  Tally& tally = tallies_[key_of(race)];
  ++tally.count;
  const CoreId core = race.later.by.core;
  if (!tally.diagnosis && tally.held_by.insert(core).second) held_[index_of(core)].push_back(std::move(race));
}

[[gnu::noinline]] void RaceLog::diagnose_held(CoreId core) {
  std::vector<Race> races = std::exchange(held_[index_of(core)], {});
  std::erase_if(races, [&](const Race& race) { return tallies_.at(key_of(race)).diagnosis != nullptr; });

  for (const Cause& cause : causes_of(races)) {
    std::shared_ptr<Diagnosis> diagnosis = error_behind(cause);
    if (!diagnosis) {
      diagnosis = std::make_shared<Diagnosis>(describe(cause));
      open_fixes_.push_back({cause.missing, fix_for(cause.missing, program_, polls_, context_), diagnosis});
      diagnosis->finding.fix = open_fixes_.back().text();
    }
    for (const auto& [race, missing] : cause.races) tallies_.at(key_of(*race)).diagnosis = diagnosis;
  }
}

void RaceLog::end_block(CoreId core) {
  diagnose_held(core);
  std::erase_if(open_fixes_, [&](const OpenFix& fix) {
    const auto& [first, second] = fix.missing;
    if (!program_.knows(first) || !program_.knows(second)) return true;
    if (first.by.core == core || second.by.core == core) fix.diagnosis->finding.fix = fix.text();
    return false;
  });
}

// Groups races by their cause. A race that may be a poll (a loop that waits for a flag in GM) is left on its
// own, because it may yet be excused.
std::vector<RaceLog::Cause> RaceLog::causes_of(const std::vector<Race>& races) const {
  std::vector<Cause> causes;
  for (const Race& race : races) {
    const MissingOrder missing = intended_order(race, program_);
    Cause cause{missing, {{&race, missing}}};
    // Merging with one known cause widens this one, which may then merge with another.
    const auto is_taken_in = [&](const Cause& known) {
      if (race.may_be_poll || known.races.front().first->may_be_poll) return false;
      const std::optional<MissingOrder> both = common_cause(known.missing, cause.missing, program_);
      if (!both) return false;
      cause.missing = *both;
      cause.races.insert(cause.races.begin(), known.races.begin(), known.races.end());
      return true;
    };
    while (std::erase_if(causes, is_taken_in) > 0) {
    }
    causes.push_back(std::move(cause));
  }
  return causes;
}

// Returns an error already found in this block whose fix ends this cause too, as in a long loop's last pass.
std::shared_ptr<RaceLog::Diagnosis> RaceLog::error_behind(const Cause& cause) const {
  const auto found = std::ranges::find_if(open_fixes_, [&](const OpenFix& fix) {
    return fix.diagnosis->finding.severity == Severity::Error &&
           implies(fix.missing, cause.missing, program_);
  });
  return found == open_fixes_.end() ? nullptr : found->diagnosis;
}

RaceLog::Diagnosis RaceLog::describe(const Cause& cause) {
  // The message names a harmful race if there is one, and of those the nearest to where the fix goes.
  const auto distance = [&](const std::pair<const Race*, MissingOrder>& each) {
    const MissingOrder& missing = each.second;
    return std::tuple(each.first->is_harmless, missing.second.by.site != cause.missing.second.by.site,
                      missing.first.by.site != cause.missing.first.by.site, missing.second.by.sequence,
                      UINT64_MAX - missing.first.by.sequence);
  };
  const auto& lead = *std::ranges::min_element(cause.races, {}, distance);
  const Race& race = *lead.first;
  const AccessRecord& first = lead.second.first;
  const AccessRecord& second = lead.second.second;

  const auto place = [&](const AccessRecord& record, std::string_view remark) {
    const std::string by = first.block == second.block ? "" : fmt::format(" by block {}", record.block);
    return context_.place_of(record.shown(), fmt::format("{}{}{}", kDeed[record.access.kind], by, remark));
  };
  Address start = race.later.access.start;
  start.offset = race.bytes.from;
  Diagnosis diagnosis{{
      .severity = race.is_harmless ? Severity::Warning : Severity::Error,
      .kind = FindingKind::Race,
      .message = fmt::format(
          "{} {} {}, and nothing orders that after {} {} them{}{}", second.actor, kDoes[second.access.kind],
          context_.describe_bytes(race.later.by.core, start, Bytes{race.bytes.to - race.bytes.from}),
          first.actor, kDoing[first.access.kind], share_a_block(first, second) ? "" : " on another core",
          race.is_harmless ? "; with this data every order gives the same bytes" : ""),
      .sites = {place(second, ""), place(first, "")},
  }};

  std::vector<Place>& sites = diagnosis.finding.sites;
  for (const auto& [other, missing] : cause.races) {
    for (const AccessRecord* record : {&missing.first, &missing.second}) {
      if (!other->is_harmless && record->access.kind == AccessKind::Read)
        diagnosis.reads.push_back(record->shown());
      const SourceLine& line = context_.sites.line(record->shown().site);
      if (std::ranges::count(sites, line, &Place::where) > 0) continue;
      if (record == &missing.first && is_overwritten_by(*record, first) &&
          program_.is_flagged_before(record->by, first.by))
        continue;
      sites.push_back(place(*record, " races for the same reason"));
    }
  }
  return diagnosis;
}

void RaceLog::end_launch(bool finished) {
  for (size_t core = 0; core < held_.size(); ++core) diagnose_held(static_cast<CoreId>(core));
  for (const bool is_harmless : {false, true}) {
    for (auto& [key, tally] : tallies_) {
      if (key.is_harmless != is_harmless) continue;
      const bool is_poll = key.may_be_poll && polls_.is_poll(key.one);
      is_poll ? note_poll(key, tally) : report(key, tally);
    }
  }
  tallies_.clear();
  open_fixes_.clear();
  if (finished) racing_scalar_read_.reset();
  if (racing_reads_.empty()) return;
  context_.findings.revise([reads = racing_reads_, scalar_read = racing_scalar_read_](Finding& finding) {
    demote_if_symptom(finding, reads, scalar_read);
  });
}

void RaceLog::note_poll(const Key& key, const Tally& tally) {
  context_.findings.add({.severity = Severity::Note,
                         .kind = FindingKind::Poll,
                         .message = "this read is taken for a poll and not a race, because its value decides "
                                    "whether the loop that repeats it goes on",
                         .sites = {place_at(context_.sites, key.one),
                                   place_at(context_.sites, key.other, "the store that it waits for")},
                         .count = tally.count});
}

// Further races of the same two lines count towards their first finding, unless they are worse.
void RaceLog::report(const Key& key, const Tally& tally) {
  const auto is_error = [](const Diagnosis& diagnosis) {
    return diagnosis.finding.severity == Severity::Error;
  };
  const std::pair lines(context_.sites.line(key.one), context_.sites.line(key.other));
  std::shared_ptr<const Diagnosis>& known = reported_.try_emplace(lines, tally.diagnosis).first->second;
  if (is_error(*tally.diagnosis) && !is_error(*known)) known = tally.diagnosis;
  for (const InstrRef& read : known->reads) {
    const SourceLine& line = context_.sites.line(read.site);
    if (line.line == 0) continue;
    racing_reads_.insert(line);
    if (read.pipe == Pipe::Scalar && !racing_scalar_read_) racing_scalar_read_ = line;
  }
  Finding finding = known->finding;
  finding.count = tally.count;
  // The same two lines may race again for other callers, which the finding must name too.
  const Finding& own = tally.diagnosis->finding;
  if (own.sites[0].where == finding.sites[0].where && own.sites[1].where == finding.sites[1].where) {
    finding.message = own.message;
    std::copy_n(own.sites.begin(), 2, finding.sites.begin());
  }
  context_.findings.add(std::move(finding));
}

}  // namespace aicsim
