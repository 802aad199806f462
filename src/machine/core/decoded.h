// An instruction together with the facts that the scheduler needs about it. It never changes once decoded.
#pragma once

#include <algorithm>

#include "isa/instr.h"

namespace aicsim {

struct Decoded {
  template <class T>
  explicit Decoded(const T& source) : pipe(source.pipe()), instr(source) {
    const InstrTraits traits = source.traits();
    role = traits.role;
    unit_flag = traits.unit_flag;
    may_fault = traits.may_fault;
    if constexpr (TouchesMemory<T>) source.add_accesses(accesses);

    if constexpr (std::is_same_v<T, SetFlag> || std::is_same_v<T, WaitFlag>) flag = source.flag;

    const bool is_pipe_barrier = role == InstrRole::Barrier && pipe != Pipe::Scalar;
    const bool is_arithmetic =
        role == InstrRole::Work && (pipe == Pipe::Vector || pipe == Pipe::Cube) && !runs_threads();
    const auto is_on_chip = [](const Access& access) { return access.start.space != Space::Gm; };
    is_core_local =
        flag || is_pipe_barrier ||
        (is_arithmetic && unit_flag == UnitFlag::Off && std::ranges::all_of(accesses, is_on_chip));
  }

  // An instruction with a count of zero has no accesses, and costs no more than a flag.
  [[nodiscard]] bool touches_memory() const { return !accesses.empty(); }
  [[nodiscard]] bool runs_threads() const { return std::holds_alternative<ThreadBlock>(instr); }

  Pipe pipe;
  InstrRole role;
  UnitFlag unit_flag;
  bool may_fault;
  std::optional<Flag> flag;  // of a SetFlag or a WaitFlag
  // Whether its times follow from its own pipe's earlier instructions and its own core's flags alone. That is
  // not so for a transfer, which competes with other pipes for L1 and with other cores for GM.
  bool is_core_local;
  Accesses accesses;
  Instr instr;
};

}  // namespace aicsim
