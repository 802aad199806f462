// The bodies of the helpers that operators' host code takes from the toolkit: type sizes, shapes and tiling.
#include "aicsim/host/utilities.h"

#include <fmt/ranges.h>

#include <span>

#include "aicsim/host/functions.h"
#include "aicsim/host/tiling_base.h"
#include "isa/units.h"

namespace {

struct GeType {
  ge::DataType type;
  std::string_view name;
  int bits;
};

GeType about_ge_type(ge::DataType type) {
#define AICSIM_ROW(name, number, bits) GeType{ge::DT_##name, "DT_" #name, bits},
  constexpr std::array kTypes{AICSIM_GE_DATA_TYPES(AICSIM_ROW)};
#undef AICSIM_ROW
  const auto* found = std::ranges::find(kTypes, type, &GeType::type);
  return found != kTypes.end() ? *found : GeType{type, "DT_UNDEFINED", 0};
}

std::span<const int64_t> dims_of_gert_shape(const gert::Shape& shape) {
  return {&shape[0], shape.GetDimNum()};  // NOLINT(readability-container-data-pointer)
}

}  // namespace

namespace ge {

int GetSizeByDataType(DataType type) {
  const int bits = about_ge_type(type).bits;
  if (bits == 0) return -1;
  return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t elements, DataType type) {
  const int bits = about_ge_type(type).bits;
  return bits == 0 || elements < 0 ? -1 : aicsim::divide_up(elements * bits, 8);
}

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& length) {
  const int size = GetSizeByDataType(type);
  if (size > 0) length = size;
  return size > 0;
}

std::string TypeUtils::DataTypeToSerialString(DataType type) { return std::string(about_ge_type(type).name); }

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }

const char* GetFormatName(Format format) {
#define AICSIM_ROW(name) #name,
  constexpr std::array kNames{AICSIM_GE_FORMATS(AICSIM_ROW)};
#undef AICSIM_ROW
  return kNames[format >= 0 && format < FORMAT_END ? format : FORMAT_RESERVED];
}

}  // namespace ge

ge::graphStatus aicsim::api::infer_dtype_from_first_input(gert::InferDataTypeContext* context) {
  for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
    context->SetOutputDataType(i, context->GetInputDataType(0));
  }
  return ge::GRAPH_SUCCESS;
}

namespace Ops::Base {

std::string ToString(const std::vector<int64_t>& values) {
  return fmt::format("[{}]", fmt::join(values, ", "));
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  std::vector<std::string> texts;
  texts.reserve(shapes.size());
  for (const gert::Shape* shape : shapes) texts.push_back(ToString(*shape));
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string ToString(const gert::Shape& shape) {
  return fmt::format("[{}]", fmt::join(dims_of_gert_shape(shape), ", "));
}

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape kOneElement{1};
  return shape.IsScalar() ? kOneElement : shape;
}

bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

bool IsUnknownShape(const gert::Shape& shape) {
  return std::ranges::count(dims_of_gert_shape(shape), ge::UNKNOWN_DIM) != 0;
}

void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape.SetScalar();
  for (int64_t i = 0; i < rank; ++i) shape.AppendDim(ge::UNKNOWN_DIM);
}

bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result) {
  if (first->GetDimNum() < second->GetDimNum()) std::swap(first, second);
  gert::Shape merged = *first;
  const size_t extra = first->GetDimNum() - second->GetDimNum();
  for (size_t i = 0; i < second->GetDimNum(); ++i) {
    const int64_t other = second->GetDim(i);
    if (merged[extra + i] == 1) merged[extra + i] = other;
    if (other != 1 && other != merged[extra + i]) return false;
  }
  *result = merged;
  return true;
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
  gert::Shape merged;
  for (const gert::Shape* shape : shapes) {
    if (shape == nullptr || !BroadcastShape(&merged, shape, &merged)) return false;
  }
  *result = merged;
  return true;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 2);
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
  std::vector<const gert::Shape*> shapes(inputs);
  for (size_t i = 0; i < inputs; ++i) shapes[i] = context->GetInputShape(i);
  gert::Shape merged;
  if (!BroadcastShape(shapes, &merged)) return ge::GRAPH_FAILED;
  for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) *context->GetOutputShape(i) = merged;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, context->GetComputeNodeInputNum());
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* /*context*/) {
  aicsim::api::lacks_host_call("Ops::Base::InferShape4Reduce");
}

ge::graphStatus ReducedShape(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keeps,
                             gert::Shape& result) {
  const auto rank = static_cast<int64_t>(shape.GetDimNum());
  std::vector<bool> is_reduced(std::max<int64_t>(rank, 1));  // A scalar takes the axes 0 and -1.
  for (const int64_t axis : axes) {
    const int64_t place = axis < 0 ? axis + std::ssize(is_reduced) : axis;
    if (place < 0 || place >= std::ssize(is_reduced)) return ge::GRAPH_FAILED;
    is_reduced[place] = true;
  }
  gert::Shape left;
  for (int64_t i = 0; i < rank; ++i) {
    if (keeps || !is_reduced[i]) left.AppendDim(is_reduced[i] ? 1 : shape[i]);
  }
  result = left;
  return ge::GRAPH_SUCCESS;
}

bool GetValuesOf(const gert::Tensor* tensor, gert::Shape& values) {
  if (tensor == nullptr || tensor->GetAddr() == nullptr) return false;
  const bool is_wide = tensor->GetDataType() == ge::DT_INT64;
  if (!is_wide && tensor->GetDataType() != ge::DT_INT32) return false;
  (is_wide ? GetValueToShape<int64_t> : GetValueToShape<int32_t>)(tensor, values);
  return true;
}

ge::graphStatus TilingBaseClass::DoTiling() {
  ge::graphStatus status = GetShapeAttrsInfo();
  if (status == ge::GRAPH_SUCCESS) status = GetPlatformInfo();
  if (status == ge::GRAPH_SUCCESS && !IsCapable()) status = ge::GRAPH_PARAM_INVALID;
  for (const auto step : {&TilingBaseClass::DoOpTiling, &TilingBaseClass::DoLibApiTiling,
                          &TilingBaseClass::GetWorkspaceSize, &TilingBaseClass::PostTiling}) {
    if (status == ge::GRAPH_SUCCESS) status = (this->*step)();
  }
  return status == ge::GRAPH_SUCCESS ? context_->SetTilingKey(GetTilingKey()) : status;
}

}  // namespace Ops::Base
