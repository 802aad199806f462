#include "analysis/simt/thread_races.h"

#include <bit>

namespace aicsim {
namespace {

using Harm = ThreadRace::Harm;

constexpr std::array kAccessKinds{AccessKind::Read, AccessKind::Write, AccessKind::Atomic};

bool kinds_conflict(AccessKind one, AccessKind other) { return one != other || one == AccessKind::Write; }

bool takes_signals(AccessKind kind, AccessManner manner) {
  return kind == AccessKind::Read ? manner.is_volatile || manner.polls : manner.uses_result;
}

struct Party {
  AccessKind kind;
  AccessManner manner;
};

// Judges two conflicting accesses that nothing orders. Returns nothing if they carry a signal.
std::optional<Harm> harm_of(Party earlier, Party later) {
  if (earlier.kind == later.kind) return later.manner.keeps_bytes ? Harm::SameBytes : Harm::Real;
  const bool later_looks = later.kind == AccessKind::Read || earlier.kind == AccessKind::Write;
  const auto [looks, changes] = later_looks ? std::pair(later, earlier) : std::pair(earlier, later);
  const bool is_signal = changes.kind == AccessKind::Atomic || changes.manner.follows_fence;
  if (is_signal && takes_signals(looks.kind, looks.manner)) return std::nullopt;
  if (looks.manner.polls && looks.manner.is_volatile) return std::nullopt;
  if (changes.manner.is_volatile && (looks.manner.polls || looks.manner.uses_result)) return std::nullopt;
  if (changes.manner.is_volatile && looks.manner.is_volatile) return Harm::Volatile;
  return changes.manner.keeps_bytes && looks.kind == AccessKind::Read ? Harm::SameBytes : Harm::Real;
}

// Calls `visit(sector, from, to)` for each sector's part of the bytes.
template <class Visit>
void for_each_sector(ByteRange bytes, Visit visit) {
  for (int64_t at = std::max<int64_t>(bytes.from, 0); at < bytes.to;) {
    const int64_t sector = at / kSectorBytes;
    const int64_t end = std::min(bytes.to, (sector + 1) * kSectorBytes);
    visit(sector, static_cast<uint8_t>(at % kSectorBytes), static_cast<uint8_t>(end - sector * kSectorBytes));
    at = end;
  }
}

bool is_settled(const SectorHistory& history, const AccessRun& run) {
  bool all = true;
  for_each_sector(run.bytes(), [&](int64_t sector, uint8_t from, uint8_t to) {
    all &= history.is_settled(sector, SectorAccess{.from = from, .to = to}.bytes());
  });
  return all;
}

}  // namespace

void ThreadRaces::take(const WarpStep& step, int32_t kernel_block) {
  CoreState& core = cores_[index_of(step.block.core)];
  if (step.op < WarpOp::Barrier) {
    Warp& warp = core.warps[step.warp];
    warp.epoch = std::max(warp.epoch, step.number);
    if (step.is_access()) warp.other_sides.assign(step.other_sides.begin(), step.other_sides.end());
  }
  switch (step.op) {
    case WarpOp::Store: check_lanes(core, step); [[fallthrough]];
    case WarpOp::Load:
    case WarpOp::Atomic: return check(core, step);
    case WarpOp::Exchange: return;
    case WarpOp::Flush: core.first_cached_block = core.block; return core.stale.clear();
    case WarpOp::BlockFence:
    case WarpOp::Fence: return pass_fence(core, step);
    case WarpOp::Barrier: return meet(core, step.warp, step.warps);
    case WarpOp::Begin: return begin_block(core, step, kernel_block);
    case WarpOp::End:
      blocks_[core.block].has_ended = true;
      if (step.shape->is_whole_kernel) return;
      meet(core, 0, step.warps);
      core.ended = core.warps.front().clock;
  }
}

void ThreadRaces::take_scalar(CoreId id, const Access& in_ub) {
  CoreState& core = cores_[index_of(id)];
  if (core.warps.empty() || blocks_[core.block].has_ended) return;
  if (in_ub.kind != AccessKind::Read) {
    core.ub_signals[in_ub.start.offset] = {core.scalar.clock};
    return;
  }
  for_each_sector(hull_of(in_ub), [&](int64_t sector, uint8_t from, uint8_t to) {
    acquire({core, core.scalar, AccessKind::Read, Space::Ub, sector, SectorAccess{.from = from, .to = to}});
  });
}

void ThreadRaces::begin_block(CoreState& core, const WarpStep& step, int32_t kernel_block) {
  core.block = blocks_.size();
  blocks_.push_back({step.block, kernel_block, *step.shape});
  if (std::exchange(core.kernel_block, kernel_block) != kernel_block) core.ended = {};
  core.warps.assign(step.warps, {core.ended});
  for (SectorHistory& history : core.ub) history.clear();
  core.ub_signals.clear();
  core.scalar = {};
}

void ThreadRaces::meet(CoreState& core, int first_warp, int warps) {
  const std::span group = std::span(core.warps).subspan(first_warp, warps);
  WarpClock clock;
  WarpClock::Epochs epochs{};
  for (int i = 0; i < warps; ++i) {
    clock.join(group[i].clock);
    epochs[first_warp + i] = ++group[i].epoch;
  }
  clock.join({core.block, epochs});
  for (Warp& warp : group) warp.clock = clock;
  if (group.size() < core.warps.size()) return;
  for (SectorHistory& history : core.ub) history.clear();
}

void ThreadRaces::pass_fence(CoreState& core, const WarpStep& step) {
  Warp& warp = core.warps[step.warp];
  const Published now{warp.clock, ++warp.epoch};
  fences_.push_back({now, step.op == WarpOp::Fence ? now : fences_[warp.fence].to_all});
  warp.fence = fences_.size() - 1;
  blocks_[core.block].has_fence = true;
}

// Finds two lanes of one step that store to the same bytes.
void ThreadRaces::check_lanes(const CoreState& core, const WarpStep& step) {
  const auto goes_back = [](const AccessRun& run, const AccessRun& next) {
    return next.bytes().from < run.bytes().to;
  };
  if (std::ranges::adjacent_find(step.runs, goes_back) == step.runs.end()) return;
  // A whole warp may do `*p += 1` in order to add 1. Lanes that do so at several places each mean to count.
  const bool loses_updates =
      step.has(kAddsToOld) && std::ranges::any_of(step.runs, [&](const AccessRun& run) {
        return run.lanes > 1 || run.start.offset != step.runs.front().start.offset;
      });
  for (const AccessRun& later : step.runs) {
    for (const AccessRun& earlier : std::span(step.runs.data(), &later)) {
      const int64_t from = std::max(earlier.bytes().from, later.bytes().from);
      if (from >= std::min(earlier.bytes().to, later.bytes().to) || earlier.start.space != later.start.space)
        continue;
      const auto lane_of = [&](const AccessRun& run) {
        return run.first_lane + static_cast<int>((from - run.start.offset) / run.width);
      };
      const auto side_of = [&](const AccessRun& run) {
        return ThreadRace::Side{blocks_[core.block], step.warp * kWarpLanes + lane_of(run), step.site,
                                AccessKind::Write};
      };
      const bool agree = step.has(kKnowsValue) && (from - earlier.start.offset) % earlier.width == 0 &&
                         (from - later.start.offset) % later.width == 0 &&
                         step.values[lane_of(earlier)] == step.values[lane_of(later)];
      on_race_({side_of(earlier),
                side_of(later),
                {.space = later.start.space, .offset = from},
                {later.width},
                agree && !loses_updates ? Harm::SameBytes : Harm::Real});
      break;
    }
  }
}

// Recognises plain loads from a part of GM that no thread has changed, as a gather's are. They race with
// nothing so far, and only need to be remembered. Without this test, the `simt-gather` row of tools/bench
// takes 1.05 times as long.
bool ThreadRaces::reads_only_constants(const CoreState& core, const WarpStep& step) const {
  return step.op == WarpOp::Load && !step.has(kVolatile) && !step.has(kPolls) && step.hull &&
         core.stale.empty() && !gm_[AccessKind::Write].may_touch(*step.hull) &&
         !gm_[AccessKind::Atomic].may_touch(*step.hull);
}

[[gnu::flatten]] void ThreadRaces::check(CoreState& core, const WarpStep& step) {
  Warp& warp = core.warps[step.warp];
  const bool is_store = step.op == WarpOp::Store;
  Current current{core, warp, step.kind()};
  SectorAccess& access = current.access;
  access = SectorAccess{.warp = core.block * kMostWarps + step.warp,
                        .epoch = warp.epoch,
                        .site = step.site,
                        .fence = is_store ? warp.fence : 0,
                        .manner = AccessManner{step.has(kVolatile), step.has(kPolls), step.has(kUsesResult),
                                               is_store && warp.fence != 0, false, step.atomic}};
  // Each lane of a signal reads or changes an element of its own.
  const bool goes_by_lane =
      (step.op == WarpOp::Atomic || takes_signals(current.kind, access.manner)) && fences_.size() > 1;
  const bool reads_constants = reads_only_constants(core, step);
  for (const AccessRun& run : step.runs) {
    if (reads_constants && is_settled(gm_[AccessKind::Read], run)) continue;
    current.space = run.start.space;
    access.width = static_cast<uint8_t>(std::min<int64_t>(run.width, kSectorBytes));
    if (is_store) access.manner.keeps_bytes = run.keeps_bytes;
    const int64_t piece = goes_by_lane ? run.width : run.size().count;
    for (int64_t at = run.start.offset; at < run.bytes().to; at += piece) {
      for_each_sector({at, at + piece}, [&](int64_t sector, uint8_t from, uint8_t to) {
        current.sector = sector;
        access.from = from;
        access.to = to;
        access.first_lane = run.first_lane;
        if (run.lanes > 1) access.first_lane += (current.offset() - run.start.offset) / run.width;
        check(current);
      });
    }
  }
}

void ThreadRaces::check(const Current& current) {
  const bool takes = takes_signals(current.kind, current.access.manner);
  if (takes && fences_.size() > 1) acquire(current);
  if (current.space == Space::Gm)
    current.kind == AccessKind::Read ? check_cached_copy(current) : spoil_cached_copies(current);
  Histories& histories = histories_of(current);
  for (const AccessKind kind : kAccessKinds) {
    if (!kinds_conflict(kind, current.kind) || (takes && kind == AccessKind::Atomic)) continue;
    histories[kind].visit(current.sector, current.access.bytes(),
                          [&](const SectorAccess& earlier) { return compare(earlier, kind, current); });
  }
  histories[current.kind].add(current.sector, current.access,
                              [&](const SectorAccess& access) { return group_of(access); });
  if (current.kind != AccessKind::Read && fences_.size() > 1) publish(current);
}

// Calls `visit` with each core whose data cache may hold the bytes. A load brings in its whole sector, and a
// store leaves its own bytes there.
template <class Visit>
void ThreadRaces::for_each_cached_copy(int64_t sector, SectorMask bytes, Visit visit) {
  const auto show = [&](const SectorAccess& access) {
    CoreState& holder = cores_[index_of(block_of(access).ref.core)];
    if (!access.manner.is_volatile && access.warp / kMostWarps >= holder.first_cached_block) visit(holder);
    return Keep::Yes;
  };
  gm_[AccessKind::Read].visit(sector, ~SectorMask{0}, show);
  gm_[AccessKind::Write].visit(sector, bytes, show);
}

void ThreadRaces::take_store(const Access& access, const InstrRef& by) {
  for_each_range(access, [&](ByteRange range) {
    for_each_sector(range, [&](int64_t sector, uint8_t from, uint8_t to) {
      const SectorMask bytes = SectorAccess{.from = from, .to = to}.bytes();
      for_each_cached_copy(sector, bytes, [&](CoreState& holder) {
        StaleBytes& stale = holder.stale[sector];
        stale.by_pipes |= bytes;
        stale.latest_pipe = by;
      });
    });
  });
}

// The core's own cache takes the new bytes of a plain store.
void ThreadRaces::spoil_cached_copies(const Current& current) {
  const SectorMask bytes = current.access.bytes();
  for_each_cached_copy(current.sector, bytes, [&](CoreState& holder) {
    if (&holder != &current.core) holder.stale[current.sector].by_threads |= bytes;
  });
  if (current.core.stale.empty() || current.kind != AccessKind::Write) return;
  if (const auto own = current.core.stale.find(current.sector); own != current.core.stale.end())
    own->second.by_pipes &= ~bytes;
}

void ThreadRaces::check_cached_copy(const Current& current) {
  if (current.core.stale.empty() || current.access.manner.is_volatile) return;
  const auto found = current.core.stale.find(current.sector);
  if (found == current.core.stale.end()) return;
  const StaleBytes& stale = found->second;
  const SectorAccess& load = current.access;
  if (const SectorMask bytes = stale.by_pipes & load.bytes(); bytes != 0) {
    int byte = load.from;
    while ((bytes >> byte & 1) == 0) ++byte;
    const ThreadRace::Side side{block_of(load), load.thread_at(byte), load.site};
    on_race_({.earlier = side,
              .later = side,
              .start = {.offset = current.sector * kSectorBytes + byte},
              .length = {std::min(load.to - byte, int{load.width})},
              .harm = Harm::Stale,
              .other_pipe = &stale.latest_pipe});
  }
  for (const AccessKind kind : {AccessKind::Write, AccessKind::Atomic}) {
    gm_[kind].visit(current.sector, stale.by_threads & load.bytes(), [&](const SectorAccess& store) {
      const bool is_foreign = block_of(store).ref.core != blocks_[current.core.block].ref.core;
      if (is_foreign && !store.manner.keeps_bytes && (load.manner.polls || is_ordered(store, current)))
        report(store, kind, current, Harm::Stale);
      return Keep::Yes;
    });
  }
}

// Orders the warp after what the latest store to these bytes has published, and the atomics since that store.
[[gnu::noinline]] void ThreadRaces::acquire(const Current& current) {
  WarpClock& clock = current.warp.clock;
  std::optional<WarpId> writer;
  uint32_t epochs = 0;
  histories_of(current)[AccessKind::Write].visit(
      current.sector, current.access.bytes(), [&](SectorAccess& store) {
        if (!writer) {
          writer = store.warp;
          const Fence& fence = fences_[store.fence];
          const Published& published =
              store.warp / kMostWarps == current.core.block ? fence.to_block : fence.to_all;
          clock.join(published.clock);
          clock.advance(store.warp, epochs = published.epochs);
        }
        // The store has been seen, so from now on it counts among the things that it published.
        if (store.warp == writer && epochs > 0) store.epoch = std::min(store.epoch, epochs - 1);
        return Keep::Yes;
      });
  auto& signals = signals_of(current);
  if (const auto signal = signals.find(current.offset()); signal != signals.end()) {
    clock.join(signal->second.to_all);
    const auto own = signal->second.to_block.find(current.core.block);
    if (own != signal->second.to_block.end()) clock.join(own->second);
  }
}

[[gnu::noinline]] void ThreadRaces::publish(const Current& current) {
  auto& signals = signals_of(current);
  if (current.kind == AccessKind::Write) {
    for (int byte = 0; !signals.empty() && byte < current.access.to - current.access.from; byte += 2)
      signals.erase(current.offset() + byte);
    return;
  }
  if (current.warp.fence == 0) return;
  const auto add = [&](WarpClock& clock, const Published& published) {
    clock.join(published.clock);
    clock.advance(current.access.warp, published.epochs);
  };
  const Fence& fence = fences_[current.warp.fence];
  Signal& signal = signals[current.offset()];
  add(signal.to_all, fence.to_all);
  if (fence.to_block.epochs != fence.to_all.epochs) add(signal.to_block[current.core.block], fence.to_block);
}

bool ThreadRaces::is_ordered(const SectorAccess& earlier, const Current& current) const {
  if (earlier.warp == current.access.warp && current.warp.side_of(earlier.epoch) == 0) return true;
  if (current.warp.clock.epochs_of(earlier.warp) > earlier.epoch) return true;
  const BlockRun& block = block_of(earlier);
  return block.has_ended && !block.shape.is_whole_kernel && precedes_(block, blocks_[current.core.block]);
}

Keep ThreadRaces::compare(const SectorAccess& earlier, AccessKind kind, const Current& current) {
  const SectorAccess& later = current.access;
  if (is_ordered(earlier, current)) {
    // Whatever races with the earlier access also races with a store that covers it, unless that is a signal.
    const bool is_covered =
        current.kind == AccessKind::Write && later.from <= earlier.from && earlier.to <= later.to;
    const bool is_plain =
        !later.manner.is_volatile && !later.manner.follows_fence && !later.manner.keeps_bytes;
    return is_covered && is_plain ? Keep::No : Keep::Yes;
  }
  if (const std::optional<Harm> harm = harm_of({kind, earlier.manner}, {current.kind, later.manner}))
    report(earlier, kind, current, *harm);
  return Keep::Yes;
}

[[gnu::noinline]] void ThreadRaces::report(const SectorAccess& earlier, AccessKind kind,
                                           const Current& current, Harm harm) const {
  const SectorAccess& later = current.access;
  const int from = std::max(earlier.from, later.from);
  const int length = std::min({earlier.to - from, later.to - from, int{later.width}});
  on_race_({{block_of(earlier), earlier.thread_at(from), earlier.site, kind},
            {block_of(later), later.thread_at(from), later.site, current.kind},
            {.space = current.space, .offset = current.sector * kSectorBytes + from},
            {length},
            harm,
            earlier.warp == later.warp});
}

// A block that has ended without a fence can precede another only as a whole, through the pipes of its core.
// In a kernel that has only threads, it precedes nothing. In a running block, no side of a branch stands for
// another.
uint64_t ThreadRaces::group_of(const SectorAccess& access) const {
  const BlockRun& block = block_of(access);
  uint64_t owner = access.warp;
  if (!block.has_ended) {
    owner |= cores_[index_of(block.ref.core)].warps[access.warp % kMostWarps].side_of(access.epoch) << 32;
  } else if (!block.has_fence) {
    owner = SectorHistory::kSettled >> 8;
    if (!block.shape.is_whole_kernel)
      owner |= uint64_t{index_of(block.ref.core) + 1} << 32 | block.kernel_block;
  }
  return owner << 8 | std::bit_cast<uint8_t>(access.manner);
}

void ThreadRaces::visit_conflicts(const Access& access,
                                  const std::function<void(const AccessRecord&)>& show) {
  for (const AccessKind kind : kAccessKinds) {
    if (gm_[kind].empty() || (kind == AccessKind::Read && access.kind == AccessKind::Read)) continue;
    for_each_range(access, [&](ByteRange bytes) {
      for_each_sector(bytes, [&](int64_t sector, uint8_t from, uint8_t to) {
        gm_[kind].visit(sector, SectorAccess{.from = from, .to = to}.bytes(), [&](const SectorAccess& each) {
          const BlockRun& block = block_of(each);
          if (!block.has_ended) return Keep::Yes;
          const Access touched{.kind = kind,
                               .start = {.offset = sector * kSectorBytes + each.from},
                               .length = {each.to - each.from},
                               .site = each.site};
          show({touched, block.ref, ThreadBlock::kMnemonic, block.kernel_block, each.manner.atomic});
          return Keep::Yes;
        });
      });
    });
  }
}

}  // namespace aicsim
