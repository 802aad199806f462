#include "worker/python_arrays.h"

#include <cstring>

#include "isolation/child_process.h"
#include "launch/arguments.h"

namespace aicsim {
namespace {

// Pieces take turns in the parts of the window, so that Python copies one while this process copies another.
constexpr size_t kWindowParts = 2;

struct Piece {
  size_t offset = 0;  // in the bytes that are moved
  size_t size = 0;
  size_t at = 0;  // in the window
};

std::vector<Piece> pieces_of(size_t bytes, size_t window) {
  const size_t part = window / kWindowParts;
  std::vector<Piece> pieces;
  for (size_t offset = 0; offset < bytes; offset += part)
    pieces.push_back({offset, std::min(part, bytes - offset), pieces.size() % kWindowParts * part});
  return pieces;
}

}  // namespace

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
  const std::vector<Piece> pieces = pieces_of(bytes.size(), channel_.window().size());
  size_t ordered = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    for (; ordered < std::min(i + kWindowParts, pieces.size()); ++ordered) {
      const auto [offset, size, at] = pieces[ordered];
      channel_.send({{"read", from.buffer->index},
                     {"offset", from.offset.count + offset},
                     {"bytes", size},
                     {"at", at}});
    }
    channel_.await_answer();
    std::memcpy(&bytes[pieces[i].offset], &channel_.window()[pieces[i].at], pieces[i].size);
  }
}

void PythonArrays::write(const CallerBuffer& to, std::span<const std::byte> bytes) {
  // The kernel has ended in time, and a timeout now would leave the arrays half written.
  std::signal(kTimeoutSignal, SIG_IGN);
  size_t unanswered = 0;
  for (const auto [offset, size, at] : pieces_of(bytes.size(), channel_.window().size())) {
    if (unanswered == kWindowParts) {
      channel_.await_answer();
      --unanswered;
    }
    std::memcpy(&channel_.window()[at], &bytes[offset], size);
    channel_.send(
        {{"write", to.index}, {"offset", offset}, {"bytes", size}, {"at", at}, {"of", bytes.size()}});
    ++unanswered;
  }
  for (; unanswered > 0; --unanswered) channel_.await_answer();
}

}  // namespace aicsim
