#include "ascendc/highlevel/formula/program.h"

namespace aicsim::api::library {

Extent FormulaProgram::extent_of(Extent::Kind kind) const {
  if (kind == Extent::Kind::Matrix) return matrix_;
  return kind == Extent::Kind::PerRow ? kBlockPerRow : Extent{kind, matrix_.pitch, matrix_.columns};
}

Term FormulaProgram::declare(std::string_view name, const LocalView& view, Extent extent, Bytes alignment,
                             bool is_result) {
  if (call_ == nullptr) return tensor({}, view.type, extent);
  Term term = tensor(ub_address(call_->api, name, view, alignment), view.type, extent);
  call_->declare({name, span_of(*term, elements_, matrix_.pitch), is_result, view.bytes});
  if (!is_result) inputs_.push_back(term);
  return term;
}

Term FormulaProgram::input(std::string_view name, const LocalView& view, Extent::Kind kind) {
  Term term = declare(name, view, extent_of(kind), blocks(1), /*is_result=*/false);
  if (term->extent.kind != Extent::Kind::Strips) return term;
  return relaid(term, DType::Float, {Extent::Kind::Matrix, matrix_.pitch, matrix_.columns});
}

Term FormulaProgram::output(std::string_view name, const LocalView& view, Extent::Kind kind) {
  return declare(name, view, extent_of(kind), blocks(1), /*is_result=*/true);
}

Term FormulaProgram::packed_output(std::string_view name, const LocalView& view, Bytes alignment) {
  return declare(name, view, kOneColumn, alignment, /*is_result=*/true);
}

// Brcb reads eight elements at a time and could pass the tensor's end, so it reads a padded copy.
Term FormulaProgram::packed_input(std::string_view name, const LocalView& view, Bytes alignment) {
  const Term column = declare(name, view, kOneColumn, alignment, /*is_result=*/false);
  return spread(relaid(column, DType::Float, kOneColumn));
}

Term FormulaProgram::kept(Extent::Kind kind) {
  const TileSize size =
      kind == Extent::Kind::PerRow ? TileSize{elements_ / matrix_.pitch, 1} : TileSize{1, matrix_.pitch};
  return Term({Tensor{kept_.take(DType::Float, size).address, true}, DType::Float, extent_of(kind), {}});
}

Bytes FormulaProgram::scratch(int64_t rows) const {
  Bytes most;
  for (const auto& [pass, elements] : passes_)
    most = std::max(most, pass.scratch(std::min(rows, pass.rows_in(elements))));
  return kept_.used + most;
}

int64_t FormulaProgram::rows_within(Bytes room, int64_t rows) const {
  for (const auto& [pass, elements] : passes_) {
    const int64_t fitting = pass.rows_within(room - kept_.used, rows);
    if (fitting < pass.rows_in(elements)) rows = fitting;
  }
  return rows;
}

bool FormulaProgram::is_apart(const Node& result) const {
  const UbSpan written = span_of(result, elements_, matrix_.pitch);
  bool apart = true;
  for (const Term& input : inputs_) {
    const UbSpan read = span_of(*input, elements_, matrix_.pitch);
    if (!overlap(written, read)) continue;
    apart = false;
    const bool is_alike = input->extent.kind == result.extent.kind &&
                          input->extent.pitch == result.extent.pitch && input->type == result.type;
    // A result of one block for each row covers only rows of the input that have already been read.
    const bool stays_behind =
        result.extent.kind == Extent::Kind::PerRow && input->extent.kind == matrix_.kind;
    if (!(is_alike || stays_behind) || read.first != written.first) report_partial_overlap(call_->api);
  }
  return apart;
}

void FormulaProgram::run(const Formula& last) {
  if (elements_ == 0) return;
  const Node& result = *last.result.tensor;
  // A result that is a single row is stored after every row has been read, so it may overlap any input.
  bool apart = result.extent.kind != Extent::Kind::PerColumn && is_apart(result);
  for (const Assignment& each : last.companions) apart &= is_apart(*each.tensor);
  const bool is_like_data =
      result.extent.kind == Extent::Kind::Matrix && result.extent.pitch == matrix_.pitch;
  passes_.emplace_back(FormulaPass(last, /*works_in_result=*/apart && is_like_data), elements_);
  Workspace workspace = call_->open_workspace(scratch(1));
  workspace.take(kept_.used);
  for (const auto& [pass, elements] : passes_) pass.run(*call_, elements, workspace);
}

void report_partial_overlap(std::string_view api) {
  report_error(FindingKind::InvalidArgument,
               fmt::format("the result of {} overlaps a source without being the same elements", api));
}

}  // namespace aicsim::api::library
