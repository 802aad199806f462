// Runs calls on tensors in UB with auto-sync off, and fails the test if two of their instructions touch the
// same bytes at the same time.
#pragma once

#include <functional>
#include <vector>

#include "kernel_operator.h"
#include "machine/observer.h"
#include "numeric/element.h"
#include "support/faults.h"
#include "support/kernel_rig.h"

namespace aicsim::test {

using Values = std::vector<double>;

inline Values values_of(int64_t count, const std::function<double(int64_t)>& value_at) {
  Values values;
  for (int64_t index = 0; index < count; ++index) values.push_back(value_at(index));
  return values;
}

inline Values ramp(int64_t count) {
  return values_of(count, [](int64_t index) { return static_cast<double>(index); });
}

class TileBench : public Observer {
 public:
  // Register loops are off, since their instructions overlap whatever barriers they have.
  explicit TileBench(std::string_view product = "a2") : rig(product, {"banks.through_registers=false"}) {
    rig.device().attach(*this);
  }

  void run(const std::function<void()>& kernel) {
    const std::string clash = clash_in(kernel);  // outside CHECK, which would swallow a Fault
    INFO(clash);
    CHECK(clash.empty());
  }

  // The operands of an instruction that started too early, if one did.
  std::string clash_in(const std::function<void()>& kernel) {
    rig.device().launch({.name = "test", .auto_sync = false, .body = [&](CoreKind) { kernel(); }});
    return clashes_;
  }

  // A new buffer, no larger than its values need, so that an overrun is a fault.
  template <class T>
  AscendC::LocalTensor<T> tensor(const Values& values) {
    AscendC::LocalTensor<T> local(AscendC::TPosition::VECCALC, next_, values.size());
    local.SetSize(values.size());
    next_ += round_up(values.size() * sizeof(T), kBlockBytes);
    for (uint32_t index = 0; index < values.size(); ++index)
      local.SetValue(index, static_cast<T>(values[index]));
    return local;
  }

  template <class T>
  AscendC::LocalTensor<T> blank(int64_t count) {
    return tensor<T>(Values(count, kBlank));
  }

  template <class T>
  static Values read(const AscendC::LocalTensor<T>& local) {
    AscendC::PipeBarrier<PIPE_ALL>();
    return values_of(local.GetSize(),
                     [&](int64_t index) { return static_cast<double>(local.GetValue(index)); });
  }

  static constexpr double kBlank = 99;

  KernelRig rig;
  int vector_instructions = 0;  // that touch memory

 private:
  struct Earlier {
    Cycles end;
    Access access;
  };

  static bool share_bytes(const Access& a, const Access& b) {
    if (a.start.space != b.start.space || (a.kind == b.kind && a.kind != AccessKind::Write)) return false;
    for (int64_t i = 0; i < a.count; ++i) {
      for (int64_t j = 0; j < b.count; ++j) {
        const int64_t gap = (b.start + b.stride * j).offset - (a.start + a.stride * i).offset;
        if (gap < a.length.count && -gap < b.length.count) return true;
      }
    }
    return false;
  }

  Interests interests() const override { return interests_of(this); }
  void on_executed(const Executed& executed) override {
    if (executed.ref.pipe == Pipe::Vector && !executed.accesses.empty()) ++vector_instructions;
    for (const Earlier& earlier : earlier_) {
      if (earlier.end <= executed.start) continue;
      for (const Access& access : executed.accesses) {
        if (share_bytes(earlier.access, access)) clashes_ = operands_of(executed.instr);
      }
    }
    for (const Access& access : executed.accesses) earlier_.push_back({executed.end, access});
  }

  uint32_t next_ = 0;
  std::vector<Earlier> earlier_;
  std::string clashes_;
};

// A kernel that gives what it computed, and what that should be.
struct TileCase {
  const char* name;
  std::vector<const char*> products;
  std::function<Values(TileBench&)> kernel;
  Values expected;
};

inline void check_cases(const std::vector<TileCase>& cases) {
  for (const TileCase& each : cases) {
    for (const char* product : each.products) {
      INFO(each.name << " on " << product);
      TileBench bench(product);
      Values actual;
      bench.run([&] { actual = each.kernel(bench); });
      CHECK(actual == each.expected);
    }
  }
}

struct TileFault {
  const char* product;
  std::function<void(TileBench&)> kernel;
  FindingKind kind;
  const char* message;
};

inline void check_faults(const std::vector<TileFault>& faults) {
  for (const TileFault& each : faults) {
    TileBench bench(each.product);
    INFO(each.message);
    const Finding finding = fault_of([&] { bench.run([&] { each.kernel(bench); }); });
    CHECK(finding.kind == each.kind);
    CHECK_THAT(finding.message, contains(each.message));
  }
}

inline const std::vector<const char*> kEveryProduct{"a2", "950pr", "310p"};

}  // namespace aicsim::test
