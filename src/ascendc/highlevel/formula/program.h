// Runs a high-level call that is written as formulas: C++ expressions on Terms, which stand for the call's
// tensors. Each formula is one pass over the data. Most calls have one pass. BatchNorm has several, since it
// needs the mean of all rows before it can normalise any row.
//
//   FormulaProgram program(&call, kElementRows, count);
//   const Term x = program.input("src", src);
//   program.run({{program.output("dst", dst), x * x + x}, {}});
//   call.check_operands();
#pragma once

#include "ascendc/highlevel/formula/pass.h"

namespace aicsim::api::library {

// An element-wise call takes its data as rows of 32 elements, so that rows of any type start on a block.
inline constexpr Extent kElementRows{Extent::Kind::Matrix, kBlockBytes, kBlockBytes};

class FormulaProgram {
 public:
  // The data has `elements` elements, in rows as `matrix` says. Host functions that only ask for the scratch
  // size (Get...MaxMinTmpSize) pass a null `call`, and views that have only a type.
  FormulaProgram(HighLevelCall* call, Extent matrix, int64_t elements = 0)
      : call_(call), matrix_(matrix), elements_(elements) {}

  // Each of these declares an operand of the call. An input in the NZ layout is converted to rows of floats.
  Term input(std::string_view name, const LocalView& view, Extent::Kind kind = Extent::Kind::Matrix);
  [[nodiscard]] Term output(std::string_view name, const LocalView& view,
                            Extent::Kind kind = Extent::Kind::Matrix);
  // A packed operand has one element per row, side by side. Such an input is spread to a block for each row.
  [[nodiscard]] Term packed_output(std::string_view name, const LocalView& view, Bytes alignment = blocks(1));
  Term packed_input(std::string_view name, const LocalView& view, Bytes alignment = blocks(1));

  // Returns a temporary of floats that keeps its values from pass to pass. `kind` is PerRow or PerColumn.
  Term kept(Extent::Kind kind);
  void add_pass(const Formula& formula) { add_pass(formula, elements_); }
  void add_pass(const Formula& formula, int64_t elements) {
    passes_.emplace_back(FormulaPass(formula), elements);
  }
  // Runs the passes added so far, and then `last`.
  void run(const Formula& last);

  // Returns the scratch that the passes need if they take at most `rows` rows at a time.
  [[nodiscard]] Bytes scratch(int64_t rows) const;
  // Returns how many of `rows` rows every pass can take at a time in `room`.
  [[nodiscard]] int64_t rows_within(Bytes room, int64_t rows) const;

 private:
  [[nodiscard]] Extent extent_of(Extent::Kind kind) const;
  Term declare(std::string_view name, const LocalView& view, Extent extent, Bytes alignment, bool is_result);
  // Returns whether a result overlaps no input. It ends the run if the result would overwrite unread data.
  [[nodiscard]] bool is_apart(const Node& result) const;

  HighLevelCall* call_;
  Extent matrix_;
  int64_t elements_;
  std::vector<Term> inputs_;
  std::vector<std::pair<FormulaPass, int64_t>> passes_;  // Each pass, with the elements it covers.
  Workspace kept_;  // The kept temporaries lie at the start of the scratch.
};

// Reports that a result covers part of a source, which would be overwritten before it is read.
void report_partial_overlap(std::string_view api);

}  // namespace aicsim::api::library
