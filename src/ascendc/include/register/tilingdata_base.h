// Macros that define a host-side tiling class. Such a class holds its fields and nothing else, so its bytes
// are those of the plain struct with the same fields that a kernel reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <typeinfo>

#include "aicsim/core/annotate.h"

namespace aicsim::api {

// Copies a tiling into a buffer, and ends the run if it does not fit.
void save_tiling(const char* name, const void* tiling, size_t size, void* buffer, size_t capacity);

// Records the type of the tiling in `buffer`, so that an operator's report can name its fields.
void note_tiling_type(const std::type_info& type, const void* buffer);

// Registers a tiling class, for which the operator's kernel gets a plain struct with the same fields. The
// fields are read from the debug information; passing `object` makes the compiler describe the class there.
// Returns true.
bool register_tiling_class(const char* operator_type, const std::type_info& type, const void* object);

// A tiling object, seen without its type.
struct TilingObject {
  const char* name;
  const std::type_info* type;
  const void* bytes;
  size_t size;
};

// SetDataPtr makes `buffer` hold the tiling's fields with no call of SaveToBuffer. The fields are copied
// there when the object is destroyed, which calls release_tiling, or else when the tiling function returns.
void bind_tiling(const TilingObject& tiling, void* buffer);
void release_tiling(const void* tiling, size_t size);

}  // namespace aicsim::api

namespace optiling {

// The vendor's tiling classes derive from TilingDef. A base class would change the bytes of ours, so each
// converts to a reference to this view instead.
class TilingDef {
 public:
  // The view lives as long as the program.
  static TilingDef& of(const aicsim::api::TilingObject& tiling);

  [[nodiscard]] size_t GetDataSize() const { return tiling_.size; }
  [[nodiscard]] const char* GetTilingClassName() const { return tiling_.name; }
  void SaveToBuffer(void* buffer, size_t capacity) const;
  void SetDataPtr(void* buffer) const { aicsim::api::bind_tiling(tiling_, buffer); }

 private:
  aicsim::api::TilingObject tiling_{};
};

}  // namespace optiling

// Only an operator's host code is compiled without __CCE_AICORE__. Elsewhere a tiling class can have no
// destructor, since a kernel may be passed one by value.
#if defined(AICSIM_PLUGIN) && !defined(__CCE_AICORE__)
#define AICSIM_TILING_BINDING(class_name)                               \
  ~class_name() { ::aicsim::api::release_tiling(this, sizeof(*this)); } \
  void SetDataPtr(void* buffer) const { static_cast<::optiling::TilingDef&>(*this).SetDataPtr(buffer); }
#else
#define AICSIM_TILING_BINDING(class_name)
#endif

#define BEGIN_TILING_DATA_DEF(class_name)                                                   \
  class class_name {                                                                        \
   public:                                                                                  \
    AICSIM_TILING_BINDING(class_name)                                                       \
    operator ::optiling::TilingDef&() const {                                               \
      return ::optiling::TilingDef::of({#class_name, &typeid(*this), this, sizeof(*this)}); \
    }                                                                                       \
    [[nodiscard]] size_t GetDataSize() const { return sizeof(*this); }                      \
    void SaveToBuffer(void* buffer, size_t capacity) const {                                \
      aicsim::api::save_tiling(#class_name, this, sizeof(*this), buffer, capacity);         \
      aicsim::api::note_tiling_type(typeid(*this), buffer);                                 \
    }

// The accessors are marked as device code, because a kernel may be passed the class itself.
#define AICSIM_TILING_ACCESSOR AICSIM_ANNOTATE("aicsim.aicore")

#define TILING_DATA_FIELD_DEF(data_type, field_name)                                       \
  AICSIM_TILING_ACCESSOR void set_##field_name(data_type value) { field_name##_ = value; } \
  AICSIM_TILING_ACCESSOR data_type get_##field_name() const { return field_name##_; }      \
  data_type field_name##_{};

#define TILING_DATA_FIELD_DEF_ARR(arr_type, arr_size, field_name)                           \
  AICSIM_TILING_ACCESSOR void set_##field_name(const arr_type* values) {                    \
    std::memmove(field_name##_, values, sizeof(field_name##_));                             \
  }                                                                                         \
  AICSIM_TILING_ACCESSOR arr_type* get_##field_name() { return field_name##_; }             \
  AICSIM_TILING_ACCESSOR const arr_type* get_##field_name() const { return field_name##_; } \
  arr_type field_name##_[arr_size]{};

#define TILING_DATA_FIELD_DEF_STRUCT(struct_type, field_name) struct_type field_name;

// Users write END_TILING_DATA_DEF both with and without a semicolon.
// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on

#define AICSIM_JOIN(stem, number) stem##number
#define AICSIM_NUMBERED(stem, number) AICSIM_JOIN(stem, number)
#define AICSIM_UNIQUE(stem) AICSIM_NUMBERED(stem, __COUNTER__)

#define REGISTER_TILING_DATA_CLASS(op_type, class_name)                                \
  static const bool AICSIM_UNIQUE(aicsim_tiling_class_) = [] {                         \
    static class_name example;                                                         \
    return aicsim::api::register_tiling_class(#op_type, typeid(class_name), &example); \
  }();
