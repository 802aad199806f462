#include "diag/name_map.h"

#include <string>

#include "support/catch.h"

namespace aicsim::test {
namespace {

TEST_CASE("a map of names finds all that it was given as it grows, and nothing else") {
  NameMap<int> numbers;
  CHECK(numbers.find("") == nullptr);
  for (int number = 0; number < 1000; ++number) numbers["row " + std::to_string(number)] = number;
  ++numbers["row 7"];

  CHECK(numbers.values().size() == 1000);
  for (int number = 0; number < 1000; ++number) {
    const int* found = numbers.find("row " + std::to_string(number));
    REQUIRE(found != nullptr);
    CHECK(*found == (number == 7 ? 8 : number));
    CHECK(numbers.find("column " + std::to_string(number)) == nullptr);
  }
}

}  // namespace
}  // namespace aicsim::test
