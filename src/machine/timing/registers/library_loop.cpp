#include "machine/timing/registers/library_loop.h"

#include <utility>

#include "machine/timing/registers/rates.h"
#include "machine/timing/registers/scoreboard.h"
#include "machine/timing/registers/spills.h"
#include "machine/timing/timing.h"

namespace aicsim {
namespace {

// A call that works row by row may have thousands of steps. Timing a body costs the square of its length, and
// one that is longer than the scoreboard's window gains nothing more.
constexpr size_t kLongestBody = 64;

// The register operation that stands for a memory-based instruction, if one does.
std::optional<RegOp> register_form_of(const Lanewise& instr) {
  return RegOp{.opcode = RegOpcode::Lanewise,
               .type = instr.src[0].type,
               .result_type = instr.dst.type,
               .lane_op = instr.op};
}
std::optional<RegOp> register_form_of(const CompareLanes& /*instr*/) { return RegOp{RegOpcode::Compare}; }
std::optional<RegOp> register_form_of(const SelectLanes& /*instr*/) { return RegOp{RegOpcode::Select}; }
std::optional<RegOp> register_form_of(const ReduceLanes& /*instr*/) { return RegOp{RegOpcode::Reduce}; }
std::optional<RegOp> register_form_of(const auto& /*instr*/) { return std::nullopt; }

// One pass of a loop. Its first instruction sets the mask.
MicroOps pass_of(const std::vector<KnownLoops::Step>& body) {
  MicroOps pass{{.unit = RegisterUnit::Simple, .result = RegisterFile::Mask}};
  const auto append = [&](MicroOp op) {
    if (op.unit != RegisterUnit::Load) op.add_source(0);
    pass.push_back(op);
    return static_cast<MicroOpIndex>(pass.size() - 1);
  };
  std::vector<MicroOpIndex> values;
  std::vector<MicroOpIndex> unread;
  for (const KnownLoops::Step& step : body) {
    MicroOp op{.unit = step.unit, .result = RegisterFile::Vector, .cycles = step.cycles};
    for (const int source : step.sources) {
      if (source == KnownLoops::kUnused) continue;
      if (source == std::ssize(values))
        values.push_back(append({.unit = RegisterUnit::Load, .result = op.result, .use = UbUse::VectorLoad}));
      op.add_source(values[source]);
      std::erase(unread, values[source]);
    }
    unread.push_back(values.emplace_back(append(op)));
  }
  for (const MicroOpIndex result : unread) {
    MicroOp store{.unit = RegisterUnit::Store, .use = UbUse::VectorStore};
    store.add_source(result);
    append(store);
  }
  return pass;
}

Cycles cycles_of_loop(const std::vector<KnownLoops::Step>& body, const Product& product) {
  const MicroOps pass = pass_of(body);
  MicroOps ops;
  for (int64_t repeat = 0; repeat < body.front().repeats; ++repeat) {
    const auto first = static_cast<MicroOpIndex>(ops.size());
    for (MicroOp op : pass) {
      for (MicroOpIndex& source : op.sources) source += source == kNoMicroOp ? 0 : first;
      ops.push_back(op);
    }
  }
  return run_on_scoreboard(with_spills(ops, product.registers), product).cycles;
}

}  // namespace

KnownLoops::Loop& KnownLoops::extended(Loop* loop, const Step& step) {
  Loop& shorter = loop != nullptr ? *loop : empty_;
  std::unique_ptr<Loop>& longer = shorter.longer[step];
  if (!longer) {
    longer = std::make_unique<Loop>();
    longer->body = shorter.body;
    longer->body.push_back(step);
    longer->cycles = cycles_of_loop(longer->body, product_);
  }
  return *longer;
}

[[gnu::noinline]] Cycles LibraryLoop::add_step(const Instr& instr) {
  std::optional<RegOp> form;
  std::optional<VectorWork> work;
  std::visit(
      [&]<class T>(const T& each) {
        if constexpr (VectorInstruction<T>) {
          form = register_form_of(each);
          work = each.work();
        }
      },
      instr);
  if (!form || !work) {
    if (std::holds_alternative<Barrier>(instr)) {
      charged_ += Timing{}.occupancy;
    } else {
      loop_ = nullptr;
    }
    return {};
  }
  if (loop_ == nullptr || loop_->body.front().repeats != work->repeats ||
      loop_->body.size() == kLongestBody) {
    loop_ = nullptr;
    values_.clear();
    charged_ = std::exchange(has_started_, true) ? known_.product().registers.call : Cycles{};
  }

  const MicroOp op = micro_op_of(*form, known_.product());
  KnownLoops::Step step{work->repeats, op.unit, op.cycles};
  for (size_t i = 0; i < step.sources.size(); ++i) {
    if (const VectorOperand* source = work->streams.reads.at(i)) step.sources.at(i) = number_of(*source);
  }
  values_.push_back(work->streams.write != nullptr ? *work->streams.write : VectorOperand{});
  loop_ = &known_.extended(loop_, step);
  const Cycles cycles = std::max(loop_->cycles - charged_, Cycles{1});
  charged_ += cycles;
  return cycles;
}

// Steps reuse their places in UB, so the latest value there is the one that is meant.
int LibraryLoop::number_of(const VectorOperand& source) {
  for (auto number = std::ssize(values_); number-- > 0;) {
    if (values_[number] == source) return static_cast<int>(number);
  }
  values_.push_back(source);
  return static_cast<int>(values_.size() - 1);
}

}  // namespace aicsim
