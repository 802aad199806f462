// The ACL calls for devices, contexts, streams and events, and ACL's small utilities. The simulator runs each
// task as it is queued, so a call that waits only records which tasks the calling thread now knows to have
// ended.
#include <algorithm>
#include <utility>

#include "ascendc/core/core_context.h"
#include "numeric/element.h"
#include "runtime/host_thread.h"
#include "runtime/rt_ffts.h"

namespace aicsim {
namespace {

constexpr int64_t kMostDevices = 16;  // The largest servers, of the A3 series, have this many.

// aicsim's cross-core flags need no memory, so the area that holds them on a card is made up. Programs only
// pass its address on, and test that it is not 0.
constexpr uintptr_t kSyncAreaAddress = 0xFF75'0000;
constexpr uint32_t kSyncAreaBytes = 32;

// aicsim simulates one card, which accepts any id below kMostDevices. Once aclrtSetDevice or a new context
// has chosen an id, the card accepts only that id until the program releases the device.
void require_device(const AclState& acl, int64_t id) {
  if (acl.device_holds > 0 ? id == acl.device_number : id >= 0 && id < kMostDevices) return;
  throw AclRefusal{
      ACL_ERROR_RT_INVALID_DEVICEID,
      fmt::format("there is no device {}; the simulated card is device {}", id, acl.device_number)};
}

void hold_device(AclState& acl, int32_t id) {
  acl.device_number = id;
  ++acl.device_holds;
}

int64_t device_attribute(const Product& product, aclrtDevAttr attribute) {
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM: return product.cores.ai_cores;
    case ACL_DEV_ATTR_VECTOR_CORE_NUM: return product.cores.vector_cores();
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE: return product.memory.size[Space::Gm].count;
    case ACL_DEV_ATTR_L2_CACHE_SIZE: return product.memory.l2_size.count;
  }
  throw AclRefusal{ACL_ERROR_INVALID_PARAM, "attr is not an ACL_DEV_ATTR_ name"};
}

aclError synchronize(std::string_view call, aclrtStream stream) {
  return acl_call(call, [&](AclState& acl) {
    acl.require_stream(stream);
    acl.await_stream(stream);
  });
}

aclError create(std::string_view call, HandleKind kind, void** handle) {
  return acl_call(call, [&](AclState& acl) {
    acl.expect_device(call);
    output(handle) = acl.create(kind);
  });
}

aclError destroy(std::string_view call, HandleKind kind, void* handle) {
  return acl_call(call, [&](AclState& acl) { acl.destroy(kind, handle); });
}

// Checks both handles, and returns the event.
AclState::Handle& event_on(AclState& acl, aclrtEvent event, aclrtStream stream = nullptr) {
  acl.require_stream(stream);
  return acl.find(HandleKind::Event, event);
}

}  // namespace

extern "C" {

aclError aclInit(const char* /*configPath*/) {
  return acl_call(__func__, [](AclState& acl) {
    if (std::exchange(acl.initialized, true))
      throw AclRefusal{ACL_ERROR_REPEAT_INITIALIZE, "it was called before"};
  });
}

aclError aclFinalize() {
  return acl_call(__func__, [](AclState& acl) { acl.initialized = false; });
}

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) {
  aclError error = ACL_ERROR_FAILURE;
  acl_call(__func__, [&](AclState& acl) { error = std::exchange(acl.last_error, ACL_SUCCESS); });
  return error;
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel /*level*/) {
  aclError error = ACL_ERROR_FAILURE;
  acl_call(__func__, [&](AclState& acl) { error = acl.last_error; });
  return error;
}

const char* aclGetRecentErrMsg() {
  const char* text = nullptr;
  acl_call(__func__, [&](AclState& acl) {
    std::optional<std::string>& kept = HostThread::current->error_message;
    kept = std::exchange(acl.last_message, std::nullopt);
    if (kept) text = kept->c_str();
  });
  return text;
}

const char* aclrtGetSocName() { return api::current_product().soc.c_str(); }

aclError aclsysGetVersionNum(char* /*pkgName*/, int32_t* /*versionNum*/) {
  throw Fault(FindingKind::Unsupported,
              "aclsysGetVersionNum asks for a version of the toolkit, and aicsim has none");
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return acl_call(__func__, [&](AclState&) { output(runMode) = ACL_HOST; });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return acl_call(__func__, [&](AclState& acl) {
    require_device(acl, deviceId);
    hold_device(acl, deviceId);
    acl.bind_thread(acl.default_context);
  });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return acl_call(__func__, [&](AclState& acl) {
    require_device(acl, deviceId);
    acl.await_device();
    acl.device_holds = std::max(acl.device_holds - 1, 0);
  });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return acl_call(__func__, [&](AclState& acl) { output(deviceId) = acl.device_number; });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return acl_call(__func__, [&](AclState&) { output(count) = 1; });
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
  return acl_call(__func__, [&](AclState& acl) {
    require_device(acl, deviceId);
    output(value) = device_attribute(api::current_product(), attr);
  });
}

aclError aclrtGetHardwareSyncAddr(void** addr) {
  return acl_call(__func__, [&](AclState&) { output(addr) = reinterpret_cast<void*>(kSyncAreaAddress); });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len) {
  return acl_call(__func__, [&](AclState&) {
    output(addr) = kSyncAreaAddress;
    output(len) = kSyncAreaBytes;
  });
}

aclError aclrtSynchronizeDevice() {
  return acl_call(__func__, [](AclState& acl) { acl.await_device(); });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return acl_call(__func__, [&](AclState& acl) {
    require_device(acl, deviceId);
    acl.bind_thread(output(context) = acl.create(HandleKind::Context));
    hold_device(acl, deviceId);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return acl_call(__func__, [&](AclState& acl) {
    acl.destroy(HandleKind::Context, context);
    acl.await_device();
    acl.device_holds = std::max(acl.device_holds - 1, 0);
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return acl_call(__func__, [&](AclState& acl) {
    acl.find(HandleKind::Context, context);
    acl.bind_thread(context);
  });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return acl_call(__func__, [&](AclState& acl) {
    acl.find(HandleKind::Context, acl.current_context());
    output(context) = acl.current_context();
  });
}

aclError aclrtCreateStream(aclrtStream* stream) { return create(__func__, HandleKind::Stream, stream); }

aclError aclrtDestroyStream(aclrtStream stream) {
  return acl_call(__func__, [&](AclState& acl) {
    acl.destroy(HandleKind::Stream, stream);
    acl.await_stream(stream);
  });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) { return destroy(__func__, HandleKind::Stream, stream); }
aclError aclrtSynchronizeStream(aclrtStream stream) { return synchronize(__func__, stream); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return synchronize(__func__, stream);
}

aclError aclrtCreateEvent(aclrtEvent* event) { return create(__func__, HandleKind::Event, event); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) {
  return create(__func__, HandleKind::Event, event);
}
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flag*/) {
  return create(__func__, HandleKind::Event, event);
}
aclError aclrtDestroyEvent(aclrtEvent event) { return destroy(__func__, HandleKind::Event, event); }

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return acl_call(__func__, [&](AclState& acl) {
    event_on(acl, event, stream) = {HandleKind::Event, acl.now_us,
                                    acl.order.order_after(acl.stream_id(stream))};
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return acl_call(__func__, [&](AclState& acl) { event_on(acl, event, stream) = {HandleKind::Event}; });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return acl_call(__func__, [&](AclState& acl) {
    output(status) = event_on(acl, event).recorded_us ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                                      : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    acl.await(event_on(acl, event).follows);
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return acl_call(__func__, [&](AclState& acl) { acl.await(event_on(acl, event).follows); });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return acl_call(__func__, [&](AclState& acl) {
    acl.order.order_after(acl.stream_id(stream), event_on(acl, event, stream).follows);
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return acl_call(__func__, [&](AclState& acl) {
    const std::optional<double> start = event_on(acl, startEvent).recorded_us;
    const std::optional<double> end = event_on(acl, endEvent).recorded_us;
    if (!start || !end) throw AclRefusal{ACL_ERROR_RT_PARAM_INVALID, "an event has not been recorded"};
    output(ms) = static_cast<float>((*end - *start) / 1000);
  });
}

float aclFloat16ToFloat(aclFloat16 value) { return static_cast<float>(to_double(DType::Half, value)); }
aclFloat16 aclFloatToFloat16(float value) {
  return static_cast<aclFloat16>(convert_bits(DType::Half, DType::Float, raw_bits(value)));
}

size_t aclDataTypeSize(aclDataType dataType) {
  switch (dataType) {
    case ACL_BOOL:
    case ACL_HIFLOAT8:
    case ACL_FLOAT8_E5M2:
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0:
    case ACL_INT8:
    case ACL_UINT8: return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16: return 2;
    case ACL_FLOAT:
    case ACL_COMPLEX32:
    case ACL_INT32:
    case ACL_UINT32: return 4;
    case ACL_DOUBLE:
    case ACL_COMPLEX64:
    case ACL_INT64:
    case ACL_UINT64: return 8;
    case ACL_COMPLEX128: return 16;
    case ACL_STRING:
    case ACL_INT4:
    case ACL_FLOAT4_E2M1:
    case ACL_DT_UNDEFINED: break;
  }
  return 0;
}

}  // extern "C"

}  // namespace aicsim
