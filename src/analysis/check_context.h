// What every checker is given, and how it names places and buffers in the user's terms.
#pragma once

#include "analysis/names/buffer_names.h"
#include "diag/findings.h"
#include "execution/data_path.h"
#include "io/source_lines.h"
#include "machine/observer.h"

namespace aicsim {

struct CheckContext {
  const Product& product;
  DataPath& data;  // A checker gets the values in device memory from data.up_to_date(core).
  const SiteTable& sites;
  Findings& findings;

  const DeviceMemory& memory = data.memory();
  Topology topology{product.cores};
  SourceLines source;
  BufferNames names;

  [[nodiscard]] Place place_of(const InstrRef& ref, std::string note = "") const {
    return aicsim::place_of(ref, topology, sites, std::move(note));
  }

  // Returns two lines between which a fix can go, given two sites (call stacks in the user's code). They are
  // the sites' own lines if those are in one function, or else the two calls in their innermost common
  // caller.
  [[nodiscard]] std::pair<SourceLine, SourceLine> lines_in_common_caller(SiteId one, SiteId other) const;

  // Returns a vector function that is about to take effect, with all that its data decides filled in. Several
  // checkers ask, so the answer is kept until the next function's.
  const VectorFunction& resolved(const InstrRef& ref, const VectorFunction& function);
  struct Resolution {
    InstrRef ref;
    std::shared_ptr<const Tape> recorded;
    VectorFunction function;
  } latest_resolution;

  // Describes the buffer or allocation that holds an address. Any field may be unknown, and is then empty.
  struct Holder {
    std::string name;
    int64_t offset = 0;
    Place declared;
  };
  Holder holder_of(CoreId core, Address address);

  // Returns a text such as "bytes 32 to 63 of 'inQueue' in UB". If the buffer's name cannot be found in the
  // source, the text gives the address. `core` is the core that used the address.
  std::string describe_bytes(CoreId core, Address start, Bytes length);
};

}  // namespace aicsim
