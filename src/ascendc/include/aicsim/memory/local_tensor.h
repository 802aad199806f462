// Tensors in on-chip memory, and their placement without a TPipe.
#pragma once

#include "aicsim/memory/shape_info.h"
#include "aicsim/memory/tensor_address.h"
#include "aicsim/memory/tensor_view.h"

namespace aicsim::api {

// Declares a buffer at an address of the kernel's choosing.
LocalView place_tensor(AscendC::TPosition position, int64_t offset, int64_t bytes);
LocalView place_float4_tensor(AscendC::TPosition position, int64_t offset, int64_t bytes);

void load_element(const LocalView& tensor, uint32_t index, void* value);
void store_element(const LocalView& tensor, uint32_t index, const void* value);
void* refer_to_element(const LocalView& tensor, uint32_t index);

// Returns the tag of SetUserTag. It belongs to the buffer, so it survives EnQue and DeQue.
int32_t& user_tag(const LocalView& tensor);

// Returns the view that starts `elements` further on. On-chip addresses have 32 bits, so an index that has
// wrapped below zero steps back.
AICSIM_API constexpr LocalView advanced(LocalView view, uint32_t elements) {
  const int64_t bytes = static_cast<int32_t>(elements) * element_bits(view) / 8;
  view.offset += bytes;
  view.bytes = bytes < view.bytes ? view.bytes - bytes : 0;
  return view;
}

void check_allocator_position(AscendC::Hardware hardware, AscendC::TPosition position);
// Is called for a LocalMemAllocator's first tensor. Warns if another allocator has already used that memory.
void begin_allocator(AscendC::Hardware hardware);
// Returns the offset of a LocalMemAllocator's first tensor, which may lie behind the kernel's static arrays.
uint32_t allocator_start(AscendC::Hardware hardware);

constexpr AscendC::TPosition first_position_in(AscendC::Hardware memory) {
  using AscendC::TPosition;
  constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                      TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
  return kPositions[static_cast<int>(memory)];
}

}  // namespace aicsim::api

namespace AscendC {

using TTagType = int32_t;

template <class T>
class LocalTensor {
 public:
  using PrimType = PrimT<T>;

  LocalTensor() = default;
  AICSIM_API explicit LocalTensor(const aicsim::api::LocalView& view)
      : address_(aicsim::api::typed_as<T>(view)) {
    if constexpr (aicsim::api::kLackedType<T> != nullptr)
      aicsim::api::refuse_lacked(aicsim::api::kLackedType<T>);
  }
  AICSIM_API LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize)
      : LocalTensor(aicsim::is_float4(aicsim::kDTypeOf<T>)
                        ? aicsim::api::place_float4_tensor(pos, addr, bytes_in(tileSize))
                        : aicsim::api::place_tensor(pos, addr, bytes_in(tileSize))) {}

  // Places a tensor of a TensorTrait whose shape is known at compile time.
  template <class Trait = T, class = typename Trait::LiteLayoutType>
  AICSIM_API explicit LocalTensor(uint32_t addr) : LocalTensor(Trait::tPos, addr, Trait::static_size()) {}

  // Computes an expression of tensors, such as `src0 + src1`, into this one.
  template <class Expression, class = decltype(&Expression::assign_to)>
  AICSIM_API LocalTensor& operator=(const Expression& expression) {
    expression.assign_to(*this);
    return *this;
  }

  AICSIM_API PrimType GetValue(uint32_t index) const {
    PrimType value{};
    aicsim::api::load_element(address_.view, index, &value);
    return value;
  }
  template <class Value>
  AICSIM_API void SetValue(uint32_t index, Value value) const {
    const auto element = static_cast<PrimType>(value);
    aicsim::api::store_element(address_.view, index, &element);
  }
  AICSIM_API PrimType& operator()(uint32_t offset) const {
    return *static_cast<PrimType*>(aicsim::api::refer_to_element(address_.view, offset));
  }

  AICSIM_API LocalTensor operator[](uint32_t offset) const {
    return LocalTensor(aicsim::api::advanced(address_.view, offset));
  }
  template <class Other>
  AICSIM_API LocalTensor<Other> ReinterpretCast() const {
    return LocalTensor<Other>(address_.view);
  }
  template <class Other>
  AICSIM_API void SetAddrWithOffset(const LocalTensor<Other>& src, uint32_t offset) {
    aicsim::api::store_watched(address_.view,
                               aicsim::api::typed_as<T>(aicsim::api::advanced(src.view(), offset)));
  }

  // These two are the older way to place a tensor. InitBuffer keeps the position that SetAddr gave.
  AICSIM_API void SetAddr(const TBuffAddr& address) {
    address_.view = aicsim::api::typed_as<T>(address.view);
  }
  AICSIM_API void InitBuffer(uint32_t bufferOffset, uint32_t bufferSize) {
    aicsim::api::store_watched(address_.view,
                               LocalTensor(address_.view.position, bufferOffset, bufferSize).address_.view);
    shape_ = {};
  }

  AICSIM_API AICSIM_ANNOTATE("aicsim.address") uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return aicsim::api::physical_address(aicsim::api::advanced(address_.view, offset));
  }
  AICSIM_API int32_t GetPosition() const { return static_cast<int32_t>(address_.view.position); }

  // A tensor's size is only for the kernel's own use. Accesses are checked against its whole buffer.
  AICSIM_API uint32_t GetSize() const {
    return static_cast<uint32_t>(address_.view.bytes * 8 / aicsim::api::kElementBits<T>);
  }
  AICSIM_API uint32_t GetLength() const { return static_cast<uint32_t>(address_.view.bytes); }
  AICSIM_API void SetSize(uint32_t size) { aicsim::api::store_watched(address_.view.bytes, bytes_in(size)); }
  AICSIM_API void SetBufferLen(uint32_t dataLen) { SetSize(dataLen); }

  AICSIM_API ShapeInfo GetShapeInfo() const { return shape_; }
  AICSIM_API void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = shapeInfo; }
  AICSIM_API TTagType GetUserTag() const { return aicsim::api::user_tag(address_.view); }
  AICSIM_API void SetUserTag(TTagType tag) { aicsim::api::user_tag(address_.view) = tag; }

  [[nodiscard]] AICSIM_API const aicsim::api::LocalView& view() const { return address_.view; }

  TBuffAddr address_{aicsim::api::typed_as<T>(aicsim::api::LocalView{})};

 private:
  static constexpr int64_t bytes_in(uint32_t count) { return (count * aicsim::api::kElementBits<T> + 7) / 8; }

  ShapeInfo shape_;
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
  static_assert(hard != Hardware::GM && hard != Hardware::MAX, "LocalMemAllocator manages on-chip memory");

 public:
  template <TPosition pos, class T>
  AICSIM_API LocalTensor<T> Alloc(uint32_t tileSize) {
    if (pos != aicsim::api::first_position_in(hard)) aicsim::api::check_allocator_position(hard, pos);
    if (next_ == 0 && tileSize > 0) aicsim::api::begin_allocator(hard);
    LocalTensor<T> tensor(pos, GetCurAddr(), tileSize);
    next_ += (tensor.GetLength() + 31) / 32 * 32;
    return tensor;
  }
  template <TPosition pos, class T, uint32_t tileSize>
  AICSIM_API LocalTensor<T> Alloc() {
    return Alloc<pos, T>(tileSize);
  }
  template <class T>
  AICSIM_API LocalTensor<T> Alloc(uint32_t tileSize) {
    return Alloc<aicsim::api::first_position_in(hard), T>(tileSize);
  }
  template <class T, uint32_t tileSize>
  AICSIM_API LocalTensor<T> Alloc() {
    return Alloc<aicsim::api::first_position_in(hard), T>(tileSize);
  }
  template <class Trait>
  AICSIM_API LocalTensor<Trait> Alloc() {
    return Alloc<Trait::tPos, Trait>(Trait::static_size());
  }

  AICSIM_API uint32_t GetCurAddr() const { return aicsim::api::allocator_start(hard) + next_; }

 private:
  uint32_t next_ = 0;  // The bytes handed out so far.
};

}  // namespace AscendC
