#include "ascendc/matmul/bench.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "numeric/element.h"
#include "product/catalog.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

// Small whole numbers, so that every order of summation gives the same sum in every type.
double scrambled(uint32_t x, uint32_t y) {
  return static_cast<int>((x * 7919 + y + 1) * 2654435761U >> 20) % 5 - 2;
}
double a_at(int row, int k) { return scrambled(row, k * k + row); }
double b_at(int k, int column) { return scrambled(1000 + k * column, column + 3 * k); }
double bias_at(int column) { return column % 7 - 3; }
float scale_at(Quant quant, int column) {
  if (quant == Quant::None) return 1;
  return quant == Quant::Scalar ? 0.5F : 2.0F / static_cast<float>(1 << column % 3);
}

uint64_t parameter_of(float scale) { return std::bit_cast<uint32_t>(scale) | uint64_t{1} << 46; }

const Product& product_named(const std::string& name) {
  static std::map<std::string, Product> loaded;
  if (!loaded.contains(name)) loaded.emplace(name, load_product(name, {}));
  return loaded.at(name);
}

}  // namespace

int64_t index_in(CubeFormat format, int64_t rows, int64_t columns, int64_t width, int64_t row,
                 int64_t column) {
  if (format == CubeFormat::NZ) return (column / width * round_up(rows, 16) + row) * width + column % width;
  return format == CubeFormat::COLUMN_MAJOR ? column * rows + row : row * columns + column;
}

MatmulBench::MatmulBench(Problem given)
    : problem(std::move(given)),
      product_(product_named(problem.product)),
      device_(product_, sites_, findings_),
      context_{product_, device_.data_path(), sites_, findings_},
      checkers_(make_checkers(context_)) {
  watch_for_errors(findings_);
  device_.attach(*this);
  for (const std::unique_ptr<Observer>& checker : checkers_) device_.attach(*checker);
  const auto input = [&](bool transposes) {
    return mm::MatrixType{AscendC::TPosition::GM, problem.input_format, problem.input, transposes};
  };
  description = {input(problem.transposes_a),
                 input(problem.transposes_b),
                 {problem.output_position, problem.output_format, problem.output},
                 {.type = problem.bias},
                 mm::constants_of(problem.config)};
  tiling.M = tiling.singleCoreM = problem.m;
  tiling.N = tiling.singleCoreN = problem.n;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = problem.k;
  tiling.baseM = kBaseM;
  tiling.baseN = kBaseN;
  tiling.baseK = kBaseK;
  tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = tiling.dbL0C = 1;
  tiling.depthA1 = tiling.depthB1 = tiling.dbL0A = tiling.dbL0B = 2;
  tiling.isBias = problem.bias != DType::None ? 1 : 0;
  problem.adjust(tiling);

  a = upload_matrix(problem.m, problem.k, problem.transposes_a, a_at);
  b = upload_matrix(problem.k, problem.n, problem.transposes_b, b_at);
  std::vector<double> biases;
  std::vector<double> scales;
  for (int column = 0; column < problem.n; ++column) {
    biases.push_back(bias_at(column));
    scales.push_back(static_cast<double>(parameter_of(scale_at(problem.quant, column))));
  }
  if (problem.bias != DType::None) bias = upload(problem.bias, biases);
  scales_ = upload(DType::UInt64, scales);
}

api::GlobalView MatmulBench::allocate(DType type, int64_t count) {
  GlobalMemory& global = device_.memory().global();
  const Bytes size{divide_up(count * bits_of(type), 8)};
  std::byte* start = global.pointer_to(global.allocate(size, "", {}).value());
  std::memset(device_.host_view(start, size, AccessKind::Write, "upload").data(), 0, size.count);
  return {start, static_cast<uint64_t>(count), type, false, bytes_of(type)};
}

api::GlobalView MatmulBench::upload(DType type, const std::vector<double>& values) {
  const api::GlobalView view = allocate(type, std::ssize(values));
  int64_t index = 0;
  for (const double value : values) write_double(type, view.pointer, index++, value);
  return view;
}

api::GlobalView MatmulBench::upload_matrix(int rows, int columns, bool transposes,
                                           double (*value)(int, int)) {
  if (transposes) std::swap(rows, columns);
  const int64_t width = 256 / bits_of(problem.input);
  const bool is_nz = problem.input_format == CubeFormat::NZ;
  // One spare block, since on some products rows of bytes are read in pairs.
  std::vector<double> values(width +
                             (is_nz ? round_up(rows, 16) * round_up(columns, width) : rows * columns));
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      values[index_in(problem.input_format, rows, columns, width, row, column)] =
          transposes ? value(column, row) : value(row, column);
    }
  }
  return upload(problem.input, values);
}

int64_t MatmulBench::output_elements() const {
  return round_up(problem.m, kBaseM) * round_up(problem.n, kBaseN);
}

api::GlobalView MatmulBench::output(double value) {
  const api::GlobalView c = allocate(problem.output, output_elements());
  auto* bytes = static_cast<std::byte*>(c.pointer);
  write_double(c.type, bytes, 0, value);
  for (size_t filled = c.element_bytes, size = c.elements * filled; filled < size; filled *= 2) {
    std::memcpy(bytes + filled, bytes, std::min(filled, size - filled));
  }
  return c;
}

void MatmulBench::launch(KernelKind kind, const std::function<void()>& kernel, int blocks) {
  device_.launch({.name = "test", .kind = kind, .blocks = blocks, .body = [&](CoreKind) { kernel(); }});
}

void MatmulBench::run(const std::function<void(const mm::Handle&)>& body) {
  const bool is_mix = product_.cores.separated() && !problem.is_cube_only;
  const KernelKind alone = problem.is_cube_only ? KernelKind::Cube : KernelKind::Vector;
  const KernelKind mix = problem.config.enableMixDualMaster ? KernelKind::MixOneVector : KernelKind::Mix;
  launch(is_mix ? mix : alone, [&] {
    const mm::Handle object{&description};
    mm::Registration registration(nullptr, nullptr, problem.is_cube_only);
    if (!registration.add(object, &tiling)) return;
    // Of two vector cores the second works, so that zero is no lucky default.
    if (is_mix && AscendC::GetBlockIdx() + 1 < AscendC::GetSubBlockNum()) return;
    if (gives_workspace && product_.features.matmul_needs_local_workspace) {
      constexpr uint32_t kBytes = 64 * 1024;
      mm::set_local_workspace(
          object, AscendC::LocalTensor<uint8_t>(AscendC::TPosition::VECCALC, 2 * kBytes, kBytes).view());
    }
    mm::set_input(object, mm::InputName::A, a, problem.transposes_a);
    mm::set_input(object, mm::InputName::B, b, problem.transposes_b);
    if (problem.bias != DType::None) mm::set_input(object, mm::InputName::Bias, bias);
    if (problem.quant == Quant::Scalar)
      mm::set_quant_scalar(object, parameter_of(scale_at(problem.quant, 0)));
    if (problem.quant == Quant::Vector) mm::set_input(object, mm::InputName::QuantVector, scales_);
    body(object);
    mm::end(object);
  });
}

std::vector<MatmulBench::Part> MatmulBench::tiles() const {
  std::vector<Part> parts;
  for (int column = 0; column < problem.n; column += tiling.baseN) {
    for (int row = 0; row < problem.m; row += tiling.baseM) {
      parts.push_back(
          {row, column, std::min(tiling.baseM, problem.m - row), std::min(tiling.baseN, problem.n - column)});
    }
  }
  if (tiling.iterateOrder == 1) std::ranges::stable_sort(parts, {}, &Part::row);
  return parts;
}

double MatmulBench::expected(int row, int column) const {
  static std::map<int, std::vector<double>> sums;  // by k, since many problems share them
  constexpr int kLongest = 512;
  std::vector<double>& known = sums.try_emplace(problem.k, kLongest * kLongest, NAN).first->second;
  double& sum = known.at(row * kLongest + column);
  if (std::isnan(sum)) {
    sum = 0;
    for (int k = 0; k < problem.k; ++k) sum += a_at(row, k) * b_at(k, column);
  }
  const double value =
      (sum + (problem.bias != DType::None ? bias_at(column) : 0)) * scale_at(problem.quant, column);
  if (problem.output == DType::Int8) return std::clamp(std::nearbyint(value), -128.0, 127.0);
  return problem.output == DType::BFloat16 ? to_double(problem.output, from_double(problem.output, value))
                                           : value;
}

int MatmulBench::wrong_in(const api::GlobalView& matrix, const Part& frame, const Part& part,
                          const std::function<double(double)>& then) {
  const int64_t block = 256 / bits_of(problem.output);
  const int64_t width = problem.config.isEnableChannelSplit ? block : std::max<int64_t>(16, block);
  const int64_t columns = round_up(frame.columns, problem.output_format == CubeFormat::ND_ALIGN ? block : 1);
  // The 8-bit floats keep two or three bits of a number of this size.
  const double tolerance = block == 32 && is_floating(problem.output) ? 0.125 : 0;
  int wrong = 0;
  for (int row = part.row; row < part.row + part.rows; ++row) {
    for (int column = part.column; column < part.column + part.columns; ++column) {
      const int64_t index =
          index_in(problem.output_format, frame.rows, columns, width, row - frame.row, column - frame.column);
      const double wanted = then(expected(row, column));
      const double error = std::abs(read_double(problem.output, matrix.pointer, index) - wanted);
      wrong += error <= tolerance * std::abs(wanted) ? 0 : 1;
    }
  }
  return wrong;
}

std::string MatmulBench::findings() const {
  std::string text;
  for (const Finding& finding : findings_.all()) {
    const auto names = [&](const std::string& part) {
      return finding.message.find(part) != std::string::npos;
    };
    if (finding.severity != Severity::Warning || std::ranges::none_of(excused, names))
      text += finding.message + '\n';
  }
  return text;
}

int64_t MatmulBench::count(std::string_view mnemonic) const {
  const auto entry = counts_.find(mnemonic);
  return entry == counts_.end() ? 0 : entry->second;
}

}  // namespace aicsim::test
