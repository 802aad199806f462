// Delivers Matmul's work to the cube. A core that has a cube does the work itself. A vector core sends it in
// a message to its cube core, which serves the requests of the block's vector cores in turn.
#pragma once

#include <functional>
#include <vector>

#include "ascendc/matmul/target.h"

namespace aicsim::api::mm {

struct Request {
  enum class Kind : uint8_t {
    Multiply,  // Compute `tiles`, and leave them in L0C.
    Store,     // Store the tiles in L0C to `targets`.
    Run,       // Compute every tile, and store it to `targets`.
    Stream,    // Work as Run does, but in Iterate's order, and reply after each of `parts` equal parts.
    Release,   // Give up L0C without storing it.
    Load,      // Run `copy`, which loads an input into L1 (the position TSCM).
    Leave,     // The vector core has finished.
  };

  Kind kind = Kind::Leave;
  const void* owner = nullptr;  // Identifies the Matmul object.
  Gemm gemm;
  std::vector<Tile> tiles;
  std::vector<Target> targets;
  bool accumulates = false;
  std::optional<LocalView> l0c;  // The kernel's own tensor for the sums.
  int64_t parts = 1;
  std::function<void()> copy;
  std::optional<uint8_t> reply_channel;
};

// Requests, and the replies to synchronous ones, use this message channel. Each Matmul object has two more
// for its asynchronous replies.
inline constexpr uint8_t kSyncChannel = 0;

// Submits a request without waiting. The message leaves after the core's earlier stores to GM, so the cube
// core reads what they wrote.
void submit(Request request);
// Returns when the cube has done the work or, on the cube's own core, when the work has been issued.
void submit_and_wait(Request request);
void await_reply(uint8_t channel);

// Serves requests on a cube core, until all the vector cores of its block have finished. If both vector cores
// share a Matmul's A and B (the option IBSHARE), both make each request and it is carried out once.
void serve();

int vector_cores_in_block();

}  // namespace aicsim::api::mm
