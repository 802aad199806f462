// The part of RaceChecker that serves SIMT. ThreadRaces judges thread against thread. To the other pipes, a
// thread block is one instruction of the vector pipe, whose accesses are checked when it ends. Those to UB
// join the history of all pipes. Those to GM may be scattered far, so they stay in the threads' own history.
#include "analysis/races/race_checker.h"
#include "analysis/simt/thread_race_text.h"

namespace aicsim {
namespace {

AccessRecord record_of_block(const BlockRun& block) {
  return {{}, block.ref, ThreadBlock::kMnemonic, block.kernel_block};
}

bool is_by_threads(const AccessRecord& record) { return record.actor == ThreadBlock::kMnemonic; }

}  // namespace

struct RaceChecker::Threads {
  ThreadRaces races;
  // Each finding has been reported once. `count` holds the repeats, which are added when the launch ends.
  std::map<std::tuple<SiteId, SiteId, ThreadRace::Harm>, Finding> repeats;
  std::set<SiteId> signal_sites;  // The lines that make volatile or atomic accesses to UB.
};

void RaceChecker::on_warp_step(const WarpStep& step) {
  if (!threads_) {
    const auto precedes = [this](const BlockRun& earlier, const BlockRun& later) {
      return order_.always_precedes(record_of_block(earlier), record_of_block(later));
    };
    const auto report = [this](const ThreadRace& race) {
      const SiteId earlier = race.other_pipe != nullptr ? race.other_pipe->site : race.earlier.site;
      const auto [entry, is_new] = threads_->repeats.try_emplace(
          {std::min(earlier, race.later.site), std::max(earlier, race.later.site), race.harm});
      if (is_new) context_.findings.add(entry->second = finding_of(race, context_));
      entry->second.count = is_new ? 0 : entry->second.count + 1;
    };
    threads_ = std::make_shared<Threads>(ThreadRaces(cores_.size(), precedes, report));
  }
  if (step.op == WarpOp::Begin) order_.clocks().take_scalar_clock(step.block);
  if (step.bank_passes > 0 && (step.has(kVolatile) || step.op == WarpOp::Atomic))
    threads_->signal_sites.insert(step.site);
  threads_->races.take(step, cores_[index_of(step.block.core)].block);
}

void RaceChecker::end_threads() {
  if (!threads_) return;
  for (const auto& [key, finding] : threads_->repeats) {
    if (finding.count > 0) context_.findings.add(finding);
  }
  threads_.reset();
}

void RaceChecker::show_to_threads(const ScalarAccess& in_ub) {
  bool& polls_ub = cores_[index_of(in_ub.ref.core)].polls_ub;
  polls_ub |= context_.sites.poll_role(in_ub.ref.site) == PollRole::Look;
  if (polls_ub) threads_->races.take_scalar(in_ub.ref.core, in_ub.access);
}

// A scalar unit that polls UB while its threads run talks to them through their volatile and atomic accesses.
bool RaceChecker::is_mailbox(const AccessRecord& one, const AccessRecord& other) const {
  const auto [threads, scalar] = is_by_threads(one) ? std::tie(one, other) : std::tie(other, one);
  return is_by_threads(threads) && scalar.by.pipe == Pipe::Scalar && scalar.access.start.space == Space::Ub &&
         cores_[index_of(scalar.by.core)].polls_ub && threads_->signal_sites.contains(threads.access.site);
}

void RaceChecker::check_against_threads(AccessRecord& record) {
  std::vector<Race> races;
  threads_->races.visit_conflicts(record.access,
                                  [&](const AccessRecord& earlier) { compare(earlier, record, races); });
  for (Race& race : races) log_.add(std::move(race));
  if (changes_memory(record)) threads_->races.take_store(record.access, record.by);
}

// The threads' stores have been made already, so nothing can show a race with them to be harmless.
void RaceChecker::check_thread_block(const Executed& executed) {
  std::vector<Race> races;
  for (const Access& access : executed.accesses) {
    flush_scalar_batch(executed.ref.core, access.start.space);
    AccessRecord record = record_of(executed.ref, access, ThreadBlock::kMnemonic);
    History& history = history_of(record);
    if (access.kind != AccessKind::Read) history.values.on_unknown_write(access);
    if (access.start.space != Space::Gm) {
      // The vector pipe runs thread blocks strictly one after another.
      history.accesses.visit(access, [&](const AccessRecord& earlier) {
        return is_by_threads(earlier) ? Keep::Yes : compare(earlier, record, races);
      });
      history.accesses.add(std::move(record));
      continue;
    }
    history.accesses.visit(access, [&](const AccessRecord& earlier) {
      if (order_.precedes(earlier, record)) return Keep::Yes;
      threads_->races.visit_conflicts(earlier.access, [&](AccessRecord exact) {
        if (exact.by == executed.ref && exact.access.site == access.site) compare(earlier, exact, races);
      });
      return Keep::Yes;
    });
  }
  for (Race& race : races) log_.add(std::move(race));
}

}  // namespace aicsim
