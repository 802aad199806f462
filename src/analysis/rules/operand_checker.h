// Checks the operands of single vector instructions.
//
// In a lane-wise instruction, each source must either coincide with the destination or lie apart from it in
// each repeat, and no repeat may read what an earlier one wrote. The hardware reads ahead, so any other
// overlap gives results that differ from those of the plain loop that aicsim runs.
//
// The checker also warns where the vendor's manual restricts the values in an operand: the offsets of a
// gather or a scatter, and the distances of a shift. It warns too of a register load that overruns its
// buffer, if only the data tells so.
#pragma once

#include "analysis/check_context.h"

namespace aicsim {

class OperandChecker final : public Observer {
 public:
  explicit OperandChecker(CheckContext& context) : context_(context) {}

  Interests interests() const override { return interests_of(this); }
  void on_issued(const Issued& issued) override;
  void on_ending(const Executed& executed) override;

 private:
  void check_overlaps(const Lanewise& instr, const InstrRef& ref);
  void check_loads(const VectorFunction& resolved, const InstrRef& ref);
  template <class T>
  void check_values(const T& instr, const InstrRef& ref);

  CheckContext& context_;
};

}  // namespace aicsim
