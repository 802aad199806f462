// Launching kernels. The toolchain rewrites each kernel and each launch into plain C++ that uses this header:
//   __global__ void k(T x) { BODY }  becomes  void k(T x) {
//                                               auto body = [](T x) { BODY };
//                                               if (is_called_by_kernel()) return body(x);
//                                               run_kernel<T>("k", kind, is_guessed, body, x);
//                                             }
//   k<<<blocks, l2, stream>>>(x)     becomes  (Launch(blocks, l2, stream), k(x))
// So the arguments are converted once, by an ordinary call, and each core gets its own copy of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "aicsim/core/annotate.h"

namespace aicsim::api {

// Holds the number of blocks and the stream for the kernel that is called during this object's lifetime.
class Launch {
 public:
  // The second argument is a null pointer or a size, on which nothing in aicsim depends.
  template <class Reserved = std::nullptr_t>
  explicit Launch(int64_t blocks, Reserved /*unused*/ = {}, void* stream = nullptr) {
    begin(blocks, stream);
  }
  ~Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

 private:
  static void begin(int64_t blocks, void* stream);
};

// A launch may give a void* for any pointer. So the toolchain rewrites an argument x to (LaunchArgument(),
// x), which is just x unless it is a void*.
struct LaunchArgument {};

template <class Void>
struct UntypedPointer {
  template <class T>
  operator T*() const {
    return static_cast<T*>(pointer);
  }

  Void* pointer;
};

template <class Void, class = std::enable_if_t<std::is_void_v<Void>>>
UntypedPointer<Void> operator,(LaunchArgument /*unused*/, Void* pointer) {
  return {pointer};
}

// A __schedmode__(1) kernel makes one of these before run_kernel, to ask that all its cores start together.
struct BatchMode {
  BatchMode();
};

struct KernelCall {
  using Entry = void (*)(const void* closure);

  const char* name;
  uint8_t kind;          // A KernelKind, which says whether a block takes vector cores, a cube core or both.
  bool kind_is_guessed;  // The source states no kind, so the toolchain chose one.
  const void* closure;
  Entry on_vector_core;
  Entry on_cube_core;
};

void launch_kernel(const KernelCall& call);

// Returns true in device code, where calling a __global__ function is an ordinary call and not a launch.
bool is_called_by_kernel();

// A source may be compiled once for cube cores and once for vector cores. The first build registers each
// kernel's body here, and the second finds it. The result is null if no body has that name and closure size.
bool add_cube_entry(const char* kernel, size_t closure_size, KernelCall::Entry entry);
KernelCall::Entry find_cube_entry(const char* kernel, size_t closure_size);

template <size_t Index, class Parameter>
struct KernelArgument {
  std::remove_reference_t<Parameter> value;
};

// A kernel's arguments, with the body that takes them. It avoids std::tuple, which is slower to compile.
template <class Body, class Indices, class... Parameters>
struct KernelClosure;

template <class Body, size_t... Index, class... Parameters>
struct KernelClosure<Body, std::index_sequence<Index...>, Parameters...>
    : KernelArgument<Index, Parameters>... {
  static constexpr size_t kArgumentBytes = (sizeof(Parameters) + ... + 0);

  void operator()() { body(static_cast<Parameters&&>(KernelArgument<Index, Parameters>::value)...); }

  Body body;  // The body is a lambda that captures nothing.
};

template <class Body, class... Parameters>
using ClosureOf = KernelClosure<Body, std::index_sequence_for<Parameters...>, Parameters...>;

// Charges the running core for reading the kernel's arguments.
void load_arguments(size_t bytes);
// Copies tiling data from GM by way of UB. Returns false if it cannot go that way, and the caller must read
// it.
bool load_tiling(const void* tiling, void* copy, size_t bytes);

template <class Closure>
AICSIM_ANNOTATE("aicsim.entry")
void run_body(const void* closure) {
  load_arguments(Closure::kArgumentBytes);
  Closure own = *static_cast<const Closure*>(closure);
  own();
}

// Launches a kernel. The annotation keeps the compiler pass from checking this function as device code.
template <class... Parameters, class Body>
AICSIM_ANNOTATE("aicsim.api")
void run_kernel(const char* name, uint8_t kind, bool kind_is_guessed, Body body,
                std::remove_reference_t<Parameters>&... arguments) {
  using Closure = ClosureOf<Body, Parameters...>;
  const Closure closure{{arguments}..., body};
  launch_kernel({name, kind, kind_is_guessed, &closure, &run_body<Closure>, &run_body<Closure>});
}

template <class... Parameters, size_t... Index>
void call_with(void (*kernel)(Parameters...), [[maybe_unused]] const void* const* arguments,
               std::index_sequence<Index...> /*unused*/) {
  kernel(*static_cast<std::decay_t<Parameters>*>(const_cast<void*>(arguments[Index]))...);
}

// Calls the kernel that a launch file names, given a pointer to each argument. Returns false if `count` is
// not the number of its parameters.
template <class... Parameters>
bool call_entry(void (*kernel)(Parameters...), const void* const* arguments, size_t count) {
  if (count != sizeof...(Parameters)) return false;
  call_with(kernel, arguments, std::index_sequence_for<Parameters...>{});
  return true;
}

template <class... Parameters>
inline constexpr size_t kParameterSizes[] = {sizeof(std::decay_t<Parameters>)..., 0};

// Returns the size of each of the kernel's parameters, followed by a zero.
template <class... Parameters>
constexpr const size_t* parameter_sizes(void (* /*kernel*/)(Parameters...)) {
  return kParameterSizes<Parameters...>;
}

}  // namespace aicsim::api
