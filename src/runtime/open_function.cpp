#include "runtime/open_function.h"

#include <cstring>

#include "compute/reg/replay.h"

namespace aicsim {
namespace {

constexpr size_t kRecentTapes = 16;

bool are_same_recording(const Recording& one, const Recording& other) {
  static_assert(std::has_unique_object_representations_v<RegStep>);
  return one.steps.size() == other.steps.size() &&
         std::memcmp(one.steps.data(), other.steps.data(), one.steps.size() * sizeof(RegStep)) == 0 &&
         one.ops == other.ops && one.patterns == other.patterns && one.buffered == other.buffered;
}

// Returns the buffer that an operation is meant for. Tensors may overlap, so a pointer that starts within its
// origin may still be meant for a larger buffer there.
BufferId home_of(const RegOp& op, const Tape::OpFacts& facts, const BufferMap& buffers) {
  const BufferMap::Buffer* origin = buffers.find(op.origin);
  const Access first_byte = {AccessKind::Read, {.space = Space::Ub, .offset = facts.first.from}, Bytes{1}};
  if (origin != nullptr && origin->start.space == Space::Ub && !origin->holds(first_byte)) return op.origin;
  const BufferId id = buffers.meant_by(facts.first, facts.extent);
  return id != BufferId::None ? id : buffers.just_before(facts.first);
}

}  // namespace

void OpenFunction::open(Recording& recording, SiteId site) {
  recording_ = &recording;
  site_ = site;
}

VectorFunction OpenFunction::close() {
  capture_latest_store();
  latest_store_.clear();
  restore_old_bytes();
  old_bytes_.clear();
  VectorFunction function = function_of(shared_tape());
  recording_ = nullptr;
  return function;
}

// A speed mechanism: a loop over tiles records the same few functions again and again, and these share a
// tape.
std::shared_ptr<const Tape> OpenFunction::shared_tape() {
  const auto known = std::ranges::find_if(recent_tapes_, [&](const std::shared_ptr<const Tape>& tape) {
    return !tape->steps.empty() && are_same_recording(*tape, *recording_);
  });
  if (known != recent_tapes_.end()) return *known;
  if (recent_tapes_.size() == kRecentTapes) recent_tapes_.pop_back();
  return *recent_tapes_.insert(recent_tapes_.begin(), std::make_shared<const Tape>(*recording_));
}

VectorFunction OpenFunction::function_of(std::shared_ptr<const Tape> tape) const {
  VectorFunction function{.homes = {tape->ops.size(), {.bytes = {0, ub_size_.count}}}, .ub_size = ub_size_};
  const BufferMap& buffers = core_.memory().buffers();
  for (size_t op = 0; op < tape->ops.size(); ++op) {
    const Tape::OpFacts& facts = tape->op_facts[op];
    if (facts.first.from == facts.first.to) continue;
    const BufferId id = home_of(tape->ops[op], facts, buffers);
    if (const BufferMap::Buffer* buffer = buffers.find(id)) {
      const int64_t from = buffer->start.offset;
      function.homes[op] = {id, {from, std::min(from + buffer->size.count, ub_size_.count)}};
    }
  }
  function.tape = std::move(tape);
  return function;
}

void OpenFunction::before_scalar_access(const Access& access, SiteId site) {
  core_.wait_for_vector_pipe(access, site);
  capture_latest_store();
  const bool loads = access.kind == AccessKind::Read;
  if (loads && may_have_stored(access)) show_stores_so_far(access);
  if (!loads) {
    latest_store_.clear();
    keep_old_bytes(access);
  }
  const int64_t most = loads ? kRegisterBytes : sizeof(uint64_t);
  for (int64_t at = access.start.offset; at < access.end(); at += most) {
    const int64_t size = std::min(most, access.end() - at);
    if (!loads) latest_store_.push_back(recording_->steps.size());
    add_scalar_step({.opcode = loads ? RegOpcode::ScalarLoad : RegOpcode::ScalarStore,
                     .results = 0,
                     .width = static_cast<uint8_t>(loads ? 1 : size),
                     .site = site,
                     .name = "scalar code"},
                    at, size);
  }
}

void OpenFunction::add_scalar_step(const RegOp& op, int64_t address, uint64_t scalar) {
  std::vector<RegOp>& ops = recording_->ops;
  const auto number = static_cast<size_t>(std::ranges::find(ops, op) - ops.begin());
  if (number == ops.size()) ops.push_back(op);
  recording_->steps.push_back(
      {.op = static_cast<uint16_t>(number), .address = static_cast<int32_t>(address), .scalar = scalar});
}

bool OpenFunction::may_have_stored(const Access& access) const {
  return std::ranges::any_of(recording_->steps, [&](const RegStep& step) {
    const RegOp& op = recording_->ops[step.op];
    if (op.opcode != RegOpcode::Store && op.opcode != RegOpcode::ScalarStore) return is_store(op.use());
    const int64_t most = op.opcode == RegOpcode::Store ? 2 * kRegisterBytes : op.width;
    return step.address < access.end() && access.start.offset < step.address + most;
  });
}

void OpenFunction::show_stores_so_far(const Access& access) {
  const VectorFunction so_far = function_of(std::make_shared<const Tape>(*recording_));
  for (const Access& each : accesses_of(so_far)) {
    if (each.kind == AccessKind::Read) core_.require_computed(each);
  }
  restore_old_bytes();
  std::vector<std::byte> bytes(access.length.count);
  foresee(so_far, core_.memory(), access.start, bytes);
  for (const size_t store : latest_store_) {
    const RegStep& step = recording_->steps[store];
    std::memcpy(ub(step.address), &step.scalar, recording_->ops[step.op].width);
  }
  // The latest store's bytes may now be those of a later vector store, so its values must not be read again.
  std::erase_if(latest_store_, [&](size_t store) {
    const RegStep& step = recording_->steps[store];
    return step.address < access.end() && access.start.offset < step.address + recording_->ops[step.op].width;
  });
  keep_old_bytes(access);
  std::ranges::copy(bytes, ub(access.start.offset));
}

void OpenFunction::keep_old_bytes(const Access& access) {
  for (int64_t at = access.start.offset; at < access.end(); ++at) old_bytes_.try_emplace(at, *ub(at));
}

void OpenFunction::restore_old_bytes() {
  for (const auto& [at, byte] : old_bytes_) *ub(at) = byte;
}

void OpenFunction::capture_latest_store() {
  for (const size_t store : latest_store_) {
    RegStep& step = recording_->steps[store];
    step.scalar = 0;
    std::memcpy(&step.scalar, ub(step.address), recording_->ops[step.op].width);
  }
}

}  // namespace aicsim
