// Shapes that a high-level call forbids, but that a chip does not stop at.
#include "constraint_bench.h"

namespace aicsim::test::constraints {
namespace {

// Runs a kernel that returns one of its results, and expects one error.
void check_goes_on(const char* says, float expected, const std::function<float(const Tensors&)>& kernel,
                   const char* product = "a2") {
  INFO(says);
  float result = 0;
  std::vector<Finding> errors = LibraryBench(product).findings_of([&] { result = kernel(Tensors()); });
  std::erase_if(errors, [](const Finding& finding) { return finding.severity != Severity::Error; });
  REQUIRE(errors.size() == 1);
  CHECK_THAT(errors[0].message, contains(says));
  CHECK(result == expected);
}

TEST_CASE("a high-level call goes on after an argument that it can do without") {
  check_goes_on("Broadcast cannot make 8 x 8 of 4 x 1", 7, [](const Tensors& k) {
    const uint32_t to[]{8, 8};
    const uint32_t from[]{4, 1};
    Tensors::set(k.x, 5, 7);
    Broadcast<float, 2, 1>(k.y, k.x, to, from);
    return Tensors::read(k.y, 5 * 8 + 3);
  });
  check_goes_on("keepProb of DropOut is 2", 0.5, [](const Tensors& k) {
    Duplicate(as<uint32_t>(k.z), 0x01010101U, 8);
    PipeBarrier<PIPE_ALL>();
    DropOut(k.y, k.x, as<uint8_t>(k.z), 2.F, {1, 32, 32});
    return Tensors::read(k.y, 9);
  });
  check_goes_on("rnLength", 2, [](const Tensors& k) {  // The mean of 1 and 3.
    Tensors::fill(k.x, 3);
    WelfordUpdate<float, float>(k.y, k.y[64], k.z, k.z[64], k.x, {2, 8, 8, 0.5F});
    return Tensors::read(k.y, 0);
  });
  check_goes_on("an aligned row has only 8", 5, [](const Tensors& k) {
    PadTiling tiling;
    tiling.srcHeight = 2;
    tiling.srcWidth = 8;
    tiling.srcOriWidth = 6;
    PadParams params{0, 4, 5};
    Pad(k.y, k.x, params, tiling);
    return Tensors::read(k.y, 15);
  });
  check_goes_on("calCount of AscendQuant is 96", 4, [](const Tensors& k) {
    Tensors::fill(k.x, 4);
    AscendQuant(as<int8_t>(k.y), k.x, k.z, 0.F, 64U, 96U);
    PipeBarrier<PIPE_ALL>();
    return static_cast<float>(as<int8_t>(k.y).GetValue(63));
  });
  check_goes_on("srcLastAxis of Select is 64", 6, [](const Tensors& k) {
    Duplicate(as<uint32_t>(k.z), 0x01010101U, 64);
    PipeBarrier<PIPE_ALL>();
    SelectWithBytesMaskShapeInfo shape;
    shape.firstAxis = 2;
    shape.srcLastAxis = 64;
    shape.maskLastAxis = 32;
    Select(k.y, k.x, 6.F, as<uint8_t>(k.z), Tensors::scratch(), shape);
    return Tensors::read(k.y, 127);
  });
  static constexpr SortConfig kMerging{SortType::MERGE_SORT, true};
  check_goes_on(
      "MERGE_SORT takes a multiple of 32", 9,
      [](const Tensors& k) {
        Tensors::set(k.x, 35, 9);
        Sort<float, false, kMerging>(k.y, k.x, 40);
        return Tensors::read(k.y, 0);
      },
      "950pr");
}

}  // namespace
}  // namespace aicsim::test::constraints
