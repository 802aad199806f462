// The host's part of every workload. With -DCHECK it makes inputs and compares the results with a reference.
// Without, it only allocates, so that a large run spends no time on data.
//
// For tools/bench, -DFILLED writes values to every array instead, and -DTIMED prints how long the launch
// took.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

#ifdef CHECK
constexpr bool kChecks = true;
#else
constexpr bool kChecks = false;
#endif

#ifdef FILLED
constexpr bool kFills = true;
#else
constexpr bool kFills = false;
#endif

inline void require(bool holds, const char* complaint) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", complaint);
  std::exit(EXIT_FAILURE);
}

#define REQUIRE_ACL(call) require((call) == ACL_SUCCESS, #call " failed")

// An array in GM, and what the host put there.
template <class T>
struct Array {
  float operator[](size_t index) const { return static_cast<float>(values[index]); }

  uint8_t* address;
  size_t size;
  std::vector<T> values;
};

// A stream on device 0, and the arrays in its memory.
class Host {
 public:
  Host() {
    REQUIRE_ACL(aclInit(nullptr));
    REQUIRE_ACL(aclrtSetDevice(0));
    REQUIRE_ACL(aclrtCreateStream(&stream));
  }
  ~Host() {
    aclrtSynchronizeStream(stream);
    for (void* allocation : allocations_) aclrtFree(allocation);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
  }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  template <class T>
  Array<T> output(size_t size) {
    uint8_t* address = allocate(size * sizeof(T));
    if (kFills) fill<T>(address, size * sizeof(T));
    ready_ = Clock::now();
    return {address, size, {}};
  }

  // For data that steers the kernel, and so is there in every run.
  template <class T>
  Array<T> upload(const std::vector<T>& values) {
    const size_t bytes = values.size() * sizeof(T);
    uint8_t* address = allocate(bytes);
    REQUIRE_ACL(aclrtMemcpy(address, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    ready_ = Clock::now();
    return {address, values.size(), values};
  }

  // Small multiples of `unit`. If that is a power of two, their sums are exact in any order.
  template <class T>
  Array<T> input(size_t size, float unit = 1) {
    if (!kChecks) return output<T>(size);
    return upload(small_values<T>(size, unit));
  }

  // Bytes that each have one of `choices` values, from `first` on.
  Array<uint8_t> codes(size_t size, uint32_t first, uint32_t choices) {
    if (!kChecks) return output<uint8_t>(size);
    std::vector<uint8_t> values(size);
    for (uint8_t& value : values) value = first + random() % choices;
    return upload(values);
  }
  Array<uint8_t> flags(size_t size) { return codes(size, 0, 2); }

  // Element i must be `reference(i)`, within `tolerance` times one more than its size.
  template <class T, class Reference>
  void expect(Array<T> result, Reference reference, double tolerance = 0) const {
    REQUIRE_ACL(aclrtSynchronizeStream(stream));
#ifdef TIMED
    const std::chrono::duration<double> taken = Clock::now() - ready_;
    std::printf("%.6f seconds\n%zu bytes\n", taken.count(), allocated_);
#endif
    if (!kChecks) return;
    result.values.resize(result.size);
    const size_t bytes = result.size * sizeof(T);
    REQUIRE_ACL(aclrtMemcpy(result.values.data(), bytes, result.address, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    for (size_t i = 0; i < result.size; ++i) {
      const double expected = reference(i);
      if (std::abs(result[i] - expected) <= tolerance * (1 + std::abs(expected))) continue;
      std::fprintf(stderr, "result %zu is %g, not %g\n", i, result[i], expected);
      std::exit(EXIT_FAILURE);
    }
    std::printf("all %zu results are right\n", result.size);
  }

  aclrtStream stream = nullptr;
  std::mt19937 random;

 private:
  uint8_t* allocate(size_t bytes) {
    REQUIRE_ACL(aclrtMalloc(&allocations_.emplace_back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    allocated_ += bytes;
    return static_cast<uint8_t*>(allocations_.back());
  }

  using Clock = std::chrono::steady_clock;

  template <class T>
  std::vector<T> small_values(size_t size, float unit) {
    std::vector<T> values(size);
    for (T& value : values) value = static_cast<T>((static_cast<float>(random() % 9) - 4) * unit);
    return values;
  }

  // One short stretch again and again, so that the host holds no copy of the array.
  template <class T>
  void fill(uint8_t* address, size_t bytes) {
    const std::vector<T> stretch = small_values<T>(1 << 18, 0.25F);
    for (size_t done = 0; done < bytes; done += stretch.size() * sizeof(T)) {
      const size_t length = std::min(bytes - done, stretch.size() * sizeof(T));
      REQUIRE_ACL(aclrtMemcpy(address + done, length, stretch.data(), length, ACL_MEMCPY_HOST_TO_DEVICE));
    }
  }

  std::vector<void*> allocations_;
  size_t allocated_ = 0;
  Clock::time_point ready_;  // when the last array was made, which is just before the launch
};
