#include "analysis/races/race_log.h"

namespace aicsim {
namespace {

constexpr EnumNames<AccessKind, 3> kDoes{"reads", "writes", "atomically updates"};
constexpr EnumNames<AccessKind, 3> kDoing{"reading", "writing", "atomically updating"};
constexpr EnumNames<AccessKind, 3> kDeed{"the read", "the write", "the atomic update"};

constexpr uint64_t kHeldFor = 1024;  // instructions, of all cores
constexpr size_t kMostHeld = 256;

bool share_a_block(const AccessRecord& one, const AccessRecord& other) {
  return one.by.core == other.by.core && one.block == other.block;
}

// A scalar access comes before the instruction whose number it takes.
bool precedes_in_program(const AccessRecord& one, const AccessRecord& other) {
  return one.by.sequence < other.by.sequence ||
         (one.by.sequence == other.by.sequence && one.by.pipe == Pipe::Scalar);
}

std::string fix_for(const AccessRecord& first, const AccessRecord& second, const SiteTable& sites) {
  const std::string after = to_string(sites.line(first.by.site));
  const std::string before =
      sites.line(first.by.site) == sites.line(second.by.site) && share_a_block(first, second)
          ? "its next pass"
          : to_string(sites.line(second.by.site));
  const std::string_view from = kPipeLetters[first.by.pipe];
  if (share_a_block(first, second)) {
    if (first.by.pipe == second.by.pipe) {
      return fmt::format("put PipeBarrier<PIPE_{}>() after {} and before {}", from, after, before);
    }
    return fmt::format(
        "put SetFlag<HardEvent::{0}_{1}> after {2} and WaitFlag<HardEvent::{0}_{1}> before {3}", from,
        kPipeLetters[second.by.pipe], after, before);
  }
  if (first.block == second.block) {
    return fmt::format("put CrossCoreSetFlag on PIPE_{} after {} and CrossCoreWaitFlag before {}", from,
                       after, before);
  }
  if (after == before) return "give each block bytes of its own, or store them atomically in one mode";
  if (first.access.kind == AccessKind::Write && second.access.kind == AccessKind::Write) {
    return fmt::format("give each block bytes of its own, or put SyncAll between {} and {}", after, before);
  }
  return fmt::format("put SyncAll after {} and before {}", after, before);
}

}  // namespace

Finding RaceLog::describe(const Race& race) {
  // Which came first in this run is luck. Within a block the program's order shows the intent; between blocks
  // a plain write is taken to be meant first.
  const bool is_reversed =
      share_a_block(race.earlier, race.later)
          ? precedes_in_program(race.later, race.earlier)
          : race.later.access.kind == AccessKind::Write && race.earlier.access.kind != AccessKind::Write;
  const AccessRecord& first = is_reversed ? race.later : race.earlier;
  const AccessRecord& second = is_reversed ? race.earlier : race.later;
  const auto note = [&](const AccessRecord& record) {
    const std::string_view deed = kDeed[record.access.kind];
    return first.block == second.block ? std::string(deed)
                                       : fmt::format("{} by block {}", deed, record.block);
  };
  Address start = race.later.access.start;
  start.offset = race.bytes.from;
  return {
      .severity = race.is_harmless ? Severity::Warning : Severity::Error,
      .kind = FindingKind::Race,
      .message = fmt::format(
          "{} {} {}, and nothing orders that after {} {} them{}{}", second.actor, kDoes[second.access.kind],
          context_.describe_bytes(race.later.by.core, start, Bytes{race.bytes.to - race.bytes.from}),
          first.actor, kDoing[first.access.kind], share_a_block(first, second) ? "" : " on another core",
          race.is_harmless ? "; with this data either order gives the same bytes" : ""),
      .fix = fix_for(first, second, context_.sites),
      .sites = {context_.place_of(second.by, note(second)), context_.place_of(first.by, note(first))}};
}

void RaceLog::add(Race race) {
  held_.push_back({std::move(race), instructions_ + kHeldFor});
  if (held_.size() <= kMostHeld) return;
  tally(held_.front().race);
  held_.pop_front();
}

void RaceLog::withdraw(const AccessRecord& covered, const AccessRecord& by) {
  if (held_.empty()) return;
  const auto is_replaced = [&](const AccessRecord& one, const AccessRecord& partner) {
    return share_a_block(one, covered) && one.by.sequence == covered.by.sequence &&
           one.access == covered.access && share_a_block(partner, by) && precedes_in_program(by, partner) &&
           by.by.pipe != partner.by.pipe;
  };
  std::erase_if(held_, [&](const Held& held) {
    return is_replaced(held.race.earlier, held.race.later) || is_replaced(held.race.later, held.race.earlier);
  });
}

[[gnu::noinline]] void RaceLog::release_until(uint64_t instruction) {
  for (; !held_.empty() && held_.front().until <= instruction; held_.pop_front()) tally(held_.front().race);
}

void RaceLog::tally(const Race& race) {
  const bool later_reads = race.later.access.kind == AccessKind::Read;
  const SiteId one = (later_reads ? race.later : race.earlier).by.site;
  const SiteId other = (later_reads ? race.earlier : race.later).by.site;
  const auto [entry, is_new] = tallies_.try_emplace({one, other, race.is_harmless, race.may_be_poll});
  Tally& counted = entry->second;
  if (is_new) counted.finding = describe(race);
  if (is_new && !race.is_harmless && !race.may_be_poll) {
    report(counted.finding, 1);
  } else {
    ++counted.count;
  }
}

void RaceLog::end_launch() {
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    for (const auto& [key, counted] : tallies_) {
      const auto [read_site, write_site, is_harmless, may_be_poll] = key;
      if (counted.count == 0 || counted.finding.severity != severity) continue;
      if (!may_be_poll || !polling_sites_.contains(read_site)) report(counted.finding, counted.count);
    }
  }
  tallies_.clear();
}

// Further races of the same two lines, in either order, count towards the first finding unless they are
// worse.
void RaceLog::report(const Finding& finding, uint64_t count) {
  Finding& first =
      reported_.try_emplace({finding.sites[0].where, finding.sites[1].where}, finding).first->second;
  if (finding.severity == Severity::Error && first.severity != Severity::Error) first = finding;
  first.count = count;
  context_.findings.add(first);
}

}  // namespace aicsim
