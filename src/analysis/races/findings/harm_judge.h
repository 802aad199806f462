// Decides whether a race is harmless, which makes it a warning and not an error. A race is harmless if every
// order of the unordered accesses gives the same bytes, as when two cores both store zeros.
//
// The verdict must not depend on which access came first in this run. So the judge "watches" writes even
// before they have raced with anything: it compares each with the bytes that it replaces. Watching every
// write would double the cost of a run, so each source line has a budget on each core, which a few large
// changes or many writes use up. The budget has no limit once the line has had a harmless race. A write past
// the budget counts as changing its bytes, which can only turn a warning into an error.
#pragma once

#include "analysis/races/findings/race_log.h"
#include "analysis/races/findings/value_history.h"
#include "analysis/races/order/access_order.h"

namespace aicsim {

class HarmJudge {
 public:
  // Tells whether something has written all of these bytes of GM.
  using IsDefined = std::function<bool(const Access&)>;

  // Collects the earlier accesses that conflict with one new access.
  struct Conflicts {
    bool is_watched = false;  // The new access is a write that the judge watches.
    bool any = false;
    ValueHistory::Records earlier;  // The list is filled only for a watched write.
    std::vector<Race> races;

    void add(const AccessRecord& record) {
      any = true;
      if (is_watched) earlier.push_back(record);
    }
  };

  HarmJudge(CheckContext& context, const AccessOrder& order, RaceLog& log, IsDefined is_defined)
      : context_(context), order_(order), log_(log), is_defined_(std::move(is_defined)) {}

  void begin_launch() { budgets_.assign(context_.topology.size(), {}); }
  void end_launch();

  [[nodiscard]] bool watches(const InstrRef& write) {
    return budget_of(write) > 0 || (!harmless_sites_.empty() && harmless_sites_.contains(write.site));
  }
  // Returns the part of each burst outside which an atomic add's source holds only zeros.
  [[nodiscard]] ByteRange nonzero_part(const Executed& atomic_add) const;

  // Takes an access that is about to take effect, and hands its races to the log with their verdicts. A
  // write's races follow only once its new bytes are known. `values` belongs to the access's memory.
  void take(const AccessRecord& record, Conflicts& conflicts, ValueHistory& values) {
    if (conflicts.is_watched || !conflicts.races.empty())
      return judge({std::move(conflicts), record, &values});
    const bool is_first_touch = record.access.start.space == Space::Gm && !conflicts.any;
    if (record.access.kind != AccessKind::Read && !is_first_touch) values.on_unknown_write(record.access);
  }

  // The instruction whose accesses were taken last has now taken effect.
  void on_executed() {
    for (Judged& write : instruction_writes_)
      finish_write(write, write.before.empty() ? nullptr : pointer_to(write.record));
    instruction_writes_.clear();
  }
  // The scalar store that was taken last stores these bytes. A store through a raw pointer gives none, so the
  // judge reads them from memory at its core's next step.
  void on_scalar_store(CoreId core, std::span<const std::byte> stored);
  // The core's scalar code is about to take its next step. If that step is a load, `load` points at it.
  void on_scalar_step(CoreId core, const Access* load = nullptr) {
    if (!scalar_stores_.empty()) finish_scalar_store(core, load);
  }

 private:
  static constexpr int32_t kBudgetBytes = 512 << 10;

  // Holds an access while it is being judged. The fields after `values` are only for writes.
  struct Judged : Conflicts {
    AccessRecord record;
    ValueHistory* values = nullptr;
    std::vector<std::byte> before;  // The old bytes are packed here, unless they are known to be undefined.
    bool is_preset = false;         // The old bytes are in GM, and are all defined.
    // A copy through raw pointers announces its store, then its load, and only then copies. Other cores may
    // run in between, and their races with the store are errors if the store then changes its bytes.
    bool may_await_source = true;
    std::vector<Race> races_if_changed;
  };

  int32_t& budget_of(const InstrRef& write) {
    std::vector<int32_t>& sites = budgets_[index_of(write.core)];
    const auto site = static_cast<size_t>(write.site);
    if (site >= sites.size()) sites.resize(site + 1, kBudgetBytes);
    return sites[site];
  }

  void judge(Judged access);
  void begin_write(Judged write);
  void finish_scalar_store(CoreId core, const Access* load);
  void catch_up_with_raw_stores(const Judged& access);
  // In the next two functions, `after` points at the new contents of the write's first byte.
  void finish_write(Judged& write, const std::byte* after);
  [[nodiscard]] static ByteRanges changes_of(const Judged& write, const std::byte* after);
  static void record_values(const Judged& write, const ByteRanges& changed);
  [[nodiscard]] bool is_harmless(const Race& race, const ValueHistory& values) const;
  void log(Race race, bool is_harmless);
  [[nodiscard]] const std::byte* pointer_to(const AccessRecord& record) const {
    return context_.data.up_to_date(record.by.core).pointer_to(record.access.start);
  }

  CheckContext& context_;
  const AccessOrder& order_;
  RaceLog& log_;
  IsDefined is_defined_;
  std::vector<std::vector<int32_t>> budgets_;  // The bytes left, by core and then by source location.
  std::set<SiteId> harmless_sites_;
  // These writes have been taken, and their new bytes are not yet known.
  std::vector<Judged> instruction_writes_;
  std::map<CoreId, Judged> scalar_stores_;
};

}  // namespace aicsim
