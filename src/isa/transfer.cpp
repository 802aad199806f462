#include "isa/transfer.h"

#include <fmt/format.h>

namespace aicsim {

Pipe Transfer::pipe() const {
  if (src.space == Space::Gm || (is_fill() && dst.space == Space::L1)) return Pipe::Mte2;
  if (src.space == Space::Ub) return dst.space == Space::Ub ? Pipe::Vector : Pipe::Mte3;
  if (dst.space == Space::Gm) return Pipe::Mte3;
  return dst.space == Space::FixpipeBuffer ? Pipe::Fixpipe : Pipe::Mte1;
}

std::string_view Transfer::mnemonic() const {
  if (is_fill()) return "FILL";
  if (src.space == Space::Gm) return "COPY_IN";
  if (dst.space != Space::Gm) return "COPY";
  constexpr EnumNames<AtomicOp, 4> kStores{"COPY_OUT", "COPY_OUT_ADD", "COPY_OUT_MAX", "COPY_OUT_MIN"};
  return kStores[atomic.op];
}

std::string Transfer::operands() const {
  if (is_fill())
    return fmt::format("dst={}, bursts={}, burst_bytes={}", to_string(dst), bursts, padding.right.count);
  return fmt::format("dst={}, src={}, bursts={}, burst_bytes={}", to_string(dst), to_string(src), bursts,
                     burst.count);
}

InstrTraits Transfer::traits() const {
  // Filler, the padding that the hardware chooses, is undefined, unless it repeats the burst's first element
  // and the kernel gave no pad value.
  const bool repeats_as_asked = padding.first_element.count > 0 && !padding.drops_value;
  const bool pads_with_junk =
      padding.is_filler && !repeats_as_asked && (padding.left + padding.right).count != 0;
  const FloatMath floats = atomic.op == AtomicOp::Add ? FloatMath{atomic.type, atomic.type} : kNoFloatMath;
  return {InstrRole::Work, Footprint::Exact,
          MayFault::No,    pads_with_junk ? Dataflow::Irregular : Dataflow::Plain,
          atomic.op,       UnitFlag::Off,
          IsPoll{is_poll}, floats};
}

void Transfer::add_accesses(Accesses& out) const {
  if (bursts == 0 || (burst.count == 0 && !is_fill())) return;
  const AccessKind store = atomic.access_kind();
  if (!is_fill()) out.add(AccessKind::Read, src, burst, bursts, src_stride);
  if (padding.after_last_only) {
    out.add(store, dst, burst * bursts + padding.right);
  } else {
    out.add(store, dst, padding.left + stored_burst() + padding.right, bursts, dst_stride);
  }
}

}  // namespace aicsim
