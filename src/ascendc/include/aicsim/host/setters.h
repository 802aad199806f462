// The chainable setters of the classes with which an operator declares itself.
#pragma once

// AICSIM_RECORDS defines a setter with an effect, and AICSIM_DROPS defines one that ignores its arguments.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define AICSIM_RECORDS(Name, parameters, effect) \
  auto& Name parameters {                        \
    effect;                                      \
    return *this;                                \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define AICSIM_DROPS(Name, ...) AICSIM_RECORDS(Name, (__VA_ARGS__), )
