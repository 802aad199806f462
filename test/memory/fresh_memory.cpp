#include <algorithm>
#include <span>

#include "memory/device_memory.h"
#include "product/catalog.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

TEST_CASE("a program's new memory holds zeros, and reused or other memory junk, unless told otherwise") {
  const auto [chosen, expected] = GENERATE(table<std::optional<FreshMemory>, std::string>(
      {{std::nullopt, "zjzjz"}, {FreshMemory::Zeros, "zzzzz"}, {FreshMemory::Junk, "jjjjj"}}));
  const SiteTable sites;
  DeviceMemory memory(load_product("a2"), sites);
  GlobalMemory& global = memory.global();
  if (chosen) global.set_fresh_memory(*chosen);

  constexpr Bytes kSize{10000};
  std::string contents;
  const auto look_at = [&](std::optional<Address> start) {
    global.check_bounds({AccessKind::Read, start.value(), kSize}, "a test");
    const std::span bytes(global.pointer_to(*start), kSize.count);
    if (std::ranges::count(bytes, std::byte{0}) == kSize.count) contents += 'z';
    if (std::ranges::count(bytes, kJunk) == kSize.count) contents += 'j';
    std::ranges::fill(bytes, std::byte{1});
    return *start;
  };
  const Address first = look_at(global.allocate_for_program(kSize, {}));
  look_at(global.allocate(kSize, "a launch file's output", {}));
  global.free(first);
  look_at(global.allocate_for_program(kSize * 2, {}));  // too large for what was freed
  look_at(global.allocate_for_program(kSize, {}));
  look_at(global.allocate_for_program(kSize, {}));
  CHECK(contents == expected);
}

}  // namespace
}  // namespace aicsim::test
