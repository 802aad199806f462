#include "isa/units.h"

#include <cmath>

#include "support/catch.h"

namespace aicsim::test {
namespace {

TEST_CASE("the quick ways to divide and round agree with the language's") {
  int wrong = 0;
  for (int64_t value = -300; value <= 300; ++value) {
    for (int64_t step = -9; step <= 70; ++step) {
      if (step == 0) continue;
      wrong += divide(value, step) != value / step || is_multiple(value, step) != (value % step == 0) ? 1 : 0;
    }
    const double real = static_cast<double>(value) / 7;
    wrong += whole_cycles(real).count != static_cast<int64_t>(std::ceil(real)) ? 1 : 0;
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace aicsim::test
