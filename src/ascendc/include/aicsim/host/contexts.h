// The contexts that an operator's tiling and inference functions are given. Each is a view of one node, which
// is one call of the operator with its inputs, outputs and attributes.
#pragma once

#include <cstring>

#include "aicsim/host/platform.h"
#include "aicsim/host/tensors.h"
#include "register/tilingdata_base.h"

#ifdef AICSIM_PLUGIN
#include "aicsim/host/standard.h"
#endif

namespace gert {

// The tensors that stand for one parameter of the OpDef: none for an absent optional, several for a list.
struct AnchorInstanceInfo {
  [[nodiscard]] size_t GetInstanceStart() const { return start_; }
  [[nodiscard]] size_t GetInstanceNum() const { return count_; }

  size_t start_ = 0;
  size_t count_ = 0;
};

}  // namespace gert

namespace aicsim::api {

// A node's inputs, or its outputs. `anchors` says which tensors belong to each parameter of the OpDef. Each
// getter returns null for an index that does not exist.
struct NodeSide {
  gert::Tensor* tensor(size_t index) { return index < tensors.size() ? &tensors[index] : nullptr; }
  gert::Tensor* tensor(size_t parameter, size_t item) {
    const gert::AnchorInstanceInfo* found = anchor(parameter);
    return found != nullptr && item < found->count_ ? tensor(found->start_ + item) : nullptr;
  }
  [[nodiscard]] const gert::AnchorInstanceInfo* anchor(size_t parameter) const {
    return parameter < anchors.size() ? &anchors[parameter] : nullptr;
  }

  std::vector<gert::Tensor> tensors;
  std::vector<gert::AnchorInstanceInfo> anchors;
};

inline gert::StorageShape* shapes_of(gert::Tensor* tensor) {
  return tensor != nullptr ? &tensor->shape_ : nullptr;
}
inline gert::Shape* shape_of(gert::Tensor* tensor) {
  return tensor != nullptr ? &tensor->shape_.MutableOriginShape() : nullptr;
}
inline ge::DataType dtype_of(gert::Tensor* tensor) {
  return tensor != nullptr ? tensor->dtype_ : ge::kUnsetDataType;
}
inline const gert::Tensor* whole(gert::Tensor* tensor) { return tensor; }
inline const gert::CompileTimeTensorDesc* description_of(gert::Tensor* tensor) { return tensor; }
inline std::nullptr_t absent(gert::Tensor* /*tensor*/) { return nullptr; }

}  // namespace aicsim::api

// Declares four getters. GetInputX's index counts the tensors that are present. The index of the other three
// counts the OpDef's parameters.
#define AICSIM_INPUT_GETTERS(Type, What, view)                                                        \
  Type GetInput##What(size_t index) const { return aicsim::api::view(node_->inputs_.tensor(index)); } \
  Type GetRequiredInput##What(size_t ir_index) const { return GetDynamicInput##What(ir_index, 0); }   \
  Type GetOptionalInput##What(size_t ir_index) const { return GetDynamicInput##What(ir_index, 0); }   \
  Type GetDynamicInput##What(size_t ir_index, size_t relative_index) const {                          \
    return aicsim::api::view(node_->inputs_.tensor(ir_index, relative_index));                        \
  }

namespace gert {

struct ComputeNodeInfo {
  [[nodiscard]] const char* GetNodeType() const { return type_.c_str(); }
  [[nodiscard]] const char* GetNodeName() const { return type_.c_str(); }
  [[nodiscard]] size_t GetIrInputsNum() const { return inputs_.anchors.size(); }
  [[nodiscard]] size_t GetIrOutputsNum() const { return outputs_.anchors.size(); }
  [[nodiscard]] size_t GetInputsNum() const { return inputs_.tensors.size(); }
  [[nodiscard]] size_t GetOutputsNum() const { return outputs_.tensors.size(); }
  [[nodiscard]] auto GetInputInstanceInfo(size_t ir_index) const { return inputs_.anchor(ir_index); }
  [[nodiscard]] auto GetOutputInstanceInfo(size_t ir_index) const { return outputs_.anchor(ir_index); }
  [[nodiscard]] const RuntimeAttrs* GetAttrs() const { return &attributes_; }
  [[nodiscard]] const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const {
    return index < GetInputsNum() ? &inputs_.tensors[index] : nullptr;
  }
  [[nodiscard]] const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const {
    return index < GetOutputsNum() ? &outputs_.tensors[index] : nullptr;
  }
  CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) { return outputs_.tensor(index); }

  std::string type_;
  aicsim::api::NodeSide inputs_;
  aicsim::api::NodeSide outputs_;
  RuntimeAttrs attributes_;
};

class ExtendedKernelContext {
 public:
  explicit ExtendedKernelContext(ComputeNodeInfo& node) : node_(&node) {}

  [[nodiscard]] const ComputeNodeInfo* GetComputeNodeInfo() const { return node_; }
  [[nodiscard]] const char* GetNodeType() const { return node_->GetNodeType(); }
  [[nodiscard]] const char* GetNodeName() const { return node_->GetNodeName(); }
  [[nodiscard]] size_t GetComputeNodeInputNum() const { return node_->GetInputsNum(); }
  [[nodiscard]] size_t GetComputeNodeOutputNum() const { return node_->GetOutputsNum(); }
  [[nodiscard]] const RuntimeAttrs* GetAttrs() const { return node_->GetAttrs(); }
  [[nodiscard]] auto GetIrInputInstanceInfo(size_t ir_index) const { return node_->inputs_.anchor(ir_index); }
  [[nodiscard]] auto GetIrOutputInstanceInfo(size_t ir_index) const {
    return node_->outputs_.anchor(ir_index);
  }
  AICSIM_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, description_of)
  [[nodiscard]] const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return output(index); }

 protected:
  [[nodiscard]] Tensor* output(size_t index) const { return node_->outputs_.tensor(index); }

  ComputeNodeInfo* node_;
};

struct InferShapeContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;
  AICSIM_INPUT_GETTERS(const Shape*, Shape, shape_of)
  AICSIM_INPUT_GETTERS(const Tensor*, Tensor, whole)
  Shape* GetOutputShape(size_t index) { return aicsim::api::shape_of(output(index)); }
};

struct InferDataTypeContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;
  AICSIM_INPUT_GETTERS(ge::DataType, DataType, dtype_of)
  [[nodiscard]] ge::DataType GetOutputDataType(size_t index) const {
    return aicsim::api::dtype_of(output(index));
  }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
    if (output(index) == nullptr) return ge::GRAPH_PARAM_INVALID;
    output(index)->dtype_ = type;
    return ge::GRAPH_SUCCESS;
  }
};

// Shape ranges serve graphs whose shapes are unknown. aicsim compiles a function that infers them but never
// calls it, so these getters return nothing.
struct InferShapeRangeContext : ExtendedKernelContext {
  AICSIM_INPUT_GETTERS(const Range<Shape>*, ShapeRange, absent)
  AICSIM_INPUT_GETTERS(const TensorRange*, TensorRange, absent)
  Range<Shape>* GetOutputShapeRange(size_t /*index*/) { return nullptr; }
};

struct TilingParseContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;
  [[nodiscard]] fe::PlatFormInfos* GetPlatformInfo() const { return &aicsim::api::platform_infos; }
  [[nodiscard]] const char* GetCompiledJson() const { return "{}"; }
  template <class T>
  [[nodiscard]] T* GetCompiledInfo() const {
    return static_cast<T*>(compile_info_);
  }

  void* compile_info_ = nullptr;
};

class TilingData {
 public:
  static constexpr size_t kCapacity = 1 << 20;

  [[nodiscard]] size_t GetCapacity() const { return bytes_.size(); }
  [[nodiscard]] size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }
  [[nodiscard]] const void* GetData() const { return bytes_.data(); }
  void* GetData() { return bytes_.data(); }

  template <class T>
  ge::graphStatus Append(const T* items, size_t count) {
    if (size_ + sizeof(T) * count > GetCapacity()) return ge::GRAPH_FAILED;
    std::memcpy(bytes_.data() + size_, items, sizeof(T) * count);
    size_ += sizeof(T) * count;
    return ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& item) {
    return Append(&item, 1);
  }

 private:
  std::vector<uint8_t> bytes_ = std::vector<uint8_t>(kCapacity);
  size_t size_ = 0;
};

struct TilingContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;
  AICSIM_INPUT_GETTERS(const StorageShape*, Shape, shapes_of)
  AICSIM_INPUT_GETTERS(const Tensor*, Tensor, whole)
  [[nodiscard]] const StorageShape* GetOutputShape(size_t index) const {
    return aicsim::api::shapes_of(output(index));
  }
  // aicsim always gives an operator contiguous tensors, never strided views.
  AICSIM_INPUT_GETTERS(const Stride*, Stride, absent)
  [[nodiscard]] const Stride* GetOutputStride(size_t /*index*/) const { return nullptr; }
  [[nodiscard]] bool InputIsView(size_t /*index*/) const { return false; }
  [[nodiscard]] bool RequiredInputIsView(size_t /*index*/) const { return false; }
  [[nodiscard]] bool OptionalInputIsView(size_t /*index*/) const { return false; }
  [[nodiscard]] bool DynamicInputIsView(size_t /*index*/, size_t /*item*/) const { return false; }
  [[nodiscard]] bool OutputIsView(size_t /*index*/) const { return false; }

  [[nodiscard]] fe::PlatFormInfos* GetPlatformInfo() const { return &aicsim::api::platform_infos; }
  template <class T = void>
  [[nodiscard]] const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }
  [[nodiscard]] int32_t GetDeterministic() const { return 0; }
  [[nodiscard]] int32_t GetDeterministicLevel() const { return 0; }

  TilingData* GetRawTilingData() { return &data_; }
  template <class T>
  T* GetTilingData() {
    if (sizeof(T) > data_.GetCapacity()) return nullptr;
    aicsim::api::note_tiling_type(typeid(T), data_.GetData());
    data_.SetDataSize(sizeof(T));
    return static_cast<T*>(data_.GetData());
  }

  size_t* GetWorkspaceSizes(size_t count) {
    if (count > workspaces_.size()) return nullptr;
    workspace_count_ = count;
    return workspaces_.data();
  }
  [[nodiscard]] size_t GetWorkspaceNum() const { return workspace_count_; }

#define AICSIM_SETTING(Type, Name, member) \
  ge::graphStatus Set##Name(Type value) {  \
    (member) = value;                      \
    return ge::GRAPH_SUCCESS;              \
  }                                        \
  Type Get##Name() const { return member; }
  AICSIM_SETTING(uint64_t, TilingKey, key_)
  AICSIM_SETTING(uint32_t, BlockDim, blocks_)
  AICSIM_SETTING(uint32_t, SimdNumBlocks, blocks_)
  AICSIM_SETTING(bool, NeedAtomic, needs_atomic_)
  // These change nothing: aicsim never overlaps launches, the two sizes are for SIMT code, and only a graph
  // reads TilingCond.
  AICSIM_SETTING(uint32_t, ScheduleMode, schedule_mode_)
  AICSIM_SETTING(uint32_t, LocalMemorySize, local_memory_)
  AICSIM_SETTING(uint32_t, DynUBufSize, local_memory_)
  AICSIM_SETTING(int32_t, TilingCond, condition_)
#undef AICSIM_SETTING
  [[nodiscard]] bool NeedAtomic() const { return needs_atomic_; }

  const void* compile_info_ = nullptr;
  TilingData data_;
  std::array<size_t, 16> workspaces_{};
  size_t workspace_count_ = 0;
  uint64_t key_ = 0;
  uint32_t blocks_ = 0;
  uint32_t schedule_mode_ = 0;
  uint32_t local_memory_ = 0;
  int32_t condition_ = 0;
  bool needs_atomic_ = false;
};

}  // namespace gert

#undef AICSIM_INPUT_GETTERS
