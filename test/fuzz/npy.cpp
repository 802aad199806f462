// Any bytes as a .npy file.
#include <algorithm>
#include <sstream>
#include <vector>

#include "fuzz/fuzzing.h"
#include "launch/npy.h"
#include "launch/tensor_file.h"
#include "support/npy_bytes.h"

namespace aicsim::fuzz {
namespace {

constexpr int64_t kMostBytesAdded = 256;

std::vector<std::byte> elements_of(const TensorFile& file) {
  std::vector<std::byte> elements(file.type().size().count);
  file.read(elements);
  return elements;
}

void check_file(std::string_view input) {
  const std::filesystem::path path = put_file("x.npy", input);
  // Untyped bytes need to be told their type.
  for (const std::optional<DType> dtype : {std::optional<DType>(), {DType::BFloat16}, {DType::Float8E5M2}}) {
    const auto file = unless_refused([&] { return TensorFile(path, dtype, std::nullopt); });
    if (!file) continue;
    require(file->type().shape.size() <= 32, "the manual's limit on dimensions holds");
    const std::vector<std::byte> elements = elements_of(*file);
    const auto stored = std::as_bytes(std::span(input)).last(elements.size());
    require(std::ranges::is_permutation(elements, stored), "the elements are made of the file's last bytes");

    save_tensor(path, file->type(), elements);
    const TensorFile saved(path, dtype, std::nullopt);
    require(saved.type() == file->type() && elements_of(saved) == elements, "what is saved reads the same");
    return;
  }
}

// A change to the dictionary nearly always leaves the header's length and the amount of data wrong.
std::optional<std::string> with_sizes_mended(std::string_view input) {
  const size_t open = input.find('{');
  if (open == std::string_view::npos) return std::nullopt;
  const std::string_view dictionary = input.substr(open, input.find('\n', open) - open);
  std::string file = test::npy_prefix(std::string(dictionary));
  std::istringstream past_magic(file.substr(kNpyMagic.size()));
  const auto header = unless_refused([&] { return read_npy_header(past_magic, ""); });
  if (!header || !is_within_limit(header->type.shape)) return std::nullopt;
  const int64_t bytes = std::min(header->type.elements() * header->element_bytes, kMostBytesAdded);
  for (int64_t byte = 0; byte < bytes; ++byte) file += static_cast<char>(byte);
  return file;
}

}  // namespace

void check(std::string_view input) {
  check_file(input);
  if (const std::optional<std::string> mended = with_sizes_mended(input)) check_file(*mended);
}

}  // namespace aicsim::fuzz
