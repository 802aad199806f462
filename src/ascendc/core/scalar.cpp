// The bodies of the scalar calls: bit counts, preloads, and accesses to GM that bypass the data cache.
#include "aicsim/core/scalar.h"

#include <bit>
#include <set>

#include "aicsim/core/limits.h"
#include "aicsim/core/task.h"
#include "aicsim/core/utility.h"
#include "ascendc/core/checks.h"

namespace aicsim::api {
namespace {

// Which of SetNextTaskStart and WaitPreTaskEnd this core has called.
struct TaskEdges {
  std::set<std::string> marked;
};

void note_preload(ApiRow api) {
  begin_scalar_call(api);
  note(FindingKind::Unsupported, fmt::format("aicsim does not model preloading, so {} saves no cycles", api));
}

}  // namespace

int64_t count_ones(uint64_t bits) {
  require_api("GetBitCount");
  return std::popcount(bits);
}

int64_t lowest_one(uint64_t bits) {
  require_api("GetSFFValue");
  return bits == 0 ? -1 : std::countr_zero(bits);
}

void require_limits(DType type) { require_api("NumericLimits", {type}); }
void require_scalar_math(const char* api, DType type) { require_api(ApiRow::named(api), {type}); }
void require_ub_size() { require_api("GetUBSizeInBytes"); }

void mark_task_edge(const char* api) {
  require_api(ApiRow::named(api));
  if (core().state<TaskEdges>().marked.emplace(api).second) return;
  warn(FindingKind::SyncMisuse,
       fmt::format("{} is called twice on one core, which can hang a SuperKernel", api),
       "call it exactly once on each core");
}

void idle(int cycles) {
  require_api("Nop");
  core().port.charge({std::max(cycles, 0)});
}

void preload_data_cache() { note_preload("DataCachePreload"); }

uint64_t call_on_element(ElementCall call, const void* element, DType type, uint64_t value,
                         uint64_t expected) {
  static constexpr std::array<ApiRow, 12> kCalls{
      "ReadGmByPassDCache", "WriteGmByPassDCache", "AtomicAdd",      "AtomicMax",
      "AtomicMin",          "AtomicExch",          "AtomicCas",      "asc_atomic_and",
      "asc_atomic_or",      "asc_atomic_xor",      "asc_atomic_inc", "asc_atomic_dec"};
  static_assert(static_cast<UncachedOp>(ElementCall::Decrement) == UncachedOp::Decrement);
  const ApiRow api = kCalls.at(static_cast<size_t>(call));
  require_api(api, {type});
  const Address address = core().port.address_of(element);
  if (address.space != Space::Gm)
    fail(FindingKind::InvalidArgument, "{} takes an address in GM, not {}", api, to_string(address));
  uint64_t previous = 0;
  core().port.issue(UncachedAccess{static_cast<UncachedOp>(call), type, address, value, expected, &previous});
  return previous;
}

}  // namespace aicsim::api

namespace AscendC {

int64_t CountLeadingZero(uint64_t valueIn) {
  aicsim::api::require_api("CountLeadingZero");
  return std::countl_zero(valueIn);
}

int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
  aicsim::api::require_api("CountBitsCntSameAsSignBit");
  const auto unlike_sign = static_cast<uint64_t>(valueIn < 0 ? ~valueIn : valueIn);
  return unlike_sign == 0 ? -1 : std::countl_zero(unlike_sign) - 1;
}

// preFetchLen counts 2 KiB, and must be below the instruction cache's size: 16 KiB on a vector core and 32
// KiB on a cube core.
void ICachePreLoad(int64_t preFetchLen) {
  using namespace aicsim::api;
  note_preload("ICachePreLoad");
  const aicsim::CoreKind kind = core().role.kind;
  const int64_t limit = kind == aicsim::CoreKind::Cube ? 16 : 8;
  if (kind == aicsim::CoreKind::Coupled || (preFetchLen >= 0 && preFetchLen < limit)) return;
  warn(aicsim::FindingKind::InvalidArgument,
       fmt::format("preFetchLen of ICachePreLoad is {}, outside its range of 0 to {} on this core",
                   preFetchLen, limit - 1),
       "preload less than the whole instruction cache");
}

// aicsim models no misses in the instruction cache, so a preload is never still running.
int64_t GetICachePreloadStatus() {
  aicsim::api::require_api("GetICachePreloadStatus");
  return 0;
}

}  // namespace AscendC
