#include "analysis/races/history/access_index.h"

namespace aicsim {
namespace {

constexpr size_t kMostListed = 48;

// Returns whether `later` can replace `earlier`, of the same source (line, core, pipe and kind). If so,
// `later.nonzero`, the part in which an atomic add has nonzero values, grows to cover `earlier`'s too.
bool supersedes(AccessRecord& later, const AccessRecord& earlier) {
  if (!surely_covers(later.access, earlier.access)) return false;
  later.nonzero = {std::min(later.nonzero.from, earlier.nonzero.from),
                   std::max(later.nonzero.to, earlier.nonzero.to)};
  return true;
}

// Returns whether `later` adds nothing to `earlier`, which has the same source, as in Add(z, x, x).
bool is_redundant(const AccessRecord& later, const AccessRecord& earlier) {
  return earlier.by.sequence == later.by.sequence && surely_covers(earlier.access, later.access);
}

// Scalar accesses merge only within an aligned 256 bytes, so a loop's second pass makes the same records as
// its first and replaces them.
bool can_append(const AccessRecord& record, const AccessRecord& next) {
  constexpr int64_t kBytes = RecordTree::kSmallestSpan;
  return next.by.sequence == record.by.sequence && next.access.start.offset == record.access.end() &&
         record.access.start.offset / kBytes == (next.access.end() - 1) / kBytes;
}

}  // namespace

void AccessIndex::Records::add(AccessRecord&& record) {
  if (record.by.pipe == Pipe::Scalar) return add_scalar(std::move(record));
  if (record.access.start.space != Space::Gm) return add_to_list(std::move(record));
  add_to_tree_or_series(std::move(record));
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
  if (slot == kMostListed) return add_to_tree_or_series(std::move(record));
  if (slot == list_.size()) {
    list_hulls_.emplace_back();
    list_.emplace_back();
  }
  list_hulls_[slot] = hull_of(record.access);
  list_[slot] = std::move(record);
}

void AccessIndex::Records::add_to_tree_or_series(AccessRecord&& record) {
  if (!series_.empty()) series_.move_to(tree_, {record.access.kind, record.access.start, {1}}, &record);
  AccessRecord* earlier = tree_.find(record.access, [&](const AccessRecord& each) {
    return is_same_source(each, record) &&
           (surely_covers(record.access, each.access) || is_redundant(record, each));
  });
  if (earlier != nullptr && !supersedes(record, *earlier)) return;
  if (record.by.pipe != Pipe::Scalar && series_.try_add(record)) {
    if (earlier != nullptr) tree_.erase(*earlier);
  } else if (earlier != nullptr) {
    *earlier = std::move(record);
  } else {
    tree_.insert(std::move(record));
  }
}

// A scalar access that starts where its source's last one ended only lengthens that record. Once a record has
// stopped growing, it may join a series (evenly spaced records stored as one). Scalar accesses to GM arrive
// one by one, so without this a loop that stores and rereads 400,000 words takes 3.2 times as long, and 110
// MB more.
void AccessIndex::Records::add_scalar(AccessRecord&& record) {
  const int64_t start = record.access.start.offset;
  int64_t& latest_start = latest_scalar_.try_emplace(source_key(record), start).first->second;
  AccessRecord* latest = nullptr;
  if (latest_start != start) {
    tree_.find(access_to({latest_start, latest_start + 1}), [&](AccessRecord& each) {
      if (is_same_source(each, record)) latest = &each;
      return false;  // The search goes on, because the last record that matches is the newest.
    });
  }
  if (latest != nullptr) {
    if (record.access.kind == AccessKind::Read && is_redundant(record, *latest)) return;
    if (can_append(*latest, record)) {
      latest->access.length += record.access.length;
      const AccessRecord* covered = tree_.find(latest->access, [&](const AccessRecord& each) {
        return is_same_source(each, *latest) && surely_covers(latest->access, each.access);
      });
      if (covered != latest) tree_.erase(*covered);
      return;
    }
    if (series_.try_add(*latest)) tree_.erase(*latest);
  }
  latest_start = start;
  add_to_tree_or_series(std::move(record));
}

}  // namespace aicsim
