// What host programs have created on one device through the ACL calls: contexts, streams, events and pinned
// host memory. It also tells the device's observers what the host does, and in what order with the device's
// tasks.
#pragma once

#include <thread>

#include "acl/acl_rt.h"
#include "runtime/acl/descriptor.h"
#include "runtime/acl/host_buffers.h"
#include "runtime/acl/host_order.h"
#include "runtime/device.h"

namespace aicsim {

// Thrown by a call that a card would turn down with an error code, leaving the program to go on.
struct AclRefusal {
  aclError code;
  std::string cause;
};

enum class HandleKind : uint8_t {
  Context,
  Stream,
  Event,
  Tensor,
  Scalar,
  IntArray,
  FloatArray,
  BoolArray,
  TensorList,
  ScalarList,
  DataBuffer,
  TensorDesc
};

class AclState final : public Observer {
 public:
  explicit AclState(Device& its_device);
  ~AclState() override;

  // Forgets what a program that has ended did, so that the next program can call aclInit.
  void reset();

  struct Handle {
    HandleKind kind;
    // These two are set when an event is recorded: the time, and the tasks that come before the event.
    std::optional<double> recorded_us;
    StreamClock follows;
    AclDescriptor descriptor;  // This is set for Tensor and the kinds after it.
  };

  void* create(HandleKind kind);
  // These two throw an AclRefusal for anything but a live handle of that kind.
  Handle& find(HandleKind kind, const void* handle);
  void destroy(HandleKind kind, const void* handle);

  // In these three, a null stream is the default stream of the calling thread's context.
  [[nodiscard]] bool is_stream(const void* handle) const;
  void require_stream(const void* handle);
  [[nodiscard]] StreamId stream_id(aclrtStream stream) const;

  // Notes that the calling thread has set the device or a context.
  void bind_thread(aclrtContext context);
  [[nodiscard]] aclrtContext current_context() const;
  [[nodiscard]] bool is_set_up() const { return initialized || !bound_threads_.empty(); }
  // Warns if a card would refuse the call because the calling thread has set no device. Small test programs
  // often set none, so the call goes ahead.
  void expect_device(std::string_view call);

  // These complete an action with its thread, its source line and the tasks it follows, and tell the
  // observers. The first is for what the host does itself, the second for what it queues, and the third for a
  // copy that it waits for.
  void announce(HostAction action);
  TaskId enqueue(aclrtStream stream, HostAction action);
  void announce_blocking_copy(HostAction action);
  // Tells the observers if the program ends while queued copies still write host memory.
  void announce_exit();

  // In these three, the calling thread waits for tasks to end.
  void await(const StreamClock& clock);
  void await_stream(aclrtStream stream);
  void await_device();

  [[nodiscard]] Interests interests() const override { return interests_of(this); }
  void on_launch_end(const LaunchEnd& launch) override { now_us += launch.task_us; }

  Device& device;
  HostOrder order;
  HostBuffers busy_buffers;
  double now_us = 0;          // The time that events record: the sum of all launches so far.
  int device_holds = 0;       // The calls of aclrtSetDevice and aclrtCreateContext that have not been undone.
  int32_t device_number = 0;  // The number under which the program last set the card.
  bool initialized = false;
  aclrtContext default_context = nullptr;
  std::map<std::byte*, size_t, std::less<>> pinned;  // The size of each allocation of aclrtMallocHost.
  aclError last_error = ACL_SUCCESS;
  std::optional<std::string> last_message;

 private:
  std::map<uintptr_t, Handle> handles_;
  uintptr_t handles_made_ = 0;  // No handle is used twice, so a stale one is always recognised.
  std::map<std::thread::id, aclrtContext> bound_threads_;
  bool has_warned_of_no_device_ = false;
};

// Runs the body of the ACL call `name`. An AclRefusal becomes the call's result, and also a warning, since
// few programs look at results.
aclError acl_call(std::string_view name, const std::function<void(AclState&)>& body);

// Returns the object that an output argument points to. Throws an AclRefusal for a null pointer.
template <class T>
T& output(T* pointer) {
  if (pointer == nullptr) throw AclRefusal{ACL_ERROR_INVALID_PARAM, "the pointer for its result is null"};
  return *pointer;
}

}  // namespace aicsim
