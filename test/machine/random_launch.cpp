#include "machine/random_launch.h"

#include "isa/special_registers.h"

namespace aicsim::test {
namespace {

// Nothing writes these bytes of GM or UB, so that gathers and scatters find offsets of zero in them.
constexpr Bytes kZerosInGm{60 << 10};
constexpr Address kZerosInUb{.space = Space::Ub, .offset = 60 << 10};

// A vector function that copies 256 bytes through a register.
VectorFunction register_copy(Address to, Address from) {
  constexpr Bytes kUbSize{64 << 10};
  Recording recording;
  recording.ops = {{.opcode = RegOpcode::Load}, {.opcode = RegOpcode::Store, .results = 0}};
  recording.steps = {
      {.op = 0, .address = static_cast<int32_t>(from.offset)},
      {.op = 1, .sources = {result_of(0)}, .address = static_cast<int32_t>(to.offset), .scalar = 256}};
  const VectorFunction::Home anywhere{.bytes = {0, kUbSize.count}};
  return {std::make_shared<Tape>(std::move(recording)), {anywhere, anywhere}, kUbSize};
}

// Writes one core's share of a block.
class CoreScript {
 public:
  CoreScript(std::mt19937& random, Address gm, CoreKind kind) : random_(random), gm_(gm), kind_(kind) {
    if (kind == CoreKind::Cube) return;
    issue(Transfer{.dst = kZerosInUb, .src = gm + kZerosInGm, .burst = Bytes{512}});
    issue(Barrier{});
  }

  void issue(const Instr& instr) { steps.emplace_back(instr); }

  Pipe any_pipe() {
    constexpr std::array kOfCube{Pipe::Scalar, Pipe::Cube, Pipe::Mte1, Pipe::Mte2, Pipe::Fixpipe};
    constexpr std::array kOfVector{Pipe::Scalar, Pipe::Vector, Pipe::Vector, Pipe::Mte2, Pipe::Mte3};
    return (kind_ == CoreKind::Cube ? kOfCube : kOfVector).at(below(5));
  }

  void add_random_step() {
    const int64_t choice = below(100);
    if (choice < 55) {
      // A loop, which fills the queue, and whose instructions differ only in their address in GM.
      const auto seed = random_();
      for (int64_t passes = choice < 8 ? 12 : 1; passes > 0; --passes) {
        std::mt19937 same(seed);
        kind_ == CoreKind::Cube ? add_cube_work(same) : add_vector_work(same);
      }
    } else if (choice < 85) {
      add_ordering();
    } else if (choice < 90) {
      steps.emplace_back(Cycles{below(40)});
    } else {
      add_scalar_loop();
    }
  }

  std::vector<KernelStep> steps;

 private:
  int64_t below(int64_t bound) { return static_cast<int64_t>(random_() % bound); }
  Address in_gm() { return gm_ + Bytes{16 * below(512)}; }

  void add_ordering() {
    const Pipe from = any_pipe();
    const Pipe to = any_pipe();
    const Flag flag{from, to, static_cast<uint8_t>(below(2))};
    const int64_t choice = from == to ? 7 + below(3) : below(7);
    if (choice == 0 && to != Pipe::Scalar) {
      issue(WaitFlag{flag});
      issue(SetFlag{flag});
    } else if (choice < 7) {
      issue(SetFlag{flag});
      if (choice == 1) add_random_step();
      issue(WaitFlag{flag});
    } else if (choice == 7) {
      issue(below(3) == 0 ? Barrier{} : Barrier{from});
    } else {
      issue(LockMutex{{from, 0, mutex_turns_}});
      issue(UnlockMutex{{from, 0, mutex_turns_++}});
    }
  }

  void add_scalar_loop() {
    const bool in_ub = kind_ != CoreKind::Cube && below(4) > 0;
    const Address first = in_ub ? Address{.space = Space::Ub, .offset = 1024 * below(6)} : in_gm();
    const AccessKind kind = below(2) == 0 ? AccessKind::Read : AccessKind::Write;
    for (int64_t i = 0, count = 1 + below(30); i < count; ++i)
      steps.emplace_back(Access{kind, first + Bytes{4 * i}, Bytes{4}});
  }

  void add_vector_work(std::mt19937& random) {
    const auto ub = [&] {
      return Address{.space = Space::Ub, .offset = 1024 * static_cast<int64_t>(random() % 6)};
    };
    const auto floats = [&] { return VectorOperand{ub(), DType::Float}; };
    const auto repeats = static_cast<int64_t>(1 + random() % 2);
    const Lanes lanes = Lanes::counted(64 * repeats, 64);
    const auto choice = random() % 30;
    const Address a = ub();
    const Address b = ub();
    static uint64_t previous = 0;
    const Bytes burst = blocks(4 * repeats);
    switch (choice) {
      case 0: return issue(Quantize{.lanes = lanes, .dst = {a, DType::Int8}, .src = {b, DType::Int16}});
      case 1:
        return issue(CompareLanes{
            .type = DType::Float, .dst = a, .left = floats(), .right = floats(), .lanes = lanes});
      case 2:
        return issue(SelectLanes{
            .dst = floats(), .if_set = floats(), .if_clear = floats(), .selector = a, .lanes = lanes});
      case 3: return issue(MoveCompareMask{.dst = a, .src = kCompareMask.address});
      case 4:
        return issue(CompactLanes{.dst = a,
                                  .src = floats(),
                                  .repeats = repeats,
                                  .length = 64,
                                  .last_length = 64,
                                  .fixed_pattern = 0x55});
      case 5:
        return issue(
            GatherLanes{.dst = floats(), .src = a, .src_size = burst, .offsets = kZerosInUb, .lanes = lanes});
      case 6:
        return issue(GatherBlocks{
            .dst = floats(), .src = a, .src_size = burst, .offsets = kZerosInUb, .repeats = repeats});
      case 7: return issue(SpreadToBlocks{.dst = floats(), .src = a, .repeats = repeats});
      case 8:
        return issue(ScatterLanes{
            .dst = a, .dst_size = burst, .src = floats(), .offsets = kZerosInUb, .lanes = lanes});
      case 9: {
        TransposeBlocks::Sides sides;
        for (int row = 0; row < TransposeBlocks::kRows; ++row) {
          sides.dst.rows.at(row) = a + blocks(row);
          sides.src.rows.at(row) = b + blocks(row);
        }
        return issue(TransposeBlocks{std::make_shared<TransposeBlocks::Sides>(sides), DType::Half, 1});
      }
      case 10: return issue(ShuffleLanes{a, b + Bytes{512}, {16, Bytes{8}, Bytes{4}}, DType::Float, 1});
      case 11: return issue(SortRecords{a, kZerosInUb, kZerosInUb, DType::Float, repeats});
      case 12: return issue(SortProposals{a, kZerosInUb, DType::Half, repeats});
      case 13:
        return issue(MergeRecords{.dst = a,
                                  .src = {kZerosInUb, kZerosInUb},
                                  .lengths = {8, 8},
                                  .lists = 2,
                                  .type = DType::Float,
                                  .repeats = 1});
      case 14: return issue(ReduceLanes{.dst_type = DType::Float, .dst = a, .src = floats(), .lanes = lanes});
      case 15: return issue(Spoil{a, burst});
      case 16:
        return issue(
            NdCopy{.dst = a, .src = in_gm(), .loops = {{{32, Bytes{4}, Bytes{8}}}}, .element = Bytes{4}});
      case 17:
        return issue(UncachedAccess{
            .op = UncachedOp::Store, .type = DType::Int32, .address = in_gm(), .previous = &previous});
      case 18:
        return issue(
            Transfer{.dst = in_gm(), .src = a, .burst = burst, .atomic = {AtomicOp::Add, DType::Int32}});
      case 19:
      case 20: return issue(Transfer{.dst = in_gm(), .src = a, .burst = burst});
      case 25: return issue(register_copy(a, b));
      case 21: return issue(TilingLoad{in_gm(), burst});
      case 22:
      case 23:
      case 24:
        return issue(Transfer{.dst = a,
                              .src = in_gm(),
                              .burst = burst,
                              .bursts = repeats,
                              .dst_stride = burst,
                              .src_stride = Bytes{528}});
      default:
        issue(Lanewise{
            .lanes = lanes,
            .dst = floats(),
            .src = {floats(), floats()},
            .kinds = {SourceKind::Vector, random() % 2 == 0 ? SourceKind::Vector : SourceKind::Immediate},
            .op = LaneOp::Add,
            .scalar = random() % 3});
    }
  }

  void add_cube_work(std::mt19937& random) {
    const auto in = [&](Space space) {
      return Address{.space = space, .offset = 4096 * static_cast<int64_t>(random() % 2)};
    };
    const auto tiles = static_cast<int64_t>(1 + random() % 4);
    const CopyLoop each_fractal{tiles, fractals(1), fractals(1)};
    const Address result = in(Space::L0c);
    const auto multiply = [&](UnitFlag unit_flag) {
      issue(CubeMultiply{.c = result,
                         .a = in(Space::L0a),
                         .b = in(Space::L0b),
                         .m = 16,
                         .n = 16,
                         .k = 16 * tiles,
                         .a_down = fractals(tiles),
                         .a_across = fractals(1),
                         .a_type = DType::Half,
                         .b_type = DType::Half,
                         .c_type = DType::Float,
                         .unit_flag = unit_flag});
    };
    const auto store = [&](UnitFlag unit_flag) {
      issue(CubeStore{.dst = in_gm(),
                      .src = result,
                      .rows = {16, Bytes{64}, Bytes{64}},
                      .columns = 16,
                      .src_group = Bytes{1024},
                      .dst_group = Bytes{1024},
                      .from = DType::Float,
                      .to = DType::Float,
                      .unit_flag = unit_flag});
    };
    switch (random() % 10) {
      case 0: return multiply(UnitFlag::Off);
      case 1: return store(UnitFlag::Off);
      case 2:
        multiply(UnitFlag::Keep);
        multiply(UnitFlag::Flip);
        return store(UnitFlag::Flip);
      case 3: multiply(UnitFlag::Flip); return issue(ClearUnitFlags{result, Bytes{1024}});
      case 4:
        return issue(NdToNz{.dst = in(Space::L1),
                            .src = in_gm(),
                            .rows = {16, blocks(1), blocks(tiles)},
                            .columns = 16 * tiles,
                            .element = Bytes{2},
                            .src_column = Bytes{2},
                            .dst_column = fractals(1)});
      case 5:
        return issue(
            LoadFractals{.dst = in(Space::L1), .src = in_gm(), .inner = each_fractal, .element_bits = 16});
      case 6:
        return issue(LoadWindows{.dst = in(Space::L0a),
                                 .src = in(Space::L1),
                                 .across = {.size = 16},
                                 .down = {.size = 1},
                                 .rows = 16,
                                 .column_blocks = tiles,
                                 .dst_down = fractals(tiles),
                                 .dst_across = fractals(1),
                                 .element_bits = 16});
      default:
        issue(LoadFractals{
            .dst = in(Space::L0b), .src = in(Space::L1), .inner = each_fractal, .element_bits = 16});
    }
  }

  std::mt19937& random_;
  Address gm_;
  CoreKind kind_;
  int64_t mutex_turns_ = 0;
};

// Makes the cores of a block meet, in the way that `choice` picks.
void add_meeting(std::array<CoreScript, 3>& team, uint32_t choice, bool has_all_blocks_running) {
  const auto signal = [&](CrossCoreFlag flag, std::initializer_list<int> senders,
                          std::initializer_list<int> receivers) {
    for (const int core : senders) team.at(core).issue(CrossCoreSet{flag, team.at(core).any_pipe()});
    for (const int core : receivers) team.at(core).issue(CrossCoreWait{flag, team.at(core).any_pipe()});
  };
  const auto message = [&](uint8_t sender, uint8_t receiver) {
    team.at(sender).issue(Send{receiver, 0, team.at(sender).any_pipe()});
    team.at(receiver).issue(Receive{0});
  };
  switch (choice % (has_all_blocks_running ? 7 : 6)) {
    case 0: return signal({CrossCoreScope::Group, 0}, {0}, {1, 2});
    case 1: return signal({CrossCoreScope::Group, 1}, {1, 2}, {0});
    case 2: return signal({CrossCoreScope::VectorPair, 2}, {1, 2}, {1, 2});
    case 3: return signal({CrossCoreScope::OneVector, 3}, {0}, {1});
    case 4: return message(2, 0);
    case 5: return message(0, 1);
    default: signal({CrossCoreScope::AllOfKind, 4}, {1, 2}, {1, 2});
  }
}

}  // namespace

std::vector<std::string> random_figures(std::mt19937& random) {
  std::vector<std::string> figures{"cores.ai_cores=2", "gm.gigabytes_per_second=100",
                                   "l2.gigabytes_per_second=300", "scalar.fetch_cycles=0"};
  const auto choose = [&](std::string_view figure, uint32_t least, uint32_t most) {
    figures.push_back(fmt::format("{}={}", figure, least + random() % (most - least + 1)));
  };
  for (const char* pipe : {"vector", "cube", "mte1", "mte2", "mte3", "fixpipe"})
    choose(fmt::format("queue_depth.{}", pipe), 2, 8);
  for (const char* figure : {"gm_read.latency_cycles", "gm_write.latency_cycles", "gm.miss_latency_cycles",
                             "gm.atomic_latency_cycles", "l2.turn_cycles", "route.gm_to_l1.latency_cycles",
                             "route.l0c_to_gm.latency_cycles", "sync.cross_core_latency_cycles",
                             "sync.full_barrier_cycles", "scalar.cache_miss_cycles", "scalar.start_cycles"})
    choose(figure, 1, 30);
  for (const char* figure :
       {"scalar.issue_cycles", "scalar.copy_cycles", "scalar.call_cycles", "scalar.access_cycles",
        "scalar.store_cycles", "scalar.cache_hit_cycles", "sync.per_core_latency_cycles"})
    choose(figure, 1, 3);
  choose("sync.flag_latency_cycles", 0, 8);
  if (random() % 3 == 0) figures.emplace_back("vector.interlocked=true");
  return figures;
}

ScriptedLaunch random_launch(std::mt19937& random, Address gm) {
  constexpr size_t kTeams = 2;
  ScriptedLaunch launch{.auto_sync = random() % 3 > 0};
  const size_t block_count = kTeams + random() % 2;
  std::array<uint32_t, 4> meetings{};
  for (uint32_t& meeting : meetings) meeting = random();

  while (launch.steps.size() < block_count) {
    std::array team{CoreScript(random, gm, CoreKind::Cube), CoreScript(random, gm, CoreKind::Vector),
                    CoreScript(random, gm, CoreKind::Vector)};
    for (const uint32_t meeting : meetings) {
      for (CoreScript& core : team) {
        for (int i = 0; i < 8; ++i) core.add_random_step();
      }
      add_meeting(team, meeting, block_count == kTeams);
    }
    if (random() % 20 == 0) team[1].issue(WaitFlag{{Pipe::Mte2, Pipe::Vector, 7}});
    launch.steps.push_back({team[0].steps, team[1].steps, team[2].steps});
  }
  return launch;
}

}  // namespace aicsim::test
