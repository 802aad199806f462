#include "ascendc/memory/queues.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ascendc/core/checks.h"
#include "ascendc/sync/events.h"

namespace aicsim::api {
namespace {

using AscendC::TPosition;

// One buffer of a queue.
struct QueueSlot {
  LocalView buffer;
  bool in_use = false;
  bool is_counted = false;    // The buffer counts among the tensors held at its position.
  std::optional<Flag> freed;  // FreeTensor set this flag, and the next AllocTensor waits for it.
};

struct QueuedTensor {
  LocalView tensor;
  std::optional<Flag> ready;  // EnQue set this flag, and DeQue waits for it.
};

struct Queue {
  QueueShape shape;
  size_t first_slot = 0;
  size_t slots = 0;
  size_t next_slot = 0;  // Buffers are handed out in turn, which is what makes double buffering work.
  std::vector<QueuedTensor> entries;
  LocalView latest;         // The tensor that was last allocated or queued.
  bool is_invalid = false;  // The queue's TBufPool has been reset.

  [[nodiscard]] bool has_room() const { return shape.depth == 0 || std::ssize(entries) < shape.depth; }
  [[nodiscard]] std::string_view position() const { return position_name(buffer_position(shape.path)); }
};

// All queues of a core. The ids of queues and slots count from 1 and are never reused, so that a queue or a
// tensor which has outlived its TPipe is recognised.
struct QueueTable {
  std::vector<Queue> queues;
  std::vector<QueueSlot> slots;
  uint32_t closed_queues = 0;
  uint32_t closed_slots = 0;
  std::array<int, static_cast<size_t>(TPosition::MAX) + 1> held{};  // The tensors in use at each position.
};

QueueTable& queue_table() { return core().state<QueueTable>(); }

std::span<QueueSlot> slots_of(const Queue& queue) {
  return std::span(queue_table().slots).subspan(queue.first_slot, queue.slots);
}

Queue* find_queue(QueueId id) {
  const size_t index = size_t{static_cast<uint32_t>(id)} - queue_table().closed_queues - 1;
  return index < queue_table().queues.size() ? &queue_table().queues[index] : nullptr;
}

[[gnu::cold]] Finding lacks_buffers(std::string_view api, QueueId id) {
  return {.kind = FindingKind::InvalidArgument,
          .message = fmt::format(
              "{} is called on a queue that {}", api,
              id == QueueId::None ? "has no buffers" : "lost its buffers when its TPipe was reset or ended"),
          .fix = "call InitBuffer for the queue first"};
}

Queue& queue_named(std::string_view api, QueueId id) {
  if (Queue* queue = find_queue(id)) return *queue;
  core().port.fail(lacks_buffers(api, id));
  __builtin_unreachable();
}

// Charges the scalar unit for a call on a queue, and returns that queue. One that has no buffers is an error,
// and gives null: the call then does nothing, and any tensor that it returns has no memory.
Queue* begin_queue_call(std::string_view api, QueueId id) {
  core().port.charge_call(core().product.scalar.queue_call);
  Queue* queue = find_queue(id);
  if (queue == nullptr) core().port.report(lacks_buffers(api, id));
  return queue;
}

// Returns the buffer that a tensor lies in, or null if no open queue handed the tensor out.
QueueSlot* slot_behind(const LocalView& tensor) {
  const size_t index = size_t{tensor.queue_slot} - queue_table().closed_slots - 1;
  return index < queue_table().slots.size() ? &queue_table().slots[index] : nullptr;
}

// Within UB, VECIN stands for the copy in, VECCALC for the vector pipe, and VECOUT for the copy out.
bool follows_copy_in(QueuePath path) {
  return path.src == TPosition::VECIN && (path.dst == TPosition::VECCALC || path.dst == TPosition::VECOUT);
}
bool precedes_copy_out(QueuePath path) {
  return (path.src == TPosition::VECIN || path.src == TPosition::VECCALC) && path.dst == TPosition::VECOUT;
}

Pipe producer_on(QueuePath path) {
  if (path.src == TPosition::GM || follows_copy_in(path)) return Pipe::Mte2;
  if (path.src == TPosition::CO1) return Pipe::Cube;
  if (path.dst == TPosition::GM) return Pipe::Vector;
  return Transfer{.dst = {.space = space_of(path.dst)}, .src = {.space = space_of(path.src)}}.pipe();
}

Pipe consumer_on(QueuePath path) {
  if (path.src == TPosition::CO1) return space_of(TPosition::CO2) == Space::Ub ? Pipe::Vector : Pipe::Fixpipe;
  if (path.dst == TPosition::GM || precedes_copy_out(path)) return Pipe::Mte3;
  switch (space_of(path.dst)) {
    case Space::Ub: return Pipe::Vector;
    case Space::L1: return Pipe::Mte1;
    case Space::FixpipeBuffer: return Pipe::Fixpipe;
    default: return Pipe::Cube;
  }
}

// Takes an event id and sets its flag. A pipe needs no flag to follow itself, so then it returns nothing.
std::optional<Flag> set_new_flag(std::string_view api, Pipe from, Pipe to) {
  if (from == to) return std::nullopt;
  const Flag flag = take_flag(api, from, to);
  raise_flag(flag);
  return flag;
}

// Waits for a flag, if there is one, and releases its event id.
void consume_flag(std::optional<Flag>& flag) {
  if (!flag) return;
  await_flag(*flag);
  release_flag(*flag);
  flag.reset();
}

// The manual allows each position as many buffers as there are event ids, yet VECCALC shares the ids of
// VECIN. So when freed buffers hold them all, this waits early for one, provided it or `taker` is at VECCALC.
void spare_an_id(const QueueSlot& taker, Pipe from, Pipe to) {
  std::vector<QueueSlot>& slots = queue_table().slots;
  const int ids = core().product.sync.flag_ids;
  const auto holds_id = [&](const QueueSlot& slot) {
    return slot.freed && slot.freed->from == from && slot.freed->to == to;
  };
  if (std::ssize(slots) <= ids || std::ranges::count_if(slots, holds_id) < ids) return;
  const auto spare = std::ranges::find_if(slots, [&](const QueueSlot& slot) {
    return holds_id(slot) &&
           (slot.buffer.position == TPosition::VECCALC || taker.buffer.position == TPosition::VECCALC);
  });
  if (spare != slots.end()) consume_flag(spare->freed);
}

void consume_flags(Queue& queue) {
  for (QueuedTensor& entry : queue.entries) consume_flag(entry.ready);
  for (QueueSlot& slot : slots_of(queue)) consume_flag(slot.freed);
}

int& held_at_position(const QueueSlot& slot) {
  return queue_table().held.at(static_cast<size_t>(slot.buffer.position));
}

// Each tensor in use may need an event id, so the vendor's manual allows a position one tensor per id.
void count_held(const Queue& queue, QueueSlot& slot) {
  slot.is_counted = true;
  const int most = core().product.sync.flag_ids;
  if (++held_at_position(slot) <= most) return;
  warn(FindingKind::SyncMisuse,
       fmt::format("AllocTensor makes {} tensors held at {}, but {} allows {}", held_at_position(slot),
                   queue.position(), core().product.name, most),
       "call FreeTensor earlier, or use a TBuf for what never passes through a queue");
}

void uncount_held(QueueSlot& slot) {
  if (std::exchange(slot.is_counted, false)) --held_at_position(slot);
}

void check_has_depth(std::string_view api, const Queue& queue) {
  if (queue.shape.depth != 0) return;
  warn(FindingKind::InvalidArgument, fmt::format("the manual does not support {} on a queue of depth 0", api),
       "give the queue a depth of 1 or more");
}

}  // namespace

TPosition buffer_position(QueuePath path) {
  return path.dst == TPosition::GM || path.src == TPosition::CO1 ? path.src : path.dst;
}

QueueId open_queue(const QueueShape& shape, std::span<const LocalView> buffers) {
  QueueTable& all = queue_table();
  all.queues.push_back({.shape = shape, .first_slot = all.slots.size(), .slots = buffers.size()});
  for (const LocalView& buffer : buffers) {
    all.slots.push_back({.buffer = buffer});
    all.slots.back().buffer.queue_slot = all.closed_slots + static_cast<uint32_t>(all.slots.size());
  }
  if (!buffers.empty()) all.queues.back().latest = slots_of(all.queues.back()).front().buffer;
  return static_cast<QueueId>(all.closed_queues + all.queues.size());
}

TPosition buffer_position(QueueId id) { return buffer_position(queue_named("InitBufHandle", id).shape.path); }

void set_queue_buffer(QueueId id, uint32_t index, LocalView buffer) {
  const std::span<QueueSlot> slots = slots_of(queue_named("InitBufHandle", id));
  require_range("InitBufHandle", "index", index, 0, std::ssize(slots) - 1);
  buffer.queue_slot = slots[index].buffer.queue_slot;
  slots[index].buffer = buffer;
}

void invalidate_queue(QueueId id) {
  Queue& queue = queue_named("Reset", id);
  consume_flags(queue);
  queue.is_invalid = true;
  if (std::ranges::none_of(slots_of(queue), &QueueSlot::is_counted)) return;
  std::ranges::for_each(slots_of(queue), uncount_held);
  warn(FindingKind::SyncMisuse,
       fmt::format("a TBufPool is reset while a tensor of its {} queue has not been freed", queue.position()),
       "call FreeTensor on each of the pool's tensors first");
}

void close_queues() {
  QueueTable& all = queue_table();
  for (Queue& queue : all.queues) consume_flags(queue);
  all = {.closed_queues = all.closed_queues + static_cast<uint32_t>(all.queues.size()),
         .closed_slots = all.closed_slots + static_cast<uint32_t>(all.slots.size())};
}

LocalView alloc_tensor(QueueId id) {
  Queue* queue = begin_queue_call("AllocTensor", id);
  if (queue == nullptr) return {};
  if (queue->is_invalid) {
    warn(FindingKind::SyncMisuse,
         "AllocTensor takes a buffer that became invalid when its TBufPool was reset",
         "call InitBuffer for the queue again after Reset");
  }
  for (size_t tried = 0; tried < queue->slots; ++tried) {
    QueueSlot& slot = slots_of(*queue)[queue->next_slot];
    queue->next_slot = (queue->next_slot + 1) % queue->slots;
    if (slot.in_use) continue;
    slot.in_use = true;
    count_held(*queue, slot);
    consume_flag(slot.freed);
    queue->latest = slot.buffer;
    return slot.buffer;
  }
  // A chip would wait for ever, since only this core could free a buffer.
  fail_with_fix(FindingKind::SyncMisuse,
                fmt::format("AllocTensor finds no free buffer in its {} queue, which has {}",
                            queue->position(), queue->slots),
                "call FreeTensor on a tensor that is done with, or give InitBuffer more buffers");
}

void free_tensor(QueueId id, const LocalView& tensor) {
  const Queue* queue = begin_queue_call("FreeTensor", id);
  if (queue == nullptr) return;
  QueueSlot* slot = slot_behind(tensor);
  if (slot == nullptr)
    return report_error(FindingKind::SyncMisuse, "FreeTensor is given a tensor that no queue handed out");
  if (!slot->in_use)
    return report_error(FindingKind::SyncMisuse, "FreeTensor is given a tensor that is already free");
  slot->in_use = false;
  uncount_held(*slot);
  const Pipe from = consumer_on(queue->shape.path);
  const Pipe to = producer_on(queue->shape.path);
  spare_an_id(*slot, from, to);
  slot->freed = set_new_flag("FreeTensor", from, to);
}

bool enqueue(QueueId id, const LocalView& tensor, QueuePath path) {
  Queue* queue = begin_queue_call("EnQue", id);
  if (queue == nullptr) return false;
  const QueueSlot* slot = slot_behind(tensor);
  demand_that(tensor.position != TPosition::GM, "EnQue is given a LocalTensor that was never given memory");
  if (slot != nullptr && !slot->in_use)
    report_error(FindingKind::SyncMisuse, "EnQue is given a tensor that has been freed");
  if (!queue->has_room()) {
    warn(FindingKind::SyncMisuse,
         fmt::format("EnQue refuses the tensor: its {} queue of depth {} is full", queue->position(),
                     queue->shape.depth),
         "call DeQue first, or raise the queue's depth");
    return false;
  }
  queue->latest = slot != nullptr ? slot->buffer : tensor;
  queue->entries.push_back({queue->latest, set_new_flag("EnQue", producer_on(path), consumer_on(path))});
  return true;
}

LocalView dequeue(QueueId id) {
  Queue* queue = begin_queue_call("DeQue", id);
  if (queue == nullptr) return {};
  if (queue->entries.empty()) {  // The manual says that only its CPU debugging mode checks this.
    report_error(FindingKind::SyncMisuse,
                 fmt::format("DeQue is called on an empty {} queue", queue->position()),
                 "pair each DeQue with an earlier EnQue on the same queue");
    return queue->latest;
  }
  QueuedTensor entry = queue->entries.front();
  queue->entries.erase(queue->entries.begin());
  consume_flag(entry.ready);
  return entry.tensor;
}

QueueStatus queue_status(QueueId id) {
  const Queue* queue = begin_queue_call("a query", id);
  if (queue == nullptr) return {};
  check_has_depth("VacantInQue, HasTensorInQue, GetTensorCountInQue or HasIdleBuffer", *queue);
  return {.queued = static_cast<int32_t>(queue->entries.size()),
          .has_room = queue->has_room(),
          .has_idle_buffer = !std::ranges::all_of(slots_of(*queue), &QueueSlot::in_use)};
}

void free_all_events(QueueId id) {
  Queue* queue = begin_queue_call("FreeAllEvent", id);
  if (queue == nullptr) return;
  check_has_depth("FreeAllEvent", *queue);
  consume_flags(*queue);
}

}  // namespace aicsim::api
