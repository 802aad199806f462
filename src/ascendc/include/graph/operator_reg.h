// REG_OP declares an operator's prototype for the graph engine. The operator's OpDef says the same, and
// aicsim reads only that, so these macros drop their arguments.
#pragma once

#include "graph/operator.h"
#include "register/tilingdata_base.h"

namespace aicsim::api {

struct GraphPrototype {
  [[nodiscard]] constexpr GraphPrototype drop() const { return *this; }
};

}  // namespace aicsim::api

#define REG_OP(type) \
  [[maybe_unused]] static constexpr auto AICSIM_UNIQUE(aicsim_prototype_) = ::aicsim::api::GraphPrototype()
#define INPUT(...) drop()
#define OPTIONAL_INPUT(...) drop()
#define DYNAMIC_INPUT(...) drop()
#define OUTPUT(...) drop()
#define DYNAMIC_OUTPUT(...) drop()
#define ATTR(...) drop()
#define REQUIRED_ATTR(...) drop()
#define DATATYPE(...) drop()
#define GRAPH(...) drop()
#define DYNAMIC_GRAPH(...) drop()
#define OP_END_FACTORY_REG(type) drop();

// These open and register the graph engine's own inference functions, which aicsim never calls.
#define IMPLEMT_COMMON_INFERFUNC(name) [[maybe_unused]] static ::ge::graphStatus name(::ge::Operator& op)
#define IMPLEMT_INFERFUNC(type, name) IMPLEMT_COMMON_INFERFUNC(name)
#define IMPLEMT_VERIFIER(type, name) IMPLEMT_COMMON_INFERFUNC(name)
#define COMMON_INFER_FUNC_REG(type, name) static_assert(true)
#define INFER_FUNC_REG COMMON_INFER_FUNC_REG
#define VERIFY_FUNC_REG COMMON_INFER_FUNC_REG
