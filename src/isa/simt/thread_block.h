// A block of SIMT threads as one instruction of the vector pipe. The threads compute their addresses from the
// values that they load, so nothing is known of the block's accesses or its time until they have run.
#pragma once

#include <memory>
#include <vector>

#include "isa/traits.h"

namespace aicsim {

class ThreadCode;

struct ThreadBlock {
  std::shared_ptr<ThreadCode> code;
  int threads = 0;
  // What the threads touched. It is null until they have ended.
  std::shared_ptr<const std::vector<Access>> footprint;

  static constexpr std::string_view kMnemonic = "SIMT";

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return kMnemonic; }
  [[nodiscard]] std::string operands() const { return "threads=" + std::to_string(threads); }
  [[nodiscard]] static InstrTraits traits() {
    return data_driven_move(Footprint::Bounded, MayFault::No, Dataflow::Plain);
  }
  void add_accesses(Accesses& out) const {
    if (footprint) out.insert(out.end(), footprint->begin(), footprint->end());
  }
};

}  // namespace aicsim
