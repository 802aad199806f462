// Executes Compare and Select. Both load each repeat of their sources into a buffer before writing its
// result.
#include <cstring>

#include "compute/execute.h"
#include "compute/footprint.h"
#include "compute/vector/lane_order.h"
#include "compute/vector/repeat_buffer.h"
#include "isa/special_registers.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// The selection bits of one repeat. Lane i is bit i % 64 of word i / 64.
using SelectionWords = std::array<uint64_t, kRepeatBytes / 64>;

// Holds one repeat of a source at a time, as unsigned integers of type T. A scalar source fills it once.
template <class T>
struct SourceBuffer {
  SourceBuffer(const VectorOrScalar& source, const CoreMemory& memory)
      : vector(std::get_if<VectorOperand>(&source)), ub(memory.pointer_to({Space::Ub})) {
    if (vector != nullptr) return;
    T value = 0;
    if (const auto* immediate = std::get_if<ImmediateSource>(&source))
      value = static_cast<T>(immediate->bits);
    if (const auto* element = std::get_if<ElementSource>(&source))
      std::memcpy(&value, memory.pointer_to(element->address), sizeof(T));
    for (size_t lane = 0; lane < kRepeatBytes / sizeof(T); ++lane) set(lane, value);
  }

  void load(const RepeatRange& repeat) {
    if (vector != nullptr) bytes.load(*vector, ub, repeat);
  }
  void set(int64_t lane, T value) { std::memcpy(bytes.data() + lane * sizeof(T), &value, sizeof(T)); }
  T operator[](int64_t lane) {
    T value;
    std::memcpy(&value, bytes.data() + lane * sizeof(T), sizeof(T));
    return value;
  }

  const VectorOperand* vector;
  const std::byte* ub;
  RepeatBuffer bytes{1};
};

template <class T>
void execute_as(const CompareLanes& compare, CoreMemory& memory) {
  // For each comparison, bits 0, 1 and 2 say whether it holds when the left side is less, equal and greater.
  constexpr EnumArray<Comparison, uint64_t, 6> kHolds{{0b001, 0b100, 0b010, 0b011, 0b110, 0b101}};
  const uint64_t holds = kHolds[compare.comparison];
  const LaneOrder order(compare.type);
  const Bytes per_repeat{compare.lanes.width / 8};
  SourceBuffer<T> left(compare.left, memory);
  SourceBuffer<T> right(compare.right, memory);
  for_each_repeat(compare.lanes, [&](const RepeatRange& repeat) {
    left.load(repeat);
    right.load(repeat);
    SelectionWords words{};
    for (const LaneSpan& span : repeat.spans) {
      for (uint64_t lane = span.first; lane < static_cast<uint64_t>(span.end); ++lane) {
        if (order.is_nan(left[lane]) || order.is_nan(right[lane])) continue;
        const int64_t a = order.key(left[lane]);
        const int64_t b = order.key(right[lane]);
        words[lane / 64] |= (holds >> (int{a >= b} + int{a > b}) & 1) << lane % 64;
      }
    }
    std::memcpy(memory.pointer_to(compare.dst + per_repeat * repeat.first), words.data(), per_repeat.count);
  });
}

template <class T>
void execute_as(const SelectLanes& select, CoreMemory& memory) {
  const Access selector = selection_bits(select, memory);
  if (select.use == SelectorUse::Indirect) memory.check_picked(selector, SelectLanes::mnemonic());
  const Bytes per_repeat{select.lanes.width / 8};
  std::array<SourceBuffer<T>, 2> sources{{{select.if_clear, memory}, {select.if_set, memory}}};
  SourceBuffer<T> result(select.dst, memory);
  for_each_repeat(select.lanes, [&](const RepeatRange& repeat) {
    const Bytes used = select.use == SelectorUse::Repeated ? Bytes{} : per_repeat * repeat.first;
    SelectionWords words{};
    std::memcpy(words.data(), memory.pointer_to(selector.start + used),
                std::min(per_repeat, selector.length - used).count);
    for (SourceBuffer<T>& source : sources) source.load(repeat);
    for (size_t lane = 0; lane < kRepeatBytes / sizeof(T); ++lane)
      result.set(lane, sources[words[lane / 64] >> lane % 64 & 1][lane]);
    result.bytes.store(select.dst, memory.pointer_to({Space::Ub}), repeat);
  });
}

void execute_by_width(const auto& instr, DType type, CoreMemory& memory) {
  if (instr.lanes.repeats == 0) return;
  switch (bytes_of(type)) {
    case 1: return execute_as<uint8_t>(instr, memory);
    case 2: return execute_as<uint16_t>(instr, memory);
    case 4: return execute_as<uint32_t>(instr, memory);
    default: return execute_as<uint64_t>(instr, memory);
  }
}

}  // namespace

void execute(const CompareLanes& compare, CoreMemory& memory) {
  execute_by_width(compare, compare.type, memory);
}
void execute(const SelectLanes& select, CoreMemory& memory) {
  execute_by_width(select, select.dst.type, memory);
}

void execute(const MoveCompareMask& move, CoreMemory& memory) {
  std::memcpy(memory.pointer_to(move.dst), memory.pointer_to(move.src), kCompareMask.size.count);
}

}  // namespace aicsim
