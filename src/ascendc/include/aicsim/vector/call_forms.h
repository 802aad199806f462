// Macros that declare the overloads of a vector call from one description.
//
// Kernels pass calls as template arguments, as in `Apply<float, Add>`. That picks an overload by its exact
// parameter types, so each form in the vendor's manual is an overload of its own, with the manual's types.
//
// Each macro takes the call's name, three lists of parameters (`Template`, `Before` and `After`) and the
// call's body. The macro adds its own parameters between `Before` and `After`. Each list comes in
// parentheses, which AICSIM_LIST removes.
#pragma once

#include <type_traits>

#include "aicsim/memory/tensor_view.h"

#define AICSIM_LIST(...) __VA_ARGS__

// clang-format off

// Adds no parameter.
#define AICSIM_CALL(Name, Template, Before, After, ...) \
  template <AICSIM_LIST Template>                       \
  AICSIM_API void Name(AICSIM_LIST Before, AICSIM_LIST After) __VA_ARGS__

// Adds `uint8_t repeatTime`. The compiler pass reports a variable that is cut down to those eight bits, but
// clang cuts a constant before the pass runs. So a second overload, which clang chooses only for a constant
// that does not fit, hands the whole value to the body's range check.
#define AICSIM_REPEATED(Name, Template, Before, After, ...)                                   \
  AICSIM_CALL(Name, Template, (AICSIM_LIST Before, uint8_t repeatTime), After, __VA_ARGS__)   \
  AICSIM_REPEATED_TOO_OFTEN(Name, Template, Before, After, __VA_ARGS__)
#ifdef AICSIM_PLUGIN
#define AICSIM_REPEATED_TOO_OFTEN(Name, Template, Before, After, ...)                                     \
  AICSIM_CALL(Name, (AICSIM_LIST Template, class Count, std::enable_if_t<std::is_integral_v<Count>, int> = 0), \
              (AICSIM_LIST Before, Count repeatTime), After,                                              \
              __attribute__((enable_if(repeatTime != uint8_t(repeatTime), "repeatTime fits"))) __VA_ARGS__)
#else
#define AICSIM_REPEATED_TOO_OFTEN(...)
#endif

// Adds `mask`, once as a number of lanes of type `Length` and once as an array of bits, and passes both forms
// to `Declare`, one of the two macros above. The array's element type is deduced, so that the array may be
// const, and so that a literal 0 is a number of lanes and not a null pointer.
#define AICSIM_EACH_MASK(Declare, Length, Name, Template, Before, After, ...)            \
  Declare(Name, Template, (AICSIM_LIST Before, Length mask), After, __VA_ARGS__)         \
  Declare(Name, (AICSIM_LIST Template, class Word), (AICSIM_LIST Before, Word mask[]), After, __VA_ARGS__)

// Adds the usual pair: a `mask` of 64-bit words and `uint8_t repeatTime`.
#define AICSIM_MASKED(...) AICSIM_EACH_MASK(AICSIM_REPEATED, uint64_t, __VA_ARGS__)

// clang-format on
