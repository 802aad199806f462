// The calls with which vector cores synchronise through GM: the software SyncAll, IBSet, IBWait,
// GroupBarrier, WaitPreBlock and NotifyNextBlock. Each uses slots in a workspace. A slot is 32 bytes with a
// counter in its first word, and moves by DMA, so the data cache is not involved.
#include <algorithm>

#include "aicsim/core/system.h"
#include "aicsim/sync/cross_core.h"
#include "aicsim/sync/groups.h"
#include "ascendc/core/call_editor.h"
#include "ascendc/core/checks.h"
#include "ascendc/memory/local_memory.h"
#include "ascendc/sync/cross_core.h"
#include "ascendc/sync/events.h"
#include "ascendc/sync/poll_loop.h"

namespace aicsim::api {
namespace {

// Consecutive slots in GM, and their copy in UB, through which scalar code reads and writes them.
class SyncSlots {
 public:
  SyncSlots(std::string_view api, const SyncWorkspace& workspace, int64_t first, int64_t count)
      : gm_(gm_address(api, "gmWorkspace", workspace.gm) + blocks(first)),
        ub_(ub_address(api, "ubWorkspace", workspace.ub)),
        count_(count) {}

  void fetch() const {
    order_pipes(Pipe::Scalar, Pipe::Mte2);
    core().port.issue(Transfer{.dst = ub_, .src = gm_, .burst = blocks(count_), .is_poll = true});
    order_pipes(Pipe::Mte2, Pipe::Scalar);
  }

  [[nodiscard]] int32_t operator[](int64_t slot) const {
    int32_t value = 0;
    core().port.load(ub_ + blocks(slot), std::as_writable_bytes(std::span(&value, 1)), ScalarOrdering::None);
    return value;
  }

  // Writes a slot, and returns once the value is in GM.
  void publish(int64_t slot, int32_t value) const {
    core().port.store(ub_ + blocks(slot), std::as_bytes(std::span(&value, 1)), ScalarOrdering::None);
    order_pipes(Pipe::Scalar, Pipe::Mte3);
    core().port.issue(Transfer{.dst = gm_ + blocks(slot), .src = ub_ + blocks(slot), .burst = blocks(1)});
    order_pipes(Pipe::Mte3, Pipe::Scalar);
  }

 private:
  Address gm_;
  Address ub_;
  int64_t count_;
};

[[noreturn]] void refuse_dirty(std::string_view api, int32_t value) {
  fail_with_fix(FindingKind::Uninitialized,
                fmt::format("{} finds {:#x} in its workspace in GM, which must start as zeros", api,
                            static_cast<uint32_t>(value)),
                "clear the workspace before the launch, as with aclrtMemset");
}

bool on_cube_core() { return core().role.kind == CoreKind::Cube; }

// Blocks that wait for one another must all run at once.
void check_blocks_fit(std::string_view api) {
  const auto& cores = core().product.cores;
  const int most = core().role.kernel == KernelKind::Vector ? cores.vector_cores() : cores.ai_cores;
  if (core().role.blocks <= most) return;
  warn(FindingKind::SyncMisuse,
       fmt::format("{} is called in a launch of {} blocks on {} cores, which can hang a chip", api,
                   core().role.blocks, most),
       fmt::format("launch at most {} blocks", most));
}

// Warns if ubWorkspace is smaller than the vendor's manual asks, even though aicsim uses less of it.
void check_ub_workspace(std::string_view api, const SyncWorkspace& workspace, Bytes least) {
  const int64_t given = round_up(workspace.ub.bytes, kBlockBytes);
  if (given >= least.count) return;
  warn(FindingKind::InvalidArgument,
       fmt::format("ubWorkspace of {} has {} bytes, but the manual asks for {}", api, given, least.count),
       "enlarge it, or a chip may overwrite what lies behind it");
}

// Waits until an IBSet slot holds `from`, which is 0 or 1, and then writes the other value.
void toggle_ib_slot(ApiRow api, const SyncWorkspace& workspace, int32_t block, int32_t event,
                    bool vectors_only, int32_t from) {
  require_api(api);
  if (on_cube_core()) return;
  const CoreRole& role = core().role;
  require_range(api, "blockIdx", block, 0, role.blocks * role.sub_blocks - 1);
  require_range(api, "eventID", event, 0, INT32_MAX);
  check_blocks_fit(api);
  const SyncSlots slot(api, workspace, event * role.blocks * (vectors_only ? 1 : 2) + block, 1);
  barrier_all();
  for (PollLoop loop;;) {
    loop.begin_pass();
    slot.fetch();
    const int32_t value = slot[0];
    if (value == from) break;
    if (value != 1 - from) refuse_dirty(api, value);
  }
  slot.publish(0, 1 - from);
}

// How often this core has called WaitPreBlock and NotifyNextBlock since InitDetermineComputeWorkspace.
struct BlockOrder {
  bool is_begun = false;
  int32_t waits = 0;
  int32_t notices = 0;
  SiteId last_call = SiteId::Unknown;
};

BlockOrder& block_order(std::string_view api) {
  BlockOrder& order = core().state<BlockOrder>();
  if (!order.is_begun) fail(FindingKind::SyncMisuse, "{} needs InitDetermineComputeWorkspace first", api);
  order.last_call = core().port.site();
  return order;
}

constexpr std::string_view kGroupBarrier = "GroupBarrier";
constexpr int64_t kGroupSlotBytes = 512;
constexpr int64_t kGroupStagedSlots = 50;
constexpr int64_t kMostArrivals = (1 << 20) - 1;

// Returns a GroupBarrier's workspace. It has no UB of its own, so it copies its slots to the top of UB.
SyncWorkspace group_workspace(uint8_t* gm) {
  const Bytes staged = blocks(kGroupStagedSlots);
  LocalView ub = scratch_ub(kGroupBarrier, staged);
  ub.offset = (core().product.memory.size[Space::Ub] - staged).count;
  return {{.pointer = gm}, ub};
}

}  // namespace

// A core's slot counts the barriers that it has reached, so the workspace needs no clearing between barriers.
void soft_sync_all(const SyncWorkspace& workspace, int32_t used_cores, bool vectors_only) {
  constexpr std::string_view kApi = "SyncAll";
  require_api("SyncAll.software");
  if (is_edited(EditableCall::SyncAll)) return;
  require_that(vectors_only, "the software SyncAll does not take isAIVOnly = false");
  if (on_cube_core()) return;
  const int64_t all_cores = core().role.blocks * core().role.sub_blocks;
  require_range(kApi, "usedCores", used_cores, 0, all_cores);
  const int64_t cores = used_cores > 0 ? used_cores : all_cores;
  check_blocks_fit(kApi);
  check_ub_workspace(kApi, workspace, blocks(core().role.blocks));
  const int64_t own = AscendC::GetBlockIdx();
  barrier_all();
  if (own >= cores) return;

  const SyncSlots slots(kApi, workspace, 0, cores);
  slots.fetch();
  const int32_t passed = slots[own];
  if (passed < 0 || passed == INT32_MAX) refuse_dirty(kApi, passed);
  slots.publish(own, passed + 1);
  PollLoop loop;
  for (int64_t arrived = 0; arrived < cores;) {
    loop.begin_pass(arrived);
    slots.fetch();
    while (arrived < cores && slots[arrived] > passed) ++arrived;
  }
}

void ib_set(const SyncWorkspace& workspace, int32_t block, int32_t event, bool vectors_only) {
  toggle_ib_slot("IBSet", workspace, block, event, vectors_only, 0);
}

void ib_wait(const SyncWorkspace& workspace, int32_t block, int32_t event, bool vectors_only) {
  toggle_ib_slot("IBWait", workspace, block, event, vectors_only, 1);
}

// A core's slot counts its calls of NotifyNextBlock. All cores clear theirs, and meet before any is read.
void begin_block_order(const SyncWorkspace& workspace) {
  constexpr std::string_view kApi = "InitDetermineComputeWorkspace";
  require_api(kApi);
  if (on_cube_core()) return;
  check_blocks_fit(kApi);
  check_ub_workspace(kApi, workspace, blocks(core().role.blocks + 1));
  core().state<BlockOrder>() = {.is_begun = true};
  SyncSlots(kApi, workspace, AscendC::GetBlockIdx(), 1).publish(0, 0);
  if (core().product.features.hardware_sync_all) meet_vector_cores();
}

void wait_for_previous_block(const SyncWorkspace& workspace) {
  constexpr std::string_view kApi = "WaitPreBlock";
  require_api(kApi);
  if (on_cube_core()) return;
  const int32_t turn = ++block_order(kApi).waits;
  barrier_all();
  if (AscendC::GetBlockIdx() == 0) return;
  const SyncSlots previous(kApi, workspace, AscendC::GetBlockIdx() - 1, 1);
  PollLoop loop;
  do {
    loop.begin_pass();
    previous.fetch();
  } while (previous[0] < turn);
}

void notify_next_block(const SyncWorkspace& workspace) {
  constexpr std::string_view kApi = "NotifyNextBlock";
  require_api(kApi);
  if (on_cube_core()) return;
  const int32_t turn = ++block_order(kApi).notices;
  barrier_all();
  SyncSlots(kApi, workspace, AscendC::GetBlockIdx(), 1).publish(0, turn);
}

void check_block_order_pairs() {
  const BlockOrder& order = core().state<BlockOrder>();
  if (order.waits == order.notices) return;
  core().port.act_for(order.last_call);
  warn(
      FindingKind::SyncMisuse,
      fmt::format("this core calls WaitPreBlock {} times and NotifyNextBlock {}, but they must come in pairs",
                  order.waits, order.notices),
      "call both on every core, the first and the last included");
}

GroupMeeting::GroupMeeting(uint8_t* workspace, uint32_t arrivers, uint32_t waiters)
    : workspace_(workspace), arrivers_(arrivers), waiters_(waiters) {
  require_api(kGroupBarrier);
  const int64_t offset = gm_address(kGroupBarrier, "groupWorkspace", {.pointer = workspace}).offset;
  if (offset % kGroupSlotBytes != 0) {
    fail(FindingKind::Misaligned, "groupWorkspace of GroupBarrier is not at a multiple of {} bytes",
         kGroupSlotBytes);
  }
}

uint64_t GroupMeeting::GetWorkspaceLen() const { return std::max(arrivers_, waiters_) * kGroupSlotBytes; }

// Each arriving core has a slot, which counts its calls of Arrive.
void GroupMeeting::Arrive(uint32_t arriveIndex) {
  if (on_cube_core()) return;
  require_range("Arrive", "arriveIndex", arriveIndex, 0, arrivers_ - 1);
  if (arrivals_ == kMostArrivals) {
    warn(FindingKind::SyncMisuse,
         fmt::format("Arrive passes a GroupBarrier's limit of {} calls", kMostArrivals), "meet less often");
  }
  barrier_all();
  SyncSlots(kGroupBarrier, group_workspace(workspace_), arriveIndex, 1).publish(0, ++arrivals_);
}

void GroupMeeting::Wait(uint32_t waitIndex) {
  if (on_cube_core()) return;
  require_range("Wait", "waitIndex", waitIndex, 0, waiters_ - 1);
  ++waits_;
  PollLoop loop;
  for (int64_t arrived = 0; arrived < arrivers_;) {
    loop.begin_pass(arrived);
    const int64_t count = std::min(arrivers_ - arrived, kGroupStagedSlots);
    const SyncSlots slots(kGroupBarrier, group_workspace(workspace_), arrived, count);
    slots.fetch();
    for (int64_t slot = 0; slot < count; ++slot, ++arrived) {
      const int32_t arrivals = slots[slot];
      if (arrivals < 0) refuse_dirty(kGroupBarrier, arrivals);
      if (arrivals < waits_) break;
    }
  }
}

}  // namespace aicsim::api
