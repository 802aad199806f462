// Random MX matrices, and their product in doubles. All sums are exact, so their order does not matter.
#pragma once

#include <cmath>
#include <random>

#include "analysis/checks/checked_rig.h"
#include "isa/cube_load.h"
#include "numeric/element.h"
#include "support/catch.h"

namespace aicsim::test {

// The values of the codes 0 to 7, from the manual's definitions. The codes 8 to 15 are their negatives.
inline constexpr std::array kE2M1Values{0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0};
inline constexpr std::array kE1M2Values{0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75};

inline double float4_value(DType type, int code) {
  return (code < 8 ? 1 : -1) * (type == DType::Float4E1M2 ? kE1M2Values : kE2M1Values).at(code % 8);
}

// The index of an element or a scale, from its line and its place along K.
using IndexOf = std::function<int64_t(int64_t line, int64_t k)>;

// A line is a row of A or a column of B. An 8-bit element has one of the values of e2m1.
struct MxMatrix {
  MxMatrix(DType its_type, int64_t its_lines, int64_t its_depth, uint32_t seed)
      : type(its_type), lines(its_lines), depth(its_depth), codes(lines * depth), scales(lines * groups()) {
    std::mt19937 random(seed);
    for (int& code : codes) code = static_cast<int>(random() % 16);
    for (int& scale : scales) scale = static_cast<int>(126 + random() % 3);
  }

  [[nodiscard]] int64_t groups() const { return divide_up(depth, 64) * 2; }
  [[nodiscard]] double at(int64_t line, int64_t k) const {
    const int scale = scales[line * groups() + k / 32];
    return scale == 255 ? NAN : std::ldexp(float4_value(type, codes[line * depth + k]), scale - 127);
  }

  [[nodiscard]] std::vector<uint8_t> element_bytes(int64_t count, const IndexOf& index_of) const {
    std::vector<uint8_t> bytes(count * bits_of(type) / 8);
    for (int64_t i = 0; i < lines * depth; ++i) {
      const int64_t index = index_of(i / depth, i % depth);
      if (is_float4(type)) {
        bytes.at(index / 2) |= codes[i] << index % 2 * 4;
      } else {
        bytes.at(index) = from_double(type, float4_value(type, codes[i]));
      }
    }
    return bytes;
  }
  [[nodiscard]] std::vector<uint8_t> scale_bytes(int64_t count, const IndexOf& index_of) const {
    std::vector<uint8_t> bytes(count);
    for (int64_t i = 0; i < std::ssize(scales); ++i)
      bytes.at(index_of(i / groups(), i % groups())) = scales[i];
    return bytes;
  }

  // In NZ, with the lines as rows.
  [[nodiscard]] std::vector<uint8_t> elements_in_fractals() const {
    const int64_t width = 256 / bits_of(type);
    const int64_t rows = round_up(lines, 16);
    return element_bytes(rows * round_up(depth, width), [&](int64_t line, int64_t k) {
      return (k / width * rows + line) * width + k % width;
    });
  }
  // As [lines / 16, K / 64, 16, 2].
  [[nodiscard]] std::vector<uint8_t> scales_in_fractals() const {
    return scale_bytes(round_up(lines, 16) * groups(), [&](int64_t line, int64_t group) {
      return (line / 16 * groups() + group / 2 * 2) * 16 + line % 16 * 2 + group % 2;
    });
  }

  DType type;
  int64_t lines;
  int64_t depth;
  std::vector<int> codes;
  std::vector<int> scales;
};

inline float mx_bias_at(int64_t column) { return static_cast<float>(column % 7 - 3); }

inline int wrong_in_product(const std::vector<float>& c, const MxMatrix& a, const MxMatrix& b,
                            bool has_bias = false, int passes = 1) {
  int wrong = 0;
  for (int64_t i = 0; i < a.lines * b.lines; ++i) {
    double sum = has_bias ? mx_bias_at(i % b.lines) : 0;
    for (int64_t k = 0; k < a.depth; ++k) sum += passes * a.at(i / b.lines, k) * b.at(i % b.lines, k);
    wrong += c.at(i) == sum || (std::isnan(c.at(i)) && std::isnan(sum)) ? 0 : 1;
  }
  return wrong;
}

inline float* upload_mx_bias(KernelRig& rig, int64_t count) {
  std::vector<float> bias(count);
  for (int64_t i = 0; i < count; ++i) bias[i] = mx_bias_at(i);
  return rig.upload(bias);
}

// The findings of a kernel that may also end in a fault.
inline std::string trouble_in(FullyCheckedRig& rig, const std::function<void()>& launch) {
  try {
    launch();
  } catch (const Fault& fault) {
    return std::string(name_of(fault.finding().kind)) + ": " + fault.finding().message;
  }
  return rig.errors();
}

}  // namespace aicsim::test
