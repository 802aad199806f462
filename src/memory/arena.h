// The host address space in which all simulated memory lies.
#pragma once

#include <cstddef>
#include <cstdint>

namespace aicsim {

// Memory holds this value until a kernel or the host writes to it. Zeros would hide a missing initialisation.
inline constexpr std::byte kJunk{0xCD};

// Fills the bytes with kJunk. `start` must be the start of a host page.
void fill_with_junk(std::byte* start, int64_t size);

// A range of host addresses whose pages take no RAM until they are touched. It starts at a multiple of 4 GiB.
class Arena {
 public:
  static constexpr int64_t kAlignment = int64_t{1} << 32;

  explicit Arena(int64_t size);
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  [[nodiscard]] std::byte* base() const { return base_; }
  [[nodiscard]] int64_t size() const { return size_; }

 private:
  int64_t size_;
  void* mapping_;
  std::byte* base_;
};

}  // namespace aicsim
