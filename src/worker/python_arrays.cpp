#include "worker/python_arrays.h"

#include <cstring>

#include "isolation/child_process.h"
#include "launch/arguments.h"

namespace aicsim {

PythonArrays::PythonArrays(const JsonNode& buffers, const Channel& channel) : channel_(channel) {
  for (const JsonNode& node : buffers.list()) {
    CallerBuffer buffer{std::ssize(buffers_), {node.at("bytes").integer(0)}};
    for (const JsonNode& part : node.at("defined").list()) {
      const std::vector<JsonNode> pair = part.list();
      buffer.defined.emplace_back(Bytes{pair.at(0).integer()}, Bytes{pair.at(1).integer()});
    }
    buffers_.push_back(std::move(buffer));
  }
}

void PythonArrays::supply_outputs(std::span<const Argument> inputs, std::span<Argument> outputs) {
  for (Argument& output : outputs) {
    auto* tensor = std::get_if<TensorArgument>(&output.form);
    if (const auto* alias = std::get_if<Argument::Alias>(&output.form)) {
      const auto input = std::ranges::find(inputs, alias->target, &Argument::name);
      outputs_.push_back({{"input", input - inputs.begin()}});
    } else if (std::holds_alternative<Argument::Null>(output.form)) {
      outputs_.push_back(nullptr);
    } else if (tensor == nullptr || tensor->array) {
      outputs_.push_back({{"output", outputs_.size()}});
    } else {
      buffers_.push_back({std::ssize(buffers_), tensor->type.size()});
      tensor->array = {&buffers_.back()};
      outputs_.push_back({{"buffer", buffers_.back().index},
                          {"dtype", name_of(tensor->type.element())},
                          {"shape", tensor->type.shape}});
    }
  }
}

void PythonArrays::read(const CallerArray& from, std::span<std::byte> bytes) {
  const std::span<const std::byte> window = channel_.window();
  for (size_t done = 0; done < bytes.size(); done += window.size()) {
    const size_t size = std::min(window.size(), bytes.size() - done);
    channel_.order({{"read", from.buffer->index}, {"offset", from.offset.count + done}, {"bytes", size}});
    std::memcpy(&bytes[done], window.data(), size);
  }
}

void PythonArrays::write(const CallerBuffer& to, std::span<const std::byte> bytes) {
  // The kernel has ended in time, and a timeout now would leave the arrays half written.
  std::signal(kTimeoutSignal, SIG_IGN);
  const std::span<std::byte> window = channel_.window();
  for (size_t done = 0; done < bytes.size(); done += window.size()) {
    const size_t size = std::min(window.size(), bytes.size() - done);
    std::memcpy(window.data(), &bytes[done], size);
    channel_.order({{"write", to.index}, {"offset", done}, {"bytes", size}, {"of", bytes.size()}});
  }
}

}  // namespace aicsim
