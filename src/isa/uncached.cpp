#include "isa/uncached.h"

#include <fmt/format.h>

namespace aicsim {

std::string_view UncachedAccess::mnemonic() const {
  static constexpr EnumNames<UncachedOp, 12> kNames{"LD_DEV",   "ST_DEV",    "ATOM_ADD", "ATOM_MAX",
                                                    "ATOM_MIN", "ATOM_EXCH", "ATOM_CAS", "ATOM_AND",
                                                    "ATOM_OR",  "ATOM_XOR",  "ATOM_INC", "ATOM_DEC"};
  return kNames[op];
}

std::string UncachedAccess::operands() const {
  return fmt::format("{}; {}", to_string(address), name_of(type));
}

// AtomicOp is None even for an atomic: it names the DMA's store mode, which the scalar unit does not use.
InstrTraits UncachedAccess::traits() const {
  return {InstrRole::Work, Footprint::Exact, MayFault::No,    Dataflow::Plain,
          AtomicOp::None,  UnitFlag::Off,    IsPoll{is_poll}, kNoFloatMath};
}

void UncachedAccess::add_accesses(Accesses& out) const {
  AccessKind kind = AccessKind::Atomic;
  if (op == UncachedOp::Load) kind = AccessKind::Read;
  if (op == UncachedOp::Store) kind = AccessKind::Write;
  out.push_back({kind, address, {bytes_of(type)}});
}

}  // namespace aicsim
