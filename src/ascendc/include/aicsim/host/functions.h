// The IMPL_OP macros, with which an operator registers its tiling and inference functions apart from its
// OpDef. A function that serves only graph compilation is accepted and never called.
#pragma once

#include <memory>
#include <type_traits>
#include <variant>

#include "aicsim/host/contexts.h"
#include "aicsim/host/setters.h"

namespace aicsim::api {

using AttributeValue = std::variant<int64_t, bool, float, std::string, std::vector<int64_t>,
                                    std::vector<bool>, std::vector<float>, std::vector<std::vector<int64_t>>>;

struct OperatorFunctions {
  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_dtype)(gert::InferDataTypeContext*) = nullptr;
  std::shared_ptr<void> (*make_compile_info)() = nullptr;
  std::vector<int32_t> value_inputs;  // The inputs whose elements, and not only shapes, the functions read.
  // The functions find these after the OpDef's attributes. Only a graph compiler could change their values.
  std::vector<AttributeValue> private_attributes;
};

OperatorFunctions& functions_of(const char* type);

// Gives every output the type of the first input.
ge::graphStatus infer_dtype_from_first_input(gert::InferDataTypeContext* context);

}  // namespace aicsim::api

namespace gert {

enum TilingPlacement : uint8_t { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
 public:
  using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
  using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
  using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
  using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
  using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
  using Indices = std::initializer_list<int32_t>;

  explicit OpImplRegisterV2(const char* type) : functions_(&aicsim::api::functions_of(type)) {}

  AICSIM_RECORDS(Tiling, (TilingKernelFunc func, size_t /*most_bytes*/ = 0), functions_->tiling = func)
  AICSIM_RECORDS(InferShape, (InferShapeKernelFunc func), functions_->infer_shape = func)
  AICSIM_RECORDS(InferDataType, (InferDataTypeKernelFunc func), functions_->infer_dtype = func)
  AICSIM_RECORDS(InferOutDataTypeSameWithFirstInput, (),
                 InferDataType(aicsim::api::infer_dtype_from_first_input))
  AICSIM_RECORDS(InputsDataDependency, (Indices inputs),
                 functions_->value_inputs.insert(functions_->value_inputs.end(), inputs))
  AICSIM_RECORDS(TilingInputsDataDependency,
                 (Indices inputs, std::initializer_list<TilingPlacement> /*where*/ = {}),
                 InputsDataDependency(inputs))
  AICSIM_DROPS(InferShapeRange, InferShapeRangeKernelFunc)
  AICSIM_DROPS(OutputShapeDependOnCompute, Indices)
  AICSIM_DROPS(GenSimplifiedKey, ge::graphStatus (*)(TilingContext*, char*))

  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(TilingParseFunc func) {
    functions_->parse = func;
    functions_->make_compile_info = []() -> std::shared_ptr<void> { return std::make_shared<CompileInfo>(); };
    return *this;
  }

  template <class T>
  OpImplRegisterV2& PrivateAttr(const char* /*name*/, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      functions_->private_attributes.emplace_back(static_cast<float>(value));
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      functions_->private_attributes.emplace_back(static_cast<int64_t>(value));
    } else {
      functions_->private_attributes.emplace_back(std::move(value));
    }
    return *this;
  }

 private:
  aicsim::api::OperatorFunctions* functions_;
};

using OpImplRegister = OpImplRegisterV2;

}  // namespace gert

#define IMPL_OP(type) \
  static ::gert::OpImplRegisterV2 AICSIM_UNIQUE(aicsim_functions_) = ::gert::OpImplRegisterV2(#type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
// The vendor runs such a tiling function on the device. aicsim runs it on the host, with the same results.
#define DEVICE_IMPL_OP_OPTILING(type) IMPL_OP(type)
