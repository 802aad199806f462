// The state that the simulator keeps for each Matmul object of a kernel, on the core whose code calls it.
#pragma once

#include <string_view>

#include "ascendc/matmul/service.h"

namespace aicsim::api::mm {

inline constexpr int kMostObjects = 4;

// Says which core does an object's multiplications.
enum class Mode : uint8_t {
  Coupled,     // This core multiplies, as it has both a cube and a vector unit.
  CubeOnly,    // This is a cube core, and multiplies for itself.
  Client,      // The vector core sends requests to its cube core.
  DualMaster,  // The cube core multiplies, running the same code as its vector core.
  Idle,        // No core multiplies: this is a vector core under ASCENDC_CUBE_ONLY.
};

// The results that the cube is writing to the workspace in GM, for the kernel to fetch one by one. Its parts
// are the tiles of an asynchronous Iterate, or the batches of IterateNBatch.
struct ResultStream {
  Gemm gemm;
  Target workspace;
  int64_t parts = 0;
  bool is_of_batches = false;
  int64_t fetched = 0;
};

struct Object {
  Gemm gemm;
  std::optional<Mode> mode;  // This is empty until the object is registered.
  bool has_tiling = false;
  bool has_new_inputs = false;  // A or B has been set, but not yet multiplied.
  int number = 0;               // The object's position in REGIST_MATMUL_OBJ.
  uint8_t sub_block = 0;
  std::optional<GlobalView> workspace;
  BatchCall batch_counts;

  int64_t next_tile = 0;
  std::vector<Tile> tiles_in_l0c;
  bool holds_l0c = false;  // L0C holds a tile that the kernel has not fetched.
  std::optional<ResultStream> stream;
  int64_t runs_to_await = 0;

  // Returns whether each tile that goes to UB is split between the two vector cores.
  [[nodiscard]] bool halves_tiles() const {
    return mode == Mode::Client && gemm.shares_both() && vector_cores_in_block() == 2;
  }
  // Makes the next Iterate start again from the first tile.
  void forget_tiles() {
    next_tile = 0;
    tiles_in_l0c.clear();
    holds_l0c = false;
  }
  // The cube core replies on one channel for each streamed tile, and on another when all of C is done.
  [[nodiscard]] uint8_t tile_channel() const { return 1 + 2 * number; }
  [[nodiscard]] uint8_t run_channel() const { return 2 + 2 * number; }
  [[nodiscard]] Request request(Request::Kind kind) const {
    return {.kind = kind, .owner = this, .gemm = gemm};
  }
};

// These find an object's state, and charge the scalar unit for a call. ready_object ends the run if the
// object has no tiling.
Object& object_of(const Handle& handle);
Object& ready_object(const Handle& handle, std::string_view api);

// Returns whether this is a vector core that sends its Matmul requests to its cube core.
bool is_client();

// Records that the object's inputs may have changed, so that what L1 holds of them is loaded again.
void invalidate_l1(Object& object);

// Waits for the streamed tiles that the kernel never fetched. Their replies would otherwise be taken for
// those of the next stream.
void close_stream(Object& object);

// Records that the object computes, and warns if another one has computed without calling End.
void begin_computing(const Object& object);
void mark_ended(const Object& object);

}  // namespace aicsim::api::mm
