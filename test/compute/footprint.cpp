#include "compute/footprint.h"

#include <cstring>

#include "memory/device_memory.h"
#include "product/catalog.h"
#include "support/catch.h"

namespace aicsim {
namespace {

TEST_CASE("a dynamic footprint resolves to the bytes that the data picks, in place of the estimate") {
  const SiteTable sites;
  const Product product = load_product("a2");
  DeviceMemory device(product, sites);
  CoreMemory& memory = device.core(CoreId{static_cast<uint16_t>(device.topology().size() - 1)});
  const auto ub = [](int64_t offset) { return Address{.space = Space::Ub, .offset = offset}; };
  memory.check_bounds({AccessKind::Write, ub(0), {8192}}, "the test");
  const std::array<uint32_t, 3> words{0b1011'0000, 0b1011'0100, 512};
  std::memcpy(memory.pointer_to(ub(0)), words.data(), sizeof words);

  // The resolved accesses of one kind that start at `from` or later, as offsets from there and lengths.
  using Runs = std::vector<std::array<int64_t, 2>>;
  const auto runs = [&](const Instr& instr, AccessKind kind, int64_t from) {
    Runs found;
    for (const Access& access : resolve_footprint(instr, accesses_of(instr), memory).value_or(Accesses{})) {
      if (access.kind == kind && access.start.offset >= from)
        found.push_back({access.start.offset - from, access.length.count});
    }
    return found;
  };
  const VectorOperand lanes_at{ub(2048), DType::Float};
  const Lanes three = Lanes::counted(3, 64);
  const Runs picked{{176, 8}, {512, 4}};
  CHECK(runs(GatherLanes{lanes_at, ub(4096), {1024}, ub(0), three}, AccessKind::Read, 4096) == picked);
  CHECK(runs(ScatterLanes{ub(4096), {1024}, lanes_at, ub(0), three}, AccessKind::Write, 4096) == picked);
  // The first word has three bits set, so three floats are kept.
  const CompactLanes compact{
      .dst = ub(4096), .src = lanes_at, .repeats = 1, .length = 32, .last_length = 32, .pattern = ub(0)};
  CHECK(runs(compact, AccessKind::Write, 4096) == Runs{{0, 12}});
  // The third word is the address of the selection bits.
  SelectLanes select{lanes_at, ImmediateSource{},     ImmediateSource{},
                     ub(8),    SelectorUse::Indirect, Lanes::counted(64, 64)};
  CHECK(runs(select, AccessKind::Read, 512) == Runs{{0, 8}});
  select.use = SelectorUse::Consumed;
  CHECK_FALSE(resolve_footprint(select, accesses_of(select), memory).has_value());
}

}  // namespace
}  // namespace aicsim
