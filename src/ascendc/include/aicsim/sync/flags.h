// Ordering between the pipes of one core.
#pragma once

#include "aicsim/memory/tensor_view.h"

enum pipe_t : uint8_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t : int32_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};

void set_flag(pipe_t from, pipe_t to, int32_t id);
void wait_flag(pipe_t from, pipe_t to, int32_t id);
void pipe_barrier(pipe_t pipe);

namespace AscendC {

using TEventID = int8_t;

// The value of a HardEvent is 8 times its source pipe plus its destination pipe.
#define AICSIM_EVENT(from, to) from##_##to = PIPE_##from * 8 + PIPE_##to
#define AICSIM_EVENTS(a, b) a##_##b = PIPE_##a * 8 + PIPE_##b, b##_##a = PIPE_##b * 8 + PIPE_##a
// clang-format off
enum class HardEvent : uint8_t {
  AICSIM_EVENTS(S, V),       AICSIM_EVENTS(S, MTE2),    AICSIM_EVENTS(S, MTE3),
  AICSIM_EVENTS(V, M),       AICSIM_EVENTS(V, MTE1),    AICSIM_EVENTS(V, MTE2),   AICSIM_EVENTS(V, MTE3),
  AICSIM_EVENTS(M, MTE1),    AICSIM_EVENTS(M, MTE2),    AICSIM_EVENTS(M, FIX),
  AICSIM_EVENTS(MTE1, MTE2), AICSIM_EVENTS(MTE1, MTE3), AICSIM_EVENTS(MTE1, FIX),
  AICSIM_EVENTS(MTE2, MTE3), AICSIM_EVENTS(MTE2, FIX),  AICSIM_EVENTS(MTE3, FIX),
  AICSIM_EVENT(V, V),        AICSIM_EVENT(M, S),        AICSIM_EVENT(FIX, S),
};
// clang-format on
#undef AICSIM_EVENT
#undef AICSIM_EVENTS

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

}  // namespace AscendC

namespace aicsim::api {

constexpr pipe_t source_of(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) / 8);
}
constexpr pipe_t target_of(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) % 8);
}

void data_sync_barrier();
void lock_mutex(pipe_t pipe, int id);
void unlock_mutex(pipe_t pipe, int id);

}  // namespace aicsim::api

namespace AscendC {

template <HardEvent event>
AICSIM_API void SetFlag(int32_t eventID) {
  ::set_flag(aicsim::api::source_of(event), aicsim::api::target_of(event), eventID);
}

template <HardEvent event>
AICSIM_API void WaitFlag(int32_t eventID) {
  ::wait_flag(aicsim::api::source_of(event), aicsim::api::target_of(event), eventID);
}

template <pipe_t pipe>
AICSIM_API void PipeBarrier() {
  ::pipe_barrier(pipe);
}

template <MemDsbT memory>
AICSIM_API void DataSyncBarrier() {
  aicsim::api::data_sync_barrier();
}

using MutexID = uint8_t;

MutexID AllocMutexID();
void ReleaseMutexID(MutexID id);

struct Mutex {
  template <pipe_t pipe>
  AICSIM_API static void Lock(MutexID id) {
    aicsim::api::lock_mutex(pipe, id);
  }
  template <pipe_t pipe>
  AICSIM_API static void Unlock(MutexID id) {
    aicsim::api::unlock_mutex(pipe, id);
  }
};

template <pipe_t src, pipe_t dst>
class TQueSync {
 public:
  AICSIM_API void SetFlag(TEventID id) { ::set_flag(src, dst, id); }
  AICSIM_API void WaitFlag(TEventID id) { ::wait_flag(src, dst, id); }
};

}  // namespace AscendC
