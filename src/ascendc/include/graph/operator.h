// ge::Operator is a node in a graph of the vendor's graph engine. An operator's host code uses the class only
// in functions for graph compilation, such as the function given to SetCheckSupport. aicsim compiles those
// functions and never calls them.
#pragma once

#include <memory>

#include "aicsim/host/lacking.h"
#include "aicsim/host/tensors.h"
#include "graph/tensor.h"

// Declares a member that takes any arguments. Calling it ends the run with an "unsupported" error.
#define AICSIM_GRAPH_ONLY(Result, Name)                        \
  template <class... Arguments>                                \
  Result Name(const Arguments&...) const {                     \
    aicsim::api::lacks_host_call("the graph engine's " #Name); \
  }

namespace ge {

struct TensorDesc {
  TensorDesc() = default;
  explicit TensorDesc(const Shape& /*shape*/, Format /*format*/ = kUnsetFormat,
                      DataType /*type*/ = kUnsetDataType) {}

  AICSIM_GRAPH_ONLY(Shape, GetShape)
  AICSIM_GRAPH_ONLY(Shape, GetOriginShape)
  AICSIM_GRAPH_ONLY(Format, GetFormat)
  AICSIM_GRAPH_ONLY(Format, GetOriginFormat)
  AICSIM_GRAPH_ONLY(DataType, GetDataType)
  AICSIM_GRAPH_ONLY(int64_t, GetSize)
  AICSIM_GRAPH_ONLY(graphStatus, GetShapeRange)
  AICSIM_GRAPH_ONLY(graphStatus, SetShapeRange)
  AICSIM_GRAPH_ONLY(void, SetShape)
  AICSIM_GRAPH_ONLY(void, SetOriginShape)
  AICSIM_GRAPH_ONLY(void, SetFormat)
  AICSIM_GRAPH_ONLY(void, SetOriginFormat)
  AICSIM_GRAPH_ONLY(void, SetDataType)
};

struct Tensor {
  AICSIM_GRAPH_ONLY(TensorDesc, GetTensorDesc)
  AICSIM_GRAPH_ONLY(uint8_t*, GetData)
  AICSIM_GRAPH_ONLY(size_t, GetSize)
};

class Operator {
 public:
  AICSIM_GRAPH_ONLY(graphStatus, GetAttr)
  AICSIM_GRAPH_ONLY(Operator&, SetAttr)
  AICSIM_GRAPH_ONLY(size_t, GetInputsSize)
  AICSIM_GRAPH_ONLY(size_t, GetOutputsSize)
  AICSIM_GRAPH_ONLY(int32_t, GetDynamicInputNum)
  AICSIM_GRAPH_ONLY(int32_t, GetDynamicOutputNum)
  AICSIM_GRAPH_ONLY(TensorDesc, GetInputDesc)
  AICSIM_GRAPH_ONLY(TensorDesc, GetInputDescByName)
  AICSIM_GRAPH_ONLY(TensorDesc, GetDynamicInputDesc)
  AICSIM_GRAPH_ONLY(TensorDesc, GetOutputDesc)
  AICSIM_GRAPH_ONLY(TensorDesc, GetOutputDescByName)
  AICSIM_GRAPH_ONLY(TensorDesc, GetDynamicOutputDesc)
  AICSIM_GRAPH_ONLY(graphStatus, TryGetInputDesc)
  AICSIM_GRAPH_ONLY(graphStatus, GetInputConstData)
  AICSIM_GRAPH_ONLY(graphStatus, UpdateInputDesc)
  AICSIM_GRAPH_ONLY(graphStatus, UpdateOutputDesc)
  AICSIM_GRAPH_ONLY(graphStatus, UpdateDynamicOutputDesc)
  [[nodiscard]] std::string GetName() const { aicsim::api::lacks_host_call("the graph engine's GetName"); }
  [[nodiscard]] std::string GetOpType() const {
    aicsim::api::lacks_host_call("the graph engine's GetOpType");
  }
  graphStatus GetName(AscendString& name) const { return GetAttr(name); }
  graphStatus GetOpType(AscendString& type) const { return GetAttr(type); }
};

}  // namespace ge

#undef AICSIM_GRAPH_ONLY
