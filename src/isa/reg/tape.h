// A tape is the recording of a vector function, together with all that follows from it without its data.
// The timing, the replay and the checkers read it, and it never changes.
//
// A load takes no mask, so the last load of a row reads past the row's end. A tape therefore lists only the
// bytes that are used, which means that they can reach a store. With a load of 64 floats, an Exp, and a store
// under a mask of 10 lanes, those are the load's first 40 bytes.
#pragma once

#include <memory>
#include <span>

#include "isa/overlap.h"
#include "isa/reg/recording.h"

namespace aicsim {

// What data decided in one run of a function.
struct Choices {
  std::vector<std::pair<RegValue, ByteSet>> masks;  // The masks that were computed from data.
  std::vector<UbRun> runs;                          // The runs of the indexed steps, in order.
  std::vector<uint32_t> first_run;                  // For each step, and for the end, an index into `runs`.
};

struct Tape : Recording {
  struct StepFacts {
    uint32_t first_run = 0;
    uint16_t runs = 0;
    uint16_t used_from = 0;  // The used bytes of the first result lie in this range.
    uint16_t used_to = 0;
    bool is_used = false;      // The step has an effect on memory, or a result that is used.
    bool needs_mask = false;   // The mask may disable a lane that is used.
    bool is_picked = false;    // Data decides the step's runs, so those listed are an estimate.
    bool starts_loop = false;  // The step begins the first pass of a loop that goes round at least once.
  };

  struct OpFacts {
    int64_t steps = 0;
    bool is_picked = false;  // Some of its steps are.
    ByteRange first;         // The first run that it touches, or an empty range.
    ByteRange extent;        // The range from the lowest byte that it touches to the highest.
  };

  // The bytes that one operation touches, joined over its steps. The access has no buffer yet.
  struct OpAccess {
    uint16_t op = 0;
    Access access;
  };

  // With `choices`, nothing on the tape is left to data, and its accesses are exact.
  explicit Tape(Recording recording, const Choices* choices = nullptr);

  [[nodiscard]] std::span<const UbRun> runs_of(size_t step) const {
    return std::span(runs).subspan(step_facts[step].first_run, step_facts[step].runs);
  }
  // Returns the bits of a mask, or null if they depend on data. kNoValue enables every lane.
  [[nodiscard]] const ByteSet* known_mask(RegValue value) const {
    return mask_numbers[value] == kUnknownMask ? nullptr : &masks[mask_numbers[value]];
  }
  // Whether data decides which bytes are read or written.
  [[nodiscard]] bool is_dynamic() const { return picks_reads || picks_writes; }

  static constexpr uint32_t kUnknownMask = UINT32_MAX;

  std::vector<StepFacts> step_facts;
  std::vector<OpFacts> op_facts;
  std::vector<UbRun> runs;
  std::vector<OpAccess> accesses;
  std::vector<ByteSet> masks;
  std::vector<uint32_t> mask_numbers;  // For each value, an index into `masks`, or kUnknownMask.
  // For each value, where the replay keeps it. No result shares a slot with a source of its own step, and
  // slot 0, that of kNoValue, is never written.
  std::vector<uint16_t> slots;
  int slot_count = 1;

  bool picks_reads = false;
  bool picks_writes = false;
  bool has_unknown_masks = false;  // A mask that is used depends on data.
  bool uses_unset = false;         // A register is used before anything has written it.
  bool uses_count = false;         // The AR register is read or written.
};

}  // namespace aicsim
