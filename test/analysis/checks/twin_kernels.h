// Tables of kernels that each break one rule when `faulty`, and must be silent otherwise.
#pragma once

#include "analysis/checks/checked_rig.h"
#include "support/catch.h"

namespace aicsim::test {

struct TwinKernel {
  std::string says;
  void (*kernel)(void* gm, bool faulty) = nullptr;  // gm is 64 KiB of zeros
  std::string product = "a2";
  KernelKind kind = KernelKind::Vector;
};

inline void check_twin_kernels(Severity severity, FindingKind kind, const std::vector<TwinKernel>& table) {
  for (const TwinKernel& twins : table) {
    for (const bool faulty : {false, true}) {
      FullyCheckedRig rig(twins.product);
      void* gm = rig.upload(std::vector<uint8_t>(size_t{64} << 10));
      INFO(twins.says << (faulty ? "" : ", the twin"));
      CHECK_NOTHROW(rig.run([&] { twins.kernel(gm, faulty); }, 1, twins.kind));
      INFO(rig.errors());
      CHECK(rig.findings().size() == (faulty ? 1 : 0));
      for (const Finding& finding : rig.findings()) {
        CHECK(finding.severity == severity);
        CHECK(name_of(finding.kind) == name_of(kind));
        CHECK_THAT(finding.message, contains(twins.says));
      }
    }
  }
}

template <class T = half>
AscendC::LocalTensor<T> whole_tile(AscendC::TPosition position) {
  return {position, 0, 8192};
}

}  // namespace aicsim::test
