// Records how the threads of a host program synchronise, so that the checks of ACL streams know which calls
// are ordered. The user's program is linked to call __wrap_NAME in place of each function NAME that starts or
// joins a thread, or takes or releases a lock. kThreadCalls in toolchain/compiler.cpp lists the same names.
#include <cxxabi.h>
#include <pthread.h>
#include <semaphore.h>

#include <condition_variable>

#include "runtime/host_thread.h"

namespace aicsim {

// This class has the layout of std::thread::_State, which holds a new thread's function and is private. It
// must stay outside the unnamed namespace, where the optimiser would conclude that it has no subclass.
struct ThreadState {
  virtual ~ThreadState() = default;
  virtual void run() = 0;
};

namespace {

void note_release(const volatile void* object) {
  if (HostThread::current != nullptr) this_host().acl.order.release(object);
}

void note_acquire(const volatile void* object) {
  if (HostThread::current != nullptr) this_host().acl.order.acquire(object);
}

int acquired_unless(int error, const volatile void* object) {
  if (error == 0) note_acquire(object);
  return error;
}

// Runs a call that gives the object up while it waits, as a wait on a condition variable does with its mutex.
template <class Wait>
int released_during(const volatile void* object, Wait wait) {
  note_release(object);
  const int result = wait();
  note_acquire(object);
  return result;
}

using ThreadBody = std::function<void()>;

// aicsim's state for a thread that the program started. It must outlast the destructors of the program's own
// thread-local data, which may make ACL calls. So a pthread key owns it, and frees it in the second round of
// key destructors. Creating a thread_local instead would take the dynamic loader's lock, and so deadlock if a
// static constructor, which runs under that lock, waits for the thread.
struct StartedThread {
  HostThread thread;
  bool has_waited_a_round = false;
};

pthread_key_t started_thread_key() {
  static const pthread_key_t kStartedThreadKey = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void* value) {
      auto* started = static_cast<StartedThread*>(value);
      if (std::exchange(started->has_waited_a_round, true)) return delete started;
      pthread_setspecific(started_thread_key(), started);
    });
    return key;
  }();
  return kStartedThreadKey;
}

// Starts a thread by calling `start` with a wrapper of `body`. The wrapper attaches the new thread to the
// calling thread's module (the user's loaded program), and then runs `body`. `start` returns the thread's id,
// or nothing if it failed.
void start_thread(const ThreadBody& body, const std::function<std::optional<pthread_t>(ThreadBody)>& start) {
  // An Embedding adopts any thread at its first call.
  if (HostThread::current == nullptr || Embedding::of_process != nullptr)
    return static_cast<void>(start(body));
  Module& module = HostThread::current->module;
  const auto run = [&module, body, owner = module.host.owner.lock()] {
    auto* started = new StartedThread{HostThread(module, owner)};
    pthread_setspecific(started_thread_key(), started);
    started->thread.run(body);
  };
  module.host.acl.order.start_thread([&] { return start(run); });
}

void join_thread(pthread_t thread, const std::function<bool()>& join) {
  if (HostThread::current == nullptr) return static_cast<void>(join());
  this_host().acl.order.join_thread(thread, join);
  HostThread::current->stop_if_ended();
}

__attribute__((no_sanitize("vptr"))) void run_and_delete(ThreadState* state) {
  state->run();
  delete state;
}

}  // namespace

#define AICSIM_ACQUIRE_HOOK(name, T) \
  int __wrap_##name(T* object) { return acquired_unless(name(object), object); }

#define AICSIM_TIMED_ACQUIRE_HOOK(name, T) \
  int __wrap_##name(T* object, const timespec* until) { return acquired_unless(name(object, until), object); }

#define AICSIM_CLOCKED_ACQUIRE_HOOK(name, T)                             \
  int __wrap_##name(T* object, clockid_t clock, const timespec* until) { \
    return acquired_unless(name(object, clock, until), object);          \
  }

#define AICSIM_RELEASE_HOOK(name, T) \
  int __wrap_##name(T* object) {     \
    note_release(object);            \
    return name(object);             \
  }

extern "C" {

// The compiler pass plants these two around each use of an atomic.
void __aicsim_release(const void* atomic) { note_release(atomic); }
void __aicsim_acquire(const void* atomic) { note_acquire(atomic); }

AICSIM_ACQUIRE_HOOK(pthread_mutex_lock, pthread_mutex_t)
AICSIM_ACQUIRE_HOOK(pthread_mutex_trylock, pthread_mutex_t)
AICSIM_TIMED_ACQUIRE_HOOK(pthread_mutex_timedlock, pthread_mutex_t)
AICSIM_RELEASE_HOOK(pthread_mutex_unlock, pthread_mutex_t)
AICSIM_ACQUIRE_HOOK(pthread_rwlock_rdlock, pthread_rwlock_t)
AICSIM_ACQUIRE_HOOK(pthread_rwlock_tryrdlock, pthread_rwlock_t)
AICSIM_TIMED_ACQUIRE_HOOK(pthread_rwlock_timedrdlock, pthread_rwlock_t)
AICSIM_ACQUIRE_HOOK(pthread_rwlock_wrlock, pthread_rwlock_t)
AICSIM_ACQUIRE_HOOK(pthread_rwlock_trywrlock, pthread_rwlock_t)
AICSIM_TIMED_ACQUIRE_HOOK(pthread_rwlock_timedwrlock, pthread_rwlock_t)
AICSIM_RELEASE_HOOK(pthread_rwlock_unlock, pthread_rwlock_t)
AICSIM_ACQUIRE_HOOK(pthread_spin_lock, pthread_spinlock_t)
AICSIM_ACQUIRE_HOOK(pthread_spin_trylock, pthread_spinlock_t)
AICSIM_RELEASE_HOOK(pthread_spin_unlock, pthread_spinlock_t)
AICSIM_ACQUIRE_HOOK(sem_wait, sem_t)
AICSIM_ACQUIRE_HOOK(sem_trywait, sem_t)
AICSIM_TIMED_ACQUIRE_HOOK(sem_timedwait, sem_t)
AICSIM_RELEASE_HOOK(sem_post, sem_t)

int __wrap_pthread_barrier_wait(pthread_barrier_t* barrier) {
  return released_during(barrier, [&] { return pthread_barrier_wait(barrier); });
}

int __wrap_pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return released_during(mutex, [&] { return pthread_cond_wait(condition, mutex); });
}

int __wrap_pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {
  return released_during(mutex, [&] { return pthread_cond_timedwait(condition, mutex, until); });
}

#if __GLIBC_PREREQ(2, 30)
AICSIM_CLOCKED_ACQUIRE_HOOK(pthread_mutex_clocklock, pthread_mutex_t)
AICSIM_CLOCKED_ACQUIRE_HOOK(pthread_rwlock_clockrdlock, pthread_rwlock_t)
AICSIM_CLOCKED_ACQUIRE_HOOK(pthread_rwlock_clockwrlock, pthread_rwlock_t)
AICSIM_CLOCKED_ACQUIRE_HOOK(sem_clockwait, sem_t)

int __wrap_pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                                  const timespec* until) {
  return released_during(mutex, [&] { return pthread_cond_clockwait(condition, mutex, clock, until); });
}
#endif

int __wrap_pthread_once(pthread_once_t* once, void (*routine)()) {
  if (HostThread::current == nullptr) return pthread_once(once, routine);
  HostThread::current->once_call = {once, routine};
  const auto run = [] {
    const auto own = HostThread::current->once_call;  // A copy, since the routine may call pthread_once too.
    own.second();
    note_release(own.first);
  };
  return acquired_unless(pthread_once(once, run), once);
}

// These two surround the initialisation of a function's static variable.
int __wrap___cxa_guard_acquire(abi::__guard* guard) {
  return acquired_unless(abi::__cxa_guard_acquire(guard), guard);
}

void __wrap___cxa_guard_release(abi::__guard* guard) {
  note_release(guard);
  abi::__cxa_guard_release(guard);
}

// The compiler pass, not the linker, sends pthread_create here.
int aicsim_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                          void* argument) {
  struct Start {
    ThreadBody body;
    std::shared_ptr<void*> result;  // What `routine` returned, for pthread_join.
  };
  const auto trampoline = [](void* start) {
    const std::unique_ptr<Start> own(static_cast<Start*>(start));
    own->body();
    return *own->result;
  };
  const auto result = std::make_shared<void*>();
  int error = 0;
  start_thread([=] { *result = routine(argument); },
               [&](ThreadBody body) {
                 auto* start = new Start{std::move(body), result};
                 error = pthread_create(thread, attributes, trampoline, start);
                 if (error != 0) delete start;
                 return error == 0 ? std::optional(*thread) : std::nullopt;
               });
  return error;
}

int __wrap_pthread_join(pthread_t thread, void** result) {
  int error = 0;
  join_thread(thread, [&] {
    error = pthread_join(thread, result);
    return error == 0;
  });
  return error;
}

// The C++ library makes its own calls to pthread, which the linker cannot redirect. So three of its functions
// are wrapped, by their mangled names: std::thread::_M_start_thread, std::thread::join and
// condition_variable::wait.
void __wrap__ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE(
    std::thread* thread, void*& state, void (* /*unused*/)()) {
  start_thread([raw = static_cast<ThreadState*>(state)] { run_and_delete(raw); },
               [&](ThreadBody body) {
                 *thread = std::thread(std::move(body));
                 return std::optional(thread->native_handle());
               });
  state = nullptr;  // This is the caller's unique_ptr, and the new thread owns its object now.
}

void __wrap__ZNSt6thread4joinEv(std::thread* thread) {
  join_thread(thread->native_handle(), [&] {
    thread->join();
    return true;
  });
}

void __wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(std::condition_variable* condition,
                                                                      std::unique_lock<std::mutex>& lock) {
  note_release(lock.mutex()->native_handle());
  condition->wait(lock);  // NOLINT(bugprone-spuriously-wake-up-functions): the caller has the loop
  note_acquire(lock.mutex()->native_handle());
}

}  // extern "C"

}  // namespace aicsim
