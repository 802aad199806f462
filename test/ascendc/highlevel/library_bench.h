// Runs high-level calls under the checkers with auto-sync off, so that a missing barrier fails the test.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/checks.h"
#include "ascendc/core/host_context.h"
#include "kernel_operator.h"
#include "product/catalog.h"
#include "runtime/device.h"
#include "support/faults.h"
#include "tiling/tiling_api.h"

namespace aicsim::test {

using Real = long double;
using Reals = std::vector<Real>;
using Scratch = AscendC::LocalTensor<uint8_t>;

struct Range {
  double low = 0;
  double high = 0;
};

// Spread over the range in a shuffled order, with both ends.
inline Reals sweep(int64_t count, Range range, int64_t stride = 7) {
  Reals values;
  for (int64_t i = 0; i < count; ++i) {
    values.push_back(range.low +
                     (range.high - range.low) * static_cast<Real>(i * stride % count) / (count - 1));
  }
  return values;
}

// The largest error, relative where the expected value is above 1 and absolute below.
inline Real worst_error(const Reals& actual, const Reals& expected) {
  REQUIRE(actual.size() == expected.size());
  Real worst = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]))) continue;
    const Real error = std::abs(actual[i] - expected[i]) / std::max<Real>(1, std::abs(expected[i]));
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

// Equal to the sign of a zero. Any NaN is as good as another.
inline bool same_values(const Reals& actual, const Reals& expected) {
  return std::ranges::equal(actual, expected, [](Real a, Real b) {
    return std::isnan(b) ? std::isnan(a) : a == b && std::signbit(a) == std::signbit(b);
  });
}

class LibraryBench {
 public:
  explicit LibraryBench(std::string_view product = "a2") : product_(load_product(product, {})) {
    for (const std::unique_ptr<Observer>& checker : checkers_) device_.attach(*checker);
  }

  std::vector<Finding> findings_of(const std::function<void()>& kernel) {
    next_ = 0;
    device_.launch({.name = "test", .auto_sync = false, .body = [&](CoreKind) { kernel(); }});
    return findings_.all();
  }

  void run(const std::function<void()>& kernel) {
    for (const Finding& finding : findings_of(kernel)) {
      if (finding.severity == Severity::Error) throw Fault(finding);
      const auto names = [&](const std::string& part) {
        return finding.message.find(part) != std::string::npos;
      };
      if (finding.severity != Severity::Warning || std::ranges::none_of(excused, names))
        FAIL_CHECK(finding.message);
    }
  }

  // No larger than it must be, so that an overrun is a fault.
  template <class T>
  AscendC::LocalTensor<T> blank(uint32_t count) {
    AscendC::LocalTensor<T> local(AscendC::TPosition::VECCALC, next_, count);
    next_ += round_up(count * sizeof(T), kBlockBytes);
    return local;
  }

  // `values` become what T can hold of them.
  template <class T>
  AscendC::LocalTensor<T> tensor(Reals& values) {
    const AscendC::LocalTensor<T> local = blank<T>(values.size());
    for (uint32_t i = 0; i < values.size(); ++i) {
      local.SetValue(i, static_cast<T>(static_cast<double>(values[i])));
      values[i] = static_cast<double>(local.GetValue(i));
    }
    AscendC::PipeBarrier<PIPE_ALL>();
    return local;
  }

  template <class T>
  static Reals read(const AscendC::LocalTensor<T>& local) {
    AscendC::PipeBarrier<PIPE_ALL>();
    Reals values;
    for (uint32_t i = 0; i < local.GetSize(); ++i) values.push_back(static_cast<double>(local.GetValue(i)));
    AscendC::PipeBarrier<PIPE_ALL>();
    return values;
  }

  // Parts of the warnings that do not fail a run, for a test that goes beyond the manual on purpose.
  std::vector<std::string> excused;

 private:
  Product product_;
  SiteTable sites_;
  Findings findings_;
  Device device_{product_, sites_, findings_};
  api::HostContext host_{product_};
  api::HostScope host_scope_{host_};
  CheckContext context_{product_, device_.data_path(), sites_, findings_};
  std::vector<std::unique_ptr<Observer>> checkers_ = make_checkers(context_);
  uint32_t next_ = 0;
};

}  // namespace aicsim::test
