#include "worker/channel.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "report/json/report_json.h"

namespace aicsim {
namespace {

struct MessageSizes {
  uint64_t json = 0;
  uint64_t payload = 0;
};

[[noreturn]] void lose_connection() {
  throw Fault(FindingKind::Incomplete, "the connection to Python is lost");
}

}  // namespace

Channel::Channel(int socket) : socket_(socket) {
  const std::optional<Message> first = receive();
  if (!first) lose_connection();
  const JsonNode window = JsonNode::parse(first->json, "the window");
  const auto file = static_cast<int>(window.at("descriptor").integer());
  const size_t size = window.at("bytes").integer(1);
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  close(file);
  window_ = {static_cast<std::byte*>(start), size};
}

Channel::~Channel() {
  munmap(window_.data(), window_.size());
  close(socket_);
}

// A process that was stopped after an order has left the answer to that order unread.
std::optional<Channel::Message> Channel::receive_request() const {
  std::optional<Message> message = receive();
  while (message && message->json.empty()) message = receive();
  return message;
}

void Channel::send(const Json& json, std::span<const std::byte> payload) const {
  std::string text = json_line(json);
  const MessageSizes sizes{text.size(), payload.size()};
  text.insert(0, reinterpret_cast<const char*>(&sizes), sizeof sizes);
  send_all(std::as_bytes(std::span(text)));
  send_all(payload);
}

void Channel::await_answer() const {
  if (!receive()) lose_connection();
}

std::optional<Channel::Message> Channel::receive() const {
  MessageSizes sizes;
  if (!receive_into(std::as_writable_bytes(std::span(&sizes, 1)))) return std::nullopt;
  Message message{std::string(sizes.json, '\0'), std::string(sizes.payload, '\0')};
  for (std::string* part : {&message.json, &message.payload}) {
    if (!receive_into(std::as_writable_bytes(std::span(*part)))) return std::nullopt;
  }
  return message;
}

bool Channel::receive_into(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket_, bytes.data(), bytes.size(), 0));
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

void Channel::send_all(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count <= 0) lose_connection();
    bytes = bytes.subspan(count);
  }
}

}  // namespace aicsim
