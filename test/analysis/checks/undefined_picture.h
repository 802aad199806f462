#pragma once

#include <string>

#include "support/kernel_rig.h"

namespace aicsim::test {

// A character for each element in GM: '?' if copying it to the host gives a finding, and '.' if not.
template <class T>
std::string undefined_picture(KernelRig& rig, const T* first, int64_t count) {
  const auto total = [&] {
    uint64_t sum = 0;
    for (const Finding& finding : rig.findings()) sum += finding.count;
    return sum;
  };
  std::string text;
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t before = total();
    rig.download(first + i, 1);
    text += total() > before ? '?' : '.';
  }
  return text;
}

}  // namespace aicsim::test
