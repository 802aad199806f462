// Access records of any shape, sorted so that a search meets few besides those that share a byte with it.
//
// A record that starts before an access may still reach into it, so a search must look back by the longest
// span that a record can have. To keep that short, records are in levels by span: up to 256 bytes, up to
// 1024, and so on. Within a level, most are sorted by their start.
//
// Narrow tiles that lie side by side in a matrix all have overlapping spans, so their starts tell little.
// They are sorted by column instead, in one list for each band of memory and each pitch. A search at any
// other pitch looks up the columns that each of its runs crosses. A search of all the columns makes the
// `strips` row of tools/bench take over ten times as long.
#pragma once

#include "analysis/races/history/packed_list.h"

namespace aicsim {

class RecordTree {
 public:
  static constexpr int64_t kSmallestSpan = 256;

  // The record replaces an older one of its source that starts at the same byte, is in its list, and that it
  // covers. It is dropped if another operand of its instruction covers it in that way.
  void add(const AccessRecord& record);

  [[nodiscard]] bool empty() const { return levels_.empty(); }

  // Calls `show` with each record that shares a byte with the access.
  template <class Show>
  void visit(const Access& access, Show show) {
    const auto show_if_shared = [&](int64_t start, PackedRecord record) {
      if (!share_a_byte(templates_.access_of(record, start), access)) return Keep::Yes;
      return show(templates_.unpack(record, start));
    };
    for (Level& level : levels_) {
      if (access.end() <= level.reach.from || level.reach.to <= access.start.offset) continue;
      if (!level.by_start.empty()) {
        for_starts_near(access, level.longest_span, [&](ByteRange starts) {
          return level.by_start.visit(starts, templates_, show_if_shared);
        });
      }
      if (!level.bands.empty()) visit_bands(level, access, show_if_shared);
    }
  }

  // Calls `show` with the records of `source` that start where `access` does and are in the list for that.
  template <class Show>
  void visit_source(const AccessRecord& source, const Access& access, Show show) {
    if (empty()) return;
    Level& level = level_of(access);
    const auto visit_key = [&](PackedList& list, int64_t key) {
      list.visit({key, key + 1}, templates_, [&](int64_t /*key*/, PackedRecord record) {
        if (!is_same_source(templates_.template_of(record), source)) return Keep::Yes;
        return show(templates_.unpack(record, access.start.offset));
      });
    };
    if (!is_narrow(access)) return visit_key(level.by_start, access.start.offset);
    const auto band = level.bands.find(level.band_id(access));
    if (band == level.bands.end()) return;
    visit_key(band->second.by_column, band->second.key_of(access.start.offset));
    if (band->second.by_column.empty()) level.bands.erase(band);
  }

 private:
  // Holds the narrow records of one pitch that start in one stretch of memory. That stretch is seen as a
  // matrix with this pitch, and a key numbers its bytes column by column.
  struct Band {
    int64_t start = 0;
    int64_t pitch = 0;
    int64_t rows = 0;
    int64_t longest_run = 0;
    ByteRange reach = kNoBytes;
    PackedList by_column;

    [[nodiscard]] int64_t key_of(int64_t offset) const {
      return (offset - start) % pitch * rows + (offset - start) / pitch;
    }
    [[nodiscard]] int64_t offset_of(int64_t key) const { return start + key % rows * pitch + key / rows; }
    // Gives the keys that a record which shares a byte with the access can have, as ascending ranges.
    void find_keys_near(const Access& access, std::vector<ByteRange>& keys) const;
  };

  struct Level {
    int64_t span_limit = 0;
    int64_t longest_span = 0;    // This and `reach` are taken over all the records that the level has had.
    ByteRange reach = kNoBytes;  // No record has a byte outside this range.
    PackedList by_start;
    std::map<std::pair<int64_t, int64_t>, Band> bands;  // The key is the band's start and pitch.

    [[nodiscard]] int64_t band_bytes() const { return std::max<int64_t>(span_limit, 16 << 10); }
    [[nodiscard]] std::pair<int64_t, int64_t> band_id(const Access& access) const {
      return {access.start.offset & -band_bytes(), access.stride.count};
    }
  };

  // A record is narrow if more than 8 like it fit side by side.
  static bool is_narrow(const Access& access) {
    return access.count > 1 && access.stride > access.length * 8;
  }

  // Calls `search` with ascending ranges of the starts from which `span` bytes could reach into the access.
  // It returns the next start at which it may have something, and the runs before that are skipped.
  template <class Search>
  static void for_starts_near(const Access& access, int64_t span, Search search) {
    Access starts = access;
    starts.start.offset -= span - 1;
    starts.length.count += span - 1;
    if (!has_gaps(starts)) return void(search(hull_of(starts)));
    for (int64_t run = 0; run < starts.count;) {
      const int64_t from = starts.start.offset + starts.stride.count * run;
      const int64_t next = search(ByteRange{from, from + starts.length.count});
      if (next >= starts.end()) return;
      run = runs_meeting(starts, {next, starts.end()}).from;
    }
  }

  template <class Show>
  void visit_bands(Level& level, const Access& access, Show& show) {
    for_starts_near(access, level.band_bytes() + level.longest_span, [&](ByteRange starts) {
      auto each = level.bands.lower_bound({starts.from, 0});
      while (each != level.bands.end() && each->second.start < starts.to) {
        Band& band = each->second;
        int64_t next = 0;
        band.find_keys_near(access, keys_);
        for (const ByteRange keys : keys_) {
          if (keys.to <= next) continue;
          next = band.by_column.visit(keys, templates_, [&](int64_t key, PackedRecord record) {
            return show(band.offset_of(key), record);
          });
        }
        each = band.by_column.empty() ? level.bands.erase(each) : std::next(each);
      }
      return each == level.bands.end() ? PackedList::kNoKey : each->second.start;
    });
  }

  Level& level_of(const Access& access);

  RecordTemplates templates_;
  std::vector<Level> levels_;
  std::vector<ByteRange> keys_;  // This is scratch space for visit_bands.
};

}  // namespace aicsim
