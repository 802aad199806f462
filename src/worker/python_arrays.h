// The arrays of one call from Python. They stay in Python's memory, and their bytes pass through the
// channel's window, a piece at a time, into GM and back.
#pragma once

#include <deque>
#include <nlohmann/json.hpp>

#include "launch/caller.h"
#include "worker/channel.h"

namespace aicsim {

class PythonArrays final : public LaunchCaller {
 public:
  // `buffers` lists the "bytes" of each buffer, and its "defined" parts as pairs of start and size.
  PythonArrays(const JsonNode& buffers, const Channel& channel);

  // Says which array each output of an operator is: {"input": POSITION}, {"output": POSITION} for one that
  // Python passed, the "buffer", "dtype" and "shape" of a new one, or null.
  [[nodiscard]] const Json& outputs() const { return outputs_; }

  [[nodiscard]] const CallerBuffer& buffer(int64_t index) const override { return buffers_.at(index); }
  void supply_outputs(std::span<const Argument> inputs, std::span<Argument> outputs) override;
  void read(const CallerArray& from, std::span<std::byte> bytes) override;
  void write(const CallerBuffer& to, std::span<const std::byte> bytes) override;

 private:
  const Channel& channel_;
  std::deque<CallerBuffer> buffers_;
  Json outputs_;
};

}  // namespace aicsim
