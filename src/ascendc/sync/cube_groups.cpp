// The bodies of CubeResGroupHandle, through which vector cores send requests to a group of cube cores.
// Messages lie in GM and bypass the data cache. A message's first byte is its state: the sender writes that
// byte last, and the receiver polls it.
#include <algorithm>
#include <cstring>
#include <vector>

#include "aicsim/sync/groups.h"
#include "ascendc/core/checks.h"
#include "ascendc/memory/reserved_ub.h"
#include "ascendc/sync/poll_loop.h"

namespace aicsim::api {
namespace {

using AscendC::CubeMsgState;

constexpr std::string_view kGroup = "CubeResGroupHandle";
constexpr int kRingDepth = 4;
constexpr int64_t kMessageLine = 64;
// To post a message, a chip uses this much of the top of UB, plus the message's size.
constexpr int64_t kStagingBytes = 1600;

void store_uncached(const void* place, DType type, uint64_t value) {
  uint64_t previous = 0;
  core().port.issue(
      UncachedAccess{UncachedOp::Store, type, core().port.address_of(place), value, 0, &previous});
}

CubeMsgState state_of(const void* message) {
  uint64_t state = 0;
  core().port.issue(UncachedAccess{
      .type = DType::UInt8, .address = core().port.address_of(message), .previous = &state, .is_poll = true});
  if (state > static_cast<uint64_t>(CubeMsgState::FAKE)) {
    fail_with_fix(FindingKind::Uninitialized,
                  fmt::format("{} finds {:#x} in its workspace, which must start as zeros", kGroup, state),
                  "clear the workspace before the launch, as with aclrtMemset");
  }
  return static_cast<CubeMsgState>(state);
}

void await_state(const void* message, CubeMsgState state) {
  for (PollLoop loop; state_of(message) != state;) loop.begin_pass();
}

// Vector cores are the clients. Cube cores run the same source, and skip the clients' calls.
bool is_client() { return core_has(Pipe::Vector); }

}  // namespace

MessageRings::MessageRings(uint8_t* workspace, int block_start, int block_size, int queues,
                           uint32_t message_bytes)
    : workspace_(workspace),
      first_cube_(block_start / 2),
      cubes_(block_size / 2),
      queues_(queues),
      message_bytes_(message_bytes) {
  require_api(kGroup);
  require_that(in_mix_kernel(), "{} needs a mix kernel", kGroup);
  require_multiple(kGroup, "blockStart", block_start, 2);
  require_multiple(kGroup, "blockSize", block_size, 2);
  require_range(kGroup, "blockSize", block_size, 2, 2 * core().role.blocks - block_start);
  require_range(kGroup, "msgQueueSize", queues, cubes_, UINT8_MAX);
  require_multiple(kGroup, "the size of a message", message_bytes, kMessageLine);
}

uint32_t MessageRings::workspace_bytes() const { return kRingDepth * queues_ * message_bytes_; }

uint8_t* MessageRings::message_at(int slot, int queue) const {
  return workspace_ + int64_t{slot * queues_ + queue} * message_bytes_;
}

uint16_t MessageRings::slot_of(const void* message) const {
  const int64_t offset = static_cast<const uint8_t*>(message) - workspace_;
  require_that(offset >= 0 && offset < workspace_bytes() && offset % message_bytes_ == 0,
               "{} is given a message that is not one of its own", kGroup);
  return offset / message_bytes_ / queues_;
}

int MessageRings::own_queue() const {
  if (queue_ < 0) fail(FindingKind::SyncMisuse, "{} needs AssignQueue first", kGroup);
  return queue_;
}

void MessageRings::AssignQueue(uint8_t queueIdIn) {
  if (!is_client()) return;
  require_range("AssignQueue", "queueIdIn", queueIdIn, 0, queues_ - 1);
  if (queue_ >= 0) {
    warn(FindingKind::SyncMisuse, "AssignQueue binds a core that already has a queue",
         "call it once on each core");
  }
  queue_ = queueIdIn;
}

void* MessageRings::allocate() {
  if (!is_client()) return workspace_;
  uint8_t* message = message_at(next_slot_, own_queue());
  await_state(message, CubeMsgState::FREE);
  next_slot_ = (next_slot_ + 1) % kRingDepth;
  return message;
}

uint16_t MessageRings::post(void* message, const void* body, CubeMsgState state) const {
  if (!is_client()) return 0;
  check_end_of_ub(kGroup, {kStagingBytes + message_bytes_});
  const uint16_t slot = slot_of(message);
  if (body == nullptr) {
    store_uncached(message, DType::UInt8, static_cast<uint64_t>(state));
    return slot;
  }
  for (uint32_t end = message_bytes_; end > 0; end -= sizeof(uint64_t)) {
    uint64_t word = 0;
    const uint32_t start = end - sizeof word;
    std::memcpy(&word, static_cast<const uint8_t*>(body) + start, sizeof word);
    if (start == 0) word = (word & ~uint64_t{0xFF}) | static_cast<uint64_t>(state);
    store_uncached(static_cast<uint8_t*>(message) + start, DType::UInt64, word);
  }
  return slot;
}

bool MessageRings::is_free(uint16_t slot, bool waits) const {
  if (!is_client()) return true;
  require_range("Wait", "offset", slot, 0, kRingDepth - 1);
  const uint8_t* message = message_at(slot, own_queue());
  if (waits) await_state(message, CubeMsgState::FREE);
  return waits || state_of(message) == CubeMsgState::FREE;
}

uint16_t MessageRings::release(void* message, const CubeMsgState* awaited) const {
  const uint16_t slot = slot_of(message);
  if (awaited != nullptr) {
    require_that(*awaited != CubeMsgState::FREE && *awaited != CubeMsgState::QUIT,
                 "waitState of FreeMessage must be VALID or FAKE");
    await_state(message, *awaited);
  }
  store_uncached(message, DType::UInt8, static_cast<uint64_t>(CubeMsgState::FREE));
  return slot;
}

bool MessageRings::is_served_here() const {
  const int64_t cube = AscendC::GetBlockIdx() - first_cube_;
  return !is_client() && cube >= 0 && cube < cubes_;
}

// Polls this cube core's queues in turn. A FAKE message is never served: the callback for an earlier queue
// frees it, and skips it with SetSkipMsg.
void MessageRings::serve(Serve call, void* server) {
  const auto share = static_cast<int>(divide_up(queues_, cubes_));
  const int first = share * (static_cast<int>(AscendC::GetBlockIdx()) - first_cube_);
  // The slot that each queue is to read next, or nothing once that queue has quit.
  std::vector<std::optional<int>> next(std::clamp(queues_ - first, 0, share), 0);
  PollLoop loop;
  while (std::ranges::any_of(next, &std::optional<int>::has_value)) {
    loop.begin_pass();
    for (int queue = 0; queue < std::ssize(next); ++queue) {
      const std::optional<int> slot = next[queue];
      if (!slot) continue;
      uint8_t* message = message_at(*slot, first + queue);
      const CubeMsgState state = state_of(message);
      if (state == CubeMsgState::QUIT) {
        next[queue].reset();
        release(message, nullptr);
      }
      if (state != CubeMsgState::VALID) continue;
      for (int64_t line = 0; line < message_bytes_; line += kMessageLine) {
        core().port.flush_data_cache(message + line);
      }
      skipped_ = 0;
      call(server, message);
      require_range("SetSkipMsg", "skipCnt", skipped_, 0, std::ssize(next) - queue - 1);
      std::fill_n(next.begin() + queue, 1 + skipped_, (*slot + 1) % kRingDepth);
    }
  }
}

}  // namespace aicsim::api
