#include "runtime/acl/acl_state.h"

#include <sys/mman.h>

#include "runtime/host_thread.h"

namespace aicsim {
namespace {

constexpr EnumNames<HandleKind, 12> kHandleNames{"context", "stream", "event",       "tensor",
                                                 "scalar",  "array",  "array",       "array",
                                                 "list",    "list",   "data buffer", "tensor description"};

// Handles are never dereferenced. They start far from the small numbers that an uninitialised one often
// holds.
constexpr uintptr_t kFirstHandle = 0xAC1'0000;

}  // namespace

AclState::AclState(Device& its_device) : device(its_device) {
  default_context = create(HandleKind::Context);
  device.attach(*this);
}

AclState::~AclState() {
  device.detach(*this);
  for (const auto& [start, size] : pinned) munmap(start, size);
}

void AclState::reset() {
  order.reset();
  busy_buffers.release(order.awaited());
  bound_threads_.clear();
  device_holds = device_number = 0;
  initialized = has_warned_of_no_device_ = false;
  last_error = ACL_SUCCESS;
  last_message.reset();
}

void* AclState::create(HandleKind kind) {
  const uintptr_t handle = kFirstHandle + handles_made_++;
  handles_.emplace(handle, Handle{kind});
  return reinterpret_cast<void*>(handle);
}

AclState::Handle& AclState::find(HandleKind kind, const void* handle) {
  const auto found = handles_.find(reinterpret_cast<uintptr_t>(handle));
  if (found != handles_.end() && found->second.kind == kind) return found->second;
  throw AclRefusal{handle == nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_PARAM_INVALID,
                   fmt::format("the {} was never created, or has been destroyed", kHandleNames[kind])};
}

void AclState::destroy(HandleKind kind, const void* handle) {
  find(kind, handle);
  handles_.erase(reinterpret_cast<uintptr_t>(handle));
}

bool AclState::is_stream(const void* handle) const {
  const auto found = handles_.find(reinterpret_cast<uintptr_t>(handle));
  return handle == nullptr || (found != handles_.end() && found->second.kind == HandleKind::Stream);
}

void AclState::require_stream(const void* handle) {
  if (handle != nullptr) find(HandleKind::Stream, handle);
}

StreamId AclState::stream_id(aclrtStream stream) const {
  return static_cast<StreamId>(reinterpret_cast<uintptr_t>(stream != nullptr ? stream : current_context()));
}

aclrtContext AclState::current_context() const {
  const auto found = bound_threads_.find(std::this_thread::get_id());
  return found != bound_threads_.end() ? found->second : default_context;
}

void AclState::bind_thread(aclrtContext context) {
  bound_threads_[std::this_thread::get_id()] = context;
  has_warned_of_no_device_ = false;
}

void AclState::expect_device(std::string_view call) {
  if (device_holds > 0 && bound_threads_.contains(std::this_thread::get_id())) return;
  if (std::exchange(has_warned_of_no_device_, true)) return;
  const std::string_view when = device_holds > 0         ? "on a thread that has set no device or context"
                                : bound_threads_.empty() ? "before aclrtSetDevice"
                                                         : "after aclrtResetDevice";
  device.findings().add(
      device.at_host_line({.severity = Severity::Warning,
                           .kind = FindingKind::InvalidArgument,
                           .message = fmt::format("{} comes {}, so it would fail on a card", call, when),
                           .fix = "call aclrtSetDevice first on each thread, and aclrtResetDevice last"}));
}

void AclState::announce(HostAction action) {
  if (!action.site) action.site = [&] { return device.host_site(); };
  const StreamClock awaited = order.awaited();
  action.thread = order.thread_number();
  action.has_other_threads = order.has_unjoined_threads();
  action.awaited_by_host = &awaited;
  action.awaited_by_stream = action.task ? &order.order_after(action.task->stream) : &awaited;
  device.announce(action);
}

TaskId AclState::enqueue(aclrtStream stream, HostAction action) {
  const TaskId task = order.enqueue(stream_id(stream));
  action.task = task;
  action.is_on_default_stream = stream == nullptr;
  announce(std::move(action));
  return task;
}

// A task that another thread queues later may still race with this copy, and the race checker remembers only
// tasks. So if there are other threads, the copy becomes a task on a stream that only this thread uses.
void AclState::announce_blocking_copy(HostAction action) {
  if (!order.has_unjoined_threads()) return announce(std::move(action));
  const auto own_stream = static_cast<StreamId>(order.thread_number());
  action.task = order.enqueue(own_stream);
  action.blocks = true;
  announce(std::move(action));
  order.await_stream(own_stream);
}

void AclState::announce_exit() {
  HostAction action{.kind = HostAction::Kind::Exit, .site = [] { return SiteId::Unknown; }};
  const GlobalMemory& global = device.memory().global();
  for (const HostBuffers::Use& use : busy_buffers.destinations()) {
    action.accesses.add(AccessKind::Read, global.address_of(reinterpret_cast<const void*>(use.begin)),
                        Bytes{static_cast<int64_t>(use.end - use.begin)});
  }
  if (!action.accesses.empty()) announce(std::move(action));
}

void AclState::await(const StreamClock& clock) {
  order.await(clock);
  busy_buffers.release(order.awaited());
}

void AclState::await_stream(aclrtStream stream) {
  order.await_stream(stream_id(stream));
  busy_buffers.release(order.awaited());
}

void AclState::await_device() {
  order.await_all();
  busy_buffers.release(order.awaited());
}

aclError acl_call(std::string_view name, const std::function<void(AclState&)>& body) {
  aclError result = ACL_SUCCESS;
  const bool served = serve_host([&] {
    AclState& acl = this_host().acl;
    try {
      body(acl);
    } catch (const AclRefusal& refusal) {
      result = acl.last_error = refusal.code;
      acl.last_message = fmt::format("{} returns error {}: {}", name, refusal.code, refusal.cause);
      Device& device = acl.device;
      device.findings().add(device.at_host_line({.severity = Severity::Warning,
                                                 .kind = refusal.code == ACL_ERROR_RT_MEMORY_ALLOCATION
                                                             ? FindingKind::Capacity
                                                             : FindingKind::InvalidArgument,
                                                 .message = *acl.last_message}));
    }
  });
  return served ? result : ACL_ERROR_FAILURE;
}

}  // namespace aicsim
