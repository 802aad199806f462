// Runs kernels written as lambdas on a simulated device, with no compiler in between.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "ascendc/core/host_context.h"
#include "product/catalog.h"
#include "runtime/device.h"
#include "support/faults.h"

namespace aicsim::test {

class KernelRig {
 public:
  explicit KernelRig(std::string_view product = "a2", const std::vector<std::string>& overrides = {},
                     const DataPathOptions& data_path = {}, bool in_step = false)
      : product_(load_product(product, overrides)),
        device_(product_, sites_, findings_, {data_path, in_step}) {
    watch_for_errors(findings_);
  }

  // GM that nothing has written.
  template <class T>
  T* allocate(size_t count) {
    GlobalMemory& global = device_.memory().global();
    return reinterpret_cast<T*>(global.pointer_to(global.allocate(size_of<T>(count), "", {}).value()));
  }

  template <class T>
  T* upload(const std::vector<T>& values) {
    T* pointer = allocate<T>(values.size());
    const auto bytes = device_.host_view(pointer, size_of<T>(values.size()), AccessKind::Write, "upload");
    std::memcpy(bytes.data(), values.data(), bytes.size());
    return pointer;
  }

  template <class T>
  std::vector<T> download(const T* pointer, size_t count) {
    device_.host_view(pointer, size_of<T>(count), AccessKind::Read, "download");
    return {pointer, pointer + count};
  }

  // Throws the Fault that ends the launch, if one does.
  template <class Kernel>
  void run(Kernel kernel, int64_t blocks = 1, KernelKind kind = KernelKind::Vector) {
    device_.launch({.name = "test", .kind = kind, .blocks = blocks, .body = [&](CoreKind) { kernel(); }});
  }

  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_.all(); }
  [[nodiscard]] const Product& product() const { return product_; }
  [[nodiscard]] Device& device() { return device_; }

 private:
  template <class T>
  static Bytes size_of(size_t count) {
    return {static_cast<int64_t>(count * sizeof(T))};
  }

  Product product_;
  SiteTable sites_;
  Findings findings_;
  Device device_;
  api::HostContext host_{product_};  // The tests call host-side functions too, such as those for tiling.
  api::HostScope host_scope_{host_};
};

}  // namespace aicsim::test
