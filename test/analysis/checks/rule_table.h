// Tables of kernels that break a rule of the manual, each with a twin that keeps it.
#pragma once

#include <functional>

#include "checked_rig.h"
#include "support/catch.h"

namespace aicsim::test {

struct BrokenRule {
  std::string product;
  std::string says;
  std::function<void(bool breaks)> kernel;
};

// The tensor of T at a byte of UB, to the end of the first 16 KiB.
template <class T>
AscendC::LocalTensor<T> ub_from(uint32_t address) {
  return in_ub<T>(address, (16384 - address) / sizeof(T));
}

// Each kernel starts with zeros in the first 16 KiB of UB. It must give a warning, and its twin nothing.
inline void check_rules(const std::vector<BrokenRule>& rules) {
  for (const BrokenRule& rule : rules) {
    for (const bool breaks : {false, true}) {
      INFO(rule.says << " on " << rule.product << (breaks ? "" : ", twin"));
      FullyCheckedRig rig(rule.product, {"api.LocalTensor.static=*"});
      rig.run([&] {
        AscendC::Duplicate(ub_from<float>(0), 0.0F, 4096);
        rule.kernel(breaks);
      });
      const std::string found = rig.errors();
      INFO(found);
      CHECK(status_of(rig.findings()) == Status::Ok);
      CHECK((breaks ? found.find(rule.says) != std::string::npos : found.empty()));
    }
  }
}

}  // namespace aicsim::test
