#include "compute/footprint.h"

#include "compute/dataflow.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// A flow says which source bytes some bytes of a result are made from. This class appends each flow's first
// source, or its destination, to a list of accesses, and joins those that are adjacent.
class SideCollector final : public FlowSink {
 public:
  SideCollector(AccessKind side, Accesses& accesses, const CoreMemory& memory)
      : side_(side), accesses_(accesses), memory_(memory) {}

  void on_flow(const Flow& flow) override {
    if (flow.from.empty()) return;
    const Strip& strip = side_ == AccessKind::Read ? flow.from.front() : flow.to;
    const Bytes length = strip.width * flow.items;
    if (has_run_ && accesses_.back().end() == strip.start.offset) {
      accesses_.back().length += length;
    } else {
      accesses_.push_back({side_, strip.start, length});
    }
    has_run_ = true;
  }
  void on_filler(Address /*start*/, Bytes /*size*/) override {}
  void on_dropped_value(Address /*start*/, Bytes /*size*/) override {}
  void on_index(Address /*start*/, Bytes /*size*/) override {}
  [[nodiscard]] const CoreMemory& memory() const override { return memory_; }

 private:
  AccessKind side_;
  Accesses& accesses_;
  const CoreMemory& memory_;
  bool has_run_ = false;
};

}  // namespace

Access selection_bits(const SelectLanes& select, const CoreMemory& memory) {
  Address bits = select.selector;
  if (select.use == SelectorUse::Indirect)
    bits = {.space = Space::Ub, .offset = read_integer(DType::UInt32, memory.pointer_to(select.selector))};
  return {AccessKind::Read, bits, select.selector_bytes()};
}

std::optional<Accesses> resolve_footprint(const Instr& instr, const Accesses& listed,
                                          const CoreMemory& memory) {
  const InstrTraits traits = traits_of(instr);
  if (!traits.is_dynamic()) return std::nullopt;
  Accesses exact;
  for (const Access& access : listed) {
    if (!access.is_estimate) exact.push_back(access);
  }
  // A Select's bits are one run, which is known without following every lane.
  if (const auto* select = std::get_if<SelectLanes>(&instr)) {
    exact.push_back(selection_bits(*select, memory));
    return exact;
  }
  SideCollector collector(traits.footprint == Footprint::DynamicReads ? AccessKind::Read : AccessKind::Write,
                          exact, memory);
  trace_flows(instr, listed, collector);
  return exact;
}

}  // namespace aicsim
