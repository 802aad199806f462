// The history of one memory: the accesses that a later access could still conflict with. The index stores
// them and finds them by their bytes. Whether two accesses race is for its caller to say.
//
// Take a loop that loads a tile into UB and then reads half of it:
//
//   instruction  source         access         the index afterwards holds
//   1            line 10, MTE2  write 0..511   write 1
//   2            line 11, V     read  0..255   write 1, read 2
//   3            line 10, MTE2  write 0..511   write 3, read 2
//
// Write 3 replaces write 1, because it has the same source (line, core and pipe) and covers the same bytes.
// So the index grows with the bytes touched, and not with the length of the run. A later read of 128..383
// visits only write 3, since reads do not conflict. A write of those bytes visits write 3 and read 2, and a
// write of 256..511 only write 3.
#pragma once

#include <unordered_map>

#include "analysis/races/history/record_tree.h"
#include "analysis/races/history/series_store.h"

namespace aicsim {

class AccessIndex {
 public:
  // Calls `show` with exactly the records that conflict with the access: those that share a byte with it,
  // unless both are reads, or both are atomics in `mode`. A record for which `show` returns Keep::No is
  // dropped.
  template <class Show>
  void visit(const Access& access, AtomicOp mode, Show show) {
    writes_.visit(access, show);
    for (auto& [its_mode, atomics] : atomics_) {
      if (its_mode != mode) atomics.visit(access, show);
    }
    if (access.kind != AccessKind::Read) reads_.visit(access, show);
  }
  template <class Show>
  void visit(const Access& access, Show show) {
    visit(access, AtomicOp::None, show);
  }

  void add(AccessRecord&& record) {
    if (record.atomic != AtomicOp::None) return atomics_[record.atomic].add(std::move(record));
    (record.access.kind == AccessKind::Read ? reads_ : writes_).add(std::move(record));
  }

 private:
  // Any record can go in `tree_`. `list_` only saves time, and `series_` saves time and memory by storing a
  // loop's evenly spaced accesses as one entry.
  class Records {
   public:
    template <class Show>
    void visit(const Access& access, Show& show) {
      const ByteRange hull = hull_of(access);
      for (size_t i = 0; i < list_hulls_.size(); ++i) {
        ByteRange& other = list_hulls_[i];
        const bool is_shared =
            other.from < hull.to && hull.from < other.to && share_a_byte(list_[i].access, access);
        if (is_shared && show(list_[i]) == Keep::No) other = kVacant;
      }
      if (!series_.empty()) series_.move_to(tree_, access);
      if (!tree_.empty()) tree_.visit(access, show);
    }

    void add(AccessRecord&& record);

   private:
    static constexpr ByteRange kVacant{-1, -1};

    struct Source {
      SourcePace pace;
      ByteRange latest;  // These are the bytes of a scalar source's newest record.
    };

    // Describes the records of one source that start at one byte.
    struct Found {
      std::optional<AccessRecord> newest;
      int count = 0;
    };

    void add_to_list(AccessRecord&& record);
    void add_scalar(const AccessRecord& record);
    bool try_merge(const AccessRecord& record, ByteRange& latest_bytes);
    void add_to_tree_or_series(const AccessRecord& record);
    Found find_at(int64_t start, const AccessRecord& source);
    void erase_covered(const AccessRecord& record);

    // Instructions use the same few on-chip buffers again and again, so their first 48 records go in a plain
    // list. Without the list, the `instructions` row of tools/bench takes 1.2 times as long.
    std::vector<AccessRecord> list_;
    std::vector<ByteRange> list_hulls_;  // A search scans these compact copies of the records' bounds.
    SeriesStore series_;
    RecordTree tree_;
    std::unordered_map<uint64_t, Source> sources_;
  };

  Records reads_;
  Records writes_;  // Scalar atomics are here too, since they have no mode and order each other.
  std::map<AtomicOp, Records> atomics_;
};

}  // namespace aicsim
