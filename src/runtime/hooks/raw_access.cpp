// Sees the user's loads and stores through raw pointers: the compiler pass plants a call before each. An
// access to device memory is timed and checked. A kernel's access to a static variable is checked for races
// between cores. The host's access to a buffer that a queued copy uses is checked for a race with that copy.
#include "runtime/hooks/raw_access.h"

#include <cerrno>
#include <cstring>

#include "ascendc/core/core_context.h"
#include "runtime/host_thread.h"
#include "securec.h"

namespace aicsim {
namespace {

bool is_device_memory(const void* pointer) {
  return HostThread::current != nullptr && HostThread::current->device_memory.contains(pointer);
}

[[gnu::noinline]] void announce_device_access(const void* pointer, size_t size, AccessKind kind) {
  const auto access = [&] { this_host().device.raw_access(pointer, size, kind); };
  if (api::on_core()) return access();
  serve_host(access);
}

// A byte that no symbol covers counts as a variable of its own.
StaticVariable static_variable_at(int64_t address) {
  const Module& module = HostThread::current->module;
  const auto base = static_cast<int64_t>(module.placement.load_address);
  const auto found = module.symbolizer->variable_at(address - base);
  if (!found) return {"", address, address + 1};
  const int64_t begin = base + static_cast<int64_t>(found->offset);
  return {found->name, begin, begin + static_cast<int64_t>(found->size)};
}

[[gnu::noinline]] void announce_watched_access(const void* pointer, size_t size, AccessKind kind) {
  if (size == 0) return;
  HostThread& thread = *HostThread::current;
  AclState& acl = thread.module.host.acl;
  if (api::on_core()) {
    InstrRef ref = acl.device.kernel_access();
    ref.site = api::core().port.site();  // Get the call stack here: the checkers keep no frame pointers.
    const std::span bytes(static_cast<const std::byte*>(pointer), size);
    return acl.device.announce(StaticAccess{ref, kind, bytes, static_variable_at});
  }
  // Statics are watched only during a launch, so host code that gets here with a static is a signal handler.
  if (thread.module.statics.contains(pointer)) return;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const HostBuffers::Use use{address, address + size, kind};
  if (acl.busy_buffers.is_known_free(use, thread.free_ranges)) return;
  serve_host([&] {
    if (!acl.busy_buffers.take_conflict(use, thread.free_ranges)) return;
    const Address start = acl.device.memory().global().address_of(pointer);
    acl.announce({.kind = HostAction::Kind::HostCode,
                  .actor = "host code",
                  .accesses = {{kind, start, Bytes{static_cast<int64_t>(size)}}}});
  });
}

// A thread that a library's process started may read a tensor before it makes any call of ours.
[[gnu::noinline]] void watch_on_new_thread(const void* pointer, size_t size, AccessKind kind) {
  if (api::HostScope::adopt_thread == nullptr) return;
  api::HostScope::adopt_thread();
  if (is_device_memory(pointer)) announce_device_access(pointer, size, kind);
}

void watch(const void* pointer, size_t size, AccessKind kind) {
  const HostThread* const thread = HostThread::current;
  if (thread == nullptr) [[unlikely]]
    return watch_on_new_thread(pointer, size, kind);
  if (thread->device_memory.contains(pointer)) [[unlikely]] {
    announce_device_access(pointer, size, kind);
  } else if (thread->watched->meets(reinterpret_cast<uintptr_t>(pointer), size)) [[unlikely]] {
    announce_watched_access(pointer, size, kind);
  }
}

}  // namespace

extern "C" {

void __aicsim_read(const void* at, size_t size) { watch(at, size, AccessKind::Read); }
void __aicsim_write(const void* at, size_t size) { watch(at, size, AccessKind::Write); }

// These two stand before the accesses that our own headers make, which matter only in device memory.
void __aicsim_read_device(const void* at, size_t size) {
  if (is_device_memory(at)) announce_device_access(at, size, AccessKind::Read);
}
void __aicsim_write_device(const void* at, size_t size) {
  if (is_device_memory(at)) announce_device_access(at, size, AccessKind::Write);
}

// Announces each byte of a string before reading it. Returns how many it read, counting the closing zero.
size_t __aicsim_read_string(const char* text, size_t limit) {
  size_t length = 0;
  while (length < limit) {
    watch(text + length, 1, AccessKind::Read);
    if (text[length++] == '\0') break;
  }
  return length;
}

// A kernel is passing the pointer `at` to `function`. A library's function has no planted calls, so its
// accesses go unseen, and it could read results that aicsim has put off computing. Announcing a read of the
// first byte makes aicsim compute them now, so that every run sees the same bytes.
void __aicsim_lend(const void* at, const void* function) {
  if (api::on_core() && is_device_memory(at) &&
      !HostThread::current->module.placement.code.contains(function))
    announce_device_access(at, 1, AccessKind::Read);
}

// The rest are the bounds-checked copies of securec.h, which host code and kernels both call.
errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
  if (dest == nullptr || src == nullptr) return EINVAL;
  if (destMax == 0 || count > destMax) return ERANGE;
  watch(src, count, AccessKind::Read);
  watch(dest, count, AccessKind::Write);
  std::memmove(dest, src, count);
  return EOK;
}

errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
  return memmove_s(dest, destMax, src, count);
}

errno_t memset_s(void* dest, size_t destMax, int c, size_t count) {
  if (dest == nullptr) return EINVAL;
  if (destMax == 0 || count > destMax) return ERANGE;
  watch(dest, count, AccessKind::Write);
  std::memset(dest, c, count);
  return EOK;
}

}  // extern "C"

}  // namespace aicsim
