#include "ascendc/matmul/service.h"

#include <algorithm>
#include <deque>

#include "ascendc/core/checks.h"
#include "ascendc/matmul/engine.h"
#include "ascendc/matmul/tscm.h"
#include "ascendc/sync/events.h"

namespace aicsim::api::mm {
namespace {

using Kind = Request::Kind;

// Carries out a request on this core's cube. `reply` is called with the pipe whose work must end before the
// answer is sent.
void perform(Request& request, const std::function<void(Pipe)>& reply) {
  auto& engine = core().state<Engine>();
  const Gemm& gemm = request.gemm;
  switch (request.kind) {
    case Kind::Multiply:
      engine.multiply(request.owner, gemm, request.tiles, request.accumulates, request.l0c);
      return reply(Pipe::Cube);
    case Kind::Store: engine.store(request.owner, gemm, request.targets); return reply(store_pipe());
    case Kind::Run: {
      const bool shows_order = request.targets.front().placement == Placement::InTurn;
      engine.run(gemm, shows_order ? TileOrder::for_iterate(gemm) : TileOrder::for_reuse(gemm),
                 request.targets, [] {});
      return reply(store_pipe());
    }
    case Kind::Stream: {
      const TileOrder order = TileOrder::for_iterate(gemm);
      int64_t made = 0;
      return engine.run(gemm, order, request.targets, [&] {
        if (++made % (order.size() / request.parts) == 0) reply(store_pipe());
      });
    }
    case Kind::Release: engine.drop_shared_input(); return reply(Pipe::Scalar);
    case Kind::Load:
      order_pipes(Pipe::Mte1, Pipe::Mte2);
      barrier(Pipe::Mte2);
      request.copy();
      order_pipes(Pipe::Mte2, Pipe::Mte1);
      return reply(Pipe::Mte2);
    case Kind::Leave: return;
  }
}

Request& request_in(Message& message) { return std::any_cast<Request&>(message.body); }

// Returns whether both vector cores make this request, to be carried out once.
bool is_joint(const Request& request) { return request.gemm.spec != nullptr && request.gemm.shares_both(); }

// Merges both cores' copies of a joint request into `first`. If each tile is split between the two cores,
// `first` gains the destinations of the second core's halves.
void join(Request& first, const Request& second) {
  if (second.kind == Kind::Release) return;
  if (first.kind != second.kind || first.gemm.spec != second.gemm.spec) {
    fail_with_fix(FindingKind::SyncMisuse,
                  "the two vector cores make different calls on a Matmul that shares both A and B",
                  "make the same calls on both cores, in the same order");
  }
  for (const Target& target : second.targets) {
    if (target.halving != Halving::None) first.targets.push_back(target);
  }
}

class Server {
 public:
  void run() {
    while (clients_ > 0) {
      std::vector<Message> group{next(holder_)};
      while (is_joint(request_in(group.front())) && std::ssize(group) < clients_) {
        Message other = next(group.front().sender == 1 ? 2 : 1);
        is_joint(request_in(other)) ? group.push_back(std::move(other)) : answer({&other, 1});
      }
      answer(group);
    }
  }

 private:
  Message next(std::optional<int> sender) {
    const auto may_go = [&](const Message& message) { return !sender || message.sender == sender; };
    while (std::ranges::none_of(waiting_, may_go)) waiting_.push_back(core().port.receive({kSyncChannel}));
    const auto first = std::ranges::find_if(waiting_, may_go);
    Message message = std::move(*first);
    waiting_.erase(first);
    return message;
  }

  void answer(std::span<Message> group) {
    CorePort& port = core().port;
    // Vector core 0's request is carried out, unless that is only a Release, as from IterateAll with fakeMsg.
    std::ranges::sort(group, {}, [](const Message& message) {
      return std::pair(std::any_cast<const Request&>(message.body).kind == Kind::Release, message.sender);
    });
    Request& request = request_in(group.front());
    port.act_for(group.front().site);
    if (group.size() > 1) join(request, request_in(group.back()));
    perform(request, [&](Pipe after) {
      for (Message& message : group) {
        if (const std::optional<uint8_t> channel = request_in(message).reply_channel)
          port.send({static_cast<uint8_t>(message.sender), *channel, after}, {});
      }
    });
    port.act_for(std::nullopt);
    if (request.kind == Kind::Leave) --clients_;
    if (request.kind == Kind::Load) return;
    const bool holds = request.kind == Kind::Multiply && group.size() == 1;
    holder_ = holds ? std::optional(group.front().sender) : std::nullopt;
  }

  int clients_ = vector_cores_in_block();
  std::deque<Message> waiting_;
  // The vector core whose tile waits in L0C. The other core's requests wait until it is fetched.
  std::optional<int> holder_;
};

}  // namespace

void submit(Request request) {
  request.gemm.tscm = tscm_taken();
  if (!core_has(Pipe::Cube)) {
    return core().port.send({.to = 0, .channel = kSyncChannel, .after = Pipe::Mte3}, std::move(request));
  }
  perform(request, [](Pipe) {});
  // The vector unit stored C by way of free UB, which may become the kernel's next buffer.
  if (store_pipe() == Pipe::Vector && !request.gemm.scratch) order_pipes(Pipe::Vector, Pipe::Mte2);
}

void submit_and_wait(Request request) {
  request.reply_channel = kSyncChannel;
  submit(std::move(request));
  await_reply(kSyncChannel);
}

void await_reply(uint8_t channel) {
  if (!core_has(Pipe::Cube)) core().port.receive({channel});
}

void serve() { Server().run(); }

int vector_cores_in_block() { return core().role.kernel == KernelKind::Mix ? 2 : 1; }

}  // namespace aicsim::api::mm
