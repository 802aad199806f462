#include "isolation/launch_channel.h"

#include "support/catch.h"

namespace aicsim::test {
namespace {

TEST_CASE("launches of any size arrive once and in order, without the erased text") {
  const LaunchChannel channel;
  std::vector<std::string> sent;
  LaunchList received;
  for (size_t length = 1; length < 1'000'000; length *= 3) {
    sent.emplace_back(length, 'k');
    REQUIRE(channel.send({.kernel = "/mirror" + sent.back()}, "/mirror"));
    if (length == 27) channel.receive(received);
  }
  channel.receive(received);
  channel.receive(received);
  CHECK(std::ranges::equal(received, sent, {}, &LaunchSummary::kernel));
}

}  // namespace
}  // namespace aicsim::test
