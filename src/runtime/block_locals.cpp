#include "runtime/block_locals.h"

#include <algorithm>
#include <array>

// This function of the ELF TLS ABI returns the calling thread's address for a pair {module, offset}.
extern "C" void* __tls_get_addr(const size_t* index);

namespace aicsim {

BlockLocals::BlockLocals(const ThreadStorage& storage) : initial_(storage.initial) {
  if (storage.size == 0) return;
  const std::array<size_t, 2> start{storage.module, 0};
  live_ = {static_cast<std::byte*>(__tls_get_addr(start.data())), storage.size};
}

BlockLocals::~BlockLocals() { std::ranges::copy(host_, live_.begin()); }

void BlockLocals::switch_to(CoreId core) {
  if (live_.empty()) return;
  owner_->assign(live_.begin(), live_.end());
  owner_ = &cores_[core];
  std::ranges::copy(*owner_, live_.begin());
}

void BlockLocals::begin_block() {
  std::fill(std::ranges::copy(initial_, live_.begin()).out, live_.end(), std::byte{0});
}

}  // namespace aicsim
