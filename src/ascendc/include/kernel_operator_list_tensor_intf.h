// ListTensorDesc, through which a kernel reads an input that is a list of tensors in GM. The list holds the
// offset of its data pointers, then each tensor's rank, index and shape, and then the pointers.
#pragma once

#include "aicsim/memory/global_tensor.h"

namespace aicsim::api {

struct ListedTensor {
  uint64_t* shape = nullptr;  // This is the kernel's own array, from SetShapeAddr.
  uint64_t rank = 0;
  uint64_t index = 0;
  void* data = nullptr;

  [[nodiscard]] uint64_t length_of(uint32_t axis) const;
};

class TensorList {
 public:
  void open(const void* list, uint32_t bytes, uint32_t count);
  uint32_t size();
  [[nodiscard]] void* data_of(uint32_t index) const;
  void describe(uint32_t index, ListedTensor& tensor);

  static constexpr uint32_t kNotGiven = 0xffffffff;

 private:
  [[nodiscard]] uint64_t word_at(uint64_t offset) const;
  [[nodiscard]] uint64_t after_description(uint64_t offset) const;

  const void* list_ = nullptr;
  uint64_t pointers_ = 0;  // The offset of the data pointers within the list.
  uint32_t bytes_ = kNotGiven;
  uint32_t count_ = kNotGiven;
};

}  // namespace aicsim::api

namespace AscendC {

template <class T>
class TensorDesc {
 public:
  AICSIM_API void SetShapeAddr(uint64_t* shapePtr) { tensor_.shape = shapePtr; }
  AICSIM_API uint64_t GetDim() const { return tensor_.rank; }
  AICSIM_API uint64_t GetIndex() const { return tensor_.index; }
  AICSIM_API uint64_t GetShape(uint32_t offset) const { return tensor_.length_of(offset); }
  AICSIM_API T* GetDataPtr() const { return static_cast<T*>(tensor_.data); }
  AICSIM_API GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(GetDataPtr());
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  aicsim::api::ListedTensor tensor_;
};

class ListTensorDesc {
  using List = aicsim::api::TensorList;

 public:
  ListTensorDesc() = default;
  AICSIM_API ListTensorDesc(void* data, uint32_t length = List::kNotGiven,
                            uint32_t shapeSize = List::kNotGiven) {
    Init(data, length, shapeSize);
  }

  AICSIM_API void Init(void* data, uint32_t length = List::kNotGiven, uint32_t shapeSize = List::kNotGiven) {
    list_.open(data, length, shapeSize);
  }
  AICSIM_API uint32_t GetSize() { return list_.size(); }

  template <class T>
  AICSIM_API T* GetDataPtr(uint32_t index) const {
    return static_cast<T*>(list_.data_of(index));
  }
  template <class T>
  AICSIM_API void GetDesc(TensorDesc<T>& desc, uint32_t index) {
    list_.describe(index, desc.tensor_);
  }

 private:
  List list_;
};

}  // namespace AscendC
