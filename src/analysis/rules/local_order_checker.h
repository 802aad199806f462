// Finds a missing LocalMemBar: two accesses of one vector function to the same bytes of UB, one of them a
// store, that nothing orders. The chip starts a function's instructions out of order, and keeps only these:
//
//   - An instruction follows those that made its operands, as when a store writes what was computed in place.
//   - Loads and stores through one register follow each other.
//   - A LocalMemBar makes later accesses of one kind wait for earlier ones of another.
//
// An unaligned access shares a partial block with its neighbour, through a buffer. A store's last partial
// block is written only when a later store completes it, or by StoreUnAlignPost. A load's first partial block
// has been read earlier, by LoadUnAlignPre or by the previous load.
//
// A load that may overtake a store is an error. The other pairs are warnings, and so is a pair with a barrier
// of the wrong direction between, since the vendor's own examples get that wrong and pass.
#pragma once

#include <unordered_map>

#include "analysis/check_context.h"

namespace aicsim {

class LocalOrderChecker final : public Observer {
 public:
  // The first unordered pair of steps of two operations.
  struct Hazard {
    size_t earlier = 0;
    size_t later = 0;
    int64_t address = 0;
    int size = 0;
    std::optional<size_t> barrier;  // The last barrier between the two.
    // Set if the two would be in order, but for the buffer of the earlier store or of the later load.
    enum class Buffer : uint8_t { None, OfStore, OfLoad } buffer = Buffer::None;
  };

  explicit LocalOrderChecker(CheckContext& context) : context_(context) {}

  Interests interests() const override { return interests_of(this); }
  void on_ending(const Executed& executed) override;

 private:
  struct Verdict {
    std::weak_ptr<const Tape> tape;  // It keeps another tape from taking this one's address.
    std::vector<Hazard> hazards;
  };

  void report(const InstrRef& ref, const VectorFunction& function, const Hazard& hazard);

  CheckContext& context_;
  std::unordered_map<const Tape*, Verdict> verdicts_;  // A loop issues the same tape again and again.
};

}  // namespace aicsim
