// The worker's connection to Python. src/python/aicsim/_channel.py is the other end.
//
// Messages go over a Unix socket. Each is two 64-bit lengths, then that much JSON, and then that many bytes
// of payload. The bytes of arrays go through the window, a few megabytes of shared memory that stay in the
// host's cache. Sending them over the socket would take about twice as long.
#pragma once

#include <span>

#include "io/json_input.h"

namespace aicsim {

// If Python has gone, a transfer throws a Fault of kind Incomplete.
class Channel {
 public:
  // Receives Python's first message, which names the window's descriptor and size.
  explicit Channel(int socket);
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  struct Message {
    std::string json;
    std::string payload;
  };

  [[nodiscard]] int descriptor() const { return socket_; }
  [[nodiscard]] std::span<std::byte> window() const { return window_; }

  // Returns nothing once the other end is closed.
  [[nodiscard]] std::optional<Message> receive_request() const;
  void send(const Json& json, std::span<const std::byte> payload = {}) const;
  // Python answers each order to fill or to empty part of the window with an empty message, once it has.
  void await_answer() const;

 private:
  [[nodiscard]] std::optional<Message> receive() const;
  [[nodiscard]] bool receive_into(std::span<std::byte> bytes) const;
  void send_all(std::span<const std::byte> bytes) const;

  int socket_;
  std::span<std::byte> window_;
};

}  // namespace aicsim
