// The bodies of the C API's system calls that no C++ call covers.
#include "aicsim/c_api/system.h"

#include "aicsim/core/control.h"
#include "ascendc/c_api/call.h"
#include "ascendc/core/registers.h"

namespace aicsim::api::c_api {
namespace {

constexpr int kMaskCounts = 56;  // This bit of CTRL is what asc_set_mask_count sets.

struct SyncBase {
  uint64_t address = 0;
};

}  // namespace

void wait_for_pipe(pipe_t pipe, int32_t id) {
  set_flag(pipe, PIPE_S, id);
  wait_flag(pipe, PIPE_S, id);
}

uint64_t control_bits() {
  std::bitset<64> bits = registers().control.bits;
  bits[kMaskCounts] = registers().mask.counting;
  if (!has_3510_forms()) bits.reset(ControlRegister::kSaturationIsGlobal);
  return bits.to_ullong();
}

void set_control_bits(uint64_t bits) {
  const std::bitset<64> wanted(bits);
  const std::bitset<64> changed(bits ^ control_bits());
  if (changed.none()) core().port.charge_call();
  for (int bit = 0; bit < 64; ++bit) {
    if (!changed[bit]) continue;
    if (bit == kMaskCounts) {
      set_mask_counting(wanted[bit]);
    } else if (bit == ControlRegister::kCastsWrap && !has_3510_forms()) {
      set_saturation(AscendC::SaturationMode::CAST, !wanted[bit]);
    } else if (bit == ControlRegister::kFloatsOverflow || has_3510_forms()) {
      write_control(bit, bit, wanted[bit] ? 1 : 0);
    } else {
      refuse(fmt::format("bit {}", bit).c_str());
    }
  }
}

uint64_t& sync_base() { return core().state<SyncBase>().address; }

uint64_t buffer_address(uint64_t offset) {
  return physical_address({.offset = static_cast<int64_t>(offset), .position = AscendC::TPosition::VECCALC});
}

int64_t program_counter() {
  note(FindingKind::Unsupported, "kernels have no addresses in aicsim, so asc_get_program_counter gives 0");
  return 0;
}

}  // namespace aicsim::api::c_api
