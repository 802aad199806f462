// Finds NdDma copies that could get old bytes on a chip. Such a copy reads GM through a cache in its core,
// which only NdDmaDci empties. aicsim reads GM directly, so its own result stays right.
//
// Not modelled: the cache's line size, which is not published, and eviction, on which a kernel cannot rely.
#pragma once

#include <map>

#include "analysis/access_bytes.h"
#include "analysis/check_context.h"
#include "memory/byte_ranges.h"

namespace aicsim {

class NdCacheChecker final : public Observer {
 public:
  explicit NdCacheChecker(CheckContext& context) : context_(context) {}

  Interests interests() const override { return interests_of<ScalarDelivery::GmOnly>(this); }
  void on_block_begin(const BlockEvent& block) override { caches_.erase(block.core); }

  void on_ending(const Executed& executed) override {
    const auto* copy = std::get_if<NdCopy>(&executed.instr);
    if (copy == nullptr) {
      if (caches_.empty()) return;
      for (const Access& access : executed.accesses) note_store(executed.ref, access);
      return;
    }
    if (copy->cache_flushes == 0) return;  // The call itself has warned that NdDmaDci was never called.
    Cache& cache = caches_[executed.ref.core];
    if (cache.flushes != copy->cache_flushes) cache = {.flushes = copy->cache_flushes};
    for (const Access& access : executed.accesses) {
      for (int64_t run = 0; access.kind == AccessKind::Read && run < access.count; ++run)
        note_read(executed.ref, cache, access.start + access.stride * run, access.length);
    }
  }

  void on_scalar_access(const ScalarAccess& scalar) override { note_store(scalar.ref, scalar.access); }
  void on_launch_end(const LaunchEnd& /*launch*/) override { caches_.clear(); }

 private:
  // Holds the cached bytes that one line of the kernel has since overwritten in GM.
  struct Stale {
    InstrRef store;
    ByteRanges bytes;
  };
  struct Cache {
    uint32_t flushes = 0;  // The core had called NdDmaDci this often when it filled the cache.
    ByteRanges held;
    std::map<SiteId, Stale> stale;
  };

  void note_store(const InstrRef& store, const Access& access) {
    if (access.kind == AccessKind::Read || access.start.space != Space::Gm) return;
    for (auto& each : caches_) {
      Cache& cache = each.second;
      if (!cache.held.overlaps(access.start.offset, access.end())) continue;
      for_each_range(access, [&](ByteRange bytes) {
        // ByteRanges lists its ranges highest first, so this loop goes down from the end of the stored bytes.
        const auto& held = cache.held.ranges();
        for (auto range = held.upper_bound(bytes.to); range != held.end() && range->second > bytes.from;
             ++range) {
          cache.stale.try_emplace(store.site, Stale{store})
              .first->second.bytes.add(std::max(bytes.from, range->first), std::min(bytes.to, range->second));
        }
      });
    }
  }

  void note_read(const InstrRef& copy, Cache& cache, Address start, Bytes length) {
    const int64_t end = start.offset + length.count;
    cache.held.add(start.offset, end);
    const auto found = std::ranges::find_if(
        cache.stale, [&](const auto& each) { return each.second.bytes.overlaps(start.offset, end); });
    if (found == cache.stale.end()) return;
    context_.findings.add(
        {.severity = Severity::Warning,
         .kind = FindingKind::CacheCoherence,
         .message =
             fmt::format("an NdDma copy reads {}, which changed after an earlier one had cached them, so a "
                         "chip may give the old values",
                         context_.describe_bytes(copy.core, start, length)),
         .fix = "call NdDmaDci between the store and this copy",
         .sites = {context_.place_of(copy), context_.place_of(found->second.store, "the store")}});
    cache.stale.erase(found);
  }

  CheckContext& context_;
  std::map<CoreId, Cache> caches_;
};

}  // namespace aicsim
