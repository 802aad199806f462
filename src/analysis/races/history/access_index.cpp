#include "analysis/races/history/access_index.h"

namespace aicsim {
namespace {

constexpr size_t kMostListed = 48;

// Returns whether `later` can replace `earlier`, of the same source (line, core, pipe and kind). If so,
// `later.nonzero`, the part in which an atomic add has nonzero values, grows to cover `earlier`'s too.
bool supersedes(AccessRecord& later, const AccessRecord& earlier) {
  if (!surely_covers(later.access, earlier.access)) return false;
  later.nonzero = hull_of(later.nonzero, earlier.nonzero);
  return true;
}

// Returns whether `later` adds nothing to `earlier`, which has the same source, as in Add(z, x, x).
bool is_redundant(const AccessRecord& later, const AccessRecord& earlier) {
  return earlier.by.sequence == later.by.sequence && surely_covers(earlier.access, later.access);
}

// Scalar accesses merge only within an aligned 256 bytes, so a loop's second pass makes the same records as
// its first and replaces them.
bool can_merge(const AccessRecord& record, const AccessRecord& next) {
  constexpr int64_t kBytes = RecordTree::kSmallestSpan;
  const ByteRange both = hull_of(hull_of(record.access), hull_of(next.access));
  const bool is_adjacent =
      next.access.start.offset == record.access.end() || next.access.end() == record.access.start.offset;
  return next.by.sequence == record.by.sequence && is_adjacent &&
         both.from / kBytes == (both.to - 1) / kBytes;
}

}  // namespace

void AccessIndex::Records::add(AccessRecord&& record) {
  if (accumulates(record.access)) return tree_.add(record);  // Atomics neither merge nor form series.
  if (record.by.pipe == Pipe::Scalar) return add_scalar(record);
  if (record.access.start.space != Space::Gm) return add_to_list(std::move(record));
  add_to_tree_or_series(record);
}

void AccessIndex::Records::add_to_list(AccessRecord&& record) {
  size_t slot = list_.size();
  for (size_t i = 0; i < list_hulls_.size(); ++i) {
    if (list_hulls_[i].from == kVacant.from) slot = i;
    if (list_hulls_[i].from != record.access.start.offset || !is_same_source(list_[i], record)) continue;
    if (supersedes(record, list_[i])) {
      slot = i;
      break;
    }
    if (is_redundant(record, list_[i])) return;
  }
  if (slot == kMostListed) return tree_.add(record);
  if (slot == list_.size()) {
    list_hulls_.emplace_back();
    list_.emplace_back();
  }
  list_hulls_[slot] = hull_of(record.access);
  list_[slot] = std::move(record);
}

void AccessIndex::Records::add_to_tree_or_series(const AccessRecord& record) {
  if (!series_.empty()) series_.move_to(tree_, {record.access.kind, record.access.start, {1}}, &record);
  if (record.by.pipe != Pipe::Scalar) {
    SourcePace& pace = sources_[source_key(record)].pace;
    pace.advance(record.access.start.offset);
    if (series_.try_add(record, pace)) return erase_covered(record);
  }
  tree_.add(record);
}

// A scalar access next to its source's last one only lengthens that record. Once a record has stopped
// growing, it may join a series (evenly spaced records stored as one). Scalar accesses to GM arrive one by
// one, so without this a loop would leave a record for each element.
void AccessIndex::Records::add_scalar(const AccessRecord& record) {
  auto& [pace, latest_bytes] = sources_[source_key(record)];
  const ByteRange bytes = hull_of(record.access);
  if (bytes.from != latest_bytes.from) {
    const bool is_near = bytes.from <= latest_bytes.to && latest_bytes.from <= bytes.to;
    if (is_near && try_merge(record, latest_bytes)) return;
    pace.advance(latest_bytes.from);
    if (pace.is_steady() && record.access.start.space == Space::Gm) {
      const std::optional<AccessRecord> latest = find_at(latest_bytes.from, record).newest;
      if (latest && series_.try_add(*latest, pace)) erase_covered(*latest);
    }
  }
  latest_bytes = bytes;
  add_to_tree_or_series(record);
}

bool AccessIndex::Records::try_merge(const AccessRecord& record, ByteRange& latest_bytes) {
  const auto [latest, count] = find_at(latest_bytes.from, record);
  if (!latest) return false;
  latest_bytes = hull_of(latest->access);
  if (record.access.kind == AccessKind::Read && is_redundant(record, *latest)) return true;
  if (!can_merge(*latest, record)) return false;
  latest_bytes = hull_of(latest_bytes, hull_of(record.access));
  AccessRecord merged = *latest;
  merged.access.start.offset = latest_bytes.from;
  merged.access.length += record.access.length;
  if (count == 1 && merged.access.start.offset == latest->access.start.offset) {
    tree_.add(merged);  // It replaces `latest`, as there is no other record to replace.
  } else {
    add_to_tree_or_series(merged);
    erase_covered(*latest);
  }
  return true;
}

// Looks only among the short records, since no other can grow.
AccessIndex::Records::Found AccessIndex::Records::find_at(int64_t start, const AccessRecord& source) {
  Found found;
  tree_.visit_source(source, access_to({start, start + 1}), [&](AccessRecord&& each) {
    if (!found.newest || each.by.sequence >= found.newest->by.sequence) found.newest = std::move(each);
    ++found.count;
    return Keep::Yes;
  });
  return found;
}

// Erases the records of the same source and start that this one makes needless, and any copy of itself.
void AccessIndex::Records::erase_covered(const AccessRecord& record) {
  tree_.visit_source(record, record.access, [&](const AccessRecord& each) {
    const bool is_covered =
        each.by.sequence <= record.by.sequence && surely_covers(record.access, each.access);
    return is_covered ? Keep::No : Keep::Yes;
  });
}

}  // namespace aicsim
