// The bodies of TPipe and TBufPool, which hand out on-chip memory to queues and buffers.
#include "aicsim/memory/tpipe.h"

#include <exception>
#include <utility>
#include <vector>

#include "ascendc/core/call_editor.h"
#include "ascendc/core/checks.h"
#include "ascendc/core/registers.h"
#include "ascendc/matmul/tscm.h"
#include "ascendc/memory/local_memory.h"
#include "ascendc/memory/queues.h"
#include "ascendc/memory/reserved_ub.h"
#include "ascendc/sync/events.h"

namespace aicsim::api {
namespace {

using AscendC::TPosition;

constexpr int kMostBuffers = 64;
constexpr int64_t kMostPoolBuffers = 16;

struct Pool {
  Space space = Space::Ub;
  int64_t start = 0;
  Bytes size;
  Bytes used;
  std::vector<QueueId> queues;
  int64_t buffers = 0;
  int64_t most_buffers = kMostPoolBuffers;  // The pool's bufIDSize, or its upper limit until that is known.
};

struct PipeState {
  AscendC::TPipe* live = nullptr;
  int buffers = 0;
  std::vector<Pool> pools;  // The pool with id 1 comes first.
};

PipeState& pipe_state() { return core().state<PipeState>(); }

void begin_pipe_call(std::string_view api) {
  core().port.charge_call(core().product.scalar.queue_call);
  if (pipe_state().live != nullptr) return;
  report_error(FindingKind::InvalidArgument, fmt::format("{} is called after the TPipe was destroyed", api),
               "call Init on the TPipe first");
}

Pool& pool_named(PoolId id) {
  const size_t index = size_t{static_cast<uint32_t>(id)} - 1;
  if (index < pipe_state().pools.size()) return pipe_state().pools[index];
  fail_with_fix(FindingKind::InvalidArgument, "a TBufPool is used that has no memory",
                "call InitBufPool for it first");
}

void check_fit(const Pool& pool, Space space, Bytes size, Bytes room) {
  require_that(space == pool.space, "a TBufPool in {} is asked for memory in {}", name_of(pool.space),
               name_of(space));
  if (size <= room) return;
  report_error(FindingKind::Capacity,
               fmt::format("a TBufPool of {} bytes is asked for {}, but has {} left", pool.size.count,
                           size.count, std::max<int64_t>(room.count, 0)));
}

int64_t take_bytes(PoolId from, Space space, Bytes size) {
  if (from == PoolId::None) return reserve(space, size);
  Pool& pool = pool_named(from);
  check_fit(pool, space, size, pool.size - pool.used);
  pool.used += size;
  return pool.start + (pool.used - size).count;
}

void count_buffer() {
  if (++pipe_state().buffers != kMostBuffers + 1) return;
  report_error(FindingKind::Capacity,
               fmt::format("InitBuffer passes a TPipe's limit of {} buffers", kMostBuffers),
               "cut several tensors from one TBuf with GetWithOffset");
}

void count_buffer(Pool& pool) {
  if (++pool.buffers <= pool.most_buffers) return;
  warn(FindingKind::Capacity,
       fmt::format("InitBuffer makes {} buffers in a TBufPool, but its bufIDSize is {}", pool.buffers,
                   pool.most_buffers),
       fmt::format("raise the pool's second template argument, to at most {}", kMostPoolBuffers));
}

// Frees all of a pool's buffers. Some calls use the top of UB as scratch, and warn if a buffer lies there. An
// empty pool holds no data, so its range is taken out of that check.
void empty_pool(Pool& pool) {
  pool.used = {};
  pool.buffers = 0;
  if (pool.space == Space::Ub) forget_ub_buffers(pool.start, pool.size);
}

Bytes rounded_to_blocks(int64_t bytes) { return {round_up(bytes, kBlockBytes)}; }

LocalView new_buffer(PoolId from, TPosition position, int64_t bytes, std::string_view label) {
  from == PoolId::None ? count_buffer() : count_buffer(pool_named(from));
  const Bytes size = rounded_to_blocks(bytes);
  return declare_buffer(position, take_bytes(from, space_of(position), size), size, label);
}

// Returns a label such as "VECIN queue". The core keeps only a view of it, so the strings are static.
std::string_view queue_label(TPosition position) {
  static const auto kLabels = [] {
    std::array<std::string, static_cast<size_t>(TPosition::MAX) + 1> labels;
    for (size_t i = 0; i < labels.size(); ++i) {
      labels.at(i) = fmt::format("{} queue", position_name(static_cast<TPosition>(i)));
    }
    return labels;
  }();
  return kLabels.at(static_cast<size_t>(position));
}

void require_plain_queue(const QueueShape& shape) {
  if (!shape.converts_layout || shape.path.dst == TPosition::TSCM) return;
  require_api("TQue.nd2nz or nz2nd");
  fail(FindingKind::Unsupported, "aicsim does not model queues that convert between ND and NZ");
}

void close_pipe() {
  close_queues();
  release_all_flags();
  release_local_memory();
  mm::release_tscm();
  pipe_state() = {};
}

}  // namespace

void begin_pipe(AscendC::TPipe* pipe) {
  require_api("TPipe");
  if (pipe_state().live == pipe) end_pipe(pipe, PipeEnd::Destroy);
  if (pipe_state().live == nullptr) {
    pipe_state().live = pipe;
  } else {
    report_error(FindingKind::SyncMisuse, "a second TPipe is made while the first is live",
                 "share one TPipe by pointer or through GetTPipePtr, or call Destroy on the first");
    release_local_memory();  // The second hands out the same bytes as the first.
    pipe_state().buffers = 0;
  }
  init_registers();
}

// A second TPipe shares the first one's buffers and events, so resetting either frees them all.
void reset_pipe(AscendC::TPipe* pipe) { begin_pipe(pipe_state().live != nullptr ? pipe_state().live : pipe); }

void end_pipe(const AscendC::TPipe* pipe, PipeEnd how) {
  if (std::uncaught_exceptions() > 0 || !on_core() || pipe_state().live != pipe) return;
  close_pipe();
  if (how == PipeEnd::Destroy) barrier_all();
  // The destructor nearly always ends the kernel, where a barrier would only add a misleading stall to the
  // report. So the barrier is put off until the kernel declares another buffer.
  if (how == PipeEnd::Destructor) barrier_before_next_buffer();
}

AscendC::TPipe* current_pipe() { return pipe_state().live; }

QueueId init_queue(PoolId pool, const QueueShape& shape, int32_t count, int64_t bytes) {
  begin_pipe_call("InitBuffer");
  require_plain_queue(shape);
  demand_range("InitBuffer", "num", count, 1, kMostBuffers);
  if (count == 1 && is_edited(EditableCall::SingleBufferQueue)) count = 2;
  const TPosition position = buffer_position(shape.path);
  std::vector<LocalView> buffers(count);
  const bool is_tscm = position == TPosition::TSCM && pool == PoolId::None && in_mix_kernel();
  for (LocalView& buffer : buffers) {
    buffer = is_tscm ? mm::take_tscm(rounded_to_blocks(bytes), shape.is_block_wide)
                     : new_buffer(pool, position, bytes, queue_label(position));
  }
  const QueueId id = open_queue(shape, buffers);
  if (pool != PoolId::None) pool_named(pool).queues.push_back(id);
  return id;
}

QueueId init_queue_at(const QueueShape& shape, std::initializer_list<Placement> placements) {
  begin_pipe_call("InitBuffer");
  require_plain_queue(shape);
  const TPosition position = buffer_position(shape.path);
  std::vector<LocalView> buffers;
  for (const Placement& place : placements) {
    require_range("InitBuffer", "an address", place.offset, 0, UINT32_MAX);
    require_range("InitBuffer", "a length", place.bytes, 0, UINT32_MAX);
    count_buffer();
    buffers.push_back(
        declare_buffer(position, place.offset, rounded_to_blocks(place.bytes), queue_label(position)));
  }
  return open_queue(shape, buffers);
}

QueueId init_unplaced_queue(const QueueShape& shape, int32_t count) {
  begin_pipe_call("InitStartBufHandle");
  require_plain_queue(shape);
  require_range("InitStartBufHandle", "num", count, 1, kMostBuffers);
  return open_queue(shape, std::vector<LocalView>(count));
}

void place_queue_buffer(PoolId pool, QueueId id, uint32_t index, Placement place) {
  begin_pipe_call("InitBufHandle");
  pool_named(pool).queues.push_back(id);
  const TPosition position = buffer_position(id);
  set_queue_buffer(
      id, index,
      declare_buffer(position, place.offset, rounded_to_blocks(place.bytes), queue_label(position)));
}

LocalView place_buffer(PoolId pool, TPosition position, Placement place) {
  begin_pipe_call("InitBufHandle");
  pool_named(pool);
  return declare_buffer(position, place.offset, rounded_to_blocks(place.bytes), "TBuf");
}

LocalView init_buffer(PoolId pool, TPosition position, int64_t bytes) {
  begin_pipe_call("InitBuffer");
  return new_buffer(pool, position, bytes, "TBuf");
}

LocalView whole_buffer(const LocalView& buffer) { return part_of_buffer(buffer, 0, buffer.bytes); }

LocalView part_of_buffer(const LocalView& buffer, int64_t offset, int64_t bytes) {
  core().port.charge_call();
  // A TBuf with no memory is no error yet: kernels often call Get on every TBuf, and use only some.
  if (buffer.position == TPosition::GM) return buffer;
  if (offset % kBlockBytes != 0) {
    warn(FindingKind::Misaligned,
         fmt::format("bufOffset of GetWithOffset is {}, which is not a multiple of {} bytes", offset,
                     kBlockBytes));
  }
  if (offset + bytes > buffer.bytes) {  // Only an access to those bytes is an error.
    warn(FindingKind::OutOfBounds,
         fmt::format("a TBuf of {} bytes is asked for {} bytes from offset {}", buffer.bytes, bytes, offset));
  }
  LocalView part = buffer;
  part.offset += offset;
  part.bytes = bytes;
  return part;
}

PoolId init_pool(PoolId parent, TPosition position, int64_t bytes, const PoolId* shared) {
  begin_pipe_call("InitBufPool");
  require_api("TBufPool");
  Pool pool{.space = space_of(position), .size = rounded_to_blocks(bytes)};
  if (shared == nullptr) {
    pool.start = take_bytes(parent, pool.space, pool.size);
  } else {
    const Pool& other = pool_named(*shared);
    check_fit(other, pool.space, pool.size, other.size);
    pool.start = other.start;
  }
  declare_buffer(position, pool.start, pool.size, "TBufPool");
  empty_pool(pool);
  if (parent != PoolId::None) {
    const Pool& outer = pool_named(parent);
    pool.most_buffers = outer.most_buffers - (shared == nullptr ? outer.buffers : 0);
  }
  pipe_state().pools.push_back(std::move(pool));
  return static_cast<PoolId>(pipe_state().pools.size());
}

void limit_pool(PoolId id, uint32_t buffers) {
  const int64_t most = std::exchange(pool_named(id).most_buffers, buffers);
  if (buffers <= most) return;
  warn(FindingKind::Capacity,
       fmt::format("bufIDSize of this TBufPool is {}, but may be at most {}", buffers, most),
       fmt::format("a pool has up to {} buffers, and one cut from another no more than that has left",
                   kMostPoolBuffers));
}

uint32_t pool_start(PoolId id) { return pool_named(id).start; }

void reset_pool(PoolId id) {
  begin_pipe_call("Reset");
  Pool& pool = pool_named(id);
  for (const QueueId queue : pool.queues) invalidate_queue(queue);
  empty_pool(pool);
  barrier_all();
}

}  // namespace aicsim::api

void AscendC::InitSocState() {
  aicsim::api::require_api("InitSocState");
  aicsim::api::init_registers();
}
