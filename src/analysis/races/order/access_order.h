// Decides whether one access to memory surely precedes another. HappensBefore keeps a vector clock for each
// pipe, which says what the kernel's flags and barriers have ordered before it. This class adds the order
// that comes without them: from the hardware, from the waits that the vendor's compiler inserts (auto-sync),
// and from one core seeing what another has stored.
#pragma once

#include "analysis/races/access_record.h"
#include "analysis/races/order/happens_before.h"
#include "product/product.h"

namespace aicsim {

// In each function the two accesses share a byte, and `later` is the current access of its pipe.
class AccessOrder {
 public:
  AccessOrder(const Product& product, size_t cores) : product_(product), clocks_(cores) {}

  void begin_launch(bool auto_sync);
  [[nodiscard]] HappensBefore& clocks() { return clocks_; }
  [[nodiscard]] const HappensBefore& clocks() const { return clocks_; }

  // Returns whether `earlier` is already ordered first, so that auto-sync need not insert a wait.
  [[nodiscard]] bool precedes(const AccessRecord& earlier, const AccessRecord& later) const;
  // Is like `precedes`, but does not count a store as earlier merely because the core has seen its value.
  [[nodiscard]] bool always_precedes(const AccessRecord& earlier, const AccessRecord& later) const;
  // Auto-sync makes GetValue and SetValue wait for the vector, MTE2 and MTE3 pipes, and the other way round.
  static bool is_auto_synced(const AccessRecord& one, const AccessRecord& other);

  // Returns whether the two may go together, because they are ordered or are atomics that commute. Any order
  // that `later` creates is added to the clocks.
  bool try_order(const AccessRecord& earlier, AccessRecord& later);
  // Orders `read` after another block's store whose value it has seen, and after all that preceded the store.
  void order_after_seen_store(const AccessRecord& store, const AccessRecord& read);

 private:
  // A clock cannot say that one DMA store has ended while earlier ones may not have, so the stores that a
  // core has seen are listed. The key is the reader's core, and the store's core, source location and
  // address.
  using SeenKey = std::tuple<CoreId, CoreId, SiteId, int64_t>;
  static SeenKey seen_key(const AccessRecord& store, const AccessRecord& read) {
    return {read.by.core, store.by.core, store.by.site, store.access.start.offset};
  }

  [[nodiscard]] bool pipe_keeps_order(const AccessRecord& earlier, const AccessRecord& later) const;

  const Product& product_;
  bool auto_sync_ = true;
  HappensBefore clocks_;
  std::map<SeenKey, uint64_t> seen_stores_;  // The value is the store's sequence number.
};

}  // namespace aicsim
