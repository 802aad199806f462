// Describes the instructions that only permute memory, such as transposes and sorts, as lists of small
// copies. Both the execution and the dataflow of such an instruction follow from its list.
#pragma once

#include <array>
#include <vector>

#include "isa/instr.h"
#include "memory/core_memory.h"

namespace aicsim {

struct Moved {
  Address to;
  Address from;
  Bytes size;
};
// The copies of a list take effect together: all of them read before any of them writes.
using Moves = std::vector<Moved>;

Moves moves_of(const TransposeBlocks& transpose, int64_t repeat);
Moves moves_of(const SortRecords& sort, int64_t repeat, const CoreMemory& memory);
Moves moves_of(const SortProposals& sort, int64_t repeat, const CoreMemory& memory);
Moves moves_of(const ShuffleLanes& shuffle);

// How many records one repeat of a merge has taken from each of its lists.
using MergedCounts = std::array<uint16_t, MergeRecords::kMostLists>;
Moves moves_of(const MergeRecords& merge, int64_t repeat, const CoreMemory& memory, MergedCounts& taken);

}  // namespace aicsim
