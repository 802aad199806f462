#include "isa/instr.h"
#include "support/catch.h"

namespace aicsim {
namespace {

// An instruction whose traits() passes exactly the values of these types.
template <class... Given>
struct Sample {
  static Pipe pipe();
  static std::string_view mnemonic();
  static std::string operands();
  static void add_accesses(Accesses& out);
  template <class Traits = InstrTraits>
  auto traits() const -> decltype(Traits{std::declval<Given>()...});
};

static_assert(
    Instruction<Sample<InstrRole, Footprint, MayFault, Dataflow, AtomicOp, UnitFlag, IsPoll, FloatMath>>);
static_assert(!Instruction<Sample<Footprint, MayFault, Dataflow, AtomicOp, UnitFlag, IsPoll, FloatMath>>);
static_assert(!Instruction<Sample<InstrRole, MayFault, Dataflow, AtomicOp, UnitFlag, IsPoll, FloatMath>>);
static_assert(!Instruction<Sample<InstrRole, Footprint, Dataflow, AtomicOp, UnitFlag, IsPoll, FloatMath>>);
static_assert(!Instruction<Sample<InstrRole, Footprint, MayFault, AtomicOp, UnitFlag, IsPoll, FloatMath>>);
static_assert(!Instruction<Sample<InstrRole, Footprint, MayFault, Dataflow, UnitFlag, IsPoll, FloatMath>>);
static_assert(!Instruction<Sample<InstrRole, Footprint, MayFault, Dataflow, AtomicOp, IsPoll, FloatMath>>);
static_assert(!Instruction<Sample<InstrRole, Footprint, MayFault, Dataflow, AtomicOp, UnitFlag, FloatMath>>);
static_assert(!Instruction<Sample<InstrRole, Footprint, MayFault, Dataflow, AtomicOp, UnitFlag, IsPoll>>);
static_assert(
    !Instruction<Sample<InstrRole, Footprint, IsPoll, Dataflow, AtomicOp, UnitFlag, MayFault, FloatMath>>);
static_assert(!Instruction<Sample<>>);

struct WithoutTraits {
  static Pipe pipe();
  static std::string_view mnemonic();
  static std::string operands();
};
template <InstrRole kRole>
struct WithoutAccesses : WithoutTraits {
  static constexpr InstrTraits traits() { return plain_traits(kRole, kNoFloatMath); }
};

static_assert(!Instruction<WithoutTraits>);
static_assert(!Instruction<WithoutAccesses<InstrRole::Work>>);
static_assert(Instruction<WithoutAccesses<InstrRole::Barrier>>);

template <class T>
concept CanJoinInstr = requires {
  typename InstrVariant<SetFlag, T>;
};
static_assert(CanJoinInstr<Transfer> && !CanJoinInstr<WithoutTraits>);

Address in_ub(int64_t offset) { return {.space = Space::Ub, .offset = offset}; }
VectorOperand floats_at(int64_t offset) { return {in_ub(offset), DType::Float}; }

TEST_CASE("an instruction's result is its write, wherever that is listed") {
  constexpr int64_t kDst = 4096;
  const Lanes lanes = Lanes::counted(128, 64);
  const auto check = [&](const Instr& instr, int64_t bytes) {
    CAPTURE(mnemonic_of(instr));
    const Accesses accesses = accesses_of(instr);
    REQUIRE(accesses.result() != nullptr);
    CHECK(accesses.result()->kind == AccessKind::Write);
    CHECK(accesses.result()->start.offset == kDst);
    CHECK(accesses.result()->span().count == bytes);
  };
  check(SelectLanes{floats_at(kDst), floats_at(0), floats_at(512), in_ub(1024), SelectorUse::Consumed, lanes},
        512);
  check(CompareLanes{Comparison::Less, DType::Float, in_ub(kDst), floats_at(0), floats_at(512), lanes},
        128 / 8);
  check(GatherLanes{floats_at(kDst), in_ub(0), {2048}, in_ub(2048), lanes}, 512);
  check(ScatterLanes{in_ub(kDst), {2048}, floats_at(0), in_ub(512), lanes}, 2048);
  check(Transfer{.dst = in_ub(kDst), .burst = {96}}, 96);
  // A merge lists its update of a special register first.
  check(MergeRecords{.dst = in_ub(kDst),
                     .src = {in_ub(0), in_ub(64)},
                     .lengths = {8, 8},
                     .lists = 2,
                     .type = DType::Float,
                     .repeats = 1},
        16 * 8);
  CHECK(accesses_of(UncachedAccess{.op = UncachedOp::Load, .type = DType::Int32}).result() == nullptr);
}

TEST_CASE("a footprint is dynamic only where values in memory choose the bytes") {
  const auto footprint = [](const Instr& instr) {
    const InstrTraits traits = traits_of(instr);
    CHECK(traits.may_fault == traits.is_dynamic());
    return traits.footprint;
  };
  CHECK(footprint(GatherLanes{}) == Footprint::DynamicReads);
  CHECK(footprint(GatherBlocks{}) == Footprint::DynamicReads);
  CHECK(footprint(ScatterLanes{}) == Footprint::DynamicWrites);
  CHECK(footprint(SelectLanes{.use = SelectorUse::Indirect}) == Footprint::DynamicReads);
  CHECK(footprint(SelectLanes{.use = SelectorUse::Consumed}) == Footprint::Exact);
  CHECK(footprint(CompactLanes{.fixed_pattern = 0}) == Footprint::DynamicWrites);
  CHECK(footprint(CompactLanes{.fixed_pattern = 0x55}) == Footprint::Exact);
  CHECK(footprint(MergeRecords{.stops_early = true}) == Footprint::Bounded);
  CHECK(footprint(MergeRecords{.stops_early = false}) == Footprint::Exact);
}

TEST_CASE("only the three multiply-adds read their destination") {
  for (size_t row = 0; row < std::size(kLaneOps); ++row) {
    const auto op = static_cast<LaneOp>(row);
    const Lanewise instr{.lanes = Lanes::counted(64, 64),
                         .dst = floats_at(4096),
                         .src = {floats_at(0)},
                         .kinds = {SourceKind::Vector},
                         .op = op};
    const Accesses accesses = accesses_of(instr);
    const bool reads_dst = std::ranges::count(accesses, Access{AccessKind::Read, in_ub(4096), {256}}) > 0;
    CAPTURE(row, instr.mnemonic());
    CHECK(reads_dst == (op == LaneOp::MulAddDst || op == LaneOp::MulDstAdd || op == LaneOp::MulAddRelu));
  }
}

}  // namespace
}  // namespace aicsim
