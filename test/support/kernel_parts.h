// Short ways to say common things in kernels that run on a KernelRig.
#pragma once

#include <numeric>
#include <string>
#include <vector>

#include "kernel_operator.h"
#include "support/kernel_rig.h"

namespace aicsim::test {

template <class T>
AscendC::GlobalTensor<T> in_gm(void* pointer) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(static_cast<T*>(pointer));
  return tensor;
}

template <class T>
AscendC::LocalTensor<T> in_ub(uint32_t address, uint32_t count) {
  return {AscendC::TPosition::VECCALC, address, count};
}

// 1, 2, 3...
template <class T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

// Keeps the instructions of a rig's launches, in the order they end, and the last launch's length.
class InstrLog : public Observer {
 public:
  explicit InstrLog(KernelRig& rig) { rig.device().attach(*this); }

  Interests interests() const override { return interests_of(this); }
  void on_executed(const Executed& executed) override { instrs.push_back(executed.instr); }
  void on_launch_end(const LaunchEnd& launch) override { cycles = launch.cycles.count; }

  // Such as "MTE2_V id 0", for each SetFlag or each WaitFlag.
  template <class Kind>
  [[nodiscard]] std::vector<std::string> flags() const {
    std::vector<std::string> names;
    for (const Instr& instr : instrs) {
      if (const auto* each = std::get_if<Kind>(&instr)) names.push_back(to_string(each->flag));
    }
    return names;
  }

  std::vector<Instr> instrs;
  int64_t cycles = 0;
};

}  // namespace aicsim::test
