// Makes the simulated card PyTorch's PrivateUse1 device: its memory, streams and events.
//
// A call that fails has left a finding, which python.cpp raises. So results of ACL calls are not checked
// here.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <map>
#include <mutex>

#include "backend.h"

namespace aicsim::npu {
namespace {

thread_local c10::DeviceIndex this_device = 0;
// The id of a stream is its ACL handle, or 0 for the default stream.
thread_local c10::StreamId this_stream = 0;

c10::Device device_numbered(c10::DeviceIndex index) { return {kDeviceType, index < 0 ? this_device : index}; }

c10::Stream stream_on(c10::DeviceIndex index, c10::StreamId id) {
  return c10::Stream(c10::Stream::UNSAFE, device_numbered(index), id);
}

aclrtStream new_stream() {
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  return stream;
}

// The live allocations of one kind of memory.
class Ledger {
 public:
  void add(const void* start, size_t bytes) {
    const std::lock_guard lock(mutex_);
    sizes_[static_cast<const char*>(start)] = bytes;
    peak_ = std::max(peak_, total_ += bytes);
  }

  void remove(const void* start) {
    const std::lock_guard lock(mutex_);
    total_ -= sizes_.extract(static_cast<const char*>(start)).mapped();
  }

  bool holds(const void* pointer) {
    const std::lock_guard lock(mutex_);
    auto after = sizes_.upper_bound(static_cast<const char*>(pointer));
    return after != sizes_.begin() && pointer < (--after)->first + after->second;
  }

  size_t total() const { return total_; }
  size_t peak() const { return peak_; }
  void reset_peak() { peak_ = total_; }

 private:
  std::mutex mutex_;
  std::map<const char*, size_t> sizes_;
  size_t total_ = 0;
  size_t peak_ = 0;
};

// These objects are never destroyed, because a static tensor may be freed after them.
Ledger& device_ledger = *new Ledger;
Ledger& pinned_ledger = *new Ledger;

// Memory is never cached, so each tensor has bounds of its own, and starts out undefined.
struct DeviceAllocator final : c10::Allocator {
  static void release(void* start) {
    if (start == nullptr) return;
    device_ledger.remove(start);
    aicsim_free_in_order(start);
  }

  c10::DataPtr allocate(size_t bytes) override {
    void* start = nullptr;
    if (bytes > 0) {
      size_t available = 0;
      size_t total = 0;
      aclrtGetMemInfo(ACL_HBM_MEM, &available, &total);
      TORCH_CHECK_WITH(
          OutOfMemoryError,
          bytes <= available && aclrtMalloc(&start, bytes, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS,
          "NPU out of memory: ", bytes, " bytes are asked for, and the simulated device has ", available);
      device_ledger.add(start, bytes);
    }
    return {start, start, release, device_numbered(-1)};
  }

  c10::DeleterFnPtr raw_deleter() const override { return release; }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, c10_npu::getCurrentNPUStream());
  }
};

struct PinnedAllocator final : c10::Allocator {
  static void release(void* start) {
    if (start == nullptr) return;
    pinned_ledger.remove(start);
    aclrtFreeHost(start);
  }

  c10::DataPtr allocate(size_t bytes) override {
    void* start = nullptr;
    if (bytes > 0) {
      TORCH_CHECK_WITH(OutOfMemoryError, aclrtMallocHost(&start, bytes) == ACL_SUCCESS, "cannot pin ", bytes,
                       " bytes");
      pinned_ledger.add(start, bytes);
    }
    return {start, start, release, c10::DeviceType::CPU};
  }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

struct DeviceGuard final : c10::impl::DeviceGuardImplInterface {
  static aclrtStream handle(const c10::Stream& stream) { return c10_npu::NPUStream(stream); }

  c10::DeviceType type() const override { return kDeviceType; }
  // Autograd has a queue for each device counted here, and tests often name another than the first.
  c10::DeviceIndex deviceCount() const noexcept override { return 16; }
  c10::Device getDevice() const override { return device_numbered(-1); }
  void setDevice(c10::Device device) const override { uncheckedSetDevice(device); }
  void uncheckedSetDevice(c10::Device device) const noexcept override {
    this_device = device_numbered(device.index()).index();
  }
  c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device former = getDevice();
    setDevice(device);
    return former;
  }
  void synchronizeDevice(c10::DeviceIndex /*index*/) const override { aclrtSynchronizeDevice(); }

  c10::Stream getStream(c10::Device device) const noexcept override {
    return stream_on(device.index(), this_stream);
  }
  c10::Stream getDefaultStream(c10::Device device) const override { return stream_on(device.index(), 0); }
  c10::Stream getNewStream(c10::Device device, int /*priority*/) const override {
    return c10_npu::getNPUStreamFromPool(device.index());
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*is_urgent*/) const override {
    return getNewStream(device, 0);
  }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override {
    return stream_on(stream.device_index(), std::exchange(this_stream, stream.id()));
  }
  void synchronizeStream(const c10::Stream& stream) const override { aclrtSynchronizeStream(handle(stream)); }
  // Every task has run by the time that it is queued. A program that is told so has waited for it.
  bool queryStream(const c10::Stream& stream) const override { return synchronizeStream(stream), true; }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*index*/,
              c10::EventFlag /*flag*/) const override {
    if (*event == nullptr) aclrtCreateEvent(event);
    aclrtRecordEvent(*event, handle(stream));
  }
  void block(void* event, const c10::Stream& stream) const override {
    if (event != nullptr) aclrtStreamWaitEvent(handle(stream), event);
  }
  void synchronizeEvent(void* event) const override {
    if (event != nullptr) aclrtSynchronizeEvent(event);
  }
  bool queryEvent(void* event) const override { return synchronizeEvent(event), true; }
  void destroyEvent(void* event, c10::DeviceIndex /*index*/) const noexcept override {
    if (event != nullptr) aclrtDestroyEvent(event);
  }
  double elapsedTime(void* start, void* end, c10::DeviceIndex /*index*/) const override {
    float milliseconds = 0;
    TORCH_CHECK(start != nullptr && end != nullptr, "both events must have been recorded");
    aclrtEventElapsedTime(&milliseconds, start, end);
    return milliseconds;
  }
};

// PyTorch's operators run on the CPU, so their random numbers come from its generators.
struct Hooks final : at::PrivateUse1HooksInterface {
  bool hasPrimaryContext(c10::DeviceIndex /*index*/) const override { return true; }
  const at::Generator& getDefaultGenerator(c10::DeviceIndex /*index*/) const override {
    return at::detail::getDefaultCPUGenerator();
  }
  at::Generator getNewGenerator(c10::DeviceIndex /*index*/) const override {
    return at::detail::createCPUGenerator();
  }
  at::Device getDeviceFromPtr(void* /*data*/) const override { return device_numbered(-1); }
  bool isPinnedPtr(const void* data) const override { return pinned_ledger.holds(data); }
  c10::Allocator* getPinnedMemoryAllocator() const override {
    static auto* const kAllocator = new PinnedAllocator;
    return kAllocator;
  }
  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
    resize_storage(storage, bytes);
  }
};

const bool kIsRegistered = [] {
  c10::SetAllocator(kDeviceType, &device_allocator());
  const c10::impl::DeviceGuardImplRegistrar guard(kDeviceType, new DeviceGuard);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  return true;
}();

}  // namespace

c10::Allocator& device_allocator() {
  static auto* const kAllocator = new DeviceAllocator;
  return *kAllocator;
}

void resize_storage(const c10::Storage& storage, size_t bytes) {
  TORCH_CHECK(storage.resizable(), "this storage cannot be resized");
  const c10::DeviceGuard on_its_device(storage.device());
  c10::DataPtr fresh = device_allocator().allocate(bytes);
  const size_t kept = std::min(bytes, storage.nbytes());
  if (kept > 0) device_allocator().copy_data(fresh.get(), storage.data(), kept);
  storage.set_data_ptr_noswap(std::move(fresh));
  storage.set_nbytes(bytes);
}

// The Python package calls these through ctypes.
extern "C" {
int aicsim_npu_device() { return this_device; }
void aicsim_npu_set_device(int index) { this_device = static_cast<c10::DeviceIndex>(index); }
int64_t aicsim_npu_stream() { return this_stream; }
void aicsim_npu_set_stream(int64_t id) { this_stream = id; }
void* aicsim_npu_stream_handle(int64_t id) { return c10_npu::NPUStream(stream_on(-1, id)).stream(); }
size_t aicsim_npu_allocated() { return device_ledger.total(); }
size_t aicsim_npu_peak() { return device_ledger.peak(); }
void aicsim_npu_reset_peak() { device_ledger.reset_peak(); }
}

}  // namespace aicsim::npu

namespace c10_npu {
namespace npu = aicsim::npu;

c10::DeviceIndex current_device() { return npu::this_device; }
void set_device(c10::DeviceIndex device) { npu::this_device = npu::device_numbered(device).index(); }
void device_synchronize() { aclrtSynchronizeDevice(); }

aclrtStream NPUStream::handle_of(c10::StreamId id) {
  static const aclrtStream kDefault = npu::new_stream();
  return id == 0 ? kDefault : reinterpret_cast<aclrtStream>(id);
}

NPUStream getCurrentNPUStream(c10::DeviceIndex device) {
  return NPUStream(npu::stream_on(device, npu::this_stream));
}
NPUStream getDefaultNPUStream(c10::DeviceIndex device) { return NPUStream(npu::stream_on(device, 0)); }
NPUStream getNPUStreamFromPool(c10::DeviceIndex device) {
  return NPUStream(npu::stream_on(device, reinterpret_cast<c10::StreamId>(npu::new_stream())));
}
void setCurrentNPUStream(NPUStream stream) { npu::this_stream = stream.id(); }

}  // namespace c10_npu
