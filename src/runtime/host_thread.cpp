#include "runtime/host_thread.h"

#include <cxxabi.h>

#include <cstdio>
#include <cstring>
#include <iostream>

#include "ascendc/core/core_context.h"
#include "io/log.h"
#include "runtime/scoped_value.h"

namespace aicsim {
namespace {

// The exceptions that a thread is handling or has in flight: __cxa_eh_globals of the Itanium C++ ABI.
struct ExceptionState {
  void* caught;
  unsigned uncaught;
};

AddressRange range_of(const Arena& arena) {
  const auto base = reinterpret_cast<uintptr_t>(arena.base());
  return {base, base + arena.size()};
}

}  // namespace

HostThread::HostThread(Module& its_module, std::optional<std::shared_ptr<void>> owner)
    : owner_(std::move(owner)),
      api_scope_(its_module.api_context),
      module(its_module),
      device_memory(range_of(module.host.device.memory().arena())),
      watched(&module.host.acl.busy_buffers.hull()) {}

void HostThread::run(const std::function<void()>& code) {
  ExceptionState before{};
  std::memcpy(&before, abi::__cxa_get_globals(), sizeof before);
  std::jmp_buf here;
  const ScopedValue way_out(way_out_, &here);
  if (setjmp(here) == 0) return code();
  // The abandoned frames, or those of a kernel, may have been inside a catch block or unwinding.
  std::memcpy(static_cast<void*>(abi::__cxa_get_globals()), &before, sizeof before);
}

void HostThread::abandon() {
  if (way_out_ != nullptr) std::longjmp(*way_out_, 1);
}

void HostThread::exit(int status) {
  module.exit_status = status;
  if (is_programs_own() || way_out_ == nullptr) {
    if (module.host.on_stray_exit) module.host.on_stray_exit(status);
    module.has_ended = true;
  }
  abandon();
}

void HostThread::stop_if_ended() {
  if (module.has_ended && !api::on_core()) abandon();
}

int run_host_code(const std::function<int()>& code) {
  Module& module = HostThread::current->module;
  if (module.has_ended) throw Fault(FindingKind::BadInput, "the program has ended; load it again to run it");
  HostThread::current->run([&] {
    try {
      const int status = code();
      if (!module.has_ended) module.exit_status = status;
    } catch (const Fault&) {
      const std::lock_guard lock(module.host.mutex);
      if (!module.failure) module.failure = std::current_exception();
    }
  });
  std::cout.flush();
  std::fflush(nullptr);
  const std::lock_guard lock(module.host.mutex);
  if (module.failure) std::rethrow_exception(std::exchange(module.failure, nullptr));
  return module.exit_status;
}

bool serve_host(const std::function<void()>& action) {
  if (api::on_core()) {
    api::core().port.fail({.kind = FindingKind::InvalidArgument,
                           .message = "a kernel cannot launch kernels, exit or call the host's runtime API"});
  }
  if (Embedding::of_process != nullptr) return Embedding::of_process().serve(action);
  HostThread* const thread = HostThread::current;
  if (thread == nullptr) {
    log_warning(
        "a call to the runtime fails, because its thread is not one of a running program; start "
        "threads with std::thread or pthread_create");
    return false;
  }
  Module& module = thread->module;
  {
    const std::lock_guard lock(module.host.mutex);
    try {
      if (!module.failure && !module.has_ended) action();
    } catch (...) {
      module.failure = std::current_exception();
    }
    if (!module.failure && !module.has_ended) return true;
    if (module.failure && thread->way_out_ == nullptr && !thread->is_programs_own())
      std::rethrow_exception(
          std::exchange(module.failure, nullptr));  // The throw crosses none of the user's frames.
  }
  if (!thread->is_programs_own() || module.has_ended) thread->abandon();
  return false;
}

// A plugin is linked to enter its catch blocks through this function. Ascend C's host calls, such as tiling
// functions, bypass serve_host and throw Faults through the user's frames. If the user's code catches a
// Fault, the program must still end.
extern "C" void* __wrap___cxa_begin_catch(void* exception) {
  void* object = abi::__cxa_begin_catch(exception);
  const std::type_info* caught = abi::__cxa_current_exception_type();
  if (!api::on_core() && caught != nullptr && *caught == typeid(Fault)) serve_host([] { throw; });
  return object;
}

}  // namespace aicsim
