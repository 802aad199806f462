#include "ascendc/core/registers.h"

#include "ascendc/core/checks.h"

namespace aicsim::api {
namespace {

void warn_left_on(SiteId set_at, std::string_view mode, std::string_view undo) {
  core().port.act_for(set_at);
  warn(FindingKind::LeftoverState,
       fmt::format("{} is still on when the kernel ends, and would apply in the next one", mode),
       fmt::format("{} when it is no longer needed", undo));
}

}  // namespace

void init_registers() {
  core().port.charge_call();
  Registers& all = registers();
  all.dma.atomic = {};
  reset_vector_mask();
  all.load_3d.pad = 0;
  all.load_3d.boundary = 0;
  if (!core().product.features.init_resets_all_modes) return;
  all.control.bits.reset(ControlRegister::kCastsWrap);
  all.control.set_at.erase(ControlRegister::kCastsWrap);
  all.dequant.value = half(1);
  all.dma.loops_in.reset();
  all.dma.loops_out.reset();
}

// Registers such as the feature map and the padding value are not checked, because they have no default on
// which a later kernel could rely.
void check_registers_restored() {
  const auto& [mask, control, dma, dequant, load_3d, hf32, fixpipe] = registers();
  warn_if_pad_value_ignored();
  if (dma.atomic.op != AtomicOp::None)
    warn_left_on(dma.atomic_set_at, "this atomic mode", "call DisableDmaAtomic");
  if (dma.scalar_atomic_type != 0)
    warn_left_on(dma.scalar_atomic_set_at, "this atomic mode", "call SetStoreAtomicConfig with ATOMIC_NONE");
  for (const std::optional<CopyLoops>& loops : {dma.loops_in, dma.loops_out}) {
    if (loops) warn_left_on(loops->set_at, "this loop mode", "call ResetLoopModePara");
  }
  for (const auto& [bit, site] : control.set_at) {
    warn_left_on(site,
                 fmt::format("this saturation mode of {} (bit {} of CTRL)",
                             bit == ControlRegister::kFloatsOverflow ? "floats" : "casts to integers", bit),
                 "read the old mode with GetSaturationFlag or GetCtrlSpr first, and set it again");
  }
  if (hf32.is_on) warn_left_on(hf32.set_at, "HF32 mode", "call SetHF32Mode(HF32Mode::DISABLE)");
  if (load_3d.boundary != 0)
    warn_left_on(load_3d.boundary_set_at, "this boundary in L1", "call SetLoadDataBoundary(0)");
  if (load_3d.repeat.repeatTime != 1)
    warn_left_on(load_3d.repeat_set_at, "this repeat count of the 3D load", "set repeatTime to 1 again");
  if (mask.counting) {
    warn_left_on(mask.counting_set_at, "the mask's counter mode", "call SetMaskNorm and ResetMask");
  } else if (mask.bits_set_at) {
    warn_left_on(*mask.bits_set_at, "this narrow mask", "call ResetMask");
  }
}

void warn_never_set(std::string_view api, std::string_view mode, std::string_view setter) {
  warn(FindingKind::LeftoverState,
       fmt::format("{} uses {}, which this kernel never set, so on a chip it is what the last kernel left",
                   api, mode),
       fmt::format("call {} first", setter));
}

void warn_if_pad_value_ignored() {
  const std::optional<PadValue>& pad = registers().dma.pad;
  if (!pad || pad->is_used || !pad->overridden_at) return;
  CorePort& port = core().port;
  port.act_for(pad->set_at);
  port.report({.severity = Severity::Warning,
               .kind = FindingKind::InvalidArgument,
               .message =
                   "SetPadValue has no effect here: DataCopyPad has isPad set, so it pads with its own "
                   "paddingValue",
               .fix = "set isPad to false, or pass this value as paddingValue",
               .sites = {{.where = port.line_of(*pad->overridden_at), .note = "the copy"}}});
  port.act_for(std::nullopt);
}

}  // namespace aicsim::api
