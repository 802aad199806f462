// The classes with which an operator declares its parameters. They only record what they are told, in members
// that the simulator reads later. A setting that matters only for graph compilation or packaging is accepted
// and dropped.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "aicsim/host/functions.h"
#include "graph/operator.h"

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator&, const ge::AscendString&,
                                                  ge::AscendString&);

// Operators construct one of these to register such a function by its kind, which is a FUNC_ macro.
struct OpCheckFuncHelper {
  template <class Function>
  OpCheckFuncHelper(const char* /*kind*/, const ge::AscendString& /*type*/, Function /*function*/) {}
};
}  // namespace optiling

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"

namespace ops {

enum Option : int { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
  template <class Number>
  ScalarVar(ScalarType /*type*/, Number value) : value_(static_cast<double>(value)) {}

  double value_;
};

// An input or an output. Taking the nth dtype and format of every parameter gives one allowed combination.
struct OpParamDef {
  explicit OpParamDef(const char* name) : name_(name) {}

  AICSIM_RECORDS(ParamType, (Option option), option_ = option)
  AICSIM_RECORDS(DataType, (std::vector<ge::DataType> types), dtypes_ = std::move(types))
  AICSIM_RECORDS(DataTypeList, (std::vector<ge::DataType> types),
                 DataType(std::move(types)).any_dtype_ = true)
  AICSIM_RECORDS(Format, (std::vector<ge::Format> formats), formats_ = std::move(formats))
  AICSIM_RECORDS(FormatList, (std::vector<ge::Format> formats), Format(std::move(formats)).any_format_ = true)
  AICSIM_RECORDS(Follow, (const char* input, FollowType what = FollowType::ALL), follows_[what] = input)
  AICSIM_RECORDS(ValueDepend, (Option option, DependScope /*scope*/ = {}),
                 values_are_read_ = option != IGNORE)
  AICSIM_RECORDS(OutputShapeDependOnCompute, (), shape_is_computed_ = true)
  AICSIM_RECORDS(InitValue, (const std::vector<ScalarVar>& values), initial_ = values)
  AICSIM_RECORDS(InitValue, (const ScalarVar& value), initial_.assign(1, value))
  AICSIM_RECORDS(InitValue, (uint64_t value), initial_.assign(1, {ScalarType::UINT64, value}))
  AICSIM_DROPS(UnknownShapeFormat, const std::vector<ge::Format>&)
  AICSIM_DROPS(DataTypeForBinQuery, const std::vector<ge::DataType>&)
  AICSIM_DROPS(FormatForBinQuery, const std::vector<ge::Format>&)
  AICSIM_DROPS(AutoContiguous, void)
  AICSIM_DROPS(IgnoreContiguous, void)
  AICSIM_DROPS(Scalar, void)
  AICSIM_DROPS(ScalarList, void)
  AICSIM_DROPS(To, ge::DataType)
  AICSIM_DROPS(To, const char*)
  AICSIM_DROPS(Version, uint32_t)
  AICSIM_DROPS(Comment, const char*)

  std::string name_;
  Option option_ = REQUIRED;
  std::vector<ge::DataType> dtypes_;
  std::vector<ge::Format> formats_;
  bool any_dtype_ = false;  // Each listed dtype is allowed in every combination.
  bool any_format_ = false;
  std::map<FollowType, std::string> follows_;
  bool values_are_read_ = false;
  bool shape_is_computed_ = false;
  std::vector<ScalarVar> initial_;
};

struct OpAttrDef {
  explicit OpAttrDef(const char* name) : name_(name) {}

#define AICSIM_ATTRIBUTE(Name, Type)               \
  AICSIM_RECORDS(Name, (), value_.emplace<Type>()) \
  AICSIM_RECORDS(Name, (const Type& value), value_.emplace<Type>(value); has_default_ = true)
  AICSIM_ATTRIBUTE(Int, int64_t)
  AICSIM_ATTRIBUTE(Bool, bool)
  AICSIM_ATTRIBUTE(Float, float)
  AICSIM_ATTRIBUTE(String, std::string)
  AICSIM_ATTRIBUTE(ListInt, std::vector<int64_t>)
  AICSIM_ATTRIBUTE(ListBool, std::vector<bool>)
  AICSIM_ATTRIBUTE(ListFloat, std::vector<float>)
  AICSIM_ATTRIBUTE(ListListInt, std::vector<std::vector<int64_t>>)
#undef AICSIM_ATTRIBUTE
  AICSIM_RECORDS(AttrType, (Option option), option_ = option)
  AICSIM_DROPS(Version, uint32_t)
  AICSIM_DROPS(Comment, const char*)
  [[nodiscard]] ge::AscendString GetName() const { return name_.c_str(); }
  [[nodiscard]] bool IsRequired() const { return option_ == REQUIRED; }

  std::string name_;
  Option option_ = REQUIRED;
  aicsim::api::AttributeValue value_;
  bool has_default_ = false;
};

}  // namespace ops

namespace aicsim::api {

// Returns the entry with that name, which is added if it is new.
template <class Entry>
Entry& entry_named(std::deque<Entry>& entries, const char* name) {
  for (Entry& entry : entries) {
    if (entry.name_ == name) return entry;
  }
  return entries.emplace_back(name);
}

struct OperatorParameters {
  ops::OpParamDef& Input(const char* name) { return entry_named(inputs_, name); }
  ops::OpParamDef& Output(const char* name) { return entry_named(outputs_, name); }

  std::deque<ops::OpParamDef> inputs_;
  std::deque<ops::OpParamDef> outputs_;
};

}  // namespace aicsim::api

namespace ops {

// The parameters and settings of an operator that differ on one family of chips.
struct OpAICoreConfig : aicsim::api::OperatorParameters {
  OpAICoreConfig(const char* /*soc*/ = nullptr) {}

  AICSIM_RECORDS(ExtendCfgInfo, (const char* key, const char* value), settings_[key] = value)
  AICSIM_DROPS(DynamicCompileStaticFlag, bool)
  AICSIM_DROPS(DynamicFormatFlag, bool)
  AICSIM_DROPS(DynamicRankSupportFlag, bool)
  AICSIM_DROPS(DynamicShapeSupportFlag, bool)
  AICSIM_DROPS(NeedCheckSupportFlag, bool)
  AICSIM_DROPS(PrecisionReduceFlag, bool)

  std::map<std::string, std::string> settings_;
};

struct OpAICoreDef {
  AICSIM_RECORDS(SetTiling, (gert::OpImplRegisterV2::TilingKernelFunc func), tiling_ = func)
  AICSIM_RECORDS(AddConfig, (const char* soc, const OpAICoreConfig& config = {}), configs_[soc] = config)
  AICSIM_RECORDS(LaunchWithZeroEleOutputTensors, (bool launches), launches_when_empty_ = launches)
  AICSIM_RECORDS(SetCheckSupport, (optiling::OP_CHECK_FUNC func), check_support_ = func)
  AICSIM_RECORDS(SetOpSelectFormat, (optiling::OP_CHECK_FUNC func), select_format_ = func)
  AICSIM_DROPS(SetOpSupportInfo, optiling::OP_CHECK_FUNC)
  AICSIM_DROPS(SetOpSpecInfo, optiling::OP_CHECK_FUNC)
  AICSIM_DROPS(SetParamGeneralize, optiling::PARAM_GENERALIZE_FUNC)
  [[nodiscard]] auto GetCheckSupport() const { return check_support_; }
  [[nodiscard]] auto GetOpSelectFormat() const { return select_format_; }

  optiling::OP_CHECK_FUNC check_support_ = nullptr;
  optiling::OP_CHECK_FUNC select_format_ = nullptr;
  gert::OpImplRegisterV2::TilingKernelFunc tiling_ = nullptr;
  std::map<std::string, OpAICoreConfig> configs_;
  bool launches_when_empty_ = false;
};

// The settings of an operator's version for the AI CPU or the host's CPU. aicsim runs only the AI Core's.
struct OpAICPUDef {
  AICSIM_DROPS(ComputeCost, const char*)
  AICSIM_DROPS(Engine, const char*)
  AICSIM_DROPS(ExtendCfgInfo, const char*, const char*)
  AICSIM_DROPS(FlagAsync, bool)
  AICSIM_DROPS(FlagPartial, bool)
  AICSIM_DROPS(FunctionName, const char*)
  AICSIM_DROPS(KernelSo, const char*)
  AICSIM_DROPS(OpKernelLib, const char*)
  AICSIM_DROPS(OpkernelLib, const char*)
  AICSIM_DROPS(UserDefined, bool)
};
using OpHostCPUDef = OpAICPUDef;

enum class HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };

// The groups of cards that an operator communicates with. Only its kernel's Hccl calls would use them.
struct OpMC2Def {
  AICSIM_DROPS(HcclGroup, const char*)
  AICSIM_DROPS(HcclGroup, std::initializer_list<const char*>)
  AICSIM_DROPS(HcclGroup, const std::vector<const char*>&)
  AICSIM_DROPS(HcclServerType, enum HcclServerType, const char* = nullptr)
};

struct OpDef : aicsim::api::OperatorParameters {
  explicit OpDef(const char* /*type*/) {}

  OpAttrDef& Attr(const char* name) { return aicsim::api::entry_named(attributes_, name); }
  OpAICoreDef& AICore() { return core_; }
  OpAICPUDef& AICPU() { return cpu_; }
  OpHostCPUDef& HostCPU() { return cpu_; }
  OpMC2Def& MC2() { return cards_; }
  AICSIM_RECORDS(SetInferShape, (gert::OpImplRegisterV2::InferShapeKernelFunc func), infer_shape_ = func)
  AICSIM_RECORDS(SetInferDataType, (gert::OpImplRegisterV2::InferDataTypeKernelFunc func),
                 infer_dtype_ = func)
  AICSIM_DROPS(SetInferShapeRange, gert::OpImplRegisterV2::InferShapeRangeKernelFunc)
  AICSIM_DROPS(FormatMatchMode, FormatCheckOption)
  AICSIM_DROPS(EnableFallBack, void)
  AICSIM_DROPS(Comment, CommentSection, const char*)

  std::deque<OpAttrDef> attributes_;
  OpAICoreDef core_;
  OpAICPUDef cpu_;
  OpMC2Def cards_;
  gert::OpImplRegisterV2::InferShapeKernelFunc infer_shape_ = nullptr;
  gert::OpImplRegisterV2::InferDataTypeKernelFunc infer_dtype_ = nullptr;
};

}  // namespace ops

namespace aicsim::api {

// Both return true, so that a macro can call them in a static variable's initialiser.
bool register_operator(const char* type, ops::OpDef (*define)());
bool register_config(const char* type, const char* soc, ops::OpAICoreConfig (*define)());

}  // namespace aicsim::api

#define OP_ADD(type, ...)                             \
  static const bool AICSIM_UNIQUE(aicsim_operator_) = \
      ::aicsim::api::register_operator(#type, []() -> ::ops::OpDef { return type(#type); })
#define REGISTER_OP_AICORE_CONFIG(type, soc, ...) \
  static const bool AICSIM_UNIQUE(aicsim_config_) = ::aicsim::api::register_config(#type, #soc, __VA_ARGS__)
