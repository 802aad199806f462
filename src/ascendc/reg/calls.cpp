#include "ascendc/reg/calls.h"

#include <fmt/ranges.h>

#include "ascendc/core/checks.h"

namespace aicsim::api::reg {
namespace {

constexpr bool kScalar = true;
constexpr bool kConverts = true;

// clang-format off
#define AICSIM_ROW(name, ...) CallFacts{Fn::name, "Reg::" #name __VA_OPT__(, LaneOp::) __VA_ARGS__}
constexpr std::array kRegisterCalls{
    AICSIM_ROW(Abs, Abs), AICSIM_ROW(Neg, Neg), AICSIM_ROW(Relu, Relu), AICSIM_ROW(Exp, Exp),
    AICSIM_ROW(Ln, Ln), AICSIM_ROW(Log, Ln), AICSIM_ROW(Log2, Log2), AICSIM_ROW(Log10, Log10),
    AICSIM_ROW(Sqrt, Sqrt), AICSIM_ROW(Not, Not),
    AICSIM_ROW(Add, Add), AICSIM_ROW(Sub, Sub), AICSIM_ROW(Mul, Mul), AICSIM_ROW(Div, Div),
    AICSIM_ROW(Max, Max), AICSIM_ROW(Min, Min), AICSIM_ROW(Prelu, LeakyRelu), AICSIM_ROW(AbsSub, AbsSub),
    AICSIM_ROW(And, And), AICSIM_ROW(Or, Or), AICSIM_ROW(Xor, Xor),
    AICSIM_ROW(ShiftLeft, ShiftLeft), AICSIM_ROW(ShiftRight, ShiftRight),
    AICSIM_ROW(Adds, Add, kScalar), AICSIM_ROW(Muls, Mul, kScalar), AICSIM_ROW(Maxs, Max, kScalar),
    AICSIM_ROW(Mins, Min, kScalar), AICSIM_ROW(LeakyRelu, LeakyRelu, kScalar),
    AICSIM_ROW(ShiftLefts, ShiftLeft, kScalar), AICSIM_ROW(ShiftRights, ShiftRight, kScalar),
    AICSIM_ROW(Axpy, MulAddDst, kScalar), AICSIM_ROW(MulAddDst, MulAddDst), AICSIM_ROW(MulDstAdd, MulDstAdd),
    AICSIM_ROW(ExpSub, ExpSub, !kScalar, kConverts), AICSIM_ROW(MulsCast, Mul, kScalar, kConverts),
    AICSIM_ROW(Cast, Convert, !kScalar, kConverts), AICSIM_ROW(Truncate, RoundToInteger),
    AICSIM_ROW(Duplicate, Move, kScalar), AICSIM_ROW(Move, Move),
    AICSIM_ROW(Mull, Mul), AICSIM_ROW(AddC, Add), AICSIM_ROW(SubC, Sub), AICSIM_ROW(Arange, Index, kScalar),
    AICSIM_ROW(Compare, Sub), AICSIM_ROW(Compares, Sub, kScalar), AICSIM_ROW(Select),
    AICSIM_ROW(Reduce, Add, !kScalar, kConverts), AICSIM_ROW(ReduceDataBlock, Add), AICSIM_ROW(PairReduceElem, Add),
    AICSIM_ROW(Histograms, Add, !kScalar, kConverts), AICSIM_ROW(Interleave), AICSIM_ROW(DeInterleave),
    AICSIM_ROW(Pack), AICSIM_ROW(UnPack), AICSIM_ROW(Squeeze), AICSIM_ROW(Unsqueeze),
    AICSIM_ROW(Gather), AICSIM_ROW(GatherB), AICSIM_ROW(Scatter),
    AICSIM_ROW(CreateMask), AICSIM_ROW(UpdateMask), AICSIM_ROW(MoveMask), AICSIM_ROW(MaskGenWithRegTensor),
    AICSIM_ROW(LoadAlign), AICSIM_ROW(LoadUnAlignPre), AICSIM_ROW(LoadUnAlign), AICSIM_ROW(Load),
    AICSIM_ROW(StoreAlign), AICSIM_ROW(StoreUnAlign), AICSIM_ROW(StoreUnAlignPost), AICSIM_ROW(Store),
    AICSIM_ROW(LocalMemBar), AICSIM_ROW(ClearSpr)};
#undef AICSIM_ROW
// clang-format on

static_assert(std::ranges::all_of(kRegisterCalls, [](const CallFacts& call) {
  return &call == &kRegisterCalls.at(static_cast<size_t>(call.fn));
}));

}  // namespace

const CallFacts& facts_of(Fn fn) { return kRegisterCalls.at(static_cast<size_t>(fn)); }

// The manual's tables omit some types that shipped kernels use. So a type that is like a listed one, a float
// for a float or an integer for an integer, is only a warning.
void check_types(const Call& call) {
  const CallFacts& facts = facts_of(call.fn);
  require_api(facts.row);
  if (aicsim::facts_of(facts.op).is_bitwise) return;
  if (call.src.type == DType::None || call.dst.type == DType::None) {
    fail(FindingKind::Unsupported, "{}: aicsim does not model arithmetic on complex numbers in registers",
         facts.row);
  }
  const ApiTypes types = facts.converts ? ApiTypes{call.src.type, call.dst.type} : ApiTypes{call.src.type};
  const ApiTypeSet& listed = core().product.apis[facts.row];
  if (listed.contains(types)) return;
  const auto is_alike = [&](ApiTypes other) {
    return is_floating(other.first) == is_floating(types.first) &&
           is_floating(other.second) == is_floating(types.second) &&
           bits_of(other.first) <= 2 * bits_of(types.first) &&
           (facts.op == LaneOp::Convert || bits_of(types.first) > 8 || bits_of(other.first) == 8);
  };
  const bool fixes_width = call.fn == Fn::AddC || call.fn == Fn::SubC || call.fn == Fn::Histograms;
  if (fixes_width || types.first == DType::Double || std::ranges::none_of(listed.list(), is_alike))
    refuse_api(facts.row, types);
  warn(FindingKind::NotOnProduct,
       fmt::format("the manual does not list {} for {}, so the vendor's compiler may refuse it",
                   to_string(types), facts.row));
}

}  // namespace aicsim::api::reg
