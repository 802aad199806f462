#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "launch/comparison.h"
#include "launch/defines.h"
#include "launch/values.h"
#include "numeric/element.h"
#include "support/faults.h"
#include "support/npy_bytes.h"

namespace aicsim::test {
namespace {

JsonNode json(std::string_view text) { return JsonNode::parse(text, "test.json"); }

std::string initialized(std::string_view init, const TensorType& type, uint64_t default_seed = 1) {
  std::string bytes(type.size().count, '?');
  parse_initializer(json(init), type, default_seed)(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

template <class T>
std::string mismatch(const std::vector<T>& actual, const std::vector<T>& expected, Tolerance tolerance) {
  const TensorType type{kDTypeOf<T>, {std::ssize(actual) / 2, 2}};
  return describe_mismatch(type, std::as_bytes(std::span(actual)), std::as_bytes(std::span(expected)),
                           tolerance)
      .value_or(Mismatch{"none"})
      .text;
}

TEST_CASE("a complex tensor is initialised as its parts, and a lone number is real") {
  const TensorType type = TensorType::of(element_type_named("Complex64").value(), {2});
  CHECK(initialized("[[1, -1], [0, 2]]", type) == raw_bytes<float>({1, -1, 0, 2}));
  CHECK(initialized("3", type) == raw_bytes<float>({3, 0, 3, 0}));
  CHECK(initialized(R"("random")", type) == initialized(R"("random")", {DType::Float, {4}}));
}

TEST_CASE("a number is taken up to the ends of its dtype's range, and no further") {
  struct Row {
    DType dtype;
    const char* inside;
    uint64_t bits;
    const char* outside;
  };
  for (const Row& row : std::vector<Row>{
           {DType::Bool, "true", 1, "2"},
           {DType::Int4, "-8", 0x8, "-9"},
           {DType::Int8, "127", 0x7f, "128"},
           {DType::UInt8, "0", 0, "-1"},
           {DType::Int32, "1e3", 1000, "2.5"},
           {DType::UInt32, "4294967295", 0xffffffff, "4294967296"},
           {DType::Int64, "9223372036854775807", INT64_MAX, "9223372036854775808"},
           {DType::UInt64, "18446744073709551615", UINT64_MAX, "18446744073709551616"},
           {DType::UInt64, "2.0", 2, "-1"},
           {DType::Half, "65519", 0x7bff, "65520"},
           {DType::Half, R"("-inf")", 0xfc00, R"("2")"},
           {DType::Float8E4M3, "448", 0x7e, R"("inf")"},
           {DType::Float4E2M1, "-6", 0xf, "6.5"},
           {DType::Float4E1M2, "1.75", 0x7, R"("nan")"},
           {DType::Float8E8M0, "0.25", 125, "0"},
           {DType::Float8E8M0, R"("nan")", 255, "-2"},
           {DType::Float, "2.5", 0x40200000, "1e39"},
       }) {
    CAPTURE(row.inside, row.outside);
    CHECK(parse_element(json(row.inside), row.dtype) == row.bits);
    CHECK(fault_of([&] { parse_element(json(row.outside), row.dtype); }).kind == FindingKind::BadInput);
  }
}

TEST_CASE("init takes zeros, a number, or values flat or nested") {
  const TensorType type{DType::Int16, {2, 2}};
  CHECK(initialized(R"("zeros")", type) == raw_bytes<int16_t>({0, 0, 0, 0}));
  CHECK(initialized("-3", type) == raw_bytes<int16_t>({-3, -3, -3, -3}));
  CHECK(initialized("[1, 2, 3, 4]", type) == raw_bytes<int16_t>({1, 2, 3, 4}));
  CHECK(initialized("[[1, 2], [3, 4]]", type) == raw_bytes<int16_t>({1, 2, 3, 4}));
  CHECK(initialized("[7]", {DType::Int16, {}}) == raw_bytes<int16_t>({7}));
  CHECK(initialized("[1, -1, 2]", {DType::Int4, {3}}) == "\xf1\x02");
  CHECK(initialized("[1, -6, 3]", {DType::Float4E2M1, {3}}) == "\xf2\x05");
}

TEST_CASE("random data is the published SplitMix64 sequence") {
  const std::vector<uint64_t> sequence{6457827717110365317U, 3203168211198807973U, 9817491932198370423U};
  CHECK(initialized(R"({"random": [0, 18446744073709551615], "seed": 1234567})", {DType::UInt64, {3}}) ==
        raw_bytes(sequence));
  CHECK(initialized(R"({"random": [0, 1]})", {DType::Double, {}}, 1234567) ==
        raw_bytes<double>({std::ldexp(static_cast<double>(sequence[0] >> 11), -53)}));
}

TEST_CASE("random data fills its range and stays within it") {
  struct Row {
    DType dtype;
    const char* init;
    double low, high, gap;
  };
  constexpr int64_t kCount = 5000;
  for (const Row& row :
       std::vector<Row>{{DType::Bool, R"("random")", 0, 1, 0},
                        {DType::Int4, R"("random")", -8, 7, 0},
                        {DType::UInt8, R"("random")", 0, 100, 0},
                        {DType::Int64, R"("random")", -100, 100, 0},
                        {DType::Int8, R"({"random": [-128, 127]})", -128, 127, 0},
                        {DType::Float4E1M2, R"("random")", -1, 1, 0},
                        {DType::Float8E8M0, R"("random")", 0.25, 4, 0},
                        {DType::Half, R"("random")", -1, 1, 0.01},
                        {DType::Double, R"({"random": [-1e308, 1e308]})", -1e308, 1e308, 1e306}}) {
    CAPTURE(name_of(row.dtype));
    const std::string bytes = initialized(row.init, {row.dtype, {kCount}});
    std::set<double> values;
    for (int64_t i = 0; i < kCount; ++i) values.insert(read_double(row.dtype, bytes.data(), i));
    CHECK(std::clamp(*values.begin(), row.low, row.low + row.gap) == *values.begin());
    CHECK(std::clamp(*values.rbegin(), row.high - row.gap, row.high) == *values.rbegin());
  }
}

TEST_CASE("a mismatch gives the count, the first element and the worst") {
  CHECK(mismatch<float>({1, 2.5, 3, 4, 9, 1050}, {1, 2, 3, 4, 5, 1000}, {.relative = 0.0475}) ==
        "3 of 6 elements (rtol 0.0475, atol 0); first: [0, 1] is 2.5, expected 2; worst: [2, 0] is 9, "
        "expected 5");
}

TEST_CASE("the tolerance is atol plus rtol times the expected value") {
  const Tolerance tolerance{.relative = 0.25, .absolute = 1};
  CHECK(mismatch<float>({11, -5}, {8, -8}, tolerance) == "none");
  CHECK_THAT(mismatch<float>({11.001F, -4.999F}, {8, -8}, tolerance), contains("2 of 2"));
  CHECK_THAT(mismatch<int64_t>({INT64_MAX, 0}, {INT64_MAX - 1, 0}, {}), contains("is 9223372036854775807"));
}

TEST_CASE("NaN matches NaN, and an infinity only itself") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const float inf = std::numeric_limits<float>::infinity();
  CHECK(mismatch<float>({nan, inf, 0.0F, 1}, {-nan, inf, -0.0F, 1}, {}) == "none");
  CHECK_THAT(mismatch<float>({nan, 1, inf, 1}, {1, nan, -inf, inf}, {.relative = 1}), contains("4 of 4"));
}

TEST_CASE("$NAME means what the define means to the compiler") {
  for (const auto& [define, value] : std::vector<std::pair<std::string, std::string>>{
           {"N=11", "11"},
           {"N=-0x20", "-32"},
           {"N=010", "8"},
           {"N=64UL", "64"},
           {"N=2.5f", "2.5"},
           {"N", "1"},
           {"N=true", "true"},
           {"N=half", R"("half")"},
           {"N=1.npy", R"("1.npy")"},
           {R"(N="a b.npy")", R"("a b.npy")"},
       }) {
    const JsonNode document = json(R"({"defines": {"N": 5}, "use": ["$N", "$N.npy"]})");
    const std::vector<JsonNode> uses =
        substitute_defines(document, collect_defines(document, {define}), "test.json").at("use").list();
    CHECK(uses[0].text() == value);
    CHECK(uses[1].string() == "$N.npy");
  }
}

}  // namespace
}  // namespace aicsim::test
