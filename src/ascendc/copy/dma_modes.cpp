// The calls that set the DMA registers: the atomic modes and the padding value.

#include "aicsim/copy/data_copy.h"
#include "ascendc/core/checks.h"
#include "ascendc/core/registers.h"

namespace aicsim::api {
namespace {

void set_atomic(ApiRow api, AtomicOp op, DType type) {
  require_api(api, {type});
  core().port.charge_call();
  const bool is_narrow_float = type == DType::Half || type == DType::BFloat16;
  registers().dma.atomic = {op, type, is_narrow_float && saturates_floats()};
  registers().dma.atomic_set_at = core().port.site();
}

}  // namespace

void set_atomic_add(DType type) { set_atomic("SetAtomicAdd", AtomicOp::Add, type); }
void set_atomic_max(DType type) { set_atomic("SetAtomicMax", AtomicOp::Max, type); }
void set_atomic_min(DType type) { set_atomic("SetAtomicMin", AtomicOp::Min, type); }
void set_atomic_type(DType type) { set_atomic("SetAtomicType", registers().dma.atomic.op, type); }

void set_store_atomic(AscendC::AtomicDtype type) {
  begin_scalar_call("SetStoreAtomicConfig");
  registers().dma.scalar_atomic_type = static_cast<uint16_t>(type);
  registers().dma.scalar_atomic_set_at = core().port.site();
  if (type == AscendC::AtomicDtype::ATOMIC_NONE) return;
  warn(FindingKind::Unsupported,
       "the manual does not say which stores SetStoreAtomicConfig makes atomic, so in aicsim none is",
       "use SetAtomicAdd for copies");
}

void set_pad_value(DType type, uint64_t bits) {
  require_api("SetPadValue", {type});
  core().port.charge_call();
  warn_if_pad_value_ignored();
  registers().dma.pad = {bits, type, core().port.site()};
}

}  // namespace aicsim::api

void AscendC::DisableDmaAtomic() {
  aicsim::api::begin_scalar_call("DisableDmaAtomic");
  aicsim::api::registers().dma.atomic = {};
}

void AscendC::GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp) {
  aicsim::api::begin_scalar_call("GetStoreAtomicConfig");
  atomicType = aicsim::api::registers().dma.scalar_atomic_type;
  atomicOp = static_cast<uint16_t>(AtomicOp::ATOMIC_SUM);
}
