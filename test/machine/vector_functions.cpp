// How tapes and the steps of high-level calls reach the scoreboard, and the scoreboard's cycles the pipe.
#include "machine/register_figures.h"
#include "machine/timing/registers/function_timer.h"
#include "machine/timing/registers/rates.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

RegOp lane_operation(LaneOp op, DType type, DType result = DType::None) {
  return {.opcode = RegOpcode::Lanewise,
          .width = static_cast<uint8_t>(bytes_of(type)),
          .type = type,
          .result_type = result == DType::None ? type : result,
          .lane_op = op};
}

// The cycles are 256 bytes over the elements a cycle in the manual's table of theoretical performance.
TEST_CASE("a register operation takes the manual's cycles") {
  using enum LaneOp;
  const Product product = round_950();
  const auto cycles = [&](const RegOp& op) { return micro_op_of(op, product).cycles; };
  CHECK(cycles(lane_operation(Mul, DType::Float)) == 1);
  CHECK(cycles(lane_operation(MulAddDst, DType::Half)) == 1);
  CHECK(cycles(lane_operation(Max, DType::Int32)) == 1);
  CHECK(cycles(lane_operation(Add, DType::Int32)) == 2);
  CHECK(cycles(lane_operation(Exp, DType::Float)) == 4);
  CHECK(cycles(lane_operation(Div, DType::Half)) == 8);
  CHECK(cycles(lane_operation(ExpSub, DType::Half, DType::Float)) == 4);
  CHECK(cycles(lane_operation(Convert, DType::Half, DType::Float)) == 1);
  CHECK(cycles(lane_operation(Convert, DType::Float, DType::Int32)) == 2);
  CHECK(cycles(lane_operation(RoundToInteger, DType::Float)) == 2);
  CHECK(cycles({.opcode = RegOpcode::Reduce, .type = DType::Int16, .result_type = DType::Int32}) == 2);
  CHECK(cycles({.opcode = RegOpcode::Gather, .type = DType::Float}) == 2);
  CHECK(cycles({.opcode = RegOpcode::Permute}) == 4);
  CHECK(cycles({.opcode = RegOpcode::Squeeze, .type = DType::Float}) == 5);
  CHECK(micro_op_of({.opcode = RegOpcode::Select, .is_glue = true}, product).unit == RegisterUnit::None);
}

// Each pass loads a register from where the one before stored, plus `gap`, and stores it with `store`.
Recording moves(int passes, RegOpcode store, uint64_t scalar, int32_t gap) {
  Recording recording{.ops = {{.opcode = RegOpcode::Load}, {.opcode = store, .results = 0}}};
  for (int pass = 0; pass < passes; ++pass) {
    recording.steps.push_back({.op = 0, .address = pass * kRegisterBytes + gap});
    recording.steps.push_back({.op = 1,
                               .sources = {result_of(recording.steps.size() - 1)},
                               .address = (pass + 1) * kRegisterBytes,
                               .scalar = scalar});
  }
  return recording;
}

constexpr int32_t kFarApart = 1 << 16;
constexpr int64_t kOneMove = kCallCycles + kLoadLatency + kStoreLatency;

TEST_CASE("the blocks of a strided store take turns at UB's banks") {
  // UB has 8 groups of banks, and the manual gives a strided store 2 cycles at least.
  const auto [stride, turns] = GENERATE(std::pair(9, 2), std::pair(12, 4), std::pair(8, 8));
  const Tape tape(moves(20, RegOpcode::StoreBlocks, stride * kBlockBytes, kFarApart));
  CHECK(time_of_function(tape, round_950()).cycles == Cycles{kOneMove + 20 * turns - 1});
}

TEST_CASE("a load waits for the function's own store to its address") {
  const Product product = round_950();
  const auto cycles = [&](int32_t gap) {
    return time_of_function(Tape(moves(10, RegOpcode::Store, kRegisterBytes, gap)), product).cycles;
  };
  CHECK(cycles(kFarApart) == Cycles{kOneMove + 9});
  CHECK(cycles(0) == Cycles{kCallCycles + 10 * (kLoadLatency + kStoreLatency)});
}

TEST_CASE("remembering a tape's time changes no time") {
  const Product product = round_950();
  FunctionTimer timer(product);
  const auto kept = std::make_shared<const Tape>(moves(50, RegOpcode::Store, kRegisterBytes, 0));
  for (int passes = 1; passes < 20; ++passes) {
    const auto tape = std::make_shared<const Tape>(moves(passes, RegOpcode::Store, kRegisterBytes, 0));
    CHECK(timer.time_of(tape) == time_of_function(*tape, product));
    CHECK(timer.time_of(kept) == time_of_function(*kept, product));
  }
}

TEST_CASE("vector functions run one after another, and have no latency") {
  Bench bench(with_register_figures());
  const VectorFunction function{
      .tape = std::make_shared<const Tape>(moves(1, RegOpcode::Store, kRegisterBytes, kFarApart)),
      .homes = {2, {.bytes = {0, 2 * kFarApart}}},
      .ub_size = {2 * kFarApart}};
  bench.run([&] { issue({function, function}); });
  CHECK(bench.occupancy(1) == Cycles{kOneMove});
  CHECK(bench.latency(1) == Cycles{});
  CHECK(bench.of(2).start == bench.of(1).end);
}

Lanewise negation(int64_t to, int64_t from, int64_t repeats) {
  const VectorOperand source{ub(from), DType::Float};
  return {.lanes = Lanes::counted(repeats * 64, 64),
          .dst = {ub(to), DType::Float},
          .src = {source, source},
          .kinds = {SourceKind::Vector},
          .op = LaneOp::Neg};
}

// Gives the vector pipe's time for a high-level call of these steps, with a barrier after each.
Cycles time_of_call(std::initializer_list<Instr> steps, bool has_registers = true) {
  Bench bench(with_register_figures(
      {fmt::format("banks.through_registers={}", has_registers), "scalar.library_call_cycles=9"}));
  bench.run([&] {
    port().begin_high_level_call();
    for (const Instr& step : steps) issue({step, Barrier{Pipe::Vector}});
  });
  CHECK(bench.of(1).start == Cycles{9} + kIssue);
  return bench.of(2 * steps.size() - 1).end - bench.of(1).start;
}

TEST_CASE("the steps of a high-level call are one loop in registers") {
  const Lanewise first = negation(kFarApart, 0, 1);
  const Lanewise second = negation(0, kFarApart, 1);
  CHECK(time_of_call({first}) == Cycles{kOneMove + kSimpleLatency});
  CHECK(time_of_call({first, second, first}) == Cycles{kOneMove + 3 * kSimpleLatency});
  CHECK(time_of_call({first, second}, false) > kVectorLatency * 2);

  // A pass writes a mask, a loaded register and two results, and two registers are written in a cycle.
  const auto of_repeats = [](int64_t repeats) {
    return time_of_call({negation(kFarApart, 0, repeats), negation(0, kFarApart, repeats)});
  };
  CHECK(std::abs((of_repeats(200) - of_repeats(100)).count - 200) <= 2);
}

TEST_CASE("a step with other repeats begins another loop of the same function") {
  const Lanewise wide = negation(kFarApart, 0, 50);
  const Lanewise narrow = negation(0, kFarApart, 1);
  const Cycles barrier{1};
  CHECK(time_of_call({wide, narrow}) ==
        time_of_call({wide}) + barrier + time_of_call({narrow}) - Cycles{kCallCycles});
}

}  // namespace
}  // namespace aicsim::test
