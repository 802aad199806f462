#include "ascendc/reg/recorder.h"

#include "ascendc/c_api/wording.h"
#include "ascendc/memory/pointer_origins.h"

namespace aicsim::api {

void open_vector_scope(const void* frame) { core().state<reg::Recorder>().open_scope(frame); }
void close_vector_scope() { core().state<reg::Recorder>().close_scope(); }

namespace reg {

void Recorder::open_scope(const void* frame) {
  if (depth_++ > 0) return;
  require_api("asc_vf_call");
  scope_frame_ = frame;
  ub_ = core().port.open_vector_function(recording_);
}

void Recorder::close_scope() {
  if (--depth_ > 0) return;
  end_store_streams(streams);
  core().port.close_vector_function();
  first_value_ += result_of(recording_.steps.size());
  recording_.ops.clear();
  recording_.steps.clear();
  recording_.patterns.clear();
  recording_.buffered.clear();
  calls_.resize(1);
  calls_[0].next = current_ = 0;
  calls_by_key_.clear();
  scope_frame_ = nullptr;
}

void Recorder::find_call(const Call& call, uint64_t key) {
  const auto [found, is_new] = calls_by_key_.try_emplace(key, calls_.size());
  current_ = calls_[current_].next = found->second;
  if (!is_new) return;
  const std::string_view c_call = c_api::running_call();
  calls_.push_back({.key = key,
                    .site = core().port.site(),
                    .name = c_call.empty() ? facts_of(call.fn).row.name() : c_call});
  check_types(call);
  if (depth_ > 0) return;
  fail_with_fix(FindingKind::NotDeviceCode, fmt::format("{} is called outside a vector function", name()),
                "call it from a __simd_vf__ function, or inside __VEC_SCOPE__");
}

uint16_t Recorder::add_op(RegOp op, int32_t address) {
  if (recording_.ops.size() >= UINT16_MAX)
    fail(FindingKind::Unsupported, "aicsim takes at most {} different operations in a vector function",
         UINT16_MAX);
  op.site = site();
  op.name = name();
  if (op.use() != UbUse::None) {
    if (const auto origins = origins_of(pointer_to(address)); !origins.empty()) op.origin = origins.front();
  }
  recording_.ops.push_back(op);
  return static_cast<uint16_t>(recording_.ops.size() - 1);
}

RegValue Recorder::add_unset() {
  std::optional<uint16_t>& op = calls_[current_].unset_op;
  if (!op) op = add_op({.opcode = RegOpcode::Unset, .is_glue = true});
  recording_.steps.push_back({.op = *op});
  return result_of(recording_.steps.size() - 1);
}

RegValue Recorder::add_mask(const ByteSet& bits) {
  std::vector<ByteSet>& patterns = recording_.patterns;
  const auto number = static_cast<size_t>(std::ranges::find(patterns, bits) - patterns.begin());
  if (number == patterns.size()) patterns.push_back(bits);
  return add({.opcode = RegOpcode::SetMask}, {.scalar = number});
}

// A small value is an offset, as GetPhyAddr gives on a core that has no UB.
int32_t Recorder::irregular_offset(const void* place, int alignment) const {
  const auto value = reinterpret_cast<intptr_t>(place);
  const int64_t offset = value > -kNearUb && value < kNearUb ? value : static_cast<int64_t>(value - ub_);
  if (offset <= -kNearUb || offset >= kNearUb) {
    fail_with_fix(FindingKind::OutOfBounds, fmt::format("{} is given a pointer that is not in UB", name()),
                  "a vector function reaches only UB: pass it what GetPhyAddr gives for a LocalTensor");
  }
  if ((offset & (alignment - 1)) != 0) {
    fail_with_fix(
        FindingKind::Misaligned,
        fmt::format("{} needs an address that is a multiple of {} bytes, but is given {}", name(), alignment,
                    to_string(Address{.space = Space::Ub, .offset = offset})),
        alignment == kBlockBytes ? "pad the rows to 32 bytes, or use LoadUnAlign and StoreUnAlign" : "");
  }
  return static_cast<int32_t>(offset);
}

}  // namespace reg
}  // namespace aicsim::api
