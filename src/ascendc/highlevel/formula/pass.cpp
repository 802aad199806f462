#include "ascendc/highlevel/formula/pass.h"

#include <bit>
#include <set>

#include "ascendc/highlevel/formula/lowering.h"

namespace aicsim::api::library {
namespace {

constexpr size_t kUnplaced = SIZE_MAX;

// Brcb handles eight rows at a time, so values with one element or block per row are padded to eight rows.
Bytes temporary_bytes(const Node& value, int64_t rows) {
  if (value.extent.kind == Extent::Kind::PerColumn) return {value.extent.pitch * bytes_of(value.type)};
  const bool is_narrow = value.extent.kind == Extent::Kind::PerRow || value.extent.pitch == 1;
  return whole_blocks(row_bytes(value).count * (is_narrow ? round_up(rows, kBlocksPerRepeat) : rows));
}

// Returns whether `b` can take the storage of `a`. Selection bits are packed eight to a byte, so a Select
// that wrote over them would destroy bits that it has yet to read.
bool lie_alike(const Node& a, const Node& b) {
  return a.extent.kind == b.extent.kind && a.extent.pitch == b.extent.pitch &&
         bytes_of(a.type) == bytes_of(b.type) && a.is<Comparison>() == b.is<Comparison>();
}

}  // namespace

UbSpan span_of(const Node& tensor, int64_t elements, int64_t pitch) {
  const int64_t first = std::get<Tensor>(tensor.action).address.offset;
  if (tensor.extent.kind == Extent::Kind::PerColumn) return {first, first + pitch * bytes_of(tensor.type)};
  if (tensor.extent.kind == Extent::Kind::Strips) return {first, first + elements * bytes_of(tensor.type)};
  return {first, first + row_bytes(tensor).count * elements / pitch};
}

FormulaPass::FormulaPass(const Formula& formula, bool works_in_result) : expected_(formula.expected) {
  for (const Assignment& each : formula.companions) add_operations(each.value);
  const size_t result_storage = add_store(formula.result);
  for (const Assignment& each : formula.statistics) add_operations(each.value);
  for (const Assignment& each : formula.companions) add_store(each);
  for (const Assignment& each : formula.statistics) add_store(each);
  assign_storage(works_in_result && formula.companions.empty() ? std::optional(result_storage)
                                                               : std::nullopt);
  place_barriers();
}

// Appends a term's operations, operands first, and returns its index. A shared term is appended only once.
size_t FormulaPass::add_operations(const Term& term) {
  const auto known =
      std::ranges::find(operations_, &*term, [](const Operation& each) { return &*each.term; });
  if (known != operations_.end()) return known - operations_.begin();
  Operation each{.term = term, .storage = kUnplaced};
  for (const Term& operand : term->operands) each.operands.push_back(add_operations(operand));
  for (const size_t operand : each.operands) operations_[operand].last_reader = operations_.size();
  if (term->is<Tensor>()) {
    each.storage = storage_.size();
    storage_.push_back({&*term, std::get<Tensor>(term->action)});
  }
  pitch_ = std::max(pitch_, term->extent.pitch);
  operations_.push_back(std::move(each));
  return operations_.size() - 1;
}

// Makes a value's last operation write straight to the tensor, and returns the tensor's storage. The value is
// copied if it already has a place, or if it comes from Brcb, which could write past the tensor's end.
size_t FormulaPass::add_store(const Assignment& assignment) {
  const Node& tensor = *assignment.tensor;
  Term value = tensor.extent.kind == Extent::Kind::Strips
                   ? relaid(assignment.value, tensor.type, tensor.extent)
                   : converted(assignment.value, tensor.type);
  if (value->extent.kind != tensor.extent.kind) value = packed(value);
  const size_t first_new = operations_.size();
  size_t last = add_operations(value);
  if (last < first_new || value->is<Tensor>() || value->is<Spread>() || value->accumulates())
    last = add_operations(unary(LaneOp::Move, value));
  outputs_.push_back(assignment.tensor);
  storage_.push_back({&tensor, std::get<Tensor>(tensor.action)});
  return operations_[last].storage = storage_.size() - 1;
}

// Allocates temporaries as a linear-scan register allocator does. `spare` is the result's storage, if that
// may hold other values until the result is written.
void FormulaPass::assign_storage(std::optional<size_t> spare) {
  std::set<size_t> vacant;
  if (spare) vacant.insert(*spare);
  for (size_t index = 0; index < operations_.size(); ++index) {
    Operation& each = operations_[index];
    if (each.term->is<Constant>()) continue;
    for (const size_t operand : each.operands) {
      const size_t held = operations_[operand].storage;
      if (operations_[operand].last_reader != index || held == kUnplaced) continue;
      if (held == spare || !storage_[held].tensor) vacant.insert(held);
    }
    if (each.storage == spare) {
      vacant.erase(*spare);
      spare.reset();
    }
    if (each.storage != kUnplaced) continue;
    if (each.term->accumulates()) {
      each.storage = operations_[each.operands.back()].storage;
      vacant.erase(each.storage);
      continue;
    }
    // Only a lane-wise operation may overwrite its operand. The others change the value's shape, so they
    // never match their operand's storage here.
    const auto found = std::ranges::find_if(
        vacant, [&](size_t storage) { return lie_alike(*storage_[storage].shape, *each.term); });
    if (found == vacant.end()) {
      each.storage = storage_.size();
      storage_.push_back({&*each.term, std::nullopt});
    } else {
      each.storage = *found;
      vacant.erase(found);
    }
  }
}

// Two tensors may be the same memory, so an operation that writes a tensor always gets a barrier.
void FormulaPass::place_barriers() {
  std::set<size_t> read;
  std::set<size_t> written;
  for (Operation& each : operations_) {
    if (each.operands.empty()) continue;
    each.needs_barrier = written.empty() || storage_[each.storage].tensor || written.contains(each.storage) ||
                         read.contains(each.storage) ||
                         std::ranges::any_of(each.operands, [&](size_t operand) {
                           return written.contains(operations_[operand].storage);
                         });
    if (each.needs_barrier) read = written = {};
    written.insert(each.storage);
    for (const size_t operand : each.operands) read.insert(operations_[operand].storage);
  }
}

std::vector<Address> FormulaPass::lay_out(Workspace& workspace, int64_t rows) const {
  std::vector<Address> addresses;
  addresses.reserve(storage_.size());
  for (const auto& [shape, tensor] : storage_) {
    if (!tensor) {
      addresses.push_back(workspace.take(temporary_bytes(*shape, rows)));
    } else {
      addresses.push_back(tensor->is_kept ? workspace.start + Bytes{tensor->address.offset}
                                          : tensor->address);
    }
  }
  return addresses;
}

Bytes FormulaPass::scratch(int64_t rows) const {
  Workspace workspace;
  lay_out(workspace, rows);
  return workspace.used;
}

int64_t FormulaPass::rows_within(Bytes room, int64_t rows) const {
  if (scratch(rows) <= room) return rows;
  int64_t fitting = 0;
  for (int64_t step = std::bit_floor(static_cast<uint64_t>(rows)); step > 0; step /= 2) {
    if (fitting + step < rows && scratch(fitting + step) <= room) fitting += step;
  }
  return fitting;
}

void FormulaPass::run(const HighLevelCall& call, int64_t elements, Workspace workspace) const {
  call.charge();
  const int64_t rows = rows_in(elements);
  const int64_t at_once = rows_within(workspace.capacity - workspace.used, rows);
  const std::vector<Address> addresses = lay_out(workspace, at_once);
  for (const auto& [shape, tensor] : storage_) {
    if (tensor && !tensor->is_kept) call.require_apart(workspace, span_of(*shape, elements, pitch_));
  }
  for (int64_t row = 0; row < rows; row += at_once)
    run_piece(call, addresses, row, std::min(at_once * pitch_, elements - row * pitch_));
  call.end_steps();
}

// Tells the checkers the allowed values of the sources' `elements` elements from `first` on. In an
// element-wise call each operation is one instruction, so the number of operations says when the result is
// complete.
void FormulaPass::announce_expected(int64_t first, int64_t elements) const {
  for (ExpectedValues values : expected_) {
    const Bytes skipped{first * bytes_of(values.type)};
    values.start = values.start + skipped;
    values.result = values.result.value() + skipped;
    if (values.divisor) values.divisor = *values.divisor + skipped;
    values.columns = elements;
    values.steps =
        std::ranges::count_if(operations_, [](const Operation& each) { return !each.operands.empty(); });
    values.starts_call = first == 0;
    core().port.expect(values);
  }
}

void FormulaPass::run_piece(const HighLevelCall& call, std::span<const Address> addresses, int64_t first_row,
                            int64_t elements) const {
  announce_expected(first_row * pitch_, elements);
  const auto placed = [&](const Operation& each) -> PlacedValue {
    if (each.storage == kUnplaced) return {&*each.term, {}};
    const Storage& storage = storage_[each.storage];
    return {&*each.term,
            addresses[each.storage] + row_bytes(*storage.shape) * (storage.tensor ? first_row : 0)};
  };
  std::vector<PlacedValue> operands;
  for (const Operation& each : operations_) {
    if (each.operands.empty()) continue;
    operands.clear();
    for (const size_t operand : each.operands) operands.push_back(placed(operations_[operand]));
    if (each.needs_barrier) call.barrier();
    issue_operation(call, placed(each), operands, rows_in(elements), elements);
  }
}

}  // namespace aicsim::api::library
