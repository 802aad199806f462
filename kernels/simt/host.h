// What the host programs of the SIMT kernels share.
#pragma once

#include "../card.h"

template <class T>
T* upload(Card& card, const std::vector<T>& values) {
  const size_t bytes = values.size() * sizeof(T);
  uint8_t* address = card.allocate(bytes);
  REQUIRE_ACL(aclrtMemcpy(address, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  return reinterpret_cast<T*>(address);
}

template <class T>
void require_equal(const Card& card, const T* result, const std::vector<T>& expected) {
  require(card.download<T>(reinterpret_cast<const uint8_t*>(result), expected.size()) == expected,
          "the result differs from the host's");
}

// The same numbers in each run, spread evenly from 0 to bound - 1.
inline std::vector<uint32_t> random_numbers(size_t count, uint32_t bound) {
  std::minstd_rand random;
  std::vector<uint32_t> numbers(count);
  for (uint32_t& number : numbers) number = random() % bound;
  return numbers;
}
