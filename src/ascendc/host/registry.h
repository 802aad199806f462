// What an operator's host code has registered and logged. Each loaded program has a registry of its own.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "aicsim/host/definition.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "diag/site.h"

namespace aicsim::api {

struct RegisteredOperator {
  ops::OpDef (*define)() = nullptr;
  OperatorFunctions functions;
  std::map<std::string, ops::OpAICoreConfig (*)()> configs;
};

struct LoggedError {
  SourceLine where;
  std::string message;
};

struct OperatorRegistry {
  std::map<std::string, RegisteredOperator> operators;
  // Maps the operator name under which a tiling class was registered to the name of that class.
  std::multimap<std::string, std::string> tiling_classes;
  std::map<const void*, std::string> tiling_types;  // The name of the class in each tiling buffer.
  std::span<const std::byte> bindable;              // The tiling data, while the tiling function runs.
  std::map<void*, TilingObject, std::less<>>
      bound_tilings;  // The object that SetDataPtr bound to each buffer.
  std::map<std::pair<const void*, const std::type_info*>, optiling::TilingDef> tiling_views;
  std::deque<KernelTemplate> templates;
  const KernelTemplate* latest_encoded = nullptr;
  std::vector<LoggedError> errors;
  // Messages for the user, about host-code queries that aicsim may have answered unlike the vendor's toolkit.
  std::set<std::string> notes;
};

OperatorRegistry& operator_registry();

// While this lives, SetDataPtr may bind objects to places in `data`.
class BindableTilingData {
 public:
  explicit BindableTilingData(gert::TilingData& data);
  BindableTilingData(const BindableTilingData&) = delete;
  BindableTilingData& operator=(const BindableTilingData&) = delete;
  ~BindableTilingData();
};

// Copies each tiling object that is still bound by SetDataPtr to its buffer.
void release_all_tilings();

// The toolchain links this in place of any function that the operator's host sources call but do not define.
extern "C" [[noreturn]] void aicsim_undefined_function(const char* symbol);

}  // namespace aicsim::api
