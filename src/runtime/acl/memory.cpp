// The ACL calls that allocate, copy and fill memory.
#include <sys/mman.h>

#include <cstring>

#include "runtime/host_thread.h"

namespace aicsim {
namespace {

// Sizes are cut to this, which exceeds any address space and yet cannot overflow when rounded or added to.
constexpr size_t kLargestSize = size_t{1} << 48;

constexpr EnumNames<aclrtMemcpyKind, 4> kCopyKindNames{"ACL_MEMCPY_HOST_TO_HOST", "ACL_MEMCPY_HOST_TO_DEVICE",
                                                       "ACL_MEMCPY_DEVICE_TO_HOST",
                                                       "ACL_MEMCPY_DEVICE_TO_DEVICE"};

[[noreturn]] void fail(FindingKind kind, std::string message, std::string fix = {}) {
  throw Fault(
      this_host().device.at_host_line({.kind = kind, .message = std::move(message), .fix = std::move(fix)}));
}

void require(bool holds, std::string_view otherwise) {
  if (!holds) throw AclRefusal{ACL_ERROR_INVALID_PARAM, std::string(otherwise)};
}

void require_room(size_t count, size_t room) {
  if (count <= room) return;
  throw AclRefusal{ACL_ERROR_INVALID_PARAM,
                   fmt::format("{} bytes do not fit a destination of {}", count, room)};
}

Bytes as_bytes(size_t size) { return {static_cast<int64_t>(std::min(size, kLargestSize))}; }

bool on_device(const void* pointer) { return HostThread::current->device_memory.contains(pointer); }

// Returns the pinned allocation (one from aclrtMallocHost) that holds the pointer, or an empty span.
std::span<const std::byte> pinned_around(const void* pointer) {
  const auto& allocations = this_host().acl.pinned;
  const auto after = allocations.upper_bound(static_cast<const std::byte*>(pointer));
  if (after == allocations.begin()) return {};
  const auto [base, size] = *std::prev(after);
  return pointer < base + size ? std::span(base, size) : std::span<const std::byte>();
}

struct CopiedRange {
  AccessKind kind;
  const void* start;
  size_t size;
};

HostAction action_on(std::initializer_list<CopiedRange> ranges, HostAction::Kind kind,
                     std::string_view call) {
  HostAction action{.kind = kind, .actor = call};
  const GlobalMemory& global = this_host().device.memory().global();
  for (const CopiedRange& range : ranges) {
    // Host memory that is not pinned is left out. No copy uses it after its call returns, and malloc may hand
    // its addresses to another thread.
    if (kind == HostAction::Kind::Free || on_device(range.start) || !pinned_around(range.start).empty())
      action.accesses.add(range.kind, global.address_of(range.start), as_bytes(range.size));
  }
  return action;
}

// Announces a copy or a fill, so that it can be checked for races. A call with no stream blocks. A call with
// a stream waits for everything on that stream if it uses host memory that is not pinned, as on a card.
void order_copy(std::string_view call, std::optional<aclrtStream> stream,
                std::initializer_list<CopiedRange> ranges) {
  AclState& acl = this_host().acl;
  acl.expect_device(call);
  HostAction action = action_on(ranges, HostAction::Kind::Copy, call);
  if (!stream) return acl.announce_blocking_copy(std::move(action));
  const TaskId task = acl.enqueue(*stream, std::move(action));
  for (const CopiedRange& range : ranges) {
    if (on_device(range.start)) continue;
    if (pinned_around(range.start).empty()) return acl.await_stream(*stream);
    const auto begin = reinterpret_cast<uintptr_t>(range.start);
    acl.busy_buffers.add({begin, begin + range.size, range.kind}, task);
  }
}

void order_free(std::string_view call, const void* start, size_t size) {
  this_host().acl.announce(action_on({{AccessKind::Write, start, size}}, HostAction::Kind::Free, call));
}

// Checks the bounds of one side of a copy. The size of host memory is known only if that memory is pinned.
void check_range(std::string_view call, const void* pointer, size_t size, AccessKind kind) {
  require(pointer != nullptr, "a pointer is null");
  if (on_device(pointer)) {
    this_host().device.host_view(pointer, as_bytes(size), kind, call);
    return;
  }
  const std::span<const std::byte> pinned = pinned_around(pointer);
  if (pinned.empty()) return;
  const auto offset = static_cast<size_t>(static_cast<const std::byte*>(pointer) - pinned.data());
  if (size <= pinned.size() - offset) return;
  fail(FindingKind::OutOfBounds,
       fmt::format("{} {} {} bytes at offset {} of a host allocation of {} bytes", call,
                   kind == AccessKind::Read ? "reads" : "writes", size, offset, pinned.size()));
}

void copy(std::optional<aclrtStream> stream, std::string_view call, void* to, size_t room, const void* from,
          size_t count, aclrtMemcpyKind kind) {
  require(kind >= ACL_MEMCPY_HOST_TO_HOST && kind <= ACL_MEMCPY_DEFAULT, "there is no such kind of copy");
  if (count == 0) return;
  require_room(count, room);
  require(from != nullptr && to != nullptr, "a pointer is null");
  const auto actual = static_cast<aclrtMemcpyKind>((on_device(from) ? 2 : 0) + (on_device(to) ? 1 : 0));
  if (kind != actual && kind != ACL_MEMCPY_DEFAULT) {
    fail(FindingKind::InvalidArgument,
         fmt::format("{} is given {}, but its pointers make it {}", call, kCopyKindNames[kind],
                     kCopyKindNames[actual]),
         "the destination comes first, then the source");
  }
  order_copy(call, stream, {{AccessKind::Read, from, count}, {AccessKind::Write, to, count}});
  if (actual == ACL_MEMCPY_DEVICE_TO_DEVICE)
    return this_host().device.copy_within(to, from, as_bytes(count), call);
  check_range(call, from, count, AccessKind::Read);
  check_range(call, to, count, AccessKind::Write);
  std::memmove(to, from, count);
}

aclError copy_on(std::optional<aclrtStream> stream, std::string_view call, void* to, size_t room,
                 const void* from, size_t count, aclrtMemcpyKind kind) {
  return acl_call(call, [&](AclState& acl) {
    acl.require_stream(stream.value_or(nullptr));
    copy(stream, call, to, room, from, count, kind);
  });
}

aclError fill_on(std::optional<aclrtStream> stream, std::string_view call, void* to, size_t room, int value,
                 size_t count) {
  return acl_call(call, [&](AclState& acl) {
    acl.require_stream(stream.value_or(nullptr));
    require_room(count, room);
    check_range(call, to, count, AccessKind::Write);
    if (count > 0) order_copy(call, stream, {{AccessKind::Write, to, count}});
    std::memset(to, value, count);
  });
}

aclError allocate(std::string_view call, void** pointer, size_t size) {
  return acl_call(call, [&](AclState& acl) {
    acl.expect_device(call);
    output(pointer) = nullptr;
    require(size > 0, "the size is 0");
    GlobalMemory& global = acl.device.memory().global();
    const std::optional<Address> start = global.allocate_for_program(as_bytes(size), acl.device.host_place());
    if (!start) {
      throw AclRefusal{
          ACL_ERROR_RT_MEMORY_ALLOCATION,
          fmt::format("{} bytes are asked for, and the device has {} left", size, global.available().count)};
    }
    *pointer = global.pointer_to(*start);
  });
}

}  // namespace

extern "C" {

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, devPtr, size);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, devPtr, (as_bytes(size).count + 31) / 32 * 32);
}

aclError aclrtFree(void* devPtr) {
  return acl_call(__func__, [&](AclState& acl) {
    require(devPtr != nullptr, "the pointer is null");
    GlobalMemory& global = acl.device.memory().global();
    if (const Allocation* allocation = global.find(global.address_of(devPtr)))
      order_free("aclrtFree", global.pointer_to({.offset = allocation->offset}), allocation->size.count);
    if (!acl.device.free(devPtr)) {
      fail(FindingKind::InvalidArgument,
           "aclrtFree is given a pointer that aclrtMalloc did not return, or that was freed already");
    }
  });
}

// The memory is made of whole pages, as it is with the vendor's driver.
aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return acl_call(__func__, [&](AclState& acl) {
    acl.expect_device("aclrtMallocHost");
    output(hostPtr) = nullptr;
    require(size > 0, "the size is 0");
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
      throw AclRefusal{ACL_ERROR_RT_MEMORY_ALLOCATION, fmt::format("the host cannot spare {} bytes", size)};
    acl.pinned[static_cast<std::byte*>(pages)] = size;
    *hostPtr = pages;
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return acl_call(__func__, [&](AclState& acl) {
    require(hostPtr != nullptr, "the pointer is null");
    const auto allocation = acl.pinned.extract(static_cast<std::byte*>(hostPtr));
    require(!allocation.empty(), "aclrtMallocHost did not return the pointer, or it was freed already");
    order_free("aclrtFreeHost", hostPtr, allocation.mapped());
    munmap(hostPtr, allocation.mapped());
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
  return acl_call(__func__, [&](AclState& acl) {
    output(free) = acl.device.memory().global().available().count;
    output(total) = acl.device.product().memory.size[Space::Gm].count;
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return copy_on(std::nullopt, __func__, dst, destMax, src, count, kind);
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return copy_on(stream, __func__, dst, destMax, src, count, kind);
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  return acl_call(__func__, [&](AclState&) {
    require(width > 0 && width <= spitch && width <= dpitch, "the width is 0, or exceeds a pitch");
    for (size_t row = 0; row < height; ++row) {
      copy(std::nullopt, "aclrtMemcpy2d", static_cast<std::byte*>(dst) + row * dpitch, dpitch,
           static_cast<const std::byte*>(src) + row * spitch, width, kind);
    }
  });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return fill_on(std::nullopt, __func__, devPtr, maxCount, value, count);
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  return fill_on(stream, __func__, devPtr, maxCount, value, count);
}

}  // extern "C"

}  // namespace aicsim
