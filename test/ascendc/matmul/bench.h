// Runs one Matmul under the checkers, with types chosen at run time, beside a reference in doubles.
#pragma once

#include <functional>

#include "analysis/checks.h"
#include "ascendc/core/host_context.h"
#include "lib/matmul_intf.h"
#include "runtime/device.h"

namespace aicsim::test {

namespace mm = api::mm;

enum class Quant : uint8_t { None, Scalar, Vector };

// By default no side is a whole number of base blocks, and only N is of fractals, so that rows suit any
// product.
struct Problem {
  std::string product = "a2";
  DType input = DType::Half;
  DType output = DType::Float;
  DType bias = DType::None;
  Quant quant = Quant::None;
  CubeFormat input_format = CubeFormat::ND;
  CubeFormat output_format = CubeFormat::ND;
  AscendC::TPosition output_position = AscendC::TPosition::GM;
  bool transposes_a = false;
  bool transposes_b = false;
  int m = 75;
  int n = 96;
  int k = 83;
  MatmulConfig config = CFG_NORM;
  std::function<void(TCubeTiling&)> adjust = [](TCubeTiling&) {};
  bool is_cube_only = false;
};

inline const std::string kNoTrouble;  // unlike empty(), comparing with it shows the trouble

inline constexpr int kBaseM = 32;
inline constexpr int kBaseN = 64;
inline constexpr int kBaseK = 32;

// The index of an element in a matrix of `rows` by `columns`, whose fractals are `width` wide in NZ.
int64_t index_in(CubeFormat format, int64_t rows, int64_t columns, int64_t width, int64_t row,
                 int64_t column);

class MatmulBench : public Observer {
 public:
  struct Part {
    int row = 0;
    int column = 0;
    int rows = 0;
    int columns = 0;
  };

  explicit MatmulBench(Problem given);

  // Registers the object, gives it its inputs, and calls `body` on one core. Throws the fault, if there is
  // one.
  void run(const std::function<void(const mm::Handle&)>& body);
  void launch(KernelKind kind, const std::function<void()>& kernel, int blocks = 1);

  api::GlobalView upload(DType type, const std::vector<double>& values);

  // Room for the padded C, with every element set to `value`.
  api::GlobalView output(double value = 0);
  [[nodiscard]] int64_t output_elements() const;

  // In Iterate's order.
  [[nodiscard]] std::vector<Part> tiles() const;
  [[nodiscard]] Part whole() const { return {0, 0, problem.m, problem.n}; }

  // How many elements of `part` are wrong, where it lies in `matrix` as in `frame`. `then` changes what is
  // expected, as an atomic does.
  int wrong_in(const api::GlobalView& matrix, const Part& frame, const Part& part,
               const std::function<double(double)>& then = std::identity());

  [[nodiscard]] std::string findings() const;
  [[nodiscard]] int64_t count(std::string_view mnemonic) const;
  [[nodiscard]] int64_t cycles() const { return cycles_; }

  const Problem problem;
  // Parts of the warnings that findings() leaves out, for a test that goes beyond the manual on purpose.
  std::vector<std::string> excused;
  bool gives_workspace = true;  // where the product needs one
  mm::Description description;
  TCubeTiling tiling;
  api::GlobalView a;
  api::GlobalView b;
  api::GlobalView bias;

 private:
  api::GlobalView allocate(DType type, int64_t count);
  api::GlobalView upload_matrix(int rows, int columns, bool transposes, double (*value)(int, int));
  [[nodiscard]] double expected(int row, int column) const;

  Interests interests() const override { return interests_of(this); }
  void on_executed(const Executed& executed) override { ++counts_[std::string(mnemonic_of(executed.instr))]; }
  void on_launch_end(const LaunchEnd& launch) override { cycles_ = launch.cycles.count; }

  const Product& product_;
  SiteTable sites_;
  Findings findings_;
  Device device_;
  api::HostContext host_{product_};
  api::HostScope host_scope_{host_};
  CheckContext context_;
  std::vector<std::unique_ptr<Observer>> checkers_;

  api::GlobalView scales_;
  std::map<std::string, int64_t, std::less<>> counts_;
  int64_t cycles_ = 0;
};

}  // namespace aicsim::test
