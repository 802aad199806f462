// The operations of a kernel's own scalar code, as aicsim's LLVM pass counts them.
// Compiled kernels hold these values and layouts, so a new ScalarOp may only be added at the end.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "diag/enum_names.h"
#include "diag/site.h"

namespace aicsim {

enum class ScalarOp : uint8_t {
  Alu,
  Multiply,
  Divide,
  Float,
  FloatDivide,
  Conversion,
  Branch,
  Call,
  Load,
  Store,
};
inline constexpr size_t kScalarOpClasses = 10;
inline constexpr EnumNames<ScalarOp, kScalarOpClasses> kScalarOpNames{
    "alu", "multiply", "divide", "float", "float_divide", "conversion", "branch", "call", "load", "store"};

struct ScalarOps {
  std::array<int64_t, kScalarOpClasses> counts{};

  int64_t& operator[](ScalarOp op) { return counts[static_cast<size_t>(op)]; }
  int64_t operator[](ScalarOp op) const { return counts[static_cast<size_t>(op)]; }
  bool operator==(const ScalarOps&) const = default;
};

struct LineOps {
  SourceLine where;
  ScalarOps ops;

  bool operator==(const LineOps&) const = default;
};

// The scalar operations of one launch, summed over its cores.
struct ScalarProfile {
  ScalarOps total;
  std::vector<LineOps> lines;  // Sorted by file, then by line.

  bool operator==(const ScalarProfile&) const = default;
};

// Says that one pass through a piece of straight-line code runs `count` operations of one class at one source
// line. Each compiled source has a table of these rows, and a counter of the passes through each piece.
struct ScalarOpRow {
  uint32_t counter;  // An index into the source's counters.
  uint32_t file;     // An index into the source's file names.
  uint32_t line;
  uint32_t op;  // A ScalarOp.
  uint32_t count;
};

}  // namespace aicsim
