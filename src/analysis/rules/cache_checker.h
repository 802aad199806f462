// Finds faults that the scalar unit's data cache would cause on a chip. Scalar code reaches GM through this
// private write-back cache, which neither DMA nor other cores see. aicsim reads and writes GM directly, so
// its results stay right, and this checker reports what could go wrong: a stale read, an update that is lost
// to the write-back of a whole line, and a reader that misses a store which is still in the cache.
//
// Not modelled: eviction, because a kernel cannot rely on it.
#pragma once

#include "analysis/check_context.h"
#include "analysis/interval_map.h"
#include "analysis/offset_set.h"
#include "analysis/races/race_checker.h"
#include "memory/byte_ranges.h"

namespace aicsim {

class CacheChecker final : public Observer {
 public:
  // This checker must hear each event before `races` does. Once `races` hears of a read that may poll for
  // another block's store, it counts the read as ordered after the store, which would mislead this checker.
  CacheChecker(CheckContext& context, RaceChecker& races)
      : context_(context), races_(races), cores_(context.topology.size()) {}

  Interests interests() const override { return interests_of<ScalarDelivery::GmOnly>(this); }
  void on_block_begin(const BlockEvent& block) override;
  void on_scalar_access(const ScalarAccess& scalar) override;
  void on_cache_flush(const CacheFlush& flush) override;
  void on_executed(const Executed& executed) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  using ByteMask = uint64_t;  // A mask has a bit for each byte of one cache line.

  // Describes the copy of a line that one core has in its cache.
  struct Copy {
    CoreId core{};
    ByteMask stale = 0;        // These bytes have been written in GM since the core fetched the line.
    ByteMask maybe_stale = 0;  // These were written before the fetch in this run, but nothing ensures that.
    InstrRef outdated_by;

    bool operator==(const Copy&) const = default;
  };

  // Describes one block's scalar stores to a line, which stay in the cache until a flush or the launch's end.
  struct Stores {
    int64_t block = 0;
    ByteMask bytes = 0;
    InstrRef by;
    std::optional<InstrRef> flushed_by;

    bool operator==(const Stores&) const = default;
  };

  struct Line {
    std::vector<Copy> copies;      // The copies are sorted by core.
    std::optional<Stores> stores;  // Only the block that stored last is remembered.

    bool operator==(const Line&) const = default;
  };

  // A line is contended if several blocks store to it with no flush and synchronisation between them. Each
  // writes the whole line back, so a store is lost unless all store the same bytes. Whether they also store
  // the same values is for the race checker to find.
  struct Contention {
    std::map<std::pair<CoreId, int64_t>, Stores> stores;  // The key is the core and the block.
    ByteMask bytes = 0;                                   // Some block has stored each of these bytes.
    bool takes_several_stores = false;
  };

  struct CoreState {
    int64_t block = 0;
    ByteRanges lines;                     // The core has a Copy in these lines.
    OffsetSet clean;                      // It also holds the clean lines with these numbers.
    std::optional<int64_t> latest_clean;  // The start of the clean line that it fetched last, until a flush.
  };

  // In these functions, `start` is the offset in GM of a line's first byte.
  bool try_load_clean(int64_t start, const ScalarAccess& scalar);
  void list_clean_copies(int64_t start);
  bool try_load_from_copy(int64_t start, const ScalarAccess& scalar);
  void load(int64_t start, const Line& line, const Copy& copy, const InstrRef& ref, ByteMask bytes);
  void fetch(int64_t start, Copy& copy, const ScalarAccess& scalar);
  void resolve_maybe_stale(Copy& copy, const ScalarAccess& scalar, ByteMask bytes);
  void store(int64_t start, Line& line, const Copy& copy, const ScalarAccess& scalar, ByteMask bytes);
  // Returns the bytes that the contending blocks have stored, or none if the line is not contended.
  ByteMask note_contention(int64_t start, const Line& line, const Stores& own);
  [[nodiscard]] ByteMask own_contended_bytes(int64_t start, CoreId core) const;
  void report_contention(int64_t start, const Contention& contention);
  void check_transfer(int64_t start, const Line& line, const Executed& executed, const Access& access);
  void check_visible(int64_t start, const Line& line, const InstrRef& reader, std::string_view actor,
                     ByteMask bytes);
  static void outdate(Line& line, const InstrRef& writer, ByteMask bytes, const Copy* through);
  void drop_copies(CoreId core, ByteRange bytes, std::optional<InstrRef> flush);
  void drop_all_copies(CoreId core, std::optional<InstrRef> flush);

  [[nodiscard]] bool is_own(const InstrRef& earlier, int64_t its_block, CoreId core) const;
  [[nodiscard]] bool precedes(const InstrRef& earlier, int64_t its_block, const InstrRef& later) const;
  [[nodiscard]] bool is_written_back(const Stores& stores, const InstrRef& before) const;
  [[nodiscard]] ByteMask bytes_in_line(const Access& access, int64_t start) const;
  [[nodiscard]] int64_t line_start(int64_t offset) const {
    return divide(offset, line_bytes()) * line_bytes();
  }
  [[nodiscard]] ByteRange line_numbers(ByteRange bytes) const {
    return {divide(bytes.from, line_bytes()), divide_up(bytes.to, line_bytes())};
  }
  [[nodiscard]] int64_t line_bytes() const { return context_.product.scalar.cache_line.count; }
  void report(const InstrRef& at, const InstrRef& other, std::string_view other_part, std::string message,
              std::string_view fix, Severity severity = Severity::Error);
  std::string describe(const InstrRef& ref, int64_t start, ByteMask bytes);

  CheckContext& context_;
  RaceChecker& races_;
  std::vector<CoreState> cores_;
  IntervalMap<Line> lines_;
  // A line that is only ever loaded is "clean". It has no entry in `lines_`, just a bit in each core that
  // holds it. These are the numbers of all the lines that have had such a bit since they last got an entry.
  OffsetSet clean_;
  std::map<int64_t, Contention> contentions_;  // The key is the line's start.
};

}  // namespace aicsim
