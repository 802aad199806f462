// Tracks which of the device's tasks each thread of a host program can be sure have ended. A task is a launch
// or an asynchronous copy. aicsim runs each task as it is queued, but a card does not: there only the task's
// own stream, events and the synchronising calls order it.
//
// A thread learns what another thread knows when it is started by that thread or joins it, and through a
// lock, a condition variable or an atomic that both use. Each method is about the thread that calls it, and
// any thread may call.
#pragma once

#include <pthread.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "machine/host_events.h"

namespace aicsim {

class HostOrder {
 public:
  TaskId enqueue(StreamId stream);
  // Makes the stream's later tasks follow those of `event`, and returns the tasks that they then follow.
  const StreamClock& order_after(StreamId stream, const StreamClock& event = {});

  // These three record a wait. A wait does not cover a task that another thread merely happens to have
  // queued.
  void await(const StreamClock& clock);
  void await_stream(StreamId stream);
  void await_all();
  // Returns the tasks that the thread has waited for.
  [[nodiscard]] StreamClock awaited();
  // Returns 0 on the main thread. The threads that the program starts are numbered from 1.
  [[nodiscard]] int thread_number();

  [[nodiscard]] bool has_unjoined_threads() const { return unjoined_threads_ > 0; }
  // `start` starts a thread and returns its id, or nothing if that failed.
  void start_thread(const std::function<std::optional<pthread_t>()>& start);
  // `join` joins the thread and returns whether that succeeded.
  void join_thread(pthread_t thread, const std::function<bool()>& join);
  // The thread is about to release a lock or an atomic, or has just acquired one.
  void release(const volatile void* object);
  void acquire(const volatile void* object);

  // Forgets the threads of a program that has ended, and takes all its tasks to have ended too.
  void reset();

 private:
  struct Knowledge {
    StreamClock awaited;
    std::map<StreamId, StreamClock> queued;  // What a wait for each stream would add to `awaited`.
    int thread_number = 0;

    void learn(const Knowledge& other);
  };

  Knowledge& own();

  std::mutex mutex_;
  std::map<StreamId, StreamClock> streams_;
  uint64_t tasks_ = 0;
  Knowledge main_;
  std::map<pthread_t, std::shared_ptr<Knowledge>> started_;
  std::map<const volatile void*, Knowledge> released_;
  int threads_started_ = 0;
  std::atomic<int> unjoined_threads_ = 0;
};

}  // namespace aicsim
