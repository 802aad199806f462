// Runs calls of the C API on one core, with auto-sync off and every checker on.
#pragma once

#include <functional>
#include <vector>

#include "analysis/checks/checked_rig.h"
#include "c_api/asc_simd.h"
#include "numeric/element.h"
#include "support/catch.h"

namespace aicsim::test {

using Numbers = std::vector<double>;

inline Numbers numbers(int64_t count, const std::function<double(int64_t)>& number_at) {
  Numbers all;
  for (int64_t index = 0; index < count; ++index) all.push_back(number_at(index));
  return all;
}

inline Numbers counting(int64_t count, int64_t first = 0) {
  return numbers(count, [&](int64_t index) { return static_cast<double>(first + index); });
}

// A pointer into L1, an L0 or another memory that scalar code cannot reach.
template <class T>
T* at_offset(uintptr_t offset) {
  return reinterpret_cast<T*>(offset);  // NOLINT(performance-no-int-to-ptr)
}

class CBench {
 public:
  static constexpr double kBlank = 7;

  explicit CBench(std::string_view product) : rig(product) {}

  // Fails the test if the kernel gets a warning or an error.
  void run(const std::function<void()>& kernel, KernelKind kind = KernelKind::Vector, int64_t blocks = 1) {
    launch(kernel, kind, blocks);
    INFO(rig.errors());
    REQUIRE(rig.errors().empty());
  }

  void launch(const std::function<void()>& kernel, KernelKind kind = KernelKind::Vector, int64_t blocks = 1) {
    const auto body = [&](CoreKind /*kind*/) {
      next_ = 0;
      asc_init();
      kernel();
      asc_sync();
    };
    rig.device().launch({.name = "test", .kind = kind, .blocks = blocks, .auto_sync = false, .body = body});
  }

  // These are for use in a kernel. `read` does not wait for any pipe.
  void* ub(DType type, const Numbers& values) {
    void* pointer = at_offset<void>(asc_get_phy_buf_addr(next_));
    next_ += round_up(std::ssize(values) * bytes_of(type), kBlockBytes);
    for (uint32_t index = 0; index < values.size(); ++index) {
      const uint64_t bits = from_double(type, values[index]);
      api::store_element(view_of(pointer, type), index, &bits);
    }
    asc_sync();
    return pointer;
  }
  static Numbers read(const void* pointer, DType type, int64_t count) {
    return numbers(count, [&](int64_t index) {
      uint64_t bits = 0;
      api::load_element(view_of(pointer, type), index, &bits);
      return to_double(type, bits);
    });
  }

  template <class T>
  T* ub(const Numbers& values) {
    return static_cast<T*>(ub(kDTypeOf<T>, values));
  }
  template <class T>
  T* blank(int64_t count) {
    return ub<T>(Numbers(count, kBlank));
  }
  template <class T>
  static Numbers settled(const T* pointer, int64_t count) {
    asc_sync();
    return read(pointer, kDTypeOf<T>, count);
  }

  // These are for use outside a kernel.
  template <class T>
  T* gm(const Numbers& values) {
    std::vector<uint8_t> bytes(values.size() * sizeof(T));
    for (int64_t index = 0; index < std::ssize(values); ++index)
      write_double(kDTypeOf<T>, bytes.data(), index, values[index]);
    return reinterpret_cast<T*>(rig.upload(bytes));
  }
  template <class T>
  Numbers download(const T* pointer, int64_t count) {
    const std::vector<T> values = rig.download(pointer, count);
    return numbers(count, [&](int64_t index) { return read_double(kDTypeOf<T>, values.data(), index); });
  }

  FullyCheckedRig rig;

 private:
  static api::LocalView view_of(const void* pointer, DType type) {
    return api::c_api::on_chip(AscendC::TPosition::VECCALC,
                               {"a test's pointer", pointer, type, bytes_of(type)});
  }

  uint64_t next_ = 0;
};

// A kernel that gives what it computed, and what that should be.
struct CCase {
  const char* name;
  std::function<Numbers(CBench&)> kernel;
  Numbers expected;
};

inline void check_c_cases(std::initializer_list<const char*> products, const std::vector<CCase>& cases) {
  for (const char* product : products) {
    CBench bench(product);
    for (const CCase& each : cases) {
      INFO(each.name << " on " << product);
      Numbers actual;
      bench.run([&] { actual = each.kernel(bench); });
      CHECK(actual == each.expected);
    }
  }
}

}  // namespace aicsim::test
