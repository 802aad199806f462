// Within one vector instruction, a source and the destination must coincide or lie apart in each repeat, and
// a repeat may not read what an earlier one wrote. The hardware reads ahead, so anything else gives other
// results than the plain loop that the simulation runs.
#pragma once

#include "analysis/check_context.h"

namespace aicsim {

class OperandChecker final : public Observer {
 public:
  explicit OperandChecker(CheckContext& context) : context_(context) {}

  void on_issued(const Issued& issued) override;

 private:
  void check(const Lanewise& instr, const InstrRef& ref);

  CheckContext& context_;
};

}  // namespace aicsim
