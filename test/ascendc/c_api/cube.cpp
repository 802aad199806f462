// Products through the C API's cube calls, against three plain loops. Each case changes one step of a
// standard product.
#include <bit>

#include "ascendc/c_api/bench.h"

namespace aicsim::test {
namespace {

constexpr uint16_t kM = 32;
constexpr uint16_t kK = 64;
constexpr uint16_t kN = 48;
constexpr int64_t kFractal = 256;  // halves

double a_at(int64_t row, int64_t k) { return static_cast<double>((row * 3 + k) % 7 - 3); }
double b_at(int64_t k, int64_t column) { return static_cast<double>((k * k + 2 * column) % 5 - 2); }

using Matrix = std::function<double(int64_t row, int64_t column)>;

Matrix product_of(const Matrix& a, const Matrix& b, int64_t depth = kK) {
  return [=](int64_t row, int64_t column) {
    double sum = 0;
    for (int64_t k = 0; k < depth; ++k) sum += a(row, k) * b(k, column);
    return sum;
  };
}
const Matrix kProduct = product_of(a_at, b_at);

Matrix transposed(const Matrix& matrix) {
  return [=](int64_t row, int64_t column) { return matrix(column, row); };
}

Numbers by_rows(const Matrix& matrix, int64_t rows = kM, int64_t columns = kN) {
  return numbers(rows * columns, [&](int64_t i) { return matrix(i / columns, i % columns); });
}

// NZ: each column of `width` elements is stored whole, row after row.
Numbers by_columns(const Matrix& matrix, int64_t rows, int64_t columns, int64_t width = 16) {
  return numbers(rows * columns,
                 [&](int64_t i) { return matrix(i / width % rows, i / width / rows * width + i % width); });
}

// ZZ: each row of fractals is stored whole.
Numbers by_fractal_rows(const Matrix& matrix, int64_t rows, int64_t columns, int64_t width = 16) {
  return numbers(rows * columns, [&](int64_t i) {
    return matrix(i / (16 * columns) * 16 + i / width % 16,
                  i / (16 * width) % (columns / width) * width + i % width);
  });
}

struct Steps {
  explicit Steps(std::string_view product) : bench(product), is_3510(product != "a2") {}

  // Brings a matrix from GM to NZ in L1.
  void to_l1(half* l1, half* gm, uint16_t rows, uint16_t columns) const {
    if (!is_3510) return asc_copy_gm2l1_nd2nz_sync(l1, gm, 1, rows, columns, 0, columns, rows, 1, 0);
    asc_set_gm2l1_nz_para(uint64_t{rows} << 32 | 1 << 16 | 1);
    asc_copy_gm2l1_nd2nz_sync(l1, gm, uint64_t{2} * columns, 0, rows, columns, 0, false);
  }

  template <class T>
  void to_gm(T* gm, QuantMode_t mode = NoQuant, uint8_t relu = 0) const {
    if (is_3510) {
      asc_set_l0c2gm_nz2nd(1, 0, 0);
      return asc_copy_l0c2gm(gm, c, kN, kM, kN, kM, 0, 0, 0, mode, relu, false, true, NoConv, 0, false, 0,
                             false, false, false, false);
    }
    asc_set_l0c_copy_params(1, 0, 0);
    asc_copy_l0c2gm(gm, c, kN, kM, kN, kM, 0, mode, relu, false, true);
  }

  void run(KernelKind kind = KernelKind::Cube, const std::function<void()>& on_vector_cores = {}) {
    bench.run(
        [&] {
          if ASC_IS_AIV
            return on_vector_cores();
          for (const auto& step : {load_a, load_b, multiply, store}) {
            step();
            asc_sync();
          }
        },
        kind);
  }

  void check(const Numbers& expected = by_rows(kProduct)) {
    run();
    CHECK(bench.download(out, std::ssize(expected)) == expected);
  }

  CBench bench;
  bool is_3510;
  half* a = bench.gm<half>(by_rows(a_at, kM, kK));
  half* a_turned = bench.gm<half>(by_rows(transposed(a_at), kK, kM));
  half* b = bench.gm<half>(by_rows(b_at, kK, kN));
  half* b_turned = bench.gm<half>(by_rows(transposed(b_at), kN, kK));
  float* out = bench.gm<float>(Numbers(size_t{kM} * kN));
  half* a1 = at_offset<half>(1024);
  half* b1 = at_offset<half>(16384);
  half* a0 = at_offset<half>(512);
  half* b0 = at_offset<half>(1024);
  float* c = at_offset<float>(2048);

  std::function<void()> load_a = [this] {
    to_l1(a1, a, kM, kK);
    if (is_3510) return asc_copy_l12l0a(a0, a1, 0, 0, kM / 16, kK / 16, kM / 16, kM / 16);
    for (int64_t i = 0; i < kM / 16; ++i) asc_copy_l12l0a(a0 + i * 16 * kK, a1, i, kK / 16, kM / 16, 0);
  };
  std::function<void()> load_b = [this] {
    to_l1(b1, b_turned, kN, kK);
    if (is_3510) return asc_copy_l12l0b(b0, b1, 0, 0, kN / 16, kK / 16, kN / 16, kN / 16);
    asc_copy_l12l0b(b0, b1, 0, kN * kK / kFractal, 1, 0);
  };
  std::function<void()> multiply = [this] { asc_mmad(c, a0, b0, kM, kK, kN, 0, false, false, true); };
  std::function<void()> store = [this] { to_gm(out); };
};

TEST_CASE("the C API multiplies on both architectures") {
  Steps p(GENERATE("a2", "950pr"));
  SECTION("plainly") { p.check(); }
  SECTION("adding to L0C, in either order of tiles") {
    p.multiply = [&] {
      asc_set_mmad_direction_m();
      asc_mmad_sync(p.c, p.a0, p.b0, kM, kK, kN, 0, false, false, true);
      asc_set_mmad_direction_n();
      asc_mmad(p.c, p.a0, p.b0, kM, kK, kN, 0, false, false, false);
    };
    p.check(by_rows([](int64_t row, int64_t column) { return 2 * kProduct(row, column); }));
  }
  SECTION("from a bias of floats, or of halves that are widened") {
    const bool widens = GENERATE(false, true);
    half* halves = p.bench.gm<half>(counting(64));
    float* floats = p.bench.gm<float>(counting(64));
    p.multiply = [&] {
      p.to_l1(p.a1, widens ? halves : reinterpret_cast<half*>(floats), 1, widens ? 64 : 128);
      if (widens) asc_copy_l12bt(0, p.a1, 1, 1, p.is_3510 ? 4 : 2, 0, 0);
      if (!widens) asc_copy_l12bt(0, reinterpret_cast<float*>(p.a1), 256);
      asc_sync();
      asc_mmad(p.c, p.a0, p.b0, kM, kK, kN, 0, false, true, false);
    };
    p.check(by_rows(
        [](int64_t row, int64_t column) { return kProduct(row, column) + static_cast<double>(column); }));
  }
  SECTION("with B transposed square by square") {
    p.load_b = [&] {
      p.to_l1(p.b1, p.b, kK, kN);
      for (int64_t k = 0; k < kK / 16; ++k)
        asc_copy_l12l0b_trans(p.b0 + k * 16 * kN, p.b1, k, kN / 16, kK / 16, 0, 0, 0);
    };
    p.check();
  }
  // A is an image of 4 by 8 pixels, less its first column, which the padding puts back as ones.
  SECTION("with A and B from the 3D load") {
    half* image = p.bench.gm<half>(
        by_rows([](int64_t pixel, int64_t k) { return a_at(pixel / 7 * 8 + pixel % 7 + 1, k); }, 28, kK));
    const auto prepare = [&](uint16_t height, uint16_t width, uint8_t left, uint64_t fractals_down) {
      asc_l13d_fmatrix_config map;
      map.l1_height = height, map.l1_width = width, map.padding_left_size = left;
      asc_set_l13d_fmatrix(map);
      map.l1_height = 1;
      asc_set_l13d_fmatrix_b(map);
      asc_load3d_v2_config repeat;
      repeat.config |= fractals_down << 32;
      asc_set_l13d_rpt(repeat);
      asc_set_l13d_padding(raw_bits(half(1)));
      if (!p.is_3510) asc_set_l13d_size(0);
    };
    p.load_a = [&] {
      p.to_l1(p.a1, image, 28, kK);
      prepare(4, 7, 1, kM / 16);
      asc_copy_l12l0a(p.a0, p.a1, kK, kM, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false, kK);
    };
    p.load_b = [&] {
      p.to_l1(p.b1, p.b, kK, kN);
      prepare(1, kK, 0, kN / 16);
      asc_copy_l12l0b(p.b0, p.b1, kN, kK, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false, kN);
    };
    p.check(
        by_rows(product_of([](int64_t row, int64_t k) { return row % 8 == 0 ? 1 : a_at(row, k); }, b_at)));
  }
  SECTION("through a ReLU, to half") {
    half* out = p.bench.gm<half>(Numbers(size_t{kM} * kN));
    p.store = [&] { p.to_gm(out, F322F16, 1); };
    p.run();
    CHECK(p.bench.download(out, int64_t{kM} * kN) ==
          by_rows([](int64_t row, int64_t column) { return std::max(kProduct(row, column), 0.0); }));
  }
  SECTION("to int8_t, with one scale or one for each column") {
    const bool by_column = GENERATE(false, true);
    const bool by_size = by_column && GENERATE(false, true);
    const auto scale_of = [&](int64_t column) { return by_column && column % 3 == 0 ? 1.0F : -1.0F; };
    const auto parameter = [&](int64_t column) {
      return std::bit_cast<uint32_t>(scale_of(column)) | uint64_t{1} << 46;
    };
    uint64_t* scales = p.bench.gm<uint64_t>(numbers(kN, parameter));
    int8_t* out = p.bench.gm<int8_t>(Numbers(size_t{kM} * kN));
    p.store = [&] {
      asc_set_l0c_copy_prequant(parameter(1));
      p.to_l1(p.a1, reinterpret_cast<half*>(scales), 1, 4 * kN);
      if (by_size) asc_copy_l12fb(at_offset<void>(256), p.a1, 8 * kN);
      if (!by_size) asc_copy_l12fb(at_offset<void>(256), p.a1, 3, p.is_3510 ? 2 : 1, 0, 0);
      asc_set_l0c2gm_config(0, 256 / 128, false);
      asc_sync_pipe(PIPE_FIX);
      p.to_gm(out, by_column ? VQF322B8_PRE : QF322B8_PRE);
    };
    p.run();
    CHECK(p.bench.download(out, int64_t{kM} * kN) ==
          by_rows([&](int64_t row, int64_t column) { return kProduct(row, column) * scale_of(column); }));
  }
  // The result goes back in as the A of a second product, with the first 48 rows of B.
  SECTION("to L1") {
    p.store = [&] {
      if (p.is_3510) {
        asc_copy_l0c2l1_sync(p.a1, p.c, kN, kM, 16 * kM, kM, 0, 0, F322F16, 0, false, false, NoConv, 0, false,
                             0, false, false);
        asc_copy_l12l0a_sync(p.a0, p.a1, 0, 0, kM / 16, kN / 16, kM / 16, kM / 16);
      } else {
        asc_copy_l0c2l1_sync(p.a1, p.c, kN, kM, kM, kM, 0, F322F16, 0, false, false);
        for (int64_t i = 0; i < kM / 16; ++i)
          asc_copy_l12l0a_sync(p.a0 + i * 16 * kN, p.a1, i, kN / 16, kM / 16, 0);
      }
      asc_mmad_sync(p.c, p.a0, p.b0, kM, kN, kN, 0, false, false, true);
      p.to_gm(p.out);
    };
    p.check(by_rows(product_of(kProduct, b_at, kN)));
  }
}

TEST_CASE("the C API's cube calls that only 2201 has") {
  Steps p("a2");
  SECTION("loads from GM, and the long form of asc_mmad") {
    half* a = p.bench.gm<half>(by_fractal_rows(a_at, kM, kK));
    half* b = p.bench.gm<half>(by_columns(transposed(b_at), kN, kK));
    p.load_a = [&] { asc_copy_gm2l0a(p.a0, a, 0, kM * kK / kFractal, 1, 0); };
    p.load_b = [&] { asc_copy_gm2l0b(p.b0, b, 0, kN * kK / kFractal, 1, 0); };
    p.multiply = [&] { asc_mmad(p.c, p.a0, p.b0, kM, kK, kN, 0, 0, 0, false, false, false, true); };
    p.check();
  }
  SECTION("asc_copy_l12l0a_trans") {
    p.load_a = [&] {
      p.to_l1(p.a1, p.a_turned, kK, kM);
      asc_copy_l12l0a_trans(p.a0, p.a1, 0, kM * kK / kFractal, 1, 0, false, 0);
    };
    p.check();
  }
  SECTION("fills") {
    asc_fill_value_config config;
    config.repeat = 4;
    p.load_a = [&] { config.blk_num = kM / 16, asc_fill_l0a(p.a0, half(2), config); };
    p.load_b = [&] { config.blk_num = kN / 16, asc_fill_l0b(p.b0, uint32_t{0x42004200}, config); };  // two 3s
    p.check(Numbers(size_t{kM} * kN, 2 * 3 * kK));
  }
  SECTION("the getters of asc_set_l0c2gm_config") {
    std::array<uint64_t, 3> got{};
    p.bench.run(
        [&] {
          asc_set_l0c2gm_config(3, 5, true);
          got = {asc_get_l0c2gm_relu(), asc_get_l0c2gm_prequant(), asc_get_l0c2gm_unitflag()};
        },
        KernelKind::Cube);
    CHECK(got == std::array<uint64_t, 3>{3, 5, 1});
  }
  SECTION("4-bit and sparse products") {
    const bool is_sparse = GENERATE(false, true);
    int32_t* out = p.bench.gm<int32_t>(Numbers(size_t{kM} * kN));
    int4b_t* a4 = p.bench.gm<int4b_t>(by_fractal_rows(a_at, kM, kK, 64));
    int4b_t* b4 = p.bench.gm<int4b_t>(by_columns(transposed(b_at), kN, kK, 64));
    int8_t* a8 = p.bench.gm<int8_t>(by_fractal_rows(a_at, kM, kK, 32));
    int8_t* b8 = p.bench.gm<int8_t>(by_columns(transposed(b_at), kN, kK / 2, 32));
    // Indices of 0 keep the first two of each four rows of the whole B.
    int8_t* indices = p.bench.gm<int8_t>(Numbers(kN * kK / 8));
    auto* c = at_offset<int32_t>(0);
    p.bench.run(
        [&] {
          if (is_sparse) {
            asc_copy_gm2l0a(at_offset<int8_t>(0), a8, 0, kM * kK / 512, 1, 0);
            asc_copy_gm2l1(p.b1, b8, kN * kK / 2);
            asc_copy_gm2l1_sync(p.a1, indices, kN * kK / 8);
            asc_copy_l12l0b_sparse_sync(at_offset<int8_t>(0), reinterpret_cast<int8_t*>(p.b1),
                                        reinterpret_cast<int8_t*>(p.a1), 0, kN / 16);
            asc_mmad_sparse_sync(c, at_offset<int8_t>(0), at_offset<int8_t>(0), kM, kK, kN, 0, false, true);
          } else {
            asc_copy_gm2l0a(at_offset<int4b_t>(0), a4, 0, kM / 16, 1, 0);
            asc_copy_gm2l0b_sync(at_offset<int4b_t>(0), b4, 0, kN / 16, 1, 0);
            asc_mmad_s4_sync(c, at_offset<int4b_t>(0), at_offset<int4b_t>(0), kM, kK, kN, 0, false, false,
                             true);
          }
          asc_copy_l0c2gm(out, c, kN, kM, 2 * kM, kM, 0, NoQuant, 0, false, false);
        },
        KernelKind::Cube);
    const Matrix spread = [](int64_t k, int64_t column) {
      return k % 4 < 2 ? b_at(k / 4 * 2 + k % 4, column) : 0;
    };
    CHECK(p.bench.download(out, int64_t{kM} * kN) ==
          by_columns(is_sparse ? product_of(a_at, spread) : kProduct, kM, kN));
  }
}

TEST_CASE("the C API's cube calls that only 3510 has") {
  Steps p("950pr");
  SECTION("loads that transpose") {
    p.load_a = [&] {
      p.to_l1(p.a1, p.a_turned, kK, kM);
      asc_copy_l12l0a_transpose(p.a0, p.a1, 0, 0, kK / 16, kM / 16, kK / 16, kM / 16);
    };
    p.load_b = [&] {
      p.to_l1(p.b1, p.b, kK, kN);
      asc_copy_l12l0b_transpose(p.b0, p.b1, 0, 0, kK / 16, kN / 16, kK / 16, kN / 16);
    };
    p.check();
  }
  SECTION("two matrices at once, stored by columns") {
    p.load_a = [&] {
      asc_set_gm2l1_nz_para(uint64_t{kM} * kK / 32 << 48 | uint64_t{kM} << 32 | 1 << 16 | 2);
      asc_copy_gm2l1_dn2nz_sync(p.a1, p.a_turned, uint64_t{2} * kM, 0, kM, kK / 2, uint64_t{kM} * kK, false);
      asc_copy_l12l0a(p.a0, p.a1, 0, 0, kM / 16, kK / 16, kM / 16, kM / 16);
    };
    p.check();
  }
  SECTION("a result by columns") {
    p.store = [&] {
      asc_set_l0c2gm_nz2nd(1, 0, 0);
      asc_set_l0c2gm_channel_para(uint64_t{1} << 48);
      asc_copy_l0c2gm(p.out, p.c, kN, kM, kM, kM, 0, 0, 0, NoQuant, 0, false, false, NoConv, 0, false, 0,
                      false, false, false, true);
    };
    p.check(by_rows(transposed(kProduct), kN, kM));
  }
  SECTION("half of the rows to each vector core") {
    p.store = [&] {
      asc_set_l0c2gm_nz2nd(1, 0, 0);
      asc_copy_l0c2ub(at_offset<float>(0), p.c, kN, kM, kN, kM, 1, false, 0, 0, NoQuant, 0, false, true,
                      NoConv, 0, false, 0, false, false, false, false);
      asc_sync_block_arrive(PIPE_FIX, 3);
    };
    p.run(KernelKind::Mix, [&] {
      asc_sync_block_wait(PIPE_MTE3, 3);
      asc_copy_ub2gm(p.out + asc_get_sub_block_id() * kM * kN / 2, at_offset<float>(asc_get_phy_buf_addr(0)),
                     2 * kM * kN);
    });
    CHECK(p.bench.download(p.out, int64_t{kM} * kN) == by_rows(kProduct));
  }
  SECTION("fp8, unless it is to be read as hifloat8") {
    const auto multiply = [&] {
      asc_mmad(p.c, at_offset<fp8_e4m3fn_t>(512), at_offset<fp8_e4m3fn_t>(1024), 0, 0, 0, 0, true, false,
               true);
    };
    p.bench.run([&] { asc_enable_hif8(), asc_enable_fp8(), multiply(); }, KernelKind::Cube);
    CHECK(fault_of([&] { p.bench.launch([&] { asc_enable_hif8(), multiply(); }, KernelKind::Cube); }).kind ==
          FindingKind::Unsupported);
  }
}

// On A2, HF32 keeps 11 bits after the point. The operand lies halfway between two such numbers.
TEST_CASE("the C API's HF32 mode rounds the operands until it is turned off") {
  constexpr double kOperand = 1 + 0x1p-11 + 0x1p-12;
  Steps p("a2");
  float* a = p.bench.gm<float>(Numbers(128, kOperand));
  float* b = p.bench.gm<float>(numbers(128, [](int64_t i) { return i % 8 == 0 ? 1 : 0; }));
  const auto first_sum = [&](void (*set_mode)()) {
    p.bench.run(
        [&] {
          asc_copy_gm2l0a(at_offset<float>(0), a, 0, 1, 1, 0);
          asc_copy_gm2l0b_sync(at_offset<float>(0), b, 0, 1, 1, 0);
          set_mode();
          asc_mmad_sync(p.c, at_offset<float>(0), at_offset<float>(0), 16, 8, 16, 0, false, false, true);
          asc_set_fp32_mode();
          asc_copy_l0c2gm(p.out, p.c, 16, 16, 32, 16, 0, NoQuant, 0, false, false);
        },
        KernelKind::Cube);
    return p.bench.download(p.out, 1).front();
  };
  CHECK(first_sum([] { asc_enable_hf32(), asc_set_fp32_mode(); }) == kOperand);
  CHECK(first_sum([] { asc_enable_hf32(), asc_enable_hf32_trans(0); }) == 1 + 0x1p-10);
  CHECK(first_sum([] { asc_enable_hf32(), asc_enable_hf32_trans(1); }) == 1 + 0x1p-11);
}

}  // namespace
}  // namespace aicsim::test
