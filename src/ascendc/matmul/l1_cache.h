// Caches one of Matmul's inputs in slots of L1, and loads them from GM ahead of the cube.
//
// A pass is a sequence of Mmads (steps) that is known in advance, and each step needs one chunk of the input.
// A chunk that is in no slot replaces the least recently needed one, as soon as the last step that reads the
// old chunk has been issued. With two slots and the chunks a, b, c, the loads of a and b start at once, and c
// replaces a after step 0.
#pragma once

#include <functional>
#include <vector>

#include "ascendc/matmul/gemm.h"
#include "isa/sync.h"

namespace aicsim::api::mm {

// Identifies the part of an input that one load brings, by the position of its first element.
struct Chunk {
  int64_t outer = 0;  // Along M for A, and along N for B and the bias.
  int64_t k = 0;
  int64_t matrix = 0;  // Which matrix of a batch.

  bool operator==(const Chunk&) const = default;
};

class L1Cache {
 public:
  struct Pass {
    int64_t steps = 0;
    std::function<std::optional<Chunk>(int64_t step)> chunk_at;
    std::function<void(const LocalView& slot, Chunk)> load;
    int loads_in_flight = 1;  // Each load in flight holds a pair of event ids.
  };

  // Divides `memory` into slots, and returns the bytes that they take. This empties the cache, unless
  // `may_keep` is set and the slots stay where they are.
  Bytes lay_out(const LocalView& memory, int64_t slots, Bytes slot_size, bool may_keep = false);

  void begin(Pass pass);
  // Issues the next load that the pass needs, unless it would overwrite what step `now` or a later one reads.
  bool load_ahead(int64_t now);
  // Returns the slot that holds the chunk, and makes MTE1 wait until it has arrived.
  LocalView await(Chunk chunk);
  // Ends the pass. No flag stays set, provided that every step has awaited its chunk.
  void end();

 private:
  struct Slot {
    LocalView memory;
    std::optional<Chunk> chunk;
    int64_t needed_at = 0;
    std::optional<Flag> arriving;
  };
  // Each of these flags is set again only after a wait for the other, so neither can be set twice.
  struct Handshake {
    Flag vacated;
    Flag filled;
  };

  std::vector<Slot> slots_;
  Pass pass_;
  std::vector<Handshake> handshakes_;
  int64_t planned_ = 0;  // The number of steps whose chunks have been given a slot.
  size_t issued_ = 0;
  size_t awaited_ = 0;
};

}  // namespace aicsim::api::mm
