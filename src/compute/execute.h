// What each instruction does to the bytes of memory. These functions keep no state between calls and start no
// threads. An instruction takes effect whole, and the caller must have checked the bounds of the accesses
// that it lists. Where data picks further bytes, execute() checks those with CoreMemory::check_picked.
#pragma once

#include "isa/instr.h"
#include "memory/core_memory.h"

namespace aicsim {

void execute(const Transfer& transfer, CoreMemory& memory);
void execute(const NdCopy& copy, CoreMemory& memory);
void execute(const Lanewise& instr, CoreMemory& memory);
void execute(const CompareLanes& compare, CoreMemory& memory);
void execute(const SelectLanes& select, CoreMemory& memory);
void execute(const MoveCompareMask& move, CoreMemory& memory);
void execute(const CompactLanes& compact, CoreMemory& memory);
void execute(const GatherLanes& gather, CoreMemory& memory);
void execute(const GatherBlocks& gather, CoreMemory& memory);
void execute(const SpreadToBlocks& spread, CoreMemory& memory);
void execute(const ScatterLanes& scatter, CoreMemory& memory);
void execute(const TransposeBlocks& transpose, CoreMemory& memory);
void execute(const SortRecords& sort, CoreMemory& memory);
void execute(const SortProposals& sort, CoreMemory& memory);
void execute(const ShuffleLanes& shuffle, CoreMemory& memory);
void execute(const MergeRecords& merge, CoreMemory& memory);
void execute(const UncachedAccess& access, CoreMemory& memory);
void execute(const ReduceLanes& reduce, CoreMemory& memory);
void execute(const VectorFunction& function, CoreMemory& memory);
void execute(const Quantize& instr, CoreMemory& memory);
void execute(const NdToNz& copy, CoreMemory& memory);
void execute(const LoadFractals& load, CoreMemory& memory);
void execute(const LoadWindows& load, CoreMemory& memory);
void execute(const CubeMultiply& instr, CoreMemory& memory);
void execute(const CubeStore& store, CoreMemory& memory);
inline void execute(const ThreadBlock& /*block*/, CoreMemory& /*memory*/) {}  // Its threads have run already.
inline void execute(const TilingLoad& /*load*/, CoreMemory& /*memory*/) {}
inline void execute(const Spoil& /*spoil*/, CoreMemory& /*memory*/) {}
inline void execute(const ClearUnitFlags& /*clear*/, CoreMemory& /*memory*/) {}

}  // namespace aicsim
