// Any text as the launch file of a kernel or an operator, up to where it would be compiled.
#include "launch/launch_file.h"

#include <nlohmann/json.hpp>

#include "fuzz/fuzzing.h"
#include "fuzz/json_mutator.h"
#include "launch/arguments.h"
#include "launch/defines.h"
#include "launch/packing.h"
#include "operator/operator_launch.h"
#include "run/target.h"
#include "support/npy_bytes.h"

namespace aicsim::fuzz {
namespace {

using namespace std::string_view_literals;

constexpr int64_t kMostElementsFilled = 4096;

// What the launch files in kernels/ and in the manual name.
void put_neighbours() {
  for (const char* source : {"scale.cpp", "scale_rows.asc", "ScaleRows/op_host/scale_rows.cpp"})
    put_file(source, "");
  put_file("x.npy", test::npy_bytes("<f2", "(2, 2)", "12345678"));
  put_file("y.npy", test::npy_bytes(">i4", "(2,)", "12345678"));
  put_file("x.bin", "1234");
}

void compare_with_library(std::string_view text) {
  const auto ours = unless_refused([&] { return JsonNode::parse(text, ""); });
  if (!ours) return;
  Json theirs = Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  if (theirs.is_object()) theirs.erase("$schema");
  require(ours->raw() == theirs, "a document is what the library makes of the text");
}

// The kernel of kernels/launch takes a float and such a struct.
void pack_every_way(const JsonNode& value) {
  using enum CType::Kind;
  static const CType number{.kind = Number, .size = 4, .dtype = DType::Float};
  static const CType count{.kind = Number, .size = 8, .dtype = DType::UInt64};
  static const CType small{.kind = Number, .size = 1, .dtype = DType::Int8};
  static const CType array{.kind = Array, .size = 3, .element = &small, .length = 3};
  static const CType tiling{.kind = Struct,
                            .size = 15,
                            .fields = {{"rows", &count, 0}, {"columns", &number, 8}, {"x", &array, 12}}};
  for (const CType* type : {&number, &array, &tiling})
    unless_refused([&] { return pack(value, *type, "p"); });
}

void use(const Argument& argument) {
  if (const auto* value = std::get_if<Argument::Value>(&argument.form)) pack_every_way(value->value);
  if (const auto* fields = std::get_if<Argument::Fields>(&argument.form)) pack_every_way(fields->fields);
  if (const auto* list = std::get_if<Argument::TensorList>(&argument.form)) {
    for (const Argument& item : list->tensors) use(item);
  }
  const auto* tensor = std::get_if<TensorArgument>(&argument.form);
  if (tensor == nullptr || !tensor->initializer || tensor->type.elements() > kMostElementsFilled) return;
  std::vector one(tensor->type.size().count, std::byte{0x00});
  std::vector other(tensor->type.size().count, std::byte{0xff});
  tensor->initializer(one);
  tensor->initializer(other);
  require(one == other, "an initializer sets every bit, and alike each time");
  require(!describe_mismatch(tensor->type, one, other, tensor->tolerance), "a tensor matches itself");
}

}  // namespace

void check(std::string_view input) {
  [[maybe_unused]] static const bool once = (put_neighbours(), true);
  compare_with_library(input);
  const std::filesystem::path file = put_file("launch.json", without_slashes(input));
  if (unless_refused([&] { return kind_of_target(file); }) != TargetKind::LaunchFile) return;
  const JsonNode written = JsonNode::read(file);
  if (written.find("project")) {
    unless_refused([&] { return OperatorLaunch(written, file, {}, false, nullptr).is_tiled(); });
    return;
  }
  const auto request = unless_refused([&] { return LaunchFile(file, {}).build_request(); });
  if (!request) return;
  for (const std::string& define : request->defines) {
    require(define.find_first_of("\0\r\n"sv) == std::string::npos, "the compiler gets the whole of a define");
  }
  if (!written.find("args")) return;
  const JsonNode document = substitute_defines(written, request->defines, file);
  for (const Argument& argument : parse_arguments(document.at("args").list(), file, request->inputs))
    use(argument);
}

}  // namespace aicsim::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  static const std::vector<std::string> words = aicsim::fuzz::words_of_schema(
      "launch.schema.json",
      {"x",        "y",        "x.npy", "x.bin",  "y.npy",  "ScaleRows", "$ROWS", "$DTYPE", "0x10",
       "2.5f",     "bool",     "int4",  "int8",   "uint16", "int32",     "int64", "uint64", "float8_e4m3fn",
       "hifloat8", "bfloat16", "float", "float64"});
  return aicsim::fuzz::mutate_json(data, size, capacity, seed, words);
}
