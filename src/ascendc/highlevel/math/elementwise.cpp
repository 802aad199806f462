// The high-level calls that work element by element, such as Sigmoid, and their size functions on the host.
#include <array>
#include <cmath>

#include "aicsim/highlevel/math.h"
#include "ascendc/highlevel/formula/program.h"
#include "ascendc/highlevel/math/functions.h"
#include "ascendc/highlevel/size_functions.h"
#include "ascendc/vector/vector_results.h"
#include "lib/math_tiling.h"
#include "numeric/element.h"

namespace aicsim::api::library {
namespace {

// The values that the vendor's manual allows in one source of a call.
struct Domain {
  std::string_view row;
  ValueRange range;
  std::string_view fix;
  size_t source = 0;
  bool Features::*only_with = nullptr;  // If set, the range applies only on products with this feature.
  bool only_integers = false;
};

constexpr ValueRange kHalves{-65504, 65504};
constexpr ValueRange kInt32s{-INT32_MAX, INT32_MAX};
constexpr bool Features::*kThroughInt32 = &Features::rounds_through_int32;
constexpr std::string_view kReduceAngle = "subtract whole turns first";
constexpr std::string_view kClampFirst = "clamp the input first";

constexpr std::array kDomains = std::to_array<Domain>({
    {"Sin", kHalves, kReduceAngle},
    {"Cos", kHalves, kReduceAngle},
    {"Tan", {-65503.999, 65503.999}, kReduceAngle},
    {"Asin", {-1, 1}, kClampFirst},
    {"Acos", {-1, 1}, kClampFirst},
    {"Asinh", kHalves, kClampFirst},
    {"Acosh", {1, 65504}, kClampFirst},
    {"Atanh", {-0.99, 0.99, -0.001, 0.001}, "clamp the input first, and near zero select the input itself"},
    {"Floor", kInt32s, kClampFirst, 0, kThroughInt32},
    {"Ceil", kInt32s, kClampFirst, 0, kThroughInt32},
    {"Trunc", kInt32s, kClampFirst, 0, kThroughInt32},
    {"Frac", kInt32s, kClampFirst, 0, kThroughInt32},
    {"Fmod", kInt32s, kClampFirst, 0, kThroughInt32},
    {"Fmod", kInt32s, kClampFirst, 1, kThroughInt32},
    {"Power", {-kInfinity, INT32_MAX - 1}, kClampFirst, 1, &Features::short_exponents},
    // The manual's method for integers, repeated squaring, has no result for a negative exponent.
    {"Power", {0, kInfinity}, "compute negative powers in float", 1, nullptr, true},
});

// Each round of Fmod's iteration removes this many bits from the quotient.
constexpr int kBitsPerRound = 24;

// Checks the scalar sources against their ranges, and returns the ranges of the tensors for the checkers.
std::vector<ExpectedValues> check_domains(std::string_view api, const ElementwiseCall& call) {
  std::vector<ExpectedValues> expected;
  const auto address_of = [&](const LocalView& view) {
    return Address{.space = Space::Ub, .offset = view.offset};
  };
  const auto expect = [&](ExpectedValues values, const LaneSource& source) {
    values.start = address_of(source.view);
    values.type = source.view.type;
    values.result = address_of(call.dst);
    if (source.kind == LaneSource::Kind::Tensor) return expected.push_back(values);
    expect_value(values, to_double(values.type, source.bits));
  };
  for (const Domain& domain : kDomains) {
    if (domain.row != call.row || (domain.only_integers && !is_signed_integer(call.dst.type))) continue;
    if (domain.only_with != nullptr && !(core().product.features.*domain.only_with)) continue;
    const std::string_view first = api == "Fmod" ? "src0" : "src";
    expect({api, domain.source == 0 ? first : "src1", domain.range, domain.fix}, call.sources[domain.source]);
  }
  if (call.options.is_iterated) {
    const double most = std::ldexp(1, kBitsPerRound * call.options.level + 1);
    expect({.api = api,
            .operand = "src0 / src1",
            .range = {-most, most},
            .fix = "raise iterationNum",
            .divisor = address_of(call.sources[1].view)},
           call.sources[0]);
  }
  return expected;
}

// To the vector unit, a bool is a byte.
LocalView as_lanes(LocalView view) {
  if (view.type == DType::Bool) view.type = DType::UInt8;
  return view;
}

std::string_view source_name(const ElementwiseCall& call, size_t index) {
  constexpr std::array kNumbered = std::to_array<std::string_view>({"src0", "src1", "src2"});
  if (index == 2 && call.row == std::string_view("Axpy.composite")) return "dst";
  return call.sources[1].kind == LaneSource::Kind::None ? "src" : kNumbered.at(index);
}

Formula formula_of(const ElementwiseCall& call, FormulaProgram& program) {
  const ElementFunction& function = function_named(call.row);
  const bool widens = call.options.high_precision || function.precision == Precision::AtLeastFloat;
  const auto term = [&](size_t index) -> Term {
    const LaneSource& source = call.sources[index];
    const LocalView view = as_lanes(source.view);
    if (source.kind == LaneSource::Kind::FirstElement) {
      const Bytes size{view.element_bytes};
      return constant(view.type, read_result(ub_address(call.row, "the scalar", view, size), size));
    }
    if (source.kind != LaneSource::Kind::Tensor) return constant(view.type, source.bits);
    const Term input = program.input(source_name(call, index), view);
    return widens ? widened(input) : input;
  };
  const Term dst = program.output("dst", as_lanes(call.dst));
  const Results results = function.formula({term(0), term(1), term(2), call.options.level, dst->type});
  Formula formula{{dst, results.first}, {}};
  if (results.second)
    formula.companions.push_back({program.output("dst1", call.second_dst), *results.second});
  return formula;
}

// Returns the operations of the call's form that needs most scratch: in place, at high precision, with a
// series, and with a tensor for each source that may be one.
FormulaPass largest_pass(std::string_view function, const SizeQuestion& question) {
  const LocalView view{.type = type_of_size(function, question.type_size, question.is_integer)};
  ElementwiseCall call{question.row, view, {}, {.level = 2, .high_precision = question.may_be_precise}, view};
  for (size_t index = 0; index < std::size(call.sources); ++index) {
    call.sources[index].view = view;
    const bool is_tensor = (question.tensors >> index & 1) != 0;
    call.sources[index].kind = is_tensor ? LaneSource::Kind::Tensor : LaneSource::Kind::Scalar;
  }
  FormulaProgram program(nullptr, kElementRows);
  return FormulaPass(formula_of(call, program));
}

}  // namespace

void elementwise(const ElementwiseCall& call, const Trailing& trailing) {
  const LocalView& first = call.sources[call.sources[0].kind == LaneSource::Kind::Tensor ? 0 : 1].view;
  const ApiTypes types =
      first.type == call.dst.type ? ApiTypes{first.type} : ApiTypes{first.type, call.dst.type};
  HighLevelCall running(ApiRow::named(call.row), types, trailing.shared, Charging::ByBody);
  if (!running.runs_here()) return;
  const std::string_view api = running.api;
  if (call.options.is_iterated)
    require_range(api, "iterationNum", call.options.level, 1, AscendC::FMOD_ITERATION_NUM_MAX);
  FormulaProgram program(&running, kElementRows,
                         trailing.count < 0 ? first.bytes / first.element_bytes : trailing.count);
  Formula formula = formula_of(call, program);
  formula.expected = check_domains(api, call);
  program.run(formula);
  running.check_operands();
  check_constraint(trailing.count >= 0 || (api != "Xor" && api != "Fmod" && api != "Hypot") ||
                       call.sources[0].view.bytes == call.sources[1].view.bytes,
                   "pass calCount", "{} is given no count, and sources of {} and {} bytes", api,
                   call.sources[0].view.bytes, call.sources[1].view.bytes);
}

// Only these calls act on isReuseSource, and only for float. For the others, the manual reserves the flag.
void reuse_source(const ElementwiseCall& call, const Trailing& trailing) {
  constexpr std::array kReusers = std::to_array<std::string_view>({"Sin", "Cos", "Exp", "Lgamma", "Digamma"});
  const LocalView& source = call.sources[0].view;
  if (source.type != DType::Float || std::ranges::count(kReusers, api_of_row(call.row)) == 0) return;
  spoil_source(source, trailing.count < 0 ? source.bytes : trailing.count * source.element_bytes, {call.dst});
}

// Gives the bounds of a call's scratch size. `least` holds the temporaries for one repeat. The host is not
// told if the kernel's config chooses another algorithm, so `least` is also enough for that algorithm to work
// on one row (32 elements) at a time.
void tmp_sizes(const char* function, const SizeQuestion& question, const ge::Shape& shape, uint32_t& most,
               uint32_t& least) {
  const FormulaPass pass = largest_pass(function, question);
  const int64_t rows = pass.rows_in(elements_of(function, shape));
  const int64_t repeat = kRepeatBytes / question.type_size / kElementRows.pitch;
  Bytes smallest = pass.scratch(repeat);
  if (const ElementFunction* other = alternative_to(question.row); other != nullptr && !question.is_integer) {
    SizeQuestion instead = question;
    instead.row = other->name.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): it is a literal
    smallest = std::max(smallest, largest_pass(function, instead).scratch(1));
  }
  size_range(pass.scratch(round_up(rows, repeat)), smallest).report(most, least);
}

void tmp_factors(const char* function, const SizeQuestion& question, uint32_t& live_nodes, uint32_t& extra) {
  const Bytes per_row = largest_pass(function, question).scratch(1);
  live_nodes = std::max<int64_t>(1, divide_up(per_row.count, kElementRows.pitch * question.type_size));
  extra = 0;
}

}  // namespace aicsim::api::library
