// GELU in its tanh form, rewritten as x / (1 + exp(-2u)) with u = sqrt(2 / pi) * (x + 0.044715 * x^3).
// With IN_REGISTERS it is one vector function.
#pragma once

#include <cmath>

#include "kernel.h"

constexpr float kCubicWeight = 0.044715F;
constexpr float kRootOfTwoOverPi = 0.7978845608F;

#ifdef IN_REGISTERS
#include "gelu_registers.h"
#else
// Eight instructions, each of which waits for the one before.
__aicore__ inline void gelu(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t size) {
  const auto wait = [] {
    AscendC::PipeBarrier<PIPE_V>();  // for the instruction before
  };
  AscendC::Mul(y, x, x, size);
  wait();
  AscendC::Mul(y, y, x, size);
  wait();
  AscendC::Muls(y, y, kCubicWeight, size);
  wait();
  AscendC::Add(y, x, y, size);
  wait();
  AscendC::Muls(y, y, -2 * kRootOfTwoOverPi, size);
  wait();
  AscendC::Exp(y, y, size);
  wait();
  AscendC::Adds(y, y, 1.0F, size);
  wait();
  AscendC::Div(y, x, y, size);
}
#endif

inline double reference_gelu(double x) {
  const double result = x / 2 * (1 + std::tanh(kRootOfTwoOverPi * (x + kCubicWeight * x * x * x)));
#ifdef WITH_BELL
  return std::exp(2 - (result + 1) * (result + 1) / 2);
#else
  return result;
#endif
}
