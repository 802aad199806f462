// How an operator's host code sees shapes, tensors and attributes.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <limits>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

#include "graph/types.h"

namespace ge {

class AscendString {
 public:
  AscendString(const char* text = "") : text_(text != nullptr ? text : "") {}
  AscendString(const char* text, size_t length) : text_(text, length) {}
  [[nodiscard]] const char* GetString() const { return text_.c_str(); }
  [[nodiscard]] size_t GetLength() const { return text_.size(); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  std::string text_;
};

// For a type narrower than a byte, GetSizeByDataType returns this plus the type's bits: 1004 for DT_INT4.
inline constexpr int32_t kDataTypeSizeBitOffset = 1000;
// These two return -1 for a type with no fixed size, such as DT_STRING.
int GetSizeByDataType(DataType type);
int64_t GetSizeInBytes(int64_t elements, DataType type);
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
const char* GetFormatName(Format format);

inline const std::vector<int64_t> UNKNOWN_RANK{UNKNOWN_DIM_NUM};
inline const std::vector<int64_t> UNKNOWN_SHAPE{UNKNOWN_DIM};

struct TypeUtils {
  static bool GetDataTypeLength(DataType type, uint32_t& length);
  static std::string DataTypeToSerialString(DataType type);
  static std::string FormatToSerialString(Format format);
  static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
  static AscendString FormatToAscendString(Format format) { return FormatToSerialString(format).c_str(); }
};

}  // namespace ge

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& dims) {
    for (const int64_t dim : dims) AppendDim(dim);
  }

  [[nodiscard]] size_t GetDimNum() const { return rank_; }
  [[nodiscard]] bool IsScalar() const { return rank_ == 0; }
  [[nodiscard]] int64_t GetDim(size_t idx) const { return idx < kMaxDimNum ? dims_[idx] : kInvalidDimValue; }
  [[nodiscard]] int64_t GetShapeSize() const {
    int64_t size = 1;
    for (size_t i = 0; i < rank_; ++i) {
      if (__builtin_mul_overflow(size, dims_[i], &size)) return kInvalidDimValue;
    }
    return size;
  }

  void SetDimNum(size_t rank) { rank_ = std::min(rank, kMaxDimNum); }
  void SetScalar() { rank_ = 0; }
  void SetDim(size_t idx, int64_t value) {
    if (idx >= kMaxDimNum) return;
    dims_[idx] = value;
    rank_ = std::max(rank_, idx + 1);
  }
  Shape& AppendDim(int64_t value) {
    SetDim(rank_, value);
    return *this;
  }

  const int64_t& operator[](size_t idx) const { return dims_[idx]; }
  int64_t& operator[](size_t idx) { return dims_[idx]; }
  bool operator==(const Shape& other) const {
    return rank_ == other.rank_ && std::equal(dims_.begin(), dims_.begin() + rank_, other.dims_.begin());
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  std::array<int64_t, kMaxDimNum> dims_{};
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  [[nodiscard]] const Shape& GetOriginShape() const { return origin_; }
  [[nodiscard]] const Shape& GetShape() const { return origin_; }
  [[nodiscard]] const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }
  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

template <class T>
class Range {
 public:
  Range(T* both = nullptr) : Range(both, both) {}
  Range(T* least, T* most) : least_(least), most_(most) {}
  [[nodiscard]] T* GetMin() const { return least_; }
  [[nodiscard]] T* GetMax() const { return most_; }
  void SetMin(T* least) { least_ = least; }
  void SetMax(T* most) { most_ = most; }

 private:
  T* least_;
  T* most_;
};

// The strides of a tensor that is a view of another. aicsim gives operators only contiguous tensors.
struct Stride : Shape {
  using Shape::Shape;
  [[nodiscard]] int64_t GetStride(size_t idx) const { return GetDim(idx); }
  void SetStride(size_t idx, int64_t value) { SetDim(idx, value); }
};

// The axes that a graph compiler added to fit a format. In aicsim there are none.
struct ExpandDimsType {};

struct StorageFormat {
  StorageFormat(ge::Format format = ge::kUnsetFormat) : origin_(format), storage_(format) {}
  StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType& /*added*/)
      : origin_(origin), storage_(storage) {}
  [[nodiscard]] ge::Format GetOriginFormat() const { return origin_; }
  [[nodiscard]] ge::Format GetStorageFormat() const { return storage_; }

  ge::Format origin_;
  ge::Format storage_;
};

struct CompileTimeTensorDesc {
  [[nodiscard]] ge::DataType GetDataType() const { return dtype_; }
  [[nodiscard]] const StorageFormat& GetFormat() const { return format_; }
  [[nodiscard]] ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  [[nodiscard]] ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  [[nodiscard]] ExpandDimsType GetExpandDimsType() const { return {}; }
  void SetDataType(ge::DataType type) { dtype_ = type; }
  void SetOriginFormat(ge::Format format) { format_.origin_ = format; }
  void SetStorageFormat(ge::Format format) { format_.storage_ = format; }

  ge::DataType dtype_ = ge::kUnsetDataType;
  StorageFormat format_;
};

enum TensorPlacement : uint8_t { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct TensorPlacementUtils {
  static bool IsOnHost(TensorPlacement place) { return place == kOnHost || place == kFollowing; }
  static bool IsOnDevice(TensorPlacement place) { return place == kOnDeviceHbm || place == kOnDeviceP2p; }
};

// A tensor's elements are on the host if the operator declares that it depends on their values. Any other
// tensor is on the device, and its address is null.
struct Tensor : CompileTimeTensorDesc {
  Tensor() = default;
  Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement /*place*/, ge::DataType type,
         void* data)
      : CompileTimeTensorDesc{type, format}, shape_(shape), data_(data) {}

  [[nodiscard]] const StorageShape& GetShape() const { return shape_; }
  [[nodiscard]] const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  [[nodiscard]] const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  [[nodiscard]] int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  [[nodiscard]] size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), dtype_); }
  [[nodiscard]] TensorPlacement GetPlacement() const { return data_ != nullptr ? kOnHost : kOnDeviceHbm; }
  // Callers ask the result for its address, size or placement, which the tensor itself answers.
  [[nodiscard]] const Tensor& GetTensorData() const { return *this; }
  [[nodiscard]] void* GetAddr() const { return data_; }
  template <class T>
  [[nodiscard]] const T* GetData() const {
    return static_cast<const T*>(data_);
  }
  template <class T>
  T* GetData() {
    return static_cast<T*>(data_);
  }

  StorageShape shape_;
  void* data_ = nullptr;
};

using TensorRange = Range<Tensor>;

struct ContinuousVector {
  [[nodiscard]] size_t GetSize() const { return size_; }
  [[nodiscard]] size_t GetCapacity() const { return size_; }
  [[nodiscard]] const void* GetData() const { return data_; }

  size_t size_ = 0;
  const void* data_ = nullptr;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
  [[nodiscard]] const T* GetData() const { return static_cast<const T*>(data_); }
};

struct ContinuousVectorVector : TypedContinuousVector<ContinuousVector> {
  [[nodiscard]] const ContinuousVector* Get(size_t index) const { return GetData() + index; }
};

// An operator's attributes, by their order in the OpDef. An index past the last gives null.
struct RuntimeAttrs {
  template <class T>
  [[nodiscard]] const T* GetAttrPointer(size_t index) const {
    if (index >= values_.size()) return nullptr;
    if constexpr (std::is_same_v<std::remove_const_t<T>, double>) {
      if (const auto wide = doubles_.find(index); wide != doubles_.end()) return &wide->second;
    }
    return static_cast<const T*>(values_[index]);
  }
  [[nodiscard]] size_t GetAttrNum() const { return values_.size(); }
  [[nodiscard]] auto GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  [[nodiscard]] auto GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  [[nodiscard]] auto GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  [[nodiscard]] auto GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  [[nodiscard]] auto GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  [[nodiscard]] auto GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  [[nodiscard]] auto GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }

  std::vector<const void*> values_;
  // Each float attribute once more, by its index. An operator whose own aclnn call passes one as a double
  // reads it as that.
  std::map<size_t, double> doubles_;
};

}  // namespace gert
