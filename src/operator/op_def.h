// Matches a launch file with an OpDef, the class in which an operator declares its parameters: it finds the
// combinations of element types that the OpDef allows, and reads the operator's attributes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aicsim/host/definition.h"
#include "io/json_input.h"
#include "launch/tensor_type.h"

namespace aicsim {

ge::DataType to_ge_type(ElementType type);
// Returns nothing for a type of the graph engine (ge) that aicsim does not model.
std::optional<ElementType> from_ge_type(ge::DataType type);

// An operator's parameters are its inputs, and then its outputs.
using OperatorParameterList = std::vector<ops::OpParamDef>;

// Returns the parameters. One that is declared with Follow() gets the types of the parameter that it follows.
OperatorParameterList parameters_in_order(const ops::OpDef& definition);

struct ParameterType {
  ge::DataType dtype = ge::DT_UNDEFINED;  // DT_UNDEFINED if the OpDef leaves a choice
  ge::Format format = ge::FORMAT_ND;
};

struct TypeCombination {
  size_t column = 0;  // its position in each parameter's list of data types
  std::vector<ParameterType> types;
};

// Returns the combinations that match `dtypes`, in which DT_UNDEFINED matches any type. Those with more ND
// formats come first.
std::vector<TypeCombination> matching_combinations(const OperatorParameterList& parameters,
                                                   const std::vector<ge::DataType>& dtypes);

// Returns text such as "(half, float)", with "-" for a type that is not known.
std::string dtypes_text(const std::vector<ge::DataType>& dtypes);

class AttributeValues {
 public:
  // Reads the launch file's "attrs", which override the OpDef's defaults. The values of `appended` follow
  // those of the OpDef's attributes. Throws a BadInput Fault.
  AttributeValues(const JsonNode& document, const ops::OpDef& definition,
                  const std::vector<api::AttributeValue>& appended);

  // Returns the values as the operator's host code reads them. The view points into this object.
  [[nodiscard]] const gert::RuntimeAttrs& view() const { return view_; }

 private:
  template <class T>
  const T* keep(T value);
  template <class T>
  const void* lay_out_value(const T& value);
  template <class T>
  gert::ContinuousVector lay_out_list(const std::vector<T>& items);

  std::vector<std::shared_ptr<void>> storage_;
  gert::RuntimeAttrs view_;
};

}  // namespace aicsim
