// The instruction set. An instruction is a plain value. Modes that the hardware keeps in registers, such as
// the vector mask and the atomic mode, are copied into each instruction when it is issued.
//
// To add an instruction, write a struct that meets the concept Instruction, and list it in Instr. The build
// then fails until it also has an execute() and a dataflow in compute/, and either a work() or a formula in
// machine/timing/timing.cpp.
#pragma once

#include <variant>

#include "isa/cube_multiply.h"
#include "isa/cube_store.h"
#include "isa/elements.h"
#include "isa/gather.h"
#include "isa/lanewise.h"
#include "isa/quantize.h"
#include "isa/reduce.h"
#include "isa/reg/vector_function.h"
#include "isa/select.h"
#include "isa/simt/thread_block.h"
#include "isa/sort.h"
#include "isa/spoil.h"
#include "isa/sync.h"
#include "isa/tiling_load.h"
#include "isa/transfer.h"
#include "isa/transpose.h"
#include "isa/uncached.h"

namespace aicsim {

template <Instruction... Kinds>
using InstrVariant = std::variant<Kinds...>;

// clang-format off
using Instr = InstrVariant<
    SetFlag, WaitFlag, LockMutex, UnlockMutex, Barrier, CrossCoreSet, CrossCoreWait, Send, Receive,
    Lanewise, Quantize,
    CompareLanes, SelectLanes, MoveCompareMask,
    CompactLanes, GatherLanes, GatherBlocks, SpreadToBlocks, ScatterLanes,
    TransposeBlocks, ShuffleLanes, SortRecords, SortProposals, MergeRecords,
    ReduceLanes, Spoil, VectorFunction, ThreadBlock,
    NdToNz, LoadFractals, LoadWindows, CubeMultiply, CubeStore, ClearUnitFlags,
    Transfer, NdCopy, UncachedAccess, TilingLoad>;
// clang-format on

Pipe pipe_of(const Instr& instr);
Pipe pipe_of(const auto& instr) { return instr.pipe(); }
InstrTraits traits_of(const Instr& instr);
std::string_view mnemonic_of(const Instr& instr);
std::string operands_of(const Instr& instr);
Accesses accesses_of(const Instr& instr);

// The operand in GM of a Transfer, NdToNz or LoadFractals, the copies that loops commonly step through GM, or
// else null. Shifting this address shifts all of the copy's accesses to GM by the same distance.
template <class T>
auto* gm_side_of(T& instr) {
  using Kind = std::remove_const_t<T>;
  if constexpr (std::same_as<Kind, Transfer> || std::same_as<Kind, NdToNz> ||
                std::same_as<Kind, LoadFractals>) {
    if (instr.dst.space == Space::Gm) return &instr.dst;
    return instr.src.space == Space::Gm ? &instr.src : nullptr;
  } else {
    return static_cast<Address*>(nullptr);
  }
}

}  // namespace aicsim
