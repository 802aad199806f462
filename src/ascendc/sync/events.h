// Flags and barriers between the pipes of one core, for use inside Ascend C calls, and the core's pool of
// event ids. They work with or without a TPipe.
#pragma once

#include "aicsim/sync/flags.h"
#include "isa/sync.h"

namespace aicsim::api {

// Converts the API's pipe_t, which must not be PIPE_ALL, to the simulator's Pipe.
constexpr Pipe pipe_named(pipe_t pipe) { return static_cast<Pipe>(pipe); }
static_assert(pipe_named(PIPE_M) == Pipe::Cube && pipe_named(PIPE_FIX) == Pipe::Fixpipe);

// These issue SetFlag, WaitFlag and PipeBarrier. They do nothing for a pipe that the core lacks.
void raise_flag(const Flag& flag);
void await_flag(const Flag& flag);
void barrier(Pipe pipe);
void barrier_all();

// Makes later instructions of `to` wait for the earlier ones of `from`. It borrows the highest free event id,
// because kernels that number their own events count up from 0.
void order_pipes(Pipe from, Pipe to);

// Takes the lowest free event id until it is released. If none is free, that is an error which names `api`.
Flag take_flag(std::string_view api, Pipe from, Pipe to);
void release_flag(const Flag& flag);
void release_all_flags();

}  // namespace aicsim::api
