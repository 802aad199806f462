// Finds the first instruction that makes a NaN or an infinity from finite inputs, or a NaN from inputs that
// hold none. It watches vector arithmetic, sums, atomic adds and the cube, in half, bfloat16 and float.
#pragma once

#include "execution/data_path.h"
#include "machine/observer.h"

namespace aicsim {

// Returns the type of the instruction's results if NonFiniteWatch looks at them, and otherwise DType::None.
DType watched_result_of(const Instr& instr);
// Returns the first NaN among the access's elements, or null.
const std::byte* first_nan(DType type, const Access& access, const CoreMemory& memory);

class NonFiniteWatch final : public Observer {
 public:
  // Says what the worst of an instruction's inputs was. The mildest case comes first.
  enum class Inputs : uint8_t { Finite, Infinity, NanScalar };

  struct Culprit {
    InstrRef ref;
    std::string_view mnemonic;
    bool is_nan = false;
    Inputs inputs = Inputs::Finite;

    [[nodiscard]] std::string description() const;
  };

  explicit NonFiniteWatch(DataPath& data) : data_(data) {}

  Interests interests() const override { return interests_of(this); }
  void on_ending(const Executed& executed) override;
  void on_executed(const Executed& executed) override;

  [[nodiscard]] const std::optional<Culprit>& first() const { return first_; }

 private:
  DataPath& data_;
  // The next two members describe the instruction that is taking effect. It is not watched if it reads a NaN.
  DType watched_ = DType::None;
  Inputs inputs_ = Inputs::Finite;
  std::optional<Culprit> first_;
};

}  // namespace aicsim
