// The calls that make or filter elements, and what all calls of the tensor library refuse.
#include "tensor_bench.h"

namespace aicsim::test::tensors {
namespace {

using namespace AscendC;

TEMPLATE_TEST_CASE("Arange counts past a block and a repeat", "", half, int32_t, int64_t) {
  const int32_t count = GENERATE(3, 41, 300);
  TensorBench bench(sizeof(TestType) == 8 ? "950" : "a2");
  bench.check([&] {
    const auto dst = bench.blank<TestType>(count);
    Arange<TestType>(dst, -100, 3, count);
    bench.expect("the sequence", dst, tabulate(count, [](int64_t i) { return 3 * i - 100; }));
  });
}

using Words = std::array<uint32_t, 4>;

Words philox_block(Words x, std::array<uint32_t, 2> key, int rounds) {
  for (int round = 0; round < rounds; ++round, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
    const uint64_t p = uint64_t{0xD2511F53} * x[0];
    const uint64_t q = uint64_t{0xCD9E8D57} * x[2];
    x = {static_cast<uint32_t>(q >> 32) ^ x[1] ^ key[0], static_cast<uint32_t>(q),
         static_cast<uint32_t>(p >> 32) ^ x[3] ^ key[1], static_cast<uint32_t>(p)};
  }
  return x;
}

TEST_CASE("PhiloxRandom gives the published numbers, and carries through its counter") {
  TensorBench bench("950");
  bench.check([&] {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 1024);
    // The known answer of Random123 for a counter and a key from the digits of pi.
    const auto known = buffer.Get<uint32_t>(3);
    PhiloxRandom<10>(known, {0xa4093822, 0x299f31d0}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 3);
    bench.expect("ten rounds", known, {0xd16cfe09, 0x94fdcceb, 0x5001e420});
    const auto fractions = buffer.Get<float>(5 * 24);
    PhiloxRandom(fractions, {1, 2}, {UINT32_MAX - 12, UINT32_MAX, 5, 0}, {40, 5, 24});
    bench.expect(
        "strides", fractions, tabulate(5 * 24, [](int64_t i) {
          const int64_t step = i / 24 * 10 + i % 24 / 4 - 13;
          const Words counter{static_cast<uint32_t>(step), step < 0 ? UINT32_MAX : 0, step < 0 ? 5U : 6U, 0};
          return std::ldexp(philox_block(counter, {1, 2}, 7).at(i % 4) & 0x7FFFFF, -23);
        }));
  });
}

TEST_CASE("Select takes a scalar on either side of a mask of elements") {
  const uint32_t mask_columns = GENERATE(160, 192);
  const Reals x = scattered(3 * 160, 1, 99);
  const Reals mask = scattered(3 * mask_columns, 0, 2);
  const auto is_zero = [&](int64_t i) { return mask[i / 160 * mask_columns + i % 160] == 0; };
  TensorBench bench;
  bench.check([&] {
    const TensorShape shape({3, mask_columns});
    const auto src = bench.given<float>(x);
    const auto dst = bench.blank<float>(x.size());
    Select(dst, src, -1, bench.given<uint8_t>(mask),
           bench.blank<uint8_t>(GetSelectMinTmpSize(shape, TensorShape({1}), 4, shape, 1, true)),
           {3, 160, mask_columns});
    bench.expect("the scalar second", dst,
                 tabulate(std::ssize(x), [&](int64_t i) { return is_zero(i) ? x[i] : -1; }));
    Select(src, -1, src, bench.given<int32_t>(mask),
           bench.blank<uint8_t>(GetSelectMaxTmpSize(TensorShape({1}), shape, 4, shape, 4, true)),
           {3, 160, mask_columns});
    bench.expect("the scalar first", src,
                 tabulate(std::ssize(x), [&](int64_t i) { return is_zero(i) ? -1 : x[i]; }));
  });
}

TEST_CASE("DropOut tells bytes from bits by the mask's width") {
  const uint32_t mask_columns = GENERATE(160, 192, 20, 32);
  const bool has_bits = mask_columns < 160;
  const Reals x = scattered(3 * 160, 1, 99);
  const Reals mask = scattered(3 * mask_columns, 0, has_bits ? 255 : 1);
  TensorBench bench;
  bench.check([&] {
    const auto dst = bench.blank<half>(x.size());
    DropOut(dst, bench.given<half>(x), bench.given<uint8_t>(mask),
            bench.blank<uint8_t>(GetDropOutMinTmpSize(TensorShape({3, 160}), 2, false)), 0.25F,
            {3, 160, mask_columns});
    bench.expect("the result", dst, tabulate(std::ssize(x), [&](int64_t i) {
                   const auto byte =
                       static_cast<int>(mask[i / 160 * mask_columns + i % 160 / (has_bits ? 8 : 1)]);
                   return 4 * x[i] * (has_bits ? byte >> i % 8 & 1 : byte);
                 }));
  });
}

TEST_CASE("the tensor library says what is wrong with a call") {
  using Floats = const LocalTensor<float>&;
  static constexpr std::array kHuge{1U << 30, 1U << 30};
  static constexpr std::array kRagged{4U, 5U};
  static constexpr std::array kSquare{8U, 8U};
  const struct {
    const char* product;
    const char* message;
    void (*call)(Floats, Floats, const Scratch&);
  } cases[] = {
      {"a2", "dstTensor of Sum overlaps srcTensor",
       [](Floats a, Floats, const Scratch& tmp) {
         Sum(a, a, tmp, {2, 8, 8});
       }},
      {"a2", "inner of Sum is 5",
       [](Floats a, Floats b, const Scratch& tmp) {
         Sum(a, b, tmp, {2, 5, 5});
       }},
      {"a2", "more than UB holds",
       [](Floats a, Floats b, const Scratch& tmp) {
         ReduceMax<float, Pattern::Reduce::AR>(a, b, tmp, kHuge.data(), true);
       }},
      {"a2", "without srcInnerPad",
       [](Floats a, Floats b, const Scratch& tmp) {
         ReduceMax<float, Pattern::Reduce::AR>(a, b, tmp, kRagged.data(), false);
       }},
      {"a2", "needs at least 128",
       [](Floats a, Floats b, const Scratch& tmp) {
         ReduceMax<float, Pattern::Reduce::RA>(a, b, tmp, kSquare.data(), true);
       }},
      {"a2", "temporary space of ReduceMax overlaps srcTensor",
       [](Floats a, Floats b, const Scratch&) {
         ReduceMax<float, Pattern::Reduce::RA>(a, b, b.ReinterpretCast<uint8_t>(), kSquare.data(), true);
       }},
      {"a2", "keepProb of DropOut is 0",
       [](Floats a, Floats b, const Scratch& mask) {
         DropOut(a, b, mask, 0, {1, 32, 32});
       }},
      {"a2", "shape of its scale",
       [](Floats a, Floats b, const Scratch& tmp) {
         AscendAntiQuant<int8_t, half, false>(a.ReinterpretCast<half>(), b.ReinterpretCast<int8_t>(),
                                              b.ReinterpretCast<half>(), tmp, 1);
       }},
      {"a2", "PhiloxRandom is not available",
       [](Floats a, Floats, const Scratch&) {
         PhiloxRandom(a, {0, 0}, {0, 0, 0, 0}, 4);
       }},
      {"a2", "an axis in the tiling",
       [](Floats a, Floats b, const Scratch&) { Transpose(a, b, TransposeType::TRANSPOSE_ND2ND_ONLY, {}); }},
      {"310p", "region proposals",
       [](Floats a, Floats b, const Scratch&) { Extract(a, a.ReinterpretCast<uint32_t>(), b, 1); }},
  };
  for (const auto& each : cases) {
    LibraryBench bench(each.product);
    const Finding finding = fault_of([&] {
      bench.run([&] { each.call(bench.blank<float>(64), bench.blank<float>(64), bench.blank<uint8_t>(32)); });
    });
    CHECK_THAT(finding.message, contains(each.message));
  }
}

}  // namespace
}  // namespace aicsim::test::tensors
