#include <fmt/ranges.h>

#include "launch/tensor_file.h"
#include "support/faults.h"
#include "support/npy_bytes.h"
#include "support/scratch.h"

namespace aicsim::test {
namespace {

const std::string kSix = raw_bytes<int16_t>({1, 2, 3, 4, 5, 6});

std::string contents_of(const TensorFile& file) {
  std::string bytes(file.type().size().count, '?');
  file.read(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

TEST_CASE("every way to store an array in .npy reads the same") {
  const std::string plain = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }";
  const std::string big_endian("\0\1\0\2\0\3\0\4\0\5\0\6", 12);
  const std::string big_endian_by_column("\0\1\0\4\0\2\0\5\0\3\0\6", 12);
  Scratch scratch;
  for (const std::string& bytes : {
           npy_prefix(plain, 1) + kSix,
           npy_prefix(plain, 2) + kSix,
           npy_prefix(plain, 3) + kSix,
           npy_prefix(R"({"shape":(2L,3L,),"fortran_order":False,"descr":"=i2"})") + kSix,
           npy_bytes(">i2", "(2, 3)", big_endian),
           npy_prefix("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3)}") + big_endian_by_column,
       }) {
    CAPTURE(bytes);
    const TensorFile file(scratch.write("x.npy", bytes), {}, {});
    CHECK(to_string(file.type()) == "int16_t[2, 3]");
    CHECK(contents_of(file) == kSix);
  }
}

TEST_CASE("in Fortran order the first index varies fastest") {
  std::string stored(24, '\0');
  std::string wanted;
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 4; ++k)
        wanted += stored[i + 2 * j + 6 * k] = static_cast<char>('a' + wanted.size());
    }
  }
  Scratch scratch;
  const std::string prefix = npy_prefix("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3, 4), }");
  CHECK(contents_of(TensorFile(scratch.write("x.npy", prefix + stored), {}, {})) == wanted);
}

TEST_CASE("tensors are saved as the .npy format specifies, and read back") {
  struct Row {
    TensorType type;
    std::string descr, shape;
  };
  Scratch scratch;
  for (const Row& row : std::vector<Row>{{{DType::Half, {2, 3}}, "<f2", "(2, 3)"},
                                         {{DType::Double, {}}, "<f8", "()"},
                                         {{DType::Float, {4, 0}}, "<f4", "(4, 0)"},
                                         {{DType::Bool, {5}}, "|b1", "(5,)"},
                                         {{DType::UInt64, {1}}, "<u8", "(1,)"},
                                         {{DType::Float, {3}, true}, "<c8", "(3,)"},
                                         {{DType::Double, {2}, true}, "<c16", "(2,)"},
                                         {{DType::Half, {3}, true}, "<V4", "(3,)"},
                                         {{DType::BFloat16, {3}}, "<V2", "(3,)"},
                                         {{DType::Float8E4M3, {3}}, "|V1", "(3,)"}}) {
    const std::string data(row.type.size().count, '\1');
    save_tensor(scratch / "x.npy", row.type, std::as_bytes(std::span(data)));
    CHECK(read_file(scratch / "x.npy") == npy_bytes(row.descr, row.shape, data));
    const TensorFile file(scratch / "x.npy", row.type.element(), {});
    CHECK(to_string(file.type()) == to_string(row.type));
    CHECK(contents_of(file) == data);
  }
}

TEST_CASE("a complex element's parts swap their bytes apart, and move together") {
  Scratch scratch;
  const std::string prefix = npy_prefix("{'descr': '>c8', 'fortran_order': True, 'shape': (2, 2)}");
  const TensorFile file(scratch.write("x.npy", prefix + "dcbaDCBAlkjiLKJIhgfeHGFEponmPONM"), {}, {});
  CHECK(to_string(file.type()) == "complex64[2, 2]");
  CHECK(contents_of(file) == "abcdABCDefghEFGHijklIJKLmnopMNOP");
}

TEST_CASE("a raw file is its elements and nothing else") {
  Scratch scratch;
  save_tensor(scratch / "x.bin", {DType::Int16, {6}}, std::as_bytes(std::span(kSix)));
  CHECK(read_file(scratch / "x.bin") == kSix);
  CHECK(contents_of(TensorFile(scratch / "x.bin", DType::Float, Shape{3})) == kSix);
  CHECK(contents_of(TensorFile(scratch / "x.bin", DType::Int4, Shape{23})) == kSix);
}

TEST_CASE("dtype says what untyped bytes are") {
  Scratch scratch;
  for (const char* descr : {"<V1", "|V1", "<f1"}) {
    const TensorFile file(scratch.write("x.npy", npy_bytes(descr, "(2,)", "ab")), DType::Float8E5M2, {});
    CHECK(to_string(file.type()) == "fp8_e5m2_t[2]");
  }
}

TEST_CASE("integers are the bits of a type that NumPy lacks, if dtype says so and the widths agree") {
  Scratch scratch;
  for (const char* descr : {"<u2", "<i2"}) {
    const TensorFile file(scratch.write("x.npy", npy_bytes(descr, "(2,)", "abcd")), DType::BFloat16, {});
    CHECK(to_string(file.type()) == "bfloat16_t[2]");
    CHECK(contents_of(file) == "abcd");
  }
  CHECK_THROWS_AS(TensorFile(scratch / "x.npy", DType::Half, {}), Fault);
  CHECK_THROWS_AS(TensorFile(scratch / "x.npy", DType::Float8E5M2, {}), Fault);
}

TEST_CASE("a bad data file is named with the cause") {
  struct Row {
    std::string name, bytes, cause;
    std::optional<DType> dtype;
    std::optional<Shape> shape;
  };
  const std::string good = npy_bytes("<i2", "(2, 3)", kSix);
  Scratch scratch;
  for (const Row& row : std::vector<Row>{
           {"x.npy", "", "its 0 bytes are not in the .npy format"},
           {"x.npz", "PK\3\4 and so on", "not in the .npy format"},
           {"x.npy", good.substr(0, 40), "has 40 bytes, but its header takes at least 128"},
           {"x.npy", good.substr(0, good.size() - 1), "has 11 bytes of data, but int16_t[2, 3] takes 12"},
           {"x.npy", good + "!", "has 13 bytes of data"},
           {"x.npy", npy_prefix("{}", 4), "version 4.0"},
           {"x.npy", std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12), "over the limit"},
           {"x.npy", npy_prefix("{'descr': '<i2', 'shape': ()}"), "malformed"},
           {"x.npy", npy_prefix("{'descr': '<i2"), "malformed"},
           {"x.npy", npy_bytes("<i2", "(-1,)", ""), "expected a length"},
           {"x.npy", npy_bytes("<i2", "(4294967296, 4294967296)", ""), "over the limit"},
           {"x.npy", npy_bytes("<i2", fmt::format("({})", fmt::join(Shape(33, 1), ",")), "ab"),
            "over 32 dimensions"},
           {"x.npy", npy_bytes("|O", "(1,)", ""), "type '|O'"},
           {"x.npy", npy_prefix("{'descr': [('a', '<i2')]}"), "holds records"},
           {"x.npy", npy_bytes("<V2", "(6,)", kSix), "say which with 'dtype'"},
           {"x.npy", npy_bytes("<V2", "(6,)", kSix), "of 2 bytes, but hifloat8_t takes 1", DType::HiFloat8},
           {"x.npy", npy_bytes("<V1", "(2,)", "ab"), "needs a raw .bin file", DType::Int4},
           {"x.npy", good, "int16_t[2, 3] (12 bytes), but the argument is float[2, 3] (24 bytes)",
            DType::Float},
           {"x.npy", npy_bytes("<c8", "(1,)", "realimag"),
            "holds complex64[1] (8 bytes), but the argument is float[1]", DType::Float},
           {"x.npy", good, "but the argument is int16_t[3, 2]", {}, Shape{3, 2}},
           {"x.bin", kSix, "needs 'dtype' and 'shape'", DType::Int16},
           {"x.bin", kSix, "has 12 bytes of data, but half[7] takes 14", DType::Half, Shape{7}},
       }) {
    const auto path = scratch.write(row.name, row.bytes);
    const Finding fault = fault_of([&] { return TensorFile(path, row.dtype, row.shape); });
    CHECK(fault.kind == FindingKind::BadInput);
    CHECK_THAT(fault.message, contains(path.string() + ": ") && contains(row.cause));
  }
}

}  // namespace
}  // namespace aicsim::test
