// Queues (TQue) and plain buffers (TBuf). A TPipe gives them memory. A queue object holds only an id, and its
// state lives in the simulator.
#pragma once

#include <type_traits>

#include "aicsim/core/constraint.h"
#include "aicsim/memory/local_tensor.h"

namespace aicsim::api {

// The data path that a queue stands for. It decides where the buffers lie and which two pipes are ordered.
struct QueuePath {
  AscendC::TPosition src = AscendC::TPosition::GM;
  AscendC::TPosition dst = AscendC::TPosition::GM;
};

// Returns the path that TQue<position> is short for, such as GM to VECIN for VECIN.
constexpr QueuePath path_through(AscendC::TPosition position) {
  using AscendC::TPosition;
  switch (position) {
    case TPosition::VECOUT:
    case TPosition::CO2: return {position, TPosition::GM};
    case TPosition::A2: return {TPosition::A1, position};
    case TPosition::B2: return {TPosition::B1, position};
    case TPosition::C2:
    case TPosition::C2PIPE2GM: return {TPosition::C1, position};
    case TPosition::CO1: return {position, TPosition::CO2};
    default: return {TPosition::GM, position};
  }
}

class BufferSource;

enum class QueueId : uint32_t { None };

// Identifies a TBufPool's memory. None stands for the TPipe's own.
enum class PoolId : uint32_t { None };

struct QueueShape {
  QueuePath path;
  int32_t depth = 1;
  bool converts_layout = false;
  bool is_block_wide = false;  // Both vector cores of a block share each TSCM buffer in L1.
};

struct Placement {
  int64_t offset = 0;
  int64_t bytes = 0;
};

// These serve a kernel's own buffer pool class, which makes a queue and then places each of its buffers.
QueueId init_unplaced_queue(const QueueShape& shape, int32_t count);
void place_queue_buffer(PoolId pool, QueueId id, uint32_t index, Placement place);
LocalView place_buffer(PoolId pool, AscendC::TPosition position, Placement place);

struct QueueStatus {
  int32_t queued = 0;
  bool has_room = false;
  bool has_idle_buffer = false;
};

LocalView alloc_tensor(QueueId id);
void free_tensor(QueueId id, const LocalView& tensor);
bool enqueue(QueueId id, const LocalView& tensor, QueuePath path);
LocalView dequeue(QueueId id);
QueueStatus queue_status(QueueId id);
void free_all_events(QueueId id);

// These serve TBuf's Get and GetWithOffset.
LocalView whole_buffer(const LocalView& buffer);
LocalView part_of_buffer(const LocalView& buffer, int64_t offset, int64_t bytes);

template <auto mask>
constexpr bool converts_layout() {
  if constexpr (std::is_pointer_v<decltype(mask)>) {
    return mask->nd2nz || mask->nz2nd;
  } else {
    return (mask & 3) != 0;
  }
}

template <auto mask>
constexpr bool is_block_wide() {
  if constexpr (std::is_pointer_v<decltype(mask)>) {
    return mask->scmBlockGroup;
  } else {
    return (mask & 4) != 0;
  }
}

}  // namespace aicsim::api

namespace AscendC {

using TBufHandle = uint8_t*;

struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
 public:
  template <class T>
  AICSIM_API LocalTensor<T> AllocTensor() {
    check_form<false>();
    return LocalTensor<T>(aicsim::api::alloc_tensor(aicsim::api::load_watched(id_)));
  }
  template <class T>
  AICSIM_API void AllocTensor(LocalTensor<T>& tensor) {
    check_form<true>();
    tensor = LocalTensor<T>(aicsim::api::alloc_tensor(id_));
  }
  template <class T>
  AICSIM_API void FreeTensor(const LocalTensor<T>& tensor) {
    aicsim::api::free_tensor(id_, tensor.view());
  }

  template <class T>
  AICSIM_API bool EnQue(const LocalTensor<T>& tensor) {
    return aicsim::api::enqueue(id_, tensor.view(), {src, dst});
  }
  template <TPosition srcUserPos, TPosition dstUserPos, class T>
  AICSIM_API bool EnQue(const LocalTensor<T>& tensor) {
    return aicsim::api::enqueue(id_, tensor.view(), {srcUserPos, dstUserPos});
  }

  // This form only waits. It is for a kernel that still holds the tensor which it queued.
  AICSIM_API void DeQue() { aicsim::api::dequeue(id_); }
  template <class T>
  AICSIM_API LocalTensor<T> DeQue() {
    check_form<false>();
    return LocalTensor<T>(aicsim::api::dequeue(id_));
  }
  template <class T>
  AICSIM_API void DeQue(LocalTensor<T>& tensor) {
    check_form<true>();
    tensor = LocalTensor<T>(aicsim::api::dequeue(id_));
  }
  template <TPosition srcUserPos, TPosition dstUserPos, class T>
  AICSIM_API LocalTensor<T> DeQue() {
    return DeQue<T>();
  }

  AICSIM_API bool VacantInQue() { return aicsim::api::queue_status(id_).has_room; }
  AICSIM_API bool HasTensorInQue() { return aicsim::api::queue_status(id_).queued > 0; }
  AICSIM_API int32_t GetTensorCountInQue() { return aicsim::api::queue_status(id_).queued; }
  AICSIM_API bool HasIdleBuffer() { return aicsim::api::queue_status(id_).has_idle_buffer; }
  AICSIM_API void FreeAllEvent() { aicsim::api::free_all_events(id_); }

  AICSIM_API void InitStartBufHandle(TBufHandle /*startBufhandle*/, uint8_t num, uint32_t /*len*/) {
    aicsim::api::store_watched(id_, aicsim::api::init_unplaced_queue(
                                        {{src, dst}, depth, aicsim::api::converts_layout<mask>()}, num));
  }
  template <class Pool>
  AICSIM_API void InitBufHandle(Pool* bufPool, uint32_t index, TBufHandle /*bufhandle*/, uint32_t curPoolAddr,
                                uint32_t len) {
    aicsim::api::place_queue_buffer(bufPool->pool_id(), id_, index, {curPoolAddr, len});
  }

 private:
  friend class aicsim::api::BufferSource;

  template <bool is_in_place>
  AICSIM_API static void check_form() {
    if constexpr (is_in_place && depth != 0) {
      aicsim::api::warn_of_constraint(
          "AllocTensor and DeQue take a tensor argument only on a queue of depth 0",
          "use the form that returns the tensor");
    } else if constexpr (!is_in_place && depth == 0) {
      aicsim::api::warn_of_constraint("AllocTensor and DeQue return no tensor on a queue of depth 0",
                                      "pass the tensor as an argument, or give the queue a depth");
    }
  }

  aicsim::api::QueueId id_ = aicsim::api::QueueId::None;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue
    : public TQueBind<aicsim::api::path_through(pos).src, aicsim::api::path_through(pos).dst, depth, mask> {};

template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

template <TPosition pos = TPosition::LCM>
class TBuf {
 public:
  template <class T>
  AICSIM_API LocalTensor<T> Get() const {
    aicsim::api::load_watched(buffer_.bytes);
    return LocalTensor<T>(aicsim::api::whole_buffer(buffer_));
  }
  template <class T>
  AICSIM_API LocalTensor<T> Get(uint32_t len) const {
    return GetWithOffset<T>(len, 0);
  }
  template <class T>
  AICSIM_API LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) const {
    aicsim::api::load_watched(buffer_.bytes);
    return LocalTensor<T>(
        aicsim::api::part_of_buffer(buffer_, bufOffset, size * aicsim::api::kElementBits<T> / 8));
  }

  // A TBuf also takes these two calls of a queue. They always give its one buffer, and set no flags.
  template <class T>
  AICSIM_API LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <class T>
  AICSIM_API void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

  AICSIM_API void InitStartBufHandle(TBufHandle /*startBufhandle*/, uint8_t num, uint32_t /*len*/) {
    if (num != 1) aicsim::api::warn_of_constraint("num of InitStartBufHandle must be 1 for a TBuf", "pass 1");
    buffer_ = {};
  }
  template <class Pool>
  AICSIM_API void InitBufHandle(Pool* bufPool, uint32_t /*index*/, TBufHandle /*bufhandle*/,
                                uint32_t curPoolAddr, uint32_t len) {
    aicsim::api::store_watched(buffer_,
                               aicsim::api::place_buffer(bufPool->pool_id(), pos, {curPoolAddr, len}));
  }

 private:
  friend class aicsim::api::BufferSource;
  aicsim::api::LocalView buffer_;
};

}  // namespace AscendC
