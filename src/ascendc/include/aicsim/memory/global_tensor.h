// Tensors in GM, and the data cache through which scalar code reaches them.
#pragma once

#include "aicsim/memory/local_tensor.h"

namespace aicsim::api {

// Swaps a pointer into a constant table for one into its copy in GM. This must come before any offset is
// added, or an overrun would be taken for a use of the next table.
[[gnu::const]] void* resolve_table(void* pointer) noexcept;

void load_element(const GlobalView& tensor, uint64_t index, void* value);
void store_element(const GlobalView& tensor, uint64_t index, const void* value);
void* refer_to_element(const GlobalView& tensor, uint64_t index);
uint64_t size_of(const GlobalView& tensor);
void set_l2_cache_hint(GlobalView& tensor, uint8_t mode);
void clean_data_cache(const GlobalView& line, bool entire_cache);
void clean_data_cache(const LocalView& line);

// The value of GlobalView::elements for a view that starts at or past the end of the size given to
// SetGlobalBuffer. It cannot be 0, which means that no size was given.
inline constexpr uint64_t kPastTheEnd = uint64_t{1} << 63;

AICSIM_API constexpr uint64_t stated_elements(const GlobalView& view) {
  return view.elements == kPastTheEnd ? 0 : view.elements;
}

// Returns the view that starts `elements` further on. The pointer may be null, so the sums are unsigned.
AICSIM_API inline GlobalView advanced(GlobalView view, uint64_t elements) {
  const uint64_t bytes = is_4_bit(view.type) ? elements / 2 : elements * view.element_bytes;
  view.pointer = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(view.pointer) + bytes);
  const bool steps_back = elements >= kPastTheEnd;
  if (elements < stated_elements(view)) {
    view.elements -= elements;
  } else if (view.elements != 0) {
    view.elements = steps_back ? 0 : kPastTheEnd;
  }
  return view;
}

}  // namespace aicsim::api

namespace AscendC {

enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };

template <class T>
class GlobalTensor {
 public:
  using PrimType = PrimT<T>;

  GlobalTensor() = default;
  AICSIM_API explicit GlobalTensor(const aicsim::api::GlobalView& view)
      : view_(aicsim::api::typed_as<T>(view)) {}

  AICSIM_API void SetGlobalBuffer(PrimType* buffer, uint64_t bufferSize = 0) {
    void* const pointer = const_cast<void*>(static_cast<const volatile void*>(buffer));
    aicsim::api::store_watched(view_.pointer, aicsim::api::resolve_table(pointer));
    view_.elements = bufferSize;
    view_.bypasses_l2 = false;
  }

  AICSIM_API PrimType GetValue(uint64_t offset) const {
    PrimType value{};
    aicsim::api::load_element(view_, offset, &value);
    return value;
  }
  AICSIM_API void SetValue(uint64_t offset, PrimType value) const {
    aicsim::api::store_element(view_, offset, &value);
  }
  AICSIM_API PrimType& operator()(uint64_t offset) const {
    return *static_cast<PrimType*>(aicsim::api::refer_to_element(view_, offset));
  }

  AICSIM_API GlobalTensor operator[](uint64_t offset) const {
    return GlobalTensor(aicsim::api::advanced(view(), offset));
  }
  template <class Other>
  AICSIM_API GlobalTensor<Other> ReinterpretCast() const {
    aicsim::api::GlobalView view = view_;
    if (view.elements != aicsim::api::kPastTheEnd)
      view.elements = view.elements * aicsim::api::kElementBits<T> / aicsim::api::kElementBits<Other>;
    return GlobalTensor<Other>(view);
  }

  AICSIM_API const PrimType* GetPhyAddr() const { return static_cast<const PrimType*>(view_.pointer); }
  AICSIM_API PrimType* GetPhyAddr(uint64_t offset) const {
    return static_cast<PrimType*>(aicsim::api::advanced(view_, offset).pointer);
  }
  AICSIM_API uint64_t GetSize() const { return aicsim::api::size_of(view_); }

  AICSIM_API ShapeInfo GetShapeInfo() const { return shape_; }
  AICSIM_API void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = shapeInfo; }

  template <CacheRwMode rwMode = CacheRwMode::RW>
  AICSIM_API void SetL2CacheHint(CacheMode mode) {
    aicsim::api::set_l2_cache_hint(view_, static_cast<uint8_t>(mode));
  }

  [[nodiscard]] AICSIM_API const aicsim::api::GlobalView& view() const {
    if constexpr (aicsim::api::kLackedType<T> != nullptr)
      aicsim::api::refuse_lacked(aicsim::api::kLackedType<T>);
    aicsim::api::load_watched(view_.pointer);
    return view_;
  }

  // Kernels read and set address_, which is another name for view_.pointer.
  union {
    aicsim::api::GlobalView view_ = aicsim::api::typed_as<T>(aicsim::api::GlobalView{});
    PrimType* address_;
  };

 private:
  ShapeInfo shape_;
};

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <class T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>
AICSIM_API void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
  aicsim::api::clean_data_cache(dst.view(), entireType == CacheLine::ENTIRE_DATA_CACHE);
}

template <class T, CacheLine entireType, DcciDst dcciDst>
AICSIM_API void DataCacheCleanAndInvalid(const LocalTensor<T>& dst) {
  aicsim::api::clean_data_cache(dst.view());
}

}  // namespace AscendC
