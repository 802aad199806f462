#include "machine/timing/registers/spills.h"

#include <utility>

namespace aicsim {
namespace {

class RegisterAllocator {
 public:
  RegisterAllocator(const MicroOps& ops, const RegisterFigures& figures)
      : ops_(ops),
        values_(ops.size()),
        later_uses_(ops.size()),
        vectors_{static_cast<size_t>(figures.vectors)},
        masks_{static_cast<size_t>(figures.masks)} {
    for (auto at = static_cast<MicroOpIndex>(ops.size()); at-- > 0;) {
      const Sources& sources = ops[at].sources;
      for (size_t i = sources.size(); i-- > 0;) {
        if (sources[i] != kNoMicroOp) later_uses_[at][i] = std::exchange(values_[sources[i]].next_use, at);
      }
    }
    out_.reserve(ops.size());
    for (MicroOpIndex at = 0; at < ops.size(); ++at) allocate(at);
  }

  MicroOps take() { return std::move(out_); }

 private:
  using Sources = decltype(MicroOp::sources);

  struct Value {
    MicroOpIndex next_use = kNoMicroOp;
    MicroOpIndex holder =
        kNoMicroOp;                   // The instruction of `out_` that gives it. None while it is only in UB.
    MicroOpIndex store = kNoMicroOp;  // The instruction of `out_` that has stored it, if one has.
  };
  struct File {
    size_t size = 0;
    std::vector<MicroOpIndex> held;
  };

  void allocate(MicroOpIndex at) {
    MicroOp op = ops_[at];
    for (MicroOpIndex& source : op.sources) {
      if (source == kNoMicroOp) continue;
      if (values_[source].holder == kNoMicroOp) reload(source, op.site);
      source = values_[source].holder;
    }
    for (size_t i = 0; i < op.sources.size(); ++i) {
      const MicroOpIndex source = ops_[at].sources[i];
      if (source == kNoMicroOp) continue;
      values_[source].next_use = later_uses_[at][i];
      if (later_uses_[at][i] == kNoMicroOp) std::erase(file_of(source).held, source);
    }
    if (op.result != RegisterFile::None && values_[at].next_use != kNoMicroOp) take_register(at, op.site);
    values_[at].holder = append(op);
  }

  void take_register(MicroOpIndex value, SiteId site) {
    File& file = file_of(value);
    if (file.held.size() < file.size) return file.held.push_back(value);
    const auto needed_last =
        std::ranges::max_element(file.held, {}, [&](MicroOpIndex held) { return values_[held].next_use; });
    Value& spilled = values_[std::exchange(*needed_last, value)];
    if (spilled.store == kNoMicroOp) {
      MicroOp store{.unit = RegisterUnit::Store, .use = UbUse::VectorStore, .site = site};
      store.add_source(spilled.holder);
      spilled.store = append(store);
    }
    spilled.holder = kNoMicroOp;
  }

  void reload(MicroOpIndex value, SiteId site) {
    take_register(value, site);
    if (values_[value].store >= latest_barrier_) {
      latest_barrier_ = append({.unit = RegisterUnit::Barrier,
                                .waits_for = bit_of(UbUse::VectorStore),
                                .holds = bit_of(UbUse::VectorLoad),
                                .site = site});
    }
    values_[value].holder = append(
        {.unit = RegisterUnit::Load, .result = ops_[value].result, .use = UbUse::VectorLoad, .site = site});
  }

  MicroOpIndex append(const MicroOp& op) {
    out_.push_back(op);
    return static_cast<MicroOpIndex>(out_.size() - 1);
  }
  File& file_of(MicroOpIndex value) { return ops_[value].result == RegisterFile::Mask ? masks_ : vectors_; }

  const MicroOps& ops_;
  std::vector<Value> values_;  // One for each instruction of `ops_`.
  std::vector<Sources>
      later_uses_;  // For each source of each instruction, the next that reads the same value.
  File vectors_;
  File masks_;
  MicroOps out_;
  MicroOpIndex latest_barrier_ = 0;
};

}  // namespace

MicroOps with_spills(const MicroOps& ops, const RegisterFigures& figures) {
  return RegisterAllocator(ops, figures).take();
}

}  // namespace aicsim
