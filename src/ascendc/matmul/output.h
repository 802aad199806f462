// What the calls that return C, such as GetTensorC and IterateAll, have in common: checking their
// destinations, and waiting for the cube. A Request is a piece of work for the cube, which a vector core
// sends to its cube core as a message.
#pragma once

#include <span>

#include "ascendc/matmul/object.h"

namespace aicsim::api::mm {

// Checks that the object has its inputs and a valid tiling, and makes the cube load the inputs afresh.
void prepare_to_compute(Object& object, std::string_view api);

// These describe a call's destination in GM or in UB. They check that it can hold `tile`, which must be the
// tile that reaches furthest.
Target gm_target(const Gemm& gemm, std::string_view api, const Output& output, const Tile& tile);
Target ub_target(const Object& object, const Gemm& gemm, std::string_view api, const Output& output,
                 const Tile& tile);

// Returns the pipe that must wait before the cube may write results. On a core with a cube that is the pipe
// that stores them. On a vector core it is MTE3, since a request to the cube core leaves after MTE3's work.
Pipe cube_side();
// Makes `waiter` wait for every pipe that can touch UB.
void wait_for_ub_users(Pipe waiter);

// Carries out a request that also writes `tiles` to UB. Any pipe may use the tensor afterwards.
void submit_into_ub(const Object& object, Request request, const Target& ub, std::span<const Tile> tiles);

// Submits a request that writes nothing to UB. With `is_sync`, this waits for the request to end. Otherwise,
// `will_be_awaited` says that a later await_run will wait for the request.
void submit_run(Object& object, Request request, bool is_sync, bool will_be_awaited);
// Waits for the oldest request that submit_run left to be awaited, and returns false if there is none.
bool await_run(Object& object);

// Returns the tensor of SetWorkspace for the call `api`, once earlier asynchronous calls have filled it.
GlobalView take_workspace(Object& object, std::string_view api);
void open_stream(Object& object, const ResultStream& stream);

}  // namespace aicsim::api::mm
