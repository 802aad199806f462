// What the reductions of one instruction, such as ReduceRepeat, share with those of a whole tensor.
#pragma once

#include "aicsim/vector/reduce.h"
#include "isa/reduce.h"

namespace aicsim::api {

// Returns an instruction that reduces each repeat to one result, with its destination still to be set.
ReduceLanes reduce_step(AscendC::ReduceType type, const VectorOperand& src, const Lanes& lanes);

// Warns if the results, which go to the operand `name`, overlap the source as the vendor's manual forbids.
void check_results_in_place(std::string_view api, std::string_view name, const ReduceLanes& reduce);

// The call that last filled the core's reduction registers. Calls such as GetReduceRepeatSumSpr, which read
// those registers, are defined only after some kinds of reduction.
struct LastReduction {
  AscendC::ReduceType call = AscendC::ReduceType::SUM;
  DType type = DType::None;
  bool is_contiguous = false;
  bool counts = false;          // The kernel had turned counter mode on.
  bool is_counted_sum = false;  // The call was the count form of ReduceSum.
};

inline bool is_contiguous(const VectorOperand& src) {
  return src.block_stride == blocks(1) && src.repeat_stride == Bytes{kRepeatBytes};
}

}  // namespace aicsim::api
