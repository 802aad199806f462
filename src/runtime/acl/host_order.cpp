#include "runtime/acl/host_order.h"

namespace aicsim {

void HostOrder::Knowledge::learn(const Knowledge& other) {
  awaited.catch_up_with(other.awaited);
  for (const auto& [stream, clock] : other.queued) queued[stream].catch_up_with(clock);
}

HostOrder::Knowledge& HostOrder::own() {
  const auto found = started_.find(pthread_self());
  return found != started_.end() ? *found->second : main_;
}

TaskId HostOrder::enqueue(StreamId stream) {
  order_after(stream, {{{stream, ++tasks_}}});
  return {stream, tasks_};
}

// Whatever a thread puts on a stream also comes after all that the thread has waited for.
const StreamClock& HostOrder::order_after(StreamId stream, const StreamClock& event) {
  const std::lock_guard lock(mutex_);
  StreamClock& clock = streams_[stream];
  clock.catch_up_with(event);
  clock.catch_up_with(own().awaited);
  own().queued[stream] = clock;
  return clock;
}

void HostOrder::await(const StreamClock& clock) {
  const std::lock_guard lock(mutex_);
  own().awaited.catch_up_with(clock);
}

void HostOrder::await_stream(StreamId stream) {
  const std::lock_guard lock(mutex_);
  if (const auto queued = own().queued.extract(stream)) own().awaited.catch_up_with(queued.mapped());
}

void HostOrder::await_all() {
  const std::lock_guard lock(mutex_);
  for (const auto& [stream, clock] : own().queued) own().awaited.catch_up_with(clock);
  own().queued.clear();
}

StreamClock HostOrder::awaited() {
  const std::lock_guard lock(mutex_);
  return own().awaited;
}

int HostOrder::thread_number() {
  const std::lock_guard lock(mutex_);
  return own().thread_number;
}

// The lock holds the new thread back until its entry in `started_` exists.
void HostOrder::start_thread(const std::function<std::optional<pthread_t>()>& start) {
  const std::lock_guard lock(mutex_);
  ++unjoined_threads_;
  const std::optional<pthread_t> thread = start();
  if (!thread) return static_cast<void>(--unjoined_threads_);
  auto knowledge = std::make_shared<Knowledge>(own());
  knowledge->thread_number = ++threads_started_;
  started_[*thread] = std::move(knowledge);
}

// The entry is looked up before the join, because a new thread may take the id as soon as the join returns.
void HostOrder::join_thread(pthread_t thread, const std::function<bool()>& join) {
  std::unique_lock lock(mutex_);
  const auto found = started_.find(thread);
  const std::shared_ptr<Knowledge> knowledge = found != started_.end() ? found->second : nullptr;
  lock.unlock();
  if (!join() || !knowledge) return;
  lock.lock();
  own().learn(*knowledge);
  std::erase_if(started_, [&](const auto& each) { return each.second == knowledge; });
  if (unjoined_threads_ > 0 && --unjoined_threads_ == 0) released_.clear();
}

void HostOrder::release(const volatile void* object) {
  if (!has_unjoined_threads()) return;
  const std::lock_guard lock(mutex_);
  if (!own().awaited.ended.empty() || !own().queued.empty()) released_[object].learn(own());
}

void HostOrder::acquire(const volatile void* object) {
  if (!has_unjoined_threads()) return;
  const std::lock_guard lock(mutex_);
  if (const auto found = released_.find(object); found != released_.end()) own().learn(found->second);
}

void HostOrder::reset() {
  const std::lock_guard lock(mutex_);
  for (const auto& [stream, clock] : streams_) main_.awaited.catch_up_with(clock);
  started_.clear();
  released_.clear();
  unjoined_threads_ = 0;
}

}  // namespace aicsim
