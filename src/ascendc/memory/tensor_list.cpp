// The bodies of ListTensorDesc, which reads a list of tensors in GM. The list is made of 64-bit words: the
// offset of the data pointers; then for each tensor its rank and index, and its shape; then the pointers.
#include "ascendc/core/checks.h"
#include "kernel_operator_list_tensor_intf.h"

namespace aicsim::api {
namespace {

constexpr std::string_view kTensorList = "ListTensorDesc";
constexpr uint64_t kListWord = sizeof(uint64_t);

}  // namespace

uint64_t ListedTensor::length_of(uint32_t axis) const {
  require_that(axis < rank, "GetShape asks for axis {} of a tensor that has {}", axis, rank);
  return shape[axis];
}

uint64_t TensorList::word_at(uint64_t offset) const {
  require_that(list_ != nullptr, "this ListTensorDesc has no list: give one to Init");
  require_that(bytes_ == kNotGiven || offset + kListWord <= bytes_,
               "ListTensorDesc needs the word at byte {}, but its length is {}", offset, bytes_);
  uint64_t word = 0;
  core().port.load(
      core().port.address_of(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(list_) + offset)),
      std::as_writable_bytes(std::span(&word, 1)), ScalarOrdering::AutoSync);
  return word;
}

uint64_t TensorList::after_description(uint64_t offset) const {
  const auto rank = static_cast<uint32_t>(word_at(offset));
  if (rank == 0)
    fail(FindingKind::Unsupported, "ListTensorDesc's layout for a tensor of rank 0 is not documented");
  const uint64_t end = offset + kListWord + kListWord * rank;
  require_that(end <= pointers_,
               "this is no tensor list: a shape of rank {} at byte {} runs into the pointers at byte {}",
               rank, offset, pointers_);
  return end;
}

void TensorList::open(const void* list, uint32_t bytes, uint32_t count) {
  require_api(kTensorList);
  list_ = list;
  bytes_ = bytes;
  count_ = kNotGiven;
  if (list == nullptr) return;  // An optional input may be absent.
  pointers_ = word_at(0);
  if (count == kNotGiven) return;
  require_that(count == size(), "shapeSize of ListTensorDesc is {}, but the list has {} tensors", count,
               size());
}

uint32_t TensorList::size() {
  if (count_ != kNotGiven) return count_;
  count_ = 0;
  if (list_ == nullptr) return count_;
  for (uint64_t offset = kListWord; offset < pointers_; offset = after_description(offset)) ++count_;
  return count_;
}

// Until size() has set count_, any index passes this check. The pointers come last in the list, so too large
// an index is still caught, as an access past the list's allocation.
void* TensorList::data_of(uint32_t index) const {
  require_that(index < count_, "ListTensorDesc is asked for tensor {} of a list of {}", index, count_);
  return reinterpret_cast<void*>(word_at(pointers_ + kListWord * index));
}

void TensorList::describe(uint32_t index, ListedTensor& tensor) {
  require_that(tensor.shape != nullptr, "GetDesc has nowhere to put the shape: call SetShapeAddr first");
  size();
  tensor.data = data_of(index);
  uint64_t offset = kListWord;
  for (uint32_t passed = 0; passed < index; ++passed) offset = after_description(offset);
  const uint64_t head = word_at(offset);
  tensor.rank = static_cast<uint32_t>(head);
  tensor.index = head >> 32;
  for (uint64_t axis = 0; axis < tensor.rank; ++axis)
    tensor.shape[axis] = word_at(offset + kListWord * (1 + axis));
}

}  // namespace aicsim::api
