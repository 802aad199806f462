#include "ascendc/core/typed_arrays.h"

#include "ascendc/core/checks.h"

namespace aicsim::api {
namespace {

// Bytes may hold anything, and integers may hold the bits of a type of their width, such as bfloat16.
bool may_be_used_as(DType held, DType used) {
  if (held == DType::None || held == used) return true;
  if (held == DType::Float8E8M0 && bits_of(used) == 16) return true;  // MX scales are copied in pairs.
  return !is_floating(held) && (bytes_of(held) == 1 || bits_of(held) == bits_of(used));
}

}  // namespace

// Arrays may overlap, and then it is enough that one of them allows the use.
void TypedArrays::require_dtype(std::string_view api, const GlobalView& tensor) const {
  const TypedArray* wrong = nullptr;
  for (const TypedArray& array : arrays_) {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(tensor.pointer) - reinterpret_cast<uintptr_t>(array.bytes.data());
    if (offset >= array.bytes.size()) continue;
    if (may_be_used_as(array.dtype, tensor.type)) return;
    wrong = &array;
  }
  if (wrong == nullptr) return;
  fail_with_fix(FindingKind::BadInput,
                fmt::format("{} takes the argument '{}' as {}, but that array holds {}", api, wrong->name,
                            name_of(tensor.type), name_of(wrong->dtype)),
                "convert the array; or, if the kernel is to take its bytes as they are, view it as uint8");
}

}  // namespace aicsim::api
