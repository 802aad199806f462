// Tells which bytes of an instruction's results are made from which bytes of its operands, without doing the
// arithmetic. The checker for undefined data uses this to follow junk through a kernel. For example, an Add
// of 64 floats is one flow of 64 items, each 4 bytes wide, from two sources. A dependence is stated only if
// it is certain.
#pragma once

#include <boost/container/small_vector.hpp>

#include "compute/vector/moves.h"
#include "isa/instr.h"
#include "memory/core_memory.h"

namespace aicsim {

inline constexpr uint8_t kWholeByte = 0xFF;

// One operand of a flow: items of `width` bytes that lie side by side. If `repeats` is set, the first item
// stands in for all the others, as a scalar operand does.
struct Strip {
  Address start;
  Bytes width{1};
  bool repeats = false;
  uint8_t bits = kWholeByte;  // A lone 4-bit element or selection bit has only some bits of its byte.
};

// The mask of the half of its byte that a 4-bit element occupies.
constexpr uint8_t nibble_of(int64_t element) { return element % 2 == 0 ? 0x0F : 0xF0; }

// Item i of `to` is made from item i of each strip in `from`. With no source, `to` gets constants. A source
// whose address depends on values in memory, such as the element that a Gather fetches, is first in `from`.
struct Flow {
  Strip to;
  int64_t items = 1;
  boost::container::small_vector<Strip, 3> from;
  bool is_bitwise = false;  // Items are bytes, and each bit depends only on the same bit of the sources.
};

class FlowSink {
 public:
  virtual ~FlowSink() = default;

  virtual void on_flow(const Flow& flow) = 0;
  // The bytes get filler: a value that the hardware chooses, and that the kernel may not rely on.
  virtual void on_filler(Address start, Bytes size) = 0;
  // The chip ignores the pad value that the kernel gave, and fills the bytes with the burst's first element.
  virtual void on_dropped_value(Address start, Bytes size) = 0;
  // A high-level call may have overwritten the bytes with its temporaries.
  virtual void on_spoilt(Address start, Bytes size) { on_filler(start, size); }
  // The bytes are used as an offset into memory.
  virtual void on_index(Address start, Bytes size) = 0;

  // All of these copies read before any of them writes.
  virtual void on_moves(const Moves& moves) {
    for (const Moved& each : moves) copy(each.to, each.from, each.size);
  }
  // Whether any bit of one item may be undefined. A matrix product or a sort has too many dependences to
  // list, so it states only those on items that may be undefined.
  [[nodiscard]] virtual bool is_undefined(const Strip& /*item*/) const { return true; }

  // Returns memory as it is before the instruction takes effect. It is asked for only where values decide the
  // flows, as with a Select or a sort.
  [[nodiscard]] virtual const CoreMemory& memory() const = 0;

  void copy(Address to, Address from, Bytes size) {
    on_flow({{to}, size.count, {{from}}, /*is_bitwise=*/true});
  }
};

// Tells the sink of each flow, in the order they take effect. The instruction must not have taken effect yet.
void trace_flows(const Instr& instr, const Accesses& accesses, FlowSink& sink);

}  // namespace aicsim
