// A value in memory that a process shares with the children it forks. A child can fill the value in even from
// a signal handler, and the parent reads it after the child has died.
#pragma once

#include <sys/mman.h>

#include <new>
#include <type_traits>

namespace aicsim {

template <class T>
class SharedValue {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  SharedValue() {
    void* memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    value_ = new (memory) T();
  }
  ~SharedValue() { munmap(value_, sizeof(T)); }
  SharedValue(const SharedValue&) = delete;
  SharedValue& operator=(const SharedValue&) = delete;

  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }

 private:
  T* value_;
};

}  // namespace aicsim
