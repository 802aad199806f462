#include "machine/timing/registers/rates.h"

namespace aicsim {
namespace {

struct UnitTime {
  RegisterUnit unit = RegisterUnit::Simple;
  Cycles cycles{1};
};

double cycles_of_class(VectorCost cost, DType type, const Product& product) {
  const VectorFigures::Rate rate = product.vector.cycles_per_repeat[cost];
  return bits_of(type) <= 16 ? rate.narrow : rate.wide;
}

bool is_quick_conversion(DType from, DType to) {
  const auto is_short_float = [](DType type) { return type == DType::Half || type == DType::BFloat16; };
  return (from == DType::Float && is_short_float(to)) || (is_short_float(from) && to == DType::Float);
}

// The integer operations that need an adder or a multiplier.
bool carries(LaneOp op) {
  using enum LaneOp;
  return op == Add || op == Sub || op == Mul || op == Abs || op == Neg || op == AbsSub || op == Index ||
         facts_of(op).cost == VectorCost::MultiplyAdd;
}

UnitTime time_of_lanewise(const RegOp& op, const Product& product) {
  const RegisterFigures& figures = product.registers;
  if (op.on_masks) return {};
  if (op.lane_op == LaneOp::Convert || op.lane_op == LaneOp::RoundToInteger)
    return is_quick_conversion(op.type, op.result_type) ? UnitTime{} : UnitTime{.cycles = figures.convert};
  const VectorCost cost = facts_of(op.lane_op).cost;
  if (is_floating(op.type)) {
    if (cost != VectorCost::Transcendental && cost != VectorCost::Divide) return {};
    // The rates of the memory-based calls are those of all ports together.
    const double on_all_ports = cycles_of_class(cost, op.result_type, product);
    return {RegisterUnit::Slow, whole_cycles(on_all_ports * product.vector.register_issue_width)};
  }
  // The chip has no integer divider and no 64-bit lanes. A routine divides, and two words make a long lane.
  if (cost == VectorCost::Divide)
    return {RegisterUnit::Rearrange, whole_cycles(figures.divide_cycles_per_bit * bits_of(op.type))};
  return {.cycles = (carries(op.lane_op) ? figures.integer : Cycles{1}) * divide_up(bits_of(op.type), 32)};
}

UnitTime time_of_operation(const RegOp& op, const Product& product) {
  using enum RegOpcode;
  const RegisterFigures& figures = product.registers;
  const auto of_class = [&](VectorCost cost) {
    return whole_cycles(cycles_of_class(cost, op.type, product));
  };
  constexpr Cycles kTwoRegisters{2};
  switch (op.opcode) {
    case Unset: return {RegisterUnit::None};
    case Lanewise:
    case Index: return time_of_lanewise(op, product);
    case Carry: return {.cycles = figures.integer};
    case Compare:
    case Select:
    case SetMask:
    case MaskToBits:
    case ClearCount: return {};
    case Reduce: return {RegisterUnit::Reduce, op.type == op.result_type ? Cycles{1} : figures.integer};
    case Histogram: return {RegisterUnit::Reduce, figures.histogram};
    case Shuffle: {
      const bool broadcasts = op.shuffle == aicsim::Shuffle::First || op.shuffle == aicsim::Shuffle::Last;
      return {broadcasts ? RegisterUnit::Simple : RegisterUnit::Rearrange};
    }
    case Permute:
    case CountLanes:
    case BitsToMask: return {RegisterUnit::Rearrange, figures.permute};
    case Squeeze: return {RegisterUnit::Rearrange, of_class(VectorCost::GatherMask)};
    case Load:
      return op.shuffle == aicsim::Shuffle::Deinterleave ? UnitTime{RegisterUnit::SingleLoad, kTwoRegisters}
                                                         : UnitTime{RegisterUnit::Load};
    case ScalarLoad:
    case PrimeLoad: return {RegisterUnit::Load};
    case LoadBlocks:
    case GatherBlocks: return {RegisterUnit::SingleLoad, figures.strided};
    case Gather: return {RegisterUnit::SingleLoad, of_class(VectorCost::Gather)};
    case Store:
      return {RegisterUnit::Store, op.shuffle == aicsim::Shuffle::Interleave ? kTwoRegisters : Cycles{1}};
    case StoreSqueezed:
    case ScalarStore:
    case FlushStore: return {RegisterUnit::Store};
    case StoreBlocks: return {RegisterUnit::Store, figures.strided};
    case Scatter: return {RegisterUnit::Store, of_class(VectorCost::Gather)};
    case Barrier: return {RegisterUnit::Barrier};
  }
  return {};
}

}  // namespace

MicroOp micro_op_of(const RegOp& op, const Product& product) {
  const auto [unit, cycles] = op.is_glue ? UnitTime{RegisterUnit::None} : time_of_operation(op, product);
  MicroOp micro{.unit = unit,
                .cycles = static_cast<int32_t>(cycles.count),
                .use = op.use(),
                .waits_for = op.waits_for,
                .holds = op.holds,
                .site = op.site};
  if (op.results > 0) micro.result = op.makes_mask(0) ? RegisterFile::Mask : RegisterFile::Vector;
  if (op.opcode == RegOpcode::PrimeLoad) micro.use = UbUse::VectorLoad;
  if (op.opcode == RegOpcode::FlushStore) micro.use = UbUse::VectorStore;
  return micro;
}

}  // namespace aicsim
