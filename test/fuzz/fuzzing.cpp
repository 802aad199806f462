#include "fuzz/fuzzing.h"

#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>

#include "io/files.h"

namespace aicsim::fuzz {

void require(bool holds, std::string_view property) {
  if (holds) return;
  fmt::print(stderr, "failed: {}\n", property);
  std::abort();
}

std::filesystem::path put_file(const std::filesystem::path& name, std::string_view contents) {
  static const TemporaryFolder parent;
  static const TemporaryFolder folder(parent.path());
  std::filesystem::path file = folder.path() / name;
  std::filesystem::create_directories(file.parent_path());
  write_file(file, contents);
  return file;
}

std::string without_slashes(std::string_view json) {
  std::string text(json);
  for (const char* slash : {"/", "u002f", "u002F"}) boost::replace_all(text, slash, "_");
  return text;
}

}  // namespace aicsim::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  aicsim::fuzz::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
