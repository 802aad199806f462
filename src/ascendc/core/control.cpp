// The calls that read and write the CTRL register, which says what becomes of a result that is too large.
#include "aicsim/core/control.h"

#include "ascendc/core/checks.h"
#include "ascendc/core/registers.h"
#include "numeric/convert.h"

namespace aicsim::api {
namespace {

using Ctrl = ControlRegister;

void set_control_bit(ApiRow api, int bit, bool value) {
  begin_scalar_call(api);
  Ctrl& control = registers().control;
  control.bits[bit] = value;
  // A bit that stays in `set_at` draws a warning that the kernel did not restore it. Some chips start with
  // bit 48 unlike the manual's default, yet the vendor's examples change the bit and then write that default.
  // So going back to either the starting value or the default counts as restoring the bit.
  const bool default_value = (Ctrl::kDefault >> bit & 1) != 0;
  const bool first_value = control.first_written.try_emplace(bit, value).first->second;
  const bool restores_default =
      value == default_value && (first_value != default_value || api == "ResetCtrlSpr");
  if (value == control.initial[bit] || restores_default) {
    control.set_at.erase(bit);
  } else {
    control.set_at[bit] = core().port.site();
  }
}

int bit_of(AscendC::SaturationMode mode) {
  return mode == AscendC::SaturationMode::FLOAT ? Ctrl::kFloatsOverflow : Ctrl::kCastsWrap;
}

void require_modelled_bits(ApiRow api, int first, int last) {
  require_api(api);
  require_range(api, "startBit", first, 0, 63);
  require_range(api, "endBit", last, first, 63);
  for (int bit = first; bit <= last; ++bit) {
    if (bit == Ctrl::kFloatsOverflow) continue;
    if (api == "SetCtrlSpr") require_api("SetCtrlSpr.beyond bit 48");
    if (bit != Ctrl::kCastsWrap && bit != Ctrl::kSaturationIsGlobal) {
      fail(FindingKind::Unsupported, "{} of bit {} is not modelled; bits 48, 59 and 60 are", api, bit);
    }
  }
}

void store_control(ApiRow api, int first, int last, uint64_t value) {
  for (int bit = first; bit <= last; ++bit) set_control_bit(api, bit, (value >> (bit - first) & 1) != 0);
}

}  // namespace

void set_saturation(AscendC::SaturationMode mode, bool saturates) {
  set_control_bit("SetSaturationFlag", bit_of(mode), !saturates);
}

bool saturation_of(AscendC::SaturationMode mode) {
  require_api("GetSaturationFlag");
  return !registers().control.bits[bit_of(mode)];
}

void write_control(int first, int last, int64_t value) {
  constexpr std::string_view kApi = "SetCtrlSpr";
  require_modelled_bits(kApi, first, last);
  require_range(kApi, "value", value, 0, static_cast<int64_t>(encoding::low_bits(last - first + 1)));
  store_control(kApi, first, last, value);
}

int64_t read_control(int first, int last) {
  require_modelled_bits("GetCtrlSpr", first, last);
  return static_cast<int64_t>(registers().control.bits.to_ullong() >> first &
                              encoding::low_bits(last - first + 1));
}

void reset_control(int first, int last) {
  constexpr std::string_view kApi = "ResetCtrlSpr";
  require_modelled_bits(kApi, first, last);
  store_control(kApi, first, last, Ctrl::kDefault >> first);
}

}  // namespace aicsim::api

void AscendC::AscendCUtils::SetOverflow(uint64_t overflows) {
  using namespace aicsim::api;
  set_control_bit("SetOverflow", Ctrl::kFloatsOverflow, overflows != 0);
}
