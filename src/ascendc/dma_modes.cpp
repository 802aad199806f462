#include "ascendc/dma_modes.h"

#include "aicsim/data_copy.h"
#include "ascendc/checks.h"
#include "ascendc/control.h"

namespace aicsim::api {
namespace {

void set_atomic(std::string_view api, AtomicOp op, DType type) {
  require_api(api, {type});
  core().port.charge_call();
  const bool is_narrow_float = type == DType::Half || type == DType::BFloat16;
  dma_modes().atomic = {op, type, is_narrow_float && saturates_floats()};
  dma_modes().atomic_set_at = core().port.site();
}

}  // namespace

void set_atomic_add(DType type) { set_atomic("SetAtomicAdd", AtomicOp::Add, type); }
void set_atomic_max(DType type) { set_atomic("SetAtomicMax", AtomicOp::Max, type); }
void set_atomic_min(DType type) { set_atomic("SetAtomicMin", AtomicOp::Min, type); }
void set_atomic_type(DType type) { set_atomic("SetAtomicType", dma_modes().atomic.op, type); }

void set_store_atomic(AscendC::AtomicDtype type) {
  require_api("SetStoreAtomicConfig");
  core().port.charge_call();
  dma_modes().scalar_atomic_type = static_cast<uint16_t>(type);
  if (type == AscendC::AtomicDtype::ATOMIC_NONE) return;
  warn(FindingKind::Unsupported,
       "the manual does not say which stores SetStoreAtomicConfig makes atomic, so in aicsim none is",
       "use SetAtomicAdd for copies");
}

void set_pad_value(DType type, uint64_t bits) {
  require_api("SetPadValue", {type});
  core().port.charge_call();
  dma_modes().pad_bits = bits;
}

}  // namespace aicsim::api

void AscendC::DisableDmaAtomic() {
  using namespace aicsim::api;
  require_api("DisableDmaAtomic");
  core().port.charge_call();
  dma_modes().atomic = {};
}

void AscendC::GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp) {
  using namespace aicsim::api;
  require_api("GetStoreAtomicConfig");
  core().port.charge_call();
  atomicType = dma_modes().scalar_atomic_type;
  atomicOp = static_cast<uint16_t>(AtomicOp::ATOMIC_SUM);
}
