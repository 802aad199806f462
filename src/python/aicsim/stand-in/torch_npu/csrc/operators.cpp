// PyTorch's own operators on the npu device. Those that make, view or copy a tensor work on GM. Every other
// one runs on the CPU, between copies of its arguments and results. It takes no simulated time, but counts as
// a task of the current stream, so it can race with a kernel on another.
#include <ATen/EmptyTensor.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/empty_like_native.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/is_set_to_native.h>
#include <ATen/ops/set_native.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_as_complex_native.h>
#include <ATen/ops/view_as_real_native.h>
#include <ATen/ops/view_native.h>
#include <torch/library.h>

#include "backend.h"

namespace aicsim::npu {
namespace {

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

// An operator that is running on the CPU.
struct CpuOperator {
  std::string name;
  std::vector<const c10::TensorImpl*> outputs;  // the arguments that it writes
};
thread_local const CpuOperator* running = nullptr;

// Lists exactly the bytes of the tensor's elements, since the gaps in a view may be undefined or another
// stream's.
std::vector<AicsimRuns> runs_of(const at::Tensor& tensor) {
  std::vector<std::pair<size_t, size_t>> steps;  // each dimension's stride in bytes, and its size
  for (int64_t dimension = 0; dimension < tensor.dim(); ++dimension) {
    if (tensor.size(dimension) > 1 && tensor.stride(dimension) > 0)
      steps.emplace_back(tensor.stride(dimension) * tensor.itemsize(), tensor.size(dimension));
  }
  std::sort(steps.begin(), steps.end());
  AicsimRuns first{tensor.const_data_ptr(), static_cast<size_t>(tensor.itemsize()), 1, 0};
  auto step = steps.begin();
  for (; step != steps.end() && step->first <= first.length; ++step)
    first.length += step->first * (step->second - 1);
  if (step != steps.end()) std::tie(first.stride, first.count) = *step++;

  std::vector<AicsimRuns> runs{first};
  for (; step != steps.end(); ++step) {
    const size_t inner = runs.size();
    for (size_t i = inner; i < inner * step->second; ++i) {
      runs.push_back(runs[i - inner]);
      runs.back().start = static_cast<const char*>(runs.back().start) + step->first;
    }
  }
  return runs;
}

// Announces a use of an npu tensor, and returns a CPU tensor over the same bytes. Any other tensor is
// returned as it is.
at::Tensor host_view(const at::Tensor& tensor, bool writes) {
  if (!tensor.is_privateuseone()) return tensor;
  const std::vector<AicsimRuns> runs = runs_of(tensor);
  const std::string actor = "PyTorch's " + (running != nullptr ? running->name : "copy_");
  TORCH_CHECK(aicsim_queue_access(c10_npu::getCurrentNPUStream(), actor.c_str(), writes, runs.data(),
                                  runs.size()) == ACL_SUCCESS,
              actor, " is given a tensor that lies outside the device's allocations");
  at::Tensor view = at::from_blob(tensor.data_ptr(), tensor.sizes(), tensor.strides(), tensor.scalar_type());
  view._set_conj(tensor.is_conj());
  view._set_neg(tensor.is_neg());
  return view;
}

bool is_bytewise_copy(const at::Tensor& from, const at::Tensor& to) {
  return from.dtype() == to.dtype() && from.sizes() == to.sizes() && from.is_conj() == to.is_conj() &&
         from.is_neg() == to.is_neg() && from.is_non_overlapping_and_dense() &&
         (from.strides() == to.strides() || (from.is_contiguous() && to.is_contiguous()));
}

at::Tensor copy_from(const at::Tensor& from, const at::Tensor& to, bool non_blocking) {
  if (to.numel() == 0) return to;
  const bool stays_on_device = from.is_privateuseone() && to.is_privateuseone();
  if (stays_on_device && is_bytewise_copy(from, to)) {
    // This copy takes undefined bytes along, so that only their use is reported.
    device_allocator().copy_data(to.data_ptr(), from.const_data_ptr(), to.nbytes());
    return to;
  }
  // An operator's output is copied to the CPU like its inputs, but may well be undefined until then.
  const bool is_output = running != nullptr && std::count(running->outputs.begin(), running->outputs.end(),
                                                          from.unsafeGetTensorImpl()) != 0;
  const at::Tensor source = host_view(from, is_output);
  host_view(to, /*writes=*/true).copy_(source);
  if (!stays_on_device && !non_blocking && running == nullptr) c10_npu::getCurrentNPUStream().synchronize();
  return to;
}

at::Tensor copy_from_and_resize(const at::Tensor& from, const at::Tensor& to) {
  if (from.sizes() != to.sizes()) to.resize_(from.sizes());
  return copy_from(from, to, /*non_blocking=*/false);
}

at::Scalar scalar_of(const at::Tensor& tensor) { return tensor.cpu().item(); }

at::Tensor empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> dtype,
                 std::optional<at::Layout> /*layout*/, std::optional<at::Device> device,
                 std::optional<bool> /*pins*/, std::optional<at::MemoryFormat> format) {
  const c10::OptionalDeviceGuard on_its_device(device);
  return at::detail::empty_generic(sizes, &device_allocator(), kKeys, c10::dtype_or_default(dtype), format);
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                         std::optional<at::ScalarType> dtype, std::optional<at::Layout> /*layout*/,
                         std::optional<at::Device> device, std::optional<bool> /*pins*/) {
  const c10::OptionalDeviceGuard on_its_device(device);
  return at::detail::empty_strided_generic(sizes, strides, &device_allocator(), kKeys,
                                           c10::dtype_or_default(dtype));
}

// The result is contiguous even if the model is transposed. Extensions that pass on a card rely on that.
at::Tensor empty_like(const at::Tensor& model, std::optional<at::ScalarType> dtype,
                      std::optional<at::Layout> layout, std::optional<at::Device> device,
                      std::optional<bool> pins, std::optional<at::MemoryFormat> format) {
  if (format.value_or(at::MemoryFormat::Preserve) == at::MemoryFormat::Preserve)
    format = model.suggest_memory_format();
  return at::native::empty_like(model, dtype, layout, device, pins, format);
}

void grow_storage_to_fit(const at::Tensor& tensor) {
  const size_t bytes = at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize(),
                                                        tensor.storage_offset());
  if (tensor.numel() > 0 && bytes > tensor.storage().nbytes()) resize_storage(tensor.storage(), bytes);
}

const at::Tensor& resize(const at::Tensor& tensor, c10::IntArrayRef sizes,
                         std::optional<at::MemoryFormat> format) {
  if (tensor.sizes() != sizes) tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  if (format) tensor.unsafeGetTensorImpl()->empty_tensor_restride(*format);
  grow_storage_to_fit(tensor);
  return tensor;
}

at::Tensor& set_storage(at::Tensor& tensor, at::Storage storage, int64_t offset, c10::IntArrayRef sizes,
                        c10::IntArrayRef strides) {
  TORCH_CHECK(storage.device_type() == kDeviceType, "an npu tensor cannot take a storage on ",
              storage.device());
  c10::TensorImpl& own = *tensor.unsafeGetTensorImpl();
  own.set_storage_keep_dtype(std::move(storage));
  own.set_storage_offset(offset);
  strides.empty() ? own.set_sizes_contiguous(sizes) : own.set_sizes_and_strides(sizes, strides);
  grow_storage_to_fit(tensor);
  return tensor;
}

// Unlike the CPU, the card also draws integers from a normal distribution.
at::Tensor& fill_normal(at::Tensor& tensor, double mean, double deviation,
                        std::optional<at::Generator> generator) {
  const at::ScalarType dtype =
      at::isIntegralType(tensor.scalar_type(), /*includeBool=*/true) ? at::kFloat : tensor.scalar_type();
  const at::Tensor drawn = at::detail::empty_cpu(tensor.sizes(), dtype);
  if (tensor.numel() > 0) host_view(tensor, /*writes=*/true).copy_(drawn.normal_(mean, deviation, generator));
  return tensor;
}

// Freed memory is never handed out again, so it needs no protection from other streams.
void record_stream(at::Tensor& /*tensor*/, at::Stream /*stream*/) {}

void run_on_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::FunctionSchema& schema = op.schema();
  // An extension's operator may have a CPU version too, which must not pass a test in its kernel's place.
  TORCH_CHECK_NOT_IMPLEMENTED(schema.name().rfind("aten::", 0) == 0, schema.name(),
                              " has no implementation for the npu device (PrivateUse1)");
  CpuOperator described{schema.name().substr(std::strlen("aten::"))};
  const size_t first = stack->size() - schema.arguments().size();
  for (size_t i = 0; i < schema.arguments().size(); ++i) {
    c10::IValue& argument = (*stack)[first + i];
    // The card takes a mask of bytes, and the CPU only one of bools.
    if (schema.arguments()[i].name() == "mask" && argument.isTensor() &&
        argument.toTensor().dtype() == at::kByte)
      argument = argument.toTensor().to(at::kBool);
    const c10::AliasInfo* alias = schema.arguments()[i].alias_info();
    if (alias == nullptr || !alias->isWrite()) continue;
    argument.visit([&](const c10::IValue& value) {
      if (value.isTensor()) described.outputs.push_back(value.unsafeToTensorImpl());
      return false;
    });
  }
  struct Scope {
    const CpuOperator* outer;
    ~Scope() { running = outer; }
  } const scope{std::exchange(running, &described)};
  at::native::cpu_fallback(op, stack, /*error_on_views=*/true);
}

torch::CppFunction on_cpu() { return torch::CppFunction::makeFromBoxedFunction<&run_on_cpu>(); }

}  // namespace

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("empty_like", empty_like);
  library.impl("resize_", resize);
  library.impl("_copy_from", copy_from);
  library.impl("_copy_from_and_resize", copy_from_and_resize);
  library.impl("_local_scalar_dense", scalar_of);
  library.impl("normal_", fill_normal);
  library.impl("record_stream", record_stream);
  library.impl("set_.source_Storage_storage_offset", set_storage);
  library.impl("set_.source_Storage",
               static_cast<at::Tensor& (*)(at::Tensor&, at::Storage)>(at::native::set_));
  library.impl("set_.source_Tensor", at::native::set_tensor_);
  library.impl("is_set_to", at::native::is_set_to);
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
  library.impl("unfold", at::native::unfold);
  library.impl("view_as_real", at::native::view_as_real);
  library.impl("view_as_complex", at::native::view_as_complex);
  // PyTorch's generic versions of these do not reach the fallback, or refuse a device that they do not know.
  for (const char* name : {"convolution", "convolution_backward", "native_layer_norm", "native_group_norm"})
    library.impl(name, on_cpu());
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) { library.fallback(on_cpu()); }

// PyTorch would resolve a conjugate or negated view with a copy before each copy, without end.
TORCH_LIBRARY_IMPL(aten, Conjugate, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}
TORCH_LIBRARY_IMPL(aten, Negative, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}

// An extension's operator with no derivative passes through autograd, as on PyTorch's own devices.
TORCH_LIBRARY_IMPL(_, AutogradPrivateUse1, library) {
  if (!c10::Dispatcher::singleton().hasBackendFallbackForDispatchKey(c10::DispatchKey::AutogradPrivateUse1))
    library.fallback(torch::CppFunction::makeFallthrough());
}

}  // namespace aicsim::npu
