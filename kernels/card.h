// What the host programs of the fused kernels share: a stream on device 0, its memory, and random inputs.
#pragma once

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "acl/acl.h"

inline void require(bool holds, const char* complaint) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", complaint);
  std::exit(EXIT_FAILURE);
}

#define REQUIRE_ACL(call) require((call) == ACL_SUCCESS, #call " failed")

// A tensor of halves in device memory, with the same values as doubles for the reference.
struct Input {
  uint8_t* address;
  std::vector<double> values;
};

class Card {
 public:
  Card() {
    REQUIRE_ACL(aclInit(nullptr));
    REQUIRE_ACL(aclrtSetDevice(0));
    REQUIRE_ACL(aclrtCreateStream(&stream));
  }
  ~Card() {
    for (void* allocation : allocations_) aclrtFree(allocation);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
  }
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;

  uint8_t* allocate(size_t bytes) {
    REQUIRE_ACL(aclrtMalloc(&allocations_.emplace_back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return static_cast<uint8_t*>(allocations_.back());
  }

  // The values are spread evenly from -bound to bound.
  Input random_halves(size_t count, float bound) {
    const size_t bytes = count * sizeof(aclFloat16);
    Input input{allocate(bytes), std::vector<double>(count)};
    std::vector<aclFloat16> halves(count);
    for (size_t i = 0; i < count; ++i) {
      halves[i] = aclFloatToFloat16(bound * (static_cast<float>(random_() % 2001) / 1000 - 1));
      input.values[i] = aclFloat16ToFloat(halves[i]);
    }
    REQUIRE_ACL(aclrtMemcpy(input.address, bytes, halves.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    return input;
  }

  // Waits for the stream first.
  template <class T>
  std::vector<T> download(const uint8_t* address, size_t count) const {
    REQUIRE_ACL(aclrtSynchronizeStream(stream));
    std::vector<T> values(count);
    const size_t bytes = count * sizeof(T);
    REQUIRE_ACL(aclrtMemcpy(values.data(), bytes, address, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    return values;
  }

  aclrtStream stream = nullptr;

 private:
  std::mt19937 random_;
  std::vector<void*> allocations_;
};

#ifdef TIMED
constexpr bool kIsTimed = true;
#else
constexpr bool kIsTimed = false;
#endif

// Makes a launch on arrays of `bytes` in all. With TIMED, it also prints what tools/bench reads.
template <class Launch>
void run(const Card& card, size_t bytes, Launch launch) {
  const auto start = std::chrono::steady_clock::now();
  launch();
  REQUIRE_ACL(aclrtSynchronizeStream(card.stream));
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (kIsTimed) std::printf("%.6f seconds\n%zu bytes\n", taken.count(), bytes);
}
