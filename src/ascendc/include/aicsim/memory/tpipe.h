// TPipe and TBufPool, which hand out on-chip memory and event ids.
#pragma once

#include <initializer_list>
#include <tuple>

#include "aicsim/copy/data_copy.h"
#include "aicsim/memory/queue.h"
#include "aicsim/sync/flags.h"

namespace AscendC {
class TPipe;
}

namespace aicsim::api {

enum class PipeEnd : uint8_t { Destroy, DestroyWithoutBarrier, Destructor };

void begin_pipe(AscendC::TPipe* pipe);
void reset_pipe(AscendC::TPipe* pipe);
void end_pipe(const AscendC::TPipe* pipe, PipeEnd how);
AscendC::TPipe* current_pipe();

QueueId init_queue(PoolId pool, const QueueShape& shape, int32_t count, int64_t bytes);
QueueId init_queue_at(const QueueShape& shape, std::initializer_list<Placement> placements);
LocalView init_buffer(PoolId pool, AscendC::TPosition position, int64_t bytes);
LocalView pop_stack_buffer(AscendC::TPosition position);

// Makes a pool from the memory of `parent`, or over the same bytes as `shared` if that is given.
PoolId init_pool(PoolId parent, AscendC::TPosition position, int64_t bytes, const PoolId* shared);
// Limits a pool to `buffers` buffers, which is the TBufPool's bufIDSize.
void limit_pool(PoolId id, uint32_t buffers);
void reset_pool(PoolId id);
uint32_t pool_start(PoolId id);

// The SPM buffer, to which a kernel spills UB. It is in L1 if there is no `workspace`.
enum class Spill : uint8_t { Write, Read };
void init_spm(const GlobalView* workspace, int64_t bytes);
void spill(Spill way, const LocalView& tensor, const AscendC::DataCopyParams& params, int64_t offset);
void spill(Spill way, const LocalView& tensor, int64_t count, int64_t offset);

int8_t alloc_event_id(AscendC::HardEvent event);
int8_t fetch_event_id(AscendC::HardEvent event);
void release_event_id(AscendC::HardEvent event, int8_t id);

// The calls that TPipe and TBufPool share.
class BufferSource {
 public:
  template <AscendC::TPosition src, AscendC::TPosition dst, int32_t depth, auto mask>
  AICSIM_API bool InitBuffer(AscendC::TQueBind<src, dst, depth, mask>& que, uint8_t num, uint32_t len) {
    store_watched(
        que.id_,
        init_queue(pool_, {{src, dst}, depth, converts_layout<mask>(), is_block_wide<mask>()}, num, len));
    return true;
  }
  template <AscendC::TPosition src, AscendC::TPosition dst, int32_t depth, auto mask, class... Offsets,
            class... Sizes>
  AICSIM_API bool InitBuffer(AscendC::TQueBind<src, dst, depth, mask>& que,
                             const std::tuple<Offsets, Sizes>&... addrs) {
    store_watched(que.id_, init_queue_at({{src, dst}, depth, converts_layout<mask>()},
                                         {Placement{static_cast<int64_t>(std::get<0>(addrs)),
                                                    static_cast<int64_t>(std::get<1>(addrs))}...}));
    return true;
  }
  template <AscendC::TPosition pos>
  AICSIM_API bool InitBuffer(AscendC::TBuf<pos>& buf, uint32_t len) {
    store_watched(buf.buffer_, init_buffer(pool_, pos, len));
    return true;
  }

  template <class Pool>
  AICSIM_API bool InitBufPool(Pool& bufPool, uint32_t len) {
    bufPool.adopt_pool(init_pool(pool_, Pool::kPosition, len, nullptr));
    return true;
  }
  template <class Pool, class Shared>
  AICSIM_API bool InitBufPool(Pool& bufPool, uint32_t len, const Shared& shareBuf) {
    const PoolId shared = shareBuf.pool_id();
    bufPool.adopt_pool(init_pool(pool_, Pool::kPosition, len, &shared));
    return true;
  }

 protected:
  explicit BufferSource(PoolId pool) : pool_(pool) {}

  PoolId pool_;
};

// A TBufPool holds this id until InitBufPool gives it memory.
inline constexpr PoolId kNoPoolYet{~uint32_t{0}};

}  // namespace aicsim::api

namespace AscendC {

class TPipe : public aicsim::api::BufferSource {
 public:
  AICSIM_API TPipe() : BufferSource(aicsim::api::PoolId::None) { Init(); }
  AICSIM_API ~TPipe() { aicsim::api::end_pipe(this, aicsim::api::PipeEnd::Destructor); }

  AICSIM_API void Init() { aicsim::api::begin_pipe(this); }
  AICSIM_API void Reset() { aicsim::api::reset_pipe(this); }
  AICSIM_API void Destroy() { aicsim::api::end_pipe(this, aicsim::api::PipeEnd::Destroy); }
  AICSIM_API void DestroyWithoutPipeAll() {
    aicsim::api::end_pipe(this, aicsim::api::PipeEnd::DestroyWithoutBarrier);
  }

  template <HardEvent evt>
  AICSIM_API TEventID AllocEventID() {
    return aicsim::api::alloc_event_id(evt);
  }
  template <HardEvent evt>
  AICSIM_API void ReleaseEventID(TEventID id) {
    aicsim::api::release_event_id(evt, id);
  }
  template <HardEvent evt>
  AICSIM_API TEventID FetchEventID() {
    return aicsim::api::fetch_event_id(evt);
  }
  AICSIM_API TEventID FetchEventID(HardEvent evt) { return aicsim::api::fetch_event_id(evt); }

  AICSIM_API void InitSpmBuffer(int32_t bufferSize) { aicsim::api::init_spm(nullptr, bufferSize); }
  template <class T>
  AICSIM_API void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bufferSize) {
    aicsim::api::init_spm(&workspace.view(), bufferSize);
  }
  // `Extent` is a number of elements, or DataCopyParams.
  template <class T, class Extent = DataCopyParams>
  AICSIM_API void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, const Extent& extent,
                                 int32_t writeOffset = 0) {
    aicsim::api::spill(aicsim::api::Spill::Write, writeBuffer.view(), extent, writeOffset);
  }
  template <class T, class Extent = DataCopyParams>
  AICSIM_API void ReadSpmBuffer(const LocalTensor<T>& readBuffer, const Extent& extent,
                                int32_t readOffset = 0) {
    aicsim::api::spill(aicsim::api::Spill::Read, readBuffer.view(), extent, readOffset);
  }
};

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public aicsim::api::BufferSource {
 public:
  static constexpr TPosition kPosition = pos;

  AICSIM_API TBufPool() : BufferSource(aicsim::api::kNoPoolYet) {}

  AICSIM_API void Reset() { aicsim::api::reset_pool(pool_); }

  AICSIM_API void adopt_pool(aicsim::api::PoolId pool) {
    aicsim::api::store_watched(pool_, pool);
    aicsim::api::limit_pool(pool, bufIDSize);
  }
  [[nodiscard]] AICSIM_API aicsim::api::PoolId pool_id() const { return pool_; }
};

template <class T, TPosition pos>
AICSIM_API bool PopStackBuffer(LocalTensor<T>& popLocal) {
  popLocal = LocalTensor<T>(aicsim::api::pop_stack_buffer(pos));
  return popLocal.GetLength() > 0;
}

// Puts the atomic mode and the vector mask back to their defaults, as a new TPipe does.
void InitSocState();

}  // namespace AscendC

// Makes the kernel's own class into a buffer pool, which places its buffers with InitBufHandle.
#define EXTERN_IMPL_BUFPOOL(EXT_BUFPOOL, POSITION, BUFID_SIZE)                                       \
 private:                                                                                            \
  ::aicsim::api::PoolId aicsim_pool_ = ::aicsim::api::kNoPoolYet;                                    \
  uint32_t aicsim_start_ = 0;                                                                        \
  uint32_t aicsim_address_ = 0;                                                                      \
  uint8_t aicsim_buffers_ = 0;                                                                       \
  uint8_t aicsim_handles_[BUFID_SIZE] = {};                                                          \
                                                                                                     \
 public:                                                                                             \
  static constexpr ::AscendC::TPosition kPosition = POSITION;                                        \
  AICSIM_API void adopt_pool(::aicsim::api::PoolId pool) {                                           \
    aicsim_pool_ = pool;                                                                             \
    aicsim_start_ = ::aicsim::api::pool_start(pool);                                                 \
    Init();                                                                                          \
  }                                                                                                  \
  AICSIM_API ::aicsim::api::PoolId pool_id() const { return aicsim_pool_; }                          \
  AICSIM_API void Init() {                                                                           \
    aicsim_address_ = aicsim_start_;                                                                 \
    aicsim_buffers_ = 0;                                                                             \
  }                                                                                                  \
  AICSIM_API void Reset() {                                                                          \
    ::aicsim::api::reset_pool(aicsim_pool_);                                                         \
    Init();                                                                                          \
  }                                                                                                  \
  AICSIM_API ::AscendC::TBufHandle GetBufHandle(uint8_t offset) { return aicsim_handles_ + offset; } \
  AICSIM_API void SetCurAddr(uint32_t curAddr) { aicsim_address_ = curAddr; }                        \
  AICSIM_API uint32_t GetCurAddr() const { return aicsim_address_; }                                 \
  AICSIM_API void SetCurBufSize(uint8_t curBufSize) { aicsim_buffers_ = curBufSize; }                \
  AICSIM_API uint8_t GetCurBufSize() const { return aicsim_buffers_; }

// Kernels call GetTPipePtr both with and without the namespace.
AICSIM_API inline AscendC::TPipe* GetTPipePtr() { return aicsim::api::current_pipe(); }
namespace AscendC {
using ::GetTPipePtr;
}
