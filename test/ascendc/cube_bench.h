// One product through the cube's basic API, with element types chosen at run time, and its plain reference.
#pragma once

#include <functional>
#include <random>

#include "ascendc/core/checks.h"
#include "ascendc/cube/cube.h"
#include "isa/cube_load.h"
#include "numeric/element.h"
#include "support/kernel_parts.h"

namespace aicsim::test {

// How an operand that is stored transposed gets into L0.
enum class Turn : uint8_t { Straight, Load2d, Load3d, Dn2Nz };

struct CubeJob {
  std::string product = "a2";
  DType type = DType::Half;
  uint16_t m = 37;
  uint16_t n = 50;
  uint16_t k = 70;
  Turn a_turn = Turn::Straight;  // otherwise A is stored k by m
  Turn b_turn = Turn::Straight;  // otherwise B is stored k by n; it is n by k when nothing turns it
  DType bias = DType::None;
  int passes = 1;  // of Mmad, each adding the product again
};

class CubeBench {
 public:
  using TPosition = AscendC::TPosition;

  explicit CubeBench(const CubeJob& its_job) : job(its_job), rig(job.product) {
    a = random_matrix(job.type, job.m, job.k);
    b = random_matrix(job.type, job.n, job.k);
    if (job.bias != DType::None) bias = random_matrix(job.bias, 1, round_up(job.n, 32));
  }

  static api::LocalView view(TPosition position, DType type, int64_t offset = 0) {
    return {.offset = offset, .position = position, .type = type, .element_bytes = bytes_of(type)};
  }
  static api::GlobalView view(void* pointer, DType type) {
    return {.pointer = pointer, .type = type, .element_bytes = bytes_of(type)};
  }

  [[nodiscard]] DType sum_type() const { return is_floating(job.type) ? DType::Float : DType::Int32; }
  [[nodiscard]] api::LocalView sums() const { return view(TPosition::CO1, sum_type()); }
  [[nodiscard]] uint16_t padded_m() const { return round_up(job.m, 16); }

  // Element (row, column) of the result, summed in order of k.
  [[nodiscard]] double expected(int64_t row, int64_t column) const {
    double sum = bias.empty() ? 0 : bias[column];
    for (int64_t i = 0; i < int64_t{job.k} * job.passes; ++i) {
      const double product = a[row * job.k + i % job.k] * b[column * job.k + i % job.k];
      sum = is_floating(job.type) ? static_cast<float>(sum) + static_cast<float>(product) : sum + product;
    }
    return sum;
  }

  // Leaves the result in L0C, then runs `finish` on every core.
  template <class Finish>
  void run(Finish finish, KernelKind kind = KernelKind::Cube) {
    void* a_in_gm = upload(a, job.type, job.m, job.k, job.a_turn != Turn::Straight);
    void* b_in_gm = upload(b, job.type, job.n, job.k, job.b_turn != Turn::Straight);
    void* bias_in_gm = bias.empty() ? nullptr : upload(bias, job.bias, 1, std::ssize(bias), false);
    if (before_launch) before_launch(a_in_gm, b_in_gm, bias_in_gm);
    rig.run(
        [&] {
          load(view(TPosition::A2, job.type), a_in_gm, job.m, job.a_turn);
          load(view(TPosition::B2, job.type), b_in_gm, job.n, job.b_turn);
          multiply(bias_in_gm);
          finish();
        },
        1, kind);
  }

  CubeJob job;
  KernelRig rig;
  std::vector<double> a;  // m by k
  std::vector<double> b;  // n by k
  std::vector<double> bias;
  bool uses_hf32 = false;
  std::function<void(void* a, void* b, void* bias)> before_launch;  // given the operands in GM

 private:
  std::vector<double> random_matrix(DType type, int64_t rows, int64_t columns) {
    std::vector<double> values(rows * columns);
    for (double& value : values) {
      const double fraction = static_cast<double>(random_()) / 0x1p30 - 2;
      value = to_double(type, is_floating(type) ? from_double(type, fraction) : random_() & 0xFF);
    }
    return values;
  }

  // Rows are padded to an even length, so that 4-bit rows start on a byte.
  void* upload(const std::vector<double>& values, DType type, int64_t rows, int64_t columns,
               bool transposed) {
    const int64_t pitch = round_up(transposed ? rows : columns, 2);
    std::vector<uint8_t> bytes((transposed ? columns : rows) * pitch * bytes_of(type));
    for (int64_t i = 0; i < rows * columns; ++i) {
      const int64_t index =
          transposed ? i % columns * pitch + i / columns : i / columns * pitch + i % columns;
      write_double(type, bytes.data(), index, values[i]);
    }
    return rig.upload(bytes);
  }

  // Brings an operand of `rows` by k into L0.
  void load(const api::LocalView& l0, void* gm, uint16_t rows, Turn turn) const {
    const api::LocalView l1 = view(TPosition::A1, job.type);
    const int64_t bits = bits_of(job.type);
    const int64_t per_block = fractal_columns(bits);
    const bool is_turned = turn == Turn::Load2d || turn == Turn::Load3d;
    const uint16_t height = is_turned ? job.k : rows;
    const uint16_t l1_rows = round_up(height, is_turned ? std::max<int64_t>(16, per_block) : 16);
    const uint32_t width = divide_up(is_turned ? rows : job.k, bits == 4 ? 2 : 1);
    const bool is_vector = rows == 1;  // it stays in one piece, of at most a fractal
    if (turn == Turn::Dn2Nz) {
      api::copy_dn_to_l1(l1, view(gm, job.type),
                         {1, rows, job.k, 0, static_cast<uint64_t>(round_up(rows, 2)), l1_rows, 1, 0}, false);
    } else {
      const uint64_t pitch = bits == 4 ? width : round_up(width, 2);
      api::copy_nd_to_l1(l1, view(gm, job.type),
                         {1, height, width, 0, pitch, is_vector ? uint16_t{1} : l1_rows, 1, 0});
    }
    AscendC::PipeBarrier<PIPE_ALL>();
    if (turn == Turn::Load3d) {
      load_windows(l0, l1, rows, l1_rows);
    } else {
      load_fractals(l0, l1, rows, l1_rows, is_turned);
    }
    AscendC::PipeBarrier<PIPE_ALL>();
  }

  void load_windows(const api::LocalView& l0, const api::LocalView& l1, uint16_t rows,
                    uint16_t l1_rows) const {
    api::Load3dV2 params;
    params.l1H = 1;
    params.l1W = l1_rows;
    params.channelSize = params.kExtension = round_up(rows, fractal_columns(bits_of(job.type)));
    params.mExtension = bits_of(job.type) < 16 ? round_up(job.k, 16) : job.k;
    params.enTranspose = true;
    if (rig.product().cube.l0a_is_nz)
      AscendC::SetLoadDataRepeat({0, 1, 0, static_cast<uint16_t>(divide_up(rows, 16))});
    api::load_3d(l0, l1, params);
  }

  void load_fractals(api::LocalView l0, const api::LocalView& l1, uint16_t rows, uint16_t l1_rows,
                     bool turns) const {
    const int64_t per_block = fractal_columns(bits_of(job.type));
    const uint16_t down = divide_up(rows, 16);
    const uint16_t across = divide_up(job.k, per_block);
    const uint16_t l1_down = l1_rows / 16;
    if (rig.product().cube.l0a_is_nz) {
      const uint16_t l1_across = turns ? down * 16 / per_block : across;
      return api::load_data(l0, l1,
                            AscendC::LoadData2DParamsV2(0, 0, l1_down, l1_across, l1_down, down, turns, 0));
    }
    const bool is_zz = l0.position == TPosition::A2;
    const int64_t parts = turns ? fractals_per_square(bits_of(job.type)) : 1;
    const uint16_t gap = is_zz ? 0 : down - 1;
    for (uint16_t i = 0; i < down / parts; ++i, l0.offset += fractals(parts * (is_zz ? across : 1)).count) {
      if (parts == 1) {
        api::load_data(l0, l1,
                       AscendC::LoadData2DParams(turns ? i * l1_down : i, across, turns ? 1 : l1_down, 0, gap,
                                                 turns, 0));
      } else {
        api::load_transposed(
            l0, l1, AscendC::LoadData2dTransposeParams(i * across, across, 1, gap, is_zz ? across - 1 : 0));
      }
    }
  }

  void multiply(void* bias_in_gm) const {
    const api::LocalView table = view(TPosition::C2, sum_type());
    if (bias_in_gm != nullptr) {
      const api::LocalView l1 = view(TPosition::C1, job.bias);
      api::data_copy(l1, view(bias_in_gm, job.bias), bias.size());
      AscendC::PipeBarrier<PIPE_ALL>();
      const uint16_t length = bias.size() * bytes_of(job.bias) / rig.product().cube.bias_unit.count;
      api::copy_to_table(table, l1, AscendC::DataCopyParams(1, length, 0, 0));
      AscendC::PipeBarrier<PIPE_ALL>();
    }
    if (uses_hf32) AscendC::SetHF32Mode(AscendC::HF32Mode::ENABLE);
    for (int pass = 0; pass < job.passes; ++pass) {
      const bool has_bias = pass == 0 && bias_in_gm != nullptr;
      AscendC::MmadParams params(job.m, job.n, job.k, 0, false, pass == 0 && !has_bias);
      params.kDirectionAlign = job.a_turn == Turn::Load3d;
      api::mmad(sums(), view(TPosition::A2, job.type), view(TPosition::B2, job.type),
                has_bias ? &table : nullptr, params);
      AscendC::PipeBarrier<PIPE_ALL>();
    }
    if (uses_hf32) AscendC::SetHF32Mode(AscendC::HF32Mode::DISABLE);
  }

  std::mt19937 random_;
};

}  // namespace aicsim::test
