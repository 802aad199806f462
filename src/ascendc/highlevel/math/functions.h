// The formulas of the high-level calls that work element by element, such as Sigmoid and Power.
#pragma once

#include <optional>
#include <string_view>

#include "ascendc/highlevel/formula/term.h"

namespace aicsim::api::library {

// A call's sources, in the order of its parameters. Scalars are constants.
struct Arguments {
  Term x = 0.0;
  Term y = 0.0;
  Term z = 0.0;
  int level = 0;  // The highest power in Exp's series, or the number of Fmod's rounds.
  DType result = DType::None;
};

// A formula's value. Only SinCos has a second one.
struct Results {
  Results(Term only) : first(std::move(only)) {}
  Results(Term one, Term other) : first(std::move(one)), second(std::move(other)) {}

  Term first;
  std::optional<Term> second;
};

// Says whether half and bfloat16 sources are converted to float before the formula is applied.
enum class Precision : uint8_t { OfOperands, AtLeastFloat };

struct ElementFunction {
  std::string_view name;  // The call's row in configs/apis.
  Precision precision;
  Results (*formula)(const Arguments&);
};

const ElementFunction& function_named(std::string_view name);
// Returns the algorithm that a config may choose instead, such as "Sin.RADIAN_REDUCTION" for "Sin", or null.
const ElementFunction* alternative_to(std::string_view name);

}  // namespace aicsim::api::library
