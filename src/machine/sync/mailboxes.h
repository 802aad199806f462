// Messages between the cores of one block, such as a vector core's request that the cube core run a Matmul. A
// message is posted when its Send is issued, travels once that Send has ended, and waits in its channel, in
// order of arrival, for a Receive.
#pragma once

#include <deque>
#include <map>

#include "isa/core_port.h"
#include "machine/sync/cross_core_flags.h"

namespace aicsim {

class Mailboxes {
 public:
  explicit Mailboxes(Cycles latency) : latency_(latency) {}

  void post(CoreId sender, uint64_t sequence, Message message) {
    posted_.emplace(std::pair(sender, sequence), std::move(message));
  }

  void deliver(const Signal& send, CoreId receiver, int channel) {
    auto posted = posted_.extract({send.set.core, send.set.sequence});
    inboxes_[{receiver, channel}].push_back({{send, send.end + latency_}, std::move(posted.mapped())});
  }

  // Returns the arrival of the channel's oldest message, or null if the channel has no message.
  [[nodiscard]] const RaisedFlag* peek(CoreId receiver, int channel) const {
    const auto inbox = inboxes_.find({receiver, channel});
    return inbox == inboxes_.end() || inbox->second.empty() ? nullptr : &inbox->second.front().arrival;
  }

  Message take(CoreId receiver, int channel) {
    std::deque<Letter>& inbox = inboxes_.at({receiver, channel});
    Message message = std::move(inbox.front().message);
    inbox.pop_front();
    return message;
  }

  void discard_unread(CoreId receiver) {
    inboxes_.erase(inboxes_.lower_bound({receiver, 0}), inboxes_.upper_bound({receiver, UINT8_MAX}));
  }

 private:
  struct Letter {
    RaisedFlag arrival;
    Message message;
  };

  Cycles latency_;
  std::map<std::pair<CoreId, uint64_t>, Message> posted_;
  std::map<std::pair<CoreId, int>, std::deque<Letter>> inboxes_;
};

}  // namespace aicsim
