// Checks what the vendor's manual asks of the shapes, types and values in softmax and normalisation calls.
#include "ascendc/highlevel/rows/rowwise.h"

namespace aicsim::api::library {
namespace {

// With isBasicBlock, a matrix must be made of whole blocks of 8 rows by 64 columns.
constexpr int64_t kBasicRows = 8;
constexpr int64_t kBasicColumns = 64;
constexpr int64_t kLongestBasicRow = 2048 - kBasicColumns;
constexpr int64_t kLongestDeepNormRow = 2040;

// A softmax's sums and a normalisation's gamma and beta must have the source's type, or be float.
void check_precision(const RowCall& call, std::string_view name, const LocalView& view) {
  check_constraint(view.type == DType::None || view.type == call.src.type || view.type == DType::Float,
                   "use the type of the data, or float",
                   "{} of {} is {}, which is less precise than its data of {}", name, call.api,
                   name_of(view.type), name_of(call.src.type));
}

void check_flash_v3(const RowCall& call) {
  const AscendC::SoftMaxShapeInfo& shape = call.shape;
  check_constraint(shape.srcM % kBasicRows == 0 && shape.oriSrcM == shape.srcM,
                   "pad the rows, and count them in both",
                   "{} takes a multiple of {} rows, with none as padding, but srcM is {} and oriSrcM is {}",
                   call.api, kBasicRows, shape.srcM, shape.oriSrcM);
  check_constraint(call.sum.type == DType::Float, "make the means, sums and maxima float",
                   "{} keeps its statistics in float, but is given {}", call.api, name_of(call.sum.type));
}

// aicsim leaves a row's padding out of its sums, but for some calls the manual requires zeros there.
void expect_zero_padding(const RowCall& call, std::string_view name, LocalView view) {
  const AscendC::SoftMaxShapeInfo& shape = call.shape;
  if (view.type == DType::None) return;
  view.offset += int64_t{shape.oriSrcK} * view.element_bytes;
  expect_values({.api = call.api,
                 .operand = name,
                 .fix = "fill the end of each row with zeros",
                 .must_be_defined = true},
                view, {shape.srcM, shape.srcK - shape.oriSrcK}, shape.srcK);
}

void expect_log_softmax_inputs(const RowCall& call) {
  const AscendC::SoftMaxShapeInfo& shape = call.shape;
  const int64_t rows = shape.oriSrcM == 0 ? shape.srcM : std::min(shape.oriSrcM, shape.srcM);
  const int64_t width = call.is_nz ? kStripColumns : shape.srcK;
  LocalView strip = call.src;
  for (int64_t column = 0; column < shape.oriSrcK; column += width) {
    expect_values({call.api, "src", {-INT32_MAX, INT32_MAX}, "mask with a finite value such as -1e9"}, strip,
                  {rows, std::min(width, shape.oriSrcK - column)}, width);
    strip.offset += width * shape.srcM * strip.element_bytes;
  }
}

void expect_row_values(const RowCall& call) {
  const std::string_view api = call.api;
  const std::string_view row = call.variant != nullptr ? call.variant : api;
  if (api == "LogSoftMax") expect_log_softmax_inputs(call);
  if (api == "GroupNorm") {
    for (const auto& [name, view] : {std::pair("gamma", call.factor), std::pair("beta", call.offset)})
      expect_values({api, name, {-100, 100}, "scale the result after the call instead"}, view,
                    {1, call.shape.srcM}, 0);
  }
  if (row == "LayerNorm.with_tiling_shape" || api == "DeepNorm" || api == "LayerNormGrad") {
    expect_zero_padding(call, "the padding of src", call.src);
    expect_zero_padding(call, api == "DeepNorm" ? "the padding of gx" : "the padding of inputDy",
                        call.second_src);
  }
}

}  // namespace

void reuse_source(const RowCall& call, uint32_t samples) {
  const LocalView& source = call.api == std::string_view("LayerNormGradBeta") ? call.second_src : call.src;
  check_constraint(source.type == DType::Float, "set it to false", "{} takes isReuseSource only for float",
                   call.api);
  spoil_source(source, int64_t{samples} * call.shape.srcM * call.shape.srcK * source.element_bytes,
               {call.dst, call.second_dst});
}

void check_row_constraints(const RowCall& call) {
  const std::string_view api = call.api;
  expect_row_values(call);
  check_precision(call, "gamma or beta", call.factor.type != DType::None ? call.factor : call.offset);
  check_precision(call, "the sum", call.sum);
  if (api == "SoftmaxFlashV3") check_flash_v3(call);
  check_constraint(
      api != "DeepNorm" || call.shape.srcK <= kLongestDeepNormRow, "use LayerNorm on alpha * x + gx",
      "DeepNorm takes rows of at most {} elements, but these have {}", kLongestDeepNormRow, call.shape.srcK);
}

void check_basic_block(const RowCall& call) {
  if (core().product.features.ignores_basic_block) return;
  const bool is_norm = std::string_view(call.api).ends_with("Norm");
  const int64_t shortest = is_norm ? kBasicColumns : kRepeatBytes / call.src.element_bytes;
  const int64_t rows = call.shape.srcM;
  const int64_t columns = call.shape.srcK;
  check_constraint(rows % kBasicRows == 0 && columns % kBasicColumns == 0 && columns >= shortest &&
                       columns <= kLongestBasicRow,
                   "set isBasicBlock to false for this shape",
                   "{} with isBasicBlock takes a multiple of {} rows, each a multiple of {} elements from {} "
                   "to {}, but is given "
                   "{} x {}",
                   call.api, kBasicRows, kBasicColumns, shortest, kLongestBasicRow, rows, columns);
}

void check_trusted_tiling(const RowCall& call, uint32_t rows, uint32_t columns) {
  if (!core().product.features.softmax_can_trust_tiling) return;
  check_constraint(rows == call.shape.srcM && columns == call.shape.srcK,
                   "make the tiling for this shape, or leave isCheckTiling on",
                   "without isCheckTiling, {} follows a tiling for {} x {} elements, but is given {} x {}",
                   call.api, rows, columns, call.shape.srcM, call.shape.srcK);
}

void check_constant_rows(const RowCall& call, int32_t rows) {
  check_constraint(rows == int64_t{call.shape.srcM}, "make them equal, or leave the config's at -1",
                   "aLength of {} is {} in its config, but {} in para", call.api, rows, call.shape.srcM);
}

}  // namespace aicsim::api::library
