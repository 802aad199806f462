#include <sys/stat.h>

#include <sstream>

#include "io/line_file.h"
#include "io/memory_file.h"
#include "io/record_list.h"
#include "io/whole_file.h"
#include "support/catch.h"
#include "support/scratch.h"

namespace aicsim::test {
namespace {

TEST_CASE("a write that fails halfway leaves the old file and nothing else") {
  Scratch scratch;
  const auto file = scratch.write("out", "old");
  CHECK_THROWS(write_whole_file(file, [](std::ostream& out) {
    out << "new" << std::flush;
    out.setstate(std::ios::badbit);
  }));
  CHECK(read_file(file) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path()), {}) == 1);
}

TEST_CASE("lines of any length are found again, also after one with no end") {
  Scratch scratch;
  const std::vector<std::string> lines{"no end", std::string(3 << 20, 'x'), "", "last"};
  LineFile file(scratch.write("lines", lines[0]), [] {});
  for (size_t i = 1; i < lines.size(); ++i)
    CHECK(file.text(file.append([&](std::ostream& out) { out << lines[i]; })) == lines[i]);
  CHECK_THROWS(file.append([](std::ostream& out) {
    out << "half";
    throw std::runtime_error("failed");
  }));
  std::vector<std::string> found;
  file.for_each_line([&](LineFile::Extent extent) {
    file.read(extent, [&](std::istream& in) {
      found.emplace_back(std::istreambuf_iterator<char>(in), std::istreambuf_iterator<char>());
    });
    std::ostringstream copied;
    file.copy(extent, copied);
    CHECK(copied.str() == found.back());
  });
  CHECK(found == lines);
}

TEST_CASE("a record list gives back its records in any order, and a copy of it grows apart") {
  const auto record = [](size_t index) { return std::string(index % 7 * 10'000, static_cast<char>(index)); };
  constexpr size_t kCount = 200;  // 6 MB in all
  RecordList list;
  for (size_t i = 0; i < kCount; ++i) list.push_back(record(i));
  RecordList copy = list;
  copy.push_back("more");
  list = {};
  REQUIRE(copy.size() == kCount + 1);
  CHECK(copy[kCount] == "more");
  for (size_t i = 0; i < kCount; ++i) CHECK((copy[i * 37 % kCount] == record(i * 37 % kCount)));
}

TEST_CASE("a memory file frees all but its end") {
  const MemoryFile file;
  REQUIRE(file.append(std::string(8 << 20, 'x') + "end"));
  file.keep_last(4);
  CHECK(file.last(4) == "xend");
  struct stat status {};
  fstat(file.descriptor(), &status);
  CHECK(status.st_blocks * S_BLKSIZE <= 2 << 20);  // a huge page
}

}  // namespace
}  // namespace aicsim::test
