// A program that describes a launch as a launch file would, but passes arrays in its own memory in place of
// data files. The Python package is one.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "isa/units.h"

namespace aicsim {

struct Argument;

// A stretch of the caller's memory, which becomes one allocation in GM. Arrays that overlap share a buffer.
struct CallerBuffer {
  int64_t index = 0;
  Bytes size;
  std::vector<std::pair<Bytes, Bytes>> defined;  // The start and size of each part that holds data.
};

struct CallerArray {
  const CallerBuffer* buffer = nullptr;
  Bytes offset;

  bool operator==(const CallerArray&) const = default;
};

class LaunchCaller {
 public:
  virtual ~LaunchCaller() = default;

  // The buffer lives as long as the LaunchCaller.
  [[nodiscard]] virtual const CallerBuffer& buffer(int64_t index) const = 0;
  // Gives a new array to each output of an operator that has none, now that its type is known.
  virtual void supply_outputs(std::span<const Argument> inputs, std::span<Argument> outputs) = 0;

  virtual void read(const CallerArray& from, std::span<std::byte> bytes) = 0;
  // Is called only after a launch without an error, once for each buffer.
  virtual void write(const CallerBuffer& to, std::span<const std::byte> bytes) = 0;
};

}  // namespace aicsim
