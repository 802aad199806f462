// How long the steps of a high-level call take where the vector unit has registers.
//
// aicsim computes such a call with memory-based instructions, whereas the vendor writes it as loops in
// registers. So neighbouring steps with the same number of repeats are timed as the body of one loop on the
// scoreboard. The loop loads each operand that no earlier step gives, and stores each result that no later
// step reads. A step takes the cycles by which it lengthens the loop, and has no latency, so nothing between
// two steps waits. A call's loops are taken to be one vector function, which starts only once.
//
// For example, the steps t = x * x and y = t + x are a loop of a mask, a load, a Mul, an Add and a store.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "isa/instr.h"
#include "machine/timing/registers/micro_op.h"
#include "product/product.h"

namespace aicsim {

// A speed mechanism: the loops that any core has met, each timed once. A loop is known by the loop that lacks
// its last step.
class KnownLoops {
 public:
  // A step in terms of the loop's body, so that it names no address.
  struct Step {
    int64_t repeats = 0;
    RegisterUnit unit = RegisterUnit::Simple;
    int32_t cycles = 1;
    // Each is kUnused, or the number of a value. The values of a body are numbered as they first appear, and
    // a step's result comes after its sources.
    std::array<int, 3> sources{kUnused, kUnused, kUnused};

    auto operator<=>(const Step&) const = default;
  };
  static constexpr int kUnused = -1;

  struct Loop {
    std::vector<Step> body;
    Cycles cycles;
    std::map<Step, std::unique_ptr<Loop>> longer;
  };

  explicit KnownLoops(const Product& product) : product_(product) {}

  [[nodiscard]] const Product& product() const { return product_; }
  // A null `loop` is the empty one.
  Loop& extended(Loop* loop, const Step& step);

 private:
  const Product& product_;
  Loop empty_;
};

// The loop that one core's high-level call is in.
class LibraryLoop {
 public:
  explicit LibraryLoop(KnownLoops& known) : known_(known) {}

  void begin_call(SiteId site) {
    site_ = site;
    loop_ = nullptr;
    has_started_ = false;
  }

  // Takes each instruction that the core issues. Returns its cycles if it is a step of a loop, or else 0.
  Cycles add(const Instr& instr, SiteId site) {
    if (site_ != site) site_.reset();
    return site_ ? add_step(instr) : Cycles{};
  }

 private:
  Cycles add_step(const Instr& instr);
  int number_of(const VectorOperand& source);

  KnownLoops& known_;
  std::optional<SiteId> site_;  // of the running call
  KnownLoops::Loop* loop_ = nullptr;
  std::vector<VectorOperand> values_;  // where each of the body's values lies in UB
  Cycles charged_;                     // to the loop's steps and barriers so far
  bool has_started_ = false;           // whether the call has had a loop
};

}  // namespace aicsim
