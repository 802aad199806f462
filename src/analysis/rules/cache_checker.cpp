#include "analysis/rules/cache_checker.h"

#include <bit>
#include <cstring>
#include <ranges>

namespace aicsim {
namespace {

constexpr std::string_view kFlushFirst =
    "call DataCacheCleanAndInvalid on that address just before this access";
constexpr std::string_view kFlushStore = "call DataCacheCleanAndInvalid on that address after the store";
constexpr std::string_view kKeepApart =
    "keep what is stored with scalar code on 64-byte lines of its own, or store it from UB with DataCopyPad";

}  // namespace

void CacheChecker::on_block_begin(const BlockEvent& block) {
  drop_all_copies(block.core, std::nullopt);
  cores_[index_of(block.core)].block = block.block;
}

void CacheChecker::on_launch_end(const LaunchEnd& /*launch*/) {
  for (const auto& [start, contention] : std::exchange(contentions_, {}))
    report_contention(start, contention);
  lines_.clear();
  clean_ = {};
  for (CoreState& core : cores_) core = {core.block};
}

void CacheChecker::on_scalar_access(const ScalarAccess& scalar) {
  const Access& access = scalar.access;
  if (access.start.space != Space::Gm) return;
  const CoreId core = scalar.ref.core;
  for (int64_t start = line_start(access.start.offset); start < access.end(); start += line_bytes()) {
    if (access.kind == AccessKind::Read &&
        (try_load_clean(start, scalar) || try_load_from_copy(start, scalar)))
      continue;
    list_clean_copies(start);
    lines_.update({start, start + line_bytes()}, [&](Line& line) {
      auto copy = std::ranges::lower_bound(line.copies, core, {}, &Copy::core);
      if (copy == line.copies.end() || copy->core != core) {
        copy = line.copies.insert(copy, {core});
        cores_[index_of(core)].lines.add(start, start + line_bytes());
        fetch(start, *copy, scalar);
      }
      const ByteMask bytes = bytes_in_line(access, start);
      if (copy->maybe_stale != 0) resolve_maybe_stale(*copy, scalar, bytes);
      access.kind == AccessKind::Read ? load(start, line, *copy, scalar.ref, bytes)
                                      : store(start, line, *copy, scalar, bytes);
    });
  }
}

// Takes a load from a line that is clean and stays so, and fails for any other. Asking first whether the core
// holds the line would save the fetch, but in a gather that is a miss in the host's cache.
bool CacheChecker::try_load_clean(int64_t start, const ScalarAccess& scalar) {
  if (lines_.at(start) != nullptr) return false;
  CoreState& core = cores_[index_of(scalar.ref.core)];
  if (core.latest_clean == start) return true;
  const ByteRange number = line_numbers({start, start + 1});
  Copy copy{scalar.ref.core};
  fetch(start, copy, scalar);
  if (copy.maybe_stale != 0) return core.clean.overlaps(number);
  core.latest_clean = start;
  core.clean.add(number);
  clean_.add(number);
  return true;
}

// Gives a Copy to each core that holds the line as a clean one. That must precede any change to the line.
void CacheChecker::list_clean_copies(int64_t start) {
  const ByteRange number = line_numbers({start, start + 1});
  if (!clean_.overlaps(number)) return;
  clean_.remove(number);
  lines_.update({start, start + line_bytes()}, [&](Line& line) {
    for (size_t index = 0; index < cores_.size(); ++index) {
      CoreState& core = cores_[index];
      if (!core.clean.overlaps(number)) continue;
      core.clean.remove(number);
      core.lines.add(start, start + line_bytes());
      line.copies.push_back({static_cast<CoreId>(index)});
    }
  });
}

// Marks the bytes of a newly fetched line that may be stale. A write that nothing orders before the fetch
// could as well have come after it. Two cases are reported elsewhere: a write to the very bytes accessed is a
// race or a poll (a loop that waits for it), and a scalar store beside this scalar store goes to
// report_contention.
void CacheChecker::fetch(int64_t start, Copy& copy, const ScalarAccess& scalar) {
  Copy fetched = copy;
  for (const AccessRecord& write :
       races_.unordered_writes(access_to({start, start + line_bytes()}), scalar.ref)) {
    if (share_a_byte(write.access, scalar.access)) return;
    if (write.actor == kScalarCode && scalar.access.kind != AccessKind::Read) continue;
    fetched.maybe_stale |= bytes_in_line(write.access, start);
    fetched.outdated_by = write.by;
  }
  copy = fetched;
}

// Bytes in `maybe_stale` become stale when the core stores to the line, or loads them in a load that is
// ordered after their write. If the load is not so ordered, it is a race or a poll (as when neighbouring
// flags are read in turn), and is left to the race checker.
void CacheChecker::resolve_maybe_stale(Copy& copy, const ScalarAccess& scalar, ByteMask bytes) {
  const bool is_load = scalar.access.kind == AccessKind::Read;
  if (is_load && (copy.maybe_stale & bytes) == 0) return;
  if (!is_load || races_.unordered_writes(scalar.access, scalar.ref).empty()) copy.stale |= copy.maybe_stale;
  copy.maybe_stale = 0;
}

// Checks a load without updating `lines_`, and fails if the load would change the core's copy of the line.
// Without this shortcut, a scalar loop over GM takes 1.2 times as long.
bool CacheChecker::try_load_from_copy(int64_t start, const ScalarAccess& scalar) {
  const auto* interval = lines_.at(start);
  if (interval == nullptr) return false;
  const Line& line = interval->state;
  const auto copy = std::ranges::find(line.copies, scalar.ref.core, &Copy::core);
  if (copy == line.copies.end() || copy->maybe_stale != 0) return false;
  if (copy->stale != 0 || line.stores)
    load(start, line, *copy, scalar.ref, bytes_in_line(scalar.access, start));
  return true;
}

void CacheChecker::load(int64_t start, const Line& line, const Copy& copy, const InstrRef& ref,
                        ByteMask bytes) {
  bytes &= ~own_contended_bytes(start, ref.core);
  if ((copy.stale & bytes) != 0) {
    return report(
        ref, copy.outdated_by, "the write that the cache did not see",
        fmt::format(
            "scalar code reads {} from its data cache, which has held them since before they were written",
            describe(ref, start, copy.stale & bytes)),
        kFlushFirst);
  }
  if (line.stores && !is_own(line.stores->by, line.stores->block, ref.core))
    check_visible(start, line, ref, "scalar code", bytes);
}

void CacheChecker::store(int64_t start, Line& line, const Copy& copy, const ScalarAccess& scalar,
                         ByteMask bytes) {
  const InstrRef& ref = scalar.ref;
  const Stores own{cores_[index_of(ref.core)].block, bytes, ref};
  const bool is_unflushed = line.stores && !line.stores->flushed_by;
  const bool follows_own = is_unflushed && is_own(line.stores->by, line.stores->block, ref.core);
  if (is_unflushed && !follows_own && (line.stores->bytes & bytes) != 0 &&
      precedes(line.stores->by, line.stores->block, ref)) {
    const std::byte* old = context_.data.up_to_date(ref.core).pointer_to(scalar.access.start);
    if (scalar.stored.empty() || std::memcmp(old, scalar.stored.data(), scalar.stored.size()) != 0) {
      report(
          ref, line.stores->by, "the other core's store",
          fmt::format("scalar code stores {}, but another core's earlier store to them is still in its data "
                      "cache, and may be written back last",
                      describe(ref, start, line.stores->bytes & bytes)),
          "call DataCacheCleanAndInvalid on that address after the earlier store");
    }
  }
  if (const ByteMask undone = copy.stale & ~bytes & ~note_contention(start, line, own); undone != 0) {
    report(
        ref, copy.outdated_by, "the write that is lost",
        fmt::format("scalar code stores into an outdated cache line, whose write-back undoes a write to {}",
                    describe(ref, start, undone)),
        kFlushFirst);
  }
  line.stores = {own.block, follows_own ? line.stores->bytes | bytes : bytes, ref};
  outdate(line, ref, bytes, &copy);
}

CacheChecker::ByteMask CacheChecker::note_contention(int64_t start, const Line& line, const Stores& own) {
  const auto is_rival = [&](const Stores& other) {
    return !is_own(other.by, other.block, own.by.core) && !is_written_back(other, own.by);
  };
  auto found = contentions_.find(start);
  if (found != contentions_.end() &&
      std::ranges::none_of(found->second.stores | std::views::values, is_rival)) {
    report_contention(start, contentions_.extract(found).mapped());
    found = contentions_.end();
  }
  if (found == contentions_.end()) {
    if (!line.stores || !is_rival(*line.stores)) return 0;
    const Stores& rival = *line.stores;
    found =
        contentions_.emplace(start, Contention{{{{rival.by.core, rival.block}, rival}}, rival.bytes}).first;
  }
  Contention& contention = found->second;
  Stores& entry = contention.stores[{own.by.core, own.block}];
  entry = {own.block, entry.bytes | own.bytes, own.by};
  contention.bytes |= own.bytes;
  contention.takes_several_stores = contention.takes_several_stores || own.bytes != contention.bytes;
  return contention.bytes;
}

CacheChecker::ByteMask CacheChecker::own_contended_bytes(int64_t start, CoreId core) const {
  const auto contention = contentions_.find(start);
  if (contention == contentions_.end()) return 0;
  const auto own = contention->second.stores.find({core, cores_[index_of(core)].block});
  return own == contention->second.stores.end() || own->second.flushed_by ? 0 : own->second.bytes;
}

// Blocks that each make one store to the same bytes are left to the race checker.
void CacheChecker::report_contention(int64_t start, const Contention& contention) {
  const auto stores = contention.stores | std::views::values;
  const auto partial =
      std::ranges::find_if(stores, [&](const Stores& each) { return each.bytes != contention.bytes; });
  const bool loses_bytes = partial != stores.end();
  if (!loses_bytes && !contention.takes_several_stores) return;
  const Stores& one = loses_bytes ? *partial : stores.front();
  const Stores& other = *std::ranges::find_if(stores, [&](const Stores& each) {
    return &each != &one && (!loses_bytes || (each.bytes & ~one.bytes) != 0);
  });
  report(one.by, other.by, "the other core's store",
         fmt::format("scalar code stores {} while another core may hold a store to the same cache line; each "
                     "writes the whole line back, {}",
                     describe(one.by, start, one.bytes),
                     loses_bytes ? "so one is lost" : "which is safe only while all store the same values"),
         kKeepApart, loses_bytes ? Severity::Error : Severity::Warning);
}

void CacheChecker::on_executed(const Executed& executed) {
  if (lines_.empty() && clean_.empty()) return;
  for (const Access& access : executed.accesses) {
    if (access.start.space != Space::Gm) continue;
    if (access.kind != AccessKind::Read && clean_.overlaps(line_numbers(hull_of(access)))) {
      for_each_range(access, [&](ByteRange run) {
        for (int64_t each = line_start(run.from); each < run.to; each += line_bytes())
          list_clean_copies(each);
      });
    }
    int64_t start = line_start(access.start.offset);
    while (const auto* interval = lines_.first_in({start, access.end()})) {
      start = std::max(start, interval->bytes.from);
      if (access.kind == AccessKind::Read && !interval->state.stores) {
        start = interval->bytes.to;
      } else {
        check_transfer(start, interval->state, executed, access);
        start += line_bytes();
      }
    }
  }
}

void CacheChecker::check_transfer(int64_t start, const Line& line, const Executed& executed,
                                  const Access& access) {
  const ByteMask bytes = bytes_in_line(access, start);
  const std::string_view actor = mnemonic_of(executed.instr);
  if (bytes == 0) return;
  if (access.kind == AccessKind::Read) return check_visible(start, line, executed.ref, actor, bytes);
  if (line.stores && !line.stores->flushed_by) {
    report(executed.ref, line.stores->by, "the scalar store",
           fmt::format(
               "{} writes {}, but a scalar store to the same cache line is still in the data cache, and its "
               "write-back will undo this",
               actor, describe(executed.ref, start, bytes)),
           is_own(line.stores->by, line.stores->block, executed.ref.core) ? kFlushStore : kKeepApart);
  }
  lines_.update({start, start + line_bytes()},
                [&](Line& own) { outdate(own, executed.ref, bytes, nullptr); });
}

// Reports a reader that misses a store which has not been flushed. A reader that is not even ordered after
// the store is a race or a poll, and is left to the race checker.
void CacheChecker::check_visible(int64_t start, const Line& line, const InstrRef& reader,
                                 std::string_view actor, ByteMask bytes) {
  const Stores& stores = *line.stores;
  if (stores.flushed_by || (stores.bytes & bytes) == 0 || !precedes(stores.by, stores.block, reader)) return;
  report(reader, stores.by, "the scalar store",
         fmt::format("{} reads {}, but the scalar store to them is still in its core's data cache", actor,
                     describe(reader, start, stores.bytes & bytes)),
         kFlushStore);
}

// Marks the bytes as stale in every copy of the line, except in the copy that the write went `through`.
void CacheChecker::outdate(Line& line, const InstrRef& writer, ByteMask bytes, const Copy* through) {
  for (Copy& copy : line.copies) {
    if (&copy == through) {
      copy.stale &= ~bytes;
    } else {
      copy.stale |= bytes;
      copy.outdated_by = writer;
    }
  }
}

void CacheChecker::on_cache_flush(const CacheFlush& flush) {
  if (!flush.address) return drop_all_copies(flush.ref.core, flush.ref);
  const int64_t start = line_start(flush.address->offset);
  const int64_t end = start + line_bytes();
  cores_[index_of(flush.ref.core)].clean.remove(line_numbers({start, end}));
  cores_[index_of(flush.ref.core)].latest_clean.reset();
  ByteRanges& lines = cores_[index_of(flush.ref.core)].lines;
  if (!lines.overlaps(start, end)) return;
  lines.remove(start, end);
  drop_copies(flush.ref.core, {start, end}, flush.ref);
}

void CacheChecker::drop_all_copies(CoreId core, std::optional<InstrRef> flush) {
  cores_[index_of(core)].clean = {};
  cores_[index_of(core)].latest_clean.reset();
  const ByteRanges lines = std::exchange(cores_[index_of(core)].lines, {});
  for (const auto& [begin, end] : lines.ranges()) drop_copies(core, {begin, end}, flush);
}

void CacheChecker::drop_copies(CoreId core, ByteRange bytes, std::optional<InstrRef> flush) {
  lines_.update(bytes, [&](Line& line) {
    std::erase_if(line.copies, [&](const Copy& copy) { return copy.core == core; });
    if (line.stores && !line.stores->flushed_by && is_own(line.stores->by, line.stores->block, core))
      line.stores->flushed_by = flush;
  });
  if (!flush) return;
  for (auto each = contentions_.lower_bound(bytes.from); each != contentions_.lower_bound(bytes.to); ++each) {
    const auto own = each->second.stores.find({core, cores_[index_of(core)].block});
    if (own != each->second.stores.end() && !own->second.flushed_by) own->second.flushed_by = flush;
  }
}

bool CacheChecker::is_own(const InstrRef& earlier, int64_t its_block, CoreId core) const {
  return earlier.core == core && its_block == cores_[index_of(core)].block;
}

bool CacheChecker::precedes(const InstrRef& earlier, int64_t its_block, const InstrRef& later) const {
  if (is_own(earlier, its_block, later.core)) return earlier.sequence <= later.sequence;
  return races_.clocks().clock(later.core, later.pipe).knows_ended(earlier, slot_of(earlier.pipe));
}

bool CacheChecker::is_written_back(const Stores& stores, const InstrRef& before) const {
  return stores.flushed_by && precedes(*stores.flushed_by, stores.block, before);
}

CacheChecker::ByteMask CacheChecker::bytes_in_line(const Access& access, int64_t start) const {
  ByteMask bytes = 0;
  all_overlaps(access, access_to({start, start + line_bytes()}), [&](ByteRange shared, int64_t /*run*/) {
    bytes |= ~ByteMask{0} >> (64 - (shared.to - shared.from)) << (shared.from - start);
    return true;
  });
  return bytes;
}

std::string CacheChecker::describe(const InstrRef& ref, int64_t start, ByteMask bytes) {
  const int first = std::countr_zero(bytes);
  return context_.describe_bytes(ref.core, {.offset = start + first}, Bytes{std::countr_one(bytes >> first)});
}

void CacheChecker::report(const InstrRef& at, const InstrRef& other, std::string_view other_part,
                          std::string message, std::string_view fix, Severity severity) {
  context_.findings.add(
      {.severity = severity,
       .kind = FindingKind::CacheCoherence,
       .message = std::move(message),
       .fix = std::string(fix),
       .sites = {context_.place_of(at), context_.place_of(other, std::string(other_part))}});
}

}  // namespace aicsim
