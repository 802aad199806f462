// What the C API's calls are made of. Each is a row such as
//
//   AICSIM_C_BOTH(k2201, (class Element), asc_brcb, (Element* dst, Element* src, ...),
//                 spread_to_blocks(AICSIM_IN_UB(dst), AICSIM_IN_UB(src), ...))
//
// which turns its pointers into views and hands them to the body of the C++ call that issues the same
// instruction. A `Call` lives while that body runs, so that its findings name asc_brcb and not Brcb.
#pragma once

#include "aicsim/core/types.h"
#include "aicsim/sync/flags.h"
#include "aicsim/vector/call_forms.h"

namespace aicsim::api::c_api {

// The architectures that have a call, or have it in one form. A2 and A3 are 2201, and the 950s are 3510.
enum class Architecture : uint8_t { kAny, k2201, k3510 };

class Call {
 public:
  // Ends the run if the product lacks the call.
  Call(const char* name, Architecture architecture);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
};

// A pointer that a call is given. `name` is its parameter's, for messages.
struct Operand {
  const char* name;
  const void* pointer;
  DType type;
  uint32_t element_bytes;
};

template <class Element>
AICSIM_API Operand operand(const char* name, const Element* pointer) {
  if constexpr (kLackedType<Element> != nullptr) refuse_lacked(kLackedType<Element>);
  if constexpr (std::is_void_v<Element>) {
    return {name, pointer, DType::UInt8, 1};
  } else {
    return {name, pointer, kDTypeOf<Element>, sizeof(Element)};
  }
}

// These end the run if the pointer plainly leads to another memory.
LocalView on_chip(AscendC::TPosition position, const Operand& operand);
GlobalView in_gm(const Operand& operand, uint8_t l2_cache_mode = 0);

// Ends the run as unsupported, with a message such as "aicsim does not model {what} of asc_mmad".
[[noreturn]] void refuse(const char* what);

// A parameter of this type takes no part in deducing `Element`, so a literal converts to it.
template <class Element>
using Scalar = std::enable_if_t<true, Element>;

}  // namespace aicsim::api::c_api

// clang-format off
#define AICSIM_AT(pointer) c_api::operand(#pointer, pointer)
#define AICSIM_IN(position, pointer) c_api::on_chip(AscendC::TPosition::position, AICSIM_AT(pointer))
#define AICSIM_IN_UB(pointer) AICSIM_IN(VECCALC, pointer)
#define AICSIM_IN_L1(pointer) AICSIM_IN(A1, pointer)
#define AICSIM_IN_GM(pointer) c_api::in_gm(AICSIM_AT(pointer))

#define AICSIM_C_BODY(architecture, name, ...)                      \
  {                                                                 \
    using namespace aicsim::api;                                    \
    const c_api::Call call(#name, c_api::Architecture::architecture); \
    __VA_ARGS__;                                                    \
  }

// `Template` and `Parameters` are lists in parentheses, and the last arguments are the body.
// A call that is no template, and may have a result.
#define AICSIM_C_PLAIN(architecture, Result, name, Parameters, ...) \
  AICSIM_API inline Result name Parameters AICSIM_C_BODY(architecture, name, __VA_ARGS__)
// A template. `()` makes one that has nothing to deduce.
#define AICSIM_C_CALL(architecture, Template, name, Parameters, ...) \
  template <int = 0 AICSIM_C_COMMA_AND Template>                     \
  AICSIM_API void name Parameters AICSIM_C_BODY(architecture, name, __VA_ARGS__)
#define AICSIM_C_COMMA_AND(...) __VA_OPT__(,) __VA_ARGS__
// A template, and its form with `_sync` after the name, which then waits for all pipes.
#define AICSIM_C_BOTH(architecture, Template, name, Parameters, ...)   \
  AICSIM_C_CALL(architecture, Template, name, Parameters, __VA_ARGS__) \
  AICSIM_C_CALL(architecture, Template, name##_sync, Parameters, __VA_ARGS__; ::pipe_barrier(PIPE_ALL))
// clang-format on
