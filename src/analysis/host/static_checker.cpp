#include "analysis/host/static_checker.h"

#include <algorithm>
#include <set>

namespace aicsim {
namespace {

ByteRange host_range_of(std::span<const std::byte> bytes) {
  const auto begin = reinterpret_cast<intptr_t>(bytes.data());
  return {begin, begin + std::ssize(bytes)};
}

}  // namespace

// Returns whether the last use of these bytes was a load by the same core, with no instruction issued since.
bool StaticChecker::repeats_load(const StaticAccess& access) const {
  const ByteRange bytes = host_range_of(access.bytes);
  const auto* interval = histories_.at(bytes.from);
  if (interval == nullptr || interval->bytes.to < bytes.to) return false;
  const Use& last = interval->state.uses.back();
  return !last.stores && last.ref.core == access.ref.core && last.ref.sequence == access.ref.sequence;
}

void StaticChecker::on_static_access(const StaticAccess& access) {
  if (access.kind == AccessKind::Read && repeats_load(access)) return;
  const Use use{access.ref, access.kind != AccessKind::Read, caches_.begin_use(access)};
  if (use.stores) {
    finish_store();
    pending_store_ = {access.bytes, {access.bytes.begin(), access.bytes.end()}};
  }
  for (auto [from, end] = host_range_of(access.bytes); from < end; from = caches_.line_at(from).to)
    note(use, {from, std::min(end, caches_.line_at(from).to)});
}

void StaticChecker::on_cache_flush(const CacheFlush& flush) {
  if (!flush.address) return caches_.flush(flush.ref, std::nullopt);
  caches_.flush(flush.ref, context_.memory.global().host_address_of(*flush.address));
}

// Checks a use of bytes that lie in one cache line, and adds it to their history.
void StaticChecker::note(const Use& later, ByteRange bytes) {
  const CoreId core = later.ref.core;
  for (const auto& [other, copy] : caches_.use_line(later, bytes)) {
    if (later.stores && other != core && copy.store && !is_flushed_for(*copy.store, core, bytes.from))
      add_conflict(Hazard::SharedLine, *copy.store, later, caches_.line_at(bytes.from));
  }
  histories_.update(bytes, [&](History& history) {
    bool has_stored = false;
    for (const Use& earlier : history.uses) {
      has_stored = has_stored || (earlier.ref.core == core && earlier.stores);
      if (const auto hazard = hazard_of(earlier, later, bytes)) add_conflict(*hazard, earlier, later, bytes);
    }
    if (!later.stores && !has_stored) history.is_read_before_own_store = true;
    std::erase_if(history.uses,
                  [&](const Use& use) { return use.ref.core == core && use.stores == later.stores; });
    history.uses.push_back(later);
  });
}

std::optional<StaticChecker::Hazard> StaticChecker::hazard_of(const Use& earlier, const Use& later,
                                                              ByteRange bytes) const {
  const InstrRef& ref = earlier.ref;
  if (ref.core == later.ref.core || (!earlier.stores && !later.stores)) return std::nullopt;
  const Clock& clock = order_.clock(later.ref.core, Pipe::Scalar);
  const bool is_ordered = clock.knows_ended(ref, slot_of(Pipe::Scalar)) ||
                          (!earlier.stores && clock.knows_ended(ref, kScalarLoads));
  if (!is_ordered) return Hazard::Race;
  if (!earlier.stores) return std::nullopt;
  if (!is_flushed_for(earlier, later.ref.core, bytes.from)) return Hazard::Unflushed;
  if (caches_.is_outdated(later.ref.core, bytes)) return Hazard::Stale;
  return std::nullopt;
}

// Returns whether the store's line was surely written back before what `core` does now.
bool StaticChecker::is_flushed_for(const Use& store, CoreId core, int64_t address) const {
  const std::optional<uint64_t> flush = caches_.next_flush(store.ref.core, store.flushes, address);
  if (!flush) return false;
  return order_.clock(core, Pipe::Scalar)
      .knows_ended({.core = store.ref.core, .sequence = *flush}, slot_of(Pipe::Scalar));
}

void StaticChecker::add_conflict(Hazard hazard, const Use& earlier, const Use& later, ByteRange bytes) {
  const std::string& variable = caches_.variable_at(bytes.from).name;
  const auto [entry, is_new] = conflicts_.try_emplace({hazard, earlier.ref.site, later.ref.site, variable});
  if (is_new) entry->second = {earlier, later, hazard, variable};
  entry->second.bytes.add(bytes.from, bytes.to);
}

void StaticChecker::finish_store() {
  const PendingStore store = std::exchange(pending_store_, {});
  const bool changed = !std::ranges::equal(store.bytes, store.before);
  histories_.update(host_range_of(store.bytes), [&](History& history) {
    if (changed) (history.is_stored ? history.later_store_changed : history.first_store_changed) = true;
    history.is_stored = true;
  });
}

bool StaticChecker::is_harmless(const Conflict& conflict) const {
  const auto does_harm = [&](const History& history) {
    if (conflict.hazard != Hazard::SharedLine)
      return history.later_store_changed || (history.first_store_changed && history.is_read_before_own_store);
    const auto has_stored = [&](const Use& rival) {
      return std::ranges::any_of(
          history.uses, [&](const Use& use) { return use.stores && use.ref.core == rival.ref.core; });
    };
    return (history.first_store_changed || history.later_store_changed) &&
           has_stored(conflict.earlier) != has_stored(conflict.later);
  };
  bool is_harmful = false;
  for (const auto& [from, to] : conflict.bytes.ranges())
    histories_.for_each({from, to}, [&](ByteRange, const History& each) { is_harmful |= does_harm(each); });
  return !is_harmful;
}

void StaticChecker::on_launch_end(const LaunchEnd& /*launch*/) {
  finish_store();
  // Each variable gets one finding, for its first harmful conflict, or else for its first conflict.
  std::set<std::string> reported;
  for (const bool harmless : {false, true}) {
    for (const auto& [key, conflict] : conflicts_) {
      if (is_harmless(conflict) == harmless && reported.insert(conflict.variable).second) report(conflict);
    }
  }
  histories_.clear();
  conflicts_.clear();
  caches_.end_launch();
}

void StaticChecker::report(const Conflict& conflict) {
  const bool harmless = is_harmless(conflict);
  const std::string variable = conflict.variable.empty()
                                   ? "a static variable"
                                   : fmt::format("the static variable '{}'", conflict.variable);
  constexpr EnumNames<Hazard, 4> kRivals{
      "and nothing orders that after another core {} it",
      "while another core's store to it may still be in that core's data cache",
      "from its data cache, which may have held it since before another core's store",
      "in a cache line that another core also stores to, so one write-back may undo the other"};
  const std::string rival =
      fmt::format(fmt::runtime(kRivals[conflict.hazard]), conflict.earlier.stores ? "writing" : "reading");
  const auto place = [&](const Use& use) {
    return context_.place_of(use.ref, use.stores ? "the write" : "the read");
  };
  context_.findings.add(
      {.severity = harmless ? Severity::Warning : Severity::Error,
       .kind = conflict.hazard == Hazard::Race ? FindingKind::Race : FindingKind::CacheCoherence,
       .message = fmt::format("scalar code {} {}, which all cores share, {}{}",
                              conflict.later.stores ? "writes" : "reads", variable, rival,
                              harmless ? "; with this data every order gives the same bytes" : ""),
       .fix = "make it a local variable or a member, or declare it __BLOCK_LOCAL__ to give each core its own",
       .sites = {place(conflict.later), place(conflict.earlier)}});
}

}  // namespace aicsim
