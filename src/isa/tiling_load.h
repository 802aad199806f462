// The copy with which GET_TILING_DATA brings a kernel's tiling data from GM to the core. On a chip it lands
// in UB before the kernel has any buffers there, so here it only reads, and UB keeps its contents.
#pragma once

#include "isa/traits.h"

namespace aicsim {

struct TilingLoad {
  Address src;
  Bytes size;

  [[nodiscard]] static Pipe pipe() { return Pipe::Mte2; }
  [[nodiscard]] static std::string_view mnemonic() { return "GET_TILING_DATA"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const { out.push_back({AccessKind::Read, src, size}); }
};

}  // namespace aicsim
