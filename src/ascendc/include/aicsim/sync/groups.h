// Groups of cores that a kernel manages itself, in GM that it has cleared. A GroupBarrier synchronises some
// of the vector cores. A CubeResGroupHandle is a group of cube cores that serve messages from vector cores.
#pragma once

#include "aicsim/core/system.h"

namespace AscendC {

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

enum class CubeMsgState : uint8_t { FREE, VALID, QUIT, FAKE };

struct CubeGroupMsgHead {
  CubeMsgState msgState;
  uint8_t aivID;
};

}  // namespace AscendC

namespace aicsim::api {

class GroupMeeting {
 public:
  GroupMeeting(uint8_t* workspace, uint32_t arrivers, uint32_t waiters);

  void Arrive(uint32_t arriveIndex);
  void Wait(uint32_t waitIndex);
  [[nodiscard]] uint64_t GetWorkspaceLen() const;

 private:
  uint8_t* workspace_;
  int64_t arrivers_;
  int64_t waiters_;
  int32_t arrivals_ = 0;  // This core's calls of Arrive so far.
  int32_t waits_ = 0;
};

// The untyped part of CubeResGroupHandle. Each queue is a ring of four messages. The workspace in GM holds
// the first message of every queue, then the second of every queue, and so on.
class MessageRings {
 public:
  using Serve = void (*)(void* server, void* message);

  MessageRings() = default;
  MessageRings(uint8_t* workspace, int block_start, int block_size, int queues, uint32_t message_bytes);

  void AssignQueue(uint8_t queueIdIn);
  AICSIM_API void SetSkipMsg(uint8_t skipCnt) { skipped_ = skipCnt; }

  [[nodiscard]] uint32_t workspace_bytes() const;
  [[nodiscard]] bool is_served_here() const;
  // Passes each message of this cube core's queues to `call`, and returns when all of those queues have quit.
  void serve(Serve call, void* server);

 protected:
  void* allocate();
  // Sends a message, and returns its place in the ring. With no `body`, it writes only the state.
  uint16_t post(void* message, const void* body, AscendC::CubeMsgState state) const;
  [[nodiscard]] bool is_free(uint16_t slot, bool waits) const;
  uint16_t release(void* message, const AscendC::CubeMsgState* awaited) const;

 private:
  [[nodiscard]] uint8_t* message_at(int slot, int queue) const;
  [[nodiscard]] uint16_t slot_of(const void* message) const;
  [[nodiscard]] int own_queue() const;

  uint8_t* workspace_ = nullptr;
  int first_cube_ = 0;
  int cubes_ = 0;
  int queues_ = 0;
  uint32_t message_bytes_ = 0;
  int queue_ = -1;
  int next_slot_ = 0;
  int skipped_ = 0;
};

}  // namespace aicsim::api

namespace AscendC {

template <PipeMode pipeMode>
class GroupBarrier : public aicsim::api::GroupMeeting {
  static_assert(pipeMode == PipeMode::MTE3_MODE, "GroupBarrier takes only MTE3_MODE");

 public:
  using GroupMeeting::GroupMeeting;
};

class KfcWorkspace {
 public:
  AICSIM_API KfcWorkspace(uint8_t* workspace) : next_(workspace) {}

  AICSIM_API uint8_t* GetKfcWorkspace() const { return next_; }
  AICSIM_API void UpdateKfcWorkspace(uint32_t offset) { next_ += offset; }

 private:
  uint8_t* next_;
};

template <class CubeMsgType>
class CubeResGroupHandle : public aicsim::api::MessageRings {
 public:
  CubeResGroupHandle() = default;
  AICSIM_API CubeResGroupHandle(uint8_t* workspace, uint8_t blockStart, uint8_t blockSize,
                                uint8_t msgQueueSize, uint8_t /*evtIDIn*/)
      : MessageRings(workspace, blockStart, blockSize, msgQueueSize, sizeof(CubeMsgType)) {}

  template <PipeMode pipeMode = PipeMode::SCALAR_MODE>
  AICSIM_API CubeMsgType* AllocMessage() {
    return static_cast<CubeMsgType*>(allocate());
  }
  template <PipeMode pipeMode = PipeMode::SCALAR_MODE>
  AICSIM_API uint16_t PostMessage(CubeMsgType* msg, const CubeMsgType& msgInput) {
    return post(msg, &msgInput, CubeMsgState::VALID);
  }
  AICSIM_API uint16_t PostFakeMsg(CubeMsgType* msg) { return post(msg, nullptr, CubeMsgState::FAKE); }
  AICSIM_API void SetQuit(CubeMsgType* msg) { post(msg, nullptr, CubeMsgState::QUIT); }
  template <bool sync = true>
  AICSIM_API bool Wait(uint16_t offset) {
    return is_free(offset, sync);
  }

  AICSIM_API uint16_t FreeMessage(CubeMsgType* msg) { return release(msg, nullptr); }
  AICSIM_API uint16_t FreeMessage(CubeMsgType* msg, CubeMsgState waitState) {
    return release(msg, &waitState);
  }
};

// Makes a group. On the group's cube cores the call serves messages, and returns when their queues have quit.
template <int groupID, class MatmulApiType, template <class, class> class CallBack, class CubeMsgType>
AICSIM_API CubeResGroupHandle<CubeMsgType> CreateCubeResGroup(KfcWorkspace& desc, uint8_t blockStart,
                                                              uint8_t blockSize, uint8_t msgQueueSize,
                                                              uint8_t* tiling) {
  CubeResGroupHandle<CubeMsgType> handle(desc.GetKfcWorkspace(), blockStart, blockSize, msgQueueSize, 0);
  desc.UpdateKfcWorkspace(handle.workspace_bytes());
  if (!handle.is_served_here()) return handle;
  MatmulApiType mm;
  CallBack<MatmulApiType, CubeMsgType> callBack;
  callBack.Init(callBack, mm, tiling);
  auto call = [&](void* message) { callBack.Call(mm, static_cast<CubeMsgType*>(message), handle); };
  handle.serve([](void* server, void* message) { (*static_cast<decltype(call)*>(server))(message); }, &call);
  return handle;
}

}  // namespace AscendC
