#include "machine/timing/registers/function_timer.h"

#include "machine/timing/bank_conflicts.h"
#include "machine/timing/registers/rates.h"
#include "machine/timing/registers/spills.h"

namespace aicsim {
namespace {

// The cycles that UB's banks take for the blocks of a strided load or store.
int32_t turns_of_blocks(const Tape& tape, size_t at, const Banks& banks) {
  const std::span<const UbRun> runs = tape.runs_of(at);
  if (runs.empty()) return 0;
  const RegStep& step = tape.steps[at];
  const Lanes lanes = Lanes::counted(runs.back().at + runs.back().size, kRegisterBytes);
  const VectorOperand operand{.address = {.space = Space::Ub, .offset = step.address},
                              .type = DType::UInt8,
                              .block_stride = {static_cast<int64_t>(step.scalar)}};
  const BankStreams streams =
      is_store(tape.ops[step.op].use()) ? BankStreams{{}, &operand} : BankStreams{{&operand}, nullptr};
  return static_cast<int32_t>(banks.cycles_of({VectorCost::Simple, operand.type, lanes, streams}, 1).count);
}

MicroOps micro_ops_of(const Tape& tape, const Product& product) {
  MicroOps kinds;
  for (const RegOp& op : tape.ops) kinds.push_back(micro_op_of(op, product));
  const Banks banks(product.banks);
  std::vector<MicroOpIndex> makers(result_of(tape.steps.size()), kNoMicroOp);  // by RegValue
  std::unordered_map<int32_t, MicroOpIndex> stores;                            // the latest to each address
  MicroOps ops;
  ops.reserve(tape.steps.size());
  for (size_t at = 0; at < tape.steps.size(); ++at) {
    const RegStep& step = tape.steps[at];
    const RegOp& op = tape.ops[step.op];
    const auto index = static_cast<MicroOpIndex>(ops.size());
    MicroOp micro = kinds[step.op];
    micro.sources = {makers[step.sources[0]], makers[step.sources[1]], makers[step.sources[2]],
                     makers[step.mask]};
    micro.starts_loop = tape.step_facts[at].starts_loop;
    if (op.opcode == RegOpcode::LoadBlocks || op.opcode == RegOpcode::StoreBlocks)
      micro.cycles = std::max(micro.cycles, turns_of_blocks(tape, at, banks));
    // A load of what the function has stored comes after that store, by a barrier or by their common
    // register.
    if (micro.use == UbUse::VectorStore) stores[step.address] = index;
    if (micro.use == UbUse::VectorLoad) {
      if (const auto store = stores.find(step.address); store != stores.end())
        micro.add_source(store->second);
    }
    ops.push_back(micro);
    makers[result_of(at)] = index;
    if (op.results < 2) continue;
    // The second result is a value of its own, since it takes a register of its own.
    MicroOp second{.result = op.makes_mask(1) ? RegisterFile::Mask : RegisterFile::Vector, .site = op.site};
    second.add_source(index);
    ops.push_back(second);
    makers[result_of(at, 1)] = index + 1;
  }
  return ops;
}

}  // namespace

[[gnu::noinline]] FunctionTime time_of_function(const Tape& tape, const Product& product) {
  return run_on_scoreboard(with_spills(micro_ops_of(tape, product), product.registers), product);
}

[[gnu::noinline]] const FunctionTime& FunctionTimer::time_of(const std::shared_ptr<const Tape>& tape) {
  if (known_.size() > 2 * size_after_sweep_) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.tape.expired(); });
    size_after_sweep_ = known_.size();
  }
  Known& known = known_[tape.get()];
  if (known.tape.expired()) known = {tape, time_of_function(*tape, product_)};
  return known.time;
}

}  // namespace aicsim
