// Turns the register calls of one core's vector function into a recording. The body of a call reads as
//
//   Recorder& recorder = begin_call(call);
//   recorder.write(dst, recorder.add({.opcode = ...}, {.sources = {recorder.read(a)}, .mask =
//   recorder.read(mask)}));
//
// A loop makes the same call again and again, so a call is checked, and its source line and its operations
// are kept, only the first time. A call must therefore add the same operations in the same order on each
// pass.
#pragma once

#include <unordered_map>

#include "ascendc/core/checks.h"
#include "ascendc/reg/calls.h"
#include "diag/scramble.h"

namespace aicsim::api::reg {

// A value that takes one register, or two.
using ValuePair = std::array<RegValue, 2>;

// What must hold between the calls of unaligned stores and squeezes, which ascendc/reg/unaligned.cpp checks.
struct StoreStreams {
  // The bytes that an unaligned store holds back until the next call with the same buffer.
  struct Tail {
    const UnalignedHandle* buffer;
    std::optional<int64_t> end;  // Empty after a Squeeze, whose size depends on data.
    SiteId site;
  };

  std::vector<Tail> tails;
  RegValue squeezed = kNoValue;   // The size that the latest Squeeze left for the next store.
  bool is_count_cleared = false;  // This outlives a function, as the AR register does.
};

// Reports the tails that a function leaves unwritten.
void end_store_streams(StoreStreams& streams);

class Recorder {
 public:
  void open_scope(const void* frame);
  void close_scope();

  // Identifies the call by its return addresses up to the function's scope, which are few. Finding its source
  // line takes all of them.
  [[gnu::always_inline]] void begin(const Call& call) {
    struct Frame {
      const Frame* caller;
      uintptr_t return_address;
    };
    auto key = std::bit_cast<uint64_t>(call);
    for (const auto* frame = static_cast<const Frame*>(__builtin_frame_address(0)); frame < scope_frame_;
         frame = frame->caller) {
      key = (std::rotl(key, 32) ^ frame->return_address) * kGoldenRatio;
      if (frame->caller <= frame) break;
    }
    part_ = 0;
    const size_t expected = calls_[current_].next;
    expected != 0 && calls_[expected].key == key ? void(current_ = expected) : find_call(call, key);
  }

  // Whether the running call has never run before in this function.
  [[nodiscard]] bool is_new_call() const { return calls_[current_].ops.empty(); }
  [[nodiscard]] std::string_view name() const { return calls_[current_].name; }
  [[nodiscard]] SiteId site() const { return calls_[current_].site; }

  // Appends a step, and returns its first result. `op` is an operation, or a function that makes one.
  template <class Op>
  [[gnu::always_inline]] RegValue add(const Op& op, RegStep step) {
    auto& ops = calls_[current_].ops;
    if (part_ == ops.size()) [[unlikely]] {
      if constexpr (std::is_invocable_v<Op>) {
        ops.push_back(add_op(op(), step.address));
      } else {
        ops.push_back(add_op(op, step.address));
      }
    }
    step.op = ops[part_++];
    recording_.steps.push_back(step);
    return result_of(recording_.steps.size() - 1);
  }
  [[gnu::always_inline]] RegValue add(const RegOp& op, const RegStep& step) { return add<RegOp>(op, step); }

  // A null handle gives kNoValue.
  RegValue read(const Handle* handle) {
    if (handle == nullptr) return kNoValue;
    return is_set(*handle) ? static_cast<RegValue>(value_in(*handle)) : add_unset();
  }
  ValuePair read(const Handle* handle, Element element) {
    return {read(handle), element.registers == 2 && handle != nullptr ? read(handle + 1) : kNoValue};
  }
  // `old` is the register that gets the value, or null for a new one.
  [[nodiscard]] Handle handle_of(RegValue value, const Handle* old = nullptr) const {
    return {uint64_t{variable_of(old)} << kValueBits | (first_value_ + value)};
  }
  void write(Handle* handle, RegValue value) const { *handle = handle_of(value, handle); }
  void write(Handle* handle, Element element, ValuePair values) const {
    for (int i = 0; i < element.registers; ++i) write(handle + i, values.at(i));
  }

  // See RegStep::variable. A register is named when it is first written, after that call and its own place on
  // the stack. The place alone would not do, since the variables of two scopes may share one.
  [[nodiscard]] uint16_t variable_of(const Handle* handle) const {
    if (handle != nullptr && is_set(*handle)) return handle->value >> kValueBits;
    const uintptr_t depth = reinterpret_cast<uintptr_t>(scope_frame_) - reinterpret_cast<uintptr_t>(handle);
    return (current_ << kPlaceBits) + (handle == nullptr ? 0 : depth / sizeof(Handle) % (1 << kPlaceBits));
  }

  // The offset in UB of a pointer, which must be a multiple of `alignment`, a power of two. It may lie a
  // little outside UB, since only the enabled lanes count.
  [[nodiscard]] int32_t offset_of(const void* place, int alignment) const {
    const auto offset = static_cast<int64_t>(reinterpret_cast<uintptr_t>(place) - ub_);
    if (offset > -kNearUb && offset < kNearUb && (offset & (alignment - 1)) == 0)
      return static_cast<int32_t>(offset);
    return irregular_offset(place, alignment);
  }
  [[nodiscard]] void* pointer_to(int64_t offset) const { return reinterpret_cast<void*>(ub_ + offset); }

  // Says that the latest step uses the buffer of an unaligned load or store.
  void use_buffer(const UnalignedHandle* buffer) {
    recording_.buffered.push_back({static_cast<uint32_t>(recording_.steps.size() - 1),
                                   static_cast<uint32_t>(reinterpret_cast<uintptr_t>(buffer))});
  }

  // Appends a step that gives a mask with these bits.
  RegValue add_mask(const ByteSet& bits);

  StoreStreams streams;

 private:
  static constexpr int64_t kNearUb = 1 << 21;
  static constexpr int kValueBits = 48;  // A handle keeps its variable above these.
  static constexpr int kPlaceBits = 6;

  struct KnownCall {
    uint64_t key = 0;
    size_t next = 0;  // The call that followed this one last time, or 0.
    SiteId site = SiteId::Unknown;
    std::string_view name;
    boost::container::small_vector<uint16_t, 4> ops;
    std::optional<uint16_t> unset_op;
  };

  [[nodiscard]] uint64_t value_in(const Handle& handle) const {
    return handle.value % (uint64_t{1} << kValueBits) - first_value_;
  }
  [[nodiscard]] bool is_set(const Handle& handle) const {
    return value_in(handle) - 1 < result_of(recording_.steps.size()) - 1;
  }
  void find_call(const Call& call, uint64_t key);
  uint16_t add_op(RegOp op, int32_t address = 0);
  RegValue add_unset();
  [[nodiscard]] int32_t irregular_offset(const void* place, int alignment) const;

  int depth_ = 0;
  const void* scope_frame_ = nullptr;
  uintptr_t ub_ = 0;
  Recording recording_;
  // Handles count on from one function to the next, so that one left over from an earlier function is unset.
  uint64_t first_value_ = 0;
  std::vector<KnownCall> calls_{1};  // The first entry stands for the function's start.
  std::unordered_map<uint64_t, size_t> calls_by_key_;
  size_t current_ = 0;
  size_t part_ = 0;  // How many steps the running call has added.
};

[[gnu::always_inline]] inline Recorder& begin_call(const Call& call) {
  auto& recorder = core().state<Recorder>();
  recorder.begin(call);
  return recorder;
}

}  // namespace aicsim::api::reg
