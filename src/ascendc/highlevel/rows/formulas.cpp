// The formulas of the softmax and normalisation calls, and of their gradients. Each takes the source as
// floats, and returns the last pass (one sweep over the data), having added any earlier passes to `program`.
#include <array>
#include <numbers>
#include <stdexcept>

#include "ascendc/highlevel/rows/rowwise.h"

namespace aicsim::api::library {
namespace {

// Reads and collects a softmax's maxima and sums. Each tensor holds a row's value in a 32-byte block or, with
// SOFTMAX_OUTPUT_WITHOUT_BRC (`is_packed`), in one element.
class Statistics {
 public:
  Statistics(const RowCall& call, FormulaProgram& program) : program_(program), is_packed_(call.is_packed) {}

  Term read(std::string_view name, const LocalView& view) {
    return is_packed_ ? program_.packed_input(name, view)
                      : widened(program_.input(name, view, Extent::Kind::PerRow));
  }
  void write(std::string_view name, const LocalView& view, const Term& value) {
    if (view.type == DType::None) return;
    written_.push_back(
        {is_packed_ ? program_.packed_output(name, view) : program_.output(name, view, Extent::Kind::PerRow),
         value});
  }
  [[nodiscard]] Formula formula_with(const LocalView& dst, const Term& value) const {
    return {{program_.output("dst", dst), value}, written_};
  }

 private:
  FormulaProgram& program_;
  bool is_packed_;
  std::vector<Assignment> written_;
};

// An online (flash) softmax takes its rows in chunks of columns. This is its state after one more chunk.
struct OnlineSoftmax {
  Term exponentials;
  Term max;
  Term sum;
  Term own_max;        // The maximum of this chunk alone.
  Term decay = 1.0;    // The factor that rescales the earlier chunks to the new maximum.
  Term carried = 0.0;  // The earlier chunks' part of the sum.
};

OnlineSoftmax add_chunk(const RowCall& call, Statistics& statistics, const Term& x) {
  const Term own_max = row_max(x);
  if (!call.updates) {
    const Term exponentials = exp(x - own_max);
    return {exponentials, own_max, row_sum(exponentials), own_max};
  }
  const Term old_max = statistics.read("inMax", call.old_max);
  const Term max = greater(own_max, old_max);
  const Term decay = exp(old_max - max);
  const Term carried = decay * statistics.read("inExpSum", call.old_sum);
  const Term exponentials = exp(x - max);
  return {exponentials, max, carried + row_sum(exponentials), own_max, decay, carried};
}

// Computes SoftMax and also SoftmaxFlash, whose expMax is the earlier chunks' fraction of the sum.
Formula softmax(const RowCall& call, FormulaProgram& program, const Term& x) {
  Statistics statistics(call, program);
  const OnlineSoftmax now = add_chunk(call, statistics, x);
  if (call.updates) statistics.write("expMax", call.decay, now.carried / now.sum);
  statistics.write("sum", call.sum, now.sum);
  statistics.write("max", call.max, now.max);
  return statistics.formula_with(call.dst, now.exponentials / now.sum);
}

// The vendor's manual defines LogSoftMax with a logarithm to base 10.
Formula log_softmax(const RowCall& call, FormulaProgram& program, const Term& x) {
  Formula formula = softmax(call, program, x);
  formula.result.value = ln(formula.result.value) * std::numbers::log10e;
  return formula;
}

Formula simple_softmax(const RowCall& call, FormulaProgram& program, const Term& x) {
  Statistics statistics(call, program);
  const Term max = statistics.read("inMax", call.max);
  return statistics.formula_with(call.dst, exp(x - max) / statistics.read("inSum", call.sum));
}

// SoftmaxFlashV2 leaves the division by the sum to the kernel.
Formula flash_softmax(const RowCall& call, FormulaProgram& program, const Term& x) {
  Statistics statistics(call, program);
  const OnlineSoftmax now = add_chunk(call, statistics, x);
  if (call.updates) {
    statistics.write("expMax", call.decay, now.decay);
    statistics.write("outReduceMax", call.second_dst, now.own_max);
  }
  statistics.write("expSum", call.sum, now.sum);
  statistics.write("max", call.max, now.max);
  return statistics.formula_with(call.dst, now.exponentials);
}

// Returns eight partial sums of each row, grouped as the manual groups them: sum i adds up repeat i (i < 8)
// and block i of each repeat from 8 on. So they need not be the sums of the row's eighths.
Term eight_sums(const Term& x) {
  const int64_t width = lanes_per_repeat(x->type);
  Term folded = block_sums(x, kFlashV3Parts * width);
  for (int64_t first = kFlashV3Parts * width; first < x->extent.pitch; first += width)
    folded = plus_columns(folded, x, first);
  return block_sums(folded, width);
}

// SoftmaxFlashV3 shifts each eighth of a row by the distance of its mean from the row's mean. It keeps its
// statistics relative to the mean of all chunks so far.
Formula shifted_flash_softmax(const RowCall& call, FormulaProgram& program, const Term& unshifted) {
  Statistics statistics(call, program);
  const double gain = call.alpha / (1.0 - call.alpha);
  const Term part_means = eight_sums(unshifted) * (static_cast<double>(kFlashV3Parts) / call.shape.srcK);
  const Term own_mean = row_sum(part_means) * (1.0 / kFlashV3Parts);
  const Term x = unshifted + repeated_to_fill((part_means - own_mean) * gain, unshifted);
  if (!call.updates) {
    statistics.write("mean", call.mean, own_mean);
    const OnlineSoftmax now = add_chunk(call, statistics, x);
    statistics.write("expSum", call.sum, now.sum);
    statistics.write("max", call.max, now.max);
    return statistics.formula_with(call.dst, now.exponentials);
  }
  const Term old_mean = statistics.read("inMean", call.old_mean);
  const Term mean = (old_mean * (call.count - 1.0) + own_mean) / call.count;
  const Term shift = (own_mean - mean) * gain;
  const Term old_max = (old_mean - mean) * gain + statistics.read("inMax", call.old_max);
  const Term max = greater(row_max(x) + shift, old_max);
  const Term decay = exp(old_max - max);
  const Term exponentials = exp(x - (max - shift));
  statistics.write("mean", call.mean, mean);
  statistics.write("expMax", call.decay, decay);
  statistics.write("expSum", call.sum,
                   decay * statistics.read("inExpSum", call.old_sum) + row_sum(exponentials));
  statistics.write("max", call.max, max);
  return statistics.formula_with(call.dst, exponentials);
}

Formula softmax_gradient(const RowCall& call, FormulaProgram& program, const Term& y) {
  const Term gradient = widened(program.input("grad", call.second_src));
  return {{program.output("dst", call.dst), (gradient - row_sum(gradient * y)) * y}, {}};
}

Formula softmax_gradient_front(const RowCall& call, FormulaProgram& program, const Term& y) {
  const Term gradient = widened(program.input("grad", call.second_src));
  return {{program.output("dst", call.dst, Extent::Kind::PerRow), row_sum(gradient * y)}, {}};
}

constexpr Extent::Kind kOneRow = Extent::Kind::PerColumn;

Term coefficients(FormulaProgram& program, std::string_view name, const LocalView& view) {
  return widened(program.input(name, view, kOneRow));
}

Term row_mean(const RowCall& call, const Term& x) { return row_sum(x) * (1.0 / call.shape.oriSrcK); }
Term inverse_deviation(const RowCall& call, const Term& variance) {
  return 1 / sqrt(variance + call.epsilon);
}

// Assigns y * gamma + beta to the output, with a gamma and a beta for each column. A call may lack either.
Assignment scaled_by_columns(const RowCall& call, FormulaProgram& program, Term y) {
  if (call.factor.type != DType::None) y = y * coefficients(program, "gamma", call.factor);
  if (call.offset.type != DType::None) y = y + coefficients(program, "beta", call.offset);
  return {program.output("output", call.dst), y};
}

// Assigns y * gamma + beta to the output, with one gamma and one beta for each row.
Formula scaled_by_rows(const RowCall& call, FormulaProgram& program, const Term& y) {
  const Term scaled = y * program.packed_input("gamma", call.factor);
  return {{program.output("output", call.dst), scaled + program.packed_input("beta", call.offset)}, {}};
}

Formula rms_norm(const RowCall& call, FormulaProgram& program, const Term& x) {
  const Term gamma = coefficients(program, "gamma", call.factor);
  return {{program.output("dst", call.dst), x / sqrt(row_mean(call, square(x)) + call.epsilon) * gamma}, {}};
}

// Outputs each row's mean, and either its variance or its rstd, which is 1 / sqrt(variance + epsilon).
Formula layer_norm(const RowCall& call, FormulaProgram& program, const Term& x) {
  const Term mean = row_mean(call, x);
  const Term centred = x - mean;
  const Term variance = row_mean(call, square(centred));
  const Term scale = inverse_deviation(call, variance);
  return {scaled_by_columns(call, program, centred * scale),
          {{program.packed_output("outputMean", call.mean), mean},
           {program.packed_output("outputVariance", call.spread), call.gives_variance ? variance : scale}}};
}

Formula deep_norm(const RowCall& call, FormulaProgram& program, const Term& x) {
  return layer_norm(call, program, x * call.alpha + widened(program.input("gx", call.second_src)));
}

Formula normalize(const RowCall& call, FormulaProgram& program, const Term& x) {
  const Bytes alignment = call.aligns_statistics ? blocks(1) : Bytes{sizeof(float)};
  const Term centred = x - program.packed_input("inputMean", call.mean, alignment);
  const Term scale = inverse_deviation(call, program.packed_input("inputVariance", call.spread, alignment));
  return {scaled_by_columns(call, program, centred * scale),
          {{program.packed_output("outputRstd", call.second_dst, alignment), scale}}};
}

Formula layer_norm_gradient(const RowCall& call, FormulaProgram& program, const Term& x) {
  const Term dy = widened(program.input("inputDy", call.second_src));
  const Term weighted = dy * coefficients(program, "inputGamma", call.factor);
  const Term centred = x - program.packed_input("inputMean", call.mean);
  const Term scale = inverse_deviation(call, program.packed_input("inputVariance", call.spread));
  const Term through_variance = row_mean(call, weighted * centred) * (square(scale) * -scale);
  const Term through_mean = row_mean(call, weighted) * scale + through_variance * row_mean(call, centred);
  return {
      {program.output("outputPdX", call.dst), weighted * scale + centred * through_variance - through_mean},
      {},
      {{program.output("resForGamma", call.second_dst), centred * scale}}};
}

// Adds two passes that sum each column of `x`, and returns the temporary that holds the sums.
Term column_sums(FormulaProgram& program, const Term& x) {
  Term total = program.kept(kOneRow);
  program.add_pass({{total, filled(0, total)}, {}});
  program.add_pass({{total, plus_rows(total, x)}, {}});
  return total;
}

Formula layer_norm_beta_gradient(const RowCall& call, FormulaProgram& program, const Term& normalised) {
  const Term dy = widened(program.input("inputDy", call.second_src));
  const Term of_gamma = column_sums(program, normalised * dy);
  return {{program.output("outputPdGamma", call.dst, kOneRow), of_gamma},
          {{program.output("outputPdBeta", call.second_dst, kOneRow), column_sums(program, dy)}}};
}

// Each row is one sample of the batch, so the statistics are taken down the columns.
Formula batch_norm(const RowCall& call, FormulaProgram& program, const Term& x) {
  const auto column_means = [&](const Term& values, std::string_view name, const LocalView& view) {
    Term kept = column_sums(program, values);
    const Term means = kept * (1.0 / call.shape.srcM);
    program.add_pass({{kept, means}, {{program.output(name, view, kOneRow), means}}});
    return kept;
  };
  const Term centred = x - column_means(x, "outputMean", call.mean);
  const Term variance = column_means(square(centred), "outputVariance", call.spread);
  program.add_pass({{variance, inverse_deviation(call, variance)}, {}});
  return scaled_by_rows(call, program, centred * variance);
}

// Normalises one sample, which has a channel in each row. A first pass gives each channel's mean, a block for
// each. A second reads those blocks as a matrix with a group of channels in each row, and overwrites them
// with the group's mean.
Formula group_norm(const RowCall& call, FormulaProgram& program, const Term& x) {
  const int64_t floats = int64_t{call.shape.srcM} * (kBlockBytes / bytes_of(DType::Float));
  const int64_t per_group = floats / call.count;
  const auto group_means = [&](const Term& values, std::string_view name, const LocalView& view) {
    Term of_channels = program.kept(Extent::Kind::PerRow);
    program.add_pass({{of_channels, row_mean(call, values)}, {}});
    const Term groups({of_channels->action, DType::Float, {Extent::Kind::Matrix, per_group, per_group}, {}});
    const Term mean = row_sum(groups) * (1 / static_cast<double>(per_group));
    program.add_pass({{groups, relaid(mean, DType::Float, groups->extent)},
                      {{program.packed_output(name, view, {bytes_of(view.type)}), mean}}},
                     floats);
    return of_channels;
  };
  const Term centred = x - group_means(x, "outputMean", call.mean);
  const Term variance = group_means(square(centred), "outputVariance", call.spread);
  return scaled_by_rows(call, program, centred * inverse_deviation(call, variance));
}

struct RowFunction {
  std::string_view name;
  Formula (*formula)(const RowCall&, FormulaProgram&, const Term& src);
};

constexpr std::array kRowFunctions = std::to_array<RowFunction>({
    {"SoftMax", softmax},
    {"LogSoftMax", log_softmax},
    {"SimpleSoftMax", simple_softmax},
    {"SoftmaxFlash", softmax},
    {"SoftmaxFlashV2", flash_softmax},
    {"SoftmaxFlashV3", shifted_flash_softmax},
    {"SoftmaxGrad", softmax_gradient},
    {"SoftmaxGradFront", softmax_gradient_front},
    {"RmsNorm", rms_norm},
    {"LayerNorm", layer_norm},
    {"DeepNorm", deep_norm},
    {"Normalize", normalize},
    {"LayerNormGrad", layer_norm_gradient},
    {"LayerNormGradBeta", layer_norm_beta_gradient},
    {"BatchNorm", batch_norm},
    {"GroupNorm", group_norm},
});

}  // namespace

Formula row_formula(const RowCall& call, FormulaProgram& program) {
  const auto* found = std::ranges::find(kRowFunctions, std::string_view(call.api), &RowFunction::name);
  if (found == kRowFunctions.end()) throw std::logic_error("no such call on rows");
  return found->formula(call, program, widened(program.input("src", call.src)));
}

}  // namespace aicsim::api::library
