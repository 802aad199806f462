// Batch Matmul in each layout, against sums that index the layouts' axes directly.
#include "ascendc/matmul/bench.h"
#include "support/faults.h"

namespace aicsim::test::batches {
namespace {

using enum LayoutMode;

constexpr int kM = 40;
constexpr int kN = 80;
constexpr int kK = 48;

struct Batches {
  std::string product = "a2";
  LayoutMode inputs = NORMAL;
  LayoutMode output = NORMAL;
  int a = 3;  // the G axis of each matrix
  int b = 3;
  int c = 3;
  int loops = 1;  // the B axis
  bool has_one_bias = false;
  bool is_cube_only = false;
};

struct Laid {
  LayoutMode layout;
  int b;
  int s;
  int g;
  int d;

  [[nodiscard]] int size() const { return b * s * g * d; }
  [[nodiscard]] int at(int in_b, int in_g, int in_s, int in_d) const {
    if (layout == BSNGD) return ((in_b * s + in_s) * g + in_g) * d + in_d;
    if (layout == SBNGD) return ((in_s * b + in_b) * g + in_g) * d + in_d;
    return ((in_b * g + in_g) * s + in_s) * d + in_d;
  }
};

std::vector<double> small_numbers(int count, uint32_t salt) {
  std::vector<double> numbers;
  for (uint32_t i = 0; std::ssize(numbers) < count; ++i)
    numbers.push_back(static_cast<int>((i + salt) * (i + 7) * 2654435761U >> 20) % 5 - 2);
  return numbers;
}

// B is stored as N by K.
class BatchBench : public MatmulBench {
 public:
  explicit BatchBench(const Batches& given) : MatmulBench(problem_for(given)), given_(given) {
    description.a.layout = description.b.layout = given.inputs;
    description.c.layout = given.output;
    const auto describe = [&](const Laid& laid, const std::array<int32_t*, 5>& axes) {
      const std::array lengths{laid.b, laid.s, 1, laid.g, laid.d};
      for (size_t i = 0; i < axes.size(); ++i) *axes.at(i) = lengths.at(i);
    };
    TCubeTiling& t = tiling;
    t.BatchNum = std::max(given.a, given.b);
    describe(a_, {&t.ALayoutInfoB, &t.ALayoutInfoS, &t.ALayoutInfoN, &t.ALayoutInfoG, &t.ALayoutInfoD});
    describe(b_, {&t.BLayoutInfoB, &t.BLayoutInfoS, &t.BLayoutInfoN, &t.BLayoutInfoG, &t.BLayoutInfoD});
    describe(c_, {&t.CLayoutInfoB, &t.CLayoutInfoS1, &t.CLayoutInfoN, &t.CLayoutInfoG, &t.CLayoutInfoS2});
    a = upload(DType::Half, as_);
    b = upload(DType::Half, bs_);
    bias = upload(DType::Float, biases_);
    c = upload(DType::Float, std::vector<double>(c_.size()));
  }

  [[nodiscard]] mm::BatchCall call() const {
    return {static_cast<uint32_t>(a_.g), static_cast<uint32_t>(b_.g)};
  }

  // Empty if C is right and the checkers are silent.
  [[nodiscard]] std::string trouble_in(const api::GlobalView& result) const {
    for (int loop = 0; loop < c_.b; ++loop) {
      for (int g = 0; g < c_.g; ++g) {
        for (int i = 0; i < kM * kN; ++i) {
          if (static_cast<float*>(result.pointer)[c_.at(loop, g, i / kN, i % kN)] !=
              sum(loop, g, i / kN, i % kN))
            return fmt::format("element {} of matrix {}, {} is wrong", i, loop, g);
        }
      }
    }
    return findings();
  }

  api::GlobalView c;

 private:
  static Problem problem_for(const Batches& given) {
    MatmulConfig config = CFG_NORM;
    config.isNBatch = true;
    config.isBiasBatch = !given.has_one_bias;
    return {.product = given.product,
            .bias = DType::Float,
            .transposes_b = true,
            .m = kM,
            .n = kN,
            .k = kK,
            .config = config,
            .is_cube_only = given.is_cube_only};
  }

  [[nodiscard]] double sum(int loop, int g, int row, int column) const {
    const int products = std::max(a_.g, b_.g);
    double total = biases_[(given_.has_one_bias ? 0 : loop * c_.g + g) * kN + column];
    for (int product = 0; product < products; ++product) {
      if (product / (products / c_.g) != g) continue;
      for (int k = 0; k < kK; ++k) {
        total += as_[a_.at(loop, product / (products / a_.g), row, k)] *
                 bs_[b_.at(loop, product / (products / b_.g), column, k)];
      }
    }
    return total;
  }

  Batches given_;
  Laid a_{given_.inputs, given_.loops, kM, given_.a, kK};
  Laid b_{given_.inputs, given_.loops, kN, given_.b, kK};
  Laid c_{given_.output, given_.loops, kM, given_.c, kN};
  std::vector<double> as_ = small_numbers(a_.size(), 1);
  std::vector<double> bs_ = small_numbers(b_.size(), 1000);
  std::vector<double> biases_ = small_numbers(c_.b * c_.g * kN, 50);
};

TEST_CASE("IterateBatch follows each layout, broadcasts, and sums over G") {
  int row = 0;
  for (const Batches& batches : std::vector<Batches>{{},
                                                     {.product = "950pr", .has_one_bias = true},
                                                     {.product = "310p"},
                                                     {.a = 2, .b = 4, .c = 4, .is_cube_only = true},
                                                     {.inputs = BSNGD, .output = BSNGD},
                                                     {.inputs = BSNGD, .output = BNGS1S2, .b = 1},
                                                     {.inputs = SBNGD, .output = SBNGD, .a = 1},
                                                     {.inputs = BNGS1S2, .output = BSNGD, .c = 1}}) {
    INFO("row " << row++);
    BatchBench bench(batches);
    bench.run([&](const mm::Handle& object) {
      if (batches.is_cube_only) mm::set_batch_counts(object, batches.a, batches.b);
      mm::iterate_batch(object, {&bench.c}, batches.is_cube_only ? mm::BatchCall{} : bench.call());
    });
    CHECK(bench.trouble_in(bench.c) == kNoTrouble);
  }
}

TEST_CASE("a batch that fits L1 loads each block once") {
  BatchBench bench({.a = 1, .has_one_bias = true});
  bench.tiling.iterateOrder = 0;
  bench.run([&](const mm::Handle& object) {
    mm::disable_bias(object);
    mm::iterate_batch(object, {&bench.c}, bench.call());
  });
  CHECK(bench.count("COPY_ND2NZ") == (1 + 3) * 2 * 2);
  CHECK(bench.count("MMAD") == 3 * 2 * 2 * 2);
}

TEST_CASE("IterateBatch writes to UB, or to GM while the vector core goes on") {
  for (const char* product : {"a2", "950pr"}) {
    BatchBench bench({.product = product, .inputs = BSNGD, .output = BSNGD});
    const api::GlobalView copy = bench.upload(DType::Float, std::vector<double>(bench.c.elements));
    bench.run([&](const mm::Handle& object) {
      const AscendC::LocalTensor<float> ub(AscendC::TPosition::VECIN, 0, copy.elements);
      mm::BatchCall awaited = bench.call();
      awaited.will_be_awaited = true;
      mm::iterate_batch(object, {&bench.c, nullptr, false}, awaited);
      mm::wait_iterate_batch(object);
      mm::iterate_batch(object, {nullptr, &ub.view()}, bench.call());
      api::data_copy(copy, ub.view(), ub.GetSize());
    });
    CHECK(bench.trouble_in(bench.c) == kNoTrouble);
    CHECK(bench.trouble_in(copy) == kNoTrouble);
  }
}

TEST_CASE("IterateNBatch fills the workspace, and GetBatchTensorC fetches batch by batch") {
  for (const LayoutMode layout : {BSNGD, SBNGD, BNGS1S2}) {
    BatchBench bench({.inputs = layout, .output = layout == BSNGD ? BSNGD : BNGS1S2, .loops = 2});
    const api::GlobalView at_once = bench.upload(DType::Float, std::vector<double>(bench.c.elements));
    const api::GlobalView copy = bench.upload(DType::Float, std::vector<double>(bench.c.elements));
    bench.run([&](const mm::Handle& object) {
      mm::set_workspace(object, at_once);
      mm::iterate_batches(object, 2, {}, bench.call());
      mm::set_workspace(object, bench.c);
      mm::iterate_batches(object, 2, {.is_sync = false}, bench.call());
      const AscendC::LocalTensor<float> ub(AscendC::TPosition::VECIN, 0, 3 * kM * kN);
      for (uint64_t loop = 0; loop < 2; ++loop) {
        const api::GlobalView batch = mm::get_batch(object, {nullptr, &ub.view(), false}, bench.call());
        CHECK(batch.pointer == api::advanced(bench.c, loop * ub.GetSize()).pointer);
        pipe_barrier(PIPE_ALL);
        api::data_copy(api::advanced(copy, loop * ub.GetSize()), ub.view(), ub.GetSize());
        pipe_barrier(PIPE_ALL);
      }
    });
    CHECK(bench.trouble_in(at_once) == kNoTrouble);
    CHECK(bench.trouble_in(copy) == kNoTrouble);
  }
}

TEST_CASE("a batch that its template rules out is reported, and computed") {
  const auto check = [](const char* says, void (*set_up)(mm::Description&)) {
    BatchBench bench({});
    set_up(bench.description);
    bench.run([&](const mm::Handle& object) { mm::iterate_batch(object, {&bench.c}, bench.call()); });
    CHECK_THAT(bench.trouble_in(bench.c), contains(says));
  };
  check("the same LayoutMode", [](mm::Description& spec) { spec.b.layout = NONE; });
  check("only under the Norm template", [](mm::Description& spec) { spec.constants.cfg = CFG_MDL; });
}

TEST_CASE("each mistake with a batch is named") {
  struct Mistake {
    const char* says;
    Batches batches;
    mm::BatchCall call;
  };
  for (const Mistake& mistake : std::vector<Mistake>{{"a multiple of the other", {}, {2, 3}},
                                                     {"SetBatchNum has not been called", {}, {}},
                                                     {"other than NONE", {.inputs = NONE}, {3, 3}},
                                                     {"must divide N * G", {.inputs = BSNGD}, {2, 2}},
                                                     {"must fit in the", {}, {300, 300}},
                                                     {"layouts but NORMAL", {"310p", SBNGD}, {3, 3}}}) {
    BatchBench bench(mistake.batches);
    const auto calls = [&](const mm::Handle& object) { mm::iterate_batch(object, {&bench.c}, mistake.call); };
    CHECK_THAT(fault_of([&] { bench.run(calls); }).message, contains(mistake.says));
  }
}

}  // namespace
}  // namespace aicsim::test::batches
