// Multiplies matrices on the running core's cube, with the same basic calls and flags that a kernel would
// use. For each step along K, MTE2 loads ahead from GM into L1, MTE1 moves a "base block" of A (baseM x
// baseK) and of B (baseK x baseN) to L0, and one Mmad adds their product to the tile of C in L0C. A finished
// tile is then stored.
//
// No flag stays set between two calls, so a kernel may stop at any point. That holds with double buffering
// too: the flag that frees one buffer is both set and awaited just before the instruction that reads the
// other buffer.
#pragma once

#include <functional>
#include <span>

#include "ascendc/matmul/mx_scales.h"
#include "ascendc/matmul/operand.h"
#include "ascendc/matmul/tile_store.h"

namespace aicsim::api::mm {

class Engine {
 public:
  // Computes one tile, or two under OUTER_PRODUCT, and leaves them in L0C. `owner` identifies the Matmul
  // object. `into` is the kernel's own tensor for the sums, if it has one.
  void multiply(const void* owner, const Gemm& gemm, std::span<const Tile> tiles, bool accumulates,
                const std::optional<LocalView>& into);
  // Stores the tiles that the last multiply left in L0C.
  void store(const void* owner, const Gemm& gemm, std::span<Target> targets);
  // Computes and stores every tile of this core's part of C.
  void run(const Gemm& gemm, const TileOrder& order, std::span<Target> targets,
           const std::function<void()>& after_tile);
  // Under IBShare, one vector core leaves an input in L1 for the other. This cancels that reuse, as when
  // the second core skips its turn by calling IterateAll with fakeMsg.
  void drop_shared_input() { holds_shared_input_ = false; }
  // Clears the unit flags of a tile that the kernel ended without fetching.
  void end();

 private:
  // The buffers through which A or B passes in L1 and L0.
  struct InputPath {
    Operand operand;
    L1Cache cache;
    std::optional<MxScales> mx;
    L1Cache mx_cache;
    LocalView mx_in_l1;  // The part of L1 that holds the scales of the block last awaited.
    LocalView l0;
    int64_t buffers = 1;
    int64_t buffer = 0;           // The half of `l0` that is in use.
    std::optional<Block> loaded;  // The base block that is in that half.

    // Returns the part of L1 that holds the block, and makes MTE1 wait for its load.
    LocalView await(const Block& block);
    // Moves the block from `slot` in L1 to L0, unless it is already in L0. Its MX scales go with it.
    LocalView fetch(const Block& block, const LocalView& slot);
  };
  using TileAt = std::function<Tile(int64_t)>;

  void prepare(const Gemm& gemm);
  void lay_out_l1(const Gemm& gemm, bool keeps_a, bool keeps_b);
  void lay_out_l0(const Gemm& gemm);
  void begin_pass(const Gemm& gemm, int64_t tiles, const TileAt& tile_at);
  void end_pass(const Gemm& gemm);

  [[nodiscard]] L0cTile shape_of(const Gemm& gemm, const Tile& tile) const;
  L0cTile take_l0c(const Gemm& gemm, const Tile& tile, int64_t buffer, bool wants_unit_flags);
  // Goes back to ordinary flags for a tile that has unit flags, but that no single Fixpipe will read whole.
  void drop_unit_flags();
  void compute(const Gemm& gemm, const L0cTile& result, bool accumulates);
  LocalView fetch_bias(const Gemm& gemm, const Tile& tile);
  LocalView fetch_scales(const Gemm& gemm, const Tile& tile);
  void write(const Gemm& gemm, std::span<const L0cTile> results, std::span<Target> targets);

  uint64_t version_ = 0;
  bool holds_shared_input_ = false;  // L1 holds an IBSHARE input that the other vector core may reuse.
  Bytes tscm_;
  InputPath a_;
  InputPath b_;
  L1Cache bias_;
  int64_t step_ = 0;  // Counts the Mmads since begin_pass.

  std::optional<Chunk> bias_in_table_;
  bool table_is_in_use_ = false;  // The latest Mmad may still be reading the bias table.
  LocalView scales_;
  std::optional<int64_t> scales_in_l1_;

  int64_t l0c_buffers_ = 1;
  int64_t l0c_buffer_ = 0;
  bool uses_unit_flags_ = false;
  const void* owner_ = nullptr;
  std::vector<L0cTile> results_;
  bool results_are_stored_ = true;
};

}  // namespace aicsim::api::mm
