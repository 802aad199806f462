// The cycles that UB's banks cost a vector instruction, worked out from the real addresses of its operands.
// UB is divided into banks, and the banks into groups. Consecutive 32-byte blocks lie in consecutive groups.
//
// On some products, operands stream straight from UB. In each cycle, each group can then give one block and
// take one block, but not in the same bank. A repeat's write comes a fixed time after its reads, and a later
// read of the same bank in that cycle waits. On other products, operands go through registers. UB then serves
// two operands a cycle, and only the blocks of one operand can collide with each other.
//
// Not modelled: conflicts with DMA, with the previous instruction, and among the lanes of a gather.
#pragma once

#include "isa/instr.h"
#include "product/product.h"

namespace aicsim {

class Banks {
 public:
  explicit Banks(const BankFigures& figures) : figures_(figures) {}

  // How long the instruction's reads and writes take, or zero if they are not modelled. `pace` is the cycles
  // that its arithmetic takes for one repeat.
  [[nodiscard]] Cycles cycles_of(const VectorInstruction auto& instr, int32_t pace) const {
    return cycles_of(instr.work(), pace);
  }
  [[nodiscard]] Cycles cycles_of(const VectorWork& work, int32_t pace) const;
  [[nodiscard]] Cycles cycles_of(const TransposeBlocks& transpose, int32_t pace) const;

 private:
  const BankFigures& figures_;
};

}  // namespace aicsim
