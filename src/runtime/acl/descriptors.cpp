// The ACL calls that make, read and destroy descriptions of tensors, scalars, arrays, lists and buffers. The
// pointer that a program gets is a handle, so a use after its destruction is a warning and not a crash.
#include <algorithm>
#include <numeric>

#include "aclnn/acl_meta.h"
#include "runtime/acl/acl_state.h"

namespace aicsim {
namespace {

void require_values(const void* values, uint64_t count) {
  if (values == nullptr && count != 0) throw AclRefusal{ACL_ERROR_INVALID_PARAM, "its values are null"};
}

template <class T>
std::vector<T> copy_of(const T* values, uint64_t count) {
  require_values(static_cast<const void*>(values), count);
  return {values, values + count};
}

// Returns a handle to what `describe` gives, or null if that refuses.
template <class Opaque, class Describe>
Opaque* create_described(std::string_view call, HandleKind kind, Describe describe) {
  void* handle = nullptr;
  acl_call(call, [&](AclState& acl) {
    AclDescriptor descriptor = describe();
    handle = acl.create(kind);
    acl.find(kind, handle).descriptor = std::move(descriptor);
  });
  return static_cast<Opaque*>(handle);
}

template <class Opaque>
Opaque* create_array(std::string_view call, HandleKind kind, const void* values, uint64_t size) {
  return create_described<Opaque>(call, kind, [&] {
    require_values(values, size);
    return AclDescriptor{.size = size};
  });
}

template <class Opaque, class Member>
Opaque* create_list(std::string_view call, HandleKind kind, const Member* const* members, uint64_t size) {
  return create_described<Opaque>(call, kind, [&] {
    require_values(static_cast<const void*>(members), size);
    return AclDescriptor{.size = size, .members = std::vector<const void*>(members, members + size)};
  });
}

// Clean-up code passes null for what it never made, so that is no mistake.
aclError destroy_described(std::string_view call, HandleKind kind, const void* handle) {
  if (handle == nullptr) return ACL_SUCCESS;
  return acl_call(call, [&](AclState& acl) {
    const std::vector<const void*> members = acl.find(kind, handle).descriptor.members;
    acl.destroy(kind, handle);
    for (const void* member : members) {
      if (member != nullptr)
        acl.destroy(kind == HandleKind::TensorList ? HandleKind::Tensor : HandleKind::Scalar, member);
    }
  });
}

template <class T>
aclError get_field(std::string_view call, HandleKind kind, const void* handle, T AclDescriptor::*field,
                   T* result) {
  return acl_call(call, [&](AclState& acl) { output(result) = acl.find(kind, handle).descriptor.*field; });
}

aclError get_size(std::string_view call, HandleKind kind, const void* handle, uint64_t* size) {
  return get_field(call, kind, handle, &AclDescriptor::size, size);
}

aclError get_axes(std::string_view call, const aclTensor* tensor, std::vector<int64_t> AclDescriptor::*field,
                  int64_t** values, uint64_t* count) {
  return acl_call(call, [&](AclState& acl) {
    const std::vector<int64_t>& axes = acl.find(HandleKind::Tensor, tensor).descriptor.*field;
    int64_t*& copy = output(values);
    output(count) = axes.size();
    copy = new int64_t[axes.size()];
    std::ranges::copy(axes, copy);
  });
}

// For the calls that return a value and no status. A bad handle gives an empty description.
AclDescriptor described(std::string_view call, HandleKind kind, const void* handle) {
  AclDescriptor descriptor;
  acl_call(call, [&](AclState& acl) { descriptor = acl.find(kind, handle).descriptor; });
  return descriptor;
}

// A tensor with an axis of unknown length, which is negative, counts as empty.
size_t element_count(const AclDescriptor& tensor) {
  size_t count = tensor.type == ACL_DT_UNDEFINED ? 0 : 1;
  for (const int64_t dim : tensor.dims) count *= std::max<int64_t>(dim, 0);
  return count;
}

std::vector<int64_t> contiguous_strides(const std::vector<int64_t>& dims) {
  std::vector<int64_t> strides(dims.size());
  // The product is unsigned, so that absurd sizes wrap.
  std::exclusive_scan(dims.rbegin(), dims.rend(), strides.rbegin(), uint64_t{1}, std::multiplies<uint64_t>());
  return strides;
}

}  // namespace

extern "C" {

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  return create_described<aclTensor>(__func__, HandleKind::Tensor, [&] {
    const std::vector<int64_t> dims = copy_of(viewDims, viewDimsNum);
    return AclDescriptor{
        .type = dataType,
        .format = format,
        .dims = dims,
        .strides = stride != nullptr ? copy_of(stride, viewDimsNum) : contiguous_strides(dims),
        .storage_dims = copy_of(storageDims, storageDimsNum),
        .offset = offset,
        .data = tensorData};
  });
}

aclScalar* aclCreateScalar(void* value, aclDataType /*dataType*/) {
  return create_array<aclScalar>(__func__, HandleKind::Scalar, value, 1);
}
aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return create_array<aclIntArray>(__func__, HandleKind::IntArray, value, size);
}
aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return create_array<aclFloatArray>(__func__, HandleKind::FloatArray, value, size);
}
aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return create_array<aclBoolArray>(__func__, HandleKind::BoolArray, value, size);
}
aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return create_list<aclTensorList>(__func__, HandleKind::TensorList, value, size);
}
aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return create_list<aclScalarList>(__func__, HandleKind::ScalarList, value, size);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
  return destroy_described(__func__, HandleKind::Tensor, tensor);
}
aclnnStatus aclDestroyScalar(const aclScalar* scalar) {
  return destroy_described(__func__, HandleKind::Scalar, scalar);
}
aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  return destroy_described(__func__, HandleKind::IntArray, array);
}
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) {
  return destroy_described(__func__, HandleKind::FloatArray, array);
}
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) {
  return destroy_described(__func__, HandleKind::BoolArray, array);
}
aclnnStatus aclDestroyTensorList(const aclTensorList* array) {
  return destroy_described(__func__, HandleKind::TensorList, array);
}
aclnnStatus aclDestroyScalarList(const aclScalarList* array) {
  return destroy_described(__func__, HandleKind::ScalarList, array);
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
  return get_axes(__func__, tensor, &AclDescriptor::dims, viewDims, viewDimsNum);
}
aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* storageDimsNum) {
  return get_axes(__func__, tensor, &AclDescriptor::storage_dims, storageDims, storageDimsNum);
}
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue, uint64_t* stridesNum) {
  return get_axes(__func__, tensor, &AclDescriptor::strides, stridesValue, stridesNum);
}
aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return get_field(__func__, HandleKind::Tensor, tensor, &AclDescriptor::offset, offset);
}
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return get_field(__func__, HandleKind::Tensor, tensor, &AclDescriptor::format, format);
}
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return get_field(__func__, HandleKind::Tensor, tensor, &AclDescriptor::type, dataType);
}
aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
  return get_field(__func__, HandleKind::Tensor, tensor, &AclDescriptor::data, addr);
}

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) {
  return get_size(__func__, HandleKind::IntArray, array, size);
}
aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) {
  return get_size(__func__, HandleKind::FloatArray, array, size);
}
aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) {
  return get_size(__func__, HandleKind::BoolArray, array, size);
}
aclnnStatus aclGetTensorListSize(const aclTensorList* tensorList, uint64_t* size) {
  return get_size(__func__, HandleKind::TensorList, tensorList, size);
}
aclnnStatus aclGetScalarListSize(const aclScalarList* scalarList, uint64_t* size) {
  return get_size(__func__, HandleKind::ScalarList, scalarList, size);
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  return create_described<aclDataBuffer>(__func__, HandleKind::DataBuffer,
                                         [&] { return AclDescriptor{.data = data, .size = size}; });
}
aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  return destroy_described(__func__, HandleKind::DataBuffer, dataBuffer);
}
aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
  return acl_call(__func__, [&](AclState& acl) {
    acl.find(HandleKind::DataBuffer, dataBuffer).descriptor = {.data = data, .size = size};
  });
}
void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
  return described(__func__, HandleKind::DataBuffer, dataBuffer).data;
}
size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
  return described(__func__, HandleKind::DataBuffer, dataBuffer).size;
}

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
  return create_described<aclTensorDesc>(__func__, HandleKind::TensorDesc, [&] {
    if (numDims < 0) throw AclRefusal{ACL_ERROR_INVALID_PARAM, "numDims is negative"};
    return AclDescriptor{.type = dataType, .format = format, .dims = copy_of(dims, numDims)};
  });
}
void aclDestroyTensorDesc(const aclTensorDesc* desc) {
  destroy_described(__func__, HandleKind::TensorDesc, desc);
}
aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  return described(__func__, HandleKind::TensorDesc, desc).type;
}
aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  return described(__func__, HandleKind::TensorDesc, desc).format;
}
size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
  return described(__func__, HandleKind::TensorDesc, desc).dims.size();
}
size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
  return element_count(described(__func__, HandleKind::TensorDesc, desc));
}
size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
  const AclDescriptor tensor = described(__func__, HandleKind::TensorDesc, desc);
  return element_count(tensor) * aclDataTypeSize(tensor.type);
}
aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  return acl_call(__func__, [&](AclState& acl) {
    const std::vector<int64_t>& dims = acl.find(HandleKind::TensorDesc, desc).descriptor.dims;
    if (index >= dims.size())
      throw AclRefusal{ACL_ERROR_INVALID_PARAM, fmt::format("the tensor has no axis {}", index)};
    output(dimSize) = dims[index];
  });
}

}  // extern "C"

}  // namespace aicsim
