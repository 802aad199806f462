// The facts about an instruction that the machine and the checkers ask for, whatever its kind. Each
// instruction states them in its own traits(), so no other folder keeps a list of instruction kinds.
#pragma once

#include <string>
#include <string_view>

#include "isa/address.h"
#include "numeric/dtype.h"

namespace aicsim {

enum class InstrRole : uint8_t {
  Work,  // Reads or writes memory. Every other role only orders instructions.
  FlagSet,
  FlagWait,
  Lock,
  Unlock,
  Barrier,
  SignalSend,  // Sends a cross-core flag or a message to other cores.
  SignalWait,  // Waits for a cross-core flag or a message from another core.
};

// How the accesses that an instruction lists at issue compare with the bytes that it touches when it runs.
enum class Footprint : uint8_t {
  Exact,
  Bounded,        // The instruction may touch fewer bytes than it lists, as a merge that stops early does.
  DynamicReads,   // Values in memory decide which bytes are read, as a gather's offsets do.
  DynamicWrites,  // Values in memory decide which bytes are written, as a scatter's offsets do.
};

// Whether an instruction that passed the checks at issue can still fault as it runs, as on a wild offset.
enum class MayFault : bool { No, Yes };

// Plain dataflow fills exactly the writes that the instruction lists, from its listed reads and constants, so
// defined operands give defined results. Irregular dataflow promises neither: a copy may pad with junk.
enum class Dataflow : uint8_t { Plain, Irregular };

// How a store to GM combines with the value that is already there.
enum class AtomicOp : uint8_t { None, Add, Max, Min };

// Each 512-byte block of L0C has a full/empty bit. With Keep, an Mmad or a Fixpipe waits for the bit of each
// block that it uses. With Flip, it also toggles those bits when it is done.
enum class UnitFlag : uint8_t { Off, Keep, Flip };

// A poll is a library call's read of flags that other cores are writing. It races with them by design.
enum class IsPoll : bool { No, Yes };

// The element types of an instruction whose arithmetic could turn finite numbers into a NaN or an infinity.
struct FloatMath {
  DType source;
  DType result;
  bool reads_result = false;  // The old value of the destination is an operand too.
  uint64_t scalar = 0;        // The bits of an immediate operand, whose type is `source`.
};
inline constexpr FloatMath kNoFloatMath{DType::None, DType::None};

struct InstrTraits {
  // No parameter has a default and no two share a type, so omitting or swapping a trait does not compile.
  constexpr InstrTraits(InstrRole its_role, Footprint its_footprint, MayFault faults, Dataflow its_dataflow,
                        AtomicOp its_atomic, UnitFlag its_unit_flag, IsPoll polls, FloatMath its_floats)
      : role(its_role),
        footprint(its_footprint),
        may_fault(faults == MayFault::Yes),
        dataflow(its_dataflow),
        atomic(its_atomic),
        unit_flag(its_unit_flag),
        is_poll(polls == IsPoll::Yes),
        floats(its_floats) {}

  [[nodiscard]] constexpr bool is_dynamic() const {
    return footprint == Footprint::DynamicReads || footprint == Footprint::DynamicWrites;
  }

  InstrRole role;
  Footprint footprint;
  bool may_fault;
  Dataflow dataflow;
  AtomicOp atomic;
  UnitFlag unit_flag;
  bool is_poll;
  FloatMath floats;
};

// The traits of the common case: an instruction that touches exactly what it lists, in no special mode.
constexpr InstrTraits plain_traits(InstrRole role, FloatMath floats) {
  return {role,           Footprint::Exact, MayFault::No, Dataflow::Plain,
          AtomicOp::None, UnitFlag::Off,    IsPoll::No,   floats};
}
constexpr InstrTraits sync_traits(InstrRole role) { return plain_traits(role, kNoFloatMath); }
inline constexpr InstrTraits kPlainMove = plain_traits(InstrRole::Work, kNoFloatMath);

// The traits of a vector instruction that moves elements to or from places that depend on data.
constexpr InstrTraits data_driven_move(Footprint footprint, MayFault faults, Dataflow dataflow) {
  return {InstrRole::Work, footprint,     faults,     dataflow,
          AtomicOp::None,  UnitFlag::Off, IsPoll::No, kNoFloatMath};
}

// A type only orders instructions if its traits() is static and constexpr, and gives a role other than Work.
template <class T>
concept OnlyOrders = std::bool_constant<T::traits().role != InstrRole::Work>::value;
template <class T>
concept TouchesMemory = !OnlyOrders<T>;

// What every instruction must provide. mnemonic() and operands() are the text that traces show.
// add_accesses() appends the bytes that the instruction reads and writes, which may be none for a count of 0.
// clang-format off
template <class T>
concept Instruction = requires(const T& instr) {
  { instr.pipe() } -> std::same_as<Pipe>;
  { instr.mnemonic() } -> std::same_as<std::string_view>;
  { instr.operands() } -> std::same_as<std::string>;
  { instr.traits() } -> std::same_as<InstrTraits>;
} && (OnlyOrders<T> || requires(const T& instr, Accesses& out) { instr.add_accesses(out); });
// clang-format on

}  // namespace aicsim
