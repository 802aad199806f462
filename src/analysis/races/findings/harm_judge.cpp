#include "analysis/races/findings/harm_judge.h"

#include <cstring>
#include <utility>

namespace aicsim {
namespace {

// Writes are compared in pieces of this size, because single bytes often stay the same by chance.
constexpr int64_t kComparedPiece = 32;
// Each source line has a budget for "watched" writes, which are compared with the bytes that they replace. A
// write costs its size, times 64 if it changes its bytes, but at least 512 and at most 1/4 of the budget.
constexpr int64_t kChangeWeight = 64;
constexpr int64_t kLeastCost = 512;
constexpr int64_t kFewestWatchedWrites = 4;

bool adds_zero_to(const AccessRecord& atomic, const Access& other) {
  return atomic.access.kind == AccessKind::Atomic &&
         all_overlaps(atomic.access, other, [&](ByteRange shared, int64_t run) {
           return shared.to - run <= atomic.nonzero.from || shared.from - run >= atomic.nonzero.to;
         });
}

bool is_between_writes(const Race& race) {
  return race.earlier.access.kind == AccessKind::Write && race.later.access.kind == AccessKind::Write;
}

ByteRanges ranges_of(const Access& access) {
  ByteRanges ranges;
  for_each_range(access, [&](ByteRange run) { ranges.add(run.from, run.to); });
  return ranges;
}

}  // namespace

// An instruction that faulted never took effect, so nothing shows its races to be harmless.
void HarmJudge::end_launch() {
  while (!scalar_stores_.empty()) finish_scalar_store(scalar_stores_.begin()->first, nullptr);
  for (const Judged& write : std::exchange(instruction_writes_, {})) {
    for (const Race& race : write.races) log_.add(race);
  }
  harmless_sites_.clear();
}

ByteRange HarmJudge::nonzero_part(const Executed& atomic_add) const {
  const auto* transfer = std::get_if<Transfer>(&atomic_add.instr);
  if (transfer == nullptr) return {0, INT64_MAX};
  const std::byte* source = context_.data.up_to_date(atomic_add.ref.core).pointer_to(transfer->src);
  ByteRange part{transfer->burst.count, 0};
  for (int64_t i = 0; i < transfer->bursts; ++i) {
    const std::byte* burst = source + transfer->src_stride.count * i;
    for (int64_t at = 0; at < part.from; ++at) {
      if (burst[at] != std::byte{0}) part.from = at;
    }
    for (int64_t end = transfer->burst.count; end > part.to; --end) {
      if (burst[end - 1] != std::byte{0}) part.to = end;
    }
  }
  return part;
}

void HarmJudge::judge(Judged access) {
  catch_up_with_raw_stores(access);
  if (access.record.access.kind == AccessKind::Write) return begin_write(std::move(access));
  for (const Race& race : access.races) log(race, is_harmless(race, *access.values));
  if (access.record.access.kind == AccessKind::Atomic) access.values->on_unknown_write(access.record.access);
}

void HarmJudge::begin_write(Judged write) {
  const Access& bytes = write.record.access;
  write.is_preset = write.is_watched && bytes.start.space == Space::Gm && is_defined_ && is_defined_(bytes);
  if (write.is_preset || !write.is_watched || std::ranges::any_of(write.earlier, changes_memory)) {
    const std::byte* memory = pointer_to(write.record) - bytes.start.offset;
    for_each_range(bytes, [&](ByteRange run) {
      write.before.insert(write.before.end(), memory + run.from, memory + run.to);
    });
  }
  if (write.record.actor != kScalarCode) return instruction_writes_.push_back(std::move(write));
  const CoreId core = write.record.by.core;
  scalar_stores_.insert_or_assign(core, std::move(write));
}

void HarmJudge::on_scalar_store(CoreId core, std::span<const std::byte> stored) {
  if (stored.empty()) return;
  if (auto store = scalar_stores_.extract(core)) finish_write(store.mapped(), stored.data());
}

void HarmJudge::finish_scalar_store(CoreId core, const Access* load) {
  const auto found = scalar_stores_.find(core);
  if (found == scalar_stores_.end()) return;
  Judged& store = found->second;
  const bool may_be_its_source = load != nullptr && load->length == store.record.access.length;
  if (may_be_its_source && std::exchange(store.may_await_source, false)) return;
  finish_write(store, pointer_to(store.record));
  scalar_stores_.erase(found);
}

// Another core's store through a raw pointer to these bytes may be unfinished. If it has changed nothing yet,
// it may still have to load its value. It then counts as changing nothing for now, and is judged again later.
void HarmJudge::catch_up_with_raw_stores(const Judged& access) {
  for (auto each = scalar_stores_.begin(); each != scalar_stores_.end();) {
    Judged& store = (each++)->second;
    if (store.values != access.values || !share_a_byte(store.record.access, access.record.access)) continue;
    if (!changes_of(store, pointer_to(store.record)).empty()) {
      finish_scalar_store(store.record.by.core, nullptr);
      continue;
    }
    record_values(store, {});
    for (const Race& race : access.races) {
      if (race.earlier.by == store.record.by) store.races_if_changed.push_back(race);
    }
  }
}

void HarmJudge::finish_write(Judged& write, const std::byte* after) {
  const ByteRanges changed = changes_of(write, after);
  record_values(write, changed);
  for (const Race& race : write.races) {
    // An unwatched write is compared with the old bytes only if it races with an earlier write. A race with a
    // read must not use that result: had the read come later it would be missing, and the verdict would
    // differ.
    const bool is_known = write.is_watched || changes_memory(race.earlier);
    log(race, is_known && is_harmless(race, *write.values));
  }
  if (!changed.empty()) {
    for (const Race& race : write.races_if_changed) log_.add(race);
  }
  if (!write.is_watched) return;
  const Access& bytes = write.record.access;
  const int64_t size = std::max(bytes.length, Bytes{kComparedPiece}).count * bytes.count;
  const bool is_change = !changed.empty() && (bytes.start.space == Space::Gm || write.any);
  const int64_t cost =
      std::clamp(is_change ? size * kChangeWeight : size, kLeastCost, kBudgetBytes / kFewestWatchedWrites);
  int32_t& left = budget_of(write.record.by);
  left = static_cast<int32_t>(std::max<int64_t>(left - cost, 0));
}

ByteRanges HarmJudge::changes_of(const Judged& write, const std::byte* after) {
  const Access runs = with_runs_merged(write.record.access);
  if (write.before.empty()) return ranges_of(runs);
  const auto differ = [&](ByteRange bytes, int64_t run_start) {
    const int64_t run = runs.count == 1 ? 0 : (run_start - runs.start.offset) / runs.stride.count;
    const std::byte* before = write.before.data() + run * runs.length.count + (bytes.from - run_start);
    return std::memcmp(before, after + (bytes.from - runs.start.offset), bytes.to - bytes.from) != 0;
  };
  ByteRanges changed;
  for_each_range(runs, [&](ByteRange run) {
    std::optional<int64_t> changed_from;
    for (int64_t at = run.from; at < run.to; at = round_up(at + 1, kComparedPiece)) {
      if (differ({at, std::min(round_up(at + 1, kComparedPiece), run.to)}, run.from)) {
        changed_from = changed_from.value_or(at);
      } else if (changed_from) {
        changed.add(*std::exchange(changed_from, std::nullopt), at);
      }
    }
    if (changed_from) changed.add(*changed_from, run.to);
  });
  // The bytes that two racing writes share are compared exactly, since unaligned rows meet inside a piece.
  for (const Race& race : write.races) {
    if (!is_between_writes(race)) continue;
    all_overlaps(runs, race.earlier.access, [&](ByteRange shared, int64_t run_start) {
      if (!differ(shared, run_start)) changed.remove(shared.from, shared.to);
      return true;
    });
  }
  return changed;
}

void HarmJudge::record_values(const Judged& write, const ByteRanges& changed) {
  ValueHistory& values = *write.values;
  ByteRanges rest = ranges_of(write.record.access);
  if (write.is_watched) {
    const auto earlier = std::make_shared<const ValueHistory::Records>(write.earlier);
    for (const auto& [from, to] : changed.ranges()) {
      rest.remove(from, to);
      values.on_change({from, to}, write.record, earlier);
    }
    for (const auto& [from, to] : rest.ranges())
      values.on_same_value({from, to}, write.record, *earlier, write.is_preset);
    return;
  }
  // For an unwatched write only the accesses that race with it are known. So a history is kept only for the
  // bytes that it shares with another write and leaves unchanged.
  ValueHistory::Records rivals;
  ByteRanges same;
  for (const Race& race : write.races) {
    if (!is_between_writes(race)) continue;
    rivals.push_back(race.earlier);
    all_overlaps(write.record.access, race.earlier.access, [&](ByteRange shared, int64_t /*run*/) {
      if (changed.overlaps(shared.from, shared.to)) return true;
      same.add(shared.from, shared.to);
      rest.remove(shared.from, shared.to);
      return true;
    });
  }
  for (const auto& [from, to] : rest.ranges()) values.on_unknown_write(access_to({from, to}));
  for (const auto& [from, to] : same.ranges()) values.on_same_value({from, to}, write.record, rivals, false);
}

// If the race's later access is a write, `values` must already include it.
bool HarmJudge::is_harmless(const Race& race, const ValueHistory& values) const {
  const AccessRecord& earlier = race.earlier;
  const AccessRecord& later = race.later;
  if (earlier.access.kind == AccessKind::Atomic || later.access.kind == AccessKind::Atomic)
    return adds_zero_to(earlier, later.access) || adds_zero_to(later, earlier.access);
  const ValueHistory::Follows follows = [&](const AccessRecord& other) {
    return order_.always_precedes(other, later) || AccessOrder::is_auto_synced(other, later);
  };
  return all_overlaps(later.access, earlier.access, [&](ByteRange shared, int64_t /*run*/) {
    return later.access.kind == AccessKind::Read ? values.is_sure_to_read(shared, follows)
                                                 : values.is_safe_to_rewrite(shared, follows);
  });
}

void HarmJudge::log(Race race, bool is_harmless) {
  race.is_harmless = is_harmless;
  if (is_harmless) harmless_sites_.insert({race.earlier.by.site, race.later.by.site});
  log_.add(std::move(race));
}

}  // namespace aicsim
