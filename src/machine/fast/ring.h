// A queue of plain values that grows as needed, for the scheduler's queues. Its capacity is a power of two,
// so wrapping around takes a mask where boost::circular_buffer takes a branch that the host cannot predict.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <ranges>

namespace aicsim {

template <class T>
class Ring {
 public:
  [[nodiscard]] bool empty() const { return head_ == tail_; }
  [[nodiscard]] uint32_t size() const { return tail_ - head_; }
  // Whether another item would make it grow.
  [[nodiscard]] bool is_full() const { return size() == mask_ + 1; }

  T& operator[](uint32_t index) { return items_[(head_ + index) & mask_]; }
  const T& operator[](uint32_t index) const { return items_[(head_ + index) & mask_]; }
  T& front() { return (*this)[0]; }
  [[nodiscard]] const T& front() const { return (*this)[0]; }
  T& back() { return (*this)[size() - 1]; }
  [[nodiscard]] const T& back() const { return (*this)[size() - 1]; }

  // The items as a range, oldest first.
  [[nodiscard]] auto items() const {
    return std::views::iota(0U, size()) |
           std::views::transform([this](uint32_t index) -> const T& { return (*this)[index]; });
  }

  // Adds an item for the caller to fill in. It holds whatever its slot held last.
  T& extend() {
    if (is_full()) [[unlikely]]
      grow();
    return items_[tail_++ & mask_];
  }
  T& push_back(const T& item) { return extend() = item; }
  // A popped item stays readable until another is added.
  void pop_front(uint32_t count = 1) { head_ += count; }
  void clear() { head_ = tail_; }
  void pop_back(uint32_t count) { tail_ -= count; }

 private:
  [[gnu::noinline]] void grow() {
    const uint32_t count = size();
    const uint32_t capacity = std::max(2 * count, 1U);
    auto items = std::make_unique<T[]>(capacity);
    for (uint32_t i = 0; i < count; ++i) items[i] = (*this)[i];
    items_ = std::move(items);
    head_ = 0;
    tail_ = count;
    mask_ = capacity - 1;
  }

  std::unique_ptr<T[]> items_;
  uint32_t mask_ = UINT32_MAX;  // one less than the capacity
  uint32_t head_ = 0;
  uint32_t tail_ = 0;
};

}  // namespace aicsim
