#include "isa/reg/vector_function.h"

#include <fmt/format.h>

#include "isa/special_registers.h"

namespace aicsim {

std::string VectorFunction::operands() const {
  int64_t loads = 0;
  int64_t stores = 0;
  int64_t others = 0;
  for (size_t i = 0; i < tape->ops.size(); ++i) {
    const RegOp& op = tape->ops[i];
    if (op.is_glue) continue;
    (op.use() == UbUse::None ? others : is_store(op.use()) ? stores : loads) += tape->op_facts[i].steps;
  }
  return fmt::format("loads={}, operations={}, stores={}", loads, others, stores);
}

InstrTraits VectorFunction::traits() const {
  const Footprint footprint = tape->picks_writes  ? Footprint::DynamicWrites
                              : tape->picks_reads ? Footprint::DynamicReads
                                                  : Footprint::Exact;
  return data_driven_move(footprint, tape->is_dynamic() ? MayFault::Yes : MayFault::No,
                          tape->is_dynamic() || tape->uses_unset ? Dataflow::Irregular : Dataflow::Plain);
}

Access VectorFunction::attributed(uint16_t op, Access access) const {
  access.start.buffer = homes[op].buffer;
  access.site = tape->ops[op].site;
  access.may_overrun = tape->ops[op].opcode == RegOpcode::Load;
  return access;
}

void VectorFunction::add_accesses(Accesses& out) const {
  if (tape->uses_count) out.push_back(kSqueezedBytes.update());
  for (const auto& [op, listed] : tape->accesses) {
    if (tape->op_facts[op].is_picked) continue;
    Access& access = out.emplace_back(attributed(op, listed));
    // Where data picks lanes, a load may use fewer bytes than the tape lists, so an overrun is not certain.
    if (access.may_overrun && tape->is_dynamic()) access.start.buffer = BufferId::None;
  }
  for (size_t op = 0; op < homes.size(); ++op) {
    const Tape::OpFacts& facts = tape->op_facts[op];
    if (!facts.is_picked) continue;
    const ByteRange home = homes[op].bytes;
    const int64_t from = std::max(facts.extent.from, home.from);
    const int64_t to = tape->ops[op].is_indexed() ? home.to : std::min(facts.extent.to, home.to);
    if (from >= to) continue;
    out.push_back(attributed(static_cast<uint16_t>(op),
                             {.kind = is_store(tape->ops[op].use()) ? AccessKind::Write : AccessKind::Read,
                              .start = {.space = Space::Ub, .offset = from},
                              .length = {to - from},
                              .is_estimate = true}));
  }
}

}  // namespace aicsim
